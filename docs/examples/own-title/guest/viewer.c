/* The guest's main program: a hillside, a tree, a flame, and a ball that a ray cast keeps on the ground.
 * y is up. It drives the GS directly, and draws from back to front with no depth buffer. */
#include "engine.h"

#define REGISTER(type, address) (*(volatile type *)(address))
#define TEXT_FILE(name, path) \
    extern const char name[]; \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")

TEXT_FILE(scene_mpr, "data/scene.mpr");
TEXT_FILE(scene_opr, "data/scene.opr");
TEXT_FILE(ball_txa, "data/ball.txa");

static const struct {
    char magic[4];
    int32_t version;
    float values[LIGHT_VALUES];
} scene_lit = {"LITP", 0, {1, 1, [8] = -1, -1, 1, 1.2f, 1.15f, 1, 0.5f, 0.5f, 0.6f}};

enum { SKY_COLOR = 11, MIDDLE_COLOR = 14 };
enum { WIDTH = 320, HEIGHT = 224, FRAME_PAGES = 35, GRID = 4, TEXELS = 16, LOOP_FRAMES = 60 };
enum { GROUND, DECK, TREE, FLAME };
enum { GRASS_IMAGE, WOOD_IMAGE, TREE_IMAGE, DISC_IMAGE, RING_IMAGE, IMAGES };
enum {
    PRIM,
    RGBAQ,
    UV = 3,
    XYZ2 = 5,
    TEX0,
    CLAMP = 8,
    XYOFFSET = 0x18,
    PRMODECONT = 0x1a,
    TEXFLUSH = 0x3f,
    SCISSOR
};
enum {
    BLEND = 0x42,
    COLCLAMP = 0x46,
    TEST,
    FRAME = 0x4c,
    ZBUF = 0x4e,
    BITBLTBUF = 0x50,
    TRXPOS,
    TRXREG,
    TRXDIR,
    HWREG
};

static Model scene = {SEAL, 4,
                      .meshes = {{"ground", "grass", GRASS_IMAGE},
                                 {"deck_1", "wood", WOOD_IMAGE},
                                 {"tree", "leaves", TREE_IMAGE, true},
                                 {"flame", "fire(alpha)", DISC_IMAGE, true}}};
static Model ball = {REIGN, 1, .meshes = {{"ball(sprite)", "ball", DISC_IMAGE, true}}};
static LightParams lighting;
static uint64_t packet[1024][2] __attribute__((aligned(16)));
static int writes;

void *memset(void *to, int byte, unsigned size) {
    while (size--) ((volatile char *)to)[size] = byte;
    return to;
}

static void system_call(int number, int a, int b) {
    register int v1 __asm__("$3") = number, a0 __asm__("$4") = a, a1 __asm__("$5") = b, a2 __asm__("$6") = 0;
    __asm__ volatile("syscall" : "+r"(v1), "+r"(a0), "+r"(a1), "+r"(a2) : : "$2", "memory");
}

static void gs_write(int address, uint64_t value) {
    packet[++writes][0] = value;
    packet[writes][1] = address;
}

/* Sends the writes down the GIF's DMA channel, and waits for them. */
static void gs_flush(void) {
    enum { FLUSH_CACHE = 0x64, BUSY = 0x100 };
    packet[0][0] = writes | 0x8000 | 1ull << 60;
    packet[0][1] = 0xe;
    system_call(FLUSH_CACHE, 0, 0);
    REGISTER(uint32_t, 0x1000a010) = (uint32_t)packet;
    REGISTER(uint32_t, 0x1000a020) = writes + 1;
    REGISTER(uint32_t, 0x1000a000) = BUSY | 1;
    while (REGISTER(uint32_t, 0x1000a000) & BUSY) continue;
    writes = 0;
}

