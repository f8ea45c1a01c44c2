/* Virtual addresses. */
#include "cpu/mips/hidden_ram.h"
#include "cpu/r5900/cpu.h"

#define ENTRY_LO_SCRATCHPAD 0x80000000u
#define PAGE_MASK_BITS 0x01ffe000u

enum entry_lo { LO_GLOBAL = 1, LO_VALID = 2, LO_DIRTY = 4, LO_MODE_SHIFT = 3, LO_FRAME_SHIFT = 6 };
enum cache_mode { MODE_UNCACHED = 2, MODE_CACHED = 3, MODE_ACCELERATED = 7 };
enum { SCRATCHPAD_SIZE = 16 * KIB };

static bool is_global(const struct r5900_tlb_entry *entry) {
    return entry->entry_lo[0] & entry->entry_lo[1] & LO_GLOBAL;
}

/* The address bits that pass through an entry unchanged, or choose between its two pages. */
static u32 span_mask(const struct r5900_tlb_entry *entry) {
    if (entry->entry_lo[0] & ENTRY_LO_SCRATCHPAD) return SCRATCHPAD_SIZE - 1;
    return (entry->page_mask & PAGE_MASK_BITS) | ~ENTRY_HI_PAGE_PAIR;
}

int r5900_probe_tlb(const struct r5900 *cpu, u32 address) {
    for (int i = 0; i < R5900_TLB_ENTRIES; i++) {
        const struct r5900_tlb_entry *entry = &cpu->tlb[i];
        if ((entry->entry_hi ^ address) & ~span_mask(entry)) continue;
        if (is_global(entry) || !((entry->entry_hi ^ cpu->cop0[R5900_ENTRY_HI]) & ENTRY_HI_ASID)) return i;
    }
    return -1;
}

static struct mapping map_physical(const struct r5900 *cpu, u32 physical_address, enum cache_mode mode) {
    enum caching caching = mode == MODE_UNCACHED      ? UNCACHED
                           : mode == MODE_ACCELERATED ? UNCACHED_ACCELERATED
                                                      : CACHED;
    if (caching == CACHED && !(cpu->cop0[R5900_CONFIG] & (CONFIG_DATA_CACHE | CONFIG_INSTRUCTION_CACHE)))
        caching = UNCACHED;
    return mips_map_physical(&cpu->mips, physical_address, caching);
}

bool r5900_map(struct mips *mips, u32 address, bool is_write, struct mapping *mapping, struct fault *fault) {
    const struct r5900 *cpu = r5900_of(mips);
    if (address >= KSEG0 && address < KSEG2) {
        enum cache_mode mode = address < KSEG1 ? cpu->cop0[R5900_CONFIG] & CONFIG_KSEG0_MODE : MODE_UNCACHED;
        *mapping = map_physical(cpu, address & SEGMENT_OFFSET, mode);
        return true;
    }
    int index = r5900_probe_tlb(cpu, address);
    if (index < 0 && is_hidden_ram(address)) {
        *mapping = map_physical(cpu, address, MODE_CACHED);
        if (mapping->region != NO_REGION) return true;
    }
    fault->exception = is_write ? EXCEPTION_TLB_STORE : EXCEPTION_TLB_LOAD;
    fault->is_refill = index < 0;
    if (index < 0) return false;

    const struct r5900_tlb_entry *entry = &cpu->tlb[index];
    u32 within_page = span_mask(entry) >> 1;
    if (entry->entry_lo[0] & ENTRY_LO_SCRATCHPAD) {
        *mapping = (struct mapping){address % SCRATCHPAD_SIZE >> RAM_PAGE_BITS, REGION_SCRATCHPAD, ON_CHIP,
                                    true, true};
        return true;
    }
    u32 low = entry->entry_lo[(address & (within_page + 1)) != 0];
    if (!(low & LO_VALID)) return false;
    u32 frame = low >> LO_FRAME_SHIFT << RAM_PAGE_BITS;
    *mapping =
        map_physical(cpu, (frame & ~within_page) | (address & within_page), bits(low, LO_MODE_SHIFT, 3));
    mapping->is_writable = (low & LO_DIRTY) != 0;
    fault->exception = EXCEPTION_TLB_MODIFIED;
    return mapping->is_writable || !is_write;
}

