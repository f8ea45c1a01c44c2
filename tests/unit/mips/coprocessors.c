/* The FPU's registers and flags, and the ways to VU0 and the GTE. Their arithmetic has tests of its own. */
#include "tests/unit/mips/coverage.h"

enum { CONDITION = 1 << 23, CONTROL_AT_REST = 0x01000001 };

static u32 bits_of(float value) {
    return load_u32(&value);
}

/* The accumulator starts as 100, fs as 9 and ft as 4. */
static const struct {
    const char *name;
    unsigned destination;
    float result;
} results[] = {
    {"add.s", REG_F0, 13},       {"sub.s", REG_F0, 5},          {"mul.s", REG_F0, 36},
    {"div.s", REG_F0, 2.25f},    {"sqrt.s", REG_F0, 3},         {"rsqrt.s", REG_F0, 4.5f},
    {"abs.s", REG_F0, 9},        {"mov.s", REG_F0, 9},          {"neg.s", REG_F0, -9},
    {"max.s", REG_F0, 9},        {"min.s", REG_F0, 4},          {"madd.s", REG_F0, 136},
    {"msub.s", REG_F0, 64},      {"adda.s", REG_FPU_ACC, 13},   {"suba.s", REG_FPU_ACC, 5},
    {"mula.s", REG_FPU_ACC, 36}, {"madda.s", REG_FPU_ACC, 136}, {"msuba.s", REG_FPU_ACC, 64},
};

R5900_TEST(fpu_results) {
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_F0 + 1, bits_of(9));
    board_set(board, REG_F0 + 2, bits_of(4));
    for (unsigned i = 0; i < COUNT_OF(results); i++) {
        board_set(board, REG_F0, 0);
        board_set(board, REG_FPU_ACC, bits_of(100));
        if (results[i].destination == REG_F0) PUT(board, results[i].name, 0, 1, 2);
        else PUT(board, results[i].name, 1, 2);
        board_run_code(board);
        EXPECT_EQ((u32)board_get(board, results[i].destination), bits_of(results[i].result));
    }
    board_destroy(board);
}

R5900_TEST(fpu_comparisons) {
    static const char *const comparisons[][2] = {
        {"c.f.s", "000"}, {"c.eq.s", "010"}, {"c.lt.s", "100"}, {"c.le.s", "110"}};
    struct board *board = board_create(kind, (struct settings){0});
    for (unsigned i = 0; i < 3 * COUNT_OF(comparisons); i++) {
        board_set(board, REG_F0, bits_of((float)(i % 3) - 1));
        PUT(board, comparisons[i / 3][0], 0, 1);
        board_run_code(board);
        EXPECT_EQ(board_get(board, REG_FCR31),
                  CONTROL_AT_REST | (comparisons[i / 3][1][i % 3] == '1' ? CONDITION : 0));
    }
    board_destroy(board);
}

R5900_TEST(fpu_moves_and_conversions) {
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_A0, BOARD_DATA);
    board_set(board, REG_A1, -3);
    store_u32(board_memory(board, BOARD_DATA, 4), bits_of(-7.9f));
    PUT(board, "lwc1", 4, 0, REG_A0);
    PUT(board, "cvt.w.s", 5, 4);
    PUT(board, "mfc1", REG_V0, 5);
    PUT(board, "mtc1", REG_A1, 6);
    PUT(board, "cvt.s.w", 7, 6);
    PUT(board, "swc1", 7, 4, REG_A0);
    board_run_code(board);
    EXPECT_EQ(board_get(board, REG_V0), -7);
    EXPECT_EQ(load_u32(board_memory(board, BOARD_DATA + 4, 4)), bits_of(-3));
    board_destroy(board);
}

/* The values are those that a console prints in ps2autotests' fcr program. */
R5900_TEST(fpu_flags_stick_while_causes_are_replaced) {
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_F0 + 1, bits_of(1));
    PUT(board, "div.s", 2, 1, 0);
    PUT(board, "cfc1", REG_S0, 31);
    PUT(board, "div.s", 2, 1, 1);
    PUT(board, "cfc1", REG_S1, 31);
    PUT(board, "ctc1", REG_ZERO, 31);
    PUT(board, "cfc1", REG_S2, 16);
    PUT(board, "cfc1", REG_S3, 15);
    board_run_code(board);
    const u32 expected[] = {0x01010021, 0x01000021, CONTROL_AT_REST, 0x2e30};
    for (unsigned i = 0; i < COUNT_OF(expected); i++) EXPECT_EQ(board_get(board, REG_S0 + i), expected[i]);
    board_destroy(board);
}

