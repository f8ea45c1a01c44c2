/* Running one side with the CPU cut off from the machine, and undoing it. */
#include <stdarg.h>
#include <stdio.h>

#include "hooks/calls/calls.h"
#include "hooks/compare/sides/comparison.h"
#include "hooks/core/abi.h"
#include "hooks/points/hooks.h"
#include "hooks/replace/native.h"

enum {
    /* A call that runs longer alone may be waiting for an interrupt, so it is recorded. */
    UNRECORDED_BUDGET = 100 * 1000,
    GUEST_CODE_BUDGET = 1000 * 1000,
    GUEST_CODE_SLOWDOWN = 100,
    VU0_ACTIVITY = REG_COP2_CONTROL + 29,
};

/* The clock and its events. */
struct timetable {
    u64 now, deadline, pending, due[SCHEDULER_CAPACITY];
};

/* What a side is cut off from while it runs. */
struct outside {
    struct timetable timetable;
    struct core_probe probe;
    struct wire_probe wires;
    u64 instruction_limit, break_at, instructions;
    bool was_isolated, was_dry_run, was_passing, was_observed[FLAT_OWN_RAMS + HOST_RAM_CAPACITY];
    size_t call_count;
    struct core_context context; /* for the replacement's side */
};

void cut_short(struct comparison *comparison, tw_skip_reason cause, const char *format, ...) {
    struct side *side = running_side(comparison);
    comparison->cpu->core->yield = true;
    if (side->ending != ENDING_NONE) return;
    side->ending = ENDING_CUT_SHORT;
    side->cause = cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(side->detail, sizeof side->detail, format, arguments);
    va_end(arguments);
}

void end_at_difference(struct comparison *comparison, tw_difference_kind kind) {
    comparison->cpu->core->yield = true;
    running_side(comparison)->ending = ENDING_DIFFERED;
    comparison->mismatch.kind = kind;
    comparison->message.count = 0;
}

/* What the core and the replacements tell */

static bool has_ended(const tw_cpu *cpu) {
    return running_side(cpu->comparison)->ending != ENDING_NONE;
}

/* Native code that gets no answer might poll for ever. */
static void stop_native_code(tw_cpu *cpu) {
    if (cpu->native && !cpu->bench->is_mid_instruction && has_ended(cpu))
        tw_native_fail(cpu, "it differs from the original");
}

static void note_arguments(tw_cpu *cpu, const tw_value *arguments, size_t count) {
    enum { FLOATS_START = 8 };
    unsigned integers = abi_integer_count(cpu, arguments, count), floats = (unsigned)count - integers;
    cpu->comparison->waits.has_run_native_code = true;
    cpu->comparison->passed = (u16)(((1u << MIN(integers, (unsigned)FLOATS_START)) - 1) |
                                    ((1u << MIN(floats, (unsigned)FLOATS_START)) - 1) << FLOATS_START);
}

static void note_register_set(tw_cpu *cpu, unsigned reg) {
    running_side(cpu->comparison)->may_have_used_coprocessors |= reg >= REG_COP0 || is_cop2_register(reg);
    if (reg >= REG_COP0 && reg < REG_COP2_DATA)
        cpu->comparison->cop0_set_by_replacement |= 1u << (reg - REG_COP0);
}

static void note_native_end(tw_cpu *cpu, const struct native_call *native) {
    struct comparison *comparison = cpu->comparison;
    comparison->waits.has_run_native_code |= !native->function->is_guest_code;
    if (native->function != comparison->function || native->entry_sp != comparison->entry.sp) return;
    running_side(comparison)->returned = native->returned;
    if (native->returned != TW_RETURNS_NOTHING) native->function->has_returned = native->returned;
    if (*native->fault) cut_short(comparison, TW_SKIP_CRASHED, "%s", native->fault);
    else if (native->is_deferred) cut_short(comparison, TW_SKIP_DEFERRED, "it left the call to the original");
}

