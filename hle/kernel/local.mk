libcore_la_SOURCES += \
	hle/kernel/console.h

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
