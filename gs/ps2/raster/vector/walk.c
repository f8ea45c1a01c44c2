/* Cuts the inside of a triangle or a sprite into tiles, and tests their Z. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/vector/attributes.h"
#include "gs/ps2/raster/vector/outline.h"
#include "gs/ps2/raster/vector/pipeline.h"

/* Some tiles of a pair of rows. */
struct run {
    s32x8 left, right; /* the span of each lane's row */
    u32 x, end, y;
    u32 frame_row, depth_row;
};

VECTOR_INLINE u32x8 depth_lanes(const struct attributes *attributes, const u32x8 *values) {
    s32x8 offset = (s32x8)(values[PLANE_DEPTH] + (values[PLANE_DEPTH_FRACTION] >> DEPTH_FRACTION_BITS));
    return (u32x8)clamp_32(offset, attributes->depth_low, attributes->depth_high) +
           (u32x8)attributes->depth_middle;
}

VECTOR_INLINE void add_extras(struct tile *tile, const struct draw_state *state,
                              const struct attributes *attributes, u32 x, s32 y) {
    if (state->fogged) tile->fog = ramp_rows(&attributes->fog, ramp_at(&attributes->fog, x, y));
    tile->coverage = (u32x8)all_32(FULL_COVERAGE);
    tile->exponent = all_32(attributes->exponent);
}

/* Adds those of the tiles in which any pixel is visible. */
VECTOR_INLINE void walk_run(struct pipeline *restrict pipeline, const struct attributes *restrict attributes,
                            struct run run) {
    const struct planes *planes = &attributes->planes;
    u32 *memory = pipeline->memory;
    u32x8 corner = planes->origin + planes->dy * run.y + planes->dx * run.x, values[PLANE_LIMIT];
    KEEP_IN_MEMORY(corner);
    UNROLLED_FOR(k, PLANE_LIMIT) values[k] = (u32x8)attributes->offsets[k] + ((const u32 *)&corner)[k];
    u16x16 colour = ramp_at(&attributes->colour, run.x, (s32)run.y);
    s32x8 xs = LANE_X + (s32)run.x;
    struct tile *tile = pipeline->next;
    u32 x = run.x;
    do {
        s32x8 active = LANEWISE(andnot_si256, xs < run.left, xs < run.right);
        u32 depth_place = tile_place(&pipeline->depth, run.depth_row, x);
        u32x8 z = depth_lanes(attributes, values);
        if (LIKELY(pipeline->uses_depth))
            active = test_depth(&pipeline->depth_rule, &pipeline->depth, memory, depth_place, z, active,
                                pipeline->writes_depth_early, active);

        u32 lanes = lane_bits(active), frame_place = tile_place(&pipeline->frame, run.frame_row, x);
        if (LIKELY(lanes)) {
            __builtin_prefetch((u8 *)memory + frame_place);
            tile->lanes = lanes;
            tile->corner = x | run.y << 16;
            tile->frame_place = frame_place;
            tile->colour = ramp_rows(&attributes->colour, colour);
            UNROLLED_FOR(k, COORDINATE_COUNT) tile->coordinates[k] = (s32x8)values[k];
            if (UNLIKELY(pipeline->has_extras)) {
                tile->z = z;
                tile->depth_place = depth_place;
                add_extras(tile, pipeline->state, attributes, x, (s32)run.y);
            }
            tile++;
        }
        UNROLLED_FOR(k, PLANE_LIMIT) values[k] += (u32x8)attributes->steps[k];
        colour += attributes->colour.steps[x / TILE_WIDTH % 2];
        xs += TILE_WIDTH;
    } while ((x += TILE_WIDTH) < run.end);
    pipeline->next = tile;
}

/* Each of two neighbouring values in the lanes of its row. */
VECTOR_INLINE s32x8 by_row(const s32 *pair) {
    return (s32x8)_mm256_shuffle_epi32(_mm256_set1_epi64x((s64)load_u64(pair)), 0x50);
}

/* `first_row` starts a block. A long pair of rows takes several runs. */
VECTOR_TARGET __attribute__((noinline)) static void walk_spans(struct pipeline *restrict pipeline,
                                                               const struct attributes *restrict attributes,
                                                               struct spans *restrict spans, u32 first_row) {
    u32 frame_row = row_place(&pipeline->frame, first_row),
        depth_row = row_place(&pipeline->depth, first_row);
    u32 rows = spans->even_rows;
    while (rows) {
        u32 row = (u32)__builtin_ctz(rows), x = spans->first_tile[row], end = spans->end[row];
        u32 column = row * (COLUMN_SIZE / TILE_HEIGHT);
        if (UNLIKELY(end - x > LONGEST_RUN * TILE_WIDTH))
            spans->first_tile[row] = end = x + LONGEST_RUN * TILE_WIDTH;
        else rows &= rows - 1;
        walk_run(pipeline, attributes,
                 (struct run){by_row((const s32 *)&spans->left + row),
                              by_row((const s32 *)&spans->right + row), x, end, first_row + row,
                              frame_row + column, depth_row + column});
        flush_if_enough(pipeline);
    }
}

/* The Z buffer's blocks from `first_row` on, as far across as `bounds` goes. */
VECTOR_INLINE void prefetch_depth(const struct pipeline *pipeline, struct gs_rect bounds, s32 first_row) {
    if (!pipeline->uses_depth || first_row >= bounds.bottom) return;
    u32 row = row_place(&pipeline->depth, (u32)first_row);
    for (s32 x = bounds.left & -NARROW_BLOCK_WIDTH; x < bounds.right; x += NARROW_BLOCK_WIDTH) {
        const u8 *block = (const u8 *)pipeline->memory + tile_place(&pipeline->depth, row, (u32)x);
        UNROLLED_FOR(column, BLOCK_SIZE / COLUMN_SIZE) __builtin_prefetch(block + column * COLUMN_SIZE);
    }
}

VECTOR_TARGET void walk_triangle(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    struct triangle triangle;
    if (!triangle_set_up(&triangle, shape->vertices)) return;
    struct outline outline = triangle_outline(&triangle, clip);
    struct attributes attributes;
    bool has_attributes = false;
    for (s32 y = outline.bounds.top & -BLOCK_HEIGHT; y < outline.bounds.bottom; y += BLOCK_HEIGHT) {
        struct spans spans = outline_spans(&outline, y, pipeline->state->skipped_parity);
        /* Many of a detailed model's triangles fall between pixels, and need no attributes. */
        if (!spans.even_rows) continue;
        if (!has_attributes) {
            prefetch_depth(pipeline, outline.bounds, y);
            set_triangle_attributes(&attributes, &triangle, pipeline->state);
            has_attributes = true;
        }
        prefetch_depth(pipeline, outline.bounds, y + BLOCK_HEIGHT);
        walk_spans(pipeline, &attributes, &spans, (u32)y);
    }
}

VECTOR_TARGET void walk_sprite(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    struct surface surface;
    if (gs_rect_is_empty(clip) || !surface_set_up(&surface, shape, pipeline->state)) return;
    struct outline outline = rectangle_outline(clip);
    struct attributes attributes;
    set_sprite_attributes(&attributes, &surface, &shape->vertices[1], pipeline->state);
    for (s32 y = clip.top & -BLOCK_HEIGHT; y < clip.bottom; y += BLOCK_HEIGHT) {
        struct spans spans = outline_spans(&outline, y, pipeline->state->skipped_parity);
        walk_spans(pipeline, &attributes, &spans, (u32)y);
    }
}

#endif
