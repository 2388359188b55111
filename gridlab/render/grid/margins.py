"""What stands around a grid: rulers, the names of its axes, a caption and the colour bar."""

import math
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from gridlab.numerals import number, round_step
from gridlab.render.grid.colour_scales import ColourScale
from gridlab.render.grid.layout import BAR_ROOM, LINE, GridPane, has_named_axes, margins_of
from gridlab.render.grid.scene import Scene
from gridlab.render.shapes import middle_of, moved
from gridlab.render.text import BOLD, font_of, size_to_fit, write, write_each

_TEXT = 11
_BAR_STOPS = 33


def draw_margins(painter: QPainter, scene: Scene, pane: GridPane) -> None:
    shown, px = pane.grid.shown, scene.type_scale
    if scene.show_rulers:
        _draw_rulers(painter, scene, pane)
    if pane.content.caption:
        at = complex(shown.center().x(), shown.top() - margins_of(scene)[1] - 0.6 * LINE * px)
        room = max(shown.width(), pane.grid.area.width()) + 20 * px
        write(painter, pane.content.caption, at, 12 * px, scene.colours.text, weight=BOLD, room=room)
    if pane.bar and pane.scale:
        draw_bar(painter, scene, pane.scale, pane.bar)


def _draw_rulers(painter: QPainter, scene: Scene, pane: GridPane) -> None:
    """Number the rows and columns, and name the axes that have names."""
    grid, px, colour = pane.grid, scene.type_scale, scene.colours.muted
    shown, text, line = grid.shown, _TEXT * px, LINE * px
    face = font_of(round(text))
    edge, outward = (shown.bottom(), line) if grid.rows_rise else (shown.top(), -line)

    def labelled(axis: int, room: float) -> range:
        step, part = round(round_step(max(1.0, room / grid.size))), grid.ranges[axis]
        first, last = sorted((part.start, part.stop))
        return range(math.ceil(max(0, first) / step) * step, min(last + 1, grid.shape[axis]), step)

    columns = labelled(1, face.width(str(grid.ranges[1].stop)) + (9 if grid.size >= 12 else 24) * px)
    rows = labelled(0, (1.8 if grid.size >= 12 else 3.5) * text)
    origin, down = middle_of(grid.box((0, 0))), -grid.size if grid.rows_rise else grid.size
    left, top, right, bottom = shown.left(), shown.top(), shown.right(), shown.bottom()
    xs = {str(column): origin.real + column * grid.size for column in columns}
    ys = {str(row): origin.imag + row * down for row in rows}
    across = [(label, complex(x, edge + 0.55 * outward)) for label, x in xs.items() if left <= x <= right]
    beside = [(label, complex(left - 6 * px, y)) for label, y in ys.items() if top <= y <= bottom]
    write_each(painter, across, text, colour)
    write_each(painter, beside, text, colour, align=1)
    if has_named_axes(pane.content.world):
        row_name, column_name = pane.content.world.axis_labels
        write(painter, column_name, complex(shown.center().x(), edge + 1.5 * outward), text, colour)
        with moved(
            painter, QPointF(shown.left() - face.width(str(grid.shape[0])) - line, shown.center().y())
        ):
            painter.rotate(-90)
            write(painter, row_name, 0j, text, colour)


def draw_bar(painter: QPainter, scene: Scene, scale: ColourScale, bar: QRectF) -> None:
    gradient, px = QLinearGradient(bar.bottomLeft(), bar.topLeft()), scene.type_scale
    stops, ticks = _bar_marks(scale, min(9, max(4, int(bar.height() / (32 * px)))))
    gradient.setStops(stops)
    painter.fillRect(bar, gradient)
    for share, label in ticks:
        at = complex(bar.right() + 4 * px, bar.bottom() - share * bar.height())
        size = size_to_fit(label, _TEXT * px, (BAR_ROOM - 21) * px)
        write(painter, label, at, size, scene.colours.muted, align=0)


@lru_cache(maxsize=4)
def _bar_marks(scale: ColourScale, most: int) -> tuple[list[tuple[float, QColor]], list[tuple[float, str]]]:
    """A bar's colours and labels, each with how far up it is. They hold still during a run."""
    pixels = scale.pixels(scale.along(_BAR_STOPS)).tolist()
    stops = [(index / (_BAR_STOPS - 1), QColor.fromRgb(pixel)) for index, pixel in enumerate(pixels)]
    return stops, [(scale.share(tick), number(tick)) for tick in scale.ticks(most)]
