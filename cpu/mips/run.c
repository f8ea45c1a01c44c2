/* The run loop: check points, breakpoints and exceptions. Blocks pass control among themselves, and come
 * back here only when there is something to decide. */
#include "cpu/mips/predecode.h"

/* Bounds the depth of the stack where a compiler does not turn tail calls into jumps. */
enum { SHORTEST_SLICE = 128, LONGEST_SLICE = 4096 }; /* in instructions */

/* No R3000 instruction takes longer without a pause: it may wait for the GTE and be fetched from ROM. */
enum { LONGEST_INSTRUCTION_CYCLES = 80 };

static const u64 no_deadline = NEVER;

bool mips_init(struct mips *cpu, const struct mips_model *model, struct host *host, struct scheduler *clock,
               tw_error *error) {
    cpu->model = model;
    cpu->core.host = host;
    cpu->core.clock = clock;
    cpu->core.instruction_limit = cpu->core.break_at = cpu->careful_from = NEVER;
    cpu->is_faithful = host->settings.timing == TIMING_FAITHFUL;
    for (unsigned state = 0; state < PREDICTOR_STATES; state++)
        cpu->penalties[state < PREDICTOR_STATES / 2][state] = MISPREDICTION_CYCLES * ONE_CYCLE;
    return pages_init(&cpu->space, error) && code_init(&cpu->code, error);
}

void mips_free(struct mips *cpu) {
    if (cpu->translator) cpu->translator->destroy(cpu);
    pages_free(&cpu->space);
    code_free(&cpu->code);
}

void mips_finish(struct mips *cpu) {
    const struct op_record *record = code_leave(&cpu->code, cpu->current);
    cpu->position = mips_position_after(cpu, record);
    cpu->at_check_point = record->is_check_point;
    cpu->current = NULL;
    mips_end_stretch(cpu, record->address, cpu->position.pc, record->is_check_point);
}

void mips_raise(struct mips *cpu, const struct fault *fault) {
    struct fault complete = *fault;
    if (cpu->current) {
        const struct op_record *record = code_record(&cpu->code, cpu->current);
        u32 next = mips_position_after(cpu, record).pc;
        cpu->position = (struct position){.pc = record->address, .next = next, .slot = record->slot};
        complete.coprocessor = record->coprocessor;
        cpu->current = NULL;
        mips_end_stretch(cpu, record->address, record->address + 4, false);
    }
    mips_disturb(cpu);
    const struct core_probe *probe = &cpu->core.probe;
    if (!probe->intercept_exception || !probe->intercept_exception(probe->context, fault->exception)) {
        cpu->has_raised = true;
        cpu->core.fault_address = fault->address;
        cpu->model->raise(cpu, &complete);
        if (cpu->is_faithful) cpu->core.clock->now += cpu->model->exception_cycles;
    }
    cpu->at_check_point = true;
}

void mips_fail(struct mips *cpu, const struct op *op, u64 counters, enum mips_exception exception) {
    mips_pause(cpu, op, counters);
    mips_raise(cpu, &(struct fault){exception});
}

static void run_block(struct mips *cpu, const struct block *block, u64 slice) {
    u64 done = cpu->core.instructions, limit = mips_instruction_bound(cpu);
    cpu->slice_end = done + MIN(slice, limit > done ? limit - done : 0);
    cpu->must_leave = cpu->has_raised = false;
    cpu->pages = cpu->is_observed || cpu->idle.is_on_trial ? cpu->space.empty_table : cpu->space.table;
    block->ops->run(cpu, block->ops, mips_load_counters(cpu));
}

/* `late` is NULL, or an exception that strikes during the instruction. One of the instruction's own outranks
 * it. */
static void run_instruction(struct mips *cpu, const struct block *block, const struct fault *late) {
    struct position start = cpu->position;
    run_block(cpu, block, 0);
    if (!late || cpu->has_raised) return;
    cpu->position = start;
    mips_raise(cpu, late);
}

/* Runs one instruction and tells whoever is counting. `entered` is the clock before any interrupt. */
static void run_traced(struct mips *cpu, const struct block *block, const struct fault *late, u64 entered) {
    const struct core_probe *probe = &cpu->core.probe;
    u64 started = cpu->core.clock->now;
    struct retired_instruction retired = {block->start.pc, block->word};
    struct issue issue = block->issue;
    u32 fetch_cycles = block->fetch_cycles, rest_cause = block->rest_cause;
    bool was_counting = cpu->counts_instructions;
    cpu->fetch_stall = 0;
    mips_disturb(cpu);
    run_instruction(cpu, block, late);

    retired.cycles[CYCLES_ISSUE] = issue.cycles;
    retired.cycles[CYCLES_INTERLOCK] = issue.interlock;
    retired.cycles[CYCLES_BRANCH] = issue.redirect + (u32)(started - entered);
    retired.cycles[CYCLES_FETCH] = fetch_cycles + cpu->fetch_stall;
    u32 rest = (u32)(cpu->core.clock->now - started) - issue_total(issue) - retired.cycles[CYCLES_FETCH];
    retired.cycles[rest_cause] += rest;
    if (was_counting && cpu->counts_instructions)
        cpu->model->count(cpu, retired.word, issue.cycles == 0, rest != 0);
    if (probe->retired) probe->retired(probe->context, &retired);
    if (probe->executed) probe->executed(probe->context, retired.address, retired.word);
}

