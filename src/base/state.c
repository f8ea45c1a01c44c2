#include "src/base/state.h"

struct state state_for_saving(byte_array *output, tw_error *error) {
    return (struct state){.output = output, .section = "header", .error = error};
}

struct state state_for_loading(const void *input, size_t size, tw_error *error) {
    return (struct state){
        .loading = true, .input = input, .remaining = size, .section = "header", .error = error};
}

static void give_up(struct state *state) {
    state->failed = true;
    state->remaining = 0;
}

bool state_check(struct state *state, bool valid, const char *what) {
    if (valid) return true;
    if (!state->failed) fail(state->error, "the state is damaged: bad %s in '%s'", what, state->section);
    give_up(state);
    return false;
}

bool state_finish(struct state *state) {
    return state_check(state, state->remaining == 0, "length") && !state->failed;
}

void state_bytes_slowly(struct state *state, void *data, size_t size) {
    if (state->loading) {
        memset(data, 0, size);
        state_check(state, false, "length");
    } else if (!bytes_append(state->output, data, size)) {
        fail_memory(state->error);
        give_up(state);
    }
}

void state_string(struct state *state, char *string, size_t capacity) {
    u16 length = state->loading ? 0 : (u16)strnlen(string, capacity - 1);
    STATE_INDEX(state, length, capacity);
    state_bytes(state, string, length);
    if (state->loading) memset(string + length, 0, capacity - length);
}

void state_array(struct state *state, byte_array *bytes) {
    u32 size = (u32)bytes->count;
    STATE_FIELD(state, size);
    if (state->loading) {
        bytes->count = 0;
        if (!state_check(state, size <= state->remaining && array_reserve(bytes, size), "length")) return;
        bytes->count = size;
    }
    if (size) state_bytes(state, bytes->items, size);
}

unsigned state_section(struct state *state, const char *name, unsigned version) {
    char tag[32];
    size_t length = strnlen(name, sizeof tag);
    u16 stored = (u16)version;
    state->section = name;
    memcpy(tag, name, length);
    state_bytes(state, tag, length);
    STATE_FIELD(state, stored);
    if (!state_check(state, memcmp(tag, name, length) == 0 && stored != 0, "tag")) return version;
    if (stored > version) {
        fail(state->error, "the state was saved by a newer twinstep: '%s' has version %u, and %u is known",
             name, stored, version);
        give_up(state);
    }
    return MIN(stored, version);
}
