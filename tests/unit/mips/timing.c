/* The CPU rows of docs/timing.md, each measured as on a console: the cost of one more copy of a sequence. */
#include "tests/unit/mips/coverage.h"

struct step {
    const char *name;
    s32 operands[3];
};

struct figure {
    u32 cycles;
    u64 a0;
    struct step steps[6];
};

static u64 time_copies(enum core_kind kind, const struct figure *figure, int copies) {
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_A0, figure->a0);
    for (int i = 0; i < copies; i++)
        for (const struct step *step = figure->steps; step < figure->steps + 6 && step->name; step++)
            board_put(board, board_encode(kind, step->name, step->operands));
    board_run_code(board);
    board_run(board, BOARD_CODE);
    u64 cycles = board_run(board, BOARD_CODE);
    board_destroy(board);
    return cycles;
}

static void check_figure(enum core_kind kind, const struct figure *figure) {
    EXPECT_EQ(time_copies(kind, figure, 48) - time_copies(kind, figure, 32), 16 * figure->cycles);
}

/* clang-format off */
#define ADD(to, from) {"addu", {REG_##to, REG_##from, REG_##from}}
#define LOAD(name) {name, {REG_V0, 0, REG_A0}}
#define IDLE {"sll"}
#define IDLE_4 IDLE, IDLE, IDLE, IDLE

static const struct figure r5900_figures[] = {
    {1, 0, {ADD(T0, A0), ADD(T1, A0)}},                                  /* a pair */
    {2, 0, {ADD(T0, T1), ADD(T1, T0)}},                                  /* dependent */
    {2, 0, {{"paddw", {8, 4, 4}}, ADD(T1, A0)}},                         /* MMI takes both pipelines */
    {1, BOARD_DATA, {{"paddw", {8, 4, 4}}, LOAD("lw")}},
    {2, BOARD_DATA, {LOAD("lw"), {"sw", {REG_V1, 4, REG_A0}}}},          /* one memory access a cycle */
    {3, BOARD_DATA, {LOAD("lw"), {"addu", {REG_A0, REG_A0, REG_V0}}}},   /* a load and its use */
    {2, 0, {{"mult", {0, 4, 4}}}},
    {2, 0, {{"mult", {0, 4, 4}}, {"mult1", {0, 4, 4}}}},                 /* two units */
    {4, 0, {{"mult", {4, 4, 4}}}},
    {37, 0, {{"div", {4, 4}}}},
    {37, 0, {{"div", {4, 4}}, {"div1", {4, 4}}}},
    {1, 0, {{"add.s", {0, 1, 1}}}},
    {4, 0, {{"add.s", {0, 0, 0}}}},
    {7, 0, {{"div.s", {0, 1, 1}}}},
    {13, 0, {{"rsqrt.s", {0, 1, 1}}}},
    {2, 0, {{"beq", {0, 0, 1}}, IDLE}},                                  /* taken */
    {1, 0, {{"bne", {0, 4, 1}}, IDLE}},                                  /* not taken */
    {4, 0, {{"bnel", {0, 4, 1}}, IDLE}},                                 /* likely, not taken */
    {3, BOARD_DATA, {{"cache", {0x1c, 0, 4}}}},
    {2, BOARD_DATA, {LOAD("pref")}},
    {1, 0x70000000, {LOAD("lw")}},
    {33, 0x20140000, {LOAD("lw")}},
    {1, 0x30140000, {LOAD("lw")}},
    {25, BOARD_DEVICE, {LOAD("lw")}},
    {12, 0x20140000, {LOAD("sw")}},                                      /* a full write buffer */
    {3 * 41, BOARD_DATA, {LOAD("lw"), {"lw", {2, 0x1000, 4}}, {"lw", {2, 0x2000, 4}}}}, /* three lines, two ways */
    {3 * 57, BOARD_DATA, {LOAD("sw"), {"sw", {2, 0x1000, 4}}, {"sw", {2, 0x2000, 4}}}},
};

