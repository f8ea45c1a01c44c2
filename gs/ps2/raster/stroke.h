/* Points, lines and the antialiased edges of triangles, which light a pixel or two at each step along their
 * longer (major) axis. Which pixels they light follows ARMSX2's console captures; attributes are interpolated
 * exactly, which is a guess. */
#pragma once

#include <stdlib.h>

#include "gs/ps2/raster/pixel.h"

enum { CROSSING_BITS = 16, CROSSING_ONE = 1 << CROSSING_BITS, COVERAGE_SHIFT = CROSSING_BITS - 7 };

/* Multiplying by this over an integer truncates as dividing by the integer would. */
#define JUST_OVER_ONE (1 + 0x1p-50)

enum stroke_kind { STROKE_SOLID, STROKE_ANTIALIASED, STROKE_EDGE };

/* Positions are in subpixels. */
struct stroke {
    unsigned from, to;    /* vertices of the shape */
    bool steep;           /* the major axis is y */
    s32 major, minor;     /* of `from` */
    s32 length, rise;     /* along each axis; `length` is positive */
    s32 direction;        /* along the major axis */
    double reciprocal;    /* of `length` */
    s32 first, last;      /* its steps inside the clip, in rising order */
    struct span across;   /* the clip along the minor axis */
    bool inside_is_after; /* which way along the minor axis an edge's triangle lies */
};

ALWAYS_INLINE s32 nearest_pixel(s32 subpixels) {
    return (subpixels + SUBPIXELS / 2) >> 4;
}

/* Axes are chosen by index, since the host cannot predict branches on them. */
ALWAYS_INLINE struct stroke stroke_between(const struct shape *shape, unsigned from, unsigned to) {
    const s32 *a = shape->vertices[from].position, *b = shape->vertices[to].position;
    bool steep = abs(b[1] - a[1]) > abs(b[0] - a[0]);
    s32 run = b[steep] - a[steep], length = MAX(abs(run), 1);
    return (struct stroke){.from = from,
                           .to = to,
                           .steep = steep,
                           .major = a[steep],
                           .minor = a[!steep],
                           .length = length,
                           .rise = b[!steep] - a[!steep],
                           .direction = run >> 31 | 1,
                           .reciprocal = JUST_OVER_ONE / length};
}

ALWAYS_INLINE void stroke_set_steps(struct stroke *stroke, s32 first, s32 last, struct gs_rect clip) {
    const struct span limits[] = {{clip.left, clip.right}, {clip.top, clip.bottom}};
    stroke->first = MAX(first, limits[stroke->steep].left);
    stroke->last = MIN(last, limits[stroke->steep].right - 1);
    stroke->across = limits[!stroke->steep];
}

ALWAYS_INLINE struct stroke point_stroke(const struct shape *shape, struct gs_rect clip) {
    struct stroke stroke = stroke_between(shape, 0, 0);
    stroke_set_steps(&stroke, nearest_pixel(stroke.major), nearest_pixel(stroke.major), clip);
    return stroke;
}

/* A line lights a pixel when it leaves the diamond around it. This tells whether it has, at a vertex. */
ALWAYS_INLINE bool is_past_diamond(const struct stroke *stroke, const struct vertex *vertex) {
    s32 x = vertex->x - nearest_pixel(vertex->x) * SUBPIXELS,
        y = vertex->y - nearest_pixel(vertex->y) * SUBPIXELS;
    s32 along = (stroke->steep ? y : x) * stroke->direction, across = stroke->steep ? x : y;
    s32 outside = abs(x) + abs(y) - SUBPIXELS / 2;
    return along > 0 && (outside > 0 || (outside == 0 && across >= 0));
}

ALWAYS_INLINE struct stroke line_stroke(const struct shape *shape, struct gs_rect clip) {
    const struct vertex *from = &shape->vertices[0], *to = &shape->vertices[1];
    struct stroke stroke = stroke_between(shape, 0, 1);
    s32 start = nearest_pixel(stroke.major) + (is_past_diamond(&stroke, from) ? stroke.direction : 0);
    s32 end =
        nearest_pixel(to->position[stroke.steep]) - (is_past_diamond(&stroke, to) ? 0 : stroke.direction);
    if (stroke.direction > 0) stroke_set_steps(&stroke, start, end, clip);
    else stroke_set_steps(&stroke, end, start, clip);
    return stroke;
}

/* The side of a triangle that leaves the vertex `from`. */
ALWAYS_INLINE struct stroke edge_stroke(const struct shape *shape, unsigned from, bool clockwise,
                                        struct gs_rect clip) {
    struct stroke stroke = stroke_between(shape, from, from == 2 ? 0 : from + 1);
    s32 end = stroke.major + stroke.length * stroke.direction;
    stroke_set_steps(&stroke, ceil_pixel(MIN(stroke.major, end)), MAX(stroke.major, end) >> 4, clip);
    stroke.inside_is_after = clockwise == ((stroke.direction > 0) != stroke.steep);
    return stroke;
}

/* How far along the major axis a step is from `from`. */
ALWAYS_INLINE s32 stroke_distance(const struct stroke *stroke, s32 step) {
    return (step * SUBPIXELS - stroke->major) * stroke->direction;
}

/* The share of `to` in the attributes at that distance. */
ALWAYS_INLINE double stroke_progress(const struct stroke *stroke, s32 distance) {
    return CLAMP(distance, 0, stroke->length) * stroke->reciprocal;
}

ALWAYS_INLINE u32 depth_between(u32 from, u32 to, double progress) {
    return from + (u32)(s64)((double)((s64)to - from) * progress);
}

struct lit_pixel {
    s32 across; /* its place on the minor axis */
    u32 coverage;
};

ALWAYS_INLINE unsigned pixels_at_a_step(enum stroke_kind kind) {
    return kind == STROKE_ANTIALIASED ? 2 : 1;
}

/* `crossing` is where the stroke meets the step, in pixels with CROSSING_BITS of fraction, rounded down. */
ALWAYS_INLINE struct lit_pixel stroke_pixel(const struct stroke *stroke, enum stroke_kind kind, s32 crossing,
                                            unsigned which) {
    if (kind == STROKE_EDGE) {
        /* The first pixel outside. Coverage falls from full on the side to nothing one pixel away. */
        s32 outside = ((crossing + CROSSING_ONE - 1) >> CROSSING_BITS) - stroke->inside_is_after;
        return (struct lit_pixel){outside, (u32)(CROSSING_ONE - abs(crossing - outside * CROSSING_ONE)) >>
                                               COVERAGE_SHIFT};
    }
    s32 nearest = (crossing + CROSSING_ONE / 2) >> CROSSING_BITS;
    if (kind == STROKE_SOLID) return (struct lit_pixel){nearest, FULL_COVERAGE};
    /* The two pixels that it runs between share 127. */
    s32 lean = crossing - nearest * CROSSING_ONE;
    u32 share = (u32)abs(lean) >> COVERAGE_SHIFT;
    return which == 0 ? (struct lit_pixel){nearest, FULL_COVERAGE - 1 - share}
                      : (struct lit_pixel){nearest + (lean < 0 ? -1 : 1), share};
}
