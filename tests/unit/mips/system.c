/* COP0: the TLB, timers, counters, cache instructions and returns from exceptions. */
#include "src/base/fields/fields.h"
#include "src/base/random.h"
#include "tests/unit/mips/coverage.h"

static void put_move_to_cop0(struct board *board, unsigned reg, u32 value) {
    board_put_constant(board, REG_T0, value);
    PUT(board, "mtc0", REG_T0, reg);
}

static u32 cop0(struct board *board, unsigned reg) {
    return (u32)board_get(board, REG_COP0 + reg);
}

/* Maps 0x40000000 and 0x40004000, 16 KiB each, to BOARD_DATA. The second is read-only. */
static void put_mapping(struct board *board, u32 address_space) {
    enum { FRAME = 0x140 << 6, CACHED_VALID = 0x1a, DIRTY = 4 };
    put_move_to_cop0(board, R5900_PAGE_MASK, 0x6000);
    put_move_to_cop0(board, R5900_ENTRY_HI, 0x40000000 | address_space);
    put_move_to_cop0(board, R5900_ENTRY_LO0, FRAME | CACHED_VALID | DIRTY);
    put_move_to_cop0(board, R5900_ENTRY_LO1, FRAME | CACHED_VALID);
}

R5900_TEST(the_tlb_maps_protects_and_tells_address_spaces_apart) {
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_A0, 0x40000000);
    put_mapping(board, 7);
    put_move_to_cop0(board, R5900_INDEX, 45);
    PUT(board, "tlbwi", 0);
    PUT(board, "sw", REG_A0, 0x3008, REG_A0);
    PUT(board, "lw", REG_V0, 0x7008, REG_A0);
    PUT(board, "sw", REG_A0, 0x7008, REG_A0);
    board_run_code(board);
    EXPECT_EQ(board_get(board, REG_V0), 0x40000000);
    EXPECT_EQ(load_u32(board_memory(board, BOARD_DATA + 0x3008, 4)), 0x40000000);
    EXPECT_EQ(board_take_exception(board), EXCEPTION_TLB_MODIFIED);
    EXPECT_EQ(cop0(board, R5900_ENTRY_HI), 0x40006007);

    put_move_to_cop0(board, R5900_ENTRY_HI, 8);
    PUT(board, "lw", REG_V0, 0x3008, REG_A0);
    board_run_code(board);
    EXPECT_EQ(board_take_exception(board), EXCEPTION_TLB_LOAD);
    EXPECT_EQ(cop0(board, R5900_CONTEXT), 0x40002000 >> 9);
    board_destroy(board);
}

R5900_TEST(a_random_tlb_entry_is_found_and_read_back) {
    struct board *board = board_create(kind, (struct settings){0});
    put_mapping(board, 0);
    put_move_to_cop0(board, R5900_WIRED, 46);
    PUT(board, "tlbp", 0);
    PUT(board, "mfc0", REG_V0, R5900_INDEX);
    PUT(board, "tlbwr", 0);
    PUT(board, "tlbp", 0);
    PUT(board, "mtc0", REG_ZERO, R5900_PAGE_MASK);
    PUT(board, "tlbr", 0);
    board_run_code(board);
    EXPECT((s64)board_get(board, REG_V0) < 0);
    EXPECT(cop0(board, R5900_INDEX) == 46 || cop0(board, R5900_INDEX) == 47);
    EXPECT_EQ(cop0(board, R5900_PAGE_MASK), 0x6000);
    board_destroy(board);
}

R5900_TEST(compare_interrupts_when_count_reaches_it) {
    struct board *board = board_create(kind, (struct settings){.timing = TIMING_FAST});
    put_move_to_cop0(board, R5900_STATUS, R5900_STATUS_AT_START | R5900_INTERRUPT_TIMER);
    put_move_to_cop0(board, R5900_COMPARE, 1000);
    put_move_to_cop0(board, R5900_COUNT, -1000u);
    PUT(board, "beq", REG_ZERO, REG_ZERO, -1);
    board_put(board, NOP);
    EXPECT_EQ(board_run_code(board), 9 + 2000 + 4);
    EXPECT_EQ(cop0(board, R5900_COUNT), 1004);
    EXPECT(cop0(board, R5900_CAUSE) & R5900_INTERRUPT_TIMER);
    board_set(board, REG_COP0 + R5900_COMPARE, 0);
    EXPECT(!(cop0(board, R5900_CAUSE) & R5900_INTERRUPT_TIMER));
    board_destroy(board);
}

