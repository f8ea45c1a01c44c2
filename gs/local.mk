libcore_la_SOURCES += \
	gs/chip.h gs/clut.c gs/clut.h gs/describe.c gs/display.c gs/draw_log.h gs/draw_queue.c \
	gs/draw_queue.h gs/draw_state.c gs/draw_state.h gs/dump/dump.h gs/dump/format.c gs/dump/format.h \
	gs/dump/player.c gs/dump/recorder.c gs/dump/stream.c gs/dump/stream.h gs/feedback.c gs/general.c \
	gs/gif.c gs/gs.c gs/gs.h gs/lines.c gs/memory.c gs/memory.h gs/missing.c gs/pixel.c gs/pixel.h \
	gs/privileged.c gs/raster.c gs/raster.h gs/registers.h gs/renderer.c gs/renderer.h gs/shape.c gs/shape.h \
	gs/surface.c gs/surface.h gs/texture.c gs/texture.h gs/texture_cache.c gs/texture_cache.h \
	gs/transfer.c gs/vector/attributes.h gs/vector/columns.h gs/vector/lanes.h gs/vector/sample.h \
	gs/vector/stages.h gs/vector/vector.c gs/vector/vector.h gs/vertex.c gs/views.c gs/views.h

unit_tests_SOURCES += \
	tests/unit/gs/coverage.c tests/unit/gs/display.c tests/unit/gs/dump.c tests/unit/gs/memory.c \
	tests/unit/gs/missing.c tests/unit/gs/packets.c tests/unit/gs/pixels.c tests/unit/gs/rig.c \
	tests/unit/gs/rig.h tests/unit/gs/scribble.c tests/unit/gs/textures.c tests/unit/gs/tuned.c
