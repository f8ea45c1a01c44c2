/* The one way a failure travels: a function returns false or NULL and fills in a `struct error`. */
#pragma once

#include <twinstep/error.h>

#include "src/base/types.h"

#define error_kind tw_error_kind
#define ERROR_NONE TW_ERROR_NONE
#define ERROR_INPUT TW_ERROR_INPUT
#define ERROR_SYSTEM TW_ERROR_SYSTEM
#define ERROR_GUEST TW_ERROR_GUEST

/* All of these return false, so that `return fail(...)` reads well. `error` may be NULL. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_guest(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_memory(struct error *error);
/* Appends the text of errno. */
bool fail_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "context: " before the message that a callee left. */
bool fail_within(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
