/* Sampling, palettes and texture functions, against the documented rules. */
#include <math.h>

#include "tests/unit/gs/rig.h"

#define DECAL (FIELD(TEX0_TFX, 1) | FIELD(TEX0_TCC, 1))
#define BY_UV (FIELD(PRIM_TME, 1) | FIELD(PRIM_FST, 1))
#define BILINEAR (FIELD(TEX1_MMAG, 1) | FIELD(TEX1_MMIN, 1))

enum { SIZE_LOG2 = 4, SIZE = 1 << SIZE_LOG2 };
static const struct gs_rect whole = {0, 0, SIZE, SIZE}, corner = {0, 0, 1, 1};

static void use_texture(struct rig *rig, u32 psm, u64 more) {
    rig_write(rig, GS_TEX0,
              FIELD(TEX0_TBP0, RIG_TEXTURE_BLOCK) | FIELD(TEX0_TBW, 2) | FIELD(TEX0_PSM, psm) |
                  FIELD(TEX0_TW, SIZE_LOG2) | FIELD(TEX0_TH, SIZE_LOG2) | FIELD(TEX0_CBP, RIG_PALETTE_BLOCK) |
                  more);
}

/* Red is 16 u and green is 16 v. */
static struct rig *rig_with_grid(int pipeline) {
    struct rig *rig = rig_create(pipeline);
    u32 texels[SIZE * SIZE];
    for (u32 i = 0; i < COUNT_OF(texels); i++) texels[i] = i % SIZE * 16 | i / SIZE * 16 << 8;
    rig_upload(rig, RIG_TEXTURE_BLOCK, 2, PSMCT32, whole, texels, sizeof texels);
    use_texture(rig, PSMCT32, DECAL);
    return rig;
}

static u32 sample_with(struct rig *rig, double u, double v, float q, u32 rgba) {
    rig_write(rig, GS_PRIM, GS_SPRITE | FIELD(PRIM_TME, 1));
    rig_stq(rig, (float)u / SIZE * q, (float)v / SIZE * q, q, rgba);
    rig_vertex(rig, 0, 0, 0);
    rig_vertex(rig, 1, 1, 0);
    return rig_pixel(rig, 0, 0);
}

static u32 sample(struct rig *rig, double u, double v) {
    return sample_with(rig, u, v, 1, 0x80808080);
}

static void draw_by_uv(struct rig *rig, struct gs_rect from, struct gs_rect to) {
    rig_write(rig, GS_PRIM, GS_SPRITE | BY_UV);
    rig_uv(rig, from.left, from.top);
    rig_vertex(rig, to.left, to.top, 0);
    rig_uv(rig, from.right, from.bottom);
    rig_vertex(rig, to.right, to.bottom, 0);
}

TEST_LOOP(sprites_copy_stretch_and_mirror, RIG_PIPELINES) {
    struct rig *rig = rig_with_grid(_i);
    draw_by_uv(rig, whole, (struct gs_rect){5, 3, 5 + SIZE, 3 + 3 * SIZE});
    draw_by_uv(rig, (struct gs_rect){15, 0, 0, 1}, (struct gs_rect){100, 0, 115, 1});
    for (s32 i = 0; i < 3 * SIZE * SIZE; i++)
        EXPECT_EQ(rig_pixel(rig, 5 + i % SIZE, 3 + i / SIZE), i % SIZE * 16 | i / SIZE / 3 * 16 << 8);
    for (s32 x = 0; x < 15; x++) EXPECT_EQ(rig_pixel(rig, 100 + x, 0), (15 - x) * 16);
    rig_destroy(rig);
}

TEST_LOOP(wrap_modes, RIG_PIPELINES) {
    struct rig *rig = rig_with_grid(_i);
    EXPECT_EQ(sample(rig, 19.5, -2.5), 0xd030);
    rig_write(rig, GS_CLAMP, FIELD(CLAMP_WM(0), 1) | FIELD(CLAMP_WM(1), 1));
    EXPECT_EQ(sample(rig, 19.5, -2.5), 0x00f0);
    u64 region =
        FIELD(CLAMP_MIN(0), 3) | FIELD(CLAMP_MAX(0), 8) | FIELD(CLAMP_MIN(1), 1) | FIELD(CLAMP_MAX(1), 4);
    rig_write(rig, GS_CLAMP, FIELD(CLAMP_WM(0), 2) | FIELD(CLAMP_WM(1), 2) | region);
    EXPECT_EQ(sample(rig, 1.5, 9.5), 0x4030);
    rig_write(rig, GS_CLAMP, FIELD(CLAMP_WM(0), 3) | FIELD(CLAMP_WM(1), 3) | region);
    EXPECT_EQ(sample(rig, 6.5, 11.5), 0x50a0); /* (6 & 3) | 8 and (11 & 1) | 4 */
    rig_destroy(rig);
}

