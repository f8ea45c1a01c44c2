/* The 128-bit instructions. The values were calculated apart from the core, lane by lane. */
#include "tests/unit/mips/coverage.h"

/* clang-format off */
#define Q(high, low) {.u64 = {low, high}}

/* The shift amount is 5, and SA is 3. */
static const quadword first = Q(0x7fff8000fffe0003, 0x800000017f80fe05), second = Q(0x00017fffffff0003, 0xffff80000281fd24);
static const quadword old_hi = Q(0x0000000900000000, 0x00000007fffffffe), old_lo = Q(0x0001234580000010, 0xffff000000000064);

static const struct {
    const char *name;
    quadword result;
} results[] = {
    {"paddb", Q(0x7f00fffffefd0006, 0x7fff80018101fb29)},
    {"psubb", Q(0x7ffe010100ff0000, 0x810180017dff01e1)},
    {"paddsb", Q(0x7f00fffffefd0006, 0x80ff80017f80fb29)},
    {"psubsb", Q(0x7ffe800100ff0000, 0x81017f017dff01e1)},
    {"paddub", Q(0x7fffffffffff0006, 0xffff800181ffff29)},
    {"psubub", Q(0x7ffe010000000000, 0x000000017d000100)},
    {"pcgtb", Q(0xff0000ff00000000, 0x00ffffffff00ff00)},
    {"pceqb", Q(0x00000000ff00ffff, 0x0000000000000000)},
    {"pextlb", Q(0x80ff00ff00800100, 0x7f028081fefd0524)},
    {"pextub", Q(0x7f00ff01807f00ff, 0xfffffeff00000303)},
    {"ppacb", Q(0xff00fe0300018005, 0x01ffff03ff008124)},
    {"paddh", Q(0x8000fffffffd0006, 0x7fff80018201fb29)},
    {"psubh", Q(0x7ffe0001ffff0000, 0x800180017cff00e1)},
    {"paddsh", Q(0x7ffffffffffd0006, 0x800080017ffffb29)},
    {"psubsh", Q(0x7ffe8000ffff0000, 0x80017fff7cff00e1)},
    {"padduh", Q(0x8000ffffffff0006, 0xffff80018201ffff)},
    {"psubuh", Q(0x7ffe000100000000, 0x000000007cff00e1)},
    {"pcgth", Q(0xffff000000000000, 0x0000ffffffffffff)},
    {"pceqh", Q(0x000000000000ffff, 0x0000000000000000)},
    {"pmaxh", Q(0x7fff7fffffff0003, 0xffff00017f80fe05)},
    {"pminh", Q(0x00018000fffe0003, 0x800080000281fd24)},
    {"pabsh", Q(0x00017fff00010003, 0x00017fff028102dc)},
    {"psllh", Q(0x0020ffe0ffe00060, 0xffe000005020a480)},
    {"psrlh", Q(0x000003ff07ff0000, 0x07ff0400001407e9)},
    {"psrah", Q(0x000003ffffff0000, 0xfffffc000014ffe9)},
    {"pextlh", Q(0x8000ffff00018000, 0x7f800281fe05fd24)},
    {"pextuh", Q(0x7fff000180007fff, 0xfffeffff00030003)},
    {"ppach", Q(0x800000030001fe05, 0x7fff00038000fd24)},
    {"paddw", Q(0x8000fffffffd0006, 0x7fff80018202fb29)},
    {"psubw", Q(0x7ffe0001ffff0000, 0x800080017cff00e1)},
    {"paddsw", Q(0x7ffffffffffd0006, 0x800000007fffffff)},
    {"psubsw", Q(0x7ffe0001ffff0000, 0x800080017cff00e1)},
    {"padduw", Q(0x8000ffffffffffff, 0xffffffff8202fb29)},
    {"psubuw", Q(0x7ffe000100000000, 0x000000007cff00e1)},
    {"pcgtw", Q(0xffffffff00000000, 0x00000000ffffffff)},
    {"pceqw", Q(0, 0)},
    {"pmaxw", Q(0x7fff8000ffff0003, 0xffff80007f80fe05)},
    {"pminw", Q(0x00017ffffffe0003, 0x800000010281fd24)},
    {"pabsw", Q(0x00017fff0000fffd, 0x000080000281fd24)},
    {"psllw", Q(0x002fffe0ffe00060, 0xfff00000503fa480)},
    {"psrlw", Q(0x00000bff07fff800, 0x07fffc0000140fe9)},
    {"psraw", Q(0x00000bfffffff800, 0xfffffc0000140fe9)},
    {"pextlw", Q(0x80000001ffff8000, 0x7f80fe050281fd24)},
    {"pextuw", Q(0x7fff800000017fff, 0xfffe0003ffff0003)},
    {"ppacw", Q(0xfffe00037f80fe05, 0xffff00030281fd24)},
    {"padsbh", Q(0x8000fffffffd0006, 0x800180017cff00e1)},
    {"pand", Q(0x00010000fffe0003, 0x800000000280fc04)},
    {"por", Q(0x7fffffffffff0003, 0xffff80017f81ff25)},
    {"pxor", Q(0x7ffeffff00010000, 0x7fff80017d010321)},
    {"pnor", Q(0x800000000000fffc, 0x00007ffe807e00da)},
    {"psllvw", Q(0xfffffffffff80018, 0x00000000503fa480)},
    {"psrlvw", Q(0x000000001fffe000, 0x0000000000140fe9)},
    {"psravw", Q(0xffffffffffffe000, 0x0000000000140fe9)},
    {"pext5", Q(0x00f8f8f800000018, 0x8000000080f84820)},
    {"ppac5", Q(0x000001ff0000fc00, 0x0000fe00000043e4)},
    {"pexeh", Q(0x00010003ffff7fff, 0xfffffd2402818000)},
    {"pexch", Q(0x0001ffff7fff0003, 0xffff02818000fd24)},
    {"prevh", Q(0x0003ffff7fff0001, 0xfd2402818000ffff)},
    {"pcpyh", Q(0x0003000300030003, 0xfd24fd24fd24fd24)},
    {"pexew", Q(0x00017fff0281fd24, 0xffff8000ffff0003)},
    {"pexcw", Q(0x00017fffffff8000, 0xffff00030281fd24)},
    {"prot3w", Q(0x00017fff0281fd24, 0xffff0003ffff8000)},
    {"pinth", Q(0x7fffffff80008000, 0xfffe02810003fd24)},
    {"pinteh", Q(0x80007fff00030003, 0x00018000fe05fd24)},
    {"pcpyld", Q(0x800000017f80fe05, 0xffff80000281fd24)},
    {"pcpyud", Q(0x00017fffffff0003, 0x7fff8000fffe0003)},
    {"qfsrv", Q(0x80fe0500017fffff, 0xff0003ffff800002)},
    {"pmfhi", Q(0x0000000900000000, 0x00000007fffffffe)},
    {"pmflo", Q(0x0001234580000010, 0xffff000000000064)},
    {"pmfhl.lw", Q(0x0000000080000010, 0xfffffffe00000064)},
    {"pmfhl.uw", Q(0x0000000900012345, 0x00000007ffff0000)},
    {"pmfhl.slw", Q(0x000000007fffffff, 0xffffffff80000000)},
    {"pmfhl.lh", Q(0x0009000023450010, 0x0007fffe00000064)},
    {"pmfhl.sh", Q(0x000900007fff8000, 0x0007fffe80000064)},
};

