/* Follows a call's suspect bytes until each is overwritten or read. */
#include "cpu/mips/analysis/marks.h"
#include "hooks/compare/comparer.h"

static u64 bytes_left(const struct journal_line *line) {
    return line->suspect & ~line->found_dead;
}

static struct journal_line *line_of(struct compared_call *call, flat_address start) {
    return journal_find(&call->comparison.journal, start);
}

/* Drops the calls that have nothing left in a line, and `leaving` if that is not NULL. */
static void tidy_line(struct followed_line *followed, flat_address start,
                      const struct compared_call *leaving) {
    followed->followed = 0;
    EACH_CALL(call, &followed->calls) {
        u64 left = call == leaving ? 0 : bytes_left(line_of(call, start));
        if (!left) list_drop(&followed->calls, call);
        followed->followed |= left;
    }
}

static void forgive_bytes(struct compared_call *call, struct journal_line *line, u64 mask) {
    u64 dead = mask & bytes_left(line);
    line->found_dead |= dead;
    call->suspect_bytes -= (u32)__builtin_popcountll(dead);
    comparer_of(call)->followed_bytes -= (u64)__builtin_popcountll(dead);
    if (dead && !call->suspect_bytes) follow_take_stock(call);
}

/* Were the replacement on, what it left in these bytes on an earlier call would now be this call's
 * difference. */
static void follow_line(struct compared_call *call, struct journal_line *line) {
    struct comparer *comparer = comparer_of(call);
    struct followed_line *followed = map_get_or_add(&comparer->lines, line->start, sizeof *followed);
    comparer->followed_bytes += (u64)__builtin_popcountll(line->suspect);
    if (!followed) return;
    EACH_CALL(earlier, &followed->calls)
        if (earlier->comparison.function == call->comparison.function)
            forgive_bytes(earlier, line_of(earlier, line->start), line->suspect & ~line->behind_pointer);
    tidy_line(followed, line->start, NULL);
    /* So that `follow_is_on_code` is asked about any code here. */
    cpu_drop_code(comparer->cpu, flat_to_address(&comparer->memory, line->start), LINE_SIZE);
    followed->has_differed |= line->suspect & ~line->presumed_dead;
    if (array_push(&followed->calls, call)) followed->followed |= line->suspect;
}

static void say_reader(struct compared_call *call, const struct ram_access *access) {
    struct comparison *comparison = &call->comparison;
    if (access->actor == ACTOR_DMA) SAY(comparison, "  then a DMA read it\n");
    else if (access->actor == ACTOR_KERNEL) SAY(comparison, "  then the kernel read it\n");
    else
        SAY(comparison, "  then the game read it at %s\n",
            tw_describe(comparison->cpu, cpu_get(comparison->cpu, REG_PC)).text);
}

static bool is_running(const struct comparer *comparer, const tw_function *function) {
    ARRAY_EACH(running, &comparer->running)
        if ((*running)->comparison.function == function) return true;
    return false;
}

static void overwrite_bytes(struct comparer *comparer, struct followed_line *followed, flat_address start,
                            u64 mask) {
    /* A function's next call overwrites its last one's bytes whether or not they are dead. */
    bool is_by_next_call = false;
    EACH_CALL(call, &followed->calls) {
        struct journal_line *line = line_of(call, start);
        bool is_own = is_running(comparer, call->comparison.function);
        is_by_next_call |= is_own;
        forgive_bytes(call, line, is_own ? mask : mask & ~dangling_overwrite(call, line, mask));
    }
    if (!is_by_next_call) followed->has_been_dead |= mask;
    tidy_line(followed, start, NULL);
}

bool follow_is_on_code(const struct comparer *comparer, tw_address address) {
    flat_address flat = comparer->followed_bytes ? flat_of_address(&comparer->memory, address) : NOWHERE;
    const struct followed_line *followed =
        flat == NOWHERE ? NULL : map_get(&comparer->lines, flat - flat % LINE_SIZE);
    return followed && bits(followed->followed, flat % LINE_SIZE, 4);
}

struct load {
    struct flat_range used;
    bool is_by_sp;
};

/* LWL and its kin read more than they use. */
static struct load load_of(struct comparer *comparer, const struct ram_access *access,
                           struct flat_range range) {
    tw_cpu *cpu = comparer->cpu;
    struct load load = {range};
    u32 word = access->actor == ACTOR_CPU ? cpu_peek32(cpu, cpu_get(cpu, REG_PC)) : 0;
    const struct instruction_facts *facts = &readers_decode(&comparer->readers, word)->facts;
    if (!facts->is_load) return load;
    struct used_bytes used = mips_access_of(cpu->core, word);
    flat_address start = flat_of_address(&comparer->memory, used.address);
    if (!range_holds(range, start)) return load;
    return (struct load){used.is_partial ? (struct flat_range){start, used.size} : range,
                         cpu_get(cpu, facts->base) == cpu_get(cpu, REG_SP)};
}

void follow_access(struct comparer *comparer, const struct ram_access *access) {
    struct flat_range range = {flat_of(&comparer->memory, access->ram, access->offset), access->size};
    LINES_OF(start, range) {
        struct followed_line *followed = map_get(&comparer->lines, start);
        u64 mask = followed ? followed->followed & line_mask(start, range) : 0;
        if (!mask) continue;
        if (access->is_write) {
            overwrite_bytes(comparer, followed, start, mask);
            continue;
        }
        struct load load = load_of(comparer, access, range);
        mask &= line_mask(start, load.used);
        EACH_CALL(call, &followed->calls) {
            const struct journal_line *line = line_of(call, start);
            u64 read = dangling_read(call, line, mask & bytes_left(line), load.is_by_sp);
            if (!read) continue;
            say_memory(call, line, (unsigned)__builtin_ctzll(read));
            say_reader(call, access);
            call_decide(call, VERDICT_MISMATCH);
        }
    }
}

bool follow_expects_death(const struct compared_call *call) {
    bool has_bytes = false;
    ARRAY_EACH(line, &call->comparison.journal.lines) {
        u64 left = bytes_left(line) & ~line->presumed_dead;
        const struct followed_line *followed = left ? map_get(&comparer_of(call)->lines, line->start) : NULL;
        if (left && (!followed || left & ~followed->has_been_dead)) return false;
        has_bytes |= left != 0;
    }
    return has_bytes;
}

void follow_memory_begin(struct compared_call *call) {
    ARRAY_EACH(line, &call->comparison.journal.lines)
        if (line->suspect) follow_line(call, line);
}

void follow_memory_release(struct compared_call *call) {
    struct comparer *comparer = comparer_of(call);
    comparer->followed_bytes -= call->suspect_bytes;
    ARRAY_EACH(line, &call->comparison.journal.lines) {
        struct followed_line *followed = line->suspect ? map_get(&comparer->lines, line->start) : NULL;
        if (followed) tidy_line(followed, line->start, call);
    }
}
