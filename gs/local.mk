libcore_la_SOURCES += gs/gs.h gs/draw_log.h
