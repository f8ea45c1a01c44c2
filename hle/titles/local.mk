include hle/titles/standin/local.mk

AM_CPPFLAGS += -DTITLES_FOLDER='"$(srcdir)/hle/titles"'
libcore_la_SOURCES += \
	hle/titles/embed.h \
	hle/titles/standin/standin.c \
	hle/titles/titles.c \
	hle/titles/titles.h
EXTRA_DIST += hle/titles/standin/profile.ini
hle/titles/standin/standin.lo: standin.iso hle/titles/standin/profile.ini
