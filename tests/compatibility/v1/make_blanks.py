"""Writes blank.elf and blank.exe, which the states belong to. Each is one page of zeros."""

import struct
from pathlib import Path

PAGE = bytes(2048)
PS2_BASE, PS1_BASE, PS1_STACK = 0x100000, 0x80010000, 0x801FFFF0

elf_header = struct.pack("<16sHHIIIIIHHH6x", b"\x7fELF\1\1\1", 2, 8, 1, PS2_BASE, 52, 0, 0, 52, 32, 1)
segment = struct.pack("<8I", 1, 84, PS2_BASE, PS2_BASE, len(PAGE), len(PAGE), 7, 0)
Path("blank.elf").write_bytes(elf_header + segment + PAGE)

exe_header = struct.pack("<16s4I16xI", b"PS-X EXE", PS1_BASE, 0, PS1_BASE, len(PAGE), PS1_STACK)
Path("blank.exe").write_bytes(exe_header.ljust(2048, b"\0") + PAGE)
