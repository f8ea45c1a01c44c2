"""Builds the Python package with autotools, so that a wheel carries the library and the program.

TWINSTEP_BUILD names a finished build folder to take them from instead. CONFIGURE_FLAGS goes to configure.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent


def build_with_autotools(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if not (ROOT / "configure").exists():
        subprocess.run(["autoreconf", "-i"], cwd=ROOT, check=True)
    flags = shlex.split(os.environ.get("CONFIGURE_FLAGS", ""))
    configure = os.path.relpath(ROOT / "configure", folder)
    subprocess.run([configure, f"PYTHON={sys.executable}", *flags], cwd=folder, check=True)
    subprocess.run(["make", f"-j{os.cpu_count() or 1}"], cwd=folder, check=True)
    return folder


class BuildPackage(build_py):  # type: ignore[misc]
    def run(self) -> None:
        built = os.environ.get("TWINSTEP_BUILD") or build_with_autotools(ROOT / "build-wheel")
        package = Path(built) / "python/twinstep"
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(package, Path(self.build_lib) / "twinstep", ignore=ignored, dirs_exist_ok=True)


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(
    cmdclass={"build_py": BuildPackage},
    distclass=PlatformDistribution,
    options={"build": {"build_base": "build-wheel/setuptools"}},
)
