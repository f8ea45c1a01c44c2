/* What a guest can do to the machine: any code, any kernel call, any device access, any stream. */
#include "cpu/mips/core.h"
#include "src/base/random.h"
#include "tests/fuzz/fuzz.h"

enum special { OP_JALR = 0x09, OP_SYSCALL = 0x0c, OP_BREAK = 0x0d };
enum opcode { OP_ORI = 0x0d, OP_LUI = 0x0f, OP_LW = 0x23, OP_SW = 0x2b };
enum { NOISE_SIZE = 512, STEP_LIMIT = 256, CODE_BUDGET = 2000, ENTRY_SPACING = 32 };

typedef ARRAY(u32) code;

static void emit(code *program, u32 word) {
    must(array_push(program, word), NULL);
}

static void emit_immediate(code *program, enum opcode opcode, unsigned source, unsigned target, u32 value) {
    emit(program, (u32)opcode << 26 | source << 21 | target << 16 | (value & 0xffff));
}

static void emit_constant(code *program, unsigned reg, u32 value) {
    emit_immediate(program, OP_LUI, REG_ZERO, reg, value >> 16);
    emit_immediate(program, OP_ORI, reg, reg, value);
}

static void emit_access(code *program, enum opcode opcode, u32 address, u32 value) {
    emit_constant(program, REG_T8, address);
    emit_constant(program, REG_T9, value);
    emit_immediate(program, opcode, REG_T8, REG_T9, 0);
}

static void run_frame(enum guest_kind kind, code *program, const u8 *data, size_t size) {
    tw_machine *machine = open_guest(kind, program->items, program->count * sizeof(u32), data, size);
    tw_run(machine, 1);
    tw_free_text(tw_explain_stop(machine));
    tw_close(machine);
    array_free(program);
}

static void seed_noise(corpus *seeds) {
    for (u64 seed = 0; seed < 16; seed++) {
        u64 noise[NOISE_SIZE / sizeof(u64)], random = seed;
        for (size_t i = 0; i < COUNT_OF(noise); i++) noise[i] = random_next(&random);
        add_seed(seeds, noise, sizeof noise);
    }
}

