/* The life of a compared call, from the function's entry to the verdict. */
#include <inttypes.h>
#include <stdio.h>

#include "hooks/compare/comparer.h"
#include "hooks/core/snapshot.h"
#include "hooks/replace/native.h"

enum { OPEN_CALL_LIMIT = 1024, RECORDING_LIMIT = 64, ALONE_FRAME_LIMIT = 30 };

const char *tw_skip_reason_name(tw_skip_reason reason) {
    static const char *const names[] = {
        [TW_SKIP_BLOCKED] = "the run ended before its verdict",
        [TW_SKIP_READ_DEVICE] = "its recording could not answer it",
        [TW_SKIP_NO_RETURN] = "it did not return within the limits",
        [TW_SKIP_CRASHED] = "the original crashed",
        [TW_SKIP_DEFERRED] = "the replacement left it to the original",
    };
    return reason < COUNT_OF(names) ? names[reason] : "unknown";
}

/* Calls */

static struct comparer *comparer_for(tw_cpu *cpu) {
    if (cpu->comparer || !(cpu->comparer = calloc(1, sizeof *cpu->comparer))) return cpu->comparer;
    cpu->comparer->cpu = cpu;
    flat_memory_init(&cpu->comparer->memory, cpu);
    readers_init(&cpu->comparer->readers, cpu);
    return cpu->comparer;
}

/* Every list has room for every call, so that adding to one cannot fail. */
static struct compared_call *create_call(struct comparer *comparer) {
    call_list *lists[] = {&comparer->calls,   &comparer->spare,     &comparer->open,   &comparer->decided,
                          &comparer->running, &comparer->recording, &comparer->traced, &comparer->on_cop2};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!array_reserve(lists[i], comparer->calls.count + 1)) return NULL;
    struct compared_call *call = calloc(1, sizeof *call);
    if (!call) return NULL;
    call->comparison.cpu = comparer->cpu;
    call->comparison.memory = &comparer->memory;
    call->comparison.readers = &comparer->readers;
    (void)array_push(&comparer->calls, call);
    return call;
}

void compare_free(tw_cpu *cpu) {
    struct comparer *comparer = cpu->comparer;
    if (!comparer) return;
    ARRAY_EACH(call, &comparer->calls) {
        comparison_free(&(*call)->comparison);
        call_recording_free(&(*call)->recording);
        record_free(&(*call)->recorder);
        free(*call);
    }
    call_list *lists[] = {&comparer->calls,   &comparer->spare,     &comparer->open,   &comparer->decided,
                          &comparer->running, &comparer->recording, &comparer->traced, &comparer->on_cop2};
    for (size_t i = 0; i < COUNT_OF(lists); i++) array_free(lists[i]);
    array_free(&comparer->present);
    map_free_values(&comparer->stops);
    MAP_EACH(entry, &comparer->lines) array_free(&((struct followed_line *)entry->value)->calls);
    map_free_values(&comparer->lines);
    readers_free(&comparer->readers);
    free(comparer);
}

static bool begin_call(struct compared_call *call, tw_function *function) {
    tw_cpu *cpu = function->status.cpu;
    call->stage = STAGE_RETURNING;
    call->verdict = VERDICT_OPEN;
    call->number = function->status.calls;
    call->frame = cpu->bench->frames;
    call->instruction = cpu->core->instructions;
    call->callback_depth = cpu->bench->callback_depth;
    call->frames_waited = call->suspect_bytes = 0;
    call->is_alone = cpu_get(cpu, REG_RA) == MIPS_HOST_RETURN;
    call->is_for_any_caller = false;
    call->known = NULL;
    call->suspects = call->dead_registers = call->read_registers = (struct register_set){0};
    return comparison_begin(&call->comparison, function, false);
}

void call_decide(struct compared_call *call, enum verdict verdict) {
    struct comparer *comparer = comparer_of(call);
    if (call->stage == STAGE_FOLLOWING) follow_release(call);
    call->stage = STAGE_DECIDED;
    call->verdict = verdict;
    list_drop(&comparer->running, call);
    list_drop(&comparer->recording, call);
    list_drop(&comparer->open, call);
    if (call != comparer->alone) (void)array_push(&comparer->decided, call);
    if (verdict == VERDICT_MISMATCH && comparer->cpu->bench->is_mid_instruction)
        comparer->cpu->core->yield = true;
    probes_refresh(comparer);
}

void call_skip(struct compared_call *call, tw_skip_reason reason) {
    call->skip = reason;
    call_decide(call, VERDICT_SKIPPED);
}

