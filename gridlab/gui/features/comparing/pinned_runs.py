"""The pinned runs as a table and as curves."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from gridlab.gui.features.comparing.curve_table import CurveRow, CurveTable
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.plot_view import PlotView
from gridlab.gui.widgets.basics import button, described, hbox, rule, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.gui.widgets.throttle import Throttle
from gridlab.numerals import number
from gridlab.render.pins import Pin, named
from gridlab.render.plots.catalogue import make_chart
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.drawing import colour_of

_COUNTS = ("improvements", "sweeps", "backups", "episodes", "steps")


def _row(pin: Pin, counted: list[str]) -> CurveRow:
    from gridlab.runs.report import largest_error  # loads numba, which is loaded once there is a frame

    frame, counts = pin.frame, pin.frame.algorithm.counts
    assert frame.truth is not None
    error = pin.seeds.estimates["error"].last if pin.seeds else largest_error(frame.values, frame.truth)
    cells = [
        pin.name,
        frame.ending.status if frame.ending else "running",
        *(f"{counts[name]:,}" if name in counts else "–" for name in counted),
        number(frame.seconds, 2),
        number(error, 2),
    ]
    colour = colour_of("evaluation" if pin.is_current else pin.ink, THEME.colours)
    return CurveRow(cells, pin.name, colour, not pin.hidden, not (pin.is_current or pin.seeds))


@guarded
class RunsDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Tool)  # so that the window's keys keep working
        self.setWindowTitle("Compare runs")
        self._playback, self._view = workspace.playback, workspace.view
        self._comparisons = comparisons = workspace.comparisons
        self._listed: list[Pin] = []
        self.table = CurveTable("Runs")
        self.plot = described(PlotView(), "Curves", "The pinned runs' curves, and this run's.")
        self.pin = button("Pin this run", "Keep the run as it is now (P)", comparisons.pin, icon="pin")
        self.rename = button("Rename", "Name the chosen run on the plots (the F2 key)", self.table.rename)
        self.beside = button(
            "Side by side", "Show the chosen run beside this one, or hide it", self._put_beside
        )
        self.unpin = button("Unpin", "Forget the chosen run", lambda: comparisons.unpin(self._chosen()))
        self.clear = button("Unpin all", "Forget all pinned runs", comparisons.unpin_all)
        buttons = self.pin, None, self.rename, self.beside, self.unpin, self.clear
        row = hbox(*buttons, margins=(14, 10, 14, 10), spacing=6)
        vbox(self.table, rule(), (self.plot, 1), rule(), row, on=self, spacing=0)
        self.resize(820, 540)

        self._throttle = Throttle(self._refresh, 200, self)
        self._playback.frame_changed.connect(self._throttle.request)
        comparisons.pins_changed.connect(self._refresh)
        THEME.changed.connect(self._refresh)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.doubleClicked.connect(self._put_beside)
        self.table.rows.renamed.connect(lambda row, name: comparisons.restyle(self._listed[row], name=name))
        self.table.rows.toggled.connect(lambda row, on: comparisons.restyle(self._listed[row], hidden=not on))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        frame, pins, chart = self._playback.frame, self._comparisons.plotted, Chart()
        if frame:
            current, *others = named(frame, pins)
            self._listed = listed = [*others, current]
            climbs = frame.spec.learns and not frame.algorithm.evaluates_only
            chart = make_chart("objective" if climbs else "error", frame, pins)
        else:
            self._listed = listed = [pin._replace(name=pin.label) for pin in self._comparisons.pins]
        counted = [name for name in _COUNTS if any(name in pin.frame.algorithm.counts for pin in listed)]
        headings = [each.capitalize() for each in ("run", "status", *counted, "seconds", "final error")]
        self.table.fill(headings, len(listed), lambda place: _row(listed[place], counted), 8)
        chart.legend, chart.seeks = [], None
        self.plot.set_chart(chart)
        self._enable()

    def _chosen(self) -> list[Pin]:
        return [pin for row, pin in enumerate(self._comparisons.pins) if row == self.table.chosen]

    def _enable(self) -> None:
        self.pin.setEnabled(self._playback.frame is not None)
        self.rename.setEnabled(self.table.chosen is not None)
        self.beside.setEnabled(any(map(self._comparisons.fits_beside, self._chosen())))
        ends = any(map(self._comparisons.is_beside, self._chosen()))
        self.beside.setText("End side by side" if ends else "Side by side")
        self.unpin.setEnabled(bool(self._chosen()))
        self.clear.setEnabled(bool(self._comparisons.pins))

    def _put_beside(self) -> None:
        for pin in self._chosen():
            self._comparisons.toggle_beside(pin)
            if self._view.beside:
                self.close()  # it would cover them
        self._enable()
