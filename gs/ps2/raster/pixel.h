/* The plain pixel pipeline. It is the specification that the vector one is held to. */
#pragma once

#include "gs/ps2/memory/stores.h"
#include "gs/ps2/raster/shape.h"

enum {
    FULL_COVERAGE = 0x80,
    /* Measured: 1/Q keeps 15 bits below its first, and rounds up from 0.3 of the last. */
    RECIPROCAL_ROUNDING = 179,
    RECIPROCAL_DROPPED = 255,
    /* Sixteenths of a texel: beyond this a coordinate saturates at every mip level. */
    COORDINATE_LIMIT = 1 << 22,
};

struct fragment {
    s32 x, y;
    u32 z;
    s32 channels[CHANNEL_COUNT];
    s32 coordinates[COORDINATE_COUNT]; /* as in `struct shape_coordinates` */
    s32 exponent;
    u8 coverage;  /* under AA1 */
    bool on_edge; /* an antialiased edge, which leaves Z alone */
};

/* Where fragments go. */
struct canvas {
    const struct draw_state *state;
    u32 *memory;
    struct texel_source texels;
    struct gs_rect clip;
    const struct store_watch *watch; /* or NULL */
};

void pixel_draw(struct canvas *canvas, const struct fragment *fragment);

/* What a pixel writes to each buffer. */
struct pixel_outcome {
    u32 frame, depth;
    struct write_masks masks;
};

/* For pixels that all have the vertex's colour and Z. False if the outcome may differ from one to another. */
bool pixel_flat_outcome(const struct draw_state *state, const struct vertex *vertex,
                        struct pixel_outcome *outcome);
