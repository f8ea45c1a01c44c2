/* The game's allocator. Blocks are aligned to 16 bytes and never cleared. */
#pragma once

#include "lib/types.h"

/* Starts an empty heap. */
void heap_reset(void);

void *operator_new(u32 size) SYMBOL("__nw__FUi");
/* Accepts null. */
void operator_delete(void *memory) SYMBOL("__dl__FPv");

#define NEW(type) ((type *)operator_new(sizeof(type)))

/* Empties a slot that holds an object with no destructor. */
#define DELETE(slot) \
    do { \
        if (slot) operator_delete(slot); \
        (slot) = NULL; \
    } while (0)

/* Likewise with a destructor, whose second argument asks it to free the object too. */
#define DESTROY(slot, destructor) \
    do { \
        if (slot) destructor(slot, 1); \
        (slot) = NULL; \
    } while (0)
