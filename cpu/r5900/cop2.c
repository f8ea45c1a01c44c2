/* COP2. VU0 has its own instruction table and keeps its own interlocks; this carries values and stalls. */
#include "cpu/r5900/cpu.h"
#include "cpu/vu/macro.h"

#define VU0 (r5900_of(cpu)->vu0)
#define NOW (cpu->core.clock->now)
#define INTERLOCKS bit(op->word, 0)

ALWAYS_INLINE void stall(struct mips *cpu, u32 cycles) {
    NOW += cycles;
}

/* While VU0 is idle, nothing outside the CPU can see an instruction, so it needs no pause. */
static HANDLER(command) {
    unsigned opcode = (unsigned)op->immediate;
    if (opcode == VU_MACRO_RESERVED) return mips_fail(cpu, op, counters, EXCEPTION_RESERVED_INSTRUCTION);
    u32 cycles = vu_macro_try(VU0, opcode, op->word, mips_now(cpu, op, counters));
    if (LIKELY(cycles != VU_MACRO_REFUSED)) {
        counters += cycles * ONE_CYCLE;
        GO_ON();
    }
    mips_pause(cpu, op, counters);
    stall(cpu, vu_macro_execute(VU0, opcode, op->word, NOW));
    mips_resume(cpu, op);
}

static HANDLER(qmfc2) {
    mips_pause(cpu, op, counters);
    stall(cpu, vu_macro_read_vector(VU0, field_rd(op->word), INTERLOCKS, NOW, &cpu->transfer));
    set_quadword(cpu, op->rd, cpu->transfer);
    mips_resume(cpu, op);
}

static HANDLER(qmtc2) {
    mips_pause(cpu, op, counters);
    cpu->transfer = get_quadword(cpu, op->rt);
    stall(cpu, vu_macro_write_vector(VU0, field_rd(op->word), INTERLOCKS, NOW, &cpu->transfer));
    mips_resume(cpu, op);
}

enum { FBRST = 28, VPU_STAT = 29, CMSAR1 = 31 };

static bool reaches_vu1(unsigned control) {
    return control == FBRST || control == VPU_STAT || control == CMSAR1;
}

/* These two return the stall. */
static u32 read_control(struct mips *cpu, unsigned number, bool interlocks, u32 *value) {
    u32 cycles = vu_macro_read_control(VU0, number, interlocks, NOW, value);
    if (reaches_vu1(number)) *value = wire_read32(&cpu->core.host->wires, WIRE_COP2_CONTROL + number, *value);
    return cycles;
}

static u32 write_control(struct mips *cpu, unsigned number, bool interlocks, u32 value) {
    if (reaches_vu1(number) &&
        !wire_write(&cpu->core.host->wires, WIRE_COP2_CONTROL + number, (quadword){.u32 = {value}})) {
        /* VU0's own half of FBRST still says which breaks it takes. */
        if (number == FBRST) vu_poke_control(VU0, FBRST, (vu_peek_control(VU0, FBRST) & ~0xffu) | (u8)value);
        return 0;
    }
    return vu_macro_write_control(VU0, number, interlocks, NOW, value);
}

void r5900_move_vu0_control(struct core *core, unsigned number, bool is_write, u32 *value) {
    struct mips *cpu = mips_of(core);
    if (VU0 && is_write) write_control(cpu, number, true, *value);
    else if (VU0) read_control(cpu, number, true, value);
}

static HANDLER(cfc2) {
    mips_pause(cpu, op, counters);
    stall(cpu, read_control(cpu, field_rd(op->word), INTERLOCKS, &cpu->transfer.u32[0]));
    RD = extend_word(cpu->transfer.u32[0]);
    mips_resume(cpu, op);
}

static HANDLER(ctc2) {
    mips_pause(cpu, op, counters);
    stall(cpu, write_control(cpu, field_rd(op->word), INTERLOCKS, (u32)RT));
    mips_resume(cpu, op);
}

HANDLER(r5900_lqc2) {
    u32 address = effective_address(cpu, op) & -16u;
    const struct page *page = page_for(cpu->pages, address);
    mips_pause(cpu, op, counters);
    const u8 *bytes = page_allows(page, page->readable, address, 16) ? page_bytes(page, address)
                                                                     : mips_read(cpu, address, 16);
    if (!bytes) return;
    stall(cpu,
          vu_macro_write_vector(VU0, field_rt(op->word), false, NOW, (const quadword *)(const void *)bytes));
    mips_resume(cpu, op);
}

HANDLER(r5900_sqc2) {
    u32 address = effective_address(cpu, op) & -16u;
    const struct page *page = page_for(cpu->pages, address);
    mips_pause(cpu, op, counters);
    stall(cpu, vu_macro_read_vector(VU0, field_rt(op->word), false, NOW, &cpu->transfer));
    if (page_allows(page, page->writable, address, 16)) memcpy(page_bytes(page, address), &cpu->transfer, 16);
    else if (!mips_write(cpu, address, 16)) return;
    mips_resume(cpu, op);
}

static HANDLER(fetch_condition) {
    bool is_busy = vu_macro_condition(VU0, mips_now(cpu, op, counters));
    cpu->gpr[SLOT_CONDITION] = wire_read32(&cpu->core.host->wires, WIRE_VU1_BUSY, is_busy);
    GO_ON();
}

void r5900_specialise(struct op *op, const struct decoded *decoded, unsigned mode) {
    if (op->run == command) op->immediate = (s32)vu_macro_decode(decoded->word);
}

#define MOVE(name, operands, handler, flags) \
    { name, operands, handler, COST_COPROCESSOR, flags, .needs = MODE_COP2 }
#define MOVES(name, operands, flags) \
    { MOVE(#name, operands, name, flags), MOVE(#name ".i", operands, name, flags) }

static const struct instruction from_vector[2] = MOVES(qmfc2, "T,w", MOVES_QUADWORD),
                                to_vector[2] = MOVES(qmtc2, "t,w", MOVES_QUADWORD);
static const struct instruction from_control[2] = MOVES(cfc2, "T,k", 0),
                                to_control[2] = MOVES(ctc2, "t,k", READS_WORDS);
static const struct instruction branches[32] =
    CONDITION_BRANCHES("bc2f", "bc2t", "bc2fl", "bc2tl", "b", fetch_condition, 0, MODE_COP2);

const struct instruction r5900_cop2[32] = {
    [0x01] = CHOOSE(from_vector, 0, 1), [0x02] = CHOOSE(from_control, 0, 1),
    [0x05] = CHOOSE(to_vector, 0, 1),   [0x06] = CHOOSE(to_control, 0, 1),
    [0x08] = CHOOSE(branches, 16, 5),   [0x10 ... 0x1f] = MOVE("cop2", "*", command, 0),
};
