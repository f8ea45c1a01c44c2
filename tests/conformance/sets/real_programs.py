"""Homebrew by many authors, listed in ../programs.ini. The folder given has a subfolder for each."""

import configparser
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .. import likeness
from ..harness import Case, Outcome, Twinstep, fresh_copy

LIST = Path(__file__).parent.parent / "programs.ini"
# An animation passes if one of these frames, counted back from the last, is like the expected picture.
FRAMES_BEFORE_THE_END, STRIDE = 60, 5


def check(program: configparser.SectionProxy, folder: Path, twinstep: Twinstep) -> Outcome:
    frames = int(program["frames"])
    with fresh_copy(folder) as copy, tempfile.TemporaryDirectory() as scratch:
        executable = copy / program["executable"]
        host_folder = copy / program["host-dir"] if "host-dir" in program else executable.parent
        pictures = Path(scratch, "frames")
        options: list[str | Path] = [
            "--frames",
            str(frames),
            "--host-dir",
            host_folder,
            "--dump-frames",
            pictures,
        ]
        options += ["--dump-range", f"{frames - FRAMES_BEFORE_THE_END}-", "--dump-stride", str(STRIDE)]
        if twinstep.pictures:
            options += ["--screenshot", twinstep.pictures / f"{program.name}.png"]
        run = twinstep.run(executable, *options)
        if run.status != 0 or run.report["frames"] != frames:
            return Outcome(False, run.complaint, run.stderr)
        sketches = [likeness.sketch_of(path) for path in sorted(pictures.glob("*.png"))]
    expected = likeness.parse(program["picture"])
    if any(likeness.distance(sketch, expected) <= likeness.allowed_distance(expected) for sketch in sketches):
        return Outcome(True, program["shows"])
    return Outcome(False, f"not the picture of: {program['shows']}", likeness.as_text(sketches[-1]))


def cases(folder: Path) -> Iterator[Case]:
    programs = configparser.ConfigParser(interpolation=None)
    programs.read(LIST)
    for name in programs.sections():
        if (folder / name / programs[name]["executable"]).is_file():
            yield Case("Real programs", name, partial(check, programs[name], folder / name))
