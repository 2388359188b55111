"""A limit on how often a panel updates, so that the canvas keeps its frame rate."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QObject, QTimer

_FRAME_MILLISECONDS = 20
"""The wait for one more request, so that the panel is painted together with that frame."""


class Throttle(QObject):
    """Calls a function soon after each request, but so seldom that it takes little of the GUI thread."""

    def __init__(self, function: Callable[[], object], milliseconds: int, parent: QObject) -> None:
        super().__init__(parent)
        self._function, self._gap = function, milliseconds / 1000
        self._next = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.request)

    def request(self) -> None:
        began = perf_counter()
        if began >= self._next:
            self._timer.stop()
            self._function()
            self._next = began + max(self._gap, 6 * (perf_counter() - began))
        elif not self._timer.isActive():
            self._timer.start(_FRAME_MILLISECONDS + int(1000 * (self._next - began)))
