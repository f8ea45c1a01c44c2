/* Which of a function's registers are its outputs, when no running game can show it. */
#include "cpu/gte/registers.h"
#include "hooks/compare/comparer.h"

enum reason { IS_DEAD, IS_READ, WAS_READ, ONLY_EFFECT, MAY_ESCAPE, IS_SETTING };

/* A value that the original made and then had no use for itself can only be meant for someone else. */
static bool is_left_unread(const struct comparison *comparison, unsigned reg) {
    unsigned written = set_lanes(&comparison->trace.written, reg),
             unread = set_lanes(&comparison->trace.unread, reg);
    if (mips_is_flag_register(comparison->cpu->core->kind, reg)) return false;
    return is_cop2_register(reg) ? written && unread == written : unread & LANES_LOW_WORD;
}

bool may_be_meant_for_caller(const struct comparison *comparison, unsigned reg) {
    return is_result_register(reg) || reg >= REG_HI || is_left_unread(comparison, reg) ||
           !original_changed(comparison, reg);
}

static bool has_only_registers_to_show(const struct comparison *comparison) {
    ARRAY_EACH(line, &comparison->journal.lines)
        BYTES_OF(byte, line->written[SIDE_ORIGINAL])
            if (line->start + byte - comparison->sides[SIDE_ORIGINAL].stacks[0].top >=
                    comparison->trace.argument_bytes &&
                !is_in_frames(comparison, SIDE_ORIGINAL, line->start + (u32)byte))
                return false;
    return !comparison->sides[SIDE_ORIGINAL].effects.count &&
           !function_has_effects(comparison->readers, comparison->function->status.address);
}

/* The ranks of registers that can be a function's only effect. The best that it has is taken. */
static unsigned output_rank(const struct comparison *comparison, unsigned reg) {
    bool is_main_result = reg == REG_V0 || reg == REG_F0,
         is_written = set_lanes(&comparison->trace.written, reg);
    if (is_left_unread(comparison, reg) && (is_main_result || is_cop2_register(reg))) return 3;
    if (is_main_result && is_written) return 2;
    return is_left_unread(comparison, reg) && reg != REG_RA && reg != REG_SP &&
           original_changed(comparison, reg);
}

static bool is_only_effect(const struct comparison *comparison, unsigned reg) {
    bool is_declared = comparison->function->replacement.returns != TW_RETURNS_AS_NATIVE;
    /* On an R3000, v1 is the second word of a result. */
    unsigned rank = reg == REG_V1 && !is_ee(comparison->cpu) && is_left_unread(comparison, REG_V0) &&
                            is_left_unread(comparison, reg)
                        ? 3
                        : output_rank(comparison, reg);
    if (!rank || (is_declared && !is_cop2_register(reg))) return false;
    SET_EACH(other, &comparison->trace.written)
        if (output_rank(comparison, other) > rank) return false;
    return has_only_registers_to_show(comparison);
}

/* Such as the GTE's matrices, which may be read at any later time. */
static bool is_setting(const struct comparison *comparison, unsigned reg) {
    tw_cpu *cpu = comparison->cpu;
    if (!outlasts_calls(reg) || mips_is_flag_register(cpu->core->kind, reg)) return false;
    bool is_clobbered = !original_changed(comparison, reg);
    if (!is_cop2_register(reg))
        return (is_clobbered || is_left_unread(comparison, reg)) &&
               is_input_of_any_function(comparison->readers, reg, false);
    if (!is_ee(cpu))
        return reg >= REG_COP2_CONTROL || reg == REG_COP2_DATA + GTE_RGBC ||
               (is_clobbered && is_input_of_any_function(comparison->readers, reg, false));
    if (is_left_unread(comparison, reg) && set_lanes(&comparison->trace.own, reg)) return true;
    return is_input_of_any_function(comparison->readers, reg,
                                    is_clobbered || is_left_unread(comparison, reg));
}

/* A function may return what it has also stored. A replacement that is guest code cannot declare that it
 * does not, and leaves its own temporaries there. */
static bool may_be_result(const struct comparison *comparison, unsigned reg) {
    return is_left_unread(comparison, reg) ||
           (!comparison->function->is_guest_code && reg != REG_V1 &&
            comparison->sides[SIDE_REPLACEMENT].returned == TW_RETURNS_NOTHING);
}

/* Unlike a temporary, or what a callee gave, this can only be a result. */
static bool is_made_for_caller(const struct comparison *comparison, unsigned reg) {
    const struct trace *trace = &comparison->trace;
    return is_left_unread(comparison, reg) &&
           (reg == REG_V0 ? trace->has_own_v0 : reg == REG_F0 && trace->has_own_f0);
}

