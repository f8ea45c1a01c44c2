libcore_la_SOURCES += cpu/gte/gte.h
