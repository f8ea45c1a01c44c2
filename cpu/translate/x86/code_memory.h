/* The memory that translated code runs from. No page is ever writable and executable at once: code is
 * copied in while its pages cannot run, and is never patched. What does change, such as the links between
 * blocks, is data, which lies next to the code so that the code can address it by distance. */
#pragma once

#include "src/base/types.h"

/* All zeros is closed. Pages that are never used cost nothing. */
struct code_memory {
    u8 *data, *code;
    size_t data_size, code_size;
    size_t data_used, code_used;
};

bool code_memory_open(struct code_memory *memory, size_t data_size, size_t code_size);
void code_memory_close(struct code_memory *memory);
/* Forgets all code and data. None of it may be running. */
void code_memory_clear(struct code_memory *memory);

/* Zeroed and aligned to 8 bytes. NULL if there is no room. */
void *code_memory_allocate(struct code_memory *memory, size_t size);
/* Where the next code will be installed. */
const u8 *code_memory_next(const struct code_memory *memory);
/* False if there is no room, or the system forbids making code. */
bool code_memory_install(struct code_memory *memory, const u8 *bytes, size_t size);
