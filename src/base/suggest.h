/* Picks, from names offered one by one, the few nearest to one that was not found. */
#pragma once

#include "src/base/error.h"

enum { SUGGESTION_COUNT = 3 };

struct suggestions {
    const char *wanted;
    const char *names[SUGGESTION_COUNT];
    unsigned distances[SUGGESTION_COUNT];
};

/* `name` must outlive the suggestions. */
void suggest(struct suggestions *suggestions, const char *name);
/* Fails with "unknown WHAT 'wanted'; did you mean a, b or c?". */
bool fail_unknown(const struct suggestions *suggestions, const char *what, tw_error *error);
