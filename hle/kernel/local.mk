libcore_la_SOURCES += \
	hle/kernel/console.h \
	hle/kernel/format.c \
	hle/kernel/format.h \
	hle/kernel/instructions.h

# The EE's kernel, and the PS2 as a whole.
libcore_la_SOURCES += \
	hle/kernel/ee/alarms.c \
	hle/kernel/ee/console.c \
	hle/kernel/ee/deci2.c \
	hle/kernel/ee/diagnosis.c \
	hle/kernel/ee/exceptions.c \
	hle/kernel/ee/guest.c \
	hle/kernel/ee/handlers.c \
	hle/kernel/ee/interrupts.c \
	hle/kernel/ee/kernel.c \
	hle/kernel/ee/kernel.h \
	hle/kernel/ee/layout.c \
	hle/kernel/ee/layout.h \
	hle/kernel/ee/loader.c \
	hle/kernel/ee/processor.c \
	hle/kernel/ee/program.c \
	hle/kernel/ee/scheduler.c \
	hle/kernel/ee/semaphores.c \
	hle/kernel/ee/services.h \
	hle/kernel/ee/settings.c \
	hle/kernel/ee/sif_calls.c \
	hle/kernel/ee/syscalls.c \
	hle/kernel/ee/syscalls.h \
	hle/kernel/ee/threads.c

# The PS1's kernel.
libcore_la_SOURCES += \
	hle/kernel/ps1/card_directory.c \
	hle/kernel/ps1/card_directory.h \
	hle/kernel/ps1/card_files.c \
	hle/kernel/ps1/cards.c \
	hle/kernel/ps1/cards.h \
	hle/kernel/ps1/cdrom.c \
	hle/kernel/ps1/console.c \
	hle/kernel/ps1/control.c \
	hle/kernel/ps1/events.c \
	hle/kernel/ps1/exceptions.c \
	hle/kernel/ps1/files.c \
	hle/kernel/ps1/files.h \
	hle/kernel/ps1/hardware.c \
	hle/kernel/ps1/heap.c \
	hle/kernel/ps1/kernel.h \
	hle/kernel/ps1/layout.h \
	hle/kernel/ps1/library.c \
	hle/kernel/ps1/memory.c \
	hle/kernel/ps1/pads.c \
	hle/kernel/ps1/program.c \
	hle/kernel/ps1/sorting.c \
	hle/kernel/ps1/strings.c \
	hle/kernel/ps1/system.c \
	hle/kernel/ps1/terminal.c \
	hle/kernel/ps1/threads.c \
	hle/kernel/ps1/user_bios.c \
	hle/kernel/ps1/user_bios.h

unit_tests_SOURCES += \
	tests/unit/kernel/ps2_console.c
