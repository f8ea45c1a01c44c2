/* A PS1 board whose CPU never runs: a test makes the bus accesses itself, and lets time pass. */
#pragma once

#include "src/ps1/board.h"
#include "tests/unit/unit.h"

#define EXPECT_NEAR(actual, expected, percent) \
    do { \
        double actual_ = (double)(actual), expected_ = (double)(expected); \
        if (actual_ * 100 < expected_ * (100 - (percent)) || actual_ * 100 > expected_ * (100 + (percent))) \
            ck_abort_msg("%s is %.1f, expected %.1f within %d%%", #actual, actual_, expected_, percent); \
    } while (0)

#define SEND_GP0(rig, ...) \
    ps1_rig_draw(rig, (const u32[]){__VA_ARGS__}, sizeof((const u32[]){__VA_ARGS__}) / 4)
#define XY(x, y) ((u16)(x) | (u32)(y) << 16)

struct ps1_rig {
    struct host host;
    struct ps1_board board;
};

/* There is one at a time: each call closes the last. It has a blank card in the first slot, all DMA
 * channels enabled, and all of VRAM as its drawing area. */
struct ps1_rig *ps1_rig_open(struct settings settings, struct disc *disc);
u32 ps1_rig_read(struct ps1_rig *rig, u32 address, u32 size);
void ps1_rig_write(struct ps1_rig *rig, u32 address, u32 size, u32 value);
void ps1_rig_wait(struct ps1_rig *rig, u64 cycles);
/* Acknowledges it too. Returns the cycles waited, or NEVER if `limit` passed first. */
u64 ps1_rig_await(struct ps1_rig *rig, enum irq_line line, u64 limit);
/* Returns the cycles until the channel has finished. */
u64 ps1_rig_transfer(struct ps1_rig *rig, enum dma_channel_id channel, u32 address, u32 blocks, u32 control);
void ps1_rig_draw(struct ps1_rig *rig, const u32 *words, u32 count);
u16 *ps1_rig_pixel(struct ps1_rig *rig, u32 x, u32 y);
/* Saves the board and loads it again, which must change nothing. */
void ps1_rig_reload(struct ps1_rig *rig);
/* The same, for a board that a test has damaged. */
bool ps1_rig_try_reload(struct ps1_rig *rig);
