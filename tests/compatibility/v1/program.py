"""Drives walker.elf through the Python package."""

import twinstep

with twinstep.Machine("walker.elf", timing="fast") as machine:
    assert machine.call("add", 40, 2) == 42
    assert machine.call("scale", 1.5, 3, returns="f32") == 4.5

    steps = []
    with machine.hook("add", lambda cpu: steps.append(cpu.args[0])):
        assert machine.run(frames=4) == "frames"
    assert steps == [0, 1, 2, 3] and machine.mem.u32["hero"] == 4
    assert "hello" in machine.output and len(set(machine.frame_hashes)) == 4

    start = machine.snapshot()
    add = machine.replace("add", lambda cpu: cpu.args[0] - cpu.args[1], mode="compare")
    machine.run(frames=2)
    assert (add.calls, add.mismatches) == (2, 2)
    assert (machine.mismatches[0].original, machine.mismatches[0].native) == (5, 3)
    machine.restore(start)
    assert machine.frames == 4

    try:
        machine.call("no_such_function")
    except twinstep.InputError:
        print("done")
