"""Differences that are hard to see, each beside a right replacement, in programs of a few lines."""

import json
from pathlib import Path

import pytest
from mips_builds import needs_compiler, object_from
from small_programs import (
    BLANK_FLAGS,
    BOTH,
    assemble,
    assembly,
    link,
    nothing,
    polling,
    verdict,
    wait_for_blank,
)

pytestmark = needs_compiler

# The world

COUNT_BLANKS = "li $4, 2; la $5, handler; li $6, 0; li $7, 0; kernel 16; li $4, 2; kernel 20; ei; call f"
HANDLER = "la $8, g; store 1, 0($8); li $2, 0; ret"


def test_a_few_reads_are_no_wait_on_memory(tw):
    program = assemble(
        "ee", COUNT_BLANKS, f="la $8, g; 1: lw $9, 0($8); beqz $9, 1b; nop; ret", handler=HANDLER
    )
    assert verdict(tw, program, polling(lambda cpu: cpu.mem.u32["g"], 10**6)) == ""
    assert "returned" in verdict(tw, program, polling(lambda cpu: cpu.mem.u32["g"], 50))


def test_an_original_that_only_happens_to_see_a_change_was_not_waiting(tw):
    reads = "la $8, g; li $10, 40; 1: lw $9, 0($8); spin 60000; addiu $10, -1; bnez $10, 1b; nop; ret"
    program = assemble("ee", COUNT_BLANKS, f=reads, handler=HANDLER)
    assert verdict(tw, program, polling(lambda cpu: cpu.mem.u32["g"], 40)) == ""


@BOTH
def test_a_few_reads_are_no_wait_on_a_device(tw, console):
    address, clear, flag = BLANK_FLAGS[console]

    def waiting(times):
        def native(cpu):
            cpu.store(address, clear)
            polling(lambda cpu: cpu.load(address) & flag, times)(cpu)

        return native

    program = assemble(console, "call f", f=wait_for_blank(console) + "; ret")
    assert verdict(tw, program, waiting(10**6)) == ""
    assert "returned" in verdict(tw, program, waiting(50))


TO_SCRATCHPAD = [(0x1000D420, 1), (0x1000D480, 0), (0x1000D400, 0x100)]


@pytest.mark.parametrize(
    "console, gate, hold, release, address_register, start",
    [
        ("ee", 0x1000E000, 0, 1, 0x1000D410, TO_SCRATCHPAD),
        ("ee", 0x1000F590, 0x10000, 0, 0x1000D410, TO_SCRATCHPAD),
        ("ee", 0x1000E020, 0x80000000, 0x82000000, 0x1000D410, TO_SCRATCHPAD),
        ("ps1", 0x1F8010F0, 0, 0x800, 0x1F8010A0, [(0x1F8010A4, 0x10001), (0x1F8010A8, 0x01000201)]),
    ],
)
def test_a_dma_that_is_held_back_sends_what_is_there_when_it_is_let_go(
    tw, console, gate, hold, release, address_register, start
):
    def stores(*pairs):
        return "".join(f"li $8, {address}; store {value}, 0($8);" for address, value in pairs)

    def sending(value):
        def native(cpu):
            for pair in (gate, hold), (address_register, cpu.address("g")), *start:
                cpu.store(*pair)
            cpu.mem.u32["g"] = value
            cpu.store(gate, release)
            cpu.mem.u32["g"] = 0

        return native

    original = f"""{stores((gate, hold))} la $11, g; li $8, {address_register}; sw $11, 0($8)
        {stores(*start)} store 5, 0($11); {stores((gate, release))} spin 500; sw $0, 0($11); ret"""
    program = assemble(console, "call f", f=original)
    assert verdict(tw, program, sending(5)) == ""
    assert "a DMA" in verdict(tw, program, sending(6))


# Registers


