/* The C++ names of CodeWarrior and GCC 2, which both descend from cfront's. */
#pragma once

#include "src/base/types.h"

enum { DEMANGLED_CAPACITY = 512, PARAMETER_LIMIT = 32 };

struct demangled {
    char readable[DEMANGLED_CAPACITY]; /* "ccAnm::SetAnm(ccAnmChunk *, unsigned int)" */
    size_t qualified_length;           /* of "ccAnm::SetAnm" */
    size_t short_start;                /* of "SetAnm" */
    /* For each parameter, `this` included: 'f' for a float, 's' for a constant string, else 'i'. A static
     * member function is spelt like any other, and so is given a `this` too. */
    char kinds[PARAMETER_LIMIT + 2];
};

/* False for a name that is not mangled. */
bool demangle(const char *name, struct demangled *result);
