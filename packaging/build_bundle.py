"""Build gridlab for people who have no Python, for the system that this runs on.

python3 packaging/build_bundle.py

It needs only Python 3.11 or later, works in build/bundle, and leaves a folder and an archive in dist.
"""

import platform
import shutil
import sys
import tomllib

from start import PYTHON, ROOT, VENV, install_system_packages, pip_installs, say, succeeds

RECIPE = ROOT / "packaging" / "bundle"
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
BUILD_PYTHON = WORK / "venv" / PYTHON.relative_to(VENV)


def must(what: str, *command: object) -> None:
    say(f"{what}…")
    if not succeeds(*command):
        sys.exit(f"{what} failed.")


def install() -> None:
    """In an environment of its own, so that nothing else that is installed gets into the bundle."""
    if not BUILD_PYTHON.exists():
        must("Making an environment", sys.executable, "-m", "venv", WORK / "venv")
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools would keep deleted modules there
    say("Installing gridlab…")
    if not pip_installs(BUILD_PYTHON, "--no-compile", "--requirement", RECIPE / "tools.txt", ROOT):
        sys.exit("Installing gridlab failed.")


def archive() -> str:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    name = DIST / f"gridlab-{version}-{system}-{platform.machine().lower()}"
    folder = "gridlab.app" if system == "macos" else "gridlab"
    say("Packing…")
    return shutil.make_archive(str(name), "zip" if system == "windows" else "gztar", DIST, folder)


def main() -> None:
    if sys.platform == "linux" and not shutil.which("objdump"):
        sys.exit("PyInstaller needs objdump. On Debian or Ubuntu: sudo apt install binutils")
    install_system_packages()  # the bundle takes its copies of them from this system
    install()
    folders = ["--workpath", WORK, "--distpath", DIST]
    flags = ["--noconfirm", "--clean", "--log-level", "WARN", *folders]
    must("Bundling", BUILD_PYTHON, "-P", "-m", "PyInstaller", *flags, RECIPE / "gridlab.spec")
    program = DIST / "gridlab" / ("gridlab-cli" if sys.platform == "win32" else "gridlab")
    must("Trying it", program, "export", "small-gridworld", "--strip", "0,3,end", "-o", WORK / "tried.png")
    must("Trying a lesson's formulas", program, "export", "first-tour", "-o", WORK / "tried.pdf")
    must("Trying a user's program", program, "check", "frozenlake-4x4", "--code", RECIPE / "trial.py")
    say(f"Made {archive()}")


if __name__ == "__main__":
    main()
