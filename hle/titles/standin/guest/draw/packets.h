/* The display, and the DMA chain to VIF1 that draws a frame. */
#pragma once

#include "lib/types.h"

enum { SCREEN_WIDTH = 512, SCREEN_HEIGHT = 448, SCREEN_CENTRE = 2048 };
enum { DEPTH_PAGE = 224, TEXTURE_PAGE = 336 };

enum GsRegister {
    GS_PRIM = 0x00,
    GS_RGBAQ = 0x01,
    GS_UV = 0x03,
    GS_XYZ2 = 0x05,
    GS_TEX0 = 0x06,
    GS_CLAMP = 0x08,
    GS_TEX1 = 0x14,
    GS_XYOFFSET = 0x18,
    GS_PRMODECONT = 0x1a,
    GS_FOGCOL = 0x3d,
    GS_TEXFLUSH = 0x3f,
    GS_SCISSOR = 0x40,
    GS_ALPHA = 0x42,
    GS_COLCLAMP = 0x46,
    GS_TEST = 0x47,
    GS_FRAME = 0x4c,
    GS_ZBUF = 0x4e,
    GS_BITBLTBUF = 0x50,
    GS_TRXPOS = 0x51,
    GS_TRXREG = 0x52,
    GS_TRXDIR = 0x53,
};

enum { PRIM_STRIP = 4, PRIM_SPRITE = 6, PRIM_SMOOTH = 8, PRIM_TEXTURED = 0x10, PRIM_FOGGED = 0x20 };
enum { PRIM_BLENDED = 0x40, PRIM_UV = 0x100 };
enum { FORMAT_32 = 0x00, FORMAT_8 = 0x13 };

enum VifCommand {
    VIF_STCYCL = 0x01,
    VIF_OFFSET = 0x02,
    VIF_BASE = 0x03,
    VIF_ITOP = 0x04,
    VIF_FLUSH = 0x11,
    VIF_MSCAL = 0x14,
    VIF_MPG = 0x4a,
    VIF_DIRECT = 0x50,
    VIF_UNPACK_V2_16 = 0x65,
    VIF_UNPACK_V4_32 = 0x6c,
    VIF_UNPACK_V4_16 = 0x6d,
    VIF_UNPACK_V4_8 = 0x6e,
};

static inline u32 vif_code(enum VifCommand command, u32 count, u32 immediate) {
    return command << 24 | count << 16 | immediate;
}

void display_start(void);
/* Sleeps until vertical blank, shows the last finished picture, sends the chain that was built since the last
 * call and starts the next. So the time that building takes never moves the drawing. */
void display_next_frame(void);

/* Each of these adds to the chain, after two VIF codes. The first returns the room for the caller to fill. */
void *chain_reserve(int quadwords, u32 first_code, u32 second_code);
void chain_refer(const void *data, int quadwords, u32 first_code, u32 second_code);

void gs_write(enum GsRegister address, u64 value);
/* `pixels` must last until the chain is sent. */
void gs_upload(u32 block, u32 format, int width, int height, const void *pixels);
