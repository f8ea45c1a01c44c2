libcore_la_SOURCES += \
	hooks/analysis/backtrace.c \
	hooks/analysis/backtrace.h \
	hooks/analysis/call_stacks.c \
	hooks/analysis/call_stacks.h \
	hooks/analysis/coverage.c \
	hooks/analysis/coverage.h \
	hooks/analysis/listing.c \
	hooks/analysis/pointers.c \
	hooks/analysis/pointers.h \
	hooks/analysis/profile.c \
	hooks/analysis/readers.c \
	hooks/analysis/readers.h \
	hooks/analysis/recorder.c \
	hooks/analysis/recorder.h \
	hooks/analysis/run_difference.c \
	hooks/analysis/search.c \
	hooks/analysis/stores.c
