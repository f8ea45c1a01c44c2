libcore_la_SOURCES += \
	hle/kernel/console.h
