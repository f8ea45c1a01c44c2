public_HEADERS += \
	hooks/include/twinstep/analysis.h \
	hooks/include/twinstep/calls.h \
	hooks/include/twinstep/cpu.h \
	hooks/include/twinstep/floats.h \
	hooks/include/twinstep/hooks.h \
	hooks/include/twinstep/inputs.h \
	hooks/include/twinstep/replace.h \
	hooks/include/twinstep/symbols.h

libcore_la_SOURCES += \
	hooks/abi.c \
	hooks/abi.h \
	hooks/allocation.c \
	hooks/calls.c \
	hooks/calls.h \
	hooks/dispatch.c \
	hooks/fiber.c \
	hooks/fiber.h \
	hooks/floats.c \
	hooks/function.c \
	hooks/function.h \
	hooks/hooks.c \
	hooks/hooks.h \
	hooks/invoke.c \
	hooks/memory.c \
	hooks/native.c \
	hooks/native.h \
	hooks/registers.c \
	hooks/snapshot.c \
	hooks/snapshot.h \
	hooks/watch.c \
	hooks/watch.h \
	hooks/workbench.c \
	hooks/workbench.h \
	hooks/analysis/backtrace.c \
	hooks/analysis/backtrace.h \
	hooks/analysis/listing.c \
	hooks/analysis/profile.c \
	hooks/analysis/recorder.c \
	hooks/analysis/recorder.h \
	hooks/analysis/stores.c \
	hooks/compare/compare.c \
	hooks/compare/compare.h \
	hooks/compare/description.c \
	hooks/compare/description.h \
	hooks/compare/difference.c \
	hooks/compare/inputs.c \
	hooks/compare/journal.c \
	hooks/compare/journal.h \
	hooks/compare/rehearsal.c \
	hooks/compare/rehearsal.h \
	hooks/compare/result_use.c \
	hooks/compare/result_use.h \
	hooks/symbols/demangle.c \
	hooks/symbols/demangle.h \
	hooks/symbols/dwarf.c \
	hooks/symbols/dwarf.h \
	hooks/symbols/elf_symbols.c \
	hooks/symbols/files.c \
	hooks/symbols/overlays.c \
	hooks/symbols/places.c \
	hooks/symbols/table.c \
	hooks/symbols/table.h \
	hooks/symbols/types.c \
	hooks/symbols/types.h

unit_tests_SOURCES += \
	tests/unit/hooks/demangle.c
