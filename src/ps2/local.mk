# The VIFs and the IPU.
libcore_la_SOURCES += src/ps2/vif.h src/ps2/ipu/ipu.h

# The EE's side of the board.
libcore_la_SOURCES += \
	src/ps2/clocks.h \
	src/ps2/dmac.h \
	src/ps2/gif.h \
	src/ps2/intc.h \
	src/ps2/sif.h
