/* Fused pairs. A jump to the next handler costs more than most instructions, so each common op has a
 * handler for every common op that can follow it. */
#include "cpu/mips/translate.h"
#include "cpu/r5900/multiply.h"

/* clang-format off */
/* The preprocessor does not expand a list inside itself, so the leaders are spelt out twice. */
#define LEADERS(X) \
    X(addu) X(addiu) X(subu) X(ori) X(andi) X(xor) X(sll) X(srl) X(sra) X(slt) X(sltu) X(sltiu) \
    X(mult) X(mflo) X(lb) X(lw) X(lbu) X(lh) X(ld) X(sw) X(sd) X(fetch)

#define FOLLOWERS(X, first) \
    X(first, addu) X(first, addiu) X(first, subu) X(first, ori) X(first, andi) X(first, xor) X(first, sll) \
    X(first, srl) X(first, sra) X(first, slt) X(first, sltu) X(first, sltiu) \
    X(first, mult) X(first, mflo) X(first, lb) \
    X(first, lw) X(first, lbu) X(first, lh) X(first, ld) X(first, sw) X(first, sd) X(first, fetch) \
    X(first, exit) X(first, exit_to_register) \
    X(first, fork_equal) X(first, fork_unequal) X(first, leave_equal) X(first, leave_unequal) \
    X(first, predict_fork_equal) X(first, predict_fork_unequal) \
    X(first, predict_leave_equal) X(first, predict_leave_unequal)
/* clang-format on */

#define DEFINE_PAIR(first, second) \
    static HANDLER(first##_then_##second) { \
        if (!try_##first(cpu, op)) return mips_##first(cpu, op, meter); \
        run_##second(cpu, op + 1, meter); \
    }
#define DEFINE_PAIRS(first) FOLLOWERS(DEFINE_PAIR, first)
LEADERS(DEFINE_PAIRS)

#define LIST_SECOND(first, second) mips_##second,
#define LIST_PAIR(first, second) first##_then_##second,
#define LIST_PAIRS(first) {FOLLOWERS(LIST_PAIR, first)},

/* The leaders come first, in the same order. */
static op_handler *const followers[] = {FOLLOWERS(LIST_SECOND, )};
static op_handler *const pairs[][COUNT_OF(followers)] = {LEADERS(LIST_PAIRS)};

/* Has the many ways of loading a constant or moving a register share one handler, and so its pairs. */
static void simplify(struct op *op) {
    bool is_addition = op->run == mips_daddu || op->run == mips_or;
    if (is_addition && (op->rs == REG_ZERO || op->rt == REG_ZERO)) {
        op->rs |= op->rt;
        op->run = mips_ori;
    }
    if (op->run == mips_lui || (op->run == mips_daddiu && op->rs == REG_ZERO)) op->run = mips_ori;
}

static unsigned follower_index(const struct op *op) {
    unsigned index = 0;
    while (index < COUNT_OF(followers) && followers[index] != op->run) index++;
    return index;
}

void mips_fuse(struct op *ops, u32 count) {
    unsigned next = COUNT_OF(followers);
    for (struct op *op = ops + count; op-- > ops;) {
        simplify(op);
        unsigned index = follower_index(op);
        if (index < COUNT_OF(pairs) && next < COUNT_OF(followers)) op->run = pairs[index][next];
        next = index;
    }
}
