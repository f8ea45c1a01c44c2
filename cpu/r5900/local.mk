libcore_la_SOURCES += \
	cpu/r5900/access.h \
	cpu/r5900/caches.c \
	cpu/r5900/caches.h \
	cpu/r5900/cop0.c \
	cpu/r5900/cop2.c \
	cpu/r5900/cpu.h \
	cpu/r5900/fpu.c \
	cpu/r5900/integer.c \
	cpu/r5900/issue.c \
	cpu/r5900/multimedia.c \
	cpu/r5900/multiply.c \
	cpu/r5900/multiply.h \
	cpu/r5900/performance.c \
	cpu/r5900/r5900.c \
	cpu/r5900/r5900.h \
	cpu/r5900/tlb.c
