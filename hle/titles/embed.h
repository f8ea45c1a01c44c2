/* Puts a file in the library as `const char name[]`, with a NUL after it at `name_end`. */
#pragma once

#define EMBED(name, path) \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" path "\"\n" #name \
            "_end:\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden"))), \
        name##_end[] __attribute__((visibility("hidden")))
