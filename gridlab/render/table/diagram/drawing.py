"""Drawing a diagram: the arrows, the states, the labels and the agent."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from gridlab.numerals import number
from gridlab.render.grid.cells import WRONG
from gridlab.render.grid.colour_scales import is_dark
from gridlab.render.grid.legend import MarkLabel
from gridlab.render.plots.drawing import path_through
from gridlab.render.shapes import draw_arrowhead, draw_circle, faded, fill_with, ink, moved, pen, stroke_with
from gridlab.render.table import swatches
from gridlab.render.table.diagram.graph import Choice
from gridlab.render.table.diagram.labels import DOT, HEIGHT, LONGEST_NAME, Q_DOT, TEXT, DiagramLabel
from gridlab.render.table.diagram.places import Points
from gridlab.render.table.diagram.routes import Route
from gridlab.render.table.diagram.sheet import Sheet
from gridlab.render.table.diagram.states import StateDrawing, box_about
from gridlab.render.table.panes import TablePane
from gridlab.render.text import BOLD, MEDIUM, font_of, size_to_fit, write
from gridlab.render.wording import cell_text

_THIN, _BOLD = 1.15, 2.7
_AGENT = 7.5


def draw_diagram(painter: QPainter, pane: TablePane) -> list[MarkLabel]:
    """Draw a pane, and return what its marks mean."""
    if not pane.world.states:
        return []
    sheet = Sheet(pane)
    drawing = _Drawing(painter, sheet)
    with moved(painter):
        painter.setClipRect(pane.room, Qt.ClipOperation.IntersectClip)
        with moved(painter, sheet.corner, sheet.fit.zoom):
            drawing.draw()
    return list(drawing.legend())


class _Drawing:
    def __init__(self, painter: QPainter, sheet: Sheet) -> None:
        self.painter, self.sheet, self.graph, self.radius = painter, sheet, sheet.graph, sheet.fit.radius
        self.pane, self.cells, self.frame = sheet.pane, sheet.pane.cells, sheet.pane.frame
        self.scene, self.colours = self.pane.scene, self.pane.scene.colours
        states = np.arange(len(self.graph.names))
        self.shows_policy = bool(self.frame) and self.scene.show_arrows
        self.chances = np.zeros((len(states), len(self.pane.world.actions)))
        self.changed, self.wrong = np.zeros(len(states), np.bool_), self.chances > 0
        if self.frame and self.shows_policy:
            self.chances, self.wrong = self.pane.chances(states), self.pane.wrong(states)
            self.changed = self.frame.algorithm.changed(states) & self.cells.acting[0]
        self.q = self.frame.q(states) if self.frame and self.pane.view == "q" else None
        self.mark_scale = min(1.0, 0.35 + self.radius / 40)
        self.states = StateDrawing(painter, sheet)
        self.labelled = {each.owner for each in sheet.labelling.labels if each.kind == "action"}

    def draw(self) -> None:
        choices, routes = self.graph.choices, self.sheet.routes
        stroke_with(self.painter, pen(faded(self.colours.agent, 0.22), 9))
        if lines := self.used_lines:
            points = np.concatenate(lines)
            joined = np.arange(1, len(points) + 1) % len(lines[0]) != 0
            self.painter.drawPath(path_through(points.real, points.imag, joined))
        for index in sorted(range(len(choices)), key=lambda index: self._share(choices[index])):
            self._draw_route(index)
        self.states.draw()
        for label in self.sheet.labelling.labels:
            self._draw_label(label)
        for choice, route in zip(choices, routes, strict=True):
            self._draw_dot(choice, route.dot)
        self.states.draw_tags()
        self._draw_agent()

    # Actions

    def _share(self, choice: Choice) -> float:
        """An action's chance, beside that of its state's likeliest."""
        chances = self.chances[choice.state]
        return float(chances[choice.action] / chances.max()) if chances.any() else 0.0

    def _colour(self, choice: Choice) -> QColor:
        colours, share = self.colours, self._share(choice)
        if not choice.sound:
            return QColor(colours.danger)
        if not self.shows_policy:
            return QColor(colours.muted)
        strong = colours.improvement if self.changed[choice.state] else colours.text
        strong = WRONG if self.wrong[choice.state, choice.action] else strong
        ends = np.array([QColor(each).getRgbF() for each in (colours.faint, strong)])
        return QColor.fromRgbF(*(ends[0] + (ends[1] - ends[0]) * np.sqrt(share)))

    def _draw_route(self, index: int) -> None:
        painter, choice, route = self.painter, self.graph.choices[index], self.sheet.routes[index]
        colour, small = self._colour(choice), self.mark_scale
        width = small * (_THIN + (_BOLD - _THIN) * self.chances[choice.state, choice.action])
        if self.graph.is_crowded and index not in self.labelled:
            colour.setAlphaF(0.3 + 0.4 * self._share(choice))
        head = small * 6.5 + 1.5 * width
        for line in (route.stem, *route.arrows):
            shaft = line if line is route.stem else _shortened(line, 0.8 * head)
            painter.strokePath(path_through(shaft.real, shaft.imag), pen(colour, width))
            if line is not route.stem:
                fill_with(painter, colour)
                heading = np.exp(1j * np.angle(line[-1] - shaft[-1]))
                draw_arrowhead(painter, line[-1], heading, head, 0.8 * head)

    def _draw_dot(self, choice: Choice, at: complex) -> None:
        painter, colour = self.painter, self._colour(choice)
        if self.q is None or not np.isfinite(q := self.q[choice.state, [choice.action]])[0]:
            fill_with(painter, colour, pen(self.colours.canvas, 1))
            draw_circle(painter, at, self.mark_scale * DOT.real)
            return
        fill = self.cells.shade(q)
        fill_with(painter, QColor.fromRgb(int(fill[0])), pen(colour, 1 + 0.8 * self._share(choice)))
        if self.sheet.holds_q:
            painter.drawRoundedRect(box_about(at, Q_DOT), Q_DOT.imag, Q_DOT.imag)
            size = size_to_fit(
                text := cell_text(q[0], 4 if abs(q[0]) >= 10 else 3), 11, 2 * Q_DOT.real - 6, MEDIUM
            )
            write(painter, text, at, size, ink(is_dark(fill)[0]), weight=MEDIUM)
        else:
            draw_circle(painter, at, DOT.real)

    @cached_property
    def last_step(self) -> tuple[Route, Points] | None:
        """The route and the arrow that the agent has just come along."""
        if not (agent := self.cells.agent) or agent.step is None:
            return None
        for choice, route in zip(self.graph.choices, self.sheet.routes, strict=True):
            for arrow, line in zip(choice.arrows, route.arrows, strict=True):
                if (choice.state, choice.action, arrow.target) == (*agent.step, agent.state):
                    return route, line
        return None

    @property
    def used_lines(self) -> list[Points]:
        """The lines of the agent's last step, or of the actions that went into the latest backup."""
        if self.last_step:
            return [self.last_step[0].stem, self.last_step[1]]
        if not (self.frame and self.cells.read) or (state := self.cells.backed_up) is None:
            return []
        used = {each.title for each in self.frame.explain(state).workings if each.used}
        return [
            line
            for choice, route in zip(self.graph.choices, self.sheet.routes, strict=True)
            if choice.state == state and self.frame.mdp.action_title(choice.action) in used
            for line in (route.stem, *route.arrows)
        ]

    def _draw_agent(self) -> None:
        if not (agent := self.cells.agent):
            return
        at = self.sheet.centres[agent.state] + self.radius * np.exp(-0.25j * np.pi)
        if self.last_step:
            way = np.concatenate([self.last_step[0].stem, self.last_step[1]])
            lengths = np.append(0, abs(np.diff(way)).cumsum())
            at = complex(np.interp(self.scene.agent_along * lengths[-1], lengths, way))
        fill_with(self.painter, self.colours.agent, pen(self.colours.canvas, 1.5))
        draw_circle(self.painter, at, min(_AGENT, 0.4 * self.radius))

    # Words

    def _draw_label(self, label: DiagramLabel) -> None:
        painter, colours, box = self.painter, self.colours, box_about(label.centre, label.half)
        left = label.centre - label.half.real + 1
        fill_with(painter, colours.start if label.kind == "start" else faded(colours.canvas, 0.92))
        corner = label.half.imag if label.kind == "start" else 3
        painter.drawRoundedRect(box, corner, corner)
        if label.kind == "start":
            write(painter, label.text, label.centre, TEXT - 1, colours.start_mark, weight=MEDIUM)
            return
        if label.kind == "name":
            write(painter, label.text, left, TEXT, colours.text, align=0, weight=BOLD, room=LONGEST_NAME)
            return
        choice = self.graph.choices[label.owner]
        colour = colours.text if self._share(choice) > 0.5 or not self.shows_policy else colours.muted
        colour = colour if choice.sound else colours.danger
        if label.kind == "action" and label.half.imag >= HEIGHT:
            lift = 0.48j * HEIGHT if (figure := self._figure(choice).strip()) else 0
            write(painter, label.text, label.centre - lift, TEXT, colour, weight=MEDIUM, room=LONGEST_NAME)
            write(painter, figure, label.centre + lift, TEXT - 1, colours.accent)
        elif label.kind == "action":
            figure = self._figure(choice)
            width = min(font_of(TEXT, MEDIUM).width(label.text), LONGEST_NAME)
            left = label.centre - (width + font_of(TEXT).width(figure)) / 2
            write(painter, label.text, left, TEXT, colour, align=0, weight=MEDIUM, room=LONGEST_NAME)
            write(painter, figure, left + width, TEXT, colours.accent, align=0)
        else:
            arrow = choice.arrows[label.arrow]
            before = label.text.removesuffix(arrow.reward)
            write(painter, before, left, TEXT, colours.muted if choice.sound else colour, align=0)
            write(
                painter, arrow.reward, left + font_of(TEXT).width(before), TEXT, colour, align=0, weight=BOLD
            )

    def _figure(self, choice: Choice) -> str:
        if not self.sheet.shows_figures:
            return ""
        if self.q is not None:
            return f" {number(self.q[choice.state, choice.action], 3)}"
        alone = sum(each.state == choice.state for each in self.graph.choices) == 1
        return "" if alone else f" {self.chances[choice.state, choice.action]:.0%}"

    def legend(self) -> Iterator[MarkLabel]:
        cells, colours = self.cells, self.colours
        if not self.sheet.labelling.complete:
            yield MarkLabel("Not all labels have room. A selected state gets its own.")
        if cells.agent:
            yield MarkLabel("agent", swatches.disc(colours.agent))
        yield from self.states.legend()
        if self.changed.any():
            yield MarkLabel("just changed", swatches.line(colours.improvement))
        if self.wrong.any():
            yield MarkLabel("not optimal", swatches.line(WRONG))
        if self.shows_policy:
            yield MarkLabel(self.pane.policy_name, swatches.line(colours.text))
        yield MarkLabel(
            "action" if self.q is None else "action, with its value", swatches.disc(colours.muted, 4)
        )
        forks = any(arrow.chance for choice in self.graph.choices for arrow in choice.arrows)
        yield MarkLabel("chance, reward" if forks else "reward", swatches.arrow(colours.muted))
        if self.graph.terminal:
            yield MarkLabel("the end", swatches.square(colours.hole, colours.muted))
        for group in self.pane.world.alike:
            yield MarkLabel(f"To a learner, {' · '.join(group)} look alike.")


def _shortened(line: Points, by: float) -> Points:
    """A line of evenly spaced points, without its last `by` pixels."""
    last = max(0.1, len(line) - 1 - by / max(abs(line[1] - line[0]), 1e-9))
    return np.interp(np.linspace(0, last, len(line)), np.arange(len(line)), line)
