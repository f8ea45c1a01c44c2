/* `texture_sample` for a group, from a decoded texture. */
#pragma once

#include "gs/pixel.h"
#include "gs/vector/lanes.h"

/* The pipeline is compiled once for each of these. The last lets level and filter differ by pixel. */
enum sampler_kind { SAMPLER_NONE, SAMPLER_NEAREST, SAMPLER_BILINEAR, SAMPLER_GENERAL };

struct lane_wrap {
    s16x16 low, high, mask, fix;
};

/* For each pixel; or, in a sampler of the general kind, for each level, twice over. */
struct level_lanes {
    struct lane_wrap wrap[2];
    s16x16 top;
};

struct sampler {
    const struct texture *texture;
    const u32 *texels;
    struct level_lanes levels;
    s16x16 strides; /* 1 and the width, in turn */
    f32x8 scale[2];
    s32 exponent;
    bool divides;
};

static inline enum sampler_kind sampler_kind(const struct draw_state *state) {
    const struct texture *texture = &state->texture;
    if (!state->textured) return SAMPLER_NONE;
    if (texture->image.level_count > 1 || texture->linear_when_magnified != texture->linear_when_minified)
        return SAMPLER_GENERAL;
    return texture->linear_when_magnified ? SAMPLER_BILINEAR : SAMPLER_NEAREST;
}

VECTOR_INLINE s16x16 for_each_level(s32 value, enum sampler_kind kind) {
    if (kind != SAMPLER_GENERAL) return all_16(value);
    return narrow((struct words){{(u32x8)(all_32(value) >> (s32x8){0, 1, 2, 3, 0, 1, 2, 3}),
                                  (u32x8)(all_32(value) >> (s32x8){4, 5, 6, 7, 4, 5, 6, 7})}});
}

VECTOR_INLINE void sampler_set_up(struct sampler *sampler, const struct draw_state *state, const u32 *texels,
                                  s32 exponent, enum sampler_kind kind) {
    const struct texture *texture = sampler->texture = &state->texture;
    sampler->texels = texels;
    sampler->exponent = exponent;
    sampler->divides = !state->uses_uv;
    sampler->strides = (s16x16)all_32(1 | texture->image.width << 16);
    UNROLLED for (unsigned axis = 0; axis < 2; axis++) {
        struct texture_wrap wrap = texture->wrap[axis];
        sampler->levels.wrap[axis] =
            (struct lane_wrap){for_each_level(wrap.low, kind), for_each_level(wrap.high, kind),
                               for_each_level(wrap.mask, kind), for_each_level(wrap.fix, kind)};
        sampler->scale[axis] = _mm256_set1_ps((float)(SUBPIXELS << texture->size_log2[axis]));
    }
    sampler->levels.top = all_16(0);
    if (kind != SAMPLER_GENERAL) return;
    /* A running sum of the heights of the levels above. */
    s16x16 top = (s16x16)_mm256_slli_si256((__m256i)(for_each_level(texture->image.height - 1, kind) + 1), 2);
    top += (s16x16)_mm256_slli_si256((__m256i)top, 2);
    top += (s16x16)_mm256_slli_si256((__m256i)top, 4);
    sampler->levels.top = top + (s16x16)_mm256_slli_si256((__m256i)top, 8);
}

VECTOR_INLINE f32x8 q_of(u32x8 plane) {
    s32x8 q = (s32x8)plane >> COORDINATE_GUARD_BITS;
    return _mm256_cvtepi32_ps((__m256i)LANEWISE(max_epi32, q, all_32(1)));
}

/* Turns S, T and Q into sixteenths of a texel. */
VECTOR_INLINE void find_texels(const struct sampler *sampler, const struct words *coordinates,
                               struct words *uv) {
    UNROLLED for (unsigned half = 0; half < 2; half++) {
        UNROLLED for (unsigned axis = 0; axis < 2; axis++) uv[axis].half[half] =
            (u32x8)((s32x8)coordinates[axis].half[half] >> COORDINATE_GUARD_BITS);
        if (!sampler->divides) continue;
        f32x8 exact = 1.0f / q_of(coordinates[COORDINATE_Q].half[half]);
        f32x8 reciprocal = (f32x8)(((u32x8)exact + RECIPROCAL_ROUNDING) & ~(u32)RECIPROCAL_DROPPED);
        UNROLLED for (unsigned axis = 0; axis < 2; axis++) {
            f32x8 value =
                _mm256_cvtepi32_ps((__m256i)uv[axis].half[half]) * reciprocal * sampler->scale[axis];
            value = _mm256_min_ps(_mm256_max_ps(value, _mm256_set1_ps(-COORDINATE_LIMIT)),
                                  _mm256_set1_ps(COORDINATE_LIMIT));
            uv[axis].half[half] = (u32x8)_mm256_cvttps_epi32(value);
        }
    }
}

