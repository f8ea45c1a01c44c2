/* What a microprogram can see of the pipelines. Cycle counts leave out the two pairs that end it. */
#include "tests/unit/vu/rig.h"

static struct vu *vu1(void) {
    return units_create((struct settings){0})->vu1;
}

#define WRITE_VF3(lanes) UPPER(DST(ADD, lanes, 3, 1, 2))
#define READ_VF3(lanes) UPPER(DST(ADD, lanes, 4, 3, 0))

TEST(a_vector_can_be_read_after_four_cycles) {
    EXPECT_EQ(RUN(vu1(), WRITE_VF3(XYZW), READ_VF3(X)), 5);
    EXPECT_EQ(RUN(vu1(), WRITE_VF3(XYZW), NOPS, NOPS, READ_VF3(X)), 5);
    EXPECT_EQ(RUN(vu1(), LOWER(LQ(XYZW, 3, 0, 0)), LOWER(SQ(W, 3, 0, 0))), 5);
    EXPECT_EQ(RUN(vu1(), WRITE_VF3(Y), UPPER(DST(MUL_BC + BY_Y, X, 4, 1, 3))), 5);
}

TEST(other_lanes_vf0_and_the_accumulator_never_stall) {
    EXPECT_EQ(RUN(vu1(), WRITE_VF3(XY), READ_VF3(Z | W)), 2);
    EXPECT_EQ(RUN(vu1(), UPPER(DST(ADD, XYZW, 0, 1, 2)), READ_VF3(XYZW)), 2);
    EXPECT_EQ(RUN(vu1(), UPPER(TO_ACC(MUL, XYZW, 1, 2)), UPPER(DST(MADD, XYZW, 3, 1, 2))), 2);
}

TEST(only_a_loaded_integer_stalls) {
    EXPECT_EQ(RUN(vu1(), LOWER(ILW(X, 1, 0, 0)), LOWER(IADDIU(2, 1, 1))), 5);
    EXPECT_EQ(RUN(vu1(), LOWER(IADDIU(1, 0, 1)), LOWER(IADDIU(2, 1, 1))), 2);
}

TEST(a_hazard_follows_a_loop_round) {
    /* The first turn takes 3 cycles. Each later one waits 1 more for the last turn's sum. */
    EXPECT_EQ(RUN(vu1(), LOWER(IADDIU(1, 0, 9)), NOPS, NOPS, NOPS, NOPS, UPPER(DST(ADD, X, 3, 3, 1)),
                  LOWER(IBNE(1, 0, -2)), LOWER(ISUBIU(1, 1, 1))),
              5 + 3 + 9 * 4);
}

TEST(both_halves_read_before_either_writes) {
    struct vu *vu = vu1();
    RUN(vu, PAIR(DST(ADD, X, 1, 2, 0), MOVE(X, 2, 1)), PAIR(DST(ADD, Y, 1, 2, 0), MOVE(Y, 3, 1)),
        PAIR(DST(ADD_I, X, 4, 0, 0) | I_BIT, bits_of(9)), UPPER(DST(ADD_I, Y, 4, 0, 0)));
    EXPECT_LANE(vu, 1, 0, 10);
    EXPECT_LANE(vu, 2, 0, 1.5f);
    EXPECT_LANE(vu, 3, 1, -2);
    EXPECT_LANE(vu, 4, 0, 0);
    EXPECT_LANE(vu, 4, 1, 9);
}

TEST(the_upper_half_wins_a_register_whole) {
    struct vu *vu = vu1();
    RUN(vu, PAIR(DST(ADD, X, 3, 1, 0), MOVE(XY, 3, 2)));
    EXPECT_LANE(vu, 3, 0, 1.5f);
    EXPECT_LANE(vu, 3, 1, 0);
}

TEST(flags_arrive_after_four_cycles) {
    struct vu *vu = vu1();
    RUN(vu, UPPER(DST(ADD, XYZW, 3, 1, 0)), UPPER(DST(SUB, XYZW, 4, 1, 1)), UPPER(CLIP(1, 0)),
        LOWER(FMOR(1, 0)), LOWER(FMOR(2, 0)), PAIR(UPPER_NOP, FMOR(3, 0)), LOWER(FCGET(4)),
        LOWER(FSAND(5, 0xfff)));
    EXPECT_CONTROL(vu, 1, 0);
    EXPECT_CONTROL(vu, 2, 0x40);
    EXPECT_CONTROL(vu, 3, 0x0f);
    EXPECT_CONTROL(vu, 4, 0x19);
    EXPECT_CONTROL(vu, 5, 0xc1);
}

