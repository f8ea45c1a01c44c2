/* The inside of a vector unit.
 *
 * An instruction writes its result as it issues. The pipeline shows only in what is kept beside the
 * registers: hazards for stalls, short histories for reads that see old values, and Q and P in flight. */
#pragma once

#include "cpu/float/divider.h"
#include "cpu/vu/decode.h"
#include "cpu/vu/vu.h"

/* A write takes four cycles to pass down the pipeline. A history is indexed by time, modulo that. */
enum { PIPELINE_DEPTH = 4 };

struct vu_past_write {
    u64 time;
    u32 before;
    u32 index; /* of an integer register */
};

struct vu_flags {
    u32 latest;
    struct vu_past_write history[PIPELINE_DEPTH];
};

/* The MAC flags have a bit for each lane in each of these groups. */
enum { MAC_ZERO = 0, MAC_SIGN = 4, MAC_UNDERFLOW = 8, MAC_OVERFLOW = 12, MAC_BITS = 16 };

enum vu_status {
    STATUS_ZERO = 1,
    STATUS_SIGN = 2,
    STATUS_ARITHMETIC = 15,
    STATUS_INVALID = 16,
    STATUS_DIVIDE_BY_ZERO = 32,
    STATUS_DIVIDER = STATUS_INVALID | STATUS_DIVIDE_BY_ZERO,
    STATUS_STICKY_SHIFT = 6,
};

enum { CLIP_MASK = 0xffffff, FCGET_MASK = 0xfff, RANDOM_MASK = 0x7fffff };

/* Why a unit stopped early, as VPU-STAT shows it. FBRST enables the first two, one bit higher. */
enum vu_break { BREAK_DEBUG = 2, BREAK_TRACE = 4, BREAK_FORCED = 8 };

/* FBRST and VPU-STAT have a byte for each unit. */
enum { UNIT_SHIFT = 8, STAT_BUSY = 1 };

enum vu_control {
    CONTROL_STATUS = 16,
    CONTROL_MAC,
    CONTROL_CLIP,
    CONTROL_REVISION,
    CONTROL_R,
    CONTROL_I,
    CONTROL_Q,
    CONTROL_P,
    CONTROL_BREAK_ENABLES,
    CONTROL_TPC = 26,
    CONTROL_CMSAR0,
    CONTROL_FBRST,
    CONTROL_VPU_STAT,
    CONTROL_CMSAR1 = 31,
};

enum { VU_PROGRAM_CAPACITY = 24, VU_MACRO_CAPACITY_BITS = 9 };

/* The whole of code memory at one moment, decoded a pair at a time as it runs. */
struct vu_program {
    u64 hash, last_used;
    struct vu_pair *pairs;
};

struct vu_macro {
    u32 word;
    struct vu_pair pair;
};

/* Installed by cpu/translate. */
struct vu_translator {
    /* From a place that no branch, end or kick is pending at, runs as far as it can without passing `until`.
     */
    void (*run)(struct vu *vu, u64 until);
    void (*destroy)(struct vu *vu);
    u64 blocks, failures; /* how many it has translated, and could not */
};

struct vu {
    _Alignas(16) quadword vf[VF_COUNT];
    u16 vi[VI_COUNT];
    u8 acc_overflow; /* lanes */
    u32 r, p;

    u64 time; /* when the next instruction may issue; inside a handler, when this one did */
    u64 lead; /* how far `time` is ahead of the machine's clock, for work that was not charged */
    vu_hazards hazards;
    struct vu_flags mac; /* with the status flags' sticky Z, S, U and O above them */
    struct vu_flags clip;
    struct vu_past_write integer_history[PIPELINE_DEPTH];
    u32 divider_status; /* the I and D status flags, plain and sticky */
    u32 next_q, next_divider_status, next_p;
    u64 q_ready, p_ready; /* 0 when nothing is in flight */

