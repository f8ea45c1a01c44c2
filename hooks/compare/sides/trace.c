/* Follows the original instruction by instruction: the registers that it sets, its stack, and how much of its
 * code has run. */
#include "hooks/compare/sides/comparison.h"
#include "hooks/core/abi.h"
#include "hooks/core/object_memory.h"
#include "hooks/discovery/discovery.h"

/* For each word of a function. The same bits, shifted, mark what only the call under way has covered. */
enum { HAS_RUN = 1, HAS_FALLEN_THROUGH = 2, HAS_BRANCHED = 4, COVERAGE_BITS = 3 };

enum { COP0_OPCODE = 0x10, ARGUMENT_REACH = 256, LONGEST_CPU_ACCESS = 16 };

static void measure_function(tw_function *function) {
    tw_cpu *cpu = function->status.cpu;
    tw_function_status *status = &function->status;
    struct code_function found;
    if (!discovery_find(cpu, status->address, true, &found)) return;
    u32 words = (MIN(found.size, (u32)LARGEST_FUNCTION) -
                 MIN(found.size, address_key(status->address) - address_key(found.address))) /
                4;
    if (!words || words > LARGEST_FUNCTION / 4 || !(function->coverage = calloc(words, 1))) return;
    status->instructions = words;
    for (tw_address address = status->address; words--; address += 4) {
        struct instruction_facts facts = mips_classify(cpu->core->kind, address, cpu_peek32(cpu, address));
        status->branches += facts.flow == FLOW_BRANCH ? 2 : 0;
        function->loops_to_entry |=
            (facts.flow == FLOW_BRANCH || facts.flow == FLOW_JUMP) && facts.target == status->address;
    }
}

void trace_begin(struct comparison *comparison) {
    struct trace *trace = &comparison->trace;
    *trace = (struct trace){.sp = comparison->entry.sp,
                            .newly_covered = {trace->newly_covered.items, 0, trace->newly_covered.capacity}};
    trace_prepare_coverage(comparison->function);
}

bool trace_prepare_coverage(tw_function *function) {
    if (!function->coverage && !function->status.compared) measure_function(function);
    return function->coverage;
}

u32 branches_in(u8 coverage) {
    return (u32)__builtin_popcount(coverage & (HAS_FALLEN_THROUGH | HAS_BRANCHED));
}

static u32 word_index(const struct comparison *comparison, tw_address address) {
    return (address_key(address) - address_key(comparison->function->status.address)) / 4;
}

static void cover(struct comparison *comparison, u32 index, unsigned what) {
    u8 *covered = &comparison->function->coverage[index];
    if (*covered & (what | what << COVERAGE_BITS) || !array_push(&comparison->trace.newly_covered, index))
        return;
    *covered |= (u8)(what << COVERAGE_BITS);
}

void trace_end_coverage(struct comparison *comparison, bool counts) {
    tw_function *function = comparison->function;
    ARRAY_EACH(index, &comparison->trace.newly_covered) {
        unsigned added = counts ? function->coverage[*index] >> COVERAGE_BITS : 0;
        function->coverage[*index] = (u8)(bits(function->coverage[*index], 0, COVERAGE_BITS) | added);
        function->status.instructions_covered += added & HAS_RUN;
        function->status.branches_covered += branches_in((u8)added);
    }
    comparison->trace.newly_covered.count = 0;
}

static void follow_code(struct comparison *comparison, tw_address address,
                        const struct known_instruction *known) {
    struct trace *trace = &comparison->trace;
    if (trace->branch && address != trace->branch + 4) {
        cover(comparison, word_index(comparison, trace->branch),
              address == trace->branch + 8 ? HAS_FALLEN_THROUGH : HAS_BRANCHED);
        trace->branch = 0;
    }
    u32 index = word_index(comparison, address);
    bool is_own = index < comparison->function->status.instructions;
    if (bit(known->facts.writes, REG_V0)) trace->has_own_v0 = is_own;
    if (bit(known->facts.float_writes, 0)) trace->has_own_f0 = is_own;
    if (!is_own) return;
    cover(comparison, index, HAS_RUN);
    if (known->facts.flow == FLOW_BRANCH) trace->branch = address;
    if (is_cop2_instruction(known->word)) set_unite(&trace->own, &known->uses.writes);
}

static void follow_registers(struct trace *trace, const struct known_instruction *known) {
    for (unsigned left = known->used_words; left; left &= left - 1) {
        unsigned i = (unsigned)__builtin_ctz(left);
        u64 reads = known->uses.reads.words[i], writes = known->uses.writes.words[i];
        trace->read_first.words[i] |= reads & ~trace->written.words[i];
        trace->written.words[i] |= writes;
        trace->unread.words[i] = (trace->unread.words[i] & ~reads) | writes;
        trace->stale.words[i] &= ~writes;
    }
}

/* What a function saves for its caller is none of its data. */
static void forget_saved_register(struct comparison *comparison, const struct instruction_facts *facts) {
    unsigned reg = facts->data_register;
    bool is_callers =
        reg != REG_GP && abi_preserves(comparison->cpu, reg) && !set_lanes(&comparison->trace.written, reg);
    if (reg != REG_RA && !is_callers) return;
    flat_address slot = flat_of_address(comparison->memory, comparison->trace.sp + (u32)facts->immediate);
    struct journal_line *line = slot == NOWHERE ? NULL : journal_find(&comparison->journal, slot);
    if (!line) return;
    u64 mask = line_mask(line->start, (struct flat_range){slot, facts->access_size});
    line->defined &= ~mask;
    line->saved |= mask;
}

