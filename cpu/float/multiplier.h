/* Why the console's products are sometimes one unit low.
 *
 * Its multiplier sums radix-4 Booth rows of the significands in a carry-save tree, and leaves out
 * everything below bit 15, so a carry into that bit can go missing. The shape of the tree was worked
 * out from console results by the PS2Float project. */
#pragma once

#include "src/base/types.h"

typedef u32 u32x4 __attribute__((vector_size(16)));

enum {
    MULTIPLIER_LOST_CARRY = 1 << 15,
    /* A borrow from bit 15 reaches the result only if these bits of the exact product are all clear. */
    MULTIPLIER_TAIL = 0xff << 15,
    /* With none of these bits in ft, all the low rows are empty and nothing is lost. */
    MULTIPLIER_LOW_ROWS = 0xffff,
};

struct booth_row {
    u32x4 bits;      /* in ones' complement if the digit is negative */
    u32x4 increment; /* what would complete the negation */
};

struct carry_save {
    u32x4 sum, carry;
};

ALWAYS_INLINE struct booth_row booth_row(u32x4 a, u32x4 b, unsigned row) {
    unsigned place = 2 * row;
    u32x4 window = b << 1 >> place;
    u32x4 below = -(window & 1), low = -(window >> 1 & 1), high = -(window >> 2 & 1);
    u32x4 once = below ^ low, twice = (low ^ high) & ~once;
    u32x4 negative = high & (once | twice);
    return (struct booth_row){(((a & once) | (a << 1 & twice)) ^ negative) << place, (negative & 1) << place};
}

ALWAYS_INLINE struct carry_save carry_save(u32x4 a, u32x4 b, u32x4 c) {
    return (struct carry_save){a ^ b ^ c, ((a & b) | (c & (a ^ b))) << 1};
}

/* For four pairs of significands: MULTIPLIER_LOST_CARRY where the product falls short by that, or 0. */
ALWAYS_INLINE u32x4 multiplier_shortfall(u32x4 a, u32x4 b) {
    struct booth_row rows[8];
#pragma GCC unroll 8
    for (unsigned i = 0; i < COUNT_OF(rows); i++) rows[i] = booth_row(a, b, i);

    struct carry_save low = carry_save(rows[1].bits, rows[2].bits, rows[3].bits);
    low = carry_save(rows[0].bits, low.sum, low.carry);

    /* Row 5's two lowest bits bypass the first adder and enter by idle inputs of the second. */
    struct carry_save high = carry_save(rows[4].bits >> 11 << 11, rows[5].bits >> 12 << 12, rows[6].bits);
    high = carry_save(rows[7].bits | ((rows[5].bits & 1 << 10) + rows[5].increment), high.sum,
                      high.carry | rows[6].increment | (rows[5].bits & 1 << 11));

    struct carry_save all = carry_save(low.carry, high.sum, high.carry);
    all = carry_save(low.sum, all.sum, all.carry);
    return (all.sum ^ (all.carry + rows[7].increment) ^ (a * b)) & MULTIPLIER_LOST_CARRY;
}

/* All ones where `multiplier_shortfall` is not 0, for an `a` with none of MULTIPLIER_LOW_ROWS set: a colour,
 * a small whole number or 1. Its rows are then all ones or empty, so only the signs of b's digits count. */
ALWAYS_INLINE u32x4 multiplier_falls_short_of_round(u32x4 b) {
    enum { LOW_DIGIT_SIGNS = 0x2aa };
    u32x4 top_rows_carry = (u32x4)((b >> 12 & 15) - 8 < 6), row_5_sign = -(b >> 11 & 1);
    return (u32x4)((b & LOW_DIGIT_SIGNS) != 0) | (top_rows_carry ^ row_5_sign);
}
