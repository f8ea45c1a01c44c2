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
    struct page_claim claims[GS_PAGE_COUNT];
};

/* A shape's pages of the frame buffer or the Z buffer. */
struct target {
    const struct gs_buffer *buffer;
    struct gs_rect pages;
    bool written;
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
    if (renderer->queue)
        renderer->textures = texture_cache_create(renderer->memory, renderer->queue, renderer->claims);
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
    if (renderer->textures) texture_cache_unbind(renderer->textures);
}

void renderer_finish(struct renderer *renderer) {
    if (renderer->queue) draw_queue_wait(renderer->queue, draw_queue_open_batch(renderer->queue));
}

static u32 page_guards(const struct ram *memory, u32 page) {
    return load_u16(memory->guards + page * (GS_PAGE_SIZE / RAM_PAGE_SIZE));
}

static void announce_write(struct ram *memory, u32 page) {
    if (UNLIKELY(page_guards(memory, page) || memory->observe_all))
        ram_write(memory, page * GS_PAGE_SIZE, GS_PAGE_SIZE, ACTOR_DMA);
}

static struct page_set wait_for_pages(struct renderer *renderer, const struct gs_buffer *buffer,
                                      struct gs_rect rect) {
    struct page_set pages = {0};
    batch_number last = 0;
    page_set_add(&pages, buffer, rect);
    PAGE_SET_EACH(page, &pages) last = MAX(last, renderer->claims[page].batch);
    if (last) draw_queue_wait(renderer->queue, last);
    return pages;
}

void renderer_before_read(struct renderer *renderer, const struct gs_buffer *buffer, struct gs_rect rect) {
    wait_for_pages(renderer, buffer, rect);
}

void renderer_before_write(struct renderer *renderer, const struct gs_buffer *buffer, struct gs_rect rect) {
    struct page_set pages = wait_for_pages(renderer, buffer, rect);
    PAGE_SET_EACH(page, &pages) announce_write(renderer->memory, page);
}

static struct page_set written_pages(const struct draw_state *state, const struct shape *shape) {
    struct page_set pages = {0};
    if (draw_state_writes_frame(state)) page_set_add(&pages, &state->frame, shape->bounds);
    if (draw_state_writes_depth(state)) page_set_add(&pages, &state->depth, shape->bounds);
    return pages;
}

__attribute__((noinline)) static void draw_plainly(struct renderer *renderer, const struct shape *shape,
                                                   const struct store_watch *watch) {
    const struct draw_state *state = &renderer->material.state;
    struct page_set written = written_pages(state, shape), copied = {0};
    renderer_finish(renderer);
    PAGE_SET_EACH(page, &written) announce_write(renderer->memory, page);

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

static u32 first_page(const struct target *target) {
    return gs_page_number(target->buffer, target->pages.left, target->pages.top);
}

static u32 page_span(const struct target *target) {
    return gs_page_number(target->buffer, target->pages.right - 1, target->pages.bottom - 1) -
           first_page(target) + 1;
}

/* Whether two of a shape's pixels may share memory, so that the order of drawing them matters. */
static bool overlaps_itself(const struct target *targets, unsigned count) {
    for (const struct target *target = targets; target < targets + count; target++) {
        struct gs_rect pages = target->pages;
        bool rows_collide =
            pages.bottom - pages.top > 1 && pages.right - pages.left > target->buffer->pages_wide;
        if (rows_collide || page_span(target) > GS_PAGE_COUNT) return true;
    }
    if (count == 1) return false;
    u32 gap = (first_page(&targets[1]) - first_page(&targets[0])) % GS_PAGE_COUNT;
    return gap < page_span(&targets[0]) || GS_PAGE_COUNT - gap < page_span(&targets[1]);
}

/* While a page keeps its role, each of its words stays in one band. */
static u32 page_role(const struct gs_buffer *buffer, s32 row) {
    return (u32)row << 16 | buffer->layout << 8 | buffer->block_flip;
}

/* Marks the pages as drawn to by the open batch. Returns false after having to wait for one that had another
 * role, since that may have closed the batch. */
static bool claim_pages(struct renderer *renderer, const struct target *target, batch_number batch) {
    for (s32 row = target->pages.top; row < target->pages.bottom; row++) {
        struct page_claim wanted = {batch, page_role(target->buffer, row)};
        for (s32 column = target->pages.left; column < target->pages.right; column++) {
            u32 page = gs_page_number(target->buffer, column, row) % GS_PAGE_COUNT;
            struct page_claim *claim = &renderer->claims[page];
            if (claim->role != wanted.role && !draw_queue_is_done(renderer->queue, claim->batch)) {
                draw_queue_wait(renderer->queue, claim->batch);
                *claim = (struct page_claim){0};
                return false;
            }
            *claim = wanted;
            if (target->written) announce_write(renderer->memory, page);
        }
    }
    return true;
}

/* False if the shape overlaps itself. */
__attribute__((noinline)) static bool claim_targets(struct renderer *renderer, const struct shape *shape) {
    const struct draw_state *state = &renderer->material.state;
    const struct target targets[] = {
        {&state->frame, gs_page_rect(&state->frame, shape->bounds), draw_state_writes_frame(state)},
        {&state->depth, gs_page_rect(&state->depth, shape->bounds), draw_state_writes_depth(state)}};
    unsigned count = draw_state_uses_depth(state) ? 2 : 1;
    if (overlaps_itself(targets, count)) return false;
    for (unsigned claimed = 0; claimed < count;)
        claimed = claim_pages(renderer, &targets[claimed], draw_queue_open_batch(renderer->queue))
                      ? claimed + 1
                      : 0;
    return true;
}

/* The same for a shape of at most two pages each way, if each of its pages already has the role and no guard.
 * Such pages cannot overlap. It visits all four corners, since the host cannot predict which of them differ.
 */
ALWAYS_INLINE bool renew_pages(struct renderer *renderer, const struct gs_buffer *buffer,
                               struct gs_rect bounds, batch_number batch) {
    /* Every format that can be drawn to has pages of one width. */
    unsigned width_log2 = gs_page_width_log2(LAYOUT_32), height_log2 = gs_page_height_log2(buffer->layout);
    const s32 columns[] = {bounds.left >> width_log2, (bounds.right - 1) >> width_log2};
    const s32 rows[] = {bounds.top >> height_log2, (bounds.bottom - 1) >> height_log2};
    u32 pages[4], obstacles = (u32)((columns[1] - columns[0]) | (rows[1] - rows[0])) >> 1;
#pragma GCC unroll 4
    for (unsigned i = 0; i < COUNT_OF(pages); i++) {
        pages[i] = gs_page_number(buffer, columns[i % 2], rows[i / 2]) % GS_PAGE_COUNT;
        obstacles |= (renderer->claims[pages[i]].role ^ page_role(buffer, rows[i / 2])) |
                     page_guards(renderer->memory, pages[i]);
    }
    if (obstacles) return false;
#pragma GCC unroll 4
    for (unsigned i = 0; i < COUNT_OF(pages); i++) renderer->claims[pages[i]].batch = batch;
    return true;
}

ALWAYS_INLINE bool renew_claims(struct renderer *renderer, struct gs_rect bounds) {
    const struct draw_state *state = &renderer->material.state;
    batch_number batch = draw_queue_open_batch(renderer->queue);
    return !renderer->memory->observe_all && renew_pages(renderer, &state->frame, bounds, batch) &&
           (!draw_state_uses_depth(state) || renew_pages(renderer, &state->depth, bounds, batch));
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
    if (!renew_claims(renderer, shape->bounds) && !claim_targets(renderer, shape)) return false;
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
