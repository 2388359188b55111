"""The row of plots. Each one's title is a menu of what it can show."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.latest_frame_job import LatestFrameJob
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button, described
from gridlab.gui.widgets.chart_view import ChartView
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.gui.widgets.throttle import Throttle
from gridlab.mdp import Cell
from gridlab.render.plots.catalogue import PLOTS, make_chart, plots_of, quick_plots_of
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.drawing import MARGIN
from gridlab.render.plots.episodes import episodes_chart
from gridlab.render.plots.objective_curve import CURVE_TITLE, varied_action, work_out_curve
from gridlab.render.wording import sentence
from gridlab.runs.frame import Frame


class PlotPane(ChartView):
    def __init__(self, key: str) -> None:
        super().__init__(titled=False)
        self.key = key
        self.title = button("", "Choose what this plot shows", role="quiet")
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
            kind = PLOTS[self.key]
            described(self, chart.title, f"{kind.tip} Click to go there." if kind.make else kind.tip)
        self.set_chart(chart)


@guarded
class PlotsPanel(QSplitter):
    content_changed = Signal()
    """`has_content` changed."""

    def __init__(self, workspace: Workspace, keys: tuple[str, ...] = ("trace", "delta", "error")) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._workspace, self._comparisons, playback = workspace, workspace.comparisons, workspace.playback
        self.panes = [PlotPane(key) for key in keys]
        self._offered: tuple[list[str], bool] = ([], False)
        self.has_content = False
        """Whether any pane has something to plot. It is kept up while the panel is hidden."""
        self._curve = Chart(CURVE_TITLE, message="Working it out…")
        self._curve_action: str | None = None
        self._curve_cell: Cell | None = None
        self._curve_job = LatestFrameJob(playback, self._work_out_curve, self._take_curve, self)
        for index, pane in enumerate(self.panes):
            self.addWidget(pane)
            self.setStretchFactor(index, 1)
            pane.title.setMenu(make_menu(Menu("", partial(self.rows, pane)), pane))
            pane.sought.connect(playback.seek)
        self.setSizes([5400, 3300, 4100][: len(keys)])
        self._throttle = Throttle(self._refresh, 30, self)
        playback.frame_changed.connect(self._follow_frame)
        workspace.view.changed.connect(self._follow_view)
        self._comparisons.pins_changed.connect(self._follow_frame)
        self._comparisons.sampled.connect(partial(self.reveal, "episodes"))
        self._refresh()

    def set_orientation(self, orientation: Qt.Orientation) -> None:
        """Vertical stacks the plots in a column, which has no room for a middle one."""
        if orientation != self.orientation():
            self.setOrientation(orientation)
            for pane in self.panes[1:-1]:
                pane.setVisible(orientation == Qt.Orientation.Horizontal)
            self.setSizes([5000] * len(self.panes))

    def offered(self) -> list[str]:
        """The run's plots that a pane can show now. The gradient estimates have a view of their own."""
        frame = self._workspace.playback.frame
        left_out = ["gradients"] if self._comparisons.sample else ["gradients", "episodes"]
        return [key for key in plots_of(frame.spec) if key not in left_out] if frame else []

    def slow_charts(self) -> dict[str, Chart]:
        """The charts in sight that took slow work, with settings that only the window knows."""
        return {pane.key: pane.chart for pane in self.panes if not PLOTS[pane.key].make}

    def rows(self, pane: PlotPane) -> list[Row]:
        def choice(key: str) -> Action:
            title, tip, *_ = PLOTS[key]
            return Action(title, partial(self.choose, pane, key), tip=tip, checked=lambda: pane.key == key)

        def action(name: str) -> Action:
            return Action(
                f"Chance of {name}", partial(self._vary, name), checked=lambda: self._varied() == name
            )

        rows: list[Row] = [*map(choice, self.offered())]
        if pane.key == "curve":
            rows += [None, *map(action, self._workspace.document.world.actions)]
        return rows

    def choose(self, pane: PlotPane, key: str) -> None:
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
        frame, slow = self._workspace.playback.frame, any(not PLOTS[pane.key].make for pane in self.panes)
        has_content = bool(frame and (frame.reached or slow or self._comparisons.pins))
        if has_content != self.has_content:
            self.has_content = has_content
            self.content_changed.emit()
        if self.isVisible():
            self._throttle.request()
            self._curve_cell = self._workspace.view.selected
            if any(pane.key == "curve" for pane in self.panes) and "curve" in self.offered():
                self._curve_job.request()

    def _refresh(self) -> None:
        frame = self._workspace.playback.frame
        if frame:
            self._fit_panes(frame)
        for pane in self.panes:
            pane.show_chart(self._chart(pane.key, frame))

    def _fit_panes(self, frame: Frame) -> None:
        """Give the panes their usual plots when the family of algorithm changes."""
        keys, offered = quick_plots_of(frame.spec), self.offered()
        fixed = frame.spec.learns and frame.algorithm.evaluates_only  # so its objective is a flat line
        usual = [key for key in keys if not (fixed and key == "objective")]
        for pane, key in zip(self.panes, usual, strict=False):
            if (keys, fixed) != self._offered or pane.key not in offered:
                pane.key = key
        self._offered = keys, fixed

    def _chart(self, key: str, frame: Frame | None) -> Chart:
        if frame is None:
            return Chart(PLOTS[key].title)
        if key == "episodes" and self._comparisons.sample:
            return episodes_chart(self._comparisons.sample)
        return self._curve if key == "curve" else make_chart(key, frame, self._comparisons.pins)

    def _vary(self, action: str) -> None:
        self._curve_action = action
        self._follow_frame()

    def _varied(self) -> str:
        return varied_action(self._workspace.document.world.actions, self._curve_action)

    def _work_out_curve(self, frame: Frame, progress: OnProgress) -> Chart:
        return work_out_curve(frame, self._curve_cell, self._curve_action, progress)

    def _take_curve(self, curve: Chart | str) -> None:
        self._curve = Chart(CURVE_TITLE, message=sentence(curve)) if isinstance(curve, str) else curve
        self._throttle.request()
