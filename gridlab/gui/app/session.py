"""The open windows, from the first to the last."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, Qt, QThread, QTimer
from PySide6.QtWidgets import QApplication

from gridlab.coursework.lessons import LESSONS
from gridlab.errors import InputError
from gridlab.formats.loading import BUNDLED, load
from gridlab.gui.app.application import Application
from gridlab.gui.app.recovery import LostWork, find_lost_work
from gridlab.gui.app.window import Window
from gridlab.gui.dialogs.base import MessageDialog
from gridlab.gui.dialogs.error import reporting_errors
from gridlab.gui.dialogs.symbols import MapReader, SymbolsDialog, symbols_to_ask
from gridlab.gui.model.interpreter import load_numba, owns_process, tuned_interpreter
from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.model.settings import note_recent, recall, remember
from gridlab.gui.model.view_state import Offer
from gridlab.gui.model.watched_code import WatchedCode
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.theme import THEME
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

windows: list[Window] = []
_PRECOMPILE_AFTER = 2000  # ms from the first run's first frame


def run_session(world: BaseWorld | None, path: Path | None, code: WatchedCode | None = None) -> None:
    if _has_event_loop():
        open_window(world, path, code)
        return
    with reporting_errors(), tuned_interpreter(), _ending_on_interrupt():
        window = open_window(world, path, code)
        if owns_process():
            _precompile_soon(window)
        if isinstance(application := QApplication.instance(), Application):
            application.open_file = _open_offered
        loop = QEventLoop()
        while windows:
            windows[0].closed.connect(loop.quit)
            loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _precompile_soon(window: Window) -> None:
    def work(progress: OnProgress) -> None:
        load_numba()
        from gridlab.gui.model.precompiling import precompile

        precompile(progress)

    window.workspace.playback.frame_changed.connect(
        lambda: QTimer.singleShot(_PRECOMPILE_AFTER, lambda: Job(work)),
        Qt.ConnectionType.SingleShotConnection,
    )


def _open_offered(path: Path) -> None:
    if windows:
        windows[-1].files.open(path)


def _has_event_loop() -> bool:
    """Whether someone else runs Qt's event loop. After `%gui qt`, IPython runs it between cells."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    between_cells = str(getattr(shell, "active_eventloop", "")).startswith("qt")
    return between_cells or QThread.currentThread().loopLevel() > 0


def ask_about_symbols(error: InputError, read: MapReader) -> BaseWorld | None:
    """Ask about a map's unknown symbols before there is a window, and wait for its world."""
    worlds: list[BaseWorld] = []
    if symbols := symbols_to_ask(error):
        THEME.set_mode(recall("theme", "system"))
        with reporting_errors(), _ending_on_interrupt():
            SymbolsDialog(None, symbols, read, worlds.append).exec()
    return worlds[0] if worlds else None


def open_window(
    world: BaseWorld | None = None, path: Path | None = None, code: WatchedCode | None = None
) -> Window:
    THEME.set_mode(recall("theme", "system"))
    path = path.absolute() if path else None
    window = _show(Workspace(world or load(BUNDLED[0]), path))
    window.workspace.playback.watch(code)
    if path:
        note_recent(path)
    if not recall("launched", ""):
        remember("launched", "yes")
        _hint_until_first_step(window)
    QTimer.singleShot(0, window, partial(_offer_lost_work, window))
    return window


def _hint_until_first_step(window: Window) -> None:
    workspace = window.workspace
    painting = ", or 5 and click to paint a hole" if isinstance(workspace.document.world, World) else ""
    view, playback = workspace.view, workspace.playback
    view.notice = hint = f"Press Space to play, → to step{painting}. ? lists the keys."
    if not window.lessons.model.steps:
        view.offer = Offer(hint, "Take the tour", partial(window.lessons.open, LESSONS[0]))

    def withdraw() -> None:
        if playback.frame and playback.frame.position:
            view.withdraw(hint)

    playback.frame_changed.connect(withdraw)


def _show(workspace: Workspace) -> Window:
    window = Window(workspace)
    windows.append(window)
    window.closed.connect(partial(_forget, window))
    window.show()
    return window


def _forget(window: Window) -> None:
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
    question = MessageDialog(window, "Restore unsaved work?", text, answers, "Later")
    question.rejected.connect(partial(each, LostWork.release))
    question.open()


def _restore(first: Window, work: LostWork) -> None:
    """Restore work into a window that holds no other. The old copy goes once that has made its own."""
    window = _show(Workspace(work.world)) if first.workspace.document.modified else first
    work.restore(window.workspace.document)
    if window.autosave.update().result():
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
