/* A guest CPU: its registers and the memory it sees. */
#pragma once

#include <twinstep/error.h>

typedef struct tw_machine tw_machine;
typedef struct tw_cpu tw_cpu;

/* A guest virtual address. */
typedef uint32_t tw_address;

typedef union tw_quad {
    uint64_t u64[2];
    uint32_t u32[4];
    uint8_t u8[16];
} tw_quad;

/* A guest float, as its bits. It is a struct so that host arithmetic cannot touch it by accident. */
typedef struct tw_float {
    uint32_t bits;
} tw_float;

/* The general registers are 0 to 31. */
enum tw_register {
    TW_V0 = 2,
    TW_V1 = 3,
    TW_A0 = 4,
    TW_T0 = 8,
    TW_S0 = 16,
    TW_GP = 28,
    TW_SP = 29,
    TW_FP = 30,
    TW_RA = 31,
    TW_PC = 32,
    TW_HI = 33,
    TW_LO = 34,
    TW_F0 = 64,
    TW_COP0 = 96,
    TW_COP2_DATA = 128,    /* VU0's VF registers, or the GTE's data registers */
    TW_COP2_CONTROL = 160, /* VU0's VI and control registers, or the GTE's control registers */
    TW_REGISTER_COUNT = 192,
};

TW_API tw_machine *tw_cpu_machine(tw_cpu *cpu);
/* "ee", "iop" or "ps1". */
TW_API const char *tw_cpu_name(tw_cpu *cpu);
TW_API uint64_t tw_cpu_cycles(tw_cpu *cpu);
TW_API uint64_t tw_cpu_instructions(tw_cpu *cpu);

/* The number of "a0", "$sp", "pc", "f12", "vf1" and so on, or -1. */
TW_API int tw_register_number(const char *name);
TW_API uint32_t tw_register(tw_cpu *cpu, int number);
/* Sign-extends on the EE. */
TW_API void tw_set_register(tw_cpu *cpu, int number, uint32_t value);
TW_API void tw_register_quad(tw_cpu *cpu, int number, tw_quad *value);
TW_API void tw_set_register_quad(tw_cpu *cpu, int number, const tw_quad *value);

/* RAM, ROM and scratchpad; never a device. Watchpoints see accesses made inside a replacement or a hook. */
TW_API bool tw_read(tw_cpu *cpu, tw_address address, void *buffer, size_t size, tw_error *error);
TW_API bool tw_write(tw_cpu *cpu, tw_address address, const void *data, size_t size, tw_error *error);
/* The memory itself, to be read only, for as long as the machine is open. */
TW_API const void *tw_view(tw_cpu *cpu, tw_address address, size_t size, tw_error *error);

/* Accesses as guest code makes them, for replacements: they reach devices too, and a bad address
 * ends the replacement as it would crash the original. Elsewhere a bad address reads zero. */
TW_API void tw_load(tw_cpu *cpu, tw_address address, void *buffer, size_t size);
TW_API void tw_store(tw_cpu *cpu, tw_address address, const void *data, size_t size);
TW_API uint8_t tw_load8(tw_cpu *cpu, tw_address address);
TW_API uint16_t tw_load16(tw_cpu *cpu, tw_address address);
TW_API uint32_t tw_load32(tw_cpu *cpu, tw_address address);
TW_API void tw_store8(tw_cpu *cpu, tw_address address, uint8_t value);
TW_API void tw_store16(tw_cpu *cpu, tw_address address, uint16_t value);
TW_API void tw_store32(tw_cpu *cpu, tw_address address, uint32_t value);

/* A pointer to a guest `type`: an address whose layout the compiler knows. It is never dereferenced,
 * but `&light->colour` is the member's guest address and TW_GET(cpu, light->colour) is its value. */
#define TW_POINTER(type, address) ((type *)(uintptr_t)(address))
#define TW_ADDRESS(pointer) ((tw_address)(uintptr_t)(pointer))
/* The members of a union written with this sit at the offsets given, whatever is unknown between them. */
#define TW_AT(offset, declaration) \
    __extension__ struct { \
        uint8_t tw_before_##offset[offset]; \
        declaration; \
    }
#define TW_GET(cpu, member) TW_GET_(cpu, member, TW_JOIN_(tw_got_, __COUNTER__))
#define TW_JOIN_(a, b) TW_PASTE_(a, b)
#define TW_PASTE_(a, b) a##b
#define TW_GET_(cpu, member, value) \
    __extension__({ \
        __typeof__(member) value; \
        tw_load(cpu, TW_ADDRESS(&(member)), &value, sizeof value); \
        value; \
    })
/* The `type` that a member holding an address points to. */
#define TW_FOLLOW(cpu, type, member) TW_POINTER(type, TW_GET(cpu, member))
#define TW_SET(cpu, member, ...) \
    __extension__({ \
        __typeof__(member) tw_set_ = __VA_ARGS__; \
        tw_store(cpu, TW_ADDRESS(&(member)), &tw_set_, sizeof tw_set_); \
    })
