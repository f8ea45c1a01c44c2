/* Makes and runs a workbench: each pause of the console goes to the part that waits for it. */
#include "hooks/core/workbench.h"

#include "cpu/mips/analysis/disassemble.h"
#include "hooks/analysis/coverage.h"
#include "hooks/calls/calls.h"
#include "hooks/compare/compare.h"
#include "hooks/core/snapshot.h"
#include "hooks/history/timeline.h"
#include "hooks/objects/replacements.h"
#include "hooks/points/hooks.h"
#include "hooks/points/watch.h"
#include "hooks/replace/function.h"
#include "hooks/replace/native.h"
#include "hooks/symbols/types.h"
#include "hooks/vector/vector_cpu.h"

static void ram_accessed(void *context, const struct ram_access *access) {
    struct workbench *bench = context;
    EACH_CPU(cpu, bench) {
        if (!cpu->is_cut_off) continue;
        dry_run_note_access(cpu->comparison, access);
        return;
    }
    EACH_CPU(cpu, bench)
        if (cpu->comparer) compare_note_access(cpu, access);
    bool may_be_watched = access->actor != ACTOR_CPU || access->ram->guards[access->offset >> RAM_PAGE_BITS] &
                                                            (GUARD_WATCH_READ | GUARD_WATCH_WRITE);
    if (may_be_watched && !bench->is_muted) watch_note_access(bench, access);
}

static void follow_new_symbols(tw_cpu *cpu) {
    hooks_follow_symbols(cpu);
    functions_bind_refused(cpu->bench);
}

static bool wants_breakpoint(void *context, u32 address, u32 word) {
    tw_cpu *cpu = context;
    return hooks_want_breakpoint(cpu, address, word) ||
           (cpu->comparer && compare_wants_breakpoint(cpu, address, word)) ||
           (cpu->coverage && coverage_awaits(cpu, address, word));
}

static bool describe_code(tw_cpu *cpu, tw_address address, tw_name *name) {
    return is_object_address(address) ? cpu->objects && describe_copy(&cpu->objects->linker, address, name)
                                      : discovery_describe(cpu, address, name);
}

bool workbench_init(struct workbench *bench, tw_machine *machine, struct console *console,
                    const struct workbench_listener *listener) {
    *bench = (struct workbench){
        .machine = machine, .listener = *listener, .host = console->host, .console = console};
    for (enum cpu_id id = 0; id < CPU_COUNT && console->cores[id]; id++) {
        tw_cpu *cpu = &bench->cpus[id];
        *cpu = (tw_cpu){
            .bench = bench, .core = console->cores[id], .id = id, .call_budget = DEFAULT_CALL_BUDGET};
        cpu->symbols = calloc(1, sizeof *cpu->symbols);
        cpu->discovery = calloc(1, sizeof *cpu->discovery);
        if (!cpu->symbols || !cpu->discovery) return false;
        cpu->describe_code = describe_code;
        cpu->symbols_added = follow_new_symbols;
        cpu->symbols_moved = hooks_follow_symbols;
        cpu->core->probe = (struct core_probe){.context = cpu, .is_breakpoint = wants_breakpoint};
    }
    for (unsigned i = 0; i < bench->host->ram_count; i++)
        bench->host->rams[i]->observer = (struct ram_observer){bench, ram_accessed};
    return vector_cpus_create(bench);
}

void workbench_free(struct workbench *bench) {
    timeline_free(bench->timeline);
    vector_cpus_free(bench);
    natives_free(bench);
    functions_free(bench);
    history_free(bench->history);
    array_free(&bench->watch_events);
    EACH_CPU(cpu, bench) {
        tw_recorder_free(cpu->recorder);
        while (cpu->coverage) tw_coverage_free(cpu->coverage);
        discovery_free(cpu->discovery);
        compare_free(cpu);
        hooks_free(cpu);
        object_set_free(cpu->objects);
        object_memory_free(cpu->object_memory);
        array_free(&cpu->calls);
        if (cpu->symbols) symbols_free(cpu->symbols);
        free(cpu->symbols);
        types_free(cpu->types);
        if (cpu->disassembler) disassembler_destroy(cpu->disassembler);
    }
}

tw_cpu *workbench_cpu_of(struct workbench *bench, const struct core *core) {
    return &bench->cpus[core && core == bench->cpus[CPU_IOP].core ? CPU_IOP : CPU_MAIN];
}

static void at_breakpoint_of_dry_run(tw_cpu *cpu, tw_address pc) {
    tw_function *function = pc == MIPS_HOST_RETURN ? NULL : function_at(cpu, pc);
    if (pc == MIPS_HOST_RETURN) call_returned(cpu);
    else if (dry_run_at(cpu->comparison, function)) native_start(function, 0);
    else cpu->core->pass_breakpoint = true;
}