/* Leaves the verdict open only if a caller is running that may yet read a difference. */
static void judge_sides(struct compared_call *call) {
    call->verdict = find_differences(call);
    if (call->verdict == VERDICT_OPEN && call->is_alone) call->verdict = judge_by_code(call);
    if (call->verdict != VERDICT_OPEN) return;
    follow_forgive_unread(call);
    if (!call->suspect_bytes && set_is_empty(&call->suspects)) call->verdict = VERDICT_MATCH;
}

static void await_return(struct compared_call *call, enum stage stage) {
    struct comparer *comparer = comparer_of(call);
    call->stage = stage;
    (void)array_push(&comparer->open, call);
    (void)array_push(&comparer->running, call);
    if (stage == STAGE_RECORDING) {
        record_begin(&call->recorder, &comparer->memory, &call->recording);
        (void)array_push(&comparer->recording, call);
        probes_refresh(comparer);
    }
    call->earlier_returns = probes_stop_at(comparer, call->comparison.return_address);
}

static void run_recorded_sides(void *context) {
    struct compared_call *call = context;
    comparison_run(&call->comparison, &call->recording);
}

void call_returned_for_real(struct compared_call *call) {
    struct comparer *comparer = comparer_of(call);
    list_drop(&comparer->running, call);
    if (call->stage == STAGE_RECORDING) {
        record_end(&call->recorder);
        if (call->recorder.is_over_limit) return call_skip(call, TW_SKIP_NO_RETURN);
        list_drop(&comparer->recording, call);
        record_swap_memory(&call->recorder);
        bool has_run =
            comparison_visit_entry(&call->comparison, &comparer->present, run_recorded_sides, call);
        record_swap_memory(&call->recorder);
        if (!has_run) return call_skip(call, TW_SKIP_NO_RETURN);
        judge_sides(call);
    }
    if (call->verdict == VERDICT_OPEN) follow_begin(call);
    else call_decide(call, call->verdict);
}

/* A function whose first instruction heads a loop passes its entry many times in one call. */
static bool is_passing_again(struct comparer *comparer, const tw_function *function) {
    tw_cpu *cpu = comparer->cpu;
    EACH_CALL(call, &comparer->running) {
        const struct comparison *comparison = &call->comparison;
        if (comparison->function != function || comparison->entry.sp != cpu_get(cpu, REG_SP) ||
            comparison->return_address != cpu_get(cpu, REG_RA) || comparison->thread != cpu_thread(cpu))
            continue;
        if (function->loops_to_entry && !(call->stage == STAGE_RECORDING && call->recorder.absence.is_away))
            return true;
        call_skip(call, TW_SKIP_NO_RETURN);
    }
    return false;
}

static void compare_call(tw_function *function) {
    struct comparer *comparer = comparer_for(function->status.cpu);
    if (comparer && is_passing_again(comparer, function)) return;
    function->status.calls++;
    for (size_t i = 0; comparer && comparer->open.count >= OPEN_CALL_LIMIT && i < comparer->open.count; i++)
        if (comparer->open.items[i]->stage == STAGE_FOLLOWING) follow_end(comparer->open.items[i]);
    struct compared_call *call = !comparer               ? NULL
                                 : comparer->spare.count ? comparer->spare.items[--comparer->spare.count]
                                                         : create_call(comparer);
    if (!call) {
        function->status.skipped++;
        function->status.skips[TW_SKIP_NO_RETURN]++;
        return;
    }
    if (!begin_call(call, function)) return call_skip(call, TW_SKIP_NO_RETURN);
    comparison_run(&call->comparison, NULL);
    if (call->comparison.sides[SIDE_ORIGINAL].needs_recording)
        return comparer->recording.count < RECORDING_LIMIT ? await_return(call, STAGE_RECORDING)
                                                           : call_skip(call, TW_SKIP_NO_RETURN);
    judge_sides(call);
    bool waits =
        call->verdict == VERDICT_OPEN || (function->loops_to_entry && call->verdict != VERDICT_SKIPPED);
    if (waits) await_return(call, STAGE_RETURNING);
    else call_decide(call, call->verdict);
}

void compare_observe(tw_function *function) {
    struct workbench *bench = function->status.cpu->bench;
    if (bench->is_generating) return;
    bench->callback_depth--; /* the call runs once the hook has returned */
    compare_call(function);
    bench->callback_depth++;
    compare_deliver(bench);
}

static u64 measure(tw_function *function) {
    struct comparer *comparer = comparer_for(function->status.cpu);
    if (!comparer || (!comparer->measured && !(comparer->measured = create_call(comparer)))) return 0;
    struct comparison *comparison = &comparer->measured->comparison;
    return comparison_begin(comparison, function, true) ? comparison_measure(comparison) : 0;
}

