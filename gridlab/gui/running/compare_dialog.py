"""The pinned runs as a table and as curves."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gridlab.gui.running.chart import Chart
from gridlab.gui.running.charts import CHARTS, charts_of
from gridlab.gui.running.pins import Pin, run_label
from gridlab.gui.running.plot import colour_of
from gridlab.gui.running.plot_view import PlotView
from gridlab.gui.running.studies import Studies
from gridlab.gui.running.throttle import Throttle
from gridlab.gui.theme import THEME
from gridlab.gui.widgets.basics import button, described, rule, tooltip
from gridlab.gui.workspace import Workspace
from gridlab.numerals import number

_COUNTS = ("improvements", "sweeps", "backups", "episodes", "steps")
_HEADINGS = ("run", "status", *_COUNTS, "seconds", "final error")
_ROW_HEIGHT = 24


def _cells(pin: Pin) -> list[str]:
    from gridlab.runs.compare import Standing  # loads numba, which is loaded once there is a frame

    standing, counts = Standing.of(pin.frame), pin.frame.algorithm.counts
    measures = pin.repeats or standing
    numbers = [f"{counts[name]:,}" if name in counts else "–" for name in _COUNTS]
    return [pin.label, standing.status, *numbers, number(measures.seconds, 2), number(measures.error, 2)]


class CompareDialog(QDialog):
    def __init__(self, workspace: Workspace, studies: Studies, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Tool)  # so that the window's keys keep working
        self.setWindowTitle("Compare runs")
        self._playback, self._studies = workspace.playback, studies
        self._view = workspace.view
        self._pinned_cells: list[list[str]] = []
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
        self.pin = button("Pin this run", "Keep the run as it is now (P)", studies.pin, icon="pin")
        self.race = button(
            "Compare planning methods", "Finish six of them on this world, and pin them", studies.race
        )
        self.beside = button(
            "Side by side", "Show the chosen run beside this one, or hide it", self._put_beside
        )
        self.unpin = button("Unpin", "Forget the chosen run", lambda: studies.unpin(self._chosen()))
        self.clear = button("Unpin all", "Forget all pinned runs", lambda: studies.unpin(studies.pins))
        buttons = QHBoxLayout()
        buttons.setContentsMargins(14, 10, 14, 10)
        buttons.setSpacing(6)
        for each in (self.pin, self.race, None, self.beside, self.unpin, self.clear):
            buttons.addWidget(each) if each else buttons.addStretch(1)
        column_layout = QVBoxLayout(self)
        column_layout.setContentsMargins(0, 0, 0, 0)
        column_layout.setSpacing(0)
        self.table.setStyleSheet("QTableView { outline: none; margin: 0; padding: 6px 10px }")
        for part in (self.table, rule(), self.plot, rule()):
            column_layout.addWidget(part, int(part is self.plot))
        column_layout.addLayout(buttons)
        self.resize(820, 540)

        self._throttle = Throttle(self._refresh, 200, self)
        self._playback.frame_changed.connect(self._throttle.request)
        studies.pins_changed.connect(self._take_pins)
        THEME.changed.connect(self._refresh)
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemActivated.connect(self._put_beside)
        self._take_pins()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _take_pins(self) -> None:
        self._pinned_cells = [_cells(pin) for pin in self._studies.pins]
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        frame, pins = self._playback.frame, self._studies.pins
        lines = [
            ([pin.label_beside(frame), *cells[1:]], colour_of(pin.ink, THEME.colours))
            for cells, pin in zip(self._pinned_cells, pins, strict=True)
        ]
        if frame:
            lines.append((_cells(Pin(f"This run: {run_label(frame)}", frame)), THEME.colours.evaluation))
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
        chart = Chart("")
        if frame:
            climbs = "objective" in charts_of(frame) and not frame.algorithm.evaluates_only
            chart = CHARTS["objective" if climbs else "error"].make(frame, pins)
        chart.legend, chart.seeks = [], None
        self.plot.set_chart(chart)
        self._enable()

    def _chosen(self) -> list[Pin]:
        rows = {index.row() for index in self.table.selectedIndexes()}
        return [pin for row, pin in enumerate(self._studies.pins) if row in rows]

    def _enable(self) -> None:
        self.pin.setEnabled(self._playback.frame is not None)
        self.beside.setEnabled(any(map(self._studies.fits_beside, self._chosen())))
        self.unpin.setEnabled(bool(self._chosen()))
        self.clear.setEnabled(bool(self._studies.pins))

    def _put_beside(self) -> None:
        for pin in self._chosen():
            self._studies.toggle_beside(pin)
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
