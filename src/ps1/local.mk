# The sound and video decoders.
libcore_la_SOURCES += src/ps1/mdec/mdec.h src/ps1/spu/spu.h


# Shared with the IOP.
libcore_la_SOURCES += \
	src/ps1/beam.c \
	src/ps1/beam.h \
	src/ps1/dma.c \
	src/ps1/dma.h \
	src/ps1/interrupts.c \
	src/ps1/interrupts.h \
	src/ps1/timers.c \
	src/ps1/timers.h
