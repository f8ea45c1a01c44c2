/* Division and square root.
 *
 * The console has a radix-2 SRT unit with digits -1, 0 and 1 and a carry-save remainder. It never
 * corrects for a negative last remainder, so a result is the exact one cut toward zero or the next
 * one up. The PS2Float project identified the digit selection from console results. */
#include "cpu/float/divider.h"

#include <math.h>

#include "cpu/float/vector.h"
#include "src/base/os/os.h"

enum {
    ONE = 1 << FLOAT_FRACTION_BITS, /* as a significand */
    QUOTIENT_BITS = 25,
    /* The remainder has 25 bits after the point. */
    QUARTER = 1 << 23,
    HALF = 1 << 24,
};

struct recurrence {
    u32 sum, carry;
    u32 up, down; /* the next digit: all ones in `up` for 1, in `down` for -1 */
};

ALWAYS_INLINE u32 all_ones_if_negative(u32 value) {
    return (u32)((s32)value >> 31);
}

/* Takes digit * `step` off the remainder, chooses the next digit and doubles the remainder. */
ALWAYS_INLINE void retire_digit(struct recurrence *unit, u32 step) {
    u32 added = unit->up | unit->down, addend = (step & added) ^ unit->up;
    u32 half_sum = (unit->sum ^ unit->carry) - unit->up, both = unit->sum & unit->carry;
    u32 sum = half_sum ^ addend, carry = (both | (half_sum & addend)) << 1;

    /* After a zero digit the selector sees the remainder as it was before the adder. */
    u32 unadded = unit->carry & ~added;
    u32 seen_sum = sum ^ unadded, seen_carry = 2 * ((both & added) | (half_sum & addend)) + unadded;
    /* It adds only the top bits: 1 from a quarter up, and -1 below minus a half. */
    u32 up = ~all_ones_if_negative((seen_sum & -QUARTER) - QUARTER + seen_carry);
    u32 down = all_ones_if_negative((seen_sum & -HALF) + HALF + seen_carry);
    *unit = (struct recurrence){sum << 1, carry << 1, up, down};
}

/* Both give a / b with 24 bits after the point. */
static u32 exact_quotient(u32 a, u32 b) {
    return (u32)(((u64)a << (QUOTIENT_BITS - 1)) / b);
}

ALWAYS_INLINE bool last_digit_is_odd(u32 a, u32 b) {
    struct recurrence unit = {.sum = a << 2, .up = ~0u};
#pragma GCC unroll 24
    for (unsigned i = 1; i < QUOTIENT_BITS; i++) retire_digit(&unit, b << 2);
    return unit.up | unit.down;
}

/* The unit's result is the exact one or the next, so its last bit settles which. */
static u32 with_last_bit(u32 exact, bool is_odd) {
    return exact + ((exact ^ is_odd) & 1);
}

/* Often the exact remainder settles it too: a digit of 0 leaves a remainder in [-1, 1), a digit of 1 at least
 * 1/2 - b, and a digit of -1 at least b more than twice the lesser of those. */
static u32 console_quotient(u32 a, u32 b) {
    u32 exact = exact_quotient(a, b), remainder = (a << (QUOTIENT_BITS - 1)) - exact * b;
    if (exact % 2) {
        if (remainder < b - ONE) return exact;
    } else {
        /* When a is the larger, the last bit is dropped. */
        if (a >= b || remainder < MIN(ONE / 2u, 2 * (b - ONE))) return exact;
        if (remainder >= ONE) return exact + 1;
    }
    return with_last_bit(exact, last_digit_is_odd(a, b));
}

/* Both give the root of a radicand in [1, 4), which like the result has 23 bits after the point. */
static u32 exact_root(u32 radicand) {
    /* No rounding of a double can carry the root of a 48-bit integer across a whole number. */
    return (u32)sqrt((double)((u64)radicand << FLOAT_FRACTION_BITS));
}

ALWAYS_INLINE u32 console_root(u32 radicand) {
    struct recurrence unit = {.sum = radicand << 1, .up = ~0u};
    u32 root = 0;
#pragma GCC unroll 25
    for (u32 half_place = 1u << (QUOTIENT_BITS - 1); half_place; half_place >>= 1) {
        u32 half_change = (half_place & unit.up) - (half_place & unit.down);
        retire_digit(&unit, root + half_change);
        root += 2 * half_change;
    }
    return root >> 2;
}

/* The loops are of the kind that a compiler runs several turns of at once. */
ALWAYS_INLINE void compute_chunk(struct last_bits *table, enum divider_table kind, u32 chunk) {
    u32 results[DIVIDER_CHUNK_SIZE], first = ONE + chunk * DIVIDER_CHUNK_SIZE,
                                     doublings = kind == ROOTS_OF_DOUBLE;
    if (kind == RECIPROCALS)
        for (u32 i = 0; i < DIVIDER_CHUNK_SIZE; i++) results[i] = last_digit_is_odd(ONE, first + i);
    else
        for (u32 i = 0; i < DIVIDER_CHUNK_SIZE; i++) results[i] = console_root((first + i) << doublings);
    for (u32 i = 0; i < DIVIDER_CHUNK_SIZE; i++) table->is_odd[chunk] |= (u64)(results[i] & 1) << i;
    table->is_filled[chunk / 64] |= 1ull << chunk % 64;
}

