"""A user of the real window, who waits for the run."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

COMPILING = 120_000
"""Milliseconds: a first run compiles its kernels."""


class User:
    """Presses keys in the real window, and waits for what they set going."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.document, self.view = window.workspace.document, window.workspace.view
        self.playback = window.workspace.playback

    @property
    def frame(self):
        return self.playback.frame

    @property
    def sweeps(self):
        return self.frame.algorithm.counts["sweeps"]

    @property
    def status(self):
        return self.window.transport.status.text

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=COMPILING)

    def wait(self):
        self.until(lambda: self.playback.idle and not self.playback.has_jobs)

    def press(self, *keys, wait=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            self.qtbot.keyClick(self.window.focusWidget(), combination.key(), combination.keyboardModifiers())
        if wait:
            self.wait()

    def click(self, widget, at=None):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.wait()

    def choose(self, dropdown, text):
        dropdown.showPopup()
        dropdown.view().setCurrentIndex(dropdown.model().index(dropdown.findText(text), 0))
        self.qtbot.keyClick(dropdown.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.wait()

    def edit(self, **rules):
        self.document.edit(self.document.world.with_rules(**rules), "Rules")
