"""The Run menu's rows for moving the run and playing episodes."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT
from gridlab.algorithms.shared_options import SEED
from gridlab.gui.canvas.episode_player import EpisodePlayer
from gridlab.gui.dialogs.base import OptionsDialog
from gridlab.gui.model.playback import Playback
from gridlab.gui.model.view_state import ViewState
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.algorithm import CONTINUING_TIP
from gridlab.gui.panels.transport import SPEEDS, until_rows
from gridlab.gui.widgets.menus import Action, Menu, Row
from gridlab.render.plots.episodes import SAMPLE_SIZE


def moving_rows(workspace: Workspace) -> list[Row]:
    playback = workspace.playback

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
        Menu("Run &Until", until_rows(workspace, "Shift+Space")),
        Action(
            "Cance&l", playback.cancel, "Ctrl+.", "Give up long work.", enabled=lambda: bool(playback.wait)
        ),
        None,
        Action(
            "Change How Far a Step &Goes",
            next_unit,
            "U",
            "A backup, a sweep or a phase; a step or an episode.",
        ),
        Action("F&aster", partial(shift_speed, 1), "]"),
        Action("Slo&wer", partial(shift_speed, -1), "["),
        Action(
            "Continue from These &Values",
            lambda: playback.set_continuing(not playback.continuing),
            tip=CONTINUING_TIP,
            checked=lambda: playback.continuing,
        ),
    ]


def hand_step_rows(playback: Playback, view: ViewState) -> list[Row]:
    plans = playback.condition(lambda spec: spec.takes_hand_steps)

    def for_cell(text: str, kind: int, key: str) -> Action:
        def run() -> None:
            playback.by_hand(kind, view.selected)

        def label() -> str:
            return text.replace("Cell", playback.document.world.state_noun.title())

        return Action(text, run, key, enabled=lambda: plans() and view.selected is not None, label=label)

    return [
        Action("&Evaluate Once", partial(playback.by_hand, EVALUATION), "E", "One evaluation sweep.", plans),
        Action(
            "&Improve Once", partial(playback.by_hand, IMPROVEMENT), "I", "Make the policy greedy.", plans
        ),
        for_cell("Evaluate the Selected Cell", EVALUATION, "Shift+E"),
        for_cell("Improve the Selected Cell", IMPROVEMENT, "Shift+I"),
    ]


def episode_rows(parent: QWidget, workspace: Workspace, player: EpisodePlayer) -> list[Row]:
    comparisons, ready = workspace.comparisons, workspace.playback.condition()

    def ask() -> None:
        options = (
            replace(SAMPLE_SIZE, default=comparisons.episodes),
            replace(SEED, default=comparisons.episode_seed),
        )
        OptionsDialog(parent, "Run Episodes", "Run", options, comparisons.run_episodes).open()

    return [
        Action("&Watch an Episode", player.watch, "W", "The policy plays one episode.", ready),
        Action("&Drive the Agent", player.drive, "D", "With the keys, until Esc.", player.can_drive),
        Action(
            "&Run Episodes…", ask, tip="Plot what they earn against the exact expectation.", enabled=ready
        ),
    ]
