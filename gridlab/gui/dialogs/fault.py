"""One dialog for an unexpected error, whichever thread it happened on."""

import platform
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.widgets.basics import described, label


def about() -> str:
    from importlib.metadata import version

    return f"gridlab {version('gridlab')}, Python {platform.python_version()}, Qt {qVersion()}, {platform.platform()}"


class FaultDialog(Dialog):
    def __init__(self, details: str) -> None:
        super().__init__(QApplication.activeWindow(), "gridlab", 620)
        self.details = described(QPlainTextEdit(details), "Details", "")
        self.details.setReadOnly(True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.body.addWidget(label("Something went wrong inside gridlab.", "heading"))
        self.body.addWidget(
            label(
                "Your world is still open and can be saved. These details help to mend the fault.", wrap=True
            )
        )
        self.body.addWidget(self.details, 1)
        self.copy = self.add_button(
            "Copy Details", run=lambda: QApplication.clipboard().setText(self.details.toPlainText())
        )
        self.add_button("Close", Role.AcceptRole)


class _Reporter(QObject):
    """A fault in drawing repeats on every frame, so each place in the code is reported once."""

    _caught = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._places: set[object] = set()
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        place = kind, *((frame.f_code, line) for frame, line in traceback.walk_tb(trace))
        if place not in self._places:
            self._places.add(place)
            details = "".join(traceback.format_exception(kind, error, trace))
            print(details, file=sys.stderr)
            self._caught.emit(details)

    def _show(self, details: str) -> None:
        for window in QApplication.topLevelWidgets():
            if isinstance(window, FaultDialog) and window.isVisible():
                window.details.appendPlainText(details)
                return
        self._dialog = FaultDialog(f"{about()}\n\n{details}")
        self._dialog.show()


@contextmanager
def reporting_faults() -> Iterator[None]:
    reporter, before = _Reporter(), (sys.excepthook, threading.excepthook)
    sys.excepthook = reporter.catch
    threading.excepthook = lambda fault: reporter.catch(fault.exc_type, fault.exc_value, fault.exc_traceback)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = before
