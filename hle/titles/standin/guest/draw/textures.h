/* The game's textures: 64 texels square, of 8 bits through a palette, and all computed at start-up. */
#pragma once

#include "lib/types.h"

enum Texture {
    TEXTURE_PLAIN,
    TEXTURE_FLAGSTONES,
    TEXTURE_BRICKS,
    TEXTURE_PLANKS,
    TEXTURE_MOSS,
    TEXTURE_RIPPLES,
    TEXTURE_GLOW,
    TEXTURE_RUNES,
    TEXTURE_FONT,
    TEXTURE_COUNT,
};

enum { TEXTURE_SIZE = 64, GLYPH_CELL = 8, GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7 };

void textures_upload(void);
void texture_select(enum Texture texture);
/* The font's cell for a capital or a digit, counted along its rows; -1 for anything else. */
int glyph_cell(char character);
