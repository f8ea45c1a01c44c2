#!/bin/sh
# Usage: make_samples.sh FOLDER
# Makes the binary samples with today's twinstep, from the text ones that are in FOLDER already.
set -eu
build=$(cd "$(dirname "$0")/../../build" && pwd)
cd "$1"
run() {
    "$build/twinstep" run --headless --quiet "$@"
}

install -m 644 "$build/tests/guests/walker.elf" "$build/tests/guests/tally.exe" .
cc -shared -fPIC $(PKG_CONFIG_PATH=$build pkg-config --cflags twinstep) plugin.c -o plugin.so
run walker.elf --frames 3 --save-state walker.state --gs-dump walker.gs.zst \
    --plugin ./plugin.so --hle add=compare --capture calls
mv calls/add-*3.twcall add.twcall
rm -r calls plugin.so

run tally.exe --frames 130 --pad tally.pad --save-state tally.state
run tally.exe --frames 260 --pad tally.pad --card tally.mcr
run "$build/standin.iso" --frames 150 --card standin.ps2
xz -f tally.mcr standin.ps2
