/* Runs rows of a float table on VU0 and on the routines that the FPU uses. All numbers are hexadecimal.
 *
 * In:  an operation's name, then four lanes each of fs, ft and the accumulator.
 * Out: VU0's four lanes, its MAC and status flags, then the FPU's four values and four sets of flags. */
#include <stdio.h>

#include "cpu/float/float.h"
#include "cpu/vu/macro.h"
#include "tests/unit/vu/encode.h"

enum { FS = 1, FT, RESULT, STATUS = 16, MAC, Q = 22, SETTLING_CYCLES = 100 };
enum operation {
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_MADD,
    OP_MSUB,
    OP_MAX,
    OP_MINI,
    OP_DIV,
    OP_SQRT,
    OP_RSQRT,
    OP_COUNT
};

#define ARITHMETIC(opcode) DST(opcode, XYZW, RESULT, FS, FT)
#define DIVIDER(number) ST(LOWER_EXTENDED(number), FIELDS(BY_X, BY_X), FS, FT)

static const struct {
    const char *name;
    u32 word;
} operations[OP_COUNT] = {
    {"add", ARITHMETIC(ADD)},   {"sub", ARITHMETIC(SUB)},   {"mul", ARITHMETIC(MUL)},
    {"madd", ARITHMETIC(MADD)}, {"msub", ARITHMETIC(MSUB)}, {"max", ARITHMETIC(0x2b)},
    {"mini", ARITHMETIC(MINI)}, {"div", DIVIDER(0x38)},     {"sqrt", DIVIDER(0x39)},
    {"rsqrt", DIVIDER(0x3a)},
};

static struct float_result on_fpu(enum operation operation, u32 fs, u32 ft, u32 acc) {
    switch (operation) {
    case OP_ADD: return float_add(FLOATS_CONSOLE, fs, ft);
    case OP_SUB: return float_subtract(FLOATS_CONSOLE, fs, ft);
    case OP_MUL: return float_multiply(FLOATS_CONSOLE, fs, ft);
    case OP_MADD: return float_multiply_add(FLOATS_CONSOLE, (struct float_result){acc}, fs, ft);
    case OP_MSUB: return float_multiply_subtract(FLOATS_CONSOLE, (struct float_result){acc}, fs, ft);
    case OP_MAX: return (struct float_result){float_max(fs, ft)};
    case OP_MINI: return (struct float_result){float_min(fs, ft)};
    case OP_DIV: return float_divide(FLOATS_CONSOLE, fs, ft);
    case OP_SQRT: return float_sqrt(FLOATS_CONSOLE, ft);
    default: return float_rsqrt(FLOATS_CONSOLE, fs, ft);
    }
}

static void print_lanes(quadword lanes) {
    printf("%x %x %x %x ", lanes.u32[0], lanes.u32[1], lanes.u32[2], lanes.u32[3]);
}

static bool read_lanes(quadword *lanes) {
    return scanf("%x %x %x %x", &lanes->u32[0], &lanes->u32[1], &lanes->u32[2], &lanes->u32[3]) == 4;
}

static bool run_row(enum operation operation) {
    static struct host host;
    quadword fs, ft, acc, values, flags;
    if (!read_lanes(&fs) || !read_lanes(&ft) || !read_lanes(&acc)) return false;
    struct vu *vu = vu_create(&host, 0, NULL);
    if (!vu) return false;
    vu_poke_vector(vu, FS, fs);
    vu_poke_vector(vu, FT, ft);
    vu_poke_vector(vu, VU_ACC, acc);
    u32 word = COP2(operations[operation].word), q;
    vu_macro_execute(vu, vu_macro_decode(word), word, 0);
    vu_macro_read_control(vu, Q, false, SETTLING_CYCLES, &q);
    print_lanes(operation >= OP_DIV ? (quadword){.u32 = {q, q, q, q}} : vu_peek_vector(vu, RESULT));
    printf("%x %x ", vu_peek_control(vu, MAC), vu_peek_control(vu, STATUS));
    vu_destroy(vu);

    for (unsigned lane = 0; lane < 4; lane++) {
        struct float_result result = on_fpu(operation, fs.u32[lane], ft.u32[lane], acc.u32[lane]);
        values.u32[lane] = result.value;
        flags.u32[lane] = result.flags;
    }
    print_lanes(values);
    print_lanes(flags);
    puts("");
    return true;
}

int main(void) {
    for (char name[16]; scanf("%15s", name) == 1;) {
        enum operation operation = 0;
        while (operation < OP_COUNT && strcmp(name, operations[operation].name) != 0) operation++;
        if (operation == OP_COUNT || !run_row(operation)) {
            fprintf(stderr, "cannot run the row that starts '%s'\n", name);
            return 2;
        }
    }
    return 0;
}
