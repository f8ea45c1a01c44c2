/* The tables that say what a word means. One row drives decoding, execution, disassembly and cost. */
#pragma once

#include "src/base/types.h"

struct mips;
struct op;

/* Executes a decoded instruction and goes on to the next by a tail call. */
typedef void op_handler(struct mips *cpu, const struct op *op, u64 counters);
#define HANDLER(name) void name(struct mips *cpu, const struct op *op, u64 counters)

enum instruction_flag {
    PURE = 1 << 0,    /* computes a general register from general registers, and cannot fail */
    MERGES = 1 << 1,  /* keeps part of its destination */
    LOADS = 1 << 2,   /* `size` bytes */
    STORES = 1 << 3,  /* `size` bytes */
    DELAYED = 1 << 4, /* on the R3000, the next instruction still sees the old destination */
    LIKELY_BRANCH = 1 << 5,
    RAISES = 1 << 6,     /* never goes on to the next instruction */
    SUPERSEDES = 1 << 7, /* in a delay slot, makes the CPU forget the branch before it */
    ADDS_IMMEDIATE = 1 << 8,
    ORS_IMMEDIATE = 1 << 9,
    COPIES = 1 << 10, /* is a register move when either source is zero */

    /* The rest tell tools which bits an instruction uses, and where they go. */
    READS_WORDS = 1 << 11,    /* only the low 32 bits of its general registers */
    MOVES_QUADWORD = 1 << 12, /* all 128 bits, though it is no parallel instruction */
    ONLY_HI = 1 << 13,        /* of the pair that its operands name */
    ONLY_LO = 1 << 14,
    ACCUMULATES = 1 << 15, /* reads the HI and LO that it writes */
    CANCELS = 1 << 16,     /* gives zero when both sources are one register */
    ANDS = 1 << 17,
    ORS = 1 << 18, /* NOR too */
    XORS = 1 << 19,
    SHIFTS_LEFT = 1 << 20, /* by a constant, as do the next two */
    SHIFTS_RIGHT = 1 << 21,
    SHIFTS_SIGN = 1 << 22,
    MOVES_IF_ZERO = 1 << 23,
    LEFT_PART = 1 << 24,        /* reaches the bytes of an aligned unit up to its address */
    RIGHT_PART = 1 << 25,       /* or those from its address on */
    READS_LOW_HALVES = 1 << 26, /* of a parallel instruction's sources */
    READS_HIGH_HALVES = 1 << 27,
    KEEPS_HALVES = 1 << 28, /* each half of its result comes from the same half of its sources */
    JOINS_HALVES = 1 << 29, /* its result is one half of each source: PCPYLD and PCPYUD */
};

enum branch_kind {
    BRANCH_NONE,
    BRANCH_ALWAYS,
    BRANCH_REGISTER,
    BRANCH_EQUAL,
    BRANCH_UNEQUAL,
    BRANCH_NEGATIVE,
    BRANCH_NOT_NEGATIVE,
    BRANCH_POSITIVE,
    BRANCH_NOT_POSITIVE,
    BRANCH_FALSE, /* the row's handler fetches a coprocessor's condition first */
    BRANCH_TRUE,
};

/* Instructions that take the same time. Each core's timing model gives the figures. */
enum cost_class {
    COST_INTEGER,
    COST_CONDITIONAL_MOVE,
    COST_BRANCH,
    COST_LOAD,
    COST_STORE,
    COST_MULTIPLY,
    COST_MULTIPLY_1,
    COST_DIVIDE,
    COST_DIVIDE_1,
    COST_FROM_SPECIAL, /* HI, LO and SA */
    COST_TO_SPECIAL,
    COST_SHIFT_AMOUNT,
    COST_PARALLEL,
    COST_PARALLEL_TO_SPECIAL,
    COST_PARALLEL_MULTIPLY,
    COST_PARALLEL_DIVIDE,
    COST_FLOAT,
    COST_FLOAT_ACCUMULATE,
    COST_FLOAT_COMPARE,
    COST_FLOAT_DIVIDE,
    COST_FLOAT_RSQRT,
    COST_FLOAT_LOAD,
    COST_FLOAT_STORE,
    COST_FLOAT_CONTROL,
    COST_FROM_COPROCESSOR,
    COST_COPROCESSOR,
    COST_SYSTEM,
    COST_PREFETCH,
    COST_CACHE,
    COST_TLB,
    COST_ENABLE_INTERRUPTS,
    COST_PIPELINE_SYNC,
    COST_EXCEPTION_RETURN,
    COST_CLASS_COUNT,
};

