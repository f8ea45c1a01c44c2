/* Looking at guest code: backtraces, disassembly, traces, profiles, coverage and static scans. */
#pragma once

#include <twinstep/symbols.h>

/* The PC and then each call site, found by reading prologues. Returns how many. */
TW_API size_t tw_backtrace(tw_cpu *cpu, tw_address *addresses, size_t capacity);

/* The instruction at an address, with names for the places it jumps to. */
TW_API tw_name tw_disassemble(tw_cpu *cpu, tw_address address);

/* Text that the caller frees with `tw_free_text`; NULL when memory runs out. */
TW_API char *tw_backtrace_text(tw_cpu *cpu);
/* The PC and its symbol, the code around it, the registers and a backtrace. */
TW_API char *tw_cpu_text(tw_cpu *cpu);
TW_API void tw_free_text(char *text);

typedef void tw_store_callback(tw_cpu *cpu, tw_address instruction, bool is_indexed, void *user);
/* Finds, without running anything, the stores in loaded code whose address is built from constants or gp
 * and reaches the range. An indexed one adds a register of unknown value. `size` is as for `tw_watch`. */
TW_API bool tw_find_stores(tw_cpu *cpu, const char *where, uint32_t size, tw_store_callback *callback,
                           void *user, tw_error *error);

/* Follows every instruction and call while it exists. That is slow, but changes no cycle count. */
typedef struct tw_recorder tw_recorder;

typedef struct tw_call_event {
    bool is_return;
    unsigned depth;
    uint32_t thread;
    tw_address function, caller;
    uint32_t arguments[4], result;
    uint64_t cycle;
} tw_call_event;

/* It must not change the machine. */
typedef void tw_trace_callback(tw_cpu *cpu, const tw_call_event *event, void *user);

/* One at a time for a CPU. `trace` may be NULL. */
TW_API tw_recorder *tw_record(tw_cpu *cpu, tw_trace_callback *trace, void *user, tw_error *error);
TW_API void tw_recorder_free(tw_recorder *recorder);

enum { TW_CYCLE_CAUSES = 7 };
/* "issue", "interlock", "branch", "fetch", "data", "coprocessor" and "native". */
TW_API const char *tw_cycle_cause_name(unsigned cause);

typedef struct tw_profile_row {
    const char *name;
    tw_address address;
    uint64_t calls, instructions;
    uint64_t cycles;       /* in the function itself */
    uint64_t total_cycles; /* with its callees */
    uint64_t by_cause[TW_CYCLE_CAUSES];
    uint32_t words_run, words; /* coverage; `words` is 0 when the function's size is unknown */
} tw_profile_row;

/* The functions that ran, costliest first. The rows last until the next call. */
TW_API const tw_profile_row *tw_profile(tw_recorder *recorder, size_t *count);
/* Call stacks with their cycles by cause, as JSON that speedscope opens. */
TW_API bool tw_write_profile(tw_recorder *recorder, const char *path, tw_error *error);
/* CSV: every function with the words that ran and the ranges that did not. */
TW_API bool tw_write_coverage(tw_recorder *recorder, const char *path, tw_error *error);
