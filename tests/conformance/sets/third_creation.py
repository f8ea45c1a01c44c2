"""F0bes/TheThirdCreationPS2: demoscene programs. They have no reference, so look at their pictures."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Twinstep

FRAMES = 600
LAST_ROUND = 15  # the later ones are kept unseen, to judge changes by


def check(program: Path, name: str, twinstep: Twinstep) -> Outcome:
    options: list[str | Path] = ["--frames", str(FRAMES), "--host-dir", program.parent]
    if twinstep.pictures:
        options += ["--screenshot", twinstep.pictures / f"{name.replace('/', '_')}.png"]
    run = twinstep.run(program, *options)
    if run.status != 0 or run.report["frames"] != FRAMES:
        return Outcome(False, run.complaint, run.stderr)
    pictures = len(set(run.report["frame_hashes"]))
    return Outcome(pictures > 1, f"{pictures} different frames of {FRAMES}")


def cases(folder: Path) -> Iterator[Case]:
    for entry in sorted(folder.iterdir()):
        round_number = re.match(r"Round(\d+)_", entry.name)
        if not round_number or int(round_number[1]) > LAST_ROUND:
            continue
        for program in sorted(entry.rglob("*.[eE][lL][fF]")):
            name = program.relative_to(folder).with_suffix("").as_posix()
            yield Case("The Third Creation", name, partial(check, program, name))
