/* The little of the C library that the game uses. */
#pragma once

#include "lib/types.h"

void *memset(void *to, int byte, size_t size);
void *memcpy(void *to, const void *from, size_t size);
size_t strlen(const char *text);
int strcmp(const char *a, const char *b);
char *strcpy(char *to, const char *from);

/* Rounds to nearest, which the FPU's own square root does not. */
float sqrtf(float value) SYMBOL("sqrtf");

/* A generator for scenery and textures, which leaves the game's `fieldrand` sequence alone. */
static inline u32 random_below(u32 *state, u32 limit) {
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) * limit >> 16;
}
