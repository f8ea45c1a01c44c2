/* Compares a function on changed copies of calls that the game makes, to reach branches that play did not. */
#pragma once

#include "src/tools/check/inputs.h"

/* One function's mutations. All zeros but `seed` and `remaining` is a fresh one. */
struct mutator {
    u64 seed;
    u64 remaining, compared;
    constant_list constants;
    u8 *coverage; /* as a function's own, with what mutations have reached too */

    /* Of the difference, if one was found. */
    u64 call;
    tw_address replacement_pc;
    byte_array details;
};

/* With the CPU at the function's entry, where it is left. It compares the call as it is, for any caller, and
 * then spends half of the remaining mutations. */
void mutate_call(struct mutator *mutator, const struct object_function *linked);
/* How many of the original's branches were taken in play or by a mutation. */
u32 mutator_branches(const struct mutator *mutator, const tw_function *function);
void mutator_free(struct mutator *mutator);
