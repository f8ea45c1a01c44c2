/* The two performance counters, which report from the timing model. */
#include "cpu/r5900/cpu.h"

#define CONTROL_ENABLED 0x80000000u
#define CONTROL_WRITABLE 0x800ffbfeu

/* Each counter has ten bits of the control register. */
enum { CONTROL_STRIDE = 10, COUNTS_IN_EXCEPTION = 1, COUNTS_IN_KERNEL = 2, EVENT_LOW = 5, EVENT_WIDTH = 5 };

enum counted_event { EVENT_CYCLE = 1, EVENT_CACHE_MISS = 6, EVENT_INSTRUCTION = 12, EVENT_NONE = 16 };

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

u32 r5900_read_counter(const struct r5900 *cpu, unsigned counter) {
    return cpu->performance.values[counter] + event_total(cpu, counter);
}

void r5900_write_counter(struct r5900 *cpu, unsigned counter, u32 value) {
    cpu->performance.values[counter] = value - event_total(cpu, counter);
}

void r5900_stop_counters(struct r5900 *cpu) {
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) cpu->performance.values[i] += event_total(cpu, i);
}

void r5900_start_counters(struct r5900 *cpu) {
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) cpu->performance.values[i] -= event_total(cpu, i);
}

void r5900_write_counter_control(struct r5900 *cpu, u32 value) {
    r5900_stop_counters(cpu);
    cpu->performance.control = value & CONTROL_WRITABLE;
    r5900_start_counters(cpu);
    for (unsigned i = 0; i < PERFORMANCE_COUNTERS; i++) {
        enum counted_event event = event_of(cpu, i);
        bool is_modelled = event == EVENT_CYCLE || event == EVENT_CACHE_MISS || event == EVENT_INSTRUCTION;
        if (is_running(cpu, i) && !is_modelled && event < EVENT_NONE)
            host_missing(cpu->mips.core.host, "R5900 performance counter %u event %u", i, event);
    }
}
