unit_tests_SOURCES += \
	tests/unit/gs/coverage.c \
	tests/unit/gs/display.c \
	tests/unit/gs/dump.c \
	tests/unit/gs/memory.c \
	tests/unit/gs/missing.c \
	tests/unit/gs/packets.c \
	tests/unit/gs/pixels.c \
	tests/unit/gs/rig.c \
	tests/unit/gs/rig.h \
	tests/unit/gs/sampling.c \
	tests/unit/gs/scribble.c \
	tests/unit/gs/textures.c \
	tests/unit/gs/tuned.c
