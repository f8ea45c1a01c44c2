"""Compiled games and replacements, compared through the commands."""

import pytest
from mips_builds import needs_compiler, object_from
from small_programs import BOTH, assemble, assembly, link, wait_for_blank

pytestmark = needs_compiler
FUNCTIONS = """
#define APART __attribute__((noinline, noclone))
extern volatile int calls, out;
APART int both(int n) { calls++; return WRONG; }
APART int kept(int n) { calls++; return n + WRONG; }
APART int late(int n) { calls++; return n + (WRONG && n == 8); }
APART int unused(int n) { calls++; return n + WRONG; }
"""
# At -O2, GCC keeps a value in a temporary register across a call that it knows leaves that alone.
GAME = """
volatile int calls, out;
static APART void spin(int n) {
    register int left asm("$8") = n;
    while (--left) asm volatile("" : "+r"(left));
}
void game(void) {
    out = both(1) & both(2);
    int value = kept(1);
    spin(10000);
    out = value;
    for (volatile int i = 0; i < 9; i++) {
        value = late(i) ^ 5;
        spin(100);
        spin(100);
        out = value;
    }
    unused(1);
    out = 0;
}
"""


def compiled_game(console, level):
    start = assembly(console, "addiu $sp, -32; call game")
    return link(console, {"start.s": start, "game.c": FUNCTIONS + GAME}, f"-G0 {level} -DWRONG=0")


@pytest.mark.parametrize("console, level", [("ee", "-O2"), ("ps1", "-O2"), ("ee", "-O0")])
def test_a_wrong_result_is_followed_to_its_use(twinstep, console, level):
    game = compiled_game(console, level)
    for wrong in 0, 1:
        mine = object_from(FUNCTIONS, console, f"-G0 -O1 -DWRONG={wrong}")
        report = twinstep.report(
            "run", game, "--plugin", mine, "--hle", "all=compare", "--frames", 2, status=wrong
        )
        differing = {name for name, each in report["functions"].items() if each["mismatches"]}
        assert differing == ({"both", "kept", "late"} if wrong else set())


@BOTH
def test_with_no_caller_a_result_counts_if_it_is_read_after_another_call(twinstep, console):
    mine = object_from(FUNCTIONS, console, "-G0 -O1 -DWRONG=1")
    done = twinstep(
        "compare", compiled_game(console, "-O2"), "kept", "int", "--plugin", mine, "--cases", 1, status=1
    )
    assert "the code after a call can read it" in done.stdout + done.stderr


def test_a_run_that_ends_before_new_scratch_memory_is_overwritten_has_no_mismatch(twinstep):
    turn = f"call f; {wait_for_blank('ps1')}; spin 1000; sw $0, 0($16); addiu $16, 4"
    game = assemble("ps1", f"la $16, g; 2: {turn}; b 2b; nop", f="store 1, 0($16); ret")
    mine = object_from("void f(void) {}", "ps1")
    report = twinstep.report("run", game, "--plugin", mine, "--hle", "f=compare", "--frames", 3)
    row = report["functions"]["f"]
    assert row["compared"] > 0 and (row["mismatches"], row["skipped"]) == (0, 1)