static bool assert_line(void *board, u32 number) {
    board_set_interrupt(board, number == 5);
    return true;
}

R5900_TEST(an_interrupt_is_held_off_until_ei) {
    struct board *board = board_create(kind, (struct settings){0});
    board->core->bus.hypercall = assert_line;
    board->core->bus.hypercall_context = board;
    PUT(board, "di", 0);
    PUT(board, "hypercall", 5);
    PUT(board, "ei", 0);
    board_run_code(board);
    EXPECT_EQ(cop0(board, R5900_EPC), BOARD_CODE + 12);
    EXPECT_EQ(board_take_exception(board), EXCEPTION_INTERRUPT);
    board_destroy(board);
}

BOTH_CORES_TEST(a_guest_handler_returns_from_a_syscall) {
    struct board *board = board_create(kind, (struct settings){0});
    u32 status = cop0(board, R3000_STATUS);
    board->here = kind == CORE_R5900 ? R5900_VECTOR_COMMON : R3000_VECTOR_COMMON;
    PUT(board, "mfc0", REG_K0, R3000_EPC);
    PUT(board, "addiu", REG_V0, REG_V0, 1);
    PUT(board, "addiu", REG_K0, REG_K0, 4);
    PUT(board, kind == CORE_R5900 ? "mtc0" : "jr", REG_K0, R5900_EPC);
    PUT(board, kind == CORE_R5900 ? "eret" : "rfe", 0);
    board->here = BOARD_CODE;
    PUT(board, "syscall", 0);
    PUT(board, "addiu", REG_V0, REG_V0, 10);
    board_run_code(board);
    EXPECT_EQ(board_get(board, REG_V0), 11);
    EXPECT_EQ(cop0(board, R3000_STATUS) & ~(u32)R3000_STATUS_IEP, status);
    board_destroy(board);
}

/* Counts two events, in any mode, over a loop of ten turns that each load a new line. */
static void count_events(struct board *board, u32 first, u32 second) {
    const u32 control = 0x80000000 | (0x1e | first << 5) | (0x1e | second << 5) << 10;
    board_set(board, REG_A0, BOARD_DATA);
    board_set(board, REG_A1, (s32)(BOARD_DATA + 640));
    board_put_constant(board, REG_T0, control);
    PUT(board, "mtpc", REG_ZERO, 0);
    PUT(board, "mtpc", REG_ZERO, 1);
    PUT(board, "mtps", REG_T0, 0);
    PUT(board, "addiu", REG_A0, REG_A0, 64);
    PUT(board, "bne", REG_A0, REG_A1, -2);
    PUT(board, "lw", REG_T1, 0, REG_A0);
    PUT(board, "mfps", REG_T2, 0);
    PUT(board, "mtps", REG_ZERO, 0);
    PUT(board, "mfpc", REG_V0, 0);
    PUT(board, "mfpc", REG_V1, 1);
    board_run_code(board);
    EXPECT_EQ((u32)board_get(board, REG_T2), control);
}

R5900_TEST(performance_counters_report_from_the_timing_model) {
    static const struct {
        u32 events[2], counts[2];
    } cases[] = {
        {{12, 6}, {32, 10}}, /* instructions; data cache misses */
        {{3, 3}, {10, 3}},   /* branches; mispredictions */
        {{2, 2}, {11, 10}},  /* cycles with one instruction; with two */
        {{15, 15}, {10, 0}}, /* loads; stores */
        {{13, 14}, {21, 0}}, /* instructions outside delay slots; FPU instructions */
        /* Cycles: three a turn and the misses, two mispredictions at the start and one at the end. */
        {{1, 16}, {10 * 3 - 1 + 10 * 40 + 3 * 3 + 2, 0}},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        struct board *board = board_create(kind, (struct settings){0});
        count_events(board, cases[i].events[0], cases[i].events[1]);
        EXPECT_EQ(board_get(board, REG_V0), cases[i].counts[0]);
        EXPECT_EQ(board_get(board, REG_V1), cases[i].counts[1]);
        EXPECT_EQ(board->missing, 0);
        board_destroy(board);
    }
}

