libcore_la_SOURCES += \
	cpu/mips/core.h \
	cpu/mips/disassemble.h \
	cpu/mips/exception.h
