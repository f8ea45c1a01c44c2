/* Tests the Z of the pixels of points, lines and antialiased edges, and puts those that pass into tiles. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/surface.h"
#include "gs/ps2/raster/vector/pipeline.h"
#include "gs/ps2/raster/vector/strokes.h"
#include "gs/ps2/raster/vector/vertices.h"

enum { ROUND_PIXELS = LONGEST_RUN, ROUND_VECTORS = ROUND_PIXELS / TILE_PIXELS, FOG_LANE = COORDINATE_COUNT };

/* What is interpolated along a stroke: S, T, Q and fog, and then R, G, B and A. */
struct course {
    s32x4 from[2];
    f64x4 rise[2];
};

struct courses {
    struct course of[3];
    s32 exponent;
};

/* Pixels are all tested before any is added, so that no test waits for a branch on the last one. */
struct round {
    u32 visible;
    _Alignas(sizeof(u32x8)) u32 corner[ROUND_PIXELS], lane[ROUND_PIXELS], frame_place[ROUND_PIXELS],
        depth_place[ROUND_PIXELS], z[ROUND_PIXELS], coverage[ROUND_PIXELS], stroke[ROUND_PIXELS];
    _Alignas(sizeof(f64x4)) double progress[ROUND_PIXELS];
};

/* From each of the first `count` vertices to the next. */
VECTOR_INLINE void find_courses(struct courses *courses, const struct vertex *vertices, unsigned count,
                                const struct draw_state *state) {
    struct vertex_coordinates coordinates = {0};
    if (state->textured) find_coordinates(&coordinates, vertices, count, state);
    UNROLLED_FOR(i, 3) {
        const struct vertex *vertex = &vertices[MIN(i, count - 1)];
        coordinates.at[i][FOG_LANE] = vertex->channels[FOG];
        courses->of[i].from[0] = coordinates.at[i];
        courses->of[i].from[1] = vertex_colour(vertex);
    }
    UNROLLED_FOR(i, 3)
        UNROLLED_FOR(half, 2)
            courses->of[i].rise[half] =
                to_doubles(courses->of[(i + 1) % 3].from[half] - courses->of[i].from[half]);
    courses->exponent = coordinates.exponent;
}

VECTOR_INLINE void keep(u32 *array, unsigned vector, s32x8 values) {
    ((s32x8 *)(void *)array)[vector] = values;
}

/* `count` is how many of the pixels exist. */
VECTOR_INLINE void test_pixels(const struct pipeline *pipeline, const struct lit_pixels *pixels, s32 count,
                               struct gs_rect clip, struct round *round, unsigned vector) {
    s32x8 x = pixels->x, y = pixels->y, lane = (x & 1) | (y & 1) << 1 | (x & 2) << 1;
    s32x8 outside = (x - clip.left) | (clip.right - 1 - x) | (y - clip.top) | (clip.bottom - 1 - y) |
                    (count - 1 - LANE_INDEX) | ((y & 1) == pipeline->state->skipped_parity);
    s32x8 depth_place = tile_places(&pipeline->depth, x, y);
    u32x8 z = LANEWISE(min_epu32, pixels->z, pipeline->depth.pixel_mask);
    if (pipeline->state->depth_test != ZTST_ALWAYS) {
        /* Pixels outside the clip may belong to another thread. */
        u32x8 words = (u32x8)_mm256_mask_i32gather_epi32(
            _mm256_setzero_si256(), (const int *)pipeline->memory, (__m256i)((depth_place >> 2) + lane),
            (__m256i)~outside, sizeof(u32));
        outside |= ~passes_depth_test(&pipeline->depth_rule, z,
                                      words >> (depth_place & 3) * 8 & pipeline->depth.pixel_mask);
    }
    round->visible |= (lane_bits(outside) ^ ALL_LANES) << vector * TILE_PIXELS;
    keep(round->corner, vector, (x & -TILE_WIDTH) | (s32x8)((u32x8)(y & -TILE_HEIGHT) << 16));
    keep(round->lane, vector, lane);
    keep(round->frame_place, vector, tile_places(&pipeline->frame, x, y));
    keep(round->depth_place, vector, depth_place);
    keep(round->z, vector, (s32x8)z);
    keep(round->coverage, vector, pixels->coverage);
    keep(round->stroke, vector, pixels->stroke);
    UNROLLED_FOR(half, 2) ((f64x4 *)(void *)round->progress)[2 * vector + half] = pixels->progress[half];
}

/* The last tile, with copies of its fields that the host can keep in registers. */
struct open_tile {
    struct tile *tile;
    u32 corner, lanes;
};

