# ruff on all Python, and mypy on all but the tests.
ruff_series=0.16

# Debian 12 has no ruff.
PATH=$PATH:$work/ruff/bin
if ! command -v ruff >/dev/null; then
    if command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$work/ruff" -c conda-forge "ruff=$ruff_series"
    else
        install_packages python3-venv
        $python -m venv "$work/ruff"
        "$work/ruff/bin/pip" install -q "ruff==$ruff_series.*"
    fi
fi
files '*.py' '*.pyi' | xargs ruff format --check
files '*.py' '*.pyi' | xargs ruff check

install_packages mypy
files '*.py' '*.pyi' ':!tests' | xargs $python -m mypy
