/* VU0 as the R5900's COP2.
 *
 * Each call that takes `now`, the cycle at which the instruction issues, first catches VU0 up, and
 * returns the cycles for which the R5900 stalls: on a result, the divider or a running microprogram.
 * Under TIMING_FAST that is always 0. Waiting for a program that never ends halts the machine. */
#pragma once

#include "cpu/vu/vu.h"

enum { VU_MACRO_RESERVED = 0 };

/* For a COP2 word with bit 25 set: an opcode below 256 to keep beside the word, or VU_MACRO_RESERVED. */
unsigned vu_macro_decode(u32 word);
bool vu_macro_starts_program(unsigned opcode);
u32 vu_macro_execute(struct vu *vu, unsigned opcode, u32 word, u64 now);
/* The same, but VU_MACRO_REFUSED, with nothing done, if a microprogram is running or would start. */
#define VU_MACRO_REFUSED UINT32_MAX
u32 vu_macro_try(struct vu *vu, unsigned opcode, u32 word, u64 now);
/* Likewise the stall of `vu_macro_read_vector`. */
u32 vu_macro_try_waiting(struct vu *vu, unsigned index, u64 now);
/* Writes "vmulax.xyzw ACC, vf1, vf2x". False if the word is reserved. */
bool vu_macro_disassemble(u32 word, char *text, size_t capacity);

/* QMFC2 and SQC2; QMTC2 and LQC2. `interlock` is bit 0 of a move, and false for a load or store. */
u32 vu_macro_read_vector(struct vu *vu, unsigned index, bool interlock, u64 now, quadword *value);
u32 vu_macro_write_vector(struct vu *vu, unsigned index, bool interlock, u64 now, const quadword *value);
/* CFC2, whose result the R5900 sign-extends, and CTC2. */
u32 vu_macro_read_control(struct vu *vu, unsigned index, bool interlock, u64 now, u32 *value);
u32 vu_macro_write_control(struct vu *vu, unsigned index, bool interlock, u64 now, u32 value);
/* Resets VU0 or VU1, as a CTC2 of that one bit to FBRST does. */
void vu_macro_reset(struct vu *vu, unsigned unit, u64 now);
/* What BC2T and BC2F test: whether VU1 is running. */
bool vu_macro_condition(struct vu *vu, u64 now);
