libcore_la_SOURCES += \
	cpu/r5900/r5900.h
