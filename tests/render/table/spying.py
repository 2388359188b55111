"""What a scene writes, and where its ink really falls."""

from itertools import combinations

from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from gridlab.render.drawing import draw_scene


class Spy(QPainter):
    def drawText(self, *arguments):
        at, text = arguments[0], arguments[-1]
        if len(arguments) == 2 and text.strip():
            ink = QFontMetricsF(self.font()).tightBoundingRect(text).translated(at)
            self.texts.append((text, self.transform().mapRect(ink.adjusted(0.6, 0, -0.6, 0))))


def written(scene, room):
    image = QImage(room.size().toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    with Spy(image) as painter:
        painter.texts = []
        draw_scene(painter, room, scene)
        return painter.texts


def overlapping(texts):
    return [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.intersects(other)]
