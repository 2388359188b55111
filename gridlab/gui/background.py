"""Waiting for slow work without freezing the window."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from time import perf_counter
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

Outcome = TypeVar("Outcome")

_UNNOTICED_SECONDS = 0.04
_PATIENT_SECONDS = 0.5


def wait_for(parent: QWidget, text: str, work: Callable[[], Outcome]) -> Outcome:
    """Do `work` on another thread. The window keeps drawing, and keys and clicks wait their turn."""
    with ThreadPoolExecutor(1) as thread:
        future, began, notice = thread.submit(work), perf_counter(), None
        wait([future], _UNNOTICED_SECONDS)
        while wait([future], 0.01).not_done:
            if not notice and perf_counter() - began > _PATIENT_SECONDS:
                notice = QProgressDialog(text, "", 0, 0, parent)
                notice.setWindowTitle("gridlab")
                notice.setCancelButton(None)
                notice.setWindowModality(Qt.WindowModality.WindowModal)
                notice.show()
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if notice:
            notice.hide()
            notice.deleteLater()
        return future.result()
