libcore_la_SOURCES += \
	hle/iop/iop.h \
	hle/iop/irx.h
