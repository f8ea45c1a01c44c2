/* Tests, blending and writing, against the documented equations. */
#include "src/base/random.h"
#include "tests/unit/gs/rig.h"

#define DEPTH_ALWAYS (FIELD(TEST_ZTE, 1) | FIELD(TEST_ZTST, 1))

static const struct gs_rect dot = {9, 3, 10, 4};

/* Sets the pixel and its Z, whatever the drawing state. */
static void set_dot(struct rig *rig, u32 rgba, u32 z) {
    rig_upload(rig, 0, RIG_WIDTH, PSMCT32, dot, &rgba, 4);
    rig_upload(rig, RIG_DEPTH_PAGE * GS_PAGE_BLOCKS, RIG_WIDTH, PSMZ32, dot, &z, 4);
}

static u32 draw_dot(struct rig *rig, u64 attributes, u32 rgba, u32 z) {
    rig_sprite(rig, attributes, rgba, dot, z);
    return rig_pixel(rig, dot.left, dot.top);
}

static s32 floor_128th(s32 value) {
    return value >= 0 ? value / 128 : -((127 - value) / 128);
}

TEST_LOOP(every_blend_follows_the_equation, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    u64 seed = 9;
    for (u32 round = 0; round < 81 * 8; round++) {
        u32 a = round % 3, b = round / 3 % 3, c = round / 9 % 3, d = round / 27 % 3, clamps = round / 81 % 2;
        u32 source = (u32)random_next(&seed), destination = (u32)random_next(&seed),
            fix = random_below(&seed, 256);
        u32 factors[] = {source >> 24, destination >> 24, fix}, expected = source & 0xff000000;
        for (unsigned shift = 0; shift < 24; shift += 8) {
            s32 inputs[] = {(s32)bits(source, shift, 8), (s32)bits(destination, shift, 8), 0};
            s32 level = floor_128th((inputs[a] - inputs[b]) * (s32)factors[c]) + inputs[d];
            expected |= (u32)(clamps ? CLAMP(level, 0, 255) : level & 255) << shift;
        }
        set_dot(rig, destination, 0);
        rig_write(rig, GS_COLCLAMP, clamps);
        rig_write(rig, GS_ALPHA,
                  FIELD(ALPHA_A, a) | FIELD(ALPHA_B, b) | FIELD(ALPHA_C, c) | FIELD(ALPHA_D, d) |
                      FIELD(ALPHA_FIX, fix));
        EXPECT_EQ(draw_dot(rig, FIELD(PRIM_ABE, 1), source, 0), expected);
    }
    rig_destroy(rig);
}

TEST_LOOP(pabe_fba_and_the_frame_mask, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    rig_write(rig, GS_ALPHA,
              FIELD(ALPHA_B, 2) | FIELD(ALPHA_C, 2) | FIELD(ALPHA_D, 1) | FIELD(ALPHA_FIX, 0x80));
    rig_write(rig, GS_PABE, 1);
    set_dot(rig, 0x00101010, 0);
    EXPECT_EQ(draw_dot(rig, FIELD(PRIM_ABE, 1), 0x80010203, 0), 0x80111213);
    EXPECT_EQ(draw_dot(rig, FIELD(PRIM_ABE, 1), 0x7f010203, 0), 0x7f010203);
    rig_write(rig, GS_FBA, 1);
    EXPECT_EQ(draw_dot(rig, 0, 0x01aaaaaa, 0), 0x81aaaaaa);
    rig_write(rig, GS_FRAME, FIELD(FRAME_FBW, RIG_WIDTH) | FIELD(FRAME_FBMSK, 0x0f00f0ff));
    EXPECT_EQ(draw_dot(rig, 0, 0x55555555, 0), 0xd155a5aa);
    rig_destroy(rig);
}

TEST_LOOP(narrow_frame_buffers, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    set_dot(rig, 0x12404040, 0);
    rig_write(rig, GS_FRAME, FIELD(FRAME_FBW, RIG_WIDTH) | FIELD(FRAME_PSM, PSMCT24));
    rig_write(rig, GS_ALPHA,
              FIELD(ALPHA_B, 2) | FIELD(ALPHA_C, 1) | FIELD(ALPHA_D, 1)); /* Cs * Ad + Cd, with Ad 0x80 */
    EXPECT_EQ(draw_dot(rig, FIELD(PRIM_ABE, 1), 0xff010203, 0), 0x12414243);

    rig_write(rig, GS_FRAME, FIELD(FRAME_FBW, RIG_WIDTH) | FIELD(FRAME_PSM, PSMCT16));
    draw_dot(rig, 0, 0x80ff870f, 0);
    EXPECT_EQ(rig_read(rig, 0, RIG_WIDTH, PSMCT16, dot.left, dot.top), 1 << 15 | 31 << 10 | 16 << 5 | 1);
    draw_dot(rig, FIELD(PRIM_ABE, 1), 0x7f000708, 0);
    EXPECT_EQ(rig_read(rig, 0, RIG_WIDTH, PSMCT16, dot.left, dot.top), 31 << 10 | 16 << 5 | 2);
    rig_destroy(rig);
}

