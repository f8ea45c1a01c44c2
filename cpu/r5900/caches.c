/* The tags of the R5900's caches, the stalls that they cause, and CACHE, PREF and SYNC. */
#include "cpu/r5900/cpu.h"

#define LINE_ADDRESS (-(u32)LINE_SIZE)
#define CACHES (&r5900_of(cpu)->caches)

enum { ACCELERATED_BUFFER_SIZE = 128, NO_WAY = -1 };

static unsigned set_of(u32 address, unsigned sets) {
    return (address >> LINE_BITS) % sets;
}

ALWAYS_INLINE int find_way(const u32 tags[CACHE_WAYS], u32 address) {
    u32 wanted = (address & LINE_ADDRESS) | TAG_VALID, compared = LINE_ADDRESS | TAG_VALID;
    return (tags[0] & compared) == wanted ? 0 : (tags[1] & compared) == wanted ? 1 : NO_WAY;
}

/* An empty way, or else the one least recently filled, unless that is locked. */
ALWAYS_INLINE unsigned choose_way(const u32 tags[CACHE_WAYS], u8 *victim) {
    unsigned way = *victim % CACHE_WAYS;
    if (UNLIKELY(!(tags[0] & tags[1] & TAG_VALID))) way = tags[0] & TAG_VALID ? 1 : 0;
    else if (UNLIKELY(tags[way] & TAG_LOCKED)) way ^= 1;
    *victim = way ^ 1;
    return way;
}

void r5900_share_bus(struct r5900 *cpu, u64 until) {
    cpu->caches.bus_shared_until = MAX(cpu->caches.bus_shared_until, until);
}

/* Adds the wait for the bus to the time of a read. The wait ends without an event, so no loop that
 * meets it is idle. */
ALWAYS_INLINE u32 read_bus(struct mips *cpu, u64 now, u32 cycles) {
    if (LIKELY(now >= CACHES->bus_shared_until)) return cycles;
    mips_disturb(cpu);
    return cycles + SHARED_BUS_CYCLES;
}

u32 r5900_uncached_fetch_cycles(const struct mips *cpu, struct mapping mapping) {
    return mapping.caching == ON_CHIP ? 0 : UNCACHED_READ_CYCLES / 2; /* two instructions a fetch */
}

void r5900_aim_fetch(struct mips *cpu, struct op *fetch) {
    u32 tag = ((u32)fetch->immediate & LINE_ADDRESS) | TAG_VALID;
    const u32 *tags = CACHES->instruction_tags[set_of(tag, INSTRUCTION_SETS)];
    fetch->immediate = (s32)tag;
    fetch->tag = &tags[tags[1] == tag];
}

ALWAYS_INLINE u32 fill_instructions(struct caches *caches, u32 address) {
    unsigned set = set_of(address, INSTRUCTION_SETS);
    u32 *tags = caches->instruction_tags[set];
    if (find_way(tags, address) != NO_WAY) return 0;
    tags[choose_way(tags, &caches->instruction_victims[set])] = (address & LINE_ADDRESS) | TAG_VALID;
    caches->instruction_misses++;
    return LINE_FILL_CYCLES;
}

u32 r5900_fill_line(struct mips *cpu, u32 address, u64 now) {
    u32 stall = fill_instructions(CACHES, address);
    return stall ? read_bus(cpu, now, stall) : 0;
}

u32 r5900_fetch_line(struct mips *cpu, struct op *fetch, u64 now) {
    u32 stall = r5900_fill_line(cpu, (u32)fetch->immediate, now);
    r5900_aim_fetch(cpu, fetch);
    return stall;
}

/* Sends accesses to a tag's line down the slow path again. Only RAM's lines are ever opened. */
ALWAYS_INLINE void close_line(struct mips *cpu, u32 tag) {
    const struct region *ram = &cpu->space.regions[REGION_RAM];
    if (!(tag & TAG_VALID) || tag >= ram->span) return;
    if (ram->open_lines) {
        u8 *listed = &ram->open_lines[tag / LINE_SIZE], flags = *listed;
        *listed = flags & LINE_IS_PLAIN;
        if (LIKELY(!(flags & LINE_IN_TABLE))) return;
    }
    struct page *page = page_showing(&cpu->space, ram, tag >> RAM_PAGE_BITS);
    u64 line = 1ull << set_of(tag, LINES_PER_PAGE);
    page->readable &= ~line;
    page->writable &= ~line;
}

