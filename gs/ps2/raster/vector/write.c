/* The stages of pixel.c that follow sampling, for tiles. Their branches go the same way for every tile. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/surface.h"
#include "gs/ps2/raster/vector/pipeline.h"

enum {
    ALPHA_HALFWORDS = 0x88, /* as a mask for blending rows */
    /* With these, the upper half of (difference * factor) is the blend's product over 128. */
    DIFFERENCE_SCALE = 64,
    FACTOR_SCALE = 8,
};

VECTOR_INLINE s16x16 all_pixels(s32 colour, s32 alpha) {
    return (s16x16)_mm256_blend_epi16((__m256i)all_16(colour), (__m256i)all_16(alpha), ALPHA_HALFWORDS);
}

static s32 byte_pair(s32 source, s32 destination) {
    return (u8)source | (u8)destination << 8;
}

/* Alpha always passes through, and so does the colour of a state that only dithers. */
VECTOR_INLINE void set_up_blend(struct writer *writer, const struct draw_state *state) {
    s32 difference = 0, addend = byte_pair(1, 0);
    if (state->blended || state->antialiased) {
        difference = byte_pair(
            DIFFERENCE_SCALE * ((state->blend_a == BLEND_SOURCE) - (state->blend_b == BLEND_SOURCE)),
            DIFFERENCE_SCALE * ((state->blend_a == BLEND_DESTINATION) - (state->blend_b == BLEND_DESTINATION)));
        addend = byte_pair(state->blend_d == BLEND_SOURCE, state->blend_d == BLEND_DESTINATION);
    }
    writer->difference_factors = all_pixels(difference, 0);
    writer->addend_factors = all_pixels(addend, byte_pair(1, 0));
}

VECTOR_INLINE void set_up_dither(struct writer *writer, u64 matrix) {
    /* Multiplying moves each pixel's three bits to the top of its row's halfword. */
    const u16x16 movers = {1 << 13, 1 << 13, 1 << 13, 0, 1 << 9, 1 << 9, 1 << 9, 0,
                           1 << 5,  1 << 5,  1 << 5,  0, 1 << 1, 1 << 1, 1 << 1, 0};
    UNROLLED_FOR(y, 4)
    writer->dither[y / TILE_HEIGHT].row[y % TILE_HEIGHT] = (s16x16)(movers * (u16)(matrix >> 16 * y)) >> 13;
}

VECTOR_INLINE void set_up_alpha_test(struct writer *writer, const struct draw_state *state) {
    s32 reference = state->alpha_reference;
    const struct {
        s32 first, count;
    } passing[] = {
        [ATST_NEVER] = {0, 0},
        [ATST_ALWAYS] = {0, 256},
        [ATST_LESS] = {0, reference},
        [ATST_LEQUAL] = {0, reference + 1},
        [ATST_EQUAL] = {reference, 1},
        [ATST_GEQUAL] = {reference, 256 - reference},
        [ATST_GREATER] = {reference + 1, 255 - reference},
        [ATST_NOTEQUAL] = {reference + 1, 255},
    };
    writer->first_passing_alpha = (u32x8)all_32(passing[state->alpha_test].first) << 24;
    writer->passing_alphas = all_32(passing[state->alpha_test].count);
}

VECTOR_TARGET void writer_set_up(struct writer *writer, const struct draw_state *state) {
    writer->mixes = state->blended || state->antialiased || state->dithered;
    writer->fog_colour = pair_channels((u32x8)all_32((s32)state->fog_colour), (u32x8){0}).row[0];
    writer->frame_mask = (u32x8)all_32((s32)state->on_pass.frame);
    writer->forced_bits = (u32x8)all_32(state->forces_alpha_bit) << 31;
    set_up_blend(writer, state);
    set_up_dither(writer, state->dither_matrix);
    set_up_alpha_test(writer, state);
}

VECTOR_INLINE s16x16 at_most_white(s16x16 level) {
    return LANEWISE(min_epi16, level, all_16(255));
}

VECTOR_INLINE s16x16 levels_of(s16x16 raised) {
    u16x16 whole = (u16x16)raised >> COLOUR_FRACTION_BITS;
    return at_most_white((s16x16)LANEWISE(subs_epu16, whole, all_16(COLOUR_UNDERSHOOT >> COLOUR_FRACTION_BITS)));
}

VECTOR_INLINE s16x16 with_alpha(s16x16 colour, s16x16 alpha) {
    return (s16x16)_mm256_blend_epi16((__m256i)colour, (__m256i)alpha, ALPHA_HALFWORDS);
}

/* Levels may come out above 255. */
VECTOR_INLINE s16x16 apply_texture(const struct texture *texture, s16x16 texel, s16x16 vertex) {
    s16x16 result = (s16x16)((u16x16)texel * (u16x16)vertex >> 7);
    if (texture->function == TFX_DECAL) {
        result = texel;
    } else if (texture->function != TFX_MODULATE) {
        s16x16 highlight = (s16x16)_mm256_shufflehi_epi16(_mm256_shufflelo_epi16((__m256i)vertex, 0xff), 0xff);
        result = with_alpha(result + highlight, texture->function == TFX_HIGHLIGHT ? texel + vertex : texel);
    }
    return texture->has_alpha ? result : with_alpha(result, vertex);
}

VECTOR_INLINE s16x16 apply_fog(s16x16 fog, s16x16 colour, s16x16 clear) {
    s16x16 difference = (at_most_white(colour) - fog) * 16;
    return with_alpha(fog + LANEWISE(mulhi_epi16, difference, clear * 16), colour);
}

