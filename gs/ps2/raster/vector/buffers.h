/* Where a tile lies in a frame buffer or Z buffer, and access to it. These buffers start on a page, so the
 * parts of an address that come from x and from y never carry into each other, and can be looked up apart. */
#pragma once

#include "gs/ps2/raster/vector/lanes.h"

enum { TARGET_LAYOUTS = LAYOUT_16S + 1, TALLEST_PAGE = 64 };

/* A tile's place is the offset of its first pixel's first byte: 2 past a word for some 16-bit tiles. */
struct layout_places {
    u32 across[GS_COORDINATE_LIMIT / TILE_WIDTH], down[TALLEST_PAGE / TILE_HEIGHT];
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

ALWAYS_INLINE u32 place_shift(u32 place) {
    return place % 4 * 8;
}

VECTOR_INLINE u32x8 *tile_words(u32 *memory, u32 place) {
    return (u32x8 *)(void *)((u8 *)memory + (place & ~3u));
}

VECTOR_INLINE u32x8 load_tile(const struct tile_map *map, u32 *memory, u32 place) {
    u32x8 words = *tile_words(memory, place);
    if (UNLIKELY(map->is_16_bit)) words >>= place_shift(place);
    return words & map->pixel_mask;
}

/* Changes only the bits that are in `masks`. */
VECTOR_INLINE void store_tile(const struct tile_map *map, u32 *memory, u32 place, u32x8 values, u32x8 masks) {
    u32x8 *words = tile_words(memory, place);
    if (UNLIKELY(map->is_16_bit)) {
        values <<= place_shift(place);
        masks <<= place_shift(place);
    }
    *words ^= (*words ^ values) & masks;
}

/* For ZTST_GEQUAL and ZTST_GREATER. */
VECTOR_INLINE s32x8 passes_depth_test(enum depth_test test, u32x8 z, u32x8 stored) {
    u32x8 larger = LANEWISE(max_epu32, z, stored);
    return test == ZTST_GEQUAL ? larger == z : larger != stored;
}