ALWAYS_INLINE u32 write_back_cycles(u32 tag) {
    return tag & TAG_DIRTY ? WRITE_BACK_CYCLES : 0;
}

ALWAYS_INLINE void replace_tag(struct mips *cpu, u32 *tag, u32 replacement) {
    close_line(cpu, *tag);
    *tag = replacement;
}

ALWAYS_INLINE u32 reach_data_line(struct mips *cpu, u32 address, bool is_write, u64 now) {
    struct caches *caches = CACHES;
    unsigned set = set_of(address, DATA_SETS);
    u32 *tags = caches->data_tags[set], dirty = is_write ? TAG_DIRTY : 0;
    int way = find_way(tags, address);
    if (way != NO_WAY) {
        tags[way] |= dirty;
        return 0;
    }
    u32 *tag = &tags[choose_way(tags, &caches->data_victims[set])];
    u32 stall = read_bus(cpu, now, LINE_FILL_CYCLES) + write_back_cycles(*tag);
    replace_tag(cpu, tag, (address & LINE_ADDRESS) | TAG_VALID | dirty);
    caches->data_misses++;
    mips_disturb(cpu);
    return stall;
}

u64 r5900_open_line(struct mips *cpu, u32 address, u64 counters, u32 cycles, bool is_write) {
    u32 stall = reach_data_line(cpu, address, is_write, cpu->cycle_base + counters / ONE_CYCLE + cycles);
    cpu->space.open_lines[address / LINE_SIZE] |= is_write ? LINE_READABLE | LINE_WRITABLE : LINE_READABLE;
    return counters + stall * ONE_CYCLE;
}

static u32 cycles_to_drain(const struct mips *cpu, u64 now) {
    return cycles_until(cpu->writes_done, now, WRITE_BUFFER_CYCLES);
}

static u32 buffer_write(struct mips *cpu, u64 now, u32 cycles) {
    CACHES->accelerated_tag = 0;
    return mips_queue_write(cpu, now, cycles, WRITE_BUFFER_CYCLES);
}

static u32 read_accelerated(struct mips *cpu, u32 address, u64 now) {
    u32 tag = (address & -(u32)ACCELERATED_BUFFER_SIZE) | TAG_VALID;
    if (CACHES->accelerated_tag == tag) return 0;
    CACHES->accelerated_tag = tag;
    mips_disturb(cpu);
    return cycles_to_drain(cpu, now) + read_bus(cpu, now, ACCELERATED_FILL_CYCLES);
}

static u32 uncached_cycles(struct mips *cpu, struct mapping mapping, u32 address, u32 size, bool is_write) {
    u64 now = cpu->core.clock->now;
    bool is_device = mapping.region == NO_REGION;
    if (mapping.caching == UNCACHED_ACCELERATED && !is_device) {
        if (!is_write) return read_accelerated(cpu, address, now);
        return buffer_write(cpu, now, MAX(GATHERED_QUADWORD_CYCLES * size / 16, 1u));
    }
    if (is_write) return buffer_write(cpu, now, BUFFERED_WRITE_CYCLES);
    return cycles_to_drain(cpu, now) +
           (is_device ? DEVICE_READ_CYCLES : read_bus(cpu, now, UNCACHED_READ_CYCLES));
}

u64 r5900_time_access(struct mips *cpu, const struct page *page, u32 address, u32 size, bool is_write) {
    struct mapping mapping = page->mapping;
    u32 physical = physical_address_of(mapping, address);
    if (mapping.caching == ON_CHIP) return UINT64_MAX;
    if (mapping.caching != CACHED || mapping.region == NO_REGION) {
        cpu->core.clock->now += uncached_cycles(cpu, mapping, physical, size, is_write);
        return 0;
    }
    cpu->core.clock->now += reach_data_line(cpu, physical, is_write, cpu->core.clock->now);
    return mapping.region == REGION_RAM ? 1ull << set_of(address, LINES_PER_PAGE) : 0;
}

