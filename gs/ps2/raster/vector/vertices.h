/* A shape's vertices as vectors, with a lane for each attribute. */
#pragma once

#include "gs/ps2/raster/vector/lanes.h"

/* `struct shape_coordinates`. The fourth lane is 0. */
struct vertex_coordinates {
    s32x4 at[3];
    s32 exponent;
};

VECTOR_INLINE s32x4 vertex_colour(const struct vertex *vertex) {
    return (s32x4)_mm_cvtepu8_epi32(_mm_cvtsi32_si128((s32)load_u32(vertex->channels)));
}

/* `quantise_stq` of coordinates.c. */
VECTOR_INLINE void quantise_vertices(struct vertex_coordinates *coordinates, const struct vertex *vertices,
                                     unsigned count) {
    s32x4 values[3], exponents[3], largest = {0};
    UNROLLED_FOR(i, 3) {
        values[i] = (s32x4)_mm_loadu_si128((const void *)vertices[MIN(i, count - 1)].stq);
        exponents[i] = values[i] >> MANTISSA_BITS & (s32x4){0xff, 0xff, 0xff, 0};
        largest = larger_of(largest, exponents[i]);
    }
    largest = larger_of(largest, PICK(largest, 2, 3, 0, 1));
    largest = larger_of(largest, PICK(largest, 1, 0, 3, 2));
    UNROLLED_FOR(i, 3) {
        s32x4 magnitude =
            ((values[i] & ((1 << MANTISSA_BITS) - 1)) | 1 << MANTISSA_BITS) >> MANTISSA_BITS_DROPPED;
        s32x4 q = PICK(values[i], 2, 2, 2, 2);
        s32x4 sign = ((values[i] ^ q) | 1) & (exponents[i] > 0);
        s32x4 shift = MANTISSA_BITS - MANTISSA_BITS_DROPPED - STQ_GRID_BITS + largest - exponents[i];
        __m128i on_grid = _mm_srav_epi32(_mm_sign_epi32((__m128i)magnitude, (__m128i)sign), (__m128i)shift);
        coordinates->at[i] = (s32x4)((u32x4)on_grid << STQ_GRID_BITS);
    }
    coordinates->exponent = largest[0] - FLOAT_BIAS - 2 * STQ_GRID_BITS + COORDINATE_GUARD_BITS;
}

/* For a textured shape of `count` vertices. */
VECTOR_INLINE void find_coordinates(struct vertex_coordinates *coordinates, const struct vertex *vertices,
                                    unsigned count, const struct draw_state *state) {
    if (!state->uses_uv) {
        quantise_vertices(coordinates, vertices, count);
        return;
    }
    UNROLLED_FOR(i, 3) {
        __m128i uv = _mm_cvtsi32_si128((s32)load_u32(vertices[MIN(i, count - 1)].uv));
        coordinates->at[i] = (s32x4)_mm_cvtepu16_epi32(uv) << COORDINATE_GUARD_BITS;
    }
    coordinates->exponent = 0;
}
