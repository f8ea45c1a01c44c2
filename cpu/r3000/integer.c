/* The R3000's opcode map, with its delayed loads, queued stores and multiply unit. */
#include "cpu/r3000/cpu.h"

enum { DIVIDE_CYCLES = 36 };

/* Open lines are the scratchpad's, which is free, or RAM's. */
ALWAYS_INLINE bool is_timed(const struct mips *cpu, const struct page *page) {
    return cpu->is_faithful && page->mapping.caching != ON_CHIP;
}

ALWAYS_INLINE u64 time_open_load(struct mips *cpu, const struct op *op, u64 counters,
                                 const struct page *page) {
    if (is_timed(cpu, page))
        return counters + read_bus(cpu, mips_now(cpu, op, counters), op->extra, RAM_READ_CYCLES) * ONE_CYCLE;
    cpu->is_loading = false;
    return counters;
}

/* Defines a handler that reads `size` bytes at `start`, and makes `value` of `bytes`. */
#define LOAD(name, start, size, value) \
    __attribute__((noinline)) static HANDLER(name##_slowly) { \
        u32 address = effective_address(cpu, op); \
        mips_pause(cpu, op, counters); \
        const u8 *bytes = mips_read(cpu, start, size); \
        if (!bytes) return; \
        set_delayed(cpu, op, value); \
        mips_resume(cpu, op); \
    } \
    static HANDLER(name) { \
        u32 address = effective_address(cpu, op); \
        const struct page *page = page_for(cpu->pages, address); \
        if (!page_allows(page, page->readable, start, size)) return name##_slowly(cpu, op, counters); \
        const u8 *bytes = page_bytes(page, start); \
        counters = time_open_load(cpu, op, counters, page); \
        set_delayed(cpu, op, value); \
        GO_ON(); \
    }

#define PLAIN_LOAD(name, type) LOAD(name, address, sizeof(type), LOADED(type, bytes))

PLAIN_LOAD(lb, s8)
PLAIN_LOAD(lbu, u8)
PLAIN_LOAD(lh, s16)
PLAIN_LOAD(lhu, u16)
PLAIN_LOAD(lw, s32)

/* Measured: LWL and LWR put on the bus only the byte or halfword that they need, if that is all. */
#define LEFT_SIZE (address % 4 < 2 ? address % 4 + 1 : 4)
#define RIGHT_SIZE (address % 4 < 2 ? 4 : 4 - address % 4)

ALWAYS_INLINE u64 load_sized(const u8 *bytes, u32 size) {
    return size == 4 ? load_u32(bytes) : size == 2 ? load_u16(bytes) : *bytes;
}

/* They merge into a load that is still in its delay slot. */
LOAD(lwl, address & -4u, LEFT_SIZE, extend_word(merge_left(RD, load_sized(bytes, LEFT_SIZE), address, 4)))
LOAD(lwr, address & -RIGHT_SIZE, RIGHT_SIZE,
     extend_word(merge_right(RD, load_sized(bytes, RIGHT_SIZE) << 8 * (4 - RIGHT_SIZE), address, 4)))

#define STORE(name, slow_path, type) \
    static HANDLER(name) { \
        u32 address = effective_address(cpu, op); \
        const struct page *page = page_for(cpu->pages, address); \
        if (!page_allows(page, page->writable, address, sizeof(type))) return slow_path(cpu, op, counters); \
        if (is_timed(cpu, page)) \
            counters += \
                mips_queue_write(cpu, mips_now(cpu, op, counters), RAM_WRITE_CYCLES, WRITE_QUEUE_CYCLES) * \
                ONE_CYCLE; \
        memcpy(page_bytes(page, address), &RT, sizeof(type)); \
        GO_ON(); \
    }

STORE(sb, mips_sb_slowly, u8)
STORE(sh, mips_sh_slowly, u16)
STORE(sw, mips_sw_slowly, u32)

/* With the cache isolated a store never reaches memory. Kernels flush the instruction cache this way. */
static HANDLER(store_to_cache) {
    mips_disturb(cpu);
    r3000_invalidate_line(r3000_of(cpu), effective_address(cpu, op));
    mips_pause(cpu, op, counters);
    mips_finish(cpu);
}

void r3000_specialise(struct op *op, const struct decoded *decoded, unsigned mode) {
    bool is_cached_store = decoded->row->flags & STORES && mode & MODE_CACHE_ISOLATED;
    if (is_cached_store) op->run = store_to_cache;
}

/* The multiplier stops early when its first operand is small. */
static u32 multiply_cycles(u32 magnitude) {
    return magnitude < 1u << 11 ? 6 : magnitude < 1u << 20 ? 9 : 13;
}

ALWAYS_INLINE void start_unit(struct mips *cpu, const struct op *op, u64 counters, u32 hi, u32 lo,
                              u32 cycles) {
    set_hi_lo(cpu, 0, hi, lo);
    if (cpu->is_faithful) r3000_of(cpu)->multiply_done = mips_now(cpu, op, counters) + cycles + 1;
    GO_ON();
}

static HANDLER(mult) {
    u64 product = product_signed(RS, RT);
    start_unit(cpu, op, counters, (u32)(product >> 32), (u32)product,
               multiply_cycles((u32)((s64)RS < 0 ? ~RS : RS)));
}

