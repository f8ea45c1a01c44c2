/* A vector unit's upper instructions as host code. cpu/vu/upper.c says what they mean. */
#include "cpu/float/vector.h"
#include "cpu/translate/vu/writer.h"

static struct float_operands emit_operands(struct vu_writer *writer, const struct vu_op *op) {
    struct operand left = vu_source(writer, LEFT, op->fs, op->fs_swizzle);
    return (struct float_operands){left, vu_source(writer, RIGHT, op->ft, op->ft_swizzle)};
}

static void emit_loading_operands(struct vu_writer *writer, const struct vu_op *op) {
    vu_emit_load(writer, LEFT, op->fs, op->fs_swizzle);
    vu_emit_load(writer, RIGHT, op->ft, op->ft_swizzle);
}

/* Makes EAX the newest flags, as `vu_write_flags` does for the first write of a cycle. ESI has the last. */
static void emit_flags_write(struct vu_writer *writer, struct operand flags) {
    struct assembler *as = writer->as;
    struct operand past = vu_emit_history(writer, part(flags, offsetof(struct vu_flags, history), 0));
    X86(MOV, part(past, offsetof(struct vu_past_write, before), 8), r64(RSI));
    X86(MOV, part(flags, offsetof(struct vu_flags, latest), 4), r32(RAX));
}

/* A result that is not in doubt has only Z and S flags, and adds no sticky one. */
static void emit_mac_flags(struct vu_writer *writer, unsigned lanes) {
    struct assembler *as = writer->as;
    X86(VPADDD, TEMPORARY(0), RESULT, RESULT);
    X86(VPCMPEQD, TEMPORARY(0), TEMPORARY(0), splat(as, 0));
    X86(VMOVMSKPS, r32(RCX), TEMPORARY(0));
    X86(VMOVMSKPS, r32(RAX), RESULT);
    X86(SHL, r32(RAX), immediate(MAC_SIGN));
    X86(OR, r32(RAX), r32(RCX));
    X86(AND, r32(RAX), immediate(lanes << MAC_SIGN | lanes << MAC_ZERO));
    X86(MOV, r32(RSI), VU(mac.latest));
    X86(MOV, r32(RCX), r32(RSI));
    X86(AND, r32(RCX), immediate(-(1 << MAC_BITS)));
    X86(OR, r32(RAX), r32(RCX));
    emit_flags_write(writer, VU(mac));
    vu_write_flags(writer->model, &writer->model->mac, writer->model->mac.latest); /* to note the cycle */
}

/* Leaves a RESULT to the interpreter if it would set a sticky flag that is still clear. */
static void emit_sticky_check(struct vu_writer *writer, unsigned lanes, struct operand fallback) {
    struct assembler *as = writer->as;
    unsigned sticky = vu_sticky_zero_and_sign(writer->model);
    if (!(sticky & STATUS_ZERO)) {
        X86(VPAND, TEMPORARY(0), RESULT, splat(as, EXPONENT(FLOAT_TOP_EXPONENT)));
        X86(VPCMPEQD, TEMPORARY(0), TEMPORARY(0), splat(as, 0));
        X86(VTESTPS, TEMPORARY(0), constant(as, vu_lane_masks[lanes]));
        X86(JNZ, fallback);
    }
    if (!(sticky & STATUS_SIGN)) {
        X86(VTESTPS, RESULT, constant(as, vu_lane_masks[lanes]));
        X86(JNZ, fallback);
    }
}

/* With the multiplier's lost carries. FLOAT_MAX marks a lane that only the interpreter can do. */
static VECTOR_CODE u32x4 multiply_thoroughly(u32x4 a, u32x4 b) {
    struct float_vector product = float_vector_multiply(FLOATS_CONSOLE, a, b, true);
    return vector_select(product.is_exact, product.values, (u32x4){0} + FLOAT_MAX);
}

/* RESULT = the sum or the difference. The right term may be negated by way of RESULT. */
static void emit_addition(struct vu_writer *writer, const struct vu_op *op, unsigned steps,
                          struct float_operands terms, struct operand fallback) {
    struct assembler *as = writer->as;
    if (steps & NEGATES) {
        X86(VPXOR, RESULT, terms.right, splat(as, FLOAT_SIGN));
        terms.right = RESULT;
    }
    emit_sum(as, writer->vu->floats, terms);
    emit_jump_if_in_doubt(as, op->lanes, fallback);
}

