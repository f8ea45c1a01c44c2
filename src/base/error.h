/* The one way a failure travels: a function returns false or NULL and fills in a `struct error`. */
#pragma once

#include "src/base/types.h"

enum error_kind {
    ERROR_NONE,
    ERROR_INPUT,  /* a bad argument or a bad file */
    ERROR_SYSTEM, /* the host refused: memory, disk, permissions */
    ERROR_GUEST,  /* the guest crashed, never returned or needed something missing */
};

struct error {
    enum error_kind kind;
    char message[1024];
};

/* All of these return false, so that `return fail(...)` reads well. `error` may be NULL. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_guest(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_memory(struct error *error);
/* Appends the text of errno. */
bool fail_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "context: " before the message that a callee left. */
bool fail_within(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
