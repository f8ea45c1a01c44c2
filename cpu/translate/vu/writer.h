/* The inside of the vector units' translator.
 *
 * A block is straight code up to the delay slot of its first branch. It is translated for one state of the
 * pipeline, so all of its stalls are known and it moves the clock just once. Every result is stored in
 * `struct vu`, so that any instruction can be given to its interpreter's handler. Pairs that start, stop or
 * kick are left to the interpreter altogether. */
#pragma once

#include "cpu/translate/x86/floats.h"
#include "cpu/vu/unit.h"

/* Host registers, while a block runs. */
#define UNIT RBX
#define BLOCK_TIME R12  /* the unit's time when the block began */
#define CYCLES_LEFT R13 /* from then until the run is to stop */

#define VU(member) MEMBER(UNIT, struct vu, member)

enum { BLOCK_PAIR_LIMIT = 64, STICKY_ZERO_AND_SIGN = STATUS_ZERO | STATUS_SIGN };

/* All that a block's code depends on, besides the microprogram. */
struct vu_entry {
    vu_hazards hazards;
    u16 pc;
    u16 q_wait, p_wait; /* 0 with nothing in flight, or else one more than the cycles that are left */
    u16 sticky;         /* once the sticky Z and S flags are set, nothing needs to look for them */
};

enum { LONGEST_WAIT = 255 }; /* only a damaged state waits longer for Q or P */

enum vu_exit_kind {
    EXIT_TO_PC,
    EXIT_COMPUTED, /* the address is in the unit's `next_pc` */
    EXIT_PAUSE,    /* the run's time is up, within a block */
};

struct vu_exit {
    /* The block that came next last time, or else the code that leaves. For a pause, where to resume. */
    const void *code;
    vu_hazards hazards;
    u16 pc;
    u16 cycles; /* from the block's start */
    u8 kind;    /* enum vu_exit_kind */
};

struct vu_block {
    struct vu_entry entry;
    const void *code; /* NULL if the first pair is for the interpreter */
    u64 code_version; /* of the unit's code memory, when that was last seen to hold `words` */
    struct vu_block *next_in_bucket;
    /* What it was translated from, starting with the pair before its first. */
    u32 word_count;
    u64 words[];
};

/* Which vector registers are also in the host's. */
struct vu_copies {
    u8 indices[FREE_VECTOR_COUNT]; /* or 0 */
    u32 last_written[FREE_VECTOR_COUNT], writes;
};

struct vu_writer {
    struct assembler *as;
    struct vu *vu;
    /* A spare unit that the interpreter runs the block on as it is translated, to learn its timing. */
    struct vu *model;
    u64 start_time;           /* the model's */
    const void *leave, *call; /* code that blocks share */
    struct vu_copies copies;

    /* A block has a second version, for when the run will outlast it. That has no pauses, and leaves out the
     * history of integer writes that later ones push out of it. */
    bool may_pause;
    u64 last_pause;                             /* in cycles from the start */
    u64 lasting_integer_writes[PIPELINE_DEPTH]; /* by the model's time: those in the history at the branch */

    /* The block's pauses, with labels for where they resume. */
    struct {
        struct vu_exit *exit;
        struct operand resume;
    } pauses[BLOCK_PAIR_LIMIT];
    unsigned pause_count;
};

/* Runs from `code`, in a block that began at `block_time`, and returns the exit by which it left. The
 * unit's time is then still that of the start of the last block, if it has paused. */
typedef struct vu_exit *vu_block_runner(struct vu *vu, u64 block_time, u64 until, const void *code);

/* calls.c */
/* Also writes the code that blocks share. NULL if it fails. */
vu_block_runner *vu_write_runner(struct vu_writer *writer);
/* Calls a C function, with the arguments that are in place. */
void vu_emit_call(struct vu_writer *writer, uintptr_t function);
void vu_emit_handler(struct vu_writer *writer, const struct vu_op *op);
/* Follows an op's own code. A jump to `fallback` has the interpreter run the op instead. */
void vu_emit_fallback(struct vu_writer *writer, const struct vu_op *op, struct operand fallback);

