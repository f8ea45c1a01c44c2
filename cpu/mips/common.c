/* The instructions that mean the same on both CPUs. */
#include "cpu/mips/operations.h"

#define DEFINE_SLOW_LOAD(name, slow_path, type) \
    __attribute__((noinline)) HANDLER(slow_path) { \
        mips_pause(cpu, op, counters); \
        const u8 *bytes = mips_read(cpu, effective_address(cpu, op), sizeof(type)); \
        if (!bytes) return; \
        RD = LOADED(type, bytes); \
        mips_resume(cpu, op); \
    }

#define DEFINE_SLOW_STORE(name, slow_path, type) \
    __attribute__((noinline)) HANDLER(slow_path) { \
        mips_pause(cpu, op, counters); \
        cpu->transfer.u64[0] = RT; \
        if (mips_write(cpu, effective_address(cpu, op), sizeof(type))) mips_resume(cpu, op); \
    }

PURE_OPERATIONS(DEFINE_HANDLER)
LOAD_OPERATIONS(DEFINE_HANDLER)
STORE_OPERATIONS(DEFINE_HANDLER)
LOAD_OPERATIONS(DEFINE_SLOW_LOAD)
STORE_OPERATIONS(DEFINE_SLOW_STORE)

static void store_left(struct mips *cpu, const struct op *op, u64 counters, u32 size) {
    u32 address = effective_address(cpu, op), count = address % size + 1;
    mips_pause(cpu, op, counters);
    if (mips_write_part(cpu, address & -size, count, RT >> 8 * (size - count))) mips_resume(cpu, op);
}

static void store_right(struct mips *cpu, const struct op *op, u64 counters, u32 size) {
    u32 address = effective_address(cpu, op);
    mips_pause(cpu, op, counters);
    if (mips_write_part(cpu, address, size - address % size, RT)) mips_resume(cpu, op);
}

HANDLER(mips_swl) {
    store_left(cpu, op, counters, 4);
}

HANDLER(mips_swr) {
    store_right(cpu, op, counters, 4);
}

HANDLER(mips_sdl) {
    store_left(cpu, op, counters, 8);
}

HANDLER(mips_sdr) {
    store_right(cpu, op, counters, 8);
}

ALWAYS_INLINE void set_unless_overflow(struct mips *cpu, const struct op *op, u64 counters, s64 result) {
    if (result != (s32)result) return mips_fail(cpu, op, counters, EXCEPTION_OVERFLOW);
    RD = (u64)result;
    GO_ON();
}

static HANDLER(add) {
    set_unless_overflow(cpu, op, counters, (s64)(s32)RS + (s32)RT);
}

static HANDLER(addi) {
    set_unless_overflow(cpu, op, counters, (s64)(s32)RS + op->immediate);
}

static HANDLER(sub) {
    set_unless_overflow(cpu, op, counters, (s64)(s32)RS - (s32)RT);
}

static HANDLER(system_call) {
    mips_fail(cpu, op, counters, EXCEPTION_SYSCALL);
}

static HANDLER(break_point) {
    mips_fail(cpu, op, counters, EXCEPTION_BREAK);
}

static HANDLER(reserved) {
    mips_fail(cpu, op, counters, EXCEPTION_RESERVED_INSTRUCTION);
}

static HANDLER(hypercall) {
    const struct core *core = &cpu->core;
    const struct op_record record = *code_record(&cpu->code, op);
    u32 number = (u32)op->immediate;
    mips_pause(cpu, op, counters);
    mips_finish(cpu);
    mips_jump(cpu, cpu->position.pc);
    bool is_swallowed =
        core->probe.intercept_hypercall && core->probe.intercept_hypercall(core->probe.context, number);
    if (!is_swallowed &&
        (!core->bus.hypercall || !core->bus.hypercall(core->bus.hypercall_context, number))) {
        cpu->position =
            (struct position){.pc = record.address, .next = cpu->position.pc, .slot = record.slot};
        mips_raise(cpu, &(struct fault){EXCEPTION_RESERVED_INSTRUCTION});
    }
    cpu->at_check_point = true;
}

const struct instruction mips_reserved_instruction = {NULL, "", reserved, COST_SYSTEM, RAISES};

#define ALU(name, handler, operands, flags) \
    { name, operands, handler, COST_INTEGER, PURE | (flags) }
#define BRANCH(name, operands, kind) \
    { name, operands, NULL, COST_BRANCH, .branch = (kind) }

