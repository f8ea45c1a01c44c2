"""Reading PNG files, and comparing them as the PS1 stores colours."""

import struct
import zlib
from collections.abc import Callable
from pathlib import Path

from .harness import Outcome

Picture = list[list[bytes]]  # rows of RGB pixels

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
TOP_FIVE_BITS = bytes(value >> 3 for value in range(256))


def paeth(left: int, above: int, corner: int) -> int:
    return min((left, above, corner), key=lambda value: abs(left + above - corner - value))


def unfilter(kind: int, row: bytearray, previous: bytearray, step: int) -> bytearray:
    for i in range(len(row) if kind else 0):
        left, corner = (row[i - step], previous[i - step]) if i >= step else (0, 0)
        above = previous[i]
        guess = paeth(left, above, corner) if kind == 4 else (left, above, (left + above) // 2)[kind - 1]
        row[i] = (row[i] + guess) % 256
    return row


def read_png(path: Path) -> Picture:
    """Not interlaced, and with at most 8 bits a sample."""
    data, at = path.read_bytes(), 8
    chunks: dict[bytes, bytes] = {}
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : at + 8 + size]
        at += size + 12
    width, height, depth, colour_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    step, top = CHANNELS[colour_type], (1 << depth) - 1
    length = (width * step * depth + 7) // 8
    palette = chunks.get(b"PLTE") or bytes(255 * (i // 3) // top for i in range(3 * top + 3))
    filtered, row, picture = zlib.decompress(chunks[b"IDAT"]), bytearray(length), []
    for start in range(0, height * (length + 1), length + 1):
        row = unfilter(filtered[start], bytearray(filtered[start + 1 : start + 1 + length]), row, step)
        if step >= 3:
            picture.append([bytes(row[x * step : x * step + 3]) for x in range(width)])
        else:
            bits = range(0, width * step * depth, step * depth)
            indices = (row[bit // 8] >> (8 - depth - bit % 8) & top for bit in bits)
            picture.append([palette[3 * index : 3 * index + 3] for index in indices])
    return picture


def compare_at_five_bits(
    actual: Picture, expected: Picture, counts: Callable[[int, int], bool] = lambda x, y: True
) -> Outcome:
    """From the top left corner. The reference may leave out the last rows, as a television does."""
    if len(actual) < len(expected) or len(actual[0]) != len(expected[0]):
        return Outcome(False, f"{len(actual[0])}x{len(actual)}, not {len(expected[0])}x{len(expected)}")
    wrong = [
        f"({x}, {y}): {ours.hex()}, expected {theirs.hex()}"
        for y, rows in enumerate(zip(actual, expected, strict=False))
        for x, (ours, theirs) in enumerate(zip(*rows, strict=True))
        if ours.translate(TOP_FIVE_BITS) != theirs.translate(TOP_FIVE_BITS) and counts(x, y)
    ]
    return Outcome(not wrong, f"{len(wrong)} pixels differ", "\n".join(wrong[:20]))