/* Noise soon faults, so it is entered at many places, with every register pointing at memory. */
static void call_everywhere(enum guest_kind kind, const u8 *data, size_t size) {
    tw_machine *machine = open_guest(kind, NULL, 0, data, size);
    tw_cpu *cpu = tw_main_cpu(machine);
    for (int reg = REG_AT; reg < REG_SP; reg++) tw_set_register(cpu, reg, DATA_ADDRESS + 16 * (u32)reg);
    /* Or it would slide through all of the zeros above. */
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

/* A step is a word that says what to do, and then the words to do it with. */
static size_t step_count(size_t size, size_t words) {
    return MIN(size / (words * sizeof(u32)), STEP_LIMIT);
}

/* Raw words are seldom pointers or small numbers, so `shape` may make them one. */
static u32 shape_value(u32 word, u32 shape) {
    return (u32[]){word, word % 8, word % 512, DATA_ADDRESS + word % NOISE_SIZE / 16 * 16}[shape];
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
    run_frame(kind, &program, data, size);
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

static void call_kernel(enum guest_kind kind, const u8 *data, size_t size) {
    enum { WORDS = 5, PS1_FIRST_TABLE = 0xa0 };
    code program = {0};
    emit_constant(&program, REG_SP, DATA_ADDRESS + DATA_LIMIT);
    for (size_t i = 0; i < step_count(size, WORDS); i++) {
        const u8 *step = data + i * WORDS * sizeof(u32);
        u32 choice = load_u32(step);
        for (unsigned a = 0; a + 1 < WORDS; a++)
            emit_constant(&program, REG_A0 + a,
                          shape_value(load_u32(step + 4 * (a + 1)), bits(choice, 16 + 2 * a, 2)));
        emit_constant(&program, kind == GUEST_PS2 ? REG_V1 : REG_T1,
                      bits(choice, 0, kind == GUEST_PS2 ? 7 : 8));
        emit_constant(&program, REG_T2, PS1_FIRST_TABLE + 16 * (bits(choice, 8, 8) % 3));
        emit(&program, kind == GUEST_PS2 ? OP_SYSCALL : REG_T2 << 21 | REG_RA << 11 | OP_JALR);
        emit(&program, 0);
    }
    run_frame(kind, &program, data, size);
}

FUZZ_TARGET(ps2_kernel, seed_noise) {
    call_kernel(GUEST_PS2, data, size);
}

FUZZ_TARGET(ps1_kernel, seed_noise) {
    call_kernel(GUEST_PS1, data, size);
}

enum dma_channel { CHANNEL_VIF1 = 0x10009000, CHANNEL_GIF = 0x1000a000 };

static void send_by_dma(enum dma_channel channel, bool is_chain, const u8 *data, size_t size) {
    enum { D_CTRL = 0x1000e000, MADR = 0x10, QWC = 0x20, TADR = 0x30, START = 0x101, CHAIN_WITH_TAGS = 0x44 };
    code program = {0};
    emit_access(&program, OP_SW, D_CTRL, 1);
    emit_access(&program, OP_SW, channel + (is_chain ? TADR : MADR), DATA_ADDRESS);
    emit_access(&program, OP_SW, channel + QWC, is_chain ? 0 : (u32)MIN(size, DATA_LIMIT) / 16);
    emit_access(&program, OP_SW, channel, START | (is_chain ? CHAIN_WITH_TAGS : 0));
    run_frame(GUEST_PS2, &program, data, size);
}

/* Sets each register of a textured, blended, Z-tested sprite and draws it, then uploads four pixels. */
static const u64 gif_packet[] = {
    0x100000000000000e,
    0xe,
    0x00010000,
    0x4c,
    0x01000010,
    0x4e,
    0x003f0000003f0000,
    0x40,
    0x00050000,
    0x47,
    0x2000000555304100,
    0x06,
    0x44,
    0x42,
    0x156,
    0x00,
    0x80808080,
    0x01,
    0x0000000100100010,
    0x05,
    0x01000100,
    0x03,
    0x0000000102000200,
    0x05,
    0x0001010000000000,
    0x50,
    0x0000000200000002,
    0x52,
    0,
    0x53,
    0x0800000000008001,
    0,
    0x1122334455667788,
    0x99aabbccddeeff00,
};

static void seed_gif(corpus *seeds) {
    add_seed(seeds, gif_packet, sizeof gif_packet);
    seed_noise(seeds);
}

FUZZ_TARGET(gif_stream, seed_gif) {
    send_by_dma(CHANNEL_GIF, false, data, size);
}

static void seed_vif(corpus *seeds) {
    static const u32 stream[] = {
        0x01000404, 0x6c010000, 0x00008000, 0,          0,          0, /* STCYCL; UNPACK an empty GIF tag */
        0,          0x4a030000, 0x800006fc, 0x000002ff, 0x8000033c, 0x400002ff,
        0x8000033c, 0x000002ff, /* MPG: XGKICK, end */
        0x14000000, 0x11000000, /* MSCAL; FLUSH */
    };
    add_seed(seeds, stream, sizeof stream);
    seed_noise(seeds);
}

FUZZ_TARGET(vif_stream, seed_vif) {
    send_by_dma(CHANNEL_VIF1, false, data, size);
}

/* The input is a microprogram for VU1. */
FUZZ_TARGET(vu_code, seed_noise) {
    enum { MPG = 0x4a000000, MSCAL = 0x14000000, PAIR_LIMIT = 255 };
    u32 stream[2 * PAIR_LIMIT + 6] = {0}, pairs = (u32)MIN(size / 8, PAIR_LIMIT);
    if (!pairs) return;
    stream[1] = MPG | pairs << 16;
    memcpy(stream + 2, data, pairs * sizeof(u64));
    stream[2 + 2 * pairs] = MSCAL;
    send_by_dma(CHANNEL_VIF1, false, (const u8 *)stream, sizeof stream);
}

static void seed_chain(corpus *seeds) {
    static const u32 tags[][4] = {
        {0x50000000, DATA_ADDRESS + 48}, /* call */
        {0x30000001, DATA_ADDRESS + 80}, /* ref */
        {0x70000000},                    /* end */
        {0x20000000, DATA_ADDRESS + 64}, /* next */
        {0x60000000},                    /* ret */
        {0},
    };
    add_seed(seeds, tags, sizeof tags);
}

FUZZ_TARGET(dma_chain, seed_chain) {
    send_by_dma(CHANNEL_VIF1, true, data, size);
}
