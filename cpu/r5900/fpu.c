/* COP1. The arithmetic is cpu/float's; this is its registers and flags. */
#include "cpu/r5900/access.h"

enum {
    FPU_REVISION = 0x2e30,
    CONTROL_STICKY_SHIFT = 3,
    CONTROL_WRITABLE = 0x0083c078,
    CONTROL_ALWAYS_SET = 0x01000001,
    FIRST_CONTROL_ALIAS = 16, /* measured: registers below this read as FCR0, and the rest as FCR31 */

    DIVIDER_FLAGS = FLOAT_DIVIDE_BY_ZERO | FLOAT_INVALID,
};

#define FPU (r5900_of(cpu)->fpu)
#define FD FPU.registers[op->rd]
#define FS FPU.registers[op->rs]
#define FT FPU.registers[op->rt]
#define MODE (cpu->core.host->settings.floats)

void r5900_write_fpu_control(struct fpu *fpu, u32 value) {
    fpu->control = (value & CONTROL_WRITABLE) | CONTROL_ALWAYS_SET;
}

/* An instruction replaces the cause flags of its own kind, and leaves the others. */
ALWAYS_INLINE struct float_result flagged(struct mips *cpu, u32 kind, struct float_result result) {
    u32 raised = result.flags & kind;
    u32 sticky = raised | (result.flags & FLOAT_PRODUCT_UNDERFLOW ? FLOAT_UNDERFLOW : 0);
    FPU.control = (FPU.control & ~(kind << FPU_CAUSE_SHIFT)) | raised << FPU_CAUSE_SHIFT |
                  sticky << CONTROL_STICKY_SHIFT;
    return result;
}

ALWAYS_INLINE struct float_result exact(u32 value) {
    return (struct float_result){value, 0};
}

#define OPERATION(name, work) \
    static HANDLER(name) { \
        work; \
        GO_ON(); \
    }
#define COMPUTE(name, kind, result) OPERATION(name, FD = flagged(cpu, kind, result).value)
#define ACCUMULATE(name, result) OPERATION(name, FPU.accumulator = flagged(cpu, FPU_RANGE_FLAGS, result))
#define COMPARE(name, holds) \
    OPERATION(name, FPU.control = (FPU.control & ~(u32)FPU_CONDITION) | ((holds) ? FPU_CONDITION : 0))

COMPUTE(add_s, FPU_RANGE_FLAGS, float_add(MODE, FS, FT))
ACCUMULATE(adda_s, float_add(MODE, FS, FT))
COMPUTE(sub_s, FPU_RANGE_FLAGS, float_subtract(MODE, FS, FT))
ACCUMULATE(suba_s, float_subtract(MODE, FS, FT))
COMPUTE(mul_s, FPU_RANGE_FLAGS, float_multiply(MODE, FS, FT))
ACCUMULATE(mula_s, float_multiply(MODE, FS, FT))
COMPUTE(madd_s, FPU_RANGE_FLAGS, float_multiply_add(MODE, FPU.accumulator, FS, FT))
ACCUMULATE(madda_s, float_multiply_add(MODE, FPU.accumulator, FS, FT))
COMPUTE(msub_s, FPU_RANGE_FLAGS, float_multiply_subtract(MODE, FPU.accumulator, FS, FT))
ACCUMULATE(msuba_s, float_multiply_subtract(MODE, FPU.accumulator, FS, FT))
COMPUTE(div_s, DIVIDER_FLAGS, float_divide(MODE, FS, FT))
COMPUTE(sqrt_s, DIVIDER_FLAGS, float_sqrt(MODE, FT))
COMPUTE(rsqrt_s, DIVIDER_FLAGS, float_rsqrt(MODE, FS, FT))
COMPUTE(abs_s, FPU_RANGE_FLAGS, exact(FS & ~FLOAT_SIGN))
COMPUTE(neg_s, FPU_RANGE_FLAGS, exact(FS ^ FLOAT_SIGN))
COMPUTE(max_s, FPU_RANGE_FLAGS, exact(float_max(FS, FT)))
COMPUTE(min_s, FPU_RANGE_FLAGS, exact(float_min(FS, FT)))
OPERATION(mov_s, FD = FS)
OPERATION(cvt_w_s, FD = (u32)float_to_fixed(FS, 0))
OPERATION(cvt_s_w, FD = float_from_fixed((s32)FS, 0))
COMPARE(c_f_s, false)
COMPARE(c_eq_s, float_compare(FS, FT) == 0)
COMPARE(c_lt_s, float_compare(FS, FT) < 0)
COMPARE(c_le_s, float_compare(FS, FT) <= 0)

