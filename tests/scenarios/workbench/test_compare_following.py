"""What becomes of a difference after the return: where it is copied to, and whether that matters."""

from pathlib import Path

import pytest
from mips_builds import needs_compiler
from small_programs import BOTH, assemble, nothing, verdict

pytestmark = needs_compiler
LEAVES_JUNK = "li $2, 5; sw $0, g + 60; ret"


def judge(tw, console, then, **functions):
    program = assemble(console, f"li $16, 1; call f; {then}; li $2, 0", f=LEAVES_JUNK, **functions)
    return verdict(tw, program, nothing, frames=1)


@BOTH
@pytest.mark.parametrize(
    "then, matters",
    [
        ("bnez $16, 1f; addiu $8, $2, 1; sw $8, g; 1: li $8, 0", False),
        ("beqz $16, 1f; addiu $8, $2, 1; sw $8, g; 1: li $8, 0", True),
        ("li $9, -256; and $2, $9; ori $2, 3; sb $2, g", False),
        ("li $9, -256; and $2, $9; ori $2, 3; sh $2, g", True),
        ("sll $8, $2, 16; srl $8, 8; sb $8, g; li $8, 0", False),
        ("sll $8, $2, 16; srl $8, 9; sb $8, g; li $8, 0", True),
        ("sltu $8, $0, $2; beqz $8, 1f; nop; 1: li $8, 0", True),
        ("andi $8, $2, 4; addu $8, $sp; lw $0, 0($8); li $8, 0", True),
        ("move $17, $2; li $2, 0; spin 30000; sw $17, g", True),
        ("sw $2, 4($sp); li $2, 0; spin 30000; lw $8, 4($sp); nop; sw $8, g", True),
        ("lwl $2, 1($sp); nop; sh $2, g", True),
        ("lwl $2, 1($sp); nop; srl $2, 16; sh $2, g", False),
        ("lwr $2, 1($sp); lwl $2, 4($sp); nop; sw $2, g", False),
        ("sb $2, 7($sp); lw $8, 4($sp); sw $0, 4($sp); sh $8, g; li $8, 0", False),
        ("sb $2, 7($sp); lb $8, 7($sp); sw $0, 4($sp); srl $8, 16; sb $8, g; li $8, 0", True),
    ],
)
def test_a_read_counts_once_it_leads_somewhere(tw, console, then, matters):
    found = judge(tw, console, then)
    assert "then the game read it" in found if matters else found == ""


@pytest.mark.parametrize(
    "then, matters",
    [
        ("movn $2, $16, $16; sw $2, g", False),
        ("movz $2, $16, $16; sw $2, g", True),
        ("li $8, 0; movz $8, $2, $16; sw $8, g", False),
        ("li $8, 0; movn $8, $2, $16; sw $8, g", True),
        ("li $8, 0; movn $8, $16, $2; sw $8, g", True),
        ("move $4, $2; kernel 100; li $4, 0", True),
    ],
)
def test_conditional_moves_and_kernel_calls(tw, then, matters):
    assert bool(judge(tw, "ee", then)) == matters


def test_the_delay_slot_of_a_lone_lwl_sees_the_whole_old_value(tw):
    assert "then the game read it" in judge(tw, "ps1", "lwl $2, 1($sp); srl $8, $2, 16; sh $8, g; li $8, 0")


@pytest.mark.parametrize("number, matters", [(0x55, True), (0x10, False)])
def test_a_syscall_reads_its_fourth_argument_unless_old_libraries_omit_it(tw, number, matters):
    main = f"li $4, 2; la $5, f; li $6, 0; call f; kernel {number}; li $7, 0"
    program = assemble("ee", main, f="li $7, 5; sw $0, g; ret")
    assert bool(verdict(tw, program, nothing, frames=1)) == matters


@BOTH
@pytest.mark.parametrize(
    "then, can_read", [("nop", True), ("li $8, 0; lwr $2, 1($sp)", False), ("lwr $2, 2($sp)", True)]
)
def test_with_no_caller_only_a_pair_of_partial_loads_overwrites_a_register(tw, console, then, can_read):
    main = f"call f; lwl $2, 4($sp); {then}; nop; sw $2, g"
    with tw.Machine(assemble(console, main, f=LEAVES_JUNK)) as machine:
        function = machine.replace("f", lambda cpu: cpu.mem.write("g+60", bytes(4)))
        assert function.compare_randomly("", cases=1).failed == can_read


