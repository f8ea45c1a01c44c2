/* The Emotion Engine's CPU, as its board and kernel see it. Registers are reached through `struct core`.
 *
 * Bus errors, TLB misses, syscalls and interrupts all go to the architectural vectors, where a native
 * kernel keeps its hypercalls. The core owns the scratchpad's mapping, Count and Compare. */
#pragma once

#include "cpu/mips/core.h"

/* With Status.BEV and Status.DEV clear. */
#define R5900_VECTOR_TLB_REFILL 0x80000000u
#define R5900_VECTOR_COUNTER 0x80000080u
#define R5900_VECTOR_COMMON 0x80000180u
#define R5900_VECTOR_INTERRUPT 0x80000200u

/* Add to REG_COP0. Setting one through `struct core` acts as MTC0 does, but reaches read-only bits too. */
enum r5900_cop0_register {
    R5900_INDEX = 0,
    R5900_RANDOM = 1,
    R5900_ENTRY_LO0 = 2,
    R5900_ENTRY_LO1 = 3,
    R5900_CONTEXT = 4,
    R5900_PAGE_MASK = 5,
    R5900_WIRED = 6,
    R5900_BAD_VADDR = 8,
    R5900_COUNT = 9,
    R5900_ENTRY_HI = 10,
    R5900_COMPARE = 11,
    R5900_STATUS = 12,
    R5900_CAUSE = 13,
    R5900_EPC = 14,
    R5900_PRID = 15,
    R5900_CONFIG = 16,
    R5900_BAD_PADDR = 23,
    R5900_DEBUG = 24,
    R5900_PERF = 25,
    R5900_TAG_LO = 28,
    R5900_TAG_HI = 29,
    R5900_ERROR_EPC = 30,
};

enum r5900_status {
    R5900_STATUS_IE = 1 << 0,
    R5900_STATUS_EXL = 1 << 1,
    R5900_STATUS_ERL = 1 << 2,
    R5900_STATUS_KSU = 3 << 3,
    R5900_STATUS_EIE = 1 << 16,
    R5900_STATUS_EDI = 1 << 17,
    R5900_STATUS_CH = 1 << 18,
    R5900_STATUS_BEV = 1 << 22,
    R5900_STATUS_DEV = 1 << 23,
    R5900_STATUS_CU0 = 1 << 28,
    R5900_STATUS_CU1 = 1 << 29,
    R5900_STATUS_CU2 = 1 << 30,
    /* What a program starts with, and a new core has: its three coprocessors usable, interrupts from
     * the INTC and the DMAC enabled. */
    R5900_STATUS_AT_START = 0x70030c11,
};

/* The same bit in Status masks each, and in Cause shows it. */
enum r5900_interrupt {
    R5900_INTERRUPT_INTC = 1 << 10,
    R5900_INTERRUPT_DMAC = 1 << 11,
    R5900_INTERRUPT_TIMER = 1 << 15,
};

enum { R5900_TLB_ENTRIES = 48 };

/* As the COP0 registers of these names hold it. Bit 31 of `entry_lo[0]` selects the scratchpad. */
struct r5900_tlb_entry {
    u32 page_mask, entry_hi, entry_lo[2];
};

struct r5900;
struct vu;

/* All of it is borrowed. The core becomes the owner (`struct ram_owner`) of both memories, and
 * declares its own events on `clock`. */
struct r5900_setup {
    struct host *host;
    struct scheduler *clock;
    struct ram *ram;        /* at physical address 0 */
    struct ram *scratchpad; /* 16 KiB */
    struct vu *vu0;         /* its state is walked with the core's. NULL makes COP2 unusable. */
};

#define R5900_SCRATCHPAD 0x70000000u

/* For two new memories. Translated code reaches the scratchpad much sooner afterwards. */
static inline void r5900_arrange_memories(struct ram *ram, struct ram *scratchpad) {
    ram_move_apart(ram, scratchpad, R5900_SCRATCHPAD);
}

/* The caller fills in the core's `bus`. The TLB starts as the console's kernel leaves it: RAM at 0
 * (cached; from 0x80000 up), 0x20000000 (uncached) and 0x30000000 (accelerated), devices at 0x10000000 to
 * 0x1fffffff, the scratchpad at 0x70000000, and RAM's 0x78000 to 0x7ffff at 0xffff8000. Privilege is not
 * checked, so kseg0 and kseg1 are open to all. */
struct r5900 *r5900_create(const struct r5900_setup *setup, tw_error *error);
void r5900_destroy(struct r5900 *cpu);
struct core *r5900_core(struct r5900 *cpu);

/* Read-only memory that code may run from. At most two. */
bool r5900_map_rom(struct r5900 *cpu, u32 physical_address, struct ram *rom, tw_error *error);
/* Declares device registers that reading does not disturb, and whose values and wait states change only
 * in an event or by a write (INTC_STAT, D_STAT, CHCR, GS CSR; not a timer's count). Loops that only poll
 * them are skipped. At most 32 ranges. */
void r5900_mark_pollable(struct r5900 *cpu, u32 physical_address, u32 size);

/* Levels, not edges. They may change at any time; the core looks at its next check point. */
void r5900_set_interrupt(struct r5900 *cpu, enum r5900_interrupt line, bool asserted);
/* CPCOND0, which BC0T and BC0F test: the DMAC drives it. */
void r5900_set_condition(struct r5900 *cpu, bool condition);

/* The DMAC holds the bus until this cycle: until then, cache misses and uncached loads wait for a turn. */
void r5900_share_bus(struct r5900 *cpu, u64 until);

struct r5900_tlb_entry r5900_read_tlb(const struct r5900 *cpu, unsigned index);
void r5900_write_tlb(struct r5900 *cpu, unsigned index, struct r5900_tlb_entry entry);
void r5900_reset_tlb(struct r5900 *cpu);

/* For hypercalls. ERET: goes to EPC and clears Status.EXL. */
void r5900_return_from_exception(struct r5900 *cpu);
/* The caches hold tags only, so these change timing and nothing else. The clock moves by the write-backs. */
void r5900_flush_data_cache(struct r5900 *cpu);
void r5900_flush_instruction_cache(struct r5900 *cpu);
