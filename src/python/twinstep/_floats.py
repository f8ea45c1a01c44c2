"""The guest's arithmetic, for replacements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._binding import CData, lib
from ._values import bits_float, float_bits

if TYPE_CHECKING:
    from ._cpu import Cpu


class Floats:
    """Each operand is first rounded to 32 bits, and each result is what the console would give.

    The console has no infinities or NaNs, so its largest numbers look like those here: use `bits` for them.
    """

    def __init__(self, cpu: Cpu) -> None:
        self._cpu = cpu

    def bits(self, operation: str, *operands: int) -> int:
        """`bits("add", 0x3f800000, 0x40000000)`: any operation below, on bit patterns."""
        function: CData = getattr(lib, f"tw_f{operation}")
        return int(function(self._cpu.handle, *([operand] for operand in operands)).bits)

    def _apply(self, operation: str, *operands: float) -> float:
        return bits_float(self.bits(operation, *map(float_bits, operands)))

    def add(self, a: float, b: float) -> float:
        return self._apply("add", a, b)

    def sub(self, a: float, b: float) -> float:
        return self._apply("sub", a, b)

    def mul(self, a: float, b: float) -> float:
        return self._apply("mul", a, b)

    def madd(self, accumulator: float, a: float, b: float) -> float:
        return self._apply("madd", accumulator, a, b)

    def msub(self, accumulator: float, a: float, b: float) -> float:
        return self._apply("msub", accumulator, a, b)

    def div(self, a: float, b: float) -> float:
        return self._apply("div", a, b)

    def sqrt(self, a: float) -> float:
        return self._apply("sqrt", a)

    def rsqrt(self, a: float, b: float) -> float:
        return self._apply("rsqrt", a, b)
