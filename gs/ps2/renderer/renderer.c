/* Decides when queued drawing must finish before memory is read or written. */
#include "gs/ps2/renderer/renderer.h"

#include "gs/ps2/raster/raster.h"
#include "gs/ps2/raster/vector/vector.h"
#include "gs/ps2/renderer/texture_cache.h"
#include "src/base/os/os.h"

struct renderer {
    struct ram *memory;
    struct ram copy; /* of the pages that the plain pipeline both samples and draws to */
    struct material material;
    bool material_changed;

    /* NULL with one thread and no vectors: then the plain pipeline draws straight from memory. */
    struct draw_queue *queue;
    struct texture_cache *textures;
    struct claims claims;
};

static u32 *words_of(const struct ram *ram) {
    return (u32 *)(void *)ram->bytes;
}

static bool start_tuned_pipeline(struct renderer *renderer, const struct settings *settings,
                                 tw_error *error) {
    /* A shape's pixels are strewn over many of the host's small pages. */
    os_prefer_large_pages(renderer->memory->bytes, renderer->memory->size);
    renderer->queue = draw_queue_create(words_of(renderer->memory), settings->threads,
                                        !settings->no_vectors && vector_is_available());
    renderer->claims = (struct claims){.memory = renderer->memory, .queue = renderer->queue};
    if (renderer->queue) renderer->textures = texture_cache_create(&renderer->claims);
    return renderer->textures || fail_memory(error);
}

struct renderer *renderer_create(struct ram *memory, const struct settings *settings, tw_error *error) {
    struct renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) return fail_memory(error), NULL;
    renderer->memory = memory;
    bool plain = settings->no_vectors && settings->threads == 1;
    if (ram_init(&renderer->copy, "gs copy", GS_MEMORY_SIZE, error) &&
        (plain || start_tuned_pipeline(renderer, settings, error)))
        return renderer;
    renderer_destroy(renderer);
    return NULL;
}

void renderer_destroy(struct renderer *renderer) {
    if (!renderer) return;
    draw_queue_destroy(renderer->queue);
    texture_cache_destroy(renderer->textures);
    ram_free(&renderer->copy);
    free(renderer);
}

void renderer_set_state(struct renderer *renderer, const struct draw_state *state) {
    renderer->material.state = *state;
    renderer->material_changed = true;
    claims_forget_cells(&renderer->claims);
    if (renderer->textures) texture_cache_unbind(renderer->textures);
}

void renderer_finish(struct renderer *renderer) {
    if (renderer->queue) draw_queue_wait(renderer->queue, draw_queue_open_batch(renderer->queue));
}

static struct page_set wait_for_pages(struct renderer *renderer, const struct gs_buffer *buffer,
                                      struct gs_rect rect) {
    struct page_set pages = {0};
    batch_number last = 0;
    page_set_add(&pages, buffer, rect);
    PAGE_SET_EACH(page, &pages) last = MAX(last, renderer->claims.pages[page].batch);
    if (last) draw_queue_wait(renderer->queue, last);
    return pages;
}

void renderer_before_read(struct renderer *renderer, const struct gs_buffer *buffer, struct gs_rect rect) {
    wait_for_pages(renderer, buffer, rect);
}

void renderer_before_write(struct renderer *renderer, const struct gs_buffer *buffer, struct gs_rect rect) {
    struct page_set pages = wait_for_pages(renderer, buffer, rect);
    PAGE_SET_EACH(page, &pages) announce_page_write(renderer->memory, page);
}

static struct page_set written_pages(const struct draw_state *state, const struct shape *shape) {
    struct page_set pages = {0};
    if (draw_state_writes_frame(state)) page_set_add(&pages, &state->frame, shape->bounds);
    if (draw_state_writes_depth(state)) page_set_add(&pages, &state->depth, shape->bounds);
    return pages;
}

/* Out of line, as is `is_watched`, to keep the usual path short. */
__attribute__((noinline)) static void draw_plainly(struct renderer *renderer, const struct shape *shape,
                                                   const struct store_watch *watch) {
    const struct draw_state *state = &renderer->material.state;
    struct page_set written = written_pages(state, shape), copied = {0};
    renderer_finish(renderer);
    PAGE_SET_EACH(page, &written) announce_page_write(renderer->memory, page);

    u32 *memory = words_of(renderer->memory), *copy = words_of(&renderer->copy);
    texture_add_pages(&state->texture.image, &copied);
    for (unsigned i = 0; i < COUNT_OF(copied.bits); i++) copied.bits[i] &= written.bits[i];
    PAGE_SET_EACH(page, &copied)
    memcpy(copy + page * GS_PAGE_WORDS, memory + page * GS_PAGE_WORDS, GS_PAGE_SIZE);

    struct canvas canvas = {.state = state,
                            .memory = memory,
                            .texels = {.memory = memory, .copied_pages = &copied, .copy = copy},
                            .clip = shape->bounds,
                            .watch = watch};
    raster_shape(&canvas, shape);
}

static bool draw_tuned(struct renderer *renderer, const struct shape *shape) {
    struct material *material = &renderer->material;
    const struct draw_state *state = &material->state;
    if (state->textured) {
        const u32 *texels = texture_cache_prepare(renderer->textures, shape, state);
        if (!texels) return false;
        renderer->material_changed |= texels != material->texels;
        material->texels = texels;
    }
    if (!claims_cover(&renderer->claims, draw_queue_open_batch(renderer->queue), shape->bounds) &&
        !claims_add(&renderer->claims, state, shape->bounds))
        return false;
    if (state->textured) texture_cache_hold(renderer->textures);
    draw_queue_add(renderer->queue, shape, material, renderer->material_changed);
    renderer->material_changed = false;
    return true;
}

__attribute__((noinline)) static bool is_watched(const struct draw_state *state, const struct shape *shape,
                                                 const struct store_watch *watch) {
    struct page_set pages = written_pages(state, shape);
    return gs_watches_any(watch, &pages);
}

void renderer_draw(struct renderer *renderer, const struct shape *shape, const struct store_watch *watch) {
    const struct draw_state *state = &renderer->material.state;
    if (gs_rect_is_empty(shape->bounds) ||
        !(draw_state_writes_frame(state) || draw_state_writes_depth(state)))
        return;
    if (watch && !is_watched(state, shape, watch)) watch = NULL;
    if (watch || !renderer->queue || !draw_tuned(renderer, shape)) draw_plainly(renderer, shape, watch);
}
