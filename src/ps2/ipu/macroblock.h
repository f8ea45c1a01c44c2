/* Decodes a macroblock's six blocks. It can stop for input between any two codes. */
#pragma once

#include "src/base/state.h"
#include "src/ps2/ipu/bitstream.h"
#include "src/ps2/ipu/vlc.h"

enum { BLOCK_SIDE = 8, BLOCK_SIZE = 64, MACROBLOCK_SIDE = 16, MACROBLOCK_PIXELS = 256 };
enum { BLOCK_CB = 4, BLOCK_CR, BLOCK_COUNT, ALL_BLOCKS = 0x3f };

/* Fields of IPU_CTRL that describe the picture. */
enum {
    CTRL_DC_PRECISION = 16,
    CTRL_ALTERNATE_SCAN = 20,
    CTRL_INTRA_VLC = 21,
    CTRL_NONLINEAR_SCALE = 22,
    CTRL_MPEG1 = 23,
    CTRL_PICTURE_TYPE = 24,
};

enum picture_type { PICTURE_I = 1, PICTURE_P, PICTURE_B, PICTURE_D };

struct macroblock {
    u8 matrices[2][BLOCK_SIZE]; /* intra, then non-intra; in zigzag order */
    u16 predictors[3];
    u8 scale_code;
    bool intra, interlaced;
    bool damaged;

    u8 pattern; /* the first block is bit 5 */
    u8 block;
    u8 next; /* place in the scan; 0 before the block's first code */
    s16 coefficients[BLOCK_SIZE];
    s16 samples[BLOCK_COUNT * BLOCK_SIZE]; /* 16x16 luminance, then 8x8 Cb and Cr */
};

void macroblock_reset_predictors(struct macroblock *macroblock, u32 ctrl);
void macroblock_begin(struct macroblock *macroblock, unsigned pattern);
/* True when it is complete. A bad code ends its block and sets `damaged`. */
bool macroblock_continue(struct macroblock *macroblock, struct bitstream *stream,
                         const struct vlc_table *tables, u32 ctrl);
/* Only a macroblock `in_progress` has its samples saved. */
void macroblock_state(struct macroblock *macroblock, bool in_progress, struct state *state);
