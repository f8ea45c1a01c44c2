# What `make install` gives, used as a stranger would use it.
install_packages g++ man-db
./quickstart build
enter_scratch_folder
make -s -C "$root/build" install DESTDIR="$scratch/staged" >/dev/null
prefix=$scratch/staged/usr/local

for file in bin/twinstep lib/libtwinstep.so.0 lib/pkgconfig/twinstep.pc include/twinstep.h \
    share/twinstep/titles/{hack,rugrats,standin}/profile.ini share/man/man1/twinstep.1 \
    share/bash-completion/completions/twinstep; do
    [ -s "$prefix/$file" ] || fail "$file was not installed"
done
bash -n "$prefix/share/bash-completion/completions/twinstep"
warnings=$(man --warnings -l "$prefix/share/man/man1/twinstep.1" 2>&1 >/dev/null)
[ -z "$warnings" ] || fail "The manual page has faults: $warnings"

export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$scratch/staged
flags=$(pkg-config --cflags twinstep)

echo "The library exports the header's functions, all named tw_, and nothing else."
nm -D --defined-only --format=just-symbols "$prefix/lib/libtwinstep.so" | sort >exported
echo '#include <twinstep.h>' >header.c
gcc $flags -fsyntax-only -aux-info prototypes header.c
sed -n 's/.* extern [^(]*\b\(tw_\w*\) (.*/\1/p' prototypes | grep -v '^tw_plugin' | sort -u | diff - exported

echo "The header serves C and C++."
echo 'int main(void) { return !tw_version(); }' >>header.c
for compiler in 'gcc -std=c11' 'g++ -std=c++11 -x c++'; do
    $compiler -Wall -Wextra -Werror $flags header.c $(pkg-config --libs twinstep) -o header
    ./header
done

check_main_job twinstep
cp -r "$root/docs/examples/own-title" .
make -s -C own-title check
