"""Waits, DMA that is held back and other ways to the rest of the machine, on all three CPUs."""

import contextlib
import subprocess
from pathlib import Path

import pytest
from mips_builds import needs_compiler, object_from
from small_programs import BLANK_FLAGS, BOTH, assemble, assembly, polling, verdict, wait_for_blank

pytestmark = needs_compiler


def stores(*writes):
    """Each is an address, a value and perhaps a size."""
    return "".join(
        f"li $8, {address}; li $9, {value}; {'sh' if size else 'sw'} $9, 0($8);"
        for address, value, *size in writes
    )


def store_all(cpu, *writes):
    for write in writes:
        cpu.store(*write)


# Waits


def waiting(console, times, other_register=None):
    address, clear, flag = BLANK_FLAGS[console]

    def poll(cpu):
        return (other_register and cpu.load(other_register) & 0) or cpu.load(address) & flag

    def native(cpu):
        cpu.store(address, clear)
        polling(poll, times)(cpu)

    return native


@BOTH
def test_a_replacement_must_outlast_the_real_wait(tw, console):
    program = assemble(console, "call f", f=wait_for_blank(console) + "; ret")
    assert "returned" in verdict(tw, program, waiting(console, 2000))


@BOTH
def test_a_wait_may_alternate_between_two_registers(tw, console):
    mask = BLANK_FLAGS[console][0] + (16 if console == "ee" else 4)
    program = assemble(
        console, "call f", f=wait_for_blank(console).replace("1:", f"1: lw $10, {mask};") + "; ret"
    )
    assert verdict(tw, program, waiting(console, 10**6, mask)) == ""
    assert "returned" in verdict(tw, program, waiting(console, 50, mask))


@pytest.mark.parametrize(
    "original_limit, limit, differs",
    [(0, 0, False), (0, 20000, True), (0, 1 << 24, False), (1 << 24, 20000, True), (60000, 60000, False)],
)
def test_guest_code_must_outlast_it_too(tw, original_limit, limit, differs):
    def wait(polls):
        loop = wait_for_blank("ps1")
        counted = f"li $11, {polls};" + loop.replace("1:", "1: beqz $11, 2f; addiu $11, -1;") + "; 2:"
        return f"{counted if polls else loop}; ret"

    source = assembly("ps1", "", f=wait(limit)).replace("_start", "unused")
    with tw.Machine(assemble("ps1", "call f", f=wait(original_limit))) as machine:
        machine.load_plugin(object_from(source + "\n", "ps1", "-Wa,-W", "mine.s"))
        machine.set_mode("f", "compare")
        machine.run(2)
        assert (machine.functions["f"].compared, machine.functions["f"].mismatches) == (1, differs)


def test_a_wait_too_long_to_draw_out_is_no_match(tw):
    """The replacement gives up after 15 million instructions, and the real wait takes eight frames."""
    loop = "1: {} lw $9, 0x10000020; beqz $9, 1b; nop; 2: ret"
    source = assembly("ee", "", f="li $11, 30000;" + loop.format("beqz $11, 2f; addiu $11, -1; spin 170;"))
    source = source.replace("_start", "unused")
    with tw.Machine(assemble("ee", "call f", f=loop.format(""))) as machine:
        machine.load_plugin(object_from(source + "\n", "ee", "-G0 -Wa,-W", "mine.s"))
        machine.set_mode("f", "compare")
        machine.run(8)
        machine.store(0x10000020, 1)
        machine.run(1)
        assert (machine.functions["f"].compared, machine.functions["f"].skipped) == (0, 1)


def test_native_code_may_leave_the_wait_to_guest_code_but_not_cut_it_short(tw):
    address, clear, flag = BLANK_FLAGS["ps1"]
    wait, ask = wait_for_blank("ps1") + "; ret", f"lw $2, {address}; nop; andi $2, {flag}; ret"
    program = assemble("ps1", "call f", f=wait, wait=wait, ask=ask)

    def asking(cpu):
        cpu.store(address, clear)
        polling(lambda cpu: cpu.call("ask"), 3000)(cpu)

    assert verdict(tw, program, lambda cpu: cpu.call("wait", returns="void")) == ""
    assert "returned" in verdict(tw, program, asking)


