"""PeterLemon/PSX: bare-metal programs, each beside a picture of its screen.

The pictures are an emulator's. docs/accuracy.md lists those that consoles contradict, which fail here.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Twinstep
from ..pictures import Picture, compare_at_five_bits, read_png

FRAMES = 10
GROUPS = ("CPUTest", "GPU")


# What these pictures show for the 32 levels of a channel. It is an emulator's brightness curve.
LEVELS = bytes([0, 23, 47, 63, 79, *range(95, 208, 8), *range(211, 256, 4)])
STRAIGHTENED = bytes.maketrans(LEVELS, bytes(range(0, 256, 8)))


def read_reference(path: Path) -> Picture:
    picture = read_png(path)
    if not {value for row in picture for pixel in row for value in pixel} <= set(LEVELS):
        return picture
    return [[pixel.translate(STRAIGHTENED) for pixel in row] for row in picture]


def check(program: Path, twinstep: Twinstep) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        screenshot = (twinstep.pictures or Path(folder)) / f"{program.stem}.png"
        run = twinstep.run(program, "--frames", str(FRAMES), "--screenshot", screenshot)
        if run.status != 0:
            return Outcome(False, run.complaint, run.stderr)
        return compare_at_five_bits(read_png(screenshot), read_reference(program.with_suffix(".png")))


def cases(folder: Path) -> Iterator[Case]:
    for group in GROUPS:
        for program in sorted((folder / group).rglob("*.exe")):
            if program.with_suffix(".png").exists():
                yield Case(f"PeterLemon, {group}", program.stem, partial(check, program))
