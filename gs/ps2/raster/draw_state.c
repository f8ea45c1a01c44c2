/* Decodes the drawing registers into the form that the rasteriser uses. */
#include "gs/ps2/raster/draw_state.h"

enum wrap_mode { WRAP_REPEAT, WRAP_CLAMP, WRAP_REGION_CLAMP, WRAP_REGION_REPEAT };
enum alpha_fail { AFAIL_KEEP, AFAIL_FRAME_ONLY, AFAIL_DEPTH_ONLY, AFAIL_RGB_ONLY };
enum { SIZE_LOG2_LIMIT = 10, LEVELS_PER_REGISTER = 3 };

/* Measured: a size over 1,024 scales S and T as written, but repeats and clamps as a size of 1. Games use
 * one with a region clamp, which ignores the size (Gran Turismo 3, Jak II's subtitles). */
static struct texture_wrap decode_wrap(u64 clamp, unsigned axis, unsigned size_log2) {
    s16 last = (s16)(size_log2 > SIZE_LOG2_LIMIT ? 0 : (1 << size_log2) - 1);
    s16 low = (s16)bits(clamp, CLAMP_MIN(axis)), high = (s16)bits(clamp, CLAMP_MAX(axis));
    switch (bits(clamp, CLAMP_WM(axis))) {
    case WRAP_REPEAT: return (struct texture_wrap){INT16_MIN, INT16_MAX, last, 0};
    case WRAP_CLAMP: return (struct texture_wrap){0, last, -1, 0};
    case WRAP_REGION_CLAMP: return (struct texture_wrap){low, high, -1, 0};
    default: return (struct texture_wrap){INT16_MIN, INT16_MAX, low, high};
    }
}

static u16 wrap_reach(struct texture_wrap wrap) {
    return (u16)((wrap.mask < 0 ? wrap.high : wrap.mask | wrap.fix) + 1);
}

static void decode_filter(struct texture *texture, u64 tex1, bool uses_uv) {
    static const struct {
        bool linear;
        u8 mip_mode;
    } minifiers[8] = {{false, MIP_NONE},   {true, MIP_NONE},   {false, MIP_NEAREST}, {false, MIP_LINEAR},
                      {true, MIP_NEAREST}, {true, MIP_LINEAR}, {true, MIP_LINEAR},   {true, MIP_LINEAR}};
    u32 deepest = MIN(bits(tex1, TEX1_MXL), TEXTURE_LEVEL_LIMIT - 1);
    texture->linear_when_magnified = bits(tex1, TEX1_MMAG);
    /* Measured: with no mipmaps MMIN is ignored. */
    texture->linear_when_minified =
        deepest ? minifiers[bits(tex1, TEX1_MMIN)].linear : texture->linear_when_magnified;
    texture->mip_mode = deepest ? minifiers[bits(tex1, TEX1_MMIN)].mip_mode : MIP_NONE;
    texture->image.level_count = texture->mip_mode == MIP_NONE ? 1 : (u16)(deepest + 1);
    texture->lod_from_q = !bits(tex1, TEX1_LCM) && !uses_uv;
    texture->lod_shift = (u8)bits(tex1, TEX1_L);
    texture->lod_bias = (s16)sign_extend(bits(tex1, TEX1_K), 12);
}

/* `context` is the register file, moved along to the context in use. */
static void decode_texture(struct texture *texture, const u64 *context, u64 texa, bool uses_uv) {
    u64 tex0 = context[GS_TEX0];
    struct texture_image *image = &texture->image;
    texture->function = (u8)bits(tex0, TEX0_TFX);
    texture->has_alpha = bits(tex0, TEX0_TCC);
    texture->size_log2[0] = (u8)bits(tex0, TEX0_TW);
    texture->size_log2[1] = (u8)bits(tex0, TEX0_TH);
    for (unsigned axis = 0; axis < 2; axis++) {
        texture->wrap[axis] = decode_wrap(context[GS_CLAMP], axis, texture->size_log2[axis]);
        image->repeats[axis] = texture->wrap[axis].mask >= 0;
    }
    decode_filter(texture, context[GS_TEX1], uses_uv);

    u32 psm = bits(tex0, TEX0_PSM);
    image->width = wrap_reach(texture->wrap[0]);
    image->height = wrap_reach(texture->wrap[1]);
    image->levels[0] = gs_buffer(bits(tex0, TEX0_TBP0), bits(tex0, TEX0_TBW), psm);
    for (unsigned level = 1; level < image->level_count; level++) {
        u64 bases = context[level <= LEVELS_PER_REGISTER ? GS_MIPTBP1 : GS_MIPTBP2];
        unsigned slot = (level - 1) % LEVELS_PER_REGISTER;
        image->levels[level] = gs_buffer(bits(bases, MIPTBP_TBP(slot)), bits(bases, MIPTBP_TBW(slot)), psm);
    }
    if (image->levels[0].depth == 16 || image->levels[0].depth == 24) image->texa = texa;
}

/* The indexed formats are laid out as PSMCT32 when drawn to, which for PSMT8 and PSMT4 is a guess. */
static struct gs_buffer target_buffer(u32 page, u32 width, u32 psm) {
    struct gs_buffer buffer = gs_buffer(page * GS_PAGE_BLOCKS, width, psm);
    return gs_is_indexed(&buffer) ? gs_buffer(page * GS_PAGE_BLOCKS, width, PSMCT32) : buffer;
}

