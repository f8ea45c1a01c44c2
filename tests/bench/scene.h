/* Perspective-correct, bilinear, modulated, blended and Z-tested triangles, and two ways to draw them. */
#pragma once

#include "src/base/host.h"

enum {
    SCENE_WIDTH = 640,
    SCENE_HEIGHT = 448,
    SCENE_TEXTURE_LOG2 = 8,
    SCENE_TEXTURE_SIZE = 1 << SCENE_TEXTURE_LOG2
};
enum { SCENE_DEPTH_BITS = 24 };

struct scene_vertex {
    float x, y; /* in pixels, on the GS's grid of sixteenths */
    u32 z;
    float s, t, q;
    u8 rgba[4]; /* 0x80 is 1.0 */
};

struct scene {
    ARRAY(struct scene_vertex) vertices;
    double pixels;
    u32 texels[SCENE_TEXTURE_SIZE * SCENE_TEXTURE_SIZE]; /* opaque */
};

/* `count` triangles of `area` pixels each, anywhere on the screen. NULL without memory. */
struct scene *scene_create(unsigned count, double area);
void scene_destroy(struct scene *scene);

/* Each `draw` clears the screen, draws the scene and waits for it. `read` gives RGBA, top row first. */
struct gs_painter;
struct gs_painter *gs_painter_create(const struct scene *scene, struct settings settings);
void gs_painter_draw(struct gs_painter *painter);
void gs_painter_read(struct gs_painter *painter, u32 *pixels);
void gs_painter_destroy(struct gs_painter *painter);

/* Mesa fixes its thread count when the first of these is made. NULL unless the renderer is llvmpipe. */
struct mesa_painter;
struct mesa_painter *mesa_painter_create(const struct scene *scene, unsigned threads);
void mesa_painter_draw(struct mesa_painter *painter);
void mesa_painter_read(struct mesa_painter *painter, u32 *pixels);
void mesa_painter_destroy(struct mesa_painter *painter);
