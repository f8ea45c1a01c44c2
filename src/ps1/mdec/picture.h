/* The MDEC's arithmetic: coefficients to samples, and samples to pixels. */
#pragma once

#include "src/base/types.h"

enum { MDEC_BLOCK_SIDE = 8, MDEC_BLOCK_SIZE = 64 };

/* In the order in which they arrive. A monochrome picture has only the first, as its luminance. */
enum mdec_block { MDEC_CR, MDEC_CB, MDEC_Y, MDEC_BLOCK_COUNT = MDEC_Y + 4 };

enum mdec_depth { MDEC_4_BITS, MDEC_8_BITS, MDEC_24_BITS, MDEC_15_BITS };

struct mdec_format {
    enum mdec_depth depth;
    bool is_signed, sets_top_bit;
};

static inline bool mdec_is_colour(struct mdec_format format) {
    return format.depth >= MDEC_24_BITS;
}

enum { MDEC_LARGEST_OUTPUT = 4 * MDEC_BLOCK_SIZE * 3 };

/* The inverse DCT, in place, by the guest's own matrix. */
void mdec_transform(s16 block[MDEC_BLOCK_SIZE], const s16 matrix[MDEC_BLOCK_SIZE]);
/* Writes a macroblock's pixels row by row, and returns their size in bytes. */
u32 mdec_make_pixels(const s16 blocks[MDEC_BLOCK_COUNT][MDEC_BLOCK_SIZE], struct mdec_format format,
                     u8 *pixels);
