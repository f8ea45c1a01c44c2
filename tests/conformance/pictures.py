"""Reading PNG files, and comparing them as the PS1 stores colours."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

from .harness import Outcome

Picture = list[list[bytes]]  # rows of RGB pixels

TOP_FIVE_BITS = bytes(value >> 3 for value in range(256))


def read_png(path: Path) -> Picture:
    with Image.open(path) as image:
        pixels, row_size = image.convert("RGB").tobytes(), 3 * image.width
    return [
        [pixels[at : at + 3] for at in range(row, row + row_size, 3)]
        for row in range(0, len(pixels), row_size)
    ]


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
