/* The PS1's geometry coprocessor. It keeps no time: the CPU stalls by `gte_command_cycles`. */
#pragma once

#include "src/base/state.h"

/* Data registers are 0 to 31 and control registers 32 to 63. */
enum { GTE_CONTROL = 32, GTE_REGISTER_COUNT = 64 };

/* All zeros is the state at reset. */
struct gte {
    u32 registers[GTE_REGISTER_COUNT]; /* each already extended as a read gives it */
};

/* A read has no side effects. A write may have: it pushes a FIFO, or unpacks a colour. */
u32 gte_read(const struct gte *gte, unsigned reg);
void gte_write(struct gte *gte, unsigned reg, u32 value);

/* `word` is the COP2 instruction. False, with nothing changed, for a number that no command has. */
bool gte_execute(struct gte *gte, u32 word);
/* From issue until a result may be read or another command issued. */
unsigned gte_command_cycles(u32 word);
/* In lower case, or NULL. */
const char *gte_command_name(u32 word);
const char *gte_register_name(unsigned reg);

void gte_state(struct gte *gte, struct state *state);
