# The VIFs and the IPU.
libcore_la_SOURCES += src/ps2/vif.c src/ps2/vif.h src/ps2/vif_commands.c src/ps2/vif_internal.h \
	src/ps2/vif_unpack.c src/ps2/vif_unpack.h
libcore_la_SOURCES += \
	src/ps2/ipu/bitstream.h \
	src/ps2/ipu/colour.c \
	src/ps2/ipu/colour.h \
	src/ps2/ipu/commands.c \
	src/ps2/ipu/internal.h \
	src/ps2/ipu/ipu.c \
	src/ps2/ipu/ipu.h \
	src/ps2/ipu/macroblock.c \
	src/ps2/ipu/macroblock.h \
	src/ps2/ipu/vlc.c \
	src/ps2/ipu/vlc.h

# The EE's side of the board.
libcore_la_SOURCES += \
	src/ps2/bus.c \
	src/ps2/clocks.h \
	src/ps2/dma_transfer.c \
	src/ps2/dma_transfer.h \
	src/ps2/dmac.c \
	src/ps2/dmac.h \
	src/ps2/gif.c \
	src/ps2/gif.h \
	src/ps2/intc.c \
	src/ps2/intc.h \
	src/ps2/ps2.c \
	src/ps2/ps2.h \
	src/ps2/queue.c \
	src/ps2/queue.h \
	src/ps2/sif.c \
	src/ps2/sif.h \
	src/ps2/timers.c \
	src/ps2/timers.h \
	src/ps2/vector_path.c \
	src/ps2/vector_path.h \
	src/ps2/video.c \
	src/ps2/video.h


unit_tests_SOURCES += \
	tests/unit/ps2/board.c \
	tests/unit/ps2/board.h \
	tests/unit/ps2/dmac.c \
	tests/unit/ps2/gif.c \
	tests/unit/ps2/sif.c \
	tests/unit/ps2/timers.c \
	tests/unit/ps2/video.c
