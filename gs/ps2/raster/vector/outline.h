/* `surface_span` for eight rows at once. */
#pragma once

#include "gs/ps2/raster/triangle.h"
#include "gs/ps2/raster/vector/lanes.h"

enum side { SPINE, UPPER_SIDE, LOWER_SIDE, SIDE_COUNT };

/* At row y, a side's first pixel to the right is origin + slope * y, cut to an integer. */
struct outline {
    f64x4 origin, slope; /* a lane for each side */
    struct gs_rect bounds;
    s32 middle_row; /* the first of the lower side */
    bool spine_is_left;
};

/* An empty span is turned inside out, so that it never widens a union. */
struct spans {
    s32x8 left, right;
    u32x8 first_tile, end; /* of the union of each pair of rows */
    u32 even_rows;         /* a bit for the first row of each pair that is not empty */
};

VECTOR_INLINE struct outline triangle_outline(const struct triangle *triangle, struct gs_rect clip) {
    /* Short of 1 by more than any rounding error, and by less than any true distance to a pixel. */
    const double rounding_up = 1 - 0x1p-21;
    const struct vertex *top = &triangle->vertices[triangle->top],
                        *middle = &triangle->vertices[triangle->middle],
                        *bottom = &triangle->vertices[triangle->bottom];
    s32x4 x = {top->x, middle->x, bottom->x}, y = {top->y, middle->y, bottom->y};
    s32x4 from_x = PICK(x, 0, 0, 1, 3), from_y = PICK(y, 0, 0, 1, 3);
    s32x4 across = PICK(x, 2, 1, 2, 3) - from_x, down = PICK(y, 2, 1, 2, 3) - from_y;
    /* A level side is on no row. It is given a height of 1. */
    f64x4 slope = to_doubles(across) / to_doubles(down - (down == 0));
    clip.top = MAX(clip.top, ceil_pixel(top->y));
    clip.bottom = MIN(clip.bottom, ceil_pixel(bottom->y));
    return (struct outline){.origin =
                                (to_doubles(from_x) - slope * to_doubles(from_y)) / SUBPIXELS + rounding_up,
                            .slope = slope,
                            .bounds = clip,
                            .middle_row = ceil_pixel(middle->y),
                            .spine_is_left = triangle->spine_is_left};
}

VECTOR_INLINE struct outline rectangle_outline(struct gs_rect rect) {
    return (struct outline){
        .origin = {rect.left, rect.right, rect.right}, .bounds = rect, .spine_is_left = true};
}

VECTOR_INLINE s32x8 side_pixels(const struct outline *outline, enum side side, f64x4 rows) {
    double origin = outline->origin[side], slope = outline->slope[side];
    return join(to_integers(rows * slope + origin), to_integers((rows + 4) * slope + origin));
}

VECTOR_INLINE s32x8 other_of_pair(s32x8 rows) {
    return (s32x8)_mm256_shuffle_epi32((__m256i)rows, _MM_SHUFFLE(2, 3, 0, 1));
}

/* `first_row` is even. */
VECTOR_INLINE struct spans outline_spans(const struct outline *outline, s32 first_row, s32 skipped_parity) {
    const struct gs_rect *bounds = &outline->bounds;
    s32x8 y = LANE_INDEX + first_row;
    f64x4 rows = to_doubles(half_of(y, 0));
    s32x8 spine = side_pixels(outline, SPINE, rows);
    s32x8 opposite = choose(y - outline->middle_row, side_pixels(outline, UPPER_SIDE, rows),
                            side_pixels(outline, LOWER_SIDE, rows));
    s32x8 spine_is_left = all_32(-outline->spine_is_left);
    s32x8 left = LANEWISE(max_epi32, choose(spine_is_left, spine, opposite), all_32(bounds->left));
    s32x8 right = LANEWISE(min_epi32, choose(spine_is_left, opposite, spine), all_32(bounds->right));
    s32x8 drawn =
        (left < right) & (y < bounds->bottom) & ~((y < bounds->top) | ((LANE_INDEX & 1) == skipped_parity));
    left = choose(drawn, left, all_32(GS_COORDINATE_LIMIT));
    right &= drawn;
    s32x8 end = LANEWISE(max_epi32, right, other_of_pair(right));
    return (struct spans){left, right, (u32x8)(LANEWISE(min_epi32, left, other_of_pair(left)) & -TILE_WIDTH),
                          (u32x8)end, lane_bits(-end) & 0x55};
}
