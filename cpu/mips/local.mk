libcore_la_SOURCES += \
	cpu/mips/core.h
