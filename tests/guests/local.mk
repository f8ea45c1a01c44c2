
# The subject of the command line's tests.
EXTRA_DIST += tests/guests/ee/walker.c
CLEANFILES += tests/guests/walker.elf
if HAVE_GUEST_CC
check_DATA += tests/guests/walker.elf
tests/guests/walker.elf: tests/guests/ee/walker.c tests/guests/ee/system.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(EE_CC) -Wl,-Ttext-segment=0x100000,-e,_start -o $@ $<
endif

# The EE's kernel.
EXTRA_DIST += tests/guests/ee/kernel.c tests/guests/ee/system.h
CLEANFILES += tests/guests/ee_kernel.elf
if HAVE_GUEST_CC
check_DATA += tests/guests/ee_kernel.elf
tests/guests/ee_kernel.elf: tests/guests/ee/kernel.c tests/guests/ee/system.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(EE_CC) -Wno-unused-parameter -Wl,-Ttext-segment=0x100000,-e,_start -o $@ $<
endif

# The IOP's kernel and modules.
iop_guests = tests/guests/iop_client.irx tests/guests/iop_kernel.irx tests/guests/iop_library.irx \
	tests/guests/iop_loader.irx
EXTRA_DIST += tests/guests/iop/client.c tests/guests/iop/kernel.c tests/guests/iop/library.c \
	tests/guests/iop/loader.c tests/guests/iop/system.h
CLEANFILES += $(iop_guests)
if HAVE_GUEST_CC
check_DATA += $(iop_guests)
$(iop_guests): tests/guests/iop_%.irx: tests/guests/iop/%.c tests/guests/iop/system.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(IRX_CC) -o $@.elf $< && $(MAKE_IRX) $@.elf iop_$* $@ && rm $@.elf
endif
