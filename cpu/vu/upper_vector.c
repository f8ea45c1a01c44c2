/* The upper pipeline on the host's vectors. Whatever they cannot vouch for goes to upper.c. */
#include "cpu/float/vector.h"
#include "cpu/vu/unit.h"

#ifdef HAVE_FLOAT_VECTORS

VECTOR_INLINE u32x4 load(const quadword *from) {
    return (u32x4)_mm_loadu_si128((const __m128i *)from);
}

VECTOR_INLINE u32x4 swizzled(const quadword *from, unsigned swizzle) {
    return (u32x4)_mm_permutevar_ps((__m128)load(from), (__m128i)load(&vu_swizzles[swizzle]));
}

VECTOR_INLINE u32x4 fs(const struct vu *vu, const struct vu_op *op) {
    return swizzled(&vu->vf[op->fs], op->fs_swizzle);
}

VECTOR_INLINE u32x4 ft(const struct vu *vu, const struct vu_op *op) {
    return swizzled(&vu->vf[op->ft], op->ft_swizzle);
}

VECTOR_INLINE void write_result(struct vu *vu, const struct vu_op *op, u32x4 values) {
    quadword *to = &vu->vf[op->fd];
    /* A whole write does not wait for the register's last one. */
    if (op->lanes != ALL_LANES)
        values = vector_select((s32x4)load(&vu_lane_masks[op->lanes]), values, load(to));
    _mm_storeu_si128((__m128i *)to, (__m128i)values);
}

VECTOR_INLINE u32 mac_flags(const struct vu_op *op, u32x4 values) {
    return (vector_lanes(values << 1 == 0) & op->lanes) << MAC_ZERO |
           (vector_lanes((s32x4)values) & op->lanes) << MAC_SIGN;
}

VECTOR_INLINE void arithmetic(struct vu *vu, const struct vu_op *op, enum float_mode mode,
                              vu_handler *plain) {
    bool accumulates = plain == vu_multiply_add || plain == vu_multiply_subtract;
    u32 negation = plain == vu_subtract || plain == vu_multiply_subtract ? FLOAT_SIGN : 0;

    struct float_vector first = plain == vu_add || plain == vu_subtract
                                    ? float_vector_add(mode, fs(vu, op), ft(vu, op) ^ negation)
                                    : float_vector_multiply(mode, fs(vu, op), ft(vu, op));
    struct float_vector result =
        accumulates ? float_vector_add(mode, load(&vu->vf[VF_ACC]), first.values ^ negation) : first;
    if (UNLIKELY((~vector_lanes(first.vouched & result.vouched) | vu->acc_overflow) & op->lanes)) {
        plain(vu, op);
        return;
    }
    write_result(vu, op, result.values);

    /* Vouched results raise only Z and S. Once both are sticky, unread flags change nothing. */
    enum { BOTH = (STATUS_ZERO | STATUS_SIGN) << MAC_BITS };
    if (op->mac_unread && (vu->mac.latest & BOTH) == BOTH) return;
    vu_record_arithmetic(vu, op, mac_flags(op, result.values), accumulates ? mac_flags(op, first.values) : 0);
}

#define EACH_ARITHMETIC(X) X(add) X(subtract) X(multiply) X(multiply_add) X(multiply_subtract)

#define DEFINE_ARITHMETIC(name) \
    static VECTOR_CODE void console_##name(struct vu *vu, const struct vu_op *op) { \
        arithmetic(vu, op, FLOATS_CONSOLE, vu_##name); \
    } \
    static VECTOR_CODE void truncate_##name(struct vu *vu, const struct vu_op *op) { \
        arithmetic(vu, op, FLOATS_TRUNCATE, vu_##name); \
    }
EACH_ARITHMETIC(DEFINE_ARITHMETIC)

static VECTOR_CODE void max(struct vu *vu, const struct vu_op *op) {
    u32x4 a = fs(vu, op), b = ft(vu, op);
    write_result(vu, op, vector_select(float_vector_rank(a) > float_vector_rank(b), a, b));
}

static VECTOR_CODE void min(struct vu *vu, const struct vu_op *op) {
    u32x4 a = fs(vu, op), b = ft(vu, op);
    write_result(vu, op, vector_select(float_vector_rank(a) < float_vector_rank(b), a, b));
}

static VECTOR_CODE void to_fixed(struct vu *vu, const struct vu_op *op) {
    write_result(vu, op, float_vector_to_fixed(fs(vu, op), op->parameter));
}

static VECTOR_CODE void from_fixed(struct vu *vu, const struct vu_op *op) {
    write_result(vu, op, float_vector_from_fixed(fs(vu, op), op->parameter));
}

static VECTOR_CODE void move(struct vu *vu, const struct vu_op *op) {
    write_result(vu, op, fs(vu, op));
}

vu_handler *vu_vector_handler(vu_handler *plain, const struct settings *settings) {
#define ARITHMETIC_ROW(name) {vu_##name, console_##name, truncate_##name},
    static const struct {
        vu_handler *plain, *console, *truncate;
    } handlers[] = {{vu_max, max, max},
                    {vu_min, min, min},
                    {vu_to_fixed, to_fixed, to_fixed},
                    {vu_from_fixed, from_fixed, from_fixed},
                    {vu_move, move, move},
                    EACH_ARITHMETIC(ARITHMETIC_ROW)};

    if (settings->no_vectors || !float_vectors_available()) return plain;
    for (unsigned i = 0; i < COUNT_OF(handlers); i++)
        if (handlers[i].plain == plain)
            return settings->floats == FLOATS_CONSOLE ? handlers[i].console : handlers[i].truncate;
    return plain;
}

#else

vu_handler *vu_vector_handler(vu_handler *plain, const struct settings *settings) {
    return plain;
}

#endif
