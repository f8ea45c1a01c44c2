/* Drawing reads no texel that another thread could be decoding at the time. */
#include <sys/mman.h>

#include "gs/ps2/raster/vector/vector.h"
#include "tests/unit/gs/rig.h"

enum { SIZE_LOG2 = 10, REGION_CLAMP = 2, REGION_REPEAT = 3 };

/* A row of this texture is about as long as one of the host's pages. */
static struct draw_state wide_texture_state(u64 clamp, bool is_linear) {
    u64 registers[GS_REGISTER_COUNT] = {
        [GS_PRMODECONT] = 1,
        [GS_PRIM] = GS_SPRITE | FIELD(PRIM_TME, 1) | FIELD(PRIM_FST, 1),
        [GS_FRAME] = FIELD(FRAME_FBW, 1),
        [GS_ZBUF] = FIELD(ZBUF_ZMSK, 1),
        [GS_TEST] = FIELD(TEST_ZTE, 1) | FIELD(TEST_ZTST, ZTST_ALWAYS),
        [GS_TEX0] = FIELD(TEX0_TW, SIZE_LOG2) | FIELD(TEX0_TH, SIZE_LOG2) | FIELD(TEX0_TFX, TFX_DECAL),
        [GS_TEX1] = FIELD(TEX1_MMAG, is_linear),
        [GS_CLAMP] = clamp,
    };
    struct draw_state state;
    draw_state_decode(&state, registers);
    return state;
}

static void allow_texels(u32 *texels, u32 first, u32 end) {
    const size_t page_size = 4096, start = first * sizeof *texels / page_size * page_size;
    EXPECT_EQ(mprotect((u8 *)texels + start, end * sizeof *texels - start, PROT_READ | PROT_WRITE), 0);
    for (u32 i = first; i < end; i++) texels[i] = 0x123456;
}

/* The sprite is one row high, so half of each tile's lanes are idle, and lie far down the texture. Any read
 * outside the shape's rows and the spare texels faults. */
TEST_LOOP(idle_lanes_stay_off_texels_that_the_shape_does_not_need, 6) {
    if (!vector_is_available()) return;
    const u64 clamps[] = {
        0,
        FIELD(CLAMP_WM(1), REGION_CLAMP) | FIELD(CLAMP_MIN(1), 500) | FIELD(CLAMP_MAX(1), 1000),
        FIELD(CLAMP_WM(0), REGION_REPEAT) | FIELD(CLAMP_MIN(0), 0x3fd),
    };
    struct draw_state state = wide_texture_state(clamps[_i / 2], _i % 2);
    const struct texture_image *image = &state.texture.image;
    const struct shape shape = {SHAPE_SPRITE,
                                {0, 0, 8, 1},
                                {{.uv = {1000 * SUBPIXELS, 300 * SUBPIXELS}},
                                 {.x = 8 * SUBPIXELS, .y = 2, .uv = {1008 * SUBPIXELS, 350 * SUBPIXELS}}}};
    size_t size = texture_decoded_length(image) * sizeof(u32);
    u32 *texels = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(texels != MAP_FAILED);
    struct gs_rect needed = shape_texel_bounds(&shape, &state);
    allow_texels(texels, (u32)needed.top * texture_stride(image), (u32)needed.bottom * texture_stride(image));
    allow_texels(texels, texture_spare_start(image), texture_decoded_length(image));

    struct rig *rig = rig_create(RIG_PLAIN);
    struct pipeline *pipeline = vector_create((u32 *)(void *)rig_memory(rig));
    vector_use(pipeline, &state, texels);
    vector_draw(pipeline, &shape, shape.bounds);
    vector_flush(pipeline);
    EXPECT_EQ(rig_pixel(rig, 7, 0), 0x123456);
    free(pipeline);
    rig_destroy(rig);
    munmap(texels, size);
}

/* A shape at the far edge reads the border, though it may not need the first column or row. */
TEST(the_border_of_a_texture_that_clamps_is_never_written) {
    enum { SIZE = 4, STRIDE = SIZE + 1, UNWRITTEN = 1 };
    u64 clamp = 0;
    for (unsigned axis = 0; axis < 2; axis++)
        clamp |= FIELD(CLAMP_WM(axis), REGION_CLAMP) | FIELD(CLAMP_MAX(axis), SIZE - 1);
    struct draw_state state = wide_texture_state(clamp, true);
    u32 memory[GS_PAGE_WORDS] = {0}, texels[STRIDE * STRIDE];
    for (unsigned i = 0; i < COUNT_OF(texels); i++) texels[i] = UNWRITTEN;
    texture_decode_bordered(&state.texture, memory, 0, (struct gs_rect){0, 0, SIZE, SIZE}, texels);
    for (unsigned i = 0; i < COUNT_OF(texels); i++)
        EXPECT_EQ(texels[i], i % STRIDE == SIZE || i / STRIDE == SIZE ? UNWRITTEN : 0);
}
