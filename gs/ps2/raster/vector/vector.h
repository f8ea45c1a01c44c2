/* The AVX2 pipeline, whose outcome is the plain one's. It cuts every shape into tiles of 4x2 pixels: in each
 * format that can be drawn to, they lie in 8 adjacent words. */
#pragma once

#include "gs/ps2/raster/shape.h"

struct pipeline;

bool vector_is_available(void);
/* Release it with `free`. NULL when memory runs out. */
struct pipeline *vector_create(u32 *memory);
/* For the shapes that follow. `texels` is the decoded texture. Both must last until the next flush. */
void vector_use(struct pipeline *pipeline, const struct draw_state *state, const u32 *texels);
/* Draws the part of a shape that is inside `clip`, and may leave tiles waiting. Its own pixels must lie apart
 * in memory, and no frame pixel that waits may share memory with a Z pixel. */
void vector_draw(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip);
void vector_flush(struct pipeline *pipeline);
