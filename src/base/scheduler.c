#include "src/base/scheduler.h"

#include <assert.h>

enum { EVENT_NAME_CAPACITY = 48 };

void scheduler_init(struct scheduler *scheduler) {
    *scheduler = (struct scheduler){.deadline = NEVER};
}

event_id scheduler_declare(struct scheduler *scheduler, const char *name, event_handler *handler,
                           void *context) {
    assert(scheduler->event_count < SCHEDULER_CAPACITY && strlen(name) < EVENT_NAME_CAPACITY);
    scheduler->events[scheduler->event_count] = (struct event){name, handler, context};
    return (event_id)scheduler->event_count++;
}

/* Updates the deadline, and returns the event that sets it. */
static event_id find_earliest(struct scheduler *scheduler) {
    event_id earliest = 0;
    scheduler->deadline = NEVER;
    for (u64 left = scheduler->pending; left; left &= left - 1) {
        event_id event = (event_id)__builtin_ctzll(left);
        if (scheduler->due[event] < scheduler->deadline) {
            scheduler->deadline = scheduler->due[event];
            earliest = event;
        }
    }
    return earliest;
}

void schedule_cancel(struct scheduler *scheduler, event_id event) {
    if (!is_scheduled(scheduler, event)) return;
    scheduler->pending &= ~(1ull << event);
    if (scheduler->due[event] == scheduler->deadline) find_earliest(scheduler);
}

void schedule_at(struct scheduler *scheduler, event_id event, u64 due) {
    schedule_cancel(scheduler, event);
    if (due == NEVER) return;
    scheduler->pending |= 1ull << event;
    scheduler->due[event] = due;
    scheduler->deadline = MIN(scheduler->deadline, due);
}

void scheduler_dispatch(struct scheduler *scheduler) {
    while (scheduler->deadline <= scheduler->now && scheduler->pending) {
        event_id event = find_earliest(scheduler);
        schedule_cancel(scheduler, event);
        scheduler->events[event].handler(scheduler->events[event].context, scheduler->due[event]);
    }
}

/* Far beyond any real wait or lateness, and near enough that a run from a damaged state still ends. */
#define LONGEST_WAIT (1ull << 29)
#define GREATEST_LATENESS (1ull << 33)
/* Centuries of running. A clock that wrapped would find every event due, for ever. */
#define LATEST_TIME (1ull << 62)

static void save_events(struct scheduler *scheduler, struct state *state) {
    for (u64 left = scheduler->pending; left; left &= left - 1) {
        int event = __builtin_ctzll(left);
        state_string(state, (char *)scheduler->events[event].name, EVENT_NAME_CAPACITY);
        STATE_FIELD(state, scheduler->due[event]);
    }
}

static void load_events(struct scheduler *scheduler, struct state *state, unsigned count) {
    scheduler->pending = 0;
    scheduler->deadline = NEVER;
    while (count--) {
        char name[EVENT_NAME_CAPACITY];
        u64 due;
        state_string(state, name, sizeof name);
        STATE_FIELD(state, due);
        event_id event = 0;
        while (event < scheduler->event_count && strcmp(scheduler->events[event].name, name) != 0) event++;
        bool is_recent = due >= scheduler->now || scheduler->now - due < GREATEST_LATENESS;
        if (state_check(state, event < scheduler->event_count && is_recent, "event"))
            schedule_at(scheduler, event, due);
    }
}

void scheduler_state(struct scheduler *scheduler, struct state *state) {
    u8 count = (u8)__builtin_popcountll(scheduler->pending);
    state_section(state, "clock", 1);
    STATE_INDEX(state, scheduler->now, LATEST_TIME);
    STATE_FIELD(state, count);
    if (state->loading) load_events(scheduler, state, count);
    else save_events(scheduler, state);
}

void scheduler_expect_soon(const struct scheduler *scheduler, struct state *state, event_id event) {
    u64 wait = MAX(scheduler->due[event], scheduler->now) - scheduler->now;
    if (state->loading)
        state_check(state, is_scheduled(scheduler, event) && wait < LONGEST_WAIT,
                    scheduler->events[event].name);
}
