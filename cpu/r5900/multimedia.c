/* The MMI opcode map, and its 128-bit instructions that leave HI and LO alone. */
#include "cpu/r5900/cpu.h"
#include "cpu/r5900/multiply.h"

/* Sets each lane `i` of the result, seen as `type`, from the sources `s` and `t`. */
#define LANES(name, type, value) \
    static HANDLER(name) { \
        __attribute__((unused)) const quadword s = get_quadword(cpu, op->rs), t = get_quadword(cpu, op->rt); \
        quadword d; \
        _Pragma("GCC unroll 16") for (unsigned i = 0; i < COUNT_OF(d.type); i++) d.type[i] = (type)(value); \
        set_quadword(cpu, op->rd, d); \
        GO_ON(); \
    }

/* The same, where lane `i` depends only on `a` and `b`: that lane of each source, widened. */
#define EACH(name, type, value) \
    LANES(name, type, ({ \
              __attribute__((unused)) const s64 a = (s64)s.type[i], b = (s64)t.type[i]; \
              value; \
          }))

/* Add and subtract, wrapping round. */
EACH(paddb, u8, a + b)
EACH(paddh, u16, a + b)
EACH(paddw, u32, a + b)
EACH(psubb, u8, a - b)
EACH(psubh, u16, a - b)
EACH(psubw, u32, a - b)

/* With signed saturation. */
EACH(paddsb, s8, CLAMP(a + b, INT8_MIN, INT8_MAX))
EACH(paddsh, s16, CLAMP(a + b, INT16_MIN, INT16_MAX))
EACH(paddsw, s32, CLAMP(a + b, INT32_MIN, INT32_MAX))
EACH(psubsb, s8, CLAMP(a - b, INT8_MIN, INT8_MAX))
EACH(psubsh, s16, CLAMP(a - b, INT16_MIN, INT16_MAX))
EACH(psubsw, s32, CLAMP(a - b, INT32_MIN, INT32_MAX))

/* With unsigned saturation. */
EACH(paddub, u8, MIN(a + b, UINT8_MAX))
EACH(padduh, u16, MIN(a + b, UINT16_MAX))
EACH(padduw, u32, MIN(a + b, UINT32_MAX))
EACH(psubub, u8, MAX(a - b, 0))
EACH(psubuh, u16, MAX(a - b, 0))
EACH(psubuw, u32, MAX(a - b, 0))

/* Compare, giving all ones for true. */
EACH(pcgtb, s8, a > b ? -1 : 0)
EACH(pcgth, s16, a > b ? -1 : 0)
EACH(pcgtw, s32, a > b ? -1 : 0)
EACH(pceqb, s8, a == b ? -1 : 0)
EACH(pceqh, s16, a == b ? -1 : 0)
EACH(pceqw, s32, a == b ? -1 : 0)

/* Extend: interleave the lower or the upper halves of the sources. */
LANES(pextlb, u8, (i % 2 ? s : t).u8[i / 2])
LANES(pextlh, u16, (i % 2 ? s : t).u16[i / 2])
LANES(pextlw, u32, (i % 2 ? s : t).u32[i / 2])
LANES(pextub, u8, (i % 2 ? s : t).u8[i / 2 + 8])
LANES(pextuh, u16, (i % 2 ? s : t).u16[i / 2 + 4])
LANES(pextuw, u32, (i % 2 ? s : t).u32[i / 2 + 2])

/* Pack: the even lanes of rt, and then those of rs. */
LANES(ppacb, u8, (i < 8 ? t : s).u8[2 * i % 16])
LANES(ppach, u16, (i < 4 ? t : s).u16[2 * i % 8])
LANES(ppacw, u32, (i < 2 ? t : s).u32[2 * i % 4])

EACH(pmaxh, s16, MAX(a, b))
EACH(pmaxw, s32, MAX(a, b))
EACH(pminh, s16, MIN(a, b))
EACH(pminw, s32, MIN(a, b))
EACH(pabsh, s16, MIN(b < 0 ? -b : b, INT16_MAX))
EACH(pabsw, s32, MIN(b < 0 ? -b : b, INT32_MAX))

