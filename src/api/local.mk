include_HEADERS = src/api/include/twinstep.h
public_HEADERS += \
	src/api/include/twinstep/debugger.h \
	src/api/include/twinstep/machine.h \
	src/api/include/twinstep/states.h \
	src/api/include/twinstep/titles.h

libcore_la_SOURCES += \
	src/api/machine.h
