/* Making a guest call, from a replacement or from the host, and waiting for it. */
#include <inttypes.h>

#include "cpu/mips/engine.h"
#include "hooks/calls/calls.h"
#include "hooks/core/abi.h"
#include "hooks/core/native_call.h"
#include "hooks/points/hooks.h"

enum {
    DEEPEST_WAIT = 64,
    STATUS_INTERRUPTS = 1,
    STACK_MARGIN = 256,                /* left between a paused function's sp and a call made under it */
    CYCLES_PER_INSTRUCTION_LIMIT = 16, /* turns a budget into time, for a call that sleeps for ever */
};

/* What a call from outside any replacement sets aside, so that it runs alone and leaves no trace. */
struct host_call {
    u32 status;
    bool was_waiting, was_isolated, was_stopped, passed_breakpoint;
    struct halt halt;
};

/* Sets the error and returns true if the call is never going to return. */
static bool is_hopeless(tw_cpu *cpu, u64 last_cycle, tw_error *error) {
    struct workbench *bench = cpu->bench;
    struct core *core = cpu->core;
    if (bench->host->halt.reason != HALT_NONE) return !fail_guest(error, "%s", bench->host->halt.message);
    if (cpu->is_cut_off && cpu->dry_run.has_ended(cpu)) return !fail_guest(error, "it cannot be compared");
    if (core->instructions >= core->instruction_limit || core->clock->now >= last_cycle)
        return !fail_guest(error, "it did not return within its budget of %" PRIu64 " instructions",
                           cpu->call_budget);
    if (core->isolated && core->waiting) return !fail_guest(error, "it went to sleep");
    /* Anywhere else, giving up would leave the game in the middle of something. */
    if (!bench->is_running && bench->wait_depth == 1 && workbench_take_stop(bench))
        return !fail_guest(error, "it was stopped");
    return false;
}

static bool wait_on_host_stack(tw_cpu *cpu, struct guest_call *call, tw_error *error) {
    struct core *core = cpu->core;
    u64 outer_limit = core->instruction_limit, budget = MIN(cpu->call_budget, NEVER / 1024);
    u64 last_cycle = core->clock->now + MAX(budget, DEFAULT_CALL_BUDGET) * CYCLES_PER_INSTRUCTION_LIMIT;
    core->instruction_limit = MIN(outer_limit, core->instructions + budget);
    call->wait_depth = ++cpu->bench->wait_depth;
    do cpu_advance(cpu);
    while (!call->has_returned && !is_hopeless(cpu, last_cycle, error));
    cpu->bench->wait_depth--;
    core->instruction_limit = outer_limit;
    if (call->has_returned) return true;
    char *backtrace = error ? tw_backtrace_text(cpu) : NULL;
    if (backtrace)
        fail_guest(error, "%s\n%.*s", error->message, (int)MAX(strlen(backtrace), 1) - 1, backtrace);
    free(backtrace);
    call_give_up(cpu, call);
    return false;
}

static struct host_call enter_from_host(tw_cpu *cpu, tw_address function) {
    struct core *core = cpu->core;
    workbench_note_change(cpu->bench, (struct change){CHANGE_OTHER});
    struct host_call saved = {cpu_get(cpu, REG_STATUS),  core->waiting,         core->isolated,
                              stop_mark_is_current(cpu), core->pass_breakpoint, cpu->bench->host->halt};
    if (!cpu->calls_take_interrupts) cpu_set(cpu, REG_STATUS, saved.status & ~(u32)STATUS_INTERRUPTS);
    cpu->bench->host->halt.reason = HALT_NONE;
    cpu->stopped_at.is_valid = core->waiting = false;
    /* The IOP follows the EE, so it can only run by itself if it is cut off. */
    if (cpu->id == CPU_IOP) core->isolated = true;
    const struct overlay *module = cpu->id == CPU_IOP ? overlay_at(cpu, function) : NULL;
    u32 gp = module ? module->gp : cpu->gp;
    if (gp) cpu_set(cpu, REG_GP, gp);
    return saved;
}

static void leave_to_host(tw_cpu *cpu, const struct host_call *saved) {
    cpu_set(cpu, REG_STATUS, saved->status);
    cpu->core->waiting = saved->was_waiting;
    cpu->core->isolated = saved->was_isolated;
    cpu->core->pass_breakpoint = saved->passed_breakpoint;
    cpu->bench->host->halt = saved->halt;
    if (saved->was_stopped) stop_mark_set(cpu);
}

static tw_address stack_for_host_call(tw_cpu *cpu) {
    tw_address below = cpu_get(cpu, REG_SP) - STACK_MARGIN;
    bool has_stack = cpu->core->ops->locate(cpu->core, below - RAM_PAGE_SIZE).ram != NULL;
    return has_stack ? below : cpu->bench->console->spare_stack[cpu->id];
}

bool call_set_up(tw_cpu *cpu, tw_address function, const tw_value *arguments, size_t count, tw_error *error) {
    enter_from_host(cpu, function);
    cpu->core->isolated = false;
    cpu_set(cpu, REG_RA, MIPS_HOST_RETURN);
    cpu_set(cpu, REG_PC, function);
    return abi_pass(cpu, stack_for_host_call(cpu), arguments, count, error);
}