EACH(psllh, u16, b << SHIFT % 16)
EACH(psllw, u32, b << SHIFT % 32)
EACH(psrlh, u16, b >> SHIFT % 16)
EACH(psrlw, u32, b >> SHIFT % 32)
EACH(psrah, s16, b >> SHIFT % 16)
EACH(psraw, s32, b >> SHIFT % 32)

LANES(padsbh, u16, i < 4 ? s.u16[i] - t.u16[i] : s.u16[i] + t.u16[i])
LANES(pand, u64, s.u64[i] & t.u64[i])
LANES(por, u64, s.u64[i] | t.u64[i])
LANES(pxor, u64, s.u64[i] ^ t.u64[i])
LANES(pnor, u64, ~(s.u64[i] | t.u64[i]))
LANES(psllvw, u64, extend_word(t.u32[2 * i] << s.u32[2 * i] % 32))
LANES(psrlvw, u64, extend_word(t.u32[2 * i] >> s.u32[2 * i] % 32))
LANES(psravw, s64, t.s32[2 * i] >> s.u32[2 * i] % 32)

/* Between 1:5:5:5 and 8:8:8:8 colours. */
EACH(pext5, u32, bits(b, 0, 5) << 3 | bits(b, 5, 5) << 11 | bits(b, 10, 5) << 19 | bits(b, 15, 1) << 31)
EACH(ppac5, u32, bits(b, 3, 5) | bits(b, 11, 5) << 5 | bits(b, 19, 5) << 10 | bits(b, 31, 1) << 15)

/* Where lane `i` of each group of four comes from. */
#define FROM(a, b, c, d) (i / 4 * 4 + (i % 4 == 0 ? (a) : i % 4 == 1 ? (b) : i % 4 == 2 ? (c) : (d)))

LANES(pexeh, u16, t.u16[FROM(2, 1, 0, 3)])
LANES(pexch, u16, t.u16[FROM(0, 2, 1, 3)])
LANES(prevh, u16, t.u16[FROM(3, 2, 1, 0)])
LANES(pcpyh, u16, t.u16[i / 4 * 4])
LANES(pexew, u32, t.u32[FROM(2, 1, 0, 3)])
LANES(pexcw, u32, t.u32[FROM(0, 2, 1, 3)])
LANES(prot3w, u32, t.u32[FROM(1, 2, 0, 3)])
LANES(pinth, u16, i % 2 ? s.u16[4 + i / 2] : t.u16[i / 2])
LANES(pinteh, u16, (i % 2 ? s : t).u16[i & ~1u])
LANES(pcpyld, u64, (i ? s : t).u64[0])
LANES(pcpyud, u64, (i ? t : s).u64[1])

static HANDLER(qfsrv) {
    u64 joined[4] = {RT, r5900_of(cpu)->upper[op->rt], RS, r5900_of(cpu)->upper[op->rs]};
    const u8 *from = (const u8 *)joined + r5900_of(cpu)->shift_amount;
    set_quadword(cpu, op->rd, (quadword){.u64 = {load_u64(from), load_u64(from + 8)}});
    GO_ON();
}

static HANDLER(plzcw) {
    RD = (u64)__builtin_clrsb((s32)(RS >> 32)) << 32 | (u64)__builtin_clrsb((s32)RS);
    GO_ON();
}