TEST_LOOP(dither_adds_the_matrix_to_colour_alone, RIG_PIPELINES) {
    static const s32 matrix[4][4] = {{-4, 2, -3, 3}, {0, -2, 1, -1}, {-3, 3, -4, 2}, {1, -1, 0, -2}};
    struct rig *rig = rig_create(_i);
    u64 dimx = 0;
    for (unsigned i = 0; i < 16; i++) dimx |= (u64)(matrix[i / 4][i % 4] & 7) << 4 * i;
    rig_write(rig, GS_DIMX, dimx);
    rig_write(rig, GS_DTHE, 1);
    rig_sprite(rig, 0, 0x4000ff40, (struct gs_rect){0, 0, 8, 8}, 0);
    for (s32 i = 0; i < 64; i++) {
        s32 step = matrix[i / 8 % 4][i % 4];
        EXPECT_EQ(rig_pixel(rig, i % 8, i / 8),
                  0x40000000 | MAX(step, 0) << 16 | MIN(255 + step, 255) << 8 | (0x40 + step));
    }
    rig_destroy(rig);
}

TEST_LOOP(alpha_tests_and_what_a_failure_still_writes, RIG_PIPELINES) {
    /* For each test, whether alphas below, at and above the reference pass. */
    static const char *const passes[] = {"---", "+++", "+--", "++-", "-+-", "-++", "--+", "+-+"};
    struct rig *rig = rig_create(_i);
    for (u32 round = 0; round < 8 * 3 * 4; round++) {
        u32 test = round % 8, side = round / 8 % 3, fail = round / 24, rgba = (0x3f + side) << 24 | 0x222222;
        const u32 frame_on_fail[] = {0x11111111, rgba, 0x11111111, 0x11222222};
        bool passed = passes[test][side] == '+';
        set_dot(rig, 0x11111111, 1);
        rig_write(rig, GS_TEST,
                  DEPTH_ALWAYS | FIELD(TEST_ATE, 1) | FIELD(TEST_ATST, test) | FIELD(TEST_AREF, 0x40) |
                      FIELD(TEST_AFAIL, fail));
        EXPECT_EQ(draw_dot(rig, 0, rgba, 2), passed ? rgba : frame_on_fail[fail]);
        EXPECT_EQ(rig_depth(rig, dot.left, dot.top), passed || fail == 2 ? 2 : 1);
    }
    rig_destroy(rig);
}

TEST_LOOP(depth_tests_are_unsigned_and_z_saturates, RIG_PIPELINES) {
    static const char *const passes[] = {"---", "+++", "-++", "--+"};
    struct rig *rig = rig_create(_i);
    for (u32 round = 0; round < 4 * 3; round++) {
        u32 z = 0x7fffffff + round / 4;
        bool passed = passes[round % 4][round / 4] == '+';
        set_dot(rig, 1, 0x80000000);
        rig_write(rig, GS_TEST, FIELD(TEST_ZTE, 1) | FIELD(TEST_ZTST, round % 4));
        EXPECT_EQ(draw_dot(rig, 0, 2, z), passed ? 2 : 1);
        EXPECT_EQ(rig_depth(rig, dot.left, dot.top), passed ? z : 0x80000000);
    }
    set_dot(rig, 1, 0xab000000);
    rig_write(rig, GS_ZBUF, FIELD(ZBUF_ZBP, RIG_DEPTH_PAGE) | FIELD(ZBUF_PSM, 1) | FIELD(ZBUF_ZMSK, 1));
    EXPECT_EQ(draw_dot(rig, 0, 2, 0x1000005), 2);
    EXPECT_EQ(rig_depth(rig, dot.left, dot.top), 0xab000000);
    rig_write(rig, GS_ZBUF, FIELD(ZBUF_ZBP, RIG_DEPTH_PAGE) | FIELD(ZBUF_PSM, 1));
    draw_dot(rig, 0, 2, 0x1000005);
    EXPECT_EQ(rig_depth(rig, dot.left, dot.top), 0xabffffff);
    rig_destroy(rig);
}

TEST_LOOP(the_destination_test_reads_the_top_alpha_bit, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    for (u32 round = 0; round < 4; round++) {
        u32 before = round & 1 ? 0x80000000 : 0x7f000000;
        set_dot(rig, before, 0);
        rig_write(rig, GS_TEST, DEPTH_ALWAYS | FIELD(TEST_DATE, 1) | FIELD(TEST_DATM, round / 2));
        EXPECT_EQ(draw_dot(rig, 0, 5, 0), round % 2 == round / 2 ? 5 : before);
    }
    rig_destroy(rig);
}

TEST_LOOP(fog_mixes_colour_and_leaves_alpha, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    rig_write(rig, GS_FOGCOL, 0x0040c8);
    rig_write(rig, GS_FOG, FIELD(FOG_F, 0x40));
    EXPECT_EQ(draw_dot(rig, FIELD(PRIM_FGE, 1), 0x33804000, 0), 0x33204096);
    rig_destroy(rig);
}
