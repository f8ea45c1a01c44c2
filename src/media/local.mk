libcore_la_SOURCES += \
	src/media/card.h \
	src/media/disc.h \
	src/media/elf.h \
	src/media/exe.h \
	src/media/image.h \
	src/media/iso9660.h \
	src/media/kind.h \
	src/media/pad_script.h \
	src/media/wav.h