static HANDLER(multu) {
    u64 product = product_unsigned(RS, RT);
    start_unit(cpu, op, counters, (u32)(product >> 32), (u32)product, multiply_cycles((u32)RS));
}

static HANDLER(divide) {
    struct division division = divide_signed((s32)RS, (s32)RT);
    start_unit(cpu, op, counters, division.remainder, division.quotient, DIVIDE_CYCLES);
}

static HANDLER(divu) {
    struct division division = divide_unsigned((u32)RS, (u32)RT);
    start_unit(cpu, op, counters, division.remainder, division.quotient, DIVIDE_CYCLES);
}

ALWAYS_INLINE void read_unit(struct mips *cpu, const struct op *op, u64 counters, const quadword *reg) {
    counters +=
        cycles_until(r3000_of(cpu)->multiply_done, mips_now(cpu, op, counters), DIVIDE_CYCLES) * ONE_CYCLE;
    RD = extend_word(reg->u64[0]);
    GO_ON();
}

static HANDLER(mfhi) {
    read_unit(cpu, op, counters, &cpu->hi);
}

static HANDLER(mflo) {
    read_unit(cpu, op, counters, &cpu->lo);
}

static HANDLER(mthi) {
    cpu->hi.u64[0] = RS;
    GO_ON();
}

static HANDLER(mtlo) {
    cpu->lo.u64[0] = RS;
    GO_ON();
}

static const struct instruction special[64] = {
    [0x10] = {"mfhi", "D;h", mfhi, COST_FROM_SPECIAL, ONLY_HI},
    [0x11] = {"mthi", "s;H", mthi, COST_TO_SPECIAL, ONLY_HI},
    [0x12] = {"mflo", "D;h", mflo, COST_FROM_SPECIAL, ONLY_LO},
    [0x13] = {"mtlo", "s;H", mtlo, COST_TO_SPECIAL, ONLY_LO},
    [0x18] = {"mult", "s,t;H", mult, COST_MULTIPLY},
    [0x19] = {"multu", "s,t;H", multu, COST_MULTIPLY},
    [0x1a] = {"div", "s,t;H", divide, COST_DIVIDE},
    [0x1b] = {"divu", "s,t;H", divu, COST_DIVIDE},
};

/* The R3000 looks only at the lowest bit of rt, so the codes that later CPUs gave other meanings are
 * plain BLTZ and BGEZ here. */
static const struct instruction sign_branches[2] = {
    {"bltz", "s,b", NULL, COST_BRANCH, .branch = BRANCH_NEGATIVE},
    {"bgez", "s,b", NULL, COST_BRANCH, .branch = BRANCH_NOT_NEGATIVE},
};

static const struct instruction register_immediate[32] = {
    [0x02 ... 0x0f] = CHOOSE(sign_branches, 16, 1),
    [0x12 ... 0x1f] = CHOOSE(sign_branches, 16, 1),
};

#define LOAD_ROW(name, size, flags) \
    { #name, "T,o", name, COST_LOAD, LOADS | DELAYED | (flags), size }
/* Measured: a coprocessor that is usable but absent ignores its instructions. */
#define ABSENT(name, mode) \
    { name, "q", r3000_ignore, COST_SYSTEM, .needs = (mode) }
#define STORE_ROW(name, size) \
    { #name, "t,o", name, COST_STORE, STORES, size }

const struct instruction r3000_instructions[PRIMARY_OPCODES] = {
    [0x00] = CHOOSE(special, 0, 6),
    [0x01] = CHOOSE(register_immediate, 16, 5),
    [0x10] = CHOOSE(r3000_cop0, 21, 5),
    [0x11] = ABSENT("cop1", MODE_COP1),
    [0x12] = CHOOSE(r3000_cop2, 21, 5),
    [0x13] = ABSENT("cop3", MODE_COP3),
    [0x20] = LOAD_ROW(lb, 1, 0),
    [0x21] = LOAD_ROW(lh, 2, 0),
    [0x22] = LOAD_ROW(lwl, 4, MERGES | LEFT_PART),
    [0x23] = LOAD_ROW(lw, 4, 0),
    [0x24] = LOAD_ROW(lbu, 1, 0),
    [0x25] = LOAD_ROW(lhu, 2, 0),
    [0x26] = LOAD_ROW(lwr, 4, MERGES | RIGHT_PART),
    [0x28] = STORE_ROW(sb, 1),
    [0x29] = STORE_ROW(sh, 2),
    [0x2b] = STORE_ROW(sw, 4),
    [0x30] = ABSENT("lwc0", MODE_COP0),
    [0x31] = ABSENT("lwc1", MODE_COP1),
    [0x32] = {"lwc2", "v,o", r3000_lwc2, COST_LOAD, LOADS, 4, .needs = MODE_COP2},
    [0x33] = ABSENT("lwc3", MODE_COP3),
    [0x38] = ABSENT("swc0", MODE_COP0),
    [0x39] = ABSENT("swc1", MODE_COP1),
    [0x3a] = {"swc2", "v,o", r3000_swc2, COST_STORE, STORES, 4, .needs = MODE_COP2},
    [0x3b] = ABSENT("swc3", MODE_COP3),
};
