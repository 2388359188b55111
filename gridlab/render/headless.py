"""Loading Qt, and starting it without a display."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from gridlab.errors import InputError

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0"
)
_QT_ARGUMENTS = ["gridlab", "-platform", "offscreen"] if sys.platform == "linux" else ["gridlab"]
"""Elsewhere a display is never wanting, and only the usual platform finds the fonts."""


def check_libraries() -> None:
    try:
        import PySide6.QtGui  # noqa: F401
    except ModuleNotFoundError:
        raise InputError("the app needs Qt: pip install PySide6-Essentials") from None
    except ImportError as error:
        raise missing_library(error) from None


def missing_library(error: Exception) -> InputError:
    return InputError(
        f"the window needs a system library that is missing ({error}). "
        f"On Debian or Ubuntu: sudo apt install {DEBIAN_PACKAGES}"
    )


def start_drawing() -> None:
    """Make Qt ready to draw into files, or raise InputError saying what is missing."""
    check_libraries()
    from PySide6.QtGui import QFontDatabase, QGuiApplication

    if not QGuiApplication.instance():
        QGuiApplication(_QT_ARGUMENTS)
    if not QFontDatabase.families():
        raise InputError(
            "there is no font to write with. On Debian or Ubuntu: sudo apt install fonts-dejavu-core"
        )


@contextmanager
def drawing_briefly() -> Iterator[None]:
    """Like `start_drawing`, inside someone else's program: it can't abort, and leaves Qt as it found it.

    A process has one Qt application, and one that only draws could not open a window later.
    """
    check_libraries()
    from PySide6.QtGui import QGuiApplication

    is_ours = not QGuiApplication.instance()
    if is_ours and not _qt_starts():
        raise InputError("Qt can't start here, so nothing can be drawn: reinstall PySide6-Essentials")
    try:
        start_drawing()
        yield
    finally:
        if is_ours and (application := QGuiApplication.instance()):
            from gridlab.render.text import forget_fonts

            forget_fonts()
            application.shutdown()


@cache
def _qt_starts() -> bool:
    """Tried in another process, since Qt aborts where its platform fails. A bundle brings its own."""
    trial = f"from PySide6.QtGui import QGuiApplication; QGuiApplication({_QT_ARGUMENTS})"
    command = [sys.executable, "-c", trial]
    return hasattr(sys, "frozen") or subprocess.run(command, capture_output=True).returncode == 0
