"""Waiting for slow work without freezing the window."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.model.jobs import Cancelled, Job, T
from gridlab.gui.widgets.basics import label

_UNNOTICED_SECONDS = 0.04
_PATIENT_SECONDS = 0.5
_ALL_EVENTS = QEventLoop.ProcessEventsFlag.AllEvents
_NO_INPUT = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents


class _WaitDialog(Dialog):
    def __init__(self, parent: QWidget, text: str, cancellable: bool) -> None:
        super().__init__(parent, "gridlab", 300)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.setModal(True)
        self.body.addWidget(label(text))
        self.body.addWidget(QProgressBar(maximum=0, textVisible=False))
        if cancellable:  # by a click or Esc, but not by a Space that was typed ahead
            self.add_button("Cancel", Role.RejectRole).setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.show()


def wait_for(parent: QWidget, text: str, work: Callable[[], T], *, cancellable: bool = False) -> T:
    """Do `work` in a job. The window keeps drawing, and keys and clicks wait their turn.

    If the user gives up `cancellable` work, this raises Cancelled at once. The work runs to its end unseen,
    so it must change nothing.
    """
    job, began, notice = Job(lambda _: work()), perf_counter(), None
    job.join(_UNNOTICED_SECONDS)
    try:
        while job.is_alive():
            if not notice and perf_counter() - began > _PATIENT_SECONDS:
                notice = _WaitDialog(parent, text, cancellable)
            QApplication.processEvents(_ALL_EVENTS if notice and cancellable else _NO_INPUT)
            if notice and cancellable and notice.isHidden():
                raise Cancelled
            job.join(0.01)
    finally:
        if notice:
            notice.hide()
            notice.deleteLater()
    return job.result()
