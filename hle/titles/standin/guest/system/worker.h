/* A thread that does slow jobs in order, while the game's own thread sleeps between frames. */
#pragma once

#include "lib/types.h"

enum { GAME_PRIORITY = 16, WORKER_PRIORITY = 32 };

typedef void Job(u32 argument);

typedef struct {
    struct {
        Job *job;
        u32 argument;
    } queue[8];
    volatile u32 given, done;
    int waiting; /* a semaphore */
    u8 stack[0x1000] ALIGNED(16);
} Worker;

void worker_start(Worker *worker);
/* A worker whose queue is full drops the job. */
void worker_give(Worker *worker, Job *job, u32 argument);

static inline bool worker_is_idle(const Worker *worker) {
    return worker->given == worker->done;
}
