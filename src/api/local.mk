include_HEADERS = src/api/include/twinstep.h
public_HEADERS += \
	src/api/include/twinstep/debugger.h \
	src/api/include/twinstep/machine.h \
	src/api/include/twinstep/states.h \
	src/api/include/twinstep/titles.h

libcore_la_SOURCES += \
	src/api/capture_format.c \
	src/api/capture_format.h \
	src/api/captures.c \
	src/api/container.c \
	src/api/container.h \
	src/api/functions.c \
	src/api/listeners.c \
	src/api/machine.c \
	src/api/machine.h \
	src/api/pcsx2_state.c \
	src/api/profile.c \
	src/api/program.c \
	src/api/replay.c \
	src/api/run.c \
	src/api/states.c \
	src/api/titles.c \
	src/api/verify.c

# Outputs, pad scripts and inspection.
public_HEADERS += \
	src/api/include/twinstep/inspect.h \
	src/api/include/twinstep/outputs.h \
	src/api/include/twinstep/pad_scripts.h
libcore_la_SOURCES += \
	src/api/frame_writer.c \
	src/api/inspect.c \
	src/api/json.c \
	src/api/json.h \
	src/api/outputs.c \
	src/api/pad_scripts.c \
	src/api/report.c

# Graphics tools.
public_HEADERS += src/api/include/twinstep/graphics.h
libcore_la_SOURCES += \
	src/api/graphics.c \
	src/api/graphics.h \
	src/api/graphics_difference.c \
	src/api/graphics_dump.c \
	src/api/graphics_pictures.c

# Listings, extraction and scenarios.
public_HEADERS += \
	src/api/include/twinstep/scenarios.h
libcore_la_SOURCES += \
	src/api/extract.c \
	src/api/inspect.h \
	src/api/inspect_text.c \
	src/api/listing.c \
	src/api/scenario/document.c \
	src/api/scenario/document.h \
	src/api/scenario/expect.c \
	src/api/scenario/operand.c \
	src/api/scenario/operand.h \
	src/api/scenario/probes.c \
	src/api/scenario/run.c \
	src/api/scenario/sample.c \
	src/api/scenario/scenario.h \
	src/api/scenario/setup.c \
	src/api/scenario/table.c \
	src/api/scenario/table.h \
	src/api/scenario/trace.c \
	src/api/scenario/trace.h \
	src/api/values.c \
	src/api/values.h

# The GDB stub, and PCSX2's patches.
libcore_la_SOURCES += \
	src/api/gdb/connection.c \
	src/api/gdb/connection.h \
	src/api/gdb/debugger.c \
	src/api/gdb/debugger.h \
	src/api/gdb/monitor.c \
	src/api/gdb/packets.c \
	src/api/gdb/points.c \
	src/api/gdb/registers.c \
	src/api/patches/extended.c \
	src/api/patches/patches.h \
	src/api/patches/pnach.c
lib_LTLIBRARIES += libtwinstep.la
libtwinstep_la_SOURCES =
libtwinstep_la_LIBADD = libcore.la
libtwinstep_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^tw_'
pkgconfig_DATA = twinstep.pc