    bool running;
    u32 pc, next_pc;  /* in pairs; inside a handler, already past the instruction */
    bool ending;      /* the next pair is the last */
    bool kick_issued; /* an XGKICK waits for the next pair */
    bool kicking;
    u32 kick_address;
    bool interlock_released;
    u32 enabled_breaks, breaks; /* enum vu_break */
    u32 top, integer_top, cmsar;
    u64 last_progress; /* when it last started, kicked or was given something */

    /* Not guest state, besides the two memories. */
    struct host *host;
    enum float_mode floats;
    unsigned index;
    u32 last_pair, last_quadword;
    struct vu *vu1; /* of VU0 */
    struct vu_listener listener;
    struct vu_probe probe;
    struct vu_translator *translator; /* may be NULL */
    struct divider divider;
    u32 unsettled_divisor; /* within translated code: its fraction, while `next_q` lacks its last bit */
    u64 code_version;      /* goes up whenever code memory may have changed */
    struct vu_pair *pairs; /* of the program in memory, or NULL if that may have changed */
    struct vu_program programs[VU_PROGRAM_CAPACITY];
    u64 program_uses;
    struct vu_macro macros[1 << VU_MACRO_CAPACITY_BITS];

    _Alignas(16) quadword data[VU1_MEMORY_SIZE / sizeof(quadword)];
    u64 code[VU1_MEMORY_SIZE / sizeof(u64)];
};

/* The decoded form of code memory. NULL, with the machine halted, if the host has no memory for it. */
struct vu_pair *vu_current_program(struct vu *vu);
/* Moves an idle or waiting unit's time on to `time`, if it is behind. */
static inline void vu_idle_until(struct vu *vu, u64 time) {
    if (time <= vu->time) return;
    vu->hazards = vu_age_hazards(vu->hazards, time - vu->time);
    vu->time = time;
}

/* Starts a program at the unit's own time. */
void vu_begin(struct vu *vu, u32 address);
/* Runs VU0 up to the clock. VU1 is never behind it. */
static inline void vu_catch_up(struct vu *vu, u64 now) {
    if (UNLIKELY(vu->running) && vu->index == 0) vu_run(vu, now);
}

/* Whether a COP2 instruction may have to wait for a program. Only a damaged state stalls for longer than the
 * R5900's counters can take. */
static inline bool vu_macro_may_wait_long(const struct vu *vu, u64 now) {
    return vu->running || MAX(vu->time, vu->q_ready) > now + vu->lead + UINT16_MAX;
}

/* Runs until the program ends or, if asked, passes an M bit. */
void vu_run_to_end(struct vu *vu, bool or_release);

/* VU0's window on VU1's registers, at data addresses with this bit. */
enum { VU1_WINDOW = 0x400 };
quadword vu_read_window(const struct vu *vu0, u32 address);
void vu_write_window(struct vu *vu0, u32 address, quadword value);

static inline void vu_blend(quadword *to, quadword value, unsigned lanes) {
    const u64 *mask = vu_lane_masks[lanes].u64;
    for (unsigned i = 0; i < 2; i++) to->u64[i] = (value.u64[i] & mask[i]) | (to->u64[i] & ~mask[i]);
}

static inline quadword vu_splat(u32 value) {
    return (quadword){.u32 = {value, value, value, value}};
}

static inline u32 vu_fs(const struct vu *vu, const struct vu_op *op, unsigned lane) {
    return vu->vf[op->fs].u32[vu_swizzles[op->fs_swizzle].u32[lane]];
}

static inline u32 vu_ft(const struct vu *vu, const struct vu_op *op, unsigned lane) {
    return vu->vf[op->ft].u32[vu_swizzles[op->ft_swizzle].u32[lane]];
}

/* A write by the integer pipeline, which a branch right after it does not see. */
static inline void vu_write_integer(struct vu *vu, const struct vu_op *op, u32 value) {
    vu->integer_history[vu->time % PIPELINE_DEPTH] = (struct vu_past_write){vu->time, vu->vi[op->id], op->id};
    vu->vi[op->id] = (u16)value;
}

static inline void vu_write_flags(struct vu *vu, struct vu_flags *flags, u32 value) {
    struct vu_past_write *past = &flags->history[vu->time % PIPELINE_DEPTH];
    if (past->time != vu->time) *past = (struct vu_past_write){vu->time, flags->latest};
    flags->latest = value;
}

