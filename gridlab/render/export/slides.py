"""Slides as a PDF: on each page a title, some text, and pictures under it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.protocol import Pseudocode
from gridlab.formats.disk import replacing
from gridlab.render.colours import Colours
from gridlab.render.drawing import draw_scene, drawn_size, with_history
from gridlab.render.explanation_layout import SIDE, ExplanationLayout
from gridlab.render.export.formats import pdf_writer
from gridlab.render.export.world_figure import for_vectors
from gridlab.render.grid.scene import Scene
from gridlab.render.prose import Prose
from gridlab.render.shapes import moved
from gridlab.render.text import BOLD, font_of, write
from gridlab.render.wording import one_line

_PAGE = QSizeF(1280, 720)
_MARGIN, _GAP, _TEXT_TOP, _FOOTER = 44, 20, 76, 44
_TYPE_SIZES = range(20, 5, -1)
_MOST_TEXT_HEIGHT = 250
_TYPE_SCALE = 1.2
_INSPECTOR_WIDTH = 330
_ROW_SHARE = 0.58
_COLUMN_SHARES = {1: 0.42, 2: 0.62}
"""How much of the width one or two pictures take beside the world."""

Illustration = Callable[[QPainter, QRectF, float], None]
"""Paints itself in a rectangle, with type of a scale."""


class Caption(NamedTuple):
    left: str
    right: str


@dataclass(frozen=True)
class Slide:
    heading: Caption
    text: str
    scene: Scene | None
    illustrations: Sequence[Illustration]
    footer: Caption


def inspection(
    heading: str, explanation: Explanation, pseudocode: Pseudocode, colours: Colours
) -> Illustration:
    """What the inspector shows, as large as it fits."""

    def paint(painter: QPainter, room: QRectF, type_scale: float) -> None:
        scale, top = min(room.width() / _INSPECTOR_WIDTH, 1.25 * type_scale), 26 if heading else 0
        width, height = room.width() / scale, room.height() / min(scale, type_scale) - top
        layout = ExplanationLayout(explanation, "", pseudocode, width, height)
        with moved(painter, room.topLeft(), min(scale, room.height() / (layout.height + top))):
            write(painter, heading, complex(SIDE, 13), 13, colours.text, align=0, weight=BOLD)
            painter.translate(0, top)
            layout.paint(painter, colours)

    return paint


def save_slides(slides: Iterable[Slide], title: str, colours: Colours, path: Path) -> None:
    """Write a page for each slide. Each is made only when its turn comes."""
    buffer = QBuffer()
    writer = pdf_writer(buffer, _PAGE, title)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index, slide in enumerate(slides):
            if index:
                writer.newPage()
            _paint_slide(painter, slide, colours)
    with replacing(path) as temporary:
        temporary.write_bytes(bytes(buffer.data().data()))


def _paint_slide(painter: QPainter, slide: Slide, colours: Colours) -> None:
    left, right, width = _MARGIN, _PAGE.width() - _MARGIN, _PAGE.width() - 2 * _MARGIN
    painter.fillRect(QRectF(QPointF(), _PAGE), QColor(colours.canvas))
    title, count = map(one_line, slide.heading)
    write(painter, title, complex(left, 46), 28, colours.text, align=0, weight=BOLD, room=width - 120)
    write(painter, count, complex(right, 48), 16, colours.muted, align=1)
    (setting, lesson), y = map(one_line, slide.footer), _PAGE.height() - 24
    taken = min(font_of(14).width(lesson), 0.3 * width)
    write(painter, setting, complex(left, y), 14, colours.muted, align=0, room=width - taken - _GAP)
    write(painter, lesson, complex(right, y), 14, colours.muted, align=1, room=taken)
    for size in _TYPE_SIZES:
        if (prose := Prose(slide.text, width, size)).height <= _MOST_TEXT_HEIGHT:
            break
    prose.draw(painter, QPointF(left, _TEXT_TOP), colours.text)
    top = _TEXT_TOP + min(prose.height, _MOST_TEXT_HEIGHT) + _GAP / 2
    room = QRectF(left, top, width, _PAGE.height() - _FOOTER - top)
    if slide.scene:
        scene = replace(with_history(slide.scene), type_scale=_TYPE_SCALE)
        grid, room = _divided(room, scene, len(slide.illustrations))
        painter.save()
        draw_scene(painter, grid, for_vectors(scene, grid))
        painter.restore()
    for index, paint in enumerate(slide.illustrations):
        each = (room.width() + _GAP) / len(slide.illustrations)
        painter.save()
        paint(
            painter, QRectF(room.left() + index * each, room.top(), each - _GAP, room.height()), _TYPE_SCALE
        )
        painter.restore()


def _divided(room: QRectF, scene: Scene, neighbours: int) -> tuple[QRectF, QRectF]:
    """The world's room and its neighbours'. They stand beside it, unless below gives far larger cells."""
    if not neighbours:
        return room, QRectF()
    column, row = _COLUMN_SHARES[min(neighbours, 2)] * room.width(), _ROW_SHARE * room.height()
    beside = room.adjusted(0, 0, -column - _GAP, 0), room.adjusted(room.width() - column, 0, 0, 0)
    below = room.adjusted(0, 0, 0, -row), room.adjusted(0, room.height() - row, 0, 0)
    size_beside, size_below = (drawn_size(scene, grid) for grid, _ in (beside, below))
    return below if size_below > 1.3 * size_beside else beside