R5900_TEST(values_pass_through_vu0) {
    enum { VADD_XYZW = 0x01e00028 };
    struct board *board = board_create(kind, (struct settings){0});
    const float vector[4] = {1, 2, 3, 4}, tripled[4] = {3, 6, 9, 12};
    memcpy(board_memory(board, BOARD_DATA, 16), vector, 16);
    board_set(board, REG_A0, BOARD_DATA);
    board_set(board, REG_A1, 0x12345);
    PUT(board, "lqc2", 1, 0, REG_A0);
    PUT(board, "qmfc2", REG_T0, 1);
    PUT(board, "qmtc2.i", REG_T0, 2);
    PUT(board, "cop2", VADD_XYZW | 1 << 16 | 2 << 11 | 3 << 6);
    PUT(board, "qmfc2.i", REG_T0, 3);
    PUT(board, "qmtc2", REG_T0, 4);
    PUT(board, "cop2", VADD_XYZW | 1 << 16 | 4 << 11 | 5 << 6);
    PUT(board, "sqc2", 5, 16, REG_A0);
    PUT(board, "ctc2", REG_A1, 1);
    PUT(board, "cfc2.i", REG_T1, 1);
    PUT(board, "ctc2.i", REG_T1, 2);
    PUT(board, "cfc2", REG_V0, 2);
    board_run_code(board);
    ck_assert_mem_eq(board_memory(board, BOARD_DATA + 16, 16), tripled, 16);
    EXPECT_EQ(board_get(board, REG_V0), 0x2345);
    board_destroy(board);
}

R3000_TEST(values_pass_through_the_gte) {
    enum { SQR = 0x28, IR1 = 9, IR2 = 10, MAC1 = 25, MAC2 = 26, TRX = 5 };
    struct board *board = board_create(kind, (struct settings){0});
    store_u32(board_memory(board, BOARD_DATA, 4), 12);
    board_set(board, REG_A0, BOARD_DATA);
    board_set(board, REG_A1, -11);
    PUT(board, "lwc2", IR1, 0, REG_A0);
    PUT(board, "mtc2", REG_A1, IR2);
    PUT(board, "ctc2", REG_A1, TRX);
    PUT(board, "cop2", SQR);
    PUT(board, "swc2", MAC1, 4, REG_A0);
    PUT(board, "mfc2", REG_V0, MAC2);
    PUT(board, "or", REG_T0, REG_V0);
    PUT(board, "cfc2", REG_V1, TRX);
    board_run_code(board);
    EXPECT_EQ(load_u32(board_memory(board, BOARD_DATA + 4, 4)), 144);
    EXPECT_EQ(board_get(board, REG_V0), 121);
    EXPECT_EQ(board_get(board, REG_T0), 0);
    EXPECT_EQ(board_get(board, REG_V1), -11);
    board_destroy(board);
}

BOTH_CORES_TEST(a_coprocessor_that_is_off_is_unusable) {
    struct board *board = board_create(kind, (struct settings){0});
    PUT(board, "cfc2", REG_V0, 1);
    board_run_code(board);
    EXPECT_EQ(board_take_exception(board), NO_EXCEPTION);
    board_set(board, REG_COP0 + R3000_STATUS,
              board_get(board, REG_COP0 + R3000_STATUS) & ~(u64)R3000_STATUS_CU2);
    board_run(board, BOARD_CODE);
    EXPECT_EQ(board_take_exception(board), EXCEPTION_COPROCESSOR_UNUSABLE);
    EXPECT_EQ(bits(board_get(board, REG_COP0 + R3000_CAUSE), 28, 2), 2);
    board_destroy(board);
}

/* As a console does in ps1-tests' cpu/cop. */
R3000_TEST(an_absent_coprocessor_does_nothing_once_it_is_usable) {
    static const char *const names[] = {"lwc0", "swc0", "cop1", "lwc1", "swc1", "cop3", "lwc3", "swc3"};
    struct board *board = board_create(kind, (struct settings){0});
    for (unsigned i = 0; i < 2 * COUNT_OF(names); i++) {
        u32 usable = (u32)R3000_STATUS_CU0 << (names[i / 2][3] - '0');
        board_set(board, REG_COP0 + R3000_STATUS, R3000_STATUS_IEC | (i % 2 ? usable : 0));
        PUT(board, "cop0", 0);
        PUT(board, names[i / 2], 0);
        board_run_code(board);
        EXPECT_EQ(board_take_exception(board), i % 2 ? NO_EXCEPTION : EXCEPTION_COPROCESSOR_UNUSABLE);
    }
    PUT(board, "mfc0", REG_V0, 0);
    board_run_code(board);
    EXPECT_EQ(board_take_exception(board), EXCEPTION_RESERVED_INSTRUCTION);
    board_run(board, R3000_SCRATCHPAD);
    EXPECT_EQ(board_take_exception(board), EXCEPTION_BUS_FETCH);
    board_destroy(board);
}
