/* One call of a replacement that is under way, which whatever it does can end with a fault. */
#pragma once

#include "hooks/core/workbench.h"

enum { RECENT_READS = 4, CYCLES_OF_A_NATIVE_POLL = 256 };

struct native_call {
    tw_function *function; /* NULL while it is spare */
    struct fiber *fiber;
    /* Runs it on from `native_sleep`. */
    void (*resume)(struct native_call *native);
    /* Lets the rest of the machine run for a moment. */
    void (*pass_time)(tw_cpu *cpu);
    bool has_own_stack; /* else it runs on its caller's, and cannot sleep */
    tw_address entry, entry_sp;
    u64 cycles;                              /* to charge when it returns */
    u64 earliest_end;                        /* on the clock */
    u64 accesses;                            /* since it last called the guest */
    tw_address continues_at;                 /* guest code that finishes the call in its place, or 0 */
    u32 recent_reads[RECENT_READS], rereads; /* of those, since it last wrote to a new place */
    u32 last_write;
    tw_result_kind returned;
    bool has_acted; /* it has written memory or called the guest */
    bool is_finished, is_deferred;
    char fault[512]; /* empty if there has been none */
};

/* Called on its own stack, this waits until it is resumed. */
void native_sleep(struct native_call *native);
/* For one that sleeps. */
void native_abandon(struct native_call *native);
/* Before a read. A replacement that keeps reading the same few places is waiting for one to change, which
 * takes time. */
void native_note_read(tw_cpu *cpu, u32 place);
/* Before a write. One that keeps writing the same place, such as a count of its polls, may still be waiting.
 */
void native_note_write(tw_cpu *cpu, u32 place);
/* Of the first `size` bytes of a register. */
void native_note_register(tw_cpu *cpu, unsigned reg, size_t size, bool is_write);
/* Before a CPU's memory or registers are changed. A replacement that is being compared may change only its
 * own CPU's, since nothing else is undone, so for another's this ends it and gives false. */
bool native_may_change(tw_cpu *cpu, tw_error *error);
/* Ends a replacement that is going round a cycle in guest data. */
void native_count_access(tw_cpu *cpu);
