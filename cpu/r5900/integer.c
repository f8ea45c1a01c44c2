/* The R5900's opcode map, and the integer instructions that it adds to the common ones. */
#include "cpu/r5900/access.h"
#include "cpu/r5900/multiply.h"

static HANDLER(dadd) {
    s64 sum;
    if (__builtin_add_overflow((s64)RS, (s64)RT, &sum))
        return mips_fail(cpu, op, counters, EXCEPTION_OVERFLOW);
    RD = (u64)sum;
    GO_ON();
}

static HANDLER(daddi) {
    s64 sum;
    if (__builtin_add_overflow((s64)RS, op->immediate, &sum))
        return mips_fail(cpu, op, counters, EXCEPTION_OVERFLOW);
    RD = (u64)sum;
    GO_ON();
}

static HANDLER(dsub) {
    s64 difference;
    if (__builtin_sub_overflow((s64)RS, (s64)RT, &difference))
        return mips_fail(cpu, op, counters, EXCEPTION_OVERFLOW);
    RD = (u64)difference;
    GO_ON();
}

/* A trap has either a second register or an immediate. The other is zero. */
#define TRAP(name, type, comparison) \
    static HANDLER(name) { \
        if ((type)RS comparison(type)(RT | IMMEDIATE)) return mips_fail(cpu, op, counters, EXCEPTION_TRAP); \
        GO_ON(); \
    }

TRAP(tge, s64, >=)
TRAP(tgeu, u64, >=)
TRAP(tlt, s64, <)
TRAP(tltu, u64, <)
TRAP(teq, u64, ==)
TRAP(tne, u64, !=)

static HANDLER(mfsa) {
    RD = r5900_of(cpu)->shift_amount;
    GO_ON();
}

static HANDLER(mtsa) {
    r5900_of(cpu)->shift_amount = RS & 15;
    GO_ON();
}

static HANDLER(mtsab) {
    r5900_of(cpu)->shift_amount = (RS ^ IMMEDIATE) & 15;
    GO_ON();
}

static HANDLER(mtsah) {
    r5900_of(cpu)->shift_amount = ((RS ^ IMMEDIATE) & 7) * 2;
    GO_ON();
}

static HANDLER(sync_pipeline) {
    GO_ON();
}

/* LWR leaves the upper half alone unless it loads the whole word. */
ALWAYS_INLINE u64 word_right(u64 old, u64 unit, u32 address) {
    u32 merged = (u32)merge_right(old, unit, address, 4);
    return address % 4 ? (old & ~(u64)UINT32_MAX) | merged : extend_word(merged);
}

ALIGNING_LOAD(static, lwl, 4, RD = extend_word(merge_left(RD, load_u32(bytes), address, 4)))
ALIGNING_LOAD(static, lwr, 4, RD = word_right(RD, load_u32(bytes), address))
ALIGNING_LOAD(static, ldl, 8, RD = merge_left(RD, load_u64(bytes), address, 8))
ALIGNING_LOAD(static, ldr, 8, RD = merge_right(RD, load_u64(bytes), address, 8))
ALIGNING_LOAD(static, lq, 16,
              set_quadword(cpu, op->rd, (quadword){.u64 = {load_u64(bytes), load_u64(bytes + 8)}}))

static HANDLER(sq) {
    store_quadword(cpu, op, counters, get_quadword(cpu, op->rt));
}

#define ALU(name, handler, operands, flags) \
    { name, operands, handler, COST_INTEGER, PURE | (flags) }
#define MOVE_IF(name, handler, flags) \
    { name, "D,s,t", handler, COST_CONDITIONAL_MOVE, PURE | MERGES | (flags) }
#define LIKELY_IF(name, operands, kind) \
    { name, operands, NULL, COST_BRANCH, LIKELY_BRANCH, .branch = (kind) }
#define LOAD(name, handler, size) \
    { name, "T,o", handler, COST_LOAD, LOADS, size }
