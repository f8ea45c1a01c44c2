/* Figures are from the console's logs of ps1-tests' timers and cpu/access-time, or from psx-spx. */
#include "tests/unit/ps1/rig.h"

static struct ps1_rig *open_rig(u32 display_mode) {
    struct ps1_rig *rig = ps1_rig_open((struct settings){0}, NULL);
    ps1_rig_write(rig, PS1_GP1, 4, 0x08000000 | display_mode);
    ps1_rig_await(rig, IRQ_VBLANK, PS1_CLOCK_HZ);
    return rig;
}

static void start(struct ps1_rig *rig, unsigned timer, u32 mode, u32 target) {
    ps1_rig_write(rig, timers_address(timer) + COUNTER_TARGET, 2, target);
    ps1_rig_write(rig, timers_address(timer) + COUNTER_MODE, 2, mode);
}

static u32 count(struct ps1_rig *rig, unsigned timer) {
    return ps1_rig_read(rig, timers_address(timer), 2);
}

static const struct {
    u32 mode;
    double rate;
} standards[] = {{0, 59.826},
                 {GPU_MODE_INTERLACED, 59.940},
                 {GPU_MODE_PAL, 49.761},
                 {GPU_MODE_PAL | GPU_MODE_INTERLACED, 50}};

TEST_LOOP(fields_come_at_the_documented_rates, COUNT_OF(standards)) {
    struct ps1_rig *rig = open_rig(standards[_i].mode);
    u64 cycles = 0;
    for (int field = 0; field < 20; field++) cycles += ps1_rig_await(rig, IRQ_VBLANK, PS1_CLOCK_HZ);
    ck_assert_double_eq_tol(20.0 * PS1_CLOCK_HZ / (double)cycles, standards[_i].rate, 0.0005);
    ck_assert_double_eq_tol(ps1_video_frame_rate(&rig->board), standards[_i].rate, 0.0005);
}

/* The console that made the log had the PAL clock, which is 0.9% slower. */
TEST(counts_match_the_console) {
    struct ps1_rig *rig = open_rig(1);
    start(rig, 0, COUNTER_EXTERNAL_CLOCK, 0);
    start(rig, 1, COUNTER_EXTERNAL_CLOCK, 0);
    start(rig, 2, COUNTER_EIGHTH_SPEED, 0);
    ps1_rig_wait(rig, 5011);
    EXPECT_NEAR(count(rig, 0), 983, 2);
    EXPECT_EQ(count(rig, 1), 2);
    EXPECT_NEAR(count(rig, 2), 626, 1);
    ps1_rig_await(rig, IRQ_VBLANK, PS1_CLOCK_HZ);
    EXPECT_EQ(count(rig, 0) + 0x10000, 263 * 426);
    EXPECT_EQ(count(rig, 1), 263);
    EXPECT_NEAR(count(rig, 2) + 0x10000, 71410, 1);
    EXPECT(ps1_rig_read(rig, timers_address(2) + COUNTER_MODE, 2) & COUNTER_REACHED_LIMIT);
    EXPECT(!(ps1_rig_read(rig, timers_address(2) + COUNTER_MODE, 2) & COUNTER_REACHED_LIMIT));
}

TEST(a_reset_at_the_target_shows_zero_twice) {
    struct ps1_rig *rig = open_rig(1);
    unsigned seen[12] = {0};
    start(rig, 2, COUNTER_RESET_AT_TARGET, 10);
    for (int i = 0; i < 1200; i++, ps1_rig_wait(rig, 1)) seen[count(rig, 2)]++;
    for (unsigned value = 0; value < 12; value++)
        EXPECT_EQ(seen[value], value == 0 ? 200 : value <= 10 ? 100 : 0);
}

TEST(a_value_past_the_target_wraps_first) {
    struct ps1_rig *rig = open_rig(1);
    start(rig, 2, COUNTER_RESET_AT_TARGET | COUNTER_IRQ_AT_TARGET, 100);
    ps1_rig_write(rig, timers_address(2), 2, 0xff00);
    EXPECT_EQ(ps1_rig_await(rig, IRQ_TIMER2, 100000), 1 + 0x100 + 100);
}

