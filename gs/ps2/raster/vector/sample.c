/* `texture_sample` for tiles, from a decoded texture. Another thread may be decoding what no queued shape can
 * sample, so a lane that is not drawn reads the texture's spare texels. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/vector/pipeline.h"

enum { TEXEL = 16, HALF_TEXEL = TEXEL / 2 }; /* in the unit of U and V */

static bool repeats_region(struct texture_wrap wrap) {
    return wrap.mask >= 0 && (wrap.fix != 0 || (wrap.mask & (wrap.mask + 1)) != 0);
}

/* U and V as a pair of halfwords in each lane. Both saturate. */
VECTOR_INLINE s16x16 pair_axes(s32x8 u, s32x8 v) {
    const u16x16 order = {0, 4, 1, 5, 2, 6, 3, 7, 0, 4, 1, 5, 2, 6, 3, 7};
    return (s16x16)LANEWISE(shuffle_epi8, LANEWISE(packs_epi32, u, v), order * 0x0202 + 0x0100);
}

VECTOR_INLINE s16x16 wrap_limit(s32 u, s32 v, s32x8 levels) {
    return pair_axes((all_32(u) >> levels) * TEXEL, (all_32(v) >> levels) * TEXEL);
}

VECTOR_TARGET void sampler_set_up(struct sampler *sampler, const struct texture *texture, const u32 *texels) {
    const struct texture_wrap *u = &texture->wrap[0], *v = &texture->wrap[1];
    sampler->texels = texels;
    sampler->spare_start = all_32((s32)texture_spare_start(&texture->image));
    sampler->repeats_region = repeats_region(*u) || repeats_region(*v);
    sampler->is_general = texture->image.level_count > 1 || sampler->repeats_region ||
                          texture->linear_when_magnified != texture->linear_when_minified;
    sampler->strides = all_pairs(1, (s32)texture_stride(&texture->image));
    sampler->scale_u = _mm256_set1_ps((float)(TEXEL << texture->size_log2[0]));
    sampler->aspect = (float)(TEXEL << texture->size_log2[1]) / sampler->scale_u;

    /* Repeating has limits of INT16_MIN and INT16_MAX texels, which must clamp nothing at any level. */
    s32x8 levels = sampler->is_general ? LANE_INDEX : all_32(0);
    s16x16 repeats = all_pairs(-(u->mask >= 0), -(v->mask >= 0));
    sampler->wrap =
        (struct lane_wrap){.low = (wrap_limit(u->low, v->low, levels) & ~repeats) | (repeats & INT16_MIN),
                           .high = (wrap_limit(u->high, v->high, levels) & ~repeats) | (repeats & INT16_MAX),
                           .mask = wrap_limit(u->mask, v->mask, levels) | (TEXEL - 1),
                           .fix = wrap_limit(u->fix, v->fix, levels)};
    for (unsigned level = 0; level < texture->image.level_count; level++)
        sampler->level_starts[level] = (s32)texture_level_start(&texture->image, level);
}

VECTOR_INLINE f32x8 to_floats(s32x8 values) {
    return _mm256_cvtepi32_ps((__m256i)values);
}

VECTOR_INLINE f32x8 q_of(const struct tile *tile) {
    return to_floats(
        LANEWISE(max_epi32, tile->coordinates[COORDINATE_Q] >> COORDINATE_GUARD_BITS, all_32(1)));
}

VECTOR_INLINE s32x8 limited(f32x8 position) {
    position = _mm256_max_ps(position, _mm256_set1_ps(-COORDINATE_LIMIT));
    return (s32x8)_mm256_cvttps_epi32(_mm256_min_ps(position, _mm256_set1_ps(COORDINATE_LIMIT)));
}

/* The scales are powers of two, so it makes no difference when they are applied. The chain of steps is cut
 * into short loops, of which the host can have more turns under way. */
