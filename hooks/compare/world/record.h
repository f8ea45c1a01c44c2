/* Making a recording of a call while it runs for real, and going back to how memory was at its entry. */
#pragma once

#include "hooks/compare/world/absence.h"
#include "hooks/compare/world/kernel_calls.h"

/* Its instructions, were they counted, would include idle loops that take no time to run. */
enum { RECORDED_ACCESS_LIMIT = 20 * 1000 * 1000 };

struct recorded_line {
    flat_address start;
    bool is_saved;
    u8 other_bytes[LINE_SIZE]; /* as they were at the entry; at the return, while memory has gone back */
    /* Since the last step: */
    u64 changed, read; /* by others */
    /* By DMA: as they were at that step, or as they will be at the next. */
    u64 sent_early, sent_late;
    u64 touched; /* by the call, which also counts its accesses to each word */
    u8 accesses[LINE_SIZE / 4];
    u32 step_count; /* that `touched` and `accesses` belong to */
};

struct call_recorder {
    const struct flat_memory *memory;
    struct call_recording *recording;
    struct absence absence;
    bool is_in_kernel;
    struct kernel_call kernel_call;
    u32 status_before;
    bool is_over_limit;
    u64 access_count, bytes_read;
    u64 step_time;               /* of the last step */
    struct flat_range last_sent; /* since then. A device that stalls is offered the same bytes again. */
    size_t polls_start;          /* the first step since the call last did more than ask */

    ARRAY(struct recorded_line) lines;
    struct map positions;                             /* from a line's start to its index plus one */
    struct recorded_line *last_line;                  /* or NULL */
    ARRAY(u32) changed_lines, read_lines, sent_lines; /* indices */
};

void record_begin(struct call_recorder *recorder, const struct flat_memory *memory,
                  struct call_recording *recording);
/* At the call's return. */
void record_end(struct call_recorder *recorder);
/* Puts memory as it was at the entry. A second call brings it forward again. */
void record_swap_memory(struct call_recorder *recorder);
void record_free(struct call_recorder *recorder);

/* `is_own` is false for what the CPU's own instructions and the replacements that are on did not do. */
void record_access(struct call_recorder *recorder, const struct ram_access *access, bool is_own);
/* Before a write, and after a read. */
void record_device(struct call_recorder *recorder, const struct device_access *access);
void record_wire(struct call_recorder *recorder, enum wire_id wire, bool is_write, quadword value);
void record_kernel_call(struct call_recorder *recorder, const struct kernel_call *call);
/* The CPU is back from its absence. */
void record_resume(struct call_recorder *recorder);
