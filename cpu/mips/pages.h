/* The page table, and the slow path behind it.
 *
 * An entry has a bit for each 64-byte line that a load or a store may reach with no more ado. Whatever
 * needs attention (a watchpoint, a snapshot, decoded code, a data cache miss, a device) just keeps its
 * bits off, so the fast path makes one test for all of them. */
#pragma once

#include "cpu/mips/code_cache.h"
#include "cpu/mips/core.h"

#define KSEG0 0x80000000u
#define KSEG1 0xa0000000u
#define KSEG2 0xc0000000u
#define SEGMENT_OFFSET 0x1fffffffu

enum caching { CACHED, UNCACHED, UNCACHED_ACCELERATED, ON_CHIP };

enum { NO_REGION = 7 };

/* Where a virtual page leads. */
struct mapping {
    u32 frame : 20;  /* the physical address, in pages */
    u32 region : 3;  /* NO_REGION for devices */
    u32 caching : 2; /* enum caching */
    u32 is_writable : 1;
    u32 is_valid : 1;
};

/* All zeros is an unused entry. */
struct page {
    u32 address;
    struct mapping mapping;
    uintptr_t host_offset; /* added to a virtual address */
    u64 readable, writable;
};

/* A memory. It repeats from `base` for `span` bytes. */
struct region {
    struct ram *ram;
    u32 base, span;
    bool is_rom, is_data_only;
    u16 *entries; /* for each page, the only entry of the table that may have its lines open */
    struct code_page *code_pages;
    u8 *open_lines; /* may be NULL: its share of the address space's */
};

struct address_range {
    u32 start, size;
};

enum { PAGE_ENTRIES = 8192, REGION_CAPACITY = 5, POLLABLE_CAPACITY = 32 };

enum { LINE_LIST_SIZE = 1 << (32 - LINE_BITS) };

enum line_access {
    LINE_READABLE = 1,
    LINE_WRITABLE = 2,
    LINE_IS_PLAIN = 4, /* only the data cache stands in the way of either */
    LINE_IN_TABLE = 8, /* the page table may have it open too, at any address */
};

struct address_space {
    struct page *table; /* direct mapped, by virtual address */
    const struct page *empty_table;
    /* NULL unless code is translated. The table's bits again, in a form that is quicker to test: a byte of
     * `enum line_access` for each line of the address space. It lists a page only if its distance from the
     * first region's bytes is its own address. */
    u8 *open_lines;
    size_t line_list_reach;
    struct region regions[REGION_CAPACITY];
    unsigned region_count;
    struct address_range pollable[POLLABLE_CAPACITY];
    unsigned pollable_count;
};

bool pages_init(struct address_space *space, tw_error *error);
void pages_free(struct address_space *space);
void pages_flush(struct address_space *space);
/* Starts `open_lines`. Zeros follow its LINE_LIST_SIZE bytes, as far as `reach`. False if there is no memory.
 */
bool pages_list_lines(struct address_space *space, size_t reach);

/* Regions are numbered in the order in which they are added. */
bool mips_add_region(struct mips *cpu, struct region region, tw_error *error);
void mips_mark_pollable(struct mips *cpu, u32 physical_address, u32 size);
/* A writable mapping of whatever is at a physical address. */
struct mapping mips_map_physical(const struct mips *cpu, u32 physical_address, enum caching caching);

static inline u32 physical_address_of(struct mapping mapping, u32 address) {
    return (u32)mapping.frame << RAM_PAGE_BITS | address % RAM_PAGE_SIZE;
}

/* Every region's size is a power of two, or else its whole span. */
static inline u32 region_offset(const struct region *region, u32 physical_address) {
    u32 offset = physical_address - region->base;
    return offset < region->ram->size ? offset : offset & (region->ram->size - 1);
}

static inline struct page *page_showing(struct address_space *space, const struct region *region, u32 page) {
    return &space->table[region->entries[page]];
}

ALWAYS_INLINE const struct page *page_for(const struct page *table, u32 address) {
    return &table[(address >> RAM_PAGE_BITS) % PAGE_ENTRIES];
}

/* A misaligned address fails the comparison too. */
ALWAYS_INLINE bool page_allows(const struct page *page, u64 lines, u32 address, u32 size) {
    return LIKELY((address & (-(u32)RAM_PAGE_SIZE | (size - 1))) == page->address) &&
           LIKELY(bit(lines, (address >> LINE_BITS) % LINES_PER_PAGE));
}

ALWAYS_INLINE u8 *page_bytes(const struct page *page, u32 address) {
    return (u8 *)(page->host_offset + address);
}

/* Lets accesses of one kind reach these lines of an entry with no more ado. */
void pages_open(struct address_space *space, struct page *page, u64 lines, enum line_access access);
/* Marks an entry's lines LINE_IS_PLAIN, if they are listed, until they are next closed by `pages_close`. */
void pages_note_plain(struct address_space *space, const struct page *page);
/* Sends accesses to these lines of a region's page down the slow path again. */
void pages_close(struct address_space *space, const struct region *region, u32 page, u64 lines,
                 enum line_access accesses);

/* The slow paths, for a paused instruction. They fail after raising an exception. */
const u8 *mips_read(struct mips *cpu, u32 address, u32 size);
/* Stores the first `size` bytes of the core's `transfer`. */
bool mips_write(struct mips *cpu, u32 address, u32 size);
/* Stores `size` bytes of a value at any alignment, within one doubleword. */
bool mips_write_part(struct mips *cpu, u32 address, u32 size, u64 value);

struct ram_location mips_locate(struct core *core, u32 address);