void r5900_flush_data_cache(struct r5900 *cpu) {
    for (unsigned i = 0; i < DATA_SETS * CACHE_WAYS; i++) {
        u32 *tag = &cpu->caches.data_tags[i / CACHE_WAYS][i % CACHE_WAYS];
        cpu->mips.core.clock->now += write_back_cycles(*tag);
        replace_tag(&cpu->mips, tag, 0);
    }
}

void r5900_flush_instruction_cache(struct r5900 *cpu) {
    memset(cpu->caches.instruction_tags, 0, sizeof cpu->caches.instruction_tags);
}

void r5900_caches_state(struct mips *cpu, struct state *state) {
    struct caches *caches = CACHES;
    u32 data_tags[DATA_SETS][CACHE_WAYS];
    memcpy(data_tags, caches->data_tags, sizeof data_tags);
    STATE_FIELD(state, "data_tags", data_tags);
    if (memcmp(data_tags, caches->data_tags, sizeof data_tags) != 0)
        for (unsigned i = 0; i < DATA_SETS * CACHE_WAYS; i++)
            replace_tag(cpu, &caches->data_tags[i / CACHE_WAYS][i % CACHE_WAYS],
                        data_tags[i / CACHE_WAYS][i % CACHE_WAYS]);
    STATE_FIELD(state, "instruction_tags", caches->instruction_tags);
    STATE_FIELD(state, "instruction_victims", caches->instruction_victims);
    STATE_FIELD(state, "data_victims", caches->data_victims);
    STATE_FIELD(state, "accelerated_tag", caches->accelerated_tag);
    STATE_FIELD(state, "bus_shared_until", caches->bus_shared_until);
    STATE_FIELD(state, "instruction_misses", caches->instruction_misses);
    STATE_FIELD(state, "data_misses", caches->data_misses);
}

enum tag_lo { TAG_LO_LOCKED = 1 << 3, TAG_LO_VALID = 1 << 5, TAG_LO_DIRTY = 1 << 6 };

u32 r5900_tag_to_register(u32 tag) {
    return (tag & -(u32)RAM_PAGE_SIZE) | (tag & TAG_VALID ? TAG_LO_VALID : 0) |
           (tag & TAG_DIRTY ? TAG_LO_DIRTY : 0) | (tag & TAG_LOCKED ? TAG_LO_LOCKED : 0);
}

static u32 tag_from_register(u32 tag_lo, u32 index) {
    if (!(tag_lo & TAG_LO_VALID)) return 0;
    return (tag_lo & -(u32)RAM_PAGE_SIZE) | (index % RAM_PAGE_SIZE & LINE_ADDRESS) | TAG_VALID |
           (tag_lo & TAG_LO_DIRTY ? TAG_DIRTY : 0) | (tag_lo & TAG_LO_LOCKED ? TAG_LOCKED : 0);
}

/* False for an address with no cached memory behind it, on which CACHE and PREF do nothing. */
static bool find_cached(struct mips *cpu, u32 address, u32 *physical) {
    struct mapping mapping;
    struct fault fault;
    if (!cpu->is_faithful || !r5900_map(cpu, address, false, &mapping, &fault)) return false;
    *physical = physical_address_of(mapping, address);
    return mapping.caching == CACHED && mapping.region != NO_REGION;
}

/* Returns the stall. */
static u32 operate_on_hit(struct mips *cpu, enum cache_operation operation, u32 address) {
    u32 physical;
    if (!find_cached(cpu, address, &physical)) return 0;
    if (operation == INSTRUCTION_FILL) return fill_instructions(CACHES, physical);
    bool is_data = operation != INSTRUCTION_INVALIDATE_HIT;
    u32 *tags = is_data ? CACHES->data_tags[set_of(physical, DATA_SETS)]
                        : CACHES->instruction_tags[set_of(physical, INSTRUCTION_SETS)];
    int way = find_way(tags, physical);
    if (way == NO_WAY) return 0;
    u32 stall = operation == DATA_INVALIDATE_HIT ? 0 : write_back_cycles(tags[way]);
    replace_tag(cpu, &tags[way], operation == DATA_WRITE_BACK_HIT ? tags[way] & ~(u32)TAG_DIRTY : 0);
    return stall;
}

