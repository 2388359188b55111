"""Waiting for slow work without freezing the window."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from time import perf_counter
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.running.tasks import Cancelled
from gridlab.gui.widgets.basics import label

Outcome = TypeVar("Outcome")

_UNNOTICED_SECONDS = 0.04
_PATIENT_SECONDS = 0.5
_ALL_EVENTS = QEventLoop.ProcessEventsFlag.AllEvents
_NO_INPUT = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents


class _Notice(Dialog):
    def __init__(self, parent: QWidget, text: str, cancellable: bool) -> None:
        super().__init__(parent, "gridlab", 300)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.setModal(True)
        self.body.addWidget(label(text))
        self.body.addWidget(QProgressBar(maximum=0, textVisible=False))
        if cancellable:  # by a click or Esc, but not by a Space that was typed ahead
            self.add_button("Cancel", Role.RejectRole).setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.show()


def wait_for(
    parent: QWidget, text: str, work: Callable[[], Outcome], *, cancellable: bool = False
) -> Outcome:
    """Do `work` on another thread. The window keeps drawing, and keys and clicks wait their turn.

    If the user gives up `cancellable` work, this raises Cancelled at once. The work runs to its end unseen,
    so it must change nothing.
    """
    thread = ThreadPoolExecutor(1)
    future, began, notice = thread.submit(work), perf_counter(), None
    thread.shutdown(wait=False)
    wait([future], _UNNOTICED_SECONDS)
    try:
        while wait([future], 0.01).not_done:
            if not notice and perf_counter() - began > _PATIENT_SECONDS:
                notice = _Notice(parent, text, cancellable)
            QApplication.processEvents(_ALL_EVENTS if notice and cancellable else _NO_INPUT)
            if notice and cancellable and notice.isHidden():
                raise Cancelled
    finally:
        if notice:
            notice.hide()
            notice.deleteLater()
    return future.result()
