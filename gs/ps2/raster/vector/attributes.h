/* The set-up of surface.c with a lane for each attribute, and their values over a tile. */
#pragma once

#include "gs/ps2/raster/triangle.h"
#include "gs/ps2/raster/vector/vertices.h"

/* The lanes of `struct planes`: S, T and Q, a spare one, and Z. Z is two planes, of its whole part and of its
 * fraction. The fraction is never carried until a pixel needs it, and cannot overflow on any screen. */
enum { PLANE_DEPTH = COORDINATE_COUNT + 1, PLANE_DEPTH_FRACTION, PLANE_LIMIT };

/* A lane for each `struct plane`. */
struct planes {
    u32x8 origin, dx, dy;
};

/* Colours repeat their pattern of coarse and exact steps after this many pixels. */
enum { RAMP_PERIOD = 2 * TILE_WIDTH };

/* `struct colour_walk` for four channels. Vectors of words hold them twice. */
struct ramp {
    s32x8 start, row_slope;
    u16x16 period_step;
    u16x16 offsets[2]; /* over the even row of a period's left tile, and of its right one */
    u16x16 steps[2];   /* from each of those to the next */
    u16x16 to_odd_row;
    s32 first_distance; /* in subpixels, from the anchor to the exact one of rows 0 and 1 */
};

struct attributes {
    struct planes planes;
    s32x8 offsets[PLANE_LIMIT], steps[PLANE_LIMIT]; /* over a tile, and from one to the next */
    s32x8 depth_low, depth_high, depth_middle;
    struct ramp colour, fog;
    s32 exponent;
};

/* The low halfword of each channel, for four pixels. */
VECTOR_INLINE u16x16 channel_halfwords(s32x8 channels) {
    const u64 order = 0x0d0c090805040100;
    return (u16x16)LANEWISE(shuffle_epi8, channels, ((u64x4){order, order, order, order}));
}

VECTOR_INLINE void set_flat_ramp(struct ramp *ramp, s32x4 levels) {
    const u16x16 level = (u16x16)all_16(COLOUR_UNDERSHOOT);
    *ramp = (struct ramp){.start = join(levels, levels) << GRADIENT_BITS, .offsets = {level, level}};
}

VECTOR_INLINE s32x8 colour_slope(f64x4 slope) {
    slope = _mm256_max_pd(slope, _mm256_set1_pd(-COLOUR_SLOPE_LIMIT));
    s32x4 limited = to_integers(_mm256_min_pd(slope, _mm256_set1_pd(COLOUR_SLOPE_LIMIT)));
    return join(limited, limited);
}

struct gradients {
    f64x4 x, y;
};

/* `gradient_of`, before it is cut to integers. Only the last multiplication rounds. */
VECTOR_INLINE struct gradients gradients_of(const struct triangle *triangle, const s32x4 *values,
                                            double scale) {
    f64x4 first = to_doubles(values[1] - values[0]), second = to_doubles(values[2] - values[0]);
    return (struct gradients){(first * (double)triangle->y[1] - second * (double)triangle->y[0]) * scale,
                              (second * (double)triangle->x[0] - first * (double)triangle->x[1]) * scale};
}

VECTOR_INLINE void set_ramp(struct ramp *ramp, const struct triangle *triangle,
                            const struct draw_state *state, const s32x4 *levels) {
    struct colour_blocks blocks = colour_blocks(triangle, state);
    struct gradients slope = gradients_of(triangle, levels, colour_reciprocal(triangle) * GRADIENT_SCALE);
    s32x8 across = colour_slope(slope.x), down = colour_slope(slope.y);
    s32x8 coarse = across / COARSE_SLOPE * COARSE_SLOPE;
    s32 lead = blocks.exact_x * SUBPIXELS - triangle->vertices[triangle->anchor].x;
    ramp->start = (join(levels[triangle->anchor], levels[triangle->anchor]) << GRADIENT_BITS) +
                  across * lead / SUBPIXELS + coarse * (blocks.x - blocks.exact_x);
    ramp->row_slope = down;
    ramp->first_distance = blocks.upward * SUBPIXELS - blocks.anchor_y;
    ramp->to_odd_row = channel_halfwords(down / COARSE_SLOPE * COARSE_SLOPE >> 3);

    u16x16 block_step = channel_halfwords(across >> (3 - blocks.width_log2));
    u16x16 pixel_step = channel_halfwords(coarse >> 3);
    u16x16 base = (u16)COLOUR_UNDERSHOOT - (ramp->to_odd_row & (u16)-blocks.upward);
    UNROLLED_FOR(tile, 2) {
        s16x16 distance = COLOUR_X + (s16)(tile * TILE_WIDTH) - (s16)blocks.x;
        ramp->offsets[tile] = base + (u16x16)(distance >> blocks.width_log2) * block_step +
                              (u16x16)(distance & (s16)((1 << blocks.width_log2) - 1)) * pixel_step;
    }
    ramp->period_step = block_step << (3 - blocks.width_log2);
    ramp->steps[0] = ramp->offsets[1] - ramp->offsets[0];
    ramp->steps[1] = ramp->period_step - ramp->steps[0];
}

/* `colour_of_row` plus `colour_of_column` over a tile's even row. The product may overflow, but only its low
 * bits and its sign matter. */
VECTOR_INLINE u16x16 ramp_at(const struct ramp *ramp, u32 x, s32 y) {
    s32x8 distance = all_32(y * SUBPIXELS + ramp->first_distance);
    u32x8 toward_zero = (u32x8)(((ramp->row_slope ^ distance) >> 31) & (SUBPIXELS - 1));
    u32x8 rise = ((u32x8)ramp->row_slope * (u32x8)distance + toward_zero) / SUBPIXELS;
    return channel_halfwords((s32x8)(((u32x8)ramp->start + rise) >> 3)) +
           ramp->period_step * (u16)(x / RAMP_PERIOD) + ramp->offsets[x / TILE_WIDTH % 2];
}

