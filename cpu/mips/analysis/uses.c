/* The instruction tables' operands, turned into sets of registers. */
#include "cpu/mips/analysis/uses.h"

#include "cpu/gte/registers.h"
#include "cpu/mips/engine.h"
#include "cpu/mips/models.h"
#include "cpu/vu/handlers.h"

enum { FCR31_FLAGS = 1, FCR31_CONDITION = 2, FPU_CONDITION_BIT = 1 << 23 };

enum vu0_control {
    VU0_STATUS = REG_COP2_CONTROL + 16,
    VU0_MAC,
    VU0_CLIP,
    VU0_R = VU0_CLIP + 2,
    VU0_I,
    VU0_Q,
    VU0_CMSAR = REG_COP2_CONTROL + 27,
};
/* The lanes of VU0's status register. */
enum { STATUS_OF_FMAC = 1, STATUS_OF_DIVIDER = 2, STATUS_STICKY = 4 };

/* The R5900's own registers */

static bool uses_quadwords(const struct instruction *row) {
    return row->flags & MOVES_QUADWORD || (row->cost >= COST_PARALLEL && row->cost <= COST_PARALLEL_DIVIDE);
}

static unsigned lanes_of_size(unsigned size) {
    return size == 16 ? LANES_ALL : size == 8 ? LANES_LOW_HALF : LANES_LOW_WORD;
}

static unsigned source_lanes(const struct instruction *row) {
    bool multiplies = row->cost >= COST_MULTIPLY && row->cost <= COST_DIVIDE_1;
    if (row->flags & STORES) return lanes_of_size(row->size);
    if (row->flags & READS_HIGH_HALVES) return LANES_HIGH_HALF;
    if (uses_quadwords(row) && !(row->flags & READS_LOW_HALVES)) return LANES_ALL;
    return multiplies || row->flags & READS_WORDS ? LANES_LOW_WORD : LANES_LOW_HALF;
}

static unsigned destination_lanes(const struct instruction *row) {
    return uses_quadwords(row) || row->size == 16 ? LANES_ALL : LANES_LOW_HALF;
}

static void use_hi_lo(const struct instruction *row, struct register_set *set, unsigned lanes) {
    if (!(row->flags & ONLY_LO)) set_add(set, REG_HI, lanes);
    if (!(row->flags & ONLY_HI)) set_add(set, REG_LO, lanes);
}

static void write_hi_lo(const struct instruction *row, struct register_uses *uses, unsigned lanes) {
    use_hi_lo(row, &uses->writes, lanes);
    if (row->flags & ACCUMULATES) use_hi_lo(row, &uses->reads, lanes);
}

static void note_narrow_read(const struct instruction *row, u32 word, struct register_uses *uses) {
    unsigned reg = field_rt(word), bytes = 0;
    if (row->flags & STORES && !row->needs && reg != field_rs(word)) bytes = row->size;
    if (row->flags & SHIFTS_LEFT && row->flags & READS_WORDS) bytes = 4 - field_sa(word) / 8;
    if (row->flags & ANDS && row->flags & READS_WORDS) {
        reg = field_rs(word);
        bytes = (u16)word > UINT8_MAX ? 2 : 1;
    }
    if (bytes == 0 || bytes >= 4) return;
    uses->narrow_register = (u8)reg;
    uses->narrow_bytes = (u8)bytes;
}

/* VU0 */

