"""`--patch`. Expected values are worked out from PCSX2's description of each kind of line."""

import re
from pathlib import Path

import pytest


@pytest.fixture
def patched(twinstep, guest):
    """The four words at 0x200000, which the guest leaves alone, after some frames."""

    def run(text, frames=0):
        Path("a.pnach").write_bytes(text if isinstance(text, bytes) else text.encode())
        options = ("--patch", "a.pnach", "--frames", frames, "--show", "0x200000,16")
        shown = twinstep("call", guest("walker.elf"), "fate", *options).stdout
        return [int(word, 16) for word in re.search(r"00200000: (.*)", shown)[1].split()]

    return run


def codes(text, place=0):
    return "".join(f"patch={place},EE,{line.replace(' ', ',extended,')}\n" for line in text.split(";"))


@pytest.mark.parametrize(
    "kind, data, words",
    [
        ("byte", "1234", [0x34, 0]),
        ("short", "1234", [0x1234, 0]),
        ("double", "0102030405060708", [0x05060708, 0x01020304]),
        ("beshort", "1234", [0x3412, 0]),
        ("beword", "00345678", [0x78563400, 0]),
        ("bytes", "0102030405", [0x04030201, 5]),
    ],
)
def test_plain_types(patched, kind, data, words):
    assert patched(f"patch=0,EE,00200000,{kind},{data}")[:2] == words


@pytest.mark.parametrize(
    "text, words",
    [
        ("20200000 FFFFFFFF;00200000 00000012;10200002 00003456", [0x3456FF12, 0, 0, 0]),
        ("30100001 00200000;30200300 00200004;30500000 00200008;00000002 0", [0xFF, 0x300, 0xFFFFFFFE, 0]),
        ("40200000 00020003;00000007 00000001", [7, 0, 0, 8]),
        ("20200000 11223344;50200001 00000002;0020000C 0", [0x11223344, 0, 0, 0x2233]),
        (
            "20200000 00200000;20200004 00200008;60200000 ABCD1234;00010002 4;4 0",
            [0x200000, 0x200008, 0, 0x1234],
        ),
        ("60200000 1;00020001 00200004", [0, 0, 0, 0]),
        ("70200000 00100FF0;70200000 0020003C;70200001 004000FF", [0xF030, 0, 0, 0]),
        ("D0200000 02000001;20200000 1;20200004 2;20200008 3", [0, 0, 3, 0]),
        ("20200000 105;E1010005 00200000;20200004 1;E0010105 20200000;20200008 1", [0x105, 1, 0, 0]),
        ("90100000 0C000000;20200000 1", [1, 0, 0, 0]),
    ],
)
def test_extended_codes(patched, text, words):
    assert patched(codes(text)) == words


@pytest.mark.parametrize("place, count", [(0, 1), (1, 3), (2, 4), (3, 1)])
def test_the_place_says_when(patched, place, count):
    assert patched(codes("30000001 00200000", place), frames=3)[0] == count


def test_a_pattern_patches_code_wherever_it_is(twinstep, guest):
    Path("a.pnach").write_text("dpatch=0,2,1,0,03E00008,4,00851021,4,00851023 // addu to subu")
    assert twinstep("call", guest("walker.elf"), "add", 9, 2, "--patch", "a.pnach").stdout.startswith("7 ")


def test_a_call_that_runs_no_frame_sees_the_patches_for_each_frame(twinstep, guest):
    Path("a.pnach").write_text("patch=1,EE,00200000,word,0000002A")
    shown = twinstep("call", guest("walker.elf"), "add", 1, 2, "--patch", "a.pnach", "--show", "0x200000")
    assert "00200000: 0000002a" in shown.stdout


def test_patches_read_as_people_save_them(patched):
    text = "gametitle=Caf\xe9\r\n\r\n[A\\B]\r\n Patch = 0, ee, 0x200000,\tWORD, 2a  // life\r\n"
    assert patched(text.encode("utf-16"))[0] == patched(text.encode("cp1252"))[0] == 42
    assert patched(text.replace(",", ";").encode("utf-8-sig"))[0] == 42
    assert patched(text.replace("Caf\xe9", "ドットハック・感染拡大").encode("cp932"))[0] == 42


@pytest.mark.parametrize(
    "line, cause",
    [
        ("pach=0,EE,0,word,0", "expected 'patch=...'"),
        ("patch=7,EE,200000,word,0", "'7' is not a place"),
        ("patch=0,GS,200000,word,0", "'GS' is not EE or IOP"),
        ("patch=0,EE,0bad0000,word,0", "there is no memory at 0x0bad0000"),
        ("patch=0,EE,200000,float,0", "'float' is not byte"),
        ("patch=0,EE,200000,word", "'' is not a value"),
        ("patch=0,EE,200000,double,123456789abcdef01", "'123456789abcdef01' is not a value"),
        ("patch=0\tEE\t200000\tword\t0", "'0\tEE\t200000\tword\t0' is not a place"),
        ("patch=0,EE,40200000,extended,1", "the code 40200000 takes 2 extended lines"),
        ("patch=0,EE,B0200000,extended,1", "B0200000 00000001 is not a code"),
    ],
)
def test_a_mistake_is_placed_and_named(twinstep, guest, line, cause):
    Path("a.pnach").write_text(f"// first\n{line}\n")
    assert f"a.pnach:2: {cause}" in twinstep.refusal("run", guest("walker.elf"), "--patch", "a.pnach")
