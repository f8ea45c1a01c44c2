/* Import tables, which the IOP's loader binds by library name and ordinal. */
#pragma once

#define IMPORT(name, ordinal) \
    ".type " #name ", @function\n" \
    ".size " #name ", 8\n" #name ": .word 0x03e00008, 0x24000000 + " #ordinal "\n"

/* `stubs` is a run of IMPORTs. */
#define IMPORTS(library, version, stubs) \
    __asm__(".pushsection .text\n.balign 4\n.word 0x41e00000, 0, " #version "\n" \
            "1: .ascii \"" #library "\"\n.org 1b + 8\n" stubs ".word 0, 0\n.popsection")
