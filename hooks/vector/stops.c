/* Hooks, watchpoints and steps in microcode.
 *
 * A unit runs deep inside an instruction of the EE or a device's event, and cannot return from there without
 * changing the timing. So while anything waits on a unit, the console runs on a fiber, and a stop leaves it.
 */
#include "hooks/points/hooks.h"
#include "hooks/points/watch.h"
#include "hooks/vector/vector_cpu.h"
#include "src/base/os/fiber.h"

static struct vector_cpu *runner_of(const struct workbench *bench) {
    return vector_of(bench->vus[0]);
}

static bool is_watched(const struct vector_cpu *unit, enum vu_memory memory) {
    for (size_t page = 0; page < COUNT_OF(unit->guards[memory]); page++)
        if (unit->guards[memory][page] & (GUARD_WATCH_READ | GUARD_WATCH_WRITE)) return true;
    return false;
}

static void tell_watchpoints(struct ram *ram, u32 offset, u32 size, bool is_write, enum actor actor) {
    if (is_write && actor == ACTOR_DMA) ram_write_by_dma(ram, offset, size, "VIF");
    else if (is_write) ram_write(ram, offset, size, actor);
    else ram_read(ram, offset, size, actor);
}

static void memory_accessed(void *context, const struct vu_access *access) {
    struct vector_cpu *unit = context;
    struct workbench *bench = unit->cpu.bench;
    if (workbench_is_comparing(bench)) return;
    if (unit->collects && access->memory == VU_CODE && access->is_write && !bench->is_replaying)
        upload_note_write(unit, access);
    if (is_watched(unit, access->memory))
        tell_watchpoints(&unit->memories[access->memory], access->offset, access->size, access->is_write,
                         access->actor);
}

/* Each run of neighbouring lanes is one access. */
static void announce_data_use(struct vector_cpu *unit) {
    struct workbench *bench = unit->cpu.bench;
    struct vu_data_use use = vu_next_data_use(unit->vu);
    size_t before = bench->watch_events.count;
    bench->microprogram_pc = vu_pc(unit->vu);
    for (unsigned first = 0, end; first < 4; first = end + 1) {
        for (end = first; bit(use.lanes, end);) end++;
        if (end > first)
            tell_watchpoints(&unit->memories[VU_DATA], use.offset + 4 * first, 4 * (end - first),
                             use.is_write, ACTOR_VU);
    }
    unit->has_watch_events = bench->watch_events.count > before;
}

static bool has_hook(tw_cpu *cpu, u64 key, enum hook_kind kind) {
    size_t index = 0;
    return hook_next(cpu, key, kind, &index);
}

static bool wants_stop(struct vector_cpu *unit) {
    tw_cpu *cpu = &unit->cpu;
    u32 pc = vu_pc(unit->vu);
    return unit->has_watch_events || runner_of(cpu->bench)->stepping == cpu || has_hook(cpu, pc, HOOK_AT) ||
           has_hook(cpu, vector_window(unit, VU_CODE) + pc, HOOK_AT) ||
           has_hook(cpu, key_of_kind(HOOK_INSTRUCTION), HOOK_INSTRUCTION);
}

static void before_pair(void *context) {
    struct vector_cpu *unit = context, *runner = runner_of(unit->cpu.bench);
    if (!runner->is_on_fiber) return;
    unit->core.instructions++;
    if (wants_stop(unit)) {
        runner->stopped = unit;
        fiber_leave(runner->fiber);
    }
    unit->has_watch_events = false;
    vu_follow_flags(&unit->flags, unit->vu);
    if (is_watched(unit, VU_DATA)) announce_data_use(unit);
}

/* Returns whether its microprograms must run a pair at a time. */
static bool set_probe(struct vector_cpu *unit, const tw_cpu *stepping) {
    if (unit->cpu.bench->is_muted) {
        vu_set_probe(unit->vu, (struct vu_probe){unit});
        return false;
    }
    bool has_hooks = unit->cpu.hooks.count && !unit->cpu.bench->is_replaying;
    bool steps = has_hooks || stepping == &unit->cpu || is_watched(unit, VU_DATA);
    bool sees_memory = unit->collects || is_watched(unit, VU_CODE) || is_watched(unit, VU_DATA);
    vu_set_probe(unit->vu,
                 (struct vu_probe){unit, steps ? before_pair : NULL, sees_memory ? memory_accessed : NULL,
                                   unit->collects ? upload_finish : NULL});
    if (!steps) unit->flags.is_ahead = false;
    return steps;
}

static void run_hooks_of_kind(tw_cpu *cpu, u64 key, enum hook_kind kind) {
    tw_hook *hook;
    HOOKS_AT(hook, cpu, key, kind) hook->callback.plain(cpu, hook->user);
}

static void run_hooks(struct vector_cpu *unit) {
    tw_cpu *cpu = &unit->cpu;
    u32 pc = vu_pc(unit->vu);
    if (unit->has_watch_events) watch_deliver(cpu->bench);
    callbacks_begin(cpu);
    run_hooks_of_kind(cpu, key_of_kind(HOOK_INSTRUCTION), HOOK_INSTRUCTION);
    run_hooks_of_kind(cpu, pc, HOOK_AT);
    run_hooks_of_kind(cpu, vector_window(unit, VU_CODE) + pc, HOOK_AT);
    callbacks_end(cpu);
}

static struct core *mips_core_of(const tw_cpu *stepping) {
    return stepping && !stepping->is_vector_unit ? stepping->core : NULL;
}

static void run_on_fiber(void *context) {
    struct vector_cpu *runner = context;
    struct console *console = runner->cpu.bench->console;
    runner->pause = console->ops->run(console, mips_core_of(runner->stepping));
}

enum pause vector_run_console(struct workbench *bench, tw_cpu *stepping) {
    struct vector_cpu *runner = runner_of(bench);
    bool needs_fiber = set_probe(runner, stepping);
    needs_fiber |= set_probe(vector_of(bench->vus[1]), stepping);
    runner->stepping = stepping;
    if (bench->is_inside_microprogram) {
        bench->console->control.active->yield = true; /* whatever was asked since is seen at the next pause */
    } else if (needs_fiber && (runner->fiber || (runner->fiber = fiber_create()))) {
        fiber_prepare(runner->fiber, run_on_fiber, runner);
    } else {
        return bench->console->ops->run(bench->console, mips_core_of(stepping));
    }
    do {
        runner->stopped = NULL;
        runner->is_on_fiber = true;
        fiber_enter(runner->fiber);
        runner->is_on_fiber = false;
        bench->is_inside_microprogram = runner->stopped;
        if (!runner->stopped) return runner->pause;
        run_hooks(runner->stopped);
    } while (bench->is_leaving_microprogram || (!bench->stop_requested && stepping != &runner->stopped->cpu));
    return PAUSE_YIELD;
}

tw_hook *tw_hook_instruction(tw_cpu *vu, tw_hook_callback *callback, void *user, tw_error *error) {
    if (!vu->is_vector_unit) {
        fail(error, "only a vector unit has a hook on every instruction: record the %s instead",
             tw_cpu_name(vu));
        return NULL;
    }
    tw_hook *hook = hook_add(vu, HOOK_INSTRUCTION, NULL, user, error);
    if (hook) hook->callback.plain = callback;
    return hook;
}
