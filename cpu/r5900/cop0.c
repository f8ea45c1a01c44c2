/* System control: its registers and instructions, exceptions, and the Count timer. */
#include "cpu/r5900/cpu.h"

enum {
    PROCESSOR_ID = 0x2e20,
    CONFIG_AT_START = 0x73443,
    CAUSE_REPLACED = 0x3000007c,
    INTERRUPT_LINES = R5900_INTERRUPT_INTC | R5900_INTERRUPT_DMAC | R5900_INTERRUPT_TIMER,
    TLB_INDEX_MASK = 0x3f,
    CONTEXT_BAD_PAGE_PAIR = 0x007ffff0,
};

#define BOOTSTRAP_VECTOR_OFFSET 0x3fc00200u
#define INDEX_NOT_FOUND 0x80000000u

/* The bits that MTC0 changes. */
static const u32 writable_bits[32] = {
    [R5900_INDEX] = 0x3f,           [R5900_ENTRY_LO0] = 0x83ffffff, [R5900_ENTRY_LO1] = 0x03ffffff,
    [R5900_CONTEXT] = 0xff800000,   [R5900_PAGE_MASK] = 0x01ffe000, [R5900_WIRED] = 0x3f,
    [R5900_COUNT] = UINT32_MAX,     [R5900_ENTRY_HI] = 0xffffe0ff,  [R5900_COMPARE] = UINT32_MAX,
    [R5900_STATUS] = 0xf0c79c1f,    [R5900_EPC] = UINT32_MAX,       [R5900_CONFIG] = 0x00073007,
    [R5900_DEBUG] = UINT32_MAX,     [R5900_TAG_LO] = UINT32_MAX,    [R5900_TAG_HI] = UINT32_MAX,
    [R5900_ERROR_EPC] = UINT32_MAX,
};

void r5900_update_mode(struct r5900 *cpu) {
    const u32 enabled = R5900_STATUS_IE | R5900_STATUS_EIE, masked = R5900_STATUS_EXL | R5900_STATUS_ERL;
    u32 status = cpu->cop0[R5900_STATUS];
    cpu->mips.interrupt_due =
        (status & (enabled | masked)) == enabled && status & cpu->cop0[R5900_CAUSE] & INTERRUPT_LINES;
    cpu->mips.counts_instructions = r5900_counts_instructions(cpu);
    cpu->mips.mode =
        (status & R5900_STATUS_CU1 ? MODE_COP1 : 0) | (status & R5900_STATUS_CU2 && cpu->vu0 ? MODE_COP2 : 0);
}

static void set_status(struct r5900 *cpu, u32 status) {
    r5900_stop_counters(cpu);
    cpu->cop0[R5900_STATUS] = status;
    r5900_start_counters(cpu);
    r5900_update_mode(cpu);
}

void r5900_set_interrupt(struct r5900 *cpu, enum r5900_interrupt line, bool asserted) {
    cpu->cop0[R5900_CAUSE] = (cpu->cop0[R5900_CAUSE] & ~(u32)line) | (asserted ? line : 0);
    r5900_update_mode(cpu);
}

void r5900_set_condition(struct r5900 *cpu, bool condition) {
    cpu->condition = condition;
}

static void schedule_compare(struct r5900 *cpu) {
    u32 distance = cpu->cop0[R5900_COMPARE] - r5900_read_cop0(cpu, R5900_COUNT);
    schedule_after(cpu->mips.core.clock, cpu->compare_event, distance ? distance : 1ull << 32);
}

static void compare_reached(void *context, u64 due) {
    r5900_set_interrupt(context, R5900_INTERRUPT_TIMER, true);
    schedule_compare(context);
}

void r5900_reset_cop0(struct r5900 *cpu) {
    cpu->cop0[R5900_PRID] = PROCESSOR_ID;
    cpu->cop0[R5900_CONFIG] = CONFIG_AT_START;
    set_status(cpu, R5900_STATUS_AT_START);
    cpu->compare_event = scheduler_declare(cpu->mips.core.clock, "R5900 compare", compare_reached, cpu);
    schedule_compare(cpu);
}

