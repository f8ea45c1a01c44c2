/* Follows a call's suspect registers, instruction by instruction, until each is overwritten or used. */
#include "cpu/mips/analysis/marks.h"
#include "hooks/compare/comparer.h"

/* After the first returns to an address, which are followed in case its code does not show all that it reads,
 * that code decides how far a register is followed: not at all, a short way, or in full. */
enum { SHORT_TRACE = 100, THOROUGH_RETURNS = 4 };

static void forgive(struct compared_call *call, unsigned reg) {
    set_add(&call->dead_registers, reg, set_lanes(&call->suspects, reg));
    set_drop(&call->suspects, reg, LANES_ALL);
}

/* No call overwrites such a register, so its reader may come at any time. */
static bool may_be_read_late(const struct compared_call *call, unsigned reg) {
    return is_cop2_register(reg) ||
           (outlasts_calls(reg) && is_input_of_any_function(call->comparison.readers, reg, false));
}

static bool is_known_to_be_read(const struct compared_call *call, unsigned reg) {
    return may_be_read_late(call, reg) || bit(call->comparison.function->read_registers[reg / 64], reg % 64);
}

static bool may_be_read(struct compared_call *call, unsigned reg) {
    struct comparison *comparison = &call->comparison;
    struct held_value value = suspect_value(call, reg);
    if (is_known_to_be_read(call, reg) ||
        is_read_nearby(comparison->readers, comparison->return_address, value))
        return true;
    if (!may_be_meant_for_caller(comparison, reg)) return false;
    struct reading reading = reading_after(comparison->readers, comparison->return_address, value);
    return reading.reader || reading.escapes;
}

void follow_forgive_unread(struct compared_call *call) {
    struct comparison *comparison = &call->comparison;
    if (probes_earlier_stops(comparer_of(call), comparison->return_address) < THOROUGH_RETURNS) return;
    SET_EACH(reg, &call->suspects) {
        struct held_value value = suspect_value(call, reg);
        if (is_known_to_be_read(call, reg) ||
            !is_surely_unread(comparison->readers, comparison->return_address, value))
            continue;
        struct reading reading = reading_after(comparison->readers, comparison->return_address, value);
        if (!reading.reader && !reading.escapes && !reading.is_passed) forgive(call, reg);
    }
}

/* Mismatches */

static void say_instruction(struct comparison *comparison, const char *what, tw_address address) {
    SAY(comparison, "  %s %s: %s\n", what, tw_describe(comparison->cpu, address).text,
        tw_disassemble(comparison->cpu, address).text);
}

static void say_read(struct compared_call *call, unsigned reg, tw_address address) {
    call->comparison.function->read_registers[reg / 64] |= 1ull << reg % 64;
    say_register(call, reg);
    say_instruction(&call->comparison, "then the game read it at", address);
}

static void find_read(struct compared_call *call, unsigned reg, tw_address address) {
    say_read(call, reg, address);
    call_decide(call, VERDICT_MISMATCH);
}

static void say_copied(struct compared_call *call, const struct copy *copy) {
    set_add(&call->suspects, copy->origin.reg, copy->origin.lanes);
    say_read(call, copy->origin.reg, copy->first_reader);
}

static void find_use(struct compared_call *call, const struct copy *copy, tw_address address) {
    say_copied(call, copy);
    say_instruction(&call->comparison, "and used what it made of it at", address);
    call_decide(call, VERDICT_MISMATCH);
}

bool follow_has_live_copy(struct compared_call *call) {
    const struct copy *live =
        copies_judge(call, call->absence.is_away ? call->absence.pc : cpu_get(call->comparison.cpu, REG_PC));
    if (!live) return false;
    say_copied(call, live);
    SAY(&call->comparison, "  and nothing was seen to overwrite what it made of it\n");
    return true;
}

/* Instructions */

void follow_frame_access(struct comparer *comparer, const struct ram_access *access) {
    tw_cpu *cpu = comparer->cpu;
    EACH_CALL(call, &comparer->traced) {
        if (!call->copy_count) continue;
        struct flat_range range = {flat_of(&comparer->memory, access->ram, access->offset), access->size};
        bool is_traced = access->actor == ACTOR_CPU && !call->absence.is_away &&
                         cpu->calls.count <= call->guest_call_count;
        const struct copy *read = copies_access(call, range, access->is_write, is_traced);
        if (read) find_use(call, read, cpu_get(cpu, REG_PC));
        else if (!call->copy_count) follow_take_stock(call);
    }
}

