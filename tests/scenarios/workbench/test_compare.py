"""Replacements and compare: every seeded fault is caught, and nothing else is."""

import struct
from pathlib import Path

import pytest

Y, HEALTH, STUNNED, SPARE = 4, 12, 14, 15
CALLEES = ["play_sound/i", "shake_camera/i"]


def hurt_with(fault=None):
    """`hurt` of tests/guests/workbench/subjects.c, with one thing wrong."""

    def wrong(name, bad, good):
        return bad if fault == name else good

    def hurt(cpu):
        actor, damage = cpu.args[:2]
        mem = cpu.mem
        health = mem.s16[actor + HEALTH] - wrong("off by one", damage + 1, damage)
        wrong("wrong width", mem.s32, mem.s16)[actor + HEALTH] = wrong("wrong byte", health ^ 0x100, health)
        mem.s32[actor + wrong("wrong field", 0, Y)] += wrong("wrong sign", -2, 2)
        if fault != "missing write":
            mem.u8[actor + STUNNED] = wrong("boundary", damage > 6, damage > 5)
        mem.u32["hits"] += wrong("global left alone", 0, 1)
        if fault == "extra write":
            mem.u32["counters"] = 1
        if fault == "caller's stack":
            mem.u32[cpu.regs.sp + 64] ^= 1
        if fault in ("s0", "fp", "gp"):
            cpu.regs[fault] ^= 4
        if fault == "device write":
            cpu.store(0x1F801108 if cpu.iop is None else 0x10000020, 1)
        calls = [
            ("play_sound", wrong("wrong argument", 8, 7)),
            ("shake_camera", damage),
            ("log_event", wrong("wrong event", 4, 3)),
        ]
        calls = wrong("swapped calls", [calls[1], calls[0], calls[2]], calls)
        calls = wrong("skipped callee", calls[1:], wrong("skipped last callee", calls[::2], calls))
        calls = wrong("repeated callee", [*calls, calls[0]], calls)
        for name, argument in calls:
            cpu.call(name, argument)
        return wrong("wrong result", health + 1, wrong("no result", None, health))

    return hurt


