"""Writes cffi's description of the public header.

Usage: make_ffi.py twinstep.h OUTPUT.py FOLDER...   (the folders that its parts are in)
"""

import re
import sys
from pathlib import Path

import cffi

NOT_FOR_CFFI = [
    r"/\*.*?\*/",
    r"^#if(n?def) __cplusplus$.*?^#endif$",
    r"^#(?:[^\n\\]|\\.)*",
    r"__attribute__\(\([^;]*\)\)",
    r"\bTW_API\b",
]


def expand(header: Path, folders: list[Path], seen: set[str]) -> str:
    """A header with each of our own that it includes written out, once."""

    def include(match: re.Match[str]) -> str:
        name = match[1]
        if name in seen:
            return ""
        seen.add(name)
        return expand(next(folder / name for folder in folders if (folder / name).exists()), folders, seen)

    return re.sub(r"^#include <(twinstep/.*)>$", include, header.read_text(), flags=re.MULTILINE)


def main() -> None:
    header, output, *folders = map(Path, sys.argv[1:])
    text = expand(header, folders, set())
    for pattern in NOT_FOR_CFFI:
        text = re.sub(pattern, "", text, flags=re.DOTALL | re.MULTILINE)
    ffi = cffi.FFI()
    ffi.cdef(text)
    ffi.set_source("twinstep._ffi", None)
    ffi.emit_python_code(str(output))


if __name__ == "__main__":
    main()
