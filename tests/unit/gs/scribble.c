/* Random but mostly visible drawing, crowded into few pages so that buffers and textures collide. */
#include "src/base/random.h"
#include "tests/unit/gs/rig.h"

enum { ORIGIN = 1800, AREA = 200 };

static const u8 all_formats[] = {PSMCT32, PSMCT24, PSMCT16, PSMCT16S, PSMZ32,  PSMZ24,  PSMZ16,
                                 PSMZ16S, PSMT8,   PSMT4,   PSMT8H,   PSMT4HL, PSMT4HH, 0x07};
enum { TARGET_FORMATS = 8 };

static bool one_in(u64 *seed, u32 odds) {
    return random_below(seed, odds) == 0;
}

static u32 some_page(u64 *seed) {
    return one_in(seed, 8) ? random_below(seed, GS_PAGE_COUNT) : random_below(seed, 4) * 32;
}

static u32 some_block(u64 *seed) {
    return some_page(seed) * GS_PAGE_BLOCKS + (one_in(seed, 3) ? random_below(seed, 64) : 0);
}

static u32 some_width(u64 *seed) {
    return one_in(seed, 8) ? random_below(seed, 12) : 4;
}

static u32 some_format(u64 *seed, u32 choices) {
    return all_formats[random_below(seed, choices)];
}

/* Fields are drawn one statement at a time, because C leaves the order of operands open. */
static u64 with(u64 value, unsigned low, unsigned width, u64 field) {
    return (value & ~field_at(low, width, UINT64_MAX)) | field_at(low, width, field);
}

static void set_target(struct rig *rig, u64 *seed, unsigned context) {
    u64 frame = one_in(seed, 4) ? random_next(seed) : 0;
    frame = with(frame, FRAME_FBP, some_page(seed));
    frame = with(frame, FRAME_FBW, some_width(seed));
    rig_write(rig, GS_FRAME + context, with(frame, FRAME_PSM, some_format(seed, TARGET_FORMATS)));
    u64 zbuf = FIELD(ZBUF_ZBP, one_in(seed, 6) ? some_page(seed) : 160);
    zbuf = with(zbuf, ZBUF_ZMSK, one_in(seed, 4));
    rig_write(rig, GS_ZBUF + context, with(zbuf, ZBUF_PSM, some_format(seed, TARGET_FORMATS)));
    u64 scissor = FIELD(SCISSOR_X0, random_below(seed, 20));
    scissor = with(scissor, SCISSOR_Y0, random_below(seed, 20));
    scissor = with(scissor, SCISSOR_X1, AREA - random_below(seed, 40));
    rig_write(rig, GS_SCISSOR + context, with(scissor, SCISSOR_Y1, AREA - random_below(seed, 40)));
    rig_write(rig, GS_XYOFFSET + context,
              FIELD(XYOFFSET_OFX, ORIGIN * 16 + random_below(seed, 16)) | FIELD(XYOFFSET_OFY, ORIGIN * 16));
}

static void set_texture(struct rig *rig, u64 *seed, unsigned context) {
    u64 tex1 = with(random_next(seed), TEX1_K, random_below(seed, 128) - 64);
    rig_write(rig, GS_TEX1 + context,
              one_in(seed, 2)   ? tex1
              : one_in(seed, 2) ? FIELD(TEX1_MMAG, 1) | FIELD(TEX1_MMIN, 1)
                                : 0);
    rig_write(rig, GS_MIPTBP1 + context, random_next(seed));
    rig_write(rig, GS_MIPTBP2 + context, random_next(seed));
    u64 clamp = random_next(seed);
    rig_write(rig, GS_CLAMP + context, one_in(seed, 3) ? clamp : clamp & 5);
    rig_write(rig, GS_TEXA, random_next(seed));
    rig_write(rig, GS_TEXCLUT, random_next(seed));
    u64 tex0 = random_next(seed);
    tex0 = with(tex0, TEX0_TBP0, some_block(seed));
    tex0 = with(tex0, TEX0_CBP, some_block(seed));
    tex0 = with(tex0, TEX0_TBW, some_width(seed));
    tex0 = with(tex0, TEX0_TW, random_below(seed, 11));
    tex0 = with(tex0, TEX0_TH, random_below(seed, 10));
    rig_write(rig, GS_TEX0 + context, with(tex0, TEX0_PSM, some_format(seed, COUNT_OF(all_formats))));
}

