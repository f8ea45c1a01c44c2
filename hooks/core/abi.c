/* Reads and writes a call's arguments and result. */
#include "hooks/core/abi.h"

#include "hooks/core/native_call.h"

enum { EE_REGISTER_ARGUMENTS = 8, O32_REGISTER_ARGUMENTS = 4, FIRST_FLOAT_ARGUMENT = REG_F0 + 12 };

unsigned abi_register_arguments(const tw_cpu *cpu) {
    return is_ee(cpu) ? EE_REGISTER_ARGUMENTS : O32_REGISTER_ARGUMENTS;
}

tw_address abi_stack_argument(const tw_cpu *cpu, tw_address sp, unsigned index) {
    return sp + (is_ee(cpu) ? (index - EE_REGISTER_ARGUMENTS) * 8 : index * 4);
}

bool abi_preserves(const tw_cpu *cpu, unsigned reg) {
    enum { FIRST_SAVED_FLOAT = REG_F0 + 20 };
    return (reg >= REG_S0 && reg <= REG_S7) || (reg >= REG_GP && reg <= REG_FP) ||
           (is_ee(cpu) && reg >= FIRST_SAVED_FLOAT && reg < REG_COP0);
}

bool abi_is_input(const tw_cpu *cpu, unsigned reg) {
    return reg - REG_A0 < abi_register_arguments(cpu) ||
           (is_ee(cpu) && reg - FIRST_FLOAT_ARGUMENT < EE_REGISTER_ARGUMENTS) || reg == REG_T9 ||
           (reg >= REG_GP && reg <= REG_RA);
}

struct call_arguments abi_arguments(tw_cpu *cpu) {
    struct call_arguments arguments = {.sp = cpu_get(cpu, REG_SP)};
    for (unsigned i = 0; i < abi_register_arguments(cpu); i++) {
        arguments.integers[i] = cpu_get(cpu, REG_A0 + i);
        arguments.floats[i] = cpu_get(cpu, FIRST_FLOAT_ARGUMENT + i);
    }
    return arguments;
}

static quadword widen(const tw_value *value) {
    if (value->kind == TW_QUAD) return (quadword){.u64 = {value->bits.u64[0], value->bits.u64[1]}};
    if (value->kind == TW_INTEGER64) return (quadword){.u64 = {value->bits.u64[0]}};
    return (quadword){.s64 = {(s32)value->bits.u32[0]}};
}

/* Returns how many bytes of `stack` it filled. */
static u32 pass_eabi(tw_cpu *cpu, const tw_value *arguments, size_t count, u8 *stack) {
    unsigned integers = 0, floats = 0;
    u32 used = 0;
    for (size_t i = 0; i < count; i++) {
        const tw_value *argument = &arguments[i];
        quadword value = widen(argument);
        bool is_float = argument->kind == TW_FLOAT;
        unsigned position = is_float ? floats++ : integers++;
        if (position < EE_REGISTER_ARGUMENTS) {
            cpu->core->ops->set(cpu->core, (is_float ? FIRST_FLOAT_ARGUMENT : REG_A0) + position, value);
            continue;
        }
        u32 size = argument->kind == TW_QUAD ? 16 : 8;
        used = (u32)align_up(used, size);
        memcpy(stack + used, &value, size);
        used += size;
    }
    return used;
}

/* The arguments are laid out as a structure, whose first four words travel in registers. */
static u32 pass_o32(tw_cpu *cpu, const tw_value *arguments, size_t count, u8 *stack) {
    u32 used = 0;
    for (size_t i = 0; i < count; i++) {
        const tw_value *argument = &arguments[i];
        u32 size = argument->kind == TW_QUAD ? 16 : argument->kind == TW_INTEGER64 ? 8 : 4;
        used = (u32)align_up(used, MIN(size, 8));
        memcpy(stack + used, &argument->bits, size);
        used += size;
    }
    for (unsigned i = 0; i < O32_REGISTER_ARGUMENTS && i * 4 < used; i++)
        cpu_set(cpu, REG_A0 + i, load_u32(stack + i * 4));
    return MAX(used, abi_home_size(cpu));
}

