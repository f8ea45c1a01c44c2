/* Where a tile lies in a frame buffer or Z buffer, and access to it. These buffers start on a page, so the
 * parts of an address that come from x and from y never carry into each other, and can be looked up apart. */
#pragma once

#include "gs/ps2/raster/vector/lanes.h"

enum {
    TARGET_LAYOUTS = LAYOUT_16S + 1,
    TALLEST_PAGE = 64,
    BLOCK_HEIGHT = 8,
    NARROW_BLOCK_WIDTH = 8,
    WIDE_BLOCK_WIDTH = 16, /* in the 16-bit formats */
    BLOCK_SIZE = GS_BLOCK_WORDS * sizeof(u32),
    COLUMN_SIZE = 64, /* a block's bytes for each pair of rows */
};

/* A tile's place is the offset of its first pixel's first byte: 2 past a word for some 16-bit tiles. */
struct layout_places {
    u32 across[GS_COORDINATE_LIMIT / TILE_WIDTH], down[TALLEST_PAGE / TILE_HEIGHT];
    u8 blocks_across[8], blocks_down[8]; /* the parts of a block's number in its page, for every 8 pixels */
};

struct tile_map {
    u32x8 pixel_mask;
    const struct layout_places *places;
    u32 base, page_row_size, page_height_log2, flip;
    bool is_16_bit;
};

ALWAYS_INLINE u32 row_place(const struct tile_map *map, u32 y) {
    return map->base + (y >> map->page_height_log2) * map->page_row_size +
           map->places->down[y % TALLEST_PAGE / TILE_HEIGHT];
}

ALWAYS_INLINE u32 tile_place(const struct tile_map *map, u32 row, u32 x) {
    return (row + map->places->across[x / TILE_WIDTH]) % GS_MEMORY_SIZE ^ map->flip;
}

/* The first part is 0, so an index's upper bytes look up nothing. */
VECTOR_INLINE s32x8 block_part(const u8 *parts, s32x8 position) {
    s32x8 table = (s32x8)_mm256_set1_epi64x((s64)load_u64(parts));
    return LANEWISE(shuffle_epi8, table, position >> 3 & 7);
}

/* The same for eight pixels anywhere. */
VECTOR_INLINE s32x8 tile_places(const struct tile_map *map, s32x8 x, s32x8 y) {
    const s32 page_width = 1 << gs_page_width_log2(LAYOUT_32), half = map->is_16_bit ? 2 : 0;
    s32x8 block = block_part(map->places->blocks_across, x) | block_part(map->places->blocks_down, y);
    u32x8 place = (u32x8)(y >> (s32)map->page_height_log2) * map->page_row_size + map->base +
                  (u32x8)(x & -page_width) * (GS_PAGE_SIZE / (u32)page_width);
    s32x8 in_page = block * BLOCK_SIZE | (y & 6) * (COLUMN_SIZE / TILE_HEIGHT) |
                    (x & TILE_WIDTH) * TILE_PIXELS | (x >> 2 & half);
    return (s32x8)(((place | (u32x8)in_page) % GS_MEMORY_SIZE) ^ map->flip);
}

ALWAYS_INLINE u32 place_shift(u32 place) {
    return place % 4 * 8;
}

VECTOR_INLINE u32x8 *tile_words(u32 *memory, u32 place) {
    return (u32x8 *)(void *)((u8 *)memory + (place & ~3u));
}

/* The Z test as masks, so that it needs no branch. */
struct depth_rule {
    u32x8 compared_bits;
    s32x8 fails_if_equal;
};

VECTOR_INLINE struct depth_rule depth_rule(enum depth_test test) {
    return (struct depth_rule){(u32x8)all_32(-(test != ZTST_ALWAYS)), all_32(-(test == ZTST_GREATER))};
}

VECTOR_INLINE s32x8 passes_depth_test(const struct depth_rule *rule, u32x8 z, u32x8 stored) {
    stored &= rule->compared_bits;
    return (LANEWISE(max_epu32, z, stored) == z) & ~((z == stored) & rule->fails_if_equal);
}

/* Returns those of the `active` lanes that pass. Where `writes`, it stores Z in those that are in `written`.
 */
VECTOR_INLINE s32x8 test_depth(const struct depth_rule *rule, const struct tile_map *map, u32 *memory,
                               u32 place, u32x8 z, s32x8 active, bool writes, s32x8 written) {
    u32x8 *words = tile_words(memory, place), mask = map->pixel_mask;
    if (UNLIKELY(map->is_16_bit)) {
        z <<= place_shift(place);
        mask <<= place_shift(place);
    }
    u32x8 old = *words;
    active &= passes_depth_test(rule, z, old & mask);
    if (LIKELY(writes)) *words = old ^ ((old ^ z) & mask & (u32x8)(active & written));
    return active;
}
