#include "cpu/vu/handlers.h"

/* A function code of 0x3c to 0x3f is extended by the five bits above it. */
#define EXTEND(code) ((code) >> 2 << 6 | 0x3c | (code) % 4)
#define LOWER_SPECIAL 0x80000000u
#define LOWER_OPCODE 0xfe000000u

/* Each gives a row's slots, match and mask. SHARED instructions are both lower and macro ones. */
#define UPPER(code) SLOT_UPPER | SLOT_MACRO, code, 0x3f
#define UPPER_EXTENDED(code) SLOT_UPPER | SLOT_MACRO, EXTEND(code), 0x7ff
#define LOWER(code) SLOT_LOWER, (code) << 25, LOWER_OPCODE
#define LOWER_EXTENDED(code) SLOT_LOWER, LOWER_SPECIAL | EXTEND(code), LOWER_OPCODE | 0x7ff
#define SHARED(code) SLOT_LOWER | SLOT_MACRO, LOWER_SPECIAL | (code), LOWER_OPCODE | 0x3f
#define SHARED_EXTENDED(code) SLOT_LOWER | SLOT_MACRO, LOWER_SPECIAL | EXTEND(code), LOWER_OPCODE | 0x7ff
#define MACRO(code) SLOT_MACRO, code, 0x3f
/* Takes the lane to broadcast out of a mask. */
#define ANY_LANE ~3u

#define FMAC (HAS_LANES | SETS_MAC)

/* clang-format off */
#define FORMS(name, encode, out, run, vector, broadcast, i, q) \
    {name, encode(vector), run, {out, IN_FS, IN_FT}, FMAC}, \
    {name, encode(broadcast) & ANY_LANE, run, {out, IN_FS, IN_FT_BROADCAST}, FMAC}, \
    {name "i", encode(i), run, {out, IN_FS, IN_I}, FMAC}, \
    {name "q", encode(q), run, {out, IN_FS, IN_Q}, FMAC}
#define ARITHMETIC(name, run, ...) \
    FORMS(name, UPPER, OUT_FD, run, __VA_ARGS__), FORMS(name "a", UPPER_EXTENDED, OUT_ACC, run, __VA_ARGS__)
/* clang-format on */

