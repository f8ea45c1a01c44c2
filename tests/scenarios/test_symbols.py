"""Symbol files, debug types and profiles."""

from pathlib import Path

import pytest

FILES = {
    "splat": "// made by hand\nSetRoom__7DUNGEONFii = 0x00200000; // type:func size:0x10\n"
    "lives = 0x200010; // type:s32 size:4\n",
    "sym": "00000000 0\n00200000 SetRoom__7DUNGEONFii,0010\n00200010 lives\n00200010 .dbl:0004\n",
    "ghidra": "Name,Start,End,Size\nSetRoom__7DUNGEONFii,0x00200000,0x00200010,16\n"
    "lives,00200010,00200014,4\n",
    "spreadsheet": ';;\nSIZE;name;Start\n16;"SetRoom__7DUNGEONFii";200000\n;;\n4;lives;0X200010\n',
    "syms": "# names\nmain\t00200000\t16\tFUNC\tSetRoom__7DUNGEONFii\texact\n"
    "main\t00200010\t4\tOBJECT\tlives\tguess\n",
}


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_symbols(ee, kind, encoding, newline):
    Path("names é.txt").write_text(FILES[kind], encoding=encoding, newline=newline)
    ee.load_symbols("names é.txt")
    for name in [
        "SetRoom",
        "DUNGEON::SetRoom",
        "DUNGEON::SetRoom(int, int)",
        "SetRoom__7DUNGEONFii",
        "lives-0x10",
    ]:
        assert ee.address(name) == 0x200000
    assert [ee.describe(0x200000 + offset) for offset in (12, 16, 20)] == [
        "DUNGEON::SetRoom+0xc",
        "lives",
        "0x00200014",
    ]


@pytest.mark.parametrize(
    "text, message",
    [
        ("first = 0x200000;\n\nsecond = 0x20zz;\n", r"bad.txt:3: '0x20zz' is not"),
        ("first = 0x200000;\nnonsense\n", r"bad.txt:2: expected"),
        ("Name,Start,End\nfirst,200000,200004\nsecond,30,20\n", r"bad.txt:3: it ends before"),
        ("# nothing\n", "holds no symbols"),
    ],
)
def test_a_bad_file_names_its_line_and_adds_nothing(ee, tw, text, message):
    Path("bad.txt").write_text(text)
    count = len(ee.symbols)
    with pytest.raises(tw.InputError, match=message):
        ee.load_symbols("bad.txt")
    assert len(ee.symbols) == count


def test_an_ambiguous_name_lists_what_it_could_mean(tw):
    with pytest.raises(tw.InputError, match=r"ambiguous: .*WORLD::SetMagicCircle\(\)"):
        tw.Machine.demo().address("SetMagicCircle")


def test_debug_types_name_members_both_ways(tw):
    machine = tw.Machine.demo()
    assert machine.describe(machine.address("light.pos") + 4) == "light.pos.y"
    assert machine.layout("ccDirectLight")[1] == 0x160
    with pytest.raises(tw.InputError, match="no member 'q'"):
        machine.address("light.pos.q")


def test_a_mismatch_is_named_by_its_field(tw):
    machine = tw.Machine.demo()
    machine.replace("CheckRange", lambda _: 0, "compare")
    machine.run(frames=80)
    assert "color[0] at" in machine.mismatches[0].message
    assert "ULP" in machine.mismatches[0].message


def test_a_profile_adds_names_stubs_and_overlays(tw, guest):
    Path("mine").mkdir()
    Path("mine/names.sym").write_text("00200000 elsewhere\n")
    Path("mine/profile.ini").write_text(
        "[Title]\nname = mine\nsymbols = names.sym\n[overlay menu]\naddress = 0x400000\nid = 7\n"
        "[functions menu]\nMenu::Draw = 0x400040, 16\n[functions]\nplus = add\n[stubs]\nplus = -1 ; always\n"
    )
    machine = tw.Machine(guest("workbench.elf"), title="mine")
    assert (machine.call("add", 1, 2, returns="s32"), machine.address("elsewhere")) == (-1, 0x200000)
    assert machine.describe(0x400044) == "0x00400044"
    machine.mem.write(0x400000, b"MWo3\x07\0\0\0")
    assert machine.describe(0x400044) == "Menu::Draw+0x4"


@pytest.mark.parametrize(
    "text, message",
    [
        ("[title]\nversion = 2", ":2: .*version 1"),
        ("[stub]\na = 1", ":2: unknown section"),
        ("[stubs]\n\nad = 1", ":3: .*did you mean add"),
    ],
)
def test_a_bad_profile_names_its_line(tw, guest, text, message):
    Path("bad.ini").write_text(text)
    with pytest.raises(tw.InputError, match="bad.ini" + message):
        tw.Machine(guest("workbench.elf"), title="bad.ini")