/* An index names a set as an address would, and a way by its lowest bit. */
ALWAYS_INLINE u32 *data_tag_at(struct mips *cpu, u32 index) {
    return &CACHES->data_tags[set_of(index, DATA_SETS)][index & 1];
}

ALWAYS_INLINE void load_data_tag(struct mips *cpu, u32 index) {
    r5900_of(cpu)->cop0[R5900_TAG_LO] = r5900_tag_to_register(*data_tag_at(cpu, index));
}

/* Returns the stall. */
static u32 operate(struct mips *cpu, enum cache_operation operation, u32 address) {
    u32 *tag_lo = &r5900_of(cpu)->cop0[R5900_TAG_LO];
    u32 *instruction = &CACHES->instruction_tags[set_of(address, INSTRUCTION_SETS)][address & 1];
    u32 *data = data_tag_at(cpu, address);
    u32 write_back = write_back_cycles(*data);
    switch (operation) {
    case INSTRUCTION_LOAD_TAG: *tag_lo = r5900_tag_to_register(*instruction); return 0;
    case INSTRUCTION_STORE_TAG:
        *instruction = tag_from_register(*tag_lo & ~(u32)(TAG_LO_DIRTY | TAG_LO_LOCKED), address);
        return 0;
    case INSTRUCTION_INVALIDATE_INDEX: *instruction = 0; return 0;
    case DATA_LOAD_TAG: return load_data_tag(cpu, address), 0;
    case DATA_STORE_TAG:
        replace_tag(cpu, data, tag_from_register(*tag_lo, address));
        close_line(cpu, *data); /* it may be open by the other way, which this one now hides */
        return 0;
    case DATA_INVALIDATE_INDEX: replace_tag(cpu, data, 0); return 0;
    case DATA_WRITE_BACK_INVALIDATE_INDEX: replace_tag(cpu, data, 0); return write_back;
    case BRANCH_TARGETS_FLUSH:
    case BRANCH_TARGETS_INVALIDATE_HIT: return 0;
    case INSTRUCTION_INVALIDATE_HIT:
    case INSTRUCTION_FILL:
    case DATA_WRITE_BACK_INVALIDATE_HIT:
    case DATA_INVALIDATE_HIT:
    case DATA_WRITE_BACK_HIT: return operate_on_hit(cpu, operation, address);
    }
    host_missing(cpu->core.host, "R5900 cache operation 0x%02x", operation);
    return 0;
}

static __attribute__((noinline)) HANDLER(operate_paused) {
    enum cache_operation operation = field_rt(op->word);
    mips_pause(cpu, op, counters);
    u32 stall = operate(cpu, operation, effective_address(cpu, op));
    if (cpu->is_faithful) cpu->core.clock->now += stall;
    /* The next instruction's line may be gone. */
    cpu->must_leave |= operation < DATA_LOAD_TAG;
    mips_resume(cpu, op);
}

/* The SDK's SyncDCache loads every tag each time that it is called, which needs no pause. */
HANDLER(r5900_cache) {
    if (field_rt(op->word) != DATA_LOAD_TAG) return operate_paused(cpu, op, counters);
    load_data_tag(cpu, effective_address(cpu, op));
    GO_ON();
}

/* The line arrives in the background, so its miss costs nothing. */
HANDLER(r5900_prefetch) {
    u32 physical;
    if (find_cached(cpu, effective_address(cpu, op), &physical))
        reach_data_line(cpu, physical, false, cpu->core.clock->now);
    GO_ON();
}

HANDLER(r5900_sync) {
    counters += cycles_to_drain(cpu, mips_now(cpu, op, counters)) * ONE_CYCLE;
    GO_ON();
}
