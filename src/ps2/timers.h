/* The EE's four 16-bit timers. A count is worked out when it is needed; only interrupts are events. */
#pragma once

#include "src/ps2/video.h"

enum { EE_TIMER_COUNT = 4, EE_TIMERS_BASE = 0x10000000, EE_TIMER_SPACING = 0x800 };

enum ee_timer_register { T_COUNT = 0x00, T_MODE = 0x10, T_COMP = 0x20, T_HOLD = 0x30 };

enum {
    T_MODE_CLOCK = 3 << 0, /* the bus's, a 16th or a 256th of it, or lines */
    T_MODE_CLOCK_LINES = 3,
    T_MODE_GATED = 1 << 2,
    T_MODE_GATE_VERTICAL = 1 << 3,
    T_MODE_RESET_ON_RISE = 1 << 4,
    T_MODE_RESET_ON_FALL = 1 << 5,
    T_MODE_ZERO_RETURN = 1 << 6,
    T_MODE_COUNTING = 1 << 7,
    T_MODE_COMPARE_INTERRUPT = 1 << 8,
    T_MODE_OVERFLOW_INTERRUPT = 1 << 9,
    T_MODE_EQUAL = 1 << 10,
    T_MODE_OVERFLOWED = 1 << 11,
};

struct ee_timer {
    u16 count, mode, compare, hold;
    u64 ticks; /* of its clock, when `count` was right */
};

struct ee_timers {
    struct scheduler *clock;
    struct intc *intc;
    const struct video *video;
    event_id interrupt_event, line_gate_event;

    struct ee_timer timers[EE_TIMER_COUNT];
    bool in_vertical_blank, in_horizontal_blank;
};

/* The caller has filled in the clock, INTC and video. */
void ee_timers_init(struct ee_timers *timers);
void ee_timers_reset(struct ee_timers *timers);
void ee_timers_set_vertical_blank(struct ee_timers *timers, bool level);

u32 ee_timers_read(struct ee_timers *timers, unsigned index, u32 offset);
void ee_timers_write(struct ee_timers *timers, unsigned index, u32 offset, u32 value);
void ee_timers_state(struct ee_timers *timers, struct state *state);
