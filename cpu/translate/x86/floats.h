/* The console's float arithmetic as host code.
 *
 * Ordinary numbers and zeros are computed in line. Each operation also sets bits in `DOUBT` for the lanes
 * where its result may be wrong or may raise a flag, and its caller leaves those to the interpreter. */
#pragma once

#include <pmmintrin.h>

#include "cpu/float/float.h"
#include "cpu/translate/x86/assembler.h"

/* MXCSR while translated code runs: round toward zero, flush denormals in and out, and mask every exception.
 */
enum { TRUNCATING_MODE = _MM_ROUND_TOWARD_ZERO | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON | _MM_MASK_MASK };

/* An operation leaves its operands alone, and may change registers 2 to 7. The first two registers are
 * also those in which a C function takes vectors. */
#define LEFT xmm(0)
#define RIGHT xmm(1)
#define RESULT xmm(2)
#define DOUBT xmm(3)
#define TEMPORARY(number) xmm(4 + (number))

/* A value for a float's exponent field. */
#define EXPONENT(value) ((u32)(value) << FLOAT_FRACTION_BITS)

enum arithmetic_step { MULTIPLIES = 1, ADDS = 2, NEGATES = 4 };

/* Jumps if any of `lanes`, a bit for each, is in doubt. */
void emit_jump_if_in_doubt(struct assembler *as, unsigned lanes, struct operand label);

/* Registers 8 to 11 are the caller's. ACC is stored only on the way out to C. It and registers 12 to 14 must
 * be as `emit_float_registers` leaves them. */
enum { FIRST_FREE_VECTOR = 8, FREE_VECTOR_COUNT = 4 };
#define ACCUMULATOR xmm(15)
void emit_float_registers(struct assembler *as, struct operand accumulator);
/* The same for code that has no use for ACC. */
void emit_float_constants(struct assembler *as);

/* Two registers, neither of which is DOUBT or a temporary. */
struct float_operands {
    struct operand left, right;
};

/* RESULT = left * right, and the zero flag is set unless any of `lanes` is in doubt. A product that is not
 * can be added to ACC with no further check. */
void emit_product(struct assembler *as, enum float_mode mode, struct float_operands factors, unsigned lanes);
/* After that has found a doubt, under FLOATS_CONSOLE: settles the carry that is lost from a round left
 * factor, such as a colour or 1. For any other doubt it jumps, with the factors as they were. */
void emit_settling_round_product(struct assembler *as, struct float_operands factors,
                                 struct operand unsettled);
/* RESULT = left + right */
void emit_sum(struct assembler *as, enum float_mode mode, struct float_operands terms);
/* The same, leaving DOUBT alone. */
void emit_unchecked_sum(struct assembler *as, enum float_mode mode, struct float_operands terms);
/* Doubts a RESULT that was only copied: multiplied by one, or added to zero. */
void emit_copy_doubt(struct assembler *as);

/* RESULT = the greater or the lesser operand */
void emit_float_extreme(struct assembler *as, struct float_operands operands, bool is_maximum);
/* RESULT = `value` in fixed point */
void emit_float_to_fixed(struct assembler *as, struct operand value, unsigned fraction_bits);
