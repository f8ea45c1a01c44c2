"""Turns a program linked with irx.ld and --emit-relocs into an IOP module."""

import argparse
import struct
from pathlib import Path

from elf_file import HEADER, PROGRAM_HEADER, SECTION_HEADER, ElfFile, Section

TYPE_IRX = 0xFF80
MACHINE_MIPS = 8
SEGMENT_LOAD = 1
IOPMOD = 0x70000080  # the type of both the segment and the section
SECTION_SYMBOLS, SECTION_REL = 2, 9
HI16, LO16 = 5, 6
VERSION = 0x0100
NO_MODULE_ID = 0xFFFFFFFF
RELOCATION = struct.Struct("<II")
SYMBOL = struct.Struct("<IIIBBH")
FIRST_SPECIAL_SECTION = 0xFF00


def paired_relocations(table: bytes) -> bytes:
    """Drops the symbols. The IOP's loader wants a LO16 straight after each HI16."""
    entries = [(offset, info & 0xFF) for offset, info in RELOCATION.iter_unpack(table)]
    for (offset, kind), (_, following) in zip(entries, [*entries[1:], (0, 0)], strict=True):
        if kind == HI16 and following != LO16:
            raise SystemExit(
                f"the HI16 relocation at {offset:#x} has no LO16: compile with -mno-explicit-relocs"
            )
    return b"".join(RELOCATION.pack(*entry) for entry in entries)


def renumbered_symbols(table: bytes, numbers: dict[int, int]) -> bytes:
    return b"".join(
        SYMBOL.pack(*fields, section if section >= FIRST_SPECIAL_SECTION else numbers.get(section, 0))
        for *fields, section in SYMBOL.iter_unpack(table)
    )


def module_sections(program: ElfFile, name: str) -> list[Section]:
    """The null section, .iopmod, then the program's own sections in their order."""
    text, data, bss = (program.section(part) for part in (".text", ".data", ".bss"))
    header = struct.pack("<6IH", NO_MODULE_ID, program.entry, 0, text.size, data.size, bss.size, VERSION)
    header += name.encode() + b"\0"
    sections = [program.sections[0], Section(".iopmod", IOPMOD, 0, 0, len(header), 0, 0, 0, header)]
    numbers = {0: 0} | {old: old + 1 for old in range(1, len(program.sections))}
    for section in program.sections[1:]:
        section.link = numbers[section.link]
        if section.kind == SECTION_REL:
            section.info = numbers[section.info]
            section.data = paired_relocations(section.data)
        elif section.kind == SECTION_SYMBOLS:
            section.data = renumbered_symbols(section.data, numbers)
        sections.append(section)
    names = program.section(".shstrtab")
    names.data = b"".join(section.name.encode() + b"\0" for section in sections)
    names.size = len(names.data)
    return sections


def module_image(program: ElfFile, name: str) -> bytes:
    sections = module_sections(program, name)
    start = HEADER.size + 2 * PROGRAM_HEADER.size
    body, table, offsets, name_offset = b"", b"", {}, 0
    # The loader copies .text and .data as one segment, so the relocations go after both.
    for section in sorted(sections, key=lambda section: section.kind == SECTION_REL):
        body += bytes(-(start + len(body)) % 16)
        offsets[section.name] = start + len(body) if section.name else 0
        body += section.data
    for section in sections:
        place = (section.address, offsets[section.name], section.size)
        table += SECTION_HEADER.pack(
            name_offset,
            section.kind,
            section.flags,
            *place,
            section.link,
            section.info,
            4,
            section.entry_size,
        )
        name_offset += len(section.name) + 1
    body += bytes(-(start + len(body)) % 4)

    bss = program.section(".bss")
    segments = PROGRAM_HEADER.pack(IOPMOD, offsets[".iopmod"], 0, 0, sections[1].size, 0, 4, 4)
    segments += PROGRAM_HEADER.pack(
        SEGMENT_LOAD, offsets[".text"], 0, 0, bss.address, bss.address + bss.size, 7, 16
    )
    layout = (HEADER.size, PROGRAM_HEADER.size, 2, SECTION_HEADER.size, len(sections))
    identity = (b"\x7fELF\1\1\1", TYPE_IRX, MACHINE_MIPS, 1)
    names_index = [section.name for section in sections].index(".shstrtab")
    header = HEADER.pack(
        *identity, program.entry, HEADER.size, start + len(body), program.flags, *layout, names_index
    )
    return header + segments + body + table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("name", help="the module's name")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.write_bytes(module_image(ElfFile(arguments.program), arguments.name))


if __name__ == "__main__":
    main()
