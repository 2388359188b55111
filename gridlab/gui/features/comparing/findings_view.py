"""An experiment's findings: the chart over the table, with the choice of what is plotted."""

from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from gridlab.experiments.design import EPISODE, SMOOTH
from gridlab.experiments.findings import Findings
from gridlab.experiments.measures import COSTS, MEASURES
from gridlab.gui.features.comparing.curve_table import CurveRow, CurveTable
from gridlab.gui.features.comparing.variable_card import label_of
from gridlab.gui.model.experiments import Experiments
from gridlab.gui.panels.plot_view import PlotView
from gridlab.gui.widgets.basics import described, hbox, label, rule, styled, vbox
from gridlab.gui.widgets.fields import Dropdown
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.gui.widgets.theme import THEME
from gridlab.gui.widgets.throttle import Throttle
from gridlab.render.experiments import experiment_chart, policy_panels
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.drawing import colour_of
from gridlab.render.plots.findings import CurveStyle, styles_of
from gridlab.render.plots.readout import read_out

_INVITATION = "Choose what to vary, and press Run. With nothing varied, it averages this run over the seeds."
_SUMMARIES = Segment("mean", "Mean", "Over all episodes."), Segment("last", "Last", "At the last episode.")


@guarded
class _PickablePlot(PlotView):
    clicked = Signal(QPointF)
    double_clicked = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()


class FindingsView(QWidget):
    chose = Signal()
    """`table.chosen` or `episode` changed."""
    activated = Signal()
    """The user asked to open what is chosen."""

    def __init__(self, experiments: Experiments) -> None:
        super().__init__()
        styled(self, "canvas")
        self._experiments = experiments
        self.episode = 0
        """That of the point that was clicked, or 0 for the end of the run."""
        self.measure = described(Dropdown(), "Plotted measure", "The measure on the y axis.")
        self.against = described(Dropdown(), "Against", "What is on the x axis.")
        self.summary = Segmented("Summary", _SUMMARIES)
        self.smooth = described(Dropdown(), "Smoothing", SMOOTH.help)
        for each in (self.measure, self.against, self.smooth):
            each.setFixedWidth(170)
        self._choices = QWidget()
        parts = self.measure, label("against", "muted"), self.against, self.summary, self.smooth, None
        hbox(*parts, on=self._choices, margins=(14, 8, 14, 0), spacing=8)
        self.plot = described(_PickablePlot(), "Findings", "A double click on a point opens it as a run.")
        self.table, self._line = CurveTable("Settings"), rule()
        vbox(self._choices, (self.plot, 1), self._line, self.table, on=self, spacing=0)

        self.measure.activated.connect(lambda: experiments.restyle(plot=self.measure.currentData()))
        self.against.activated.connect(lambda: experiments.restyle(against=self.against.currentData()))
        self.summary.chosen.connect(lambda summary: experiments.restyle(summary=summary))
        self.smooth.activated.connect(lambda: experiments.restyle(smooth=int(self.smooth.currentData())))
        self.plot.clicked.connect(self._pick)
        self.plot.double_clicked.connect(self.activated)
        self.table.doubleClicked.connect(self.activated)
        self.table.selectionModel().selectionChanged.connect(partial(self._choose, 0))
        self.table.rows.renamed.connect(self._rename)
        self.table.rows.toggled.connect(self._toggle)
        self._throttle = Throttle(self.refresh, 100, self)
        experiments.changed.connect(self._throttle.request)
        THEME.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        experiments, findings = self._experiments, self._experiments.findings
        self._choices.setVisible(bool(findings and not findings.design.span))
        for part in (self._line, self.table):
            part.setVisible(bool(findings and findings.found))
        if not findings:
            self.table.fill([], 0, None, 0)
            idle = "Press “Run anyway” to start it." if experiments.warning else _INVITATION
            self.plot.set_chart(Chart(message=idle if experiments.share is None else "Starting…"))
            return
        chart = experiment_chart(findings)
        if experiments.share is None and not any(each.seeds for each in findings.found):
            chart.message = "It stopped before it had a result."
        self.plot.set_chart(chart)
        rows = partial(_row, findings, styles_of(findings))
        self.table.fill(findings.headings, len(findings.found), rows, 3 if chart.picture else 6)
        self._offer_choices(findings)

    def _offer_choices(self, findings: Findings) -> None:
        design, measure = findings.design, findings.design.plotted
        axes = {EPISODE: "Sweeps" if findings.only_plans else "Episodes"}
        axes |= {name: label_of(name) for name in design.variables}
        axes |= {name: MEASURES[name].label for name in ("backups", "seconds") if name in design.measured}
        axes.setdefault(findings.against, findings.against.capitalize())
        _offer(self.measure, {name: MEASURES[name].label for name in design.measured}, measure)
        _offer(self.against, axes, findings.against)
        spans = {str(span): f"Smoothed over {span:,}" for span in sorted({1, 10, 30, 100, design.smooth})}
        _offer(self.smooth, spans | {"1": "Not smoothed"}, str(design.smooth))
        self.smooth.setVisible(not (findings.is_by_setting or findings.only_plans))
        self.summary.set_current(design.summary)
        self.summary.setVisible(findings.is_by_setting and not (findings.only_plans or measure in COSTS))

    def _pick(self, at: QPointF) -> None:
        findings, drawing = self._experiments.findings, self.plot.drawing
        if findings and findings.policies:
            for place, panel in enumerate(policy_panels(findings, drawing.picture_area)):
                if panel.contains(at):
                    self.table.selectRow(place)
        elif (found := read_out(drawing, complex(at.x(), at.y()))) and found.curve.sources is not None:
            place, episode = found.curve.sources[found.place].tolist()
            self.table.selectRow(place)
            self._choose(episode)

    def _choose(self, episode: int, *_: object) -> None:
        self.episode = episode
        self.chose.emit()

    def _rename(self, place: int, name: str) -> None:
        if findings := self._experiments.findings:
            names = {**findings.design.names, findings.curve_names[place]: name}
            self._experiments.restyle(
                names={usual: own for usual, own in names.items() if own not in ("", usual)}
            )

    def _toggle(self, place: int, shown: bool) -> None:
        if findings := self._experiments.findings:
            hidden, curve = findings.design.hidden, {findings.curve_names[place]}
            self._experiments.restyle(hidden=hidden - curve if shown else hidden | curve)


def _row(findings: Findings, styles: dict[str, CurveStyle], place: int) -> CurveRow:
    design, curve = findings.design, findings.curve_names[place]
    ink, dashed = styles[curve]
    colour, shown = "" if design.span else colour_of(ink, THEME.colours), curve not in design.hidden
    return CurveRow(findings.row(place), design.names.get(curve, curve), colour, shown, dashed)


def _offer(dropdown: Dropdown, labels: dict[str, str], current: str | None) -> None:
    """A list that is open is left alone, unless its entries change."""
    if list(labels) != [dropdown.itemData(index) for index in range(dropdown.count())]:
        dropdown.clear()
        for key, text in labels.items():
            dropdown.addItem(text, key)
    if dropdown.currentData() != current:
        dropdown.setCurrentIndex(dropdown.findData(current))
