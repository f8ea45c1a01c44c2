/* VU instruction words for tests and benchmarks, written apart from the product's table. */
#pragma once

#include "src/base/types.h"

enum { W = 1, Z = 2, Y = 4, X = 8, XY = X | Y, XYZ = XY | Z, XYZW = XYZ | W };
/* Add one to an opcode that broadcasts, or give it to FIELDS. */
enum { BY_X, BY_Y, BY_Z, BY_W };

#define EXTENDED(number) ((number) / 4u << 6 | 0x3c | (number) % 4)
#define LOWER_EXTENDED(number) (0x80000000u | EXTENDED(number))
#define MAJOR(number) ((u32)(number) << 25)

/* Each takes its registers in the order in which an assembler writes them. */
#define DST(opcode, lanes, d, s, t) ((u32)(opcode) | (u32)(lanes) << 21 | (t) << 16 | (s) << 11 | (d) << 6)
#define ST(opcode, lanes, s, t) DST(opcode, lanes, 0, s, t)
#define TS(opcode, lanes, t, s) DST(opcode, lanes, 0, s, t)
#define TO_ACC(opcode, lanes, s, t) ST(EXTENDED(opcode), lanes, s, t)
#define FIELDS(s, t) ((s) | (t) << 2)
#define PAIR(upper, lower) ((u64)(upper) << 32 | (lower))
#define COP2(word) (0x4a000000u | ((word)&0x1ffffff))

enum {
    ADD_BC = 0x00,
    MADD_BC = 0x08,
    MSUB_BC = 0x0c,
    MAX_BC = 0x10,
    MUL_BC = 0x18,
    MUL_Q = 0x1c,
    ADD_I = 0x22,
    ADD = 0x28,
    MADD = 0x29,
    MUL = 0x2a,
    SUB = 0x2c,
    MSUB = 0x2d,
    MINI = 0x2f,
};

#define I_BIT (1u << 31)
#define E_BIT (1u << 30)
#define M_BIT (1u << 29)
#define D_BIT (1u << 28)
#define T_BIT (1u << 27)

#define UPPER_NOP EXTENDED(0x2f)
#define FTOI0(lanes, t, s) TS(EXTENDED(0x14), lanes, t, s)
#define FTOI4(lanes, t, s) TS(EXTENDED(0x15), lanes, t, s)
#define CLIP(s, t) ST(EXTENDED(0x1f), XYZ, s, t)

#define LOWER_NOP MOVE(0, 0, 0)
#define OFFSET(number) ((u32)(number)&0x7ff)
#define MOVE(lanes, t, s) TS(LOWER_EXTENDED(0x30), lanes, t, s)
#define LQ(lanes, t, offset, s) (TS(MAJOR(0x00), lanes, t, s) | OFFSET(offset))
#define SQ(lanes, s, offset, t) (ST(MAJOR(0x01), lanes, s, t) | OFFSET(offset))
#define ILW(lanes, t, offset, s) (TS(MAJOR(0x04), lanes, t, s) | OFFSET(offset))
#define ISW(lanes, t, offset, s) (TS(MAJOR(0x05), lanes, t, s) | OFFSET(offset))
#define IADDIU(t, s, number) (TS(MAJOR(0x08), (number) >> 11, t, s) | OFFSET(number))
#define ISUBIU(t, s, number) (TS(MAJOR(0x09), (number) >> 11, t, s) | OFFSET(number))
#define FCAND(mask) (MAJOR(0x12) | (mask))
#define FSSET(flags) (ST(MAJOR(0x15), (flags) >> 11, 0, 0) | OFFSET(flags))
#define FSAND(t, mask) (TS(MAJOR(0x16), (mask) >> 11, t, 0) | OFFSET(mask))
#define FMOR(t, s) TS(MAJOR(0x1b), 0, t, s)
#define FCGET(t) TS(MAJOR(0x1c), 0, t, 0)
/* A branch's offset counts pairs from its delay slot. */
#define B(offset) (MAJOR(0x20) | OFFSET(offset))
#define BAL(t, offset) (TS(MAJOR(0x21), 0, t, 0) | OFFSET(offset))
#define IBEQ(t, s, offset) (TS(MAJOR(0x28), 0, t, s) | OFFSET(offset))
#define IBNE(t, s, offset) (TS(MAJOR(0x29), 0, t, s) | OFFSET(offset))
#define DIV(s, s_field, t, t_field) ST(LOWER_EXTENDED(0x38), FIELDS(s_field, t_field), s, t)
#define WAITQ LOWER_EXTENDED(0x3b)
#define MFP(lanes, t) TS(LOWER_EXTENDED(0x64), lanes, t, 0)
#define XTOP(t) TS(LOWER_EXTENDED(0x68), 0, t, 0)
#define XITOP(t) TS(LOWER_EXTENDED(0x69), 0, t, 0)
#define XGKICK(s) ST(LOWER_EXTENDED(0x6c), 0, s, 0)
#define WAITP LOWER_EXTENDED(0x7b)
#define CALLMS(address) COP2(0x38 | (address) << 6)

#define UPPER(word) PAIR(word, LOWER_NOP)
#define LOWER(word) PAIR(UPPER_NOP, word)
#define NOPS UPPER(UPPER_NOP)
#define END UPPER(UPPER_NOP | E_BIT), NOPS

static inline u32 bits_of(float value) {
    return load_u32(&value);
}

static inline quadword vector_of(float x, float y, float z, float w) {
    return (quadword){.u32 = {bits_of(x), bits_of(y), bits_of(z), bits_of(w)}};
}