void dry_run_use_vu0(struct comparison *comparison) {
    running_side(comparison)->may_have_used_coprocessors = true;
    if (comparison->has_fed_vu0)
        cut_short(comparison, TW_SKIP_READ_DEVICE, "it used what it had sent to VU0 through its VIF");
}

static bool intercept_device(void *context, struct device_access *access) {
    enum { VIF0_FIFO = 0x10004000, VIF0_CHANNEL = 0x10008000 };
    tw_cpu *cpu = context;
    if (is_vu0_memory(cpu, access->address)) {
        dry_run_use_vu0(cpu->comparison);
        return false;
    }
    cpu->comparison->has_fed_vu0 |=
        is_ee(cpu) && access->is_write && (access->address == VIF0_FIFO || access->address == VIF0_CHANNEL);
    if (!cpu->comparison->only_measures) effects_device(cpu->comparison, access);
    else if (!access->is_write) cut_short(cpu->comparison, TW_SKIP_READ_DEVICE, "it read a device");
    stop_native_code(cpu);
    return true;
}

static bool intercept_wire(void *context, enum wire_id wire, bool is_write, quadword *value) {
    tw_cpu *cpu = context;
    if (!cpu->comparison->only_measures) effects_wire(cpu->comparison, wire, is_write, value);
    stop_native_code(cpu);
    return true;
}

static bool intercept_exception(void *context, enum mips_exception exception) {
    tw_cpu *cpu = context;
    if (exception == EXCEPTION_SYSCALL && cpu->comparison->only_measures) return false;
    if (exception == EXCEPTION_SYSCALL) {
        struct kernel_call call = kernel_syscall(cpu);
        effects_kernel_call(cpu->comparison, &call);
    } else {
        cut_short(cpu->comparison, TW_SKIP_CRASHED, "%s at %s", mips_exception_name(exception),
                  tw_describe(cpu, cpu_get(cpu, REG_PC)).text);
    }
    return true;
}

static bool intercept_hypercall(void *context, u32 number) {
    tw_cpu *cpu = context;
    struct comparison *comparison = cpu->comparison;
    struct kernel_call call = kernel_hypercall(cpu, number);
    if (call.behaviour != KERNEL_COMPUTES && !comparison->only_measures) {
        effects_kernel_call(comparison, &call);
        return true;
    }
    if (!comparison->console_state.count) {
        struct state state = state_for_saving(&comparison->console_state, NULL);
        cpu->bench->console->ops->state(cpu->bench->console, &state);
    }
    /* The kernel's routines give their result in v0. */
    set_add(&comparison->trace.written, REG_V0, comparison->running == SIDE_ORIGINAL ? LANES_LOW_WORD : 0);
    cpu->core->yield = true; /* to see whether it blocked */
    return false;
}

static void note_instruction(void *context, u32 address, u32 word) {
    struct comparison *comparison = ((tw_cpu *)context)->comparison;
    struct core *core = comparison->cpu->core;
    /* The core looks at its limit only after a jump, and a wild jump may lead to megabytes of zeros. */
    core->yield |= core->instructions >= core->instruction_limit;
    if (comparison->running == SIDE_ORIGINAL) return trace_instruction(comparison, address, word);
    if (comparison->function->is_guest_code) trace_guest_code(comparison, address, word);
    comparison->cop0_set_by_replacement |= cop0_set_by(word);
    flat_address code = comparison->has_reads ? flat_of_address(comparison->memory, address) : NOWHERE;
    if (code != NOWHERE) journal_add(&comparison->journal, code);
}

/* No instruction limit ends native code. */
static void check_for_endless_wait(struct comparison *comparison, struct flat_range range, bool is_write) {
    enum { ENDLESS_READS = 100 * 1000 };
    if (is_write || range.start != comparison->polled) comparison->polls = 0;
    comparison->polled = range.start;
    if (++comparison->polls < ENDLESS_READS) return;
    cut_short(comparison, TW_SKIP_NO_RETURN, "it went on waiting for 0x%08x to change",
              flat_to_address(comparison->memory, range.start));
    stop_native_code(comparison->cpu);
}

