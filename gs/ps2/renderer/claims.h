/* Which queued batch last draws to each page of local memory, and as what. A page keeps one role until its
 * batches are drawn, so that threads and waiting tiles never see one word as two pixels. */
#pragma once

#include "gs/ps2/renderer/draw_queue.h"
#include "src/base/ram.h"

/* A cell of the screen lies in one page of any frame buffer or Z buffer. */
enum { CELL_WIDTH = 64, CELL_HEIGHT = 32 };

struct page_claim {
    batch_number batch;
    u32 role; /* which rows of which buffer it holds there */
};

struct claims {
    struct ram *memory;
    struct draw_queue *queue;
    /* A bit for each cell that this batch has claimed under the present state, and whose writes nobody needs
     * to hear of. Most shapes fall inside these. */
    batch_number cells_batch;
    u32 cells[GS_COORDINATE_LIMIT / CELL_HEIGHT];
    struct page_claim pages[GS_PAGE_COUNT];
};

/* Claims a shape's pages for the open batch, and announces the writes. False if two of its pixels may share
 * memory, so that the order of drawing them matters. */
bool claims_add(struct claims *claims, const struct draw_state *state, struct gs_rect bounds);
/* Tells whoever guards the page. Returns whether they must be told of the next write too. */
bool announce_page_write(struct ram *memory, u32 page);

/* Due when the state changes, and when a page gains a guard. */
static inline void claims_forget_cells(struct claims *claims) {
    claims->cells_batch = 0;
}

static inline u32 cell_columns(struct gs_rect bounds) {
    return (u32)((2ull << (u32)(bounds.right - 1) / CELL_WIDTH) - (1ull << (u32)bounds.left / CELL_WIDTH));
}

/* True only if `claims_add` would succeed and change nothing. */
static inline bool claims_cover(const struct claims *claims, batch_number open, struct gs_rect bounds) {
    u32 top = (u32)bounds.top / CELL_HEIGHT, bottom = (u32)(bounds.bottom - 1) / CELL_HEIGHT;
    return claims->cells_batch == open && bottom - top <= 1 && !claims->memory->observe_all &&
           !(cell_columns(bounds) & ~(claims->cells[top] & claims->cells[bottom]));
}