const struct vu_instruction vu_instructions[] = {
    {.name = "reserved", .run = vu_reserved},

    /* Arithmetic, into a register or the accumulator. */
    ARITHMETIC("add", vu_add, 0x28, 0x00, 0x22, 0x20),
    ARITHMETIC("sub", vu_subtract, 0x2c, 0x04, 0x26, 0x24),
    ARITHMETIC("mul", vu_multiply, 0x2a, 0x18, 0x1e, 0x1c),
    ARITHMETIC("madd", vu_multiply_add, 0x29, 0x08, 0x23, 0x21),
    ARITHMETIC("msub", vu_multiply_subtract, 0x2d, 0x0c, 0x27, 0x25),
    {"opmula", UPPER_EXTENDED(0x2e), vu_multiply, {OUT_ACC, IN_FS_CROSS, IN_FT_CROSS}, FMAC},
    {"opmsub", UPPER(0x2e), vu_multiply_subtract, {OUT_FD, IN_FS_CROSS, IN_FT_CROSS}, FMAC},

    /* The rest of the upper pipeline. */
    {"max", UPPER(0x2b), vu_max, {OUT_FD, IN_FS, IN_FT}, HAS_LANES},
    {"max", UPPER(0x10) & ANY_LANE, vu_max, {OUT_FD, IN_FS, IN_FT_BROADCAST}, HAS_LANES},
    {"maxi", UPPER(0x1d), vu_max, {OUT_FD, IN_FS, IN_I}, HAS_LANES},
    {"mini", UPPER(0x2f), vu_min, {OUT_FD, IN_FS, IN_FT}, HAS_LANES},
    {"mini", UPPER(0x14) & ANY_LANE, vu_min, {OUT_FD, IN_FS, IN_FT_BROADCAST}, HAS_LANES},
    {"minii", UPPER(0x1f), vu_min, {OUT_FD, IN_FS, IN_I}, HAS_LANES},
    {"itof0", UPPER_EXTENDED(0x10), vu_from_fixed, {OUT_FT, IN_FS}, HAS_LANES, 0},
    {"itof4", UPPER_EXTENDED(0x11), vu_from_fixed, {OUT_FT, IN_FS}, HAS_LANES, 4},
    {"itof12", UPPER_EXTENDED(0x12), vu_from_fixed, {OUT_FT, IN_FS}, HAS_LANES, 12},
    {"itof15", UPPER_EXTENDED(0x13), vu_from_fixed, {OUT_FT, IN_FS}, HAS_LANES, 15},
    {"ftoi0", UPPER_EXTENDED(0x14), vu_to_fixed, {OUT_FT, IN_FS}, HAS_LANES, 0},
    {"ftoi4", UPPER_EXTENDED(0x15), vu_to_fixed, {OUT_FT, IN_FS}, HAS_LANES, 4},
    {"ftoi12", UPPER_EXTENDED(0x16), vu_to_fixed, {OUT_FT, IN_FS}, HAS_LANES, 12},
    {"ftoi15", UPPER_EXTENDED(0x17), vu_to_fixed, {OUT_FT, IN_FS}, HAS_LANES, 15},
    {"abs", UPPER_EXTENDED(0x1d), vu_abs, {OUT_FT, IN_FS}, HAS_LANES},
    {"clipw", UPPER_EXTENDED(0x1f), vu_clip, {IN_FS_XYZ, IN_FT_W}, HAS_LANES},
    {"nop", UPPER_EXTENDED(0x2f), vu_nop},

    /* Moves, loads and stores. */
    {"move", SHARED_EXTENDED(0x30), vu_move, {OUT_FT, IN_FS}, HAS_LANES},
    {"mr32", SHARED_EXTENDED(0x31), vu_move, {OUT_FT, IN_FS_ROTATED}, HAS_LANES},
    {"mtir", SHARED_EXTENDED(0x3c), vu_mtir, {OUT_IT, IN_FS_FIELD}},
    {"mfir", SHARED_EXTENDED(0x3d), vu_mfir, {OUT_FT, IN_IS}, HAS_LANES},
    {"lq", LOWER(0x00), vu_lq, {OUT_FT, AT_IS_OFFSET}, HAS_LANES},
    {"lqi", SHARED_EXTENDED(0x34), vu_lqi, {OUT_FT, AT_IS_INCREMENT}, HAS_LANES},
    {"lqd", SHARED_EXTENDED(0x36), vu_lqd, {OUT_FT, AT_IS_DECREMENT}, HAS_LANES},
    {"sq", LOWER(0x01), vu_sq, {IN_FS, AT_IT_OFFSET}, HAS_LANES},
    {"sqi", SHARED_EXTENDED(0x35), vu_sqi, {IN_FS, AT_IT_INCREMENT}, HAS_LANES},
    {"sqd", SHARED_EXTENDED(0x37), vu_sqd, {IN_FS, AT_IT_DECREMENT}, HAS_LANES},
    {"ilw", LOWER(0x04), vu_ilw, {OUT_IT_LOADED, AT_IS_OFFSET}, HAS_LANES},
    {"ilwr", SHARED_EXTENDED(0x3e), vu_ilw, {OUT_IT_LOADED, AT_IS}, HAS_LANES},
    {"isw", LOWER(0x05), vu_isw, {IN_IT, AT_IS_OFFSET}, HAS_LANES},
    {"iswr", SHARED_EXTENDED(0x3f), vu_isw, {IN_IT, AT_IS}, HAS_LANES},

    /* Integers. */
    {"iadd", SHARED(0x30), vu_iadd, {OUT_ID, IN_IS, IN_IT}},
    {"isub", SHARED(0x31), vu_isub, {OUT_ID, IN_IS, IN_IT}},
    {"iaddi", SHARED(0x32), vu_iaddi, {OUT_IT, IN_IS, IMMEDIATE5}},
    {"iand", SHARED(0x34), vu_iand, {OUT_ID, IN_IS, IN_IT}},
    {"ior", SHARED(0x35), vu_ior, {OUT_ID, IN_IS, IN_IT}},
    {"iaddiu", LOWER(0x08), vu_iaddi, {OUT_IT, IN_IS, IMMEDIATE15}},
    {"isubiu", LOWER(0x09), vu_isubi, {OUT_IT, IN_IS, IMMEDIATE15}},

    /* The divider and the random number generator. */
    {"div", SHARED_EXTENDED(0x38), vu_div, {OUT_Q, IN_FS_FIELD, IN_FT_FIELD}, WAITS_FOR_Q, 7},
    {"sqrt", SHARED_EXTENDED(0x39), vu_sqrt, {OUT_Q, IN_FT_FIELD}, WAITS_FOR_Q, 7},
    {"rsqrt", SHARED_EXTENDED(0x3a), vu_rsqrt, {OUT_Q, IN_FS_FIELD, IN_FT_FIELD}, WAITS_FOR_Q, 13},
    {"waitq", SHARED_EXTENDED(0x3b), vu_nop, {NO_OPERAND}, WAITS_FOR_Q},
    {"rnext", SHARED_EXTENDED(0x40), vu_rnext, {OUT_FT, IN_R}, HAS_LANES},
    {"rget", SHARED_EXTENDED(0x41), vu_rget, {OUT_FT, IN_R}, HAS_LANES},
    {"rinit", SHARED_EXTENDED(0x42), vu_rinit, {OUT_R, IN_FS_FIELD}},
    {"rxor", SHARED_EXTENDED(0x43), vu_rxor, {OUT_R, IN_FS_FIELD}},

    /* Flags. */
    {"fceq", LOWER(0x10), vu_fceq, {OUT_VI1, IMMEDIATE24}},
    {"fcset", LOWER(0x11), vu_fcset, {IMMEDIATE24}},
    {"fcand", LOWER(0x12), vu_fcand, {OUT_VI1, IMMEDIATE24}},
    {"fcor", LOWER(0x13), vu_fcor, {OUT_VI1, IMMEDIATE24}},
    {"fcget", LOWER(0x1c), vu_fcget, {OUT_IT}},
    {"fseq", LOWER(0x14), vu_fseq, {OUT_IT, IMMEDIATE12}, USES_MAC},
    {"fsset", LOWER(0x15), vu_fsset, {IMMEDIATE12}, USES_MAC},
    {"fsand", LOWER(0x16), vu_fsand, {OUT_IT, IMMEDIATE12}, USES_MAC},
    {"fsor", LOWER(0x17), vu_fsor, {OUT_IT, IMMEDIATE12}, USES_MAC},
    {"fmeq", LOWER(0x18), vu_fmeq, {OUT_IT, IN_IS}, USES_MAC},
    {"fmand", LOWER(0x1a), vu_fmand, {OUT_IT, IN_IS}, USES_MAC},
    {"fmor", LOWER(0x1b), vu_fmor, {OUT_IT, IN_IS}, USES_MAC},

    /* Branches and calls. */
    {"b", LOWER(0x20), vu_branch, {BRANCH_TARGET}, JUMPS},
    {"bal", LOWER(0x21), vu_branch, {OUT_IT, BRANCH_TARGET}, JUMPS},
    {"jr", LOWER(0x24), vu_jump, {IN_IS}, JUMPS},
    {"jalr", LOWER(0x25), vu_jump, {OUT_IT, IN_IS}, JUMPS},
    {"ibeq", LOWER(0x28), vu_ibeq, {IN_IT, IN_IS, BRANCH_TARGET}, JUMPS},
    {"ibne", LOWER(0x29), vu_ibne, {IN_IT, IN_IS, BRANCH_TARGET}, JUMPS},
    {"ibltz", LOWER(0x2c), vu_ibltz, {IN_IS, BRANCH_TARGET}, JUMPS},
    {"ibgtz", LOWER(0x2d), vu_ibgtz, {IN_IS, BRANCH_TARGET}, JUMPS},
    {"iblez", LOWER(0x2e), vu_iblez, {IN_IS, BRANCH_TARGET}, JUMPS},
    {"ibgez", LOWER(0x2f), vu_ibgez, {IN_IS, BRANCH_TARGET}, JUMPS},
    {"callms", MACRO(0x38), vu_callms, {CALL_TARGET}},
    {"callmsr", MACRO(0x39), vu_callmsr, {IN_CMSAR0}},

    /* The VIF and the GIF. */
    {"xtop", LOWER_EXTENDED(0x68), vu_xtop, {OUT_IT}},
    {"xitop", LOWER_EXTENDED(0x69), vu_xitop, {OUT_IT}},
    {"xgkick", LOWER_EXTENDED(0x6c), vu_xgkick, {IN_IS}, KICKS},

    /* The elementary function unit. */
    {"mfp", LOWER_EXTENDED(0x64), vu_mfp, {OUT_FT, IN_P}, HAS_LANES},
    {"waitp", LOWER_EXTENDED(0x7b), vu_nop, {NO_OPERAND}, WAITS_FOR_P},
    {"esadd", LOWER_EXTENDED(0x70), vu_esadd, {OUT_P, IN_FS_XYZ}, WAITS_FOR_P, 11},
    {"ersadd", LOWER_EXTENDED(0x71), vu_ersadd, {OUT_P, IN_FS_XYZ}, WAITS_FOR_P, 18},
    {"eleng", LOWER_EXTENDED(0x72), vu_eleng, {OUT_P, IN_FS_XYZ}, WAITS_FOR_P, 18},
    {"erleng", LOWER_EXTENDED(0x73), vu_erleng, {OUT_P, IN_FS_XYZ}, WAITS_FOR_P, 24},
    {"eatanxy", LOWER_EXTENDED(0x74), vu_eatanxy, {OUT_P, IN_FS_XY}, WAITS_FOR_P, 54},
    {"eatanxz", LOWER_EXTENDED(0x75), vu_eatanxz, {OUT_P, IN_FS_XZ}, WAITS_FOR_P, 54},
    {"esum", LOWER_EXTENDED(0x76), vu_esum, {OUT_P, IN_FS_XYZW}, WAITS_FOR_P, 12},
    {"esqrt", LOWER_EXTENDED(0x78), vu_esqrt, {OUT_P, IN_FS_FIELD}, WAITS_FOR_P, 12},
    {"ersqrt", LOWER_EXTENDED(0x79), vu_ersqrt, {OUT_P, IN_FS_FIELD}, WAITS_FOR_P, 18},
    {"ercpr", LOWER_EXTENDED(0x7a), vu_ercpr, {OUT_P, IN_FS_FIELD}, WAITS_FOR_P, 12},
    {"esin", LOWER_EXTENDED(0x7c), vu_esin, {OUT_P, IN_FS_FIELD}, WAITS_FOR_P, 29},
    {"eatan", LOWER_EXTENDED(0x7d), vu_eatan, {OUT_P, IN_FS_FIELD}, WAITS_FOR_P, 54},
    {"eexp", LOWER_EXTENDED(0x7e), vu_eexp, {OUT_P, IN_FS_FIELD}, WAITS_FOR_P, 44},
};

