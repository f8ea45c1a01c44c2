libcore_la_SOURCES += \
	src/tools/check/arguments.c \
	src/tools/check/arguments.h \
	src/tools/check/captures.c \
	src/tools/check/check.c \
	src/tools/check/check.h \
	src/tools/check/inputs.c \
	src/tools/check/inputs.h \
	src/tools/check/mutation.c \
	src/tools/check/mutation.h \
	src/tools/check/project.c \
	src/tools/check/project.h \
	src/tools/check/verdicts.c
