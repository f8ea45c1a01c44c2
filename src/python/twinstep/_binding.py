"""The C library, its errors and its strings."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ._ffi import ffi as ffi

CData = Any
StrPath = str | os.PathLike[str]

# Global, so that plugins find its functions.
lib: Any = ffi.dlopen(str(Path(__file__).with_name("libtwinstep.so")), ffi.RTLD_LAZY | ffi.RTLD_GLOBAL)


class Error(Exception):
    """Anything that twinstep reports."""


class InputError(Error, ValueError):
    """A bad argument or a bad file."""


class HostError(Error, OSError):
    """The host refused: a missing file, a full disk."""


class MissingFileError(HostError, FileNotFoundError):
    """A file or a folder is not there."""


class GuestError(Error):
    """The guest crashed, never returned, or needed something that is not emulated."""


def encode(text: StrPath) -> CData:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError(f"{text!r} has a NUL in it")
    return ffi.new("char[]", encoded)


def encode_optional(text: StrPath | None) -> CData:
    return ffi.NULL if text is None else encode(text)


def decode(text: CData) -> str:
    return str(ffi.string(text).decode(errors="replace")) if text else ""


def take_text(text: CData) -> str:
    """A string that the library allocated."""
    try:
        return decode(text)
    finally:
        lib.tw_free_text(text)


def exception_for(error: CData) -> Error:
    message = decode(error.message)
    if error.kind != lib.TW_ERROR_SYSTEM:
        return GuestError(message) if error.kind == lib.TW_ERROR_GUEST else InputError(message)
    exception = (MissingFileError if error.system_code == errno.ENOENT else HostError)(message)
    exception.errno = error.system_code
    return exception


def checked(function: Callable[..., CData], *arguments: object) -> CData:
    """Calls a function whose last parameter is an error, and raises that if it fails."""
    error = ffi.new("tw_error *")
    result = function(*arguments, error)
    if not result:
        raise exception_for(error)
    return result


def each(function: Callable[..., CData], owner: CData) -> Iterator[CData]:
    """The items of a `tw_..._by_index` function."""
    for index in count():
        item = function(owner, index)
        if not item:
            return
        yield item


def choose(what: str, name: str, choices: dict[str, Any]) -> Any:
    if name not in choices:
        raise InputError(f"unknown {what} {name!r}: it is one of {', '.join(choices)}")
    return choices[name]


__version__ = decode(lib.tw_version())
