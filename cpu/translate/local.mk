libcore_la_SOURCES += cpu/translate/translate.h

if HAVE_ZYDIS
libcore_la_SOURCES += \
	cpu/translate/r5900/access.c \
	cpu/translate/r5900/branches.c \
	cpu/translate/r5900/calls.c \
	cpu/translate/r5900/cop2.c \
	cpu/translate/r5900/exits.c \
	cpu/translate/r5900/fetch.c \
	cpu/translate/r5900/float.c \
	cpu/translate/r5900/groups.c \
	cpu/translate/r5900/handlers.c \
	cpu/translate/r5900/integer.c \
	cpu/translate/r5900/misses.c \
	cpu/translate/r5900/multimedia.c \
	cpu/translate/r5900/paths.c \
	cpu/translate/r5900/registers.c \
	cpu/translate/r5900/system.c \
	cpu/translate/r5900/writer.h \
	cpu/translate/vu/blocks.c \
	cpu/translate/vu/branches.c \
	cpu/translate/vu/calls.c \
	cpu/translate/vu/divider.c \
	cpu/translate/vu/flow.c \
	cpu/translate/vu/lower.c \
	cpu/translate/vu/macros.c \
	cpu/translate/vu/macros.h \
	cpu/translate/vu/registers.c \
	cpu/translate/vu/upper.c \
	cpu/translate/vu/writer.h \
	cpu/translate/x86/assembler.c \
	cpu/translate/x86/assembler.h \
	cpu/translate/x86/code_memory.c \
	cpu/translate/x86/code_memory.h \
	cpu/translate/x86/floats.c \
	cpu/translate/x86/floats.h
else
libcore_la_SOURCES += cpu/translate/absent.c
endif
