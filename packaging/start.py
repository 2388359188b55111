"""Set gridlab up in .venv, if it isn't yet, and start it. Needs only Python 3.11 or later.

python3 packaging/start.py [ARGUMENTS]        the app, or any gridlab command
python3 packaging/start.py test [ARGUMENTS]   the tests
"""

import hashlib
import importlib.util
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"gridlab needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "packaging" / "requirements.txt"
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
# Only wheels: building numba or Qt from source needs tools that students don't have, and fails obscurely.
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:")

# What Qt needs on Debian and Ubuntu, and fonts.
SYSTEM_PACKAGES = """
    libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4
    libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libxkbcommon-x11-0
    fonts-dejavu-core fonts-inter
"""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: object, silently: bool = False) -> bool:
    """Set-up writes to standard error, so that gridlab's own output stays clean."""
    output = subprocess.DEVNULL if silently else sys.stderr
    return subprocess.call([str(word) for word in command], stdout=output, stderr=output) == 0


def pip_installs(python: Path, *arguments: object) -> bool:
    """Install the pinned versions, or where those have no wheels the newest that fit this computer."""
    if succeeds(python, *PIP_INSTALL, "--constraint", PINS, *arguments, silently=True):
        return True
    say("The pinned versions could not be installed. Trying the newest ones that fit this computer.")
    return succeeds(python, *PIP_INSTALL, *arguments)


def missing_system_packages() -> list[str]:
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return []
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    listing = subprocess.run(query, capture_output=True, text=True).stdout.replace(",", " ").splitlines()
    present = {name for line in listing if line.startswith("installed ") for name in line.split()}
    wanted = SYSTEM_PACKAGES.split()
    if not importlib.util.find_spec("ensurepip"):
        wanted.append(f"python3.{sys.version_info.minor}-venv")
    return [name for name in wanted if name not in present]


def install_system_packages() -> None:
    """As root, directly; otherwise only after asking. The commands without a window work regardless."""
    missing = missing_system_packages()
    if not missing:
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    update = [*sudo, "apt-get", "update", "-qq"]
    install = [*sudo, "apt-get", "install", "-qq", "-y", "--no-install-recommends", *missing]
    say(f"gridlab's window needs some system packages:\n    {shlex.join(update)}\n    {shlex.join(install)}")
    if sudo and not (shutil.which("sudo") and agrees("Run these commands now? [y/N]")):
        return
    os.environ.setdefault("DEBIAN_FRONTEND", "noninteractive")
    succeeds(*update)
    if not succeeds(*install):
        say("They could not be installed, so the window may not open.")


def agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    say(question)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def install_gridlab(for_testing: bool) -> None:
    """A stamp records what was installed, so a later start installs nothing unless that has changed."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    digest, stamp = hashlib.sha256(recipe).hexdigest(), VENV / "gridlab-installed"
    wanted, full = f"{digest} {for_testing}", f"{digest} True"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() in (wanted, full):
        return
    say(f"Installing gridlab in {VENV}. This takes a minute or two, once.")
    has_pip = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    if not (has_pip or succeeds(sys.executable, "-m", "venv", "--clear", VENV)):
        sys.exit(f"Could not make a virtual environment in {VENV}.")
    project = f"{ROOT}[test,lint]" if for_testing else ROOT
    if not pip_installs(PYTHON, "--editable", project):
        if not has_pip:  # so that the next try can use another Python
            shutil.rmtree(VENV, ignore_errors=True)
        sys.exit(
            f"Could not install gridlab's packages for Python {platform.python_version()} on "
            f"{platform.system()}, {platform.machine()}. pip's own reason is above, and docs/installing.md "
            "lists the systems that have them."
        )
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    for_testing = arguments[:1] == ["test"]
    install_system_packages()
    install_gridlab(for_testing)
    if for_testing:
        os.chdir(ROOT)
    module = ["pytest", *arguments[1:]] if for_testing else ["gridlab", *arguments]
    command = [str(PYTHON), "-P", "-m", *module]  # -P: a folder named gridlab must not hide the package
    if not WINDOWS:
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the app, which asks about unsaved work
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