static void use_vu0_operand(enum vu_operand operand, u32 word, struct register_uses *uses) {
    enum { XYZ = 7 };
    unsigned lanes = vu_field_lanes(word), one_lane = 1u << ((u32)vu_operand_number(operand, word) % 4);
    unsigned fs = REG_COP2_DATA + vu_field_s(word), ft = REG_COP2_DATA + vu_field_t(word);
    unsigned is = REG_COP2_CONTROL + vu_field_s(word) % 16, it = REG_COP2_CONTROL + vu_field_t(word) % 16;
    struct register_set *reads = &uses->reads, *writes = &uses->writes;
    switch (operand) {
    case OUT_FD: return set_add(writes, REG_COP2_DATA + vu_field_d(word), lanes);
    case OUT_FT: return set_add(writes, ft, lanes);
    case OUT_ACC: return set_add(writes, REG_VU_ACC, lanes);
    case OUT_ID: return set_add(writes, REG_COP2_CONTROL + vu_field_d(word) % 16, LANES_LOW_WORD);
    case OUT_IT:
    case OUT_IT_LOADED: return set_add(writes, it, LANES_LOW_WORD);
    case OUT_Q: set_add(writes, VU0_STATUS, STATUS_OF_DIVIDER); return set_add(writes, VU0_Q, LANES_LOW_WORD);
    case OUT_R: return set_add(writes, VU0_R, LANES_LOW_WORD);
    case IN_FS: return set_add(reads, fs, lanes);
    case IN_FS_FIELD: return set_add(reads, fs, one_lane);
    case IN_FS_XYZ:
    case IN_FS_CROSS: return set_add(reads, fs, XYZ);
    case IN_FS_ROTATED: return set_add(reads, fs, (lanes << 1 | lanes >> 3) & LANES_ALL);
    case IN_FT: return set_add(reads, ft, lanes);
    case IN_FT_FIELD:
    case IN_FT_BROADCAST:
    case IN_FT_W: return set_add(reads, ft, one_lane);
    case IN_FT_CROSS: return set_add(reads, ft, XYZ);
    case IN_IS:
    case AT_IS:
    case AT_IS_INCREMENT:
    case AT_IS_DECREMENT: return set_add(reads, is, LANES_LOW_WORD);
    case IN_IT:
    case AT_IT_INCREMENT:
    case AT_IT_DECREMENT: return set_add(reads, it, LANES_LOW_WORD);
    case IN_I: return set_add(reads, VU0_I, LANES_LOW_WORD);
    case IN_Q: return set_add(reads, VU0_Q, LANES_LOW_WORD);
    case IN_R: return set_add(reads, VU0_R, LANES_LOW_WORD);
    case IN_CMSAR0:
    case CALL_TARGET: /* a microprogram may read any register */
        for (unsigned reg = REG_COP2_DATA; reg < REG_COUNT; reg++)
            if (!mips_is_flag_register(CORE_R5900, reg)) set_add(reads, reg, LANES_ALL);
        return;
    default: return;
    }
}

static void use_vu0_command(u32 word, struct register_uses *uses) {
    const struct vu_instruction *row = vu_find_instruction(SLOT_MACRO, word);
    for (unsigned i = 0; i < VU_OPERAND_COUNT; i++) use_vu0_operand(row->operands[i], word, uses);
    if (row->run == vu_multiply_add || row->run == vu_multiply_subtract)
        set_add(&uses->reads, REG_VU_ACC, vu_field_lanes(word));
    if (row->run == vu_subtract && row->operands[2] == IN_FT && vu_field_s(word) == vu_field_t(word))
        uses->reads = (struct register_set){0}; /* the usual way to clear a register */
    if (row->run == vu_rxor) set_add(&uses->reads, VU0_R, LANES_LOW_WORD);
    if (!(row->traits & SETS_MAC)) return;
    set_add(&uses->writes, VU0_MAC, LANES_LOW_WORD);
    set_add(&uses->writes, VU0_STATUS, STATUS_OF_FMAC);
}

/* The GTE */

enum { PUSHES_POINT = 1, PUSHES_DEPTH = 2, PUSHES_COLOUR = 4 };

#define GTE_RUN(first, count) (((1ull << (count)) - 1) << (first))
#define VECTOR(number) GTE_RUN(GTE_V0 + 2 * (number), 2)
#define VECTORS GTE_RUN(GTE_V0, 6)
#define IR0 GTE_RUN(GTE_IR0, 1)
#define IR GTE_RUN(GTE_IR1, 3)
#define MAC0 GTE_RUN(GTE_MAC0, 1)
#define MAC GTE_RUN(GTE_MAC1, 3)
#define RGBC GTE_RUN(GTE_RGBC, 1)
#define POINTS GTE_RUN(GTE_SXY0, 3)
#define COLOURS GTE_RUN(GTE_RGB0, 3)
#define MATRIX(first) GTE_RUN(first, 5)
#define PROJECTION (GTE_RUN(GTE_ROTATION, 8) | GTE_RUN(GTE_OFX, 5))
#define COLOURING (RGBC | GTE_RUN(GTE_BACKGROUND, 3) | MATRIX(GTE_LIGHT_COLOUR))
#define LIGHTING (MATRIX(GTE_LIGHT) | COLOURING)
#define FOG (IR0 | GTE_RUN(GTE_FAR_COLOUR, 3))