#define LOAD_PART(name, part, size) \
    { #name, "T,o", name, COST_LOAD, LOADS | MERGES | (part), size }
#define STORE(name, handler, size) \
    { name, "t,o", handler, COST_STORE, STORES, size }

static const struct instruction synchronise[2] = {
    {"sync", "", r5900_sync, COST_SYSTEM},
    {"sync.p", "", sync_pipeline, COST_PIPELINE_SYNC},
};

static const struct instruction special[64] = {
    [0x0a] = MOVE_IF("movz", mips_movz, MOVES_IF_ZERO),
    [0x0b] = MOVE_IF("movn", mips_movn, 0),
    [0x0f] = CHOOSE(synchronise, 10, 1),
    [0x10] = {"mfhi", "D;h", mips_mfhi, COST_FROM_SPECIAL, ONLY_HI},
    [0x11] = {"mthi", "s;H", mips_mthi, COST_TO_SPECIAL, ONLY_HI},
    [0x12] = {"mflo", "D;h", mips_mflo, COST_FROM_SPECIAL, ONLY_LO},
    [0x13] = {"mtlo", "s;H", mips_mtlo, COST_TO_SPECIAL, ONLY_LO},
    [0x14] = ALU("dsllv", mips_dsllv, "D,t,s", 0),
    [0x16] = ALU("dsrlv", mips_dsrlv, "D,t,s", 0),
    [0x17] = ALU("dsrav", mips_dsrav, "D,t,s", 0),
    [0x18] = {"mult", "D,s,t;H", mips_mult, COST_MULTIPLY},
    [0x19] = {"multu", "D,s,t;H", mips_multu, COST_MULTIPLY},
    [0x1a] = {"div", "s,t;H", mips_div, COST_DIVIDE},
    [0x1b] = {"divu", "s,t;H", mips_divu, COST_DIVIDE},
    [0x28] = {"mfsa", "D;m", mfsa, COST_FROM_SPECIAL},
    [0x29] = {"mtsa", "s;M", mtsa, COST_TO_SPECIAL},
    [0x2c] = {"dadd", "D,s,t", dadd},
    [0x2d] = ALU("daddu", mips_daddu, "D,s,t", COPIES),
    [0x2e] = {"dsub", "D,s,t", dsub, COST_INTEGER, CANCELS},
    [0x2f] = ALU("dsubu", mips_dsubu, "D,s,t", CANCELS),
    [0x30] = {"tge", "s,t", tge},
    [0x31] = {"tgeu", "s,t", tgeu},
    [0x32] = {"tlt", "s,t", tlt},
    [0x33] = {"tltu", "s,t", tltu},
    [0x34] = {"teq", "s,t", teq},
    [0x36] = {"tne", "s,t", tne},
    [0x38] = ALU("dsll", mips_dsll, "D,t,a", SHIFTS_LEFT),
    [0x3a] = ALU("dsrl", mips_dsrl, "D,t,a", SHIFTS_RIGHT),
    [0x3b] = ALU("dsra", mips_dsra, "D,t,a", SHIFTS_SIGN),
    [0x3c] = {"dsll32", "D,t,a;+", mips_dsll, COST_INTEGER, PURE | READS_WORDS | SHIFTS_LEFT},
    [0x3e] = {"dsrl32", "D,t,a;+", mips_dsrl, COST_INTEGER, PURE | SHIFTS_RIGHT},
    [0x3f] = {"dsra32", "D,t,a;+", mips_dsra, COST_INTEGER, PURE | SHIFTS_SIGN},
};

static const struct instruction register_immediate[32] = {
    [0x02] = LIKELY_IF("bltzl", "s,b", BRANCH_NEGATIVE),
    [0x03] = LIKELY_IF("bgezl", "s,b", BRANCH_NOT_NEGATIVE),
    [0x08] = {"tgei", "s,i", tge},
    [0x09] = {"tgeiu", "s,i", tgeu},
    [0x0a] = {"tlti", "s,i", tlt},
    [0x0b] = {"tltiu", "s,i", tltu},
    [0x0c] = {"teqi", "s,i", teq},
    [0x0e] = {"tnei", "s,i", tne},
    [0x12] = LIKELY_IF("bltzall", "s,b;R", BRANCH_NEGATIVE),
    [0x13] = LIKELY_IF("bgezall", "s,b;R", BRANCH_NOT_NEGATIVE),
    [0x18] = {"mtsab", "s,i;M", mtsab, COST_SHIFT_AMOUNT, READS_WORDS},
    [0x19] = {"mtsah", "s,i;M", mtsah, COST_SHIFT_AMOUNT, READS_WORDS},
};

const struct instruction r5900_instructions[PRIMARY_OPCODES] = {
    [0x00] = CHOOSE(special, 0, 6),
    [0x01] = CHOOSE(register_immediate, 16, 5),
    [0x10] = CHOOSE(r5900_cop0, 21, 5),
    [0x11] = CHOOSE(r5900_cop1, 21, 5),
    [0x12] = CHOOSE(r5900_cop2, 21, 5),
    [0x14] = LIKELY_IF("beql", "s,t,b", BRANCH_EQUAL),
    [0x15] = LIKELY_IF("bnel", "s,t,b", BRANCH_UNEQUAL),
    [0x16] = LIKELY_IF("blezl", "s,b", BRANCH_NOT_POSITIVE),
    [0x17] = LIKELY_IF("bgtzl", "s,b", BRANCH_POSITIVE),
    [0x18] = {"daddi", "T,s,i", daddi, COST_INTEGER, ADDS_IMMEDIATE},
    [0x19] = ALU("daddiu", mips_daddiu, "T,s,i", ADDS_IMMEDIATE),
    [0x1a] = LOAD_PART(ldl, LEFT_PART, 8),
    [0x1b] = LOAD_PART(ldr, RIGHT_PART, 8),
    [0x1c] = CHOOSE(r5900_multimedia, 0, 6),
    [0x1e] = {"lq", "T,o", lq, COST_LOAD, LOADS, 16},
    [0x1f] = {"sq", "t,o", sq, COST_STORE, STORES, 16},
    [0x20] = LOAD("lb", mips_lb, 1),
    [0x21] = LOAD("lh", mips_lh, 2),
    [0x22] = LOAD_PART(lwl, LEFT_PART, 4),
    [0x23] = LOAD("lw", mips_lw, 4),
    [0x24] = LOAD("lbu", mips_lbu, 1),
    [0x25] = LOAD("lhu", mips_lhu, 2),
    [0x26] = LOAD_PART(lwr, RIGHT_PART, 4),
    [0x27] = LOAD("lwu", mips_lwu, 4),
    [0x28] = STORE("sb", mips_sb, 1),
    [0x29] = STORE("sh", mips_sh, 2),
    [0x2b] = STORE("sw", mips_sw, 4),
    [0x2c] = {"sdl", "t,o", mips_sdl, COST_STORE, STORES | LEFT_PART, 8},
    [0x2d] = {"sdr", "t,o", mips_sdr, COST_STORE, STORES | RIGHT_PART, 8},
    [0x2f] = {"cache", "n,o", r5900_cache, COST_CACHE},
    [0x31] = {"lwc1", "Z,o", r5900_lwc1, COST_FLOAT_LOAD, LOADS, 4, .needs = MODE_COP1},
    [0x33] = {"pref", "n,o", r5900_prefetch, COST_PREFETCH},
    [0x36] = {"lqc2", "v,o", r5900_lqc2, COST_LOAD, LOADS, 16, .needs = MODE_COP2},
    [0x37] = LOAD("ld", mips_ld, 8),
    [0x39] = {"swc1", "z,o", r5900_swc1, COST_FLOAT_STORE, STORES, 4, .needs = MODE_COP1},
    [0x3e] = {"sqc2", "v,o", r5900_sqc2, COST_STORE, STORES, 16, .needs = MODE_COP2},
    [0x3f] = STORE("sd", mips_sd, 8),
};