/* The first suspect that an instruction reads, among COP2's registers or among the rest, or REG_COUNT. */
static unsigned suspect_read_by(const struct compared_call *call, const struct register_uses *uses,
                                bool for_cop2) {
    SET_EACH(reg, &call->suspects)
        if (is_cop2_register(reg) == for_cop2 && instruction_reads(uses, suspect_value(call, reg)))
            return reg;
    return REG_COUNT;
}

static void overwrite_suspects(struct compared_call *call, const struct register_uses *uses, bool for_cop2) {
    struct register_set left = call->suspects;
    uses_overwrite(uses, &left);
    struct register_set either = left;
    set_unite(&either, &call->suspects);
    SET_EACH(reg, &either) {
        if (is_cop2_register(reg) != for_cop2) continue;
        set_add(&call->dead_registers, reg, set_lanes(&call->suspects, reg) & ~set_lanes(&left, reg));
        set_drop(&call->suspects, reg, LANES_ALL);
        set_add(&call->suspects, reg, set_lanes(&left, reg));
    }
}

/* As MOVZ and MOVN may. */
static bool may_keep_destination(const struct known_instruction *known) {
    return known->facts.writes &&
           !set_lanes(&known->uses.writes, (unsigned)__builtin_ctz(known->facts.writes));
}

/* What an instruction that has run overwrites. An R3000's load does so only with the next one, unless that is
 * a second load to the same register. */
static struct register_uses overwritten_by(struct compared_call *call,
                                           const struct known_instruction *known) {
    struct register_uses uses = {0};
    if (!known->late_writes) uses.writes = known->uses.writes;
    if (call->loading & ~known->late_writes)
        set_add(&uses.writes, (unsigned)__builtin_ctz(call->loading), LANES_ALL);
    if (may_keep_destination(known) && mips_has_moved(call->comparison.cpu->core, known->word))
        set_add(&uses.writes, (unsigned)__builtin_ctz(known->facts.writes), LANES_LOW_HALF);
    call->loading = known->late_writes;
    return uses;
}

/* What differs in the part of a register that LWL or LWR leaves alone, once the load has landed. */
static struct copy keep_unloaded_bits(struct compared_call *call, tw_address address,
                                      const struct known_instruction *known) {
    u64 bits = known->facts.is_load ? mips_bits_kept_by_load(call->comparison.cpu->core, known->word) : 0;
    struct copy kept = {0};
    if (bits && !known->late_writes) copies_keep(call, address, known->facts.data_register, bits, &kept);
    else if (call->loading & ~known->facts.writes && call->kept_by_loading)
        copies_keep(call, address, (unsigned)__builtin_ctz(call->loading), call->kept_by_loading, &kept);
    call->kept_by_loading = call->loading & known->late_writes ? call->kept_by_loading & bits : bits;
    return kept;
}

static bool may_concern(const struct compared_call *call, const struct known_instruction *known) {
    return call->copy_count || call->loading || set_overlaps(&call->suspects, &known->uses.reads) ||
           set_overlaps(&call->suspects, &known->uses.writes) ||
           (may_keep_destination(known) &&
            set_lanes(&call->suspects, (unsigned)__builtin_ctz(known->facts.writes)));
}

static void pass_instruction(struct compared_call *call, tw_address address,
                             const struct known_instruction *known) {
    struct copy made = call->loaded;
    call->loaded = (struct copy){0};
    bool has_loaded = made.reg != IN_MEMORY;
    unsigned suspect = suspect_read_by(call, &known->uses, false);
    const struct copy *copy = copies_read_by(call, &known->uses);
    if ((suspect < REG_COUNT || copy) && !copies_make(call, address, known, &made))
        return suspect < REG_COUNT ? find_read(call, suspect, address) : find_use(call, copy, address);
    struct copy kept = keep_unloaded_bits(call, address, known);
    struct register_uses overwritten = overwritten_by(call, known);
    /* What an R3000's next instruction sees of the register is kept beside what is loaded. */
    if (has_loaded) call->loading = 0;
    overwrite_suspects(call, &overwritten, false);
    copies_overwrite(call, &overwritten.writes);
    if (!copies_add(call, &kept)) return find_use(call, &kept, address);
    if (!copies_add(call, &made)) return find_use(call, &made, address);
    copies_drop_abandoned(call, address, &known->facts);
    follow_take_stock(call);
}

