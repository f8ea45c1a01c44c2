/* Macro mode: runs the R5900's COP2 instructions on VU0, and works out their stalls. */
#include "cpu/vu/macro.h"
#include "cpu/vu/unit.h"

enum { FBRST_FORCE_BREAK = 1, FBRST_RESET = 2 };

unsigned vu_macro_decode(u32 word) {
    return (unsigned)(vu_find_instruction(SLOT_MACRO, word) - vu_instructions);
}

/* Brings the unit to an instruction that issues at `now`, and says whether a program is still running. */
static bool arrive(struct vu *vu, u64 now) {
    vu_catch_up(vu, now);
    if (!vu->running) vu_idle_until(vu, now + vu->lead);
    return vu->running;
}

/* Holds the R5900 until the unit's time. */
ALWAYS_INLINE u32 stall(struct vu *vu, u64 now) {
    if (vu->host->settings.timing == TIMING_FAST) vu_forgive_time(vu, now);
    u64 time = vu->time - vu->lead;
    return time > now ? (u32)(time - now) : 0;
}

ALWAYS_INLINE struct vu_pair *decoded(struct vu *vu, unsigned opcode, u32 word) {
    const u32 golden_ratio = 0x9e3779b1; /* Fibonacci hashing */
    struct vu_macro *macro = &vu->macros[word * golden_ratio >> (32 - VU_MACRO_CAPACITY_BITS)];
    if (UNLIKELY(macro->word != word)) {
        macro->word = word;
        vu_decode_macro(vu, &vu_instructions[opcode], word, &macro->pair);
    }
    return &macro->pair;
}

ALWAYS_INLINE u32 execute(struct vu *vu, struct vu_pair *pair, u64 now) {
    if (~vu->hazards != pair->inverted_before) vu_learn_hazards(pair, vu->hazards);
    vu_issue(vu, pair);

    u32 cycles = stall(vu, now);
    pair->ops[0].run(vu, &pair->ops[0]);
    vu->time++;
    return cycles;
}

u32 vu_macro_execute(struct vu *vu, unsigned opcode, u32 word, u64 now) {
    if (arrive(vu, now)) vu_run_to_end(vu, false);
    return execute(vu, decoded(vu, opcode, word), now);
}

bool vu_macro_starts_program(unsigned opcode) {
    return vu_instructions[opcode].run == vu_callms || vu_instructions[opcode].run == vu_callmsr;
}

u32 vu_macro_try(struct vu *vu, unsigned opcode, u32 word, u64 now) {
    struct vu_pair *pair = decoded(vu, opcode, word);
    if (UNLIKELY(vu_macro_starts_program(opcode) || vu_macro_may_wait_long(vu, now))) return VU_MACRO_REFUSED;
    vu_idle_until(vu, now + vu->lead);
    return execute(vu, pair, now);
}

/* An interlocked read waits for the program's end; a write also goes ahead at an M bit. */
static u32 begin_transfer(struct vu *vu, bool interlock, bool is_write, u64 now) {
    if (LIKELY(!arrive(vu, now))) return 0;
    if (is_write) vu->last_progress = vu->time;
    if (!interlock) return 0;

    vu_run_to_end(vu, is_write);
    vu->interlock_released = false;
    return stall(vu, now);
}

/* A vector that has nothing to wait for is just copied, here and in translated code. */
u32 vu_macro_read_vector(struct vu *vu, unsigned index, bool interlock, u64 now, quadword *value) {
    u32 cycles = vu->running || vu->hazards ? begin_transfer(vu, interlock, false, now) : 0;
    unsigned pending = vu->running ? 0 : vu_vector_stall(vu->hazards, index);
    if (pending) {
        vu_idle_until(vu, vu->time + pending);
        cycles = stall(vu, now);
    }
    *value = vu->vf[index];
    return cycles;
}

u32 vu_macro_try_waiting(struct vu *vu, unsigned index, u64 now) {
    quadword unused;
    return vu_macro_may_wait_long(vu, now) ? VU_MACRO_REFUSED
                                           : vu_macro_read_vector(vu, index, false, now, &unused);
}

u32 vu_macro_write_vector(struct vu *vu, unsigned index, bool interlock, u64 now, const quadword *value) {
    u32 cycles = vu->running ? begin_transfer(vu, interlock, true, now) : 0;
    if (index) vu->vf[index] = *value;
    return cycles;
}

bool vu_macro_condition(struct vu *vu, u64 now) {
    return vu->vu1 && (vu_activity(vu->vu1) != VU_IDLE || vu_time(vu->vu1) > now);
}

u32 vu_macro_read_control(struct vu *vu, unsigned index, bool interlock, u64 now, u32 *value) {
    u32 cycles = begin_transfer(vu, interlock, false, now);
    vu_settle_q(vu, vu->time);
    *value = vu_peek_control(vu, index);
    if (index == CONTROL_VPU_STAT) {
        vu_check_runaway(vu);
        if (vu_macro_condition(vu, now)) *value |= STAT_BUSY << UNIT_SHIFT;
    }
    return cycles;
}

static void disturb(struct vu *vu) {
    if (vu->listener.disturbed) vu->listener.disturbed(vu->listener.context);
}

static void break_or_reset(struct vu *vu, u32 request) {
    if (!(request & (FBRST_FORCE_BREAK | FBRST_RESET))) return;
    vu->running = vu->kicking = vu->kick_issued = false;
    vu->breaks |= BREAK_FORCED;
    if (request & FBRST_RESET) {
        vu->breaks = vu->enabled_breaks = vu->divider_status = 0;
        vu->mac = vu->clip = (struct vu_flags){0};
    }
    disturb(vu);
}

u32 vu_macro_write_control(struct vu *vu, unsigned index, bool interlock, u64 now, u32 value) {
    u32 cycles = begin_transfer(vu, interlock, true, now);
    vu_settle_q(vu, vu->time);
    vu_poke_control(vu, index, value);

    if (index == CONTROL_FBRST) {
        break_or_reset(vu, value);
        if (vu->vu1) break_or_reset(vu->vu1, value >> UNIT_SHIFT);
    } else if (index == CONTROL_CMSAR1 && vu->vu1 && !vu_macro_condition(vu, now)) {
        vu_start(vu->vu1, vu->vu1->cmsar, now);
        disturb(vu->vu1);
    }
    return cycles;
}

void vu_macro_reset(struct vu *vu, unsigned unit, u64 now) {
    vu_macro_write_control(vu, CONTROL_FBRST, false, now, (u32)FBRST_RESET << unit * UNIT_SHIFT);
}
