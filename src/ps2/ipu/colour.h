/* The IPU's conversions between the formats of a 16x16 macroblock. */
#pragma once

#include "src/ps2/ipu/macroblock.h"

enum { PALETTE_SIZE = 16 };

/* A pixel whose three channels are all below a threshold becomes transparent, or half so. */
struct alpha_thresholds {
    u16 transparent, translucent;
};

void colour_from_ycbcr(const s16 *samples, struct alpha_thresholds thresholds, u32 *pixels);
void colour_to_16_bits(const u32 *pixels, bool dithered, u16 *packed);
/* Two pixels to a byte, each the nearest colour of the palette. */
void colour_to_indices(const u16 *packed, const u16 palette[PALETTE_SIZE], u8 *indices);