/* branches.c: for a branch at `pc`. The code goes on if it is taken, and otherwise jumps to `untaken`. */
void vu_emit_decision(struct vu_writer *writer, const struct vu_op *branch, u32 pc, struct operand untaken);

/* flow.c */
struct vu_block *vu_write_block(struct vu_writer *writer, struct vu_entry entry);
/* Starts the model, and with it a piece of code. */
void vu_begin_code(struct vu_writer *writer, struct vu_entry entry);
/* Runs a pair on the model, and emits all of it but for a branch. */
void vu_emit_pair(struct vu_writer *writer, struct vu_pair *pair);
void vu_emit_exit(struct vu_writer *writer, u32 pc, enum vu_exit_kind kind);
/* A history's place for one of the model's times. It uses RCX, and leaves the real time in RDX. */
struct operand vu_emit_past(struct vu_writer *writer, struct operand history, u64 time);
/* The place for the present, with the time stored in it. */
struct operand vu_emit_history(struct vu_writer *writer, struct operand history);
#define PAST(place, member) \
    part(place, offsetof(struct vu_past_write, member), sizeof(((struct vu_past_write *)0)->member))

/* upper.c and lower.c. Each is false, having emitted nothing, for an op that needs its handler. */
bool vu_emit_upper(struct vu_writer *writer, const struct vu_op *op);
bool vu_emit_lower(struct vu_writer *writer, const struct vu_op *op);

/* divider.c */
void vu_emit_div(struct vu_writer *writer, const struct vu_op *op);
/* Gives `next_q` its last bit, if a division left that for later. Only translated code may run before. */
void vu_settle_quotient(struct vu *vu);
/* The same, and leaves `next_q` in EAX. */
void vu_emit_settling_quotient(struct vu_writer *writer);

/* registers.c */
void vu_forget_copies(struct vu_writer *writer);
/* Makes the copies good again, after C has run. */
void vu_emit_reload(struct vu_writer *writer);
/* A vector register's copy, or else its place in memory. */
struct operand vu_whole_vector(const struct vu_writer *writer, unsigned index);
/* A host register that holds an operand, and must not be changed: its copy, or else `spare`. */
struct operand vu_source(struct vu_writer *writer, struct operand spare, unsigned index,
                         enum vu_swizzle swizzle);
void vu_emit_load(struct vu_writer *writer, struct operand to, unsigned index, enum vu_swizzle swizzle);
/* Writes some lanes of a vector register. A `value` in memory may pass through RESULT. */
void vu_emit_result(struct vu_writer *writer, unsigned index, unsigned lanes, struct operand value);

static inline struct operand vu_vector(unsigned index) {
    return part(VU(vf[0]), index * sizeof(quadword), sizeof(quadword));
}

static inline struct operand vu_integer(unsigned index) {
    return part(VU(vi[0]), index * sizeof(u16), sizeof(u16));
}

/* For LEA: the real unit's time when the model's is `time`. */
static inline struct operand vu_clock(const struct vu_writer *writer, u64 time) {
    return memory(8, BLOCK_TIME, (s64)(time - writer->start_time));
}

static inline unsigned vu_sticky_zero_and_sign(const struct vu *vu) {
    return vu->mac.latest >> MAC_BITS & STICKY_ZERO_AND_SIGN;
}

static inline u16 vu_wait_for(u64 ready, u64 time) {
    return ready ? (u16)(1 + MIN(ready - MIN(ready, time), LONGEST_WAIT)) : 0;
}

static inline struct vu_entry vu_current_entry(const struct vu *vu) {
    return (struct vu_entry){vu->hazards, (u16)vu->pc, vu_wait_for(vu->q_ready, vu->time),
                             vu_wait_for(vu->p_ready, vu->time), (u16)vu_sticky_zero_and_sign(vu)};
}

static inline bool vu_same_entry(struct vu_entry a, struct vu_entry b) {
    return a.hazards == b.hazards && a.pc == b.pc && a.q_wait == b.q_wait && a.p_wait == b.p_wait &&
           a.sticky == b.sticky;
}

/* The handler in plain C, which says what an op is. */
static inline vu_handler *vu_meaning(const struct vu_op *op) {
    return op->run == vu_nop || op->run == vu_load_i ? op->run : vu_instructions[op->row].run;
}
