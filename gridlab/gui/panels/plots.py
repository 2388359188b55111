"""The plots, in a row or a column. Each one's title is a menu of what it can show."""

from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter

from gridlab.gui.model.experiments import OUTDATED
from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.latest_frame_job import LatestFrameJob
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.plot_view import PlotPane
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Row
from gridlab.gui.widgets.throttle import Throttle
from gridlab.mdp import Cell
from gridlab.render.experiments import experiment_chart
from gridlab.render.keys import native_keys
from gridlab.render.plots.catalogue import PLOTS, make_chart, plots_of, quick_plots_of
from gridlab.render.plots.cell_value import cell_chart, is_updated, plotted_state
from gridlab.render.plots.chart import NO_ZOOM, Chart, Zoom
from gridlab.render.plots.episodes import episodes_chart
from gridlab.render.plots.objective_curve import CURVE_TITLE, varied_action, work_out_curve
from gridlab.render.wording import sentence
from gridlab.runs.cell_history import CellHistory, CellReplay
from gridlab.runs.frame import Frame

_ROOM = 280
"""The pixels along the panel that each pane needs. With fewer, the middle one is left out."""
_LEAST_ROOM = {Qt.Orientation.Horizontal: 240, Qt.Orientation.Vertical: 170}
"""With fewer pixels than this for each of two panes, only one is shown."""
_STANDING = {"curve", "episodes", "experiment"}
"""The plots that have something to show before the run's first step."""
_NO_CURVE = Chart(CURVE_TITLE, message="Working it out…")


