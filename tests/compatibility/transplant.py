"""Usage: transplant.py GUEST BLANK STATE. Saves a state of BLANK in which GUEST is about to start."""

import sys

import twinstep

GUEST_SIZE = 128 * 1024

with twinstep.Machine(sys.argv[1]) as guest, twinstep.Machine(sys.argv[2]) as blank:
    base = blank.regs.pc
    blank.mem.write(base, guest.mem.read(base, GUEST_SIZE))
    blank.regs.pc = guest.regs.pc
    blank.save_state(sys.argv[3])
