/* The one way a failure travels: a function returns false or NULL and fills in a `tw_error`. */
#pragma once

#include <twinstep/error.h>

#include "src/base/types.h"

/* All of these return false, so that `return fail(...)` reads well. `error` may be NULL. */
bool fail(tw_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_guest(tw_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_memory(tw_error *error);
/* Appends the text of errno. */
bool fail_errno(tw_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "context: " before the message that a callee left. */
bool fail_within(tw_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
