/* The strokes of stroke.h with a lane for each, and the pixels that they light, eight at a time. */
#pragma once

#include "gs/ps2/raster/stroke.h"
#include "gs/ps2/raster/vector/lanes.h"

/* A triangle's three edges, or a line. An antialiased line is there twice, for its nearest pixels and
 * for the others. The steps of all the strokes are numbered in one series. */
struct strokes {
    s32x4 steep, major, minor, run, rise, length, inside_is_after; /* truth is -1 */
    s32x4 first_step;                                              /* less its number in the series */
    s32x4 ends; /* of each one's part of the series; the last lane has the total */
    s32x4 from_z;
    f64x4 z_rise, reciprocal;
};

VECTOR_INLINE s32x4 choose_4(s32x4 mask, s32x4 if_set, s32x4 if_clear) {
    return (s32x4)_mm_blendv_ps((__m128)if_clear, (__m128)if_set, (__m128)mask);
}

VECTOR_INLINE s32x4 size_of(s32x4 values) {
    return (s32x4)_mm_abs_epi32((__m128i)values);
}

VECTOR_INLINE f64x4 depth_doubles(s32x4 z) {
    return to_doubles(z ^ INT32_MIN);
}

/* `stroke_between`, from each vertex to the next. */
VECTOR_INLINE void join_vertices(struct strokes *strokes, const struct vertex *a, const struct vertex *b,
                                 const struct vertex *c) {
    s32x4 x = {a->x, b->x, c->x}, y = {a->y, b->y, c->y}, z = {(s32)a->z, (s32)b->z, (s32)c->z};
    s32x4 dx = PICK(x, 1, 2, 0, 3) - x, dy = PICK(y, 1, 2, 0, 3) - y, steep = size_of(dy) > size_of(dx);
    strokes->steep = steep;
    strokes->major = choose_4(steep, y, x);
    strokes->minor = choose_4(steep, x, y);
    strokes->run = choose_4(steep, dy, dx);
    strokes->rise = choose_4(steep, dx, dy);
    strokes->length = larger_of(size_of(strokes->run), (s32x4){1, 1, 1, 1});
    strokes->reciprocal = JUST_OVER_ONE / to_doubles(strokes->length);
    strokes->from_z = z;
    strokes->z_rise = depth_doubles(PICK(z, 1, 2, 0, 3)) - depth_doubles(z);
}

VECTOR_INLINE void number_steps(struct strokes *strokes, s32x4 first, s32x4 counts) {
    s32x4 ends = counts + (s32x4)_mm_slli_si128((__m128i)counts, 4);
    strokes->ends = ends + (s32x4)_mm_slli_si128((__m128i)ends, 8);
    strokes->first_step = first - (strokes->ends - counts);
}

/* `edge_stroke`. */
VECTOR_INLINE void set_edge_strokes(struct strokes *strokes, const struct vertex *vertices, bool clockwise,
                                    struct gs_rect clip) {
    join_vertices(strokes, &vertices[0], &vertices[1], &vertices[2]);
    s32x4 limits = {clip.left, clip.top, clip.right, clip.bottom}, far = strokes->major + strokes->run;
    s32x4 first = larger_of((smaller_of(strokes->major, far) + SUBPIXELS - 1) >> 4,
                            choose_4(strokes->steep, PICK(limits, 1, 1, 1, 1), PICK(limits, 0, 0, 0, 0)));
    s32x4 end = smaller_of((larger_of(strokes->major, far) >> 4) + 1,
                           choose_4(strokes->steep, PICK(limits, 3, 3, 3, 3), PICK(limits, 2, 2, 2, 2)));
    number_steps(strokes, first, larger_of(end - first, (s32x4){0}) & (s32x4){-1, -1, -1, 0});
    strokes->inside_is_after = (strokes->run > 0) ^ strokes->steep ^ (clockwise - 1);
}

VECTOR_INLINE void set_line_strokes(struct strokes *strokes, const struct shape *shape, enum stroke_kind kind,
                                    struct gs_rect clip) {
    struct stroke stroke = line_stroke(shape, clip);
    s32 count = MAX(stroke.last - stroke.first + 1, 0);
    join_vertices(strokes, &shape->vertices[0], &shape->vertices[1], &shape->vertices[0]);
    number_steps(strokes, (s32x4){stroke.first, stroke.first},
                 (s32x4){count, kind == STROKE_ANTIALIASED ? count : 0});
}

