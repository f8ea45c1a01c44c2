unit_tests_SOURCES += \
	tests/unit/main.c \
	tests/unit/unit.h
