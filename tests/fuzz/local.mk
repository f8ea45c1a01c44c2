# `make check` mutates every target's seeds briefly. For libFuzzer, configure a build of its own with
#     CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
# and run: make fuzz [FUZZ_SECONDS=N] [FUZZ_TARGETS='NAME...']. Findings are left in fuzz/.
# Guests run about twice as fast with -fno-sanitize-coverage=trace-cmp, but parsers are searched less well.
fuzz_sources = \
	tests/fuzz/binaries.c \
	tests/fuzz/code.c \
	tests/fuzz/code.h \
	tests/fuzz/containers.c \
	tests/fuzz/debug_info.c \
	tests/fuzz/debugger.c \
	tests/fuzz/fuzz.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/guests.c \
	tests/fuzz/iop.c \
	tests/fuzz/kernels.c \
	tests/fuzz/objects.c \
	tests/fuzz/streams.c \
	tests/fuzz/texts.c

check_PROGRAMS += fuzzer
TESTS += fuzzer
fuzzer_SOURCES = $(fuzz_sources) tests/fuzz/seeded.c
fuzzer_LDADD = libcore.la

EXTRA_PROGRAMS += libfuzzer
CLEANFILES += libfuzzer$(EXEEXT)
libfuzzer_SOURCES = $(fuzz_sources) tests/fuzz/libfuzzer.c
libfuzzer_LDFLAGS = -XCClinker -fsanitize=fuzzer
libfuzzer_LDADD = libcore.la

FUZZ_SECONDS = 600
FUZZ_TARGETS = $$(./fuzzer --list)

.PHONY: fuzz
fuzz: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) fuzzer$(EXEEXT) libfuzzer$(EXEEXT)
	@$(MKDIR_P) fuzz; status=0; for target in $(FUZZ_TARGETS); do \
		if FUZZ_TARGET=$$target FUZZ_CORPUS=fuzz/$$target ./libfuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=120 \
			-artifact_prefix=fuzz/$$target- fuzz/$$target 2>fuzz/$$target.log; \
		then echo "$$target: $$(tail -n 1 fuzz/$$target.log)"; \
		else echo "$$target: FAILED, see fuzz/$$target.log"; status=1; fi; \
	done; exit $$status
