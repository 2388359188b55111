"""Numbered states as the book's two charts (Figure 4.3): the values after several sweeps, and the policy."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.mdp import Floats, States
from gridlab.numerals import number
from gridlab.render.grid.cells import WRONG
from gridlab.render.grid.legend import MarkLabel, marked_means
from gridlab.render.plots.chart import Chart, Curve, LegendEntry
from gridlab.render.plots.drawing import ChartPainter, path_through
from gridlab.render.shapes import draw_circle, faded, fill_with, moved, pen, stroke_with
from gridlab.render.table import swatches
from gridlab.render.table.forms import has_amounts
from gridlab.render.table.panes import TablePane
from gridlab.render.wording import one_line

_INKS = 0, 1, 2, 4
_TITLES = {"values": "Value", "q": "Value", "error": "Value minus the true one", "visits": "Updates"}
_LEAST_STACKED = 380
"""In less height than this, wide charts stand side by side."""


class StateCharts:
    """A pane's charts, in their places. All lengths are in the pane's own pixels, before its type scale."""

    def __init__(self, pane: TablePane) -> None:
        self.pane, self.frame, self.colours, world = pane, pane.frame, pane.scene.colours, pane.world
        numbers = world.state_numbers or ()
        self.x = np.array([np.nan if each is None else each for each in numbers], np.float64)
        """[state]: its number."""
        acting = {world.index[state] for state, _ in world.choices}
        self.states = np.array(sorted(acting, key=self.x.__getitem__), np.int64)
        self.y = np.array(world.actions if has_amounts(world) else range(len(world.actions)), np.float64)
        """[action]: its height."""
        charts = [self._value_chart()] if self.frame else []
        charts += [self._action_chart()] if len(world.actions) > 1 or not charts else []
        size = pane.room.size() / pane.scene.type_scale
        beside = size.height() < _LEAST_STACKED and size.width() > 1.8 * size.height()
        width, height = size.width(), size.height()
        width, height = (width / len(charts), height) if beside else (width, height / len(charts))
        self.parts = [
            (
                QPointF(index * width, 0) if beside else QPointF(0, index * height),
                ChartPainter(chart, width, height, self.colours),
            )
            for index, chart in enumerate(charts)
        ]
        for _, part in self.parts[: 0 if beside else None]:
            part.area.setLeft(max(each.area.left() for _, each in self.parts))

    def _chart(self, title: str) -> Chart:
        return Chart(title, self.pane.world.axis_labels[1], x_range=float(np.nanmax(self.x)) or 1.0)

    def _curve(self, by_state: Floats, ink: str | int, width: float, dashed: bool = False) -> Curve:
        states = self.states[np.isfinite(by_state[self.states])]
        return Curve(self.x[states], by_state[states], ink, width, dashed)

    def _value_chart(self) -> Chart:
        pane, frame, chart = self.pane, self.frame, self._chart(_TITLES[self.pane.view])
        assert frame
        if pane.numbers is None:
            return replace(chart, message="Nothing measured yet")
        unit = frame.spec.units[1]
        now = f"{unit} {done:,}" if (done := frame.algorithm.counts.get(f"{unit}s", 0)) else "now"
        if pane.view in ("values", "q"):
            earlier = pane.scene.history.before(frame) if pane.scene.history else {}
            for index, (count, values) in zip(_INKS, earlier.items(), strict=False):
                chart.curves.append(self._curve(values, index, 1.3))
                chart.legend.append(LegendEntry(f"{unit} {count:,}", index))
            if frame.truth is not None and not (frame.ending and frame.ending.status == "converged"):
                chart.curves.append(self._curve(frame.truth, "faint", 1.2, dashed=True))
                chart.legend.append(LegendEntry("true", "faint", dashed=True))
        chart.curves.append(self._curve(pane.numbers, "evaluation", 2.4))
        final = frame.ending is not None and frame.ending.status == "converged"
        chart.legend.append(LegendEntry("final" if final else now, "evaluation"))
        return chart

    def _action_chart(self) -> Chart:
        pane, noun, frame = self.pane, self.pane.world.action_noun, self.frame
        if not frame or not pane.scene.show_arrows:
            title = f"Each {noun} on offer"
        elif pane.cells.shows_greedy or (frame.ending and frame.ending.status == "converged"):
            title = f"Every best {noun}"
        else:
            title = f"The policy's {noun}"
        chart = self._chart(f"The value of each {noun}" if frame and pane.view == "q" else title)
        chart.curves = [Curve(np.zeros(1), self.y[:1], "canvas")]  # axes are drawn only with a curve
        if has_amounts(pane.world):
            chart.y_range = min(self.y.min(), 0), self.y.max()
        else:
            names = (one_line(name)[:14] for name in pane.world.actions)
            chart.y_range = -0.5, len(self.y) - 0.5
            chart.y_ticks = [*zip(self.y.tolist(), names, strict=True)][:: 1 + len(self.y) // 10]
        return chart

    @cached_property
    def offered(self) -> tuple[States, States]:
        """The state and the action of each choice."""
        world = self.pane.world
        numbers = {name: index for index, name in enumerate(world.actions)}
        pairs = np.array([(world.index[state], numbers[action]) for state, action in world.choices])
        return pairs[:, 0], pairs[:, 1]

    def state_at(self, position: QPointF) -> int | None:
        """The state whose number is nearest to a point in a chart."""
        at = (position - self.pane.room.topLeft()) / self.pane.scene.type_scale
        for corner, part in self.parts:
            if part.area.adjusted(-8, -8, 8, 8).contains(at - corner):
                xs, _ = part.pixels(self.x, 0.0)
                return int(np.nanargmin(abs(xs - (at - corner).x())))
        return None

    def draw(self, painter: QPainter) -> list[MarkLabel]:
        """Draw the charts, and return what their marks mean."""
        entries: list[MarkLabel] = []
        for index, (corner, part) in enumerate(self.parts):
            with moved(painter, self.pane.room.topLeft(), self.pane.scene.type_scale):
                painter.translate(corner)
                part.paint_beneath_curves(painter)
                entries += self._draw_uprights(painter, part)
                for x, y, joined, stroke in part.curves():
                    painter.strokePath(path_through(x, y, joined), stroke)
                of_values = self.frame is not None and index == 0
                entries += (self._draw_value_marks if of_values else self._draw_actions)(painter, part)
                part.paint_over_curves(painter)
        return entries

    def _draw_uprights(self, painter: QPainter, part: ChartPainter) -> Iterator[MarkLabel]:
        cells, colours, pointer = self.pane.cells, self.colours, self.pane.scene.pointer
        for state, colour, words in (
            (pointer[1] if pointer and pointer[1] != cells.selected else None, colours.faint, ""),
            (cells.selected, colours.text, "selected"),
            (cells.backed_up, colours.agent, "just backed up"),
            (cells.agent and cells.agent.state, colours.agent, "agent"),
        ):
            if isinstance(state, int) and state < len(self.x) and not np.isnan(self.x[state]):
                x = part.point(self.x[state], 0).real
                stroke_with(painter, pen(colour, 1.2))
                painter.drawLine(QLineF(x, part.area.top(), x, part.area.bottom()))
                place = f"{self.pane.world.axis_labels[1]} {self.pane.world.states[state]}"
                value = "" if self.pane.numbers is None else f", {number(self.pane.numbers[state])}"
                yield MarkLabel(f"{words}: {place}{value}".removeprefix(": "), swatches.line(colour, 1.2))

    def _draw_value_marks(self, painter: QPainter, part: ChartPainter) -> Iterator[MarkLabel]:
        cells, colours, numbers = self.pane.cells, self.colours, self.pane.numbers
        marked = () if cells.marked is None else np.flatnonzero(cells.marked[0]).tolist()
        for states, colour, words in (
            (self.pane.successors, colours.text, "where it leads"),
            (cells.read, colours.agent, "what it read"),
            (marked, colours.danger, marked_means(cells)),
        ):
            if numbers is not None and (shown := [each for each in states if not np.isnan(self.x[each])]):
                fill_with(painter, colours.canvas, pen(colour, 1.4))
                for x, y in zip(*part.pixels(self.x[shown], numbers[shown]), strict=True):
                    draw_circle(painter, complex(x, y), 2.8)
                yield MarkLabel(words, swatches.ring(colour))

    def _draw_actions(self, painter: QPainter, part: ChartPainter) -> Iterator[MarkLabel]:
        pane, frame, colours, (states, actions) = self.pane, self.frame, self.colours, self.offered
        xs, ys = part.pixels(self.x[states], self.y[actions])
        across, up = part.area.width() / (np.nanmax(self.x) + 1), part.area.height() / (np.ptp(self.y) + 2)
        radius, everywhere = min(max(0.42 * across, 1.5), 4.0), np.arange(len(self.x))
        if frame and pane.view == "q":
            fills = pane.cells.shade(frame.q(everywhere)[states, actions])
            half = complex(across, min(up, 26)) / 2 + 0.3 + 0.3j
            for x, y, fill in zip(xs.tolist(), ys.tolist(), fills.tolist(), strict=True):
                box = QRectF(x - half.real, y - half.imag, 2 * half.real, 2 * half.imag)
                painter.fillRect(box, QColor.fromRgb(fill))
            yield MarkLabel("higher value", swatches.square(colours.values[-2], colours.values[-2]))
        if not (frame and pane.scene.show_arrows):
            if not (frame and pane.view == "q"):
                _draw_dots(painter, xs, ys, QColor(colours.faint), min(radius, max(0.42 * up, 1.2)))
            return
        chances = pane.chances(everywhere)
        shares = np.ceil(4 * chances / np.maximum(chances.max(axis=1, keepdims=True), 1e-300) - 0.2) / 4
        shares, wrong = shares[states, actions], pane.wrong(everywhere)[states, actions]
        changed = frame.algorithm.changed(everywhere)[states] & ~wrong
        for chosen, colour, words in (
            (~wrong & ~changed, colours.text, pane.policy_name),
            (changed, colours.improvement, "just changed"),
            (wrong, WRONG, "not optimal"),
        ):
            for share in (levels := np.unique(shares[chosen & (shares > 0)])):
                these = chosen & (shares == share)
                size = min(radius, max(0.5 * up, 1.5)) * (0.6 if pane.view == "q" else 1)
                _draw_dots(painter, xs[these], ys[these], faded(colour, share), size)
            if len(levels):
                yield MarkLabel(words, swatches.disc(colour, 3))


def _draw_dots(painter: QPainter, xs: Floats, ys: Floats, colour: QColor, radius: float) -> None:
    fill_with(painter, colour)
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        painter.drawEllipse(QPointF(x, y), radius, radius)


def draw_charts(painter: QPainter, pane: TablePane) -> list[MarkLabel]:
    return StateCharts(pane).draw(painter)