VECTOR_INLINE void divide_by_q(struct pipeline *pipeline, const struct sampler *sampler) {
    f32x8 reciprocals[COUNT_OF(pipeline->tiles)], *reciprocal = reciprocals;
    EACH_TILE(tile, pipeline) *reciprocal++ = sampler->scale_u / q_of(tile);
    reciprocal = reciprocals;
    EACH_TILE(tile, pipeline) {
        f32x8 rounded = (f32x8)(((u32x8)*reciprocal++ + RECIPROCAL_ROUNDING) & ~(u32)RECIPROCAL_DROPPED);
        f32x8 s = to_floats(tile->coordinates[COORDINATE_S] >> COORDINATE_GUARD_BITS);
        f32x8 t = to_floats(tile->coordinates[COORDINATE_T] >> COORDINATE_GUARD_BITS);
        tile->positions = (struct positions){limited(s * rounded), limited(t * sampler->aspect * rounded)};
    }
}

VECTOR_INLINE void drop_guard_bits(struct pipeline *pipeline) {
    EACH_TILE(tile, pipeline)
        tile->positions = (struct positions){tile->coordinates[COORDINATE_S] >> COORDINATE_GUARD_BITS,
                                             tile->coordinates[COORDINATE_T] >> COORDINATE_GUARD_BITS};
}

VECTOR_INLINE s32x8 texel_index(const struct sampler *sampler, s16x16 position) {
    return (s32x8)LANEWISE(madd_epi16, position >> 4, sampler->strides);
}

/* `values` in the lanes that are drawn, and `idle` in the others. */
VECTOR_INLINE s32x8 where_drawn(const struct tile *tile, s32x8 values, s32x8 idle) {
    return choose((s32x8)((u32x8)all_32((s32)tile->lanes) << (u32x8)(31 - LANE_INDEX)), values, idle);
}

/* Clamping the position, and not each texel, leaves no weight for a texel beyond the limit. */
VECTOR_INLINE s16x16 clamped(const struct lane_wrap *wrap, s32x8 u, s32x8 v) {
    return clamp_16(pair_axes(u, v), wrap->low, wrap->high);
}

VECTOR_INLINE u32x8 filter_weights(s16x16 position) {
    return (u32x8)((position & (TEXEL - 1)) * all_pairs(0xff, 1) + all_pairs(TEXEL, 0));
}

VECTOR_INLINE u32x8 gather_texels(const struct sampler *sampler, s32x8 index) {
    return (u32x8)_mm256_i32gather_epi32((const int *)sampler->texels, (__m256i)index, sizeof(u32));
}

/* Each channel of the left and the right texel, as the bytes of a halfword, for one row of pixels. Plain
 * loads are much quicker than gathers. */
VECTOR_INLINE s16x16 load_pairs(const u32 *texels, const size_t *index) {
    const u64 order = 0x0703060205010400, upper_order = order + 0x0808080808080808;
    __m256i pairs[TILE_WIDTH];
    UNROLLED_FOR(x, TILE_WIDTH) pairs[x] = _mm256_set1_epi64x((s64)load_u64(texels + index[x]));
    __m256i row = _mm256_blend_epi32(_mm256_blend_epi32(pairs[0], pairs[1], 0x0c),
                                     _mm256_blend_epi32(pairs[2], pairs[3], 0xc0), 0xf0);
    return (s16x16)LANEWISE(shuffle_epi8, row, ((u64x4){order, upper_order, order, upper_order}));
}

VECTOR_INLINE s16x16 mix(s16x16 from, s16x16 to, s16x16 weight) {
    return from + ((to - from) * weight >> 4);
}

VECTOR_INLINE s16x16 filter_row(s16x16 upper_pairs, s16x16 lower_pairs, u32x8 weights, unsigned row) {
    s16x16 across = spread(weights, 0, row);
    return mix(LANEWISE(maddubs_epi16, upper_pairs, across) >> 4,
               LANEWISE(maddubs_epi16, lower_pairs, across) >> 4, spread(weights, 1, row));
}

