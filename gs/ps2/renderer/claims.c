/* Claims the pages that a shape draws to. */
#include "gs/ps2/renderer/claims.h"

/* A shape's pages of the frame buffer or the Z buffer. */
struct target {
    const struct gs_buffer *buffer;
    struct gs_rect pages;
    bool written;
};

static bool is_guarded(const struct ram *memory, u32 page) {
    const u8 *guards = memory->guards + page * (GS_PAGE_SIZE / RAM_PAGE_SIZE);
    return guards[0] | guards[1] || memory->observe_all;
}

bool announce_page_write(struct ram *memory, u32 page) {
    if (LIKELY(!is_guarded(memory, page))) return false;
    ram_write(memory, page * GS_PAGE_SIZE, GS_PAGE_SIZE, ACTOR_DMA);
    return is_guarded(memory, page);
}

static u32 first_page(const struct target *target) {
    return gs_page_number(target->buffer, target->pages.left, target->pages.top);
}

static u32 page_span(const struct target *target) {
    return gs_page_number(target->buffer, target->pages.right - 1, target->pages.bottom - 1) -
           first_page(target) + 1;
}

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
 * role, since that may have closed the batch. Sets `is_heard` if someone listens to every write to one. */
static bool claim_pages(struct claims *claims, const struct target *target, bool *is_heard) {
    for (s32 row = target->pages.top; row < target->pages.bottom; row++) {
        struct page_claim wanted = {draw_queue_open_batch(claims->queue), page_role(target->buffer, row)};
        for (s32 column = target->pages.left; column < target->pages.right; column++) {
            u32 page = gs_page_number(target->buffer, column, row) % GS_PAGE_COUNT;
            struct page_claim *claim = &claims->pages[page];
            if (claim->role != wanted.role && !draw_queue_is_done(claims->queue, claim->batch)) {
                draw_queue_wait(claims->queue, claim->batch);
                *claim = (struct page_claim){0};
                return false;
            }
            *claim = wanted;
            if (target->written) *is_heard |= announce_page_write(claims->memory, page);
        }
    }
    return true;
}

static void note_cells(struct claims *claims, struct gs_rect bounds) {
    batch_number open = draw_queue_open_batch(claims->queue);
    if (claims->cells_batch != open) memset(claims->cells, 0, sizeof claims->cells);
    claims->cells_batch = open;
    for (s32 row = bounds.top / CELL_HEIGHT; row * CELL_HEIGHT < bounds.bottom; row++)
        claims->cells[row] |= cell_columns(bounds);
}

bool claims_add(struct claims *claims, const struct draw_state *state, struct gs_rect bounds) {
    const struct target targets[] = {
        {&state->frame, gs_page_rect(&state->frame, bounds), draw_state_writes_frame(state)},
        {&state->depth, gs_page_rect(&state->depth, bounds), draw_state_writes_depth(state)}};
    unsigned count = draw_state_uses_depth(state) ? 2 : 1;
    if (overlaps_itself(targets, count)) return false;
    bool is_heard = false;
    for (unsigned claimed = 0; claimed < count;)
        claimed = claim_pages(claims, &targets[claimed], &is_heard) ? claimed + 1 : 0;
    if (!is_heard) note_cells(claims, bounds);
    return true;
}
