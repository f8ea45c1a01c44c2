#include "cpu/r5900/multiply.h"

#include "cpu/r5900/cpu.h"

#define DEFINE_TWIN_HANDLERS(name, work) DEFINE_HANDLER(name) DEFINE_HANDLER(name##1)
SCALAR_MULTIPLY_OPERATIONS(DEFINE_TWIN_HANDLERS)

/* Runs `work` for each of `count` lanes `i`, with sources `s` and `t` and result `d`. */
#define PARALLEL(name, count, work) \
    HANDLER(r5900_##name) { \
        __attribute__((unused)) const quadword s = get_quadword(cpu, op->rs), t = get_quadword(cpu, op->rt); \
        quadword d = {0}; \
        for (unsigned i = 0; i < (count); i++) work; \
        set_quadword(cpu, op->rd, d); \
        GO_ON(); \
    }

/* HI and LO as eight words: two of LO, two of HI, then the same for the upper halves. */
ALWAYS_INLINE u32 *accumulator_word(struct mips *cpu, unsigned lane) {
    return &(lane & 2 ? &cpu->hi : &cpu->lo)->u32[lane / 4 * 2 + lane % 2];
}

#define WORD(lane) (*accumulator_word(cpu, lane))

PARALLEL(pmfhi, 1, d = cpu->hi)
PARALLEL(pmflo, 1, d = cpu->lo)
PARALLEL(pmthi, 1, cpu->hi = s)
PARALLEL(pmtlo, 1, cpu->lo = s)
PARALLEL(pmthl_lw, 4, WORD(2 * i) = s.u32[i])
PARALLEL(pmfhl_lw, 4, d.u32[i] = WORD(2 * i))
PARALLEL(pmfhl_uw, 4, d.u32[i] = WORD(2 * i + 1))
PARALLEL(pmfhl_slw, 2, d.s64[i] = CLAMP((s64)accumulator(cpu, i), INT32_MIN, INT32_MAX))
PARALLEL(pmfhl_lh, 8, d.u16[i] = (u16)WORD(i))
PARALLEL(pmfhl_sh, 8, d.s16[i] = (s16)CLAMP((s32)WORD(i), INT16_MIN, INT16_MAX))

#define SIGNED_PRODUCT product_signed(s.u64[i], t.u64[i])
#define UNSIGNED_PRODUCT product_unsigned(s.u64[i], t.u64[i])

PARALLEL(pmultw, 2, d.u64[i] = set_product(cpu, i, SIGNED_PRODUCT))
PARALLEL(pmultuw, 2, d.u64[i] = set_product(cpu, i, UNSIGNED_PRODUCT))
PARALLEL(pmaddw, 2, d.u64[i] = set_product(cpu, i, accumulator(cpu, i) + SIGNED_PRODUCT))
PARALLEL(pmadduw, 2, d.u64[i] = set_product(cpu, i, accumulator(cpu, i) + UNSIGNED_PRODUCT))
PARALLEL(pmsubw, 2, d.u64[i] = set_product(cpu, i, accumulator(cpu, i) - SIGNED_PRODUCT))
PARALLEL(pdivw, 2, set_division(cpu, i, divide_signed(s.s32[2 * i], t.s32[2 * i])))
PARALLEL(pdivuw, 2, set_division(cpu, i, divide_unsigned(s.u32[2 * i], t.u32[2 * i])))

#define EVEN_PRODUCT ((u32)(s.s16[2 * i] * t.s16[2 * i]))
#define ODD_PRODUCT ((u32)(s.s16[2 * i + 1] * t.s16[2 * i + 1]))
/* The result register takes the even words. */
#define HALFWORD_PRODUCTS(name, even, odd) \
    PARALLEL(name, 4, (d.u32[i] = WORD(2 * i) = (even), WORD(2 * i + 1) = (odd)))

HALFWORD_PRODUCTS(pmulth, EVEN_PRODUCT, ODD_PRODUCT)
HALFWORD_PRODUCTS(pmaddh, WORD(2 * i) + EVEN_PRODUCT, WORD(2 * i + 1) + ODD_PRODUCT)
HALFWORD_PRODUCTS(pmsubh, WORD(2 * i) - EVEN_PRODUCT, WORD(2 * i + 1) - ODD_PRODUCT)
/* Measured: these two leave their first product in the odd words. */
HALFWORD_PRODUCTS(phmadh, ODD_PRODUCT + EVEN_PRODUCT, ODD_PRODUCT)
HALFWORD_PRODUCTS(phmsbh, ODD_PRODUCT - EVEN_PRODUCT, ~ODD_PRODUCT)

ALWAYS_INLINE void divide_word(struct mips *cpu, unsigned lane, s32 dividend, s16 divisor) {
    struct division division = divide_signed(dividend, divisor);
    cpu->lo.u32[lane] = division.quotient;
    cpu->hi.u32[lane] = division.remainder;
}

PARALLEL(pdivbw, 4, divide_word(cpu, i, s.s32[i], t.s16[0]))
