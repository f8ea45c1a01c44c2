# make bench [BENCH_JSON=FILE] [BENCH_WORKLOAD=FILE.c] [BENCH_FLAGS="--cpu-time --turns N ROW..."]
EXTRA_PROGRAMS += benchmarks
benchmarks_CFLAGS = $(AM_CFLAGS) $(UNICORN_CFLAGS) $(OSMESA_CFLAGS)
benchmarks_LDADD = libcore.la $(UNICORN_LIBS) $(OSMESA_LIBS)
benchmarks_SOURCES = \
	tests/bench/bench.h \
	tests/bench/cpu.c \
	tests/bench/gs.c \
	tests/bench/main.c \
	tests/bench/peers.c \
	tests/bench/peers.h \
	tests/bench/realtime.c \
	tests/bench/scene.c \
	tests/bench/scene.h \
	tests/bench/scene_gs.c \
	tests/bench/scene_mesa.c \
	tests/bench/vu.c

EXTRA_DIST += tests/bench/guest/start.S tests/bench/guest/workload.c
CLEANFILES += benchmarks$(EXEEXT) tests/bench/workload.elf

BENCH_WORKLOAD = $(srcdir)/tests/bench/guest/workload.c

# MIPS II, which every peer runs. Always rebuilt, as BENCH_WORKLOAD may name another file.
.PHONY: bench tests/bench/workload.elf
tests/bench/workload.elf:
	$(AM_V_GEN)$(MKDIR_P) tests/bench && $(GUEST_CC) $(GUEST_CFLAGS) -march=mips2 -mabi=32 -msoft-float \
		-Wl,-Ttext-segment=0x100000,-e,_start -o $@ $(srcdir)/tests/bench/guest/start.S $(BENCH_WORKLOAD)

bench: $(BUILT_SOURCES) tests/bench/workload.elf tests/guests/hopper.cue
	@test -n "$(UNICORN_LIBS)" && test -n "$(OSMESA_LIBS)" || \
		{ echo "make bench needs libunicorn-dev and libosmesa6-dev: install them and configure again" >&2; exit 1; }
	@$(MAKE) $(AM_MAKEFLAGS) benchmarks$(EXEEXT)
	./benchmarks $(if $(BENCH_JSON),--json "$(BENCH_JSON)") $(BENCH_FLAGS)
