"""Gradient estimates against the exact gradient, a row for each way of estimating."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.numerals import number
from gridlab.render.colours import Colours
from gridlab.render.shapes import draw_arrowhead, draw_circle, faded, fill_with, moved, pen
from gridlab.render.text import BOLD, write
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.algorithms.learning.gradients import Estimator, GradientComparison

_MARGIN = 16
_TOP = 50
_DOTS = 300


class _Column:
    """A column whose width stands for a range of the estimates' part along the exact gradient."""

    def __init__(self, left: float, width: float, values: list[float]) -> None:
        self.left, self.width = left, width
        self.low, self.span = min(values), max(values) - min(values) or 1.0

    def x(self, value: float) -> float:
        return self.left + self.width * (value - self.low) / self.span


def bias_words(estimator: "Estimator", length: float) -> str:
    if not estimator.bias:
        return "none"
    if estimator.wrong_way:
        return "wrong way"
    return f"{number(100 * estimator.bias / length, 2)}%" if length else "some"


def work_out_gradients(frame: Frame, progress: Callable[[float], None]) -> "GradientComparison":
    from gridlab.algorithms.learning.gradients import compare_gradients  # loads numba

    return compare_gradients(frame.algorithm, progress=progress)


def paint_gradients(
    painter: QPainter, rect: QRectF, comparison: "GradientComparison", colours: Colours, scale: float = 1.0
) -> None:
    painter.fillRect(rect, QColor(colours.canvas))
    with moved(painter, rect.topLeft(), scale):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint(painter, rect.width() / scale, rect.height() / scale, comparison, colours)


def _paint(
    painter: QPainter, width: float, height: float, comparison: "GradientComparison", colours: Colours
) -> None:
    estimators, length = comparison.estimators, comparison.length
    room, row_height = width - 2 * _MARGIN - 440, (height - _TOP - 26) / len(estimators)
    # One that is far noisier than all the rest may run off its column, or it would squeeze them to a line.
    usual = [each for each in estimators if each.variance <= 4 * sorted(e.variance for e in estimators)[-2]]
    tails = [float(end) for each in usual for end in np.percentile(each.samples[:, 0], (2, 98))]
    samples = _Column(_MARGIN + 190, 0.6 * room, [0, length, *tails])
    variance_x = samples.left + samples.width + 84
    means = _Column(variance_x + 70, 0.4 * room, [0, length, *(each.centre[0] for each in estimators)])
    bias_x, bottom = width - _MARGIN, height - 26

    for text, hint, x, align in [
        ("Estimator", "", _MARGIN, 0),
        ("One episode's estimate", "each dot is an episode", samples.left, 0),
        ("Variance", "", variance_x, 1),
        ("Mean in the long run", "worked out exactly", means.left, 0),
        ("Bias", "of the gradient", bias_x, 1),
    ]:
        write(painter, text, complex(x, 20), 13, colours.text, align=align, weight=BOLD)
        write(painter, hint, complex(x, 37), 11, colours.muted, align=align)

    for row, each in enumerate(estimators):
        y = _TOP + (row + 0.5) * row_height
        colour = (
            colours.danger if each.wrong_way else colours.improvement if each.bias else colours.evaluation
        )
        painter.fillRect(
            QRectF(_MARGIN, round(y - row_height / 2), width - 2 * _MARGIN, 1), faded(colours.line, 0.7)
        )
        write(painter, each.label, complex(_MARGIN, y), 13, colours.text, align=0)
        fill_with(painter, faded(colour, 0.3))
        for index, along in enumerate(each.samples[:_DOTS, 0].tolist()):
            if 0 <= along - samples.low <= samples.span:
                scatter = (index * 0.618034 % 1 - 0.5) * 0.55 * row_height
                draw_circle(painter, complex(samples.x(along), y + scatter), 1.8)
        write(painter, number(each.variance, 3), complex(variance_x, y), 13, colours.text, align=1)
        _paint_arrow(painter, means.x(0), means.x(each.centre[0]), y, colour)
        ink = colours.danger if each.wrong_way else colours.improvement_text if each.bias else colours.muted
        write(painter, bias_words(each, length), complex(bias_x, y), 13, ink, align=1)

    for strip in (samples, means):
        for value, stroke in ((0, pen(colours.faint, 1)), (length, pen(colours.text, 1.2, dashed=True))):
            painter.setPen(stroke)
            painter.drawLine(QPointF(strip.x(value), _TOP), QPointF(strip.x(value), bottom + 3))
        exact = f"exact gradient, {number(length, 3)}" if strip is samples else "exact"
        write(painter, "0", complex(strip.x(0) + 3, bottom + 12), 11, colours.muted, align=1)
        at = complex(max(strip.x(length) - 12, strip.x(0) + 9), bottom + 12)
        write(painter, exact, at, 11, colours.text, align=0)


def _paint_arrow(painter: QPainter, start: float, end: float, y: float, colour: str) -> None:
    heading, head = (1 if end >= start else -1), min(9.0, max(abs(end - start), 3))
    painter.setPen(pen(colour, 2.5))
    painter.drawLine(QPointF(start, y), QPointF(end - heading * head, y))
    fill_with(painter, colour)
    draw_arrowhead(painter, complex(end, y), heading, head, 9)