R5900_TEST(a_performance_counter_that_overflows_is_reported) {
    struct board *board = board_create(kind, (struct settings){0});
    board_put_constant(board, REG_T0, 0x8000003e); /* cycles, in any mode */
    board_put_constant(board, REG_T1, INT32_MAX);
    PUT(board, "mtpc", REG_T1, 0);
    PUT(board, "mtps", REG_T0, 0);
    PUT(board, "mult", REG_V0, REG_T0, REG_T1);
    PUT(board, "mtps", REG_ZERO, 0);
    board_run_code(board);
    EXPECT_EQ(board->missing, 1);
    board_destroy(board);
}

R5900_TEST(cache_instructions_see_and_change_tags) {
    enum {
        LOAD_TAG = 0x10,
        WRITE_BACK = 0x1c,
        INVALIDATE = 0x1a,
        STORE_DATA = 0x13,
        VALID = 0x20,
        DIRTY = 0x40
    };
    static const struct {
        const char *name;
        s32 operand;
        u32 tag;
    } steps[] = {
        {"pref", 0, 0x140000 | VALID},
        {"sw", REG_V0, 0x140000 | VALID | DIRTY},
        {"cache", WRITE_BACK, 0x140000 | VALID},
        {"sw", REG_V0, 0x140000 | VALID | DIRTY},
        {"cache", INVALIDATE, 0},
        {"cache", STORE_DATA, 0},
    };
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_A0, BOARD_DATA);
    for (unsigned i = 0; i < COUNT_OF(steps); i++) {
        PUT(board, steps[i].name, steps[i].operand, 0x40, REG_A0);
        PUT(board, "sync", 0);
        PUT(board, "cache", LOAD_TAG, 0x40, REG_ZERO);
        PUT(board, "sync.p", 0);
        board_run_code(board);
        EXPECT_EQ(cop0(board, R5900_TAG_LO), steps[i].tag);
    }
    EXPECT_EQ(board->missing, 1);
    board_destroy(board);
}

/* With one line in both ways, a store dirties the first, however recently the second was stored to. */
R5900_TEST(a_stored_tag_takes_effect_at_the_next_access) {
    enum { LOAD_TAG = 0x10, STORE_TAG = 0x12, TAG = 0x140000 | 0x20, DIRTY = 0x40 };
    struct board *board = board_create(kind, (struct settings){0});
    board_set(board, REG_A0, BOARD_DATA);
    PUT(board, "lw", REG_V0, RAM_PAGE_SIZE, REG_A0);
    PUT(board, "sw", REG_V0, 0, REG_A0);
    put_move_to_cop0(board, R5900_TAG_LO, TAG);
    PUT(board, "cache", STORE_TAG, 0, REG_ZERO);
    PUT(board, "sw", REG_V0, 0, REG_A0);
    PUT(board, "cache", LOAD_TAG, 0, REG_ZERO);
    board_run_code(board);
    EXPECT_EQ(cop0(board, R5900_TAG_LO), TAG | DIRTY);
    board_destroy(board);
}

TEST_LOOP(a_damaged_state_is_refused_or_harmless, 2) {
    struct board *board = board_create(_i, (struct settings){0});
    PUT(board, "lw", REG_V0, 0, REG_A0);
    PUT(board, "div", REG_V0, REG_A0);
    PUT(board, "mflo", REG_V0);
    PUT(board, "bne", REG_V0, REG_A1, -4);
    byte_array sound = board_save(board), damaged = board_save(board);
    unsigned refused = 0;
    for (u64 seed = 0; seed < 400; seed++) {
        u64 state = seed;
        memcpy(damaged.items, sound.items, sound.count);
        for (int i = 0; i < 4; i++)
            damaged.items[random_below(&state, seed % 2 ? 480 : (u32)sound.count)] = (u8)random_next(&state);
        refused += !board_load(board, &damaged);
        for (int i = 0; i < 20; i++) board->core->ops->step(board->core);
    }
    EXPECT(refused > 0 && refused < 400);
    array_free(&sound);
    array_free(&damaged);
    board_destroy(board);
}

/* The R5900 would take the slot of the old value for a vector or FPU register, past the end of those. */
TEST_LOOP(only_the_r3000_loads_a_state_with_a_load_in_its_delay_slot, 2) {
    struct board *board = board_create(_i, (struct settings){0});
    struct field *saved = fields_create();
    struct state saving = state_for_writing(saved, NULL), loading = state_for_reading(saved, NULL);
    board->core->ops->state(board->core, &saving);
    field_put_number(saved, "delayed_load", REG_V0);
    board->core->ops->state(board->core, &loading);
    EXPECT_EQ(state_finish(&loading), _i == CORE_R3000);
    field_remove(saved);
    board_destroy(board);
}
