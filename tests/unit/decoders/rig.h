/* A clock and a host for one decoder, which count its calls to the board. */
#pragma once

#include "src/base/host.h"
#include "src/base/random.h"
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

/* Again and again, loads a device with its present state, a few of the first `span` bytes damaged, and
 * runs the remaining arguments if the load accepts that. Some loads must, and some must not. */
#define WITH_DAMAGED_STATES(walk, device, span, ...) \
    do { \
        enum { ROUNDS_ = 400 }; \
        byte_array good_ = {0}, bad_ = {0}; \
        struct state state_ = state_for_saving(&good_, NULL); \
        walk(device, &state_); \
        u64 seed_ = 1, accepted_ = 0; \
        for (unsigned round_ = 0; round_ < ROUNDS_; round_++, bad_.count = 0) { \
            EXPECT(bytes_append(&bad_, good_.items, good_.count)); \
            for (unsigned i_ = 0; i_ < 6; i_++) \
                bad_.items[random_below(&seed_, (u32)MIN(bad_.count, span))] = (u8)random_next(&seed_); \
            state_ = state_for_loading(bad_.items, bad_.count, NULL); \
            walk(device, &state_); \
            if (!state_finish(&state_)) continue; \
            accepted_++; \
            __VA_ARGS__; \
        } \
        EXPECT(accepted_ > 0 && accepted_ < ROUNDS_); \
        array_free(&good_); \
        array_free(&bad_); \
    } while (0)
