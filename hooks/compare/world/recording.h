/* What passed between one real call and the rest of the machine, in order: enough to play the rest of the
 * machine's part to code that runs alone. */
#pragma once

#include "hooks/compare/world/flat.h"

enum step_kind {
    STEP_DEVICE_READ,
    STEP_DEVICE_WRITE,
    STEP_WIRE_READ, /* see src/base/wires.h */
    STEP_WIRE_WRITE,
    STEP_KERNEL_CALL,
    /* Memory that an interrupt, another thread or a DMA changed while the call was running. */
    STEP_EARLY_CHANGE, /* which the call had not touched since the last step */
    STEP_SEEN_CHANGE,  /* which it then touched at `target`, having done so `size` times before */
    STEP_LATE_CHANGE,  /* which it did not touch again before the next step */
    STEP_KIND_COUNT,
};

enum {
    /* A recording keeps this many equal answers in a row. More are only time passing. */
    POLLS_KEPT = 8,
    /* A call that read a word this often, and again once it had changed, was waiting for that. */
    POLLS_OF_A_WAIT = 3,
    STEP_LIMIT = 1000 * 1000,
    RECORDING_BYTE_LIMIT = 64 * MIB,
};

/* The words of a kernel call's `value`. */
enum { RESULT_V0, RESULT_V1 = 2, RESULT_STATUS_CHANGE };

struct step {
    u8 kind; /* enum step_kind */
    u8 size;
    bool is_poll; /* asking again would do no harm */
    u32 target;   /* a device's physical address, a wire, or a kernel call */
    u32 detail;   /* what a kernel poll asks about; the old control register of a DMA that starts */
    /* A read's answer; a kernel call's results; the registers of a DMA that starts. */
    quadword value;
    /* Where this step's share of each list ends. It starts where that of the step before ended. */
    u32 reads_end, sent_end, writes_end, bytes_end;
    u32 cycles; /* since the step before */
};

struct call_recording {
    ARRAY(struct step) steps;
    range_array reads;  /* what others read, in the order in which they first did */
    range_array sent;   /* what DMA read */
    range_array writes; /* what others wrote, and `bytes` holds */
    byte_array bytes;
};

static inline bool step_is_change(const struct step *step) {
    return step->kind >= STEP_EARLY_CHANGE;
}

static inline bool step_is_wait(const struct step *step) {
    return step->kind == STEP_SEEN_CHANGE && step->size >= POLLS_OF_A_WAIT;
}

static inline bool steps_ask_the_same(const struct step *a, const struct step *b) {
    return a->kind == b->kind && a->target == b->target && a->size == b->size &&
           (a->kind != STEP_KERNEL_CALL || a->detail == b->detail);
}

static inline bool steps_answer_the_same(const struct step *a, const struct step *b) {
    return a->value.u64[0] == b->value.u64[0] && a->value.u64[1] == b->value.u64[1];
}

/* The step before `index`, whose ends are where its shares start. */
static inline struct step step_before(const struct call_recording *recording, size_t index) {
    return index ? recording->steps.items[index - 1] : (struct step){0};
}

/* VU0 and its memories are part of the EE, so a dry run uses them as they are. */
static inline bool is_vu0_memory(const tw_cpu *cpu, u32 physical_address) {
    return is_ee(cpu) && physical_address - VU_WINDOW_START < VU_WINDOW_HALF;
}

/* Where the EE sees a byte of VU0's code and data, counted as if they lay end to end. */
static inline tw_address vu0_window(u32 offset) {
    return VU_WINDOW_START + offset / (4 * KIB) * (VU_WINDOW_HALF / 2) + offset % (4 * KIB);
}

/* The step that an access to a device or a wire makes, without its answer. */
struct step device_step(tw_cpu *cpu, const struct device_access *access);
struct step wire_step(enum wire_id wire, bool is_write);

void call_recording_clear(struct call_recording *recording);
void call_recording_free(struct call_recording *recording);
void call_recording_state(struct call_recording *recording, struct state *state);
/* Whether one that came from a file can be played back. */
bool call_recording_is_sound(const struct call_recording *recording, const struct flat_memory *memory);
