/* The tuned pipeline leaves exactly the memory that the plain one does. */
#include "src/base/random.h"
#include "tests/unit/gs/rig.h"

enum { SEEDS = 12, ROUNDS = 8, STEPS = 60 };

static struct rig *noisy_rig(struct settings settings, u64 seed) {
    struct rig *rig = rig_bare(settings);
    u8 *memory = rig_memory(rig);
    for (u32 offset = 0; offset < GS_MEMORY_SIZE; offset += 8) store_u64(memory + offset, random_next(&seed));
    return rig;
}

static void expect_same_memory(struct rig *actual, struct rig *expected, int seed, unsigned round) {
    const u8 *got = rig_memory(actual), *wanted = rig_memory(expected);
    if (memcmp(got, wanted, GS_MEMORY_SIZE) == 0) return;
    u32 offset = 0;
    while (load_u32(got + offset) == load_u32(wanted + offset)) offset += 4;
    ck_abort_msg("seed %d, round %u, %u threads: 0x%06x holds %08x, not %08x", seed, round,
                 actual->host.settings.threads, offset, load_u32(got + offset), load_u32(wanted + offset));
}

TEST_LOOP(random_drawing_matches_the_plain_pipeline, SEEDS) {
    struct rig *plain = noisy_rig((struct settings){.threads = 1, .no_vectors = true}, (u64)_i);
    struct rig *tuned[] = {
        noisy_rig((struct settings){.threads = 1}, (u64)_i),
        noisy_rig((struct settings){.threads = 2 + (unsigned)_i % 4, .no_vectors = _i % 5 == 4}, (u64)_i)};
    for (unsigned round = 0; round < ROUNDS; round++) {
        u64 seed = (u64)_i << 32 | round;
        rig_scribble(plain, seed, STEPS);
        for (unsigned i = 0; i < COUNT_OF(tuned); i++) {
            rig_scribble(tuned[i], seed, STEPS);
            expect_same_memory(tuned[i], plain, _i, round);
            EXPECT_EQ(gs_busy_until(tuned[i]->gs), gs_busy_until(plain->gs));
        }
    }
    rig_destroy(plain);
    for (unsigned i = 0; i < COUNT_OF(tuned); i++) rig_destroy(tuned[i]);
}

static void expect_same_drawing(void (*draw)(struct rig *rig, u64 seed), int seed, unsigned rounds) {
    struct rig *plain = noisy_rig((struct settings){.threads = 1, .no_vectors = true}, (u64)seed);
    struct rig *tuned = noisy_rig((struct settings){.threads = 1 + (unsigned)seed % 3}, (u64)seed);
    for (unsigned round = 0; round < rounds; round++) {
        draw(plain, (u64)seed << 32 | round);
        draw(tuned, (u64)seed << 32 | round);
        expect_same_memory(tuned, plain, seed, round);
    }
    rig_destroy(plain);
    rig_destroy(tuned);
}

static void set_attributes(struct rig *rig, u64 *seed, u32 colour_mask) {
    float q = (float)(1 + random_below(seed, 64)) / 16;
    float s = (float)random_below(seed, 256) / 128, t = (float)random_below(seed, 256) / 128;
    rig_stq(rig, s, t, q, (u32)random_next(seed) & colour_mask);
    rig_write(rig, GS_UV, random_next(seed));
    rig_write(rig, GS_FOG, random_next(seed));
}

/* Tiny shapes heaped on a few pixels, whose tiles wait together and must land in order. */
static void draw_a_heap(struct rig *rig, u64 seed) {
    rig_scribble(rig, random_next(&seed), 0);
    u64 attributes = random_next(&seed) & ~FIELD(PRIM_TYPE, ~0u);
    rig_write(rig, GS_PRIM, attributes | random_below(&seed, GS_SPRITE));
    rig_write(rig, GS_XYOFFSET + bits(attributes, PRIM_CTXT), 0);
    for (unsigned vertex = 0; vertex < 100; vertex++) {
        set_attributes(rig, &seed, vertex % 32 < 16 ? UINT32_MAX : 0x80ffffff);
        /* Across the corner of a page, and of a thread's band of rows. */
        double x = 61 + random_below(&seed, 96) / 16.0, y = 29 + random_below(&seed, 96) / 16.0;
        rig_vertex(rig, x, y, UINT32_MAX - random_below(&seed, 4));
    }
}

TEST_LOOP(so_do_heaps_of_tiny_shapes, 3) {
    expect_same_drawing(draw_a_heap, _i, 100);
}

/* Flat sprites, of which many ignore what is under them. Each is drawn over a triangle that still waits. */
static void draw_clears(struct rig *rig, u64 seed) {
    rig_scribble(rig, random_next(&seed), 0);
    rig_write(rig, GS_XYOFFSET, 0);
    for (unsigned i = 0; i < 12; i++) {
        u64 test = random_next(&seed), alpha = random_next(&seed);
        if (random_below(&seed, 4))
            test = (test & ~(FIELD(TEST_DATE, 1) | FIELD(TEST_ZTST, 3))) | FIELD(TEST_ZTST, 1);
        if (random_below(&seed, 2)) alpha = (alpha & ~FIELD(ALPHA_FIX, 0xff)) | FIELD(ALPHA_FIX, 0x80);
        rig_write(rig, GS_TEST, test);
        rig_write(rig, GS_ALPHA, alpha);
        rig_write(rig, GS_DTHE, random_below(&seed, 8) == 0);
        u64 attributes = FIELD(PRIM_ABE, random_below(&seed, 2));
        s32 x = (s32)random_below(&seed, 160), y = (s32)random_below(&seed, 160);
        u32 rgba = (u32)random_next(&seed), z = (u32)random_next(&seed);
        rig_write(rig, GS_PRIM, attributes | GS_TRIANGLE);
        for (unsigned vertex = 0; vertex < 3; vertex++)
            rig_vertex(rig, x + 20 + 6 * (vertex == 1), y + 10 + 6 * (vertex == 2), z);
        rig_sprite(rig, attributes, i % 2 ? rgba : (rgba & 0x80ffffff),
                   (struct gs_rect){x, y, x + 50, y + 30}, z);
    }
}

