/* The plain pixel pipeline: texture, fog, tests, blending and the write. */
#include "gs/ps2/raster/pixel.h"

struct colour {
    s32 of[4];
};

static struct colour unpack(u32 rgba) {
    return (struct colour){{rgba & 0xff, rgba >> 8 & 0xff, rgba >> 16 & 0xff, (s32)(rgba >> 24)}};
}

static float short_reciprocal(s32 q) {
    float reciprocal = 1.0f / (float)q;
    u32 pattern = (load_u32(&reciprocal) + RECIPROCAL_ROUNDING) & ~(u32)RECIPROCAL_DROPPED;
    memcpy(&reciprocal, &pattern, sizeof reciprocal);
    return reciprocal;
}

static s32 divide_by_q(s32 coordinate, float reciprocal, unsigned size_log2) {
    float sixteenths = (float)coordinate * reciprocal * (float)(SUBPIXELS << size_log2);
    return (s32)CLAMP(sixteenths, (float)-COORDINATE_LIMIT, (float)COORDINATE_LIMIT);
}

static struct colour sample(const struct canvas *canvas, const struct fragment *fragment) {
    const struct texture *texture = &canvas->state->texture;
    s32 u = fragment->coordinates[COORDINATE_S] >> COORDINATE_GUARD_BITS;
    s32 v = fragment->coordinates[COORDINATE_T] >> COORDINATE_GUARD_BITS;
    s32 q = MAX(fragment->coordinates[COORDINATE_Q] >> COORDINATE_GUARD_BITS, 1);
    if (!canvas->state->uses_uv) {
        float reciprocal = short_reciprocal(q);
        u = divide_by_q(u, reciprocal, texture->size_log2[0]);
        v = divide_by_q(v, reciprocal, texture->size_log2[1]);
    }
    return unpack(
        texture_sample(texture, &canvas->texels, u, v, texture_lod(texture, q, fragment->exponent)));
}

static s32 textured_alpha(enum texture_function function, s32 texel, s32 vertex) {
    if (function == TFX_MODULATE) return MIN(texel * vertex >> 7, 255);
    return function == TFX_HIGHLIGHT ? MIN(texel + vertex, 255) : texel;
}

static struct colour apply_texture(const struct texture *texture, struct colour texel, struct colour vertex) {
    struct colour result = texel;
    s32 highlight = texture->function >= TFX_HIGHLIGHT ? vertex.of[ALPHA] : 0;
    if (texture->function != TFX_DECAL)
        for (unsigned i = RED; i <= BLUE; i++)
            result.of[i] = MIN((texel.of[i] * vertex.of[i] >> 7) + highlight, 255);
    result.of[ALPHA] = texture->has_alpha
                           ? textured_alpha(texture->function, texel.of[ALPHA], vertex.of[ALPHA])
                           : vertex.of[ALPHA];
    return result;
}

static struct colour shade(const struct canvas *canvas, const struct fragment *fragment) {
    const struct draw_state *state = canvas->state;
    struct colour colour;
    memcpy(colour.of, fragment->channels, sizeof colour.of);
    if (state->textured) colour = apply_texture(&state->texture, sample(canvas, fragment), colour);
    if (state->fogged) {
        struct colour fog = unpack(state->fog_colour);
        s32 clear = fragment->channels[FOG];
        for (unsigned i = RED; i <= BLUE; i++)
            colour.of[i] = (colour.of[i] * clear + fog.of[i] * (256 - clear)) >> 8;
    }
    if (state->antialiased && (!state->blended || colour.of[ALPHA] == FULL_COVERAGE))
        colour.of[ALPHA] = fragment->coverage;
    return colour;
}

static bool passes_alpha_test(const struct draw_state *state, s32 alpha) {
    switch (state->alpha_test) {
    case ATST_NEVER: return false;
    case ATST_LESS: return alpha < state->alpha_reference;
    case ATST_LEQUAL: return alpha <= state->alpha_reference;
    case ATST_EQUAL: return alpha == state->alpha_reference;
    case ATST_GEQUAL: return alpha >= state->alpha_reference;
    case ATST_GREATER: return alpha > state->alpha_reference;
    case ATST_NOTEQUAL: return alpha != state->alpha_reference;
    default: return true;
    }
}

static bool passes_depth_test(enum depth_test test, u32 z, u32 stored) {
    return test == ZTST_ALWAYS || (test == ZTST_GEQUAL && z >= stored) ||
           (test == ZTST_GREATER && z > stored);
}

