/* Reads and writes guest memory, and tells the guards of the pages touched. */
#include "src/base/ram.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Nothing may be touched this close to a memory, so that an overrun, which a sanitizer cannot see in a
 * mapping, faults at once. It is a huge page long, to keep their alignment. */
enum { FENCE_SIZE = 2 * MIB };

static void unmap(u8 *bytes, size_t size) {
    munmap(bytes - FENCE_SIZE, size + 2 * FENCE_SIZE);
}

static u8 *reserve(size_t size) {
    u8 *fence = mmap(NULL, size + 2 * FENCE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return fence == MAP_FAILED ? NULL : fence + FENCE_SIZE;
}

static bool make_usable(u8 *bytes, u32 size) {
    return mprotect(bytes, size, PROT_READ | PROT_WRITE) == 0;
}

/* Mapped, so that pages the guest never touches cost neither memory nor start-up time. */
static u8 *map(u32 size) {
    u8 *bytes = reserve(size);
    if (!bytes || make_usable(bytes, size)) return bytes;
    unmap(bytes, size);
    return NULL;
}

bool ram_init(struct ram *ram, const char *name, u32 size, tw_error *error) {
    *ram = (struct ram){.name = name, .bytes = map(size), .size = size};
    ram->guards = calloc(ram_page_count(ram), 1);
    if (ram->bytes && ram->guards) return true;
    ram_free(ram);
    return fail_memory(error);
}

void ram_move_apart(struct ram *low, struct ram *high, u32 distance) {
    u8 *span = reserve((size_t)distance + high->size);
    if (!span) return;
    if (!make_usable(span, low->size) || !make_usable(span + distance, high->size))
        return unmap(span, (size_t)distance + high->size);
    munmap(span + low->size + FENCE_SIZE, distance - low->size - 2 * FENCE_SIZE);
    unmap(low->bytes, low->size);
    unmap(high->bytes, high->size);
    low->bytes = span;
    high->bytes = span + distance;
}

void ram_free(struct ram *ram) {
    if (ram->bytes) unmap(ram->bytes, ram->size);
    free(ram->guards);
    *ram = (struct ram){0};
}

/* The guards that any page of the range had, before those in `cleared` were taken off. */
ALWAYS_INLINE unsigned pass_guards(struct ram *ram, u32 offset, u32 size, unsigned cleared) {
    unsigned guards = 0;
    for (u32 page = offset >> RAM_PAGE_BITS; page <= (offset + size - 1) >> RAM_PAGE_BITS; page++) {
        guards |= ram->guards[page];
        if (cleared) ram->guards[page] &= (u8)~cleared;
    }
    return guards;
}

static void tell(const struct ram_observer *observer, struct ram_access access) {
    if (access.actor != ACTOR_TOOL && observer->accessed) observer->accessed(observer->context, &access);
}

const u8 *ram_read(struct ram *ram, u32 offset, u32 size, enum actor actor) {
    if (!range_fits(offset, size, ram->size)) return NULL;
    if (size && (ram->observe_all || pass_guards(ram, offset, size, 0) & GUARD_WATCH_READ))
        tell(&ram->observer, (struct ram_access){ram, offset, size, false, actor});
    return ram->bytes + offset;
}

u8 *ram_write(struct ram *ram, u32 offset, u32 size, enum actor actor) {
    if (!range_fits(offset, size, ram->size)) return NULL;
    if (size == 0) return ram->bytes + offset;
    unsigned guards = pass_guards(ram, offset, size, GUARD_UNCHANGED);
    struct ram_access access = {ram, offset, size, true, actor};
    if (ram->observe_all || guards & GUARD_WATCH_WRITE) tell(&ram->observer, access);
    if (guards & GUARD_TRACK_WRITE) tell(&ram->tracker, access);
    if (guards & GUARD_MAP_WRITE) ram->mapper.accessed(ram->mapper.context, &access);
    if (guards & GUARD_FENCE) tell(&ram->fence, access);
    if (guards & GUARD_CODE) ram_drop_code(ram, offset, size);
    return ram->bytes + offset;
}

u8 *ram_write_by_dma(struct ram *ram, u32 offset, u32 size, const char *channel) {
    ram->dma_channel = channel;
    u8 *bytes = ram_write(ram, offset, size, ACTOR_DMA);
    ram->dma_channel = NULL;
    return bytes;
}

void ram_guard(struct ram *ram, u32 page, enum page_guard guard) {
    if ((ram->guards[page] & guard) == guard) return;
    ram->guards[page] |= (u8)guard;
    if (ram->owner.page_guarded) ram->owner.page_guarded(ram->owner.context, ram, page);
}

void ram_unguard(struct ram *ram, u32 page, enum page_guard guard) {
    ram->guards[page] &= (u8)~guard;
}

void ram_track_writes(struct ram *ram, struct ram_observer tracker) {
    ram->tracker = tracker;
    for (u32 page = 0; page < ram_page_count(ram); page++)
        (tracker.accessed ? ram_guard : ram_unguard)(ram, page, GUARD_TRACK_WRITE);
}

void ram_drop_code(struct ram *ram, u32 offset, u32 size) {
    if (ram->owner.drop_code) ram->owner.drop_code(ram->owner.context, ram, offset, size);
}
