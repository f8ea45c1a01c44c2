/* The inside of the R5900's translator.
 *
 * It turns a decoded block's ops into host code that acts as a handler: it is entered by the same tail
 * call, and leaves by one. Every result is stored as it is made, and host registers only hold copies. So
 * translated code can hand any op to its interpreter's handler: one that it does not know, or one that
 * reaches a device, meets a watchpoint or raises an exception. The handler goes on to the next op as always,
 * and that op's `run` leads back into the translation. */
#pragma once

#include "cpu/r5900/cpu.h"
#include "cpu/translate/x86/floats.h"

/* Host registers, while translated code runs. RAX, RCX and OP are free for use within an instruction. */
#define CPU RBX /* with a bias, so that the host's shortest offsets reach every general register */
#define COUNTERS RDX
#define OP RSI
#define OPEN_LINES RDI /* the address space's, or zeros while every access must be seen */
#define MAIN_RAM RBP
#define EXPIRY R14 /* COUNTERS_EXPIRED */
#define VECTOR_UNIT R15

enum { CPU_BIAS = 128 };
#define EE(member) part(MEMBER(CPU, struct r5900, member), -CPU_BIAS, sizeof(((struct r5900 *)0)->member))
_Static_assert(offsetof(struct r5900, mips) == 0, "a handler's argument also points at the R5900");

enum { FIRST_COPY = R8, COPY_COUNT = 6, NO_COPY = REGISTER_SLOTS };

/* Which guest registers are also in R8 to R13. */
struct copies {
    u8 slots[COPY_COUNT];     /* or NO_COPY */
    bool is_word[COPY_COUNT]; /* only the low word is right, until it is sign-extended */
    u32 last_used[COPY_COUNT], uses;
};

enum { ACCESS_SIZES = 5 };
enum { GROUP_BLOCK_LIMIT = 512, GROUP_OP_LIMIT = 8192 };

struct group_member {
    struct block *block;
    struct operand way_in;     /* from another group: it checks that this one is live */
    struct operand head, body; /* before and after the fetch of its first line */
    struct operand *entries;   /* for each op, a label at which handlers come in, or nothing */
};

/* Ops of one block that run one after another: up to a branch, and then on through one of its outcomes. */
struct path {
    struct group_member *member;
    const struct op *start, *end;
    struct operand label;
    const struct op *branch; /* may be NULL: the one that it is an outcome of */
    struct copies copies;
    u32 line; /* the tag of the last fetch */
};

/* The place after an op in a group's code, which a path of another block may join. */
struct meeting {
    const struct op *op;
    struct operand label;
    struct copies copies;
    struct meeting *next_at_address;
};

/* The warm blocks of a page are translated together, so that they share code and lie side by side. */
struct block_group {
    const struct block *hot;
    struct group_member members[GROUP_BLOCK_LIMIT];
    struct operand entries[GROUP_OP_LIMIT];
    struct path waiting[GROUP_OP_LIMIT / 2];
    struct meeting meetings[GROUP_OP_LIMIT], *meetings_at[RAM_PAGE_SIZE / sizeof(u32)];
    unsigned member_count, op_count, waiting_count, meeting_count;
    u32 *is_live;
};

/* Code that all blocks share. */
struct mips_routines {
    const void *enter, *leave;
    const void *stop_at_exit, *stop_before_block, *follow;
    const void *arithmetic[2 * NEGATES]; /* by `enum arithmetic_step` */
    const void *run_handler;
    const void *instruction_miss;
    const void *data_misses[2][ACCESS_SIZES]; /* by `is_write`, and the size's logarithm */
    const void *vector_commands, *vector_wait;
};

struct mips_writer {
    struct mips_translator installed;
    struct assembler *as;
    struct mips *cpu;
    struct mips_routines routines;
    struct macro_translator *macros;
    struct vu *model_unit;         /* for those */
    struct recent_target *targets; /* NULL until the routines have been written */
    /* See the code cache's `shortcut`. Its op resumes translated code at `shortcut_code`. */
    struct block shortcut;
    struct op shortcut_op;
    const void *shortcut_code;