static uint32_t texel_at(int image, int x, int y) {
    int across = 2 * x - 15, down = 2 * y - 15, from_centre = across * across + down * down;
    uint32_t speckle = ((x * 7 + y * 13) % 5) * 0x040404;
    if (image == GRASS_IMAGE)
        return blend_texel(0x8030a040 + speckle, 0x807098b0 - speckle, (x + y) * 255 / 30);
    if (image == WOOD_IMAGE) return x % 4 ? 0x803060a0 : 0x80183050;
    if (image == TREE_IMAGE)
        return y > 12 ? (x / 2 == 4 ? 0x80204060 : 0) : across * across <= y * y ? 0x80286018 + speckle : 0;
    int alpha = 0xb0 - __builtin_abs(from_centre - (image == RING_IMAGE ? 110 : 0)) * 3 / 4;
    return (alpha < 0 ? 0 : alpha > 0x80 ? 0x80u : (uint32_t)alpha) << 24 | 0xffffff;
}

static uint64_t image_block(int image) {
    return (2 * FRAME_PAGES + image) * 32;
}

static void start_display(void) {
    enum { SET_GS_CRT = 2, NTSC = 2 };
    system_call(SET_GS_CRT, false, NTSC);
    REGISTER(uint64_t, 0x120000a0) = 636 | 25 << 12 | 7 << 23 | 2559ull << 32 | (HEIGHT - 1ull) << 44;
    REGISTER(uint64_t, 0x12000000) = 0xff26;
    REGISTER(uint32_t, 0x1000e000) = 1;
    gs_write(SCISSOR, (WIDTH - 1) << 16 | (HEIGHT - 1ull) << 48);
    gs_write(XYOFFSET, 0);
    gs_write(PRMODECONT, 1);
    gs_write(COLCLAMP, 1);
    gs_write(CLAMP, 5);
    gs_write(ZBUF, 1ull << 32);
    gs_write(BLEND, 0x44);
    for (int image = 0; image < IMAGES; image++) {
        gs_write(BITBLTBUF, (image_block(image) | 1 << 16) << 32);
        gs_write(TRXPOS, 0);
        gs_write(TRXREG, TEXELS | (uint64_t)TEXELS << 32);
        gs_write(TRXDIR, 0);
        for (int i = 0; i < TEXELS * TEXELS; i += 2)
            gs_write(HWREG, texel_at(image, i % TEXELS, i / TEXELS) |
                                (uint64_t)texel_at(image, i % TEXELS + 1, i / TEXELS) << 32);
        gs_write(TEXFLUSH, 0);
        gs_flush();
    }
}

/* Corners go top left, top right, bottom left, bottom right. */
static void add_quad(Model *model, int index, Vec a, Vec b, Vec c, Vec d) {
    Mesh *mesh = &model->meshes[index];
    if (index) mesh->first_triangle = mesh[-1].first_triangle + mesh[-1].triangle_count;
    Vec(*triangles)[3] = &model->triangles[mesh->first_triangle + mesh->triangle_count];
    triangles[0][0] = a, triangles[0][1] = b, triangles[0][2] = c;
    triangles[1][0] = d, triangles[1][1] = c, triangles[1][2] = b;
    mesh->triangle_count += 2;
}

static void add_upright(Model *model, int mesh, Vec foot, float half_width, float height) {
    Vec left = {foot.x - half_width, foot.y, foot.z + half_width},
        right = {foot.x + half_width, foot.y, foot.z - half_width};
    add_quad(model, mesh, (Vec){left.x, foot.y + height, left.z}, (Vec){right.x, foot.y + height, right.z},
             left, right);
}

static Vec ground_corner(int x, int z) {
    static const float heights[GRID + 1] = {1, 0.8f, 0.25f, 0, 0.2f};
    return (Vec){x, heights[x] * (0.4f + heights[z]), z};
}

static void build_scene(void) {
    for (int z = 0; z < GRID; z++)
        for (int x = 0; x < GRID; x++)
            add_quad(&scene, GROUND, ground_corner(x, z), ground_corner(x + 1, z), ground_corner(x, z + 1),
                     ground_corner(x + 1, z + 1));
    add_quad(&scene, DECK, (Vec){2.4f, 0.3f, 2}, (Vec){3.6f, 0.3f, 2}, (Vec){2.4f, 0.3f, 3},
             (Vec){3.6f, 0.3f, 3});
    add_upright(&scene, TREE, ground_corner(1, 1), 0.4f, 1.5f);
    add_upright(&scene, FLAME, ground_corner(3, 1), 0.35f, 1);
    lit_load(&lighting, (const uint8_t *)&scene_lit, sizeof scene_lit);
    mpr_load(&scene, scene_mpr);
    opr_load(&scene, scene_opr);
    txa_load(&ball, ball_txa);
}

