#include "src/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static void compose(struct error *error, enum error_kind kind, const char *cause, const char *format,
                    va_list arguments) {
    if (!error) return;
    char message[sizeof error->message];
    int length = vsnprintf(message, sizeof message, format, arguments);
    if (cause && length >= 0 && (size_t)length < sizeof message)
        snprintf(message + length, sizeof message - (size_t)length, ": %s", cause);
    memcpy(error->message, message, sizeof message);
    error->kind = kind;
}

#define COMPOSE(kind, cause) \
    va_list arguments; \
    va_start(arguments, format); \
    compose(error, kind, cause, format, arguments); \
    va_end(arguments)

bool fail(struct error *error, const char *format, ...) {
    COMPOSE(ERROR_INPUT, NULL);
    return false;
}

bool tw_fail(struct error *error, const char *format, ...) {
    COMPOSE(ERROR_INPUT, NULL);
    return false;
}

bool fail_guest(struct error *error, const char *format, ...) {
    COMPOSE(ERROR_GUEST, NULL);
    return false;
}

bool fail_errno(struct error *error, const char *format, ...) {
    COMPOSE(ERROR_SYSTEM, strerror(errno));
    return false;
}

bool fail_within(struct error *error, const char *format, ...) {
    if (!error) return false;
    COMPOSE(error->kind, error->message);
    return false;
}

bool fail_memory(struct error *error) {
    if (error) *error = (struct error){ERROR_SYSTEM, "out of memory"};
    return false;
}
