"""Drawing without a display."""

import sys

from gridlab.errors import InputError
from gridlab.gui.display import check_libraries


def start_drawing() -> None:
    """Raises InputError, saying what is missing and how to get it."""
    check_libraries()
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    if not QApplication.instance():
        # Elsewhere a display is never wanting, and only the usual platform finds the fonts.
        QApplication(["gridlab", *["-platform", "offscreen"] * (sys.platform == "linux")])
    if not QFontDatabase.families():
        raise InputError(
            "there is no font to write with. On Debian or Ubuntu: sudo apt install fonts-dejavu-core"
        )
