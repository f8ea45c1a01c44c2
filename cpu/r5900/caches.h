/* How long memory takes. The caches hold tags only: data always comes from RAM. */
#pragma once

#include "cpu/mips/engine.h"

enum { CACHE_WAYS = 2, INSTRUCTION_SETS = 128, DATA_SETS = 64 };

/* A tag is its line's physical address with these bits. */
enum tag_flag { TAG_VALID = 1, TAG_DIRTY = 2, TAG_LOCKED = 4 };

/* From ps2tek's "about 40 cycles" for main memory; the others are estimates in proportion. */
enum memory_cycles {
    LINE_FILL_CYCLES = 40,
    WRITE_BACK_CYCLES = 16,
    UNCACHED_READ_CYCLES = 32,
    ACCELERATED_FILL_CYCLES = 48,
    DEVICE_READ_CYCLES = 24,
    BUFFERED_WRITE_CYCLES = 12,
    SHARED_BUS_CYCLES = 8, /* half of a DMA slice */
    GATHERED_QUADWORD_CYCLES = 4,
    WRITE_BUFFER_CYCLES = 8 * BUFFERED_WRITE_CYCLES, /* its eight entries' worth */
};

/* What the CACHE instruction does, by its rt field. */
enum cache_operation {
    INSTRUCTION_LOAD_TAG = 0x00,
    INSTRUCTION_STORE_TAG = 0x04,
    INSTRUCTION_INVALIDATE_INDEX = 0x07,
    INSTRUCTION_INVALIDATE_HIT = 0x0b,
    BRANCH_TARGETS_FLUSH = 0x0c,
    BRANCH_TARGETS_INVALIDATE_HIT = 0x0a,
    INSTRUCTION_FILL = 0x0e,
    DATA_LOAD_TAG = 0x10,
    DATA_STORE_TAG = 0x12,
    DATA_WRITE_BACK_INVALIDATE_INDEX = 0x14,
    DATA_INVALIDATE_INDEX = 0x16,
    DATA_WRITE_BACK_INVALIDATE_HIT = 0x18,
    DATA_INVALIDATE_HIT = 0x1a,
    DATA_WRITE_BACK_HIT = 0x1c,
};

struct caches {
    u32 instruction_tags[INSTRUCTION_SETS][CACHE_WAYS];
    u32 data_tags[DATA_SETS][CACHE_WAYS];
    /* The way that was filled less recently. */
    u8 instruction_victims[INSTRUCTION_SETS], data_victims[DATA_SETS];
    u32 accelerated_tag; /* of the 128-byte buffer for uncached accelerated loads */
    u64 bus_shared_until;
    u32 instruction_misses, data_misses;
};

u32 r5900_uncached_fetch_cycles(const struct mips *cpu, struct mapping mapping);
void r5900_aim_fetch(struct mips *cpu, struct op *fetch);
u32 r5900_fill_line(struct mips *cpu, u32 address, u64 now);
u32 r5900_fetch_line(struct mips *cpu, struct op *fetch, u64 now);
u64 r5900_time_access(struct mips *cpu, const struct page *page, u32 address, u32 size, bool is_write);
/* Brings a line that is marked LINE_IS_PLAIN into the data cache, and opens it. The access comes `cycles`
 * after the counters' time. Returns the counters with its stall added. */
u64 r5900_open_line(struct mips *cpu, u32 address, u64 counters, u32 cycles, bool is_write);
/* A tag as TagLo shows it. */
u32 r5900_tag_to_register(u32 tag);
void r5900_caches_state(struct mips *cpu, struct state *state);

HANDLER(r5900_cache);
HANDLER(r5900_prefetch);
HANDLER(r5900_sync);
