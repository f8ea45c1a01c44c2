"""Writes a BIN/CUE disc that boots one of our PS1 test programs, with the files that they read."""

import argparse
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "hle/titles/standin/tools"))

from make_disc import SECTOR, iso_image, write_bin_and_cue

SYSTEM_CNF = b"BOOT = cdrom:\\slus_000.00;1\r\nTCB = 4\r\nEVENT = 10\r\nSTACK = 801FFFF0\r\n"
STREAM_SECTORS = 150


def level() -> bytes:
    """The ground's height in each column: ramps, eight columns up and eight down."""
    return bytes(12 * abs(column % 16 - 8) for column in range(SECTOR))


def stream() -> bytes:
    words = STREAM_SECTORS * SECTOR // 4
    return struct.pack(f"<{words}I", *(index * 0x9E3779B1 % 2**32 for index in range(words)))


def child_program() -> bytes:
    """Stores its second argument where its first points, and returns."""
    address, jr_ra, sw_a1_a0 = 0x80180000, 0x03E00008, 0xAC850000
    header = struct.pack("<8s8x4I", b"PS-X EXE", address, 0, address, SECTOR)
    return header.ljust(SECTOR, b"\0") + struct.pack("<2I", jr_ra, sw_a1_a0).ljust(SECTOR, b"\0")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("output", type=Path, help="NAME.cue; NAME.bin is written beside it")
    arguments = parser.parse_args()
    folders = {
        "": {"SYSTEM.CNF": SYSTEM_CNF, "SLUS_000.00": arguments.executable.read_bytes()},
        "DATA": {"LEVEL.DAT": level(), "STREAM.DAT": stream(), "CHILD.EXE": child_program()},
    }
    write_bin_and_cue(iso_image(folders), arguments.output)


if __name__ == "__main__":
    main()
