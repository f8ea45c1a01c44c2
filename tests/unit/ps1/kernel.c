/* tests/guests/ps1/tour.c checks what the kernel answers. This checks that no call can harm the host. */
#include "hle/kernel/ps1/kernel.h"

#include "hle/kernel/ps1/card_directory.h"
#include "src/base/random.h"
#include "tests/unit/ps1/rig.h"

enum { PATHS = 0x20000, PATH_SIZE = 32 };

static u32 awkward_value(u64 *seed) {
    static const u32 edges[] = {0,          1,          2,          16,         128,        0x10200,
                                0x801ffffe, 0x1f8003ff, 0xbfc7ffff, 0x7fffffff, 0x80000000, UINT32_MAX};
    switch (random_below(seed, 4)) {
    case 0: return PATHS + PATH_SIZE * random_below(seed, 4);
    case 1: return (u32)random_next(seed) >> random_below(seed, 32);
    default: return edges[random_below(seed, COUNT_OF(edges))];
    }
}

TEST_LOOP(every_routine_survives_awkward_arguments, 4) {
    static const char paths[][PATH_SIZE] = {"bu00:SAVE", "cdrom:\\*", "%99999s%*d%.*s%", "tty:"};
    static struct ps1_kernel kernel;
    struct ps1_rig *rig = ps1_rig_open((struct settings){0}, NULL);
    struct core *core = rig->board.core;
    u64 seed = (u64)_i, halts = 0;
    ps1_kernel_init(&kernel, &rig->board);
    card_format(rig->board.sio.cards[0].storage);
    for (unsigned call = 0; call < 20000; call++) {
        if (call % 200 == 0) ps1_install(&kernel, 16, 4, 0x801fff00);
        ps1_copy_in(&kernel, PATHS, paths, sizeof paths);
        for (unsigned reg = REG_V0; reg <= REG_S7; reg++) core_set32(core, reg, awkward_value(&seed));
        core_set32(core, REG_SP, 0x801fff00);
        u32 number = random_below(&seed, PS1_ROUTINE_COUNT + 1);
        EXPECT_EQ(core->bus.gate(&kernel, number), number < PS1_ROUTINE_COUNT);
        halts += rig->host.halt.reason == HALT_CRASHED;
        rig->host.halt.reason = HALT_NONE;
    }
    EXPECT(halts > 100);
}

TEST(a_file_whose_blocks_were_reused_stays_deleted) {
    struct card *card = ps1_rig_open((struct settings){0}, NULL)->board.sio.cards[0].storage;
    card_format(card);
    EXPECT(card_create_file(card, "SHORT", 1) == 0 && card_create_file(card, "LONG", 3) == 1);
    EXPECT(card_mark_file(card, 1, BLOCK_USED, BLOCK_FREE));
    card_set_entry(card, 3, &(struct card_entry){BLOCK_USED | BLOCK_FIRST, CARD_BLOCK_SIZE, CARD_NO_BLOCK});
    EXPECT(!card_mark_file(card, 1, BLOCK_FREE, BLOCK_USED));
    EXPECT_EQ(card_entry_of(card, 1).state, BLOCK_FREE | BLOCK_FIRST);
}