static const struct {
    const char *name;
    quadword result, hi, lo;
} accumulations[] = {
    {"pmthi", Q(0, 0),
     Q(0x7fff8000fffe0003, 0x800000017f80fe05), Q(0x0001234580000010, 0xffff000000000064)},
    {"pmtlo", Q(0, 0),
     Q(0x0000000900000000, 0x00000007fffffffe), Q(0x7fff8000fffe0003, 0x800000017f80fe05)},
    {"pmthl.lw", Q(0, 0),
     Q(0x000000097fff8000, 0x0000000780000001), Q(0x00012345fffe0003, 0xffff00007f80fe05)},
    {"pmultw", Q(0x00000001fff70009, 0x013fc01073b3a9b4),
     Q(0x0000000000000001, 0x00000000013fc010), Q(0xfffffffffff70009, 0x0000000073b3a9b4)},
    {"pmultuw", Q(0xfffd0007fff70009, 0x013fc01073b3a9b4),
     Q(0xfffffffffffd0007, 0x00000000013fc010), Q(0xfffffffffff70009, 0x0000000073b3a9b4)},
    {"pmaddw", Q(0x000000027ff70019, 0x013fc00e73b3aa18),
     Q(0x0000000000000002, 0x00000000013fc00e), Q(0x000000007ff70019, 0x0000000073b3aa18)},
    {"pmadduw", Q(0xfffd00087ff70019, 0x013fc00e73b3aa18),
     Q(0xfffffffffffd0008, 0x00000000013fc00e), Q(0x000000007ff70019, 0x0000000073b3aa18)},
    {"pmsubw", Q(0xfffffffe80090007, 0xfec03fed8c4c56b0),
     Q(0xfffffffffffffffe, 0xfffffffffec03fed), Q(0xffffffff80090007, 0xffffffff8c4c56b0)},
    {"pmulth", Q(0xc000800000000009, 0xffff80000005a9b4),
     Q(0x00007fffc0008000, 0x00008000ffff8000), Q(0x0000000200000009, 0x013f3f800005a9b4)},
    {"pmaddh", Q(0xc000800080000019, 0xffff7ffe0005aa18),
     Q(0x00008008c0008000, 0x00008007ffff7ffe), Q(0x0001234780000019, 0x013e3f800005aa18)},
    {"pmsubh", Q(0x3fff800080000007, 0x00007ffefffa56b0),
     Q(0xffff800a3fff8000, 0xffff800700007ffe), Q(0x0001234380000007, 0xfebfc080fffa56b0)},
    {"phmadh", Q(0xc000ffff0000000b, 0x000000000144e934),
     Q(0x00007fffc000ffff, 0x0000800000000000), Q(0x000000020000000b, 0x013f3f800144e934)},
    {"phmsbh", Q(0x3ffffffffffffff9, 0x00010000013995cc),
     Q(0xffff80003fffffff, 0xffff7fff00010000), Q(0xfffffffdfffffff9, 0xfec0c07f013995cc)},
    {"pdivw", Q(0, 0),
     Q(0xfffffffffffffffd, 0x00000000021d8cfd), Q(0x0000000000000002, 0x0000000000000032)},
    {"pdivuw", Q(0, 0),
     Q(0xfffffffffffe0003, 0x00000000021d8cfd), Q(0x0000000000000000, 0x0000000000000032)},
    {"pdivbw", Q(0, 0),
     Q(0x00000030ffffffd7, 0xfffffda100000259), Q(0xffd33c54000000b3, 0x002cc3d8ffd36893)},
};
/* clang-format on */

