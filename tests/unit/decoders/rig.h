/* A clock and a host for one decoder, which count its calls to the board. */
#pragma once

#include "src/base/host.h"
#include "src/base/scheduler.h"
#include "tests/unit/unit.h"

struct decoder_rig {
    struct host host;
    struct scheduler clock;
    unsigned interrupts, readies;
};

static inline void rig_open(struct decoder_rig *rig, enum timing_mode timing) {
    *rig = (struct decoder_rig){.host.settings.timing = timing};
    scheduler_init(&rig->clock);
}

static inline void rig_interrupt(void *rig) {
    ((struct decoder_rig *)rig)->interrupts++;
}

static inline void rig_ready(void *rig) {
    ((struct decoder_rig *)rig)->readies++;
}

/* Moves the clock on, firing events as they fall due. */
static inline void pass_time(struct scheduler *clock, u64 cycles) {
    u64 end = clock->now + cycles;
    while (clock->deadline <= end) {
        clock->now = MAX(clock->now, clock->deadline);
        scheduler_dispatch(clock);
    }
    clock->now = end;
}

/* Saves one device by its state walk, and loads that into another. */
#define COPY_STATE(walk, from, to) \
    do { \
        byte_array saved_ = {0}; \
        struct state state_ = state_for_saving(&saved_, NULL); \
        walk(from, &state_); \
        state_ = state_for_loading(saved_.items, saved_.count, NULL); \
        walk(to, &state_); \
        EXPECT(state_finish(&state_)); \
        array_free(&saved_); \
    } while (0)
