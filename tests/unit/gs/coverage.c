/* Which pixels each primitive lights, and what is interpolated across it. */
#include <math.h>

#include "src/base/random.h"
#include "tests/unit/gs/rig.h"

enum { SIZE = 48 };

struct point {
    s32 x, y; /* in sixteenths */
};

struct lit {
    u32 at[SIZE][SIZE];
    unsigned count;
};

/* Reads the corner of the frame buffer, then clears it. */
static struct lit take_lit(struct rig *rig) {
    struct lit lit = {0};
    const struct gs_rect corner = {0, 0, SIZE, SIZE};
    rig_start_transfer(rig, 1, 0, RIG_WIDTH, PSMCT32, corner);
    gs_download(rig->gs, lit.at, SIZE * SIZE / 4);
    for (unsigned i = 0; i < SIZE * SIZE; i++) lit.count += lit.at[i / SIZE][i % SIZE] != 0;
    rig_sprite(rig, 0, 0, corner, 0);
    return lit;
}

static struct lit draw(struct rig *rig, u64 prim, const struct point *points, unsigned count) {
    rig_write(rig, GS_PRIM, prim);
    rig_write(rig, GS_RGBAQ, 0x80ffffff);
    for (unsigned i = 0; i < count; i++) rig_vertex(rig, points[i].x / 16.0, points[i].y / 16.0, 0);
    return take_lit(rig);
}

/* The top-left rule: nudge the sample a hair to the right, and far less downward. */
static bool is_inside(const struct point *corners, s32 x, s32 y) {
    int turns = 0;
    for (unsigned i = 0; i < 3; i++) {
        struct point a = corners[i], b = corners[(i + 1) % 3];
        double side = (b.x - a.x) * (y * 16 + 1e-8 - a.y) - (b.y - a.y) * (x * 16 + 1e-4 - a.x);
        turns += side > 0 ? 1 : side < 0 ? -1 : 0;
    }
    return abs(turns) == 3;
}

TEST_LOOP(triangles_follow_the_top_left_rule, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    u64 seed = 4;
    for (unsigned round = 0; round < 600; round++) {
        struct point corners[3];
        u32 grid = round % 2 ? 64 : 1; /* a coarse grid puts many samples exactly on a side */
        for (unsigned i = 0; i < 3; i++) {
            corners[i].x = (s32)(random_below(&seed, SIZE * 16) / grid * grid);
            corners[i].y = (s32)(random_below(&seed, SIZE * 16) / grid * grid);
        }
        struct lit lit = draw(rig, GS_TRIANGLE, corners, 3);
        for (s32 i = 0; i < SIZE * SIZE; i++)
            EXPECT_EQ(lit.at[i / SIZE][i % SIZE] != 0, is_inside(corners, i % SIZE, i / SIZE));
    }
    rig_destroy(rig);
}

TEST_LOOP(sprites_start_at_the_next_whole_pixel_from_either_corner, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    struct lit lit = draw(rig, GS_SPRITE, (struct point[]){{5 * 16 + 1, 16}, {33, 4 * 16}}, 2);
    EXPECT(lit.count == 9 && lit.at[1][3] && lit.at[3][5]);
    rig_destroy(rig);
}

TEST_LOOP(strips_and_fans_share_vertices_and_xyz3_draws_nothing, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    EXPECT_EQ(draw(rig, GS_TRIANGLE_STRIP,
                   (struct point[]){{0, 0}, {0, 128}, {128, 0}, {128, 128}, {256, 0}, {256, 128}}, 6)
                  .count,
              128);
    EXPECT_EQ(draw(rig, GS_TRIANGLE_FAN, (struct point[]){{0, 0}, {128, 0}, {128, 128}, {0, 128}}, 4).count,
              64);
    EXPECT_EQ(draw(rig, GS_LINE_STRIP, (struct point[]){{0, 0}, {128, 0}, {128, 128}}, 3).count, 16);
    rig_write(rig, GS_PRIM, GS_TRIANGLE_STRIP);
    rig_write(rig, GS_RGBAQ, 1);
    rig_vertex(rig, 0, 0, 0);
    rig_vertex(rig, 0, 8, 0);
    rig_write(rig, GS_XYZ3, FIELD(XYZ_X, 128));
    rig_vertex(rig, 8, 8, 0);
    EXPECT_EQ(take_lit(rig).count, 28);
    rig_destroy(rig);
}

TEST_LOOP(offset_scissor_scan_mask_and_context_apply, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    rig_write(rig, GS_FRAME + 1, FIELD(FRAME_FBW, RIG_WIDTH));
    rig_write(rig, GS_XYOFFSET + 1, FIELD(XYOFFSET_OFX, 1600) | FIELD(XYOFFSET_OFY, 3200));
    rig_write(rig, GS_SCISSOR + 1,
              FIELD(SCISSOR_X0, 2) | FIELD(SCISSOR_X1, 4) | FIELD(SCISSOR_Y0, 1) | FIELD(SCISSOR_Y1, 40));
    rig_write(rig, GS_SCANMSK, 2);
    rig_write(rig, GS_PRMODECONT, 0);
    rig_write(rig, GS_PRMODE, FIELD(PRIM_CTXT, 1));
    struct lit lit = draw(rig, GS_SPRITE, (struct point[]){{0, 0}, {2000, 3200 + 6 * 16}}, 2);
    EXPECT(lit.count == 9 && lit.at[1][2] && lit.at[5][4] && !lit.at[2][2]);
    rig_destroy(rig);
}

