/* Values written as text. */
#pragma once

#include "src/base/error.h"

/* Like strsep with ",", but passes over commas inside braces and parentheses, and trims. */
char *next_list_item(char **list);
/* A whole string such as "1.5", "-2e3" or "2f", as the bits of the nearest float. */
bool parse_float(const char *text, u32 *bits);
