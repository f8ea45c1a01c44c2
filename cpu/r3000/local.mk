libcore_la_SOURCES += \
	cpu/r3000/r3000.h
