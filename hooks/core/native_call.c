/* How a running replacement sleeps and waits, and how a fault ends it. */
#include "hooks/core/native_call.h"

#include <stdio.h>

#include "src/base/os/fiber.h"

enum { ACCESS_LIMIT = 50 * 1000 * 1000 };

void native_sleep(struct native_call *native) {
    fiber_leave(native->fiber);
}

void native_abandon(struct native_call *native) {
    native->function = NULL;
}

void native_note_read(tw_cpu *cpu, u32 place) {
    enum { REREADS_OF_A_WAIT = 1000 };
    struct native_call *native = cpu->native;
    if (!native || cpu->is_cut_off) return;
    for (unsigned i = 0; i < RECENT_READS; i++) {
        if (native->recent_reads[i] != place) continue;
        if (++native->rereads >= REREADS_OF_A_WAIT && !*native->fault) native->pass_time(cpu);
        return;
    }
    memmove(native->recent_reads + 1, native->recent_reads, sizeof native->recent_reads - sizeof place);
    native->recent_reads[0] = place;
    native->rereads = 0;
}

void native_note_write(tw_cpu *cpu, u32 place) {
    struct native_call *native = cpu->native;
    if (!native) return;
    if (place != native->last_write) native->rereads = 0;
    native->last_write = place;
    native->has_acted = true;
}

void native_note_register(tw_cpu *cpu, unsigned reg, size_t size, bool is_write) {
    if (cpu->native_used_register && cpu->native && !cpu->is_cut_off)
        cpu->native_used_register(cpu, reg, size, is_write);
}

bool native_may_change(tw_cpu *cpu, tw_error *error) {
    static const char reason[] = "a replacement that is being compared must reach another processor through "
                                 "its own, as the original does";
    if (!workbench_is_comparing(cpu->bench) || cpu->is_cut_off) return true;
    EACH_CPU(compared, cpu->bench)
        if (compared->is_cut_off) tw_native_fail(compared, reason);
    return fail(error, "%s", reason);
}

void native_count_access(tw_cpu *cpu) {
    if (cpu->native && ++cpu->native->accesses == ACCESS_LIMIT)
        tw_native_fail(cpu, "it made 50 million memory accesses without returning");
}

void tw_native_fail(tw_cpu *cpu, const char *reason) {
    struct native_call *native = cpu->native;
    if (!native) {
        if (cpu->stray_fault.kind == TW_ERROR_NONE) fail(&cpu->stray_fault, "%s", reason);
        return;
    }
    if (!*native->fault)
        snprintf(native->fault, sizeof native->fault, "%s", *reason ? reason : "no reason given");
    if (!native->has_own_stack) return;
    native->is_finished = true;
    fiber_leave(native->fiber);
}

const char *tw_native_failed(tw_cpu *cpu) {
    if (cpu->native) return *cpu->native->fault ? cpu->native->fault : NULL;
    if (cpu->stray_fault.kind == TW_ERROR_NONE) return NULL;
    if (!cpu->bench->is_generating) cpu->stray_fault.kind = TW_ERROR_NONE;
    return cpu->stray_fault.message;
}
