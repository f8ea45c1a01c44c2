#include "cpu/mips/flow.h"

/* By then a loop's predictors have saturated, and its registers and write queue have settled. */
enum { IDLE_TURNS = 5 };

#define DEFINE_BRANCH_HANDLERS(name, condition) BRANCH_FORMS(DEFINE_HANDLER, name, condition)

COMPARISONS(DEFINE_BRANCH_HANDLERS)
DEFINE_HANDLER(fetch)
DEFINE_HANDLER(exit)
DEFINE_HANDLER(exit_to_register)

op_handler *mips_branch_handler(enum comparison comparison, bool is_predicted, bool is_leaving) {
#define LIST_HANDLER(name, ...) mips_##name,
#define LIST_FORMS(name, condition) {BRANCH_FORMS(LIST_HANDLER, name, condition)},
    static op_handler *const handlers[COMPARISON_COUNT][4] = {COMPARISONS(LIST_FORMS)};
    return handlers[comparison][2 * is_predicted + is_leaving];
}

__attribute__((noinline)) HANDLER(mips_fetch_slowly) {
    u32 stall = cpu->model->fetch_line(cpu, (struct op *)op, mips_now(cpu, op, meter));
    if (stall) mips_disturb(cpu);
    cpu->fetch_stall += stall;
    meter += stall * METER_CYCLE;
    GO_ON();
}

__attribute__((noinline)) HANDLER(mips_stop_at_exit) {
    mips_read_meter(cpu, meter);
    cpu->current = op;
    mips_finish(cpu);
}

HANDLER(mips_exit_to_loop) {
    mips_stop_at_exit(cpu, op, meter + op->cost);
}

/* Links an exit to its block, or finds the block's first line missing from the instruction cache. */
__attribute__((noinline)) HANDLER(mips_follow_slowly) {
    const struct op_record *record = code_record(&cpu->code, op);
    if (!record->target_register && op->link->run) GO_TO(op->link);

    struct position target = mips_position_after(cpu, record);
    const struct block *block = code_find(&cpu->code, &target);
    if (!block || block->is_breakpoint) return mips_stop_at_exit(cpu, op, meter);
    if (record->target_register) {
        u32 context = (u32)op->immediate;
        *code_jump_entry(&cpu->code, target.pc, context) =
            (struct jump_entry){(u64)context << 32 | target.pc, block->ops};
    } else {
        ((struct op *)op)->link = block->ops;
    }
    GO_TO(block->ops);
}

static u64 turns_to_reach(u64 goal, u64 from, u64 per_turn) {
    return goal == NEVER ? NEVER : goal <= from ? 0 : (goal - from - 1) / per_turn + 1;
}

/* The exit of a loop that stores nothing and computes the same every turn. Once it has turned a few times
 * with no cache miss and no unsteady device, every later turn is alike until an event fires. */
HANDLER(mips_exit_idle_loop) {
    u64 total = meter + op->cost, length = (u32)op->cost;
    u64 now = cpu->cycle_base + (total >> 32), done = cpu->instruction_base + (u32)total;
    struct idle_watch *idle = &cpu->idle;
    bool is_repeat = idle->exit == op && done - idle->instructions == length;
    u64 period = now - idle->now;
    *idle = (struct idle_watch){op, now, done, is_repeat ? idle->turns + 1 : 0};
    if (idle->turns < IDLE_TURNS || total & METER_TRIPPED) return run_exit(cpu, op, meter);

    u64 turns = MIN(turns_to_reach(*cpu->deadline, now, period),
                    turns_to_reach(cpu->core.instruction_limit, done, length));
    if (turns == NEVER) return run_exit(cpu, op, meter);
    mips_stop_at_exit(cpu, op, total);
    cpu->core.clock->now += turns * period;
    cpu->core.instructions += turns * length;
}
