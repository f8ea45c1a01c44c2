/* COP2 instructions that follow one another, translated together as a vector unit's block is. */
#pragma once

#include "cpu/translate/x86/assembler.h"
#include "cpu/vu/macro.h"

enum { MACRO_SEQUENCE_LIMIT = 16 };

/* Hashed and compared as bytes. */
struct macro_step {
    u32 word;
    u16 opcode;
    u16 cycle; /* when it would issue with no stalls, counted from the first */
};

struct macro_translator;
struct macro_sequence;

/* It keeps all that it makes in the assembler's memory, and is gone when that is cleared. `model` is a spare
 * unit. NULL if it fails. */
struct macro_translator *macro_translator_create(struct assembler *as, struct vu *vu, struct vu *model);
/* Programs repeat a few sequences in many places, and those share one translation. No step may start a
 * microprogram. NULL if there is no room. */
struct macro_sequence *macro_sequence_for(struct macro_translator *translator, const struct macro_step *steps,
                                          unsigned count);
/* As `vu_macro_try` for each step, with the sum of their stalls. The host must be in TRUNCATING_MODE, and the
 * assembler between two pieces of code. */
u32 macro_sequence_try(struct macro_translator *translator, struct macro_sequence *sequence, u64 now);