VECTOR_INLINE s16x16 wrap_lanes(const struct lane_wrap *wrap, s16x16 texel) {
    return (clamp_16(texel, wrap->low, wrap->high) & wrap->mask) | wrap->fix;
}

/* Idle pixels fetch nothing: their texels may be in the middle of being decoded. */
VECTOR_INLINE struct words fetch_texels(const struct sampler *sampler, s16x16 x, s16x16 y,
                                        struct words active) {
    struct words positions = widen(x, y), texels;
    UNROLLED for (unsigned half = 0; half < 2; half++) {
        __m256i index = (__m256i)LANEWISE(madd_epi16, positions.half[half], sampler->strides);
        texels.half[half] =
            (u32x8)_mm256_mask_i32gather_epi32(_mm256_setzero_si256(), (const int *)sampler->texels, index,
                                               (__m256i)active.half[half], sizeof(u32));
    }
    return texels;
}

/* `weights` holds the shares of `left` and `right` in its two bytes. */
VECTOR_INLINE struct colours mix_across(struct words left, struct words right, s16x16 weights) {
    s16x16 red_green[2], blue_alpha[2];
    UNROLLED for (unsigned half = 0; half < 2; half++) {
        s16x16 a = (s16x16)sort_channels(left.half[half]), b = (s16x16)sort_channels(right.half[half]);
        red_green[half] = LANEWISE(unpacklo_epi8, a, b);
        blue_alpha[half] = LANEWISE(unpackhi_epi8, a, b);
    }
    struct colours pairs = {{LANEWISE(unpacklo_epi64, red_green[0], red_green[1]),
                             LANEWISE(unpackhi_epi64, red_green[0], red_green[1]),
                             LANEWISE(unpacklo_epi64, blue_alpha[0], blue_alpha[1]),
                             LANEWISE(unpackhi_epi64, blue_alpha[0], blue_alpha[1])}};
    UNROLLED for (unsigned i = RED; i <= ALPHA; i++) pairs.of[i] =
        LANEWISE(maddubs_epi16, pairs.of[i], weights) >> 4;
    return pairs;
}

VECTOR_INLINE struct colours mix_colours(struct colours from, struct colours to, s16x16 weight) {
    UNROLLED for (unsigned i = RED; i <= ALPHA; i++) from.of[i] += (to.of[i] - from.of[i]) * weight >> 4;
    return from;
}

VECTOR_INLINE struct colours sample_nearest(const struct sampler *sampler, const struct level_lanes *level,
                                            const struct words *uv, struct words active) {
    s16x16 x = wrap_lanes(&level->wrap[0], narrow(uv[0]) >> 4),
           y = wrap_lanes(&level->wrap[1], narrow(uv[1]) >> 4);
    return unpack_colours(fetch_texels(sampler, x, y + level->top, active));
}

/* Pixels that are not in `linear` get their nearest texel. */
VECTOR_INLINE struct colours sample_bilinear(const struct sampler *sampler, const struct level_lanes *level,
                                             const struct words *uv, s16x16 linear, struct words active) {
    struct words half_texel = widen(linear & 8, all_16(0));
    s16x16 first[2], second[2], fraction[2];
    UNROLLED for (unsigned axis = 0; axis < 2; axis++) {
        s16x16 position = narrow(
            (struct words){{uv[axis].half[0] - half_texel.half[0], uv[axis].half[1] - half_texel.half[1]}});
        first[axis] = wrap_lanes(&level->wrap[axis], position >> 4);
        second[axis] = wrap_lanes(&level->wrap[axis], (position >> 4) + 1);
        fraction[axis] = position & linear & 15;
    }
    s16x16 weights = (fraction[0] << 8) + 16 - fraction[0];
    s16x16 upper = first[1] + level->top, lower = second[1] + level->top;
    return mix_colours(mix_across(fetch_texels(sampler, first[0], upper, active),
                                  fetch_texels(sampler, second[0], upper, active), weights),
                       mix_across(fetch_texels(sampler, first[0], lower, active),
                                  fetch_texels(sampler, second[0], lower, active), weights),
                       fraction[1]);
}