TEST_LOOP(bilinear_weights_are_sixteenths_from_texel_centres, RIG_PIPELINES) {
    struct rig *rig = rig_with_grid(_i);
    rig_write(rig, GS_TEX1, BILINEAR);
    for (u32 step = 0; step < 16; step++) EXPECT_EQ(sample(rig, 3.5 + step / 16.0, 5.75), 0x5430 + step);
    EXPECT_EQ(sample(rig, 0.25, 0.5), 240 / 4); /* a quarter of the far column */
    rig_destroy(rig);
}

TEST_LOOP(stq_is_divided_at_each_pixel, RIG_PIPELINES) {
    struct rig *rig = rig_with_grid(_i);
    rig_write(rig, GS_TEX1, BILINEAR);
    rig_write(rig, GS_PRIM, GS_TRIANGLE | FIELD(PRIM_TME, 1));
    const float q[] = {1, 0.25f, 0.5f}, u[] = {1, 15, 1}, v[] = {1, 1, 15};
    for (unsigned i = 0; i < 3; i++) {
        rig_stq(rig, u[i] / SIZE * q[i], v[i] / SIZE * q[i], q[i], 0);
        rig_vertex(rig, i == 1 ? 200 : 0, i == 2 ? 150 : 0, 0);
    }
    for (s32 y = 0; y < 150; y += 7)
        for (s32 x = 0; x / 200.0 + y / 150.0 < 1; x += 7) {
            double across = x / 200.0 * q[1], down = y / 150.0 * q[2],
                   all = (1 - x / 200.0 - y / 150.0) * q[0] + across + down;
            EXPECT(fabs(bits(rig_pixel(rig, x, y), 0, 8) - 16 * (0.5 + 14 * across / all)) < 1.2);
            EXPECT(fabs(bits(rig_pixel(rig, x, y), 8, 8) - 16 * (0.5 + 14 * down / all)) < 1.2);
        }
    rig_destroy(rig);
}

TEST_LOOP(texture_functions, RIG_PIPELINES) {
    /* The texel 0x60ff8010 under the colour 0x30c04080, with TCC off and on. */
    static const u32 expected[4][2] = {{0x30ff4010, 0x24ff4010},
                                       {0x30ff8010, 0x60ff8010},
                                       {0x30ff7040, 0x90ff7040},
                                       {0x30ff7040, 0x60ff7040}};
    struct rig *rig = rig_create(_i);
    rig_upload(rig, RIG_TEXTURE_BLOCK, 2, PSMCT32, corner, &(u32){0x60ff8010}, 4);
    for (u32 i = 0; i < 8; i++) {
        use_texture(rig, PSMCT32, FIELD(TEX0_TFX, i / 2) | FIELD(TEX0_TCC, i % 2));
        EXPECT_EQ(sample_with(rig, 0, 0, 1, 0x30c04080), expected[i / 2][i % 2]);
    }
    rig_destroy(rig);
}

TEST_LOOP(texa_supplies_alpha_to_narrow_texels, RIG_PIPELINES) {
    static const struct {
        u32 psm, texel, aem, rgba;
    } cases[] = {{PSMCT24, 0x010203, 1, 0x11010203}, {PSMCT24, 0, 0, 0x11000000},      {PSMCT24, 0, 1, 0},
                 {PSMCT16, 0x7c01, 1, 0x11f80008},   {PSMCT16, 0x8000, 1, 0x22000000}, {PSMCT16S, 0, 1, 0},
                 {PSMZ24, 0xabcdef, 0, 0x11abcdef},  {PSMZ16, 0x83e0, 0, 0x2200f800}};
    struct rig *rig = rig_create(_i);
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        rig_upload(rig, RIG_TEXTURE_BLOCK, 2, cases[i].psm, corner, &cases[i].texel, 4);
        rig_write(rig, GS_TEXA,
                  FIELD(TEXA_TA0, 0x11) | FIELD(TEXA_TA1, 0x22) | FIELD(TEXA_AEM, cases[i].aem));
        use_texture(rig, cases[i].psm, DECAL);
        EXPECT_EQ(sample(rig, 0, 0), cases[i].rgba);
    }
    rig_destroy(rig);
}

/* Each pixel of the palette's square holds its own position, plus `tag`. */
static void upload_palette(struct rig *rig, u32 tag) {
    u32 colours[256];
    for (u32 i = 0; i < 256; i++) colours[i] = tag | i;
    rig_upload(rig, RIG_PALETTE_BLOCK, 1, PSMCT32, whole, colours, sizeof colours);
}

static u32 colour_of_index(struct rig *rig, u32 psm, u8 index) {
    rig_upload(rig, RIG_TEXTURE_BLOCK, 2, psm, corner, &index, 1);
    return sample(rig, 0, 0);
}