@BOTH
@pytest.mark.parametrize(
    "then, is_read",
    [
        ("lw $9, 16($sp); nop; sw $9, g", True),
        ("lw $9, 16($sp); nop; li $9, 0", False),
        ("spin 9000; addiu $8, $sp, 16; lw $8, 0($8); nop; sw $8, g", True),
        ("lw $9, 20($sp); nop; sw $9, g", False),
        ("sw $0, 16($sp); lw $9, 16($sp); nop; sw $9, g", False),
    ],
)
def test_an_argument_is_followed_into_a_callees_frame(tw, console, then, is_read):
    callee = f"addiu $sp, -16; sw $4, 16($sp); li $4, 0; {then}; addiu $sp, 16; ret"
    program = assemble(console, "call f; call callee; nop; lw $9, 0($sp)", f="li $4, 5; ret", callee=callee)
    found = verdict(tw, program, nothing)
    assert "register a0" in found if is_read else found == ""
    assert verdict(tw, program, lambda cpu: cpu.regs.set_quad("a0", 5)) == ""


@pytest.mark.parametrize("gap, is_read", [("", True), ("nop;", False)])
def test_a_load_overwrites_a_register_only_after_its_delay_slot(tw, gap, is_read):
    main = f"call f; la $8, g; lw $2, 0($8); {gap} sw $2, 4($8)"
    program = assemble("ps1", main, f="la $8, g; sw $0, 8($8); li $2, 5; ret")
    assert bool(verdict(tw, program, nothing)) == is_read
    with tw.Machine(program) as machine:
        function = machine.replace("f", lambda cpu: cpu.mem.write("g+8", bytes(4)))
        assert function.compare_randomly("", cases=1).failed == is_read


@pytest.mark.parametrize(
    "console, name, setter, reader",
    [
        ("ee", "sa", "mtsab $0, 1", "qfsrv $9, $9, $9"),
        ("ee", "k1", "li $27, 5", "sw $27, g"),
        ("ps1", "k1", "li $27, 5", "sw $27, g"),
    ],
)
def test_a_register_that_calls_leave_alone_may_be_read_much_later(tw, console, name, setter, reader):
    main = "call f; spin 30000; la $8, late; jalr $8; nop"
    read, reset = (
        assemble(console, main, f=f"{setter}; ret", late=f"{first} {reader}; ret")
        for first in ("", f"{setter};")
    )
    assert f"register {name}" in verdict(tw, read, nothing)
    assert verdict(tw, reset, nothing) == ""


def test_a_function_that_nothing_is_seen_to_call_may_have_a_result(tw):
    main = "la $8, f - 4; addiu $8, 4; jalr $8; nop; sw $2, 0($sp)"
    with tw.Machine(assemble("ee", main, f="la $8, g; sw $4, 0($8); li $2, 5; ret")) as machine:

        def store(cpu):
            cpu.mem.u32["g"] = cpu.args[0]

        assert not machine.replace("f", lambda cpu: store(cpu) or 5).compare_randomly("int", cases=2).failed
        assert machine.replace("f", store).compare_randomly("int", cases=2).failed


@BOTH
@pytest.mark.parametrize(
    "call, counts",
    [
        ("la $8, other; lw $9, g; nop; addu $8, $9; jalr $8", True),
        ("xor $8, $16, $17; sw $8, 8($sp); call other; lw $8, 8($sp); nop; jalr $8", True),
        ("la $8, other; addu $8, $16; sw $8, g + 4; call other; lw $8, g + 4; nop; jalr $8", True),
        ("lw $8, g; nop; jalr $8", False),
    ],
)
def test_a_call_to_a_computed_address_may_read_any_functions_result(tw, console, call, counts):
    uses_a_callees_value = "move $24, $31; call other; sw $2, g + 8; move $31, $24; ret"
    main = f"call f; li $2, 0; {call}; nop; sw $2, g"
    with tw.Machine(assemble(console, main, f=uses_a_callees_value, other="li $2, 5; ret")) as machine:

        def store(cpu):
            cpu.mem.u32["g+8"] = 5

        assert not machine.replace("f", lambda cpu: store(cpu) or 5).compare_randomly("", cases=1).failed
        assert machine.replace("f", store).compare_randomly("", cases=1).failed == counts


