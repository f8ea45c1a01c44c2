/* docs/timing.md's CPU rows, written the plain way: one instruction at a time, with absolute times and
 * nothing worked out ahead. They share no timing code or figure with the cores. */
#pragma once

#include "tests/unit/mips/board.h"

/* An instruction that has run. */
struct executed {
    u32 address;
    struct decoded decoded;
    u32 first_operand; /* register rs beforehand */
    u32 data_address;
    bool is_taken;
};

u64 reference_r5900_cycles(const struct executed *trace, size_t count);
u64 reference_r3000_cycles(const struct executed *trace, size_t count);