/* It counts down with each instruction, from the last entry to the first that is not wired. */
static u32 random_index(const struct r5900 *cpu) {
    u32 wired = MIN(cpu->cop0[R5900_WIRED], R5900_TLB_ENTRIES - 1u);
    return R5900_TLB_ENTRIES - 1 - (u32)(cpu->mips.core.instructions % (R5900_TLB_ENTRIES - wired));
}

u32 r5900_read_cop0(const struct r5900 *cpu, unsigned reg) {
    switch (reg) {
    case R5900_RANDOM: return random_index(cpu);
    case R5900_COUNT: return cpu->cop0[reg] + (u32)cpu->mips.core.clock->now;
    case R5900_PERF: return cpu->performance.control;
    default: return cpu->cop0[reg];
    }
}

void r5900_write_cop0(struct r5900 *cpu, unsigned reg, u32 value) {
    u32 changed = cpu->cop0[reg] ^ value;
    if (reg == R5900_STATUS) return set_status(cpu, value);
    if (reg == R5900_PERF) return r5900_write_counter_control(cpu, value);
    cpu->cop0[reg] = reg == R5900_COUNT ? value - (u32)cpu->mips.core.clock->now : value;
    if (reg == R5900_COMPARE) r5900_set_interrupt(cpu, R5900_INTERRUPT_TIMER, false);
    if (reg == R5900_COMPARE || reg == R5900_COUNT) schedule_compare(cpu);
    if (reg == R5900_CAUSE) r5900_update_mode(cpu);
    if (reg == R5900_CONFIG && changed) mips_change_map(&cpu->mips);
    if (reg == R5900_ENTRY_HI && changed & ENTRY_HI_ASID) r5900_change_address_space(cpu);
}

static void note_bad_address(u32 *cop0, const struct fault *fault) {
    cop0[R5900_BAD_VADDR] = fault->address;
    if (fault->exception > EXCEPTION_TLB_STORE) return;
    cop0[R5900_CONTEXT] =
        (cop0[R5900_CONTEXT] & ~(u32)CONTEXT_BAD_PAGE_PAIR) | (fault->address >> 9 & CONTEXT_BAD_PAGE_PAIR);
    cop0[R5900_ENTRY_HI] = (fault->address & ENTRY_HI_PAGE_PAIR) | (cop0[R5900_ENTRY_HI] & ENTRY_HI_ASID);
}

void r5900_raise(struct mips *mips, const struct fault *fault) {
    struct r5900 *cpu = r5900_of(mips);
    u32 *cop0 = cpu->cop0, status = cop0[R5900_STATUS];
    u32 vector = fault->exception == EXCEPTION_INTERRUPT ? R5900_VECTOR_INTERRUPT : R5900_VECTOR_COMMON;
    if (mips_exception_sets_bad_address(fault->exception)) note_bad_address(cop0, fault);
    cop0[R5900_CAUSE] = (cop0[R5900_CAUSE] & ~(u32)CAUSE_REPLACED) | fault_cause(fault);
    if (!(status & R5900_STATUS_EXL)) {
        bool in_slot = mips->position.slot != NOT_IN_SLOT;
        cop0[R5900_EPC] = mips->position.pc - (in_slot ? 4 : 0);
        cop0[R5900_CAUSE] = (cop0[R5900_CAUSE] & ~CAUSE_IN_DELAY_SLOT) | (in_slot ? CAUSE_IN_DELAY_SLOT : 0);
        if (fault->is_refill) vector = R5900_VECTOR_TLB_REFILL;
    }
    set_status(cpu, status | R5900_STATUS_EXL);
    mips_jump(mips, vector + (status & R5900_STATUS_BEV ? BOOTSTRAP_VECTOR_OFFSET : 0));
}

void r5900_return_from_exception(struct r5900 *cpu) {
    u32 status = cpu->cop0[R5900_STATUS];
    bool is_error = status & R5900_STATUS_ERL;
    mips_jump(&cpu->mips, cpu->cop0[is_error ? R5900_ERROR_EPC : R5900_EPC]);
    set_status(cpu, status & ~(u32)(is_error ? R5900_STATUS_ERL : R5900_STATUS_EXL));
    cpu->mips.at_check_point = true;
}