@pytest.mark.parametrize("makes, counts", [("addu", True), ("movn", False)])
@pytest.mark.parametrize(
    "main, other",
    [
        ("call other; jalr $2; nop; sw $2, g", "{} $2, $4, $5; ret"),
        ("{} $4, $4, $5; call other", "jalr $4; nop; sw $2, g; ret"),
        ("call other; lw $8, g + 4; jalr $8; nop; sw $2, g", "{} $8, $4, $5; sw $8, g + 4; ret"),
    ],
)
def test_an_address_may_be_computed_in_another_function(tw, main, other, makes, counts):
    main = f"call f; li $2, 0; {main.format(makes)}"
    with tw.Machine(
        assemble("ee", main, f="sw $0, g + 8; li $2, 5; ret", other=other.format(makes))
    ) as machine:
        function = machine.replace("f", lambda cpu: cpu.mem.write("g+8", bytes(4)))
        assert function.compare_randomly("", cases=1).failed == counts


def test_a_run_frame_by_frame_has_the_verdicts_of_one_long_run(tw):
    main = f"2: call f; {wait_for_blank('ps1')}; spin 1000; la $8, g; sw $0, 0($8); b 2b; nop"
    program = assemble("ps1", main, f="la $8, g; store 1, 0($8); ret")
    with tw.Machine(program) as stepped, tw.Machine(program) as whole:
        functions = [machine.replace("f", nothing, "compare") for machine in (stepped, whole)]
        for _ in range(5):
            stepped.run(1)
        whole.run(5)
        assert stepped.mismatches == whole.mismatches == []
        assert functions[0].compared == functions[1].compared > 0


@pytest.mark.parametrize("then, is_read", [("sw $0, g", False), ("lw $9, g; sw $0, g", True), ("", True)])
def test_verdicts_can_be_read_after_every_frame(tw, then, is_read):
    main = f"2: call f; {wait_for_blank('ps1')}; spin 1000; {then}; b 2b; nop"
    program = assemble("ps1", main, f="la $8, g; store 1, 0($8); ret")
    with tw.Machine(program) as machine, tw.Machine(program) as plain:
        function = machine.replace("f", nothing, "compare")
        machine.capture("calls")
        frames = []
        machine.hook_frame(frames.append)
        for _ in range(3):
            machine.run(1)
            assert bool(function.mismatches) == is_read
        plain.run(3)
        assert function.compared and len(frames) == 3 and machine.state_hash == plain.state_hash


@pytest.mark.parametrize(
    "console, body, source, target",
    [
        ("ps1", "cfc2 $8, $26; nop; mtc2 $8, $6", "gte_c26", "gte_d6"),
        ("ee", "vmove.xyzw $vf2xyzw, $vf1xyzw", "vf1", "vf2"),
    ],
)
def test_vectors_have_the_coprocessors_registers(tw, console, body, source, target):
    main = "li $8, 7; " + ("qmtc2 $8, $vf1" if console == "ee" else "ctc2 $8, $26") + "; call f"
    vectors = []
    with tw.Machine(assemble(console, main, f=f"{body}; ret")) as machine:
        machine.record_vectors("f", vectors.append)
        machine.run(1)
    (vector,) = vectors
    assert {name: int(value, 16) for name, value in vector["arguments"].items()} == {source: 7}
    assert {name: int(value, 16) for name, value in vector["result"].items()} == {target: 7}


# `twinstep check`


def check(
    twinstep,
    console,
    original,
    mine,
    statement,
    flags="-O2 -g",
    original_flags="-O0",
    status=0,
    *,
    declaration="int f()",
    mutations=200,
):
    main = f"""volatile int out; {declaration};
        void play(void) {{ for (int i = 0; i < 8; i++) {{ {statement}; }} }}"""
    files = {"start.s": assembly(console, "call play"), "main.c": main, "f.c": original}
    program = link(console, files, f"-G0 {original_flags}")
    plugin = object_from(mine, console, f"-G0 {flags}")
    twinstep(
        "check",
        program,
        plugin,
        "--frames",
        2,
        "--mutations",
        mutations,
        "--report",
        "out.json",
        status=status,
    )
    (row,) = json.loads(Path("out.json").read_text())["functions"]
    return row["verdict"]


@BOTH
def test_a_table_that_looks_like_a_string_is_compared_whole(twinstep, console):
    right, wrong = (f'int f(int x) {{ return "ab\\0{tail}"[x & 3]; }}' for tail in ("cd", "\\0\\0"))
    assert check(twinstep, console, right, wrong, "out = f(i)", "-O0", status=1) == "differs"
    assert check(twinstep, console, wrong, wrong, "out = f(i)", "-O0") == "identical"


