/* Takes and restores snapshots. */
#include "hooks/core/snapshot.h"

#include <xxhash.h>

#include "hooks/core/object_memory.h"

/* What each GUARD_UNCHANGED page still equals. Snapshots keep it alive, so that it identifies them. */
struct history {
    atomic_uint references;
    u64 last_serial;
    u64 base_serial; /* of the snapshot whose pages `base` has */
    tw_snapshot *base;
};

enum { RESTORE_PIECE = 256 };

static const u8 zero_page[RAM_PAGE_SIZE];

tw_snapshot *snapshot_create(const struct host *host) {
    size_t count = 0;
    for (unsigned i = 0; i < host->ram_count; i++) count += ram_page_count(host->rams[i]);
    tw_snapshot *snapshot = calloc(1, sizeof *snapshot + count * sizeof *snapshot->pages);
    if (snapshot) snapshot->page_count = count;
    return snapshot;
}

bool page_copy_create(const u8 *bytes, struct page_copy **copy) {
    *copy = NULL;
    if (memcmp(bytes, zero_page, RAM_PAGE_SIZE) == 0) return true;
    *copy = malloc(sizeof **copy);
    if (!*copy) return false;
    atomic_init(&(*copy)->references, 1);
    memcpy((*copy)->bytes, bytes, RAM_PAGE_SIZE);
    return true;
}

static struct page_copy *share(struct page_copy *copy) {
    if (copy) copy->references++;
    return copy;
}

static void replace_page(struct page_copy **slot, struct page_copy *copy) {
    if (*slot && --(*slot)->references == 0) free(*slot);
    *slot = copy;
}

void snapshot_free(tw_snapshot *snapshot) {
    if (!snapshot) return;
    for (size_t i = 0; i < snapshot->page_count; i++) replace_page(&snapshot->pages[i], NULL);
    if (snapshot->owner && --snapshot->owner->references == 0) free(snapshot->owner);
    array_free(&snapshot->devices);
    free(snapshot);
}

void history_free(struct history *history) {
    if (!history) return;
    snapshot_free(history->base);
    if (--history->references == 0) free(history);
}

static struct history *history_of(struct workbench *bench) {
    if (bench->history) return bench->history;
    struct history *history = calloc(1, sizeof *history);
    if (history && (history->base = snapshot_create(bench->host))) {
        history->references = 1;
        return bench->history = history;
    }
    free(history);
    return NULL;
}

/* A machine that had stopped for good is still stopped when it is restored. */
static void walk_halt(struct workbench *bench, struct state *state) {
    static const char *const reason_names[] = {[HALT_NONE] = "none",
                                               [HALT_EXITED] = "exited",
                                               [HALT_CRASHED] = "crashed",
                                               [HALT_MISSING] = "missing",
                                               [HALT_DEADLOCK] = "deadlock"};
    struct halt *halt = &bench->host->halt;
    STATE_ENUM(state, "reason", halt->reason, reason_names);
    if (!state_when(state, halt->reason != HALT_NONE)) return;
    bool is_of_iop = workbench_cpu_of(bench, halt->core)->id == CPU_IOP;
    STATE_FIELD(state, "is_of_iop", is_of_iop);
    STATE_FIELD(state, "exit_code", halt->exit_code);
    state_string(state, "message", halt->message, sizeof halt->message);
    halt->core = is_of_iop ? bench->cpus[CPU_IOP].core : NULL;
}

void workbench_state(struct workbench *bench, struct state *state) {
    bench->console->ops->state(bench->console, state);
    STATE_GROUP(state, "machine") {
        STATE_FIELD(state, "frames", bench->frames);
        STATE_GROUP(state, "halt") walk_halt(bench, state);
        STATE_ARRAY(state, "objects", id, CPU_COUNT) object_memory_state(&bench->cpus[id], state);
    }
}

static bool walk_devices(struct workbench *bench, struct state state) {
    workbench_state(bench, &state);
    STATE_FIELD(&state, "other_build", bench->other_build); /* a file has it as its program's hash */
    return state_finish(&state);
}

static bool copy_changed_pages(struct host *host, struct page_copy **base) {
    for (unsigned i = 0; i < host->ram_count; i++) {
        struct ram *ram = host->rams[i];
        for (u32 page = 0; page < ram_page_count(ram); page++, base++) {
            if (ram->guards[page] & GUARD_UNCHANGED) continue;
            struct page_copy *copy;
            if (!page_copy_create(ram->bytes + page * RAM_PAGE_SIZE, &copy)) return false;
            replace_page(base, copy);
            ram_guard(ram, page, GUARD_UNCHANGED);
        }
    }
    return true;
}

