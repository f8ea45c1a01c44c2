/* Emits the arithmetic of cpu/float/arithmetic.c, which it is held to by the lockstep tests. */
#include "cpu/translate/x86/floats.h"

#include "cpu/float/multiplier.h"

/* Zero in the lanes that are in doubt, until it is turned into DOUBT. */
#define TRUST DOUBT
/* Zero in the lanes where an operand of the product is zero, which need no other check. */
#define HAS_FACTORS TEMPORARY(3)
/* Zero in the lanes where a product is too near either end. */
#define IN_RANGE TEMPORARY(0)

#define ZERO splat(as, 0)
#define EXPONENTS splat(as, EXPONENT(0xff))
#define TAIL splat(as, MULTIPLIER_TAIL)
#define ALIGNMENT_MASK xmm(12)
#define PRODUCT_RANGE xmm(13)
#define HUGE_SCALE xmm(14)

/* A product is trusted if its exponent is this far from both ends. */
enum { PRODUCT_MARGIN = 32 };

/* HUGE_SCALE is 2^127, and PRODUCT_RANGE a mask as in `emit_range`. In a lane whose ACC has the top exponent
 * they are a NaN and zero, which puts every product there in doubt. Translated code never writes such an ACC
 * itself. */
void emit_float_registers(struct assembler *as, struct operand accumulator) {
    struct operand is_top = TEMPORARY(0);
    emit_float_constants(as);
    X86(VMOVUPS, ACCUMULATOR, accumulator);
    X86(VPAND, is_top, ACCUMULATOR, EXPONENTS);
    X86(VPCMPEQD, is_top, is_top, EXPONENTS);
    X86(VPANDN, PRODUCT_RANGE, is_top, PRODUCT_RANGE);
    X86(VPOR, HUGE_SCALE, HUGE_SCALE, is_top);
}

void emit_float_constants(struct assembler *as) {
    X86(VMOVUPS, ALIGNMENT_MASK, splat(as, UINT32_MAX << 7));
    X86(VMOVUPS, PRODUCT_RANGE, splat(as, EXPONENT(256 - 2 * PRODUCT_MARGIN)));
    X86(VMOVUPS, HUGE_SCALE, splat(as, EXPONENT(254)));
}

/* TRUST is zero where the multiplier may lose a carry: see cpu/float/multiplier.h. The leading ones lie
 * above the tail, so whole floats multiply to the same tail as their significands. */
static void emit_product_tail(struct assembler *as, struct float_operands factors) {
    X86(VPMULLD, TRUST, factors.left, factors.right);
    X86(VPCMPEQW, TEMPORARY(1), factors.right, ZERO); /* nothing is lost if the low rows are empty */
    X86(VPOR, TRUST, TRUST, TEMPORARY(1));
    X86(VPAND, TRUST, TRUST, TAIL);
}

/* Zero unless a value's exponent is from `lowest` to 255 - `above`. Adding `above` brings the unwanted ones
 * together, where one mask makes them zero, so the two must add up to a power of two. */
static void emit_range(struct assembler *as, struct operand to, struct operand value, u32 lowest, u32 above) {
    X86(VPADDD, to, value, splat(as, EXPONENT(above)));
    X86(VPAND, to, to, splat(as, EXPONENT(256 - lowest - above)));
}

/* With a larger operand in this range, no sum can leave the whole one. */
static void emit_sum_range(struct assembler *as, struct operand larger) {
    emit_range(as, TRUST, larger, 29, 3);
}

static void emit_doubt_unless_zero(struct assembler *as, struct operand value) {
    X86(VPCMPEQD, DOUBT, TRUST, ZERO);
    X86(VPAND, DOUBT, DOUBT, value);
}

