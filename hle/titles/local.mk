include hle/titles/standin/local.mk

AM_CPPFLAGS += -DTITLES_FOLDER='"$(srcdir)/hle/titles"'
libcore_la_SOURCES += \
	hle/titles/embed.h \
	hle/titles/hack/check_range.c \
	hle/titles/hack/dungeon.h \
	hle/titles/hack/engine.h \
	hle/titles/hack/entries.c \
	hle/titles/hack/facts.c \
	hle/titles/hack/facts.h \
	hle/titles/hack/hack.c \
	hle/titles/hack/hack.h \
	hle/titles/hack/light_inputs.c \
	hle/titles/hack/light_matrix.c \
	hle/titles/hack/maths.c \
	hle/titles/hack/range_arguments.c \
	hle/titles/hack/room.c \
	hle/titles/hack/room.h \
	hle/titles/hack/set_door.c \
	hle/titles/hack/set_light.c \
	hle/titles/hack/set_objects.c \
	hle/titles/hack/set_room.c \
	hle/titles/hack/set_water.c \
	hle/titles/hack/vectors.c \
	hle/titles/hack/vectors.h \
	hle/titles/hack/world_inputs.c \
	hle/titles/rugrats/body.c \
	hle/titles/rugrats/maths.c \
	hle/titles/rugrats/rugrats.c \
	hle/titles/rugrats/rugrats.h \
	hle/titles/standin/standin.c \
	hle/titles/titles.c \
	hle/titles/titles.h

# Profiles are part of the library. The installed copies are for users to start their own from.
hack_profiles = hle/titles/hack/profile.ini hle/titles/hack/mutation.ini hle/titles/hack/outbreak.ini \
	hle/titles/hack/quarantine.ini
hacktitledir = $(pkgdatadir)/titles/hack
rugratstitledir = $(pkgdatadir)/titles/rugrats
standintitledir = $(pkgdatadir)/titles/standin
dist_hacktitle_DATA = $(hack_profiles)
dist_rugratstitle_DATA = hle/titles/rugrats/profile.ini hle/titles/rugrats/carry.ini
dist_standintitle_DATA = hle/titles/standin/profile.ini

hle/titles/hack/hack.lo: $(hack_profiles)
hle/titles/rugrats/rugrats.lo: hle/titles/rugrats/profile.ini
hle/titles/standin/standin.lo: standin.iso hle/titles/standin/profile.ini
