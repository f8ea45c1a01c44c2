/* Bitwise operations and shifts keep marks apart. Any other operation spreads them over its whole result. */
#include "cpu/mips/analysis/marks.h"

#include "cpu/mips/engine.h"
#include "cpu/mips/models.h"

static struct decoded decode(enum core_kind kind, u32 word) {
    return mips_decode(mips_model_of(kind)->instructions, word);
}

static bool is_conditional_move(const struct decoded *decoded) {
    return decoded->row->flags & PURE && decoded->row->flags & MERGES;
}

/* The bits of a source that are known to be one and zero. One that the result has replaced is not known. */
struct known_bits {
    u64 ones, zeros;
};

static struct known_bits known_bits_of(struct core *core, const struct decoded *decoded, unsigned reg,
                                       u64 marks) {
    if (reg == decoded->rd) return (struct known_bits){0};
    u64 value = core->ops->get(core, reg).u64[0];
    return (struct known_bits){value & ~marks, ~value & ~marks};
}

static u64 pass_bitwise(struct core *core, const struct decoded *decoded, const struct marks *marks) {
    u64 marks_s = marks->s.u64[0], marks_t = marks->t.u64[0];
    struct known_bits s = known_bits_of(core, decoded, decoded->rs, marks_s | marks->unsure_s),
                      t = known_bits_of(core, decoded, decoded->rt, marks_t | marks->unsure_t);
    if (decoded->immediate) t = (struct known_bits){(u64)decoded->immediate, ~(u64)decoded->immediate};
    u32 flags = decoded->row->flags;
    u64 fixed = flags & ANDS ? s.zeros | t.zeros : flags & ORS ? s.ones | t.ones : 0;
    return (marks_s | marks_t) & ~fixed;
}

static u64 pass_shift(const struct decoded *decoded, u64 marks) {
    u32 flags = decoded->row->flags, amount = (u32)decoded->immediate;
    if (!(flags & READS_WORDS) || amount >= 32)
        return flags & SHIFTS_LEFT   ? marks << amount
               : flags & SHIFTS_SIGN ? (u64)((s64)marks >> amount)
                                     : marks >> amount;
    u32 low = (u32)marks;
    return (u64)(s32)(flags & SHIFTS_LEFT   ? low << amount
                      : flags & SHIFTS_SIGN ? (u32)((s32)low >> amount)
                                            : low >> amount);
}

static bool may_have_moved(struct core *core, const struct decoded *decoded) {
    bool is_zero = core->ops->get(core, decoded->rt).u64[0] == 0;
    return decoded->rd == decoded->rt || is_zero == !!(decoded->row->flags & MOVES_IF_ZERO);
}

bool mips_has_moved(struct core *core, u32 word) {
    struct decoded decoded = decode(core->kind, word);
    return is_conditional_move(&decoded) && decoded.rd != decoded.rt && may_have_moved(core, &decoded);
}

bool mips_moves_either_way(enum core_kind kind, u32 first, u32 second) {
    struct decoded a = decode(kind, first), b = decode(kind, second);
    return is_conditional_move(&a) && is_conditional_move(&b) && a.row != b.row && a.rd == b.rd &&
           a.rt == b.rt && a.rd != a.rt && a.rd != a.rs && b.rd != b.rs;
}

static u64 pass_scalar(struct core *core, const struct decoded *decoded, const struct marks *marks) {
    u64 s = marks->s.u64[0], t = marks->t.u64[0];
    u32 flags = decoded->row->flags;
    if (is_conditional_move(decoded)) return may_have_moved(core, decoded) ? s : 0;
    if (flags & (ANDS | ORS | XORS)) return pass_bitwise(core, decoded, marks);
    if (flags & (SHIFTS_LEFT | SHIFTS_RIGHT | SHIFTS_SIGN)) return pass_shift(decoded, t);
    u64 any = flags & READS_WORDS ? (u64)(s32)(s | t) : s | t;
    bool is_copy = flags & COPIES && (decoded->rs == REG_ZERO || decoded->rt == REG_ZERO);
    return is_copy || !any ? any : UINT64_MAX;
}

static quadword pass_parallel(u32 flags, const struct marks *marks) {
    if (flags & JOINS_HALVES)
        return flags & READS_LOW_HALVES ? (quadword){.u64 = {marks->t.u64[0], marks->s.u64[0]}}
                                        : (quadword){.u64 = {marks->s.u64[1], marks->t.u64[1]}};
    bool low = !(flags & READS_HIGH_HALVES) && marks->s.u64[0] | marks->t.u64[0],
         high = !(flags & READS_LOW_HALVES) && marks->s.u64[1] | marks->t.u64[1];
    if (!(flags & KEEPS_HALVES)) low = high = low || high;
    return (quadword){.u64 = {low ? UINT64_MAX : 0, high ? UINT64_MAX : 0}};
}

bool mips_pass_marks(struct core *core, u32 word, struct marks *marks) {
    struct decoded decoded = decode(core->kind, word);
    /* QFSRV and PMFHL, which have implied operands, read more than general registers. */
    if (decoded.row->cost == COST_PARALLEL && !strchr(decoded.row->operands, ';')) {
        marks->result = pass_parallel(decoded.row->flags, marks);
        return true;
    }
    if (!(decoded.row->flags & PURE) || (is_conditional_move(&decoded) && marks->t.u64[0])) return false;
    u64 result = pass_scalar(core, &decoded, marks);
    marks->result = (quadword){.u64 = {core->kind == CORE_R3000 ? (u32)result : result}};
    return true;
}

bool mips_loads_part(enum core_kind kind, u32 word) {
    u32 flags = decode(kind, word).row->flags;
    return flags & LOADS && flags & (LEFT_PART | RIGHT_PART);
}

bool mips_loads_other_part(enum core_kind kind, u32 first, u32 second) {
    struct decoded a = decode(kind, first), b = decode(kind, second);
    s32 left_past_right = a.row->flags & LEFT_PART ? a.immediate - b.immediate : b.immediate - a.immediate;
    return mips_loads_part(kind, second) && a.row != b.row && a.row->size == b.row->size && a.rd == b.rd &&
           a.rs == b.rs && left_past_right == a.row->size - 1;
}

struct used_bytes mips_access_of(struct core *core, u32 word) {
    struct decoded decoded = decode(core->kind, word);
    u32 flags = decoded.row->flags, size = MAX(decoded.row->size, 1u);
    u32 address = core_get32(core, decoded.rs) + (u32)decoded.immediate, offset = address % size;
    if (flags & RIGHT_PART) return (struct used_bytes){address, size - offset, true};
    return (struct used_bytes){address - offset, flags & LEFT_PART ? offset + 1 : size, flags & LEFT_PART};
}

u64 mips_bits_kept_by_load(struct core *core, u32 word) {
    const struct instruction *row = decode(core->kind, word).row;
    struct used_bytes used = mips_access_of(core, word);
    if (!(row->flags & LOADS) || !used.is_partial || used.size == row->size) return 0;
    return row->flags & RIGHT_PART ? UINT64_MAX << 8 * used.size : (1ull << 8 * (row->size - used.size)) - 1;
}