/* Zero in each of `lanes`, and in the others a value that TRUST never has. */
static struct operand distrust_in(struct assembler *as, unsigned lanes) {
    quadword values;
    for (unsigned lane = 0; lane < COUNT_OF(values.u32); lane++)
        values.u32[lane] = bit(lanes, lane) ? 0 : UINT32_MAX;
    return constant(as, values);
}

/* A term in the middle of the range cannot take a sum out of it: it is lost in any that is near the top. So
 * the doubt does not wait for ACC, and the host finds a mispredicted branch on it early. */
void emit_product(struct assembler *as, enum float_mode mode, struct float_operands factors, unsigned lanes) {
    X86(VMULPS, RESULT, factors.left, factors.right);
    /* Scaled up first, no product of two numbers can underflow. Adding zero takes the sign off a zero. */
    X86(VMULPS, HAS_FACTORS, factors.left, HUGE_SCALE);
    X86(VFMADD213PS, HAS_FACTORS, factors.right, ZERO);
    struct operand range = mode == FLOATS_CONSOLE ? IN_RANGE : TRUST;
    X86(VPADDD, range, RESULT, splat(as, EXPONENT(PRODUCT_MARGIN)));
    X86(VPAND, range, range, PRODUCT_RANGE);
    if (mode == FLOATS_CONSOLE) {
        emit_product_tail(as, factors);
        X86(VPMINUD, TRUST, TRUST, range);
    }
    X86(VPCMPEQD, DOUBT, TRUST, distrust_in(as, lanes));
    X86(VPTEST, DOUBT, HAS_FACTORS);
}

/* Not zero where `multiplier_falls_short_of_round`. The top five of the right factor's low bits are looked
 * up. */
static void emit_falling_short(struct assembler *as, struct operand to, struct operand right) {
    enum { FIRST_LOOKED_UP = 11 };
    u32 table = 0, lower_bits = 0;
    for (u32 i = 0; i < 32; i++)
        table |= (multiplier_falls_short_of_round((u32x4){i << FIRST_LOOKED_UP})[0] & 1) << i;
    for (u32 i = 0; i < FIRST_LOOKED_UP; i++)
        lower_bits |= multiplier_falls_short_of_round((u32x4){1u << i})[0] & 1u << i;
    X86(VPSRLD, to, right, immediate(FIRST_LOOKED_UP));
    X86(VPAND, to, to, splat(as, 31));
    X86(VMOVUPS, TEMPORARY(1), splat(as, table));
    X86(VPSRLVD, to, TEMPORARY(1), to);
    X86(VPAND, to, to, splat(as, 1));
    X86(VPAND, TEMPORARY(1), right, splat(as, lower_bits));
    X86(VPOR, to, to, TEMPORARY(1));
}

/* The product of a round factor has nothing below its tail, so the tail is empty just when it is exact.
 * PRODUCT_MARGIN keeps what is left over from underflowing. */
void emit_settling_round_product(struct assembler *as, struct float_operands factors,
                                 struct operand unsettled) {
    struct operand other_doubt = TEMPORARY(0), is_exact = TEMPORARY(0), borrow = TEMPORARY(2);
    X86(VPAND, DOUBT, DOUBT, HAS_FACTORS);
    X86(VPCMPEQD, other_doubt, IN_RANGE, ZERO);
    X86(VPSLLD, TEMPORARY(1), factors.left, immediate(16));
    X86(VPOR, other_doubt, other_doubt, TEMPORARY(1));
    X86(VPMINUD, other_doubt, other_doubt, DOUBT);
    X86(VPTEST, other_doubt, other_doubt);
    X86(JNZ, unsettled);

    X86(VMOVAPS, is_exact, RESULT);
    X86(VFMSUB231PS, is_exact, factors.left, factors.right);
    X86(VPCMPEQD, is_exact, is_exact, ZERO);
    emit_falling_short(as, borrow, factors.right);
    X86(VPMINUD, borrow, borrow, DOUBT);
    X86(VPSRLD, is_exact, is_exact, immediate(31));
    X86(VPMINUD, borrow, borrow, is_exact);
    X86(VPSUBD, RESULT, RESULT, borrow);
}