static struct colour blend(const struct draw_state *state, struct colour source, struct colour destination) {
    if (!state->blended && !state->antialiased) return source;
    if (state->blends_by_pixel && source.of[ALPHA] < 0x80) return source;
    s32 factors[] = {source.of[ALPHA], destination.of[ALPHA], state->blend_fix};
    for (unsigned i = RED; i <= BLUE; i++) {
        s32 inputs[] = {source.of[i], destination.of[i], 0};
        source.of[i] = ((inputs[state->blend_a] - inputs[state->blend_b]) * factors[state->blend_c] >> 7) +
                       inputs[state->blend_d];
    }
    return source;
}

/* Measured: every format is dithered, after blending and before clamping. */
static u32 frame_pixel(const struct draw_state *state, struct colour colour, u32 x, u32 y) {
    s32 dither = state->dithered ? sign_extend(bits(state->dither_matrix, DIMX_DM(x % 4, y % 4)), 3) : 0;
    u32 rgba = (u32)(colour.of[ALPHA] | (state->forces_alpha_bit ? 0x80 : 0)) << 24;
    for (unsigned i = RED; i <= BLUE; i++) {
        s32 level = colour.of[i] + dither;
        rgba |= (u32)(state->clamps_colour ? CLAMP(level, 0, 255) : level & 0xff) << 8 * i;
    }
    return state->frame.depth == 16 ? gs_narrow_16(rgba) : rgba;
}

static void store(struct canvas *canvas, const struct gs_buffer *buffer, struct gs_place place, u32 value,
                  u32 mask) {
    if (!mask) return;
    gs_store(canvas->memory, place, value, mask);
    if (canvas->watch) gs_tell_store(canvas->watch, buffer, place);
}

void pixel_draw(struct canvas *canvas, const struct fragment *fragment) {
    const struct draw_state *state = canvas->state;
    u32 x = (u32)fragment->x, y = (u32)fragment->y;
    if ((s32)(y & 1) == state->skipped_parity) return;

    struct gs_place depth_place = gs_locate(&state->depth, x, y);
    u32 z = MIN(fragment->z, gs_pixel_mask(&state->depth));
    if (state->depth_test != ZTST_ALWAYS &&
        !passes_depth_test(state->depth_test, z, gs_load(canvas->memory, &state->depth, depth_place)))
        return;

    struct gs_place frame_place = gs_locate(&state->frame, x, y);
    u32 destination =
        gs_frame_colour(state->frame.depth, gs_load(canvas->memory, &state->frame, frame_place));
    if (state->tests_destination && bit(destination, 31) != state->destination_bit) return;

    struct colour colour = shade(canvas, fragment);
    struct write_masks masks =
        passes_alpha_test(state, colour.of[ALPHA]) ? state->on_pass : state->on_alpha_fail;
    store(canvas, &state->depth, depth_place, z, fragment->on_edge ? 0 : masks.depth);
    store(canvas, &state->frame, frame_place,
          frame_pixel(state, blend(state, colour, unpack(destination)), x, y), masks.frame);
}

static bool blend_ignores_destination(const struct draw_state *state, s32 alpha) {
    if (!state->blended || (state->blends_by_pixel && alpha < 0x80)) return true;
    if (state->blend_c == BLEND_DESTINATION) return false;
    s32 factor = state->blend_c == BLEND_SOURCE ? alpha : state->blend_fix;
    s32 sign = (state->blend_a == BLEND_DESTINATION) - (state->blend_b == BLEND_DESTINATION);
    return sign * factor + (state->blend_d == BLEND_DESTINATION ? 0x80 : 0) == 0;
}

bool pixel_flat_outcome(const struct draw_state *state, const struct vertex *vertex,
                        struct pixel_outcome *outcome) {
    struct colour colour = unpack(load_u32(vertex->channels));
    if (state->textured || state->fogged || state->antialiased || state->dithered ||
        state->tests_destination || state->depth_test != ZTST_ALWAYS || state->skipped_parity >= 0 ||
        !blend_ignores_destination(state, colour.of[ALPHA]))
        return false;
    *outcome = (struct pixel_outcome){
        .frame = frame_pixel(state, blend(state, colour, unpack(0)), 0, 0),
        .depth = MIN(vertex->z, gs_pixel_mask(&state->depth)),
        .masks = passes_alpha_test(state, colour.of[ALPHA]) ? state->on_pass : state->on_alpha_fail};
    return true;
}
