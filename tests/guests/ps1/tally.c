/* Counts the frames in which right is held, going on from what is on the card. Start saves the count. */
#include "tests/guests/ps1/system.h"

KERNEL(b, 0x12, InitPAD);
KERNEL(b, 0x13, StartPAD);

enum { PAD_START = 1 << 3, PAD_RIGHT = 1 << 5, NOT_POLLED = 0x55, PAD_BYTES = 34 };

static const char save_name[] = "bu00:BASLUS-00000TALLY";
static volatile u8 pads[2][PAD_BYTES];
volatile int tally[32]; /* a sector of the card */

static void use_card(int mode, int (*transfer)()) {
    int file = open(save_name, mode);
    if (file < 0) return;
    if (transfer) transfer(file, tally, sizeof tally);
    close(file);
}

static u32 wait_for_buttons(void) {
    pads[0][0] = NOT_POLLED;
    while (pads[0][0] == NOT_POLLED) continue;
    return ~pads[0][2];
}

void _start(void) {
    InitPAD(pads[0], PAD_BYTES, pads[1], PAD_BYTES);
    InitCARD(1);
    StartCARD();
    StartPAD();
    _bu_init();
    use_card(READ, read);
    printf("found %d\n", tally[0]);
    for (;;) {
        u32 buttons = wait_for_buttons();
        if (buttons & PAD_RIGHT) tally[0]++;
        if (!(buttons & PAD_START)) continue;
        use_card(CREATE | BLOCKS, 0);
        use_card(WRITE, write);
    }
}
