/* Fills the page table, and carries out the loads and stores that miss its fast path. */
#include <assert.h>
#include <sys/mman.h>

#include "cpu/mips/engine.h"

#define TABLE_SIZE (PAGE_ENTRIES * sizeof(struct page))
#define ALL_LINES UINT64_MAX

bool pages_init(struct address_space *space, tw_error *error) {
    struct page *tables =
        mmap(NULL, 2 * TABLE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (tables == MAP_FAILED) return fail_memory(error);
    space->table = tables;
    space->empty_table = tables + PAGE_ENTRIES;
    return true;
}

void pages_free(struct address_space *space) {
    if (space->table) munmap(space->table, 2 * TABLE_SIZE);
    if (space->open_lines) munmap(space->open_lines, space->line_list_reach);
    for (unsigned i = 0; i < space->region_count; i++) {
        free(space->regions[i].entries);
        free(space->regions[i].code_pages);
    }
}

void pages_flush(struct address_space *space) {
    memset(space->table, 0, TABLE_SIZE);
    for (const struct region *region = space->regions; region < space->regions + space->region_count;
         region++)
        if (region->open_lines) memset(region->open_lines, 0, region->ram->size / LINE_SIZE);
}

bool pages_list_lines(struct address_space *space, size_t reach) {
    u8 *lines = mmap(NULL, reach, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (lines == MAP_FAILED) return false;
    if (mprotect(lines, LINE_LIST_SIZE, PROT_READ | PROT_WRITE) != 0) {
        munmap(lines, reach);
        return false;
    }
    space->open_lines = lines;
    space->line_list_reach = reach;
    for (struct region *region = space->regions; region < space->regions + space->region_count; region++) {
        uintptr_t distance = (uintptr_t)region->ram->bytes - (uintptr_t)space->regions[0].ram->bytes;
        if (distance <= UINT32_MAX - region->ram->size) region->open_lines = lines + distance / LINE_SIZE;
    }
    pages_flush(space); /* so that whatever is open is listed */
    return true;
}

/* Whether an entry's lines are among `open_lines`. */
ALWAYS_INLINE bool is_listed(const struct address_space *space, const struct page *page) {
    return space->open_lines && page->host_offset == (uintptr_t)space->regions[0].ram->bytes;
}

void pages_open(struct address_space *space, struct page *page, u64 lines, enum line_access access) {
    *(access == LINE_READABLE ? &page->readable : &page->writable) |= lines;
    const struct region *region = &space->regions[page->mapping.region];
    if (!region->open_lines) return;
    u8 *listed = &region->open_lines[(page_bytes(page, page->address) - region->ram->bytes) / LINE_SIZE];
    u8 flags = LINE_IN_TABLE | (is_listed(space, page) ? access : 0);
    for (; lines; lines &= lines - 1) listed[__builtin_ctzll(lines)] |= flags;
}

void pages_note_plain(struct address_space *space, const struct page *page) {
    if (!is_listed(space, page)) return;
    u8 *listed = &space->open_lines[page->address / LINE_SIZE];
    for (unsigned i = 0; i < LINES_PER_PAGE; i++) listed[i] |= LINE_IS_PLAIN;
}

void pages_close(struct address_space *space, const struct region *region, u32 page, u64 lines,
                 enum line_access accesses) {
    struct page *entry = page_showing(space, region, page);
    if (accesses & LINE_READABLE) entry->readable &= ~lines;
    if (accesses & LINE_WRITABLE) entry->writable &= ~lines;
    if (!region->open_lines) return;
    u8 *listed = &region->open_lines[page * LINES_PER_PAGE];
    if (lines == ALL_LINES)
        for (unsigned i = 0; i < LINES_PER_PAGE; i++) listed[i] &= ~(accesses | LINE_IS_PLAIN);
    else
        for (; lines; lines &= lines - 1) listed[__builtin_ctzll(lines)] &= ~(accesses | LINE_IS_PLAIN);
}

static struct region *region_of(struct mips *cpu, const struct ram *ram) {
    struct region *region = cpu->space.regions;
    while (region->ram != ram) region++;
    return region;
}

static void drop_code(void *context, struct ram *ram, u32 offset, u32 size) {
    code_drop(context, region_of(context, ram), offset, size);
}

static void page_guarded(void *context, struct ram *ram, u32 page) {
    struct mips *cpu = context;
    pages_close(&cpu->space, region_of(cpu, ram), page, ALL_LINES,
                LINE_WRITABLE | (ram->guards[page] & GUARDS_READ ? LINE_READABLE : 0));
}

bool mips_add_region(struct mips *cpu, struct region region, tw_error *error) {
    assert(cpu->space.region_count < REGION_CAPACITY);
    region.entries = calloc(ram_page_count(region.ram), sizeof *region.entries);
    region.code_pages = calloc(ram_page_count(region.ram), sizeof *region.code_pages);
    if (!region.entries || !region.code_pages) {
        free(region.entries);
        free(region.code_pages);
        return fail_memory(error);
    }
    region.ram->owner = (struct ram_owner){cpu, drop_code, page_guarded};
    cpu->space.regions[cpu->space.region_count++] = region;
    mips_change_map(cpu);
    return true;
}

void mips_mark_pollable(struct mips *cpu, u32 physical_address, u32 size) {
    assert(cpu->space.pollable_count < POLLABLE_CAPACITY);
    cpu->space.pollable[cpu->space.pollable_count++] = (struct address_range){physical_address, size};
}

struct mapping mips_map_physical(const struct mips *cpu, u32 physical_address, enum caching caching) {
    struct mapping mapping = {physical_address >> RAM_PAGE_BITS, NO_REGION, caching, true, true};
    for (unsigned i = 0; i < cpu->space.region_count; i++)
        if (physical_address - cpu->space.regions[i].base < cpu->space.regions[i].span) mapping.region = i;
    return mapping;
}

ALWAYS_INLINE struct page *entry_for(struct mips *cpu, u32 address) {
    return &cpu->space.table[(address >> RAM_PAGE_BITS) % PAGE_ENTRIES];
}

ALWAYS_INLINE bool page_holds(const struct page *page, u32 address) {
    return page->mapping.is_valid && page->address == (address & -(u32)RAM_PAGE_SIZE);
}

static struct page closed_page(const struct mips *cpu, u32 address, struct mapping mapping) {
    struct page page = {address & -(u32)RAM_PAGE_SIZE, mapping};
    if (mapping.region == NO_REGION) return page;
    const struct region *region = &cpu->space.regions[mapping.region];
    u32 offset = region_offset(region, physical_address_of(mapping, 0));
    page.host_offset = (uintptr_t)(region->ram->bytes + offset) - page.address;
    return page;
}

struct ram_location mips_locate(struct core *core, u32 address) {
    struct mips *cpu = mips_of(core);
    struct page *page = entry_for(cpu, address);
    struct mapping mapping = page->mapping;
    if (cpu->map_changed || !page_holds(page, address)) {
        struct fault fault;
        if (!cpu->model->map(cpu, address, false, &mapping, &fault)) return (struct ram_location){0};
        /* An entry in use is left alone: this may be a callback from an access through it. */
        if (!page->mapping.is_valid) *page = closed_page(cpu, address, mapping);
    }
    if (mapping.region == NO_REGION) return (struct ram_location){0};
    const struct region *region = &cpu->space.regions[mapping.region];
    return (struct ram_location){region->ram, region_offset(region, physical_address_of(mapping, address))};
}

static bool fill_page(struct mips *cpu, struct page *page, u32 address, bool is_write) {
    struct mapping mapping;
    struct fault fault = {.address = address};
    bool is_mapped = cpu->model->map(cpu, address, is_write, &mapping, &fault);
    if (is_mapped) *page = closed_page(cpu, address, mapping);
    else mips_raise(cpu, &fault);
    return is_mapped;
}

ALWAYS_INLINE struct page *find_page(struct mips *cpu, u32 address, u32 alignment, bool is_write) {
    if (UNLIKELY(address & (alignment - 1))) {
        mips_raise(cpu,
                   &(struct fault){is_write ? EXCEPTION_ADDRESS_STORE : EXCEPTION_ADDRESS_LOAD, address});
        return NULL;
    }
    struct page *page = entry_for(cpu, address);
    if (LIKELY(page_holds(page, address) && (!is_write || page->mapping.is_writable))) return page;
    return fill_page(cpu, page, address, is_write) ? page : NULL;
}

ALWAYS_INLINE u64 time_access(struct mips *cpu, const struct page *page, u32 address, u32 size,
                              bool is_write) {
    return cpu->is_faithful ? cpu->model->time_access(cpu, page, address, size, is_write) : ALL_LINES;
}

static bool is_pollable(const struct address_space *space, u32 physical_address) {
    for (unsigned i = 0; i < space->pollable_count; i++)
        if (physical_address - space->pollable[i].start < space->pollable[i].size) return true;
    return false;
}

/* Moves the core's `transfer` to or from a device. */
static bool access_device(struct mips *cpu, const struct page *page, u32 address, u32 size, bool is_write) {
    const struct core *core = &cpu->core;
    u32 physical = physical_address_of(page->mapping, address);
    quadword *value = &cpu->transfer;
    /* Measured: the R3000 drives its whole register onto the bus, however narrow the store. */
    u32 driven = !is_write ? 0 : core->kind == CORE_R3000 ? 4 : size;
    memset(value->u8 + driven, 0, sizeof *value - driven);
    time_access(cpu, page, address, size, is_write);
    if (is_write) mips_disturb(cpu);

    struct device_access access = {physical, size, is_write, *value};
    if (core->probe.intercept_device && core->probe.intercept_device(core->probe.context, &access)) {
        *value = access.value;
        return true;
    }
    if (cpu->idle.is_on_trial && !is_pollable(&cpu->space, physical)) mips_disturb(cpu);
    bool is_there =
        (cpu->model->access_internal && cpu->model->access_internal(cpu, physical, is_write, value)) ||
        (is_write ? core->bus.write && core->bus.write(core->bus.context, physical, size, value)
                  : core->bus.read && core->bus.read(core->bus.context, physical, size, value));
    if (!is_write && !cpu->idle.is_on_trial) idle_note_poll(cpu, (u64)physical << 32 | value->u32[0]);
    if (core->probe.read_device) access.value = *value;
    if (!is_there) mips_raise(cpu, &(struct fault){EXCEPTION_BUS_DATA, address});
    else if (!is_write && core->probe.read_device) core->probe.read_device(core->probe.context, &access);
    return is_there;
}

/* Keeping one entry open for each page of memory lets a guard or a cache eviction find it at once. */
ALWAYS_INLINE void claim_page(struct address_space *space, struct region *region, u32 index,
                              struct page *page) {
    struct page *previous = page_showing(space, region, index);
    if (LIKELY(previous == page)) return;
    previous->readable = previous->writable = 0;
    region->entries[index] = (u16)(page - space->table);
}

/* A watchpoint must see every turn of an idle loop. Whoever observes a whole memory needs only the first. */
static bool is_watched(const struct mips *cpu, u8 guards, enum page_guard watch) {
    return guards & watch && !cpu->core.isolated;
}

const u8 *mips_read(struct mips *cpu, u32 address, u32 size) {
    struct page *page = find_page(cpu, address, size, false);
    if (!page) return NULL;
    if (page->mapping.region == NO_REGION)
        return access_device(cpu, page, address, size, false) ? cpu->transfer.u8 : NULL;

    struct region *region = &cpu->space.regions[page->mapping.region];
    struct ram *ram = region->ram;
    u32 offset = (u32)(page_bytes(page, address) - ram->bytes), index = offset >> RAM_PAGE_BITS;
    u64 lines = time_access(cpu, page, address, size, false);
    if (UNLIKELY(ram->observe_all || ram->guards[index] & GUARDS_READ)) {
        if (is_watched(cpu, ram->guards[index], GUARD_WATCH_READ)) mips_disturb(cpu);
        return ram_read(ram, offset, size, ACTOR_CPU);
    }
    claim_page(&cpu->space, region, index, page);
    pages_open(&cpu->space, page, lines, LINE_READABLE);
    return ram->bytes + offset;
}

/* A call to memcpy costs more than the rest of the slow path. */
ALWAYS_INLINE void copy_transfer(u8 *to, const quadword *value, u32 size) {
    switch (size) {
    case 4: memcpy(to, value, 4); break;
    case 8: memcpy(to, value, 8); break;
    case 16: memcpy(to, value, 16); break;
    default:
        for (u32 i = 0; i < size; i++) to[i] = value->u8[i];
    }
}

ALWAYS_INLINE void write_memory(struct mips *cpu, struct page *page, u32 address, u32 size) {
    struct region *region = &cpu->space.regions[page->mapping.region];
    struct ram *ram = region->ram;
    u32 offset = (u32)(page_bytes(page, address) - ram->bytes), index = offset >> RAM_PAGE_BITS;
    u64 lines = time_access(cpu, page, address, size, true);
    if (region->is_rom) return;
    if (cpu->idle.is_on_trial) idle_note_store(cpu, ram->bytes + offset);
    if (ram->observe_all || ram->guards[index] & GUARDS_WRITE) {
        if (is_watched(cpu, ram->guards[index], GUARD_WATCH_WRITE | GUARD_FENCE)) mips_disturb(cpu);
        ram_write(ram, offset, size, ACTOR_CPU);
        lines &= ram->guards[index] & GUARDS_EVERY_WRITE ? 0 : ~region->code_pages[index].lines;
    }
    copy_transfer(ram->bytes + offset, &cpu->transfer, size);
    claim_page(&cpu->space, region, index, page);
    pages_open(&cpu->space, page, lines, LINE_WRITABLE);
}

bool mips_write(struct mips *cpu, u32 address, u32 size) {
    struct page *page = find_page(cpu, address, size, true);
    if (!page) return false;
    if (page->mapping.region == NO_REGION) return access_device(cpu, page, address, size, true);
    write_memory(cpu, page, address, size);
    return true;
}

bool mips_write_part(struct mips *cpu, u32 address, u32 size, u64 value) {
    struct page *page = find_page(cpu, address, 1, true);
    if (!page) return false;
    cpu->transfer.u64[0] = value;
    if (page->mapping.region != NO_REGION) {
        write_memory(cpu, page, address, size);
        return true;
    }
    /* A bus takes only aligned powers of two. */
    for (u32 done = 0, piece; done < size; done += piece) {
        for (piece = 8; piece > size - done || (address + done) % piece;) piece /= 2;
        cpu->transfer.u64[0] = value >> (8 * done);
        if (!access_device(cpu, page, address + done, piece, true)) return false;
    }
    return true;
}
