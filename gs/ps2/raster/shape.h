/* A primitive as the vertex queue hands it over, and the values that are interpolated across it. */
#pragma once

#include "gs/ps2/raster/draw_state.h"

enum shape_kind { SHAPE_POINT, SHAPE_LINE, SHAPE_TRIANGLE, SHAPE_SPRITE };
enum channel { RED, GREEN, BLUE, ALPHA, FOG, CHANNEL_COUNT };
enum coordinate { COORDINATE_S, COORDINATE_T, COORDINATE_Q, COORDINATE_COUNT };

enum {
    SUBPIXELS = 16,
    /* Interpolated coordinates carry this many bits below those that reach the texture unit. */
    COORDINATE_GUARD_BITS = 12,
    /* A vertex's S, T and Q are whole multiples of 2^STQ_GRID_BITS in the same unit. */
    STQ_GRID_BITS = 14,
};

/* Of the floats S, T and Q. */
enum { FLOAT_BIAS = 127, MANTISSA_BITS = 23, MANTISSA_BITS_DROPPED = 8 };

struct vertex {
    /* In sixteenths of a pixel. */
    union {
        struct {
            s32 x, y;
        };
        s32 position[2];
    };
    u32 z;
    u32 stq[COORDINATE_COUNT]; /* the bits of three floats */
    u16 uv[2];
    u8 channels[CHANNEL_COUNT];
};

struct shape {
    enum shape_kind kind;
    struct gs_rect bounds; /* the pixels it may touch, inside the scissor */
    struct vertex vertices[3];
};

/* A shape's texture coordinates in fixed point. Without their guard bits, U and V are sixteenths of a
 * texel; S, T and Q are multiples of 2^exponent. */
struct shape_coordinates {
    s32 at[3][COORDINATE_COUNT];
    s32 exponent;
};

static inline unsigned shape_vertex_count(enum shape_kind kind) {
    return kind == SHAPE_POINT ? 1 : kind == SHAPE_TRIANGLE ? 3 : 2;
}

static inline s32 ceil_pixel(s32 subpixels) {
    return (subpixels + SUBPIXELS - 1) >> 4;
}

static inline s64 floor_divide(s64 dividend, s64 divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

/* Twice the signed area, in subpixels squared. Positive when the vertices run clockwise on the screen. */
static inline s64 cross_product(const struct vertex *a, const struct vertex *b, const struct vertex *c) {
    return (s64)(b->x - a->x) * (c->y - a->y) - (s64)(c->x - a->x) * (b->y - a->y);
}

struct shape_coordinates shape_coordinates(const struct shape *shape, const struct draw_state *state);
/* The texels of level 0 that drawing it may read: never too few. */
struct gs_rect shape_texel_bounds(const struct shape *shape, const struct draw_state *state);
