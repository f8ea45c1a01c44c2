/* Times are from the console's log of ps1-tests' cdrom/timing, and replies from psx-spx. */
#include <stdlib.h>
#include <unistd.h>

#include "src/base/file.h"
#include "tests/unit/ps1/rig.h"

#define COMMAND(rig, ...) command(rig, (const u8[]){__VA_ARGS__}, sizeof((const u8[]){__VA_ARGS__}))
#define EXPECT_REPLY(answer, ...) \
    expect_reply(answer, (const u8[]){__VA_ARGS__}, sizeof((const u8[]){__VA_ARGS__}))

enum {
    NOP = 1,
    SET_LOCATION,
    PLAY,
    READ = 6,
    PAUSE = 9,
    INIT,
    SET_FILTER = 13,
    SET_MODE,
    GET_HEADER = 16,
    GET_POSITION
};
enum { GET_TRACK_COUNT = 19, GET_TRACK_START, SEEK, GET_ID = 26 };
/* Data, then XA sound in two channels by turns, then two audio tracks. */
enum {
    FIRST_XA = 75,
    FIRST_AUDIO = 150,
    SECOND_AUDIO = 225,
    SECTORS = 300,
    XA_LEVEL = 3 << 10,
    AUDIO_LEVEL = 1000
};

static struct disc *disc;
static struct {
    size_t frames;
    s16 last[2];
} heard;

static void make_sector(u8 *raw, unsigned number) {
    memset(raw + 1, 0xff, 10);
    memcpy(raw + 12, (u8[]){0, to_bcd(2 + number / 75), to_bcd(number % 75), 2, 1, number % 2, 0x08, 0}, 8);
    for (unsigned i = 0; i < DISC_DATA_SIZE; i++) raw[24 + i] = (u8)(number + i);
    if (number < FIRST_XA) return;
    memcpy(raw + 18, (u8[]){0x64, 0x01}, 2);
    for (unsigned i = 0; i < 18 * 128; i++) raw[24 + i] = i % 128 < 16 ? 2 : number % 2 ? 0xd3 : 0;
    for (unsigned i = 0; number >= FIRST_AUDIO && i < DISC_RAW_SIZE; i += 4) store_u32(raw + i, AUDIO_LEVEL);
}

static void hear(void *context, const s16 *samples, size_t frame_count) {
    heard.frames += frame_count;
    memcpy(heard.last, samples + 2 * frame_count - 2, sizeof heard.last);
}

static struct ps1_rig *open_rig(struct settings settings) {
    byte_array cue = {0};
    bytes_printf(&cue,
                 "FILE \"%s\" BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\n"
                 "TRACK 02 AUDIO\nINDEX 01 00:02:00\nTRACK 03 AUDIO\nINDEX 01 00:03:00\n",
                 strrchr(unit_temporary_path("cd.bin"), '/') + 1);
    u8 *image = calloc(SECTORS, DISC_RAW_SIZE);
    for (unsigned number = 0; number < SECTORS; number++) make_sector(image + number * DISC_RAW_SIZE, number);
    EXPECT(file_write(unit_temporary_path("cd.bin"), image, SECTORS * DISC_RAW_SIZE, NULL));
    EXPECT(file_write(unit_temporary_path("cd.cue"), cue.items, cue.count, NULL));
    array_free(&cue);
    free(image);
    disc_close(disc);
    tw_error error;
    disc = disc_open(unit_temporary_path("cd.cue"), &error);
    ck_assert_msg(disc, "%s", error.message);
    struct ps1_rig *rig = ps1_rig_open(settings, disc);
    rig->board.cd.ports.play = hear;
    heard.frames = 0;
    return rig;
}

struct answer {
    u8 bytes[1 + CD_FIFO_SIZE]; /* the interrupt, then the reply */
    unsigned length;
    u64 cycles;
};

static struct answer next_answer(struct ps1_rig *rig) {
    ps1_rig_reload(rig);
    struct answer answer = {.cycles = ps1_rig_await(rig, IRQ_CDROM, 3 * PS1_CLOCK_HZ)};
    ps1_rig_write(rig, CD_BASE, 1, 1);
    answer.bytes[answer.length++] = ps1_rig_read(rig, CD_BASE + 3, 1) & 7;
    while (ps1_rig_read(rig, CD_BASE, 1) & 0x20)
        answer.bytes[answer.length++] = (u8)ps1_rig_read(rig, CD_BASE + 1, 1);
    ps1_rig_write(rig, CD_BASE + 3, 1, 0x1f);
    ps1_rig_write(rig, CD_BASE, 1, 0);
    return answer;
}

