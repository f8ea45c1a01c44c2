/* What compare has to know of the kernels' functions: how many arguments each takes, and how it behaves. */
#pragma once

#include "hooks/compare/world/recording.h"

enum kernel_behaviour {
    KERNEL_ACTS,
    KERNEL_POLLS,    /* it only tells how things stand */
    KERNEL_TRIES,    /* it is a poll when it fails, as PollSema is */
    KERNEL_COMPUTES, /* it needs nothing but memory, as strlen does, so it runs like any other code */
    KERNEL_SENDS,    /* it takes a list of SIF transfers */
    KERNEL_NEVER_RETURNS,
};

enum { UNKNOWN_ARGUMENTS = -1, KERNEL_ARGUMENT_LIMIT = 5 };

/* Set in the `target` of a `syscall` instruction. Without it, the target is a hypercall's number. */
#define KERNEL_SYSCALL 0x80000000u

struct kernel_call {
    struct step step;
    enum kernel_behaviour behaviour;
    int argument_count;   /* in registers */
    tw_address resume;    /* where it returns to */
    bool may_end_in_junk; /* old libraries leave out its last argument */
};

/* With the CPU as the core's `intercept_exception` and `intercept_hypercall` find it. */
struct kernel_call kernel_syscall(tw_cpu *cpu);
struct kernel_call kernel_hypercall(tw_cpu *cpu, u32 number);
/* Whether a call that has given this result changed nothing. */
bool kernel_call_was_poll(tw_cpu *cpu, const struct kernel_call *call, u32 result);
/* "syscall 66", "kernel function B(0Bh)" or "thbase 24". */
tw_name kernel_call_name(tw_cpu *cpu, u32 target);