    struct block_group group;
    struct path path;
    const struct op *op, *next_op;
    const struct instruction *row; /* of the op, or NULL if it is not a whole instruction */
    const char *mnemonic;          /* or "" */
    bool is_overwritten_next;      /* so its result need not be stored */
    bool ends_path;                /* another block's code will do the rest */
    struct copies copies;
    struct operand fallback; /* of the op, once it has one */
};

/* Each is false, having emitted nothing, if the writer's op is not among its own. */
bool mips_emit_flow(struct mips_writer *writer);
bool mips_emit_integer(struct mips_writer *writer);
bool mips_emit_access(struct mips_writer *writer);
bool mips_emit_float(struct mips_writer *writer);
bool mips_emit_multimedia(struct mips_writer *writer);
bool mips_emit_cop2(struct mips_writer *writer);
bool mips_emit_system(struct mips_writer *writer);
bool mips_emit_by_handler(struct mips_writer *writer);

/* groups.c */
/* The group's member for a block, if it is one. */
struct group_member *mips_find_member(struct mips_writer *writer, const struct block *block);
/* Makes a block a member, or gives NULL if it is too cold, too far or too big. Its path must be emitted. */
struct group_member *mips_admit(struct mips_writer *writer, struct block *block);

/* paths.c */
/* Emits a new member, and whatever joins the group on the way. */
void mips_emit_member(struct mips_writer *writer, struct group_member *first);
/* Goes on with a new member, straight after the code so far. */
void mips_fall_into(struct mips_writer *writer, struct group_member *member);
/* Keeps a path for later, and returns its label. */
struct operand mips_put_off(struct mips_writer *writer, struct path path);
/* A label that gives the op to its handler. Nothing of the guest's may have changed yet. */
struct operand mips_fallback(struct mips_writer *writer);

/* calls.c: the ways between translated code and C. */
bool mips_prepare_calls(struct mips_writer *writer);
/* Leaves translated code for a handler, with its op in OP. */
void mips_emit_jump(struct mips_writer *writer, op_handler *handler);

/* A call to C from within a routine, in two halves with its arguments set between them. It keeps RAX and the
 * copies, puts the CPU in RDI, and leaves what the function returns in `result`. */
void mips_emit_saving(struct assembler *as);
void mips_emit_call_and_restore(struct assembler *as, uintptr_t function, enum host_register result);

/* Returned in RAX and RDX. */
struct call_outcome {
    const void *result; /* such as an access's bytes, or NULL if the op needs its handler after all */
    u64 counters;
};

/* For work that nothing outside the CPU can see. `cycles` is how far the op is into its block. */
typedef struct call_outcome mips_routine(struct mips *cpu, u32 cycles, u64 counters, u64 argument);

/* Emits a call that takes the argument in RAX, keeps the copies, and sets the zero flag for no result. */
void mips_emit_routine(struct assembler *as, mips_routine *routine);
/* Finishes code that does just that. */
const void *mips_write_routine(struct assembler *as, mips_routine *routine);
/* Calls such code, with the op's cycles in ESI. */
void mips_emit_call(struct mips_writer *writer, const void *routine);

static inline u64 mips_time_at(const struct mips *cpu, u32 cycles, u64 counters) {
    return cpu->cycle_base + counters / ONE_CYCLE + cycles;
}

/* access.c: the host's memory for the op's access, by way of RAX. */
struct operand mips_emit_lookup(struct mips_writer *writer, unsigned size, bool is_write);
/* How far a lookup may read: from the zeros after the open lines, for a misaligned doubleword. */
#define OPEN_LINES_REACH ((1 + sizeof(u64)) * LINE_LIST_SIZE)

/* branches.c: the start of a branch's outcome. */
void mips_emit_outcome(struct mips_writer *writer, const struct op *branch, bool is_taken);