VECTOR_INLINE struct colours filter_adjacent(const u32 *texels, const u32 *lower_texels,
                                             const struct footprint *footprint) {
    struct colours colours;
    UNROLLED_FOR(row, TILE_HEIGHT) {
        size_t index[TILE_WIDTH];
        /* Read back from memory, which beats extracting lanes. */
        UNROLLED_FOR(x, TILE_WIDTH) index[x] = ((const volatile u32 *)&footprint->index)[lane_of(x, row)];
        colours.row[row] =
            filter_row(load_pairs(texels, index), load_pairs(lower_texels, index), footprint->weights, row);
    }
    return colours;
}

VECTOR_INLINE struct colours filter_scattered(const struct sampler *sampler,
                                              const struct footprint *footprint) {
    struct colours pairs[2], colours;
    UNROLLED_FOR(lower, 2) {
        s32x8 left = lower ? footprint->index + footprint->to_lower : footprint->index;
        pairs[lower] =
            pair_channels(gather_texels(sampler, left), gather_texels(sampler, left + footprint->to_right));
    }
    UNROLLED_FOR(row, TILE_HEIGHT)
        colours.row[row] = filter_row(pairs[0].row[row], pairs[1].row[row], footprint->weights, row);
    return colours;
}

VECTOR_INLINE struct colours unfiltered(const struct sampler *sampler, s32x8 index) {
    return unpack_colours(gather_texels(sampler, index));
}

VECTOR_INLINE void sample_nearest(struct pipeline *pipeline, const struct sampler *sampler) {
    EACH_TILE(tile, pipeline) {
        struct positions at = tile->positions;
        s16x16 position = clamped(&sampler->wrap, at.u, at.v) & sampler->wrap.mask;
        tile->footprints[0].index = where_drawn(tile, texel_index(sampler, position), sampler->spare_start);
    }
    EACH_TILE(tile, pipeline) tile->texel = unfiltered(sampler, tile->footprints[0].index);
}

VECTOR_INLINE void sample_bilinear(struct pipeline *pipeline, const struct sampler *sampler) {
    EACH_TILE(tile, pipeline) {
        struct positions at = tile->positions;
        s16x16 position = clamped(&sampler->wrap, at.u - HALF_TEXEL, at.v - HALF_TEXEL) & sampler->wrap.mask;
        tile->footprints[0].index = where_drawn(tile, texel_index(sampler, position), sampler->spare_start);
        tile->footprints[0].weights = filter_weights(position);
    }
    const u32 *texels = sampler->texels, *lower_texels = texels + sampler->strides[1];
    KEEP_IN_REGISTER(lower_texels);
    EACH_TILE(tile, pipeline) tile->texel = filter_adjacent(texels, lower_texels, &tile->footprints[0]);
}

/* `texture_lod`. */
VECTOR_INLINE s32x8 lod_lanes(const struct texture *texture, const struct tile *tile) {
    if (!texture->lod_from_q) return all_32(texture->lod_bias);
    /* A float's exponent, followed by the bits that index the table. */
    s32x8 leading = (s32x8)q_of(tile) >> (MANTISSA_BITS - LOG_INDEX_BITS);
    s32x8 index = leading & ((1 << LOG_INDEX_BITS) - 1);
    s32x8 fraction =
        (s32x8)_mm256_i32gather_epi32((const int *)(const void *)texture_log_table, (__m256i)index, 1) & 0xff;
    s32x8 logarithm = leading - index + fraction + (tile->exponent - FLOAT_BIAS) * (1 << LOG_INDEX_BITS);
    return texture->lod_bias - (((s32x8)((u32x8)logarithm << texture->lod_shift) + 4) >> 3);
}

