#!/bin/sh
# Usage: make_samples.sh FOLDER
# Makes the binary samples with today's twinstep, from the text ones that are in FOLDER already.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build
guests=$build/tests/guests
cd "$1"
run() {
    "$build/twinstep" run --headless --quiet "$@"
}
save_state() {
    guest=$1 blank=$2 state=$3
    shift 3
    PYTHONPATH=$build/python python3 -B "$here/transplant.py" "$guests/$guest" "$blank" "$state"
    run "$blank" --load-state "$state" --save-state "$state" "$@"
}

python3 make_blanks.py
save_state walker.elf blank.elf walker.state --frames 3
save_state tally.exe blank.exe tally.state --frames 130 --pad tally.pad
rm blank.elf blank.exe

cc -shared -fPIC $(PKG_CONFIG_PATH=$build pkg-config --cflags twinstep) plugin.c -o plugin.so
run "$guests/walker.elf" --frames 3 --gs-dump walker.gs.zst --plugin ./plugin.so --hle add=compare --capture calls
mv calls/add-*3.twcall add.twcall
rm -r calls plugin.so

run "$guests/tally.exe" --frames 260 --pad tally.pad --card tally.mcr
run "$build/standin.iso" --frames 150 --card standin.ps2
xz -f tally.mcr standin.ps2