static tw_address writer_now(const struct comparison *comparison) {
    tw_address pc = cpu_get(comparison->cpu, REG_PC);
    return comparison->running == SIDE_ORIGINAL ? pc : trace_blame(comparison, pc);
}

void dry_run_note_access(struct comparison *comparison, const struct ram_access *access) {
    struct flat_range range = {flat_of(comparison->memory, access->ram, access->offset), access->size};
    if (range.start == NOWHERE) return;
    if (access->actor == ACTOR_NATIVE) check_for_endless_wait(comparison, range, access->is_write);
    if (comparison->playback.awaited != SIZE_MAX) playback_access(comparison, range);
    if (comparison->running == SIDE_ORIGINAL) trace_access(comparison, range, access->is_write);
    else if (access->is_write) stack_follow_replacement(comparison);
    else if (comparison->has_reads) journal_add_range(&comparison->journal, range);
    if (access->is_write)
        journal_note_write(&comparison->journal, comparison->running, range, writer_now(comparison));
}

/* Comparisons do not nest: a function in compare mode gets its turn when its caller runs for real. */
bool dry_run_at(struct comparison *comparison, tw_function *function) {
    tw_cpu *cpu = comparison->cpu;
    /* On the replacement's side, a recursive call comes back to the replacement, as it would when that is on.
     */
    bool is_on = function == comparison->function ? comparison->running == SIDE_REPLACEMENT
                                                  : function && function->status.mode == TW_ON;
    if (comparison->only_measures) return is_on && function->replacement.cycles != TW_ORIGINAL_CYCLES;
    const struct callee *named = NULL;
    tw_hook *hook;
    HOOKS_AT(hook, cpu, address_key(cpu_get(cpu, REG_PC)), HOOK_CALLEE)
        if (((const struct callee *)hook->user)->caller == comparison->function) named = hook->user;
    if (named || (is_on && function->is_stub))
        effects_call(comparison, is_on && function->is_stub ? function : NULL, named);
    return is_on;
}

/* Guest code is traced, which makes an endless loop costly, and it is never far slower than its original. */
static u64 budget_of(const struct comparison *comparison) {
    if (comparison->only_measures || comparison->recording) return DRY_RUN_BUDGET;
    if (comparison->running == SIDE_ORIGINAL) return UNRECORDED_BUDGET;
    if (!comparison->function->is_guest_code) return DRY_RUN_BUDGET;
    return MIN(GUEST_CODE_BUDGET + GUEST_CODE_SLOWDOWN * comparison->sides[SIDE_ORIGINAL].cycles,
               (u64)DRY_RUN_BUDGET);
}

void dry_run_check_progress(struct comparison *comparison) {
    struct core *core = comparison->cpu->core;
    const struct halt *halt = &comparison->cpu->bench->host->halt;
    if (halt->reason != HALT_NONE) {
        cut_short(comparison, TW_SKIP_CRASHED, "%s", halt->message);
    } else if (core->waiting || cpu_thread(comparison->cpu) != comparison->sides[SIDE_ORIGINAL].thread) {
        cut_short(comparison, TW_SKIP_BLOCKED, "it blocked");
    } else if (core->instructions >= core->instruction_limit &&
               running_side(comparison)->ending == ENDING_NONE) {
        running_side(comparison)->needs_recording = !comparison->recording;
        cut_short(comparison, TW_SKIP_NO_RETURN, "it did not return within %d instructions",
                  (int)budget_of(comparison));
    }
}

