/* Decoded blocks: where they live, how they are found, and how they are dropped when their bytes change.
 * Memory is bounded: a cache that fills up starts again from empty. */
#pragma once

#include "cpu/mips/instruction.h"
#include "cpu/mips/pipeline.h"
#include "src/base/ram.h"

struct region;

struct op {
    op_handler *run;
    u8 rd, rs, rt;
    u8 extra; /* a branch: how many ops on its other path starts. Otherwise the core's own. */
    s32 immediate;
    u64 cost; /* to add to the counters: from the start of the block through this instruction */
    union {
        u32 word;              /* an instruction */
        const struct op *link; /* an exit: the head of the block that it last went to */
        struct block *block;   /* the op that enters a block which may be translated */
        const u32 *tag;        /* a fetch or a block's head: a hit when this equals `immediate` */
    };
};

enum delay_slot { NOT_IN_SLOT, IN_UNTAKEN_SLOT, IN_TAKEN_SLOT, DELAY_SLOT_KINDS };

/* A place between two instructions, with all that decoding from there depends on. */
struct position {
    u32 pc, next;
    u32 pipeline; /* see `code_intern_pipeline` */
    u8 slot;      /* enum delay_slot */
    u8 mode;      /* enum mips_mode */
};

/* What is needed of an op only when a block is left at it. All zeros for one where it cannot be. */
struct op_record {
    struct position after;
    u32 address;
    u8 slot;
    u8 target_register; /* if not zero, this register slot less one holds where a jump is going */
    bool is_check_point;
    u8 coprocessor; /* the opcode's low two bits */
    u32 successor;  /* a guess: the index of the block that came next last time */
};

/* The head is a fetch. The op after it is there only in a block that may be translated. */
enum { HEAD_OP, ENTERING_OP, FIRST_INSTRUCTION_OP };

struct block {
    struct position start;
    struct op *ops;
    const void *translation; /* may be NULL: where other translated code comes in */
    u32 *is_live;            /* of a translation, and shared by its group: all ones until that is dropped */
    struct code_page *page;
    struct block *next_in_bucket, *next_in_page;
    u16 op_count;
    u16 first_word, word_count; /* within its page */
    bool is_breakpoint;
    bool can_repeat; /* all its instructions may be part of an idle loop */
    /* Of its first instruction, for the profiler. */
    u32 word;
    struct issue issue;
    u8 fetch_cycles, rest_cause;
};

enum { LINE_BITS = 6, LINE_SIZE = 1 << LINE_BITS, LINES_PER_PAGE = RAM_PAGE_SIZE / LINE_SIZE };

struct code_page {
    struct block *blocks;
    u64 lines;                 /* that hold decoded words */
    u16 words[LINES_PER_PAGE]; /* the same, word by word */
};

struct jump_entry {
    u64 key;
    const struct op *head;
};

enum {
    BLOCK_INSTRUCTION_LIMIT = 48,
    BLOCK_OP_LIMIT = 8 * BLOCK_INSTRUCTION_LIMIT,
    BLOCK_BUCKETS = 1 << 15,
    JUMP_ENTRIES = 1 << 11,
};

struct code_cache {
    struct op *ops;
    struct op_record *records; /* one for each op */
    struct block *blocks;
    struct pipeline *pipelines;
    u32 op_count, block_count, pipeline_count;
    struct block **buckets;
    u32 *pipeline_buckets;
    u32 left_at; /* the index of the op at which a block last returned to the run loop */
    /* May be NULL. Set by translated code as it returns there: a stand-in for the block that it would have
     * gone to, which in a large program is slow to look up. */
    const struct block *shortcut;
    struct jump_entry jumps[JUMP_ENTRIES]; /* recent targets of register jumps */
};

/* The head of no block: its tag never matches. */
extern const struct op code_no_block;

bool code_init(struct code_cache *code, tw_error *error);
void code_free(struct code_cache *code);
void code_use_large_pages(struct code_cache *code);
/* Drops everything. No block may be running. */
void code_flush(struct mips *cpu);
/* Flushes unless another block, and every pipeline in it, is sure to fit. */
void code_make_room(struct mips *cpu);

/* A small number that stands for a pipeline until the next flush. The empty one is 0. */
u32 code_intern_pipeline(struct code_cache *code, const struct pipeline *pipeline);

struct block *code_find(const struct code_cache *code, const struct position *start);
/* Notes where a block returns to the run loop, and has the host fetch what is likely to run next. */
const struct op_record *code_leave(struct code_cache *code, const struct op *op);
/* The shortcut, if it leads on from `start`. It can be asked for only once. */
const struct block *code_take_shortcut(struct code_cache *code, const struct position *start);
/* As `code_find`, but quicker for the block that followed the same return last time. */
const struct block *code_find_next(struct code_cache *code, const struct position *start);
/* Takes in a block whose ops are at the end of `ops`, decoded from a page of `region`. */
struct block *code_add(struct mips *cpu, const struct block *block, struct region *region, u32 page);
void code_drop(struct mips *cpu, struct region *region, u32 offset, u32 size);

enum { CONTEXT_IN_USE = 0x80, CONTEXT_PIPELINE_SHIFT = 8 };

/* All of a position but its address, in a word. Never zero, which marks an unused jump entry. */
static inline u32 jump_context(const struct position *position) {
    return position->pipeline << CONTEXT_PIPELINE_SHIFT | CONTEXT_IN_USE | position->mode;
}

ALWAYS_INLINE struct jump_entry *code_jump_entry(struct code_cache *code, u32 pc, u32 context) {
    return &code->jumps[(pc / 4 ^ context >> CONTEXT_PIPELINE_SHIFT) % JUMP_ENTRIES];
}

static inline const struct op_record *code_record(const struct code_cache *code, const struct op *op) {
    return &code->records[op - code->ops];
}
