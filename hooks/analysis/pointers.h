/* Which addresses a program holds, and which of its calls go to one that it computes. */
#pragma once

#include "hooks/discovery/discovery.h"

struct pointer_calls {
    ARRAY(tw_address) all;
    ARRAY(tw_address) computed; /* those whose target is a sum or the like, and so may be any function */
    bool stores_computed;       /* it keeps such a sum in memory, where any of the calls may find it */
};

/* Whether a word of RAM holds the address, or a LUI and an ADDIU or ORI soon after it make it. */
bool is_address_taken(tw_cpu *cpu, tw_address address);
/* Adds those in the first `size` bytes of a function. */
void pointer_calls_add(struct pointer_calls *calls, tw_cpu *cpu, tw_address function, u32 size);
void pointer_calls_free(struct pointer_calls *calls);