static const struct instruction special[64] = {
    [0x00] = ALU("sll", mips_sll, "D,t,a", READS_WORDS | SHIFTS_LEFT),
    [0x02] = ALU("srl", mips_srl, "D,t,a", READS_WORDS | SHIFTS_RIGHT),
    [0x03] = ALU("sra", mips_sra, "D,t,a", READS_WORDS | SHIFTS_SIGN),
    [0x04] = ALU("sllv", mips_sllv, "D,t,s", READS_WORDS),
    [0x06] = ALU("srlv", mips_srlv, "D,t,s", READS_WORDS),
    [0x07] = ALU("srav", mips_srav, "D,t,s", READS_WORDS),
    [0x08] = {"jr", "s", NULL, COST_BRANCH, READS_WORDS, .branch = BRANCH_REGISTER},
    [0x09] = {"jalr", "D,s", NULL, COST_BRANCH, READS_WORDS, .branch = BRANCH_REGISTER},
    [0x0c] = {"syscall", "", system_call, COST_SYSTEM, RAISES},
    [0x0d] = {"break", "", break_point, COST_SYSTEM, RAISES},
    [0x20] = {"add", "D,s,t", add, COST_INTEGER, READS_WORDS},
    [0x21] = ALU("addu", mips_addu, "D,s,t", COPIES | READS_WORDS),
    [0x22] = {"sub", "D,s,t", sub, COST_INTEGER, READS_WORDS | CANCELS},
    [0x23] = ALU("subu", mips_subu, "D,s,t", READS_WORDS | CANCELS),
    [0x24] = ALU("and", mips_and, "D,s,t", ANDS),
    [0x25] = ALU("or", mips_or, "D,s,t", COPIES | ORS),
    [0x26] = ALU("xor", mips_xor, "D,s,t", CANCELS | XORS),
    [0x27] = ALU("nor", mips_nor, "D,s,t", ORS),
    [0x2a] = ALU("slt", mips_slt, "D,s,t", 0),
    [0x2b] = ALU("sltu", mips_sltu, "D,s,t", 0),
};

static const struct instruction register_immediate[32] = {
    [0x00] = BRANCH("bltz", "s,b", BRANCH_NEGATIVE),
    [0x01] = BRANCH("bgez", "s,b", BRANCH_NOT_NEGATIVE),
    [0x10] = BRANCH("bltzal", "s,b;R", BRANCH_NEGATIVE),
    [0x11] = BRANCH("bgezal", "s,b;R", BRANCH_NOT_NEGATIVE),
};

const struct instruction mips_common_instructions[PRIMARY_OPCODES] = {
    [0x00] = CHOOSE(special, 0, 6),
    [0x01] = CHOOSE(register_immediate, 16, 5),
    [0x02] = BRANCH("j", "j", BRANCH_ALWAYS),
    [0x03] = BRANCH("jal", "j;R", BRANCH_ALWAYS),
    [0x04] = BRANCH("beq", "s,t,b", BRANCH_EQUAL),
    [0x05] = BRANCH("bne", "s,t,b", BRANCH_UNEQUAL),
    [0x06] = BRANCH("blez", "s,b", BRANCH_NOT_POSITIVE),
    [0x07] = BRANCH("bgtz", "s,b", BRANCH_POSITIVE),
    [0x08] = {"addi", "T,s,i", addi, COST_INTEGER, ADDS_IMMEDIATE | READS_WORDS},
    [0x09] = ALU("addiu", mips_addiu, "T,s,i", ADDS_IMMEDIATE | READS_WORDS),
    [0x0a] = ALU("slti", mips_slti, "T,s,i", 0),
    [0x0b] = ALU("sltiu", mips_sltiu, "T,s,i", 0),
    [0x0c] = ALU("andi", mips_andi, "T,s,u", READS_WORDS | ANDS),
    [0x0d] = ALU("ori", mips_ori, "T,s,u", ORS_IMMEDIATE | ORS),
    [0x0e] = ALU("xori", mips_xori, "T,s,u", XORS),
    [0x0f] = ALU("lui", mips_lui, "T,l", ADDS_IMMEDIATE),
    [0x1d] = {"hypercall", "q", hypercall, COST_SYSTEM, RAISES},
    [0x2a] = {"swl", "t,o", mips_swl, COST_STORE, STORES | LEFT_PART, 4},
    [0x2e] = {"swr", "t,o", mips_swr, COST_STORE, STORES | RIGHT_PART, 4},
};