static void note_stack_argument(struct comparison *comparison, const struct instruction_facts *facts) {
    struct trace *trace = &comparison->trace;
    if (facts->base == REG_FP && cpu_get(comparison->cpu, REG_FP) != trace->sp) return;
    u32 offset = trace->sp + (u32)facts->immediate - comparison->entry.sp;
    if (offset < ARGUMENT_REACH)
        trace->argument_bytes = MAX(trace->argument_bytes, offset + facts->access_size);
}

static void note_alloca(struct comparison *comparison, u32 word) {
    enum { SUBU_SP_SP = 0x03a0e823, DSUBU_SP_SP = 0x03a0e82f, SIZE_FIELD = 0x1f << 16 };
    struct trace *trace = &comparison->trace;
    u32 operation = word & ~(u32)SIZE_FIELD;
    if (operation != SUBU_SP_SP && operation != DSUBU_SP_SP) return;
    trace->has_alloca = true;
    trace->largest_alloca = MAX(trace->largest_alloca, trace->sp - cpu_get(comparison->cpu, REG_SP));
}

u32 cop0_set_by(u32 word) {
    enum { MTC0 = 0x204 }; /* its top eleven bits */
    return word >> 21 == MTC0 ? 1u << bits(word, 11, 5) : 0;
}

void trace_instruction(struct comparison *comparison, tw_address address, u32 word) {
    struct trace *trace = &comparison->trace;
    const struct known_instruction *known = readers_decode(comparison->readers, word);
    const struct instruction_facts *facts = &known->facts;
    follow_code(comparison, address, known);
    follow_registers(trace, known);
    if (starts_microprogram(comparison->cpu->core->kind, word)) {
        trace->has_run_microprogram = true;
        dry_run_use_vu0(comparison);
    }
    u32 cop0 = cop0_set_by(word);
    running_side(comparison)->may_have_used_coprocessors |=
        is_cop2_instruction(word) || word >> 26 == COP0_OPCODE;
    trace->cop0_set_once = (trace->cop0_set_once & ~cop0) | (cop0 & ~trace->cop0_set);
    trace->cop0_set |= cop0;
    if (facts->flow == FLOW_JUMP_REGISTER && facts->base == REG_RA)
        memset(&trace->stale, UINT8_MAX, sizeof trace->stale);
    if (facts->access_size && (facts->base == REG_SP || facts->base == REG_FP))
        note_stack_argument(comparison, facts);
    if (facts->is_store && facts->base == REG_SP) forget_saved_register(comparison, facts);
    if (bit(facts->writes, REG_SP)) {
        note_alloca(comparison, word);
        /* After a LUI, an ADDIU only finishes the address. */
        stack_follow_original(comparison,
                              bit(facts->reads, REG_SP) && !facts->is_load && !trace->is_building_sp);
        trace->is_building_sp = facts->reads == 0;
    }
    if (!comparison->has_reads) return;
    flat_address code = flat_of_address(comparison->memory, address);
    if (code != NOWHERE) journal_add(&comparison->journal, code);
}

/* What a callee does is put down to the instruction that called it. */
void trace_guest_code(struct comparison *comparison, tw_address address, u32 word) {
    struct trace *trace = &comparison->trace;
    const struct instruction_facts *facts = &readers_decode(comparison->readers, word)->facts;
    if (address - comparison->function->guest_code < comparison->function->guest_code_size)
        trace->replacement_pc = address;
    if (bit(facts->writes, REG_V0)) trace->integer_result_pc = trace->replacement_pc;
    if (bit(facts->float_writes, 0)) trace->float_result_pc = trace->replacement_pc;
}

tw_address trace_blame(const struct comparison *comparison, tw_address pc) {
    return comparison->function->is_guest_code && !is_object_address(pc) ? comparison->trace.replacement_pc
                                                                         : pc;
}

static void check_for_stale_read(struct comparison *comparison, struct flat_range range) {
    struct trace *trace = &comparison->trace;
    if (trace->stale_read || range.size > LONGEST_CPU_ACCESS ||
        !is_in_frames(comparison, SIDE_ORIGINAL, range.start))
        return;
    const struct journal_line *line = journal_find(&comparison->journal, range.start);
    if (line && line->changed[SIDE_ORIGINAL] & line_mask(line->start, range)) return;
    trace->stale_read = flat_to_address(comparison->memory, range.start);
    trace->stale_reader = cpu_get(comparison->cpu, REG_PC);
}

void trace_access(struct comparison *comparison, struct flat_range range, bool is_write) {
    comparison->trace.is_building_sp = false;
    if (is_write) return;
    check_for_stale_read(comparison, range);
    if (!comparison->has_reads) return;
    LINES_OF(start, range) {
        struct journal_line *line = journal_add(&comparison->journal, start);
        if (line) line->inputs |= line_mask(start, range) & ~line->changed[SIDE_ORIGINAL];
    }
}
