/* Errors. A function that can fail returns false or NULL, and fills in its last argument unless that
 * is NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TW_API __attribute__((visibility("default")))

typedef enum tw_error_kind {
    TW_ERROR_NONE,
    TW_ERROR_INPUT,  /* a bad argument or a bad file */
    TW_ERROR_SYSTEM, /* the host refused: memory, disk, permissions */
    TW_ERROR_GUEST,  /* the guest crashed, never returned or needed something missing */
} tw_error_kind;

typedef struct tw_error {
    tw_error_kind kind;
    char message[1024];
    int system_code; /* the errno of a TW_ERROR_SYSTEM, or 0 */
} tw_error;

/* Fills in a TW_ERROR_INPUT and returns false, for callbacks that report errors of their own. */
TW_API bool tw_fail(tw_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