static void at_breakpoint(tw_cpu *cpu) {
    struct workbench *bench = cpu->bench;
    tw_address pc = cpu_get(cpu, REG_PC);
    if (cpu->is_cut_off) return at_breakpoint_of_dry_run(cpu, pc);
    if (cpu->comparer) compare_at_breakpoint(cpu, pc);
    compare_deliver(bench);
    if (pc == MIPS_HOST_RETURN) {
        if (cpu->calls.count || !bench->is_muted) call_returned(cpu);
    } else if (bench->is_muted || hooks_run_at(cpu, pc)) {
        tw_function *function = function_at(cpu, pc);
        if (function) function_enter(function);
        else cpu->core->pass_breakpoint = true;
    }
}

static void at_frame(struct workbench *bench) {
    bench->frames++;
    EACH_CPU(cpu, bench) compare_at_frame(cpu);
    compare_deliver(bench);
    if (bench->is_replaying || bench->is_muted) return;
    bench->listener.frame(bench->machine);
    EACH_CPU(cpu, bench) hooks_run_frame(cpu);
}

static void note_passed_breakpoint(tw_cpu *cpu) {
    if (cpu->coverage && cpu->core->pass_breakpoint) coverage_note(cpu);
}

/* What a replay prints, plays or writes to a file has been done once already. */
static enum pause run_console(struct workbench *bench, tw_cpu *stepping) {
    struct console *console = bench->console;
    bool is_muted = bench->is_replaying && !bench->host->is_dry_run;
    EACH_CPU(cpu, bench) note_passed_breakpoint(cpu);
    bench->is_mid_instruction = true;
    bench->host->is_dry_run |= is_muted;
    enum pause pause = bench->vus[0] ? vector_run_console(bench, stepping)
                                     : console->ops->run(console, stepping ? stepping->core : NULL);
    bench->host->is_dry_run &= !is_muted;
    bench->is_mid_instruction = false;
    return pause;
}

void workbench_advance(struct workbench *bench, tw_cpu *stepping) {
    if (bench->timeline && !bench->is_muted) stepping = timeline_before_run(bench->timeline, stepping);
    enum pause pause = run_console(bench, stepping);
    if (bench->is_inside_microprogram) return;
    tw_cpu *cpu = workbench_cpu_of(bench, bench->console->control.active);
    if (pause == PAUSE_FRAME) at_frame(bench);
    if (bench->timeline && !bench->is_muted && !timeline_after_run(bench->timeline, pause)) return;
    compare_deliver(bench);
    /* A watchpoint's callback may move the PC, so a breakpoint is left to be met again. */
    if (bench->watch_events.count && !bench->is_delivering_watches) watch_deliver(bench);
    else if (pause == PAUSE_BREAKPOINT) at_breakpoint(cpu);
}

void workbench_leave_microprogram(struct workbench *bench) {
    if (!bench->is_inside_microprogram || bench->is_mid_instruction) return;
    bench->is_leaving_microprogram = true;
    workbench_advance(bench, NULL);
    bench->is_leaving_microprogram = false;
}

void cpu_advance(tw_cpu *cpu) {
    struct core *core = cpu->core;
    if (!core->isolated) {
        workbench_advance(cpu->bench, NULL);
        return;
    }
    note_passed_breakpoint(cpu);
    cpu->bench->is_mid_instruction = true;
    enum core_exit exit = core->ops->run(core);
    cpu->bench->is_mid_instruction = false;
    if (exit == CORE_BREAKPOINT) at_breakpoint(cpu);
    if (cpu->is_cut_off) dry_run_check_progress(cpu->comparison);
    else watch_deliver(cpu->bench);
}

void workbench_end_run(struct workbench *bench) {
    if (bench->defers_verdicts || workbench_is_busy(bench)) return;
    compare_look_ahead(bench);
    compare_settle(bench, false);
}

void workbench_forget_progress(struct workbench *bench) {
    bench->watch_events.count = 0;
    bench->restores++;
    EACH_CPU(cpu, bench) {
        compare_forget(cpu);
        calls_abandon_from(cpu, 0);
        cpu->returns.count = 0;
        cpu->stopped_at.is_valid = false;
        cpu->core->pass_breakpoint = false;
        if (cpu->hooks.count) overlays_follow_modules(cpu);
    }
}

bool workbench_take_stop(struct workbench *bench) {
    bool is_requested = atomic_exchange(&bench->stop_requested, false);
    bench->stops_taken += is_requested;
    return is_requested;
}
