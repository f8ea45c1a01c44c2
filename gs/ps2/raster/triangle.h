/* The rules of triangle set-up that both pipelines use. They follow ARMSX2's console captures;
 * docs/accuracy.md says how far. Gradients are formed in doubles from exact integers, so they are the same on
 * every IEEE host. */
#pragma once

#include "gs/ps2/raster/surface.h"

enum {
    GRADIENT_BITS = 10,
    GRADIENT_SCALE = SUBPIXELS << GRADIENT_BITS,
    COARSE_SLOPE = 64, /* a sixteenth of a level, in 1/1024 */
    /* A sliver's colour slope means nothing beyond this: 256 levels in a sixteenth of a pixel. */
    COLOUR_SLOPE_LIMIT = 256 * GRADIENT_SCALE,
    COLOUR_RECIPROCAL_BITS = 8,
    DEPTH_SHORTFALL = 1 << (DEPTH_FRACTION_BITS - GRADIENT_BITS - 1),
    DEPTH_HEADROOM = 16,
};

struct triangle {
    const struct vertex *vertices;
    s64 x[2], y[2]; /* of the sides that leave the first vertex */
    s64 cross;
    unsigned top, middle, bottom; /* the spine runs from the top vertex to the bottom one */
    unsigned anchor;              /* every plane passes exactly through this vertex */
    bool spine_is_left;
};

/* The highest vertex, or the lowest when `sign` is -1. The left one wins a tie. The index rides in the low
 * bits of a key, since the host cannot predict branches on this. */
ALWAYS_INLINE unsigned extreme_vertex(const struct vertex *vertices, s64 sign) {
    s64 best = INT64_MAX;
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        s64 key = (sign * vertices[i].y * (1 << 20) + vertices[i].x) * 4 + i;
        best = MIN(best, key);
    }
    return best & 3;
}

/* False when it has no area. */
ALWAYS_INLINE bool triangle_set_up(struct triangle *triangle, const struct vertex *vertices) {
    *triangle = (struct triangle){.vertices = vertices,
                                  .x = {vertices[1].x - vertices[0].x, vertices[2].x - vertices[0].x},
                                  .y = {vertices[1].y - vertices[0].y, vertices[2].y - vertices[0].y},
                                  .cross = cross_product(&vertices[0], &vertices[1], &vertices[2]),
                                  .top = extreme_vertex(vertices, 1),
                                  .bottom = extreme_vertex(vertices, -1)};
    if (triangle->cross == 0) return false;
    triangle->middle = 3 - triangle->top - triangle->bottom;
    const struct vertex *top = &vertices[triangle->top], *bottom = &vertices[triangle->bottom];
    triangle->spine_is_left = cross_product(top, &vertices[triangle->middle], bottom) > 0;
    /* The anchor is the end of the spine that lies furthest from the opposite side. */
    s32 outward = triangle->spine_is_left ? -1 : 1;
    triangle->anchor = (bottom->x - top->x) * outward > 0 ? triangle->bottom : triangle->top;
    return true;
}

struct gradient {
    s64 x, y;
};

/* The slopes, in steps of 2^-GRADIENT_BITS a pixel, of the plane through a value at each vertex. */
ALWAYS_INLINE struct gradient gradient_of(const struct triangle *triangle, const s64 *values,
                                          double reciprocal) {
    s64 first = values[1] - values[0], second = values[2] - values[0];
    const double scale = reciprocal * GRADIENT_SCALE, limit = 0x1p56;
    double x = (double)(first * triangle->y[1] - second * triangle->y[0]) * scale;
    double y = (double)(second * triangle->x[0] - first * triangle->x[1]) * scale;
    return (struct gradient){(s64)CLAMP(x, -limit, limit), (s64)CLAMP(y, -limit, limit)};
}

ALWAYS_INLINE double keep_top_bits(double value, unsigned count) {
    u64 pattern = load_u64(&value) & ~0ull << (53 - count);
    memcpy(&value, &pattern, sizeof value);
    return value;
}

/* Texture planes use a table of 256 reciprocals and one Newton step, which always falls a little short
 * unless the area is a power of two. */
ALWAYS_INLINE double texture_reciprocal(const struct triangle *triangle) {
    double area = (double)triangle->cross, bin = keep_top_bits(area, 9), power = keep_top_bits(area, 1);
    if (area == power) return 1 / area;
    double seed = 1 / (bin + power / 512);
    return seed * (2 - area * seed);
}

ALWAYS_INLINE double colour_reciprocal(const struct triangle *triangle) {
    return keep_top_bits(1 / (double)triangle->cross, COLOUR_RECIPROCAL_BITS);
}

/* Colours are walked away from the spine in blocks that start on an even pixel (an odd one when the walk runs
 * left). It meets the true plane two pixels into each. */
ALWAYS_INLINE struct colour_blocks colour_blocks(const struct triangle *triangle,
                                                 const struct draw_state *state) {
    const struct vertex *anchor = &triangle->vertices[triangle->anchor];
    u8 width_log2 = state->textured || state->fogged || state->antialiased ? 2 : 3;
    s32 rightward_x = ceil_pixel(anchor->x) & ~1, leftward_x = (anchor->x >> 4 | 1) - (1 << width_log2) + 1;
    s32 x = triangle->spine_is_left ? rightward_x : leftward_x;
    return (struct colour_blocks){.x = x,
                                  .exact_x = x + (triangle->spine_is_left ? 2 : (1 << width_log2) - 3),
                                  .anchor_y = anchor->y,
                                  .width_log2 = width_log2,
                                  .upward = triangle->anchor == triangle->bottom};
}

ALWAYS_INLINE struct depth_plane triangle_depth(const struct triangle *triangle) {
    const struct vertex *vertices = triangle->vertices, *anchor = &vertices[triangle->anchor];
    s64 z[3] = {vertices[0].z, vertices[1].z, vertices[2].z};
    s64 low = MIN(MIN(z[0], z[1]), z[2]), high = MAX(MAX(z[0], z[1]), z[2]);
    if (UNLIKELY(high - low > UINT32_MAX - 2 * DEPTH_HEADROOM)) {
        /* Leave the plane's rounding room to be clamped. */
        low = DEPTH_HEADROOM, high = UINT32_MAX - DEPTH_HEADROOM;
        for (unsigned i = 0; i < 3; i++) z[i] = CLAMP(z[i], low, high);
    }
    s64 middle = (low + high) / 2;
    struct gradient slope = gradient_of(triangle, z, 1 / (double)triangle->cross);
    u64 at_anchor = (u64)(z[triangle->anchor] - middle) << DEPTH_FRACTION_BITS;
    return (struct depth_plane){
        /* Measured: a Z that varies along the row runs just short of its plane. */
        .origin = at_anchor - (u64)slope.x * (u64)anchor->x - (u64)slope.y * (u64)anchor->y -
                  (slope.x ? DEPTH_SHORTFALL : 0),
        .dx = (u64)slope.x * SUBPIXELS,
        .dy = (u64)slope.y * SUBPIXELS,
        .middle = (u32)middle,
        .low = (s32)(low - middle),
        .high = (s32)(high - middle),
    };
}