static struct answer command(struct ps1_rig *rig, const u8 *bytes, unsigned count) {
    for (unsigned i = 1; i < count; i++) ps1_rig_write(rig, CD_BASE + 2, 1, bytes[i]);
    ps1_rig_write(rig, CD_BASE + 1, 1, bytes[0]);
    return next_answer(rig);
}

static void expect_reply(struct answer answer, const u8 *bytes, unsigned count) {
    EXPECT_EQ(answer.length, count);
    ck_assert_mem_eq(answer.bytes, bytes, count);
}

static const u8 *fetch(struct ps1_rig *rig, u32 size) {
    ps1_rig_write(rig, CD_BASE + 3, 1, 0x80);
    ps1_rig_transfer(rig, DMA_CDROM, 0, size / 4, DMA_FORCED);
    return rig->board.ram.bytes;
}

static void start_reading(struct ps1_rig *rig, u8 mode, u8 second) {
    COMMAND(rig, SET_MODE, mode);
    ps1_rig_wait(rig, PS1_CLOCK_HZ);
    COMMAND(rig, SET_LOCATION, 0, second, 0);
    EXPECT_REPLY(COMMAND(rig, READ), CD_ACKNOWLEDGE, 0x02);
}

TEST(it_describes_the_disc_and_refuses_nonsense) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    EXPECT_REPLY(COMMAND(rig, GET_TRACK_COUNT), CD_ACKNOWLEDGE, 0x02, 1, 3);
    EXPECT_REPLY(COMMAND(rig, GET_TRACK_START, 2), CD_ACKNOWLEDGE, 0x02, 0, 4);
    EXPECT_REPLY(COMMAND(rig, GET_TRACK_START, 4), CD_ERROR, 0x03, 0x10);
    EXPECT_REPLY(COMMAND(rig, SET_LOCATION, 0, 0x60, 0), CD_ERROR, 0x03, 0x10);
    EXPECT_REPLY(COMMAND(rig, SET_LOCATION, 0), CD_ERROR, 0x03, 0x20);
    EXPECT_REPLY(COMMAND(rig, 0x17), CD_ERROR, 0x03, 0x40);
    EXPECT_REPLY(COMMAND(rig, GET_HEADER), CD_ERROR, 0x03, 0x80);
    COMMAND(rig, GET_ID);
    EXPECT_REPLY(next_answer(rig), CD_COMPLETE, 0x02, 0, 0x20, 0, 'S', 'C', 'E', 'A');
    COMMAND(rig, SET_LOCATION, 0, 2, 0x16);
    COMMAND(rig, SEEK);
    EXPECT_REPLY(COMMAND(rig, NOP), CD_ACKNOWLEDGE, 0x42);
    EXPECT_REPLY(next_answer(rig), CD_COMPLETE, 0x02);
    EXPECT_REPLY(COMMAND(rig, GET_HEADER), CD_ACKNOWLEDGE, 0, 2, 0x16, 2, 1, 0, 0x08, 0);
    EXPECT_REPLY(COMMAND(rig, GET_POSITION), CD_ACKNOWLEDGE, 1, 1, 0, 0, 0x16, 0, 2, 0x16);
    COMMAND(rig, SET_LOCATION, 0x74, 0x30, 0);
    COMMAND(rig, SEEK);
    EXPECT_REPLY(next_answer(rig), CD_ERROR, 0x06, 0x04);

    rig = ps1_rig_open((struct settings){0}, NULL);
    EXPECT_REPLY(COMMAND(rig, READ), CD_ERROR, 0x01, 0x80);
}

TEST_LOOP(it_takes_the_consoles_time, 2) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    EXPECT_NEAR(COMMAND(rig, INIT).cycles, 75086, 5);
    EXPECT_NEAR(next_answer(rig).cycles, 476300, 5);
    EXPECT_NEAR(COMMAND(rig, NOP).cycles, 45993, 5);
    EXPECT_NEAR(COMMAND(rig, SET_MODE, 0).cycles, 48242, 5);
    EXPECT_NEAR(COMMAND(rig, SET_LOCATION, 0, 2, 0).cycles, 57955, 5);
    start_reading(rig, _i ? 0x80 : 0, 2);
    EXPECT_NEAR(next_answer(rig).cycles, _i ? 865245 : 784104, 5);
    EXPECT_NEAR(next_answer(rig).cycles, _i ? 222289 : 446131, 2);
    EXPECT_REPLY(COMMAND(rig, PAUSE), CD_ACKNOWLEDGE, 0x22);
    EXPECT_NEAR(next_answer(rig).cycles, _i ? 1036808 : 1011910, 2);
}

