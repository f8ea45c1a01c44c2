/* Hopper: a figure that walks and jumps over a landscape. It is built the way retail games are: its own
 * interrupt dispatcher and its own pad and CD drivers, with the kernel for files and the memory card. */
#pragma once

#include "tests/guests/ps1/system.h"

enum { PAD_START = 1 << 3, PAD_RIGHT = 1 << 5, PAD_LEFT = 1 << 7, PAD_CROSS = 1 << 14 };
enum { SECTOR_SIZE = 2048, COLUMN_WIDTH = 64 };

/* Up is positive. */
struct player {
    int x, y, rise;
};

extern struct player player;
extern int tick;
extern u8 heights[SECTOR_SIZE];

/* hopper_drivers.c */
extern volatile int vblanks, sectors_streamed;
extern volatile u32 stream_checksum;
void start_interrupts(void);
void wait_for_vblank(void);
u32 read_pad(void);
/* Sums the sectors in the background. */
void start_stream(u32 first, int count);

/* hopper_scene.c */
void start_video(void);
void draw_scene(void);
void show_scene(void);
