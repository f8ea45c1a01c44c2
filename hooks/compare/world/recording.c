/* Steps, and a recording as a capture stores it. */
#include "hooks/compare/world/recording.h"

#include "src/base/state.h"

/* Each read takes an item from a queue, so their number matters. */
static bool is_queue(tw_cpu *cpu, u32 address) {
    static const struct flat_range of_ee[] = {
        {0x10004000, 0x4000}, /* the VIFs', the GIF's and the IPU's FIFOs */
        {0x1000f1c0, 0x10},   /* the serial port */
    };
    static const struct flat_range of_r3000[] = {
        {0x1f801040, 4}, {0x1f801050, 4}, /* the pads' port and the serial port */
        {0x1f801801, 2},                  /* the CD's responses and data */
        {0x1f801810, 4}, {0x1f801820, 4}, /* the GPU and the MDEC */
        {0x1f801da8, 2},                  /* the SPU */
        {0x1f402018, 1}, {0x1f808264, 4}, /* the PS2's drive and SIO2 */
    };
    const struct flat_range *queues = is_ee(cpu) ? of_ee : of_r3000;
    for (size_t i = 0; i < (is_ee(cpu) ? COUNT_OF(of_ee) : COUNT_OF(of_r3000)); i++)
        if (range_holds(queues[i], address)) return true;
    return false;
}

struct step device_step(tw_cpu *cpu, const struct device_access *access) {
    return (struct step){access->is_write ? STEP_DEVICE_WRITE : STEP_DEVICE_READ, (u8)access->size,
                         !access->is_write && !is_queue(cpu, access->address), access->address};
}

struct step wire_step(enum wire_id wire, bool is_write) {
    return (struct step){is_write ? STEP_WIRE_WRITE : STEP_WIRE_READ, sizeof(quadword), !is_write, wire};
}

void call_recording_clear(struct call_recording *recording) {
    recording->sent.count = 0;
    recording->steps.count = recording->reads.count = recording->writes.count = recording->bytes.count = 0;
}

void call_recording_free(struct call_recording *recording) {
    array_free(&recording->steps);
    array_free(&recording->reads);
    array_free(&recording->sent);
    array_free(&recording->writes);
    array_free(&recording->bytes);
}

static const char *const step_names[STEP_KIND_COUNT] = {
    [STEP_DEVICE_READ] = "device_read", [STEP_DEVICE_WRITE] = "device_write",
    [STEP_WIRE_READ] = "wire_read",     [STEP_WIRE_WRITE] = "wire_write",
    [STEP_KERNEL_CALL] = "kernel_call", [STEP_EARLY_CHANGE] = "early_change",
    [STEP_SEEN_CHANGE] = "seen_change", [STEP_LATE_CHANGE] = "late_change",
};

static void step_state(struct step *step, struct state *state) {
    STATE_ENUM(state, "kind", step->kind, step_names);
    STATE_INDEX(state, "size", step->size, sizeof(quadword) + 1);
    STATE_FIELD(state, "is_poll", step->is_poll);
    STATE_FIELD(state, "target", step->target);
    STATE_FIELD(state, "detail", step->detail);
    STATE_FIELD(state, "value", step->value);
    STATE_FIELD(state, "reads_end", step->reads_end);
    STATE_FIELD(state, "sent_end", step->sent_end);
    STATE_FIELD(state, "cycles", step->cycles);
    STATE_FIELD(state, "writes_end", step->writes_end);
    STATE_FIELD(state, "bytes_end", step->bytes_end);
}

void call_recording_state(struct call_recording *recording, struct state *state) {
    size_t count = recording->steps.count;
    STATE_LIST(state, "steps", i, count, STEP_LIMIT + 1)
        if (i < recording->steps.count ||
            state_check(state, array_push(&recording->steps, (struct step){0}), "steps"))
            step_state(&recording->steps.items[i], state);
    STATE_GROUP(state, "reads") ranges_state(&recording->reads, state);
    STATE_GROUP(state, "sent") ranges_state(&recording->sent, state);
    STATE_GROUP(state, "writes") ranges_state(&recording->writes, state);
    u32 size = (u32)recording->bytes.count;
    STATE_INDEX(state, "byte_count", size, 2 * RECORDING_BYTE_LIMIT);
    if (state->loading && state_check(state, array_reserve(&recording->bytes, size), "byte_count"))
        recording->bytes.count = size;
    STATE_ITEMS(state, "bytes", recording->bytes.items, recording->bytes.count);
}

bool call_recording_is_sound(const struct call_recording *recording, const struct flat_memory *memory) {
    u64 read = 0;
    ARRAY_EACH(range, &recording->reads)
        if (!flat_is_valid(memory, *range) || (read += range->size) > 2 * RECORDING_BYTE_LIMIT) return false;
    ARRAY_EACH(range, &recording->sent)
        if (!flat_is_valid(memory, *range) || (read += range->size) > 2 * RECORDING_BYTE_LIMIT) return false;
    for (size_t i = 0; i < recording->steps.count; i++) {
        struct step step = recording->steps.items[i], before = step_before(recording, i);
        if (step.reads_end < before.reads_end || step.reads_end > recording->reads.count ||
            step.sent_end < before.sent_end || step.sent_end > recording->sent.count ||
            step.writes_end < before.writes_end || step.writes_end > recording->writes.count)
            return false;
        u64 end = before.bytes_end;
        for (u32 j = before.writes_end; j < step.writes_end; j++) {
            if (!flat_is_valid(memory, recording->writes.items[j])) return false;
            end += recording->writes.items[j].size;
        }
        if (end != step.bytes_end || end > recording->bytes.count) return false;
        if (step.kind == STEP_SEEN_CHANGE && !flat_is_valid(memory, (struct flat_range){step.target, 1}))
            return false;
    }
    return true;
}
