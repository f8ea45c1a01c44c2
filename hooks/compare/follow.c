/* Follows a call's suspects through the real run after its return. follow_memory.c and follow_registers.c see
 * what becomes of each. */
#include "hooks/compare/comparer.h"

static bool has_cop2_suspects(const struct compared_call *call) {
    return set_lanes(&call->suspects, REG_VU_ACC) || set_next(&call->suspects, REG_COP2_DATA) < REG_COUNT;
}

static bool has_traced_suspects(const struct compared_call *call) {
    unsigned first = set_next(&call->suspects, 0);
    return call->copy_count ||
           (first == REG_VU_ACC ? set_next(&call->suspects, REG_F0) : first) < REG_COP2_DATA;
}

void follow_take_stock(struct compared_call *call) {
    struct comparer *comparer = comparer_of(call);
    if (!call->suspect_bytes && !call->copy_count && set_is_empty(&call->suspects))
        return call_decide(call, VERDICT_MATCH);
    if (!has_cop2_suspects(call)) list_drop(&comparer->on_cop2, call);
    if (has_traced_suspects(call)) return;
    list_drop(&comparer->traced, call);
    probes_refresh(comparer);
}

/* Whatever reads a register now makes this call differ, so the function's earlier ones need not follow it
 * too. One that no instruction overwrites would otherwise keep every call open. */
static void take_over(const struct compared_call *call, call_list *earlier_calls, bool for_cop2) {
    EACH_CALL(earlier, earlier_calls) {
        if (earlier->comparison.function != call->comparison.function ||
            (!for_cop2 && earlier->absence.is_away))
            continue;
        SET_EACH(reg, &call->suspects)
            if (is_cop2_register(reg) == for_cop2)
                set_drop(&earlier->suspects, reg, set_lanes(&call->suspects, reg));
        follow_take_stock(earlier);
    }
}

void follow_begin(struct compared_call *call) {
    struct comparer *comparer = comparer_of(call);
    tw_cpu *cpu = comparer->cpu;
    call->stage = STAGE_FOLLOWING;
    call->frames_waited = call->instructions_traced = call->loading = call->copy_count = 0;
    call->absence.is_away = call->has_left_caller = false;
    call->guest_call_count = cpu->calls.count;
    call->loaded = (struct copy){0};
    follow_memory_begin(call);
    if (has_traced_suspects(call)) {
        take_over(call, &comparer->traced, false);
        (void)array_push(&comparer->traced, call);
    }
    if (has_cop2_suspects(call)) {
        take_over(call, &comparer->on_cop2, true);
        (void)array_push(&comparer->on_cop2, call);
        if (!comparer->stops_at_cop2) workbench_drop_all_code(cpu->bench);
        comparer->stops_at_cop2 = true;
    }
    probes_refresh(comparer);
}

void follow_end(struct compared_call *call) {
    call_decide(call, follow_has_live_copy(call) ? VERDICT_MISMATCH : judge_by_code(call));
}

void follow_release(struct compared_call *call) {
    struct comparer *comparer = comparer_of(call);
    list_drop(&comparer->traced, call);
    list_drop(&comparer->on_cop2, call);
    follow_memory_release(call);
}
