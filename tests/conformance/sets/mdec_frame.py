"""JaCzekanski/ps1-tests, mdec/frame: a compressed picture, and what a console made of it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Twinstep


def check(folder: Path, twinstep: Twinstep) -> Outcome:
    done = twinstep.run_tool("mdec-frame", folder / "sunset.mdec", folder / "vram-15bit.png")
    if done.returncode != 0:
        return Outcome(False, done.stderr.strip())
    equal, worst = done.stdout.split()
    return Outcome(int(worst) <= 1, f"{equal}% of values equal, the rest within {worst} of 31")


def cases(folder: Path) -> Iterator[Case]:
    if (folder / "mdec/frame/sunset.mdec").is_file():
        yield Case("MDEC, within one level", "mdec/frame", partial(check, folder / "mdec/frame"))
