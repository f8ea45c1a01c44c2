/* Which addresses a program holds, and which of its calls go to one that it computes. */
#pragma once

#include "hooks/discovery/discovery.h"

/* A way from one function to another: a function's argument or result, or a variable. 0 is none. */
typedef u64 route;

struct pointer_call {
    tw_address site;
    bool is_computed; /* its target is a sum or the like, and so may be any function */
    route route;      /* by which its target came */
};

struct pointer_calls {
    ARRAY(struct pointer_call) all;
    struct map sums;      /* the routes by which some function sends a sum of two registers */
    bool stores_computed; /* a function's address plus something is kept where any of the calls may find it */
};

/* Whether a word of RAM holds the address, or a LUI and an ADDIU or ORI soon after it make it. */
bool is_address_taken(tw_cpu *cpu, tw_address address);
/* Adds those in the first `size` bytes of a function. */
void pointer_calls_add(struct pointer_calls *calls, tw_cpu *cpu, tw_address function, u32 size);
/* Once every function has been added. */
bool pointer_call_may_be_computed(const struct pointer_calls *calls, const struct pointer_call *call);
void pointer_calls_free(struct pointer_calls *calls);
