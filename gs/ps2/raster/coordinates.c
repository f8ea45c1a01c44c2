/* A primitive's texture coordinates, and the texels that they reach. */
#include "gs/ps2/raster/shape.h"

#include <math.h>

static u32 biased_exponent(u32 value) {
    return bits(value, MANTISSA_BITS, 8);
}

/* The float as a count of 2^-STQ_GRID_BITS of the largest value's power of two, rounded down. */
ALWAYS_INLINE s32 on_grid(u32 value, u32 q, u32 largest_exponent) {
    s32 magnitude = (s32)((bits(value, 0, MANTISSA_BITS) | 1u << MANTISSA_BITS) >> MANTISSA_BITS_DROPPED);
    /* As factors, since the host cannot predict branches on these. */
    s32 sign = (s32)(value ^ q) >> 31 | 1, is_nonzero = biased_exponent(value) != 0;
    u32 shift =
        MANTISSA_BITS - MANTISSA_BITS_DROPPED - STQ_GRID_BITS + largest_exponent - biased_exponent(value);
    return (magnitude * sign * is_nonzero) >> MIN(shift, 31);
}

/* Measured: the values of all vertices share one exponent, and a negative Q gives its sign to S and T. */
static struct shape_coordinates quantise_stq(const struct shape *shape) {
    unsigned last = shape_vertex_count(shape->kind) - 1;
    const u32 *stq[] = {shape->vertices[0].stq, shape->vertices[MIN(last, 1)].stq, shape->vertices[last].stq};
    u32 largest = 0;
#pragma GCC unroll 9
    for (unsigned i = 0; i < 3 * COORDINATE_COUNT; i++)
        largest = MAX(largest, biased_exponent(stq[i / COORDINATE_COUNT][i % COORDINATE_COUNT]));
    struct shape_coordinates coordinates;
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++)
#pragma GCC unroll 3
        for (unsigned k = 0; k < COORDINATE_COUNT; k++)
            coordinates.at[i][k] = on_grid(stq[i][k], stq[i][COORDINATE_Q], largest) * (1 << STQ_GRID_BITS);
    coordinates.exponent = (s32)largest - FLOAT_BIAS - 2 * STQ_GRID_BITS + COORDINATE_GUARD_BITS;
    return coordinates;
}

struct shape_coordinates shape_coordinates(const struct shape *shape, const struct draw_state *state) {
    if (state->textured && !state->uses_uv) return quantise_stq(shape);
    struct shape_coordinates coordinates = {0};
    if (!state->textured) return coordinates;
    for (unsigned i = 0; i < shape_vertex_count(shape->kind); i++)
        for (unsigned axis = 0; axis < 2; axis++)
            coordinates.at[i][axis] = shape->vertices[i].uv[axis] << COORDINATE_GUARD_BITS;
    return coordinates;
}

struct range {
    double low, high;
};

/* Texels along one axis before wrapping. The margin covers the filter and the planes' rounding, which
 * over the widest shape stays within a few steps of the vertices' grid. */
static struct range unwrapped_range(const struct shape *shape, const struct draw_state *state,
                                    const struct shape_coordinates *coordinates, unsigned axis) {
    const double drift = 16 << STQ_GRID_BITS, size = 1 << state->texture.size_log2[axis];
    struct range range = {INFINITY, -INFINITY};
    double least_q = INFINITY;
    for (unsigned i = 0; i < shape_vertex_count(shape->kind); i++) {
        double q =
            state->uses_uv ? size * (SUBPIXELS << COORDINATE_GUARD_BITS) : coordinates->at[i][COORDINATE_Q];
        if (!state->uses_uv && q < 4 * drift) return (struct range){-INFINITY, INFINITY};
        double texel = coordinates->at[i][axis] / q * size;
        range = (struct range){MIN(range.low, texel), MAX(range.high, texel)};
        least_q = MIN(least_q, q);
    }
    double margin = 2;
    if (!state->uses_uv) margin += 2 * drift / least_q * (size + MAX(fabs(range.low), fabs(range.high)));
    return (struct range){range.low - margin, range.high + margin};
}

static struct range wrapped_range(struct range range, struct texture_wrap wrap, s32 reach) {
    /* A filter that is clamped to the first texel still reads the second, though it has no weight. */
    if (wrap.mask < 0)
        return (struct range){CLAMP(range.low, wrap.low, wrap.high),
                              CLAMP(range.high, wrap.low + 1, wrap.high)};
    bool repeats_whole = wrap.fix == 0 && (wrap.mask & (wrap.mask + 1)) == 0;
    return repeats_whole && range.low >= 0 && range.high < reach ? range : (struct range){0, reach - 1};
}

struct gs_rect shape_texel_bounds(const struct shape *shape, const struct draw_state *state) {
    const struct texture *texture = &state->texture;
    struct shape_coordinates coordinates = shape_coordinates(shape, state);
    struct range u =
        wrapped_range(unwrapped_range(shape, state, &coordinates, 0), texture->wrap[0], texture->image.width);
    struct range v = wrapped_range(unwrapped_range(shape, state, &coordinates, 1), texture->wrap[1],
                                   texture->image.height);
    return (struct gs_rect){(s32)u.low, (s32)v.low, (s32)u.high + 1, (s32)v.high + 1};
}
