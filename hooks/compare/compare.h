/* Comparing calls of a function with its replacement (docs/compare.md).
 *
 * world/ records what passes between a real call and the rest of the machine. sides/ runs the original and
 * the replacement from the call's entry against that recording, and undoes both. This folder decides whether
 * what they left differently is dead, and keeps each call until it knows. */
#pragma once

#include "hooks/compare/sides/comparison.h"
#include "hooks/compare/world/record.h"

enum verdict { VERDICT_OPEN, VERDICT_MATCH, VERDICT_MISMATCH, VERDICT_SKIPPED };

enum stage {
    STAGE_SPARE,
    STAGE_RECORDING, /* the original is running for real, and the sides will run when it returns */
    STAGE_RETURNING, /* the sides have run, and the original is running for real */
    STAGE_FOLLOWING, /* it has returned, and the game is showing what it reads */
    STAGE_DECIDED,
};

/* What the game was found to read after a call, for when the game is not there. */
struct known_liveness {
    struct register_set read, dead;
    range_array dead_bytes;
};

enum { COPY_LIMIT = 32, IN_MEMORY = REG_ZERO };

/* What the game has made of a suspect register, in another register or in a stack slot. */
struct copy {
    quadword marks; /* the bits that may differ */
    struct held_value origin;
    tw_address first_reader; /* of the origin */
    bool is_saved;           /* a callee has only stored it */
    u8 reg;                  /* or IN_MEMORY */
    tw_address slot;
    tw_address sp, return_address; /* as it was stored */
};

struct compared_call {
    struct comparison comparison;
    struct call_recording recording;
    struct call_recorder recorder;

    enum stage stage;
    enum verdict verdict;
    tw_skip_reason skip;
    u64 number, frame, instruction;     /* of its entry */
    unsigned callback_depth;            /* at its entry; anything deeper is a hook's doing */
    unsigned frames_waited;             /* in this stage */
    bool is_alone;                      /* no caller is running */
    bool is_for_any_caller;             /* and it stands for those that never ran, too */
    const struct known_liveness *known; /* from a capture, or NULL */

    /* The differences that are not yet known to be dead. Those of memory are marked in the journal. */
    struct register_set suspects;
    u32 suspect_bytes;
    struct register_set dead_registers, read_registers;
    bool has_dangling_pointer; /* the game has been given, or has loaded, a pointer into the original's frames
                                */

    /* While the caller's instructions are traced: */
    struct absence absence;
    u32 instructions_traced;
    size_t earlier_returns; /* that were awaited at the same address */
    size_t guest_call_count;
    bool has_left_caller;
    u32 loading;         /* a bit for a general register that an R3000's load is about to overwrite */
    u64 kept_by_loading; /* the bits of it that LWL and LWR will leave */
    struct copy copies[COPY_LIMIT];
    unsigned copy_count;
    struct copy loaded; /* by the instruction that is running */
};

/* At a function's entry: does what its mode says. */
void function_enter(tw_function *function);

/* Compares a call that no game is making, with the CPU at its entry, where it is left. With a recording
 * nothing runs for real. The answer lasts until the next such call, and is NULL when memory runs out. */
struct compared_call *compare_alone(tw_function *function, const struct call_recording *recording,
                                    const struct known_liveness *known);
/* The same in the middle of a run, which it leaves alone: a call that needs the rest of the machine is
 * skipped. */
struct compared_call *compare_in_isolation(tw_function *function, const struct known_liveness *known);
/* From a hook at the entry of a function that has an `observer`. */
void compare_observe(tw_function *function);
/* Counts a call that has its verdict, and tells whoever listens. */
void compare_count(struct compared_call *call);
/* For a capture of that call. Free `dead_bytes`. */
struct known_liveness compare_liveness(struct compared_call *call);

/* The workbench calls these as the machine runs. */
bool compare_wants_breakpoint(const tw_cpu *cpu, tw_address address, u32 word);
void compare_note_access(tw_cpu *cpu, const struct ram_access *access);
void compare_at_breakpoint(tw_cpu *cpu, tw_address pc);
void compare_at_frame(tw_cpu *cpu);
/* Counts the calls that have been decided since. */
void compare_deliver(struct workbench *bench);
/* The run has ended, so a difference that is still there cannot be shown to be dead. Unless this is final,
 * calls that have not returned stay open. */
void compare_settle(struct workbench *bench, bool is_final);
/* Before that: finds the differences that the game is about to overwrite, so that their calls stay open. */
void compare_look_ahead(struct workbench *bench);
/* The guest has been put in another state. */
void compare_forget(tw_cpu *cpu);
void compare_free(tw_cpu *cpu);