const unsigned vu_instruction_count = COUNT_OF(vu_instructions);
_Static_assert(COUNT_OF(vu_instructions) <= 256, "the R5900 keeps a row's number in a byte");

const struct vu_instruction *vu_find_instruction(enum vu_slot slot, u32 word) {
    if (slot == SLOT_MACRO) word = LOWER_SPECIAL | (word & ~LOWER_OPCODE);
    for (const struct vu_instruction *row = vu_instructions; row < vu_instructions + vu_instruction_count;
         row++)
        if (row->slots & slot && (word & row->mask) == row->match) return row;
    return &vu_instructions[0];
}

s32 vu_operand_number(enum vu_operand operand, u32 word) {
    switch (operand) {
    case IN_FS_FIELD: return (s32)bits(word, 21, 2);
    case IN_FT_FIELD: return (s32)bits(word, 23, 2);
    case IN_FT_BROADCAST: return (s32)bits(word, 0, 2);
    case IN_FT_W: return 3;
    case AT_IS_OFFSET:
    case AT_IT_OFFSET:
    case BRANCH_TARGET: return sign_extend(word, 11);
    case IMMEDIATE5: return sign_extend(word >> 6, 5);
    case IMMEDIATE12: return (s32)(bits(word, 21, 1) << 11 | bits(word, 0, 11));
    case IMMEDIATE15: return (s32)(bits(word, 21, 4) << 11 | bits(word, 0, 11));
    case IMMEDIATE24: return (s32)bits(word, 0, 24);
    case CALL_TARGET: return (s32)bits(word, 6, 15);
    default: return 0;
    }
}
