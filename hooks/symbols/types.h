/* Names for the inside of things, from a program's DWARF 1 types. */
#pragma once

#include "hooks/symbols/table.h"

struct debug_types;

/* The innermost member or element at some address. */
struct field {
    tw_name name; /* "light.pos.y" */
    bool is_float;
};

/* Keeps a copy of a `.debug` section, which is first read when it is first needed. */
bool types_set(tw_cpu *cpu, const u8 *bytes, u32 size, tw_error *error);
void types_free(struct debug_types *types);

/* These give false where the types do not say. */
bool types_field_of_variable(tw_cpu *cpu, const struct symbol *variable, tw_address address,
                             struct field *field);
/* What lies `offset` bytes past a function's pointer argument: "this->colour.x", "direction[1]". */
bool types_field_of_argument(tw_cpu *cpu, const struct symbol *function, unsigned argument, u32 offset,
                             struct field *field);

/* `path` is like ".pos.y" or "[3].x". */
bool types_member_of_variable(tw_cpu *cpu, const struct symbol *variable, const char *path, u32 *offset,
                              u32 *size, tw_error *error);
