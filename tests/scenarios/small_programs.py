"""Programs of a few lines, and what compare makes of replacements for their function `f`."""

from pathlib import Path

import pytest
from mips_builds import ADDRESSES, compile_for

BOTH = pytest.mark.parametrize("console", ["ee", "ps1"])

MACROS = """
    .set noreorder
    .macro call name; jal \\name; nop; .endm
    .macro ret; nop; jr $ra; nop; .endm
    .macro spin count; li $24, \\count; 9: addiu $24, -1; bnez $24, 9b; nop; .endm
    .macro kernel number; li $3, \\number; syscall; .endm
    .macro store value, address; li $9, \\value; sw $9, \\address; .endm
    .data; .balign 64; .globl g; .type g, @object; .size g, 64; g: .space 64
    .text
"""
START = {"ee": "li $sp, 0x1f00000", "ps1": "li $sp, 0x801fff00; li $8, 0x40000000; mtc0 $8, $12"}
BLANK_FLAGS = {"ee": (0x1000F000, 4, 4), "ps1": (0x1F801070, 0xFFFFFFFE, 1)}  # where, what clears it, its bit


def link(console, files, flags="-G0"):
    for name, text in files.items():
        Path(name).write_text(text + "\n")
    layout = f"-Wl,-N,-e,_start,-Ttext-segment={ADDRESSES[console]},--no-warn-rwx-segments,--build-id=none"
    return compile_for(console, f"{flags} -w -Wa,-W -static {layout}", list(files), "game.elf")


def assembly(console, main, **functions):
    functions["_start"] = f"{START[console]}; {main}; 7: b 7b; nop"
    return MACROS + "\n".join(
        f".globl {name}; .type {name}, @function; {name}: {body}; .size {name}, . - {name}"
        for name, body in functions.items()
    )


def assemble(console, main, **functions):
    return link(console, {"game.s": assembly(console, main, **functions)})


def nothing(_):
    pass


def verdict(tw, program, native, frames=3):
    """The first mismatch's message, or "". The run must not be disturbed."""
    with tw.Machine(program) as machine, tw.Machine(program) as plain:
        function = machine.replace("f", native, "compare")
        machine.run(frames)
        plain.run(frames)
        assert function.compared == function.calls > 0 and machine.state_hash == plain.state_hash
        return machine.mismatches[0].message if machine.mismatches else ""


def wait_for_blank(console):
    address, clear, flag = BLANK_FLAGS[console]
    return f"li $8, {address}; store {clear}, 0($8); 1: lw $9, 0($8); nop; andi $9, {flag}; beqz $9, 1b; nop"


def polling(read, times):
    """Reads until it gets a true answer, but at most that many times."""

    def native(cpu):
        any(read(cpu) for _ in range(times))

    return native
