/* The two sides of one call. Each is a dry run from the call's entry: the CPU runs alone, a recording answers
 * for the rest of the machine, and then everything is undone.
 *
 * dry_run.c runs a side, outcome.c takes down what it leaves, and trace.c follows the original's
 * instructions. stack.c knows which memory is a side's own. effects.c compares what leaves the CPU during the
 * call, and playback.c answers it, with waits.c to draw out its waits and sent.c to compare what DMA read
 * meanwhile. */
#pragma once

#include "hooks/analysis/readers.h"
#include "hooks/compare/sides/journal.h"
#include "hooks/compare/world/kernel_calls.h"
#include "hooks/replace/function.h"

enum {
    DRY_RUN_BUDGET = 50 * 1000 * 1000, /* instructions: ten frames' worth on the EE */
    STACK_LIMIT = 4,
    DEEPEST_STACK = 256 * KIB, /* an sp that is further below a stack's top is on another */
    WAIT_LIMIT = 16,
    VU0_MEMORY_BYTES = 4 * KIB, /* of code, and as many of data */
};

/* Bytes of a side's memory at some moment, as a range of its `sampled`. */
struct sample {
    u32 start, size;
};

/* Something that a side did which leaves the CPU. */
struct effect {
    struct step step;  /* unless it is a call of `callee` */
    tw_address callee; /* a stub or a named callee, or 0 */
    bool has_kinds;    /* a declaration or a table gave them */
    char kinds[CALLEE_ARGUMENT_LIMIT +
               1]; /* as in `tw_replacement`; or `l` for 64 bits, `r` for any value that is sent */
    u16 counted;   /* a bit for each value that is known to be an argument */
    u64 values[CALLEE_ARGUMENT_LIMIT]; /* a string's is its hash */
    char first_string[48];
    struct sample data;   /* that a DMA sends, or that the stack pointers among a stub's arguments lead to */
    struct sample pieces; /* that a DMA's data is made of, as a range of the side's `pieces` */
    tw_address from, sp;
    tw_address highest_sp; /* since the effect before */
};

struct piece_sent {
    struct flat_range range;
    bool is_link;
};

/* The replacement sends from another place what the original sends from this one. A link has NOWHERE. */
struct moved_data {
    struct flat_range original;
    flat_address replacement;
};

/* Where a side has had its frames: from `low` up to `top`. */
struct stack {
    flat_address low, top;
};

enum ending { ENDING_NONE, ENDING_RETURNED, ENDING_CUT_SHORT, ENDING_DIFFERED };

struct side {
    enum ending ending;
    tw_skip_reason cause; /* of being cut short */
    bool needs_recording; /* it was cut short only for want of one */
    char detail[512];

    ARRAY(struct effect) effects;
    ARRAY(struct piece_sent) pieces;
    byte_array sampled;
    byte_array is_sampled_byte_defined;
    struct stack stacks[STACK_LIMIT]; /* the first is the one that it was entered on */
    unsigned stack_count;

    quadword registers[REG_COUNT];   /* in lanes */
    bool may_have_used_coprocessors; /* COP0 or COP2. If neither side has, `vu0_memory` is not filled in. */
    u8 vu0_memory[2 * VU0_MEMORY_BYTES];
    tw_result_kind returned; /* by the native function */
    u64 cycles;
    u32 thread; /* that the kernel has as the running one */
};

/* What the original's instructions did with registers and the stack. */
struct trace {
    struct register_set written, read_first;
    struct register_set unread;  /* the last value that it wrote there */
    struct register_set own;     /* of COP2's, those that its own code wrote, and not only its callees */
    struct register_set stale;   /* a callee has returned since they were written */
    u32 cop0_set, cop0_set_once; /* a bit for each register. What is set twice may have been put back. */
    tw_address sp, highest_sp;
    unsigned stack; /* the one that sp is on */
    bool is_building_sp;
    bool has_run_microprogram;
    bool has_alloca;
    u32 largest_alloca;          /* a negative size counts as large */
    bool has_own_v0, has_own_f0; /* its own code was the last to set them, and not a callee */
    u32 argument_bytes;          /* above the entry's sp, which it reached through sp */
    tw_address branch;           /* of the function's own, whose outcome is not yet known, or 0 */
    ARRAY(u32) newly_covered;
    tw_address stale_read, stale_reader; /* its first read of stack that it had not written */

    /* Of a replacement that is guest code: its latest instruction, and the last that set v0 and f0. */
    tw_address replacement_pc, integer_result_pc, float_result_pc;
};

/* The replacement has at `replacement` what the original has at `original`. */
struct pointer_pair {
    flat_address original;
    tw_address replacement;
    bool is_for_one_call; /* the original's is not on its stack */
};

struct playback {
    size_t next;
    ARRAY(const struct step *) answers; /* the last to each question, since the side did more than ask */
    size_t awaited;                     /* a STEP_SEEN_CHANGE that can come next, or SIZE_MAX */
    unsigned accesses;                  /* to its target so far */
    flat_address last_access;
    u32 repeats;
};

