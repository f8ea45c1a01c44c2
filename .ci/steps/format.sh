# The layout of all C, and the shell scripts.
install_packages clang-format shellcheck
files '*.c' '*.h' | xargs -P"$jobs" -n100 clang-format --dry-run --Werror
files quickstart tests/scenarios/run .ci/run '*.sh' | xargs shellcheck