static void set_pixel_operations(struct rig *rig, u64 *seed, unsigned context) {
    u64 test = random_next(seed);
    test = with(test, TEST_DATE, one_in(seed, 6));
    rig_write(rig, GS_TEST + context, with(test, TEST_ZTST, 1 + random_below(seed, 3)));
    static const u8 anything_goes[] = {GS_ALPHA,    GS_ALPHA + 1, GS_DIMX, GS_DTHE,
                                       GS_COLCLAMP, GS_FOGCOL,    GS_FBA,  GS_FBA + 1};
    for (unsigned i = 0; i < COUNT_OF(anything_goes); i++)
        rig_write(rig, anything_goes[i], random_next(seed));
    rig_write(rig, GS_PABE, one_in(seed, 5));
    rig_write(rig, GS_SCANMSK, one_in(seed, 8) ? random_next(seed) : 0);
}

static void transfer_something(struct rig *rig, u64 *seed) {
    u64 buffers = 0, data[256];
    for (unsigned side = 0; side < 2; side++) {
        buffers = with(buffers, BITBLTBUF_BP(side), some_block(seed));
        buffers = with(buffers, BITBLTBUF_BW(side), some_width(seed));
        buffers = with(buffers, BITBLTBUF_PSM(side), some_format(seed, COUNT_OF(all_formats)));
    }
    rig_write(rig, GS_BITBLTBUF, buffers);
    u64 position = random_next(seed);
    rig_write(rig, GS_TRXPOS, one_in(seed, 8) ? position : position & 0x183f003f003f003full);
    rig_write(rig, GS_TRXREG, random_next(seed) & 0x3f0000007full);
    rig_write(rig, GS_TRXDIR, one_in(seed, 3) ? 2 : 0);
    for (unsigned i = 0; i < COUNT_OF(data); i++) data[i] = random_next(seed);
    rig_send_image(rig, data, sizeof data);
}

static float some_fraction(u64 *seed) {
    return (float)random_below(seed, 1 << 16) / (1 << 16);
}

static void set_attributes(struct rig *rig, u64 *seed, float spread, bool wild) {
    float q = spread < 1 ? 0.5f + some_fraction(seed) : 0.01f + some_fraction(seed) * spread;
    float s = (some_fraction(seed) - 0.1f) * spread * q, t = (some_fraction(seed) - 0.1f) * spread * q;
    rig_stq(rig, s, t, q, (u32)random_next(seed));
    rig_write(rig, GS_UV, random_next(seed) & (spread < 1 ? 0x07ff07ff : UINT32_MAX));
    rig_write(rig, GS_FOG, random_next(seed));
    if (!wild) return;
    rig_write(rig, GS_ST, random_next(seed));
    rig_write(rig, GS_RGBAQ, random_next(seed));
}

static void draw_something(struct rig *rig, u64 *seed) {
    static const u32 reaches[] = {2, 12, 12, 12, 60, 60, 300, 3500};
    u32 reach = reaches[random_below(seed, COUNT_OF(reaches))] * 16, z_shift = random_below(seed, 4) * 8;
    u32 x = (ORIGIN + random_below(seed, AREA)) * 16, y = (ORIGIN + random_below(seed, AREA)) * 16;
    float spread = one_in(seed, 2) ? 0.4f : 3;
    bool wild = one_in(seed, 16);
    u64 prim = random_next(seed);
    prim = with(prim, PRIM_AA1, one_in(seed, 6));
    rig_write(rig, GS_PRIM, with(prim, PRIM_TME, !one_in(seed, 4)));
    for (unsigned count = 2 + random_below(seed, reach > 1000 ? 3 : 16); count--;) {
        set_attributes(rig, seed, spread, wild);
        u64 xyz = FIELD(XYZ_X, x + random_below(seed, reach) - reach / 2);
        xyz = with(xyz, XYZ_Y, y + random_below(seed, reach) - reach / 2);
        xyz = with(xyz, XYZ_Z, wild ? -(u32)one_in(seed, 2) : (u32)random_next(seed) >> z_shift);
        rig_write(rig, one_in(seed, 16) ? GS_XYZ3 : GS_XYZ2, xyz);
    }
}

void rig_scribble(struct rig *rig, u64 seed, unsigned steps) {
    for (unsigned context = 0; context < 2; context++) {
        set_target(rig, &seed, context);
        set_texture(rig, &seed, context);
        set_pixel_operations(rig, &seed, context);
    }
    while (steps--) {
        unsigned context = random_below(&seed, 2);
        switch (random_below(&seed, 12)) {
        case 0: set_target(rig, &seed, context); break;
        case 1:
        case 2: set_texture(rig, &seed, context); break;
        case 3: set_pixel_operations(rig, &seed, context); break;
        case 4: transfer_something(rig, &seed); break;
        default: draw_something(rig, &seed);
        }
    }
}