void emit_copy_doubt(struct assembler *as) {
    emit_range(as, TRUST, RESULT, 2, 2);
    emit_doubt_unless_zero(as, RESULT);
}

#define DIFFERENCE TEMPORARY(0)
#define LARGER TEMPORARY(1)
#define SMALLER TEMPORARY(2)

/* Sorts two operands by exponent. For the console it also clears what lies below the guard bit of the
 * smaller. That mask is made eight bits too high, so that it is shifted out altogether once nothing of the
 * significand is left. */
static void emit_alignment(struct assembler *as, enum float_mode mode, struct float_operands terms) {
    X86(VPAND, DIFFERENCE, terms.right, EXPONENTS);
    X86(VPAND, LARGER, terms.left, EXPONENTS);
    X86(VPSUBD, DIFFERENCE, LARGER, DIFFERENCE);
    X86(VBLENDVPS, LARGER, terms.left, terms.right, DIFFERENCE);
    X86(VBLENDVPS, SMALLER, terms.right, terms.left, DIFFERENCE);
    if (mode != FLOATS_CONSOLE) return;
    X86(VPABSD, DIFFERENCE, DIFFERENCE);
    X86(VPSRLD, DIFFERENCE, DIFFERENCE, immediate(FLOAT_FRACTION_BITS));
    X86(VPSLLVD, DIFFERENCE, ALIGNMENT_MASK, DIFFERENCE);
    X86(VPSRAD, DIFFERENCE, DIFFERENCE, immediate(8));
    X86(VPAND, SMALLER, SMALLER, DIFFERENCE);
}

void emit_unchecked_sum(struct assembler *as, enum float_mode mode, struct float_operands terms) {
    emit_alignment(as, mode, terms);
    X86(VADDPS, RESULT, LARGER, SMALLER);
}

void emit_sum(struct assembler *as, enum float_mode mode, struct float_operands terms) {
    emit_unchecked_sum(as, mode, terms);
    emit_sum_range(as, LARGER);
    emit_doubt_unless_zero(as, LARGER);
}

/* A sign bit alone is no doubt. */
void emit_jump_if_in_doubt(struct assembler *as, unsigned lanes, struct operand label) {
    quadword mask;
    for (unsigned lane = 0; lane < COUNT_OF(mask.u32); lane++)
        mask.u32[lane] = bit(lanes, lane) ? FLOAT_MAX : 0;
    X86(VPTEST, DOUBT, constant(as, mask));
    X86(JNZ, label);
}

/* Floats are in the order of signed integers, except that two negative ones are the other way round. */
void emit_float_extreme(struct assembler *as, struct float_operands operands, bool is_maximum) {
    struct operand wanted = TEMPORARY(0), other = TEMPORARY(1), both_negative = TEMPORARY(2);
    X86(VPMAXSD, is_maximum ? wanted : other, operands.left, operands.right);
    X86(VPMINSD, is_maximum ? other : wanted, operands.left, operands.right);
    X86(VPAND, both_negative, operands.left, operands.right);
    X86(VBLENDVPS, RESULT, wanted, other, both_negative);
}

/* The host gives the least integer for whatever does not fit. For a positive float, that is inverted. */
void emit_float_to_fixed(struct assembler *as, struct operand value, unsigned fraction_bits) {
    if (fraction_bits) X86(VMULPS, RESULT, value, splat(as, FLOAT_ONE + EXPONENT(fraction_bits)));
    X86(VCVTTPS2DQ, RESULT, fraction_bits ? RESULT : value);
    X86(VPANDN, TEMPORARY(0), value, RESULT);
    X86(VPSRAD, TEMPORARY(0), TEMPORARY(0), immediate(31));
    X86(VPXOR, RESULT, RESULT, TEMPORARY(0));
}
