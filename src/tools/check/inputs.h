/* The inputs of a call that mutation may change, and new values for them. */
#pragma once

#include "src/tools/check/arguments.h"

enum { INPUT_LIMIT = 128 };

struct input {
    enum { INPUT_REGISTER, INPUT_MEMORY } kind;
    u32 place; /* a register's number or an address */
    u32 size, value;
    bool is_pointer;
    struct argument_range range;
};

/* The argument registers come first, and then memory in the order in which the call reached it. */
struct input_list {
    struct input items[INPUT_LIMIT];
    u32 count, register_count;
};

typedef ARRAY(u32) constant_list;

/* From a comparison that has noted its reads. */
void inputs_find(struct comparison *comparison, const struct object_function *linked,
                 struct input_list *inputs);
/* Appends the numbers that the original or its replacement compares with or loads. */
void constants_find(const struct object_function *linked, constant_list *constants);
/* One of the inputs, with another value. */
struct input input_mutate(const struct input_list *inputs, const constant_list *constants, u64 *seed);