void tw_scratch(tw_cpu *cpu, tw_address address, uint32_t size) {
    if (!cpu->is_cut_off) return;
    struct comparison *comparison = cpu->comparison;
    flat_address flat = flat_of_address(comparison->memory, address);
    /* VU0's memory has no flat address, and keeps its own. */
    (void)array_push(&comparison->scratch, (struct flat_range){flat == NOWHERE ? address : flat, size});
}

void tw_scratch_register(tw_cpu *cpu, int number) {
    if (cpu->is_cut_off && number >= 0 && number < REG_COUNT)
        set_add(&cpu->comparison->scratch_registers, (unsigned)number, LANES_ALL);
}

/* Cutting off and undoing */

static void save_core(struct core *core, byte_array *bytes, bool architectural_only) {
    bytes->count = 0;
    struct state state = state_for_saving(bytes, NULL);
    state.architectural_only = architectural_only;
    core->ops->state(core, &state);
    if (!state_finish(&state)) bytes->count = 0;
}

static void load_timetable(struct scheduler *clock, const struct timetable *timetable) {
    clock->now = timetable->now;
    clock->deadline = timetable->deadline;
    clock->pending = timetable->pending;
    memcpy(clock->due, timetable->due, sizeof clock->due);
}

static void load_core(struct core *core, const byte_array *bytes, bool architectural_only,
                      const struct timetable *timetable) {
    struct state state = state_for_loading(bytes->items, bytes->count, NULL);
    state.architectural_only = architectural_only;
    core->clock->now = timetable->now;
    core->ops->state(core, &state);
    load_timetable(core->clock, timetable);
}

static void save_timetable(const struct scheduler *clock, struct timetable *timetable) {
    timetable->now = clock->now;
    timetable->deadline = clock->deadline;
    timetable->pending = clock->pending;
    memcpy(timetable->due, clock->due, sizeof clock->due);
}

bool comparison_visit_entry(struct comparison *comparison, byte_array *present, void (*visit)(void *context),
                            void *context) {
    struct core *core = comparison->cpu->core;
    struct timetable now, then;
    save_timetable(core->clock, &now);
    save_core(core, present, false);
    if (!present->count) return false;
    then = now;
    then.now = comparison->time;
    load_core(core, &comparison->core_state, false, &then);
    visit(context);
    load_core(core, present, false, &now);
    return true;
}

static void cut_off(struct comparison *comparison, struct outside *outside) {
    tw_cpu *cpu = comparison->cpu;
    struct core *core = cpu->core;
    struct host *host = cpu->bench->host;
    *outside = (struct outside){.probe = core->probe,
                                host->wires,
                                core->instruction_limit,
                                core->break_at,
                                core->instructions,
                                core->isolated,
                                host->is_dry_run,
                                core->pass_breakpoint,
                                .call_count = cpu->calls.count};
    save_timetable(core->clock, &outside->timetable);
    for (unsigned i = 0; i < comparison->memory->count; i++)
        outside->was_observed[i] = comparison->memory->rams[i] && comparison->memory->rams[i]->observe_all;
    bool is_original = comparison->running == SIDE_ORIGINAL;
    if (!is_original) core->ops->save_context(core, &outside->context);
    /* An idle loop must not be skipped while the recording has an answer that would end it. */
    bool is_traced = !comparison->only_measures &&
                     (is_original || comparison->function->is_guest_code || comparison->trace.cop0_set_once ||
                      comparison->recording || comparison->has_reads);
    core->probe.retired = NULL;
    core->probe.read_device = NULL;
    core->probe.executed = is_traced ? note_instruction : NULL;
    core->probe.intercept_device = intercept_device;
    core->probe.intercept_exception = intercept_exception;
    core->probe.intercept_hypercall = intercept_hypercall;
    host->wires = (struct wire_probe){cpu, intercept_wire};
    core->instruction_limit = core->instructions + budget_of(comparison);
    core->break_at = NEVER;
    core->pass_breakpoint = is_original;
    core->isolated = cpu->is_cut_off = host->is_dry_run = true;
    cpu->comparison = comparison;
    cpu->dry_run = (struct dry_run_listener){note_arguments, note_register_set, note_native_end, has_ended};
    comparison->console_state.count = 0;
    flat_observe(comparison->memory, true, comparison->only_measures);
}

