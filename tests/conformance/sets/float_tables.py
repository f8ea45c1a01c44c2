"""Float results read from consoles, which three projects keep as tables in their C++ sources.

The folder is TellowKrinkle/PS2Float, TellowKrinkle/PS2Homebrew or ARMSX2/ARMSX2.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..harness import Case, Outcome, Twinstep, compare_lines

Lanes = list[int]

SIGN, EXPONENT = 0x80000000, 0x7F800000
UNDERFLOW, PRODUCT_UNDERFLOW = 1, 16
ZEROS = [0] * 4


@dataclass(frozen=True)
class Row:
    operation: str
    fs: Lanes
    ft: Lanes
    acc: Lanes
    # Any of vu, mac, status, fpu and fcr. An fcr lane is the FPU's sticky flags, and its causes above them.
    expected: dict[str, Lanes]


def table(source: str, name: str, width: int) -> Iterator[Lanes]:
    """The numbers in a C++ array's initialiser, `width` at a time."""
    found = re.search(rf"\b{name}\[\] = \{{(.*?)\n\}};", source, re.DOTALL)
    text = re.sub(r'/\*.*?\*/|//[^\n]*|"[^"]*"', "", found[1] if found else "")
    words = re.findall(r"\b(0x[0-9a-fA-F]+|[0-7]+)u?\b", text)
    numbers = [int(word, 16 if "x" in word else 8) for word in words]
    for start in range(0, len(numbers), width):
        yield numbers[start : start + width]


def named_rows(source: str, prefix: str) -> Iterator[tuple[str, Lanes]]:
    """Rows that start with an operation's enumerator."""
    for name, rest in re.findall(rf"\{{{prefix}([A-Z]+),([^\n\"]*)", source):
        yield name.lower(), [int(word, 16) for word in re.findall(r"0x([0-9A-F]+)", rest)]


def negated(lanes: Lanes) -> Lanes:
    return [lane ^ SIGN for lane in lanes]


def ps2float(source: str) -> Iterator[Row]:
    for operation in ("add", "mul", "div"):
        for a, b, result in table(source, f"TESTS_{operation.upper()}", 3):
            # This model flushes a sum that underflows. ARMSX2's console capture keeps its fraction.
            if operation == "add" and a & EXPONENT and a != b ^ SIGN and not result & EXPONENT:
                continue
            yield Row(operation, [a] * 4, [b] * 4, ZEROS, {"vu": [result] * 4, "fpu": [result] * 4})
    for a, result in table(source, "TESTS_SQRT", 2):
        yield Row("sqrt", ZEROS, [a] * 4, ZEROS, {"vu": [result] * 4, "fpu": [result] * 4})


def homebrew_arithmetic(source: str) -> Iterator[Row]:
    def expect(result: Lanes, fcr: int, status: int, mac: int) -> dict[str, Lanes]:
        return {
            "vu": result,
            "fpu": result,
            "fcr": list(fcr.to_bytes(4, "little")),
            "status": [status],
            "mac": [mac],
        }

    for n in table(source, "addTests", 15):
        yield Row("add", n[0:4], n[4:8], ZEROS, expect(n[8:12], *n[12:]))
        yield Row("sub", n[0:4], negated(n[4:8]), ZEROS, expect(n[8:12], *n[12:]))
    for n in table(source, "mulTests", 15):
        yield Row("mul", n[0:4], n[4:8], ZEROS, expect(n[8:12], *n[12:]))
    for n in table(source, "maddTests", 22):
        yield Row("madd", n[0:4], n[4:8], n[8:12], expect(n[12:16], *n[16:19]))
        yield Row("msub", n[0:4], negated(n[4:8]), n[8:12], expect(n[12:16], *n[19:]))


def homebrew_divider(source: str) -> Iterator[Row]:
    for operation, name, width in (
        ("div", "testsDiv", 5),
        ("rsqrt", "testsRSqrt", 5),
        ("sqrt", "testsSqrt", 4),
    ):
        for *operands, result, fcr, status in table(source, name, width):
            expected = {"vu": [result] * 4, "fpu": [result] * 4, "fcr": [fcr] * 4, "status": [status]}
            yield Row(operation, [operands[0]] * 4, [operands[-1]] * 4, ZEROS, expected)


def armsx2_overflow(source: str) -> Iterator[Row]:
    for name, (fs, ft, acc, result, fcr31) in named_rows(source, "FO_"):
        fcr = fcr31 >> 3 & 0x0F | fcr31 >> 10 & 0xF0
        yield Row(
            name.removesuffix("a"), [fs] * 4, [ft] * 4, [acc] * 4, {"fpu": [result] * 4, "fcr": [fcr] * 4}
        )
    for name, n in named_rows(source, "VO_V"):
        yield Row(name, n[0:4], n[4:8], ZEROS, {"vu": n[8:12], "mac": [n[12]], "status": [n[13]]})


def armsx2_saturation(source: str) -> Iterator[Row]:
    """Its status flags, and the MAC flags after MAX and MINI, also show the instruction before."""
    for name, (fs, ft, acc, result, mac, _) in named_rows(source, "VS_"):
        flags = {} if name in ("max", "mini") else {"mac": [mac]}
        yield Row(name, [fs] * 4, [ft] * 4, [acc] * 4, {"vu": [result] * 4} | flags)


def parse_result(line: str) -> dict[str, Lanes]:
    n = [int(word, 16) for word in line.split()]
    fcr = [flags % 16 * 0x11 | (UNDERFLOW if flags & PRODUCT_UNDERFLOW else 0) for flags in n[10:14]]
    return {"vu": n[0:4], "mac": n[4:5], "status": n[5:6], "fpu": n[6:10], "fcr": fcr}


def hexadecimal(lanes: Lanes) -> str:
    return " ".join(f"{lane:x}" for lane in lanes)


def check(file: Path, read: Callable[[str], Iterator[Row]], twinstep: Twinstep) -> Outcome:
    rows = list(read(file.read_text()))
    if not rows:
        return Outcome(False, "no table found")
    questions = [f"{row.operation} {hexadecimal(row.fs + row.ft + row.acc)}" for row in rows]
    done = twinstep.run_tool("float-tables", stdin="\n".join(questions))

    def lines(answers: list[dict[str, Lanes]]) -> list[str]:
        return [
            question + "".join(f"; {key} {hexadecimal(answer[key])}" for key in row.expected)
            for question, row, answer in zip(questions, rows, answers, strict=False)
        ]

    return compare_lines(
        lines([parse_result(line) for line in done.stdout.splitlines()]),
        lines([row.expected for row in rows]),
    )


TABLES = (
    ("PS2Float", "main.cpp", "ps2float.h", ps2float),
    ("VUTests/mac", "VUTests/mac.cpp", "vutests.h", homebrew_arithmetic),
    ("VUTests/div", "VUTests/div.cpp", "vutests.h", homebrew_divider),
    ("ARMSX2/fpuovf", "tests/ctest/core/recompilers/autocases_fpuovf.h", "console_fpuovf", armsx2_overflow),
    ("ARMSX2/vusat", "tests/ctest/core/recompilers/autocases_vusat.h", "console_vusat", armsx2_saturation),
)


def cases(folder: Path) -> Iterator[Case]:
    for name, path, mark, read in TABLES:
        file = folder / path
        if file.is_file() and mark in file.read_text():
            yield Case("Float tables", name, partial(check, file, read))
