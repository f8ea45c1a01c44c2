/* PS-X EXE, the PS1's executable: a 2 KiB header and one block to load. */
#pragma once

#include "src/base/error.h"

enum { PSX_EXE_HEADER_SIZE = 0x800 };

struct psx_exe {
    u32 entry, gp;
    u32 address, size;
    const u8 *bytes; /* `size` of them, in the caller's buffer */
    u32 bss_address, bss_size;
    u32 stack; /* base plus offset, or 0 to keep the caller's */
};

/* `name` is for messages. */
bool psx_exe_parse(struct psx_exe *exe, const char *name, const u8 *bytes, size_t size, struct error *error);
