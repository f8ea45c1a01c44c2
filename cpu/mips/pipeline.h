/* What earlier instructions have left unfinished, as far as the code alone decides it.
 *
 * Blocks are decoded apart for each pipeline that they are entered with. So every interlock is charged at
 * decode time, even across branches, and where a block starts or ends cannot change a cycle count. */
#pragma once

#include "src/base/types.h"

enum stall_cause {
    STALL_NONE,
    STALL_RESULT,
    STALL_LOAD,
    STALL_MULTIPLY,
    STALL_DIVIDE,
    STALL_FLOAT,
    STALL_COPROCESSOR,
    STALL_SERIAL,
    STALL_CAUSE_COUNT,
};

struct pending_result {
    u8 resource; /* enum resource */
    u8 cycles;   /* until it is ready, counted from the last issue */
    u8 cause;    /* enum stall_cause */
};

enum { PENDING_CAPACITY = 19 };

/* Compared and hashed as bytes, so unused entries are zero. All zeros is an empty pipeline. */
struct pipeline {
    u8 partners;       /* R5900: the kinds of instruction that may still join the last one's cycle */
    u8 partner_writes; /* R5900: what they must not write */
    u8 redirect;       /* R5900: cycles that the branch in flight loses after its delay slot */
    u8 delayed_load;   /* R3000: the register whose old value the next instruction sees */
    u8 count;
    struct pending_result pending[PENDING_CAPACITY];
};

/* The cycles that an instruction adds. */
struct issue {
    u8 cycles;    /* its own: 0 when it shares a cycle */
    u8 interlock; /* waited before it */
    u8 redirect;  /* lost after it */
    u8 cause;     /* of the interlock or the shadow */
    u8 shadow;    /* R3000: waited before it, if the last load turns out to use the bus */
};

static inline u32 issue_total(struct issue issue) {
    return (u32)issue.cycles + issue.interlock + issue.redirect;
}