void function_enter(tw_function *function) {
    tw_cpu *cpu = function->status.cpu;
    struct workbench *bench = cpu->bench;
    tw_mode mode = function->status.mode;
    if (bench->foresight) return foresight_enter(function);
    if (mode == TW_COMPARE && !bench->is_generating && !bench->is_replaying) {
        compare_call(function);
        compare_deliver(bench);
    } else if (!bench->is_generating) {
        function->status.calls++;
    }
    cpu->core->pass_breakpoint = mode != TW_ON;
    if (mode != TW_ON) return;
    native_start(function, function->replacement.cycles == TW_ORIGINAL_CYCLES
                               ? cpu->core->clock->now + measure(function)
                               : 0);
}

/* With no game */

/* The whole machine runs, but nothing of it is seen or kept. */
static void record_alone(struct compared_call *call) {
    tw_cpu *cpu = call->comparison.cpu;
    struct workbench *bench = cpu->bench;
    struct halt halt = bench->host->halt;
    tw_snapshot *entry = snapshot_take(bench, NULL);
    if (!entry) return call_skip(call, TW_SKIP_NO_RETURN);
    bench->is_generating = bench->is_muted = bench->host->is_dry_run = cpu->core->pass_breakpoint = true;
    await_return(call, STAGE_RECORDING);
    while (call->stage == STAGE_RECORDING) {
        cpu_advance(cpu);
        if (call->stage != STAGE_RECORDING) break;
        if (bench->host->halt.reason != HALT_NONE)
            call_skip(call, bench->host->halt.reason == HALT_DEADLOCK ? TW_SKIP_NO_RETURN : TW_SKIP_CRASHED);
        else if (call->frames_waited > ALONE_FRAME_LIMIT || bench->stop_requested)
            call_skip(call, TW_SKIP_NO_RETURN);
    }
    bench->is_generating = bench->is_muted = bench->host->is_dry_run = false;
    snapshot_restore(bench, entry, NULL);
    snapshot_free(entry);
    bench->host->halt = halt;
}

/* NULL when memory runs out. */
static struct compared_call *run_alone(tw_function *function, const struct call_recording *recording,
                                       const struct known_liveness *known) {
    struct comparer *comparer = comparer_for(function->status.cpu);
    if (!comparer || (!comparer->alone && !(comparer->alone = create_call(comparer)))) return NULL;
    struct compared_call *call = comparer->alone;
    if (!begin_call(call, function)) return NULL;
    call->is_alone = true;
    call->known = known;
    comparison_run(&call->comparison, recording);
    return call;
}

struct compared_call *compare_alone(tw_function *function, const struct call_recording *recording,
                                    const struct known_liveness *known) {
    struct compared_call *call = run_alone(function, recording, known);
    if (call && call->comparison.sides[SIDE_ORIGINAL].needs_recording) record_alone(call);
    else if (call) judge_sides(call);
    return call;
}

struct compared_call *compare_in_isolation(tw_function *function, const struct known_liveness *known) {
    struct compared_call *call = run_alone(function, NULL, known);
    if (!call) return NULL;
    call->is_for_any_caller = true;
    judge_sides(call);
    return call;
}

/* Verdicts */

static void warn_of_stale_read(const struct compared_call *call) {
    const struct trace *trace = &call->comparison.trace;
    tw_function *function = call->comparison.function;
    if (!trace->stale_read || function->status.warning) return;
    snprintf(function->warning, sizeof function->warning,
             "on call %" PRIu64
             " the original read stack that it never wrote (0x%08x, at %s), so its outcome may "
             "depend on what ran before it",
             call->number, trace->stale_read, tw_describe(function->status.cpu, trace->stale_reader).text);
    function->status.warning = function->warning;
}

/* The mismatch and its message, in one allocation. */
static tw_mismatch *complete_mismatch(const struct compared_call *call) {
    const struct comparison *comparison = &call->comparison;
    tw_address caller = comparison->mismatch.caller;
    byte_array text = {0};
    bytes_printf(&text, "%s: call %" PRIu64 " differs (frame %" PRIu64 ", ", comparison->function->name,
                 call->number, call->frame);
    if (comparison->return_address == MIPS_HOST_RETURN) bytes_printf(&text, "called from the host)\n");
    else
        bytes_printf(&text, "called from %s at 0x%08x)\n", tw_describe(comparison->cpu, caller).text, caller);
    bytes_append(&text, comparison->message.items, comparison->message.count);
    if (comparison->function->is_guest_code && comparison->mismatch.replacement_pc)
        bytes_printf(&text, "  in the replacement, that is %s\n",
                     tw_describe(comparison->cpu, comparison->mismatch.replacement_pc).text);
    tw_mismatch *mismatch = text.count ? malloc(sizeof *mismatch + text.count) : NULL;
    if (mismatch) {
        *mismatch = comparison->mismatch;
        mismatch->call = call->number;
        mismatch->cpu = comparison->cpu;
        mismatch->instruction = call->instruction;
        mismatch->frame = call->frame;
        text.items[text.count - 1] = '\0'; /* in place of the last newline */
        mismatch->message = memcpy(mismatch + 1, text.items, text.count);
    }
    array_free(&text);
    return mismatch;
}

