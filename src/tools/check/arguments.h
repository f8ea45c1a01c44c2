/* What any caller keeps to in a function's arguments, by debug information or else by the program's code. */
#pragma once

#include "hooks/compare/compare.h"
#include "hooks/objects/replacements.h"

struct argument_range {
    u8 width; /* in bits, or 0 for the whole register */
    bool is_signed;
};

/* Both take a comparison of the function that has run. */
struct argument_range argument_range(struct comparison *comparison, const struct object_function *linked,
                                     unsigned reg);
/* Whether a0 says where a structure is to be returned. */
bool returns_through_pointer(struct comparison *comparison, const struct object_function *linked);
