"""A seat at the real window, with a stopwatch on its event loop."""

from contextlib import ExitStack
from dataclasses import replace
from time import perf_counter

from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from gridlab.gui.app.session import open_window
from gridlab.gui.model.interpreter import claim_process, tuned_interpreter
from gridlab.worlds.generators import GENERATORS


class Seat(QObject):
    def __init__(self, folder):
        self.application = QApplication.instance() or QApplication([])
        super().__init__()
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
        claim_process()
        self._tuning = ExitStack()
        self._tuning.enter_context(tuned_interpreter())
        self.window = open_window()
        self.window.resize(1920, 1080)
        self.window.reset_panels()
        self.document, self.playback = self.window.workspace.document, self.window.workspace.playback
        self.canvas = self.window.canvas
        self.canvas.viewport().installEventFilter(self)
        self._shown, self._frames = None, 0
        self.settle()

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and self.playback.frame is not self._shown:
            self._shown, self._frames = self.playback.frame, self._frames + 1
        return False

    def open_lake(self, side, **run):
        lake = GENERATORS["lake"].make(rows=side, columns=side, holes=0.05)
        self.document.open(replace(lake, run=run))
        self.settle()

    def wait_until(self, condition):
        """As the app waits: `QTest.qWait` sleeps between its turns."""
        loop, timer = QEventLoop(), QTimer(interval=5)
        timer.timeout.connect(lambda: condition() and loop.quit())
        timer.start()
        loop.exec()
        timer.stop()

    def wait(self, seconds):
        end = perf_counter() + seconds
        self.wait_until(lambda: perf_counter() > end)

    def settle(self):
        self.wait(0.07)
        self.wait_until(lambda: self.playback.idle and not self.playback.has_jobs)

    def frame_rate(self, seconds=1.5):
        """New frames a second that reach the canvas."""
        frames, began = self._frames, perf_counter()
        self.wait(seconds)
        return (self._frames - frames) / (perf_counter() - began)

    def longest_stall(self, job):
        """The longest that a key would have waited, from the job's start until all it led to is shown."""
        beats = [perf_counter()]
        pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(lambda: beats.append(perf_counter()))
        pulse.start()
        job()
        self.settle()
        pulse.stop()
        return max(map(float.__sub__, beats[1:], beats)), beats[-1] - beats[0]

    def leave(self):
        self.document.mark_saved(self.document.path)
        self.window.close()
        self._tuning.close()
