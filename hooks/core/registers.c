/* A CPU's name, counters and registers, as the public interface gives them. */
#include <stdio.h>
#include <strings.h>

#include "cpu/mips/analysis/disassemble.h"
#include "hooks/core/native_call.h"

_Static_assert((int)TW_PC == REG_PC && (int)TW_F0 == REG_F0 && (int)TW_COP0 == REG_COP0 &&
                   (int)TW_COP2_DATA == REG_COP2_DATA && (int)TW_REGISTER_COUNT == REG_COUNT,
               "the public register numbers are the cores' own");

tw_machine *tw_cpu_machine(tw_cpu *cpu) {
    return cpu->bench->machine;
}

const char *tw_cpu_name(tw_cpu *cpu) {
    if (cpu->is_vector_unit) return cpu == cpu->bench->vus[0] ? "vu0" : "vu1";
    return is_ee(cpu) ? "ee" : cpu->id == CPU_IOP ? "iop" : "ps1";
}

uint64_t tw_cpu_cycles(tw_cpu *cpu) {
    return cpu->core->clock->now;
}

uint64_t tw_cpu_instructions(tw_cpu *cpu) {
    return cpu->core->instructions;
}

int tw_register_number(const char *name) {
    static const struct named {
        const char *name;
        int number;
    } singles[] = {{"s8", REG_FP},
                   {"pc", REG_PC},
                   {"hi", REG_HI},
                   {"lo", REG_LO},
                   {"sa", REG_SA},
                   {"fcr31", REG_FCR31},
                   {"acc", REG_FPU_ACC},
                   {"vacc", REG_VU_ACC},
                   {"badvaddr", REG_COP0 + 8},
                   {"status", REG_COP0 + 12},
                   {"cause", REG_COP0 + 13},
                   {"epc", REG_COP0 + 14}},
      banks[] = {{"r", REG_ZERO},
                 {"f", REG_F0},
                 {"cop0_", REG_COP0},
                 {"vf", REG_COP2_DATA},
                 {"vi", REG_COP2_CONTROL},
                 {"gte_d", REG_COP2_DATA},
                 {"gte_c", REG_COP2_CONTROL}};
    name += *name == '$';
    for (int i = 0; i < 32; i++)
        if (strcasecmp(name, mips_register_name((unsigned)i)) == 0) return i;
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        if (strcasecmp(name, singles[i].name) == 0) return singles[i].number;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        size_t length = strlen(banks[i].name);
        if (strncasecmp(name, banks[i].name, length) != 0) continue;
        char *end;
        unsigned long index = strtoul(name + length, &end, 10);
        if (end > name + length && !*end && index < 32) return banks[i].number + (int)index;
    }
    return -1;
}

static bool is_register(int number) {
    return number >= 0 && number < REG_COUNT;
}

/* A replacement reaches the clock and VU1 through these registers as an instruction does. */
static bool is_wired(const tw_cpu *cpu, int number) {
    enum { RANDOM = 1, COUNT = 9, COMPARE = 11, CAUSE = 13, FBRST = 28 };
    if (!cpu->native) return false;
    int cop0 = number - REG_COP0;
    return cop0 == CAUSE || (is_ee(cpu) && (cop0 == RANDOM || cop0 == COUNT || cop0 == COMPARE ||
                                            number >= REG_COP2_CONTROL + FBRST));
}

static quadword read_register(tw_cpu *cpu, int number, size_t size) {
    enum { COMPARE = REG_COP0 + 11 };
    struct core *core = cpu->core;
    if (!is_register(number)) return (quadword){0};
    native_note_register(cpu, (unsigned)number, size, false);
    quadword value = core->ops->get(core, (unsigned)number);
    if (!is_wired(cpu, number) || number == COMPARE) return value;
    native_note_read(cpu, (u32)number);
    u32 word = core->ops->get(core, (unsigned)number).u32[0];
    if (number >= REG_COP2_CONTROL)
        core->ops->move_vu0_control(core, (unsigned)number - REG_COP2_CONTROL, false, &word);
    else word = wire_read32(&core->host->wires, WIRE_COP0 + (unsigned)number - REG_COP0, word);
    return (quadword){.s64 = {(s32)word}};
}

static void write_register(tw_cpu *cpu, int number, quadword value) {
    enum { COUNT = REG_COP0 + 9, COMPARE = REG_COP0 + 11 };
    struct core *core = cpu->core;
    if (cpu->is_cut_off) cpu->dry_run.register_set(cpu, (unsigned)number);
    if (is_wired(cpu, number) && number >= REG_COP2_CONTROL)
        return core->ops->move_vu0_control(core, (unsigned)number - REG_COP2_CONTROL, true, &value.u32[0]);
    if (is_wired(cpu, number) && (number == COUNT || number == COMPARE))
        wire_write(&core->host->wires, WIRE_COP0 + (unsigned)number - REG_COP0,
                   (quadword){.u32 = {value.u32[0]}});
    core->ops->set(core, (unsigned)number, value);
}

uint32_t tw_register(tw_cpu *cpu, int number) {
    return read_register(cpu, number, sizeof(u32)).u32[0];
}

void tw_set_register(tw_cpu *cpu, int number, uint32_t value) {
    tw_set_register_quad(cpu, number, &(tw_quad){.u64 = {(u64)(s32)value}});
}

void tw_register_quad(tw_cpu *cpu, int number, tw_quad *value) {
    quadword held = read_register(cpu, number, sizeof held);
    memcpy(value, &held, sizeof held);
}

void tw_set_register_quad(tw_cpu *cpu, int number, const tw_quad *value) {
    if (!is_register(number) || !native_may_change(cpu, NULL)) return;
    native_note_register(cpu, (unsigned)number, sizeof *value, true);
    workbench_note_change(cpu->bench,
                          (struct change){CHANGE_REGISTER, cpu, (u32)number, value, sizeof *value});
    if (number == REG_PC) cpu->core->pass_breakpoint = false;
    write_register(cpu, number, (quadword){.u64 = {value->u64[0], value->u64[1]}});
}
