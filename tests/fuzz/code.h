/* Turns an input into guest code that does something with the machine. */
#pragma once

#include "cpu/mips/core.h"
#include "tests/fuzz/fuzz.h"

enum special { OP_ADDU = 0x21, OP_JALR = 0x09, OP_SYSCALL = 0x0c, OP_BREAK = 0x0d };
enum opcode { OP_ADDIU = 0x09, OP_ORI = 0x0d, OP_LUI = 0x0f, OP_LW = 0x23, OP_SW = 0x2b };
enum { NOISE_SIZE = 512, STEP_LIMIT = 256, NOP = 0 };

typedef ARRAY(u32) code;

void emit(code *program, u32 word);
void emit_immediate(code *program, enum opcode opcode, unsigned source, unsigned target, u32 value);
void emit_constant(code *program, unsigned reg, u32 value);
void emit_move(code *program, unsigned to, unsigned from);
void emit_access(code *program, enum opcode opcode, u32 address, u32 value);

/* An input is read as steps: a word that says what to do, and then the words to do it with. */
size_t step_count(size_t size, size_t words);
/* Raw words are seldom pointers or small numbers, so the two bits of `shape` may make them one. */
u32 shape_value(u32 word, u32 shape);

/* A call's step. The low half of its first word chooses the function, and the high half shapes the
 * arguments, which may also be a path or an earlier call's result. */
enum { CALL_WORDS = 5 };
void emit_arguments(code *program, const u8 *step);
void emit_keep_result(code *program, size_t step_number);

/* File names for either console, by any number. `place_paths` puts them where arguments point. */
const char *guest_path(u32 number);
void place_paths(tw_cpu *cpu);

/* Opens the program as `open_guest` does, and frees its code. */
tw_machine *open_code(enum guest_kind kind, code *program, const u8 *data, size_t size);
/* Runs a frame, and closes the machine. Showing the picture and explaining the stop take longer than all the
 * rest, so they are done for one size of input in 64. */
void run_frame(tw_machine *machine, size_t input_size);
/* An endless microprogram takes seconds to fill a frame. This lets only the same rare sizes do so. */
void cut_frame_short(tw_machine *machine, size_t input_size);

void seed_noise(corpus *seeds);
