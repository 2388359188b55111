"""Starting a program from a starter, running it again when it is saved, and going to its first mistake."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.coursework.starters import STARTERS, starter_text
from gridlab.formats.disk import replacing
from gridlab.gui.dialogs.base import showing_refusal
from gridlab.gui.dialogs.files import ask_for_program, ask_to_save
from gridlab.gui.model.jobs import Job
from gridlab.gui.model.watched_code import WatchedCode
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.inspector import Inspector
from gridlab.gui.widgets.menus import Action, Row
from gridlab.mdp import Cell
from gridlab.runs.frame import Place

if TYPE_CHECKING:
    from gridlab.gui.features.programs.panel import ProgramPanel

_POLL_MILLISECONDS = 100


class ProgramCommands(QObject):
    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        inspector: Inspector,
        bring_into_view: Callable[[Cell], None],
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._bring_into_view = window, workspace, bring_into_view
        self._playback, self._document = workspace.playback, workspace.document
        self._inspector = inspector
        self.panel: ProgramPanel | None = None
        """Made when the first program is watched."""
        self._job: Job[AlgorithmSpec] | None = None
        self._completing: AlgorithmSpec | None = None
        """The partial recording whose whole has been asked for."""
        # The file is polled, which also follows editors that replace it, and folders on a network.
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._look_at_file)
        self._playback.code_changed.connect(self._follow_code)
        self._playback.frame_changed.connect(self._complete)
        self._document.changed.connect(self._drop_job)
        self._follow_code()

    def starter_rows(self) -> list[Row]:
        tip = "A short Python file with a line or two to fill in. It runs here whenever you save it."
        return [
            Action(f"{title} to Fill In…", partial(self._ask_where, name), tip=tip)
            for name, title in STARTERS.items()
        ]

    def rows(self) -> list[Row]:
        playback = self._playback
        has_mistake = playback.condition(
            lambda spec: bool(spec.tape and spec.tape.assessment.position is not None)
        )
        choose = partial(ask_for_program, self._window, self._document.path, self.watch)
        return [
            Action(
                "&Watch a Program…", choose, "Ctrl+Shift+O", "Run a Python file or a notebook of your own."
            ),
            Action(
                "Run It &Again", self.run_again, "Ctrl+Shift+R", enabled=lambda: playback.code is not None
            ),
            Action("Go to the &First Wrong Update", self.go_to_mistake, "Shift+K", enabled=has_mistake),
        ]

    def watch(self, path: Path) -> None:
        self._playback.watch(WatchedCode(path))
        self._workspace.show_run()

    def run_again(self) -> None:
        if code := self._playback.code:
            self._playback.watch(code.renewed())

    def go_to_mistake(self) -> None:
        frame = self._playback.frame
        if frame and frame.spec.tape and (assessment := frame.spec.tape.assessment).position is not None:
            self._playback.go_to(Place(frame.spec.units[0], assessment.position))
            self._playback.set_unit(frame.spec.units[0])
            self._workspace.show_run()
            self._workspace.view.selected = None
            self._workspace.view.view = "q" if frame.spec.tape.holds_q else "values"
            if assessment.state is not None and assessment.state < frame.mdp.cells:
                self._bring_into_view(frame.mdp.cell(assessment.state))

    def _ask_where(self, name: str) -> None:
        def write(path: Path) -> None:
            with showing_refusal(self._window, "The starter was not saved."):
                with replacing(path) as temporary:
                    temporary.write_text(starter_text(name), encoding="utf-8")
                self.watch(path)

        ask_to_save(self._window, self._document.path, "New Program", "Python", f"{name}.py", [".py"], write)

    def _follow_code(self) -> None:
        self._drop_job()
        if self._playback.code:
            from gridlab.gui.features.programs.panel import ProgramPanel

            self.panel = self.panel or ProgramPanel(self._playback, self._inspector, self.go_to_mistake)
            self._timer.start()
        else:
            self._timer.stop()

    def _look_at_file(self) -> None:
        if (code := self._playback.code) and code.was_saved():
            self.run_again()

    def _drop_job(self) -> None:
        if self._job:
            self._job.stop()
        self._job = self._completing = None

    def _complete(self) -> None:
        """While the first part of a long program is shown, record all of it."""
        playback, frame, code = self._playback, self._playback.frame, self._playback.code
        if not (code and frame and frame.spec.tape and frame.spec.tape.is_partial):
            return
        if frame.spec is not self._completing and code.recorded(self._document.world) is frame.spec:
            self._completing = frame.spec
            work = partial(code.record, frame.world, whole=True)
            self._job = playback.start_job(work, lambda _: playback.watch(code), f"Running {code.path.name}")
