/* Worked by hand from psx-spx. The console's 1,150 vectors are in the conformance runner. */
#include "cpu/gte/registers.h"
#include "tests/unit/unit.h"

#define PAIR(low, high) ((u16)(low) | (u32)(high) << 16)

enum {
    RTPS = 0x0180001,
    NCLIP = 0x1400006,
    AVSZ4 = 0x168002e,
    MVMVA = 0x0400012,
    NCDS = 0x0e80413,
    SHIFTED = 1 << 19
};

static void set_identity(struct gte *gte, unsigned matrix) {
    for (unsigned i = 0; i < 5; i += 2) gte_write(gte, matrix + i, 4096);
}

static struct gte looking_at(s16 x, s16 y, s16 z) {
    struct gte gte = {0};
    set_identity(&gte, GTE_ROTATION);
    gte_write(&gte, GTE_V0, PAIR(x, y));
    gte_write(&gte, GTE_V0 + 1, (u32)z);
    gte_write(&gte, GTE_H, 256);
    return gte;
}

TEST(a_point_is_projected) {
    struct gte gte = looking_at(100, -60, 312);
    gte_write(&gte, GTE_TRANSLATION + 2, 200);
    gte_write(&gte, GTE_OFX, 160 << 16);
    gte_write(&gte, GTE_DQA, 256);
    EXPECT(gte_execute(&gte, RTPS));
    EXPECT_EQ(gte_read(&gte, GTE_SXYP), PAIR(210, -30));
    EXPECT_EQ(gte_read(&gte, GTE_SZ3), 512);
    EXPECT_EQ(gte_read(&gte, GTE_IR0), 2048);
    EXPECT_EQ(gte_read(&gte, GTE_FLAG), 0);
}

TEST(a_point_behind_the_eye_saturates) {
    struct gte gte = looking_at(1000, -1000, -5);
    gte_execute(&gte, RTPS);
    EXPECT_EQ(gte_read(&gte, GTE_SXY2), PAIR(1023, -1024));
    EXPECT_EQ(gte_read(&gte, GTE_FLAG), 1u << 31 | 1 << GTE_FLAG_DEPTH | 1 << GTE_FLAG_DIVISION |
                                            1 << GTE_FLAG_SX2 | 1 << GTE_FLAG_SY2);
}

TEST(division_is_within_two_units_of_exact) {
    for (s16 z = 129; z < INT16_MAX; z++) {
        struct gte gte = looking_at(0, 0, z);
        gte_write(&gte, GTE_DQA, 1);
        gte_execute(&gte, RTPS);
        EXPECT(gte_read(&gte, GTE_MAC0) - 256 * 65536 / (u32)z + 2 <= 4);
    }
}

TEST(area_and_average_depth) {
    struct gte gte = {0};
    const u32 points[] = {PAIR(0, 0), PAIR(0, 10), PAIR(20, 0)};
    for (unsigned i = 0; i < 3; i++) gte_write(&gte, GTE_SXYP, points[i]);
    gte_execute(&gte, NCLIP);
    EXPECT_EQ((s32)gte_read(&gte, GTE_MAC0), -200);
    for (unsigned i = 0; i < 4; i++) gte_write(&gte, GTE_SZ0 + i, 100 * (i + 1));
    gte_write(&gte, GTE_ZSF4, 1024);
    gte_execute(&gte, AVSZ4);
    EXPECT_EQ(gte_read(&gte, GTE_OTZ), 250);
}

TEST(a_sum_wraps_at_44_bits) {
    struct gte gte = looking_at(1, 0, 0);
    gte_write(&gte, GTE_TRANSLATION, INT32_MAX);
    gte_execute(&gte, MVMVA | SHIFTED);
    EXPECT_EQ(gte_read(&gte, GTE_MAC1), 0x80000000);
    EXPECT_EQ(gte_read(&gte, GTE_FLAG), 1u << 31 | 1 << GTE_FLAG_MAC_POSITIVE | 1 << GTE_FLAG_IR);
}

TEST(light_fades_to_the_far_colour) {
    struct gte gte = looking_at(4096, 2048, -4096);
    set_identity(&gte, GTE_LIGHT);
    set_identity(&gte, GTE_LIGHT_COLOUR);
    gte_write(&gte, GTE_RGBC, 0x30808080);
    gte_write(&gte, GTE_FAR_COLOUR + 2, 200 * 16);
    gte_write(&gte, GTE_IR0, 1024);
    gte_execute(&gte, NCDS);
    EXPECT_EQ(gte_read(&gte, GTE_RGB2), 0x30 << 24 | 50 << 16 | 48 << 8 | 96);
}

TEST(registers_convert_as_they_are_accessed) {
    struct gte gte = {0};
    gte_write(&gte, GTE_IRGB, 0x7c01);
    EXPECT_EQ(gte_read(&gte, GTE_IR3), 31 * 128);
    gte_write(&gte, GTE_IR1, 0x8000);
    EXPECT_EQ(gte_read(&gte, GTE_ORGB), 0x7c00);
    gte_write(&gte, GTE_LZCS, 0xfff00000);
    EXPECT_EQ(gte_read(&gte, GTE_LZCR), 12);
    gte_write(&gte, GTE_H, 0x9000);
    EXPECT_EQ(gte_read(&gte, GTE_H), 0xffff9000);
    EXPECT(!gte_execute(&gte, 0x02) && !gte_command_name(0x02));
    EXPECT_EQ(gte_command_cycles(RTPS), 15);
}