struct wait {
    size_t step;    /* that ends it */
    u64 cycles;     /* that it really took */
    u32 poll_limit; /* below the original's time-out */
    /* What the original did: */
    u32 polls;
    bool is_endless;
    bool is_cut_short; /* a limit ended it for either side before it had lasted as long as it really did */
};

struct waits {
    struct wait items[WAIT_LIMIT];
    unsigned count;
    u64 instructions; /* that the running side has spent in them */
    /* Of the one that the running side is in, if any: */
    struct wait *current;
    u32 polls;
    u64 start, last_instruction, hash;
    bool has_run_native_code;
};

struct comparison {
    tw_cpu *cpu;
    tw_function *function;
    const struct flat_memory *memory;
    struct readers *readers;
    const struct call_recording *recording; /* NULL for a call that has needed none so far */
    bool only_measures;
    bool has_reads; /* the journal holds all that the sides read and ran, too */

    /* The entry. */
    struct call_arguments entry;
    quadword entry_registers[REG_COUNT];
    unsigned register_count; /* that it and the sides have. It stops at COP0's unless a side may have used
                                those. */
    tw_address return_address;
    u32 thread;
    u64 time;
    byte_array core_state;

    enum side_id running;
    struct side sides[SIDE_COUNT];
    struct journal journal;
    struct trace trace;
    struct playback playback;
    struct waits waits;
    ARRAY(struct sample) seen; /* each of the recording's `reads` and then `sent`, as the original had it */
    ARRAY(struct moved_data) moves;
    ARRAY(struct pointer_pair) pairs;
    size_t unsent_address; /* the replacement's effect that gave a DMA an address of its own, or SIZE_MAX */
    u16 passed;            /* a bit for each argument register of the replacement's latest guest call */
    struct register_set poisoned;
    u32 cop0_set_by_replacement;
    bool has_fed_vu0;    /* through its VIF, which does not run in a dry run */
    flat_address polled; /* what native code has read `polls` times in a row */
    u32 polls;
    byte_array console_state; /* taken only if the kernel runs */

    /* Declared by the replacement. */
    range_array scratch;
    struct register_set scratch_registers;

    /* The first difference. */
    tw_mismatch mismatch;
    byte_array message;
};

#define SAY(comparison, ...) bytes_printf(&(comparison)->message, __VA_ARGS__)

static inline struct side *running_side(struct comparison *comparison) {
    return &comparison->sides[comparison->running];
}

static inline bool has_frames(const struct side *side) {
    return side->stack_count > 1 || side->stacks[0].low != side->stacks[0].top;
}

/* dry_run.c */

/* With the CPU at the function's entry. `cpu`, `memory` and `readers` have been set. False when memory runs
 * out. */
bool comparison_begin(struct comparison *comparison, tw_function *function, bool only_measures);
/* Runs the original and then, if that returned, the replacement. The machine is at the entry before and
 * after. */
void comparison_run(struct comparison *comparison, const struct call_recording *recording);
/* The cycles that the original takes until it returns or blocks. Caches and predictors stay as it leaves
 * them. */
u64 comparison_measure(struct comparison *comparison);
void comparison_free(struct comparison *comparison);
/* Calls `visit` with the CPU and its clock as they were at the entry. `present` keeps them meanwhile. False
 * when memory runs out. */
bool comparison_visit_entry(struct comparison *comparison, byte_array *present, void (*visit)(void *context),
                            void *context);

/* Called while a side runs. */
void dry_run_note_access(struct comparison *comparison, const struct ram_access *access);
/* At a breakpoint. Whether a replacement that is on runs here. */
bool dry_run_at(struct comparison *comparison, tw_function *function);
/* The side is about to run a microprogram on VU0, or to reach its memory. */
void dry_run_use_vu0(struct comparison *comparison);
void dry_run_check_progress(struct comparison *comparison);
PRINTF_LIKE(3, 4)
void cut_short(struct comparison *comparison, tw_skip_reason cause, const char *format, ...);
/* Ends the replacement at a difference, which the caller then describes. */
void end_at_difference(struct comparison *comparison, tw_difference_kind kind);

/* outcome.c */

/* Those from `first` up to `end`, as the CPU has them now. */
void outcome_take_registers(struct comparison *comparison, quadword registers[REG_COUNT], unsigned first,
                            unsigned end);
void outcome_take_vu0_memory(tw_cpu *cpu, struct side *side);
/* Before the replacement runs. */
void outcome_poison_registers(struct comparison *comparison);
/* Once a side has returned, and once it has been undone. */
void outcome_take(struct comparison *comparison);
void outcome_complete_registers(struct comparison *comparison);

/* trace.c */

