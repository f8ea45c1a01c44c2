"""SingleStepTests/r3000: 1,000 single-instruction cases a file, recorded from the ares emulator."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Twinstep


def check(file: Path, twinstep: Twinstep) -> Outcome:
    done = twinstep.run_tool("r3000-steps", file)
    *differences, summary = (done.stdout + done.stderr).splitlines() or ["no output"]
    return Outcome(done.returncode == 0, summary, "\n".join(differences))


def cases(folder: Path) -> Iterator[Case]:
    root = folder / "v1" if (folder / "v1").is_dir() else folder
    for file in sorted(root.glob("*.json.bin")):
        yield Case("R3000 single steps", file.name.removesuffix(".json.bin"), partial(check, file))
