#include "gs/renderer.h"

#include "gs/raster.h"

struct renderer {
    struct ram *memory;
    const struct draw_state *state;
    struct ram copy; /* of the pages that a shape both samples and draws to */
};

static u32 *words_of(const struct ram *ram) {
    return (u32 *)(void *)ram->bytes;
}

struct renderer *renderer_create(struct ram *memory, const struct settings *settings, struct error *error) {
    struct renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) return fail_memory(error), NULL;
    renderer->memory = memory;
    if (ram_init(&renderer->copy, "gs copy", GS_MEMORY_SIZE, error)) return renderer;
    renderer_destroy(renderer);
    return NULL;
}

void renderer_destroy(struct renderer *renderer) {
    if (!renderer) return;
    ram_free(&renderer->copy);
    free(renderer);
}

void renderer_set_state(struct renderer *renderer, const struct draw_state *state) {
    renderer->state = state;
}

static void announce(struct renderer *renderer, const struct page_set *pages) {
    PAGE_SET_EACH(page, pages) ram_write(renderer->memory, page * GS_PAGE_SIZE, GS_PAGE_SIZE, ACTOR_DMA);
}

bool renderer_draw(struct renderer *renderer, const struct shape *shape, const u32 *probe) {
    const struct draw_state *state = renderer->state;
    struct page_set written = {0}, sampled = {0};
    if (draw_state_writes_frame(state)) page_set_add(&written, &state->frame, shape->bounds);
    if (draw_state_writes_depth(state)) page_set_add(&written, &state->depth, shape->bounds);
    announce(renderer, &written);
    texture_add_pages(&state->texture.image, &sampled);
    for (unsigned i = 0; i < COUNT_OF(sampled.bits); i++) sampled.bits[i] &= written.bits[i];
    PAGE_SET_EACH(page, &sampled)
        memcpy(renderer->copy.bytes + page * GS_PAGE_SIZE, renderer->memory->bytes + page * GS_PAGE_SIZE,
               GS_PAGE_SIZE);
    u32 *memory = words_of(renderer->memory);
    struct canvas canvas = {
        state, memory, {NULL, memory, &sampled, words_of(&renderer->copy)}, shape->bounds, probe};
    raster_shape(&canvas, shape);
    return canvas.wrote_probe;
}

void renderer_before_read(struct renderer *renderer, const struct gs_buffer *buffer, struct gs_rect rect) {}

void renderer_before_write(struct renderer *renderer, const struct gs_buffer *buffer, struct gs_rect rect) {
    struct page_set pages = {0};
    page_set_add(&pages, buffer, rect);
    announce(renderer, &pages);
}

void renderer_finish(struct renderer *renderer) {}
