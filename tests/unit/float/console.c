/* Each rule of the console's arithmetic. Values marked measured were read from a console by the PS2Float
 * and ARMSX2 projects; the rest follow from the rule. */
#include "cpu/float/float.h"
#include "tests/unit/unit.h"

#define EXPECT_RESULT(call, expected_value, expected_flags) \
    do { \
        struct float_result result_ = call; \
        EXPECT_EQ(result_.value, expected_value); \
        EXPECT_EQ(result_.flags, expected_flags); \
    } while (0)

#define CONSOLE FLOATS_CONSOLE
#define HALF 0x3f000000u
#define TWO 0x40000000u
#define SMALLEST 0x00800000u
#define TWO_TO_128 0x7f800000u

TEST(exponent_255_is_a_number) {
    EXPECT_RESULT(float_multiply(CONSOLE, TWO_TO_128, HALF), 0x7f000000, 0);
    EXPECT_RESULT(float_add(CONSOLE, 0x7f000000, 0x7f000000), TWO_TO_128, 0);
    EXPECT_RESULT(float_subtract(CONSOLE, TWO_TO_128, TWO_TO_128), 0, 0);
    EXPECT_RESULT(float_sqrt(CONSOLE, TWO_TO_128), 0x5f800000, 0);
}

TEST(overflow_saturates) {
    EXPECT_RESULT(float_add(CONSOLE, TWO_TO_128, TWO_TO_128), FLOAT_MAX, FLOAT_OVERFLOW);
    EXPECT_RESULT(float_multiply(CONSOLE, TWO_TO_128, TWO | FLOAT_SIGN), 0xffffffff, FLOAT_OVERFLOW);
    EXPECT_RESULT(float_divide(CONSOLE, TWO_TO_128, HALF), FLOAT_MAX, 0);
}

TEST(exponent_0_is_zero) {
    EXPECT_RESULT(float_add(CONSOLE, 0x00400000, 0x00400000), 0, 0);
    EXPECT_RESULT(float_add(CONSOLE, 0x80000001, FLOAT_SIGN), FLOAT_SIGN, 0);
    EXPECT_RESULT(float_multiply(CONSOLE, 0x807fffff, TWO_TO_128), FLOAT_SIGN, 0);
    EXPECT_EQ(float_compare(0x007fffff, FLOAT_SIGN), 0);
    EXPECT_EQ(float_max(0x007fffff, 0), 0x007fffff);
    EXPECT_EQ(float_min(0, FLOAT_SIGN), FLOAT_SIGN);
}

TEST(only_the_adder_keeps_an_underflowed_fraction) {
    EXPECT_RESULT(float_subtract(CONSOLE, SMALLEST + 3, SMALLEST), 0x00400000,
                  FLOAT_UNDERFLOW); /* measured */
    EXPECT_RESULT(float_subtract(FLOATS_TRUNCATE, SMALLEST + 3, SMALLEST), 0, FLOAT_UNDERFLOW);
    EXPECT_RESULT(float_multiply(CONSOLE, SMALLEST + 3, HALF), 0, FLOAT_UNDERFLOW);
    EXPECT_RESULT(float_divide(CONSOLE, SMALLEST + 3, TWO), 0, 0);
}

TEST(the_adder_has_one_guard_bit) {
    EXPECT_RESULT(float_subtract(CONSOLE, FLOAT_ONE, 0x33800000), 0x3f7fffff, 0);
    EXPECT_RESULT(float_subtract(CONSOLE, FLOAT_ONE, 0x337fffff), FLOAT_ONE, 0);
    EXPECT_RESULT(float_subtract(FLOATS_TRUNCATE, FLOAT_ONE, SMALLEST), 0x3f7fffff, 0);
}

TEST(the_multiplier_can_lose_a_carry) {
    EXPECT_RESULT(float_multiply(CONSOLE, FLOAT_ONE, FLOAT_ONE + 2), FLOAT_ONE + 1, 0); /* measured */
    EXPECT_RESULT(float_multiply(CONSOLE, FLOAT_ONE + 2, FLOAT_ONE), FLOAT_ONE + 2, 0);
    EXPECT_RESULT(float_multiply(FLOATS_TRUNCATE, FLOAT_ONE, FLOAT_ONE + 2), FLOAT_ONE + 2, 0);
}

TEST(the_divider_can_come_out_one_high) {
    EXPECT_RESULT(float_divide(CONSOLE, FLOAT_ONE, 0x40400000), 0x3eaaaaab, 0); /* measured */
    EXPECT_RESULT(float_divide(FLOATS_TRUNCATE, FLOAT_ONE, 0x40400000), 0x3eaaaaaa, 0);
    EXPECT_RESULT(float_sqrt(CONSOLE, TWO + 1), 0x3fb504f4, 0); /* measured */
    EXPECT_RESULT(float_sqrt(FLOATS_TRUNCATE, 0x40a00000), 0x400f1bbc, 0);
}

TEST(the_divider_flags_what_it_cannot_do) {
    EXPECT_RESULT(float_divide(CONSOLE, FLOAT_ONE, FLOAT_SIGN), 0xffffffff, FLOAT_DIVIDE_BY_ZERO);
    EXPECT_RESULT(float_divide(CONSOLE, 0, 0), FLOAT_MAX, FLOAT_INVALID);
    EXPECT_RESULT(float_sqrt(CONSOLE, 0xc0800000), TWO, FLOAT_INVALID);
    EXPECT_RESULT(float_rsqrt(CONSOLE, FLOAT_ONE, FLOAT_SIGN), FLOAT_MAX,
                  FLOAT_INVALID | FLOAT_DIVIDE_BY_ZERO);
}

TEST(an_overflow_inside_a_multiply_add_is_final) {
    struct float_result lowest = {0xffffffff}, saturated = {FLOAT_MAX, FLOAT_OVERFLOW}, one = {FLOAT_ONE};
    EXPECT_RESULT(float_multiply_add(CONSOLE, lowest, TWO_TO_128, TWO), FLOAT_MAX, FLOAT_OVERFLOW);
    EXPECT_RESULT(float_multiply_add(FLOATS_TRUNCATE, lowest, TWO_TO_128, TWO), 0, 0);
    EXPECT_RESULT(float_multiply_subtract(CONSOLE, saturated, TWO_TO_128, FLOAT_ONE), FLOAT_MAX,
                  FLOAT_OVERFLOW);
    EXPECT_RESULT(float_multiply_add(CONSOLE, one, SMALLEST, HALF), FLOAT_ONE, FLOAT_PRODUCT_UNDERFLOW);
}

TEST(conversions_cut_and_saturate) {
    EXPECT_EQ(float_from_fixed(INT32_MAX, 0), 0x4effffff);
    EXPECT_EQ(float_from_fixed(INT32_MIN, 0), 0xcf000000);
    EXPECT_EQ(float_from_fixed(-24, 4), 0xbfc00000);
    EXPECT_EQ(float_to_fixed(0xbfffffff, 0), -1);
    EXPECT_EQ(float_to_fixed(0x3fc00000, 12), 0x1800);
    EXPECT_EQ(float_to_fixed(0x47800000, 15), INT32_MAX);
    EXPECT_EQ(float_to_fixed(0xffffffff, 0), INT32_MIN);
}
