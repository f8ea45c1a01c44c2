/* The FPU's common instructions as host code. cpu/r5900/fpu.c says what they mean. */
#include "cpu/translate/r5900/writer.h"

#define FD mips_float_register(writer->op->rd)
#define FS mips_float_register(writer->op->rs)
#define FT mips_float_register(writer->op->rt)

static void emit_operands(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    X86(VMOVD, LEFT, FS);
    X86(VMOVD, RIGHT, FT);
}

static void emit_clearing_range_flags(struct assembler *as) {
    X86(AND, EE(fpu.control), immediate(~(FPU_RANGE_FLAGS << FPU_CAUSE_SHIFT)));
}

/* Routines that blocks share, which keeps a large program's code small. Each takes LEFT and RIGHT, and sets
 * the zero flag if its RESULT can be trusted. */
static const void *write_routine(struct mips_writer *writer, unsigned steps) {
    struct assembler *as = writer->as;
    enum float_mode mode = writer->cpu->core.host->settings.floats;
    struct float_operands operands = {LEFT, RIGHT};
    struct operand done = new_label(as);
    emit_clearing_range_flags(as); /* as the handler will, if it comes to that */
    emit_float_constants(as);
    if (steps & MULTIPLIES) emit_product(as, mode, operands, 1);
    if (steps & MULTIPLIES && steps & ADDS) {
        X86(JNZ, done);
        X86(VMOVD, LEFT, EE(fpu.accumulator.value));
        X86(VMOVAPS, RIGHT, RESULT);
    }
    if (steps & NEGATES) X86(VPXOR, RIGHT, RIGHT, splat(as, FLOAT_SIGN));
    if (steps & ADDS) {
        emit_sum(as, mode, operands);
        X86(VPTEST, DOUBT, constant(as, (quadword){.u32 = {FLOAT_MAX}}));
    }
    place_label(as, done);
    X86(RET, {OPERAND_NONE});
    return assembler_finish(as);
}

bool mips_prepare_floats(struct mips_writer *writer) {
    for (unsigned steps = MULTIPLIES; steps < COUNT_OF(writer->routines.arithmetic); steps++)
        if (!(writer->routines.arithmetic[steps] = write_routine(writer, steps))) return false;
    return true;
}

