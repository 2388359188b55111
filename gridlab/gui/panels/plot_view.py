"""A chart with its menu, and the pane that shows one below a title."""

from collections.abc import Callable
from functools import partial

from gridlab.gui.dialogs.plot_range import RangeDialog
from gridlab.gui.widgets.basics import button, described
from gridlab.gui.widgets.chart_view import ChartView
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.render.plots.axes import allows_log_y
from gridlab.render.plots.catalogue import PLOTS
from gridlab.render.plots.chart import AxisChoice, Chart
from gridlab.render.plots.drawing import MARGIN

_GESTURES = "The wheel zooms, a drag pans, and a right-drag stretches the axes."


class PlotView(ChartView):
    def __init__(self, *, titled: bool = True) -> None:
        super().__init__(titled=titled)
        self._rows: Callable[[], list[Row]] = self.axis_rows
        self.menu = make_menu(Menu("", lambda: self._rows()), self)
        self.menu_asked.connect(self.menu.popup)

    def axis_rows(self) -> list[Row]:
        def has_axes() -> bool:
            return bool(self.chart.x_label and self.chart.curves)

        return [
            Action("Fit", self.fit, tip=_GESTURES, enabled=lambda: self.chart.is_zoomed),
            Action("Range…", lambda: RangeDialog(self).open(), tip=_GESTURES, enabled=has_axes),
            Action(
                "Logarithmic x Axis",
                partial(self._switch_scale, 0),
                enabled=has_axes,
                checked=lambda: self.drawing.across.log,
            ),
            Action(
                "Logarithmic y Axis",
                partial(self._switch_scale, 1),
                tip="Only for a plot without negative values.",
                enabled=lambda: has_axes() and allows_log_y(self.chart),
                checked=lambda: self.drawing.up.log,
            ),
        ]

    def _switch_scale(self, index: int) -> None:
        """Turn the x or the y axis from linear to logarithmic or back, and fit it again."""
        zoom = list(self.chart.zoom)
        zoom[index] = AxisChoice(log=not (self.drawing.across, self.drawing.up)[index].log)
        self.set_zoom((zoom[0], zoom[1]))


class PlotPane(PlotView):
    def __init__(self, key: str) -> None:
        super().__init__(titled=False)
        self.key = key
        """The plot that it shows."""
        self.chosen: str | None = None
        """The plot that it was asked to show. It shows its usual one while the run has no such plot."""
        self.title = button("", "Choose what this plot shows", role="quiet")
        self.title.setParent(self)
        self.set_type_scale(1.0)

    def offer(self, rows: Callable[[], list[Row]]) -> None:
        """Set the menu that both the title and a right click open."""
        self._rows = rows
        self.title.setMenu(self.menu)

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
            tip = f"{PLOTS[self.key].tip} {_GESTURES}"
            described(self.title, f"{chart.title}: choose a plot", tip)
            self.setAccessibleName(chart.title)
            self.setAccessibleDescription(tip)
        self.set_chart(chart)