void follow_cop2_instruction(struct compared_call *call, tw_address address, u32 word) {
    const struct register_uses *uses = &readers_decode(call->comparison.readers, word)->uses;
    if (!set_overlaps(&call->suspects, &uses->reads) && !set_overlaps(&call->suspects, &uses->writes) &&
        !uses->pushes)
        return;
    unsigned suspect = suspect_read_by(call, uses, true);
    if (suspect < REG_COUNT) return find_read(call, suspect, address);
    overwrite_suspects(call, uses, true);
    follow_take_stock(call);
}

static void judge_traced_registers(struct compared_call *call, bool is_final) {
    if (follow_has_live_copy(call)) return call_decide(call, VERDICT_MISMATCH);
    if (is_final) call->copy_count = 0;
    SET_EACH(reg, &call->suspects) {
        if (is_final ? is_cop2_register(reg) : may_be_read_late(call, reg)) continue;
        if (register_counts(call, reg)) return call_decide(call, VERDICT_MISMATCH);
        forgive(call, reg);
    }
    follow_take_stock(call);
}

void follow_end_trace(struct compared_call *call) {
    judge_traced_registers(call, true);
}

void follow_instruction(struct compared_call *call, tw_address address, u32 word) {
    const struct known_instruction *known = readers_decode(call->comparison.readers, word);
    bool has_delay_slot = known->facts.has_delay_slot;
    call->has_left_caller |= known->facts.flow >= FLOW_JUMP;
    if (may_concern(call, known)) pass_instruction(call, address, known);
    /* The code cannot be judged from a delay slot on. */
    if (call->stage != STAGE_FOLLOWING || has_delay_slot) return;
    if (++call->instructions_traced % TRACED_INSTRUCTION_LIMIT == 0)
        return judge_traced_registers(call, false);
    if (call->instructions_traced != SHORT_TRACE || call->earlier_returns < THOROUGH_RETURNS) return;
    SET_EACH(reg, &call->suspects)
        if (!may_be_read(call, reg)) forgive(call, reg);
    copies_drop_unread(call, cpu_get(call->comparison.cpu, REG_PC));
    follow_take_stock(call);
}

/* The kernel, and replacements that are on */

static void overwrite_register(struct compared_call *call, unsigned reg) {
    struct register_set result = {0};
    set_add(&result, reg, LANES_ALL);
    forgive(call, reg);
    copies_overwrite(call, &result);
}

/* If so, the call has its verdict. */
static bool is_given_to_kernel(struct compared_call *call, const struct kernel_call *kernel_call) {
    tw_cpu *cpu = call->comparison.cpu;
    int count = kernel_call->argument_count - kernel_call->may_end_in_junk;
    for (int i = 0; i < count; i++) {
        if (!(set_lanes(&call->suspects, REG_A0 + (unsigned)i) & LANES_LOW_WORD)) continue;
        find_read(call, REG_A0 + (unsigned)i, cpu_get(cpu, REG_PC));
        return true;
    }
    const struct copy *given = copies_given_to_kernel(call);
    if (given) find_use(call, given, cpu_get(cpu, REG_PC));
    return given;
}

void follow_native_use(struct compared_call *call, unsigned reg, size_t size, bool is_write) {
    tw_address pc = cpu_get(call->comparison.cpu, REG_PC);
    if (is_write) {
        overwrite_register(call, reg);
        return follow_take_stock(call);
    }
    /* The only way to read 64 bits is to read all 128, so an upper half counts only if it is a result. */
    bool is_whole = is_cop2_register(reg) || set_lanes(&call->comparison.trace.unread, REG_V0) == LANES_ALL;
    struct register_uses uses = {0};
    set_add(&uses.reads, reg, size == sizeof(u32) ? LANES_LOW_WORD : is_whole ? LANES_ALL : LANES_LOW_HALF);
    const struct copy *copy = copies_read_by(call, &uses);
    if (set_overlaps(&uses.reads, &call->suspects)) find_read(call, reg, pc);
    else if (copy) find_use(call, copy, pc);
}

void follow_kernel_routine(struct compared_call *call, const struct kernel_call *routine) {
    if (call->absence.is_away || is_given_to_kernel(call, routine)) return;
    overwrite_register(call, REG_V0);
    overwrite_register(call, is_ee(call->comparison.cpu) ? REG_F0 : REG_V1);
    follow_take_stock(call);
}

void follow_kernel_call(struct compared_call *call, const struct kernel_call *kernel_call) {
    if (is_given_to_kernel(call, kernel_call)) return;
    overwrite_register(call, REG_V0);
    follow_take_stock(call);
}
