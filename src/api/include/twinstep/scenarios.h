/* Tests written as INI files (docs/scenarios.md), and arguments written as text. */
#pragma once

#include <twinstep/machine.h>

typedef enum tw_verdict {
    TW_PASSED,
    TW_UPDATED, /* it passes now that its expected files have been rewritten */
    TW_SKIPPED, /* its program is optional, and is not here */
    TW_FAILED,
    TW_INVALID, /* the scenario, or a file that it names, cannot be used */
} tw_verdict;

typedef struct tw_scenario_outcome {
    tw_verdict verdict;
    uint64_t frames;
    char message[8192]; /* why, unless it passed; it may have several lines */
} tw_scenario_outcome;

/* A failure leaves pictures and the actual traces in `failure_folder`, unless that is NULL.
 * `update` rewrites the expected files that differ, unless the scenario fails in some other way. */
TW_API tw_verdict tw_run_scenario(const char *path, const char *failure_folder, bool update,
                                  tw_scenario_outcome *outcome);

/* An argument for `tw_call`:
 *
 *     42  -1  0x1f  42L  q:0123abcd       integers of 32, 64 and 128 bits
 *     1.5  2f  f:3f800000                 floats, the last by its bits
 *     player  light.pos                   the address of a name
 *     str:TEXT  hex:00ff  buf:SIZE        a pointer to text, to bytes or to zeros, from `tw_alloc`
 *     {1, 2.5, player, {0, 0}}            a pointer to 32-bit words
 *
 * `size`, which may be NULL, is how many bytes such a pointer points at, or 0. */
TW_API bool tw_parse_value(tw_cpu *cpu, const char *text, tw_value *value, uint32_t *size, tw_error *error);
