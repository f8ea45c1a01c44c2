/* A tile of 4x2 pixels as vectors. */
#pragma once

#include <immintrin.h>

#include "gs/ps2/raster/shape.h"

#define VECTOR_TARGET __attribute__((target("avx2,bmi,bmi2")))
#define VECTOR_INLINE VECTOR_TARGET ALWAYS_INLINE
/* Unrolled, small arrays of vectors stay in registers. */
#define UNROLLED_FOR(index, count) _Pragma("GCC unroll 8") for (unsigned index = 0; index < (count); index++)

typedef s16 s16x16 __attribute__((vector_size(32)));
typedef u16 u16x16 __attribute__((vector_size(32)));
typedef s32 s32x4 __attribute__((vector_size(16)));
typedef u32 u32x4 __attribute__((vector_size(16)));
typedef s32 s32x8 __attribute__((vector_size(32)));
typedef u32 u32x8 __attribute__((vector_size(32)));
typedef u64 u64x4 __attribute__((vector_size(32)));
typedef float f32x8 __attribute__((vector_size(32)));
typedef double f64x4 __attribute__((vector_size(32)));

/* An intrinsic of two integer vectors, whose result has the type of the first. */
#define LANEWISE(name, a, b) ((__typeof__((a) + 0))_mm256_##name((__m256i)(a), (__m256i)(b)))

/* Four lanes of a vector of four words, by their indices. */
#define PICK(vector, a, b, c, d) ((s32x4)_mm_shuffle_epi32((__m128i)(vector), _MM_SHUFFLE(d, c, b, a)))

enum { TILE_WIDTH = 4, TILE_HEIGHT = 2, TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT };

/* A vector of words has a lane for each pixel, in the order of memory. */
#define LANE_INDEX ((s32x8){0, 1, 2, 3, 4, 5, 6, 7})
#define LANE_X ((s32x8){0, 1, 0, 1, 2, 3, 2, 3})
#define LANE_Y ((s32x8){0, 0, 1, 1, 0, 0, 1, 1})

ALWAYS_INLINE unsigned lane_of(u32 x, u32 y) {
    return (x & 1) | (y & 1) << 1 | (x & 2) << 1;
}

/* Each row's four pixels from left to right, with a halfword for each of R, G, B and A. */
struct colours {
    s16x16 row[TILE_HEIGHT];
};

#define COLOUR_X ((s16x16){0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3})

VECTOR_INLINE s16x16 all_16(s32 value) {
    return (s16x16)_mm256_set1_epi16((s16)value);
}

VECTOR_INLINE s32x8 all_32(s32 value) {
    return (s32x8)_mm256_set1_epi32(value);
}

VECTOR_INLINE s16x16 all_pairs(s32 first, s32 second) {
    return (s16x16)all_32((s32)((u16)first | (u32)second << 16));
}

/* Makes the compiler read an object back from memory. A load that broadcasts a lane is cheaper than the
 * shuffles that it would choose. */
#define KEEP_IN_MEMORY(object) __asm__("" : "+m"(object))
/* Stops it from working a value out again at each use. */
#define KEEP_IN_REGISTER(value) __asm__("" : "+r"(value))

/* A bit for each lane that is negative. */
VECTOR_INLINE u32 lane_bits(s32x8 mask) {
    return (u32)_mm256_movemask_ps((__m256)mask);
}

/* The reverse, for the low 8 bits. */
VECTOR_INLINE s32x8 lane_mask(u32 bits) {
    const s32x8 each = {1, 2, 4, 8, 16, 32, 64, 128};
    return (all_32((s32)bits) & each) == each;
}

/* By the sign of each lane of `mask`. */
VECTOR_INLINE s32x8 choose(s32x8 mask, s32x8 if_set, s32x8 if_clear) {
    return (s32x8)_mm256_blendv_ps((__m256)if_clear, (__m256)if_set, (__m256)mask);
}

VECTOR_INLINE s16x16 clamp_16(s16x16 value, s16x16 low, s16x16 high) {
    s16x16 raised = LANEWISE(max_epi16, value, low);
    return LANEWISE(min_epi16, raised, high);
}

VECTOR_INLINE s32x8 clamp_32(s32x8 value, s32x8 low, s32x8 high) {
    s32x8 raised = LANEWISE(max_epi32, value, low);
    return LANEWISE(min_epi32, raised, high);
}

VECTOR_INLINE s32x4 larger_of(s32x4 a, s32x4 b) {
    return (s32x4)_mm_max_epi32((__m128i)a, (__m128i)b);
}

VECTOR_INLINE s32x4 smaller_of(s32x4 a, s32x4 b) {
    return (s32x4)_mm_min_epi32((__m128i)a, (__m128i)b);
}

VECTOR_INLINE f64x4 to_doubles(s32x4 values) {
    return _mm256_cvtepi32_pd((__m128i)values);
}

/* Toward zero. */
VECTOR_INLINE s32x4 to_integers(f64x4 values) {
    return (s32x4)_mm256_cvttpd_epi32(values);
}

VECTOR_INLINE s32x8 join(s32x4 low, s32x4 high) {
    return (s32x8)_mm256_set_m128i((__m128i)high, (__m128i)low);
}

VECTOR_INLINE s32x4 half_of(s32x8 values, unsigned half) {
    return (s32x4)(half ? _mm256_extracti128_si256((__m256i)values, 1)
                        : _mm256_castsi256_si128((__m256i)values));
}

/* Of values below 2^51, cut toward zero. Only the low 51 bits are the integer's. */
VECTOR_INLINE u64x4 whole_part(f64x4 values) {
    return (u64x4)(_mm256_round_pd(values, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC) + 0x1.8p52);
}

VECTOR_INLINE s32x4 low_words(u64x4 values) {
    return (s32x4)_mm_shuffle_ps((__m128)half_of((s32x8)values, 0), (__m128)half_of((s32x8)values, 1),
                                 _MM_SHUFFLE(2, 0, 2, 0));
}

/* Each channel of `low` and `high` as the two bytes of a halfword. */
VECTOR_INLINE struct colours pair_channels(u32x8 low, u32x8 high) {
    return (struct colours){
        {(s16x16)LANEWISE(unpacklo_epi8, low, high), (s16x16)LANEWISE(unpackhi_epi8, low, high)}};
}

VECTOR_INLINE struct colours unpack_colours(u32x8 pixels) {
    return pair_channels(pixels, (u32x8){0});
}

/* Clamps each channel to 0 and 255. */
VECTOR_INLINE u32x8 pack_colours(struct colours colours) {
    return (u32x8)LANEWISE(packus_epi16, colours.row[0], colours.row[1]);
}

VECTOR_INLINE s16x16 with_alpha(s16x16 colour, s16x16 alpha) {
    return (s16x16)_mm256_blend_epi16((__m256i)colour, (__m256i)alpha, 0x88);
}

/* One halfword of each pixel's word, 0 or 1, in all four channels of a row's pixels. */
VECTOR_INLINE s16x16 spread(u32x8 words, unsigned halfword, unsigned row) {
    const s16x16 first = {0, 0, 0, 0, 2, 2, 2, 2, 0, 0, 0, 0, 2, 2, 2, 2};
    return (s16x16)LANEWISE(shuffle_epi8, words, (first + (s16)(4 * row + halfword)) * 0x0202 + 0x0100);
}
