EXTRA_DIST += $(wildcard $(srcdir)/tests/conformance/*.py $(srcdir)/tests/conformance/sets/*.py)

# make conformance SETS="../ps2autotests ../ps1-tests"
.PHONY: conformance
conformance: all
	PYTHONPATH=$(srcdir) $(PYTHON) -B -m tests.conformance --build $(builddir) $(SETS)

noinst_PROGRAMS += r3000-steps
r3000_steps_SOURCES = tests/conformance/r3000_steps.c
r3000_steps_LDADD = libcore.la