/* Defines a handler that does `work` with the clock exact, and then comes to a check point. */
#define CONTROL(name, work) \
    static HANDLER(name) { \
        mips_pause(cpu, op, counters); \
        mips_finish(cpu); \
        work; \
        cpu->at_check_point = true; \
    }

#define OBSERVE(name, work) \
    static HANDLER(name) { \
        mips_pause(cpu, op, counters); \
        work; \
        mips_resume(cpu, op); \
    }

static const struct wire_probe *wires_of(const struct r5900 *cpu) {
    return &cpu->mips.core.host->wires;
}

static u32 move_from_cop0(const struct r5900 *cpu, unsigned reg) {
    u32 value = r5900_read_cop0(cpu, reg);
    bool moves_by_itself = reg == R5900_RANDOM || reg == R5900_COUNT || reg == R5900_CAUSE;
    return moves_by_itself ? wire_read32(wires_of(cpu), WIRE_COP0 + reg, value) : value;
}

static u32 move_from_counter(const struct r5900 *cpu, unsigned counter) {
    return wire_read32(wires_of(cpu), WIRE_PERFORMANCE_COUNTER + counter, r5900_read_counter(cpu, counter));
}

static void move_to_counter(struct r5900 *cpu, unsigned counter, u32 value) {
    wire_write(wires_of(cpu), WIRE_PERFORMANCE_COUNTER + counter, (quadword){.u32 = {value}});
    r5900_write_counter(cpu, counter, value);
}

static void move_to_cop0(struct r5900 *cpu, unsigned reg, u32 value) {
    u32 writable = writable_bits[reg];
    if (reg == R5900_COUNT || reg == R5900_COMPARE)
        wire_write(wires_of(cpu), WIRE_COP0 + reg, (quadword){.u32 = {value}});
    if (reg == R5900_DEBUG && value) host_missing(cpu->mips.core.host, "R5900 hardware breakpoints");
    if (writable) r5900_write_cop0(cpu, reg, (cpu->cop0[reg] & ~writable) | (value & writable));
}

/* EI and DI work in kernel mode, or wherever Status.EDI allows them. */
static void enable_interrupts(struct r5900 *cpu, bool enable) {
    u32 status = cpu->cop0[R5900_STATUS];
    if (status & (R5900_STATUS_EDI | R5900_STATUS_EXL | R5900_STATUS_ERL) || !(status & R5900_STATUS_KSU))
        set_status(cpu, enable ? status | R5900_STATUS_EIE : status & ~(u32)R5900_STATUS_EIE);
}

static void read_tlb_entry(struct r5900 *cpu) {
    struct r5900_tlb_entry entry = r5900_read_tlb(cpu, cpu->cop0[R5900_INDEX] & TLB_INDEX_MASK);
    cpu->cop0[R5900_PAGE_MASK] = entry.page_mask;
    cpu->cop0[R5900_ENTRY_LO0] = entry.entry_lo[0];
    cpu->cop0[R5900_ENTRY_LO1] = entry.entry_lo[1];
    r5900_write_cop0(cpu, R5900_ENTRY_HI, entry.entry_hi);
}

static void write_tlb_entry(struct r5900 *cpu, u32 index) {
    const u32 *cop0 = cpu->cop0;
    wire_write(wires_of(cpu), WIRE_TLB,
               (quadword){.u32 = {cop0[R5900_PAGE_MASK], cop0[R5900_ENTRY_HI], cop0[R5900_ENTRY_LO0],
                                  cop0[R5900_ENTRY_LO1]}});
    r5900_write_tlb(cpu, index & TLB_INDEX_MASK,
                    (struct r5900_tlb_entry){cop0[R5900_PAGE_MASK],
                                             cop0[R5900_ENTRY_HI],
                                             {cop0[R5900_ENTRY_LO0], cop0[R5900_ENTRY_LO1]}});
}

static void probe_tlb(struct r5900 *cpu) {
    int index = r5900_probe_tlb(cpu, cpu->cop0[R5900_ENTRY_HI]);
    cpu->cop0[R5900_INDEX] = index < 0 ? INDEX_NOT_FOUND : (u32)index;
}

