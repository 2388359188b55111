"""A drawing with a size, which any format can hold. Any thread may draw one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from gridlab.errors import InputError
from gridlab.render.colours import Colours
from gridlab.render.grid.colour_scales import Pixels
from gridlab.render.shapes import image_of
from gridlab.render.text import BOLD, font_of, write
from gridlab.render.wording import one_line

_MOST_PIXELS = 100_000_000
_MARGIN = 6
_LONGEST_TITLE = 700


@dataclass(frozen=True)
class Figure:
    bounds: QRectF
    colours: Colours
    paint: Callable[[QPainter, bool], None]
    """Paints the figure, given a painter and whether that writes vectors."""
    title: str = ""
    """The title in a file's metadata."""
    type_scale: float = 1.0

    def draw(self, painter: QPainter, vector: bool) -> None:
        """Draw the figure with its top left corner at the painter's origin."""
        painter.translate(-self.bounds.topLeft())
        if vector:
            painter.fillRect(self.bounds.adjusted(-1, -1, 1, 1), QColor(self.colours.canvas))
        self.paint(painter, vector)

    def pixels(self, scale: float = 1.0) -> Pixels:
        width, height = (max(1, round(scale * side)) for side in (self.bounds.width(), self.bounds.height()))
        if width * height > _MOST_PIXELS:
            raise InputError(f"a picture of {width:,} × {height:,} pixels is too large: lower its scale")
        pixels = np.full((height, width), QColor(self.colours.canvas).rgb(), np.uint32)
        image = image_of(pixels)  # with an alpha channel, text gets no coloured fringes
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.draw(painter, False)
        return pixels

    def image(self, scale: float) -> QImage:
        pixels = self.pixels(scale)
        return image_of(pixels, opaque=True).copy()

    def cropped(self) -> "Figure":
        """The figure cut down to its ink and a thin margin."""
        inked = self.pixels() != QColor(self.colours.canvas).rgb()
        if not inked.any():
            return self
        (left, right), (top, bottom) = (np.flatnonzero(inked.any(axis))[[0, -1]].tolist() for axis in (0, 1))
        margin = round(_MARGIN * self.type_scale)
        ink = QRectF(left, top, right - left + 1, bottom - top + 1).translated(self.bounds.topLeft())
        return replace(self, bounds=ink.adjusted(-margin, -margin, margin, margin))

    def headed(self, title: str) -> "Figure":
        """The figure under a title, unless that is empty."""
        if not (line := one_line(title)):
            return self
        height, size = round(28 * self.type_scale), round(15 * self.type_scale)
        wanted = min(font_of(size, BOLD).width(line), _LONGEST_TITLE * self.type_scale) + 2 * _MARGIN
        spare = max(0, math.ceil((wanted - self.bounds.width()) / 2))
        bounds = self.bounds.adjusted(-spare, 0, spare, 0)

        def paint(painter: QPainter, vector: bool) -> None:
            at = complex(bounds.center().x(), bounds.top() - 0.4 * height)
            room = bounds.width() - 2 * _MARGIN
            write(painter, line, at, size, self.colours.text, weight=BOLD, room=room)
            self.paint(painter, vector)

        return replace(self, bounds=bounds.adjusted(0, -height, 0, 0), paint=paint, title=line)
