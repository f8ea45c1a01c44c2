#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "src/cli/session.h"

/* Some tools send each signal twice. A later one is a person who has lost patience. */
static const double PATIENCE_SECONDS = 1;

static tw_machine *_Atomic running_machine;
static _Atomic double interrupted_at;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void on_signal(int number) {
    tw_machine *machine = running_machine;
    if (machine) tw_request_stop(machine);
    if (!was_interrupted()) {
        interrupted_at = seconds_now();
    } else if (number != SIGPIPE && seconds_now() - interrupted_at > PATIENCE_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void catch_interrupts(tw_machine *machine) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    running_machine = machine;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] == SIGHUP && before.sa_handler == SIG_IGN) continue; /* under nohup */
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

bool was_interrupted(void) {
    return interrupted_at != 0;
}
