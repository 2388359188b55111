"""Loading Qt, and starting it without a display."""

import sys

from gridlab.errors import InputError

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0"
)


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
        # Elsewhere a display is never wanting, and only the usual platform finds the fonts.
        QGuiApplication(["gridlab", "-platform", "offscreen"] if sys.platform == "linux" else ["gridlab"])
    if not QFontDatabase.families():
        raise InputError(
            "there is no font to write with. On Debian or Ubuntu: sudo apt install fonts-dejavu-core"
        )