static u64 idle_wait_left(const struct mips *cpu) {
    u64 waited = cpu->core.instructions - cpu->idle.wait_start;
    return waited < cpu->idle.wait ? cpu->idle.wait - waited : 0;
}

static u64 slice_length(const struct mips *cpu) {
    if (cpu->idle.is_on_trial) return 0; /* one block */
    u64 left = idle_wait_left(cpu);
    return CLAMP(left, SHORTEST_SLICE, LONGEST_SLICE);
}

static u64 punctual_deadline(const struct mips *cpu) {
    return cpu->core.isolated ? NEVER : scheduler_punctual_deadline(cpu->core.clock);
}

bool mips_must_take_care(struct mips *cpu) {
    const u64 longest_block = BLOCK_INSTRUCTION_LIMIT * LONGEST_INSTRUCTION_CYCLES;
    u64 deadline = punctual_deadline(cpu);
    cpu->careful_from = deadline - MIN(deadline, longest_block);
    return (cpu->interrupt_due && !cpu->core.isolated) || cpu->core.clock->now >= cpu->careful_from;
}

/* Whether an interrupt or a punctual event is due now, or may be within `instructions`. */
static bool is_interrupted_within(const struct mips *cpu, u64 instructions) {
    return cpu->interrupt_due ||
           cpu->core.clock->now + instructions * LONGEST_INSTRUCTION_CYCLES >= punctual_deadline(cpu);
}

enum verdict {
    VERDICT_GO_ON,
    VERDICT_ONE_MORE,  /* and then look again */
    VERDICT_INTERRUPT, /* during the next instruction */
    VERDICT_DEADLINE,
    VERDICT_YIELD,
};

static enum verdict pass_check_point(struct mips *cpu, bool is_step) {
    struct core *core = &cpu->core;
    if (core->clock->now >= *cpu->deadline) return VERDICT_DEADLINE;
    if (!is_step && core->instructions >= core->instruction_limit) return VERDICT_YIELD;
    if (cpu->interrupt_due && !core->isolated && cpu->position.slot == NOT_IN_SLOT) {
        enum strike strike = cpu->model->time_interrupt ? cpu->model->time_interrupt(cpu) : STRIKE_BEFORE;
        if (!core->waiting && strike != STRIKE_BEFORE)
            return strike == STRIKE_DURING ? VERDICT_INTERRUPT : VERDICT_ONE_MORE;
        core->waiting = core->pass_breakpoint = false;
        mips_raise(cpu, &(struct fault){EXCEPTION_INTERRUPT});
    }
    if (core->waiting) {
        if (core->isolated) return VERDICT_YIELD;
        if (*cpu->deadline != NEVER) core->clock->now = *cpu->deadline;
        return VERDICT_DEADLINE;
    }
    cpu->at_check_point = false;
    /* Only a slice's end is a fair sample of where the time goes: events and hypercalls lead into handlers.
     */
    bool is_sample = cpu->idle.wait == 0 || core->instructions >= cpu->slice_end;
    if (!is_step && (cpu->idle.is_on_trial || (is_sample && idle_wait_left(cpu) == 0))) idle_look(cpu);
    return VERDICT_GO_ON;
}

static const struct block *next_block(struct mips *cpu, bool is_single) {
    if (UNLIKELY(cpu->map_changed)) {
        cpu->map_changed = false;
        pages_flush(&cpu->space);
        code_flush(cpu);
    }
    cpu->position.mode = cpu->mode | (is_single ? MODE_STEPPING : 0);
    const struct block *block = code_take_shortcut(&cpu->code, &cpu->position);
    /* These two need to know more about the real block. */
    if (!block || cpu->idle.is_on_trial || cpu->core.pass_breakpoint)
        block = code_find_next(&cpu->code, &cpu->position);
    return block ? block : mips_predecode(cpu);
}

