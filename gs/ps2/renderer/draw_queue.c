/* Shares batches of shapes among threads, each of which draws its own bands of rows. */
#include "gs/ps2/renderer/draw_queue.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "gs/ps2/raster/raster.h"
#include "gs/ps2/raster/vector/vector.h"
#include "src/base/os/os.h"

enum {
    BAND_HEIGHT = 32,
    BATCH_SHAPES = 512,
    BATCH_MATERIALS = 32,
    BATCH_PIXELS = 1 << 18,  /* a batch is closed once its shapes' bounds add up to this */
    WAKING_PIXELS = 1 << 14, /* less is drawn sooner than another thread wakes */
    RING_BATCHES = 32,
    THREAD_LIMIT = 16,
    DEFAULT_THREAD_LIMIT = 4,
};

struct batch {
    u32 shape_count, material_count, pixels;
    u8 material_of[BATCH_SHAPES];
    struct shape shapes[BATCH_SHAPES];
    struct material materials[BATCH_MATERIALS];
};

struct lane {
    batch_number next;
    bool taken;
    struct pipeline *pipeline; /* NULL without vectors */
};

struct draw_queue {
    unsigned lane_count;
    u32 *memory;
    struct batch *storage, *ring[RING_BATCHES];

    /* The owner's own. */
    batch_number open;
    bool started;
    unsigned worker_count;
    pthread_t workers[THREAD_LIMIT];

    pthread_mutex_t lock;
    pthread_cond_t work_ready, progress;
    batch_number submitted;
    struct lane lanes[THREAD_LIMIT];
    bool owner_helps, closing;
    _Atomic batch_number done; /* by every lane */
};

static void draw_shape(const struct draw_queue *queue, const struct lane *lane,
                       const struct material *material, const struct shape *shape, struct gs_rect clip) {
    if (lane->pipeline) {
        vector_draw(lane->pipeline, shape, clip);
        return;
    }
    struct canvas canvas = {
        .state = &material->state, .memory = queue->memory, .texels.decoded = material->texels, .clip = clip};
    raster_shape(&canvas, shape);
}

static void draw_bands(const struct draw_queue *queue, const struct lane *lane,
                       const struct material *material, const struct shape *shape) {
    s32 lanes = (s32)queue->lane_count, band = shape->bounds.top / BAND_HEIGHT;
    s32 ahead = (s32)(lane - queue->lanes) - band % lanes;
    for (band += ahead < 0 ? ahead + lanes : ahead; band * BAND_HEIGHT < shape->bounds.bottom;
         band += lanes) {
        struct gs_rect rows = {0, band * BAND_HEIGHT, GS_COORDINATE_LIMIT, (band + 1) * BAND_HEIGHT};
        draw_shape(queue, lane, material, shape, gs_rect_intersect(shape->bounds, rows));
    }
}

static void draw_batch(const struct draw_queue *queue, const struct lane *lane, const struct batch *batch,
                       bool for_every_lane) {
    const struct material *material = NULL;
    for (u32 i = 0; i < batch->shape_count; i++) {
        const struct shape *shape = &batch->shapes[i];
        if (material != &batch->materials[batch->material_of[i]]) {
            material = &batch->materials[batch->material_of[i]];
            if (lane->pipeline) vector_use(lane->pipeline, &material->state, material->texels);
        }
        if (for_every_lane) draw_shape(queue, lane, material, shape, shape->bounds);
        else draw_bands(queue, lane, material, shape);
    }
    if (lane->pipeline) vector_flush(lane->pipeline);
}

/* A thread that has nobody to share with takes every lane at once, and so sets up each shape only once. */
static bool draws_alone(const struct draw_queue *queue, batch_number batch) {
    if (queue->worker_count + queue->owner_helps > 1) return false;
    for (const struct lane *lane = queue->lanes; lane < queue->lanes + queue->lane_count; lane++)
        if (lane->taken || lane->next != batch) return false;
    return true;
}

/* With the lock held: draws one batch in the free lane that is furthest behind. */
static bool work_once(struct draw_queue *queue) {
    struct lane *lanes = queue->lanes, *chosen = NULL;
    for (struct lane *lane = lanes; lane < lanes + queue->lane_count; lane++)
        if (!lane->taken && lane->next <= queue->submitted && (!chosen || lane->next < chosen->next))
            chosen = lane;
    if (!chosen) return false;

    batch_number batch = chosen->next;
    bool alone = draws_alone(queue, batch);
    struct lane *end = alone ? lanes + queue->lane_count : chosen + 1;
    for (struct lane *lane = chosen; lane < end; lane++) lane->taken = true;
    pthread_mutex_unlock(&queue->lock);
    draw_batch(queue, chosen, queue->ring[batch % RING_BATCHES], alone);
    pthread_mutex_lock(&queue->lock);
    for (struct lane *lane = chosen; lane < end; lane++) {
        lane->taken = false;
        lane->next++;
    }

    batch_number slowest = batch + 1;
    for (unsigned i = 0; i < queue->lane_count; i++) slowest = MIN(slowest, lanes[i].next);
    atomic_store_explicit(&queue->done, slowest - 1, memory_order_release);
    pthread_cond_signal(&queue->progress);
    if (batch < queue->submitted) pthread_cond_signal(&queue->work_ready);
    return true;
}

