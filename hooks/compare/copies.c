/* Follows a suspect register into the general registers and stack slots that it is copied or computed into.
 * Compilers read registers that hold nothing, and a callee saves those that it has no use for, so a read
 * counts only once it leads somewhere else: to a branch, an address, other memory, a coprocessor or the
 * kernel. */
#include "cpu/mips/analysis/marks.h"
#include "hooks/compare/comparer.h"
#include "hooks/core/abi.h"

enum { LARGEST_FRAME = 32 * KIB };

#define EACH_COPY(copy, call) \
    for (struct copy *copy = (call)->copies + (call)->copy_count; copy != (call)->copies && (copy--, true);)

static bool has_marks(const struct copy *copy) {
    return copy->marks.u64[0] | copy->marks.u64[1];
}

static unsigned lanes_of(const struct copy *copy) {
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < LANES_PER_REGISTER; lane++)
        lanes |= (unsigned)(copy->marks.u32[lane] != 0) << lane;
    return lanes;
}

static struct held_value value_of(const struct copy *copy) {
    u32 low = copy->marks.u32[0];
    return (struct held_value){copy->reg, (u8)lanes_of(copy), low ? (u8)(__builtin_ctz(low) / 8) : 0};
}

static void drop(struct compared_call *call, struct copy *copy) {
    *copy = call->copies[--call->copy_count];
}

static void add_marks(struct copy *copy, const struct copy *other) {
    struct copy sum = has_marks(copy) ? *copy : *other;
    sum.is_saved &= !has_marks(copy) || !has_marks(other);
    for (unsigned half = 0; half < 2; half++)
        sum.marks.u64[half] = copy->marks.u64[half] | other->marks.u64[half];
    *copy = sum;
}

/* What differs in a register, whether it is a suspect itself or a copy of one. */
static struct copy marks_in(const struct compared_call *call, unsigned reg, tw_address address) {
    struct copy found = {.origin = suspect_value(call, reg), .first_reader = address, .is_saved = true};
    for (unsigned byte = found.origin.skipped_bytes; byte < sizeof(quadword); byte++)
        found.marks.u8[byte] = bit(found.origin.lanes, byte / 4) ? UINT8_MAX : 0;
    for (unsigned i = 0; i < call->copy_count; i++)
        if (call->copies[i].reg == reg && reg != IN_MEMORY) add_marks(&found, &call->copies[i]);
    return found;
}

/* Only a callee saves a register: one that it must preserve, or an argument, as a function with a variable
 * number of them does. */
static bool is_save(const struct compared_call *call, unsigned reg) {
    tw_cpu *cpu = call->comparison.cpu;
    return call->has_left_caller && (abi_preserves(cpu, reg) || abi_is_input(cpu, reg));
}

static bool store_in_frame(struct compared_call *call, tw_address address,
                           const struct known_instruction *known, struct copy *made) {
    tw_cpu *cpu = call->comparison.cpu;
    const struct instruction_facts *facts = &known->facts;
    struct used_bytes slot = mips_access_of(cpu->core, known->word);
    struct copy base = marks_in(call, facts->base, address);
    tw_address sp = cpu_get(cpu, REG_SP);
    if ((facts->base != REG_SP && facts->base != REG_FP) || slot.address - sp >= LARGEST_FRAME ||
        slot.is_partial || base.marks.u32[0] || facts->data_register >= REG_COP0 ||
        flat_of_address(call->comparison.memory, slot.address) == NOWHERE)
        return false;
    *made = marks_in(call, facts->data_register, address);
    memset(made->marks.u8 + slot.size, 0, sizeof made->marks - slot.size);
    made->is_saved &= is_save(call, facts->data_register);
    made->reg = IN_MEMORY;
    made->slot = slot.address;
    made->sp = sp;
    made->return_address = made->is_saved ? cpu_get(cpu, REG_RA) : 0;
    return true;
}

/* Two calls' differences must not mask each other, as those of `f(1) & f(2)` would when both are zero. */
static u64 marks_of_any_call(const struct comparer *comparer, unsigned reg) {
    u64 marks = 0;
    EACH_CALL(call, &comparer->traced)
        if (!call->absence.is_away) marks |= marks_in(call, reg, 0).marks.u64[0];
    return marks;
}

bool copies_make(struct compared_call *call, tw_address address, const struct known_instruction *known,
                 struct copy *made) {
    const struct instruction_facts *facts = &known->facts;
    if (facts->is_store) return store_in_frame(call, address, known, made);
    u32 rs = bits(known->word, 21, 5), rt = bits(known->word, 16, 5);
    struct copy s = marks_in(call, set_lanes(&known->uses.reads, rs) ? rs : REG_ZERO, address),
                t = marks_in(call, set_lanes(&known->uses.reads, rt) ? rt : REG_ZERO, address);
    struct marks marks = {s.marks, t.marks, marks_of_any_call(comparer_of(call), rs),
                          marks_of_any_call(comparer_of(call), rt)};
    if (!mips_pass_marks(call->comparison.cpu->core, known->word, &marks)) return false;
    *made = lanes_of(&s) & set_lanes(&known->uses.reads, rs) ? s : t;
    made->marks = facts->writes ? marks.result : (quadword){0};
    made->reg = facts->writes ? (u8)__builtin_ctz(facts->writes) : REG_ZERO;
    made->is_saved = false;
    return true;
}

void copies_keep(struct compared_call *call, tw_address address, unsigned reg, u64 kept, struct copy *made) {
    *made = marks_in(call, reg, address);
    made->marks = (quadword){.u64 = {made->marks.u64[0] & kept}};
    made->reg = (u8)reg;
    made->is_saved = false;
}

