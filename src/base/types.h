/* Fixed-width types and bit helpers. Guests and supported hosts are all little-endian. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

/* The PS2's 128-bit unit, lowest lane first. */
typedef union quadword {
    u64 u64[2];
    s64 s64[2];
    u32 u32[4];
    s32 s32[4];
    u16 u16[8];
    s16 s16[8];
    u8 u8[16];
    s8 s8[16];
} quadword;

#define KIB 1024u
#define MIB (1024u * KIB)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* The field of `width` bits (1 to 32) whose lowest bit is `low`. */
static inline u32 bits(u64 value, unsigned low, unsigned width) {
    return (u32)((value >> low) & ((1ull << width) - 1));
}

static inline bool bit(u64 value, unsigned position) {
    return (value >> position) & 1;
}

static inline s32 sign_extend(u32 value, unsigned width) {
    return (s32)(value << (32 - width)) >> (32 - width);
}

/* `alignment` is a power of two. */
static inline u64 align_up(u64 value, u64 alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

/* Whether [offset, offset + size) lies inside [0, limit), without overflow. */
static inline bool range_fits(u64 offset, u64 size, u64 limit) {
    return offset <= limit && size <= limit - offset;
}

/* load_u16 ... store_u64: access at any alignment. */
#define DEFINE_UNALIGNED(type) \
    static inline type load_##type(const void *from) { \
        type value; \
        memcpy(&value, from, sizeof value); \
        return value; \
    } \
    static inline void store_##type(void *to, type value) { \
        memcpy(to, &value, sizeof value); \
    }
DEFINE_UNALIGNED(u16)
DEFINE_UNALIGNED(u32)
DEFINE_UNALIGNED(u64)
#undef DEFINE_UNALIGNED