@BOTH
def test_a_result_counts_if_a_call_that_was_not_reached_reads_it(twinstep, console):
    right, wrong = (f"extern int g; int f(int x) {{ g = x; return x + {n}; }}" for n in (1, 2))
    assert check(twinstep, console, right, wrong, "f(i)") == "same"
    verdict = check(twinstep, console, right, wrong, "f(i); if (out) out = f(3)", status=1)
    assert verdict == "differs-when-mutated"
    assert (
        check(twinstep, console, right, wrong, "f(i); if (out) out = f(3)", status=1, mutations=0) == verdict
    )


@BOTH
@pytest.mark.parametrize(
    "function, right, wrong",
    [
        ('int f(int x) {{ return "abc\\0{}"[x & 7]; }}', "def", ""),
        (
            'int f(int x) {{ char *t[] = {{"a", "b", "c", "d", "e", "f", "g", {}}}; return !t[x & 7]; }}',
            '"h"',
            "0",
        ),
    ],
)
def test_the_zeros_that_end_a_table_are_no_padding(twinstep, console, function, right, wrong):
    right, wrong = function.format(right), function.format(wrong or "\\0\\0")
    assert check(twinstep, console, right, wrong, "out = f(i)", "-O0", status=1) == "differs"


@BOTH
@pytest.mark.parametrize("original_flags, flags", [("-O0", "-O2"), ("-O2", "-O0")])
def test_a_narrow_argument_is_known_without_debug_information(twinstep, console, original_flags, flags):
    narrow = "int f(unsigned char c, short s)"
    source = narrow + "{ return c + s; }"
    arguments = source, source, "out = f(out, out)", flags, original_flags
    assert check(twinstep, console, *arguments, declaration=narrow) == "same"


@BOTH
def test_mutation_makes_no_negative_alloca(twinstep, console):
    source = """int f(int n) { volatile int kept[4] = {1, 2, 3, 4}, *p = __builtin_alloca(n);
        if (n < 0 || n > 7) p[0] = p[1] = 9;
        return kept[0] + kept[1] + kept[2] + kept[3]; }"""
    assert check(twinstep, console, source, source, "out = f(i + 8)") == "same"


@BOTH
@pytest.mark.parametrize("flags", ["-O2", "-O2 -g"])
def test_mutation_returns_no_structure_to_a_null_pointer(twinstep, console, flags):
    record = "struct s { int unused[80], x; }; struct s f(int x)"
    start = "li $8, 320; beqz $4, 1f; addu $8, $4; sw $5, 0($8); 1: jr $31; move $2, $4"
    original = f'asm(".set noreorder; .globl f; .type f, @function; f: {start}; .size f, . - f");'
    mine = record + "{ struct s r; r.x = x; return r; }"
    assert check(twinstep, console, original, mine, "out = f(i).x", flags, declaration=record) == "same"


@BOTH
def test_mutation_keeps_an_argument_within_its_type(twinstep, console):
    narrow = "int f(unsigned char c, short s) { return c + s; }"
    assert check(twinstep, console, narrow, narrow, "out = f(i, i)") == "same"
    assert check(twinstep, console, narrow, narrow, "out = f(i, i)", "-O0", "-O2 -g") == "same"
    wide = "int f(int c, int s) { return c + s; }"
    assert (
        check(twinstep, console, wide, narrow, "out = f(i, i)", "-O0 -g", status=1) == "differs-when-mutated"
    )


@pytest.mark.parametrize(("result_read", "differs"), [("mflo", False), ("mfhi", True)])
def test_a_sum_of_products_uses_hi_only_for_its_upper_half(tw, result_read, differs):
    main = f"call f; li $8, 3; mtlo $8; madd $8, $8; {result_read} $9; mult $8, $8; sw $9, g; li $8, 0"
    program = assemble("ee", main, f="li $8, 1; mthi $8; ret")
    assert ("register hi" in verdict(tw, program, nothing)) == differs
    assert bool(verdict(tw, program, nothing)) == differs
