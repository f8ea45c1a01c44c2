/* Addition, multiplication and conversion. */
#include "cpu/float/float.h"
#include "cpu/float/multiplier.h"

/* The sum is formed with this many bits below the larger operand's last. */
enum { EXTRA_BITS = 32 };

/* The smaller operand's significand, moved to the larger's scale. */
static u64 aligned_addend(enum float_mode mode, u32 value, unsigned distance) {
    u64 significand = float_significand(value);
    /* The console keeps one guard bit, and no sticky bit. */
    if (mode == FLOATS_CONSOLE) return significand << 1 >> MIN(distance, 63u) << (EXTRA_BITS - 1);
    /* Anything too small to fit only has to be more than nothing. */
    return significand << (EXTRA_BITS - MIN(distance, (unsigned)EXTRA_BITS));
}

struct float_result float_add(enum float_mode mode, u32 a, u32 b) {
    bool in_order = (a & FLOAT_MAX) >= (b & FLOAT_MAX);
    u32 large = in_order ? a : b, small = in_order ? b : a;
    if (float_is_zero(small)) return (struct float_result){float_is_zero(large) ? a & b & FLOAT_SIGN : large};

    u64 addend = aligned_addend(mode, small, float_exponent(large) - float_exponent(small));
    u64 sum = ((u64)float_significand(large) << EXTRA_BITS) + ((a ^ b) & FLOAT_SIGN ? -addend : addend);
    if (sum == 0) return (struct float_result){0};

    int excess = 63 - __builtin_clzll(sum) - FLOAT_FRACTION_BITS;
    u32 significand = (u32)(sum >> excess);
    struct float_result result =
        float_pack(large & FLOAT_SIGN, (int)float_exponent(large) + excess - EXTRA_BITS, significand);
    /* Measured on the FPU: the adder clears only the exponent of a result that underflows. */
    if (result.flags == FLOAT_UNDERFLOW && mode == FLOATS_CONSOLE)
        result.value |= bits(significand, 0, FLOAT_FRACTION_BITS);
    return result;
}

struct float_result float_subtract(enum float_mode mode, u32 a, u32 b) {
    return float_add(mode, a, b ^ FLOAT_SIGN);
}

struct float_result float_multiply(enum float_mode mode, u32 a, u32 b) {
    u32 sign = (a ^ b) & FLOAT_SIGN;
    if (float_is_zero(a) || float_is_zero(b)) return (struct float_result){sign};

    u32 left = float_significand(a), right = float_significand(b);
    u64 product = (u64)left * right;
    if (!(product & MULTIPLIER_TAIL) && right & MULTIPLIER_LOW_ROWS && mode == FLOATS_CONSOLE)
        product -= multiplier_shortfall((u32x4){left}, (u32x4){right})[0];

    int carried = bit(product, 2 * FLOAT_FRACTION_BITS + 1);
    return float_pack(sign, (int)(float_exponent(a) + float_exponent(b)) - FLOAT_BIAS + carried,
                      (u32)(product >> (FLOAT_FRACTION_BITS + carried)));
}

struct float_result float_accumulate(enum float_mode mode, struct float_result accumulator,
                                     struct float_result product) {
    /* On the console an overflow is final: adding the opposite extreme does not cancel it. */
    if (mode == FLOATS_CONSOLE && product.flags & FLOAT_OVERFLOW) return product;

    bool saturated = mode == FLOATS_CONSOLE && accumulator.flags & FLOAT_OVERFLOW;
    struct float_result sum = saturated ? (struct float_result){accumulator.value, FLOAT_OVERFLOW}
                                        : float_add(mode, accumulator.value, product.value);
    if (product.flags & FLOAT_UNDERFLOW) sum.flags |= FLOAT_PRODUCT_UNDERFLOW;
    return sum;
}

struct float_result float_multiply_add(enum float_mode mode, struct float_result accumulator, u32 a, u32 b) {
    return float_accumulate(mode, accumulator, float_multiply(mode, a, b));
}

struct float_result float_multiply_subtract(enum float_mode mode, struct float_result accumulator, u32 a,
                                            u32 b) {
    return float_multiply_add(mode, accumulator, a ^ FLOAT_SIGN, b);
}

u32 float_from_fixed(s32 value, unsigned fraction_bits) {
    if (value == 0) return 0;
    u32 magnitude = value < 0 ? -(u32)value : (u32)value;
    int spare = __builtin_clz(magnitude);
    return float_pack((u32)value & FLOAT_SIGN, FLOAT_BIAS + 31 - spare - (int)fraction_bits,
                      magnitude << spare >> (31 - FLOAT_FRACTION_BITS))
        .value;
}

s32 float_to_fixed(u32 value, unsigned fraction_bits) {
    int top_bit = (int)(float_exponent(value) + fraction_bits) - FLOAT_BIAS;
    if (top_bit < 0) return 0;
    if (top_bit > 30) return value & FLOAT_SIGN ? INT32_MIN : INT32_MAX;
    s32 magnitude = (s32)((u64)float_significand(value) << top_bit >> FLOAT_FRACTION_BITS);
    return value & FLOAT_SIGN ? -magnitude : magnitude;
}
