"""The row of plots. Each one's title is a menu of what it can show."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from gridlab.gui.actions import Action, Menu, Row, make_menu
from gridlab.gui.dialogs.base import sentence
from gridlab.gui.running.chart import Chart
from gridlab.gui.running.charts import CHARTS, charts_of
from gridlab.gui.running.follower import Follower
from gridlab.gui.running.plot import MARGIN
from gridlab.gui.running.plot_view import PlotView
from gridlab.gui.running.studies import Studies
from gridlab.gui.running.study_charts import (
    CURVE_TITLE,
    EPISODES_TITLE,
    episodes_chart,
    varied_action,
    work_out_curve,
)
from gridlab.gui.running.tasks import Progress
from gridlab.gui.running.throttle import Throttle
from gridlab.gui.widgets.basics import button, described
from gridlab.gui.workspace import Workspace
from gridlab.mdp import Cell
from gridlab.runs.frame import Frame

_STUDIES = {
    "episodes": (EPISODES_TITLE, "What sampled episodes earned, against the exact expectation."),
    "curve": (
        CURVE_TITLE,
        "The exact objective as one action's chance varies in the selected cell or alias.",
    ),
}
_TITLES = {key: (kind.title, kind.tip) for key, kind in CHARTS.items()} | _STUDIES


class Pane(PlotView):
    def __init__(self, key: str) -> None:
        super().__init__(titled=False)
        self.key = key
        self.title = button("", "Choose what this plot shows", lambda: None, role="quiet")
        self.title.setParent(self)
        self.set_type_scale(1.0)

    def set_type_scale(self, scale: float) -> None:
        super().set_type_scale(scale)
        self.title.setStyleSheet(f"font-weight: 600; font-size: {round(13 * scale)}px; color: palette(text)")
        self._place_title()

    def _place_title(self) -> None:
        self.title.adjustSize()
        self.title.move(
            round(MARGIN * self.type_scale) - 2, round(18 * self.type_scale - self.title.height() / 2)
        )

    def show_chart(self, chart: Chart) -> None:
        if self.title.text() != (text := f"{chart.title} ▾"):
            self.title.setText(text)
            self._place_title()
            described(self, chart.title, _TITLES[self.key][1] + " Click to go there." * (self.key in CHARTS))
        self.set_chart(chart)


class Plots(QSplitter):
    def __init__(
        self, workspace: Workspace, studies: Studies, keys: tuple[str, ...] = ("trace", "delta", "error")
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._workspace, self._studies, playback = workspace, studies, workspace.playback
        self.panes = [Pane(key) for key in keys]
        self._offered: tuple[list[str], bool] = ([], False)
        self._curve = Chart(CURVE_TITLE, message="Working it out…")
        self._curve_action: str | None = None
        self._curve_cell: Cell | None = None
        self._curve_follower = Follower(playback, self._work_out_curve, self._take_curve, self)
        for index, pane in enumerate(self.panes):
            self.addWidget(pane)
            self.setStretchFactor(index, 1)
            pane.title.setMenu(make_menu(Menu("", partial(self.rows, pane)), pane))
            pane.sought.connect(playback.seek)
        self.setSizes([5400, 3300, 4100][: len(keys)])
        self._throttle = Throttle(self._refresh, 30, self)
        playback.frame_changed.connect(self._follow_frame)
        workspace.view.changed.connect(self._follow_view)
        studies.pins_changed.connect(self._throttle.request)
        studies.sampled.connect(partial(self.reveal, "episodes"))
        self._refresh()

    def offered(self) -> list[str]:
        frame = self._workspace.playback.frame
        keys = charts_of(frame) if frame else []
        return keys + ["curve"] * ("objective" in keys) + ["episodes"] * bool(self._studies.sample)

    def rows(self, pane: Pane) -> list[Row]:
        def choice(key: str) -> Action:
            title, tip = _TITLES[key]
            return Action(title, partial(self.choose, pane, key), tip=tip, checked=lambda: pane.key == key)

        def action(name: str) -> Action:
            return Action(
                f"Chance of {name}", partial(self._vary, name), checked=lambda: self._varied() == name
            )

        rows: list[Row] = [*map(choice, self.offered())]
        if pane.key == "curve":
            rows += [None, *map(action, self._workspace.document.world.actions)]
        return rows

    def choose(self, pane: Pane, key: str) -> None:
        if frame := self._workspace.playback.frame:
            self._fit_panes(frame)
        pane.key = key
        self._follow_frame()

    def reveal(self, key: str) -> None:
        """Show a chart, in the last pane unless it is in sight already."""
        self.show()
        self.choose(next((pane for pane in self.panes if pane.key == key), self.panes[-1]), key)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_frame()

    def _follow_view(self, name: str) -> None:
        if name == "selected":
            self._follow_frame()

    def _follow_frame(self) -> None:
        if self.isVisible():
            self._throttle.request()
            self._curve_cell = self._workspace.view.selected
            if any(pane.key == "curve" for pane in self.panes) and "curve" in self.offered():
                self._curve_follower.request()

    def _refresh(self) -> None:
        frame = self._workspace.playback.frame
        if frame:
            self._fit_panes(frame)
        for pane in self.panes:
            pane.show_chart(self._chart(pane.key, frame))

    def _fit_panes(self, frame: Frame) -> None:
        """Another family of algorithm starts from its usual plots."""
        keys, offered = charts_of(frame), self.offered()
        fixed = "return" in keys and frame.algorithm.evaluates_only  # so its objective is a flat line
        usual = [key for key in keys if not (fixed and key == "objective")]
        for pane, key in zip(self.panes, usual, strict=False):
            if (keys, fixed) != self._offered or pane.key not in offered:
                pane.key = key
        self._offered = keys, fixed

    def _chart(self, key: str, frame: Frame | None) -> Chart:
        if frame is None:
            return Chart(_TITLES[key][0])
        if key == "episodes" and self._studies.sample:
            return episodes_chart(self._studies.sample)
        return self._curve if key == "curve" else CHARTS[key].make(frame, self._studies.pins)

    def _vary(self, action: str) -> None:
        self._curve_action = action
        self._follow_frame()

    def _varied(self) -> str:
        return varied_action(self._workspace.document.world.actions, self._curve_action)

    def _work_out_curve(self, frame: Frame, progress: Progress) -> Chart:
        return work_out_curve(frame, self._curve_cell, self._curve_action, progress)

    def _take_curve(self, curve: Chart | str) -> None:
        self._curve = Chart(CURVE_TITLE, message=sentence(curve)) if isinstance(curve, str) else curve
        self._throttle.request()