TEST(a_stall_counts_toward_the_flags_delay) {
    struct vu *vu = vu1();
    RUN(vu, UPPER(DST(ADD, XYZW, 3, 1, 0)), PAIR(DST(ADD, X, 4, 3, 0), FMOR(1, 0)));
    EXPECT_CONTROL(vu, 1, 0x40);
}

TEST(unread_flags_still_become_sticky) {
    struct vu *vu = vu1();
    vu_poke_vector(vu, 5, (quadword){.u32 = {0x7f000000, 0x00800000}});
    RUN(vu, UPPER(DST(MUL, XY, 3, 5, 5)), UPPER(DST(MSUB, Y, 4, 1, 2)), WRITE_VF3(X), NOPS, NOPS, NOPS, NOPS,
        LOWER(FSAND(1, 0xfff)), LOWER(FSSET(0)), NOPS, NOPS, NOPS, LOWER(FSAND(2, 0xfff)));
    EXPECT_CONTROL(vu, 1, 0x3c0); /* O, U and Z from the first; S from the second's product alone */
    EXPECT_CONTROL(vu, 2, 0);
}

TEST(the_accumulator_remembers_an_overflow_until_it_is_rewritten) {
    struct vu *vu = vu1();
    vu_poke_vector(vu, 5, (quadword){.u32 = {0x7fffffff, 0x7fffffff}});
    RUN(vu, UPPER(TO_ACC(ADD, XY, 5, 5)), UPPER(TO_ACC(ADD, Y, 5, 0)),
        UPPER(DST(MSUB_BC + BY_W, XY, 3, 5, 0)));
    EXPECT_EQ(vu_peek_vector(vu, 3).u64[0], 0x7fffffff);
    EXPECT_CONTROL(vu, MAC, 0x8004);
}

TEST_LOOP(q_arrives_on_time, 3) {
    static const unsigned latencies[] = {7, 7, 13};
    struct vu *vu = vu1();
    u64 *code = (u64 *)vu_code(vu),
        start = LOWER(ST(LOWER_EXTENDED(0x38u + (u32)_i), FIELDS(BY_W, BY_W), 2, 1));
    code[0] = start;
    for (unsigned i = 1; i <= 16; i++) code[i] = UPPER(DST(MUL_Q, W, 8 + i, 0, 0) | (i == 15 ? E_BIT : 0));
    unit_run(vu);
    for (unsigned i = 1; i <= 16; i++) EXPECT_EQ(vu_peek_vector(vu, 8 + i).u32[3] != 0, i >= latencies[_i]);
    EXPECT_EQ(RUN(vu, start, LOWER(WAITQ)), latencies[_i] + 1);
    EXPECT_EQ(RUN(vu, start, start), latencies[_i] + 1);
}

TEST(the_dividers_flags_arrive_with_q) {
    struct vu *vu = vu1();
    RUN(vu, LOWER(DIV(1, BY_X, 0, BY_X)), LOWER(FSAND(1, 0xfff)), LOWER(DIV(0, BY_X, 0, BY_X)),
        LOWER(FSAND(2, 0xfff)), LOWER(WAITQ), LOWER(FSAND(3, 0xfff)));
    EXPECT_CONTROL(vu, 1, 0);
    EXPECT_CONTROL(vu, 2, 0x820);
    EXPECT_CONTROL(vu, 3, 0xc10);
}

TEST(p_arrives_on_time) {
    static const u32 latencies[][2] = {{0x70, 11}, {0x71, 18}, {0x72, 18}, {0x73, 24}, {0x74, 54},
                                       {0x75, 54}, {0x76, 12}, {0x78, 12}, {0x79, 18}, {0x7a, 12},
                                       {0x7c, 29}, {0x7d, 54}, {0x7e, 44}};
    for (unsigned i = 0; i < COUNT_OF(latencies); i++) {
        struct vu *vu = vu1();
        u64 *code = (u64 *)vu_code(vu), start = LOWER(ST(LOWER_EXTENDED(latencies[i][0]), 0, 1, 0));
        const u64 tail[] = { LOWER(MFP(X, 3)), LOWER(MFP(Y, 3)), END };
        for (unsigned pair = 0; pair < latencies[i][1] - 1; pair++) code[pair] = pair ? NOPS : start;
        memcpy(code + latencies[i][1] - 1, tail, sizeof tail);
        unit_run(vu);
        EXPECT(vu_peek_vector(vu, 3).u32[0] == 0 && vu_peek_vector(vu, 3).u32[1] != 0);
        EXPECT_EQ(RUN(vu, start, LOWER(WAITP)), latencies[i][1]);
    }
}