VECTOR_INLINE s16x16 lod_lanes(const struct sampler *sampler, struct words q) {
    const struct texture *texture = sampler->texture;
    if (!texture->lod_from_q) return all_16(texture->lod_bias);
    struct words lod;
    UNROLLED for (unsigned half = 0; half < 2; half++) {
        /* A float's exponent, followed by the bits that index the table. */
        s32x8 leading = (s32x8)q_of(q.half[half]) >> (23 - LOG_INDEX_BITS),
              index = leading & ((1 << LOG_INDEX_BITS) - 1);
        s32x8 fraction =
            (s32x8)_mm256_i32gather_epi32((const int *)(const void *)texture_log_table, (__m256i)index, 1) &
            0xff;
        s32x8 logarithm = leading - index + fraction + (sampler->exponent - 127) * (1 << LOG_INDEX_BITS);
        lod.half[half] =
            (u32x8)(texture->lod_bias - (((s32x8)((u32x8)logarithm << texture->lod_shift) + 4) >> 3));
    }
    return narrow(lod);
}

VECTOR_INLINE struct colours sample_levels(const struct sampler *sampler, const struct words *uv,
                                           s16x16 levels, s16x16 linear, s16x16 active) {
    s16x16 index = levels * 0x0202 + 0x0100;
    struct words shift = widen(levels, all_16(0)), shifted[2];
    struct level_lanes level = {.top = LANEWISE(shuffle_epi8, sampler->levels.top, index)};
    UNROLLED for (unsigned axis = 0; axis < 2; axis++) {
        const struct lane_wrap *table = &sampler->levels.wrap[axis];
        level.wrap[axis] = (struct lane_wrap){
            LANEWISE(shuffle_epi8, table->low, index), LANEWISE(shuffle_epi8, table->high, index),
            LANEWISE(shuffle_epi8, table->mask, index), LANEWISE(shuffle_epi8, table->fix, index)};
        UNROLLED for (unsigned half = 0; half < 2; half++) shifted[axis].half[half] =
            LANEWISE(srav_epi32, uv[axis].half[half], shift.half[half]);
    }
    if (none(linear & active)) return sample_nearest(sampler, &level, shifted, widen(active, active));
    return sample_bilinear(sampler, &level, shifted, linear, widen(active, active));
}

VECTOR_INLINE struct colours sample_general(const struct sampler *sampler, const struct words *uv,
                                            struct words q, s16x16 active) {
    const struct texture *texture = sampler->texture;
    s16x16 lod = lod_lanes(sampler, q);
    s16x16 linear =
        choose(lod > 0, all_16(-texture->linear_when_minified), all_16(-texture->linear_when_magnified));
    s16x16 depth = clamp_16(lod, all_16(0), all_16(16 * ((s32)texture->image.level_count - 1)));
    if (texture->mip_mode != MIP_LINEAR) depth = (depth + 8) & ~15;
    struct colours nearer = sample_levels(sampler, uv, depth >> 4, linear, active);
    s16x16 between = active & ((depth & 15) > 0);
    if (none(between)) return nearer;
    return mix_colours(nearer, sample_levels(sampler, uv, (depth >> 4) + 1, linear, between), depth & 15);
}

VECTOR_INLINE struct colours sample_group(const struct sampler *sampler, const struct words *coordinates,
                                          s16x16 active, enum sampler_kind kind) {
    struct words uv[2];
    find_texels(sampler, coordinates, uv);
    if (kind == SAMPLER_GENERAL) return sample_general(sampler, uv, coordinates[COORDINATE_Q], active);
    struct level_lanes level = sampler->levels;
    level.top = all_16(0);
    if (kind == SAMPLER_NEAREST) return sample_nearest(sampler, &level, uv, widen(active, active));
    return sample_bilinear(sampler, &level, uv, all_16(-1), widen(active, active));
}
