/* Which code can read what a function leaves in a register, worked out from the program's instructions. */
#pragma once

#include "cpu/mips/analysis/disassemble.h"
#include "cpu/mips/analysis/uses.h"
#include "hooks/analysis/pointers.h"

enum { KNOWN_INSTRUCTION_BITS = 12 };

struct known_instruction {
    u32 word;
    u16 used_words;                 /* a bit for each word of the sets in `uses` that is not empty */
    struct instruction_facts facts; /* as at address 0, so its `target` means nothing */
    struct register_uses uses;
    u32 late_writes; /* those of `facts.writes` that an R3000's next instruction does not see yet */
};

struct readers {
    tw_cpu *cpu;
    struct register_set registers; /* all that the CPU has */
    struct known_instruction instructions[1 << KNOWN_INSTRUCTION_BITS];
    struct map answers;
    struct map left_alone; /* from a function's address and a register to whether it never writes that */
    struct map calls;      /* from a function's address to the calls and jumps that lead there */
    struct pointer_calls pointer_calls;
    bool has_calls;
    ARRAY(tw_address) late_readers; /* the functions that read a register which outlasts calls */
    u64 loaded_overlays;            /* a hash of those that were loaded when the calls were listed */
};

/* A value that is looked for: some lanes of a register, but not its lowest `skipped_bytes`. */
struct held_value {
    u8 reg, lanes, skipped_bytes;
};

struct reading {
    tw_address reader; /* an instruction that reads it on some path, or 0 */
    bool escapes;      /* it can reach a caller that is not known */
    bool is_passed;    /* in an argument register, to the kernel or to code that was not followed */
};

/* Its memory holds zeros. */
void readers_init(struct readers *readers, tw_cpu *cpu);
void readers_free(struct readers *readers);

void readers_learn(const struct readers *readers, u32 word, struct known_instruction *known);

/* The answer lasts until the next call. */
static inline const struct known_instruction *readers_decode(struct readers *readers, u32 word) {
    struct known_instruction *known =
        &readers->instructions[word * 0x9e3779b1u >> (32 - KNOWN_INSTRUCTION_BITS)];
    if (known->word != word) readers_learn(readers, word, known);
    return known;
}

static inline bool is_result_register(unsigned reg) {
    return reg == REG_V0 || reg == REG_V1 || reg == REG_F0;
}

/* Compiled code leaves these alone, so they can hold a value for any length of time. */
static inline bool outlasts_calls(unsigned reg) {
    return is_cop2_register(reg) || reg == REG_SA || reg == REG_K0 || reg == REG_K1;
}

bool instruction_reads(const struct register_uses *uses, struct held_value value);
/* Whether the function that holds `address`, or one that it calls, may read the value from there on. */
bool is_read_nearby(struct readers *readers, tw_address address, struct held_value value);
/* Whether it cannot, and it passes the value to no code that cannot be seen. */
bool is_surely_unread(struct readers *readers, tw_address address, struct held_value value);
/* Like `is_read_nearby`, from a return address, and on through the callers of the function that holds it. A
 * call is taken to need only COP2's registers, and to keep only the temporaries that it never writes. */
struct reading reading_after(struct readers *readers, tw_address return_address, struct held_value value);
/* The same for every call of a function. */
struct reading reading_by_callers(struct readers *readers, tw_address function, struct held_value value);
/* The calls and jumps that lead to a function. None are given if it may be called through a pointer too. */
const tw_address *calls_of(struct readers *readers, tw_address function, size_t *count);
/* Whether nothing is seen to call a function, but a call through a pointer, which may have been computed, can
 * read the value. */
bool may_reach_unseen_caller(struct readers *readers, tw_address function, struct held_value value);
/* Whether a call whose target the program is seen to compute can read the value. */
bool may_reach_computed_call(struct readers *readers, struct held_value value);
/* Whether any function of the program may read a register that outlasts calls as it finds it. A microprogram
 * may read any, so starting one counts only if asked. */
bool is_input_of_any_function(struct readers *readers, unsigned reg, bool counts_microprograms);
/* Whether a function, or one that it calls, can store outside its stack or enter the kernel. */
bool function_has_effects(struct readers *readers, tw_address function);