#define EE r5900_of(cpu)
#define COUNTER bit(op->word, 1)

OBSERVE(mfc0, RD = extend_word(move_from_cop0(EE, field_rd(op->word))))
CONTROL(mtc0, move_to_cop0(EE, field_rd(op->word), (u32)RT))
OBSERVE(mfpc, RD = extend_word(move_from_counter(EE, COUNTER)))
OBSERVE(mtpc, move_to_counter(EE, COUNTER, (u32)RT))
/* Measured: only register 0 can be written, though any number reads it. */
CONTROL(mtps, if (bits(op->word, 1, 5) == 0) r5900_write_counter_control(EE, (u32)RT))
CONTROL(tlbr, read_tlb_entry(EE))
CONTROL(tlbwi, write_tlb_entry(EE, EE->cop0[R5900_INDEX]))
CONTROL(tlbwr, write_tlb_entry(EE, random_index(EE)))
OBSERVE(tlbp, probe_tlb(EE))
CONTROL(eret, r5900_return_from_exception(EE))
CONTROL(ei, enable_interrupts(EE, true))
OBSERVE(di, enable_interrupts(EE, false))

/* Loops over the cache's tags read this, and it does not depend on the time. */
static HANDLER(mfc0_tag_lo) {
    RD = extend_word(EE->cop0[R5900_TAG_LO]);
    GO_ON();
}

static HANDLER(fetch_condition) {
    cpu->gpr[SLOT_CONDITION] = wire_read32(wires_of(EE), WIRE_DMA_CONDITION, EE->condition);
    GO_ON();
}

static const struct instruction from_counters[2] = {{"mfps", "T,p", mfc0, COST_SYSTEM},
                                                    {"mfpc", "T,p", mfpc, COST_SYSTEM}};
static const struct instruction to_counters[2] = {{"mtps", "t,p", mtps, COST_SYSTEM},
                                                  {"mtpc", "t,p", mtpc, COST_SYSTEM}};

static const struct instruction moves_from[32] = {
    [0 ... R5900_PERF - 1] = {"mfc0", "T,c", mfc0, COST_SYSTEM},
    [R5900_PERF] = CHOOSE(from_counters, 0, 1),
    [R5900_PERF + 1 ... R5900_TAG_LO - 1] = {"mfc0", "T,c", mfc0, COST_SYSTEM},
    [R5900_TAG_LO] = {"mfc0", "T,c", mfc0_tag_lo, COST_SYSTEM},
    [R5900_TAG_LO + 1 ... 31] = {"mfc0", "T,c", mfc0, COST_SYSTEM},
};

static const struct instruction moves_to[32] = {
    [0 ... R5900_PERF - 1] = {"mtc0", "t,c", mtc0, COST_SYSTEM, READS_WORDS},
    [R5900_PERF] = CHOOSE(to_counters, 0, 1),
    [R5900_PERF + 1 ... 31] = {"mtc0", "t,c", mtc0, COST_SYSTEM, READS_WORDS},
};

static const struct instruction commands[64] = {
    [0x01] = {"tlbr", "", tlbr, COST_TLB},
    [0x02] = {"tlbwi", "", tlbwi, COST_TLB},
    [0x06] = {"tlbwr", "", tlbwr, COST_TLB},
    [0x08] = {"tlbp", "", tlbp, COST_TLB},
    [0x18] = {"eret", "", eret, COST_EXCEPTION_RETURN, RAISES},
    [0x38] = {"ei", "", ei, COST_ENABLE_INTERRUPTS},
    [0x39] = {"di", "", di, COST_SYSTEM},
};

static const struct instruction branches[32] =
    CONDITION_BRANCHES("bc0f", "bc0t", "bc0fl", "bc0tl", "b", fetch_condition, 0, 0);

const struct instruction r5900_cop0[32] = {
    [0x00] = CHOOSE(moves_from, 11, 5),
    [0x04] = CHOOSE(moves_to, 11, 5),
    [0x08] = CHOOSE(branches, 16, 5),
    [0x10] = CHOOSE(commands, 0, 6),
};