OPERATION(mfc1, RD = extend_word(FS))
OPERATION(mtc1, FD = (u32)RT)
OPERATION(cfc1, RD = field_rd(op->word) < FIRST_CONTROL_ALIAS ? FPU_REVISION : FPU.control)
OPERATION(ctc1, if (field_rd(op->word) == 31) r5900_write_fpu_control(&FPU, (u32)RT))
OPERATION(fetch_condition, cpu->gpr[SLOT_CONDITION] = FPU.control & FPU_CONDITION)

MASKED_LOAD(extern, r5900_lwc1, 4, UINT32_MAX, FD = load_u32(bytes))

HANDLER(r5900_swc1) {
    store_value(cpu, op, counters, effective_address(cpu, op), 4, (quadword){.u64 = {FT, 0}});
}

#define ROW(name, operands, handler, cost) \
    { name, operands, handler, cost, .needs = MODE_COP1 }

static const struct instruction single[64] = {
    [0x00] = ROW("add.s", "X,y,z", add_s, COST_FLOAT),
    [0x01] = ROW("sub.s", "X,y,z", sub_s, COST_FLOAT),
    [0x02] = ROW("mul.s", "X,y,z", mul_s, COST_FLOAT),
    [0x03] = ROW("div.s", "X,y,z", div_s, COST_FLOAT_DIVIDE),
    [0x04] = ROW("sqrt.s", "X,z", sqrt_s, COST_FLOAT_DIVIDE),
    [0x05] = ROW("abs.s", "X,y", abs_s, COST_FLOAT),
    [0x06] = ROW("mov.s", "X,y", mov_s, COST_FLOAT),
    [0x07] = ROW("neg.s", "X,y", neg_s, COST_FLOAT),
    [0x16] = ROW("rsqrt.s", "X,y,z", rsqrt_s, COST_FLOAT_RSQRT),
    [0x18] = ROW("adda.s", "y,z;E", adda_s, COST_FLOAT_ACCUMULATE),
    [0x19] = ROW("suba.s", "y,z;E", suba_s, COST_FLOAT_ACCUMULATE),
    [0x1a] = ROW("mula.s", "y,z;E", mula_s, COST_FLOAT_ACCUMULATE),
    [0x1c] = ROW("madd.s", "X,y,z;e", madd_s, COST_FLOAT),
    [0x1d] = ROW("msub.s", "X,y,z;e", msub_s, COST_FLOAT),
    [0x1e] = ROW("madda.s", "y,z;eE", madda_s, COST_FLOAT_ACCUMULATE),
    [0x1f] = ROW("msuba.s", "y,z;eE", msuba_s, COST_FLOAT_ACCUMULATE),
    [0x24] = ROW("cvt.w.s", "X,y", cvt_w_s, COST_FLOAT),
    [0x28] = ROW("max.s", "X,y,z", max_s, COST_FLOAT),
    [0x29] = ROW("min.s", "X,y,z", min_s, COST_FLOAT),
    [0x30] = ROW("c.f.s", "y,z;F", c_f_s, COST_FLOAT_COMPARE),
    [0x32] = ROW("c.eq.s", "y,z;F", c_eq_s, COST_FLOAT_COMPARE),
    [0x34] = ROW("c.lt.s", "y,z;F", c_lt_s, COST_FLOAT_COMPARE),
    [0x36] = ROW("c.le.s", "y,z;F", c_le_s, COST_FLOAT_COMPARE),
};

static const struct instruction fixed[64] = {[0x20] = ROW("cvt.s.w", "X,y", cvt_s_w, COST_FLOAT)};

/* Measured: of a run of plain FPU branches the last is followed, unlike with any other kind. */
static const struct instruction branches[32] =
    CONDITION_BRANCHES("bc1f", "bc1t", "bc1fl", "bc1tl", "b;f", fetch_condition, SUPERSEDES, MODE_COP1);

const struct instruction r5900_cop1[32] = {
    [0x00] = ROW("mfc1", "T,y", mfc1, COST_FROM_COPROCESSOR),
    [0x02] = ROW("cfc1", "T,c", cfc1, COST_FLOAT_CONTROL),
    [0x04] = {"mtc1", "t,Y", mtc1, COST_COPROCESSOR, READS_WORDS, .needs = MODE_COP1},
    [0x06] = {"ctc1", "t,c", ctc1, COST_FLOAT_CONTROL, READS_WORDS, .needs = MODE_COP1},
    [0x08] = CHOOSE(branches, 16, 5),
    [0x10] = CHOOSE(single, 0, 6),
    [0x14] = CHOOSE(fixed, 0, 6),
};