/* The figures in the next three tests are console captures. */
TEST_LOOP(lines_and_points_round_to_the_nearest_pixel, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    for (s32 f = 0; f < 16; f++) {
        struct lit lit = draw(rig, GS_LINE, (struct point[]){{0, 128 + f}, {160, 128 + f}}, 2);
        EXPECT(lit.count == 10 && lit.at[8 + f / 8][0] && lit.at[8 + f / 8][9]);
        lit = draw(rig, GS_LINE, (struct point[]){{128 + f, 160}, {128 + f, 0}}, 2);
        EXPECT(lit.count == 10 && lit.at[10][8 + f / 8] && lit.at[1][8 + f / 8]);
        EXPECT(draw(rig, GS_POINT, (struct point[]){{32 + f, 64 + f}}, 1).at[4 + f / 8][2 + f / 8]);
    }
    rig_destroy(rig);
}

TEST_LOOP(a_line_lights_its_last_pixel_once_it_leaves_the_diamond, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    for (s32 f = 0; f < 16; f++) {
        EXPECT_EQ(draw(rig, GS_LINE, (struct point[]){{0, 0}, {160 + f, 0}}, 2).count, f < 8 ? 10 : 11);
        EXPECT_EQ(draw(rig, GS_LINE, (struct point[]){{0, 0}, {160 + f, 160 + f}}, 2).count, f < 4 ? 10 : 11);
        EXPECT_EQ(draw(rig, GS_LINE, (struct point[]){{0, 0}, {160 + f, 160}}, 2).count, f < 8 ? 10 : 11);
        EXPECT_EQ(draw(rig, GS_LINE, (struct point[]){{f, 16 - f}, {f, 16 - f}}, 2).count, 0);
    }
    rig_destroy(rig);
}

TEST_LOOP(antialiasing_puts_coverage_in_alpha_and_widens_by_a_pixel, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    struct lit lit = draw(rig, GS_LINE | FIELD(PRIM_AA1, 1), (struct point[]){{0, 128}, {176, 128}}, 2);
    EXPECT_EQ(lit.count, 22);
    for (unsigned x = 0; x < 11; x++) EXPECT(lit.at[8][x] == 0x7fffffff && lit.at[9][x] == 0x00ffffff);

    lit = draw(rig, GS_TRIANGLE | FIELD(PRIM_AA1, 1),
               (struct point[]){{17 * 16, 16}, {31 * 16, 16}, {17 * 16, 15 * 16}}, 3);
    for (unsigned y = 1; y <= 15; y++) EXPECT(lit.at[y][16] == 0x00ffffff && lit.at[y][15] == 0);
    EXPECT_EQ(lit.at[0][20], 0x00ffffff);
    EXPECT_EQ(lit.at[5][20], 0x80ffffff);
    EXPECT_EQ(lit.at[5][27], 0x80ffffff); /* on the long side, which the fill rule leaves out */
    EXPECT_EQ(lit.at[5][28], 0);
    rig_destroy(rig);
}

static void draw_ramp(struct rig *rig, u64 attributes, double width, double height, u32 far_z) {
    rig_write(rig, GS_PRIM, GS_TRIANGLE | attributes);
    rig_write(rig, GS_RGBAQ, 0x00000000);
    rig_vertex(rig, 8.5, 7, 0);
    rig_write(rig, GS_RGBAQ, 0x000000ff);
    rig_vertex(rig, 8.5 + width, 7, far_z);
    rig_write(rig, GS_RGBAQ, 0x0000ff00);
    rig_vertex(rig, 8.5, 7 + height, 0);
}

TEST_LOOP(colour_and_depth_follow_their_planes, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    draw_ramp(rig, FIELD(PRIM_IIP, 1), 224, 200, UINT32_MAX);
    for (s32 y = 7; y < 200; y += 5)
        for (s32 x = 9; (x - 8.5) / 224 + (y - 7) / 200.0 < 1; x += 3) {
            EXPECT(fabs(bits(rig_pixel(rig, x, y), 0, 8) - 255 * (x - 8.5) / 224) < 3);
            EXPECT(fabs(bits(rig_pixel(rig, x, y), 8, 8) - 255.0 * (y - 7) / 200) < 3);
            EXPECT(fabs(rig_depth(rig, x, y) - UINT32_MAX * ((x - 8.5) / 224)) < 18);
        }
    draw_ramp(rig, 0, 128, 128, 128000);
    EXPECT_EQ(rig_pixel(rig, 20, 20), 0xff00);    /* flat: the last vertex's */
    EXPECT_EQ(rig_depth(rig, 20, 20), 11500 - 1); /* console capture: a whole Z comes out one low */
    rig_destroy(rig);
}

/* Console capture: red climbs by 145.375 to 145.5 in 128 pixels here, where the exact slope is 145.71. So
 * over 216 pixels it gains under 245.6, against an exact 245.9. */
TEST_LOOP(the_colour_slope_falls_short_as_on_the_console, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    draw_ramp(rig, FIELD(PRIM_IIP, 1), 224, 1024, 0);
    for (s32 x = 10; x < 230; x += 8) {
        u32 red = bits(rig_pixel(rig, x, 7), 0, 8);
        EXPECT(red >= floor((x - 8.5) * 145.375 / 128) && red <= floor((x - 8.5) * 145.5 / 128));
    }
    rig_destroy(rig);
}
