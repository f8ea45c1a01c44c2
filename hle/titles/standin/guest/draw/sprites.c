/* The 2D part of a frame. */
#include "draw/draw.h"
#include "draw/packets.h"
#include "lib/libc.h"

static u32 screen_point(int x, int y) {
    return (SCREEN_CENTRE - SCREEN_WIDTH / 2 + x) << 4 | (u32)(SCREEN_CENTRE - SCREEN_HEIGHT / 2 + y) << 20;
}

/* With one of the font's cells on it, unless `cell` is negative. */
void draw_sprite(u32 flags, int x, int y, int width, int height, u32 rgba, int cell) {
    enum { CELLS_ACROSS = TEXTURE_SIZE / GLYPH_CELL, NUDGE = 0x00010001 };
    u32 u = cell % CELLS_ACROSS * GLYPH_CELL, v = cell / CELLS_ACROSS * GLYPH_CELL;
    gs_write(GS_PRIM, PRIM_SPRITE | flags | (cell >= 0 ? PRIM_TEXTURED | PRIM_UV : 0));
    gs_write(GS_RGBAQ, rgba);
    if (cell >= 0) gs_write(GS_UV, (u << 4 | v << 20) + NUDGE);
    gs_write(GS_XYZ2, screen_point(x, y));
    if (cell >= 0) gs_write(GS_UV, ((u + GLYPH_WIDTH) << 4 | (v + GLYPH_HEIGHT) << 20) + NUDGE);
    gs_write(GS_XYZ2, screen_point(x + width, y + height));
}

void draw_panel(int x, int y, int width, int height, u32 rgba) {
    select_material(TEXTURE_FONT, BLEND_MIX, false);
    draw_sprite(PRIM_BLENDED, x, y, width, height, rgba, -1);
}

static void draw_glyphs(int x, int y, int scale, u32 rgba, const char *text) {
    for (; *text; text++, x += (GLYPH_WIDTH + 1) * scale) {
        int cell = glyph_cell(*text);
        if (cell >= 0) draw_sprite(PRIM_BLENDED, x, y, GLYPH_WIDTH * scale, GLYPH_HEIGHT * scale, rgba, cell);
    }
}

void draw_text(int x, int y, int scale, u32 rgb, const char *text) {
    const u32 opaque = 0x80000000;
    select_material(TEXTURE_FONT, BLEND_MIX, false);
    draw_glyphs(x + (scale + 1) / 2, y + (scale + 1) / 2, scale, opaque, text);
    draw_glyphs(x, y, scale, opaque | (rgb >> 1 & 0x7f7f7f), text);
}

void draw_centred_text(int y, int scale, u32 rgb, const char *text) {
    draw_text((SCREEN_WIDTH - (strlen(text) * (GLYPH_WIDTH + 1) - 1) * scale) / 2, y, scale, rgb, text);
}

void draw_fade(float darkness) {
    if (darkness > 0)
        draw_panel(0, 0, SCREEN_WIDTH, SCREEN_HEIGHT, (u32)(s32)(0x80 * clamp(darkness, 0, 1)) << 24);
}
