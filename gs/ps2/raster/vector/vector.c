/* Sets the vector pipeline up for a state, and takes shapes through its stages. */
#include "gs/ps2/raster/vector/vector.h"

#ifdef __x86_64__

#include <stdlib.h>

#include "gs/ps2/raster/vector/pipeline.h"

bool vector_is_available(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

static void find_places(struct layout_places *places, enum gs_layout layout) {
    /* With no width, every row of pages starts at 0. */
    const struct gs_buffer buffer = {.layout = (u8)layout};
    for (u32 i = 0; i < COUNT_OF(places->across); i++)
        places->across[i] = gs_byte_offset(gs_locate(&buffer, i * TILE_WIDTH, 0));
    for (u32 i = 0; i < COUNT_OF(places->down); i++)
        places->down[i] = gs_byte_offset(gs_locate(&buffer, 0, i * TILE_HEIGHT));
    for (u32 i = 0; i < COUNT_OF(places->blocks_across); i++) {
        places->blocks_across[i] = (u8)gs_block_in_page(layout, 8 * i, 0);
        places->blocks_down[i] = (u8)gs_block_in_page(layout, 0, 8 * i);
    }
}

struct pipeline *vector_create(u32 *memory) {
    struct pipeline *pipeline = aligned_alloc(CACHE_LINE, sizeof *pipeline);
    if (!pipeline) return NULL;
    memset(pipeline, 0, sizeof *pipeline);
    pipeline->memory = memory;
    pipeline->tiles[0].lanes = ALL_LANES;
    pipeline->next = pipeline->tiles + 1;
    for (unsigned layout = 0; layout < TARGET_LAYOUTS; layout++)
        find_places(&pipeline->places[layout], layout);
    return pipeline;
}

VECTOR_INLINE struct tile_map tile_map(const struct pipeline *pipeline, const struct gs_buffer *buffer) {
    return (struct tile_map){.pixel_mask = (u32x8)all_32((s32)gs_pixel_mask(buffer)),
                             .places = &pipeline->places[buffer->layout],
                             .base = buffer->base * BLOCK_SIZE,
                             .page_row_size = buffer->pages_wide * GS_PAGE_SIZE,
                             .page_height_log2 = gs_page_height_log2(buffer->layout),
                             .flip = buffer->block_flip * BLOCK_SIZE,
                             .is_16_bit = buffer->depth == 16};
}

VECTOR_TARGET void vector_use(struct pipeline *pipeline, const struct draw_state *state, const u32 *texels) {
    vector_flush(pipeline);
    pipeline->state = state;
    pipeline->frame = tile_map(pipeline, &state->frame);
    pipeline->depth = tile_map(pipeline, &state->depth);
    if (state->textured) sampler_set_up(&pipeline->sampler, &state->texture, texels);
    writer_set_up(&pipeline->writer, state);

    bool alpha_decides = state->alpha_test != ATST_ALWAYS && !state->on_alpha_fail.depth;
    pipeline->writes_depth_late =
        draw_state_writes_depth(state) && (alpha_decides || state->tests_destination);
    pipeline->writes_depth_early = draw_state_writes_depth(state) && !pipeline->writes_depth_late;
    pipeline->uses_depth = draw_state_uses_depth(state);
    pipeline->depth_rule = depth_rule(state->depth_test);
    pipeline->has_extras = state->fogged || state->antialiased || pipeline->writes_depth_late ||
                           (state->textured && pipeline->sampler.is_general);
}

void vector_draw(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {
    switch (shape->kind) {
    case SHAPE_POINT: trace_point(pipeline, shape, clip); break;
    case SHAPE_LINE: trace_line(pipeline, shape, clip); break;
    case SHAPE_TRIANGLE:
        walk_triangle(pipeline, shape, clip);
        if (pipeline->state->antialiased) trace_edges(pipeline, shape, clip);
        break;
    case SHAPE_SPRITE:
        if (!fill_sprite(pipeline, shape, clip)) walk_sprite(pipeline, shape, clip);
    }
}

void vector_flush(struct pipeline *pipeline) {
    if (pipeline->next == pipeline->tiles + 1) return;
    if (pipeline->state->textured) sample_tiles(pipeline);
    shade_tiles(pipeline);
    write_tiles(pipeline);
    pipeline->next = pipeline->tiles + 1;
}

#else

bool vector_is_available(void) {
    return false;
}

struct pipeline *vector_create(u32 *memory) {
    return NULL;
}

void vector_use(struct pipeline *pipeline, const struct draw_state *state, const u32 *texels) {}
void vector_draw(struct pipeline *pipeline, const struct shape *shape, struct gs_rect clip) {}
void vector_flush(struct pipeline *pipeline) {}

#endif