/* An accumulator that has overflowed holds FLOAT_MAX, which puts any sum with it in doubt. */
static bool emit_arithmetic(struct mips_writer *writer) {
    enum { TO_ACCUMULATOR = 2 * NEGATES };
    static const struct {
        const char *mnemonic;
        unsigned steps;
    } rows[] = {
        {"add.s", ADDS},
        {"adda.s", ADDS | TO_ACCUMULATOR},
        {"sub.s", ADDS | NEGATES},
        {"suba.s", ADDS | NEGATES | TO_ACCUMULATOR},
        {"mul.s", MULTIPLIES},
        {"mula.s", MULTIPLIES | TO_ACCUMULATOR},
        {"madd.s", MULTIPLIES | ADDS},
        {"madda.s", MULTIPLIES | ADDS | TO_ACCUMULATOR},
        {"msub.s", MULTIPLIES | ADDS | NEGATES},
        {"msuba.s", MULTIPLIES | ADDS | NEGATES | TO_ACCUMULATOR},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;

    struct operand done = new_label(as), in_doubt = begin_rare_path(as);
    mips_emit_calling_handler(writer);
    X86(JMP, done);
    end_rare_path(as);

    emit_operands(writer);
    X86(CALL, finished_code(writer->routines.arithmetic[row->steps & ~TO_ACCUMULATOR]));
    X86(JNZ, in_doubt);
    X86(VMOVD, row->steps & TO_ACCUMULATOR ? EE(fpu.accumulator.value) : FD, RESULT);
    if (row->steps & TO_ACCUMULATOR) X86(MOV, EE(fpu.accumulator.flags), immediate(0));
    place_label(as, done);
    return true;
}

/* Turns a float into an integer of the same rank, with every zero at 0. */
static void emit_rank(struct assembler *as, struct operand value) {
    X86(VPAND, TEMPORARY(0), value, splat(as, FLOAT_MAX));
    X86(VPCMPGTD, TEMPORARY(1), TEMPORARY(0), splat(as, (1 << FLOAT_FRACTION_BITS) - 1));
    X86(VPAND, TEMPORARY(0), TEMPORARY(0), TEMPORARY(1));
    X86(VPSIGND, value, TEMPORARY(0), value);
}

static bool emit_comparison(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    bool is_equal = mips_op_is(writer, "c.eq.s"), is_less = mips_op_is(writer, "c.lt.s");
    if (!is_equal && !is_less && !mips_op_is(writer, "c.le.s")) return false;

    emit_operands(writer);
    emit_rank(as, LEFT);
    emit_rank(as, RIGHT);
    if (is_equal) X86(VPCMPEQD, RESULT, LEFT, RIGHT);
    else X86(VPCMPGTD, RESULT, is_less ? RIGHT : LEFT, is_less ? LEFT : RIGHT);
    X86(VMOVD, r32(RAX), RESULT);
    if (!is_equal && !is_less) X86(NOT, r32(RAX));
    X86(AND, r32(RAX), immediate(FPU_CONDITION));
    X86(MOV, r32(RCX), EE(fpu.control));
    X86(AND, r32(RCX), immediate(~FPU_CONDITION));
    X86(OR, r32(RAX), r32(RCX));
    X86(MOV, EE(fpu.control), r32(RAX));
    return true;
}

/* Those that leave a float in RESULT, and cannot be in doubt. */
static bool emit_value(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    if (mips_op_is(writer, "max.s") || mips_op_is(writer, "min.s")) {
        emit_operands(writer);
        emit_float_extreme(as, (struct float_operands){LEFT, RIGHT}, mips_op_is(writer, "max.s"));
        emit_clearing_range_flags(as);
    } else if (mips_op_is(writer, "abs.s") || mips_op_is(writer, "neg.s")) {
        X86(VMOVD, RESULT, FS);
        if (mips_op_is(writer, "abs.s")) X86(VPAND, RESULT, RESULT, splat(as, FLOAT_MAX));
        else X86(VPXOR, RESULT, RESULT, splat(as, FLOAT_SIGN));
        emit_clearing_range_flags(as);
    } else if (mips_op_is(writer, "cvt.w.s")) {
        X86(VMOVD, LEFT, FS);
        emit_float_to_fixed(as, LEFT, 0);
    } else if (mips_op_is(writer, "cvt.s.w")) {
        X86(VMOVD, RESULT, FS);
        X86(VCVTDQ2PS, RESULT, RESULT);
    } else if (mips_op_is(writer, "mov.s")) {
        X86(VMOVD, RESULT, FS);
    } else {
        return false;
    }
    X86(VMOVD, FD, RESULT);
    return true;
}

static bool emit_transfer(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    if (mips_op_is(writer, "mfc1")) {
        mips_emit_word_result(writer, FS);
    } else if (mips_op_is(writer, "mtc1")) {
        X86(MOV, FD, r32(mips_source(writer, writer->op->rt)));
    } else if (strncmp(writer->mnemonic, "bc1", 3) == 0) {
        /* This op only fetches the condition, for the branch that follows it. */
        mips_forget_copy(writer, SLOT_CONDITION);
        X86(MOV, r32(RAX), EE(fpu.control));
        X86(AND, r32(RAX), immediate(FPU_CONDITION));
        X86(MOV, mips_register(SLOT_CONDITION), r64(RAX));
    } else {
        return false;
    }
    return true;
}

bool mips_emit_float(struct mips_writer *writer) {
    return emit_arithmetic(writer) || emit_comparison(writer) || emit_value(writer) || emit_transfer(writer);
}
