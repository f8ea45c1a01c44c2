/* Our own two games, headless, with the default timing and every frame drawn. */
#include <twinstep.h>

#include "tests/bench/bench.h"

struct game {
    const char *row;
    double goal;
    const char *path; /* NULL for the stand-in title */
    unsigned loading_frames, frames_a_turn;
    tw_machine *machine;
};

static double run_frames(const struct game *game, unsigned count) {
    if (tw_run(game->machine, count) != TW_STOP_FRAMES)
        bench_fail("%s: %s", game->row, tw_stop_message(game->machine));
    return count;
}

static double run_turn(void *context) {
    const struct game *game = context;
    return run_frames(game, game->frames_a_turn);
}

static void measure(struct bench *bench, struct game game) {
    if (!bench_wants(bench, game.row)) return;
    tw_error error;
    game.machine = game.path ? tw_open(game.path, NULL, &error) : tw_open_demo(NULL, &error);
    if (!game.machine) bench_fail("%s", error.message);
    run_frames(&game, game.loading_frames);
    bench_measure(bench, &(struct row){game.row,
                                       "frames/s",
                                       game.goal,
                                       {"twinstep", &game, run_turn},
                                       {"the console", .fixed_rate = tw_frame_rate(game.machine)}});
    tw_close(game.machine);
}

BENCHMARK(realtime) {
    measure(bench, (struct game){"demo_realtime", 2, .loading_frames = 30, .frames_a_turn = 30});
    measure(bench, (struct game){"ps1_realtime", 10, "tests/guests/hopper.cue", .loading_frames = 90,
                                 .frames_a_turn = 64});
}
