/* VU0 as the R5900 sees it. */
#include "tests/unit/vu/rig.h"

#define FOREVER LOWER(B(-1)), NOPS

static u32 execute(struct vu *vu, u32 word, u64 now) {
    return vu_macro_execute(vu, vu_macro_decode(COP2(word)), COP2(word), now);
}

static u32 read_control(struct vu *vu, unsigned index, u64 now) {
    u32 value;
    vu_macro_read_control(vu, index, false, now, &value);
    return value;
}

TEST_LOOP(results_and_the_divider_stall_the_cpu, 2) {
    bool faithful = _i == 0;
    struct vu *vu = units_create((struct settings){.timing = faithful ? TIMING_FAITHFUL : TIMING_FAST})->vu0;
    quadword value;
    EXPECT_EQ(execute(vu, DST(ADD, XYZW, 3, 1, 2), 100), 0);
    EXPECT_EQ(execute(vu, DST(ADD, XYZW, 4, 3, 3), 101), faithful ? 3 : 0);
    EXPECT_EQ(vu_macro_read_vector(vu, 4, false, faithful ? 105 : 102, &value), faithful ? 3 : 0);
    EXPECT_EQ(value.u32[0], bits_of(23));

    EXPECT_EQ(execute(vu, DIV(2, BY_W, 1, BY_W), 200), 0);
    EXPECT_EQ(read_control(vu, Q, 201), 0);
    EXPECT_EQ(execute(vu, WAITQ, 202), faithful ? 5 : 0);
    EXPECT_EQ(read_control(vu, Q, faithful ? 208 : 203), bits_of(10));
}

TEST(a_microprogram_runs_beside_the_cpu) {
    struct vu *vu = units_create((struct settings){0})->vu0;
    LOAD(vu, LOWER(IADDIU(1, 1, 1)), LOWER(IADDIU(1, 1, 1)), LOWER(IADDIU(1, 1, 1)), LOWER(IADDIU(1, 1, 1)),
         END);
    EXPECT_EQ(execute(vu, CALLMS(0), 100), 0);
    EXPECT_EQ(read_control(vu, 1, 103), 2);
    EXPECT_EQ(read_control(vu, VPU_STAT, 104), 1);
    u32 value;
    EXPECT_EQ(vu_macro_read_control(vu, 1, true, 105, &value), 2);
    EXPECT_EQ(value, 4);
    EXPECT_EQ(read_control(vu, VPU_STAT, 108), 0);

    execute(vu, CALLMS(0), 200);
    EXPECT_EQ(execute(vu, UPPER_NOP, 201), 6);
}

TEST(an_m_bit_lets_an_interlocked_write_in) {
    struct vu *vu = units_create((struct settings){0})->vu0;
    LOAD(vu, LOWER(MOVE(X, 3, 1)), UPPER(UPPER_NOP | M_BIT), NOPS, LOWER(MOVE(X, 4, 1)), END);
    execute(vu, CALLMS(0), 100);
    quadword nine = vector_of(9, 9, 9, 9);
    EXPECT_EQ(vu_macro_write_vector(vu, 1, true, 101, &nine), 2);
    execute(vu, UPPER_NOP, 104);
    EXPECT_LANE(vu, 3, 0, 1.5f);
    EXPECT_LANE(vu, 4, 0, 9);
}

static void count(void *counter) {
    ++*(unsigned *)counter;
}

TEST_LOOP(d_and_t_bits_stop_when_enabled, 2) {
    const u32 mark = _i ? T_BIT : D_BIT, enable = _i ? 8 : 4;
    struct vu *vu = units_create((struct settings){0})->vu0;
    unsigned interrupts = 0;
    vu_listen(vu, (struct vu_listener){&interrupts, .interrupt = count});
    EXPECT_EQ(RUN(vu, UPPER(UPPER_NOP | mark), NOPS), 2);

    vu_macro_write_control(vu, FBRST, false, 100, enable);
    unit_run(vu);
    EXPECT_CONTROL(vu, TPC, 1);
    EXPECT_CONTROL(vu, VPU_STAT, enable / 2);
    RUN(vu, PAIR(UPPER_NOP | mark, B(2)), LOWER(IADDIU(1, 0, 1)), NOPS, NOPS);
    EXPECT_CONTROL(vu, TPC, 3);
    EXPECT_CONTROL(vu, 1, 1);
    EXPECT_EQ(interrupts, 2);
}

TEST(vu0_starts_watches_and_stops_vu1) {
    struct units *units = units_create((struct settings){0});
    LOAD(units->vu1, NOPS, FOREVER);
    vu_macro_write_control(units->vu0, CMSAR1, false, 100, 1);
    EXPECT_CONTROL(units->vu1, TPC, 1);
    EXPECT(vu_macro_condition(units->vu0, 101));
    vu_macro_write_control(units->vu0, FBRST, false, 102, 0x100);
    EXPECT_EQ(read_control(units->vu0, VPU_STAT, 103), 0x800);
    vu_macro_write_control(units->vu0, FBRST, false, 104, 0x200);
    EXPECT_EQ(read_control(units->vu0, VPU_STAT, 105), 0);
}

TEST(vu0_reaches_vu1s_registers_through_memory) {
    struct units *units = units_create((struct settings){0});
    vu_poke_control(units->vu1, 7, 77);
    RUN(units->vu0, LOWER(IADDIU(1, 0, 0x400)), LOWER(SQ(Y, 2, 9, 1)), LOWER(ILW(X, 2, 0x27, 1)),
        LOWER(ISW(X, 1, 0x23, 1)));
    EXPECT_LANE(units->vu1, 9, 0, 0);
    EXPECT_LANE(units->vu1, 9, 1, 20);
    EXPECT_CONTROL(units->vu0, 2, 77);
    EXPECT_CONTROL(units->vu1, 3, 0x400);
}

TEST(writing_code_replaces_a_decoded_program) {
    struct vu *vu = units_create((struct settings){0})->vu0;
    RUN(vu, LOWER(IADDIU(1, 0, 1)));
    vu_memory_write(vu, VU_CODE, VU0_MEMORY_SIZE, 4, &(quadword){.u32 = {IADDIU(1, 0, 2)}}, 100);
    unit_run(vu);
    EXPECT_CONTROL(vu, 1, 2);
}

TEST(waiting_for_an_endless_program_halts_by_name) {
    struct units *units = units_create((struct settings){0});

    /* Dividing zero is quick for the host and slow for the unit. */
    const u64 divide = LOWER(ST(LOWER_EXTENDED(0x3a), 0, 0, 0));
    LOAD(units->vu0, divide, divide, divide, LOWER(B(-4)), divide);
    execute(units->vu0, CALLMS(0), 0);
    execute(units->vu0, UPPER_NOP, 1);
    EXPECT_EQ(units->host.halt.reason, HALT_CRASHED);
    EXPECT_CONTAINS(units->host.halt.message, "VU0 microprogram never ends");
}

static void note_missing(void *context, const char *name) {
    strcpy(context, name);
}

TEST(a_reserved_instruction_is_named) {
    struct units *units = units_create((struct settings){0});
    char name[256] = "";
    units->host.listener = (struct host_listener){name, .missed = note_missing};
    RUN(units->vu1, LOWER(0xfe000001));
    ck_assert_str_eq(name, "VU1 reserved instruction 0xfe000001");
    EXPECT_EQ(vu_macro_decode(COP2(0x33)), VU_MACRO_RESERVED);
}
