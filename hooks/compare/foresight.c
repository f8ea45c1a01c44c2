/* A run may end just before the game would have overwritten a difference. This runs on, unseen, to find out,
 * and goes back. It gives no verdict, since the game may really go another way: a byte that it sees
 * overwritten is only expected to be dead, and its call stays open. */
#include "hooks/compare/comparer.h"
#include "hooks/core/snapshot.h"
#include "hooks/points/hooks.h"
#include "hooks/symbols/table.h"

/* What is set aside meanwhile. */
struct foresight {
    struct comparer *comparers[CPU_COUNT];
    struct core_probe probes[CPU_COUNT];
    bool was_passing[CPU_COUNT];
    struct ram_observer observers[HOST_RAM_CAPACITY];
    struct wire_probe wires;
    u64 awaited_bytes;
    bool is_over;
};

static void stop_awaiting(struct foresight *foresight, struct followed_line *line, u64 mask) {
    foresight->awaited_bytes -= (u64)__builtin_popcountll(line->awaited & mask);
    line->awaited &= ~mask;
}

static void note_access(void *context, const struct ram_access *access) {
    struct foresight *foresight = context;
    for (enum cpu_id id = 0; id < CPU_COUNT; id++) {
        const struct comparer *comparer = foresight->comparers[id];
        if (!comparer) continue;
        struct flat_range range = {flat_of(&comparer->memory, access->ram, access->offset), access->size};
        if (!flat_is_own(range.start)) continue;
        LINES_OF(start, range) {
            struct followed_line *line = map_get(&comparer->lines, start);
            if (line && access->is_write) line->has_been_dead |= line->awaited & line_mask(start, range);
            if (line) stop_awaiting(foresight, line, line_mask(start, range));
        }
    }
}

void foresight_enter(tw_function *function) {
    tw_cpu *cpu = function->status.cpu;
    struct foresight *foresight = cpu->bench->foresight;
    const struct comparer *comparer = foresight->comparers[cpu->id];
    /* What native code does to the host cannot be undone. */
    foresight->is_over |= function->status.mode == TW_ON;
    cpu->core->pass_breakpoint = true;
    if (!comparer) return;
    /* Its next call overwrites its last one's bytes whether or not they are dead. */
    EACH_CALL(call, &comparer->open) {
        if (call->comparison.function != function || call->stage != STAGE_FOLLOWING) continue;
        ARRAY_EACH(line, &call->comparison.journal.lines) {
            struct followed_line *followed = map_get(&comparer->lines, line->start);
            if (followed) stop_awaiting(foresight, followed, line->suspect);
        }
    }
}

static void await_bytes(struct foresight *foresight, struct comparer *comparer) {
    EACH_CALL(call, &comparer->open) {
        if (call->stage != STAGE_FOLLOWING || call->guest_call_count ||
            call->comparison.function->status.mismatches)
            continue;
        ARRAY_EACH(line, &call->comparison.journal.lines) {
            u64 left = line->suspect & ~line->found_dead & ~line->presumed_dead;
            struct followed_line *followed = left ? map_get(&comparer->lines, line->start) : NULL;
            if (!followed) continue;
            left &= ~followed->has_been_dead & ~followed->awaited;
            followed->awaited |= left;
            foresight->awaited_bytes += (u64)__builtin_popcountll(left);
        }
    }
}

static void set_aside(struct workbench *bench, struct foresight *foresight) {
    struct host *host = bench->host;
    EACH_CPU(cpu, bench) {
        foresight->comparers[cpu->id] = cpu->comparer;
        foresight->probes[cpu->id] = cpu->core->probe;
        foresight->was_passing[cpu->id] = cpu->core->pass_breakpoint;
        cpu->core->probe = (struct core_probe){cpu, cpu->core->probe.is_breakpoint};
        cpu->comparer = NULL;
    }
    for (unsigned i = 0; i < host->ram_count; i++) {
        foresight->observers[i] = host->rams[i]->observer;
        host->rams[i]->observer = (struct ram_observer){foresight, note_access};
    }
    foresight->wires = host->wires;
    host->wires = (struct wire_probe){0};
    bench->foresight = foresight;
    bench->is_muted = host->is_dry_run = true;
    workbench_drop_all_code(bench);
}

static void take_up(struct workbench *bench, const struct foresight *foresight) {
    struct host *host = bench->host;
    bench->is_muted = host->is_dry_run = false;
    bench->foresight = NULL;
    host->wires = foresight->wires;
    for (unsigned i = 0; i < host->ram_count; i++) host->rams[i]->observer = foresight->observers[i];
    EACH_CPU(cpu, bench) {
        cpu->comparer = foresight->comparers[cpu->id];
        cpu->core->probe = foresight->probes[cpu->id];
        cpu->core->pass_breakpoint = foresight->was_passing[cpu->id];
        if (cpu->hooks.count) overlays_follow_modules(cpu);
    }
    workbench_drop_all_code(bench);
}

/* A replacement that sleeps cannot be put back, and coverage or a history would keep what never happened. */
static bool can_go_back(struct workbench *bench) {
    EACH_CPU(cpu, bench)
        if (cpu->calls.count || cpu->coverage) return false;
    return bench->host->halt.reason == HALT_NONE && !bench->is_inside_microprogram && !bench->timeline;
}

static bool follows_memory(struct workbench *bench) {
    EACH_CPU(cpu, bench)
        if (cpu->comparer && cpu->comparer->followed_bytes) return true;
    return false;
}

void compare_look_ahead(struct workbench *bench) {
    if (!follows_memory(bench) || !can_go_back(bench)) return;
    struct foresight foresight = {0};
    EACH_CPU(cpu, bench)
        if (cpu->comparer && cpu->comparer->followed_bytes) await_bytes(&foresight, cpu->comparer);
    if (!foresight.awaited_bytes) return;
    tw_snapshot *present = snapshot_take(bench, NULL);
    if (present) {
        set_aside(bench, &foresight);
        for (u64 end = bench->frames + FOLLOWED_FRAME_LIMIT;
             bench->frames < end && foresight.awaited_bytes && !foresight.is_over && can_go_back(bench);)
            workbench_advance(bench, NULL);
        snapshot_put_back(bench, present);
        snapshot_free(present);
        take_up(bench, &foresight);
    }
    EACH_CPU(cpu, bench)
        if (cpu->comparer)
            MAP_EACH(entry, &cpu->comparer->lines) ((struct followed_line *)entry->value)->awaited = 0;
}