void r5900_change_address_space(struct r5900 *cpu) {
    for (unsigned i = 0; i < R5900_TLB_ENTRIES; i++)
        if (!is_global(&cpu->tlb[i]) && (cpu->tlb[i].entry_lo[0] | cpu->tlb[i].entry_lo[1]) & LO_VALID)
            mips_change_map(&cpu->mips);
}

struct r5900_tlb_entry r5900_read_tlb(const struct r5900 *cpu, unsigned index) {
    return index < R5900_TLB_ENTRIES ? cpu->tlb[index] : (struct r5900_tlb_entry){0};
}

void r5900_write_tlb(struct r5900 *cpu, unsigned index, struct r5900_tlb_entry entry) {
    if (index >= R5900_TLB_ENTRIES || memcmp(&cpu->tlb[index], &entry, sizeof entry) == 0) return;
    cpu->tlb[index] = entry;
    mips_change_map(&cpu->mips);
}

/* Maps `size` bytes, which is two pages' worth. */
static struct r5900_tlb_entry page_pair(u32 address, u32 physical_address, u32 size, enum cache_mode mode) {
    u32 flags = mode << LO_MODE_SHIFT | LO_DIRTY | LO_VALID | LO_GLOBAL;
    u32 even = physical_address >> RAM_PAGE_BITS << LO_FRAME_SHIFT;
    u32 odd = (physical_address + size / 2) >> RAM_PAGE_BITS << LO_FRAME_SHIFT;
    return (struct r5900_tlb_entry){(size - 1) & PAGE_MASK_BITS, address, {even | flags, odd | flags}};
}

/* Covers RAM from `start` up with the largest pages that fit. Returns the next free index. */
static unsigned map_ram(struct r5900 *cpu, unsigned index, u32 base, u32 start, enum cache_mode mode) {
    for (u32 size = 512 * KIB; start < 32 * MIB; start += size) {
        if (start % (4 * size) == 0) size *= 4;
        r5900_write_tlb(cpu, index++, page_pair(base + start, start, size, mode));
    }
    return index;
}

/* The console's kernel uses the same entries for the same purposes, though it maps less of the devices. */
void r5900_reset_tlb(struct r5900 *cpu) {
    enum { DEVICE_ENTRIES = 8, KERNEL_ENTRIES = 13, DEVICE_SPAN = 32 * MIB, USER_RAM = 512 * KIB };
    const u32 present = LO_DIRTY | LO_VALID | LO_GLOBAL, devices = 0x10000000;
    for (unsigned i = 0; i < R5900_TLB_ENTRIES; i++)
        r5900_write_tlb(cpu, i, (struct r5900_tlb_entry){.entry_hi = 0xe0000000 + i * 2 * RAM_PAGE_SIZE});
    r5900_write_tlb(cpu, 0,
                    (struct r5900_tlb_entry){0, R5900_SCRATCHPAD, {ENTRY_LO_SCRATCHPAD | present, present}});
    r5900_write_tlb(cpu, 1, page_pair(0xffff8000, 0x78000, 32 * KIB, MODE_CACHED));
    for (u32 i = 0; i < DEVICE_ENTRIES; i++)
        r5900_write_tlb(
            cpu, 2 + i,
            page_pair(devices + i * DEVICE_SPAN, devices + i * DEVICE_SPAN, DEVICE_SPAN, MODE_UNCACHED));
    unsigned index = map_ram(cpu, KERNEL_ENTRIES, 0, USER_RAM, MODE_CACHED);
    index = map_ram(cpu, index, 0x20000000, USER_RAM, MODE_UNCACHED);
    cpu->cop0[R5900_WIRED] = index;
    map_ram(cpu, index, 0x30000000, 2 * USER_RAM, MODE_ACCELERATED);
}
