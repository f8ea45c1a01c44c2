"""Just enough of a 32-bit little-endian ELF file to get at its sections."""

import struct
from dataclasses import dataclass
from pathlib import Path

HEADER = struct.Struct("<16sHHIIIIIHHHHHH")
PROGRAM_HEADER = struct.Struct("<8I")
SECTION_HEADER = struct.Struct("<10I")
SECTION_NOBITS = 8


@dataclass
class Section:
    name: str
    kind: int
    flags: int
    address: int
    size: int
    link: int
    info: int
    entry_size: int
    data: bytes


class ElfFile:
    def __init__(self, path: Path) -> None:
        image = path.read_bytes()
        _, _, _, _, self.entry, _, table, self.flags, _, _, _, _, count, names_index = HEADER.unpack_from(
            image
        )
        headers = [SECTION_HEADER.unpack_from(image, table + i * SECTION_HEADER.size) for i in range(count)]
        names = image[headers[names_index][4] :]
        self.sections: list[Section] = []
        for name, kind, flags, address, offset, size, link, info, _, entry_size in headers:
            data = b"" if kind == SECTION_NOBITS else image[offset : offset + size]
            text = names[name : names.index(0, name)].decode()
            self.sections.append(Section(text, kind, flags, address, size, link, info, entry_size, data))

    def section(self, name: str) -> Section:
        for section in self.sections:
            if section.name == name:
                return section
        raise SystemExit(f"the ELF file has no section {name}")
