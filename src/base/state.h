/* One routine per device saves, loads and hashes it, by walking its fields in a fixed order:
 *
 *     void timer_state(struct timer *timer, struct state *state) {
 *         state_section(state, "timer", 1);
 *         STATE_FIELD(state, timer->count);
 *         STATE_INDEX(state, timer->source, COUNT_OF(dividers));
 *     }
 *
 * Loaded bytes are untrusted, so whatever indexes, divides or bounds a loop is checked. The walk is
 * also a snapshot's, so it stays short: bulk memory is a `struct ram`, and idle slots are left out.
 * Saving must not change the machine, and must give the same bytes for the same guest state. */
#pragma once

#include "src/base/array.h"
#include "src/base/error.h"

struct state {
    bool loading;
    bool failed;
    byte_array *output; /* when saving */
    const u8 *input;    /* when loading */
    size_t remaining;
    const char *section;
    tw_error *error;
};

/* Saving appends to `output`. */
struct state state_for_saving(byte_array *output, tw_error *error);
struct state state_for_loading(const void *input, size_t size, tw_error *error);
/* Whether the whole walk succeeded and, when loading, used up its input. */
bool state_finish(struct state *state);

/* Starts a device's fields. Returns the version being walked, which when loading may be older than
 * `version`: a routine that gains a field raises its version and keeps reading the earlier ones. */
unsigned state_section(struct state *state, const char *name, unsigned version);
/* Fails the load, and returns false, unless `valid`. */
bool state_check(struct state *state, bool valid, const char *what);
void state_bytes_slowly(struct state *state, void *data, size_t size);

/* After a failure loads give zeros, so a walk needs no early exits. */
ALWAYS_INLINE void state_bytes(struct state *state, void *data, size_t size) {
    if (state->loading && size <= state->remaining) {
        memcpy(data, state->input, size);
        state->input += size;
        state->remaining -= size;
    } else if (!state->loading && size < state->output->capacity - state->output->count) {
        memcpy(state->output->items + state->output->count, data, size);
        state->output->count += size;
    } else {
        state_bytes_slowly(state, data, size);
    }
}

static inline void state_bool(struct state *state, bool *flag) {
    u8 byte = *flag;
    state_bytes(state, &byte, 1);
    *flag = byte != 0;
}

/* An integer, a bool, or an array of integers or quadwords. Never a struct: padding is not state. */
#define STATE_FIELD(state, field) \
    (_Generic(&(field), bool *: true, default: false) ? state_bool(state, (bool *)(void *)&(field)) \
                                                      : state_bytes(state, &(field), sizeof(field)))

/* An integer or enum that must be below `limit`. A bad one fails the load and becomes 0. */
#define STATE_INDEX(state, field, limit) \
    do { \
        state_bytes(state, &(field), sizeof(field)); \
        if (UNLIKELY((u64)(field) >= (u64)(limit))) (field) = state_check(state, false, #field); \
    } while (0)

/* Bytes of any length. */
void state_array(struct state *state, byte_array *bytes);
/* A NUL-terminated string in a buffer of `capacity` bytes. */
void state_string(struct state *state, char *string, size_t capacity);
