bin_PROGRAMS += twinstep
twinstep_SOURCES = \
	src/cli/call.c \
	src/cli/command.h \
	src/cli/compare.c \
	src/cli/completion.c \
	src/cli/diff.c \
	src/cli/frames.c \
	src/cli/frames.h \
	src/cli/graphics.c \
	src/cli/graphics.h \
	src/cli/gs.c \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/interrupt.c \
	src/cli/look.c \
	src/cli/machine_options.c \
	src/cli/main.c \
	src/cli/messages.c \
	src/cli/options.c \
	src/cli/output_checks.c \
	src/cli/paths.c \
	src/cli/paths.h \
	src/cli/pixel.c \
	src/cli/profile.c \
	src/cli/reference.c \
	src/cli/run.c \
	src/cli/session.c \
	src/cli/session.h \
	src/cli/summary.c \
	src/cli/test.c \
	src/cli/test_results.c \
	src/cli/test_results.h \
	src/cli/watch.c \
	src/cli/window.h

# The program holds the whole library and exports it, so that it runs from anywhere and plugins find it.
twinstep_CPPFLAGS = $(AM_CPPFLAGS)
twinstep_LDFLAGS = -export-dynamic
twinstep_LDADD = $(libcore_la_OBJECTS) $(libcore_la_LIBADD)
twinstep_DEPENDENCIES = $(libcore_la_OBJECTS)

if HAVE_SDL
twinstep_SOURCES += src/cli/controls.c src/cli/controls.h src/cli/window.c
twinstep_CPPFLAGS += $(patsubst -I%,-isystem %,$(SDL_CFLAGS))
twinstep_LDADD += $(SDL_LIBS)
else
twinstep_SOURCES += src/cli/no_window.c
endif

# These come from the option tables.
man1_MANS = twinstep.1
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/twinstep
CLEANFILES += twinstep.1 completion/twinstep

twinstep.1: twinstep$(EXEEXT)
	$(AM_V_GEN)./twinstep help --format man >$@.new && mv $@.new $@

completion/twinstep: twinstep$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./twinstep help --format bash >$@.new && mv $@.new $@

.PHONY: update-docs
update-docs: twinstep$(EXEEXT)
	./twinstep help --format markdown >$(srcdir)/docs/commands.md
