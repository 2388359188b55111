"""The Run menu, as rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT
from gridlab.algorithms.shared_options import SEED
from gridlab.errors import InputError
from gridlab.gui.actions import Action, Menu, Row, literal
from gridlab.gui.dialogs.base import FormDialog
from gridlab.gui.playback import Playback
from gridlab.gui.running.pins import Pin
from gridlab.gui.running.transport import SPEEDS
from gridlab.gui.widgets.form import OptionForm
from gridlab.options import Option

if TYPE_CHECKING:
    from gridlab.gui.running.parts import RunningParts

_EPISODES = Option("episodes", "Episodes", "integer", 2000, "How many episodes to run.", 1, 1_000_000)
_SEEDS = Option("seeds", "Seeds", "integer", 10, "How many times to finish the run.", 2, 1000)


class _Question(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, options: Sequence[Option], run: Callable[..., None]
    ) -> None:
        super().__init__(parent, title, "Run", 300)
        self._run = run
        self.form = OptionForm(options, 110)
        self.body.addWidget(self.form)
        self.form.fields[options[0].name].setFocus(Qt.FocusReason.TabFocusReason)

    def apply(self) -> None:
        if refusal := self.form.read():
            raise InputError(refusal)
        self._run(**self.form.values)


def run_rows(parts: "RunningParts") -> list[Row]:
    return [
        *_moving_rows(parts.workspace.playback),
        None,
        *_hand_rows(parts),
        None,
        Menu("Epis&odes", _episode_rows(parts)),
        Menu("&Compare", _compare_rows(parts)),
        Menu("I&nspector", parts.inspector.rows),
    ]


def _moving_rows(playback: Playback) -> list[Row]:
    def units() -> tuple[str, ...]:
        return playback.frame.spec.units if playback.frame else ()

    def next_unit() -> None:
        if units():
            playback.set_unit(units()[(units().index(playback.unit) + 1) % len(units())])

    def shift_speed(by: int) -> None:
        fixed = [speed for speed in SPEEDS if speed]
        now = fixed.index(playback.speed if playback.speed in fixed else 10)
        playback.set_speed(fixed[min(max(now + by, 0), len(fixed) - 1)])

    return [
        Action("&Play", playback.toggle, "Space", label=lambda: "&Pause" if playback.playing else "&Play"),
        Action("&Step", playback.step, "Right"),
        Action("Step &Back", partial(playback.step, -1), "Left"),
        Action("&Reset", playback.reset, "Home"),
        Action("&Finish", playback.finish, "End"),
        Action(
            "Cance&l", playback.cancel, "Ctrl+.", "Give up long work.", enabled=lambda: bool(playback.wait)
        ),
        None,
        Action("Next &Unit", next_unit, "U", "Change what one step is."),
        Action("F&aster", partial(shift_speed, 1), "]"),
        Action("Slo&wer", partial(shift_speed, -1), "["),
        Action(
            "Continue from These &Values",
            lambda: playback.set_continuing(not playback.continuing),
            tip="An edit keeps the present values and lets the change spread, instead of replaying the run.",
            checked=lambda: playback.continuing,
        ),
    ]


def _hand_rows(parts: "RunningParts") -> list[Row]:
    playback, view = parts.workspace.playback, parts.workspace.view

    def plans() -> bool:
        return playback.frame is not None and playback.frame.spec.takes_hand_steps

    def for_cell(text: str, kind: int, key: str) -> Action:
        def run() -> None:
            playback.by_hand(kind, view.selected)

        return Action(text, run, key, enabled=lambda: plans() and view.selected is not None)

    return [
        Action("&Evaluate Once", partial(playback.by_hand, EVALUATION), "E", "One evaluation sweep.", plans),
        Action(
            "&Improve Once", partial(playback.by_hand, IMPROVEMENT), "I", "Make the policy greedy.", plans
        ),
        for_cell("Evaluate the Selected Cell", EVALUATION, "Shift+E"),
        for_cell("Improve the Selected Cell", IMPROVEMENT, "Shift+I"),
    ]


def _episode_rows(parts: "RunningParts") -> list[Row]:
    studies, walker = parts.studies, parts.walker

    def ask() -> None:
        options = replace(_EPISODES, default=studies.episodes), replace(SEED, default=studies.episode_seed)
        _Question(parts.window, "Run Episodes", options, studies.run_episodes).open()

    ready = partial(_has, parts, "")
    return [
        Action("&Watch an Episode", walker.watch, "W", "The policy plays one episode.", ready),
        Action("&Drive the Agent", walker.drive, "D", "With the arrow keys, until Esc.", walker.can_drive),
        Action(
            "&Run Episodes…", ask, tip="Plot what they earn against the exact expectation.", enabled=ready
        ),
    ]


def _compare_rows(parts: "RunningParts") -> list[Row]:
    studies, view = parts.studies, parts.workspace.view

    def race() -> None:
        studies.race()
        _present(parts.comparison)

    def ask() -> None:
        options = [replace(_SEEDS, default=studies.seeds)]
        _Question(parts.window, "Repeat with Seeds", options, studies.repeat).open()

    def beside(pin: Pin) -> Action:
        return Action(
            literal(pin.label),
            partial(studies.toggle_beside, pin),
            enabled=partial(studies.fits_beside, pin),
            checked=lambda: view.beside is not None and view.beside.frame is pin.frame,
        )

    def pinned() -> list[Row]:
        return [*map(beside, studies.pins)] or [
            Action("Pin a run first", lambda: None, enabled=lambda: False)
        ]

    ready = partial(_has, parts, "")
    return [
        Action("&Pin This Run", studies.pin, "P", "Its curves stay on the plots.", ready),
        Action("&Table of Runs", lambda: _present(parts.comparison), "T", "The pinned runs, in numbers."),
        Menu("&Side by Side", pinned),
        Action(
            "&Unpin All", lambda: studies.unpin(studies.pins), "Shift+P", enabled=lambda: bool(studies.pins)
        ),
        None,
        Action("Compare Planning &Methods", race, "Ctrl+M", "Finish six of them on this world.", ready),
        Action(
            "&Repeat with Seeds…",
            ask,
            tip="Pin the mean and band of several runs.",
            enabled=partial(_has, parts, "seed"),
        ),
        None,
        Action(
            "&Gradient Estimates",
            lambda: _present(parts.gradients),
            "Ctrl+G",
            "The bias and variance of each way to estimate a policy learner's gradient.",
            partial(_has, parts, "policy_class"),
        ),
        Action(
            "&Objective by One Chance",
            partial(parts.plots.reveal, "curve"),
            tip="The exact objective as one action's chance varies in the selected cell or alias.",
            enabled=lambda: "curve" in parts.plots.offered(),
        ),
    ]


def _has(parts: "RunningParts", option: str) -> bool:
    """Whether there is a run, with this option if one is named."""
    frame = parts.workspace.playback.frame
    return frame is not None and (not option or option in frame.algorithm.config.options)


def _present(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
