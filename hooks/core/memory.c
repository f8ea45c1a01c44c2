/* Guest memory by virtual address, for tools and replacements. */
#include <stdio.h>

#include "hooks/core/native_call.h"
#include "hooks/core/object_memory.h"
#include "hooks/core/workbench.h"

enum { PHYSICAL_MASK = 0x1fffffff, FIRST_DEVICE = 0x10000000 };

/* The part of a range that lies in its first page. */
struct piece {
    struct ram_location at;
    u32 size;
};

/* To a replacement they are devices, as they are to the original. */
struct ram_location cpu_locate(tw_cpu *cpu, tw_address address) {
    struct ram_location at = cpu->core->ops->locate(cpu->core, address);
    if (at.ram || !is_ee(cpu) || cpu->native) return at;
    tw_address physical = address >> 30 == 2 ? address & PHYSICAL_MASK : address;
    u32 unit = (physical - VU_WINDOW_START) / VU_WINDOW_HALF;
    struct core *vu = unit < COUNT_OF(cpu->bench->vus) ? cpu->bench->vus[unit]->core : NULL;
    return vu ? vu->ops->locate(vu, physical) : at;
}

static struct piece first_piece(tw_cpu *cpu, tw_address address, size_t size) {
    struct piece piece = {cpu_locate(cpu, address), (u32)MIN(size, RAM_PAGE_SIZE - address % RAM_PAGE_SIZE)};
    if (piece.at.ram && !range_fits(piece.at.offset, piece.size, piece.at.ram->size)) piece.at.ram = NULL;
    return piece;
}

#define EACH_PIECE(piece, done, cpu, address, total) \
    for (size_t done = 0; \
         done < (total) && ((piece) = first_piece(cpu, (address) + (u32)done, (total)-done), true); \
         done += (piece).size)

static bool check_range(tw_cpu *cpu, tw_address address, size_t size, tw_error *error) {
    if (!range_fits(address, size, 1ull << 32))
        return fail(error, "the range at 0x%08x is too long", address);
    struct piece piece;
    EACH_PIECE(piece, done, cpu, address, size)
        if (!piece.at.ram) return fail(error, "there is no memory at 0x%08x", address + (u32)done);
    return true;
}

static bool read_as(tw_cpu *cpu, enum actor actor, tw_address address, void *buffer, size_t size,
                    tw_error *error) {
    if (!check_range(cpu, address, size, error)) return false;
    struct piece piece;
    EACH_PIECE(piece, done, cpu, address, size)
        memcpy((u8 *)buffer + done, ram_read(piece.at.ram, piece.at.offset, piece.size, actor), piece.size);
    return true;
}

static enum actor current_actor(const tw_cpu *cpu) {
    const struct workbench *bench = cpu->bench;
    return cpu->native || bench->callback_depth || bench->host->is_dry_run ? ACTOR_NATIVE : ACTOR_TOOL;
}

bool cpu_peek(tw_cpu *cpu, tw_address address, void *buffer, size_t size) {
    return read_as(cpu, ACTOR_TOOL, address, buffer, size, NULL);
}

u32 cpu_peek32(tw_cpu *cpu, tw_address address) {
    u32 word = 0;
    cpu_peek(cpu, address, &word, sizeof word);
    return word;
}

u32 kernel_size(const tw_cpu *cpu) {
    return is_ee(cpu) ? 512 * KIB : cpu->id == CPU_MAIN ? 64 * KIB : 0;
}

bool is_kernel_memory(tw_cpu *cpu, const struct ram *ram, u32 offset) {
    return offset < kernel_size(cpu) && ram == cpu->core->ops->locate(cpu->core, 0x80000000).ram;
}

void cpu_drop_code(tw_cpu *cpu, tw_address address, u32 size) {
    struct piece piece;
    EACH_PIECE(piece, done, cpu, address, size)
        if (piece.at.ram && piece.at.ram->guards[piece.at.offset >> RAM_PAGE_BITS] & GUARD_CODE)
            ram_drop_code(piece.at.ram, piece.at.offset, piece.size);
}

void workbench_drop_all_code(struct workbench *bench) {
    const struct host *host = bench->host;
    for (unsigned i = 0; i < host->ram_count; i++) ram_drop_code(host->rams[i], 0, host->rams[i]->size);
    EACH_CPU(cpu, bench)
        if (cpu->object_memory) ram_drop_code(&cpu->object_memory->ram, 0, cpu->object_memory->used);
}

bool cpu_address_of(tw_cpu *cpu, const struct ram *ram, u32 offset, tw_address *address) {
    static const tw_address bases[] = {0x00000000, 0x80000000, 0x70000000, 0x1f800000, 0xbfc00000};
    bool is_ps1 = cpu->bench->console->kind == CONSOLE_PS1;
    for (size_t i = is_ps1 ? 1 : 0; i < COUNT_OF(bases); i++) {
        *address = bases[i] + offset;
        struct ram_location at = cpu->core->ops->locate(cpu->core, *address);
        if (at.ram == ram && at.offset == offset) return true;
    }
    return false;
}

