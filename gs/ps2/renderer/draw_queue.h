/* Shapes waiting to be drawn, and the threads that draw them. The screen is cut into bands of rows, which
 * are dealt out to lanes. Each lane goes through the batches in order, on whichever thread is free, so
 * a pixel sees its shapes in order as long as no two bands share memory. One thread owns the queue: it
 * adds shapes, and draws too while it waits. */
#pragma once

#include "gs/ps2/raster/shape.h"

/* Batches count up from 1. */
typedef u64 batch_number;

/* All that a thread needs besides the shape. */
struct material {
    struct draw_state state;
    const u32 *texels;
};

struct draw_queue;

/* `threads` counts the owner, which with 1 draws each batch as it is closed. 0 chooses. */
struct draw_queue *draw_queue_create(u32 *memory, unsigned threads, bool uses_vectors);
void draw_queue_destroy(struct draw_queue *queue);

/* The batch that the next shape joins. Waiting may change it. */
batch_number draw_queue_open_batch(const struct draw_queue *queue);
/* `material_changed` is false if the material is the same as for the last shape. */
void draw_queue_add(struct draw_queue *queue, const struct shape *shape, const struct material *material,
                    bool material_changed);
bool draw_queue_is_done(const struct draw_queue *queue, batch_number batch);
void draw_queue_wait(struct draw_queue *queue, batch_number batch);
