/* Seeded random programs that always return, drawn from the instruction tables. */
#pragma once

#include "tests/unit/mips/board.h"

struct program {
    u32 start, end; /* of its main body, which crosses a page boundary */
};

/* It reaches every kind of memory and the board's device, and never reads a clock. */
struct program put_random_program(struct board *board, u64 seed);