def test_both_sides_of_a_wait_that_counts_its_polls_get_as_many(tw):
    address, clear, flag = BLANK_FLAGS["ps1"]

    def counting(cpu):
        cpu.store(address, clear)
        return next(count for count in range(1, 10**6) if cpu.load(address) & flag)

    loop = wait_for_blank("ps1").replace("1:", "1: addiu $2, 1;")
    assert verdict(tw, assemble("ps1", "call f; sw $2, g", f=f"li $2, 0; {loop}; ret"), counting) == ""


def test_time_passes_for_a_replacement_that_writes_as_it_polls(tw):
    address, _, flag = BLANK_FLAGS["ps1"]

    def poll(cpu):
        cpu.mem.u32["g"] += 1
        return cpu.load(address) & flag

    with tw.Machine(assemble("ps1", "call f", f="ret")) as machine:
        machine.replace("f", polling(poll, 10000))
        machine.run(2)
        assert 1 < machine.mem.u32["g"] < 10000


@pytest.mark.parametrize("name, address", [("vu0", 0x11004000), ("vu1", 0x1100C000), ("iop", 0x1E0000)])
def test_a_replacement_cannot_go_behind_its_own_cpus_back(tw, name, address):
    program = assemble("ee", "call f", f="ret")
    for change in lambda cpu: cpu.mem.write(address, b"1234"), lambda cpu: cpu.regs.set_quad("pc", 8):
        with tw.Machine(program) as machine, tw.Machine(program) as plain:

            def native(_, machine=machine, change=change):
                with contextlib.suppress(tw.Error):
                    change(getattr(machine, name))

            machine.replace("f", native, "compare")
            machine.run(1)
            plain.run(1)
            assert "another processor" in machine.mismatches[0].message
            assert machine.state_hash == plain.state_hash


# DMA

GPU_CONTROL, GPU_CHANNEL, PRIORITIES, BUSY = 0x1F801814, 0x1F8010A0, 0x1F8010F0, 1 << 24
HOLD, RELEASE = (GPU_CONTROL, 0x04000000), (GPU_CONTROL, 0x04000002)
UNTIL_DONE = "li $8, {}; 3: lw $9, 8($8); nop; srl $9, 24; andi $9, 1; bnez $9, 3b; nop"


@pytest.mark.parametrize("place", ["la $11, g", "move $11, $sp"])
@pytest.mark.parametrize("control, header", [(0x01000201, 0), (0x01000401, 0x01FFFFFF)])
def test_a_dma_that_its_device_holds_back_sends_what_is_there_later(tw, place, control, header):
    start = (GPU_CHANNEL + 4, 0x10002), (GPU_CHANNEL + 8, control)

    def sending(value):
        def native(cpu):
            data = cpu.address("g") if "g" in place else cpu.alloc(200)
            cpu.mem.u32[data], cpu.mem.u32[data + 4] = header, 0
            store_all(cpu, (PRIORITIES, 0x800), HOLD, (GPU_CHANNEL, data), *start)
            cpu.mem.u32[data + 4] = value
            cpu.store(*RELEASE)
            polling(lambda cpu: not cpu.load(GPU_CHANNEL + 8) & BUSY, 10**6)(cpu)
            cpu.mem.u32[data + 4] = 0

        return native

    original = f"""addiu $sp, -16; {place}; store {header}, 0($11); sw $0, 4($11)
        {stores((PRIORITIES, 0x800), HOLD)} sw $11, {GPU_CHANNEL}; {stores(*start)} store 5, 4($11)
        {stores(RELEASE)} {UNTIL_DONE.format(GPU_CHANNEL)}; sw $0, 4($11); addiu $sp, 16; ret"""
    program = assemble("ps1", "call f", f=original)
    assert verdict(tw, program, sending(5), frames=1) == ""
    assert "which a DMA read" in verdict(tw, program, sending(6), frames=1)


# The IOP