static void undo(struct comparison *comparison, const struct outside *outside) {
    tw_cpu *cpu = comparison->cpu;
    struct core *core = cpu->core;
    struct console *console = cpu->bench->console;
    calls_abandon_from(cpu, outside->call_count);
    if (comparison->console_state.count) {
        struct state state =
            state_for_loading(comparison->console_state.items, comparison->console_state.count, NULL);
        console->ops->state(console, &state);
    }
    for (unsigned i = 0; i < comparison->memory->count; i++)
        if (comparison->memory->rams[i]) comparison->memory->rams[i]->observe_all = outside->was_observed[i];
    journal_undo(&comparison->journal, comparison->running);
    /* Native code that runs no instruction can change little, and the rest is slow to load. */
    if (comparison->running == SIDE_REPLACEMENT && !running_side(comparison)->may_have_used_coprocessors) {
        core->ops->load_context(core, &outside->context);
        load_timetable(core->clock, &outside->timetable);
    } else {
        load_core(core, &comparison->core_state, comparison->only_measures, &outside->timetable);
    }
    core->probe = outside->probe;
    core->instructions = outside->instructions;
    core->instruction_limit = outside->instruction_limit;
    core->break_at = outside->break_at;
    core->isolated = outside->was_isolated;
    core->pass_breakpoint = outside->was_passing;
    core->yield = core->waiting = cpu->is_cut_off = false;
    cpu->bench->host->wires = outside->wires;
    cpu->bench->host->is_dry_run = outside->was_dry_run;
    cpu->bench->host->halt.reason = HALT_NONE;
}

/* A side */

static void run_side(struct comparison *comparison, enum side_id which) {
    tw_cpu *cpu = comparison->cpu;
    struct side *side = &comparison->sides[which];
    comparison->running = which;
    side->ending = ENDING_NONE;
    side->needs_recording = false;
    side->may_have_used_coprocessors =
        comparison->recording || (is_ee(cpu) && cpu_get(cpu, VU0_ACTIVITY) & 1);
    side->returned = TW_RETURNS_NOTHING;
    side->thread = cpu_thread(cpu);
    side->effects.count = side->sampled.count = side->is_sampled_byte_defined.count =
        comparison->pairs.count = 0;
    side->pieces.count = comparison->moves.count = 0;
    comparison->passed = 0;
    comparison->polls = 0;
    comparison->has_fed_vu0 = false;
    comparison->cop0_set_by_replacement = 0;
    comparison->unsent_address = SIZE_MAX;
    stack_begin(comparison);

    struct outside outside;
    struct guest_call call = {.caller_pc = comparison->return_address - 8, .caller_sp = comparison->entry.sp};
    cut_off(comparison, &outside);
    playback_begin(comparison);
    if (which == SIDE_REPLACEMENT) outcome_poison_registers(comparison);
    if (!call_begin(cpu, &call)) cut_short(comparison, TW_SKIP_NO_RETURN, "the host ran out of memory");
    else if (which == SIDE_REPLACEMENT) native_start(comparison->function, 0);
    while (!call.has_returned && side->ending == ENDING_NONE) cpu_advance(cpu);
    side->may_have_used_coprocessors |=
        which == SIDE_REPLACEMENT && cpu->core->instructions != outside.instructions;
    side->cycles = cpu->core->clock->now - outside.timetable.now;
    if (side->ending == ENDING_NONE && !comparison->only_measures) effects_return(comparison);
    if (comparison->journal.is_incomplete)
        cut_short(comparison, TW_SKIP_NO_RETURN, "the host ran out of memory");
    if (side->ending == ENDING_NONE) outcome_take(comparison);
    undo(comparison, &outside);
    if (!comparison->only_measures) outcome_complete_registers(comparison);
}

