libcore_la_SOURCES += cpu/vu/macro.h cpu/vu/vu.h