TEST_LOOP(csm1_palettes_swap_two_index_bits, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    upload_palette(rig, 0x55000000);
    for (u32 i = 0; i < 512; i++) {
        u32 psm = i < 256 ? PSMT8 : PSMT8H, index = i % 256;
        use_texture(rig, psm, DECAL | FIELD(TEX0_CLD, 1));
        EXPECT_EQ(colour_of_index(rig, psm, (u8)index),
                  0x55000000 | (index & 0xe7) | (index & 8) << 1 | (index & 16) >> 1);
    }
    /* Sixteen colours are 8x2 pixels. They replace one group, which an 8-bit texture then sees. */
    upload_palette(rig, 0x66000000);
    use_texture(rig, PSMT4, DECAL | FIELD(TEX0_CLD, 1) | FIELD(TEX0_CSA, 3));
    EXPECT_EQ(colour_of_index(rig, PSMT4, 9), 0x66000011);
    rig_write(rig, GS_TEX2, FIELD(TEX0_PSM, PSMT8));
    EXPECT_EQ(colour_of_index(rig, PSMT8, 0x39), 0x66000011);
    EXPECT_EQ(colour_of_index(rig, PSMT8, 0x01), 0x55000001);
    rig_destroy(rig);
}

TEST_LOOP(csm2_palettes_are_a_line, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    u16 colours[256];
    for (u16 i = 0; i < 256; i++) colours[i] = 0x8000 | i;
    rig_upload(rig, RIG_PALETTE_BLOCK, 5, PSMCT16, (struct gs_rect){32, 70, 288, 71}, colours,
               sizeof colours);
    rig_write(rig, GS_TEXCLUT, FIELD(TEXCLUT_CBW, 5) | FIELD(TEXCLUT_COU, 2) | FIELD(TEXCLUT_COV, 70));
    rig_write(rig, GS_TEXA, FIELD(TEXA_TA1, 0x77));
    use_texture(rig, PSMT8, DECAL | FIELD(TEX0_CLD, 1) | FIELD(TEX0_CSM, 1) | FIELD(TEX0_CPSM, PSMCT16));
    EXPECT_EQ(colour_of_index(rig, PSMT8, 0xc9), 0x77003048);
    rig_destroy(rig);
}

TEST_LOOP(cld_decides_when_the_palette_is_loaded, RIG_PIPELINES) {
    static const struct {
        u32 control;
        bool loads;
    } steps[] = {{1, true}, {0, false}, {4, true}, {4, false}, {2, true}, {5, true}, {5, false}, {3, true}};
    struct rig *rig = rig_create(_i);
    u32 expected = 0;
    for (u32 i = 0; i < COUNT_OF(steps); i++) {
        upload_palette(rig, (i + 1) << 8);
        use_texture(rig, PSMT4, DECAL | FIELD(TEX0_CLD, steps[i].control));
        if (steps[i].loads) expected = (i + 1) << 8;
        EXPECT_EQ(colour_of_index(rig, PSMT4, 0), expected);
    }
    rig_destroy(rig);
}

/* The formats that reloaded it in the PCSX2 project's console test. */
TEST(undefined_formats_load_the_palette_too) {
    static const u8 load_256[] = {0x03, 0x0b, 0x13, 0x1b, 0x23, 0x2b, 0x33, 0x3b};
    static const u8 load_16[] = {0x04, 0x0c, 0x14, 0x1c, 0x24, 0x2c, 0x34, 0x3c};
    struct rig *rig = rig_create(RIG_PLAIN);
    for (int psm = 0; psm < 64; psm++) {
        bool loads_all = memchr(load_256, psm, sizeof load_256);
        bool loads_first = loads_all || memchr(load_16, psm, sizeof load_16);
        upload_palette(rig, 0x100);
        use_texture(rig, PSMT8, FIELD(TEX0_CLD, 1));
        upload_palette(rig, 0x200);
        use_texture(rig, (u32)psm, FIELD(TEX0_CLD, 1));
        use_texture(rig, PSMT8, DECAL);
        EXPECT_EQ(colour_of_index(rig, PSMT8, 0), loads_first ? 0x200 : 0x100);
        EXPECT_EQ(colour_of_index(rig, PSMT8, 255), loads_all ? 0x2ff : 0x1ff);
    }
    rig_destroy(rig);
}

/* Level n is all red 64 n, but for its texel (1, 1), which is also blue. */
static struct rig *rig_with_levels(int pipeline) {
    struct rig *rig = rig_create(pipeline);
    u64 bases = 0;
    for (u32 level = 0; level < 4; level++) {
        u32 texels[SIZE * SIZE], block = RIG_TEXTURE_BLOCK + level * GS_PAGE_BLOCKS;
        for (u32 i = 0; i < COUNT_OF(texels); i++) texels[i] = 64 * level | (i == SIZE + 1 ? 0xff0000 : 0);
        rig_upload(rig, block, 2, PSMCT32, whole, texels, sizeof texels);
        if (level) bases |= FIELD(MIPTBP_TBP(level - 1), block) | FIELD(MIPTBP_TBW(level - 1), 2);
    }
    rig_write(rig, GS_MIPTBP1, bases);
    use_texture(rig, PSMCT32, DECAL);
    return rig;
}

