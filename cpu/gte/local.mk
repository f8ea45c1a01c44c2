libcore_la_SOURCES += \
	cpu/gte/commands.c \
	cpu/gte/gte.h \
	cpu/gte/registers.c \
	cpu/gte/registers.h
