/* The last stages of pixel.c for tiles, in order: the remaining tests, blending and the write. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/vector/pipeline.h"

/* With these, the upper half of (difference * factor) is the blend's product over 128. */
enum { DIFFERENCE_SCALE = 64, FACTOR_SCALE = 8 };

static s32 byte_pair(s32 source, s32 destination) {
    return (u8)source | (u8)destination << 8;
}

/* Alpha always passes through, and so does the colour of a state that only dithers. */
VECTOR_INLINE void set_up_blend(struct writer *writer, const struct draw_state *state) {
    s32 difference = 0, addend = byte_pair(1, 0);
    if (state->blended || state->antialiased) {
        difference = byte_pair(
            DIFFERENCE_SCALE * ((state->blend_a == BLEND_SOURCE) - (state->blend_b == BLEND_SOURCE)),
            DIFFERENCE_SCALE *
                ((state->blend_a == BLEND_DESTINATION) - (state->blend_b == BLEND_DESTINATION)));
        addend = byte_pair(state->blend_d == BLEND_SOURCE, state->blend_d == BLEND_DESTINATION);
    }
    writer->difference_factors = with_alpha(all_16(difference), all_16(0));
    writer->addend_factors = with_alpha(all_16(addend), all_16(byte_pair(1, 0)));
}

VECTOR_INLINE void set_up_dither(struct writer *writer, u64 matrix) {
    /* Multiplying moves each pixel's three bits to the top of its row's halfword. */
    const u16x16 movers = {1 << 13, 1 << 13, 1 << 13, 0, 1 << 9, 1 << 9, 1 << 9, 0,
                           1 << 5,  1 << 5,  1 << 5,  0, 1 << 1, 1 << 1, 1 << 1, 0};
    UNROLLED_FOR(y, 4)
        writer->dither[y / TILE_HEIGHT].row[y % TILE_HEIGHT] =
            (s16x16)(movers * (u16)(matrix >> 16 * y)) >> 13;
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
    writer->is_simple = state->alpha_test == ATST_ALWAYS && !state->tests_destination &&
                        state->frame.depth != 16 && !state->dithered &&
                        (!writer->mixes || (state->clamps_colour && !state->blends_by_pixel));
    writer->frame_mask = (u32x8)all_32((s32)state->on_pass.frame);
    writer->forced_bits = (u32x8)all_32(state->forces_alpha_bit) << 31;
    set_up_blend(writer, state);
    set_up_dither(writer, state->dither_matrix);
    set_up_alpha_test(writer, state);
}

/* `gs_frame_colour`. */
VECTOR_INLINE u32x8 frame_colours(const struct tile_map *map, u32x8 words, u32 place, bool is_16_bit) {
    if (!is_16_bit) return (words & map->pixel_mask) | (~map->pixel_mask & 0x80000000);
    u32x8 pixels = words >> place_shift(place);
    return (pixels & 0x1f) << 3 | (pixels & 0x3e0) << 6 | (pixels & 0x7c00) << 9 | (pixels & 0x8000) << 16;
}

/* `gs_narrow_16`. */
VECTOR_INLINE u32x8 narrow_pixels(u32x8 rgba) {
    return (rgba >> 3 & 0x1f) | (rgba >> 6 & 0x3e0) | (rgba >> 9 & 0x7c00) | (rgba >> 16 & 0x8000);
}

VECTOR_INLINE struct colours blend(const struct writer *writer, const struct draw_state *state, u32x8 source,
                                   u32x8 destination) {
    u32x8 factors = LIKELY(state->blend_c == BLEND_SOURCE) ? source >> 24
                    : state->blend_c == BLEND_DESTINATION  ? destination >> 24
                                                           : (u32x8)all_32(state->blend_fix);
    struct colours pairs = pair_channels(source, destination), blended;
    UNROLLED_FOR(row, TILE_HEIGHT) {
        s16x16 difference = LANEWISE(maddubs_epi16, pairs.row[row], writer->difference_factors);
        blended.row[row] = LANEWISE(mulhi_epi16, difference, spread(factors * FACTOR_SCALE, 0, row)) +
                           LANEWISE(maddubs_epi16, pairs.row[row], writer->addend_factors);
    }
    return blended;
}

