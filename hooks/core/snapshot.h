/* A machine's whole state in memory. A page is copied only when it has changed since the last snapshot
 * or restore, and restoring rewrites only the pages that differ. */
#pragma once

#include "hooks/core/workbench.h"

typedef struct tw_snapshot tw_snapshot;

/* Shared between snapshots, and never changed. NULL stands for a page of zeros. */
struct page_copy {
    atomic_uint references;
    u8 bytes[RAM_PAGE_SIZE];
};

struct tw_snapshot {
    struct history *owner; /* NULL for one that was read from a file */
    u64 serial;
    byte_array devices; /* the state walk */
    size_t page_count;
    struct page_copy *pages[]; /* of each of the host's RAMs in turn */
};

/* With no devices, and pages of zeros. */
tw_snapshot *snapshot_create(const struct host *host);
/* A copy of a page, or NULL for one of zeros. False when memory runs out. */
bool page_copy_create(const u8 *bytes, struct page_copy **copy);
void snapshot_free(tw_snapshot *snapshot);

tw_snapshot *snapshot_take(struct workbench *bench, tw_error *error);
bool snapshot_restore(struct workbench *bench, const tw_snapshot *snapshot, tw_error *error);
/* The same after a run that no tool saw, so that they all go on waiting for what they were. */
bool snapshot_put_back(struct workbench *bench, const tw_snapshot *snapshot);
/* The second half of that, for when the devices have come from a file. */
bool snapshot_restore_memories(struct workbench *bench, const tw_snapshot *snapshot, tw_error *error);
bool snapshot_is_of(const struct workbench *bench, const tw_snapshot *snapshot);
/* All guest state but the host's RAMs. */
void workbench_state(struct workbench *bench, struct state *state);
u64 workbench_state_hash(struct workbench *bench);

void history_free(struct history *history);
