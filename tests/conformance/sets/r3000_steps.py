"""SingleStepTests/r3000: 1,000 single-instruction cases a file, recorded from the ares emulator."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness import TIMEOUT_SECONDS, Case, Outcome, Twinstep


def check(file: Path, twinstep: Twinstep) -> Outcome:
    runner = twinstep.build.resolve() / "r3000-steps"
    done = subprocess.run([runner, file], capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    *differences, summary = (done.stdout + done.stderr).splitlines() or ["no output"]
    return Outcome(done.returncode == 0, summary, "\n".join(differences))


def cases(folder: Path) -> Iterator[Case]:
    root = folder / "v1" if (folder / "v1").is_dir() else folder
    for file in sorted(root.glob("*.json.bin")):
        yield Case("R3000 single steps", file.name.removesuffix(".json.bin"), partial(check, file))