/* Whether a branch after the pairs finds vi1 still 0. */
#define SEES_ZERO(...) \
    ({ \
        struct vu *vu_ = vu1(); \
        vu_poke_control(vu_, CLIPPING, 1); \
        RUN(vu_, __VA_ARGS__, LOWER(IBEQ(1, 0, 2)), NOPS, LOWER(IADDIU(2, 0, 1))); \
        vu_peek_control(vu_, 2) == 0; \
    })

TEST(a_branch_misses_the_write_just_before_it) {
    const u64 increment = LOWER(IADDIU(1, 1, 1));
    EXPECT(SEES_ZERO(increment));
    EXPECT(!SEES_ZERO(increment, NOPS));
    EXPECT(SEES_ZERO(increment, NOPS, NOPS, increment));
    EXPECT(!SEES_ZERO(increment, NOPS, NOPS, NOPS, increment));
    EXPECT(!SEES_ZERO(LOWER(FCAND(1))));
}

TEST(a_branch_in_a_delay_slot_runs_one_pair_of_the_first_target) {
    struct vu *vu = vu1();
    RUN(vu, LOWER(B(2)), LOWER(BAL(3, 3)), LOWER(IADDIU(1, 1, 1)), LOWER(IADDIU(1, 1, 2)),
        LOWER(IADDIU(1, 1, 4)));
    EXPECT_CONTROL(vu, 1, 2);
    EXPECT_CONTROL(vu, 3, 4);
}

TEST(a_program_ends_a_pair_after_its_e_bit_and_can_go_on) {
    struct vu *vu = vu1();
    RUN(vu, PAIR(UPPER_NOP | E_BIT, B(2)), LOWER(IADDIU(1, 1, 1)), LOWER(IADDIU(1, 1, 2)),
        LOWER(IADDIU(1, 1, 4)));
    EXPECT_CONTROL(vu, 1, 1);
    EXPECT_CONTROL(vu, TPC, 3);
    vu_start(vu, VU_CONTINUE, 0);
    EXPECT_EQ(vu_run(vu, 100), VU_IDLE);
    EXPECT_CONTROL(vu, 1, 5);
}

TEST(code_and_data_addresses_wrap) {
    struct vu *vu = vu1();
    LOAD(vu, LOWER(SQ(XYZW, 1, -1, 0)), END);
    store_u64(vu_code(vu) + VU1_MEMORY_SIZE - 8, NOPS);
    vu_start(vu, 0xffff, 0);
    EXPECT_EQ(vu_run(vu, 100), VU_IDLE);
    EXPECT_EQ(vu_data(vu)[1023].u32[0], bits_of(1.5f));
}

TEST(a_kick_leaves_after_the_next_pair) {
    struct vu *vu = vu1();
    LOAD(vu, LOWER(IADDIU(1, 0, 5)), LOWER(XGKICK(0)), LOWER(SQ(X, 1, 0, 0)), LOWER(XGKICK(1)),
         PAIR(UPPER_NOP | E_BIT, XGKICK(0)), LOWER(XGKICK(1)));
    vu_start(vu, 0, 0);
    for (unsigned i = 0; i < 4; i++) {
        EXPECT_EQ(vu_run(vu, 1000), VU_KICKING);
        EXPECT_EQ(vu_kick_address(vu), i % 2 * 5);
        EXPECT_EQ(vu_data(vu)[0].u32[0], bits_of(1.5f));
        vu_kick_taken(vu, 0);
    }
    EXPECT_EQ(vu_activity(vu), VU_IDLE);
}

TEST(many_programs_take_turns) {
    struct vu *vu = vu1();
    for (u32 i = 0; i < 200; i++) {
        u32 number = i % 2 ? i % 3 : i;
        RUN(vu, LOWER(IADDIU(1, 0, number)));
        EXPECT_CONTROL(vu, 1, number);
    }
}