VECTOR_INLINE struct colours ramp_rows(const struct ramp *ramp, u16x16 even_row) {
    return (struct colours){{(s16x16)even_row, (s16x16)(even_row + ramp->to_odd_row)}};
}

/* The first four lanes of `struct planes`. */
struct coordinate_planes {
    u32x4 origin, dx, dy;
};

/* Bits 0 to 31 of each slope once cut to an integer, and bits 4 to 35. It is below 2^51. */
struct slope_bits {
    u32x4 per_pixel, per_subpixel;
};

VECTOR_INLINE struct slope_bits slope_bits(f64x4 slope, unsigned shift) {
    u64x4 whole = whole_part(slope) << shift;
    return (struct slope_bits){(u32x4)low_words(whole), (u32x4)low_words(whole / SUBPIXELS)};
}

/* A slope of S, T or Q is whole for a subpixel, and one of U or V for a pixel. */
VECTOR_INLINE struct coordinate_planes coordinate_planes(const struct triangle *triangle, const s32x4 *values,
                                                         bool uses_uv) {
    struct gradients slope =
        gradients_of(triangle, values, texture_reciprocal(triangle) * (uses_uv ? SUBPIXELS : 1));
    struct slope_bits dx = slope_bits(slope.x, uses_uv ? 0 : 4), dy = slope_bits(slope.y, uses_uv ? 0 : 4);
    u32 x = (u32)triangle->vertices[triangle->anchor].x, y = (u32)triangle->vertices[triangle->anchor].y;
    u32x4 lead = dx.per_subpixel * x + dy.per_subpixel * y;
    if (uses_uv) lead += (u32x4)((s32x4)(dx.per_pixel % SUBPIXELS * x + dy.per_pixel % SUBPIXELS * y) >> 4);
    return (struct coordinate_planes){(u32x4)values[triangle->anchor] - lead, dx.per_pixel, dy.per_pixel};
}

VECTOR_INLINE u32x8 plane_lanes(u32x4 coordinates, u64 depth) {
    u64 halves = (u32)(depth >> DEPTH_FRACTION_BITS) | (u64)bits(depth, 0, DEPTH_FRACTION_BITS) << 32;
    return (u32x8)join((s32x4)coordinates, (s32x4)_mm_cvtsi64_si128((s64)halves));
}

/* `limit` is the largest Z that the buffer holds. */
VECTOR_INLINE void set_planes(struct attributes *attributes, struct coordinate_planes coordinates,
                              struct depth_plane depth, u32 limit) {
    struct planes *planes = &attributes->planes;
    *planes = (struct planes){plane_lanes(coordinates.origin, depth.origin),
                              plane_lanes(coordinates.dx, depth.dx), plane_lanes(coordinates.dy, depth.dy)};
    UNROLLED_FOR(k, PLANE_LIMIT) {
        if (k == COORDINATE_COUNT) continue;
        u32x8 dx = (u32x8)all_32((s32)planes->dx[k]);
        attributes->offsets[k] = (s32x8)((u32x8)LANE_X * dx + ((u32x8)-LANE_Y & planes->dy[k]));
        attributes->steps[k] = (s32x8)(dx * TILE_WIDTH);
    }
    s64 room = (s64)limit - depth.middle;
    if (room < depth.low) depth = (struct depth_plane){.middle = limit}, room = 0;
    attributes->depth_low = all_32(depth.low);
    attributes->depth_high = all_32((s32)MIN(depth.high, room));
    attributes->depth_middle = all_32((s32)depth.middle);
}

VECTOR_INLINE void set_triangle_attributes(struct attributes *attributes, const struct triangle *triangle,
                                           const struct draw_state *state) {
    const struct vertex *vertices = triangle->vertices;
    s32x4 levels[3];
    UNROLLED_FOR(i, 3) levels[i] = vertex_colour(&vertices[i]);
    if (state->gouraud) set_ramp(&attributes->colour, triangle, state, levels);
    else set_flat_ramp(&attributes->colour, levels[0]);
    if (state->fogged) {
        UNROLLED_FOR(i, 3) levels[i] = (s32x4)_mm_set1_epi32(vertices[i].channels[FOG]);
        set_ramp(&attributes->fog, triangle, state, levels);
    }

    struct coordinate_planes planes = {0};
    attributes->exponent = 0;
    if (state->textured) {
        struct vertex_coordinates coordinates;
        find_coordinates(&coordinates, vertices, 3, state);
        planes = coordinate_planes(triangle, coordinates.at, state->uses_uv);
        attributes->exponent = coordinates.exponent;
    }
    set_planes(attributes, planes, triangle_depth(triangle), gs_pixel_mask(&state->depth));
}

VECTOR_INLINE void set_sprite_attributes(struct attributes *attributes, const struct surface *surface,
                                         const struct vertex *vertex, const struct draw_state *state) {
    const struct plane *s = &surface->coordinates[COORDINATE_S], *t = &surface->coordinates[COORDINATE_T];
    struct coordinate_planes planes = {
        {s->origin, t->origin, surface->coordinates[COORDINATE_Q].origin}, {s->dx}, {0, t->dy}};
    set_flat_ramp(&attributes->colour, vertex_colour(vertex));
    if (state->fogged) set_flat_ramp(&attributes->fog, (s32x4)_mm_set1_epi32(vertex->channels[FOG]));
    attributes->exponent = surface->exponent;
    set_planes(attributes, planes, surface->depth, gs_pixel_mask(&state->depth));
}
