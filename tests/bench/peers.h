/* Other emulators, running the workload's own binary. */
#pragma once

#include <twinstep.h>

#include "tests/bench/bench.h"

struct unicorn;

/* With a copy of the program that `cpu` has loaded. */
struct unicorn *unicorn_open(tw_cpu *cpu);
void unicorn_close(struct unicorn *unicorn);
u32 unicorn_call(struct unicorn *unicorn, u32 function, u32 first, u32 second);

bool qemu_can_run(const char *path);
/* Starts qemu-mipsel on the ELF, and returns what `workload(rounds)` gives. */
u32 qemu_run_workload(const char *path, u32 rounds);
