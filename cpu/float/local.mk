libcore_la_SOURCES += \
	cpu/float/arithmetic.c \
	cpu/float/divider.c \
	cpu/float/float.h \
	cpu/float/multiplier.h \
	cpu/float/vector.c \
	cpu/float/vector.h

unit_tests_SOURCES += \
	tests/unit/float/awkward.h \
	tests/unit/float/console.c \
	tests/unit/float/properties.c
