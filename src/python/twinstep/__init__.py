"""Run PlayStation 2 and PlayStation programs, swap their functions, and see where the two differ.

>>> machine = twinstep.Machine.demo()
>>> machine.call("fieldrand", 100)
38
"""

from ._binding import Error, GuestError, HostError, InputError, __version__
from ._cpu import Cpu, Hook
from ._floats import Floats
from ._functions import Function
from ._graphics import Frame, Graphics, GsDump, compare_frames
from ._machine import Machine, Snapshot, run_scenario
from ._memory import Memory, Registers
from ._recorder import Recorder
from ._records import Access, CallEvent, Mismatch, Missing, Overlay, ProfileRow, RandomOutcome, Symbol
from ._values import Int64, Quad

__all__ = [
    "Access",
    "CallEvent",
    "Cpu",
    "Error",
    "Floats",
    "Frame",
    "Function",
    "Graphics",
    "GsDump",
    "GuestError",
    "Hook",
    "HostError",
    "InputError",
    "Int64",
    "Machine",
    "Memory",
    "Mismatch",
    "Missing",
    "Overlay",
    "ProfileRow",
    "Quad",
    "RandomOutcome",
    "Recorder",
    "Registers",
    "Snapshot",
    "Symbol",
    "__version__",
    "compare_frames",
    "run_scenario",
]
