"""One dialog for an unexpected error, whichever thread it happened on."""

import math
import platform
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.widgets.basics import described, label

_QUIET_SECONDS = 10


def about() -> str:
    from importlib.metadata import version

    parts = {"gridlab": version("gridlab"), "Python": platform.python_version(), "Qt": qVersion()}
    return ", ".join([*(f"{name} {number}" for name, number in parts.items()), platform.platform()])


class ErrorDialog(Dialog):
    def __init__(self, details: str) -> None:
        super().__init__(QApplication.activeWindow(), "gridlab", 620)
        self.details = described(QPlainTextEdit(details), "Details", "")
        self.details.setReadOnly(True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.body.addWidget(label("Something went wrong inside gridlab.", "heading"))
        advice = "Your world is still open and can be saved. These details help to mend the fault."
        self.body.addWidget(label(advice, wrap=True))
        self.body.addWidget(self.details, 1)
        self.copy = self.add_button(
            "Copy Details", run=lambda: QApplication.clipboard().setText(self.details.toPlainText())
        )
        self.add_button("Close", Role.AcceptRole)


class _ErrorReporter(QObject):
    """Shows errors. One in drawing repeats on every frame, so a repeat is shown only after a quiet spell."""

    _caught = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._last_seen: dict[object, float] = {}
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        place = kind, *((frame.f_code, line) for frame, line in traceback.walk_tb(trace))
        is_news = monotonic() - self._last_seen.get(place, -math.inf) > _QUIET_SECONDS
        self._last_seen[place] = monotonic()
        if is_news:
            details = "".join(traceback.format_exception(kind, error, trace))
            print(details, file=sys.stderr)
            self._caught.emit(details)

    def _show(self, details: str) -> None:
        for window in QApplication.topLevelWidgets():
            if isinstance(window, ErrorDialog) and window.isVisible():
                window.details.appendPlainText(details)
                return
        self._dialog = ErrorDialog(f"{about()}\n\n{details}")
        self._dialog.finished.connect(self._begin_quiet_spell)
        self._dialog.show()

    def _begin_quiet_spell(self) -> None:
        self._last_seen = dict.fromkeys(list(self._last_seen), monotonic())


@contextmanager
def reporting_errors() -> Iterator[None]:
    reporter, before = _ErrorReporter(), (sys.excepthook, threading.excepthook)
    sys.excepthook = reporter.catch
    threading.excepthook = lambda fault: reporter.catch(fault.exc_type, fault.exc_value, fault.exc_traceback)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = before
