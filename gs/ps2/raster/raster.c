/* The plain rasteriser, which draws a shape a pixel at a time. */
#include "gs/ps2/raster/raster.h"

#include "gs/ps2/raster/stroke.h"
#include "gs/ps2/raster/surface.h"

static u32 depth_at(const struct depth_plane *plane, s32 x, s32 y) {
    s32 offset = (s32)(u32)(depth_plane_at(plane, x, y) >> DEPTH_FRACTION_BITS);
    return plane->middle + (u32)CLAMP(offset, plane->low, plane->high);
}

static s32 channel_at(const struct colour_walk *walk, enum channel channel, s32 x, s32 y) {
    u16 raised =
        (u16)(colour_of_row(walk, channel, y) + colour_of_column(walk, channel, x) + COLOUR_UNDERSHOOT);
    s32 level = (raised - COLOUR_UNDERSHOOT) >> COLOUR_FRACTION_BITS;
    return CLAMP(level, 0, 255);
}

static void draw_surface_pixel(struct canvas *canvas, const struct surface *surface, s32 x, s32 y) {
    struct fragment fragment = {.x = x,
                                .y = y,
                                .z = depth_at(&surface->depth, x, y),
                                .exponent = surface->exponent,
                                .coverage = FULL_COVERAGE};
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
        fragment.channels[channel] = channel_at(&surface->colour, channel, x, y);
    for (unsigned k = 0; k < COORDINATE_COUNT; k++)
        fragment.coordinates[k] = (s32)plane_at(&surface->coordinates[k], x, y);
    pixel_draw(canvas, &fragment);
}

static void draw_inside(struct canvas *canvas, const struct surface *surface) {
    struct gs_rect bounds = gs_rect_intersect(surface->bounds, canvas->clip);
    for (s32 y = bounds.top; y < bounds.bottom; y++) {
        struct span span = surface_span(surface, y);
        for (s32 x = MAX(span.left, bounds.left); x < MIN(span.right, bounds.right); x++)
            draw_surface_pixel(canvas, surface, x, y);
    }
}

static s32 crossing_at(const struct stroke *stroke, s32 distance) {
    s64 rise = (s64)stroke->minor * stroke->length + (s64)stroke->rise * distance;
    return (s32)floor_divide(rise * (CROSSING_ONE / SUBPIXELS), stroke->length);
}

static s32 value_between(s32 from, s32 to, double progress) {
    return from + (s32)((to - from) * progress);
}

static void draw_stroke(struct canvas *canvas, const struct shape *shape, struct stroke stroke,
                        enum stroke_kind kind) {
    const struct vertex *from = &shape->vertices[stroke.from], *to = &shape->vertices[stroke.to];
    struct shape_coordinates coordinates = shape_coordinates(shape, canvas->state);
    for (s32 step = stroke.first; step <= stroke.last; step++) {
        s32 distance = stroke_distance(&stroke, step);
        double progress = stroke_progress(&stroke, distance);
        struct fragment fragment = {.z = depth_between(from->z, to->z, progress),
                                    .exponent = coordinates.exponent,
                                    .on_edge = kind != STROKE_SOLID};
        for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
            fragment.channels[channel] =
                value_between(from->channels[channel], to->channels[channel], progress);
        for (unsigned k = 0; k < COORDINATE_COUNT; k++)
            fragment.coordinates[k] =
                value_between(coordinates.at[stroke.from][k], coordinates.at[stroke.to][k], progress);

        for (unsigned which = 0; which < pixels_at_a_step(kind); which++) {
            struct lit_pixel pixel = stroke_pixel(&stroke, kind, crossing_at(&stroke, distance), which);
            if (pixel.across < stroke.across.left || pixel.across >= stroke.across.right) continue;
            fragment.x = stroke.steep ? pixel.across : step;
            fragment.y = stroke.steep ? step : pixel.across;
            fragment.coverage = (u8)pixel.coverage;
            pixel_draw(canvas, &fragment);
        }
    }
}

static void draw_surface(struct canvas *canvas, const struct shape *shape) {
    struct surface surface;
    if (!surface_set_up(&surface, shape, canvas->state)) return;
    draw_inside(canvas, &surface);
    if (!canvas->state->antialiased) return;
    bool clockwise = cross_product(&shape->vertices[0], &shape->vertices[1], &shape->vertices[2]) > 0;
    for (unsigned from = 0; from < 3; from++)
        draw_stroke(canvas, shape, edge_stroke(shape, from, clockwise, canvas->clip), STROKE_EDGE);
}

void raster_shape(struct canvas *canvas, const struct shape *shape) {
    enum stroke_kind line_kind = canvas->state->antialiased ? STROKE_ANTIALIASED : STROKE_SOLID;
    if (shape->kind == SHAPE_POINT)
        draw_stroke(canvas, shape, point_stroke(shape, canvas->clip), STROKE_SOLID);
    else if (shape->kind == SHAPE_LINE)
        draw_stroke(canvas, shape, line_stroke(shape, canvas->clip), line_kind);
    else draw_surface(canvas, shape);
}
