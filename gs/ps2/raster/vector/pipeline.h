/* The inside of the vector pipeline. walk.c and trace.c turn shapes into tiles, and drop the pixels that
 * fail the Z test. The tiles of many shapes then go through each later stage together, in sample.c,
 * shade.c and write.c. That gives their memory time to arrive, and lets the host overlap one tile's steps
 * with the next one's. */
#pragma once

#include "gs/ps2/raster/pixel.h"
#include "gs/ps2/raster/vector/buffers.h"
#include "gs/ps2/raster/vector/vector.h"

enum {
    ENOUGH_TILES = 32, /* for a flush */
    LONGEST_RUN = 32,  /* of tiles that are added without looking whether there are enough */
    ALL_LANES = 0xff,
    EDGE_LANES_SHIFT = 8,
    CACHE_LINE = 64,
};

/* In sixteenths of a texel of level 0. */
struct positions {
    s32x8 u, v;
};

/* The four texels under each pixel, and their shares. */
struct footprint {
    s32x8 index;   /* of the upper left one */
    u32x8 weights; /* in sixteenths: a byte each for the left and right texels, a halfword for the lower */
    s32x8 to_right, to_lower; /* only where a region repeats */
};

/* Lanes that are not drawn hold any values at all. */
struct tile {
    /* A bit for each that is drawn, and from EDGE_LANES_SHIFT on, for each that is on an edge. */
    _Alignas(CACHE_LINE) u32 lanes;
    u32 corner; /* x, and y in the upper half */
    u32 frame_place, depth_place;
    struct colours colour; /* with COLOUR_FRACTION_BITS, plus COLOUR_UNDERSHOOT */
    /* Each stage's result takes the place of the last one's. */
    union {
        s32x8 coordinates[COORDINATE_COUNT];
        struct positions positions;
        struct colours texel;
        u32x8 pixels;
    };
    struct footprint footprints[2]; /* the second is on the next mip level */

    /* These are filled in only if the state needs them. */
    struct colours fog; /* as `colour`, in every channel */
    u32x8 z, coverage;
    s32x8 exponent;
    u32x8 next_level_weight;
};

/* A pair of halfwords, for U and V in sixteenths of a texel, in each lane. */
struct lane_wrap {
    s16x16 low, high, mask, fix;
};

struct sampler {
    struct lane_wrap wrap; /* in a general sampler, each lane is for a mip level */
    s32x8 level_starts, spare_start;
    s16x16 strides; /* 1 and the row's length, in turn */
    f32x8 scale_u;  /* from S / Q */
    f32x8 aspect;   /* the same for T, over `scale_u` */
    const u32 *texels;
    bool is_general; /* level and filter may differ by pixel, or a region repeats */
    bool repeats_region;
};

struct writer {
    /* The blend is (S * source + D * destination) * C + (s * source + d * destination), so that no choice
     * is left to make at a pixel. Each channel has two signed bytes: S and D, or s and d. */
    s16x16 difference_factors, addend_factors;
    struct colours dither[2];  /* for the upper and the lower half of the matrix */
    u32x8 first_passing_alpha; /* in the top byte; the passing ones follow it, and may wrap round */
    s32x8 passing_alphas;
    u32x8 frame_mask, forced_bits;
    bool mixes;     /* blends or dithers */
    bool is_simple; /* it tests nothing, and at most blends and clamps, in a format of 24 or 32 bits */
};

struct pipeline {
    u32 *memory;
    const struct draw_state *state;
    struct tile_map frame, depth;
    struct depth_rule depth_rule;
    /* Whether Z is written only by the last stage, because a test there decides it. The first stage can still
     * drop what is hidden, as the tiles that wait can only raise Z. */
    bool writes_depth_late;
    bool uses_depth, writes_depth_early;
    bool has_extras; /* tiles need `fog`, `z`, `coverage` or `exponent` */
    struct sampler sampler;
    struct writer writer;

    struct tile *next; /* the first free tile */
    /* The first is never drawn. It is full, so that a stroke finds no room in the tile before `next`. */
    struct tile tiles[1 + ENOUGH_TILES + LONGEST_RUN];
    struct layout_places places[TARGET_LAYOUTS];
};

#define EACH_TILE(each, pipeline) \
    for (struct tile *each = (pipeline)->tiles + 1, *end_ = (pipeline)->next; each < end_; each++)

ALWAYS_INLINE void flush_if_enough(struct pipeline *pipeline) {
    if (UNLIKELY(pipeline->next > pipeline->tiles + ENOUGH_TILES)) vector_flush(pipeline);
}

/* walk.c */
void walk_triangle(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);
void walk_sprite(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);

/* trace.c */
void trace_point(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);
void trace_line(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);
void trace_edges(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);

/* fill.c: draws a sprite at once, or returns false if it is not one that only clears the buffers. */
bool fill_sprite(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);

/* sample.c */
void sampler_set_up(struct sampler *sampler, const struct texture *texture, const u32 *texels);
void sample_tiles(struct pipeline *pipeline);

/* shade.c */
void shade_tiles(struct pipeline *pipeline);

/* write.c */
void writer_set_up(struct writer *writer, const struct draw_state *state);
void write_tiles(struct pipeline *pipeline);
