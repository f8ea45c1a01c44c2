# The sound and video decoders.
libcore_la_SOURCES += src/ps1/mdec/mdec.h
libcore_la_SOURCES += src/ps1/spu/envelope.c src/ps1/spu/envelope.h src/ps1/spu/internal.h \
	src/ps1/spu/interpolation.h src/ps1/spu/mixer.c src/ps1/spu/ps1_registers.c \
	src/ps1/spu/ps2_registers.c src/ps1/spu/reverb.c src/ps1/spu/spu.c src/ps1/spu/spu.h \
	src/ps1/spu/voice.c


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