@BOTH
def test_two_calls_do_not_mask_each_others_differences(tw, console):
    main = "call f; move $10, $2; call f; and $8, $10, $2; sw $8, g; li $10, 0; li $2, 0"
    program = assemble(console, main, f="li $2, 0; ret")
    assert "used what it made" in verdict(tw, program, lambda cpu: setattr(cpu.regs, "v0", 1), frames=1)


@pytest.mark.parametrize("register, matters", [("$5", True), ("$6", False)])
def test_a_kernel_routine_reads_its_own_arguments(tw, register, matters):
    main = "la $4, g; la $5, g; call f; call strcmp; li $5, 0; li $6, 0"
    program = assemble(
        "ps1", main, f=f"la {register}, g + 8; ret", strcmp="li $10, 0xa0; jr $10; li $9, 0x17"
    )
    assert bool(verdict(tw, program, nothing, frames=1)) == matters


@pytest.mark.parametrize("second, can_read", [("movz", False), ("movn", True)])
def test_with_no_caller_two_opposite_moves_overwrite_a_register(tw, second, can_read):
    main = f"call f; movn $2, $17, $16; {second} $2, $18, $16; sw $2, g"
    with tw.Machine(assemble("ee", main, f=LEAVES_JUNK)) as machine:
        function = machine.replace("f", lambda cpu: cpu.mem.write("g+60", bytes(4)))
        assert function.compare_randomly("", cases=1).failed == can_read


@BOTH
@pytest.mark.parametrize(
    "original, then, result, matters",
    [
        (LEAVES_JUNK, "move $4, $2; call other", 1, True),
        (LEAVES_JUNK, "move $5, $2; call other; li $5, 0", 1, False),
        ("li $4, 5; sw $0, g; ret", "call other", 1, True),
        (LEAVES_JUNK, "call other; sw $2, g", None, True),
        (LEAVES_JUNK, "call other; sw $2, g", 1, False),
    ],
)
def test_a_replacement_that_is_on_reads_and_overwrites_registers(
    tw, console, original, then, result, matters
):
    def other(cpu):
        cpu.mem.u32["g+8"] = cpu.args[0]
        return result

    program = assemble(console, f"call f; {then}; li $4, 0; li $2, 0", f=original, other="ret")
    with tw.Machine(program) as machine:
        function = machine.replace("f", nothing, "compare")
        machine.replace("other", other)
        machine.run(1)
        assert function.mismatches == matters


@pytest.mark.parametrize("then, matters", [("", False), ("pcpyud $8, $16, $16; sw $8, g", True)])
def test_a_callee_may_save_and_restore_the_upper_half_of_a_register(tw, then, matters):
    callee = "addiu $sp, -16; sq $16, 0($sp); li $16, 7; lq $16, 0($sp); addiu $sp, 16; ret"
    main = f"li $16, 1; call f; call callee; call callee; {then}"
    program = assemble("ee", main, f="pcpyld $16, $16, $16; sw $0, g; ret", callee=callee)
    assert ("register s0" in verdict(tw, program, nothing, frames=1)) == matters


@pytest.mark.parametrize(
    "last, matters",
    [
        ("pcpyld $8, $9, $9; kernel 100", False),
        ("pcpyud $8, $0, $9; pcpyld $8, $8, $8", False),
        ("pexew $8, $9", True),
    ],
)
def test_newlibs_memset_uses_only_the_low_half_of_its_pattern(tw, last, matters):
    main = f"li $16, 1; call f; li $8, 7; pcpyh $9, $8; {last}; sq $8, g"
    program = assemble("ee", main, f="pcpyld $8, $16, $16; sw $0, g; ret")
    assert ("register t0 from byte 8" in verdict(tw, program, nothing, frames=1)) == matters


