/* Puts the pixels of points, lines and antialiased edges into tiles, one at a time, and tests their Z. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/stroke.h"
#include "gs/ps2/raster/surface.h"
#include "gs/ps2/raster/vector/pipeline.h"
#include "gs/ps2/raster/vector/vertices.h"

/* Each vertex's S, T, Q, fog, R, G, B and A. */
struct ends {
    s32x8 at[3];
    s32 exponent;
};

enum { END_FOG = COORDINATE_COUNT };

VECTOR_INLINE void find_ends(struct ends *ends, const struct shape *shape, unsigned count,
                             const struct draw_state *state) {
    struct vertex_coordinates coordinates = {0};
    if (state->textured) find_coordinates(&coordinates, shape->vertices, count, state);
    UNROLLED_FOR(i, 3) {
        coordinates.at[i][END_FOG] = shape->vertices[i].channels[FOG];
        ends->at[i] = join(coordinates.at[i], vertex_colour(&shape->vertices[i]));
    }
    ends->exponent = coordinates.exponent;
}

/* Tests a pixel's Z, and writes it if that is due now. */
VECTOR_INLINE bool is_visible(const struct pipeline *pipeline, u32 place, unsigned lane, u32 z,
                              bool on_edge) {
    const struct draw_state *state = pipeline->state;
    struct gs_place pixel = {place / 4 + lane, place_shift(place)};
    u32 stored = pipeline->memory[pixel.word] >> pixel.shift & pipeline->depth.pixel_mask[0];
    if (state->depth_test != ZTST_ALWAYS && z < (u64)stored + (state->depth_test == ZTST_GREATER))
        return false;
    if (!on_edge && pipeline->writes_depth_early) gs_store(pipeline->memory, pixel, z, state->on_pass.depth);
    return true;
}

/* The last tile if the pixel is a free lane of it, or else a new one. The host cannot predict which. */
VECTOR_INLINE struct tile *add_pixel(struct pipeline *pipeline, u32 x, u32 y, u32 lane_flags) {
    struct tile *last = pipeline->next - 1;
    u32 corner = (x & -(u32)TILE_WIDTH) | (y & -(u32)TILE_HEIGHT) << 16;
    u32 is_new = ((last->corner ^ corner) | (last->lanes & lane_flags)) != 0;
    struct tile *tile = last + is_new;
    tile->lanes = (last->lanes & (is_new - 1)) | lane_flags;
    tile->corner = corner;
    tile->frame_place = tile_place(&pipeline->frame, row_place(&pipeline->frame, y), x);
    pipeline->next = tile + 1;
    return tile;
}

VECTOR_INLINE void set_levels(struct colours *colours, u32 x, u32 y, s32x4 levels) {
    s32x4 raised = (levels << COLOUR_FRACTION_BITS) + COLOUR_UNDERSHOOT;
    _mm_storeu_si64((u64 *)&colours->row[y % TILE_HEIGHT] + x % TILE_WIDTH,
                    _mm_packus_epi32((__m128i)raised, (__m128i)raised));
}

VECTOR_INLINE void trace(struct pipeline *pipeline, const struct shape *shape, const struct ends *ends,
                         const struct stroke *stroke, enum stroke_kind kind) {
    const struct draw_state *state = pipeline->state;
    /* The offset makes a crossing positive, so that cutting rounds it down. Its fraction is more than any
     * rounding error, and less than any true distance to the next integer. */
    const s32 offset = 1 << 30, scale = CROSSING_ONE / SUBPIXELS;
    double origin = stroke->minor * scale + offset + 0x1p-18,
           slope = stroke->rise * scale * stroke->reciprocal;
    s32x8 from = ends->at[stroke->from], rise = ends->at[stroke->to] - from;
    f64x4 rises[2] = {to_doubles(half_of(rise, 0)), to_doubles(half_of(rise, 1))};
    u32 from_z = shape->vertices[stroke->from].z, to_z = shape->vertices[stroke->to].z;
    bool on_edge = kind != STROKE_SOLID;

    for (s32 step = stroke->first; step <= stroke->last; step++) {
        s32 distance = stroke_distance(stroke, step), crossing = (s32)(origin + slope * distance) - offset;
        double progress = stroke_progress(stroke, distance);
        u32 z = MIN(depth_between(from_z, to_z, progress), pipeline->depth.pixel_mask[0]);
        UNROLLED_FOR(which, pixels_at_a_step(kind)) {
            struct lit_pixel pixel = stroke_pixel(stroke, kind, crossing, which);
            if (pixel.across < stroke->across.left || pixel.across >= stroke->across.right) continue;
            u32 x = (u32)(stroke->steep ? pixel.across : step), y = (u32)(step + pixel.across) - x;
            u32 lane = lane_of(x, y),
                depth_place = tile_place(&pipeline->depth, row_place(&pipeline->depth, y), x);
            if ((s32)(y & 1) == state->skipped_parity || !is_visible(pipeline, depth_place, lane, z, on_edge))
                continue;

            struct tile *tile = add_pixel(pipeline, x, y, (1u | (u32)on_edge << EDGE_LANES_SHIFT) << lane);
            s32x4 values[2];
            UNROLLED_FOR(half, 2) values[half] = half_of(from, half) + to_integers(rises[half] * progress);
            UNROLLED_FOR(k, COORDINATE_COUNT) tile->coordinates[k][lane] = values[0][k];
            set_levels(&tile->colour, x, y, values[1]);
            if (state->fogged) set_levels(&tile->fog, x, y, (s32x4)_mm_set1_epi32(values[0][END_FOG]));
            tile->depth_place = depth_place;
            tile->z[lane] = z;
            tile->coverage[lane] = pixel.coverage;
            tile->exponent[lane] = ends->exponent;
            flush_if_enough(pipeline);
        }
    }
}

VECTOR_TARGET void trace_point_or_line(struct pipeline *pipeline, const struct shape *shape,
                                       struct gs_rect clip) {
    struct ends ends;
    find_ends(&ends, shape, shape_vertex_count(shape->kind), pipeline->state);
    struct stroke stroke = shape->kind == SHAPE_POINT ? point_stroke(shape, clip) : line_stroke(shape, clip);
    if (pipeline->state->antialiased) trace(pipeline, shape, &ends, &stroke, STROKE_ANTIALIASED);
    else trace(pipeline, shape, &ends, &stroke, STROKE_SOLID);
}

VECTOR_TARGET void trace_edges(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    s64 cross = cross_product(&shape->vertices[0], &shape->vertices[1], &shape->vertices[2]);
    if (cross == 0) return;
    struct ends ends;
    find_ends(&ends, shape, 3, pipeline->state);
    for (unsigned from = 0; from < 3; from++) {
        struct stroke stroke = edge_stroke(shape, from, cross > 0, clip);
        trace(pipeline, shape, &ends, &stroke, STROKE_EDGE);
    }
}

#endif
