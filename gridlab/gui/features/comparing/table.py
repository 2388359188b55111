"""The pinned runs as a table and as curves."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.plot_view import PlotView
from gridlab.gui.widgets.basics import button, described, hbox, rule, tooltip, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.gui.widgets.throttle import Throttle
from gridlab.numerals import number
from gridlab.render.pins import Pin, run_label
from gridlab.render.plots.catalogue import make_chart
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.drawing import colour_of

_COUNTS = ("improvements", "sweeps", "backups", "episodes", "steps")
_HEADINGS = ("run", "status", *_COUNTS, "seconds", "final error")
_ROW_HEIGHT = 24


def _row_texts(pin: Pin) -> list[str]:
    from gridlab.runs.compare import Standing  # loads numba, which is loaded once there is a frame

    standing, counts = Standing.of(pin.frame), pin.frame.algorithm.counts
    measures = pin.repeats or standing
    numbers = [f"{counts[name]:,}" if name in counts else "–" for name in _COUNTS]
    return [pin.label, standing.status, *numbers, number(measures.seconds, 2), number(measures.error, 2)]


@guarded
class RunsDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Tool)  # so that the window's keys keep working
        self.setWindowTitle("Compare runs")
        self._playback, self._view = workspace.playback, workspace.view
        self._comparisons = comparisons = workspace.comparisons
        self._pinned_texts: list[list[str]] = []
        self.table = described(QTableWidget(0, len(_HEADINGS)), "Runs", "")
        self.table.setHorizontalHeaderLabels([each.capitalize() for each in _HEADINGS])
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.table.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(len(_HEADINGS)):
            if item := self.table.horizontalHeaderItem(column):
                item.setTextAlignment(_alignment(column))
        self.plot = described(PlotView(), "Curves", "The pinned runs' curves, and this run's.")
        self.pin = button("Pin this run", "Keep the run as it is now (P)", comparisons.pin, icon="pin")
        self.race = button(
            "Compare planning methods", "Finish six of them on this world, and pin them", comparisons.race
        )
        self.beside = button(
            "Side by side", "Show the chosen run beside this one, or hide it", self._put_beside
        )
        self.unpin = button("Unpin", "Forget the chosen run", lambda: comparisons.unpin(self._chosen()))
        self.clear = button("Unpin all", "Forget all pinned runs", comparisons.unpin_all)
        buttons = self.pin, self.race, None, self.beside, self.unpin, self.clear
        self.table.setStyleSheet("QTableView { outline: none; margin: 0; padding: 6px 10px }")
        row = hbox(*buttons, margins=(14, 10, 14, 10), spacing=6)
        vbox(self.table, rule(), (self.plot, 1), rule(), row, on=self, spacing=0)
        self.resize(820, 540)

        self._throttle = Throttle(self._refresh, 200, self)
        self._playback.frame_changed.connect(self._throttle.request)
        comparisons.pins_changed.connect(self._take_pins)
        THEME.changed.connect(self._refresh)
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemActivated.connect(self._put_beside)
        self._take_pins()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _take_pins(self) -> None:
        self._pinned_texts = [_row_texts(pin) for pin in self._comparisons.pins]
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        frame, pins = self._playback.frame, self._comparisons.pins
        lines = [
            ([pin.label_beside(frame), *cells[1:]], colour_of(pin.ink, THEME.colours))
            for cells, pin in zip(self._pinned_texts, pins, strict=True)
        ]
        if frame:
            lines.append((_row_texts(Pin(f"This run: {run_label(frame)}", frame)), THEME.colours.evaluation))
        self.table.setRowCount(len(lines))
        for row, (cells, colour) in enumerate(lines):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setTextAlignment(_alignment(column))
                if column == 0:
                    item.setIcon(_swatch(colour))
                    item.setToolTip(tooltip(text))
                self.table.setItem(row, column, item)
        for column in range(len(_HEADINGS)):
            self.table.setColumnHidden(column, all(cells[column] == "–" for cells, _ in lines))
        self.table.setFixedHeight(
            _ROW_HEIGHT * min(len(lines), 8) + self.table.horizontalHeader().height() + 14
        )
        chart = Chart()
        if frame:
            climbs = frame.spec.learns and not frame.algorithm.evaluates_only
            chart = make_chart("objective" if climbs else "error", frame, pins)
        chart.legend, chart.seeks = [], None
        self.plot.set_chart(chart)
        self._enable()

    def _chosen(self) -> list[Pin]:
        rows = {index.row() for index in self.table.selectedIndexes()}
        return [pin for row, pin in enumerate(self._comparisons.pins) if row in rows]

    def _enable(self) -> None:
        self.pin.setEnabled(self._playback.frame is not None)
        self.beside.setEnabled(any(map(self._comparisons.fits_beside, self._chosen())))
        ends = any(map(self._comparisons.is_beside, self._chosen()))
        self.beside.setText("End side by side" if ends else "Side by side")
        self.unpin.setEnabled(bool(self._chosen()))
        self.clear.setEnabled(bool(self._comparisons.pins))

    def _put_beside(self) -> None:
        for pin in self._chosen():
            self._comparisons.toggle_beside(pin)
        self._enable()
        if self._view.beside:
            self.close()  # it would cover them


def _alignment(column: int) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (
        Qt.AlignmentFlag.AlignRight if column > 1 else Qt.AlignmentFlag.AlignLeft
    )


def _swatch(colour: str) -> QIcon:
    pixmap = QPixmap(16, 4)
    pixmap.fill(QColor(colour))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