/* fetch.c */
bool mips_prepare_fetches(struct mips_writer *writer);
void mips_emit_fetch(struct mips_writer *writer);

/* misses.c */
bool mips_prepare_misses(struct mips_writer *writer);
/* Returns a path for an address in EAX whose line, in RCX, is not open. It reaches `done` with RAX as the
 * distance of the bytes from MAIN_RAM. */
struct operand mips_emit_data_miss(struct mips_writer *writer, unsigned size, bool is_write,
                                   struct operand done);

/* handlers.c */
bool mips_prepare_handler_calls(struct mips_writer *writer);
/* For an op that only computes. The copies stay as they are. */
void mips_emit_calling_handler(struct mips_writer *writer);

/* cop2.c */
bool mips_prepare_cop2(struct mips_writer *writer);

/* float.c */
bool mips_prepare_floats(struct mips_writer *writer);

/* exits.c */
bool mips_prepare_exits(struct mips_writer *writer);
void mips_emit_liveness_check(struct mips_writer *writer);
void mips_emit_exit(struct mips_writer *writer);
void mips_emit_exit_to_register(struct mips_writer *writer);

/* registers.c */
void mips_forget_copies(struct mips_writer *writer);
void mips_forget_copy(struct mips_writer *writer, unsigned slot);
void mips_emit_reload(struct mips_writer *writer);
/* Loads whatever it takes for the copies to be those that other code expects. Jumps to `mismatch` if a
 * register that the code takes for a word has more than that in it. */
void mips_emit_matching_copies(struct mips_writer *writer, const struct copies *expected,
                               struct operand mismatch);
/* A host register that holds a guest one, and must not be changed. */
enum host_register mips_source(struct mips_writer *writer, unsigned slot);
/* The same, of which only the low word is used. */
enum host_register mips_word_source(struct mips_writer *writer, unsigned slot);
/* A host register to compute in. It is none of the last three sources. */
enum host_register mips_spare(struct mips_writer *writer);
/* The same, but it may be the copy of the op's destination: for one host instruction that reads and writes.
 */
enum host_register mips_spare_for_result(struct mips_writer *writer);
/* Stores a spare register as the op's result. */
void mips_emit_result(struct mips_writer *writer, enum host_register spare);
/* The same for its low word. The copy is not sign-extended until something needs that. */
void mips_emit_low_word_result(struct mips_writer *writer, enum host_register spare);
/* The same for the low word of a register or of memory, which it sign-extends. */
void mips_emit_word_result(struct mips_writer *writer, struct operand word);
/* Between all 128 bits of a guest register and a host vector. */
void mips_emit_quadword_source(struct mips_writer *writer, struct operand vector, unsigned slot);
void mips_emit_quadword_result(struct mips_writer *writer, struct operand vector);

static inline struct mips_writer *mips_writer_of(const struct mips *cpu) {
    return CONTAINER_OF(cpu->translator, struct mips_writer, installed);
}

static inline struct operand mips_register(unsigned slot) {
    return part(EE(mips.gpr[0]), slot * sizeof(u64), sizeof(u64));
}

static inline struct operand mips_upper_half(unsigned slot) {
    return part(EE(upper[0]), slot * sizeof(u64), sizeof(u64));
}

static inline struct operand mips_float_register(unsigned index) {
    return part(EE(fpu.registers[0]), index * sizeof(u32), sizeof(u32));
}

static inline bool mips_op_is(const struct mips_writer *writer, const char *mnemonic) {
    return writer->mnemonic[0] == mnemonic[0] && strcmp(writer->mnemonic, mnemonic) == 0;
}

/* The row of a table that has the op's `mnemonic`, or NULL. */
#define ROW_FOR(writer, table) \
    ({ \
        __typeof__(&(table)[0]) row_ = (table); \
        while (row_ < (table) + COUNT_OF(table) && !mips_op_is(writer, row_->mnemonic)) row_++; \
        row_ < (table) + COUNT_OF(table) ? row_ : NULL; \
    })
