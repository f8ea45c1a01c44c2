"""Checks that includes point only down the layers of docs/architecture.md."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# From the bottom up. The folders of a row may include one another, unless they are in APART.
LAYERS = [
    ["src/base"],
    ["cpu", "gs", "src/media"],
    ["src/ps1", "src/ps2"],
    ["hle/kernel", "hle/iop"],
    ["hooks"],
    ["src/api"],
    ["hle/titles", "src/cli", "src/python"],
]
APART = {"cpu", "gs", "src/media"}
USERS = set(LAYERS[-1])  # they see twinstep.h alone
RANKS = {folder: rank for rank, row in enumerate(LAYERS) for folder in row}
INCLUDE = re.compile(r'^\s*#\s*include\s+(?:"([^"]+)"|<(twinstep[^>]*)>)', re.MULTILINE)


def layer_of(path: str) -> str | None:
    return next((folder for folder in RANKS if path.startswith(folder + "/")), None)


def is_allowed(source: str, quoted: str, public: str) -> bool:
    if source in USERS:
        return public == "twinstep.h" or (not public and layer_of(quoted) == source)
    owners = [folder for folder in RANKS if (ROOT / folder / "include" / public).is_file()]
    target = layer_of(quoted) if quoted else next(iter(owners), None)
    if target is None or RANKS[target] > RANKS[source]:
        return False
    return target == source or not {source, target} <= APART


def main() -> int:
    files = subprocess.check_output(["git", "ls-files", "*.c", "*.h"], cwd=ROOT, text=True).splitlines()
    faults = []
    for path in files:
        source = layer_of(path)
        if source is None or "/guest/" in path:
            continue
        for quoted, public in INCLUDE.findall((ROOT / path).read_text()):
            if not is_allowed(source, quoted, public):
                faults.append(f"{path}: {source} may not include {quoted or public}")
    print("\n".join(faults) or f"The includes of {len(files)} files point down the layers.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
