# The Python package is put together in python/twinstep, with the library and the program inside it.
python_sources = $(wildcard $(srcdir)/src/python/twinstep/*.py $(srcdir)/src/python/twinstep/*.pyi) \
	$(srcdir)/src/python/twinstep/py.typed
EXTRA_DIST += $(python_sources) src/python/make_ffi.py pyproject.toml setup.py

if HAVE_CFFI
noinst_DATA += python/twinstep/_ffi.py python/twinstep/libtwinstep.so python/twinstep/twinstep \
	python/twinstep/py.typed
endif

python/twinstep/py.typed: $(python_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $^ $(@D)

python/twinstep/_ffi.py: src/python/make_ffi.py $(include_HEADERS) $(public_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(PYTHON) -B $< $(srcdir)/$(include_HEADERS) $@ $(PUBLIC_CPPFLAGS:-I%=%) >/dev/null && touch $@

python/twinstep/libtwinstep.so: | libtwinstep.la
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ln -sf ../../.libs/libtwinstep.so $@

python/twinstep/twinstep: twinstep$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ln -sf ../../twinstep$(EXEEXT) $@

clean-local:
	rm -rf python
