/* Follows the EE's chains and the R3000s' lists through memory, as their DMA controllers would. */
#include "hooks/compare/world/transfers.h"

#include "src/ps2/dmac/transfer.h"

enum { TAG_LIMIT = 1 << 18 }; /* a longer chain is a loop */

/* src/chips/dma.h has these too, but cannot be included beside the EE's controller. */
enum {
    R3000_CHANNELS = 0x1f801080,
    IOP_CHANNELS = 0x1f801500,
    R3000_CHANNEL_SIZE = 16,
    R3000_BANK_CHANNELS = 7,
    R3000_BANK_SIZE =
        R3000_BANK_CHANNELS * R3000_CHANNEL_SIZE, /* the register that enables them comes next */
    R3000_FROM_RAM = 1 << 0,
    R3000_BACKWARDS = 1 << 1,
    R3000_SLICES = 1 << 9,
    R3000_LIST = 1 << 10,
    R3000_BUSY = 1 << 24,
    R3000_END_OF_LIST = 1 << 23,
};

static const u8 ee_offsets[TRANSFER_NONE] = {D_MADR, D_QWC, D_TADR, D_SADR, D_CHCR};
static const u8 r3000_offsets[TRANSFER_NONE] = {0, 4, 12, UINT8_MAX, 8};

static enum dma_channel_id ee_channel_at(u32 address) {
    enum { CHANNEL_SIZE = 0x100 };
    enum dma_channel_id id = 0;
    while (id < DMA_CHANNEL_COUNT && address - dmac_channel_address(id) >= CHANNEL_SIZE) id++;
    return id;
}

static u32 channel_holding(tw_cpu *cpu, u32 address) {
    if (is_ee(cpu))
        return ee_channel_at(address) < DMA_CHANNEL_COUNT ? dmac_channel_address(ee_channel_at(address)) : 0;
    bool is_channel = address - R3000_CHANNELS < R3000_BANK_SIZE ||
                      (cpu->id == CPU_IOP && address - IOP_CHANNELS < R3000_BANK_SIZE - R3000_CHANNEL_SIZE);
    return is_channel ? address - address % R3000_CHANNEL_SIZE : 0;
}

struct channel_register channel_register_at(tw_cpu *cpu, u32 physical_address) {
    const u8 *offsets = is_ee(cpu) ? ee_offsets : r3000_offsets;
    struct channel_register found = {channel_holding(cpu, physical_address), 0};
    while (found.which < TRANSFER_NONE && (physical_address & ~3u) != found.channel + offsets[found.which])
        found.which++;
    if (!found.channel) found.which = TRANSFER_NONE;
    return found;
}

void transfer_set(tw_cpu *cpu, struct transfer *transfer, const struct device_access *write) {
    enum transfer_register which = channel_register_at(cpu, write->address).which;
    if (which == TRANSFER_NONE) return;
    u32 *word = which == TRANSFER_CONTROL ? &transfer->control : &transfer->registers.u32[which];
    memcpy((u8 *)word + write->address % 4, &write->value, MIN(write->size, 4 - write->address % 4));
}

bool access_starts_transfer(tw_cpu *cpu, const struct device_access *access) {
    struct transfer transfer = {0};
    if (access->is_write) transfer_set(cpu, &transfer, access);
    return transfer.control & (is_ee(cpu) ? CHCR_STR : R3000_BUSY);
}

static bool has_register(tw_cpu *cpu, u32 channel, enum transfer_register which) {
    return which != TRANSFER_SCRATCHPAD || (is_ee(cpu) && ee_channel_at(channel) >= DMA_FROM_SCRATCHPAD);
}

static bool reads_interleaved(tw_cpu *cpu, const struct transfer *transfer) {
    return is_ee(cpu) && ee_channel_at(transfer->channel) == DMA_TO_SCRATCHPAD &&
           (transfer->control & (CHCR_INTERLEAVE | CHCR_CHAIN)) == CHCR_INTERLEAVE;
}

struct transfer transfer_peek(tw_cpu *cpu, const struct device_access *start) {
    struct core *core = cpu->core;
    struct transfer transfer = {channel_holding(cpu, start->address)};
    u64 now = core->clock->now;
    for (enum transfer_register which = 0; which < TRANSFER_NONE; which++) {
        struct device_access read = {transfer.channel + (is_ee(cpu) ? ee_offsets : r3000_offsets)[which], 4};
        if (has_register(cpu, transfer.channel, which) &&
            core->bus.read(core->bus.context, read.address, 4, &read.value))
            transfer_set(cpu, &transfer, &read);
    }
    struct transfer started = transfer;
    transfer_set(cpu, &started, start);
    quadword sizes;
    if (reads_interleaved(cpu, &started) && core->bus.read(core->bus.context, D_SQWC, 4, &sizes))
        transfer.registers.u32[TRANSFER_INTERLEAVE] = sizes.u32[0];
    core->clock->now = now;
    return transfer;
}

