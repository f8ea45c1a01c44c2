/* The plain set-up of triangles and sprites, an attribute at a time. */
#include "gs/ps2/raster/surface.h"

#include <stdlib.h>

#include "gs/ps2/raster/triangle.h"

static struct edge edge_between(const struct vertex *top, const struct vertex *bottom) {
    struct edge edge = {.x = top->x * (1ll << EDGE_FRACTION_BITS) / SUBPIXELS,
                        .first_row = ceil_pixel(top->y)};
    if (edge.first_row == ceil_pixel(bottom->y)) return edge;
    /* Rounded down by less than any true distance to a pixel, so `edge_pixel` is exact. */
    edge.step = floor_divide((bottom->x - top->x) * (1ll << EDGE_FRACTION_BITS), bottom->y - top->y);
    edge.x += (edge.step * (edge.first_row * SUBPIXELS - top->y)) >> 4;
    return edge;
}

static struct edge vertical_edge(s32 x) {
    return (struct edge){.x = x * (1ll << EDGE_FRACTION_BITS) / SUBPIXELS};
}

/* `per_subpixel` is the slope in the value's own unit. */
static struct plane plane_through(const struct vertex *anchor, s32 value, struct gradient per_subpixel) {
    u32 dx = (u32)per_subpixel.x, dy = (u32)per_subpixel.y;
    return (struct plane){(u32)value - dx * (u32)anchor->x - dy * (u32)anchor->y, dx * SUBPIXELS,
                          dy * SUBPIXELS};
}

/* The same for a slope that is known to a finer step: one unit a pixel. */
static struct plane fine_plane_through(const struct vertex *anchor, s32 value, struct gradient per_pixel) {
    s64 lead = (per_pixel.x * anchor->x + per_pixel.y * anchor->y) >> 4;
    return (struct plane){(u32)(value - lead), (u32)per_pixel.x, (u32)per_pixel.y};
}

static void set_up_coordinates(struct surface *surface, const struct shape *shape,
                               const struct draw_state *state, const struct triangle *triangle) {
    struct shape_coordinates coordinates = shape_coordinates(shape, state);
    const struct vertex *anchor = &shape->vertices[triangle->anchor];
    double reciprocal = texture_reciprocal(triangle) / (1 << GRADIENT_BITS);
    surface->exponent = coordinates.exponent;
    for (unsigned k = 0; k < COORDINATE_COUNT; k++) {
        s64 values[3] = {coordinates.at[0][k], coordinates.at[1][k], coordinates.at[2][k]};
        s32 value = coordinates.at[triangle->anchor][k];
        surface->coordinates[k] =
            state->uses_uv
                ? fine_plane_through(anchor, value, gradient_of(triangle, values, reciprocal))
                : plane_through(anchor, value, gradient_of(triangle, values, reciprocal / SUBPIXELS));
    }
}

static void set_up_flat_colour(struct colour_walk *walk, const struct vertex *vertex) {
    static const struct colour_walk level; /* GCC copies this quicker than it clears as much */
    *walk = level;
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
        walk->start[channel] = vertex->channels[channel] << GRADIENT_BITS;
}

static s32 limit_slope(s64 slope) {
    return (s32)CLAMP(slope, -COLOUR_SLOPE_LIMIT, COLOUR_SLOPE_LIMIT);
}

static void set_up_colour(struct colour_walk *walk, const struct triangle *triangle,
                          const struct draw_state *state) {
    const struct vertex *vertices = triangle->vertices, *anchor = &vertices[triangle->anchor];
    struct colour_blocks blocks = walk->blocks = colour_blocks(triangle, state);
    for (unsigned channel = 0; channel < (state->fogged ? CHANNEL_COUNT : FOG); channel++) {
        s64 values[3] = {vertices[0].channels[channel], vertices[1].channels[channel],
                         vertices[2].channels[channel]};
        struct gradient slope = gradient_of(triangle, values, colour_reciprocal(triangle));
        s32 across = limit_slope(slope.x), down = limit_slope(slope.y);
        s32 coarse = across / COARSE_SLOPE * COARSE_SLOPE;
        walk->start[channel] += across * (blocks.exact_x * SUBPIXELS - anchor->x) / SUBPIXELS +
                                coarse * (blocks.x - blocks.exact_x);
        walk->row_slope[channel] = down;
        walk->block_step[channel] = across * (1 << blocks.width_log2) >> 3;
        walk->pixel_step[channel] = coarse >> 3;
        walk->row_step[channel] = down / COARSE_SLOPE * COARSE_SLOPE >> 3;
    }
}

