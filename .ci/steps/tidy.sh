# clang-tidy on all C.
install_packages $build_packages $bench_packages check clang-tidy libpython3-dev

tidy() {
    xargs -P"$jobs" -I{} clang-tidy --quiet {} -- -std=gnu11 -fno-caret-diagnostics -I"$root" "$@"
}

libraries=$(pkg-config --cflags capstone libpng python3-embed sdl2 | sed 's/-I/-isystem /g')
files '*.c' ':!*/guest/*' ':!tests/guests' |
    tidy -D_GNU_SOURCE -DTITLES_FOLDER='""' -DPACKAGE_VERSION='""' -I"$root"/{src/api,hooks,src/base}/include $libraries
