#include "src/ps1/beam.h"

typedef unsigned __int128 u128;

static u64 tick_at(const struct beam *beam, u64 cycle) {
    return cycle < beam->origin ? 0 : (u64)((u128)(cycle - beam->origin) * beam->ticks / beam->cycles);
}

static u64 cycle_of(const struct beam *beam, u64 tick) {
    return beam->origin + (u64)(((u128)tick * beam->cycles + beam->ticks - 1) / beam->ticks);
}

/* Measured: the divider restarts on each line, so the odd ticks at its end make no dot. */
static u32 dots_per_line(const struct beam *beam) {
    return beam->line_ticks / beam->dot_ticks;
}

u64 beam_lines(const struct beam *beam, u64 cycle) {
    return tick_at(beam, cycle) / beam->line_ticks;
}

u64 beam_dots(const struct beam *beam, u64 cycle) {
    u64 tick = tick_at(beam, cycle);
    return tick / beam->line_ticks * dots_per_line(beam) +
           MIN(tick % beam->line_ticks / beam->dot_ticks, dots_per_line(beam) - 1);
}

u64 beam_line_cycle(const struct beam *beam, u64 line) {
    return cycle_of(beam, line * beam->line_ticks);
}

u64 beam_dot_cycle(const struct beam *beam, u64 dot) {
    u32 per_line = dots_per_line(beam);
    return cycle_of(beam, dot / per_line * beam->line_ticks + dot % per_line * beam->dot_ticks);
}

u64 beam_blank_end_cycle(const struct beam *beam, u64 line) {
    return cycle_of(beam, line * beam->line_ticks + beam->blank_ticks);
}

void beam_state(struct beam *beam, struct state *state) {
    struct beam walked = *beam;
    STATE_FIELD(state, walked.origin);
    STATE_FIELD(state, walked.ticks);
    STATE_FIELD(state, walked.cycles);
    STATE_FIELD(state, walked.line_ticks);
    STATE_FIELD(state, walked.blank_ticks);
    STATE_FIELD(state, walked.dot_ticks);
    bool valid = walked.ticks && walked.cycles && walked.dot_ticks && walked.dot_ticks <= walked.line_ticks &&
                 walked.blank_ticks < walked.line_ticks;
    if (state_check(state, valid, "video timing")) *beam = walked;
}
