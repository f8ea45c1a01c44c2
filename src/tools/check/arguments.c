/* The program's types are trusted. The object's may be the very mistake, so its code must bear them out. */
#include "src/tools/check/arguments.h"

#include "hooks/core/abi.h"
#include "hooks/debug/info.h"
#include "hooks/replace/function.h"
#include "hooks/symbols/types.h"

/* By types */

static const struct debug_type *type_in_program(tw_cpu *cpu, const struct piece *piece) {
    const struct debug_info *info = types_info(cpu);
    return info ? debug_type_of(info, piece->name, piece->original.address) : NULL;
}

/* The parameter that a general register holds, or NULL where that is not plain. */
static const struct debug_type *parameter_in(tw_cpu *cpu, const struct debug_type *function, unsigned reg) {
    function = debug_resolve(function);
    if (function->kind != TYPE_FUNCTION || debug_is_record(debug_resolve(function->target))) return NULL;
    unsigned next = REG_A0;
    ARRAY_EACH(parameter, &function->members) {
        const struct debug_type *type = debug_resolve(parameter->type);
        if (debug_is_record(type) || debug_size_of(type) > (is_ee(cpu) ? 8u : 4u)) return NULL;
        if (is_ee(cpu) && type->kind == TYPE_FLOAT && debug_size_of(type) == 4) continue;
        if (next++ == reg) return type;
    }
    return NULL;
}

/* Whether the original's code, read straight through, uses no more than the low bytes of an argument. */
static bool uses_only_low_bytes(struct comparison *comparison, unsigned reg, u32 size) {
    const tw_function_status *status = &comparison->function->status;
    u32 holders = 1u << reg;
    bool is_used = false;
    for (u32 i = 0; holders && i < status->instructions; i++) {
        const struct known_instruction *known =
            readers_decode(comparison->readers, cpu_peek32(status->cpu, status->address + 4 * i));
        u32 read = known->facts.reads & holders;
        bool is_move = read && known->facts.adds_immediate && !known->facts.immediate;
        if (read && !is_move) {
            if (read != 1u << known->uses.narrow_register || !known->uses.narrow_bytes ||
                known->uses.narrow_bytes > size)
                return false;
            is_used = true;
        }
        holders = is_move ? holders | known->facts.writes : holders & ~known->facts.writes;
    }
    return is_used;
}

static struct argument_range range_of_type(const struct debug_type *type) {
    u32 size = type && type->kind == TYPE_INTEGER ? debug_size_of(type) : 0;
    if (!size || size >= 4) return (struct argument_range){0};
    bool is_boolean = strcmp(type->name, "_Bool") == 0 || strcmp(type->name, "bool") == 0;
    return (struct argument_range){(u8)(is_boolean ? 1 : 8 * size), type->is_signed && !is_boolean};
}

/* By code */

static struct instruction_facts facts_at(tw_cpu *cpu, tw_address address) {
    return mips_classify(cpu->core->kind, address, cpu_peek32(cpu, address));
}

/* Unoptimised code starts by storing each argument in a slot of its own size. That does not show its sign, so
 * the range is what both kinds hold. */
static struct argument_range range_of_slot(const tw_function_status *status, unsigned reg) {
    u32 holders = 1u << reg;
    for (u32 i = 0; holders && i < status->instructions; i++) {
        struct instruction_facts facts = facts_at(status->cpu, status->address + 4 * i);
        bool is_read = facts.reads & holders, is_move = facts.adds_immediate && !facts.immediate;
        if (is_read && facts.is_store && facts.base == REG_FP && facts.access_size < 4)
            return (struct argument_range){(u8)(8 * facts.access_size - 1)};
        if (facts.flow != FLOW_NEXT || (is_read && !is_move)) break;
        holders = is_read ? holders | facts.writes : holders & ~facts.writes;
    }
    return (struct argument_range){0};
}

struct bounds {
    s64 low, high;
};

static const struct bounds any_value = {INT32_MIN, INT32_MAX};

