"""JaCzekanski/ps1-tests: what a console computed and drew. The set holds no programs that can be run,
so each case builds a small one that feeds the GTE or the GPU the same input."""

import re
import struct
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Run, Twinstep, compare_lines
from ..pictures import compare_at_five_bits, read_png

CODE, DATA = 0x80010000, 0x80020000
A0, A1, T0, T1, T2, S0, S1, S2 = 4, 5, 8, 9, 10, 16, 17, 18
NO_COMMAND = 0xFFFFFFFF

Words = list[int]


def immediate(opcode: int, rt: int, rs: int, value: int) -> int:
    return opcode << 26 | rs << 21 | rt << 16 | value & 0xFFFF


def constant(register: int, value: int) -> Words:
    return [immediate(15, register, 0, value >> 16), immediate(13, register, register, value)]


def next_word(register: int) -> Words:
    return [immediate(35, register, S0, 0), immediate(9, S0, S0, 4)]


def kernel_call(number: int) -> Words:
    return [immediate(9, T2, 0, 0xA0), T2 << 21 | 31 << 11 | 9, immediate(9, T1, 0, number)]


def run_over(twinstep: Twinstep, body: Words, data: Words, *options: str | Path) -> Run:
    """Repeats `body` until it has taken all of `data`. S2 points at a format for one word."""
    code = constant(S0, DATA + 8) + constant(S1, DATA + 8 + 4 * len(data)) + constant(S2, DATA) + body
    code += [immediate(5, S0, S1, -len(body) - 1), 0, *constant(A0, 0), *kernel_call(0x3A)]
    image = struct.pack(f"<{len(code)}I", *code).ljust(DATA - CODE, b"\0") + b"%08x\n\0\0\0"
    image += struct.pack(f"<{len(data)}I", *data)
    header = struct.pack("<8s8x4I", b"PS-X EXE", CODE, 0, CODE, len(image)).ljust(2048, b"\0")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "feed.exe")
        program.write_bytes(header + image)
        return twinstep.run(program, "--frames", "3600", *options)


