/* Bulk guest memory. Every access by anyone either passes through `ram_read` or `ram_write`, or is
 * to a page that is known to be unguarded, so decoded code, snapshots and watchpoints miss nothing. */
#pragma once

#include "src/base/error.h"

enum { RAM_PAGE_BITS = 12, RAM_PAGE_SIZE = 1 << RAM_PAGE_BITS };

/* Reasons why a page may not be reached through a bare pointer. */
enum page_guard {
    GUARD_CODE = 1,      /* holds decoded instructions */
    GUARD_UNCHANGED = 2, /* still equals its last snapshot; the first write clears this */
    GUARD_WATCH_WRITE = 4,
    GUARD_WATCH_READ = 8,
    GUARD_TRACK_WRITE = 16, /* the tracker hears of every write */
    GUARD_FENCE = 32,       /* holds bytes that nothing should write */
    GUARD_MAP_WRITE = 64,   /* the mapper hears of every write, even a tool's */
    GUARDS_EVERY_WRITE = GUARD_WATCH_WRITE | GUARD_TRACK_WRITE | GUARD_FENCE | GUARD_MAP_WRITE,
    GUARDS_WRITE = GUARD_CODE | GUARD_UNCHANGED | GUARDS_EVERY_WRITE,
    GUARDS_READ = GUARD_WATCH_READ,
};

enum actor {
    ACTOR_CPU,
    ACTOR_DMA,    /* and any other device */
    ACTOR_KERNEL, /* a native kernel or service */
    ACTOR_NATIVE, /* a replacement or a hook */
    ACTOR_TOOL,   /* a debugger, a loader, a restore: never observed */
    ACTOR_VU,     /* a microprogram, in its unit's own memory */
};

struct ram;

/* The CPU that executes from a memory and keeps pointers to its pages. */
struct ram_owner {
    void *context;
    /* Bytes in a GUARD_CODE page are about to change, or must be decoded afresh. */
    void (*drop_code)(void *context, struct ram *ram, u32 offset, u32 size);
    /* A page gained a guard: forget any pointer that the guard forbids. */
    void (*page_guarded)(void *context, struct ram *ram, u32 page);
};

struct ram_access {
    struct ram *ram;
    u32 offset, size;
    bool is_write;
    enum actor actor;
};

/* Told before the access happens. It only takes notes: it never runs or changes the machine. */
struct ram_observer {
    void *context;
    void (*accessed)(void *context, const struct ram_access *access);
};

struct ram {
    const char *name;
    u8 *bytes; /* page aligned */
    u32 size;
    u8 *guards;       /* enum page_guard, for each page */
    bool observe_all; /* the observer sees every page, watched or not */
    struct ram_owner owner;
    struct ram_observer observer, tracker, mapper;
    struct ram_observer fence; /* told of every write to a GUARD_FENCE page */
    const char *dma_channel;   /* during `ram_write_by_dma` */
};

/* Zeroed. `size` is a whole number of pages. */
bool ram_init(struct ram *ram, const char *name, u32 size, tw_error *error);
/* Puts two new memories, which nothing points into yet, as far apart in the host as they are in the guest. If
 * the host has no room for that, they stay where they are. */
void ram_move_apart(struct ram *low, struct ram *high, u32 distance);
void ram_free(struct ram *ram);

static inline u32 ram_page_count(const struct ram *ram) {
    return ram->size >> RAM_PAGE_BITS;
}

/* Announces an access, and returns where to make it, or NULL if any of it is out of range. */
const u8 *ram_read(struct ram *ram, u32 offset, u32 size, enum actor actor);
u8 *ram_write(struct ram *ram, u32 offset, u32 size, enum actor actor);
/* `channel` is a constant, by which a watchpoint names the writer. */
u8 *ram_write_by_dma(struct ram *ram, u32 offset, u32 size, const char *channel);

void ram_guard(struct ram *ram, u32 page, enum page_guard guard);
void ram_unguard(struct ram *ram, u32 page, enum page_guard guard);
/* Has `tracker` hear of every write, beside any watchpoint. All zeros stops that. */
void ram_track_writes(struct ram *ram, struct ram_observer tracker);
/* Has the owner decode these bytes again, as when a breakpoint is set on them. */
void ram_drop_code(struct ram *ram, u32 offset, u32 size);