tw_snapshot *snapshot_take(struct workbench *bench, tw_error *error) {
    struct history *history = history_of(bench);
    tw_snapshot *snapshot = history ? snapshot_create(bench->host) : NULL;
    if (history) history->base_serial = 0;
    if (!snapshot || !walk_devices(bench, state_for_saving(&snapshot->devices, error)) ||
        !copy_changed_pages(bench->host, history->base->pages)) {
        snapshot_free(snapshot);
        fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < snapshot->page_count; i++) snapshot->pages[i] = share(history->base->pages[i]);
    snapshot->owner = history;
    history->references++;
    snapshot->serial = history->base_serial = ++history->last_serial;
    return snapshot;
}

/* In pieces, so that code that shares the page with data stays decoded. */
static void restore_page(struct ram *ram, u32 page, const struct page_copy *copy) {
    const u8 *wanted = copy ? copy->bytes : zero_page;
    for (u32 done = 0; done < RAM_PAGE_SIZE; done += RESTORE_PIECE) {
        u32 offset = page * RAM_PAGE_SIZE + done;
        if (memcmp(ram->bytes + offset, wanted + done, RESTORE_PIECE) != 0)
            memcpy(ram_write(ram, offset, RESTORE_PIECE, ACTOR_TOOL), wanted + done, RESTORE_PIECE);
    }
    ram_guard(ram, page, GUARD_UNCHANGED);
}

static bool are_eight_unchanged(const struct ram *ram, u32 page) {
    const u64 all = 0x0101010101010101ull * GUARD_UNCHANGED;
    return page + 8 <= ram_page_count(ram) && (load_u64(ram->guards + page) & all) == all;
}

static void restore_ram(struct ram *ram, struct page_copy **base, struct page_copy *const *wanted,
                        bool is_base) {
    for (u32 page = 0; page < ram_page_count(ram); page++) {
        while (is_base && are_eight_unchanged(ram, page)) page += 8;
        if (page == ram_page_count(ram) ||
            (ram->guards[page] & GUARD_UNCHANGED && base[page] == wanted[page]))
            continue;
        restore_page(ram, page, wanted[page]);
        replace_page(&base[page], share(wanted[page]));
    }
}

static bool put_back_memories(struct workbench *bench, const tw_snapshot *snapshot, tw_error *error) {
    struct history *history = history_of(bench);
    if (!history) return fail_memory(error);
    bool is_base = snapshot->serial && snapshot->serial == history->base_serial;
    size_t first = 0;
    for (unsigned i = 0; i < bench->host->ram_count; first += ram_page_count(bench->host->rams[i++]))
        restore_ram(bench->host->rams[i], history->base->pages + first, snapshot->pages + first, is_base);
    history->base_serial = snapshot->serial;
    return true;
}

bool snapshot_restore_memories(struct workbench *bench, const tw_snapshot *snapshot, tw_error *error) {
    if (!put_back_memories(bench, snapshot, error)) return false;
    workbench_forget_progress(bench);
    return true;
}

bool snapshot_put_back(struct workbench *bench, const tw_snapshot *snapshot) {
    return walk_devices(bench, state_for_loading(snapshot->devices.items, snapshot->devices.count, NULL)) &&
           put_back_memories(bench, snapshot, NULL);
}

bool snapshot_restore(struct workbench *bench, const tw_snapshot *snapshot, tw_error *error) {
    return walk_devices(bench, state_for_loading(snapshot->devices.items, snapshot->devices.count, error)) &&
           snapshot_restore_memories(bench, snapshot, error);
}

bool snapshot_is_of(const struct workbench *bench, const tw_snapshot *snapshot) {
    return snapshot->owner == bench->history;
}

u64 workbench_state_hash(struct workbench *bench) {
    byte_array devices = {0};
    walk_devices(bench, state_for_saving(&devices, NULL));
    u64 hash = XXH3_64bits(devices.items, devices.count);
    array_free(&devices);
    for (unsigned i = 0; i < bench->host->ram_count; i++)
        hash = XXH3_64bits_withSeed(bench->host->rams[i]->bytes, bench->host->rams[i]->size, hash);
    return hash;
}