bool abi_pass(tw_cpu *cpu, tw_address stack, const tw_value *arguments, size_t count, tw_error *error) {
    if (count > ARGUMENT_LIMIT) return fail(error, "a call takes at most %d arguments", ARGUMENT_LIMIT);
    for (size_t i = 0; i < count; i++)
        if (arguments[i].kind == TW_HOST_POINTER)
            return fail(error,
                        "argument %zu is a host pointer: pass a copy from tw_stack_string or tw_stack_copy",
                        i + 1);
    u8 spilled[ARGUMENT_LIMIT * 2 * sizeof(quadword)];
    memset(spilled, 0, count * 2 * sizeof(quadword));
    u32 size = (is_ee(cpu) ? pass_eabi : pass_o32)(cpu, arguments, count, spilled), home = abi_home_size(cpu);
    tw_address sp = (stack - size) & ~15u;
    cpu_set(cpu, REG_SP, sp);
    return size == home || tw_write(cpu, sp + home, spilled + home, size - home, error);
}

unsigned abi_integer_count(const tw_cpu *cpu, const tw_value *arguments, size_t count) {
    unsigned integers = 0;
    for (size_t i = 0; i < count; i++) integers += !is_ee(cpu) || arguments[i].kind != TW_FLOAT;
    return integers;
}

static uint32_t stack_argument(tw_cpu *cpu, unsigned index) {
    tw_address sp = cpu->returning ? cpu->returning->sp
                    : cpu->native  ? cpu->native->entry_sp
                                   : cpu_get(cpu, REG_SP);
    return tw_load32(cpu, abi_stack_argument(cpu, sp, index));
}

uint32_t tw_argument(tw_cpu *cpu, unsigned index) {
    if (index >= abi_register_arguments(cpu)) return stack_argument(cpu, index);
    return cpu->returning ? cpu->returning->integers[index] : tw_register(cpu, (int)(REG_A0 + index));
}

tw_float tw_float_argument(tw_cpu *cpu, unsigned index) {
    if (!is_ee(cpu) || index >= EE_REGISTER_ARGUMENTS) return (tw_float){tw_argument(cpu, index)};
    return (tw_float){cpu->returning ? cpu->returning->floats[index]
                                     : tw_register(cpu, (int)(FIRST_FLOAT_ARGUMENT + index))};
}

void tw_get_result(tw_cpu *cpu, tw_result *result) {
    quadword integer = cpu->core->ops->get(cpu->core, REG_V0);
    memcpy(&result->integer, &integer, sizeof integer);
    result->real.bits = cpu_get(cpu, is_ee(cpu) ? REG_F0 : REG_V0);
    if (!is_ee(cpu)) result->integer = (tw_quad){.u32 = {result->integer.u32[0], cpu_get(cpu, REG_V1)}};
}

void tw_return_value(tw_cpu *cpu, const tw_value *value) {
    static const tw_result_kind kinds[] = {[TW_INTEGER] = TW_RETURNS_INTEGER,
                                           [TW_FLOAT] = TW_RETURNS_FLOAT,
                                           [TW_INTEGER64] = TW_RETURNS_INTEGER64,
                                           [TW_QUAD] = TW_RETURNS_QUAD};
    if (value->kind == TW_HOST_POINTER) return tw_native_fail(cpu, "the result is a host pointer");
    if (cpu->native) cpu->native->returned = kinds[value->kind];
    quadword wide = widen(value);
    tw_set_register_quad(cpu, is_ee(cpu) && value->kind == TW_FLOAT ? REG_F0 : REG_V0,
                         &(tw_quad){.u64 = {wide.u64[0], wide.u64[1]}});
    if (!is_ee(cpu) && value->kind >= TW_INTEGER64) tw_set_register(cpu, REG_V1, value->bits.u32[1]);
}

void tw_return(tw_cpu *cpu, uint32_t value) {
    tw_return_value(cpu, &(tw_value){TW_INTEGER, {.u32 = {value}}});
}

void tw_return_float(tw_cpu *cpu, tw_float value) {
    tw_return_value(cpu, &(tw_value){TW_FLOAT, {.u32 = {value.bits}}});
}