/* Pixels that are not in `linear` give all the weight to their nearest texel. */
VECTOR_INLINE void find_footprint(const struct sampler *sampler, const struct tile *tile, s32x8 levels,
                                  s32x8 linear, struct footprint *footprint) {
    struct positions at = tile->positions;
    struct lane_wrap wrap = {LANEWISE(permutevar8x32_epi32, sampler->wrap.low, levels),
                             LANEWISE(permutevar8x32_epi32, sampler->wrap.high, levels),
                             LANEWISE(permutevar8x32_epi32, sampler->wrap.mask, levels),
                             {0}};
    s32x8 shift = linear & HALF_TEXEL;
    s16x16 unwrapped = clamped(&wrap, (at.u >> levels) - shift, (at.v >> levels) - shift);
    s16x16 position = unwrapped & wrap.mask;
    if (sampler->repeats_region) {
        wrap.fix = LANEWISE(permutevar8x32_epi32, sampler->wrap.fix, levels);
        position |= wrap.fix;
        s16x16 steps = (((s16x16)((u16x16)unwrapped + TEXEL) & wrap.mask) | wrap.fix) - position;
        footprint->to_right = where_drawn(tile, texel_index(sampler, steps & all_pairs(-1, 0)), all_32(1));
        footprint->to_lower =
            where_drawn(tile, texel_index(sampler, steps & all_pairs(0, -1)), all_32(sampler->strides[1]));
    }
    s32x8 index =
        texel_index(sampler, position) + LANEWISE(permutevar8x32_epi32, sampler->level_starts, levels);
    footprint->index = where_drawn(tile, index, sampler->spare_start);
    footprint->weights = filter_weights(position & (s16x16)linear);
}

VECTOR_INLINE struct colours fetch_footprint(const struct sampler *sampler, const struct texture *texture,
                                             const struct footprint *footprint) {
    s32 stride = sampler->strides[1];
    if (!texture->linear_when_magnified && !texture->linear_when_minified)
        return unfiltered(sampler, footprint->index);
    if (sampler->repeats_region && lane_bits((footprint->to_right != 1) | (footprint->to_lower != stride)))
        return filter_scattered(sampler, footprint);
    return filter_adjacent(sampler->texels, sampler->texels + stride, footprint);
}

VECTOR_INLINE bool blends_levels(const struct tile *tile) {
    return lane_bits(tile->next_level_weight != 0) & tile->lanes;
}

VECTOR_INLINE void sample_general(struct pipeline *pipeline, const struct sampler *sampler) {
    const struct texture *texture = &pipeline->state->texture;
    s32x8 last_level = all_32((s32)texture->image.level_count - 1);
    EACH_TILE(tile, pipeline) {
        s32x8 lod = lod_lanes(texture, tile), depth = clamp_32(lod, all_32(0), last_level * 16);
        s32x8 linear =
            choose(lod > 0, all_32(-texture->linear_when_minified), all_32(-texture->linear_when_magnified));
        if (texture->mip_mode != MIP_LINEAR) depth = (depth + 8) & ~15;
        tile->next_level_weight = (u32x8)depth & 15;
        find_footprint(sampler, tile, depth >> 4, linear, &tile->footprints[0]);
        if (blends_levels(tile))
            find_footprint(sampler, tile, (depth + 15) >> 4, linear, &tile->footprints[1]);
    }
    EACH_TILE(tile, pipeline) {
        tile->texel = fetch_footprint(sampler, texture, &tile->footprints[0]);
        if (!blends_levels(tile)) continue;
        struct colours further = fetch_footprint(sampler, texture, &tile->footprints[1]);
        UNROLLED_FOR(row, TILE_HEIGHT)
            tile->texel.row[row] =
                mix(tile->texel.row[row], further.row[row], spread(tile->next_level_weight, 0, row));
    }
}

VECTOR_TARGET void sample_tiles(struct pipeline *pipeline) {
    const struct draw_state *state = pipeline->state;
    const struct sampler *sampler = &pipeline->sampler;
    if (state->uses_uv) drop_guard_bits(pipeline);
    else divide_by_q(pipeline, sampler);
    if (sampler->is_general) sample_general(pipeline, sampler);
    else if (state->texture.linear_when_magnified) sample_bilinear(pipeline, sampler);
    else sample_nearest(pipeline, sampler);
}

#endif
