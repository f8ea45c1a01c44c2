/* Four floats at a time on the host's vectors, where it has AVX2.
 *
 * Each routine widens to doubles, in which the operation is exact, and cuts the result by masking, so
 * no rounding ever happens and the host's modes do not matter. It also says which lanes it vouches
 * for: those equal the plain routine's, and raise no flag. The caller redoes any other the plain way. */
#pragma once

#include "cpu/float/float.h"
#include "cpu/float/multiplier.h"

#ifdef __x86_64__
#define HAVE_FLOAT_VECTORS 1

#include <immintrin.h>

#define VECTOR_CODE __attribute__((target("avx2")))
#define VECTOR_INLINE ALWAYS_INLINE VECTOR_CODE

typedef s32 s32x4 __attribute__((vector_size(16)));

struct float_vector {
    u32x4 values;
    s32x4 vouched;
};

static inline bool float_vectors_available(void) {
    return __builtin_cpu_supports("avx2");
}

/* The top bit of each lane. */
VECTOR_INLINE unsigned vector_lanes(s32x4 mask) {
    return (unsigned)_mm_movemask_ps((__m128)mask);
}

VECTOR_INLINE u32x4 vector_select(s32x4 mask, u32x4 chosen, u32x4 otherwise) {
    return (u32x4)_mm_blendv_ps((__m128)otherwise, (__m128)chosen, (__m128)mask);
}

VECTOR_INLINE s32x4 vector_exponents(u32x4 values) {
    return (s32x4)(values << 1 >> (FLOAT_FRACTION_BITS + 1));
}

VECTOR_INLINE u32x4 vector_significands(u32x4 values) {
    return (values & ((1 << FLOAT_FRACTION_BITS) - 1)) | 1 << FLOAT_FRACTION_BITS;
}

VECTOR_INLINE __m256d vector_widen(u32x4 values) {
    return _mm256_cvtps_pd((__m128)values);
}

VECTOR_INLINE u32x4 vector_cut(__m256d exact) {
    enum { SPARE_BITS = 52 - FLOAT_FRACTION_BITS };
    return (u32x4)_mm256_cvtpd_ps(_mm256_and_pd(exact, (__m256d)_mm256_set1_epi64x(-(1ll << SPARE_BITS))));
}

/* Well inside the range. Such a result cannot have come from an operand with exponent 255, which the
 * host takes for infinity, nor have been touched by one with exponent 0, which it takes for a number. */
VECTOR_INLINE s32x4 vector_is_ordinary(u32x4 results) {
    enum { LOWEST = 32, HIGHEST = 253, SHIFT = FLOAT_FRACTION_BITS + 1 };
    return (s32x4)((results << 1) + (FLOAT_SIGN - (LOWEST << SHIFT))) <
           (s32)(FLOAT_SIGN + ((u32)(HIGHEST + 1 - LOWEST) << SHIFT));
}

/* Drops what lies below the adder's guard bit, for operands `distance` binades under the other. */
VECTOR_INLINE u32x4 vector_guard(u32x4 values, s32x4 distance) {
    __m128i dropped =
        _mm_subs_epu16(_mm_max_epi32((__m128i)distance, _mm_setzero_si128()), _mm_set1_epi32(1));
    dropped |= (__m128i)(distance > FLOAT_FRACTION_BITS + 1);
    return values & (u32x4)_mm_sllv_epi32(_mm_set1_epi32(-1), dropped);
}

VECTOR_INLINE struct float_vector float_vector_add(enum float_mode mode, u32x4 a, u32x4 b) {
    enum { EXACT_DISTANCE = 28 };
    s32x4 distance = vector_exponents(a) - vector_exponents(b);
    s32x4 cancels = (a ^ b) == FLOAT_SIGN, both_zero = (a | b) << 1 == 0, exact = {-1, -1, -1, -1};
    if (mode == FLOATS_CONSOLE) {
        a = vector_guard(a, -distance);
        b = vector_guard(b, distance);
    } else {
        exact = ((s32x4)_mm_abs_epi32((__m128i)distance) <= EXACT_DISTANCE) | (a << 1 == 0) | (b << 1 == 0);
    }
    u32x4 sum = vector_cut(vector_widen(a) + vector_widen(b)) & ~(u32x4)cancels;
    return (struct float_vector){sum, (vector_is_ordinary(sum) & exact) | cancels | both_zero};
}

/* Of the lanes whose product has an empty tail: minus one where the multiplier's lost carry shows. */
VECTOR_INLINE s32x4 vector_borrows(u32x4 a, u32x4 b, u32x4 products) {
    u32x4 left = vector_significands(a), right = vector_significands(b);
    s32x4 carried = vector_exponents(products) != vector_exponents(a) + vector_exponents(b) - FLOAT_BIAS;
    s32x4 absorbed = carried & ((left * right & 1 << FLOAT_FRACTION_BITS) != 0);
    return (multiplier_shortfall(left, right) != 0) & ~absorbed;
}

VECTOR_INLINE struct float_vector float_vector_multiply(enum float_mode mode, u32x4 a, u32x4 b) {
    s32x4 zero = (vector_exponents(a) == 0) | (vector_exponents(b) == 0);
    u32x4 product = vector_cut(vector_widen(a) * vector_widen(b));
    s32x4 vouched = vector_is_ordinary(product) | zero;
    if (mode == FLOATS_CONSOLE) {
        /* The leading ones lie above the tail, so they may be anything here. */
        s32x4 suspect = ((a * b & MULTIPLIER_TAIL) == 0) & ~(zero | ((b & MULTIPLIER_LOW_ROWS) == 0));
        if (UNLIKELY(vector_lanes(suspect))) product += (u32x4)(vector_borrows(a, b, product) & suspect);
    }
    return (struct float_vector){vector_select(zero, (a ^ b) & FLOAT_SIGN, product), vouched};
}

/* These two are right for every input. */
VECTOR_INLINE u32x4 float_vector_to_fixed(u32x4 values, unsigned fraction_bits) {
    s32x4 too_large = vector_exponents(values) > FLOAT_BIAS + 30 - (s32)fraction_bits;
    u32x4 cut = (u32x4)_mm_cvttps_epi32((__m128)(values + (fraction_bits << FLOAT_FRACTION_BITS)));
    return vector_select(too_large, (values >> 31) + INT32_MAX, cut);
}

VECTOR_INLINE u32x4 float_vector_from_fixed(u32x4 values, unsigned fraction_bits) {
    u32x4 whole = vector_cut(_mm256_cvtepi32_pd((__m128i)values));
    return (whole - (fraction_bits << FLOAT_FRACTION_BITS)) & (u32x4)(values != 0);
}

VECTOR_INLINE s32x4 float_vector_rank(u32x4 values) {
    return (s32x4)(values ^ (u32x4)((s32x4)values >> 31) >> 1);
}

#endif
