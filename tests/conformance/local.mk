EXTRA_DIST += $(wildcard $(srcdir)/tests/conformance/*.py $(srcdir)/tests/conformance/sets/*.py)

# make conformance SETS="../ps2autotests ../ps1-tests"
.PHONY: conformance
conformance: all
	PYTHONPATH=$(srcdir) $(PYTHON) -B -m tests.conformance --build $(builddir) $(SETS)