VECTOR_INLINE u32x8 shade(const struct writer *writer, const struct draw_state *state, const struct tile *tile) {
    struct colours colours;
    UNROLLED_FOR(row, TILE_HEIGHT) colours.row[row] = levels_of(tile->colour.row[row]);
    if (state->textured) {
        UNROLLED_FOR(row, TILE_HEIGHT)
        colours.row[row] = apply_texture(&state->texture, tile->texel.row[row], colours.row[row]);
    }
    if (state->fogged) {
        UNROLLED_FOR(row, TILE_HEIGHT)
        colours.row[row] = apply_fog(writer->fog_colour, colours.row[row], levels_of(tile->fog.row[row]));
    }
    u32x8 pixels = pack_colours(colours);
    if (!state->antialiased) return pixels;
    u32x8 covered = (pixels & 0xffffff) | tile->coverage << 24;
    return state->blended ? (u32x8)choose(pixels >> 24 == FULL_COVERAGE, (s32x8)covered, (s32x8)pixels) : covered;
}

/* `gs_frame_colour`. */
VECTOR_INLINE u32x8 load_destination(const struct pipeline *pipeline, const struct tile *tile) {
    u32x8 pixels = load_tile(&pipeline->frame, pipeline->memory, tile->frame_place);
    if (pipeline->frame.is_16_bit)
        return (pixels & 0x1f) << 3 | (pixels & 0x3e0) << 6 | (pixels & 0x7c00) << 9 | (pixels & 0x8000) << 16;
    return pixels | (~pipeline->frame.pixel_mask & 0x80000000);
}

/* Blends, dithers and clamps. */
VECTOR_INLINE u32x8 mix_pixels(const struct writer *writer, const struct draw_state *state, u32x8 source,
                               u32x8 destination, u32 y) {
    u32x8 factors = state->blend_c == BLEND_SOURCE        ? source >> 24
                    : state->blend_c == BLEND_DESTINATION ? destination >> 24
                                                          : (u32x8)all_32(state->blend_fix);
    struct colours pairs = pair_channels(source, destination), mixed;
    UNROLLED_FOR(row, TILE_HEIGHT) {
        s16x16 difference = LANEWISE(maddubs_epi16, pairs.row[row], writer->difference_factors);
        mixed.row[row] = LANEWISE(mulhi_epi16, difference, spread(factors * FACTOR_SCALE, 0, row)) +
                         LANEWISE(maddubs_epi16, pairs.row[row], writer->addend_factors);
    }
    if (UNLIKELY(state->blends_by_pixel)) {
        UNROLLED_FOR(row, TILE_HEIGHT)
        mixed.row[row] = (s16x16)choose((s32x8)spread(source, 1, row), (s32x8)mixed.row[row], (s32x8)(pairs.row[row] & 0xff));
    }
    if (UNLIKELY(state->dithered)) {
        UNROLLED_FOR(row, TILE_HEIGHT) mixed.row[row] += writer->dither[y / TILE_HEIGHT % 2].row[row];
    }
    if (UNLIKELY(!state->clamps_colour)) {
        UNROLLED_FOR(row, TILE_HEIGHT) mixed.row[row] &= 0xff;
    }
    return pack_colours(mixed);
}

/* `gs_narrow_16`. */
VECTOR_INLINE u32x8 narrow_pixels(u32x8 rgba) {
    return (rgba >> 3 & 0x1f) | (rgba >> 6 & 0x3e0) | (rgba >> 9 & 0x7c00) | (rgba >> 16 & 0x8000);
}

/* Tests Z again, since earlier tiles may have raised it. Returns the lanes that are still drawn. */
VECTOR_INLINE s32x8 write_depth(const struct pipeline *pipeline, const struct draw_state *state,
                                const struct tile *tile, s32x8 active, s32x8 passed) {
    const struct tile_map *map = &pipeline->depth;
    if (state->depth_test != ZTST_ALWAYS)
        active &= passes_depth_test(state->depth_test, tile->z, load_tile(map, pipeline->memory, tile->depth_place));
    u32x8 written = (u32x8)(active & ~lane_mask(tile->lanes >> EDGE_LANES_SHIFT));
    store_tile(map, pipeline->memory, tile->depth_place, tile->z,
               written & (((u32x8)passed & map->pixel_mask) | state->on_alpha_fail.depth));
    return active;
}

VECTOR_TARGET void write_tiles(struct pipeline *restrict pipeline) {
    const struct draw_state *state = pipeline->state;
    const struct writer *writer = &pipeline->writer;
    EACH_TILE(tile, pipeline) {
        u32x8 pixels = shade(writer, state, tile), masks = writer->frame_mask;
        s32x8 active = lane_mask(tile->lanes), passed = all_32(-1);
        if (state->alpha_test != ATST_ALWAYS) {
            passed = (s32x8)((pixels - writer->first_passing_alpha) >> 24) < writer->passing_alphas;
            masks = (masks & (u32x8)passed) | state->on_alpha_fail.frame;
        }
        if (UNLIKELY(state->tests_destination))
            active &= load_destination(pipeline, tile) >> 31 == (u32)state->destination_bit;
        if (pipeline->writes_depth_late) active = write_depth(pipeline, state, tile, active, passed);
        if (!draw_state_writes_frame(state)) continue;

        if (writer->mixes) pixels = mix_pixels(writer, state, pixels, load_destination(pipeline, tile), tile->corner >> 16);
        pixels |= writer->forced_bits;
        if (pipeline->frame.is_16_bit) pixels = narrow_pixels(pixels);
        store_tile(&pipeline->frame, pipeline->memory, tile->frame_place, pixels, masks & (u32x8)active);
    }
}

#endif
