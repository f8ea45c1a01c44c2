"""`python -m twinstep`, and the `twinstep` command that pip installs: the program in the package."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).with_name("twinstep"), ["twinstep", *sys.argv[1:]])


if __name__ == "__main__":
    main()
