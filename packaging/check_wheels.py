"""Check that gridlab's requirements have wheels for each kind of computer. It installs nothing.

python3 packaging/check_wheels.py

Like start.py, it tries the pinned versions and then the newest that fit. It exits with 1 if neither do.
"""

import json
import subprocess
import sys
import tempfile
import tomllib

from start import PINS, PIP_INSTALL, ROOT

OLDEST_PYTHON = 11
SHOWN = ("numba", "numpy", "PySide6_Essentials")


def manylinux(processor: str, glibc: int) -> list[str]:
    older = [f"manylinux_2_{minor}_{processor}" for minor in range(17, glibc + 1)]
    return [f"manylinux2014_{processor}", *older]


COMPUTERS = {
    "Windows": (["win_amd64"], 15),
    "macOS 12, Intel": (["macosx_12_0_x86_64"], 13),
    "macOS 12, Apple silicon": (["macosx_12_0_arm64"], 13),
    "macOS 13, Apple silicon": (["macosx_13_0_arm64"], 14),
    "macOS 14, Apple silicon": (["macosx_14_0_arm64"], 15),
    "Linux, x86-64, glibc 2.28": (manylinux("x86_64", 28), 13),
    "Linux, x86-64, glibc 2.34": (manylinux("x86_64", 34), 15),
    "Linux, ARM, glibc 2.39": (manylinux("aarch64", 39), 15),
}
"""Each with its platform tags, and the newest Python 3 for which numba and Qt have wheels there."""


def resolve(platforms: list[str], python: str, *flags: object) -> str:
    """The main versions that pip would choose. Raises LookupError with pip's reason if there are none."""
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *PIP_INSTALL, "--dry-run", "--report=-", f"--target={folder}", *flags]
        command += [f"--python-version={python}", *(f"--platform={each}" for each in platforms)]
        done = subprocess.run([*map(str, command), *requirements], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise LookupError(done.stderr.strip().splitlines()[-1])
    chosen = (each["metadata"] for each in json.loads(done.stdout)["install"])
    return ", ".join(sorted(f"{each['name']} {each['version']}" for each in chosen if each["name"] in SHOWN))


def fit(platforms: list[str], python: str) -> str:
    try:
        resolve(platforms, python, "--constraint", PINS)
    except LookupError:
        return resolve(platforms, python)
    return "the pinned versions"


def main() -> int:
    status = 0
    for computer, (platforms, newest) in COMPUTERS.items():
        for python in (f"3.{OLDEST_PYTHON}", f"3.{newest}"):
            try:
                outcome = fit(platforms, python)
            except LookupError as error:
                outcome, status = f"NONE: {error}", 1
            print(f"{computer}, Python {python}: {outcome}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