bool transfer_reads_memory(tw_cpu *cpu, const struct transfer *transfer) {
    if (!is_ee(cpu)) return transfer->control & R3000_FROM_RAM;
    enum dma_channel_id id = ee_channel_at(transfer->channel);
    if (id == DMA_VIF1 || id == DMA_SIF2) return transfer->control & (CHCR_FROM_MEMORY | CHCR_CHAIN);
    return id != DMA_FROM_IPU && id != DMA_SIF0 && id != DMA_FROM_SCRATCHPAD;
}

flat_address transfer_flat(const struct flat_memory *memory, u32 address) {
    enum { PHYSICAL_MASK = 0x1fffffff, SCRATCHPAD_ALIAS = 0x10000000 };
    const struct ram *ram = memory->rams[FLAT_MAIN_RAM], *scratchpad = memory->rams[FLAT_SCRATCHPAD];
    if (!is_ee(memory->cpu)) return address % ram->size & ~3u;
    u32 physical = address & PHYSICAL_MASK & ~15u;
    if (scratchpad && (address & DMA_SCRATCHPAD || physical - SCRATCHPAD_ALIAS < scratchpad->size))
        return flat_in(FLAT_SCRATCHPAD, physical % scratchpad->size);
    return physical < ram->size ? physical : NOWHERE;
}

/* As much of the range as its memory holds. */
static void send(const struct flat_memory *memory, struct transfer_sink sink, flat_address start, u64 size) {
    if (!flat_is_valid(memory, (struct flat_range){start, 1})) return;
    u32 room = memory->rams[start >> FLAT_OFFSET_BITS]->size - bits(start, 0, FLAT_OFFSET_BITS);
    sink.take(sink.context, (struct flat_range){start, (u32)MIN(size, room)}, false);
}

static void walk_chain(const struct flat_memory *memory, const struct transfer *transfer,
                       struct transfer_sink sink) {
    enum { STACK_DEPTH = 2, TAG_HEAD_SIZE = 4, TAG_PAYLOAD = 8 };
    u32 at = transfer->registers.u32[TRANSFER_TAG], stack[STACK_DEPTH], depth = 0;
    for (unsigned i = 0; i < TAG_LIMIT; i++) {
        flat_address tag = transfer_flat(memory, at);
        if (tag == NOWHERE) return;
        u32 head = load_u32(flat_bytes(memory, tag)), target = load_u32(flat_bytes(memory, tag + 4));
        u32 size = (u16)head * 16u;
        enum dma_tag_id id = bits(head, 28, 3);
        bool refers = id == TAG_REFE || id == TAG_REF || id == TAG_REFS;
        sink.take(sink.context, (struct flat_range){tag, sizeof(quadword)}, true);
        send(memory, sink, tag, TAG_HEAD_SIZE);
        if (transfer->control & CHCR_TTE) send(memory, sink, tag + TAG_PAYLOAD, TAG_PAYLOAD);
        send(memory, sink, transfer_flat(memory, refers ? target : at + 16), size);
        u32 after = at + 16 + (refers ? 0 : size);
        if (id == TAG_REFE || id == TAG_END || (head & DMA_TAG_IRQ && transfer->control & CHCR_TIE) ||
            (id == TAG_CALL && depth == STACK_DEPTH) || (id == TAG_RET && depth == 0))
            return;
        if (id == TAG_CALL) stack[depth++] = after;
        at = id == TAG_RET ? stack[--depth] : id == TAG_NEXT || id == TAG_CALL ? target : after;
    }
}

static void walk_interleaved(const struct flat_memory *memory, const struct transfer *transfer,
                             struct transfer_sink sink) {
    const u32 *registers = transfer->registers.u32;
    u32 at = registers[TRANSFER_ADDRESS], left = (u16)registers[TRANSFER_COUNT];
    u32 skipped = bits(registers[TRANSFER_INTERLEAVE], D_SQWC_SQWC),
        taken = bits(registers[TRANSFER_INTERLEAVE], D_SQWC_TQWC);
    while (left) {
        u32 count = taken ? MIN(taken, left) : left;
        send(memory, sink, transfer_flat(memory, at), count * 16ull);
        at += (count + skipped) * 16;
        left -= count;
    }
}

/* An empty node sends nothing, so lists that differ only in those agree. */
static void walk_list(const struct flat_memory *memory, u32 at, struct transfer_sink sink) {
    for (unsigned i = 0; i < TAG_LIMIT && !(at & R3000_END_OF_LIST); i++) {
        flat_address node = transfer_flat(memory, at);
        u32 header = load_u32(flat_bytes(memory, node));
        sink.take(sink.context, (struct flat_range){node, 4}, true);
        send(memory, sink, node + 4, (header >> 24) * 4ull);
        at = header;
    }
}

