/* SIO2MAN's transfers, with the packets that the open SDK's PADMAN and MCMAN send. */
#include "tests/unit/iop/rig.h"

enum { RECORD = 0x100000, SENT = 0x101000, RECEIVED = 0x102000, TRANSFER = 25, CARD_PORT = 2 };

static u32 packet_word(u32 port, u32 size) {
    return port | size << 8 | size << 18;
}

static bool transfer(struct rig *rig) {
    iop_sio2man.functions[TRANSFER](rig->iop, (u32[]){RECORD});
    return iop_load(rig->iop, RECORD) == 0x1100;
}

/* NULL if nothing answered. */
static const u8 *exchange(struct rig *rig, u32 port, u32 size, const u8 bytes[32]) {
    iop_copy_in(rig->iop, SENT, bytes, 32);
    IOP_STORE_WORDS(rig->iop, RECORD + 40, packet_word(port, size), 0);
    IOP_STORE_WORDS(rig->iop, RECORD + 108, size, size, SENT, RECEIVED);
    return transfer(rig) ? iop_view(rig->iop, RECEIVED, size) : NULL;
}

#define EXCHANGE(rig, port, size, ...) exchange(rig, port, size, (const u8[32]){__VA_ARGS__})

TEST(a_pad_is_configured_for_pressure) {
    struct rig *rig = iop_rig_start();
    rig->host.pads[1] = (struct pad_input){1 << PAD_LEFT, .left_y = -128, .pressure[PAD_LEFT] = 9};
    EXPECT(memcmp(EXCHANGE(rig, 1, 5, 1, 0x42), (u8[]){0xff, 0x41, 0x5a, 0x7f, 0xff}, 5) == 0);
    EXPECT(!EXCHANGE(rig, 1, 6, 0x21, 0x12));
    EXCHANGE(rig, 1, 5, 1, 0x43, 0, 1);
    EXPECT_EQ(EXCHANGE(rig, 1, 9, 1, 0x45)[3], 3);
    EXCHANGE(rig, 1, 9, 1, 0x44, 0, 1, 3);
    EXPECT_EQ(load_u32(EXCHANGE(rig, 1, 9, 1, 0x41) + 3), 0x3ffff);
    EXCHANGE(rig, 1, 9, 1, 0x4f, 0, 0xff, 0xff, 3);
    EXCHANGE(rig, 1, 9, 1, 0x43, 0, 0);
    iop_rig_reload(rig);
    EXPECT(memcmp(EXCHANGE(rig, 1, 21, 1, 0x42),
                  (u8[]){0xff, 0x79, 0x5a, 0x7f, 0xff, 128, 128, 128, 0, 0, 9, 0}, 12) == 0);
    iop_rig_destroy(rig);
}

TEST(a_card_is_written_read_and_erased) {
    struct rig *rig = iop_rig_create();
    iop_rig_insert_card(rig, NULL);
    iop_rig_boot(rig);
    const u8 *page = rig->media.cards[0]->ram.bytes + 0x210 * CARD_PS2_PAGE_SIZE;
    EXPECT(!EXCHANGE(rig, CARD_PORT + 1, 4, 0x81, 0x11));
    EXCHANGE(rig, CARD_PORT, 5, 0x81, 0x27, 0x5a);
    EXPECT(memcmp(EXCHANGE(rig, CARD_PORT, 13, 0x81, 0x26) + 2,
                  (u8[]){0x2b, 0, 2, 16, 0, 0, 0x40, 0, 0, 0x52, 0x5a}, 11) == 0);
    EXCHANGE(rig, CARD_PORT, 9, 0x81, 0x22, 0x10, 2);
    EXCHANGE(rig, CARD_PORT, 8, 0x81, 0x42, 2, 0x12, 0x34);
    EXPECT_EQ(load_u32(page), 0xffff3412);

    /* Two packets by DMA, in blocks of 144 bytes. */
    iop_copy_in(rig->iop, SENT, (u8[]){0x81, 0x23, 0x10, 2, 0, 0}, 6);
    iop_copy_in(rig->iop, SENT + 144, (u8[]){0x81, 0x43, 2}, 3);
    IOP_STORE_WORDS(rig->iop, RECORD + 40, packet_word(CARD_PORT, 9) | 0x70, packet_word(CARD_PORT, 8) | 0x70,
                    0);
    IOP_STORE_WORDS(rig->iop, RECORD + 124, SENT, 36, 2, RECEIVED, 36, 2);
    EXPECT(transfer(rig));
    EXPECT(memcmp(iop_view(rig->iop, RECEIVED + 147, 5), (u8[]){0x2b, 0x12, 0x34, 0x26, 0x5a}, 5) == 0);

    EXCHANGE(rig, CARD_PORT, 9, 0x81, 0x21, 0x10, 2);
    EXCHANGE(rig, CARD_PORT, 4, 0x81, 0x82);
    EXPECT_EQ(load_u32(page), UINT32_MAX);
    iop_rig_destroy(rig);
}