/* PABE, dithering and wrapping. */
VECTOR_INLINE struct colours adjust_blend(const struct writer *writer, const struct draw_state *state,
                                          struct colours colours, u32x8 source, u32 y) {
    if (state->blends_by_pixel) {
        UNROLLED_FOR(row, TILE_HEIGHT)
            colours.row[row] = (s16x16)choose((s32x8)spread(source, 1, row), (s32x8)colours.row[row],
                                              (s32x8)unpack_colours(source).row[row]);
    }
    if (state->dithered) {
        UNROLLED_FOR(row, TILE_HEIGHT) colours.row[row] += writer->dither[y / TILE_HEIGHT % 2].row[row];
    }
    if (!state->clamps_colour) {
        UNROLLED_FOR(row, TILE_HEIGHT) colours.row[row] &= 0xff;
    }
    return colours;
}

/* The bits of each pixel that pass the tests. Z is tested again if it is written here, since earlier tiles
 * may have raised it. */
VECTOR_INLINE u32x8 test_tile(const struct pipeline *pipeline, const struct draw_state *state,
                              const struct tile *tile, u32x8 destination) {
    const struct writer *writer = &pipeline->writer;
    s32x8 active = lane_mask(tile->lanes);
    s32x8 passed = (s32x8)((tile->pixels - writer->first_passing_alpha) >> 24) < writer->passing_alphas;
    if (state->tests_destination) active &= destination >> 31 == (u32)state->destination_bit;
    if (pipeline->writes_depth_late) {
        s32x8 written =
            (passed | -(state->on_alpha_fail.depth != 0)) & ~lane_mask(tile->lanes >> EDGE_LANES_SHIFT);
        active = test_depth(&pipeline->depth_rule, &pipeline->depth, pipeline->memory, tile->depth_place,
                            tile->z, active, true, written);
    }
    return ((writer->frame_mask & (u32x8)passed) | state->on_alpha_fail.frame) & (u32x8)active;
}

VECTOR_INLINE void write_all(struct pipeline *restrict pipeline, const struct draw_state *restrict state,
                             u32 *restrict memory, bool is_simple, bool mixes) {
    const struct writer *writer = &pipeline->writer;
    bool is_16_bit = !is_simple && pipeline->frame.is_16_bit;
    EACH_TILE(tile, pipeline) {
        u32x8 *words = tile_words(memory, tile->frame_place), pixels = tile->pixels;
        u32x8 destination = frame_colours(&pipeline->frame, *words, tile->frame_place, is_16_bit);
        u32x8 masks = is_simple ? writer->frame_mask & (u32x8)lane_mask(tile->lanes)
                                : test_tile(pipeline, state, tile, destination);
        if (mixes) {
            struct colours colours = blend(writer, state, pixels, destination);
            pixels = pack_colours(
                is_simple ? colours : adjust_blend(writer, state, colours, pixels, tile->corner >> 16));
        }
        pixels |= writer->forced_bits;
        if (is_16_bit) {
            pixels = narrow_pixels(pixels) << place_shift(tile->frame_place);
            masks <<= place_shift(tile->frame_place);
        }
        if (is_simple || draw_state_writes_frame(state)) *words ^= (*words ^ pixels) & masks;
    }
}

VECTOR_TARGET void write_tiles(struct pipeline *pipeline) {
    const struct draw_state *state = pipeline->state;
    const struct writer *writer = &pipeline->writer;
    if (!draw_state_writes_frame(state) && !pipeline->writes_depth_late) return;
    /* The usual states get loops with no choices in them. */
    if (!writer->is_simple) write_all(pipeline, state, pipeline->memory, false, writer->mixes);
    else if (writer->mixes) write_all(pipeline, state, pipeline->memory, true, true);
    else write_all(pipeline, state, pipeline->memory, true, false);
}

#endif