#define ACCUMULATION ((struct float_operands){ACCUMULATOR, RESULT})

/* RESULT = the product in C, which finds any lost carry, and then any addition. */
static void emit_thorough_multiplication(struct vu_writer *writer, const struct vu_op *op, unsigned steps,
                                         struct operand fallback) {
    struct assembler *as = writer->as;
    emit_loading_operands(writer, op);
    vu_emit_call(writer, (uintptr_t)multiply_thoroughly);
    vu_emit_reload(writer);
    X86(VMOVAPS, RESULT, xmm(0));
    X86(VPCMPEQD, DOUBT, RESULT, splat(as, FLOAT_MAX));
    emit_jump_if_in_doubt(as, op->lanes, fallback);
    if (!(steps & ADDS)) return;
    emit_sticky_check(writer, op->lanes, fallback);
    emit_addition(writer, op, steps, ACCUMULATION, fallback);
}

/* With any addition that follows it. Most doubts are over a lost carry, which its side path settles. */
static void emit_multiplication(struct vu_writer *writer, const struct vu_op *op, unsigned steps,
                                struct operand fallback) {
    struct assembler *as = writer->as;
    enum float_mode mode = writer->vu->floats;
    struct operand multiplied = new_label(as), done = new_label(as), in_doubt = fallback;
    struct float_operands factors = emit_operands(writer, op);
    if (mode == FLOATS_CONSOLE) {
        struct operand not_round = new_label(as);
        in_doubt = begin_side_path(as);
        emit_settling_round_product(as, factors, not_round);
        X86(JMP, multiplied);
        place_label(as, not_round);
        emit_thorough_multiplication(writer, op, steps, fallback);
        X86(JMP, done);
        end_rare_path(as);
    }

    emit_product(as, mode, factors, op->lanes);
    X86(JNZ, in_doubt);
    place_label(as, multiplied);
    if (steps & ADDS) {
        emit_sticky_check(writer, op->lanes, fallback);
        if (steps & NEGATES) X86(VPXOR, RESULT, RESULT, splat(as, FLOAT_SIGN));
        emit_unchecked_sum(as, mode, ACCUMULATION);
    }
    place_label(as, done);
}

/* Whether an operand is vf0's zero in every lane that counts. Programs add it to move a value. */
static bool is_zero(unsigned index, unsigned swizzle, unsigned lanes) {
    return index == 0 && (swizzle < LANE_W || (swizzle == SWIZZLE_NONE && !bit(lanes, LANE_W)));
}

/* Leaves the outcome in RESULT, or jumps to `fallback`. */
static void emit_calculation(struct vu_writer *writer, const struct vu_op *op, unsigned steps,
                             struct operand fallback) {
    struct assembler *as = writer->as;
    if (steps & MULTIPLIES) {
        bool is_times_one = op->ft == 0 && op->ft_swizzle == LANE_W;
        if (!is_times_one) return emit_multiplication(writer, op, steps, fallback);
        vu_emit_load(writer, RESULT, op->fs, op->fs_swizzle);
        if (steps & ADDS) {
            emit_sticky_check(writer, op->lanes, fallback);
            return emit_addition(writer, op, steps, ACCUMULATION, fallback);
        }
    } else {
        struct float_operands terms = emit_operands(writer, op);
        if (!is_zero(op->fs, op->fs_swizzle, op->lanes) && !is_zero(op->ft, op->ft_swizzle, op->lanes))
            return emit_addition(writer, op, steps, terms, fallback);
        ASSEMBLE(steps & NEGATES ? ZYDIS_MNEMONIC_VSUBPS : ZYDIS_MNEMONIC_VADDPS, RESULT, terms.left,
                 terms.right);
    }
    emit_copy_doubt(as);
    emit_jump_if_in_doubt(as, op->lanes, fallback);
}