enum { MVMVA = 0x12 };

static const struct gte_uses {
    u64 reads, writes;
    u8 pushes;
} gte_commands[64] = {
    [0x01] = {VECTOR(0) | PROJECTION, IR0 | IR | MAC0 | MAC, PUSHES_POINT | PUSHES_DEPTH}, /* RTPS */
    [0x06] = {POINTS, MAC0},                                                               /* NCLIP */
    [0x0c] = {IR | MATRIX(GTE_ROTATION), IR | MAC},                                        /* OP */
    [0x10] = {RGBC | FOG, IR | MAC, PUSHES_COLOUR},                                        /* DPCS */
    [0x11] = {IR | RGBC | FOG, IR | MAC, PUSHES_COLOUR},                                   /* INTPL */
    [MVMVA] = {0, IR | MAC},
    [0x13] = {VECTOR(0) | LIGHTING | FOG, IR | MAC, PUSHES_COLOUR},                    /* NCDS */
    [0x14] = {IR | COLOURING | FOG, IR | MAC, PUSHES_COLOUR},                          /* CDP */
    [0x16] = {VECTORS | LIGHTING | FOG, IR | MAC | COLOURS},                           /* NCDT */
    [0x1b] = {VECTOR(0) | LIGHTING, IR | MAC, PUSHES_COLOUR},                          /* NCCS */
    [0x1c] = {IR | COLOURING, IR | MAC, PUSHES_COLOUR},                                /* CC */
    [0x1e] = {VECTOR(0) | LIGHTING, IR | MAC, PUSHES_COLOUR},                          /* NCS */
    [0x20] = {VECTORS | LIGHTING, IR | MAC | COLOURS},                                 /* NCT */
    [0x28] = {IR, IR | MAC},                                                           /* SQR */
    [0x29] = {IR | RGBC | FOG, IR | MAC, PUSHES_COLOUR},                               /* DCPL */
    [0x2a] = {COLOURS | RGBC | FOG, IR | MAC | COLOURS},                               /* DPCT */
    [0x2d] = {GTE_RUN(GTE_SZ1, 3) | GTE_RUN(GTE_ZSF3, 1), MAC0 | GTE_RUN(GTE_OTZ, 1)}, /* AVSZ3 */
    [0x2e] = {GTE_RUN(GTE_SZ0, 4) | GTE_RUN(GTE_ZSF4, 1), MAC0 | GTE_RUN(GTE_OTZ, 1)}, /* AVSZ4 */
    /* RTPT. The old SZ3 ends in SZ0, which is what one push and three new values come to. */
    [0x30] = {VECTORS | PROJECTION, IR0 | IR | MAC0 | MAC | POINTS | GTE_RUN(GTE_SZ0, 3), PUSHES_DEPTH},
    [0x3d] = {RGBC | IR0 | IR, IR | MAC, PUSHES_COLOUR},       /* GPF */
    [0x3e] = {RGBC | IR0 | IR | MAC, IR | MAC, PUSHES_COLOUR}, /* GPL */
    [0x3f] = {VECTORS | LIGHTING, IR | MAC | COLOURS},         /* NCCT */
};

static void add_gte_registers(struct register_set *set, u64 registers) {
    for (; registers; registers &= registers - 1)
        set_add(set, REG_COP2_DATA + (unsigned)__builtin_ctzll(registers), LANES_LOW_WORD);
}

static u64 mvmva_operands(u32 word) {
    enum { NONE = 3, SPACING = GTE_LIGHT - GTE_ROTATION };
    u32 matrix = bits(word, 17, 2), vector = bits(word, 15, 2), offset = bits(word, 13, 2);
    return (matrix == NONE ? MATRIX(GTE_ROTATION) | RGBC | IR0 : MATRIX(GTE_ROTATION + SPACING * matrix)) |
           (vector == NONE ? IR : VECTOR(vector)) |
           (offset == NONE ? 0 : GTE_RUN(GTE_TRANSLATION + SPACING * offset, 3));
}

