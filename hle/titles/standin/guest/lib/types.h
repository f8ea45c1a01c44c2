/* What every guest file needs: fixed-size types, symbol naming and layout checks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char s8;
typedef short s16;
typedef int s32;

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))

/* Gives a function its linker name, and keeps every call of it a real call that a hook can see. */
#define SYMBOL(name) __asm__(name) __attribute__((noipa))
#define DATA_SYMBOL(name) __asm__(name)

#define AT_OFFSET(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define HAS_SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
