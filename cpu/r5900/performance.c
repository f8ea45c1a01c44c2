/* The two performance counters, which report from the timing model. */
#include "cpu/r5900/cpu.h"

#define CONTROL_ENABLED 0x80000000u
#define CONTROL_WRITABLE 0x800ffbfeu

enum { OVERFLOW_BIT = 31 };

/* Each counter has ten bits of the control register. */
enum { CONTROL_STRIDE = 10, COUNTS_IN_EXCEPTION = 1, COUNTS_IN_KERNEL = 2, EVENT_LOW = 5, EVENT_WIDTH = 5 };

/* Where a number means two things, the first is counter 0's. */
enum counted_event {
    EVENT_CYCLE = 1,
    EVENT_SINGLE_OR_DUAL_ISSUE = 2,
    EVENT_BRANCH_OR_MISPREDICTION = 3,
    EVENT_CACHE_MISS = 6, /* instruction, or data */
    EVENT_INSTRUCTION = 12,
    EVENT_OUTSIDE_DELAY_SLOT = 13,
    EVENT_COP2_OR_COP1 = 14,
    EVENT_LOAD_OR_STORE = 15,
    EVENT_NONE = 16,

    /* The core keeps totals of these, so counting them is free. */
    TOTALLED_EVENTS = 1 << EVENT_CYCLE | 1 << EVENT_CACHE_MISS | 1 << EVENT_INSTRUCTION,
    /* Counting these runs the core one instruction at a time. */
    STEPPED_EVENTS = 1 << EVENT_SINGLE_OR_DUAL_ISSUE | 1 << EVENT_BRANCH_OR_MISPREDICTION |
                     1 << EVENT_OUTSIDE_DELAY_SLOT | 1 << EVENT_COP2_OR_COP1 | 1 << EVENT_LOAD_OR_STORE,
};

static u32 control_of(const struct r5900 *cpu, unsigned counter) {
    return bits(cpu->performance.control, CONTROL_STRIDE * counter, CONTROL_STRIDE);
}

static enum counted_event event_of(const struct r5900 *cpu, unsigned counter) {
    return bits(control_of(cpu, counter), EVENT_LOW, EVENT_WIDTH);
}

static bool is_running(const struct r5900 *cpu, unsigned counter) {
    u32 status = cpu->cop0[R5900_STATUS];
    if (!(cpu->performance.control & CONTROL_ENABLED) || status & R5900_STATUS_ERL) return false;
    unsigned privilege = MIN(bits(status, 3, 2), 2u);
    return bit(control_of(cpu, counter),
               status & R5900_STATUS_EXL ? COUNTS_IN_EXCEPTION : COUNTS_IN_KERNEL + privilege);
}

/* How many of a running counter's events there have ever been; zero for one that is stopped. */
static u32 event_total(const struct r5900 *cpu, unsigned counter) {
    if (!is_running(cpu, counter)) return 0;
    switch (event_of(cpu, counter)) {
    case EVENT_CYCLE: return (u32)cpu->mips.core.clock->now;
    case EVENT_INSTRUCTION: return (u32)cpu->mips.core.instructions;
    case EVENT_CACHE_MISS: return counter == 0 ? cpu->caches.instruction_misses : cpu->caches.data_misses;
    default: return 0;
    }
}

static int events_in(enum counted_event event, unsigned counter, const struct instruction *row,
                     bool is_paired, bool has_stalled) {
    switch (event) {
    case EVENT_SINGLE_OR_DUAL_ISSUE: return counter == 1 ? is_paired : is_paired ? -1 : 1;
    case EVENT_BRANCH_OR_MISPREDICTION: return row->branch && (counter == 0 || has_stalled);
    case EVENT_OUTSIDE_DELAY_SLOT: return 1;
    case EVENT_COP2_OR_COP1: return row->needs == (counter == 0 ? MODE_COP2 : MODE_COP1);
    case EVENT_LOAD_OR_STORE: return (row->flags & (counter == 0 ? LOADS : STORES)) != 0;
    default: return 0;
    }
}

void r5900_count(struct mips *mips, u32 word, bool is_paired, bool has_stalled) {
    struct r5900 *cpu = r5900_of(mips);
    const struct instruction *row = mips_decode(r5900_instructions, word).row;
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) {
        enum counted_event event = event_of(cpu, i);
        /* A branch is left out in place of its delay slot, which comes to the same. */
        bool is_left_out = event == EVENT_OUTSIDE_DELAY_SLOT && mips->position.slot != NOT_IN_SLOT;
        if (is_running(cpu, i) && !is_left_out)
            cpu->performance.values[i] += (u32)events_in(event, i, row, is_paired, has_stalled);
    }
}

bool r5900_counts_instructions(const struct r5900 *cpu) {
    return (is_running(cpu, 0) && bit(STEPPED_EVENTS, event_of(cpu, 0))) ||
           (is_running(cpu, 1) && bit(STEPPED_EVENTS, event_of(cpu, 1)));
}

u32 r5900_read_counter(const struct r5900 *cpu, unsigned counter) {
    return cpu->performance.values[counter] + event_total(cpu, counter);
}

void r5900_write_counter(struct r5900 *cpu, unsigned counter, u32 value) {
    cpu->performance.values[counter] = value - event_total(cpu, counter);
}

void r5900_stop_counters(struct r5900 *cpu) {
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) {
        cpu->performance.values[i] += event_total(cpu, i);
        if (bit(cpu->performance.values[i], OVERFLOW_BIT) && is_running(cpu, i))
            host_missing(cpu->mips.core.host, "R5900 performance counter overflow exception");
    }
}

void r5900_start_counters(struct r5900 *cpu) {
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) cpu->performance.values[i] -= event_total(cpu, i);
}

void r5900_write_counter_control(struct r5900 *cpu, u32 value) {
    r5900_stop_counters(cpu);
    cpu->performance.control = value & CONTROL_WRITABLE;
    r5900_start_counters(cpu);
    r5900_update_mode(cpu);
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) {
        enum counted_event event = event_of(cpu, i);
        if (is_running(cpu, i) && event > 0 && event < EVENT_NONE &&
            !bit(TOTALLED_EVENTS | STEPPED_EVENTS, event))
            host_missing(cpu->mips.core.host, "R5900 performance counter %u event %u", i, event);
    }
}