const struct copy *copies_read_by(struct compared_call *call, const struct register_uses *uses) {
    EACH_COPY(copy, call)
        if (copy->reg != IN_MEMORY && instruction_reads(uses, value_of(copy))) return copy;
    return NULL;
}

void copies_overwrite(struct compared_call *call, const struct register_set *written) {
    EACH_COPY(copy, call) {
        unsigned lanes = copy->reg == IN_MEMORY ? 0 : set_lanes(written, copy->reg);
        for (unsigned lane = 0; lane < LANES_PER_REGISTER; lane++)
            if (bit(lanes, lane)) copy->marks.u32[lane] = 0;
        if (!has_marks(copy)) drop(call, copy);
    }
}

bool copies_add(struct compared_call *call, const struct copy *copy) {
    if (!has_marks(copy)) return true;
    if (copy->is_saved && copy->reg == copy->origin.reg) {
        /* It has been put back. */
        set_add(&call->suspects, copy->reg, lanes_of(copy));
        set_drop(&call->dead_registers, copy->reg, lanes_of(copy));
        return true;
    }
    if (call->copy_count == COPY_LIMIT) return false;
    struct copy *added = &call->copies[call->copy_count++];
    *added = *copy;
    added->is_saved &= copy->reg == IN_MEMORY;
    if (copy->reg != IN_MEMORY) return true;
    probes_refresh(comparer_of(call));
    call->comparison.cpu->core->yield = true; /* the core starts to report accesses only when it is entered */
    return true;
}

/* An sp that has passed a slot by far is on another stack. An R3000's callee keeps its arguments in its
 * caller's frame, which outlasts it. */
void copies_drop_abandoned(struct compared_call *call, tw_address pc, const struct instruction_facts *facts) {
    tw_address sp = cpu_get(call->comparison.cpu, REG_SP);
    EACH_COPY(copy, call) {
        if (copy->reg != IN_MEMORY) continue;
        bool is_popped = facts->writes & facts->reads & 1u << REG_SP && sp - copy->slot - 1 < LARGEST_FRAME;
        if (is_popped || (pc == copy->return_address && sp >= copy->sp)) drop(call, copy);
    }
}

/* Keeps what the load that is running takes from a slot, for when it has run. False unless it is a plain one.
 */
static bool load_from_frame(struct compared_call *call, const struct copy *slot, quadword marks, u32 size) {
    tw_cpu *cpu = call->comparison.cpu;
    const struct known_instruction *known =
        readers_decode(call->comparison.readers, cpu_peek32(cpu, cpu_get(cpu, REG_PC)));
    struct used_bytes used = mips_access_of(cpu->core, known->word);
    if (!known->facts.is_load || used.is_partial || used.size != size ||
        known->facts.data_register >= REG_COP0)
        return false;
    struct copy loaded = *slot;
    loaded.reg = known->facts.data_register;
    loaded.is_saved &= used.address == slot->slot && memcmp(&marks, &slot->marks, sizeof marks) == 0;
    /* The sign may be extended. */
    u32 width = is_ee(cpu) && loaded.reg < REG_F0 ? 8 : 4;
    if (size < width && bit(marks.u8[size - 1], 7)) memset(marks.u8 + size, UINT8_MAX, width - size);
    loaded.marks = marks;
    if (loaded.reg != REG_ZERO) add_marks(&call->loaded, &loaded);
    return true;
}

const struct copy *copies_access(struct compared_call *call, struct flat_range range, bool is_write,
                                 bool is_traced) {
    EACH_COPY(copy, call) {
        if (copy->reg != IN_MEMORY) continue;
        flat_address slot = flat_of_address(call->comparison.memory, copy->slot);
        struct copy read = {0};
        for (u32 byte = 0; byte < sizeof(quadword); byte++) {
            if (!copy->marks.u8[byte] || !range_holds(range, slot + byte)) continue;
            if (is_write) copy->marks.u8[byte] = 0;
            else if (!is_traced || range.size > sizeof(quadword)) return copy;
            else read.marks.u8[slot + byte - range.start] = copy->marks.u8[byte];
        }
        if (has_marks(&read) && !load_from_frame(call, copy, read.marks, range.size)) return copy;
        if (!has_marks(copy)) drop(call, copy);
    }
    return NULL;
}

/* The kernels take a call's number in v1 or t1. */
const struct copy *copies_given_to_kernel(struct compared_call *call) {
    EACH_COPY(copy, call) {
        bool is_input =
            abi_is_input(call->comparison.cpu, copy->reg) || copy->reg == REG_V1 || copy->reg == REG_T1;
        if (is_input && copy->marks.u64[0]) return copy;
    }
    return NULL;
}

static bool may_be_used(struct compared_call *call, const struct copy *copy, tw_address pc) {
    struct readers *readers = call->comparison.readers;
    struct held_value value = value_of(copy);
    if (copy->reg == IN_MEMORY || abi_preserves(call->comparison.cpu, copy->reg) || outlasts_calls(copy->reg))
        return true;
    bool is_low = value.lanes & LANES_LOW_HALF;
    if (pc == MIPS_HOST_RETURN) return is_low && is_result_register(copy->reg);
    struct reading after = reading_after(readers, pc, value);
    return after.reader || (is_low && (after.escapes || !is_surely_unread(readers, pc, value)));
}

void copies_drop_unread(struct compared_call *call, tw_address pc) {
    EACH_COPY(copy, call)
        if (!may_be_used(call, copy, pc) && is_surely_unread(call->comparison.readers, pc, value_of(copy)))
            drop(call, copy);
}

const struct copy *copies_judge(struct compared_call *call, tw_address pc) {
    EACH_COPY(copy, call) {
        if (copy->is_saved) continue;
        if (may_be_used(call, copy, pc)) return copy;
        drop(call, copy);
    }
    return NULL;
}