static void walk_r3000_transfer(const struct flat_memory *memory, const struct transfer *transfer,
                                struct transfer_sink sink) {
    u32 address = transfer->registers.u32[TRANSFER_ADDRESS], blocks = transfer->registers.u32[TRANSFER_COUNT];
    if (transfer->control & R3000_LIST) return walk_list(memory, address, sink);
    u64 size = (bits(blocks - 1, 0, 16) + 1) * 4ull * (transfer->control & R3000_SLICES ? blocks >> 16 : 1);
    send(memory, sink,
         transfer_flat(memory, transfer->control & R3000_BACKWARDS ? address + 4 - (u32)size : address),
         size);
}

void transfer_walk(const struct flat_memory *memory, const struct transfer *transfer,
                   struct transfer_sink sink) {
    tw_cpu *cpu = memory->cpu;
    const u32 *registers = transfer->registers.u32;
    u32 size = (u16)registers[TRANSFER_COUNT] * 16u;
    if (is_ee(cpu) && ee_channel_at(transfer->channel) == DMA_FROM_SCRATCHPAD)
        send(memory, sink, transfer_flat(memory, registers[TRANSFER_SCRATCHPAD] | DMA_SCRATCHPAD), size);
    if (!transfer_reads_memory(cpu, transfer)) return;
    if (!is_ee(cpu)) return walk_r3000_transfer(memory, transfer, sink);
    if (reads_interleaved(cpu, transfer)) return walk_interleaved(memory, transfer, sink);
    send(memory, sink, transfer_flat(memory, registers[TRANSFER_ADDRESS]), size);
    if (transfer->control & CHCR_CHAIN) walk_chain(memory, transfer, sink);
}

static bool ee_holds_channel(u32 gate, u32 value, enum dma_channel_id id) {
    enum { PRIORITY_BIT = 31, FIRST_CHANNEL_BIT = 16 }; /* of D_PCR */
    if (gate == D_CTRL) return !(value & D_CTRL_ENABLE);
    if (gate == D_ENABLEW) return value & D_ENABLE_SUSPEND;
    return bit(value, PRIORITY_BIT) && !bit(value, FIRST_CHANNEL_BIT + id);
}

static bool holds_channel(tw_cpu *cpu, u32 gate, u32 value, unsigned index) {
    return is_ee(cpu) ? ee_holds_channel(gate, value, index) : !bit(value, 4 * index + 3);
}

/* Whether a register can hold channels back. */
static bool is_gate(tw_cpu *cpu, u32 address) {
    if (is_ee(cpu)) return address == D_CTRL || address == D_ENABLEW || address == D_PCR;
    return address == R3000_CHANNELS + R3000_BANK_SIZE ||
           (cpu->id == CPU_IOP && address == IOP_CHANNELS + R3000_BANK_SIZE);
}

void held_transfers_walk(const struct flat_memory *memory, const struct device_access *write,
                         struct transfer_sink sink) {
    tw_cpu *cpu = memory->cpu;
    struct core *core = cpu->core;
    u32 gate = write->address & ~3u;
    u64 now = core->clock->now;
    quadword before;
    if (!is_gate(cpu, gate) || !core->bus.read(core->bus.context, gate, 4, &before)) return;
    core->clock->now = now;
    quadword after = before;
    memcpy(after.u8 + write->address % 4, &write->value, MIN(write->size, 4u));
    for (unsigned i = 0; i < (is_ee(cpu) ? (unsigned)DMA_CHANNEL_COUNT : R3000_BANK_CHANNELS); i++) {
        u32 channel = is_ee(cpu) ? dmac_channel_address(i) : gate - R3000_BANK_SIZE + i * R3000_CHANNEL_SIZE;
        if (!channel_holding(cpu, channel) || !holds_channel(cpu, gate, before.u32[0], i) ||
            holds_channel(cpu, gate, after.u32[0], i))
            continue;
        struct transfer transfer = transfer_peek(cpu, &(struct device_access){channel});
        if (transfer.control & (is_ee(cpu) ? CHCR_STR : R3000_BUSY)) transfer_walk(memory, &transfer, sink);
    }
}

void sif_list_walk(const struct flat_memory *memory, tw_address list, u32 count, struct transfer_sink sink) {
    enum { LONGEST_LIST = 32 };
    struct {
        u32 source, destination, size, attributes;
    } entry;
    for (u32 i = 0; i < MIN(count, (u32)LONGEST_LIST) &&
                    cpu_peek(memory->cpu, list + i * sizeof entry, &entry, sizeof entry);
         i++)
        send(memory, sink, flat_of_address(memory, entry.source), entry.size);
}
