"""The bar that moves the run, and says in words where it is."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.status_line import StatusLine
from gridlab.gui.panels.timeline import Timeline
from gridlab.gui.widgets.basics import button, described, hbox, styled
from gridlab.gui.widgets.fields import Dropdown
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.gui.widgets.theme import set_icon
from gridlab.render.wording import sentence
from gridlab.worlds.table import TableWorld

SPEEDS: dict[float | None, str] = {
    None: "Auto pace",
    **{each: f"{each:,} / s" for each in (1, 2, 5, 10, 30, 100, 300, 1000, 10_000)},
    math.inf: "Flat out",
}
_ONE_ROW = 900
"""The width that the bar needs for a single row."""
_UNIT_TIPS = {
    "backup": "one state's update",
    "update": "one change that the program made to a cell",
    "sweep": "one pass over the states",
    "phase": "a whole evaluation or improvement",
    "step": "one move of the agent",
    "episode": "one whole episode",
}


def until_rows(workspace: Workspace, again_key: str | tuple[str, ...] = ()) -> list[Row]:
    """The events that the run can go on to, and a row that repeats the last of them."""
    playback, view = workspace.playback, workspace.view
    steps = playback.condition(lambda spec: spec.takes_steps)

    learns = playback.condition(lambda spec: spec.learns)

    def can_fall() -> bool:
        world = workspace.document.world
        return not isinstance(world, TableWorld) or bool(world.holes)

    def usual_unit() -> str:
        return playback.frame.spec.units[1] if playback.frame else "sweep"

    def running_until(event: str) -> Callable[[], None]:
        return lambda: playback.run_until(event, view.selected)

    def end_unit() -> None:
        playback.run_until(usual_unit())

    others = {
        "cell": Action(
            "This &Cell Changes",
            running_until("cell"),
            tip="Its value, or one of its action values.",
            label=lambda: f"&This {workspace.document.world.state_noun.title()} Changes",
            enabled=lambda: steps() and view.selected is not None,
        ),
        "policy": Action("The &Policy Changes", running_until("policy"), tip="In any state.", enabled=steps),
        "fall": Action(
            "The Agent &Falls",
            running_until("fall"),
            tip="Into a hole or off a cliff. Only a learner has an agent.",
            enabled=lambda: learns() and can_fall(),
        ),
    }

    def again() -> None:
        last = others.get(playback.last_event)
        (last.run if last and last.enabled() else end_unit)()

    return [
        Action(
            "The Sweep or Episode &Ends",
            end_unit,
            enabled=steps,
            label=lambda: f"The {usual_unit().title()} &Ends",
        ),
        *others.values(),
        None,
        Action(
            "Run Until the Same &Again",
            again,
            again_key,
            "At first, the end of a sweep or an episode.",
            steps,
        ),
    ]


@guarded
class TransportBar(QWidget):
    def __init__(self, workspace: Workspace, type_scale: float = 1.0) -> None:
        """Enlarged, as for a lecture hall, the bar leaves out the speed."""
        super().__init__()
        self._scale = type_scale
        self._view, self._playback = workspace.view, workspace.playback
        playback = self._playback
        self._announced = ""
        styled(self, "panel").setMinimumWidth(round(420 * type_scale))
        self.setAccessibleName("Transport")
        self.reset = button("Reset", "Back to the start (Home key)", playback.reset, icon="reset")
        self.back = button("Back", "One step back (←)", lambda: playback.step(-1), icon="back")
        self.play = button("Play", "Play or pause (Space)", playback.toggle, role="primary", icon="play")
        self.play.setFixedWidth(round(76 * type_scale))
        self.step = button("Step", "One step forward (→)", playback.step, icon="step")
        self.finish = button("Finish", "Run to the end (End key)", playback.finish, icon="finish")
        self.units = Segmented("Step by", padding=round(6 * type_scale + 24 * (type_scale - 1)))
        self.units.chosen.connect(playback.set_unit)
        self.speed = described(Dropdown(), "Speed", "Steps a second. Auto pace starts slowly, and speeds up.")
        self.speed.addItems(list(SPEEDS.values()))
        self.speed.setFixedWidth(98)
        self.speed.activated.connect(lambda index: playback.set_speed(list(SPEEDS)[index]))
        self.until = button("Run until ▾", "Run until something happens. Shift+Space repeats it")
        self.until.setMenu(make_menu(Menu("", until_rows(workspace)), self))
        self.until.setStyleSheet(f"padding: 0 {round(8 * type_scale)}px; {self._sized(13, 25)}")
        self.timeline = Timeline(playback, type_scale)
        self.status = StatusLine(workspace, type_scale)
        self.cancel = button("Cancel", "Give up this work (Ctrl+.)", playback.cancel, role="link")

        buttons = self.reset, self.back, self.play, self.step, self.finish
        for each in buttons:
            each.setStyleSheet(f"padding: 0; {self._sized(13, 25)}")
            each.setIconSize(QSize(14, 14) * type_scale)
            if each is not self.play:
                each.setText("")
                each.setFixedWidth(round(30 * type_scale))
        self.cancel.setStyleSheet(self._sized(13, 20))
        self.units.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        moving = hbox(*buttons, 4, self.units, self.speed, spacing=4)
        moving.setAlignment(Qt.AlignmentFlag.AlignLeft)
        progress = hbox(self.until, (self.timeline, 2), (self.status, 3), self.cancel, spacing=6)
        self._rows = hbox(moving, (progress, 1), on=self, margins=(10, 5, 12, 5), spacing=4)
        self._rows.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._arrange(round(_ONE_ROW * type_scale))
        self._show_units(("backup", "sweep", "phase"))
        playback.frame_changed.connect(self._refresh)
        playback.state_changed.connect(self._refresh)
        self._view.changed.connect(self._follow_view)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(self.width())

    def _arrange(self, width: int) -> None:
        """One row where there is room, and otherwise the timeline below the buttons."""
        wide = width >= (_ONE_ROW if self._scale == 1 else 800 * self._scale)
        directions = QBoxLayout.Direction
        self._rows.setDirection(directions.LeftToRight if wide else directions.TopToBottom)
        self.speed.setHidden(self._scale > 1 or width < 530)
        self.setFixedHeight(round((44 if wide else 74) * self._scale))

    def _sized(self, type_size: int, height: int) -> str:
        return f"font-size: {round(type_size * self._scale)}px; min-height: {round(height * self._scale)}px"

    def _show_units(self, units: tuple[str, ...]) -> None:
        if units != tuple(self.units.buttons):
            self.units.set_segments(
                Segment(unit, unit.capitalize(), f"Step by {_UNIT_TIPS.get(unit, unit)}") for unit in units
            )
            for each in self.units.buttons.values():
                each.setStyleSheet(self._sized(12, 19))

    def _follow_view(self, name: str) -> None:
        if name == "targeting":
            self._refresh()

    def _refresh(self) -> None:
        playback, frame = self._playback, self._playback.frame
        if self.play.text() != (text := "Pause" if playback.playing else "Play"):
            self.play.setText(text)
            self.play.setAccessibleName(text)
            set_icon(self.play, text.lower())
        if frame:
            self._show_units(frame.spec.units_in_order)
        self.units.set_current(playback.unit or "sweep")
        if playback.speed in SPEEDS:
            self.speed.setCurrentIndex(list(SPEEDS).index(playback.speed))
        self.cancel.setVisible(playback.wait is not None)
        ending = frame.ending if frame else None
        trouble = ending.reason if ending and ending.status in ("diverged", "stuck") else ""
        if playback.wait:
            self.status.say(f"{playback.wait.words}…", share=playback.wait.share)
        elif playback.problem and self._view.targeting:
            self.status.say("Waiting for a target")
        elif playback.problem:
            self.status.say(sentence(playback.problem), alarming=True)
        elif ending:
            named = ending.reason.lower().startswith(ending.status)
            text = ending.reason if named else f"{ending.status.capitalize()} · {ending.reason}"
            self.status.say(text, brief=ending.status.capitalize(), alarming=bool(trouble))
        elif frame:
            self.status.say(frame.algorithm.describe())
        else:
            self.status.say("Cancelled. Play or step to go on." if playback.idle else "Getting ready…")
        reason = sentence(playback.problem) if playback.problem else ending.reason if ending else ""
        if playback.wait and reason and reason == self._announced:
            return  # other work has the status line for now, and the reason is no news after it
        self._announce(reason if reason and not self.status.fits(self.status.text) else trouble)

    def _announce(self, reason: str) -> None:
        """Show a reason that the status line can't hold below the canvas, for as long as it holds."""
        if reason != self._announced:
            self._view.withdraw(self._announced)
            self._view.notice = reason or self._view.notice
            self._announced = reason
