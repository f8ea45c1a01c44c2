/* Division and square root.
 *
 * The console has a radix-2 SRT unit with digits -1, 0 and 1 and a carry-save remainder. It never
 * corrects for a negative last remainder, so a result is the exact one cut toward zero or the next
 * one up. The PS2Float project identified the digit selection from console results. */
#include <math.h>

#include "cpu/float/float.h"

enum {
    QUOTIENT_BITS = 25,
    /* The remainder has 25 bits after the point. */
    QUARTER = 1 << 23,
    HALF = 1 << 24,
};

struct recurrence {
    u32 sum, carry;
    u32 up, down; /* the next digit: all ones in `up` for 1, in `down` for -1 */
};

/* Takes digit * `step` off the remainder, chooses the next digit and doubles the remainder. */
ALWAYS_INLINE void retire_digit(struct recurrence *unit, u32 step) {
    u32 addend = (~step & unit->up) | (step & unit->down);
    u32 carry_in = unit->carry - unit->up;
    u32 half_sum = unit->sum ^ carry_in;
    u32 sum = half_sum ^ addend, carry = ((unit->sum & carry_in) | (half_sum & addend)) << 1;

    /* After a zero digit the selector sees the remainder as it was before the adder. */
    u32 added = unit->up | unit->down;
    u32 seen_sum = unit->sum ^ ((sum ^ unit->sum) & added),
        seen_carry = unit->carry ^ ((carry ^ unit->carry) & added);
    /* It adds only the top bits, and merely ORs the quarters. */
    s32 estimate = (s32)(((seen_sum & -HALF) + seen_carry) | (seen_sum & QUARTER));
    *unit = (struct recurrence){sum << 1, carry << 1, -(u32)(estimate >= QUARTER), -(u32)(estimate < -HALF)};
}

/* Both give a / b with 24 bits after the point. */
static u32 exact_quotient(u32 a, u32 b) {
    return (u32)(((u64)a << (QUOTIENT_BITS - 1)) / b);
}

static bool last_digit_is_odd(u32 a, u32 b) {
    struct recurrence unit = {.sum = a << 2, .up = ~0u};
    for (unsigned i = 1; i < QUOTIENT_BITS; i++) retire_digit(&unit, b << 2);
    return unit.up | unit.down;
}

/* The unit's quotient is the exact one or the next, so its last digit settles which. Often the exact
 * remainder does too: a digit of 0 leaves a remainder in [-1, 1), a digit of 1 at least 1/2 - b, and a
 * digit of -1 at least b more than twice the lesser of those. */
static u32 console_quotient(u32 a, u32 b) {
    const u32 one = 1u << FLOAT_FRACTION_BITS;
    u32 exact = exact_quotient(a, b), remainder = (a << (QUOTIENT_BITS - 1)) - exact * b;
    if (exact % 2) return remainder < b - one ? exact : exact + !last_digit_is_odd(a, b);
    /* When a is the larger, the last bit is dropped. */
    if (a >= b || remainder < MIN(one / 2, 2 * (b - one))) return exact;
    return exact + (remainder >= one || last_digit_is_odd(a, b));
}

/* Both give the root of a radicand in [1, 4), which like the result has 23 bits after the point. */
static u32 exact_root(u32 radicand) {
    /* No rounding of a double can carry the root of a 48-bit integer across a whole number. */
    return (u32)sqrt((double)((u64)radicand << FLOAT_FRACTION_BITS));
}

static u32 console_root(u32 radicand) {
    struct recurrence unit = {.sum = radicand << 1, .up = ~0u};
    u32 root = 0;
    for (u32 half_place = 1u << (QUOTIENT_BITS - 1); half_place; half_place >>= 1) {
        u32 half_change = (half_place & unit.up) - (half_place & unit.down);
        retire_digit(&unit, root + half_change);
        root += 2 * half_change;
    }
    return root >> 2;
}

struct float_result float_divide(enum float_mode mode, u32 a, u32 b) {
    u32 sign = (a ^ b) & FLOAT_SIGN;
    if (float_is_zero(b))
        return (struct float_result){sign | FLOAT_MAX,
                                     float_is_zero(a) ? FLOAT_INVALID : FLOAT_DIVIDE_BY_ZERO};
    if (float_is_zero(a)) return (struct float_result){sign};

    u32 dividend = float_significand(a), divisor = float_significand(b);
    u32 quotient =
        mode == FLOATS_CONSOLE ? console_quotient(dividend, divisor) : exact_quotient(dividend, divisor);
    int whole = bit(quotient, QUOTIENT_BITS - 1);
    int exponent = (int)float_exponent(a) - (int)float_exponent(b) + FLOAT_BIAS - 1 + whole;
    return (struct float_result){float_pack(sign, exponent, quotient >> whole).value};
}

struct float_result float_sqrt(enum float_mode mode, u32 a) {
    u32 flags = a & FLOAT_SIGN ? FLOAT_INVALID : 0;
    if (float_is_zero(a)) return (struct float_result){0, flags};

    u32 twice_exponent = float_exponent(a) + FLOAT_BIAS;
    u32 radicand = float_significand(a) << (twice_exponent & 1);
    u32 root = mode == FLOATS_CONSOLE ? console_root(radicand) : exact_root(radicand);
    return (struct float_result){float_pack(0, (int)twice_exponent / 2, root).value, flags};
}

struct float_result float_rsqrt(enum float_mode mode, u32 a, u32 b) {
    struct float_result root = float_sqrt(mode, b);
    struct float_result result = float_divide(mode, a, root.value);
    result.flags |= root.flags;
    return result;
}
