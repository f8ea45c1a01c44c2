/* Our own PS1 game, headless, with the default timing and every frame drawn. */
#include <twinstep.h>

#include "tests/bench/bench.h"

enum { LOADING_FRAMES = 90, FRAMES_A_TURN = 64 };

static double run_frames(void *machine) {
    if (tw_run(machine, FRAMES_A_TURN) != TW_STOP_FRAMES) bench_fail("%s", tw_stop_message(machine));
    return FRAMES_A_TURN;
}

BENCHMARK(ps1_realtime) {
    if (!bench_wants(bench, "ps1_realtime")) return;
    tw_error error;
    tw_machine *machine = tw_open("tests/guests/hopper.cue", NULL, &error);
    if (!machine) bench_fail("%s", error.message);
    tw_run(machine, LOADING_FRAMES);
    bench_measure(bench, &(struct row){"ps1_realtime",
                                       "frames/s",
                                       10,
                                       {"twinstep", machine, run_frames},
                                       {"the console", .fixed_rate = tw_frame_rate(machine)}});
    tw_close(machine);
}