static void *run_worker(void *context) {
    struct draw_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing)
        if (!work_once(queue)) pthread_cond_wait(&queue->work_ready, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* Workers take no signals. If some cannot be started, the owner does their share when it waits. */
static void start_workers(struct draw_queue *queue) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (queue->worker_count + 1 < queue->lane_count &&
           pthread_create(&queue->workers[queue->worker_count], NULL, run_worker, queue) == 0)
        queue->worker_count++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    queue->started = true;
}

static void work_until(struct draw_queue *queue, batch_number batch) {
    if (draw_queue_is_done(queue, batch)) return;
    pthread_mutex_lock(&queue->lock);
    queue->owner_helps = true;
    while (!draw_queue_is_done(queue, batch))
        if (!work_once(queue)) pthread_cond_wait(&queue->progress, &queue->lock);
    queue->owner_helps = false;
    pthread_mutex_unlock(&queue->lock);
}

static struct batch *open_batch(const struct draw_queue *queue) {
    return queue->ring[queue->open % RING_BATCHES];
}

static void submit(struct draw_queue *queue, bool wakes) {
    pthread_mutex_lock(&queue->lock);
    if (wakes && !queue->started) start_workers(queue);
    queue->submitted = queue->open++;
    pthread_mutex_unlock(&queue->lock);
    if (wakes) pthread_cond_broadcast(&queue->work_ready);

    if (queue->lane_count == 1) work_until(queue, queue->open - 1);
    else if (queue->open > RING_BATCHES) work_until(queue, queue->open - RING_BATCHES);
    /* The batch that was drawn last is the likeliest to be in the host's caches. */
    struct batch **drawn =
        &queue->ring[atomic_load_explicit(&queue->done, memory_order_acquire) % RING_BATCHES];
    struct batch *batch = *drawn;
    *drawn = open_batch(queue);
    queue->ring[queue->open % RING_BATCHES] = batch;
    batch->shape_count = batch->material_count = batch->pixels = 0;
}

void draw_queue_add(struct draw_queue *queue, const struct shape *shape, const struct material *material,
                    bool material_changed) {
    struct batch *batch = open_batch(queue);
    if (material_changed || batch->material_count == 0) batch->materials[batch->material_count++] = *material;
    batch->material_of[batch->shape_count] = (u8)(batch->material_count - 1);
    /* In the pieces that were just stored, since a load that spans several makes the host wait. */
    struct shape *copy = &batch->shapes[batch->shape_count++];
    copy->kind = shape->kind;
#pragma GCC unroll 3
    for (unsigned i = 0; i < COUNT_OF(copy->vertices); i++) copy->vertices[i] = shape->vertices[i];
    copy->bounds = shape->bounds;
    batch->pixels +=
        (u32)((shape->bounds.right - shape->bounds.left) * (shape->bounds.bottom - shape->bounds.top));
    if (batch->shape_count == BATCH_SHAPES || batch->material_count == BATCH_MATERIALS ||
        batch->pixels >= BATCH_PIXELS)
        submit(queue, true);
}

batch_number draw_queue_open_batch(const struct draw_queue *queue) {
    return queue->open;
}

bool draw_queue_is_done(const struct draw_queue *queue, batch_number batch) {
    return batch <= atomic_load_explicit(&queue->done, memory_order_acquire);
}

void draw_queue_wait(struct draw_queue *queue, batch_number batch) {
    if (draw_queue_is_done(queue, batch)) return;
    if (batch == queue->open && open_batch(queue)->shape_count)
        submit(queue, open_batch(queue)->pixels >= WAKING_PIXELS);
    work_until(queue, MIN(batch, queue->open - 1));
}

static unsigned default_thread_count(void) {
    return MIN(os_processor_count(), DEFAULT_THREAD_LIMIT);
}

struct draw_queue *draw_queue_create(u32 *memory, unsigned threads, bool uses_vectors) {
    struct draw_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return NULL;
    queue->memory = memory;
    queue->lane_count = threads ? MIN(threads, THREAD_LIMIT) : default_thread_count();
    queue->open = 1;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->work_ready, NULL);
    pthread_cond_init(&queue->progress, NULL);
    atomic_init(&queue->done, 0);
    bool allocated = (queue->storage = calloc(RING_BATCHES, sizeof *queue->storage));
    for (unsigned i = 0; allocated && i < RING_BATCHES; i++) queue->ring[i] = &queue->storage[i];
    for (struct lane *lane = queue->lanes; lane < queue->lanes + queue->lane_count; lane++) {
        lane->next = queue->open;
        if (uses_vectors && !(lane->pipeline = vector_create(memory))) allocated = false;
    }
    if (allocated) return queue;
    draw_queue_destroy(queue);
    return NULL;
}

void draw_queue_destroy(struct draw_queue *queue) {
    if (!queue) return;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->work_ready);
    for (unsigned i = 0; i < queue->worker_count; i++) pthread_join(queue->workers[i], NULL);
    pthread_cond_destroy(&queue->progress);
    pthread_cond_destroy(&queue->work_ready);
    pthread_mutex_destroy(&queue->lock);
    for (unsigned i = 0; i < queue->lane_count; i++) free(queue->lanes[i].pipeline);
    free(queue->storage);
    free(queue);
}