static enum reason reason_to_count(struct compared_call *call, struct held_value value, tw_address *reader) {
    struct comparison *comparison = &call->comparison;
    unsigned reg = value.reg;
    if (call->known && set_lanes(&call->known->read, reg) & value.lanes) return WAS_READ;
    if (call->known && (set_lanes(&call->known->dead, reg) & value.lanes) == value.lanes) return IS_DEAD;
    struct reading reading = {0};
    /* A path that reads any other is one that the compiler knew is never taken. */
    if (may_be_meant_for_caller(comparison, reg))
        reading = comparison->return_address == MIPS_HOST_RETURN
                      ? reading_by_callers(comparison->readers, comparison->function->status.address, value)
                      : reading_after(comparison->readers, comparison->return_address, value);
    bool is_set = value.lanes & set_lanes(&comparison->trace.written, reg);
    if (!reading.reader && call->is_for_any_caller && is_set && is_result_register(reg))
        reading.reader =
            reading_by_callers(comparison->readers, comparison->function->status.address, value).reader;
    if ((*reader = reading.reader)) return IS_READ;
    bool is_undeclared = comparison->function->replacement.returns == TW_RETURNS_AS_NATIVE;
    if (call->is_alone && !call->known && is_set && is_only_effect(comparison, reg)) return ONLY_EFFECT;
    reading.escapes |=
        comparison->return_address == MIPS_HOST_RETURN && is_made_for_caller(comparison, reg) &&
        may_reach_unseen_caller(comparison->readers, comparison->function->status.address, value);
    bool may_escape = call->is_alone && is_undeclared && is_set && may_be_result(comparison, reg);
    if (may_escape &&
        (reading.escapes || (comparison->return_address == MIPS_HOST_RETURN && is_result_register(reg) &&
                             may_reach_computed_call(comparison->readers, value))))
        return MAY_ESCAPE;
    return is_setting(comparison, reg) ? IS_SETTING : IS_DEAD;
}

bool register_counts(struct compared_call *call, unsigned reg) {
    struct comparison *comparison = &call->comparison;
    tw_address reader = 0;
    enum reason reason = reason_to_count(call, suspect_value(call, reg), &reader);
    if (reason == IS_DEAD) return false;
    say_register(call, reg);
    if (reason == IS_READ)
        SAY(comparison, "  the code after a call can read it, at %s: %s\n",
            tw_describe(comparison->cpu, reader).text, tw_disassemble(comparison->cpu, reader).text);
    if (reason == WAS_READ) SAY(comparison, "  the program that the call was captured from can read it\n");
    if (reason == ONLY_EFFECT) SAY(comparison, "  the function has no other effect\n");
    if (reason == MAY_ESCAPE)
        SAY(comparison, "  the function may be called through a pointer, by code that reads it\n");
    if (reason == IS_SETTING) SAY(comparison, "  nothing was seen to overwrite it\n");
    bool can_declare_result = reason == MAY_ESCAPE || (reason == ONLY_EFFECT && !is_cop2_register(reg));
    SAY(comparison, can_declare_result
                        ? "  if it is no result, declare what the function returns: `returns`\n"
                        : "  if the game never reads it, say so with tw_scratch_register\n");
    return true;
}

enum verdict judge_by_code(struct compared_call *call) {
    if (say_first_suspect_byte(call)) {
        if (!call->is_alone)
            SAY(&call->comparison,
                "  nothing was seen to overwrite it; if the game never reads it, say so with tw_scratch\n");
        return VERDICT_MISMATCH;
    }
    SET_EACH(reg, &call->suspects)
        if (register_counts(call, reg)) return VERDICT_MISMATCH;
    return VERDICT_MATCH;
}

struct known_liveness compare_liveness(struct compared_call *call) {
    struct comparison *comparison = &call->comparison;
    struct known_liveness known = {call->read_registers, call->dead_registers};
    SET_EACH(reg, &comparison->trace.written) {
        unsigned lanes = set_lanes(&comparison->trace.written, reg) &
                         set_lanes(&comparison->readers->registers, reg) & ~set_lanes(&known.dead, reg);
        for (unsigned lane = 0; lane < LANES_PER_REGISTER; lane++) {
            tw_address reader;
            struct held_value value = {(u8)reg, (u8)(1u << lane)};
            bool may_differ = bit(lanes, lane) && reg != REG_RA && reg != REG_SP &&
                              (is_result_register(reg) || original_changed(comparison, reg));
            if (may_differ && reason_to_count(call, value, &reader) != IS_DEAD)
                set_add(&known.read, reg, value.lanes);
        }
    }
    ARRAY_EACH(line, &comparison->journal.lines)
        (void)ranges_add(&known.dead_bytes, 0, line->start,
                         line->found_dead | (call->verdict == VERDICT_MATCH ? line->reused : 0));
    return known;
}
