/* Reads the entries of a DWARF 1 `.debug` section, as CodeWarrior and GCC 2 wrote it. */
#pragma once

#include "src/base/types.h"

enum dwarf_tag {
    DWARF_PADDING = 0x00,
    DWARF_ARRAY = 0x01,
    DWARF_CLASS = 0x02,
    DWARF_PARAMETER = 0x05,
    DWARF_GLOBAL_FUNCTION = 0x06,
    DWARF_GLOBAL_VARIABLE = 0x07,
    DWARF_LOCAL_VARIABLE = 0x0c,
    DWARF_MEMBER = 0x0d,
    DWARF_STRUCTURE = 0x13,
    DWARF_FUNCTION = 0x14,
    DWARF_TYPEDEF = 0x16,
    DWARF_UNION = 0x17,
    DWARF_INHERITANCE = 0x1c,
};

struct dwarf {
    const u8 *bytes;
    u32 size;
};

struct dwarf_type {
    unsigned pointers; /* levels of pointer or reference in front of it */
    u16 fundamental;   /* 0 when it has an entry */
    u32 entry;
};

enum { DWARF_FLOAT = 0x0e, DWARF_DIMENSION_LIMIT = 4 };

struct dwarf_entry {
    u32 offset;
    u32 next;    /* its first child, if it has any */
    u32 sibling; /* never before `next` */
    enum dwarf_tag tag;
    const char *name;       /* never NULL */
    struct dwarf_type type; /* of an array, its element's */
    u32 size;
    bool has_location;
    u32 location; /* a member's offset, or a variable's or function's address */
    u32 dimensions[DWARF_DIMENSION_LIMIT];
    unsigned dimension_count;
};

/* False at the end of the section, or where it is damaged. */
bool dwarf_read(const struct dwarf *dwarf, u32 offset, struct dwarf_entry *entry);
u32 dwarf_fundamental_size(u16 fundamental);
