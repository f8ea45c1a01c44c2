/* About 600 textured, shaded quads a frame, through the GTE and an ordering table. */
#include "tests/guests/ps1/hopper.h"

#define GTE_SET(reg, value) __asm__ volatile("mtc2 %0,$" #reg : : "r"(value))
#define GTE_CONTROL(reg, value) __asm__ volatile("ctc2 %0,$" #reg : : "r"(value))
#define GTE_GET(reg, to) __asm__ volatile("swc2 $" #reg ",%0" : "=m"(to))
#define GTE_PROJECT() __asm__ volatile("nop\nnop\ncop2 0x0180001")
#define PAIR(low, high) ((u16)(low) | (u32)(high) << 16)

enum { WIDTH = 320, HEIGHT = 240, COLUMNS = 36, ROWS = 16, PATH_ROW = 5, ROW_DEPTH = 64, DEPTHS = 512 };
enum {
    TEXTURE_X = 640,
    TEXTURE_SIZE = 32,
    PALETTE_Y = 64,
    PAGE = TEXTURE_X / 64,
    PALETTE = PALETTE_Y << 6 | TEXTURE_X / 16
};

struct point {
    u32 place, depth;
};

static struct buffer {
    u32 table[DEPTHS];
    u32 packets[(COLUMNS * ROWS + 8) * 13];
} buffers[2];

static int back;
static u32 *next_packet;

static void upload_texture(void) {
    GP0 = 0xa0000000;
    GP0 = PAIR(TEXTURE_X, 0);
    GP0 = PAIR(TEXTURE_SIZE / 4, TEXTURE_SIZE);
    for (u32 i = 0, noise = 1; i < TEXTURE_SIZE * TEXTURE_SIZE / 8; i++)
        GP0 = i < 4 ? 0 : (noise = noise * 69069 + 1) << 4;
    GP0 = 0xa0000000;
    GP0 = PAIR(TEXTURE_X, PALETTE_Y);
    GP0 = PAIR(16, 1);
    for (int i = 0; i < 8; i++) GP0 = PAIR(0x0c06 | (14 + i) << 5, 0x1008 | (15 + i) << 5);
}

void start_video(void) {
    GP1 = 0;
    GP1 = 0x08000001;
    GP1 = 0x06c60260;
    GP1 = 0x04000002;
    GP1 = 0x03000000;
    upload_texture();
    /* The camera looks down by 20 degrees. */
    GTE_CONTROL(0, PAIR(4096, 0));
    GTE_CONTROL(1, 0);
    GTE_CONTROL(2, PAIR(3849, -1401));
    GTE_CONTROL(3, PAIR(0, 1401));
    GTE_CONTROL(4, 3849);
    GTE_CONTROL(6, 260);
    GTE_CONTROL(7, 420);
    GTE_CONTROL(24, WIDTH / 2 << 16);
    GTE_CONTROL(25, HEIGHT / 2 << 16);
    GTE_CONTROL(26, 200);
}

static struct point project(int x, int y, int z) {
    struct point point;
    GTE_SET(0, PAIR(x - player.x, -y));
    GTE_SET(1, z - 3 * ROW_DEPTH);
    GTE_PROJECT();
    GTE_GET(14, point.place);
    GTE_GET(19, point.depth);
    return point;
}

static u32 *add_packet(u32 depth, u32 words) {
    u32 *packet = next_packet, *entry = &buffers[back].table[depth < DEPTHS ? depth : DEPTHS - 1];
    *packet = words << 24 | *entry;
    *entry = (u32)packet & 0xffffff;
    next_packet += 1 + words;
    return packet + 1;
}

static void add_tile(const struct point *near, const struct point *far) {
    static const u32 texels[] = {PALETTE << 16, PAGE << 16 | 31, 31 << 8, 31 << 8 | 31};
    const struct point corners[] = {far[0], far[1], near[0], near[1]};
    u32 *word = add_packet(far->depth / 4, 12);
    for (int i = 0; i < 4; i++) {
        *word++ = 0x3c000000 | (200 - corners[i].depth / 12) * 0x010101;
        *word++ = corners[i].place;
        *word++ = texels[i];
    }
}

static void add_landscape(void) {
    struct point points[2][COLUMNS + 1];
    int first = player.x / COLUMN_WIDTH - COLUMNS / 2;
    for (int row = 0; row <= ROWS; row++) {
        struct point *far = points[row & 1], *near = points[~row & 1];
        for (int i = 0; i <= COLUMNS; i++) {
            int column = first + i + (row > PATH_ROW + 1 ? row * 5 : 0);
            far[i] =
                project((first + i) * COLUMN_WIDTH, heights[column & (SECTOR_SIZE - 1)], row * ROW_DEPTH);
        }
        for (int i = 0; row && i < COLUMNS; i++) add_tile(near + i, far + i);
    }
}

static void add_patch(u32 colour, int half_width, int bottom, int top) {
    u32 *word = add_packet(0, 5);
    *word++ = colour;
    for (int i = 0; i < 4; i++)
        *word++ =
            project(player.x + (i & 1 ? half_width : -half_width), i & 2 ? bottom : top, PATH_ROW * ROW_DEPTH)
                .place;
}

static void add_sky(void) {
    const u32 words[] = {
        0xe1000200,
        0xe3000000 | back * 256 << 10,
        0xe4000000 | (back * 256 + HEIGHT - 1) << 10 | (WIDTH - 1),
        0xe5000000 | back * 256 << 11,
        0x38a04010,
        PAIR(0, 0),
        0xa04010,
        PAIR(WIDTH, 0),
        0xffe0c0,
        PAIR(0, HEIGHT),
        0xffe0c0,
        PAIR(WIDTH, HEIGHT),
    };
    u32 *word = add_packet(DEPTHS - 1, sizeof words / 4);
    for (u32 i = 0; i < sizeof words / 4; i++) word[i] = words[i];
}

static void run_dma(int channel, u32 *address, u32 blocks, u32 control) {
    __asm__ volatile("" ::: "memory");
    DMA_ADDRESS(channel) = (u32)address;
    DMA_BLOCKS(channel) = blocks;
    DMA_CONTROL(channel) = control;
    while (DMA_CONTROL(channel) & DMA_BUSY) continue;
    __asm__ volatile("" ::: "memory");
}

/* The GPU draws the last frame's list while this builds the next. */
void draw_scene(void) {
    run_dma(DMA_OTC, &buffers[back].table[DEPTHS - 1], DEPTHS, 0x11000002);
    next_packet = buffers[back].packets;
    add_landscape();
    int ground = heights[player.x / COLUMN_WIDTH];
    add_patch(0x2880c0ff, 14, player.y + 64, player.y + 92);
    add_patch(0x282020d0, 20, player.y, player.y + 64);
    add_patch(0x2a000000, 24, ground - 6, ground + 6);
    add_sky();
}

void show_scene(void) {
    while (DMA_CONTROL(DMA_GPU) & DMA_BUSY) continue;
    GP1 = 0x05000000 | !back * 256 << 10;
    __asm__ volatile("" ::: "memory");
    DMA_ADDRESS(DMA_GPU) = (u32)&buffers[back].table[DEPTHS - 1];
    DMA_CONTROL(DMA_GPU) = 0x01000401;
    back = !back;
}