/* An accumulator that has overflowed holds FLOAT_MAX, which puts any sum with it in doubt. */
static void emit_arithmetic(struct vu_writer *writer, const struct vu_op *op, unsigned steps) {
    struct assembler *as = writer->as;
    struct operand fallback = new_label(as);
    emit_calculation(writer, op, steps, fallback);
    emit_sticky_check(writer, op->lanes, fallback);

    if (op->fd == VF_ACC) {
        if (op->lanes == ALL_LANES) X86(VMOVAPS, ACCUMULATOR, RESULT);
        else X86(VBLENDPS, ACCUMULATOR, ACCUMULATOR, RESULT, immediate(op->lanes));
        bool has_read_accumulator = steps & MULTIPLIES && steps & ADDS;
        if (!has_read_accumulator) X86(AND, VU(acc_overflow), immediate(~op->lanes));
    } else {
        vu_emit_result(writer, op->fd, op->lanes, RESULT);
    }
    if (!op->mac_unread) emit_mac_flags(writer, op->lanes);
    vu_emit_fallback(writer, op, fallback);
}

static void emit_clip(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    struct operand outside = TEMPORARY(0), above = TEMPORARY(1), below = TEMPORARY(2);
    emit_loading_operands(writer, op);
    X86(VPAND, RIGHT, RIGHT, splat(as, FLOAT_MAX));
    X86(VPMAXSD, RIGHT, RIGHT, splat(as, (1 << FLOAT_FRACTION_BITS) - 1)); /* zero is never outside */
    X86(VPAND, outside, LEFT, splat(as, FLOAT_MAX));
    X86(VPCMPGTD, outside, outside, RIGHT);
    X86(VPANDN, above, LEFT, outside);
    X86(VPAND, below, LEFT, outside);

    /* The flags go +x, -x, +y, -y, +z, -z. */
    X86(VUNPCKLPS, outside, above, below);
    X86(VMOVMSKPS, r32(RCX), outside);
    X86(VUNPCKHPS, outside, above, below);
    X86(VMOVMSKPS, r32(RDX), outside);
    X86(AND, r32(RDX), immediate(3));
    X86(MOV, r32(RSI), VU(clip.latest));
    X86(LEA, r32(RAX), indexed(memory(8, RDX, 0), RSI, 4));
    X86(SHL, r32(RAX), immediate(4));
    X86(OR, r32(RAX), r32(RCX));
    X86(AND, r32(RAX), immediate(CLIP_MASK));
    emit_flags_write(writer, VU(clip));
}

/* For the instructions that set no flags, leaves the value in RESULT. False for any other. */
static bool emit_value(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    vu_handler *meaning = vu_meaning(op);
    if (meaning == vu_max || meaning == vu_min) {
        emit_float_extreme(as, emit_operands(writer, op), meaning == vu_max);
    } else if (meaning == vu_to_fixed) {
        emit_float_to_fixed(as, vu_source(writer, LEFT, op->fs, op->fs_swizzle), op->parameter);
    } else if (meaning == vu_from_fixed) {
        X86(VCVTDQ2PS, RESULT, vu_whole_vector(writer, op->fs));
        if (op->parameter)
            X86(VMULPS, RESULT, RESULT, splat(as, FLOAT_ONE - (op->parameter << FLOAT_FRACTION_BITS)));
    } else if (meaning == vu_abs || meaning == vu_move) {
        vu_emit_load(writer, RESULT, op->fs, op->fs_swizzle);
        if (meaning == vu_abs) X86(VPAND, RESULT, RESULT, splat(as, FLOAT_MAX));
    } else {
        return false;
    }
    return true;
}

bool vu_emit_upper(struct vu_writer *writer, const struct vu_op *op) {
    vu_handler *meaning = vu_meaning(op);
    if (meaning == vu_add) emit_arithmetic(writer, op, ADDS);
    else if (meaning == vu_subtract) emit_arithmetic(writer, op, ADDS | NEGATES);
    else if (meaning == vu_multiply) emit_arithmetic(writer, op, MULTIPLIES);
    else if (meaning == vu_multiply_add) emit_arithmetic(writer, op, MULTIPLIES | ADDS);
    else if (meaning == vu_multiply_subtract) emit_arithmetic(writer, op, MULTIPLIES | ADDS | NEGATES);
    else if (meaning == vu_clip) emit_clip(writer, op);
    else if (emit_value(writer, op)) vu_emit_result(writer, op->fd, op->lanes, RESULT);
    else return false;
    return true;
}