/* The formats that share a word with a 24-bit picture draw to their own bits of it (Berserk). */
static u32 bits_of_frame_format(u32 psm) {
    return psm == PSMT8H    ? 0xff000000
           : psm == PSMT4HH ? 0xf0000000
           : psm == PSMT4HL ? 0x0f000000
                            : UINT32_MAX;
}

static void decode_buffers(struct draw_state *state, u64 frame, u64 zbuf) {
    state->frame = target_buffer(bits(frame, FRAME_FBP), bits(frame, FRAME_FBW), bits(frame, FRAME_PSM));
    /* The Z buffer always has the block order that the frame buffer does not. */
    u32 depth_psm = bits(zbuf, ZBUF_PSM) | (state->frame.block_flip ? PSMCT32 : PSMZ32);
    state->depth = target_buffer(bits(zbuf, ZBUF_ZBP), bits(frame, FRAME_FBW), depth_psm);

    u32 unmasked = ~bits(frame, FRAME_FBMSK) & bits_of_frame_format(bits(frame, FRAME_PSM));
    state->on_pass.frame =
        state->frame.depth == 16 ? gs_narrow_16(unmasked) : unmasked & gs_pixel_mask(&state->frame);
    state->on_pass.depth = bits(zbuf, ZBUF_ZMSK) ? 0 : gs_pixel_mask(&state->depth);
}

static struct write_masks masks_on_alpha_fail(const struct draw_state *state, enum alpha_fail mode) {
    switch (mode) {
    case AFAIL_FRAME_ONLY: return (struct write_masks){state->on_pass.frame, 0};
    case AFAIL_DEPTH_ONLY: return (struct write_masks){0, state->on_pass.depth};
    /* 16-bit formats write their alpha bit regardless. */
    case AFAIL_RGB_ONLY: return (struct write_masks){state->on_pass.frame & 0xffffff, 0};
    default: return (struct write_masks){0, 0};
    }
}

static void decode_tests(struct draw_state *state, u64 test) {
    state->depth_test = bits(test, TEST_ZTE) ? (u8)bits(test, TEST_ZTST) : ZTST_ALWAYS;
    if (!bits(test, TEST_ZTE)) state->on_pass.depth = 0;
    state->alpha_test = bits(test, TEST_ATE) ? (u8)bits(test, TEST_ATST) : ATST_ALWAYS;
    state->alpha_reference = (u8)bits(test, TEST_AREF);
    state->on_alpha_fail = masks_on_alpha_fail(state, bits(test, TEST_AFAIL));
    if (state->alpha_test == ATST_NEVER) state->on_pass = state->on_alpha_fail;
    state->tests_destination = bits(test, TEST_DATE);
    state->destination_bit = bits(test, TEST_DATM);
    /* Measured: nothing passes the destination test in a buffer that has no alpha. */
    if (state->depth_test == ZTST_NEVER || (state->tests_destination && state->frame.depth == 24))
        state->on_pass = state->on_alpha_fail = (struct write_masks){0, 0};
}

static void decode_blend(struct draw_state *state, u64 alpha) {
    state->blend_a = (u8)MIN(bits(alpha, ALPHA_A), BLEND_CONSTANT);
    state->blend_b = (u8)MIN(bits(alpha, ALPHA_B), BLEND_CONSTANT);
    state->blend_c = (u8)MIN(bits(alpha, ALPHA_C), BLEND_CONSTANT);
    state->blend_d = (u8)MIN(bits(alpha, ALPHA_D), BLEND_CONSTANT);
    state->blend_fix = (u8)bits(alpha, ALPHA_FIX);
}

void draw_state_decode(struct draw_state *state, const u64 *registers) {
    u64 attributes = draw_attributes(registers);
    const u64 *context = registers + bits(attributes, PRIM_CTXT);
    u64 scissor = context[GS_SCISSOR];
    u32 type = bits(registers[GS_PRIM], PRIM_TYPE);
    *state = (struct draw_state){
        .scissor = {(s32)bits(scissor, SCISSOR_X0), (s32)bits(scissor, SCISSOR_Y0),
                    (s32)bits(scissor, SCISSOR_X1) + 1, (s32)bits(scissor, SCISSOR_Y1) + 1},
        .offset_x = (s32)bits(context[GS_XYOFFSET], XYOFFSET_OFX),
        .offset_y = (s32)bits(context[GS_XYOFFSET], XYOFFSET_OFY),
        .skipped_parity = (s8)(bit(registers[GS_SCANMSK], 1) ? bit(registers[GS_SCANMSK], 0) : -1),
        .gouraud = bits(attributes, PRIM_IIP),
        .textured = bits(attributes, PRIM_TME),
        .uses_uv = bits(attributes, PRIM_FST),
        .fogged = bits(attributes, PRIM_FGE),
        .blended = bits(attributes, PRIM_ABE),
        .antialiased = bits(attributes, PRIM_AA1) && type != GS_POINT && type != GS_SPRITE,
        .fog_colour = (u32)registers[GS_FOGCOL],
        .blends_by_pixel = bit(registers[GS_PABE], 0),
        .clamps_colour = bit(registers[GS_COLCLAMP], 0),
        .forces_alpha_bit = bit(context[GS_FBA], 0),
        .dithered = bit(registers[GS_DTHE], 0),
        .dither_matrix = registers[GS_DIMX],
    };
    decode_buffers(state, context[GS_FRAME], context[GS_ZBUF]);
    decode_tests(state, context[GS_TEST]);
    decode_blend(state, context[GS_ALPHA]);
    if (state->textured) decode_texture(&state->texture, context, registers[GS_TEXA], state->uses_uv);
}
