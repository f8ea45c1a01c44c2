/* Seeded random programs, drawn from the instruction tables. Each function returns the entry point. */
#pragma once

#include "tests/unit/mips/board.h"

/* It returns, reaches every kind of memory and the board's device, and never reads a clock. */
u32 put_random_program(struct board *board, u64 seed);
/* A short loop that never ends, and reads the device's first word on every turn. Its registers often settle.
 */
u32 put_random_loop(struct board *board, u64 seed);
