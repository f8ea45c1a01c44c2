libcore_la_SOURCES += cpu/float/float.h
