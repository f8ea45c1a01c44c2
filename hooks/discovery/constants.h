/* Follows constants through registers in address order, ignoring branches. That is how compilers build the
 * addresses of globals and jump tables. */
#pragma once

#include "cpu/mips/analysis/disassemble.h"

struct constants {
    u32 known, indexed; /* a bit for each register; an indexed one is its value plus something unknown */
    u32 values[32];
    u32 gp; /* what gp always holds, or 0 */
};

bool adds_two_registers(u32 word);
/* `registers` has a bit for each. Forget them all to begin. */
void constants_forget(struct constants *constants, u32 registers);
void constants_follow(struct constants *constants, u32 word, const struct instruction_facts *facts);