/* Opens a new tile unless the lane is a free one of the last. The host cannot predict which. */
ALWAYS_INLINE struct tile *take_lane(struct open_tile *open, u32 corner, u32 lane_flags) {
    u32 is_new = ((open->corner ^ corner) | (open->lanes & lane_flags)) != 0;
    open->tile += is_new;
    open->tile->lanes = open->lanes = (open->lanes & (is_new - 1)) | lane_flags;
    open->tile->corner = open->corner = corner;
    return open->tile;
}

VECTOR_INLINE void set_levels(struct colours *colours, unsigned lane, s32x4 levels) {
    static const u8 positions[TILE_PIXELS] = {0, 1, 4, 5, 2, 3, 6, 7};
    s32x4 raised = (levels << COLOUR_FRACTION_BITS) + COLOUR_UNDERSHOOT;
    _mm_storeu_si64((u64 *)colours + positions[lane], _mm_packus_epi32((__m128i)raised, (__m128i)raised));
}

VECTOR_INLINE void add_pixel(struct pipeline *pipeline, struct open_tile *open, const struct courses *courses,
                             const struct round *round, unsigned i, bool on_edge) {
    const struct course *course = &courses->of[round->stroke[i]];
    unsigned lane = round->lane[i];
    struct tile *tile = take_lane(open, round->corner[i], (1u | (u32)on_edge << EDGE_LANES_SHIFT) << lane);
    s32x4 values[2];
    UNROLLED_FOR(half, 2)
        values[half] = course->from[half] + to_integers(course->rise[half] * round->progress[i]);
    UNROLLED_FOR(k, COORDINATE_COUNT) tile->coordinates[k][lane] = values[0][k];
    set_levels(&tile->colour, lane, values[1]);
    if (pipeline->state->fogged)
        set_levels(&tile->fog, lane, PICK(values[0], FOG_LANE, FOG_LANE, FOG_LANE, FOG_LANE));
    tile->frame_place = round->frame_place[i];
    tile->coverage[lane] = round->coverage[i];
    tile->exponent[lane] = courses->exponent;
    if (pipeline->writes_depth_late) {
        tile->depth_place = round->depth_place[i];
        tile->z[lane] = round->z[i];
    } else if (!on_edge && pipeline->writes_depth_early) {
        struct gs_place place = {round->depth_place[i] / 4 + lane, place_shift(round->depth_place[i])};
        gs_store(pipeline->memory, place, round->z[i], pipeline->state->on_pass.depth);
    }
}

VECTOR_INLINE void add_round(struct pipeline *pipeline, const struct courses *courses,
                             const struct round *round, bool on_edge) {
    struct tile *last = pipeline->next - 1;
    struct open_tile open = {last, last->corner, last->lanes};
    for (u32 rest = round->visible; rest; rest &= rest - 1)
        add_pixel(pipeline, &open, courses, round, (unsigned)__builtin_ctz(rest), on_edge);
    pipeline->next = open.tile + 1;
    flush_if_enough(pipeline);
}

VECTOR_INLINE void trace(struct pipeline *pipeline, const struct shape *shape, unsigned vertex_count,
                         const struct strokes *strokes, enum stroke_kind kind, struct gs_rect clip) {
    struct courses courses;
    struct round round;
    find_courses(&courses, shape->vertices, vertex_count, pipeline->state);
    for (s32 done = 0, total = strokes->ends[3]; done < total;) {
        round.visible = 0;
        for (unsigned vector = 0; vector < ROUND_VECTORS && done < total; vector++, done += TILE_PIXELS) {
            struct lit_pixels pixels;
            find_pixels(&pixels, strokes, kind, done);
            test_pixels(pipeline, &pixels, total - done, clip, &round, vector);
        }
        add_round(pipeline, &courses, &round, kind != STROKE_SOLID);
    }
}

VECTOR_TARGET void trace_point(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    const struct vertex *vertex = shape->vertices;
    const struct lit_pixels pixel = {
        .x = {nearest_pixel(vertex->x)}, .y = {nearest_pixel(vertex->y)}, .z = {vertex->z}};
    struct courses courses;
    struct round round;
    round.visible = 0;
    test_pixels(pipeline, &pixel, 1, clip, &round, 0);
    find_courses(&courses, vertex, 1, pipeline->state);
    add_round(pipeline, &courses, &round, false);
}

VECTOR_TARGET void trace_line(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    enum stroke_kind kind = pipeline->state->antialiased ? STROKE_ANTIALIASED : STROKE_SOLID;
    struct strokes strokes = {0};
    set_line_strokes(&strokes, shape, kind, clip);
    trace(pipeline, shape, 2, &strokes, kind, clip);
}

VECTOR_TARGET void trace_edges(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    s64 cross = cross_product(&shape->vertices[0], &shape->vertices[1], &shape->vertices[2]);
    if (cross == 0) return;
    struct strokes strokes;
    set_edge_strokes(&strokes, shape->vertices, cross > 0, clip);
    trace(pipeline, shape, 3, &strokes, STROKE_EDGE, clip);
}

#endif
