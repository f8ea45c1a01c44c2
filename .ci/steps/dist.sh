# The tarball is complete, and builds, installs and uninstalls with no cross compiler.
install_packages $test_packages
./quickstart build

# The other steps run every test, so this one builds cheaply and runs a few.
CK_RUN_SUITE=base PYTEST_ADDOPTS='-k main_job' \
    make -s -j"$jobs" -C build distcheck TESTS='unit-tests tests/scenarios/run' \
    DISTCHECK_CONFIGURE_FLAGS='-q GUEST_CC=no CFLAGS=-O0'

left_out=$(comm -23 <(files ':!:.*' | sort) <(tar -tf build/twinstep-*.tar.gz | cut -d/ -f2- | sort))
[ -z "$left_out" ] || fail "The tarball lacks these; list them in a local.mk: $left_out"