@guarded
class PlotsPanel(QSplitter):
    content_changed = Signal()
    """`has_content` changed."""

    def __init__(self, workspace: Workspace, keys: tuple[str, ...] = ("trace", "delta", "error")) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._workspace, self._comparisons, playback = workspace, workspace.comparisons, workspace.playback
        self._first_keys = keys
        self.has_content = False
        """Whether any pane has something to plot. It is kept up while the panel is hidden."""
        self._usual: list[str] = []
        """The plots that this family of algorithm opens on."""
        self._cell: Cell | None = None
        """The selected cell, for the jobs to read."""
        self._curve = _NO_CURVE
        self._curve_action: str | None = None
        self._replay = CellReplay()
        self._cell_history: CellHistory | None = None
        self._jobs: dict[str, LatestFrameJob[Any]] = {
            "curve": LatestFrameJob(playback, self._work_out_curve, self._take_curve, self),
            "cell": LatestFrameJob(playback, self._replay_cell, self._take_cell_history, self),
        }
        self._throttle = Throttle(self._refresh, 45, self)
        playback.frame_changed.connect(self._follow_frame)
        workspace.document.opened.connect(self._start_afresh)
        workspace.view.changed.connect(self._follow_view)
        self._comparisons.pins_changed.connect(self._follow_frame)
        self._comparisons.sampled.connect(self._follow_sample)
        workspace.experiments.changed.connect(self._follow_frame)

    @cached_property
    def panes(self) -> list[PlotPane]:
        panes = [PlotPane(key) for key in self._first_keys]
        for index, pane in enumerate(panes):
            self.addWidget(pane)
            self.setStretchFactor(index, 1)
            pane.offer(partial(self.rows, pane))
            pane.sought.connect(self._workspace.playback.seek)
        self._share_room()
        return panes

    def set_orientation(self, orientation: Qt.Orientation) -> None:
        """Vertical stacks the plots in a column."""
        if orientation != self.orientation():
            self.setOrientation(orientation)
            self._share_room()
            self._follow_frame()

    def _share_room(self) -> None:
        in_a_row = self.orientation() == Qt.Orientation.Horizontal
        self.setSizes([4400, 3700, 3900][: self.count()] if in_a_row else [5000] * self.count())

    def _placed(self) -> list[PlotPane]:
        """The panes that there is room for."""
        length = self.width() if self.orientation() == Qt.Orientation.Horizontal else self.height()
        if length < 2 * _LEAST_ROOM[self.orientation()] and self.isVisible():
            return [self.panes[-1 if self.panes[-1].chosen in self.offered() else 0]]
        left_out = self.panes[1:-1] if length < _ROOM * len(self.panes) else []
        return [pane for pane in self.panes if pane not in left_out]

    # Choosing

    def offered(self) -> list[str]:
        """The run's plots that a pane can show now. The gradient estimates have a view of their own."""
        frame = self._workspace.playback.frame
        left_out = ["gradients"] if self._comparisons.sample else ["gradients", "episodes"]
        left_out += [] if self._workspace.experiments.design else ["experiment"]
        return [key for key in plots_of(frame.spec) if key not in left_out] if frame else []

    def slow_charts(self) -> dict[str, Chart]:
        """The charts in sight that took slow work, with settings that only the window knows."""
        return {pane.key: pane.chart for pane in self.panes if pane.isVisible() and pane.key in _STANDING}

    def zooms(self) -> dict[str, Zoom]:
        return {pane.key: pane.chart.zoom for pane in self._placed() if pane.chart.zoom != NO_ZOOM}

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
        return [*rows, None, *pane.axis_rows()]

    def choose(self, pane: PlotPane, key: str) -> None:
        self._assign_plots()
        pane.key = pane.chosen = key
        self._follow_frame()

    def reveal(self, key: str) -> None:
        """Show a chart, in the last pane unless it is in one of those that always have room."""
        self.show()
        self.choose(self.panes[0 if self.panes[0].key == key else -1], key)

    def _assign_plots(self) -> None:
        """Give each pane its chosen plot, or else a usual one. A selected cell's takes the last pane."""
        if (frame := self._workspace.playback.frame) is None:
            return
        fixed = frame.spec.learns and frame.algorithm.evaluates_only  # so its objective is a flat line
        usual = [key for key in quick_plots_of(frame.spec) if not (fixed and key == "objective")]
        if frame.spec.epsilon_greedy:  # what it has learnt is its greedy policy, whose value leads
            usual[0], usual[2] = usual[2], usual[0]
        if usual != self._usual:
            self._usual = usual
            for pane in self.panes:
                pane.chosen = None
        offered, spare = self.offered(), usual[: len(self.panes)]
        chosen = [pane.chosen if pane.chosen in offered else None for pane in self.panes]
        if len(spare) > 1 and self._cell and is_updated(frame, frame.mdp.state(self._cell)):
            spare[-1] = spare[-1] if "cell" in chosen else "cell"
        for pane, key, default in zip(self.panes, chosen, spare, strict=True):
            displaced = chosen[-1] == default and pane is not self.panes[0]
            pane.key = key or (spare[-1] if displaced else default)

    # Following

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_frame()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow_frame()

    def _start_afresh(self) -> None:
        for job in self._jobs.values():
            job.drop()
        self._curve, self._replay, self._cell_history = _NO_CURVE, CellReplay(), None
        for pane in self.panes:
            pane.set_zoom(NO_ZOOM)
        self._set_has_content(False)

    def _follow_view(self, name: str) -> None:
        if name == "selected":
            self._follow_frame()

    def _follow_sample(self) -> None:
        if self._comparisons.sample:
            self.reveal("episodes")
        else:
            self._follow_frame()

    def _follow_frame(self) -> None:
        if not (self._workspace.playback.frame or self.count()):
            return  # the panes are made for the first frame, after the window has shown
        self._cell = self._workspace.view.selected
        self._assign_plots()
        keys = [pane.key for pane in self._placed()]
        if frame := self._workspace.playback.frame:  # a world that can't run in mid-edit keeps the layout
            pinned = any(pin.frame.spec.learns == frame.spec.learns for pin in self._comparisons.pins)
            self._set_has_content(bool(frame.reached or pinned or _STANDING & {*keys}))
        if self.isVisible():
            self._throttle.request()
            for key, job in self._jobs.items():
                if frame and key in keys and (frame.reached or key == "curve"):
                    job.request()

    def _set_has_content(self, has_content: bool) -> None:
        if has_content != self.has_content:
            self.has_content = has_content
            self.content_changed.emit()

    def _refresh(self) -> None:
        """Draw the charts. An empty one that nobody asked for takes no room, unless all are empty."""
        frame, placed = self._workspace.playback.frame, self._placed()
        for pane in placed:
            pane.show_chart(self._chart(pane.key, frame))
        shown = [pane for pane in placed if not pane.chart.message or pane.key == pane.chosen] or placed[:1]
        for pane in self.panes if frame else ():
            if pane.isHidden() == (pane in shown):
                pane.setVisible(pane in shown)

    def _chart(self, key: str, frame: Frame | None) -> Chart:
        if frame is None or key not in self.offered():
            return Chart(PLOTS[key].title)
        if key == "episodes" and self._comparisons.sample:
            return episodes_chart(self._comparisons.sample)
        if key == "experiment":
            return self._experiment_chart()
        if key == "cell":
            return cell_chart(frame, plotted_state(frame, self._cell), self._cell_history)
        return self._curve if key == "curve" else make_chart(key, frame, self._comparisons.plotted)

    def _experiment_chart(self) -> Chart:
        experiments = self._workspace.experiments
        if experiments.findings and not experiments.warning:
            chart = experiment_chart(experiments.findings)
            if experiments.is_outdated:
                chart.caption = OUTDATED
            return chart
        waiting = experiments.warning and native_keys(
            f"{experiments.warning} Shift+T opens it, to run it anyway."
        )
        ended = "Cancelled" if experiments.cancelled else "Starting…"
        return Chart(PLOTS["experiment"].title, message=experiments.problem or waiting or ended)

    # Slow work

    def _replay_cell(self, frame: Frame, progress: OnProgress) -> CellHistory:
        return self._replay.history(frame, plotted_state(frame, self._cell), progress)

    def _take_cell_history(self, history: CellHistory | str) -> None:
        self._cell_history = None if isinstance(history, str) else history
        self._throttle.request()

    def _vary(self, action: str) -> None:
        self._curve_action = action
        self._follow_frame()

    def _varied(self) -> str:
        return varied_action(self._workspace.document.world.actions, self._curve_action)

    def _work_out_curve(self, frame: Frame, progress: OnProgress) -> Chart:
        return work_out_curve(frame, self._cell, self._curve_action, progress)

    def _take_curve(self, curve: Chart | str) -> None:
        self._curve = Chart(CURVE_TITLE, message=sentence(curve)) if isinstance(curve, str) else curve
        self._throttle.request()