bool comparison_begin(struct comparison *comparison, tw_function *function, bool only_measures) {
    tw_cpu *cpu = comparison->cpu;
    comparison->function = function;
    comparison->only_measures = only_measures;
    comparison->entry = abi_arguments(cpu);
    comparison->return_address = cpu_get(cpu, REG_RA);
    comparison->thread = cpu_thread(cpu);
    comparison->time = cpu->core->clock->now;
    if (!only_measures) outcome_take_registers(comparison, comparison->entry_registers, 0, REG_COP0);
    comparison->register_count = REG_COP0;
    save_core(cpu->core, &comparison->core_state, only_measures);
    return comparison->core_state.count;
}

static void clear(struct comparison *comparison, const struct call_recording *recording) {
    comparison->recording = recording;
    comparison->has_reads = comparison->cpu->bench->notes_reads;
    comparison->scratch.count = comparison->message.count = 0;
    comparison->scratch_registers = comparison->poisoned = (struct register_set){0};
    comparison->mismatch = (tw_mismatch){.function = comparison->function->name,
                                         .caller = comparison->return_address - 8,
                                         .address = comparison->function->status.address};
    comparison->sides[SIDE_REPLACEMENT].ending = ENDING_NONE;
    journal_clear(&comparison->journal, comparison->memory);
    trace_begin(comparison);
}

static void run_original(struct comparison *comparison, const struct call_recording *recording) {
    waits_find(&comparison->waits, comparison->function->observer ? NULL : recording);
    for (;;) {
        clear(comparison, recording);
        run_side(comparison, SIDE_ORIGINAL);
        if (comparison->sides[SIDE_ORIGINAL].ending == ENDING_RETURNED || !waits_shorten(&comparison->waits))
            return;
        trace_end_coverage(comparison, false);
    }
}

void comparison_run(struct comparison *comparison, const struct call_recording *recording) {
    const struct side *replacement = &comparison->sides[SIDE_REPLACEMENT];
    run_original(comparison, recording);
    if (comparison->sides[SIDE_ORIGINAL].ending == ENDING_RETURNED && !comparison->function->observer)
        run_side(comparison, SIDE_REPLACEMENT);
    bool is_using = comparison->sides[SIDE_ORIGINAL].may_have_used_coprocessors;
    if (is_using != replacement->may_have_used_coprocessors)
        outcome_take_vu0_memory(comparison->cpu,
                                &comparison->sides[is_using ? SIDE_REPLACEMENT : SIDE_ORIGINAL]);
    bool is_deferred = replacement->ending == ENDING_CUT_SHORT && replacement->cause == TW_SKIP_DEFERRED;
    trace_end_coverage(comparison, replacement->ending != ENDING_NONE && !is_deferred);
}

u64 comparison_measure(struct comparison *comparison) {
    const struct side *original = &comparison->sides[SIDE_ORIGINAL];
    clear(comparison, NULL);
    run_side(comparison, SIDE_ORIGINAL);
    return original->ending == ENDING_RETURNED || original->cause != TW_SKIP_NO_RETURN ? original->cycles : 0;
}

void comparison_free(struct comparison *comparison) {
    for (enum side_id side = 0; side < SIDE_COUNT; side++) {
        array_free(&comparison->sides[side].effects);
        array_free(&comparison->sides[side].pieces);
        array_free(&comparison->sides[side].sampled);
        array_free(&comparison->sides[side].is_sampled_byte_defined);
    }
    journal_free(&comparison->journal);
    array_free(&comparison->trace.newly_covered);
    array_free(&comparison->playback.answers);
    array_free(&comparison->seen);
    array_free(&comparison->moves);
    array_free(&comparison->pairs);
    array_free(&comparison->scratch);
    array_free(&comparison->core_state);
    array_free(&comparison->console_state);
    array_free(&comparison->message);
}
