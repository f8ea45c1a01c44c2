/* Every model, as boxes and turned shapes. A model stands on its origin and faces along y. */
#include "draw/draw.h"

#define ORIGIN AT(0, 0, 0)

enum { STONE = 0x788084, PALE_STONE = 0x908c84, IRON = 0x403834, GOLD = 0x2890c0, WOOD = 0x607078 };
enum { ROBE = 0x2428a8, SKIN = 0x6888b0, HAT = 0x984030, LEATHER = 0x182840, BLACK = 0x100808 };

Mesh models[MODEL_COUNT];

static void ball(Vector centre, int radius, int sides, u32 rgb) {
    s16 r = radius, slant = radius * 7 / 10;
    LATHE(centre, sides, rgb, {0, -r}, {slant, -slant}, {r, 0}, {slant, slant}, {0, r});
}

static void gateway(void) {
    mesh_box(AT(-120, -45, 0), AT(-72, 25, 240), PALE_STONE);
    mesh_box(AT(72, -45, 0), AT(120, 25, 240), PALE_STONE);
    mesh_box(AT(-132, -50, 240), AT(132, 32, 285), PALE_STONE);
}

static void gate(void) {
    for (int x = -56; x <= 56; x += 28) LATHE(AT(x, -10, 0), 4, IRON, {7, 0}, {7, 225}, {0, 245});
    for (int z = 50; z < 200; z += 120) mesh_box(AT(-72, -16, z), AT(72, -4, z + 14), IRON);
}

static void pedestal(void) {
    LATHE(ORIGIN, 6, STONE, {46, 0}, {42, 16}, {26, 22}, {24, 52}, {38, 64}, {38, 64}, {0, 64});
}

static void crystal(void) {
    LATHE(ORIGIN, 4, 0xffd050, {0, -45}, {28, 0}, {28, 0}, {0, 55});
}

static void statue(void) {
    mesh_box(AT(-45, -45, 0), AT(45, 45, 35), STONE);
    LATHE(ORIGIN, 8, PALE_STONE, {38, 35}, {22, 110}, {34, 150}, {10, 168});
    ball(AT(0, 0, 186), 22, 8, PALE_STONE);
}

static void obelisk(void) {
    LATHE(ORIGIN, 4, PALE_STONE, {58, 0}, {56, 24}, {40, 28}, {40, 28}, {28, 190}, {28, 190}, {0, 230});
}

static void mushroom(float x, float y, s16 size) {
    LATHE(AT(x, y, 0), 5, 0x90a0a0, {size / 4, 0}, {size / 6, size * 3 / 2});
    LATHE(AT(x, y, size * 3 / 2), 8, 0xe060d0, {size, 0}, {size * 7 / 10, size / 2}, {0, size * 7 / 10});
}

static void mushrooms(void) {
    mushroom(0, 0, 42);
    mushroom(42, 30, 24);
    mushroom(-38, 26, 18);
}

static void reeds(void) {
    for (int i = 0; i < 7; i++)
        LATHE(AT(38 * cosine(i * 2.4f), 30 * sine(i * 2.4f), 0), 3, 0x309050, {10, 0}, {0, 70 + i * 11});
}

static void slab(void) {
    mesh_box(AT(-66, -22, 0), AT(66, 22, 170), STONE);
}

static void chest(void) {
    mesh_box(AT(-48, -32, 0), AT(48, 32, 46), WOOD);
    mesh_box(AT(-40, -25, 46), AT(40, 25, 47), 0x40ffe0);
}

/* Hinged at the origin. */
static void chest_lid(void) {
    mesh_box(AT(-51, 0, 0), AT(51, 68, 20), WOOD);
    for (int x = -38; x < 40; x += 64) mesh_box(AT(x, -2, -2), AT(x + 12, 70, 23), 0x50ffd0);
}

static void pot(void) {
    LATHE(ORIGIN, 8, 0x305088, {20, 0}, {38, 28}, {34, 52}, {16, 68}, {23, 80});
    LATHE(ORIGIN, 8, BLACK, {19, 73}, {0, 73});
}

static void slime(void) {
    LATHE(ORIGIN, 10, 0x48b040, {36, 0}, {48, 18}, {42, 42}, {22, 62}, {0, 78});
    for (int x = -16; x <= 16; x += 32) ball(AT(x, 38, 42), 8, 4, BLACK);
}

static void body(void) {
    LATHE(ORIGIN, 10, ROBE, {44, 24}, {30, 62}, {26, 96}, {10, 112});
    LATHE(ORIGIN, 10, GOLD, {33, 60}, {30, 70});
}

static void head(void) {
    ball(AT(0, 0, 24), 29, 10, SKIN);
    for (int x = -11; x <= 11; x += 22) ball(AT(x, 26, 22), 5, 4, BLACK);
    LATHE(AT(0, -6, 0), 10, HAT, {48, 40}, {27, 50}, {13, 82}, {0, 112});
    LATHE(AT(0, -6, 0), 10, GOLD, {29, 49}, {24, 60});
}

/* Limbs hang from their origin. */
static void leg(void) {
    mesh_box(AT(-8, -8, -40), AT(8, 8, 0), LEATHER);
    mesh_box(AT(-10, -10, -50), AT(10, 22, -38), LEATHER);
}

static void arm(void) {
    LATHE(ORIGIN, 6, ROBE, {14, -42}, {10, 0}, {0, 8});
    ball(AT(0, 0, -47), 9, 5, SKIN);
}

static void staff_arm(void) {
    arm();
    LATHE(AT(8, 12, 0), 4, 0x204878, {4, -95}, {5, 58}, {11, 68});
    ball(AT(8, 12, 78), 11, 6, 0xfff0c0);
}

void models_build(void) {
    enum { MOST_VERTICES = 300 };
    static const struct {
        void (*build)(void);
        enum Texture texture;
    } recipes[MODEL_COUNT] = {
        [MODEL_GATEWAY] = {gateway, TEXTURE_BRICKS},
        [MODEL_GATE] = {gate},
        [MODEL_PEDESTAL] = {pedestal},
        [MODEL_CRYSTAL] = {crystal},
        [MODEL_STATUE] = {statue},
        [MODEL_OBELISK] = {obelisk, TEXTURE_BRICKS},
        [MODEL_MUSHROOMS] = {mushrooms},
        [MODEL_REEDS] = {reeds},
        [MODEL_SLAB] = {slab, TEXTURE_BRICKS},
        [MODEL_CHEST] = {chest, TEXTURE_PLANKS},
        [MODEL_CHEST_LID] = {chest_lid, TEXTURE_PLANKS},
        [MODEL_POT] = {pot},
        [MODEL_SLIME] = {slime},
        [MODEL_BODY] = {body},
        [MODEL_HEAD] = {head},
        [MODEL_LEG] = {leg},
        [MODEL_ARM] = {arm},
        [MODEL_STAFF_ARM] = {staff_arm},
    };
    for (int model = MODEL_NONE + 1; model < MODEL_COUNT; model++) {
        mesh_begin(&models[model], recipes[model].texture, MOST_VERTICES, NULL);
        recipes[model].build();
        mesh_end();
    }
}