def gte_move(to_gte: bool, register: int) -> int:
    return 18 << 26 | (4 * to_gte + 2 * (register // 32)) << 21 | A1 << 16 | register % 32 << 11


def check_gte(vector: Words, twinstep: Twinstep) -> Outcome:
    command = vector[64]
    body = [word for register in range(64) for word in (*next_word(A1), gte_move(True, register), 0, 0)]
    body.append(0 if command == NO_COMMAND else 0x4A000000 | command)
    for register in range(64):
        body += [gte_move(False, register), immediate(9, A0, S2, 0), *kernel_call(0x3F)]
    run = run_over(twinstep, body, vector[:64])
    return compare_lines(run.stdout.split(), [f"{word:08x}" for word in vector[65:]])


def gte_cases(source: Path) -> Iterator[Case]:
    """A vector is 64 registers, a command and 64 registers."""
    for number, text in enumerate(source.read_text().split(".name = ")[1:], 1):
        vector = [int(word, 16) for word in re.findall(r"0x([0-9a-f]+),", text)[:129]]
        yield Case("ps1-tests, GTE", f"vector {number}", partial(check_gte, vector))


def xy(x: int, y: int) -> int:
    return x | y << 16


def upload(x: int, y: int, pixels: Words) -> Words:
    return [0xA0000000, xy(x, y), xy(len(pixels), 1), *map(xy, pixels[::2], [*pixels[1::2], 0])]


WHITE = [word for y in (0, 256) for word in (0x02FFFFFF, xy(0, y), xy(1023, 256))]
MODE, DITHER, DIRECT_COLOUR = 0xE1000000, 0x200, 0x100


def triangle() -> Words:
    words = WHITE.copy()
    for x, y, side, dither in ((160, 120, 240, 0), (768, 256, 500, 0), (160, 360, 240, DITHER)):
        base, apex = int(y + side * 0.4330125), int(y - side * 0.4330125)
        words += [MODE | dither, 0x300000FF, xy(x - side // 2, base), 0xFF00, xy(x + side // 2, base)]
        words += [0xFF0000, xy(x, apex)]
    return words


def uv_interpolation() -> Words:
    words = upload(512, 0, [0x001F, 0x03E0])
    for y in range(256):
        words += [
            MODE,
            0x2C808080,
            xy(0, y),
            0,
            xy(y, y),
            xy(1, DIRECT_COLOUR | 8),
            xy(0, y + 1),
            0,
            xy(y, y + 1),
            1,
        ]
        for x, dither in ((0, 0), (256, DITHER)):
            words += [MODE | dither, 0x380000FF, xy(x, 256 + y), 0xFF00, xy(x + y, 256 + y)]
            words += [0xFF, xy(x, 257 + y), 0xFF00, xy(x + y, 257 + y)]
    return words


def texture_flip() -> Words:
    page = DIRECT_COLOUR | 10
    words = WHITE.copy()
    for y in range(256):
        words += upload(640, y, list(range(256 * y, min(256 * y + 256, 0xFFFF))))
    for flip in range(4):
        words += [MODE | page | flip << 12, 0x64808080, xy(flip % 2 * 260, flip // 2 * 260), 0, xy(256, 256)]
    for flip, x in ((0, 640), (3, 714)):
        words += [MODE | page | flip << 12, 0x64808080, xy(x, 260), 0, xy(64, 64)]
        words += [
            0x2C808080,
            xy(x, 334),
            0,
            xy(x + 64, 334),
            xy(64, page),
            xy(x, 398),
            0x4000,
            xy(x + 64, 398),
            0x4040,
        ]
    return words


def lines() -> Words:
    words = WHITE.copy()
    for i in range(10):
        words += [
            0x40000000,
            xy(16, 16 + 8 * i),
            xy(96, 16 + 9 * i),
            0x40000000,
            xy(110 + 8 * i, 16),
            xy(110 + 9 * i, 96),
        ]
    for i in range(20):
        words += [0x40000000, xy(200, 16 + 4 * i), xy(200 + i, 17 + 4 * i)]
    for x, dither in ((16, 0), (84, DITHER)):
        for i in range(64):
            words += [MODE | dither, 0x400000AA, xy(x, 100 + i), xy(x + i, 100 + i)]
            words += [0x50000000, xy(x, 166 + i), 0xFF, xy(x + i, 166 + i)]
    for x, command in ((150, 0x480000AA), (210, 0x4A0000AA)):
        words += [command, xy(x, 100), xy(x + 32, 100), xy(x + 32, 132), xy(x, 100), 0x55555555]
    return words


def transparency() -> Words:
    words = []
    for i, grey in enumerate((0, 64, 128, 255)):
        words += [0x02000000 | grey * 0x010101, xy(80 * i, 0), xy(80, 240)]
    for mode in range(4):
        for i in range(32):
            colour = sum(0x80 << 8 * channel for channel in range(3) if i >> channel & 1)
            words += [MODE | mode << 5, 0x62000000 | colour, xy(1 + 10 * i, 64 + 24 * mode), xy(8, 8)]
    return words


def overlapping_copies() -> Words:
    words = []
    for row, (size, right, down) in enumerate(
        ((2, 0, 0), (8, 0, 0), (15, 0, 0), (16, 0, 0), (16, 1, 0), (16, 0, 1), (16, 1, 1))
    ):
        for column in range(21):
            x, y = 46 + 42 * column, 4 + 42 * row
            for line in range(size):
                words += upload(x, y + line, [64 * line + 2 * i for i in range(size)])
            x, y = x + right, y + down
            words += [0x80000000, xy(x, y), xy(x + column % 7 - 3, y + column // 7 - 1), xy(size, size)]
    return words


# With the part of each picture that is compared. The rest has labels, or depends on the SDK or on chance.
DRAWINGS: dict[str, tuple[Callable[[], Words], Callable[[int, int], bool]]] = {
    "triangle": (triangle, lambda x, y: True),
    "uv-interpolation": (uv_interpolation, lambda x, y: True),
    "texture-flip": (texture_flip, lambda x, y: True),
    "lines": (lines, lambda x, y: x < 150 or y < 140),
    "transparency": (transparency, lambda x, y: x < 320 and y < 240),
    "vram-to-vram-overlap": (
        overlapping_copies,
        lambda x, y: 42 < x < 924 and x % 42 > 0 and 0 < y % 42 < 30 and y < 294,
    ),
}


def check_drawing(reference: Path, twinstep: Twinstep) -> Outcome:
    draw, counts = DRAWINGS[reference.parent.name]
    send_word = [*next_word(A1), *constant(T0, 0x1F801810), immediate(43, A1, T0, 0)]
    with tempfile.TemporaryDirectory() as folder:
        dump = (twinstep.pictures or Path(folder)) / f"{reference.parent.name}.png"
        run = run_over(twinstep, send_word, [0xE407FFFF, *draw()], "--dump-vram", dump)
        if run.status != 0:
            return Outcome(False, run.complaint, run.stderr)
        return compare_at_five_bits(read_png(dump), read_png(reference), counts)


def cases(folder: Path) -> Iterator[Case]:
    vectors = folder / "gte/test-all/tests.c"
    if vectors.exists():
        yield from gte_cases(vectors)
    for name in DRAWINGS:
        reference = folder / "gpu" / name / "vram.png"
        if reference.exists():
            yield Case("ps1-tests, GPU", name, partial(check_drawing, reference))