/* A replacement that starts by repeating its own call would never end, so it must mean the original. */
static bool means_original(tw_cpu *cpu, tw_address function, const struct call_arguments *before) {
    const struct native_call *native = cpu->native;
    if (native->has_acted || address_key(function) != address_key(native->entry)) return false;
    struct call_arguments passed = abi_arguments(cpu);
    passed.sp = before->sp;
    return memcmp(&passed, before, sizeof passed) == 0;
}

static bool make_call(tw_cpu *cpu, struct guest_call *call, tw_error *error) {
    if (!call_begin(cpu, call)) return fail_memory(error);
    cpu_set(cpu, REG_T9, call->function);
    cpu_set(cpu, REG_PC, call->function);
    if (call->function == MIPS_HOST_RETURN) mips_of(cpu->core)->at_check_point = true;
    cpu->core->pass_breakpoint = call->is_of_original;
    if (call->caller) call->caller->has_acted = true;
    const struct call_arguments *returning = cpu->returning;
    cpu->returning = NULL;
    cpu->native = NULL;
    bool returned = true;
    if (call->caller && call->caller->has_own_stack) native_sleep(call->caller);
    else returned = wait_on_host_stack(cpu, call, error);
    cpu->native = call->caller;
    cpu->returning = returning;
    return returned;
}

bool tw_call(tw_cpu *cpu, tw_address function, const tw_value *arguments, size_t count, tw_result *result,
             tw_error *error) {
    struct core *core = cpu->core;
    if (!check_is_mips(cpu, error)) return false;
    workbench_leave_microprogram(cpu->bench);
    if (cpu->bench->is_mid_instruction)
        return fail(error, "a listener or a trace cannot call guest code: use a hook");
    if (cpu->bench->wait_depth == DEEPEST_WAIT)
        return fail(error, "guest calls are nested %d deep", DEEPEST_WAIT);
    if (workbench_is_comparing(cpu->bench) && !cpu->is_cut_off)
        return fail(error, "a replacement that is being compared cannot call the other CPU");
    if (function % 4 || !core->ops->locate(core, function).ram)
        return fail(error, "there is no code at 0x%08x", function);
    struct guest_call call = {.function = function,
                              .caller = cpu->native,
                              .caller_pc = cpu_get(cpu, REG_PC),
                              .caller_sp = cpu->native ? cpu->native->entry_sp : cpu_get(cpu, REG_SP),
                              .caller_ra = cpu_get(cpu, REG_RA)};
    struct core_context context;
    struct host_call saved = {0};
    core->ops->save_context(core, &context);
    if (!call.caller) saved = enter_from_host(cpu, function);
    struct call_arguments before;
    if (call.caller) before = abi_arguments(cpu);
    bool is_passed =
        abi_pass(cpu, call.caller ? cpu_get(cpu, REG_SP) : stack_for_host_call(cpu), arguments, count, error);
    call.is_of_original = call.caller && means_original(cpu, function, &before);
    if (is_passed && cpu->is_cut_off) cpu->dry_run.calling(cpu, arguments, count);
    bool returned = is_passed && make_call(cpu, &call, error);
    if (returned && result) tw_get_result(cpu, result);
    core->ops->load_context(core, &context);
    if (!call.caller) leave_to_host(cpu, &saved);
    workbench_end_run(cpu->bench);
    if (!returned && cpu->is_cut_off && cpu->dry_run.has_ended(cpu))
        tw_native_fail(cpu, "it differs from the original");
    return returned || fail_within(error, "calling %s", tw_describe(cpu, function).text);
}

/* It is a call of nothing, in which the CPU looks at the clock. */
void call_pass_time(tw_cpu *cpu) {
    struct core *core = cpu->core;
    struct guest_call call = {MIPS_HOST_RETURN, .caller = cpu->native, .caller_pc = cpu_get(cpu, REG_PC),
                              .caller_sp = cpu->native->entry_sp, .caller_ra = cpu_get(cpu, REG_RA)};
    struct core_context context;
    tw_error error;
    core->ops->save_context(core, &context);
    core->clock->now += CYCLES_OF_A_NATIVE_POLL;
    bool returned = make_call(cpu, &call, &error);
    core->ops->load_context(core, &context);
    if (!returned) tw_native_fail(cpu, error.message);
}

bool tw_call_named(tw_cpu *cpu, const char *where, const tw_value *arguments, size_t count, tw_result *result,
                   tw_error *error) {
    struct place place;
    if (!place_resolve(cpu, where, &place, error)) return false;
    if (!overlay_is_loaded(cpu, place.overlay))
        return fail(error, "%s is in overlay %s, which is not loaded", where, place.overlay->name);
    return tw_call(cpu, place.address, arguments, count, result, error);
}

tw_result tw_invoke(tw_cpu *cpu, const char *where, const tw_value *arguments, size_t count) {
    tw_result result = {0};
    tw_error error;
    if (!tw_call_named(cpu, where, arguments, count, &result, &error)) tw_native_fail(cpu, error.message);
    return result;
}

void tw_set_call_budget(tw_cpu *cpu, uint64_t instructions) {
    cpu->call_budget = instructions ? instructions : NEVER;
}

void tw_set_call_interrupts(tw_cpu *cpu, bool enabled) {
    cpu->calls_take_interrupts = enabled;
}