TEST_LOOP(so_do_clears, 3) {
    expect_same_drawing(draw_clears, _i, 40);
}

/* Shapes as large as coordinates allow, seen through a wide slit anywhere on the largest screen. */
static void draw_far_and_wide(struct rig *rig, u64 seed) {
    rig_scribble(rig, random_next(&seed), 0);
    u32 left = random_below(&seed, GS_COORDINATE_LIMIT - 400),
        top = random_below(&seed, GS_COORDINATE_LIMIT - 10);
    rig_write(rig, GS_FRAME, FIELD(FRAME_FBW, 32) | FIELD(FRAME_PSM, random_below(&seed, 3)));
    rig_write(rig, GS_SCISSOR,
              FIELD(SCISSOR_X0, left) | FIELD(SCISSOR_X1, left + 400) | FIELD(SCISSOR_Y0, top) |
                  FIELD(SCISSOR_Y1, top + 10));
    rig_write(rig, GS_XYOFFSET, random_next(&seed) & 0x7fff00007fff);
    rig_write(rig, GS_PRIM, random_next(&seed) & ~FIELD(PRIM_CTXT, 1));
    for (unsigned vertex = 0; vertex < 30; vertex++) {
        set_attributes(rig, &seed, UINT32_MAX);
        rig_write(rig, GS_XYZ2, random_next(&seed));
    }
}

TEST_LOOP(so_do_huge_shapes, 3) {
    expect_same_drawing(draw_far_and_wide, _i, 40);
}

/* Whole vertices of the usual kind have a loop of their own, which single quadwords never reach. */
TEST_LOOP(packed_vertices_draw_the_same_in_pieces_of_any_size, 2) {
    enum { VERTICES = 40, LENGTH = 1 + 3 * VERTICES };
    u64 seed = (u64)_i;
    quadword packet[LENGTH] = {
        {{FIELD(GIF_TAG_NLOOP, VERTICES) | FIELD(GIF_TAG_EOP, 1) | FIELD(GIF_TAG_NREG, 3),
          GS_ST | GS_RGBAQ << 4 | (_i ? GS_XYZF2 : GS_XYZ2) << 8}}};
    for (unsigned i = 1; i < LENGTH; i++) {
        packet[i].u64[0] = random_next(&seed) & (i % 3 ? UINT64_MAX : 0x3ff000003ff);
        packet[i].u64[1] = random_next(&seed);
    }
    struct rig *rigs[] = {rig_create(RIG_PLAIN), rig_create(RIG_PLAIN), rig_create(RIG_PLAIN)};
    const size_t pieces[] = {1, 8, LENGTH};
    for (unsigned i = 0; i < COUNT_OF(rigs); i++) {
        rig_write(rigs[i], GS_PRIM, GS_TRIANGLE_STRIP | FIELD(PRIM_IIP, 1) | FIELD(PRIM_FGE, 1));
        for (size_t fed = 0; fed < LENGTH;)
            fed += gs_feed(rigs[i]->gs, GIF_PATH1, packet + fed, MIN(pieces[i], LENGTH - fed));
        EXPECT(!gs_packet_open(rigs[i]->gs, GIF_PATH1));
        expect_same_memory(rigs[i], rigs[0], _i, i);
    }
    EXPECT(rig_pixel(rigs[0], 32, 32) != 0);
    for (unsigned i = 0; i < COUNT_OF(rigs); i++) rig_destroy(rigs[i]);
}

/* Whole registers of noise reach the formats, widths and addresses that no program would choose. */
TEST_LOOP(so_does_noise, SEEDS) {
    struct rig *rigs[] = {noisy_rig((struct settings){.threads = 1, .no_vectors = true}, 0),
                          noisy_rig((struct settings){.threads = 3}, 0)};
    for (unsigned i = 0; i < COUNT_OF(rigs); i++) {
        u64 seed = (u64)_i;
        for (unsigned step = 0; step < 4000; step++) {
            u32 address = random_below(&seed, step % 2 ? GS_SIGNAL : GS_XYZ2 + 1);
            u64 value = random_next(&seed);
            if (address == GS_XYOFFSET || address == GS_XYOFFSET + 1 || address == GS_TRXREG)
                value &= 0x0000007f0000007f;
            if (address == GS_SCISSOR || address == GS_SCISSOR + 1) value &= 0x00ff003f00ff003f;
            if (address == GS_XYZ2 || address == GS_XYZF2) value &= ~0xe000e000ull;
            rig_write(rigs[i], address, value);
        }
    }
    expect_same_memory(rigs[1], rigs[0], _i, 0);
    for (unsigned i = 0; i < COUNT_OF(rigs); i++) rig_destroy(rigs[i]);
}
