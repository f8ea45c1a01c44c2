/* Random triangles in every mode, against a model that does one pixel at a time by the documented rules. */
#include "src/base/random.h"
#include "tests/unit/ps1/rig.h"

enum { AREA = 96, TEXTURED = 4, SHADED = 16, BLENDED = 2, RAW = 1, CLUT_Y = 500, PAGE_X = 960 };

struct scene {
    u32 command, mode, window, mask, clut_x;
    struct {
        int x, y, values[5];
    } v[3];
};

static int cross(int ax, int ay, int bx, int by) {
    return ax * by - ay * bx;
}

/* A pixel on an edge belongs to the triangle if that is a top or a left edge. */
static bool covers(const struct scene *s, int area, int x, int y) {
    for (int i = 0; i < 3; i++) {
        int sign = area > 0 ? 1 : -1, dx = (s->v[(i + 1) % 3].x - s->v[i].x) * sign,
            dy = (s->v[(i + 1) % 3].y - s->v[i].y) * sign;
        int side = cross(dx, dy, x - s->v[i].x, y - s->v[i].y);
        if (side < 0 || (side == 0 && !(dy < 0 || (dy == 0 && dx > 0)))) return false;
    }
    return true;
}

/* Vertex 0 is the leftmost. */
static int interpolate(const struct scene *s, int area, int which, int x, int y) {
    int first = s->v[0].values[which], b = s->v[1].values[which] - first, c = s->v[2].values[which] - first;
    s64 across = cross(b, s->v[1].y - s->v[0].y, c, s->v[2].y - s->v[0].y) * 4096ll / area;
    s64 down = cross(s->v[1].x - s->v[0].x, b, s->v[2].x - s->v[0].x, c) * 4096ll / area;
    return (u8)((first * 4096 + 2048 + across * (x - s->v[0].x) + down * (y - s->v[0].y)) >> 12);
}

static u16 texel_at(struct ps1_rig *rig, const struct scene *s, u32 u, u32 v) {
    u32 depth = MIN(bits(s->mode, 7, 2), 2), per_half = 4 >> depth, width = 16 / per_half;
    u = (u & ~(bits(s->window, 0, 5) * 8)) | (bits(s->window, 0, 5) & bits(s->window, 10, 5)) * 8;
    v = (v & ~(bits(s->window, 5, 5) * 8)) | (bits(s->window, 5, 5) & bits(s->window, 15, 5)) * 8;
    u16 half = *ps1_rig_pixel(rig, (PAGE_X + u / per_half) % 1024, 256 + v);
    return depth == 2
               ? half
               : *ps1_rig_pixel(rig, (s->clut_x + bits(half, u % per_half * width, width)) % 1024, CLUT_Y);
}

static u16 model_pixel(struct ps1_rig *rig, const struct scene *s, int area, int x, int y) {
    static const int dither[4][4] = {{-4, 0, -3, 1}, {2, -2, 3, -1}, {-3, 1, -4, 0}, {3, -1, 2, -2}};
    bool textured = s->command & TEXTURED, dithered = bit(s->mode, 9) && s->command & (TEXTURED | SHADED);
    u16 back = *ps1_rig_pixel(rig, (u32)x, (u32)y);
    if (!area || !covers(s, area, x, y) || (s->mask & 2 && back & 0x8000)) return back;
    u16 texel = textured
                    ? texel_at(rig, s, (u32)interpolate(s, area, 3, x, y), (u32)interpolate(s, area, 4, x, y))
                    : 0;
    if (textured && !texel) return back;

    u16 result = (texel & 0x8000) | (s->mask & 1 ? 0x8000 : 0);
    for (int c = 0; c < 3; c++) {
        int level = s->command & SHADED ? interpolate(s, area, c, x, y) : s->v[0].values[c];
        int t = texel >> 5 * c & 31, b = back >> 5 * c & 31;
        level = (textured ? t * level / 16 : level) + (dithered ? dither[y % 4][x % 4] : 0);
        int f = textured && s->command & RAW ? t : CLAMP(level, 0, 255) / 8;
        const int blends[] = {(b + f) / 2, b + f, b - f, b + f / 4};
        if (s->command & BLENDED && (!textured || texel & 0x8000)) f = blends[bits(s->mode, 5, 2)];
        result |= (u16)(CLAMP(f, 0, 31) << 5 * c);
    }
    return result;
}

static struct scene random_scene(u64 *seed) {
    struct scene s = {.command = 0x20 | (random_below(seed, 32) & ~8u)};
    s.mode = (random_below(seed, 1024) & ~31u) | 16 | PAGE_X / 64;
    s.window = random_below(seed, 2) ? random_below(seed, 1 << 20) : 0;
    s.mask = random_below(seed, 4);
    s.clut_x = 16 * random_below(seed, 64);
    for (int i = 0; i < 3; i++) {
        s.v[i].x = i ? s.v[0].x + 1 + (int)random_below(seed, AREA) : (int)random_below(seed, AREA) - 20;
        s.v[i].y = (int)random_below(seed, AREA + 40) - 20;
        for (int j = 0; j < 5; j++) s.v[i].values[j] = (int)random_below(seed, 256);
    }
    return s;
}

static void send_scene(struct ps1_rig *rig, const struct scene *s) {
    SEND_GP0(rig, 0xe1000000 | s->mode, 0xe2000000 | s->window, 0xe6000000 | s->mask);
    for (int i = 0; i < 3; i++) {
        const int *values = s->v[i].values;
        u32 extra = i ? s->mode : CLUT_Y << 6 | s->clut_x / 16;
        if (i == 0 || s->command & SHADED)
            SEND_GP0(rig, s->command << 24 | (u32)(values[0] | values[1] << 8 | values[2] << 16));
        SEND_GP0(rig, XY(s->v[i].x, s->v[i].y));
        if (s->command & TEXTURED) SEND_GP0(rig, extra << 16 | (u32)(values[3] | values[4] << 8));
    }
}

TEST(triangles_follow_the_rules) {
    struct ps1_rig *rig = ps1_rig_open((struct settings){0}, NULL);
    u64 seed = 7;
    for (u32 i = 0; i < 1024 * 512; i++)
        *ps1_rig_pixel(rig, i, 0) = random_below(&seed, 8) ? (u16)random_next(&seed) : 0;
    SEND_GP0(rig, 0xe4000000 | (AREA - 1) << 10 | (AREA - 1));
    for (int round = 0; round < 600; round++) {
        struct scene s = random_scene(&seed);
        int area = cross(s.v[1].x - s.v[0].x, s.v[1].y - s.v[0].y, s.v[2].x - s.v[0].x, s.v[2].y - s.v[0].y);
        u16 expected[AREA + 1][AREA + 1];
        for (int y = 0; y <= AREA; y++)
            for (int x = 0; x <= AREA; x++) {
                *ps1_rig_pixel(rig, (u32)x, (u32)y) = (u16)random_next(&seed);
                expected[y][x] = model_pixel(rig, &s, x < AREA && y < AREA ? area : 0, x, y);
            }
        send_scene(rig, &s);
        for (u32 y = 0; y <= AREA; y++)
            for (u32 x = 0; x <= AREA; x++) EXPECT_EQ(*ps1_rig_pixel(rig, x, y), expected[y][x]);
    }
}
