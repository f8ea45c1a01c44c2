# The sound and video decoders.
libcore_la_SOURCES += src/ps1/mdec/mdec.h src/ps1/spu/spu.h