#define BINARY(name) \
    { #name, "D,s,t", name, COST_PARALLEL, KEEPS_HALVES }
#define MIX(name, flags) \
    { #name, "D,s,t", name, COST_PARALLEL, flags }
#define OF_LOW(name) MIX(name, READS_LOW_HALVES)
#define OF_HIGH(name) MIX(name, READS_HIGH_HALVES)
#define DIFFERENCE(name) \
    { #name, "D,s,t", name, COST_PARALLEL, KEEPS_HALVES | CANCELS }
#define UNARY(name) \
    { #name, "D,t", name, COST_PARALLEL, KEEPS_HALVES }
#define SHUFFLE(name) \
    { #name, "D,t", name, COST_PARALLEL }
#define SHIFT_BY(name, amount) \
    { #name, "D,t," amount, name, COST_PARALLEL, KEEPS_HALVES }
#define PRODUCT(name, handler) \
    { name, "D,s,t;HG", handler, COST_PARALLEL_MULTIPLY }
#define SUM(name, handler) \
    { name, "D,s,t;HG", handler, COST_PARALLEL_MULTIPLY, ACCUMULATES }
#define QUOTIENT(name, handler) \
    { name, "s,t;HG", handler, COST_PARALLEL_DIVIDE }
#define FROM_HI_LO(name, handler, flags) \
    { name, "D;hg", handler, COST_PARALLEL, flags }
#define TO_HI_LO(name, handler, flags) \
    { name, "s;HG", handler, COST_PARALLEL_TO_SPECIAL, flags }
/* Compilers use MADD for a 32-bit sum without setting HI. What HI held reaches nothing but HI, so it counts
 * as left there until something else reads or overwrites it. */
#define SUMS_IN_LO (ACCUMULATES | ONLY_LO)

/* clang-format off */
static const struct instruction group_0[32] = {
    [0x00] = BINARY(paddw),  DIFFERENCE(psubw), BINARY(pcgtw),  BINARY(pmaxw),
    [0x04] = BINARY(paddh),  BINARY(psubh),  BINARY(pcgth),  BINARY(pmaxh),
    [0x08] = BINARY(paddb),  BINARY(psubb),  BINARY(pcgtb),
    [0x10] = BINARY(paddsw), BINARY(psubsw), OF_LOW(pextlw), MIX(ppacw, 0),
    [0x14] = BINARY(paddsh), BINARY(psubsh), OF_LOW(pextlh), MIX(ppach, 0),
    [0x18] = BINARY(paddsb), BINARY(psubsb), OF_LOW(pextlb), MIX(ppacb, 0),
    [0x1e] = UNARY(pext5),   UNARY(ppac5),
};

static const struct instruction group_1[32] = {
    [0x01] = UNARY(pabsw),   BINARY(pceqw),  BINARY(pminw),
    [0x04] = BINARY(padsbh), UNARY(pabsh),   BINARY(pceqh),  BINARY(pminh),
    [0x0a] = BINARY(pceqb),
    [0x10] = BINARY(padduw), BINARY(psubuw), OF_HIGH(pextuw),
    [0x14] = BINARY(padduh), BINARY(psubuh), OF_HIGH(pextuh),
    [0x18] = BINARY(paddub), BINARY(psubub), OF_HIGH(pextub), {"qfsrv", "D,s,t;m", qfsrv, COST_PARALLEL},
};

static const struct instruction group_2[32] = {
    [0x00] = SUM("pmaddw", r5900_pmaddw),
    [0x02] = SHIFT_BY(psllvw, "s"), SHIFT_BY(psrlvw, "s"), SUM("pmsubw", r5900_pmsubw),
    [0x08] = FROM_HI_LO("pmfhi", r5900_pmfhi, ONLY_HI), FROM_HI_LO("pmflo", r5900_pmflo, ONLY_LO),
    [0x0a] = MIX(pinth, 0),
    [0x0c] = PRODUCT("pmultw", r5900_pmultw), QUOTIENT("pdivw", r5900_pdivw),
    [0x0e] = MIX(pcpyld, READS_LOW_HALVES | JOINS_HALVES),
    [0x10] = SUM("pmaddh", r5900_pmaddh), PRODUCT("phmadh", r5900_phmadh),
    [0x12] = BINARY(pand),    DIFFERENCE(pxor),
    [0x14] = SUM("pmsubh", r5900_pmsubh), PRODUCT("phmsbh", r5900_phmsbh),
    [0x1a] = UNARY(pexeh),    UNARY(prevh),
    [0x1c] = PRODUCT("pmulth", r5900_pmulth), QUOTIENT("pdivbw", r5900_pdivbw),
    [0x1e] = SHUFFLE(pexew),    SHUFFLE(prot3w),
};

static const struct instruction group_3[32] = {
    [0x00] = SUM("pmadduw", r5900_pmadduw),
    [0x03] = SHIFT_BY(psravw, "s"),
    [0x08] = TO_HI_LO("pmthi", r5900_pmthi, ONLY_HI), TO_HI_LO("pmtlo", r5900_pmtlo, ONLY_LO),
    [0x0a] = BINARY(pinteh),
    [0x0c] = PRODUCT("pmultuw", r5900_pmultuw), QUOTIENT("pdivuw", r5900_pdivuw),
    [0x0e] = MIX(pcpyud, READS_HIGH_HALVES | JOINS_HALVES),
    [0x12] = BINARY(por),      BINARY(pnor),
    [0x1a] = UNARY(pexch),     UNARY(pcpyh),
    [0x1e] = SHUFFLE(pexcw),
};
/* clang-format on */

static const struct instruction from_hi_lo[32] = {
    FROM_HI_LO("pmfhl.lw", r5900_pmfhl_lw, 0),   FROM_HI_LO("pmfhl.uw", r5900_pmfhl_uw, 0),
    FROM_HI_LO("pmfhl.slw", r5900_pmfhl_slw, 0), FROM_HI_LO("pmfhl.lh", r5900_pmfhl_lh, 0),
    FROM_HI_LO("pmfhl.sh", r5900_pmfhl_sh, 0),
};

static const struct instruction to_hi_lo[32] = {TO_HI_LO("pmthl.lw", r5900_pmthl_lw, ACCUMULATES)};

const struct instruction r5900_multimedia[64] = {
    [0x00] = {"madd", "D,s,t;H", mips_madd, COST_MULTIPLY, SUMS_IN_LO},
    [0x01] = {"maddu", "D,s,t;H", mips_maddu, COST_MULTIPLY, SUMS_IN_LO},
    [0x04] = {"plzcw", "D,s", plzcw, COST_PARALLEL, READS_LOW_HALVES},
    [0x08] = CHOOSE(group_0, 6, 5),
    [0x09] = CHOOSE(group_2, 6, 5),
    [0x10] = {"mfhi1", "D;g", mips_mfhi1, COST_FROM_SPECIAL, ONLY_HI},
    [0x11] = {"mthi1", "s;G", mips_mthi1, COST_TO_SPECIAL, ONLY_HI},
    [0x12] = {"mflo1", "D;g", mips_mflo1, COST_FROM_SPECIAL, ONLY_LO},
    [0x13] = {"mtlo1", "s;G", mips_mtlo1, COST_TO_SPECIAL, ONLY_LO},
    [0x18] = {"mult1", "D,s,t;G", mips_mult1, COST_MULTIPLY_1},
    [0x19] = {"multu1", "D,s,t;G", mips_multu1, COST_MULTIPLY_1},
    [0x1a] = {"div1", "s,t;G", mips_div1, COST_DIVIDE_1},
    [0x1b] = {"divu1", "s,t;G", mips_divu1, COST_DIVIDE_1},
    [0x20] = {"madd1", "D,s,t;G", mips_madd1, COST_MULTIPLY_1, SUMS_IN_LO},
    [0x21] = {"maddu1", "D,s,t;G", mips_maddu1, COST_MULTIPLY_1, SUMS_IN_LO},
    [0x28] = CHOOSE(group_1, 6, 5),
    [0x29] = CHOOSE(group_3, 6, 5),
    [0x30] = CHOOSE(from_hi_lo, 6, 5),
    [0x31] = CHOOSE(to_hi_lo, 6, 5),
    [0x34] = SHIFT_BY(psllh, "a"),
    [0x36] = SHIFT_BY(psrlh, "a"),
    [0x37] = SHIFT_BY(psrah, "a"),
    [0x3c] = SHIFT_BY(psllw, "a"),
    [0x3e] = SHIFT_BY(psrlw, "a"),
    [0x3f] = SHIFT_BY(psraw, "a"),
};
