/* Takes down the registers and VU0's memory, at a call's entry and as each side leaves them. */
#include "hooks/compare/sides/comparison.h"
#include "hooks/core/abi.h"

enum { VU0_STATUS_REGISTER = 16 };

void outcome_take_registers(struct comparison *comparison, quadword registers[REG_COUNT], unsigned first,
                            unsigned end) {
    struct core *core = comparison->cpu->core;
    const struct register_set *all = &comparison->readers->registers;
    /* Only flag registers have lanes that are not their words. */
    for (unsigned reg = first; reg < end; reg++)
        if (set_lanes(all, reg))
            registers[reg] = reg == REG_FCR31 || reg >= REG_COP2_CONTROL ? mips_register_in_lanes(core, reg)
                                                                         : core->ops->get(core, reg);
}

/* With the CPU at the entry. Most calls leave the coprocessors alone, and never need their registers. */
void outcome_complete_registers(struct comparison *comparison) {
    if (comparison->register_count < REG_COUNT && running_side(comparison)->may_have_used_coprocessors) {
        outcome_take_registers(comparison, comparison->entry_registers, REG_COP0, REG_COUNT);
        comparison->register_count = REG_COUNT;
    }
    for (enum side_id side = 0; side <= comparison->running; side++)
        if (!comparison->sides[side].may_have_used_coprocessors)
            memcpy(comparison->sides[side].registers + REG_COP0, comparison->entry_registers + REG_COP0,
                   (comparison->register_count - REG_COP0) * sizeof(quadword));
}

void outcome_take_vu0_memory(tw_cpu *cpu, struct side *side) {
    for (u32 offset = 0; is_ee(cpu) && offset < sizeof side->vu0_memory; offset += VU0_MEMORY_BYTES)
        cpu_peek(cpu, vu0_window(offset), side->vu0_memory + offset, VU0_MEMORY_BYTES);
}

void outcome_take(struct comparison *comparison) {
    tw_cpu *cpu = comparison->cpu;
    struct side *side = running_side(comparison);
    u32 status;
    if (side->may_have_used_coprocessors && is_ee(cpu)) {
        /* An interlocked read lets a microprogram, and the divider, come to an end. */
        cpu->core->ops->move_vu0_control(cpu->core, VU0_STATUS_REGISTER, false, &status);
        outcome_take_vu0_memory(cpu, side);
    }
    outcome_take_registers(comparison, side->registers, 0,
                           side->may_have_used_coprocessors ? REG_COUNT : REG_COP0);
    /* What it has left on the stack, as `alloca` does, is its caller's. */
    u32 kept = comparison->entry.sp - cpu_get(cpu, REG_SP);
    if (kept <= side->stacks[0].top - side->stacks[0].low) side->stacks[0].top -= kept;
    if (side->ending == ENDING_NONE) side->ending = ENDING_RETURNED;
}

/* A register that the original sets to the value that it already held would hide a replacement that does not
 * set it. The value may be left from an earlier call, which the replacement did not set either. */
void outcome_poison_registers(struct comparison *comparison) {
    tw_cpu *cpu = comparison->cpu;
    struct register_set set = comparison->trace.written;
    set_subtract(&set, &comparison->trace.read_first);
    SET_EACH(reg, &set) {
        quadword value = comparison->entry_registers[reg];
        unsigned lanes = set_lanes(&set, reg) & set_lanes(&comparison->readers->registers, reg);
        bool is_unchanged = lanes && !abi_is_input(cpu, reg) && !mips_is_flag_register(cpu->core->kind, reg);
        for (unsigned lane = 0; lane < LANES_PER_REGISTER; lane++) {
            if (!bit(lanes, lane)) continue;
            is_unchanged &= value.u32[lane] == comparison->sides[SIDE_ORIGINAL].registers[reg].u32[lane];
            value.u32[lane] = ~value.u32[lane];
        }
        if (!is_unchanged) continue;
        cpu->core->ops->set(cpu->core, reg, value);
        set_add(&comparison->poisoned, reg, lanes);
        running_side(comparison)->may_have_used_coprocessors |= is_cop2_register(reg);
    }
}
