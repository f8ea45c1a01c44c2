"""unknownbrackets/ps2autotests: EE and IOP programs, each beside the log that a console printed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Twinstep, compare_lines

BEGIN, END = "-- TEST BEGIN", "-- TEST END"
FRAME_LIMIT = 3600


def marked_lines(log: str) -> list[str]:
    """What lies between the marks, or after the first if the second never came."""
    return log.partition(BEGIN)[2].partition(END)[0].split("\n")[1:-1]


def check(program: Path, twinstep: Twinstep) -> Outcome:
    run = twinstep.run(program, "--until-output", END, "--frames", str(FRAME_LIMIT))
    expected = program.with_suffix(".expected").read_bytes().decode("latin-1")
    outcome = compare_lines(marked_lines(run.stdout), marked_lines(expected))
    if run.status != 0 or END not in run.stdout:
        return Outcome(False, run.complaint, f"{run.stderr}\n{outcome.detail}")
    return outcome


def cases(folder: Path) -> Iterator[Case]:
    root = folder / "tests" if (folder / "tests").is_dir() else folder
    for suffix, group in ((".elf", "ps2autotests, EE"), (".irx", "ps2autotests, IOP")):
        for program in sorted(root.rglob(f"*{suffix}")):
            if program.with_suffix(".expected").exists():
                name = program.relative_to(root).with_suffix("").as_posix()
                yield Case(group, name, partial(check, program))
