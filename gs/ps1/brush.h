/* The pixel pipeline: texture, colour, dither, blend and mask, applied to one row of pixels. */
#pragma once

#include "gs/ps1/drawing.h"

enum { BRUSH_LANES = 8 };
typedef s16 brush_lanes __attribute__((vector_size(2 * BRUSH_LANES)));

/* One attribute across a group of pixels. It is split so that all arithmetic fits 16-bit lanes. */
struct brush_ramp {
    brush_lanes whole, fraction;
};

/* How one primitive paints. */
struct brush {
    struct gpu *gpu;
    /* `at` holds the attributes at `left`. `right` is exclusive, and the row is inside VRAM. */
    void (*paint)(struct brush *brush, s32 y, s32 left, s32 right, const u32 *at);
    u32 cost; /* so far */

    u32 pixel_cost;
    enum gpu_blend blend;
    bool dithered, modulated;
    brush_lanes set_mask, check_mask;
    brush_lanes page_x, first_y, u_kept, u_set, v_kept; /* the texture page and window */
    /* Attributes' changes: to the next pixel, from a group's first lane to each, and to the next group. */
    u32 steps[GPU_ATTRIBUTE_COUNT];
    struct brush_ramp ramps[GPU_ATTRIBUTE_COUNT], strides[GPU_ATTRIBUTE_COUNT];
    const u16 *probe;
};

/* Loads the palette if need be. `steps` are the attributes' changes from one pixel to the next. */
void brush_init(struct brush *brush, struct gpu *gpu, u8 command, u16 palette_place, bool may_dither,
                const u32 steps[GPU_ATTRIBUTE_COUNT]);