static void use_gte_command(u32 word, struct register_uses *uses) {
    const struct gte_uses *command = &gte_commands[bits(word, 0, 6)];
    add_gte_registers(&uses->reads, bits(word, 0, 6) == MVMVA ? mvmva_operands(word) : command->reads);
    add_gte_registers(&uses->writes, command->writes | GTE_RUN(GTE_FLAG, 1));
    uses->pushes = command->pushes;
}

static void move_gte_register(unsigned number, bool is_write, struct register_uses *uses) {
    u64 registers = GTE_RUN(number, 1);
    if (number == GTE_IRGB || (number == GTE_ORGB && !is_write)) registers = IR;
    if (number == GTE_SXYP && !is_write) registers = GTE_RUN(GTE_SXY2, 1);
    if (number == GTE_LZCR && !is_write) registers = GTE_RUN(GTE_LZCS, 1);
    if (number == GTE_SXYP && is_write) uses->pushes = PUSHES_POINT;
    add_gte_registers(is_write ? &uses->writes : &uses->reads, registers);
}

static void move_along(struct register_set *held, unsigned first, unsigned last) {
    for (unsigned reg = REG_COP2_DATA + first; reg <= REG_COP2_DATA + last; reg++) {
        set_drop(held, reg, LANES_ALL);
        if (reg < REG_COP2_DATA + last) set_add(held, reg, set_lanes(held, reg + 1));
    }
}

void uses_overwrite(const struct register_uses *uses, struct register_set *held) {
    set_subtract(held, &uses->writes);
    if (uses->pushes & PUSHES_POINT) move_along(held, GTE_SXY0, GTE_SXY2);
    if (uses->pushes & PUSHES_DEPTH) move_along(held, GTE_SZ0, GTE_SZ3);
    if (uses->pushes & PUSHES_COLOUR) move_along(held, GTE_RGB0, GTE_RGB2);
}

/* Operands */

/* `number` counts from COP2's first data register. */
static void move_cop2_register(enum core_kind kind, const struct instruction *row, unsigned number,
                               struct register_uses *uses) {
    bool is_write = row->flags & LOADS || row->operands[0] == 't';
    if (kind == CORE_R3000) return move_gte_register(number, is_write, uses);
    unsigned reg = REG_COP2_DATA + number;
    set_add(is_write ? &uses->writes : &uses->reads, reg,
            is_write && reg == VU0_STATUS ? STATUS_STICKY : LANES_ALL);
}

static void use_operand(enum core_kind kind, const struct instruction *row, char letter, u32 word,
                        struct register_uses *uses) {
    struct register_set *reads = &uses->reads, *writes = &uses->writes;
    switch (letter) {
    case 's': return set_add(reads, field_rs(word), source_lanes(row));
    case 't': return set_add(reads, field_rt(word), source_lanes(row));
    case 'o': return set_add(reads, field_rs(word), LANES_LOW_WORD);
    case 'y': return set_add(reads, REG_F0 + field_rd(word), LANES_LOW_WORD);
    case 'z': return set_add(reads, REG_F0 + field_rt(word), LANES_LOW_WORD);
    /* MOVZ and MOVN may leave their destination as it was. LWL and LWR come in pairs that replace it. */
    case 'D': return set_add(writes, field_rd(word), row->flags & MERGES ? 0 : destination_lanes(row));
    case 'T': return set_add(writes, field_rt(word), destination_lanes(row));
    case 'R': return set_add(writes, REG_RA, LANES_LOW_HALF);
    case 'X': return set_add(writes, REG_F0 + field_sa(word), LANES_LOW_WORD);
    case 'Y': return set_add(writes, REG_F0 + field_rd(word), LANES_LOW_WORD);
    case 'Z': return set_add(writes, REG_F0 + field_rt(word), LANES_LOW_WORD);
    case 'h': return use_hi_lo(row, reads, LANES_LOW_HALF);
    case 'g': return use_hi_lo(row, reads, LANES_HIGH_HALF);
    case 'H': return write_hi_lo(row, uses, LANES_LOW_HALF);
    case 'G': return write_hi_lo(row, uses, LANES_HIGH_HALF);
    case 'e': return set_add(reads, REG_FPU_ACC, LANES_LOW_WORD);
    case 'E': return set_add(writes, REG_FPU_ACC, LANES_LOW_WORD);
    case 'f': return set_add(reads, REG_FCR31, FCR31_CONDITION);
    case 'F': return set_add(writes, REG_FCR31, FCR31_CONDITION);
    case 'm': return set_add(reads, REG_SA, LANES_LOW_WORD);
    case 'M': return set_add(writes, REG_SA, LANES_LOW_WORD);
    case 'c':
        if (row->needs != MODE_COP1) return;
        return set_add(row->operands[0] == 't' ? writes : reads, REG_FCR31, FCR31_FLAGS | FCR31_CONDITION);
    case 'v': return move_cop2_register(kind, row, field_rt(word), uses);
    case 'w': return move_cop2_register(kind, row, field_rd(word), uses);
    case 'k': return move_cop2_register(kind, row, REG_COP2_CONTROL - REG_COP2_DATA + field_rd(word), uses);
    case '*': return kind == CORE_R5900 ? use_vu0_command(word, uses) : use_gte_command(word, uses);
    default: return;
    }
}

