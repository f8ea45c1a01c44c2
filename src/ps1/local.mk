# The sound and video decoders.
libcore_la_SOURCES += src/base/zigzag.h src/ps1/mdec/mdec.c src/ps1/mdec/mdec.h src/ps1/mdec/picture.c \
	src/ps1/mdec/picture.h
libcore_la_SOURCES += src/ps1/spu/envelope.c src/ps1/spu/envelope.h src/ps1/spu/internal.h \
	src/ps1/spu/interpolation.h src/ps1/spu/mixer.c src/ps1/spu/ps1_registers.c \
	src/ps1/spu/ps2_registers.c src/ps1/spu/reverb.c src/ps1/spu/spu.c src/ps1/spu/spu.h \
	src/ps1/spu/voice.c
unit_tests_SOURCES += tests/unit/decoders/ipu.c tests/unit/decoders/mdec.c tests/unit/decoders/rig.h \
	tests/unit/decoders/spu.c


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

# The PS1's own board.
libcore_la_SOURCES += \
	src/ps1/board.c \
	src/ps1/board.h \
	src/ps1/bus.c \
	src/ps1/cd/cd.h \
	src/ps1/cd/commands.c \
	src/ps1/cd/controller.h \
	src/ps1/cd/drive.c \
	src/ps1/cd/ports.c \
	src/ps1/cd/xa.c \
	src/ps1/cd/xa.h \
	src/ps1/clock.h \
	src/ps1/memory_card.c \
	src/ps1/memory_card.h \
	src/ps1/pad.c \
	src/ps1/pad.h \
	src/ps1/sio.c \
	src/ps1/sio.h \
	src/ps1/video.c

unit_tests_SOURCES += \
	tests/unit/ps1/cd.c \
	tests/unit/ps1/dma.c \
	tests/unit/ps1/gpu.c \
	tests/unit/ps1/gte.c \
	tests/unit/ps1/kernel.c \
	tests/unit/ps1/pixels.c \
	tests/unit/ps1/polling.c \
	tests/unit/ps1/rig.c \
	tests/unit/ps1/rig.h \
	tests/unit/ps1/sio.c \
	tests/unit/ps1/timers.c
