/* The engine's registers as tools, guest calls and state files see them. */
#include "cpu/mips/engine.h"

u32 mips_get_pc(const struct mips *cpu) {
    return cpu->current ? code_record(&cpu->code, cpu->current)->address : cpu->position.pc;
}

void mips_set_pc(struct mips *cpu, u32 address) {
    mips_jump(cpu, address);
    cpu->at_check_point = false;
}

void mips_set_gpr(struct mips *cpu, unsigned reg, u64 value) {
    if (reg == REG_ZERO) return;
    cpu->gpr[reg] = value;
    if (reg == cpu->code.pipelines[cpu->position.pipeline].delayed_load) cpu->gpr[SLOT_OLD] = value;
}

void mips_save_context(struct mips *cpu, struct mips_context *context) {
    memcpy(context->gpr, cpu->gpr, sizeof context->gpr);
    context->pipeline = cpu->code.pipelines[cpu->position.pipeline];
    context->old = context->pipeline.delayed_load ? cpu->gpr[SLOT_OLD] : 0;
    context->hi = cpu->hi;
    context->lo = cpu->lo;
    context->pc = cpu->position.pc;
    context->next = cpu->position.next;
    context->slot = cpu->position.slot;
    context->at_check_point = cpu->at_check_point;
}

static bool is_sound(const struct mips *cpu, const struct pipeline *pipeline) {
    unsigned last_delayed = cpu->model->delays_loads ? REG_RA : REG_ZERO;
    bool sound = pipeline->count <= PENDING_CAPACITY && pipeline->delayed_load <= last_delayed;
    for (unsigned i = 0; sound && i < pipeline->count; i++)
        sound =
            pipeline->pending[i].resource < RESOURCE_COUNT && pipeline->pending[i].cause < STALL_CAUSE_COUNT;
    return sound;
}

/* Kernels keep contexts in their state walks, so one may have come from a damaged file. */
void mips_load_context(struct mips *cpu, const struct mips_context *context) {
    memcpy(cpu->gpr, context->gpr, sizeof context->gpr);
    cpu->gpr[REG_ZERO] = 0;
    cpu->gpr[SLOT_OLD] = context->old;
    cpu->hi = context->hi;
    cpu->lo = context->lo;
    mips_jump(cpu, context->pc);
    cpu->at_check_point = context->at_check_point;
    if (context->slot == IN_UNTAKEN_SLOT || context->slot == IN_TAKEN_SLOT)
        cpu->position.slot = context->slot;
    if (context->slot == IN_TAKEN_SLOT) cpu->position.next = context->next;
    code_make_room(cpu);
    if (is_sound(cpu, &context->pipeline))
        cpu->position.pipeline = code_intern_pipeline(&cpu->code, &context->pipeline);
}

void mips_state(struct mips *cpu, struct state *state) {
    struct mips_context context;
    mips_save_context(cpu, &context);
    state_section(state, "mips", 1);
    STATE_FIELD(state, context.gpr);
    STATE_FIELD(state, context.old);
    STATE_FIELD(state, context.hi);
    STATE_FIELD(state, context.lo);
    state_bytes(state, &context.pipeline, sizeof context.pipeline);
    STATE_FIELD(state, context.pc);
    STATE_FIELD(state, context.next);
    STATE_INDEX(state, context.slot, DELAY_SLOT_KINDS);
    STATE_INDEX(state, context.at_check_point, 2);
    STATE_FIELD(state, cpu->is_loading);
    STATE_FIELD(state, cpu->writes_done);
    STATE_FIELD(state, cpu->core.instructions);
    STATE_FIELD(state, cpu->core.waiting);
    if (!state->loading) return;
    state_check(state, is_sound(cpu, &context.pipeline), "pipeline");
    mips_load_context(cpu, &context);
}
