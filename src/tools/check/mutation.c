/* Searches from one real call. A case is a few changes to its inputs, and one that takes a new branch of the
 * original becomes the start of further cases. Each is put into the machine, compared and taken out again. */
#include "src/tools/check/mutation.h"

#include <inttypes.h>

#include "hooks/core/abi.h"
#include "hooks/replace/function.h"
#include "src/base/random.h"

enum {
    CHANGE_LIMIT = 12,
    FEWEST_MUTATIONS = 16,
    NULL_REACH = 256,
    CYCLES_FOR_A_MUTATION = 2000, /* on average, so that a long function gets fewer */
};

struct mutation_case {
    struct input changes[CHANGE_LIMIT];
    u32 change_count;
};

struct starting_point {
    struct mutation_case changed;
    struct input_list inputs; /* that the call has with those changes */
};

struct search {
    struct mutator *mutator;
    const struct object_function *linked;
    tw_cpu *cpu;
    ARRAY(struct starting_point) starts;
    struct compared_call *call; /* the last that was compared */
    struct known_liveness liveness;
    byte_array object_memory; /* as it was before the search */
    u64 cycles;
};

/* No game runs on after a mutated call to show what is dead, so the calling convention is taken at its word.
 */
static struct known_liveness conventional_liveness(tw_cpu *cpu) {
    struct known_liveness liveness = {0};
    for (unsigned reg = REG_AT; reg < REG_COP0; reg++)
        if (reg != REG_V0 && reg != REG_V1 && reg != REG_F0 && !abi_preserves(cpu, reg))
            set_add(&liveness.dead, reg, LANES_ALL);
    return liveness;
}

/* Gives what was there. Nothing observes it. */
static quadword exchange(tw_cpu *cpu, const struct input *input, quadword value) {
    quadword held = {0};
    if (input->kind == INPUT_REGISTER) {
        held = cpu->core->ops->get(cpu->core, input->place);
        cpu->core->ops->set(cpu->core, input->place, value);
    } else {
        struct ram_location at = cpu_locate(cpu, input->place);
        u8 *bytes = ram_write(at.ram, at.offset, input->size, ACTOR_TOOL);
        memcpy(&held, bytes, input->size);
        memcpy(bytes, &value, input->size);
    }
    return held;
}

/* An R3000 has memory at address 0, so there the original does not crash on a null pointer. */
static bool has_used_null(struct comparison *comparison) {
    for (flat_address start = 0; start < NULL_REACH; start += LINE_SIZE) {
        const struct journal_line *line = journal_find(&comparison->journal, start);
        if (line && line->inputs | line->written[SIDE_ORIGINAL]) return true;
    }
    return false;
}

/* A size that is just below zero is rounded up, so only the input shows it. */
static bool has_wild_alloca(const struct trace *trace, const struct mutation_case *tried) {
    for (u32 i = 0; trace->has_alloca && i < tried->change_count; i++)
        if ((s32)tried->changes[i].value < 0) return true;
    return trace->largest_alloca >= DEEPEST_STACK;
}

/* A call that uses a null pointer, stack that it never wrote or a size that no stack allows has no one right
 * outcome. */
static enum verdict try_case(struct search *search, const struct mutation_case *tried) {
    quadword held[CHANGE_LIMIT];
    for (u32 i = 0; i < tried->change_count; i++)
        held[i] =
            exchange(search->cpu, &tried->changes[i], (quadword){.s64 = {(s32)tried->changes[i].value}});
    search->call = compare_in_isolation(search->linked->function, &search->liveness);
    for (u32 i = tried->change_count; i-- > 0;) exchange(search->cpu, &tried->changes[i], held[i]);
    if (!search->call) return VERDICT_SKIPPED;
    search->cycles += search->call->comparison.sides[SIDE_ORIGINAL].cycles;
    struct comparison *comparison = &search->call->comparison;
    return comparison->trace.stale_read || has_wild_alloca(&comparison->trace, tried) ||
                   has_used_null(comparison)
               ? VERDICT_SKIPPED
               : search->call->verdict;
}

/* Compare does not undo the variables that only the objects have. Doing so after every case would be slow. */
static void undo_own_variables(const struct search *search) {
    struct object_memory *memory = search->cpu->object_memory;
    object_memory_write(memory, memory->base, search->object_memory.items, (u32)search->object_memory.count);
}

static bool differs_afresh(struct search *search, const struct mutation_case *tried) {
    undo_own_variables(search);
    return try_case(search, tried) == VERDICT_MISMATCH;
}

static void add_start(struct search *search, const struct mutation_case *changed) {
    if (!array_reserve(&search->starts, 1)) return;
    struct starting_point *start = &search->starts.items[search->starts.count];
    start->changed = *changed;
    inputs_find(&search->call->comparison, search->linked, &start->inputs);
    search->starts.count += start->inputs.count != 0;
}

static void drop_needless_changes(struct search *search, struct mutation_case *failing) {
    for (u32 i = failing->change_count; i-- > 0;) {
        struct mutation_case fewer = *failing;
        memmove(fewer.changes + i, fewer.changes + i + 1, (--fewer.change_count - i) * sizeof *fewer.changes);
        if (differs_afresh(search, &fewer)) *failing = fewer;
    }
}

