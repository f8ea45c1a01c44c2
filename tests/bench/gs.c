/* The GS beside llvmpipe and beside its own plain pipeline, with the same number of threads. */
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "tests/bench/bench.h"
#include "tests/bench/scene.h"

enum {
    LARGE_COUNT = 200,
    LARGE_PIXELS = 30000,
    SMALL_COUNT = 40000,
    SMALL_PIXELS = 50,
    SCALAR_SHARE = 8, /* the plain pipeline draws this much less */
    THREAD_LIMIT = 4,
    /* The GS rounds down at every stage and OpenGL to the nearest, so they agree only so far. */
    MEAN_DIFFERENCE_LIMIT = 3,
};

struct side {
    const struct scene *scene;
    struct gs_painter *gs; /* one of these two is NULL */
    struct mesa_painter *mesa;
    u32 pixels[SCENE_WIDTH * SCENE_HEIGHT];
};

static unsigned thread_count(void) {
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)CLAMP(processors, 1, THREAD_LIMIT);
}

enum renderer_choice { TUNED, SCALAR, LLVMPIPE };

static struct side *open_side(const struct scene *scene, enum renderer_choice choice) {
    struct side *side = calloc(1, sizeof *side);
    if (!side || !scene) bench_fail("out of memory");
    side->scene = scene;
    if (choice == LLVMPIPE) side->mesa = mesa_painter_create(scene, thread_count());
    else
        side->gs = gs_painter_create(
            scene, (struct settings){.threads = thread_count(), .no_vectors = choice == SCALAR});
    if (!side->gs && !side->mesa) bench_fail("cannot start %s", choice == LLVMPIPE ? "llvmpipe" : "the GS");
    return side;
}

static void close_side(struct side *side) {
    gs_painter_destroy(side->gs);
    mesa_painter_destroy(side->mesa);
    free(side);
}

static double draw(void *context) {
    struct side *side = context;
    if (side->gs) gs_painter_draw(side->gs);
    else mesa_painter_draw(side->mesa);
    return side->scene->pixels / 1e6;
}

static const u32 *pixels_of(struct side *side) {
    if (side->gs) gs_painter_read(side->gs, side->pixels);
    else mesa_painter_read(side->mesa, side->pixels);
    return side->pixels;
}

static u64 picture_hash(void *side) {
    return XXH3_64bits(pixels_of(side), SCENE_WIDTH * SCENE_HEIGHT * sizeof(u32));
}

static double mean_difference(const u32 *ours, const u32 *theirs) {
    double sum = 0;
    for (size_t i = 0; i < SCENE_WIDTH * SCENE_HEIGHT; i++)
        for (unsigned shift = 0; shift < 24; shift += 8)
            sum += abs((int)bits(ours[i], shift, 8) - (int)bits(theirs[i], shift, 8));
    return sum / (3 * SCENE_WIDTH * SCENE_HEIGHT);
}

static void measure(struct bench *bench, const char *name, unsigned count, double area,
                    enum renderer_choice choice, double goal) {
    if (!bench_wants(bench, name)) return;
    struct scene *scene = scene_create(count, area);
    struct side *ours = open_side(scene, TUNED), *peer = open_side(scene, choice);
    bench_measure(bench, &(struct row){name,
                                       "Mpixels/s",
                                       goal,
                                       {"twinstep", ours, draw, picture_hash},
                                       {choice == SCALAR ? "scalar pipeline" : "llvmpipe", peer, draw,
                                        choice == SCALAR ? picture_hash : NULL}});
    double difference = mean_difference(pixels_of(ours), pixels_of(peer));
    if (difference > MEAN_DIFFERENCE_LIMIT)
        bench_fail("%s: the pictures differ by %.1f levels on average", name, difference);
    close_side(ours);
    close_side(peer);
    scene_destroy(scene);
}

BENCHMARK(gs_rows) {
    measure(bench, "gs_large", LARGE_COUNT, LARGE_PIXELS, LLVMPIPE, 1);
    measure(bench, "gs_small", SMALL_COUNT, SMALL_PIXELS, LLVMPIPE, 1);
    measure(bench, "gs_vs_scalar", LARGE_COUNT / SCALAR_SHARE, LARGE_PIXELS, SCALAR, 4);
}
