"""What a test set's module is made of.

A module in sets/ defines `cases(folder)`. It yields nothing unless the folder holds its set.
"""

import difflib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Outcome:
    passed: bool
    note: str = ""  # a few words, for the table
    detail: str = ""  # for --verbose


@dataclass(frozen=True)
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict[str, Any]  # empty if the program was refused

    @property
    def complaint(self) -> str:
        """Why the run did not end as it was asked to."""
        lines = [line for line in self.stderr.splitlines() if line.strip()]
        return lines[0] if lines else f"exit status {self.status}"

    def differences(self, other: "Run") -> list[str]:
        same = {"exit status": self.status == other.status, "output": self.stdout == other.stdout}
        for key in ("cycles", "instructions", "state_hash", "frame_hashes"):
            same[key] = self.report.get(key) == other.report.get(key)
        return [name for name, is_same in same.items() if not is_same]


@contextmanager
def fresh_copy(folder: Path) -> Iterator[Path]:
    """Programs write settings and logs in their folders, which would change the next run."""
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(folder, Path(scratch, "host"))


class TranslationDiffers(Exception):
    """A program did not run alike with and without translation."""


@dataclass(frozen=True)
class Twinstep:
    build: Path
    options: tuple[str, ...]  # given to every run
    pictures: Path | None  # where cases leave the frames that a person should look at
    checks_translation: bool = False  # every program runs twice: interpreted, and translated

    def run(self, program: Path, *options: str | Path) -> Run:
        if not self.checks_translation:
            return self.run_once(program, *options)
        interpreted = self.run_on_copy([program, *options, "--no-translation"])
        translated = self.run_on_copy([program, *options, "--translate-all"])
        if differences := interpreted.differences(translated):
            raise TranslationDiffers(f"translation changes the {', '.join(differences)}")
        return translated

    def run_on_copy(self, words: list[str | Path]) -> Run:
        if "--host-dir" not in words:
            return self.run_once(Path(words[0]), *words[1:])
        folder = Path(words[words.index("--host-dir") + 1])
        with fresh_copy(folder) as copy:
            words = [
                copy / word.relative_to(folder)
                if isinstance(word, Path) and word.is_relative_to(folder)
                else word
                for word in words
            ]
            return self.run_once(Path(words[0]), *words[1:])

    def run_once(self, program: Path, *options: str | Path) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            command = [self.build / "twinstep", "run", program, "--headless", "--report", report]
            done = subprocess.run(
                [str(word) for word in (*command, *options, *self.options)],
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
            return Run(
                done.returncode,
                done.stdout.decode("latin-1"),
                done.stderr.decode(errors="replace"),
                json.loads(report.read_text()) if report.exists() else {},
            )

    def run_tool(
        self, name: str, *arguments: str | Path, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """One of the programs that local.mk builds."""
        return subprocess.run(
            [self.build / name, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )


@dataclass(frozen=True)
class Case:
    group: str  # a row of the summary
    name: str
    check: Callable[[Twinstep], Outcome]


def compare_lines(actual: list[str], expected: list[str]) -> Outcome:
    if actual == expected:
        return Outcome(True, f"{len(expected)} lines")
    difference = list(difflib.unified_diff(expected, actual, "console", "twinstep", n=1, lineterm=""))
    wrong = max(sum(line.startswith(sign) for line in difference[2:]) for sign in "+-")
    return Outcome(False, f"{wrong} of {len(expected)} lines differ", "\n".join(difference))
