/* Values, places and effects, as a mismatch's message gives them. */
#include <inttypes.h>
#include <stdio.h>
#include <twinstep/floats.h>

#include "cpu/float/float.h"
#include "hooks/compare/sides/comparison.h"
#include "hooks/symbols/types.h"

enum { UNTYPED_ARGUMENT_REACH = 0x400 };

static const char *side_label(enum side_id side) {
    return side == SIDE_ORIGINAL ? "original" : "native  ";
}

void say_values(struct comparison *comparison, u64 original, u64 replacement, unsigned size, bool is_float) {
    comparison->mismatch.original = original;
    comparison->mismatch.native = replacement;
    const u64 values[] = {original, replacement};
    for (enum side_id side = 0; side < SIDE_COUNT; side++) {
        SAY(comparison, "    %s  0x%0*" PRIx64, side_label(side), (int)size * 2, values[side]);
        if (is_float) SAY(comparison, "  %.9g", (double)tw_float_to_host((tw_float){(u32)values[side]}));
        else SAY(comparison, "  %" PRId64, size == 4 ? (s64)(s32)values[side] : (s64)values[side]);
        if (is_float && side == SIDE_REPLACEMENT)
            SAY(comparison, "  (%+" PRId64 " ULP)",
                (s64)float_rank((u32)replacement) - float_rank((u32)original));
        SAY(comparison, "\n");
    }
}

/* Through the pointer argument that is nearest below the address. */
static bool name_by_argument(const struct comparison *comparison, tw_address address, bool wants_type,
                             struct field *field) {
    tw_cpu *cpu = comparison->cpu;
    const struct symbol *function = symbol_at(cpu, comparison->function->status.address);
    const struct call_arguments *entry = &comparison->entry;
    u32 nearest = wants_type ? UINT32_MAX : UNTYPED_ARGUMENT_REACH;
    bool found = false;
    for (unsigned i = 0; i < (wants_type ? COUNT_OF(entry->integers) : 4); i++) {
        u32 offset = address_key(address) - address_key(entry->integers[i]);
        if (offset >= nearest) continue;
        if (!wants_type) snprintf(field->name.text, sizeof field->name.text, "argument %u + 0x%x", i, offset);
        else if (!function || !types_field_of_argument(cpu, function, i, offset, field)) continue;
        nearest = offset;
        found = true;
    }
    return found;
}

static struct field find_field(const struct comparison *comparison, tw_address address) {
    tw_cpu *cpu = comparison->cpu;
    struct field field = {0};
    const struct symbol *symbol = symbol_at(cpu, address);
    if (symbol && types_field_of_variable(cpu, symbol, address, &field)) return field;
    if (name_by_argument(comparison, address, true, &field)) return field;
    if (symbol && symbol->shown.size) field.name = tw_describe(cpu, address);
    else if (!name_by_argument(comparison, address, false, &field)) strcpy(field.name.text, "memory");
    return field;
}

tw_name name_memory(const struct comparison *comparison, tw_address address, bool *is_float) {
    struct field field = find_field(comparison, address);
    *is_float = field.is_float;
    return field.name;
}

void say_place_read(struct comparison *comparison, flat_address flat) {
    tw_address address = comparison->mismatch.address = flat_to_address(comparison->memory, flat);
    bool is_local = is_in_frames(comparison, SIDE_ORIGINAL, flat), is_float;
    SAY(comparison, "  %s at 0x%08x, ",
        is_local ? "a local of the original" : name_memory(comparison, address, &is_float).text, address);
}