IOP_CODE, IOP_DATA, SPU_CHANNEL = 0x1E0000, 0x1E1000, 0x1F8010C0
SPU_CONTROL, SPU_WRITES_BY_DMA = 0x1F90019A, 0x8020
DELAY_THREAD = IOP_CODE + 0x800
DELAY_THREAD_HYPERCALL = 0x74000000 | 4 << 8 | 33


def iop_verdict(tw, code, native):
    """The stand-in title's sound module is made to call the code. A capture must have the same verdict."""
    caller = "addiu $sp, -32; sw $31, 16($sp); bal 6f; nop; lw $31, 16($sp); addiu $sp, 32; ret; .org 64; 6:"
    source = assembly("ps1", "", caller=caller, f=code)
    built = object_from(source + "\n", "ps1", "-Wa,-W", "iop.s")
    subprocess.run(["mipsel-linux-gnu-objcopy", "-Obinary", "-j.text", built, "iop.bin"], check=True)

    def divert(cpu):
        cpu.mem.write(IOP_CODE, Path("iop.bin").read_bytes())
        cpu.mem.u32[DELAY_THREAD] = DELAY_THREAD_HYPERCALL
        cpu.regs.pc = IOP_CODE

    with tw.Machine.demo() as machine, tw.Machine.demo() as plain:
        function = machine.iop.replace(IOP_CODE + 64, native, "compare")
        machine.capture("calls")
        for each in machine, plain:
            each.iop.hook("sound:sceSdInit", divert)
        while not function.compared and machine.frames < 100:
            machine.run(1)
        plain.run(machine.frames)
        assert function.compared == 1 and machine.state_hash == plain.state_hash
        message = machine.mismatches[0].message if machine.mismatches else ""
    (path,) = Path("calls").iterdir()
    with tw.Machine(path) as capture:
        capture.iop.replace(IOP_CODE + 64, native)
        assert capture.replay() == (not message)
    path.unlink()
    return message


@pytest.mark.parametrize("held_by", ["controller", "device"])
def test_the_iops_dma_that_is_held_back(tw, held_by):
    enable, request = (PRIORITIES, 0x80000), (SPU_CONTROL, SPU_WRITES_BY_DMA, 2)
    first, last = (request, enable) if held_by == "controller" else (enable, request)
    start = (
        (PRIORITIES, 0),
        (SPU_CONTROL, 0x8000, 2),
        first,
        (SPU_CHANNEL, IOP_DATA),
        (SPU_CHANNEL + 4, 0x10010),
        (SPU_CHANNEL + 8, 0x01000201),
    )

    def sending(value):
        def native(cpu):
            store_all(cpu, *start, (IOP_DATA, value), last)
            polling(lambda cpu: not cpu.load(SPU_CHANNEL + 8) & BUSY, 10**6)(cpu)
            cpu.mem.u32[IOP_DATA] = 0

        return native

    code = f"""{stores(*start, (IOP_DATA, 5), last)} {UNTIL_DONE.format(SPU_CHANNEL)}
        {stores((IOP_DATA, 0))} ret"""
    assert iop_verdict(tw, code, sending(5)) == ""
    assert "which a DMA read" in iop_verdict(tw, code, sending(6))


def test_the_iops_kernel_calls_and_devices_are_recorded(tw):
    timer = 0x1F801100

    def sleeping(microseconds, error=0):
        def native(cpu):
            cpu.call(DELAY_THREAD, microseconds, returns="void")
            cpu.mem.u32[IOP_DATA] = cpu.load(timer) + error

        return native

    code = f"""addiu $sp, -32; sw $31, 16($sp); li $4, 300; li $8, {DELAY_THREAD}; jalr $8; nop
        lw $9, {timer}; lw $31, 16($sp)
        sw $9, {IOP_DATA}; addiu $sp, 32; ret"""
    assert iop_verdict(tw, code, sleeping(300)) == ""
    assert "its argument 0" in iop_verdict(tw, code, sleeping(301))
    assert f"{IOP_DATA:#010x}" in iop_verdict(tw, code, sleeping(300, 1))
