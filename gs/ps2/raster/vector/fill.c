/* Sprites that clear the buffers. Every pixel gets the same value, so whole blocks are filled at once. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/vector/pipeline.h"

VECTOR_INLINE void fill_blocks(u32 *memory, const struct tile_map *map, struct gs_rect rect, u32 value,
                               u32 mask) {
    if (!mask) return;
    u32 width = map->is_16_bit ? WIDE_BLOCK_WIDTH : NARROW_BLOCK_WIDTH, repeat = map->is_16_bit ? 0x10001 : 1;
    u32x8 kept = (u32x8)all_32((s32) ~(mask * repeat)), set = (u32x8)all_32((s32)((value & mask) * repeat));
    for (u32 y = (u32)rect.top; y < (u32)rect.bottom; y += BLOCK_HEIGHT) {
        u32 row = row_place(map, y);
        for (u32 x = (u32)rect.left; x < (u32)rect.right; x += width) {
            u32x8 *block = tile_words(memory, tile_place(map, row, x));
            UNROLLED_FOR(i, BLOCK_SIZE / sizeof *block) block[i] = (block[i] & kept) | set;
        }
    }
}

VECTOR_TARGET bool fill_sprite(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    struct gs_rect blocks = {(s32)align_up((u32)clip.left, WIDE_BLOCK_WIDTH),
                             (s32)align_up((u32)clip.top, BLOCK_HEIGHT), clip.right & -WIDE_BLOCK_WIDTH,
                             clip.bottom & -BLOCK_HEIGHT};
    struct pixel_outcome outcome;
    if (gs_rect_is_empty(blocks) || !pixel_flat_outcome(pipeline->state, &shape->vertices[1], &outcome))
        return false;
    vector_flush(pipeline);
    fill_blocks(pipeline->memory, &pipeline->frame, blocks, outcome.frame, outcome.masks.frame);
    fill_blocks(pipeline->memory, &pipeline->depth, blocks, outcome.depth, outcome.masks.depth);

    const struct gs_rect borders[] = {{clip.left, clip.top, clip.right, blocks.top},
                                      {clip.left, blocks.top, blocks.left, blocks.bottom},
                                      {blocks.right, blocks.top, clip.right, blocks.bottom},
                                      {clip.left, blocks.bottom, clip.right, clip.bottom}};
    for (unsigned i = 0; i < COUNT_OF(borders); i++) walk_sprite(pipeline, shape, borders[i]);
    return true;
}

#endif