static void say_wire(struct comparison *comparison, enum wire_id wire) {
    if (wire < WIRE_COP2_CONTROL) SAY(comparison, "register cop0_%d", wire - WIRE_COP0);
    else if (wire < WIRE_VU1_REGISTER) SAY(comparison, "register vi%d", wire - WIRE_COP2_CONTROL);
    else if (wire < WIRE_PERFORMANCE_COUNTER)
        SAY(comparison, "quadword %d of VU1's registers", wire - WIRE_VU1_REGISTER);
    else if (wire < WIRE_DMA_CONDITION)
        SAY(comparison, "performance counter %d", wire - WIRE_PERFORMANCE_COUNTER);
    else if (wire == WIRE_DMA_CONDITION) SAY(comparison, "the DMAC's condition");
    else if (wire == WIRE_VU1_BUSY) SAY(comparison, "whether VU1 is busy");
    else SAY(comparison, wire == WIRE_TLB ? "the TLB" : "VU0's interrupt");
}

void say_action(struct comparison *comparison, const struct step *step, const u8 *written) {
    bool is_float;
    if (step->kind == STEP_KERNEL_CALL) {
        SAY(comparison, "made %s", kernel_call_name(comparison->cpu, step->target).text);
    } else if (step_is_change(step)) {
        tw_address address = flat_to_address(comparison->memory, step->target);
        SAY(comparison, "waited for %s at 0x%08x to change", name_memory(comparison, address, &is_float).text,
            address);
    } else {
        bool is_wire = step->kind == STEP_WIRE_READ || step->kind == STEP_WIRE_WRITE;
        bool is_read = step->kind == STEP_WIRE_READ || step->kind == STEP_DEVICE_READ;
        u32 size = is_wire && step->target - WIRE_VU1_REGISTER >= WIRE_PERFORMANCE_COUNTER - WIRE_VU1_REGISTER
                       ? 4
                       : step->size;
        SAY(comparison, is_read ? "read " : written ? "wrote 0x" : "wrote");
        for (u32 i = size; written && !is_read && i-- > 0;) SAY(comparison, "%02x", written[i]);
        if (!is_read) SAY(comparison, " to ");
        if (is_wire) say_wire(comparison, step->target);
        else SAY(comparison, "the device at 0x%08x", step->target);
    }
}

void say_step(struct comparison *comparison, enum side_id side, const struct step *step) {
    SAY(comparison, "    %s  ", side_label(side));
    if (step) say_action(comparison, step, NULL);
    if (step && step->is_poll && side == SIDE_ORIGINAL)
        SAY(comparison, " and got 0x%" PRIx64, step->value.u64[0]);
    SAY(comparison, step ? "\n" : "returned\n");
}

static void say_arguments(struct comparison *comparison, const struct effect *call) {
    const char *separator = "";
    for (unsigned i = 0; call->kinds[i]; i++) {
        const char *kind = &call->kinds[i];
        if (!call->has_kinds && !bit(call->counted, i)) continue;
        SAY(comparison, "%s", separator);
        separator = ", ";
        u64 value = call->values[i];
        if (*kind == 'f') SAY(comparison, "%.9g", (double)tw_float_to_host((tw_float){(u32)value}));
        else if (kind == strchr(call->kinds, 's')) SAY(comparison, "\"%s\"", call->first_string);
        else if (*kind == '-') SAY(comparison, "-");
        else SAY(comparison, "0x%" PRIx64, (s64)value == (s32)value ? (u32)value : value);
    }
}

void say_effect(struct comparison *comparison, enum side_id side, const struct effect *effect) {
    tw_cpu *cpu = comparison->cpu;
    if (!effect) return say_step(comparison, side, NULL);
    SAY(comparison, "    %s  ", side_label(side));
    if (effect->callee) {
        SAY(comparison, "called %s(", tw_describe(cpu, effect->callee).text);
        say_arguments(comparison, effect);
        SAY(comparison, ")");
    } else {
        say_action(comparison, &effect->step, (const u8 *)effect->values);
    }
    if (side == SIDE_ORIGINAL && effect->from + 8 != MIPS_HOST_RETURN)
        SAY(comparison, " from %s", tw_describe(cpu, effect->from).text);
    SAY(comparison, "\n");
}

void say_effect_number(struct comparison *comparison, size_t index) {
    SAY(comparison, "  step %zu of its calls and device writes, from 0x%08x on\n", index + 1,
        comparison->function->status.address);
}