#ifdef HAVE_FLOAT_VECTORS
static VECTOR_CODE void compute_chunk_on_vectors(struct last_bits *table, enum divider_table kind,
                                                 u32 chunk) {
    compute_chunk(table, kind, chunk);
}
#endif

static __attribute__((noinline)) void fill_chunk(struct last_bits *table, enum divider_table kind,
                                                 u32 chunk) {
#ifdef HAVE_FLOAT_VECTORS
    if (float_vectors_available()) return compute_chunk_on_vectors(table, kind, chunk);
#endif
    compute_chunk(table, kind, chunk);
}

ALWAYS_INLINE bool look_up(struct divider *divider, enum divider_table kind, u32 significand) {
    struct last_bits *table = &divider->tables[kind];
    u32 chunk = (significand - ONE) / DIVIDER_CHUNK_SIZE;
    if (UNLIKELY(!bit(table->is_filled[chunk / 64], chunk % 64))) fill_chunk(table, kind, chunk);
    return bit(table->is_odd[chunk], significand % DIVIDER_CHUNK_SIZE);
}

/* They are read at random, so they go in large pages. */
static struct last_bits *new_tables(void) {
    size_t size = align_up(DIVIDER_TABLE_COUNT * sizeof(struct last_bits), OS_LARGE_PAGE_SIZE);
    struct last_bits *tables = aligned_alloc(OS_LARGE_PAGE_SIZE, size);
    if (!tables) return NULL;
    os_prefer_large_pages(tables, size);
    return memset(tables, 0, size);
}

ALWAYS_INLINE bool has_tables(struct divider *divider) {
    if (divider && !divider->tables && ++divider->uses == DIVIDER_USES_BEFORE_TABLES)
        divider->tables = new_tables();
    return divider && divider->tables;
}

void divider_free(struct divider *divider) {
    free(divider->tables);
}

u32 divider_settle_reciprocal(struct divider *divider, u32 divisor_fraction, u32 truncated) {
    return with_last_bit(truncated, look_up(divider, RECIPROCALS, ONE | divisor_fraction));
}

ALWAYS_INLINE u32 quotient_of(struct divider *divider, enum float_mode mode, u32 a, u32 b) {
    if (mode != FLOATS_CONSOLE) return exact_quotient(a, b);
    if (a != ONE || !has_tables(divider)) return console_quotient(a, b);
    return with_last_bit(exact_quotient(a, b), look_up(divider, RECIPROCALS, b));
}

ALWAYS_INLINE u32 root_of(struct divider *divider, enum float_mode mode, u32 significand, bool is_doubled) {
    u32 radicand = significand << is_doubled;
    u32 exact = exact_root(radicand);
    /* The unit comes out high only when the next square is this near. That holds for all 2^24 radicands. */
    u64 to_next_square = (u64)(exact + 1) * (exact + 1) - ((u64)radicand << FLOAT_FRACTION_BITS);
    if (mode != FLOATS_CONSOLE || to_next_square > ONE) return exact;
    if (!has_tables(divider)) return console_root(radicand);
    return with_last_bit(exact, look_up(divider, is_doubled ? ROOTS_OF_DOUBLE : ROOTS, significand));
}

struct float_result divider_divide(struct divider *divider, enum float_mode mode, u32 a, u32 b) {
    u32 sign = (a ^ b) & FLOAT_SIGN;
    if (float_is_zero(b))
        return (struct float_result){sign | FLOAT_MAX,
                                     float_is_zero(a) ? FLOAT_INVALID : FLOAT_DIVIDE_BY_ZERO};
    if (float_is_zero(a)) return (struct float_result){sign};

    u32 quotient = quotient_of(divider, mode, float_significand(a), float_significand(b));
    int whole = bit(quotient, QUOTIENT_BITS - 1);
    int exponent = (int)float_exponent(a) - (int)float_exponent(b) + FLOAT_BIAS - 1 + whole;
    return (struct float_result){float_pack(sign, exponent, quotient >> whole).value};
}

struct float_result divider_sqrt(struct divider *divider, enum float_mode mode, u32 a) {
    u32 flags = a & FLOAT_SIGN ? FLOAT_INVALID : 0;
    if (float_is_zero(a)) return (struct float_result){0, flags};

    u32 twice_exponent = float_exponent(a) + FLOAT_BIAS;
    u32 root = root_of(divider, mode, float_significand(a), twice_exponent & 1);
    return (struct float_result){float_pack(0, (int)twice_exponent / 2, root).value, flags};
}

struct float_result divider_rsqrt(struct divider *divider, enum float_mode mode, u32 a, u32 b) {
    struct float_result root = divider_sqrt(divider, mode, b);
    struct float_result result = divider_divide(divider, mode, a, root.value);
    result.flags |= root.flags;
    return result;
}

struct float_result float_divide(enum float_mode mode, u32 a, u32 b) {
    return divider_divide(NULL, mode, a, b);
}

struct float_result float_sqrt(enum float_mode mode, u32 a) {
    return divider_sqrt(NULL, mode, a);
}

struct float_result float_rsqrt(enum float_mode mode, u32 a, u32 b) {
    return divider_rsqrt(NULL, mode, a, b);
}
