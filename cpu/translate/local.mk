libcore_la_SOURCES += cpu/translate/translate.h

if HAVE_ZYDIS
libcore_la_SOURCES += \
	cpu/translate/assembler.c \
	cpu/translate/assembler.h \
	cpu/translate/code_memory.c \
	cpu/translate/code_memory.h \
	cpu/translate/floats.c \
	cpu/translate/floats.h \
	cpu/translate/mips.h \
	cpu/translate/mips_access.c \
	cpu/translate/mips_blocks.c \
	cpu/translate/mips_calls.c \
	cpu/translate/mips_cop2.c \
	cpu/translate/mips_exits.c \
	cpu/translate/mips_fetch.c \
	cpu/translate/mips_float.c \
	cpu/translate/mips_flow.c \
	cpu/translate/mips_integer.c \
	cpu/translate/mips_misses.c \
	cpu/translate/mips_multimedia.c \
	cpu/translate/mips_paths.c \
	cpu/translate/mips_registers.c \
	cpu/translate/mips_system.c \
	cpu/translate/vu.h \
	cpu/translate/vu_blocks.c \
	cpu/translate/vu_divider.c \
	cpu/translate/vu_flow.c \
	cpu/translate/vu_lower.c \
	cpu/translate/vu_macros.c \
	cpu/translate/vu_macros.h \
	cpu/translate/vu_registers.c \
	cpu/translate/vu_upper.c
else
libcore_la_SOURCES += cpu/translate/absent.c
endif