static void expect_register(struct board *board, const char *name, unsigned reg, quadword expected) {
    quadword actual = board->core->ops->get(board->core, reg);
    if (memcmp(&actual, &expected, sizeof actual) != 0)
        ck_abort_msg("%s left register %u as %08x %08x %08x %08x", name, reg, actual.u32[3], actual.u32[2],
                     actual.u32[1], actual.u32[0]);
}

static void check(struct board *board, const char *name, quadword result, quadword hi, quadword lo) {
    struct core *core = board->core;
    struct decoded bare = mips_decode(r5900_model.instructions, ENCODE(CORE_R5900, name, 0));
    s32 operands[3] = {0}, *next = operands;
    for (const char *letter = bare.row->operands; *letter && *letter != ';'; letter++)
        if (*letter != ',')
            *next++ = *letter == 'D' ? REG_V0 : *letter == 's' ? REG_A0 : *letter == 't' ? REG_A1 : 5;
    board_set(board, REG_V0, 0);
    board_set(board, REG_SA, 3);
    core->ops->set(core, REG_A0, first);
    core->ops->set(core, REG_A1, second);
    core->ops->set(core, REG_HI, old_hi);
    core->ops->set(core, REG_LO, old_lo);
    board_put(board, board_encode(CORE_R5900, name, operands));
    board_run_code(board);
    expect_register(board, name, REG_V0, result);
    expect_register(board, name, REG_HI, hi);
    expect_register(board, name, REG_LO, lo);
}

R5900_TEST(parallel_results) {
    struct board *board = board_create(kind, (struct settings){0});
    for (unsigned i = 0; i < COUNT_OF(results); i++)
        check(board, results[i].name, results[i].result, old_hi, old_lo);
    for (unsigned i = 0; i < COUNT_OF(accumulations); i++)
        check(board, accumulations[i].name, accumulations[i].result, accumulations[i].hi,
              accumulations[i].lo);
    board_destroy(board);
}

R5900_TEST(scalar_instructions_keep_the_upper_half) {
    struct board *board = board_create(kind, (struct settings){0});
    board->core->ops->set(board->core, REG_V0, first);
    PUT(board, "addiu", REG_V0, REG_ZERO, -1);
    board_run_code(board);
    expect_register(board, "addiu", REG_V0, (quadword){.u64 = {UINT64_MAX, first.u64[1]}});
    board_destroy(board);
}