static void begin_run(struct mips *cpu) {
    cpu->is_observed = cpu->core.isolated;
    for (unsigned i = 0; i < cpu->space.region_count; i++)
        cpu->is_observed |= cpu->space.regions[i].ram->observe_all;
    mips_disturb(cpu);
    cpu->deadline = cpu->core.isolated ? &no_deadline : &cpu->core.clock->deadline;
}

/* `entered` and `counted` are the clock and the instruction count before any idle loop was skipped. */
static void begin_stretch(struct mips *cpu, u64 entered, u64 counted) {
    cpu->stretch_began.cycle = entered;
    cpu->stretch_began.instructions = counted;
    cpu->stretch = (struct stretch){.start = cpu->position.pc,
                                    .skipped_instructions = cpu->core.instructions - counted,
                                    .loop_instructions = counted - cpu->idle.instructions};
}

static const struct fault hardware_breakpoint = {EXCEPTION_BREAK, .is_debug = true};

/* It is counted as an instruction, so that limits also end a loop of them. */
static void break_before_instruction(struct mips *cpu) {
    cpu->core.instructions++;
    cpu->core.clock->now++;
    mips_raise(cpu, &hardware_breakpoint);
}

static void run_next(struct mips *cpu, const struct block *block, enum verdict verdict, u64 entered) {
    static const struct fault interrupt = {EXCEPTION_INTERRUPT};
    bool is_debugged = cpu->has_breakpoints && !cpu->core.isolated;
    enum strike strike = UNLIKELY(is_debugged) ? cpu->model->check_breakpoints(cpu) : STRIKE_NOT_YET;
    const struct fault *late = strike == STRIKE_DURING        ? &hardware_breakpoint
                               : verdict == VERDICT_INTERRUPT ? &interrupt
                                                              : NULL;
    if (strike == STRIKE_BEFORE) break_before_instruction(cpu);
    else if (cpu->core.probe.retired || cpu->core.probe.executed || cpu->counts_instructions)
        run_traced(cpu, block, late, entered);
    else if (cpu->position.mode & MODE_STEPPING) run_instruction(cpu, block, late);
    else run_block(cpu, block, slice_length(cpu));
}

ALWAYS_INLINE enum core_exit execute(struct mips *cpu, bool is_step) {
    struct core *core = &cpu->core;
    begin_run(cpu);
    while (!core->yield) {
        u64 entered = core->clock->now, counted = core->instructions;
        bool is_careful = cpu->model->time_interrupt && mips_must_take_care(cpu);
        bool is_check_point =
            cpu->at_check_point || core->waiting ||
            (is_careful && cpu->position.slot == NOT_IN_SLOT && is_interrupted_within(cpu, 0));
        enum verdict verdict = is_check_point ? pass_check_point(cpu, is_step) : VERDICT_GO_ON;
        if (verdict == VERDICT_DEADLINE) return CORE_DEADLINE;
        if (verdict == VERDICT_YIELD) break;
        if (cpu->position.pc == MIPS_HOST_RETURN) return CORE_BREAKPOINT;
        u64 before_break = core->break_at - core->instructions;
        if (before_break == 0 && !core->pass_breakpoint) return CORE_BREAKPOINT;

        bool is_traced = core->probe.retired || core->probe.executed || cpu->counts_instructions;
        bool is_single = is_step || is_traced || verdict != VERDICT_GO_ON || cpu->has_breakpoints ||
                         before_break - 1 < BREAK_MARGIN;
        const struct block *block = next_block(cpu, is_single);
        /* What cannot repeat may lie beyond the loop's end. */
        if (block && cpu->idle.is_on_trial && !block->can_repeat) block = next_block(cpu, is_single = true);
        /* An interrupt, or a skipped idle loop, may have moved the clock since `is_careful` was found. */
        if (block && !is_single && cpu->model->time_interrupt && mips_must_take_care(cpu) &&
            is_interrupted_within(cpu, block->word_count))
            block = next_block(cpu, true);
        if (block && block->is_breakpoint && !core->pass_breakpoint) return CORE_BREAKPOINT;
        core->pass_breakpoint = false;
        if (block && !block->can_repeat) mips_disturb(cpu);
        if (block && cpu->idle.is_on_trial) idle_note_block(cpu, block);
        if (UNLIKELY(core->probe.ran)) begin_stretch(cpu, entered, counted);
        if (block) run_next(cpu, block, verdict, entered);
        if (UNLIKELY(core->probe.ran) && block) mips_report_stretch(cpu);
        if (verdict == VERDICT_ONE_MORE) cpu->at_check_point = true;
        if (is_step) break;
    }
    core->yield = false;
    return CORE_YIELD;
}

enum core_exit mips_run(struct core *core) {
    return execute(mips_of(core), false);
}

enum core_exit mips_step(struct core *core) {
    return execute(mips_of(core), true);
}
