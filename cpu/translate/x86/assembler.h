/* An x86-64 assembler for the translators. Zydis encodes the instructions, and this adds labels, constants
 * and sections that keep rare paths out of the way of common ones.
 *
 *     X86(ADD, r32(RAX), memory(4, RBX, 16));     add eax, dword [rbx + 16]
 *
 * The macro needs the assembler in a variable called `as`. Nothing fails until `assembler_finish`. */
#pragma once

#include <Zydis/Mnemonic.h>
#include <Zydis/Register.h>

#include "cpu/translate/x86/code_memory.h"
#include "src/base/host.h"

/* In the order of their encodings. */
enum host_register { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

enum operand_kind {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_IMMEDIATE,
    /* These are distances from the instruction's end, where they must be: no immediate may follow. */
    OPERAND_LABEL,
    OPERAND_CODE,
    OPERAND_DATA,
};

/* Hashed and compared as bytes, so it has no padding. */
struct operand {
    u16 kind;        /* enum operand_kind */
    u16 base, index; /* ZydisRegister */
    u8 size, scale;  /* in bytes */
    s64 value;       /* a displacement, an immediate, a label or an address */
};

enum { OPERAND_CAPACITY = 4 };

struct assembler;

/* Whether code is to be translated under these settings, on this processor. */
bool assembler_is_wanted(const struct settings *settings);
/* NULL if there is no memory. */
struct assembler *assembler_create(size_t data_size, size_t code_size);
void assembler_destroy(struct assembler *as);
/* Forgets all code and data. None of it may be running. */
void assembler_clear(struct assembler *as);
void assembler_use_large_pages(struct assembler *as);
/* Whether another piece of code is sure to fit, with its data. */
bool assembler_has_room(const struct assembler *as);
/* Zeroed memory for `data`, for use while the assembler has room. It lasts until the next clear. */
void *assembler_allocate(struct assembler *as, size_t size);
/* Installs what has been assembled since the last call, and returns where it starts. NULL if it failed. */
const void *assembler_finish(struct assembler *as);

void assemble(struct assembler *as, ZydisMnemonic mnemonic, const struct operand operands[OPERAND_CAPACITY]);
#define ASSEMBLE(mnemonic, ...) assemble(as, mnemonic, (const struct operand[OPERAND_CAPACITY]){__VA_ARGS__})
#define X86(name, ...) ASSEMBLE(ZYDIS_MNEMONIC_##name, __VA_ARGS__)

/* A label is an operand for jumps. It may be used before it is placed. */
struct operand new_label(struct assembler *as);
void place_label(struct assembler *as, struct operand label);
/* Where a label was placed, after `assembler_finish` and until another label is made. */
const void *label_address(const struct assembler *as, struct operand label);

/* Goes to the section for rare paths, and returns a label for the start of one. They do not nest. */
struct operand begin_rare_path(struct assembler *as);
/* The same for a path that runs now and then. These are packed together, so that they share cache lines. */
struct operand begin_side_path(struct assembler *as);
/* Goes back to the common path, from either kind. */
void end_rare_path(struct assembler *as);

/* A constant in memory, of 16 bytes. */
struct operand constant(struct assembler *as, quadword value);

static inline struct operand splat(struct assembler *as, u32 value) {
    return constant(as, (quadword){.u32 = {value, value, value, value}});
}

static inline struct operand named_register(unsigned name) {
    return (struct operand){OPERAND_REGISTER, (u16)name};
}

static inline struct operand r64(enum host_register number) {
    return named_register(ZYDIS_REGISTER_RAX + number);
}

static inline struct operand r32(enum host_register number) {
    return named_register(ZYDIS_REGISTER_EAX + number);
}

static inline struct operand r16(enum host_register number) {
    return named_register(ZYDIS_REGISTER_AX + number);
}

static inline struct operand r8(enum host_register number) {
    return named_register(number < RSP ? ZYDIS_REGISTER_AL + number : ZYDIS_REGISTER_SPL + (number - RSP));
}

static inline struct operand xmm(unsigned number) {
    return named_register(ZYDIS_REGISTER_XMM0 + number);
}

static inline struct operand immediate(s64 value) {
    return (struct operand){OPERAND_IMMEDIATE, .value = value};
}

/* For a MOV to a 64-bit register. */
#define POINTER(address) immediate((s64)(uintptr_t)(address))

/* `size` bytes at base + offset. LEA takes a size of 8. */
static inline struct operand memory(unsigned size, enum host_register base, s64 offset) {
    return (struct operand){OPERAND_MEMORY, r64(base).base, .size = (u8)size, .value = offset};
}

/* Adds a register, times 1, 2, 4 or 8, to the address of a `memory` operand. */
static inline struct operand indexed(struct operand place, enum host_register index, unsigned scale) {
    place.index = r64(index).base;
    place.scale = (u8)scale;
    return place;
}

/* `size` bytes of a memory operand, from `offset` on. */
static inline struct operand part(struct operand place, s64 offset, unsigned size) {
    place.value += offset;
    place.size = (u8)size;
    return place;
}

/* Memory from `assembler_allocate`. */
static inline struct operand data(unsigned size, const void *address) {
    return (struct operand){OPERAND_DATA, .size = (u8)size, .value = (s64)(uintptr_t)address};
}

/* For LEA: the address of a label. */
static inline struct operand at_label(struct operand label) {
    return part(label, 0, sizeof(u64));
}

/* A jump's target in code that this assembler has finished. */
static inline struct operand finished_code(const void *address) {
    return (struct operand){OPERAND_CODE, .value = (s64)(uintptr_t)address};
}

/* A member of the struct that `base` points at. */
#define MEMBER(base, type, member) memory(sizeof(((type *)0)->member), base, (s64)offsetof(type, member))