static void describe_change(struct search *search, const struct input *change, byte_array *text) {
    u32 was = 0;
    bool is_float;
    if (change->kind == INPUT_MEMORY) {
        cpu_peek(search->cpu, change->place, &was, change->size);
        bytes_printf(text, "  with %s at 0x%08x",
                     name_memory(&search->call->comparison, change->place, &is_float).text, change->place);
    } else {
        was = cpu_get(search->cpu, change->place);
        if (change->place >= REG_F0) bytes_printf(text, "  with register f%u", change->place - REG_F0);
        else bytes_printf(text, "  with argument %u", change->place - REG_A0);
    }
    bytes_printf(text, " changed from 0x%x to 0x%x (%d)\n", was, change->value, (s32)change->value);
}

static void keep_difference(struct search *search, struct mutation_case failing) {
    struct mutator *mutator = search->mutator;
    const tw_function *function = search->linked->function;
    drop_needless_changes(search, &failing);
    if (!differs_afresh(search, &failing)) return;
    const struct comparison *comparison = &search->call->comparison;
    mutator->call = function->status.calls + 1;
    mutator->replacement_pc = comparison->mismatch.replacement_pc;
    bytes_printf(&mutator->details, "%s: call %" PRIu64 " (frame %" PRIu64 ") would differ\n", function->name,
                 mutator->call, search->cpu->bench->frames);
    if (!failing.change_count)
        bytes_printf(&mutator->details, "  with no change, if the game went on to read this\n");
    for (u32 i = 0; i < failing.change_count; i++)
        describe_change(search, &failing.changes[i], &mutator->details);
    bytes_printf(&mutator->details, "%.*s", (int)MAX(comparison->message.count, 1u) - 1,
                 (const char *)comparison->message.items);
}

/* Later starting points lie deeper in the function, so they are chosen more often. */
static struct mutation_case next_case(struct search *search) {
    struct mutator *mutator = search->mutator;
    u32 count = (u32)search->starts.count, one = random_below(&mutator->seed, count),
        other = random_below(&mutator->seed, count);
    const struct starting_point *start = &search->starts.items[MAX(one, other)];
    struct mutation_case next = start->changed;
    next.change_count = MIN(next.change_count, CHANGE_LIMIT - 2u);
    for (u32 added = random_below(&mutator->seed, 4) ? 1 : 2; added; added--)
        next.changes[next.change_count++] = input_mutate(&start->inputs, &mutator->constants, &mutator->seed);
    return next;
}

static void search_from_call(struct search *search) {
    struct mutator *mutator = search->mutator;
    const tw_function_status *status = &search->linked->function->status;
    enum verdict unchanged = try_case(search, &(struct mutation_case){0});
    if (unchanged == VERDICT_MISMATCH) keep_difference(search, (struct mutation_case){0});
    if (unchanged != VERDICT_MATCH || !mutator->remaining) return;
    add_start(search, &(struct mutation_case){0});
    if (!mutator->constants.count) constants_find(search->linked, &mutator->constants);
    u64 share = MAX(mutator->remaining / 2, MIN(mutator->remaining, (u64)FEWEST_MUTATIONS));
    mutator->remaining -= search->starts.count ? share : 0;
    for (u64 i = 0; i < share && search->starts.count && search->cycles / CYCLES_FOR_A_MUTATION < share;
         i++) {
        u32 covered = status->branches_covered + status->instructions_covered;
        struct mutation_case next = next_case(search);
        enum verdict verdict = try_case(search, &next);
        mutator->compared += verdict != VERDICT_SKIPPED;
        if (verdict == VERDICT_MISMATCH) return keep_difference(search, next);
        if (verdict == VERDICT_MATCH && status->branches_covered + status->instructions_covered > covered)
            add_start(search, &next);
    }
}

/* The function's own coverage is that of play alone, so the mutator's stands in for it meanwhile. */
void mutate_call(struct mutator *mutator, const struct object_function *linked) {
    tw_function *function = linked->function;
    struct search search = {mutator, linked, function->status.cpu,
                            .liveness = conventional_liveness(function->status.cpu)};
    struct workbench *bench = search.cpu->bench;
    if (mutator->call || !trace_prepare_coverage(function)) return;
    if (!mutator->coverage && !(mutator->coverage = calloc(function->status.instructions, 1))) return;
    for (u32 i = 0; i < function->status.instructions; i++) mutator->coverage[i] |= function->coverage[i];
    const struct object_memory *memory = search.cpu->object_memory;
    if (!bytes_append(&search.object_memory, memory->ram.bytes, memory->used)) return;

    tw_function_status in_play = function->status;
    u8 *play_coverage = function->coverage;
    bool noted_reads = bench->notes_reads;
    function->coverage = mutator->coverage;
    bench->notes_reads = true;
    search_from_call(&search);
    undo_own_variables(&search);
    bench->notes_reads = noted_reads;
    function->coverage = play_coverage;
    function->status = in_play;
    array_free(&search.starts);
    array_free(&search.object_memory);
}

u32 mutator_branches(const struct mutator *mutator, const tw_function *function) {
    u32 count = mutator->coverage ? 0 : function->status.branches_covered;
    for (u32 i = 0; mutator->coverage && i < function->status.instructions; i++)
        count += branches_in(mutator->coverage[i] | function->coverage[i]);
    return count;
}

void mutator_free(struct mutator *mutator) {
    array_free(&mutator->constants);
    array_free(&mutator->details);
    free(mutator->coverage);
}
