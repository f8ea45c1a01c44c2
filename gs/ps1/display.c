/* The picture that the display registers cut out of VRAM. */
#include "gs/ps1/drawing.h"

enum { LONGEST_LINE_TICKS = 3413, MOST_LINES = 314, USUAL_TICKS = 2560, USUAL_LINES = 240 };
enum { ROW_BYTES = GPU_VRAM_WIDTH * 2 };

struct extent {
    u32 width, height;
    bool is_black;
};

unsigned gpu_dot_ticks(const struct gpu *gpu) {
    static const u8 ticks[] = {10, 8, 5, 4};
    return gpu->display.mode & GPU_MODE_368_WIDE ? 7 : ticks[gpu->display.mode & 3];
}

static struct extent extent_of(const struct gpu *gpu) {
    const struct gpu_display *display = &gpu->display;
    int ticks = MIN(display->end_tick, LONGEST_LINE_TICKS) - display->first_tick;
    int lines = MIN(display->end_line, MOST_LINES) - display->first_line, dot = (int)gpu_dot_ticks(gpu);
    bool is_empty = ticks < 2 * dot || lines <= 0;
    return (struct extent){
        .width = (u32)((is_empty ? USUAL_TICKS : ticks) / dot + 2) & ~3u,
        .height = (u32)(is_empty ? USUAL_LINES : lines) << gpu_shows_both_fields(gpu),
        .is_black = is_empty || display->blanked,
    };
}

/* Within a row of VRAM. */
static u32 byte_of_column(const struct gpu *gpu, u32 column) {
    return (2 * gpu->display.x + column * (gpu->display.mode & GPU_MODE_24_BIT ? 3 : 2)) % ROW_BYTES;
}

static u8 widen(u32 channel) {
    return (u8)(channel << 3 | channel >> 2);
}

static void show_row(const struct gpu *gpu, u32 y, u32 width, u8 *restrict rgb) {
    const u16 *row = gpu_row(gpu, (s32)(gpu->display.y + y));
    if (gpu->display.mode & GPU_MODE_24_BIT) {
        u32 start = byte_of_column(gpu, 0);
        for (u32 i = 0; i < 3 * width; i++) rgb[i] = ((const u8 *)row)[(start + i) % ROW_BYTES];
        return;
    }
    for (u32 x = gpu->display.x, end = x + width; x < end; x++, rgb += 3) {
        u16 pixel = row[x % GPU_VRAM_WIDTH];
        rgb[0] = widen(bits(pixel, 0, 5));
        rgb[1] = widen(bits(pixel, 5, 5));
        rgb[2] = widen(bits(pixel, 10, 5));
    }
}

bool gpu_show(const struct gpu *gpu, struct picture *picture) {
    struct extent extent = extent_of(gpu);
    if (!picture_resize(picture, extent.width, extent.height)) return false;
    if (extent.is_black) memset(picture->rgb.items, 0, picture->rgb.count);
    else
        for (u32 y = 0; y < extent.height; y++)
            show_row(gpu, y, extent.width, picture->rgb.items + 3 * y * extent.width);
    return true;
}

bool gpu_locate(void *chip, u32 x, u32 y, u32 *offset) {
    const struct gpu *gpu = chip;
    struct extent extent = extent_of(gpu);
    *offset = (gpu->display.y + y) % GPU_VRAM_HEIGHT * ROW_BYTES + byte_of_column(gpu, x);
    return !extent.is_black && x < extent.width && y < extent.height;
}
