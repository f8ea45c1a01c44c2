"""Frames, and the graphics chip's tools."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ._binding import CData, InputError, StrPath, checked, encode, encode_optional, ffi, lib


@dataclass(frozen=True)
class Frame:
    """8-bit RGB, top row first. `numpy.asarray(frame)` and `PIL.Image.fromarray(frame)` take it as it is."""

    width: int
    height: int
    rgb: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.rgb) != self.width * self.height * 3:
            raise InputError(f"{len(self.rgb)} bytes are not {self.width}x{self.height} pixels")

    @property
    def __array_interface__(self) -> dict[str, Any]:
        shape, strides = (self.height, self.width, 3), (self.width * 3, 3, 1)
        return {"version": 3, "shape": shape, "strides": strides, "typestr": "|u1", "data": self.rgb}

    def tobytes(self) -> bytes:
        return self.rgb

    def pixel(self, x: int, y: int) -> tuple[int, ...]:
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise IndexError(f"{x},{y} is outside a frame of {self.width}x{self.height}")
        start = (y * self.width + x) * 3
        return tuple(self.rgb[start : start + 3])

    def save(self, path: StrPath) -> None:
        """As a PNG."""
        pixels = ffi.from_buffer("uint8_t[]", self.rgb)
        checked(lib.tw_save_picture, ffi.new("tw_picture *", [self.width, self.height, pixels]), encode(path))


def copy_frame(picture: CData) -> Frame:
    return Frame(
        picture.width, picture.height, bytes(ffi.buffer(picture.rgb, picture.width * picture.height * 3))
    )


class Graphics:
    """The GS or the PS1's GPU. Recordings get their names at `finish`."""

    def __init__(self, handle: Callable[[], CData]) -> None:
        self._handle = handle

    def save_vram(self, path: StrPath) -> None:
        checked(lib.tw_save_vram, self._handle(), encode(path))

    def save_depth(self, path: StrPath) -> None:
        checked(lib.tw_save_depth, self._handle(), encode(path), ffi.NULL)

    def record_draws(self, path: StrPath) -> None:
        checked(lib.tw_record_draws, self._handle(), encode(path))

    def record_textures(self, folder: StrPath) -> None:
        checked(lib.tw_record_textures, self._handle(), encode(folder))

    def record_gs_dump(self, path: StrPath) -> None:
        checked(lib.tw_record_gs_dump, self._handle(), encode(path))

    def finish(self) -> None:
        checked(lib.tw_finish_recording, self._handle())


class GsDump:
    """A PCSX2 GS dump. Iterating over it plays its frames."""

    def __init__(self, path: StrPath) -> None:
        dump = self._dump = ffi.gc(checked(lib.tw_gs_dump_open, encode(path), ffi.NULL), lib.tw_gs_dump_close)
        self.graphics = Graphics(lambda: lib.tw_gs_dump_graphics(dump))

    def __iter__(self) -> Iterator[Frame]:
        ended = ffi.new("bool *")
        while checked(lib.tw_gs_dump_run, self._dump, ended) and not ended[0]:
            yield copy_frame(lib.tw_gs_dump_frame(self._dump))

    @property
    def missing(self) -> list[str]:
        """What the frames so far have used that is not emulated."""
        names: list[str] = []
        while name := lib.tw_gs_dump_missing(self._dump, len(names)):
            names.append(ffi.string(name).decode())
        return names


def compare_frames(
    first: StrPath, second: StrPath, *, tolerance: int = 0, picture: StrPath | None = None
) -> int:
    """How many pixels of two PNG files differ. `picture` gets a picture of them."""
    difference = ffi.new("tw_difference *")
    checked(
        lib.tw_compare_frames, encode(first), encode(second), tolerance, encode_optional(picture), difference
    )
    return int(difference.pixels)