TEST(interrupts_repeat_toggle_or_come_once) {
    enum { BASE = COUNTER_EIGHTH_SPEED | COUNTER_RESET_AT_TARGET | COUNTER_IRQ_AT_TARGET };
    const u64 periods[][2] = {
        {0, NEVER}, {COUNTER_IRQ_REPEATS, 8000}, {COUNTER_IRQ_REPEATS | COUNTER_IRQ_TOGGLES, 16000}};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        struct ps1_rig *rig = open_rig(1);
        start(rig, 2, BASE | (u32)periods[i][0], 1000);
        EXPECT_NEAR(ps1_rig_await(rig, IRQ_TIMER2, 100000), 8000, 1);
        ps1_rig_reload(rig);
        EXPECT_EQ(ps1_rig_await(rig, IRQ_TIMER2, 100000), periods[i][1]);
    }
}

/* A line is 3412.5 ticks of the video clock, of which 2560 are shown; a field is 263 lines, of which 240 are.
 */
TEST(gates_follow_the_blanks) {
    struct ps1_rig *rig = open_rig(1);
    start(rig, 0, COUNTER_GATED, 0);
    start(rig, 1, COUNTER_GATED | COUNTER_EXTERNAL_CLOCK, 0);
    start(rig, 2, COUNTER_GATED, 0);
    ps1_rig_wait(rig, 21525);
    EXPECT_NEAR(count(rig, 0), 21525 * 2560 / 3412.5, 1);
    EXPECT_EQ(count(rig, 2), 0);
    ps1_rig_await(rig, IRQ_VBLANK, PS1_CLOCK_HZ);
    EXPECT_EQ(count(rig, 1), 240);

    u32 highest = 0;
    start(rig, 0, COUNTER_GATED | 2 << 1 | COUNTER_EXTERNAL_CLOCK, 0);
    for (int i = 0; i < 5000; i++, ps1_rig_wait(rig, 1)) highest = MAX(highest, count(rig, 0));
    EXPECT_NEAR(highest, 103, 5);
}

static const struct {
    u32 address;
    double cycles[3];
} accesses[] = {
    {0x1f000000, {6.94, 13.07, 25.07}}, {0x1f802000, {10.99, 25.99, 55.98}}, {0x1fa00000, {6.07, 6.01, 9.95}},
    {0x1f801800, {8.00, 14.00, 25.93}}, {0x1f801da8, {17.99, 17.99, 38.94}}, {0x1f8010f0, {3.08, 3.08, 3.01}},
    {0x1f801044, {3.01, 3.01, 3.02}},   {0x1f801814, {2.93, 2.92, 3.08}},
};

TEST_LOOP(reads_take_the_consoles_time, COUNT_OF(accesses)) {
    struct ps1_rig *rig = open_rig(1);
    for (unsigned width = 0; width < 3; width++) {
        u64 before = rig->board.clock.now;
        ps1_rig_read(rig, accesses[_i].address, 1u << width);
        EXPECT_NEAR(rig->board.clock.now - before + R3000_REGISTER_READ_CYCLES, accesses[_i].cycles[width],
                    3);
    }
}

/* The first would divide by zero, and with the others no further blank would come. */
TEST_LOOP(impossible_timing_in_a_state_is_refused, 3) {
    struct ps1_rig *rig = open_rig(0);
    struct timers *timers = &rig->board.timers;
    start(rig, 1, COUNTER_EXTERNAL_CLOCK | COUNTER_RESET_AT_TARGET, 0);
    ps1_rig_reload(rig);
    if (_i == 0) timers->counters[1].value = -1;
    if (_i == 1) timers->beam.ticks = 1;
    if (_i == 2) timers->beam.origin = 1ull << 60;
    EXPECT(!ps1_rig_try_reload(rig));
}