@BOTH
@pytest.mark.parametrize("byte, matters", [(0, False), (1, True), (4, True), (5, False), (7, False)])
def test_an_unaligned_load_reads_only_its_own_bytes(tw, console, byte, matters):
    main = "call f; la $8, g; lwl $9, 4($8); lwr $9, 1($8); sw $0, 0($8); sw $0, 4($8)"
    program = assemble(console, main, f=f"li $8, 1; sb $8, g + {byte}; ret")
    assert bool(verdict(tw, program, nothing, frames=1)) == matters


@BOTH
def test_code_that_reads_a_register_only_late_is_not_forgiven_in_advance(tw, console):
    """After the first returns to a place, its code decides whether a register is followed at all."""
    main = """li $16, 9; 1: call f; addiu $16, -1; bnez $16, 2f; nop; la $9, reader; jalr $9; nop
        2: li $4, 0; bnez $16, 1b; nop"""
    program = assemble(console, main, f="li $4, 5; sw $4, g; ret", reader="sw $4, g + 4; ret")
    assert "call 9 differs" in verdict(tw, program, lambda cpu: cpu.mem.write("g", b"\5\0\0\0"), frames=1)


# Pointers into a frame that has gone

KEEPS_A_LOCAL = (
    "addiu $sp, -256; store 5, 16($sp); store 6, 20($sp); addiu $10, $sp, 16; {}; addiu $sp, 256; ret"
)


def leaving(second, depth, in_memory):
    def native(cpu):
        local = cpu.alloc(depth) + 16
        cpu.mem.u32[local], cpu.mem.u32[local + 4] = 5, second
        if not in_memory:
            return local
        cpu.mem.u32["g"] = local

    return native


@BOTH
@pytest.mark.parametrize("in_memory", [False, True])
def test_what_is_read_through_a_pointer_to_a_dead_local_counts(tw, console, in_memory):
    original = KEEPS_A_LOCAL.format("sw $10, g" if in_memory else "move $2, $10")
    main = f"call f; {'lw $2, g;' * in_memory} call reader"
    reader = "addiu $sp, -64; sw $0, 20($sp); lw $8, 4($2); addiu $sp, 64; sw $8, g + 4; ret"
    program = assemble(console, main, f=original, reader=reader)
    for depth in 256, 512:
        assert verdict(tw, program, leaving(6, depth, in_memory), frames=1) == ""
        assert "left a pointer" in verdict(tw, program, leaving(7, depth, in_memory), frames=1)
    assert "left a pointer" in verdict(tw, program, leaving(6, 64, in_memory), frames=1)  # under the reader's
    with tw.Machine(program) as machine:
        for second in 6, 7:
            function = machine.replace("f", leaving(second, 512, in_memory))
            assert function.compare_randomly("", cases=1).failed == (second == 7)
    with tw.Machine(program) as machine:
        machine.replace("f", leaving(7, 512, in_memory), "compare")
        machine.capture("calls")
        machine.run(1)
    with tw.Machine(next(Path("calls").iterdir())) as capture:
        for second in 6, 7:
            capture.replace("f", leaving(second, 512, in_memory))
            assert capture.replay() == (second == 6)


@BOTH
def test_a_dead_local_that_nothing_reads_through_its_pointer_is_dead(tw, console):
    later = "addiu $sp, -256; lw $8, 20($sp); addiu $sp, 256; ret"
    program = assemble(
        console, "call f; lw $8, g; call later", f=KEEPS_A_LOCAL.format("sw $10, g"), later=later
    )
    assert verdict(tw, program, leaving(7, 512, True), frames=1) == ""


@BOTH
@pytest.mark.parametrize("in_memory", [False, True])
def test_a_dead_local_counts_even_if_a_later_frame_has_overwritten_it(tw, console, in_memory):
    original = KEEPS_A_LOCAL.format("sw $10, g" if in_memory else "move $2, $10")
    main = f"call f; call later; {'lw $2, g; nop;' * in_memory} lw $8, 4($2); nop; sw $8, g + 4"
    later = "addiu $sp, -256; sw $0, 20($sp); addiu $sp, 256; ret"
    program = assemble(console, main, f=original, later=later)
    assert verdict(tw, program, leaving(7, 256, in_memory), frames=1) == ""
    assert "left a pointer" in verdict(tw, program, leaving(6, 512, in_memory), frames=1)