TEST(a_repeated_init_does_not_start_again) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    COMMAND(rig, INIT);
    ps1_rig_wait(rig, 200000);
    struct answer answer = COMMAND(rig, INIT);
    EXPECT_REPLY(answer, CD_COMPLETE, 0x02);
    EXPECT_NEAR(answer.cycles, 276000, 1);
}

TEST(a_second_request_does_not_rewind_a_sector) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    start_reading(rig, 0xa0, 2);
    for (u8 number = 0; number < 3; number++) {
        EXPECT_REPLY(next_answer(rig), CD_DATA_READY, 0x22);
        EXPECT_EQ(fetch(rig, 12)[2], number);
        EXPECT_EQ(fetch(rig, DISC_DATA_SIZE)[100], number + 100);
    }
}

TEST(a_sector_that_cannot_be_read_halts_every_time) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    EXPECT(truncate(unit_temporary_path("cd.bin"), 0) == 0);
    for (int attempt = 0; attempt < 2; attempt++) {
        rig->host.halt.reason = HALT_NONE;
        COMMAND(rig, SET_LOCATION, 0, 3, 0x50);
        COMMAND(rig, SEEK);
        next_answer(rig);
        EXPECT_EQ(rig->host.halt.reason, HALT_CRASHED);
    }
}

TEST(a_slow_reader_gets_the_oldest_sector_and_then_the_newest) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    start_reading(rig, 0, 2);
    next_answer(rig);
    ps1_rig_wait(rig, 6 * PS1_CLOCK_HZ / 75 + 1000);
    const u8 expected[] = {1, 6, 7};
    for (size_t i = 0; i < sizeof expected; i++) {
        next_answer(rig);
        EXPECT_EQ(fetch(rig, 4)[0], expected[i]);
    }
}

TEST(instant_loads_wait_only_for_the_reader) {
    struct ps1_rig *rig = open_rig((struct settings){.instant_loads = true});
    start_reading(rig, 0, 2);
    for (u8 number = 0; number < 50; number++) {
        EXPECT(next_answer(rig).cycles < (number ? 5000 : 50000));
        ps1_rig_wait(rig, 50000);
        EXPECT_EQ(fetch(rig, DISC_DATA_SIZE)[0], number);
    }
}

/* The chosen channel comes four times as fast as it can be played, and the surplus is dropped. */
TEST_LOOP(xa_is_filtered_and_plays_at_its_own_pace, 2) {
    struct ps1_rig *rig = open_rig((struct settings){.instant_loads = _i});
    COMMAND(rig, SET_FILTER, 1, 1);
    start_reading(rig, 0xc8, 3);
    EXPECT_EQ(ps1_rig_await(rig, IRQ_CDROM, PS1_CLOCK_HZ * 2 / 5), NEVER);
    EXPECT_EQ(heard.frames, 8 * 2352);
    /* The documented filter passes 90% of a steady level. */
    EXPECT_NEAR(heard.last[0], XA_LEVEL * 0.906, 2);
    EXPECT_NEAR(-heard.last[1], XA_LEVEL * 0.906, 2);
}

TEST(a_track_plays_with_reports_and_pauses_at_its_end) {
    struct ps1_rig *rig = open_rig((struct settings){0});
    const u8 half_of_left_to_right[][2] = {{0, 2}, {3, 0x40}, {0, 3}, {3, 0x20}, {0, 0}};
    for (size_t i = 0; i < COUNT_OF(half_of_left_to_right); i++)
        ps1_rig_write(rig, CD_BASE + half_of_left_to_right[i][0], 1, half_of_left_to_right[i][1]);
    COMMAND(rig, SET_MODE, 0x06);
    COMMAND(rig, PLAY, 2);
    EXPECT_REPLY(next_answer(rig), CD_DATA_READY, 0x82, 2, 1, 0, 4, 0, AUDIO_LEVEL % 256, AUDIO_LEVEL / 256);
    EXPECT_REPLY(next_answer(rig), CD_DATA_READY, 0x82, 2, 1, 0, 0x80, 0x10, AUDIO_LEVEL % 256,
                 AUDIO_LEVEL / 256);
    for (int report = 2; report < 8; report++) next_answer(rig);
    EXPECT_REPLY(next_answer(rig), CD_DATA_END, 0x02);
    EXPECT_EQ(heard.frames, PS1_SAMPLE_RATE);
    EXPECT(heard.last[0] == AUDIO_LEVEL && heard.last[1] == AUDIO_LEVEL / 2);
}
