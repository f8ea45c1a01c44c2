"""Tries to fool compare: every function of a real program is given a replacement that does nothing.

One that matches must change no frame and no output when it is switched on, at the original's cycles. Few of
the functions that are called may go uncompared, and comparing must leave the run as it is with them all off.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ..harness import TIMEOUT_SECONDS, Case, Outcome, Twinstep, fresh_copy

MOST_UNCOMPARED = 0.10

# Below the folder of real programs, or of F0bes/TheThirdCreationPS2, with the frames to run.
PROGRAMS = {
    "doom/ps2doom.elf": 600,
    "jimin-platformer/game_engine.elf": 300,
    "Round1_Jum/jum1.elf": 120,
    "Round1_Longchair/p51.elf": 120,
    "Round3_Skeet/1fx/1fx.elf": 120,
    "Round4_Dreamtime/plasma_tunnel/plasma_tunnel.elf": 120,
    "Round4_Jollytox/1987.elf": 120,
    "Round5_NoRecess/PS2Room.elf": 120,
    "Round15_Nicola/fish.elf": 120,
}


@contextmanager
def fresh_machine(program: Path) -> Iterator[Any]:
    import twinstep

    with (
        fresh_copy(program.parent) as folder,
        twinstep.Machine(folder / program.name, host_dir=folder, title="none") as machine,
    ):
        yield machine


def do_nothing(_: object) -> None:
    pass


def compare_until_it_differs(machine: Any, address: int) -> None:
    def replacement(_: object) -> None:
        if function.mismatches:
            function.mode = "off"

    function = machine.replace(address, replacement, "compare")


def compare_all(program: Path, frames: int) -> tuple[str, dict[str, Any]]:
    """The state hash, and the report's row for each function that was called."""
    with fresh_machine(program) as machine:
        addresses = {symbol.address for symbol in machine.symbols if symbol.is_function and symbol.size}
        for address in sorted(addresses):
            compare_until_it_differs(machine, address)
        machine.run(frames=frames)
        rows = machine.report()["functions"].values()
        called = [row | {"name": machine.describe(int(row["address"], 16))} for row in rows if row["calls"]]
        return machine.state_hash, {row["address"]: row for row in called}


def run_with(program: Path, frames: int, switched_on: list[str]) -> tuple[str, object]:
    """The state hash, and all that a player would see."""
    import twinstep

    with fresh_machine(program) as machine:
        for address in switched_on:
            machine.replace(address, do_nothing).set_cycles(None)
        try:
            machine.run(frames=frames)
        except twinstep.GuestError as error:
            return "", str(error)
        return machine.state_hash, (machine.report()["frame_hashes"], machine.output)


def culprits(program: Path, frames: int, expected: object, suspects: list[str]) -> list[str]:
    if not suspects or run_with(program, frames, suspects)[1] == expected:
        return []
    halves = [suspects[::2], suspects[1::2]] if len(suspects) > 1 else []
    return [one for half in halves for one in culprits(program, frames, expected, half)] or suspects


def try_to_fool(program: Path, frames: int) -> Outcome:
    off, seen = run_with(program, frames, [])
    compared, rows = compare_all(program, frames)
    uncompared = [row for row in rows.values() if not row["compared"]]
    matching = [address for address, row in rows.items() if row["compared"] and not row["mismatches"]]
    false = culprits(program, frames, seen, matching)
    return Outcome(
        compared == off and not false and len(uncompared) < MOST_UNCOMPARED * len(rows),
        f"{len(rows)} called, {len(uncompared)} never compared, {len(matching)} match, {len(false)} falsely"
        + ("" if compared == off else "; the state hash differs"),
        "\n".join(
            [f"matches, but changes the run: {rows[address]['name']}" for address in false]
            + [f"never compared: {row['name']} {row['skip_reasons']}" for row in uncompared]
            + [f"matches: {rows[address]['name']}" for address in matching]
        ),
    )


def check(program: Path, frames: int, twinstep: Twinstep) -> Outcome:
    """In a process of its own, which imports the package of the build under test."""
    done = subprocess.run(
        [sys.executable, "-B", "-m", __name__, twinstep.build / "python", program, str(frames)],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    return Outcome(False, "it failed", done.stderr) if done.returncode else Outcome(**json.loads(done.stdout))


def cases(folder: Path) -> Iterator[Case]:
    for name, frames in PROGRAMS.items():
        if (folder / name).exists():
            yield Case("Empty replacements", Path(name).name, partial(check, folder / name, frames))


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    print(json.dumps(vars(try_to_fool(Path(sys.argv[2]), int(sys.argv[3])))))
