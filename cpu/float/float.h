/* The PS2's single-precision arithmetic, shared by the FPU, both VUs and native replacements.
 *
 * Values travel as their bits. Exponent 0 is zero and exponent 255 is an ordinary number, so there
 * are no denormals, infinities or NaNs. FLOATS_CONSOLE gives the hardware's bits; FLOATS_TRUNCATE
 * gives the exact result cut toward zero. The host's rounding mode plays no part in either. */
#pragma once

#include "src/base/host.h"

#define FLOAT_SIGN 0x80000000u
#define FLOAT_MAX 0x7fffffffu
#define FLOAT_ONE 0x3f800000u

enum { FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127, FLOAT_TOP_EXPONENT = 255 };

/* In the order of the FPU's FCR31, whose cause bits start at 14 and sticky bits at 3. */
enum float_flag {
    FLOAT_UNDERFLOW = 1,
    FLOAT_OVERFLOW = 2,
    FLOAT_DIVIDE_BY_ZERO = 4,
    FLOAT_INVALID = 8,
    /* A multiply-add's product underflowed. Only the sticky underflow flag shows it. */
    FLOAT_PRODUCT_UNDERFLOW = 16,
};

struct float_result {
    u32 value;
    u32 flags; /* enum float_flag */
};

/* These may underflow or overflow. */
struct float_result float_add(enum float_mode mode, u32 a, u32 b);
struct float_result float_subtract(enum float_mode mode, u32 a, u32 b);
/* The console's multiplier is not commutative: `a` is fs and `b` is ft. */
struct float_result float_multiply(enum float_mode mode, u32 a, u32 b);
/* An accumulator remembers that it overflowed, so it comes with the flags of its last write. */
struct float_result float_multiply_add(enum float_mode mode, struct float_result accumulator, u32 a, u32 b);
struct float_result float_multiply_subtract(enum float_mode mode, struct float_result accumulator, u32 a,
                                            u32 b);
/* The second half of a multiply-add, for a caller that needs the product's own flags. */
struct float_result float_accumulate(enum float_mode mode, struct float_result accumulator,
                                     struct float_result product);

/* These may be invalid or divide by zero. They saturate without a flag. */
struct float_result float_divide(enum float_mode mode, u32 a, u32 b);
struct float_result float_sqrt(enum float_mode mode, u32 a);
/* a / sqrt(b) */
struct float_result float_rsqrt(enum float_mode mode, u32 a, u32 b);

/* Fixed point with `fraction_bits` after the point. Both cut toward zero; too large a float saturates. */
u32 float_from_fixed(s32 value, unsigned fraction_bits);
s32 float_to_fixed(u32 value, unsigned fraction_bits);

static inline u32 float_exponent(u32 value) {
    return bits(value, FLOAT_FRACTION_BITS, 8);
}

/* With its leading 1: 24 bits. */
static inline u32 float_significand(u32 value) {
    return bits(value, 0, FLOAT_FRACTION_BITS) | 1u << FLOAT_FRACTION_BITS;
}

/* Saturates, or flushes to zero, if the exponent is out of range. `sign` is 0 or FLOAT_SIGN. */
static inline struct float_result float_pack(u32 sign, int exponent, u32 significand) {
    if (UNLIKELY(exponent > FLOAT_TOP_EXPONENT))
        return (struct float_result){sign | FLOAT_MAX, FLOAT_OVERFLOW};
    if (UNLIKELY(exponent < 1)) return (struct float_result){sign, FLOAT_UNDERFLOW};
    return (struct float_result){sign | (u32)exponent << FLOAT_FRACTION_BITS |
                                 bits(significand, 0, FLOAT_FRACTION_BITS)};
}

static inline bool float_is_zero(u32 value) {
    return float_exponent(value) == 0;
}

/* Orders all bit patterns by sign and magnitude, with -0 below +0. */
static inline s32 float_rank(u32 value) {
    return (s32)(value & FLOAT_SIGN ? value ^ FLOAT_MAX : value);
}

/* These two pass an operand through untouched, even one with exponent 0. */
static inline u32 float_max(u32 a, u32 b) {
    return float_rank(a) > float_rank(b) ? a : b;
}

static inline u32 float_min(u32 a, u32 b) {
    return float_rank(a) < float_rank(b) ? a : b;
}

/* Negative, zero or positive as `a` is below, equal to or above `b`. All zeros are equal. */
static inline int float_compare(u32 a, u32 b) {
    s32 left = float_is_zero(a) ? 0 : float_rank(a), right = float_is_zero(b) ? 0 : float_rank(b);
    return (left > right) - (left < right);
}