TEST_LOOP(the_level_is_log2_of_1_over_q_shifted_by_l_plus_k, RIG_PIPELINES) {
    static const struct {
        u32 mmin, lcm, l;
        s32 k;
        float q;
        u32 red;
    } cases[] = {
        {2, 0, 0, 0, 1, 0},        {2, 0, 0, 0, 4, 0},      {2, 0, 0, 0, 0.5f, 64},
        {2, 0, 0, 0, 0.3f, 128},   {2, 0, 1, 0, 0.5f, 128}, {2, 0, 0, -16, 0.25f, 64},
        {2, 0, 0, 0, 0.001f, 192}, {2, 1, 0, 32, 1, 128},   {3, 1, 0, 20, 0.1f, 80},
        {5, 0, 0, 8, 0.5f, 96},    {3, 0, 0, 0, 0.75f, 28}, {0, 0, 0, 0, 0.25f, 0},
    };
    struct rig *rig = rig_with_levels(_i);
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        rig_write(rig, GS_TEX1,
                  FIELD(TEX1_MXL, 3) | FIELD(TEX1_MMIN, cases[i].mmin) | FIELD(TEX1_LCM, cases[i].lcm) |
                      FIELD(TEX1_L, cases[i].l) | FIELD(TEX1_K, cases[i].k));
        EXPECT_EQ(sample_with(rig, 14, 6, cases[i].q, 0), cases[i].red);
    }
    rig_write(rig, GS_TEX1, FIELD(TEX1_MXL, 3) | FIELD(TEX1_MMIN, 2));
    EXPECT_EQ(sample_with(rig, 16 + 6, 5, 0.25f, 0),
              0xff0080); /* coordinates and wrapping shrink with the level */
    rig_destroy(rig);
}

TEST_LOOP(mtba_packs_the_levels_after_the_first, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    rig_upload(rig, RIG_TEXTURE_BLOCK + 64 + 16, 1, PSMCT32, corner, &(u32){0x1234}, 4);
    rig_write(rig, GS_TEX1,
              FIELD(TEX1_MTBA, 1) | FIELD(TEX1_MXL, 2) | FIELD(TEX1_MMIN, 2) | FIELD(TEX1_LCM, 1) |
                  FIELD(TEX1_K, 32));
    rig_write(rig, GS_TEX0,
              FIELD(TEX0_TBP0, RIG_TEXTURE_BLOCK) | FIELD(TEX0_TBW, 1) | FIELD(TEX0_TW, 6) |
                  FIELD(TEX0_TH, 6) | DECAL);
    EXPECT_EQ(sample(rig, 0, 0), 0x1234);
    rig_destroy(rig);
}

TEST_LOOP(a_draw_from_its_own_buffer_sees_earlier_draws_but_not_itself, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    rig_sprite(rig, 0, 7, (struct gs_rect){0, 0, 64, 1}, 0);
    rig_write(rig, GS_TEX0, FIELD(TEX0_TBW, RIG_WIDTH) | FIELD(TEX0_TW, 8) | FIELD(TEX0_TH, 8) | DECAL);
    for (s32 pass = 1; pass <= 2; pass++) {
        draw_by_uv(rig, (struct gs_rect){0, 0, 64, 64}, (struct gs_rect){0, 1, 64, 65});
        for (s32 y = 0; y < 65; y++) EXPECT_EQ(rig_pixel(rig, 30, y), y <= pass ? 7 : 0);
    }
    rig_destroy(rig);
}

TEST(the_texture_cache_stays_right_when_it_overflows) {
    struct rig *rig = rig_create(RIG_TUNED);
    for (s32 i = 0; i < 600; i++) {
        u32 block = RIG_TEXTURE_BLOCK + (u32)i, size_log2 = i % 20 ? 3 : 10;
        rig_upload(rig, block, 1, PSMCT32, corner, &i, 4);
        rig_write(rig, GS_TEX0,
                  FIELD(TEX0_TBP0, block) | FIELD(TEX0_TBW, 1) | FIELD(TEX0_TW, size_log2) |
                      FIELD(TEX0_TH, size_log2) | DECAL);
        draw_by_uv(rig, corner, (struct gs_rect){i % 64, i / 64, i % 64 + 1, i / 64 + 1});
    }
    for (s32 i = 0; i < 600; i++) EXPECT_EQ(rig_pixel(rig, i % 64, i / 64), i);
    rig_destroy(rig);
}
