/* Cuts the inside of a triangle or a sprite into tiles, and tests their Z. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/vector/attributes.h"
#include "gs/ps2/raster/vector/outline.h"
#include "gs/ps2/raster/vector/pipeline.h"

/* A pair of rows. A lane is inside at the tile whose corner is at x if left <= x < right. */
struct strip {
    s32x8 left, right;
    s32 y;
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

/* The tiles from `x` up to `end`, for which the pipeline has room. */
VECTOR_INLINE void walk_tiles(struct pipeline *restrict pipeline, const struct attributes *restrict attributes,
                              const struct strip *strip, u32 x, u32 end) {
    const struct draw_state *state = pipeline->state;
    const struct planes *planes = &attributes->planes;
    u32 *memory = pipeline->memory, y = (u32)strip->y;
    u32 frame_row = row_place(&pipeline->frame, y), depth_row = row_place(&pipeline->depth, y);
    u32x8 corner = planes->origin + planes->dy * y + planes->dx * x, values[PLANE_LIMIT];
    UNROLLED_FOR(k, PLANE_LIMIT) values[k] = (u32x8)attributes->offsets[k] + corner[k];
    u16x16 colour = ramp_at(&attributes->colour, x, strip->y);
    s32x8 xs = all_32((s32)x);
    struct tile *tile = pipeline->next;
    for (; x < end; x += TILE_WIDTH) {
        s32x8 active = ~(xs < strip->left) & (xs < strip->right);
        u32 depth_place = tile_place(&pipeline->depth, depth_row, x);
        u32x8 z = depth_lanes(attributes, values);
        if (state->depth_test != ZTST_ALWAYS)
            active &= passes_depth_test(state->depth_test, z, load_tile(&pipeline->depth, memory, depth_place));
        if (draw_state_writes_depth(state) && !pipeline->writes_depth_late)
            store_tile(&pipeline->depth, memory, depth_place, z, (u32x8)active & pipeline->depth.pixel_mask);

        u32 lanes = lane_bits(active), frame_place = tile_place(&pipeline->frame, frame_row, x);
        if (lanes) {
            __builtin_prefetch((u8 *)memory + frame_place);
            tile->lanes = lanes;
            tile->corner = x | y << 16;
            tile->frame_place = frame_place;
            tile->colour = ramp_rows(&attributes->colour, colour);
            UNROLLED_FOR(k, COORDINATE_COUNT) tile->coordinates[k] = (s32x8)values[k];
            if (pipeline->has_extras) {
                tile->z = z;
                tile->depth_place = depth_place;
                add_extras(tile, state, attributes, x, strip->y);
            }
            tile++;
        }
        UNROLLED_FOR(k, PLANE_LIMIT) values[k] += (u32x8)attributes->steps[k];
        colour += attributes->colour.steps[x / TILE_WIDTH % 2];
        xs += TILE_WIDTH;
    }
    pipeline->next = tile;
}

/* Each of two neighbouring values in the lanes of its row. */
VECTOR_INLINE s32x8 by_row(const s32 *pair) {
    return (s32x8)_mm256_shuffle_epi32(_mm256_set1_epi64x((s64)load_u64(pair)), 0x50);
}

VECTOR_TARGET __attribute__((noinline)) static void walk_spans(struct pipeline *restrict pipeline, const struct attributes *restrict attributes,
                              const struct spans *restrict spans, s32 first_row, s32 end_row) {
    const s32 *left = (const s32 *)&spans->left, *right = (const s32 *)&spans->right;
    for (s32 y = first_row; y < end_row; y += TILE_HEIGHT, left += TILE_HEIGHT, right += TILE_HEIGHT) {
        u32 x = (u32)MIN(left[0], left[1]) & -(u32)TILE_WIDTH, end = (u32)MAX(right[0], right[1]);
        while (x < end) {
            if (free_tiles(pipeline) == 0) vector_flush(pipeline);
            struct strip strip = {by_row(left) - LANE_X, by_row(right) - LANE_X, y};
            u32 stop = MIN(end, x + TILE_WIDTH * (u32)free_tiles(pipeline));
            walk_tiles(pipeline, attributes, &strip, x, stop);
            x = stop;
        }
    }
}

VECTOR_TARGET void walk_triangle(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    struct triangle triangle;
    if (!triangle_set_up(&triangle, shape->vertices)) return;
    struct outline outline = triangle_outline(&triangle, clip);
    struct attributes attributes;
    bool has_attributes = false;
    for (s32 y = outline.bounds.top & -TILE_HEIGHT; y < outline.bounds.bottom; y += SPAN_ROWS) {
        struct spans spans = outline_spans(&outline, y, pipeline->state->skipped_parity);
        /* Many of a detailed model's triangles fall between pixels, and need no attributes. */
        if (!lane_bits(spans.right > 0)) continue;
        if (!has_attributes) set_triangle_attributes(&attributes, &triangle, pipeline->state);
        has_attributes = true;
        walk_spans(pipeline, &attributes, &spans, y, MIN(y + SPAN_ROWS, outline.bounds.bottom));
    }
}

VECTOR_TARGET void walk_sprite(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    struct surface surface;
    if (gs_rect_is_empty(clip) || !surface_set_up(&surface, shape, pipeline->state)) return;
    struct outline outline = rectangle_outline(clip);
    struct attributes attributes;
    set_sprite_attributes(&attributes, &surface, &shape->vertices[1], pipeline->state);
    for (s32 y = clip.top & -TILE_HEIGHT; y < clip.bottom; y += SPAN_ROWS) {
        struct spans spans = outline_spans(&outline, y, pipeline->state->skipped_parity);
        walk_spans(pipeline, &attributes, &spans, y, MIN(y + SPAN_ROWS, clip.bottom));
    }
}

#endif
