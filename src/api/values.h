/* Values written as text. */
#pragma once

#include <twinstep.h>

#include "src/base/error.h"

/* Like strsep with ",", but passes over commas inside braces and parentheses, and trims. */
char *next_list_item(char **list);
/* A whole string such as "1.5", "-2e3" or "2f", as the bits of the nearest float. */
bool parse_float(const char *text, u32 *bits);
/* Fails unless `digits` is exactly that many bytes. It may decode in place. */
bool decode_hex(const char *digits, void *bytes, size_t size);

struct assignment {
    char text[1024];
    const char *name, *value;
};

/* Cuts "NAME=VALUE" at its last "=". `form` is for the message. */
bool split_assignment(struct assignment *assignment, const char *text, const char *form, tw_error *error);
/* Both take "NAME=MODE". */
bool split_mode(struct assignment *assignment, const char *text, tw_mode *mode, tw_error *error);
bool assign_mode(tw_machine *machine, const char *text, tw_error *error);
