/* `shade` of pixel.c for tiles: the texture function, fog and coverage. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include "gs/ps2/raster/surface.h"
#include "gs/ps2/raster/vector/pipeline.h"

VECTOR_INLINE s16x16 at_most_white(s16x16 level) {
    return LANEWISE(min_epi16, level, all_16(255));
}

VECTOR_INLINE s16x16 levels_of(s16x16 raised) {
    u16x16 whole = (u16x16)raised >> COLOUR_FRACTION_BITS;
    return at_most_white(
        (s16x16)LANEWISE(subs_epu16, whole, all_16(COLOUR_UNDERSHOOT >> COLOUR_FRACTION_BITS)));
}

/* Levels may come out above 255. */
VECTOR_INLINE s16x16 apply_texture(enum texture_function function, bool has_alpha, s16x16 texel,
                                   s16x16 vertex) {
    s16x16 result = function == TFX_DECAL ? texel : (s16x16)((u16x16)texel * (u16x16)vertex >> 7);
    if (function >= TFX_HIGHLIGHT) {
        s16x16 highlight =
            (s16x16)_mm256_shufflehi_epi16(_mm256_shufflelo_epi16((__m256i)vertex, 0xff), 0xff);
        result = with_alpha(result + highlight, function == TFX_HIGHLIGHT ? texel + vertex : texel);
    }
    return has_alpha ? result : with_alpha(result, vertex);
}

VECTOR_INLINE void texture_tiles(struct pipeline *pipeline, enum texture_function function, bool has_alpha) {
    EACH_TILE(tile, pipeline) {
        struct colours colours;
        UNROLLED_FOR(row, TILE_HEIGHT)
            colours.row[row] =
                apply_texture(function, has_alpha, tile->texel.row[row], levels_of(tile->colour.row[row]));
        tile->pixels = pack_colours(colours);
    }
}

VECTOR_INLINE void colour_tiles(struct pipeline *pipeline) {
    EACH_TILE(tile, pipeline)
        tile->pixels =
            pack_colours((struct colours){{levels_of(tile->colour.row[0]), levels_of(tile->colour.row[1])}});
}

VECTOR_INLINE void fog_tiles(struct pipeline *pipeline) {
    s16x16 fog = unpack_colours((u32x8)all_32((s32)pipeline->state->fog_colour)).row[0];
    EACH_TILE(tile, pipeline) {
        struct colours colours = unpack_colours(tile->pixels);
        UNROLLED_FOR(row, TILE_HEIGHT) {
            /* Both factors are raised, so that the product's upper half is the product over 256. */
            s16x16 rise =
                LANEWISE(mulhi_epi16, (colours.row[row] - fog) * 16, levels_of(tile->fog.row[row]) * 16);
            colours.row[row] = with_alpha(fog + rise, colours.row[row]);
        }
        tile->pixels = pack_colours(colours);
    }
}

VECTOR_INLINE void cover_tiles(struct pipeline *pipeline) {
    s32x8 always = all_32(-!pipeline->state->blended);
    EACH_TILE(tile, pipeline) {
        u32x8 covered = (tile->pixels & 0xffffff) | tile->coverage << 24;
        tile->pixels = (u32x8)choose(always | (tile->pixels >> 24 == FULL_COVERAGE), (s32x8)covered,
                                     (s32x8)tile->pixels);
    }
}

VECTOR_TARGET void shade_tiles(struct pipeline *pipeline) {
    const struct draw_state *state = pipeline->state;
    const struct texture *texture = &state->texture;
    /* The usual function gets loops with no choices in them. */
    if (!state->textured) colour_tiles(pipeline);
    else if (texture->function != TFX_MODULATE)
        texture_tiles(pipeline, texture->function, texture->has_alpha);
    else if (texture->has_alpha) texture_tiles(pipeline, TFX_MODULATE, true);
    else texture_tiles(pipeline, TFX_MODULATE, false);
    if (state->fogged) fog_tiles(pipeline);
    if (state->antialiased) cover_tiles(pipeline);
}

#endif