struct lit_pixels {
    s32x8 stroke; /* the lane of `struct strokes` that each takes its attributes from */
    s32x8 x, y, coverage;
    u32x8 z;
    f64x4 progress[2];
};

VECTOR_INLINE s32x8 of_stroke(s32x4 values, s32x8 stroke) {
    return (s32x8)_mm256_permutevar_ps((__m256)join(values, values), (__m256i)stroke);
}

VECTOR_INLINE f64x4 double_of_stroke(f64x4 values, s32x4 stroke) {
    u64x4 index = (u64x4)_mm256_cvtepu32_epi64((__m128i)(stroke * 2));
    return (f64x4)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)(index | (index + 1) << 32));
}

/* `stroke_pixel`. Returns the place on the minor axis. */
VECTOR_INLINE s32x8 light_pixels(enum stroke_kind kind, s32x8 crossing, s32x8 inside_is_after,
                                 s32x8 is_second, s32x8 *coverage) {
    s32x8 across = kind == STROKE_EDGE ? ((crossing + CROSSING_ONE - 1) >> CROSSING_BITS) + inside_is_after
                                       : (crossing + CROSSING_ONE / 2) >> CROSSING_BITS;
    s32x8 lean = crossing - across * CROSSING_ONE, gap = (s32x8)_mm256_abs_epi32((__m256i)lean);
    *coverage = kind == STROKE_EDGE ? (CROSSING_ONE - gap) >> COVERAGE_SHIFT : all_32(FULL_COVERAGE);
    if (kind != STROKE_ANTIALIASED) return across;
    *coverage = choose(is_second, gap >> COVERAGE_SHIFT, FULL_COVERAGE - 1 - (gap >> COVERAGE_SHIFT));
    return across + (is_second & (lean >> 31 | 1));
}

/* Eight steps of the series, from `first` on. */
VECTOR_INLINE void find_pixels(struct lit_pixels *pixels, const struct strokes *strokes,
                               enum stroke_kind kind, s32 first) {
    /* The offset makes a crossing positive, so that cutting rounds it down. Its fraction is more than any
     * rounding error, and less than any true distance to the next integer. */
    const s32 offset = 1 << 30, scale = CROSSING_ONE / SUBPIXELS;
    s32x8 number = LANE_INDEX + first, is_second = number >= strokes->ends[0];
    s32x8 part = -is_second - (number >= strokes->ends[1]), stroke = kind == STROKE_EDGE ? part : all_32(0);
    s32x8 step = number + of_stroke(strokes->first_step, part);
    s32x8 distance = LANEWISE(sign_epi32, step * SUBPIXELS - of_stroke(strokes->major, stroke),
                              of_stroke(strokes->run | 1, stroke));
    s32x8 inner =
        kind == STROKE_EDGE ? distance : clamp_32(distance, all_32(0), of_stroke(strokes->length, stroke));
    s32x8 rise = of_stroke(strokes->rise * scale, stroke);
    s32x4 rises[2], z_rises[2];
    UNROLLED_FOR(half, 2) {
        f64x4 reciprocal = double_of_stroke(strokes->reciprocal, half_of(stroke, half));
        f64x4 share = to_doubles(half_of(distance, half)) * reciprocal;
        f64x4 progress = pixels->progress[half] = to_doubles(half_of(inner, half)) * reciprocal;
        rises[half] = to_integers(share * to_doubles(half_of(rise, half)) + (offset + 0x1p-18));
        z_rises[half] =
            low_words(whole_part(progress * double_of_stroke(strokes->z_rise, half_of(stroke, half))));
    }
    s32x8 crossing = join(rises[0], rises[1]) + of_stroke(strokes->minor * scale - offset, stroke);
    s32x8 across = light_pixels(kind, crossing, of_stroke(strokes->inside_is_after, stroke), is_second,
                                &pixels->coverage);
    s32x8 steep = of_stroke(strokes->steep, stroke);
    pixels->stroke = stroke;
    pixels->x = choose(steep, across, step);
    pixels->y = choose(steep, step, across);
    pixels->z = (u32x8)of_stroke(strokes->from_z, stroke) + (u32x8)join(z_rises[0], z_rises[1]);
}