static const struct figure r3000_figures[] = {
    /* ps1-tests' cpu/access-time, whose loop has four other instructions */
    {4 + 5, BOARD_DATA, {LOAD("lw"), IDLE_4}},
    {4 + 1, R3000_SCRATCHPAD, {LOAD("lw"), IDLE_4}},
    {4 + 3, BOARD_DEVICE, {LOAD("lw"), IDLE_4}},
    {4 + 7, R3000_VECTOR_RESET, {LOAD("lb"), IDLE_4}},
    {4 + 13, R3000_VECTOR_RESET, {LOAD("lh"), IDLE_4}},
    {4 + 25, R3000_VECTOR_RESET, {LOAD("lw"), IDLE_4}},
    {4 + 13, R3000_VECTOR_RESET + 2, {LOAD("lwr"), IDLE_4}},             /* half a word takes half the time */
    {4 + 13, R3000_VECTOR_RESET + 1, {LOAD("lwl"), IDLE_4}},
    {4 + 1, 0xfffe0130, {LOAD("lb"), IDLE_4}},
    /* psx-spx: loads back to back, and the multiply unit */
    {7, BOARD_DATA, {LOAD("lw")}},
    {5, BOARD_DEVICE, {LOAD("lw")}},
    {1, R3000_SCRATCHPAD, {LOAD("lw")}},
    {2 + 6, 0x7ff, {{"multu", {4, 5}}, {"mflo", {2}}}},
    {2 + 9, 0x800, {{"multu", {4, 5}}, {"mflo", {2}}}},
    {2 + 13, -1, {{"multu", {4, 5}}, {"mflo", {2}}}},
    {2 + 6, -0x800, {{"mult", {4, 5}}, {"mflo", {2}}}},
    {2 + 36, 0, {{"div", {4, 5}}, IDLE_4, {"mfhi", {2}}}},
    {15, 0, {{"cop2", {0x01}}, IDLE_4}},                                 /* RTPS */
    {5, BOARD_DATA, {LOAD("sw"), IDLE_4}},                               /* the write queue hides it */
    {4, BOARD_DATA, {LOAD("sw")}},
};
/* clang-format on */

TEST_LOOP(r5900_figures_hold, COUNT_OF(r5900_figures)) {
    check_figure(CORE_R5900, &r5900_figures[_i]);
}

TEST_LOOP(r3000_figures_hold, COUNT_OF(r3000_figures)) {
    check_figure(CORE_R3000, &r3000_figures[_i]);
}

TEST_LOOP(cold_code_pays_for_each_cache_line, 2) {
    struct board *board = board_create(_i, (struct settings){0});
    while (board->here < BOARD_CODE + 4 * 60) board_put(board, NOP);
    u64 cold = board_run_code(board), warm = board_run(board, BOARD_CODE);
    EXPECT_EQ(cold - warm, _i == CORE_R5900 ? 4 * 40 : 16 * 7);
    if (board->r5900) r5900_flush_instruction_cache(board->r5900);
    else r3000_flush_instruction_cache(board->r3000);
    EXPECT_EQ(board_run(board, BOARD_CODE), cold);
    EXPECT_EQ(board_run(board, BOARD_CODE | 0x20000000) - warm, 64 * (_i == CORE_R5900 ? 16 : 4));
    board_destroy(board);
}

TEST(a_miss_waits_its_turn_while_dma_has_the_bus) {
    struct board *board = board_create(CORE_R5900, (struct settings){0});
    board_set(board, REG_A0, BOARD_DATA);
    PUT(board, "lw", REG_V0, 0, REG_A0);
    board_run_code(board);
    u64 warm = board_run(board, BOARD_CODE);
    r5900_flush_data_cache(board->r5900);
    r5900_share_bus(board->r5900, board->clock.now + 100);
    EXPECT_EQ(board_run(board, BOARD_CODE), warm + 40 + 8);
    board_destroy(board);
}

/* The handler is a return, of the same length as the code that it is timed against. */
TEST_LOOP(an_exception_refills_the_pipeline, 2) {
    struct board *board = board_create(_i, (struct settings){0});
    PUT(board, "syscall", 0);
    board_run_code(board);
    board_run(board, BOARD_CODE + 4);
    u64 plain = board_run(board, BOARD_CODE + 4);
    board_run(board, BOARD_CODE);
    EXPECT_EQ(board_run(board, BOARD_CODE) - plain, 1 + (_i == CORE_R5900 ? 8 : 2));
    board_destroy(board);
}
