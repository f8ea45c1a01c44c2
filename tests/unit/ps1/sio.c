/* The exchanges are those that psx-spx documents. */
#include "tests/unit/ps1/rig.h"

#define BYTES(...) (const u8[]){__VA_ARGS__}, sizeof((const u8[]){__VA_ARGS__})

enum {
    FIRST_PORT = 0x1003,
    SECOND_PORT = 0x3003,
    CLEAR_INTERRUPT = 0x10,
    BYTE_CYCLES = 8 * 0x88,
    LONGEST = 140
};

struct answer {
    u8 bytes[LONGEST];
    unsigned length;
    u64 cycles;
};

/* Sends zeros after the bytes given, until the device stops acknowledging. */
static struct answer talk(struct ps1_rig *rig, u16 port, const u8 *bytes, unsigned count) {
    struct answer answer = {.cycles = rig->board.clock.now};
    ps1_rig_write(rig, SIO_BASE + SIO_MODE, 2, 0x0d);
    ps1_rig_write(rig, SIO_BASE + SIO_BAUD, 2, 0x88);
    for (u64 waited = 0; waited != NEVER; answer.length++) {
        EXPECT(answer.length < LONGEST);
        ps1_rig_write(rig, SIO_BASE + SIO_CONTROL, 2, port | CLEAR_INTERRUPT);
        ps1_rig_write(rig, SIO_BASE + SIO_DATA, 1, answer.length < count ? bytes[answer.length] : 0);
        ps1_rig_reload(rig);
        waited = ps1_rig_await(rig, IRQ_SIO0, 40000);
        EXPECT(waited > BYTE_CYCLES + 100);
        answer.bytes[answer.length] = (u8)ps1_rig_read(rig, SIO_BASE + SIO_DATA, 1);
    }
    ps1_rig_write(rig, SIO_BASE + SIO_CONTROL, 2, 0);
    answer.cycles = rig->board.clock.now - answer.cycles - 40000;
    return answer;
}

static void expect_answer(struct answer answer, const u8 *bytes, unsigned count) {
    EXPECT_EQ(answer.length, count);
    ck_assert_mem_eq(answer.bytes, bytes, count);
}

TEST_LOOP(a_pad_is_digital_until_it_is_switched, 2) {
    struct ps1_rig *rig = ps1_rig_open((struct settings){_i}, NULL);
    rig->host.pads[1] = (struct pad_input){1 << PAD_L3 | 1 << PAD_UP | 1 << PAD_CROSS, -128, 0, 127, 1};
    expect_answer(talk(rig, FIRST_PORT, BYTES(1, 0x42)), BYTES(0xff, 0x41, 0x5a, 0xff, 0xff));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x45)), BYTES(0xff, 0x41));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x43, 0, 1)), BYTES(0xff, 0x41, 0x5a, 0xef, 0xbf));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x44, 0, 1, 3)), BYTES(0xff, 0xf3, 0x5a, 0, 0, 0, 0, 0, 0));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x45)), BYTES(0xff, 0xf3, 0x5a, 1, 2, 1, 2, 1, 0));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x46, 0, 1)), BYTES(0xff, 0xf3, 0x5a, 0, 0, 1, 1, 1, 0x14));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x4c, 0, 1)), BYTES(0xff, 0xf3, 0x5a, 0, 0, 0, 7, 0, 0));
    talk(rig, SECOND_PORT, BYTES(1, 0x43, 0, 0));
    expect_answer(talk(rig, SECOND_PORT, BYTES(1, 0x42)),
                  BYTES(0xff, 0x73, 0x5a, 0xed, 0xbf, 0xff, 0x81, 0, 0x80));
}

TEST(a_card_keeps_a_sector_only_if_its_checksum_is_right) {
    struct ps1_rig *rig = ps1_rig_open((struct settings){0}, NULL);
    u8 write[135] = {0x81, 'W', 0, 0, 0x01, 0x23, 0xaa, [133] = 0x0f};
    struct answer answer = talk(rig, FIRST_PORT, write, sizeof write);
    EXPECT(answer.length == 138 && answer.bytes[1] == 0x08 && answer.bytes[137] == 'N');
    EXPECT_EQ(*card_read(rig->board.sio.cards[0].storage, 0x123 * 128, 1), 0xff);

    write[134] = 0x01 ^ 0x23 ^ 0xaa ^ 0x0f;
    answer = talk(rig, FIRST_PORT, write, sizeof write);
    EXPECT_EQ(answer.bytes[137], 'G');
    EXPECT_NEAR(answer.cycles, 137 * 1500, 1);

    answer = talk(rig, FIRST_PORT, BYTES(0x81, 'R', 0, 0, 0x01, 0x23));
    ck_assert_mem_eq(answer.bytes, ((u8[]){0xff, 0, 0x5a, 0x5d, 0, 0x01, 0x5c, 0x5d, 0x01, 0x23}), 10);
    ck_assert_mem_eq(answer.bytes + 10, write + 6, 129);
    EXPECT(answer.length == 140 && answer.bytes[139] == 'G');
    EXPECT_NEAR(answer.cycles, 139 * 1500 + 31000, 1);
}

TEST(a_bad_sector_or_an_empty_slot_ends_the_exchange) {
    struct ps1_rig *rig = ps1_rig_open((struct settings){0}, NULL);
    expect_answer(talk(rig, FIRST_PORT, BYTES(0x81, 'R', 0, 0, 4, 0)),
                  BYTES(0xff, 8, 0x5a, 0x5d, 0, 4, 0x5c, 0x5d, 0xff, 0xff));
    expect_answer(talk(rig, FIRST_PORT, BYTES(0x81, 'S')),
                  BYTES(0xff, 8, 0x5a, 0x5d, 0x5c, 0x5d, 4, 0, 0, 0x80));
    expect_answer(talk(rig, SECOND_PORT, BYTES(0x81, 'R')), BYTES(0xff));
}