/* Bits of a core's mode. Code is decoded apart for each mode, so handlers never test these. */
enum mips_mode {
    MODE_COP0 = 1 << 0, /* the coprocessor is usable */
    MODE_COP1 = 1 << 1,
    MODE_COP2 = 1 << 2,
    MODE_COP3 = 1 << 3,
    MODE_KERNEL = 1 << 4, /* or COP0 is usable: either opens its registers */
    MODE_CACHE_ISOLATED = 1 << 5,
    MODE_STEPPING = 1 << 6, /* blocks hold one instruction */
};

/* `operands` has a letter for each operand, in upper case where the instruction writes it. Those after
 * a semicolon are implied, and not printed.
 *
 *   d s t  general registers     i  signed immediate     o  offset(rs)           h  HI and LO
 *   x y z  FPU fd, fs and ft     u  unsigned immediate   b  branch target        g  HI1 and LO1
 *   v w    COP2 by rt, by rd     l  upper immediate      j  jump target          e  FPU accumulator
 *   c      numbered by rd        a  shift amount         n  the rt field         f  FPU condition
 *   k      COP2 control          p  performance counter  q  a hypercall's number      m  SA
 *   r      ra                    *  a coprocessor's command, which it spells itself
 *   +      32 more than the shift amount */
struct instruction {
    const char *name;
    const char *operands;
    op_handler *run;
    u8 cost;   /* enum cost_class */
    u32 flags; /* enum instruction_flag */
    u8 size;
    u8 branch; /* enum branch_kind */
    u8 needs;  /* enum mips_mode: without it the coprocessor is unusable */

    /* A row with no name may choose among further rows, by a field of the word. */
    const struct instruction *choices;
    u8 field_low, field_width;
};

#define CHOOSE(table, low, width) \
    { .choices = (table), .field_low = (low), .field_width = (width) }

enum { PRIMARY_OPCODES = 64 };

/* What the two CPUs have in common. A core's own table comes first. */
extern const struct instruction mips_common_instructions[PRIMARY_OPCODES];

/* Whatever one instruction can leave for another to wait on. General registers are 0 to 31. */
enum resource {
    RESOURCE_F0 = 32,
    RESOURCE_HI_LO = 64,
    RESOURCE_HI_LO_1,
    RESOURCE_ACCUMULATOR,
    RESOURCE_CONDITION,
    RESOURCE_SHIFT_AMOUNT,
    RESOURCE_MULTIPLIER,
    RESOURCE_MULTIPLIER_1,
    RESOURCE_FLOAT_DIVIDER,
    RESOURCE_COUNT,
};

/* Places in a core's register file beyond the guest's 32. */
enum register_slot {
    SLOT_SINK = 32, /* takes writes to register zero */
    SLOT_TARGET,    /* where a register jump is going */
    SLOT_CONDITION, /* what a coprocessor branch tests */
    SLOT_OLD,       /* what the R3000's delayed load overwrote */
    REGISTER_SLOTS,
};

enum { RESOURCE_LIST_CAPACITY = 4 };

struct resource_list {
    u8 count;
    u8 items[RESOURCE_LIST_CAPACITY];
};

struct decoded {
    const struct instruction *row; /* never NULL: see `mips_reserved_instruction` */
    bool is_common;                /* from `mips_common_instructions` */
    u32 word;
    u8 rd, rs, rt; /* the destination and the sources, whichever fields they came from */
    s32 immediate;
    struct resource_list reads, writes;
    u32 registers_read, registers_written; /* a bit for each general register but zero */
};

extern const struct instruction mips_reserved_instruction;

struct decoded mips_decode(const struct instruction *table, u32 word);
/* Where a branch or jump goes, given the address of its delay slot. */
u32 mips_branch_target(const struct decoded *decoded, u32 slot_address);
/* Whether a branch's operands settle that it is taken, as those of `b` and `bal` do. */
bool mips_always_branches(const struct decoded *decoded);

static inline bool is_cop0(u32 word) {
    return bits(word, 26, 6) == 0x10;
}

static inline u32 field_rs(u32 word) {
    return bits(word, 21, 5);
}

static inline u32 field_rt(u32 word) {
    return bits(word, 16, 5);
}

static inline u32 field_rd(u32 word) {
    return bits(word, 11, 5);
}

static inline u32 field_sa(u32 word) {
    return bits(word, 6, 5);
}
