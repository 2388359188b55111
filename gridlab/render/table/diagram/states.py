"""Drawing a diagram's states: their colours, names and numbers, and the rings and tags that mark them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from gridlab.mdp import GOAL
from gridlab.numerals import number
from gridlab.render.grid.colour_scales import is_dark
from gridlab.render.grid.emblems import draw_pill
from gridlab.render.grid.legend import MarkLabel, marked_means
from gridlab.render.shapes import draw_circle, faded, fill_with, ink, pen, point, stroke_with
from gridlab.render.table import swatches
from gridlab.render.table.diagram.labels import name_lines
from gridlab.render.table.diagram.routes import SQUARE
from gridlab.render.table.diagram.sheet import Sheet
from gridlab.render.text import BOLD, font_of, size_to_fit, write
from gridlab.render.wording import cell_text


def box_about(centre: complex, half: complex) -> QRectF:
    return QRectF(point(centre - half), point(centre + half))


class StateDrawing:
    def __init__(self, painter: QPainter, sheet: Sheet) -> None:
        self.painter, self.sheet, self.graph, self.radius = painter, sheet, sheet.graph, sheet.fit.radius
        self.pane, self.cells, self.frame = sheet.pane, sheet.pane.cells, sheet.pane.frame
        self.scene, self.colours = self.pane.scene, self.pane.scene.colours
        states = np.arange(len(self.graph.names))
        self.traces = self.frame.algorithm.eligibility(states) if self.frame else None
        self.updates = self.frame.algorithm.latest_updates if self.frame and not self.frame.ending else None

    def draw(self) -> None:
        for state in range(len(self.graph.names)):
            self._draw_state(state)

    def _outline(self, state: int, grown: float = 0.0) -> None:
        centre = self.sheet.centres[state]
        if state in self.graph.terminal:
            corner = 0.14 * self.radius + grown
            self.painter.drawRoundedRect(
                box_about(centre, (SQUARE * self.radius + grown) * (1 + 1j)), corner, corner
            )
        else:
            draw_circle(self.painter, centre, self.radius + grown)

    def _rings(self, state: int) -> list[QPen]:
        """A state's marks, from the inside out."""
        cells, colours, rings = self.cells, self.colours, []
        if state == cells.backed_up or (
            cells.agent and state == cells.agent.state and self.scene.agent_along >= 1
        ):
            rings.append(pen(colours.agent, 2.6))
        elif state in cells.read:
            rings.append(pen(colours.agent, 1.8, dashed=True))
        elif self.traces is not None and self.traces[state] > 0.05:
            rings.append(pen(faded(colours.agent, 0.15 + 0.8 * min(self.traces[state], 1)), 2))
        if self.updates and state in self.updates.updated:
            rings.append(pen(colours.improvement, 2.2))
        if cells.marked is not None and cells.marked[0, state]:
            rings.append(pen(colours.danger, 2.6))
        if state == cells.selected:
            rings.append(pen(colours.text, 2.4))
        elif state in self.pane.successors and state not in cells.read:
            rings.append(pen(colours.text, 1.5, dashed=True))
        elif self.scene.pointer == (0, state):
            rings.append(pen(faded(colours.text, 0.45), 1.5))
        return rings

    def _draw_state(self, state: int) -> None:
        painter, colours, world, numbers = self.painter, self.colours, self.pane.world, self.pane.numbers
        fill, edge = QColor.fromRgb(int(self.cells.fills[0, state])), pen(colours.muted, 1.2)
        if state in self.graph.terminal:
            fill = QColor(colours.goal if world.ends[world.states[state]] == GOAL else colours.hole)
        elif all(choice.state != state for choice in self.graph.choices):
            fill, edge = QColor(colours.danger_wash), pen(colours.danger, 1.4, dashed=True)
        fill_with(painter, fill, edge)
        self._outline(state)
        for index, ring in enumerate(self._rings(state)):
            stroke_with(painter, ring)
            self._outline(state, 2.8 + 3 * index)
        colour, at = ink(is_dark(np.array(fill.rgb(), np.uint32))), self.sheet.centres[state]
        room = 2 * self.radius * (SQUARE - 0.06 if state in self.graph.terminal else 0.86)
        value = "" if numbers is None or not self.scene.show_numbers else self._number_text(numbers[state])
        lines, size = name_lines(self.graph, state, self.radius)
        pitch = 1j * min(0.56 * self.radius, size + (2 if len(lines) > 1 else 4))
        at -= pitch * (len(lines) + bool(value) - 1) / 2
        for line in lines:
            write(painter, line, at, size, colour, weight=BOLD)
            at += pitch
        if value:
            height = (14, min(13, 0.5 * self.radius), 11)[len(lines)]
            write(painter, value, at, size_to_fit(value, height, room * (1 - 0.1 * len(lines))), colour)

    def _number_text(self, value: float) -> str:
        digits = 4 if abs(value) >= 10 and self.radius >= 24 else 3
        return number(value, 6) if self._all_whole and abs(value) < 1e5 else cell_text(value, digits)

    @cached_property
    def _all_whole(self) -> bool:
        numbers = self.pane.numbers
        return numbers is not None and bool((numbers == numbers.round()).all())

    def draw_tags(self) -> None:
        """What a backup read where a synchronous sweep has since written, and what a program got wrong."""
        cells, colours, tags = self.cells, self.colours, {}
        if (earlier := cells.earlier) is not None:
            for state in np.flatnonzero(cells.earlier_read[0]).tolist():
                tags[state] = f"was {self._number_text(earlier[0, state])}", colours.agent
        if self.pane.view in ("values", "q"):
            tags |= {state: (words, colours.danger) for state, words in cells.corrections.items() if words}
        for state, (words, fill) in tags.items() if self.radius >= 18 else ():
            half = complex(font_of(10, BOLD).width(words) / 2 + 5, 6.5)
            box = box_about(self.sheet.centres[state] + 1j * (self.radius - 4), half)
            draw_pill(self.painter, box, words, fill, colours.on_accent)

    def legend(self) -> Iterator[MarkLabel]:
        cells, colours = self.cells, self.colours
        if cells.backed_up is not None:
            yield MarkLabel("just backed up", swatches.ring(colours.agent))
        if cells.read - {cells.backed_up}:
            yield MarkLabel("what it read", swatches.ring(colours.agent, dashed=True))
        if self.updates:
            yield MarkLabel(self.updates.label, swatches.ring(colours.improvement))
        if cells.marked is not None and cells.marked.any():
            yield MarkLabel(marked_means(cells), swatches.ring(colours.danger))
        if self.traces is not None and self.traces.any():
            yield MarkLabel("eligible", swatches.ring(faded(colours.agent, 0.5)))