FAULTS = {
    "off by one": "memory",
    "wrong width": "memory",
    "wrong byte": "memory",
    "wrong field": "memory",
    "wrong sign": "memory",
    "missing write": "memory",
    "boundary": "memory",
    "global left alone": "memory",
    "extra write": "memory",
    "caller's stack": "memory",
    "wrong event": "memory",
    "s0": "register",
    "fp": "register",
    "gp": "register",
    "device write": "calls",
    "wrong argument": "calls",
    "swapped calls": "calls",
    "skipped callee": "calls",
    "skipped last callee": "calls",
    "repeated callee": "calls",
    "wrong result": "result",
    "no result": "result",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_seeded_fault_is_caught_and_the_originals_outcome_is_kept(machine, fault):
    machine.mem.u8[f"hero+{SPARE}"] = 9
    machine.replace("hurt", hurt_with(fault), "compare", returns="s32", callees=CALLEES)
    assert machine.call("fight") == 99 + 93
    assert machine.mismatches[0].kind == FAULTS[fault], machine.mismatches[0].message


def test_a_right_replacement_matches_and_disturbs_nothing(machine):
    start = machine.snapshot()
    machine.run(frames=8)
    off, hero = machine.state_hash, machine.mem.read("hero", 16)
    function = machine.replace("hurt", hurt_with(), "compare", callees=CALLEES)
    machine.restore(start)
    machine.run(frames=8)
    assert (machine.state_hash, function.mismatches, function.skipped) == (off, 0, 0)
    assert function.calls >= 8
    machine.restore(start)
    function.mode = "on"
    function.set_cycles(None)
    machine.run(frames=8)
    assert machine.mem.read("hero", 16) == hero


def test_a_replacement_can_cost_what_the_original_did(machine):
    def cost():
        machine.restore(start)
        before = machine.cycles
        machine.call("factorial", 12)
        return machine.cycles - before

    start = machine.snapshot()
    original = cost()
    function = machine.replace("factorial", lambda _: 479001600, cycles=5)
    assert cost() == 5
    function.set_cycles(None)
    assert cost() == original > 100


def test_the_message_names_the_call_the_place_the_values_and_the_caller(machine):
    machine.replace("hurt", hurt_with("missing write"), "compare")
    machine.call("fight")
    (mismatch,) = machine.mismatches
    address = machine.address(f"hero+{STUNNED}")
    assert (mismatch.call, mismatch.address, mismatch.original, mismatch.native) == (2, address, 1, 0)
    for part in [
        "call 2",
        f"hero+0xe at {address:#010x}",
        "from fight+",
        "at hurt+",
        ": sb ",
        "replacement did not write",
    ]:
        assert part in mismatch.message


@pytest.mark.parametrize("ulps", [0, 1, -1])
def test_one_ulp_is_a_difference(ee, ulps):
    def scale(cpu):
        for address in range(cpu.args[0], cpu.args[0] + 12, 4):
            cpu.mem.f32[address] = cpu.floats.mul(cpu.mem.f32[address], cpu.float_args[0])
        cpu.mem.u32[address] += ulps

    ee.replace("scale", scale, "compare")
    ee.call("scale", struct.pack("<3f", 1, 2, 3), 0.5)
    assert [f"({ulps:+} ULP)" in m.message and "0x3fc00000  1.5" in m.message for m in ee.mismatches] == [
        True
    ] * abs(ulps)


def test_a_float_result_and_a_saved_float_register_are_compared(ee):
    ee.replace("mix", lambda _: 3.0, "compare")
    ee.call("mix", 1.0, 0, 1.0)
    ee.replace("mix", lambda cpu: cpu.regs.__setitem__("f20", 1), "compare")
    ee.call("mix", 1.0, 0, 1.0)
    assert [(m.kind, m.original) for m in ee.mismatches] == [("result", 0x40000000), ("register", 0)]


def test_scratch_ranges_and_the_dead_stack_are_left_out(machine):
    def add(cpu):
        cpu.scratch("counters", 8)
        cpu.mem.u64["counters"] = -1
        cpu.alloc(b"junk" * 30)
        return cpu.args[0] + cpu.args[1]

    function = machine.replace("add", add, "compare")
    machine.call("add", 1, 2)
    assert (function.calls, machine.mismatches, machine.mem.u32["counters"]) == (1, [], 0)


def test_device_writes_are_compared(machine):
    target = 0x1F801108 if machine.iop is None else 0x10000020
    machine.replace("set_timer_target", lambda cpu: cpu.store(target, cpu.args[0] & 0xFF), "compare")
    machine.call("set_timer_target", 0x12)
    machine.call("set_timer_target", 0x1234)
    assert [(m.call, m.original, m.native) for m in machine.mismatches] == [(2, 0x1234, 0x34)]


def test_nested_replacements_are_each_compared_once(machine):
    outer = machine.replace(
        "fight", lambda cpu: sum(cpu.call("hurt", cpu.address("hero"), d) for d in (1, 6)), "compare"
    )
    inner = machine.replace("hurt", hurt_with("wrong result"), "compare")
    hooked = []
    machine.hook("log_event", hooked.append)
    machine.call("fight")
    assert (outer.calls, outer.mismatches, inner.calls, inner.mismatches, len(hooked)) == (1, 0, 2, 2, 2)


def test_reading_stale_stack_is_warned_of(machine):
    stale = machine.replace("read_stale_stack", lambda _: 0, "compare")
    clean = machine.replace("factorial", lambda cpu: cpu.defer(), "compare")
    machine.call("read_stale_stack")
    machine.call("factorial", 1)
    assert "read stack that it never wrote" in stale.warning
    assert (clean.warning, clean.skips) == (None, {"the replacement left it to the original": 2})


def test_calls_that_sleep_poll_or_are_interrupted_are_compared(ee):
    def take_turn(cpu):
        cpu.call("wait_for_frame", cpu.args[0])
        cpu.mem.u32[f"rounds+{4 * cpu.args[0]}"] += 1
        return cpu.mem.u32[f"rounds+{4 * cpu.args[0]}"]

    def wait_by_polling(cpu):
        seen = cpu.mem.u32["vblanks"]
        while cpu.mem.u32["vblanks"] == seen:
            pass

    def outlast_a_frame(cpu):
        before = cpu.mem.u32["vblanks"]
        cpu.mem.u32["busy_total"] = cpu.mem.u32["vblanks"] - before
        return cpu.mem.u32["busy_total"]

    def signal_spare(cpu):
        return cpu.call("enter_kernel", cpu.mem.u32["spare_semaphore"], 0, 0, 0, 0, 0x42)

    start = ee.snapshot()
    ee.run(frames=8)
    off = ee.state_hash
    ee.restore(start)
    natives = take_turn, wait_by_polling, outlast_a_frame, signal_spare
    functions = [ee.replace(native.__name__, native, "compare") for native in natives]
    ee.run(frames=8)
    assert (ee.state_hash, ee.mismatches) == (off, [])
    assert all(function.compared and not function.skipped for function in functions)
    ee.replace("signal_spare", lambda cpu: cpu.mem.u32["spare_semaphore"], "compare")
    ee.run(frames=1)
    assert "made syscall 66" in ee.mismatches[0].message


SLEEPER = """
#include <twinstep.h>
static void take_turn(tw_cpu *cpu, void *user) {
    tw_address rounds = tw_address_of(cpu, "rounds") + 4 * tw_argument(cpu, 0);
    TW_CALL(cpu, "wait_for_frame", tw_argument(cpu, 0));
    tw_store32(cpu, rounds, tw_load32(cpu, rounds) + 1);
    tw_return(cpu, tw_load32(cpu, rounds));
}
static void wild(tw_cpu *cpu, void *user) {
    for (;;) tw_load32(cpu, tw_argument(cpu, 0));
}
static const tw_replacement turn = {.where = "take_turn", .native = take_turn};
static const tw_replacement add = {.where = "add", .native = wild};
TW_PLUGIN(.name = "sleeper", .replacements = (const tw_replacement *const[]){&turn, &add, NULL});
"""


def test_replacements_sleep_in_two_threads_at_once(ee, plugin):
    ee.load_plugin(plugin(SLEEPER))
    start = ee.snapshot()
    ee.run(frames=12)
    rounds = ee.mem.read("rounds", 8)
    ee.restore(start)
    ee.set_mode("take_turn", "on")
    for _ in range(12):
        ee.run(frames=1)
    assert (ee.frames, ee.mem.read("rounds", 8)) == (12, rounds)
    assert ee.functions["take_turn"].calls > 20


def test_a_fault_in_a_native_function_is_a_mismatch_or_a_crash(ee, plugin, tw):
    ee.load_plugin(plugin(SLEEPER))
    ee.set_mode("add", "compare")
    assert ee.call("add", 0x40000000, 1) == 0x40000001
    assert "read 4 bytes at 0x40000000" in ee.mismatches[0].message
    ee.set_mode("add", "on")
    with pytest.raises(tw.GuestError, match="the replacement of add failed"):
        ee.call("add", 0x40000000, 1)


def test_a_plugin_for_another_api_version_is_refused(ee, plugin, tw):
    with pytest.raises(tw.InputError, match="built for version 99 of twinstep's API"):
        ee.load_plugin(plugin("#include <twinstep.h>\nconst tw_title tw_plugin = {.api_version = 99};"))


def test_random_comparison_shrinks_to_the_boundary(machine):
    before = machine.state_hash
    function = machine.replace("clamp", lambda cpu: cpu.args[0], "off")
    assert function.compare_randomly("int(-500..1000)", cases=200).compared == 200
    outcome = function.compare_randomly("int")
    assert (outcome.failed, outcome.smallest) == (True, "1001")
    assert [(m.original, m.native) for m in machine.mismatches] == [(1000, 1001)]
    assert machine.state_hash == before


def test_a_description_builds_structures_and_sets_globals(machine):
    description = "{int*3, s16(0..200), @15 u8}, int(0..9), hits=u32"
    assert not machine.replace("hurt", hurt_with(), "off").compare_randomly(description, cases=50).failed
    outcome = machine.replace("hurt", hurt_with("boundary"), "off").compare_randomly(description)
    assert outcome.smallest == "0, 0, 0, 0, 0, 6, 0"


@pytest.mark.parametrize(
    "description, cause",
    [
        ("int(3..1)", "empty"),
        ("{int", "expected ',' or '}'"),
        ("nothing", "unknown symbol"),
        ("{" * 99, "nested"),
        ("{u8*9999999}", "more than|larger"),
    ],
)
def test_a_bad_description_names_its_mistake(ee, tw, description, cause):
    with pytest.raises(tw.InputError, match=cause):
        ee.replace("clamp", lambda _: 0).compare_randomly(description)


def test_a_captured_mismatch_replays_without_the_program(machine, tw):
    machine.replace("hurt", hurt_with("missing write"), "compare", callees=CALLEES)
    machine.capture("calls", mismatches_only=True)
    machine.call("fight")
    (path,) = Path("calls").iterdir()
    assert (path.name, path.stat().st_size < 3000) == ("hurt-000002.twcall", True)
    replayed = tw.Machine(path)
    replayed.replace("hurt", hurt_with("missing write"), callees=CALLEES)
    assert not replayed.replay()
    assert replayed.mismatches[0].address == machine.mismatches[0].address
    assert replayed.replace("hurt", hurt_with(), callees=CALLEES) and replayed.replay()
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(tw.InputError, match="damaged"):
        tw.Machine(path)
