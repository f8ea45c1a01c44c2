/* A triangle or sprite after set-up: which pixels it covers, and each attribute at any of them. */
#pragma once

#include "gs/ps2/raster/shape.h"

enum {
    EDGE_FRACTION_BITS = 36,
    COLOUR_FRACTION_BITS = 7,
    DEPTH_FRACTION_BITS = 14,
    /* Colours are interpolated modulo 512, as 128 below black to 128 above white. */
    COLOUR_UNDERSHOOT = 128 << COLOUR_FRACTION_BITS,
};

/* Its x, in pixels, at `first_row` and from one row to the next. */
struct edge {
    s64 x, step;
    s32 first_row;
};

/* Wraps, which does no harm at pixels inside the shape. */
struct plane {
    u32 origin, dx, dy;
};

/* Z less `middle`, so that it fits 32 signed bits, held to [low, high]. */
struct depth_plane {
    u64 origin, dx, dy;
    u32 middle;
    s32 low, high;
};

/* Measured: the GS steps a colour exactly only from one block of pixels to the next, and from one pair
 * of rows to the next. Within them it uses a coarser slope. */
struct colour_blocks {
    s32 x;       /* where the first one starts */
    s32 exact_x; /* the pixel of it that lies on the true plane */
    s32 anchor_y;
    u8 width_log2;
    bool upward; /* a pair's odd row is its exact one */
};

struct colour_walk {
    struct colour_blocks blocks;
    s32 start[CHANNEL_COUNT];     /* in 1/1024, on the anchor's row, at the first block's first pixel */
    s32 row_slope[CHANNEL_COUNT]; /* in 1/1024 */
    s32 block_step[CHANNEL_COUNT], pixel_step[CHANNEL_COUNT], row_step[CHANNEL_COUNT]; /* in 1/128 */
};

struct surface {
    struct gs_rect bounds;
    struct edge spine, upper, lower; /* the spine is one whole side; the others make the opposite side */
    bool spine_is_left;
    struct depth_plane depth;
    struct colour_walk colour;
    struct plane coordinates[COORDINATE_COUNT];
    s32 exponent;
};

/* False when the shape has no area. */
bool surface_set_up(struct surface *surface, const struct shape *shape, const struct draw_state *state);

static inline s32 edge_pixel(const struct edge *edge, s32 y) {
    return (s32)((edge->x + edge->step * (y - edge->first_row) + (1ll << EDGE_FRACTION_BITS) - 1) >>
                 EDGE_FRACTION_BITS);
}

/* Pixels are sampled at whole coordinates; left and top sides are inside, right and bottom ones outside. */
static inline struct span surface_span(const struct surface *surface, s32 y) {
    s32 spine = edge_pixel(&surface->spine, y);
    s32 side = edge_pixel(y < surface->lower.first_row ? &surface->upper : &surface->lower, y);
    s32 left = surface->spine_is_left ? spine : side, right = surface->spine_is_left ? side : spine;
    return (struct span){MAX(left, surface->bounds.left), MIN(right, surface->bounds.right)};
}

static inline u32 plane_at(const struct plane *plane, s32 x, s32 y) {
    return plane->origin + plane->dx * (u32)x + plane->dy * (u32)y;
}

static inline u64 depth_plane_at(const struct depth_plane *plane, s32 x, s32 y) {
    return plane->origin + plane->dx * (u64)x + plane->dy * (u64)y;
}

/* A channel's value, in 1/128 and modulo 2^16, is the sum of these two parts. */
static inline u16 colour_of_row(const struct colour_walk *walk, enum channel channel, s32 y) {
    s32 exact_row = walk->blocks.upward ? y | 1 : y & ~1;
    s64 rise = (s64)walk->row_slope[channel] * (exact_row * SUBPIXELS - walk->blocks.anchor_y) / SUBPIXELS;
    return (u16)(((walk->start[channel] + rise) >> 3) + (y - exact_row) * walk->row_step[channel]);
}

static inline u16 colour_of_column(const struct colour_walk *walk, enum channel channel, s32 x) {
    s32 distance = x - walk->blocks.x;
    s32 blocks = distance >> walk->blocks.width_log2,
        pixels = distance & ((1 << walk->blocks.width_log2) - 1);
    return (u16)((u32)blocks * (u32)walk->block_step[channel] + (u32)pixels * (u32)walk->pixel_step[channel]);
}