static struct bounds bounds_of_result(u32 word, const struct instruction_facts *facts) {
    enum { SRA = 3, ANDI = 12, LB = 0x20, LH, LBU = 0x24, LHU };
    switch (word >> 26) {
    case 0: {
        s64 limit = bits(word, 0, 6) == SRA ? 1ll << (31 - bits(word, 6, 5)) : 1ll << 31;
        return (struct bounds){-limit, limit - 1};
    }
    case ANDI: return (struct bounds){0, facts->immediate};
    case LB: return (struct bounds){INT8_MIN, INT8_MAX};
    case LH: return (struct bounds){INT16_MIN, INT16_MAX};
    case LBU: return (struct bounds){0, UINT8_MAX};
    case LHU: return (struct bounds){0, UINT16_MAX};
    default: return any_value;
    }
}

/* Reads back from a call's delay slot to whatever set the register. A constant is no sign of a narrow type.
 */
static struct bounds bounds_at_call(tw_cpu *cpu, tw_address site, unsigned reg, bool *is_narrowed) {
    struct code_function caller;
    if (!discovery_find(cpu, site, true, &caller)) return any_value;
    for (tw_address address = site + 4; address - caller.address <= caller.size; address -= 4) {
        struct instruction_facts facts = facts_at(cpu, address);
        bool is_call = facts.flow == FLOW_CALL || facts.flow == FLOW_CALL_REGISTER;
        if (address != site && is_call && !abi_preserves(cpu, reg)) break;
        if (!bit(facts.writes, reg)) continue;
        if (facts.adds_immediate && !facts.reads) return (struct bounds){facts.immediate, facts.immediate};
        if (facts.adds_immediate && !facts.immediate) {
            reg = facts.base;
            continue;
        }
        *is_narrowed = true;
        return bounds_of_result(cpu_peek32(cpu, address), &facts);
    }
    return any_value;
}

/* A caller extends a narrow argument, so all the program's calls do so if it is one. */
static struct argument_range range_at_calls(struct comparison *comparison, unsigned reg) {
    size_t count;
    const tw_address *sites = calls_of(comparison->readers, comparison->function->status.address, &count);
    struct bounds all = {0};
    bool is_narrowed = false;
    for (size_t i = 0; i < count; i++) {
        struct bounds one = bounds_at_call(comparison->cpu, sites[i], reg, &is_narrowed);
        all = (struct bounds){MIN(all.low, one.low), MAX(all.high, one.high)};
    }
    for (u8 width = 8; is_narrowed && width <= 16; width += 8) {
        s64 limit = 1ll << (all.low < 0 ? width - 1 : width);
        if (all.low >= -limit && all.high < limit) return (struct argument_range){width, all.low < 0};
    }
    return (struct argument_range){0};
}

struct argument_range argument_range(struct comparison *comparison, const struct object_function *linked,
                                     unsigned reg) {
    tw_cpu *cpu = comparison->cpu;
    const struct debug_type *in_program = type_in_program(cpu, linked->piece);
    const struct debug_type *type =
        parameter_in(cpu, in_program ? in_program : object_function_type(linked->piece), reg);
    struct argument_range range = range_of_type(type);
    if (in_program ? type != NULL : range.width && uses_only_low_bytes(comparison, reg, debug_size_of(type)))
        return range;
    range = range_at_calls(comparison, reg);
    return range.width ? range : range_of_slot(&comparison->function->status, reg);
}

/* With no type, it is a place on the caller's stack that the original gives back without having read it. */
bool returns_through_pointer(struct comparison *comparison, const struct object_function *linked) {
    const struct debug_type *in_program = type_in_program(comparison->cpu, linked->piece);
    const struct debug_type *type =
        debug_resolve(in_program ? in_program : object_function_type(linked->piece));
    tw_address pointer = comparison->entry_registers[REG_A0].u32[0];
    if (comparison->sides[SIDE_ORIGINAL].registers[REG_V0].u32[0] != pointer) return false;
    if (type->kind == TYPE_FUNCTION) return debug_is_record(debug_resolve(type->target));
    flat_address flat = flat_of_address(comparison->memory, pointer);
    const struct journal_line *line = journal_find(&comparison->journal, flat);
    return pointer - comparison->entry.sp < DEEPEST_STACK && !(line && bit(line->inputs, flat % LINE_SIZE));
}