struct register_uses mips_register_uses(enum core_kind kind, u32 word) {
    const struct instruction *row = mips_decode(mips_model_of(kind)->instructions, word).row;
    struct register_uses uses = {0};
    if (!row->name) return uses;
    for (const char *letter = row->operands; *letter; letter++) use_operand(kind, row, *letter, word, &uses);
    /* Handwritten code clears a register by taking it from itself, whatever it held. */
    if (row->flags & CANCELS && field_rs(word) == field_rt(word)) uses.reads = (struct register_set){0};
    note_narrow_read(row, word, &uses);
    return uses;
}

/* The register file */

static bool is_settable_cop0(enum core_kind kind, unsigned number) {
    enum { RANDOM = 1, COUNT = 9, CAUSE = 13 };
    return number != CAUSE && (kind == CORE_R3000 || (number != RANDOM && number != COUNT));
}

static unsigned r3000_lanes(unsigned reg) {
    unsigned gte = reg - REG_COP2_DATA;
    if (reg >= REG_COP2_DATA) return gte != GTE_SXYP && gte != GTE_IRGB && gte != GTE_ORGB && gte != GTE_LZCR;
    return reg < REG_PC || reg == REG_HI || reg == REG_LO;
}

unsigned mips_register_lanes(enum core_kind kind, unsigned reg) {
    if (reg == REG_ZERO) return 0;
    if (reg >= REG_COP0 && reg < REG_COP2_DATA) return is_settable_cop0(kind, reg - REG_COP0);
    if (kind == CORE_R3000) return r3000_lanes(reg);
    switch (reg) {
    case REG_AT ... REG_RA:
    case REG_HI:
    case REG_LO:
    case REG_VU_ACC:
    case REG_COP2_DATA + 1 ... REG_COP2_CONTROL - 1: return LANES_ALL;
    case REG_FCR31: return FCR31_FLAGS | FCR31_CONDITION;
    case VU0_STATUS: return STATUS_OF_FMAC | STATUS_OF_DIVIDER | STATUS_STICKY;
    case REG_SA:
    case REG_FPU_ACC:
    case REG_F0 ... REG_COP0 - 1:
    case REG_COP2_CONTROL + 1 ... VU0_STATUS - 1:
    case VU0_MAC ... VU0_CLIP:
    case VU0_R ... VU0_Q:
    case VU0_CMSAR: return LANES_LOW_WORD;
    default: return 0;
    }
}

bool mips_is_flag_register(enum core_kind kind, unsigned reg) {
    if (kind == CORE_R3000) return reg == REG_COP2_DATA + GTE_FLAG;
    return reg == REG_FCR31 || (reg >= VU0_STATUS && reg <= VU0_CLIP);
}

quadword mips_register_in_lanes(struct core *core, unsigned reg) {
    enum { FMAC_BITS = 0xf, DIVIDER_BITS = 0x30, STICKY_BITS = 0xfc0 };
    quadword value = core->ops->get(core, reg);
    u32 word = value.u32[0];
    if (core->kind != CORE_R5900) return value;
    if (reg == REG_FCR31)
        return (quadword){.u32 = {word & ~(u32)FPU_CONDITION_BIT, word & FPU_CONDITION_BIT}};
    if (reg == VU0_STATUS)
        return (quadword){.u32 = {word & FMAC_BITS, word & DIVIDER_BITS, word & STICKY_BITS}};
    return value;
}