bool tw_read(tw_cpu *cpu, tw_address address, void *buffer, size_t size, tw_error *error) {
    native_note_read(cpu, address);
    return read_as(cpu, current_actor(cpu), address, buffer, size, error) &&
           (!cpu->native || !*cpu->native->fault || fail(error, "%s", cpu->native->fault));
}

bool tw_write(tw_cpu *cpu, tw_address address, const void *data, size_t size, tw_error *error) {
    if (!check_range(cpu, address, size, error)) return false;
    if (!native_may_change(cpu, error)) return false;
    native_note_write(cpu, address);
    if (size) workbench_note_change(cpu->bench, (struct change){CHANGE_MEMORY, cpu, address, data, size});
    struct piece piece;
    EACH_PIECE(piece, done, cpu, address, size)
        memmove(ram_write(piece.at.ram, piece.at.offset, piece.size, current_actor(cpu)),
                (const u8 *)data + done, piece.size);
    return true;
}

bool guest_fill(tw_cpu *cpu, tw_address address, u8 value, u32 size, tw_error *error) {
    if (!check_range(cpu, address, size, error)) return false;
    workbench_note_change(cpu->bench, (struct change){CHANGE_OTHER});
    struct piece piece;
    EACH_PIECE(piece, done, cpu, address, size)
        memset(ram_write(piece.at.ram, piece.at.offset, piece.size, current_actor(cpu)), value, piece.size);
    return true;
}

const void *tw_view(tw_cpu *cpu, tw_address address, size_t size, tw_error *error) {
    if (!check_range(cpu, address, MAX(size, 1), error)) return NULL;
    struct ram_location start = cpu_locate(cpu, address);
    struct piece piece;
    EACH_PIECE(piece, done, cpu, address, size) {
        if (piece.at.ram == start.ram && piece.at.offset == start.offset + done) continue;
        fail(error, "the memory at 0x%08x is not in one piece", address);
        return NULL;
    }
    return ram_read(start.ram, start.offset, (u32)size, current_actor(cpu));
}

static bool access_device(tw_cpu *cpu, tw_address address, size_t size, bool is_write, quadword *value) {
    struct core *core = cpu->core;
    struct device_access access = {address & PHYSICAL_MASK, (u32)size, is_write, *value};
    bool is_aligned = size && (size & (size - 1)) == 0 && address % size == 0;
    if (cpu->is_vector_unit) return false;
    if (!is_aligned || size > (is_ee(cpu) ? 16 : 4) || access.address < FIRST_DEVICE) return false;
    if (workbench_is_comparing(cpu->bench) && !cpu->is_cut_off) return false; /* it could not be undone */
    if (core->probe.intercept_device && core->probe.intercept_device(core->probe.context, &access)) {
        *value = access.value;
        return true;
    }
    workbench_note_change(cpu->bench, (struct change){CHANGE_OTHER});
    if (is_write) return core->bus.write(core->bus.context, access.address, access.size, value);
    if (!core->bus.read(core->bus.context, access.address, access.size, &access.value)) return false;
    if (core->probe.read_device) core->probe.read_device(core->probe.context, &access);
    *value = access.value;
    return true;
}

static void fail_access(tw_cpu *cpu, const char *verb, tw_address address, size_t size) {
    char reason[96];
    snprintf(reason, sizeof reason, "it %s %zu bytes at 0x%08x, where there is no memory", verb, size,
             address);
    tw_native_fail(cpu, reason);
}

void tw_load(tw_cpu *cpu, tw_address address, void *buffer, size_t size) {
    native_count_access(cpu);
    if (tw_read(cpu, address, buffer, size, NULL)) return;
    quadword value = {0};
    memset(buffer, 0, size);
    if (access_device(cpu, address, size, false, &value)) memcpy(buffer, &value, size);
    else fail_access(cpu, "read", address, size);
}

void tw_store(tw_cpu *cpu, tw_address address, const void *data, size_t size) {
    native_count_access(cpu);
    if (tw_write(cpu, address, data, size, NULL)) return;
    quadword value = {0};
    memcpy(&value, data, MIN(size, sizeof value));
    if (!access_device(cpu, address, size, true, &value)) fail_access(cpu, "wrote", address, size);
}

#define DEFINE_LOAD_AND_STORE(width) \
    uint##width##_t tw_load##width(tw_cpu *cpu, tw_address address) { \
        uint##width##_t value; \
        tw_load(cpu, address, &value, sizeof value); \
        return value; \
    } \
    void tw_store##width(tw_cpu *cpu, tw_address address, uint##width##_t value) { \
        tw_store(cpu, address, &value, sizeof value); \
    }
DEFINE_LOAD_AND_STORE(8)
DEFINE_LOAD_AND_STORE(16)
DEFINE_LOAD_AND_STORE(32)
