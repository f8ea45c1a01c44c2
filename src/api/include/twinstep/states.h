/* Keeping a machine's state, or one call's. Hooks, replacements and symbols are not part of either. */
#pragma once

#include <twinstep/machine.h>

/* XXH3-64 of all guest state. */
TW_API uint64_t tw_state_hash(tw_machine *machine);

/* A state in memory, for the machine that made it. Snapshots share the pages that have not changed. */
typedef struct tw_snapshot tw_snapshot;

/* A native function's own stack cannot be saved, so while one is waiting for a guest callee, these first
 * run on until it has returned. None of them works inside a replacement or a guest call. */
TW_API tw_snapshot *tw_take_snapshot(tw_machine *machine, tw_error *error);
TW_API bool tw_restore(tw_machine *machine, const tw_snapshot *snapshot, tw_error *error);
/* Before or after the machine is closed. */
TW_API void tw_snapshot_free(tw_snapshot *snapshot);

TW_API bool tw_save_state(tw_machine *machine, const char *path, tw_error *error);
/* A damaged state, or one of another program, leaves the machine as it was. From a PCSX2 .p2s state it
 * takes the memories alone: enough to call and compare functions, but not to run on. */
TW_API bool tw_load_state(tw_machine *machine, const char *path, tw_error *error);

/* Saves compared calls as FOLDER/NAME-CALL.twcall: up to `limit` for each function, or 100 if that is 0.
 * A capture holds only the code and data that the call read. A NULL folder stops capturing. */
TW_API bool tw_capture_calls(tw_machine *machine, const char *folder, bool mismatches_only, unsigned limit,
                             tw_error *error);
/* Fails if a capture could not be written. */
TW_API bool tw_capture_status(tw_machine *machine, uint64_t *written, tw_error *error);
/* For a machine opened from a capture, the name of the function that was called; otherwise NULL. */
TW_API const char *tw_captured_function(tw_machine *machine);
/* Compares the captured call again, with the replacement that now has that name. */
TW_API bool tw_replay(tw_machine *machine, bool *matched, tw_error *error);
