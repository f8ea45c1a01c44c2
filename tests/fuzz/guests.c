/* What a guest can do to the machine: any code, and any device access. */
#include "tests/fuzz/code.h"

enum { CODE_BUDGET = 2000, ENTRY_SPACING = 32 };

/* Noise soon faults, so it is entered at many places, with every register pointing at memory. */
static void call_everywhere(enum guest_kind kind, const u8 *data, size_t size) {
    tw_machine *machine = open_guest(kind, NULL, 0, data, size);
    tw_cpu *cpu = tw_main_cpu(machine);
    for (int reg = REG_AT; reg < REG_SP; reg++) tw_set_register(cpu, reg, DATA_ADDRESS + 16 * (u32)reg);
    /* Or it would slide through all of the zeros above, or wherever it jumps. */
    for (u32 at = 2 * MIB; kind == GUEST_PS2 && at < 32 * MIB; at += 256 * KIB) tw_store32(cpu, at, OP_BREAK);
    for (u32 at = (u32)align_up(size, 4); at < DATA_LIMIT; at += 4 * KIB)
        tw_store32(cpu, DATA_ADDRESS + at, OP_BREAK);
    tw_set_call_budget(cpu, CODE_BUDGET);
    tw_snapshot *start = tw_take_snapshot(machine, NULL);
    for (u32 at = 0; at < size && at < STEP_LIMIT * ENTRY_SPACING; at += ENTRY_SPACING) {
        tw_call(cpu, DATA_ADDRESS + at, NULL, 0, NULL, NULL);
        must(start && tw_restore(machine, start, NULL), NULL);
    }
    tw_snapshot_free(start);
    tw_close(machine);
}

FUZZ_TARGET(r5900_code, seed_noise) {
    call_everywhere(GUEST_PS2, data, size);
}

FUZZ_TARGET(r3000_code, seed_noise) {
    call_everywhere(GUEST_PS1, data, size);
}

struct device {
    u32 base, count, stride;
};

static void access_devices(enum guest_kind kind, const struct device *devices, size_t count, const u8 *data,
                           size_t size) {
    code program = {0};
    for (size_t i = 0; i < step_count(size, 2); i++) {
        u32 choice = load_u32(data + 8 * i), value = load_u32(data + 8 * i + 4);
        const struct device *device = &devices[bits(choice, 0, 8) % count];
        emit_access(&program, bits(choice, 24, 3) == 7 ? OP_LW : OP_SW,
                    device->base + bits(choice, 8, 16) % device->count * device->stride,
                    shape_value(value, bits(choice, 27, 2)));
    }
    run_frame(open_code(kind, &program, data, size), size);
}

FUZZ_TARGET(ps2_devices, seed_noise) {
    static const struct device devices[] = {
        {0x10000000, 4, 16}, {0x10001800, 3, 16},                      /* timers */
        {0x10002000, 4, 16},                                           /* IPU */
        {0x10003000, 3, 16}, {0x10003800, 4, 16}, {0x10003c00, 4, 16}, /* GIF and VIFs */
        {0x10008000, 6, 16}, {0x10009000, 6, 16}, {0x1000a000, 6, 16}, {0x1000b000, 3, 16},
        {0x1000b400, 4, 16}, {0x1000c000, 3, 16}, {0x1000c400, 4, 16}, {0x1000d000, 9, 16},
        {0x1000d400, 9, 16}, {0x1000e000, 7, 16},                      /* DMA */
        {0x1000f000, 2, 16}, {0x1000f200, 5, 16},                      /* INTC and SIF */
        {0x12000000, 30, 8}, {0x12001000, 2, 16}, {0x12001040, 1, 16}, /* GS */
    };
    access_devices(GUEST_PS2, devices, COUNT_OF(devices), data, size);
}

FUZZ_TARGET(ps1_devices, seed_noise) {
    static const struct device devices[] = {
        {0x1f801040, 4, 4},                       /* pads and cards */
        {0x1f801070, 2, 4},                       /* interrupts */
        {0x1f801080, 30, 4},                      /* DMA */
        {0x1f801100, 12, 4},                      /* timers */
        {0x1f801800, 1, 4},                       /* CD */
        {0x1f801810, 1, 4},   {0x1f801810, 2, 4}, /* GPU */
        {0x1f801820, 2, 4},                       /* MDEC */
        {0x1f801c00, 128, 4},                     /* SPU */
    };
    access_devices(GUEST_PS1, devices, COUNT_OF(devices), data, size);
}