/* What an instruction issuing now reads: nothing that is still in the pipeline. */
static inline u32 vu_visible_flags(const struct vu *vu, const struct vu_flags *flags) {
    for (u64 time = vu->time - (PIPELINE_DEPTH - 1); time != vu->time + 1; time++)
        if (flags->history[time % PIPELINE_DEPTH].time == time)
            return flags->history[time % PIPELINE_DEPTH].before;
    return flags->latest;
}

/* The Z, S, U and O status flags: each is set when any lane has it. */
static inline u32 vu_mac_causes(u32 mac) {
    /* Every arithmetic instruction needs this, so there is no loop: each group of four bits is folded into
     * its lowest, and one multiplication moves bits 0, 4, 8 and 12 to bits 12 to 15. */
    u32 any = (mac | mac >> 1 | mac >> 2 | mac >> 3) & 0x1111;
    return bits(any * 0x1248, 12, 4);
}

/* The MAC flags as a program reads them, with x in the top bit of each group. */
static inline u32 vu_mac_register(u32 mac) {
    u32 value = 0;
    for (unsigned group = 0; group < MAC_BITS; group += LANE_COUNT)
        value |= vu_reverse_lanes(bits(mac, group, LANE_COUNT)) << group;
    return value;
}

static inline u32 vu_status_register(const struct vu *vu, u32 mac) {
    return vu_mac_causes(mac) | mac >> MAC_BITS << STATUS_STICKY_SHIFT | vu->divider_status;
}

/* Returns the MAC flags' new value, and sets the divider's share at once. */
static inline u32 vu_replace_sticky_flags(struct vu *vu, u32 status) {
    vu->divider_status =
        (vu->divider_status & STATUS_DIVIDER) | (status & STATUS_DIVIDER << STATUS_STICKY_SHIFT);
    return bits(vu->mac.latest, 0, MAC_BITS) | (status >> STATUS_STICKY_SHIFT & STATUS_ARITHMETIC)
                                                   << MAC_BITS;
}

/* Measured: the product inside a multiply-add reaches the sticky flags, though not the MAC flags. */
static inline void vu_record_arithmetic(struct vu *vu, const struct vu_op *op, u32 mac, u32 product_mac) {
    u32 was_sticky = vu->mac.latest >> MAC_BITS, sticky = was_sticky | vu_mac_causes(mac | product_mac);
    if (!op->mac_unread || sticky != was_sticky) vu_write_flags(vu, &vu->mac, mac | sticky << MAC_BITS);
}

/* Lands the divider's result if it is due by `time`. */
static inline void vu_settle_q(struct vu *vu, u64 time) {
    if (!vu->q_ready || time < vu->q_ready) return;
    vu->vf[VF_Q].u32[LANE_X] = vu->next_q;
    vu->divider_status = (vu->divider_status & ~(u32)STATUS_DIVIDER) | vu->next_divider_status;
    vu->q_ready = 0;
}

static inline void vu_settle_p(struct vu *vu, u64 time) {
    if (!vu->p_ready || time < vu->p_ready) return;
    vu->p = vu->next_p;
    vu->p_ready = 0;
}

/* Stalls until the pair can issue. Its hazards must have been learnt for the unit's present ones. */
static inline void vu_issue(struct vu *vu, const struct vu_pair *pair) {
    u64 ready = vu->time + pair->stall, time = ready;
    if (pair->traits & WAITS_FOR_Q) time = MAX(time, vu->q_ready);
    if (pair->traits & WAITS_FOR_P && vu->p_ready) {
        /* The EFU takes its next instruction a cycle before P is written. */
        time = MAX(time, vu->p_ready - 1);
        vu_settle_p(vu, vu->p_ready);
    }
    vu->hazards =
        time == ready ? pair->after : vu_age_hazards(vu->hazards, time + 1 - vu->time) | pair->writes;
    vu->time = time;
    if (pair->traits & (READS_Q | WAITS_FOR_Q)) vu_settle_q(vu, time);
}
