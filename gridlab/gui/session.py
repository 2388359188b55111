"""The open windows, from the first to the last."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QThread, QTimer
from PySide6.QtWidgets import QApplication

from gridlab.formats.loading import BUNDLED, load
from gridlab.gui.dialogs.base import Message
from gridlab.gui.dialogs.fault import reporting_faults
from gridlab.gui.files import note_recent
from gridlab.gui.recovery import LostWork, find_lost_work
from gridlab.gui.settings import recall, remember
from gridlab.gui.theme import THEME
from gridlab.gui.window import Window
from gridlab.gui.workspace import Workspace
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

windows: list[Window] = []


def run_session(world: BaseWorld | None, path: Path | None) -> None:
    if QThread.currentThread().loopLevel():
        open_window(world, path)
        return
    with reporting_faults(), _ending_on_interrupt():
        open_window(world, path)
        loop = QEventLoop()
        while windows:
            windows[0].closed.connect(loop.quit)
            loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def open_window(world: BaseWorld | None = None, path: Path | None = None) -> Window:
    THEME.set_mode(recall("theme", "system"))
    path = path.absolute() if path else None
    window = _show(Workspace(world or load(BUNDLED[0]), path))
    if path:
        note_recent(path)
    if not recall("launched", ""):
        remember("launched", "yes")
        _hint_until_first_step(window.workspace)
    QTimer.singleShot(0, window, partial(_offer_lost_work, window))
    return window


def _hint_until_first_step(workspace: Workspace) -> None:
    painting = ", or 5 and click to paint a hole" * isinstance(workspace.document.world, World)
    view, playback = workspace.view, workspace.playback
    view.notice = hint = f"Press Space to play, → to step{painting}. ? lists the keys."

    def withdraw() -> None:
        if view.notice == hint and playback.frame and playback.frame.position:
            view.notice = ""

    playback.frame_changed.connect(withdraw)


def _show(workspace: Workspace) -> Window:
    window = Window(workspace)
    windows.append(window)
    window.closed.connect(partial(_let_go, window))
    window.show()
    return window


def _let_go(window: Window) -> None:
    if window in windows:
        windows.remove(window)
        window.deleteLater()


def _offer_lost_work(window: Window) -> None:
    if not (lost := find_lost_work()):
        return

    def each(act: Callable[[LostWork], None]) -> None:
        for work in lost:
            act(work)

    names = ", ".join(f"“{work.name}”" for work in lost)
    answers = {
        "Restore": partial(each, partial(_restore, window)),
        "Discard": partial(each, LostWork.discard),
    }
    text = f"gridlab ended before the changes to {names} were saved."
    question = Message(window, "Restore unsaved work?", text, answers, "Later")
    question.rejected.connect(partial(each, LostWork.release))
    question.open()


def _restore(first: Window, work: LostWork) -> None:
    """Into a window that holds no other work. The old copy goes only once that window has made its own."""
    window = _show(Workspace(work.world)) if first.workspace.document.modified else first
    work.restore(window.workspace.document)
    if window.spare_copy.update().result():
        work.discard()


@contextmanager
def _ending_on_interrupt() -> Iterator[None]:
    """Ctrl+C in the terminal closes the windows, with the usual question about unsaved work."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, QApplication.closeAllWindows))
    pulse = QTimer(interval=250)  # Python handles a signal only when it next runs
    pulse.timeout.connect(lambda: None)
    pulse.start()
    try:
        yield
    finally:
        pulse.stop()
        signal.signal(signal.SIGINT, before)