/* The light runs from the middle colour in the valley to the sky's on the hill. */
static uint32_t corner_color(const Look *look, float height) {
    uint32_t color = (uint32_t)(int)(look->alpha * 0x80) << 24;
    for (int i = 0; i < 3; i++) {
        float middle = lighting.values[MIDDLE_COLOR + i], sky = lighting.values[SKY_COLOR + i];
        int level =
            (look->diffuse[i] * (middle + (sky - middle) * (0.5f + height / 2)) + look->ambient[i]) * 0x80;
        color |= (level < 255 ? level : 255) << 8 * i;
    }
    return color;
}

static void draw_mesh(const Model *model, int index, float frame) {
    enum { TEXTURED_TRIANGLES = 0x11b, BLENDED = 0x40, NO_DEPTH = 0x30000, AT_LEAST_THREE_QUARTERS = 0x60b };
    const Mesh *mesh = &model->meshes[index];
    Look look = {1, {1, 1, 1}, {0}, 0};
    mesh_look(model, index, &look, frame);
    if (look.alpha <= 0) return;
    bool blended = uses_blending(model, index, look.alpha), is_ground = mesh->material == GRASS_IMAGE;
    gs_write(TEST, NO_DEPTH | (blended ? 0 : AT_LEAST_THREE_QUARTERS));
    gs_write(TEX0, image_block(mesh->material + look.texture) | 1 << 14 | 4 << 26 | 4ull << 30 | 1ull << 34);
    gs_write(PRIM, TEXTURED_TRIANGLES | (blended ? BLENDED : 0));
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        Vec at = model->triangles[mesh->first_triangle + i / 3][i % 3];
        float u = is_ground ? at.x / GRID : (i % 3 == 1) ^ (i / 3 % 2),
              v = is_ground ? at.z / GRID : (i % 3 == 2) ^ (i / 3 % 2);
        gs_write(RGBAQ, corner_color(&look, at.y));
        gs_write(UV, (int)(u * TEXELS * 16) | (int)(v * TEXELS * 16) << 16);
        gs_write(XYZ2, (int)(16 * (WIDTH / 2 + 36 * (at.x - at.z))) |
                           (int)(16 * (80 + 17 * (at.x + at.z) - 40 * at.y)) << 16);
    }
}

static void draw_frame(int number) {
    enum { FLAT_SPRITE = 6, NO_TESTS = 0x30000, BACKGROUND = 0x402818 };
    gs_write(FRAME, number % 2 * FRAME_PAGES | WIDTH / 64 << 16);
    gs_write(TEST, NO_TESTS);
    gs_write(PRIM, FLAT_SPRITE);
    gs_write(RGBAQ, BACKGROUND);
    gs_write(XYZ2, 0);
    gs_write(XYZ2, WIDTH << 4 | HEIGHT << 20);
    float frame = number % LOOP_FRAMES;
    for (int mesh = 0; mesh < scene.mesh_count; mesh++) draw_mesh(&scene, mesh, frame / 2);

    Vec foot;
    if (cast_ray(&scene, &(Vec){frame * 0.07f - 0.1f, 5, 2.5f}, &(Vec){0, -1, 0}, &foot)) {
        ball.meshes[0].triangle_count = 0;
        add_upright(&ball, 0, foot, 0.2f, 0.7f);
        draw_mesh(&ball, 0, frame / 8);
    }
    gs_flush();
}

static void wait_for_vertical_blank(void) {
    enum { VBLANK_START = 4 };
    REGISTER(uint32_t, 0x1000f000) = VBLANK_START;
    while (!(REGISTER(uint32_t, 0x1000f000) & VBLANK_START)) continue;
}

int main(void) {
    start_display();
    build_scene();
    for (int number = 0;; number++) {
        draw_frame(number);
        wait_for_vertical_blank();
        REGISTER(uint64_t, 0x12000090) = number % 2 * FRAME_PAGES | WIDTH / 64 << 9;
    }
}

__asm__(".globl _start\n_start: lui $sp, 0x100\n jal main\n nop");
