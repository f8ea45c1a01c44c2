# What every step starts with. The current folder is the top of the checkout.
. .ci/prepare.sh

root=$PWD
work=$root/build-ci
jobs=$(nproc)
python=/usr/bin/python3 # the one that Debian's packages serve

# The install from git builds what `test` has built already, and the compiler cache makes that free.
install_packages ccache git
export PATH=/usr/lib/ccache:$PATH CCACHE_DIR=${CCACHE_DIR:-$work/ccache} CCACHE_NOHASHDIR=1
export CONFIGURE_FLAGS=--enable-werror

fail() {
    echo "$*" >&2
    exit 1
}

# The files that git knows or would add, of those that match the patterns.
files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

# Moves to an empty folder outside the checkout, which goes when the step ends.
enter_scratch_folder() {
    scratch=$(mktemp -d)
    trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
    cd "$scratch"
}

# Runs the main job with the program given: boot, compare a replaced function, dump frames.
check_main_job() {
    rm -rf frames
    "$@" demo --quiet --headless --frames 120 --hle CheckRange=compare --dump-frames frames --report report.json
    $python "$root/.ci/check_main_job.py" report.json frames
}