/* A bit for the register that an MTC0 sets, or 0. */
u32 cop0_set_by(u32 word);
void trace_begin(struct comparison *comparison);
void trace_instruction(struct comparison *comparison, tw_address address, u32 word);
/* The same for a replacement that is guest code. */
void trace_guest_code(struct comparison *comparison, tw_address address, u32 word);
/* The instruction that answers for what is done at `pc` now. */
tw_address trace_blame(const struct comparison *comparison, tw_address pc);
/* Makes the function's `coverage`. False if its size is unknown. */
bool trace_prepare_coverage(tw_function *function);
/* How many ways an instruction has branched, by its byte of `coverage`. */
u32 branches_in(u8 coverage);
void trace_access(struct comparison *comparison, struct flat_range range, bool is_write);
/* Adds what the original ran to its function's coverage, or forgets it. */
void trace_end_coverage(struct comparison *comparison, bool counts);

/* stack.c */

void stack_begin(struct comparison *comparison);
/* The original has set sp. `is_step` is true of adding to it, as against loading it. */
void stack_follow_original(struct comparison *comparison, bool is_step);
void stack_follow_replacement(struct comparison *comparison);
bool is_in_frames(const struct comparison *comparison, enum side_id side, flat_address flat);
/* Whether each value points into its own side's frames, in the same way. */
bool are_frame_pointers(const struct comparison *comparison, u32 original, u32 replacement);
/* Whether the replacement keeps something of its own there: on its stack, or in a MIPS object's memory. */
bool is_private_to_replacement(const struct comparison *comparison, tw_address address);
void pairs_add(struct comparison *comparison, struct pointer_pair pair);
/* Forgets those of frames that the original has left by then, and those of the last kernel call. */
void pairs_forget(struct comparison *comparison, tw_address highest_sp);
/* Where the replacement has the start of a range of the original's, which is shortened to the part that lies
 * with it. False for a part of the original's frames that has no counterpart. */
bool pairs_translate(const struct comparison *comparison, struct flat_range *range, tw_address *address);

/* effects.c */

struct sample sample_take(struct comparison *comparison, struct flat_range range);
/* The offset of the first byte that differs from the original's sample, or its size. Stack pointers agree,
 * and are paired. */
u32 sample_compare(struct comparison *comparison, struct sample sample, const u8 *bytes);
void effects_device(struct comparison *comparison, struct device_access *access);
void effects_wire(struct comparison *comparison, enum wire_id wire, bool is_write, quadword *value);
/* Leaves the CPU as the call would. */
void effects_kernel_call(struct comparison *comparison, const struct kernel_call *call);
/* At the entry of a function that is a stub, a named callee, or both. Either may be NULL. */
void effects_call(struct comparison *comparison, const tw_function *stub, const struct callee *callee);
void effects_return(struct comparison *comparison);

/* playback.c */

void playback_begin(struct comparison *comparison);
/* The index of the step that answers `asked`, which is NULL at the return. If there is none, it ends the side
 * and gives false. */
bool playback_find(struct comparison *comparison, const struct step *asked, size_t *index);
/* Plays the recording up to and with that step. */
void playback_take(struct comparison *comparison, size_t index);
void playback_access(struct comparison *comparison, struct flat_range range);
/* Whether others read or wrote an address during a step. */
bool step_reaches(const struct call_recording *recording, size_t index, flat_address flat);

/* waits.c */

/* `recording` may be NULL. */
void waits_find(struct waits *waits, const struct call_recording *recording);
/* The original did not return, so it gave up a wait or was not waiting. False if none was drawn out. */
bool waits_shorten(struct waits *waits);
/* At each poll that a step would answer. Whether the side must get the old answer once more. */
bool waits_withhold(struct comparison *comparison, size_t step);
/* Whether a replacement that waited as long as it was made to might yet have given up too soon. */
bool waits_leave_doubt(const struct waits *waits);

/* sent.c */

/* For a transfer_sink whose context is the comparison. */
void sent_take_piece(void *context, struct flat_range range, bool is_link);
/* Given the `pieces` of two effects that send the same. */
void sent_pair_pieces(struct comparison *comparison, struct sample original, struct sample replacement);
/* Of a step of the recording. The one past the last stands for the return. */
void sent_check(struct comparison *comparison, size_t index);

/* words.c */

void say_values(struct comparison *comparison, u64 original, u64 replacement, unsigned size, bool is_float);
/* "hero+0xe", "argument 0 + 0x10" or "memory". */
tw_name name_memory(const struct comparison *comparison, tw_address address, bool *is_float);
/* Starts the line for a byte that someone else read in mid-call. */
void say_place_read(struct comparison *comparison, flat_address flat);
/* "made SignalSema" and the like. `written` is NULL where the value is not known. */
void say_action(struct comparison *comparison, const struct step *step, const u8 *written);
/* A line for what a side did. NULL stands for returning. */
void say_effect(struct comparison *comparison, enum side_id side, const struct effect *effect);
void say_step(struct comparison *comparison, enum side_id side, const struct step *step);
/* The line that opens a difference in the replacement's next effect. */
void say_effect_number(struct comparison *comparison, size_t index);