static bool set_up_triangle(struct surface *surface, const struct shape *shape,
                            const struct draw_state *state) {
    const struct vertex *vertices = shape->vertices;
    struct triangle triangle;
    if (!triangle_set_up(&triangle, vertices)) return false;
    const struct vertex *top = &vertices[triangle.top], *middle = &vertices[triangle.middle],
                        *bottom = &vertices[triangle.bottom];
    surface->bounds.top = MAX(surface->bounds.top, ceil_pixel(top->y));
    surface->bounds.bottom = MIN(surface->bounds.bottom, ceil_pixel(bottom->y));
    surface->spine = edge_between(top, bottom);
    surface->upper = edge_between(top, middle);
    surface->lower = edge_between(middle, bottom);
    surface->spine_is_left = triangle.spine_is_left;

    set_up_flat_colour(&surface->colour, &vertices[triangle.anchor]);
    if (state->gouraud || state->fogged) set_up_colour(&surface->colour, &triangle, state);
    if (draw_state_uses_depth(state)) surface->depth = triangle_depth(&triangle);
    if (state->textured) set_up_coordinates(surface, shape, state, &triangle);
    return true;
}

/* S runs across and T down. Each is rounded up, so that a pixel whose exact coordinate is on a texel's
 * edge takes that texel. */
static struct plane sprite_plane(s32 from, s32 to, s32 from_position, s32 to_position, unsigned axis) {
    s64 rise = to_position > from_position ? (s64)to - from : (s64)from - to;
    s64 run = abs(to_position - from_position);
    s32 first = ceil_pixel(MIN(from_position, to_position));
    u32 step = (u32)-floor_divide(-rise * SUBPIXELS, run);
    u32 origin =
        (u32)(from - floor_divide(-rise * (first * SUBPIXELS - from_position), run)) - step * (u32)first;
    return axis ? (struct plane){origin, 0, step} : (struct plane){origin, step, 0};
}

static bool set_up_sprite(struct surface *surface, const struct shape *shape,
                          const struct draw_state *state) {
    const struct vertex *from = &shape->vertices[0], *to = &shape->vertices[1];
    if (from->x == to->x || from->y == to->y) return false;
    surface->spine = vertical_edge(MIN(from->x, to->x));
    surface->upper = surface->lower = vertical_edge(MAX(from->x, to->x));
    surface->spine_is_left = true;
    surface->depth.middle = to->z;
    set_up_flat_colour(&surface->colour, to);
    if (!state->textured) return true;

    struct shape_coordinates coordinates = shape_coordinates(shape, state);
    const s32 *first = coordinates.at[0], *last = coordinates.at[1];
    surface->exponent = coordinates.exponent;
    surface->coordinates[COORDINATE_S] =
        sprite_plane(first[COORDINATE_S], last[COORDINATE_S], from->x, to->x, 0);
    surface->coordinates[COORDINATE_T] =
        sprite_plane(first[COORDINATE_T], last[COORDINATE_T], from->y, to->y, 1);
    surface->coordinates[COORDINATE_Q].origin = (u32)last[COORDINATE_Q];
    return true;
}

bool surface_set_up(struct surface *surface, const struct shape *shape, const struct draw_state *state) {
    surface->bounds = shape->bounds;
    surface->depth = (struct depth_plane){0};
    memset(surface->coordinates, 0, sizeof surface->coordinates);
    surface->exponent = 0;
    return shape->kind == SHAPE_SPRITE ? set_up_sprite(surface, shape, state)
                                       : set_up_triangle(surface, shape, state);
}