static void count_mismatch(const struct compared_call *call) {
    tw_function *function = call->comparison.function;
    struct workbench *bench = function->status.cpu->bench;
    function->status.mismatches++;
    tw_mismatch *mismatch = complete_mismatch(call);
    if (!mismatch) return;
    bool is_kept = function->status.mismatches <= MISMATCHES_KEPT && array_push(&bench->mismatches, mismatch);
    bench->listener.mismatch(bench->machine, mismatch);
    if (!is_kept) free(mismatch);
}

void compare_count(struct compared_call *call) {
    tw_function *function = call->comparison.function;
    tw_function_status *status = &function->status;
    struct workbench *bench = status->cpu->bench;
    if (call->verdict == VERDICT_SKIPPED) {
        status->skipped++;
        status->skips[call->skip]++;
        return;
    }
    if (function->observer) return function->observer(call);
    function->compared_cycles += call->comparison.sides[SIDE_ORIGINAL].cycles;
    status->mean_cycles = function->compared_cycles / ++status->compared;
    warn_of_stale_read(call);
    if (call->verdict == VERDICT_MISMATCH) count_mismatch(call);
    bench->listener.compared(bench->machine, call);
}

void compare_deliver(struct workbench *bench) {
    EACH_CPU(cpu, bench) {
        struct comparer *comparer = cpu->comparer;
        while (comparer && comparer->decided.count && !bench->host->is_dry_run) {
            struct compared_call *call = comparer->decided.items[0];
            array_remove(&comparer->decided, 0);
            compare_count(call);
            call->stage = STAGE_SPARE;
            (void)array_push(&comparer->spare, call);
        }
    }
}

/* A call that was left by a longjmp has its thread's sp above its own. */
static bool was_unwound(const struct compared_call *call) {
    enum { NEAR = 64 * KIB };
    tw_cpu *cpu = call->comparison.cpu;
    return !call->recorder.absence.is_away && cpu_get(cpu, REG_SP) - call->comparison.entry.sp - 1 < NEAR;
}

void compare_at_frame(tw_cpu *cpu) {
    if (!cpu->comparer) return;
    EACH_CALL(call, &cpu->comparer->open) {
        call->frames_waited++;
        if (call->stage == STAGE_FOLLOWING) {
            if (call->frames_waited > FOLLOWED_FRAME_LIMIT) follow_end(call);
        } else if (call->frames_waited > RECORDED_FRAME_LIMIT ||
                   (call->stage == STAGE_RECORDING && (call->recorder.is_over_limit || was_unwound(call)))) {
            call_skip(call, TW_SKIP_NO_RETURN);
        }
    }
}

static void settle(struct compared_call *call, bool is_final) {
    bool has_halted = call->comparison.cpu->bench->host->halt.reason != HALT_NONE;
    if (call->verdict != VERDICT_OPEN) call_decide(call, call->verdict);
    else if (call->stage == STAGE_FOLLOWING && !follow_expects_death(call)) follow_end(call);
    else if (has_halted && call->stage != STAGE_FOLLOWING) call_skip(call, TW_SKIP_NO_RETURN);
    else if (is_final && call->stage == STAGE_RETURNING) call_decide(call, judge_by_code(call));
    else if (is_final) call_skip(call, TW_SKIP_BLOCKED);
}

void compare_settle(struct workbench *bench, bool is_final) {
    EACH_CPU(cpu, bench) {
        call_list *open = cpu->comparer ? &cpu->comparer->open : NULL;
        for (size_t i = 0; open && i < open->count;) {
            struct compared_call *call = open->items[i];
            settle(call, is_final);
            i += call->stage != STAGE_DECIDED;
        }
    }
    compare_deliver(bench);
}

void compare_forget(tw_cpu *cpu) {
    if (!cpu->comparer) return;
    EACH_CALL(call, &cpu->comparer->open) {
        if (call->verdict != VERDICT_OPEN) call_decide(call, call->verdict);
        else if (call->stage == STAGE_FOLLOWING && !follow_expects_death(call)) follow_end(call);
        else call_skip(call, TW_SKIP_BLOCKED);
    }
}
