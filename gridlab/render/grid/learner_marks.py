"""A learner's marks on the grid: greedy routes, its latest updates, and the cells that share weights."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter, QPainterPath

from gridlab.algorithms.protocol import LatestUpdates
from gridlab.mdp import Floats
from gridlab.render.grid.geometry import DETAILED, NUMBERED
from gridlab.render.grid.routes import Route, greedy_routes
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.pins import named
from gridlab.render.shapes import draw_circle, faded, fill_with, middle_of, pen, point, stroke_with

_LANES = (0.3 + 0.3j, -0.3 - 0.3j, 0.39 + 0.39j, -0.39 - 0.39j)
"""Where each run's route crosses a cell, from its middle and in cells: clear of its number and its arrows."""
_LEVELS = 8
_MOST_UPDATES = 200


class LabelledRoutes(NamedTuple):
    label: str
    colour: str
    routes: list[Route]


class LearnerMarks:
    """The marks of one pane. The legend reads the same attributes as the drawing does."""

    def __init__(self, visible: VisibleCells) -> None:
        self._visible, frame = visible, visible.frame
        shown = frame if visible.view != "layout" else None
        self.routes = [each for each in _routes(visible) if each.routes][: len(_LANES)] if shown else []
        self.updates: LatestUpdates | None = None
        self.sharing: Floats | None = None
        """[acting state]."""
        if shown and visible.grid.size >= DETAILED:
            self.updates = None if shown.ending else shown.algorithm.latest_updates
            self.sharing = _sharing(visible)

    def draw_routes(self, painter: QPainter) -> None:
        grid, scene = self._visible.grid, self._visible.scene
        width = float(np.clip(grid.size / 20, 1.6, 3.5 * scene.type_scale))
        for lane, (_, colour, routes) in zip(_LANES, self.routes, strict=False):
            shift, path = lane * grid.size * (1 if grid.size >= DETAILED else 0.5), QPainterPath()
            for route in routes:
                self._add_route(path, [middle_of(grid.box_of(state)) + shift for state in route], shift.imag)
            stroke_with(painter, pen(faded(scene.colours.canvas, 0.7), width + 1.6))
            painter.drawPath(path)
            stroke_with(painter, pen(colour, width))
            painter.drawPath(path)
            fill_with(painter, colour)
            for route in routes:
                draw_circle(painter, middle_of(grid.box_of(route[-1])) + shift, 1.4 * width)

    def _add_route(self, path: QPainterPath, points: list[complex], below: float) -> None:
        """Join points that lie `below` their cells' middles. An upright line passes behind numbers."""
        size = self._visible.grid.size
        path.moveTo(point(points[0]))
        for start, end in pairwise(points):
            if self._visible.numbered and abs(abs(end - start) - size) < 1 and abs((end - start).real) < 1:
                way = (end - start) / abs(end - start)
                number = (start if way.imag * below < 0 else end) - 1j * below
                path.lineTo(point(number - 0.16 * size * way))
                path.moveTo(point(number + 0.16 * size * way))
            path.lineTo(point(end))

    def draw_frames(self, painter: QPainter) -> None:
        visible, colours = self._visible, self._visible.scene.colours
        if self.sharing is not None:
            levels = np.ceil(self.sharing * _LEVELS - 1e-9)
            for level in np.unique(levels[levels > 0]).tolist():
                states = visible.states[levels == level].tolist()
                self._frame(painter, states, colours.portal_mark, 0.15 + 0.85 * level / _LEVELS)
        if updates := self.updates:
            *earlier, last = updates.updated[-_MOST_UPDATES:]
            self._frame(painter, [*{*earlier} - {last}], colours.improvement, 0.6)
            self._frame(
                painter, [*{*updates.read} - {last}][:_MOST_UPDATES], colours.improvement_text, dashed=True
            )
            self._frame(painter, [last], colours.improvement, weight=1.8)

    def _frame(
        self,
        painter: QPainter,
        states: list[int],
        colour: str,
        opacity: float = 1,
        *,
        weight: float = 1,
        dashed: bool = False,
    ) -> None:
        """Frames just inside these cells, which leaves the edges to the selection and the agent."""
        grid = self._visible.grid
        width = weight * (min(2.5, grid.size / 22) if grid.size >= NUMBERED else 1.2)
        inset, cells = width / 2 + grid.size / 30, grid.shape[0] * grid.shape[1]
        stroke_with(painter, pen(faded(colour, opacity), width, dashed=dashed))
        for state in states:
            if state < cells:
                painter.drawRect(grid.box_of(state).adjusted(inset, inset, -inset, -inset))


def _routes(visible: VisibleCells) -> Iterator[LabelledRoutes]:
    """The pane's own routes, and on the current run's grid those of the pins that are not beside it."""
    scene, frame = visible.scene, visible.frame
    if not (frame and scene.show_arrows and frame.world.shape == visible.world.shape) or visible.quartered:
        return
    pins = named(scene.frame, scene.pins)[1:] if scene.frame else []
    if visible.is_own:
        beside = scene.beside.frame if scene.beside else None
        pins = [pin for pin in pins if not pin.hidden and pin.frame is not beside]
    else:
        pins = [pin for pin in pins if pin.frame is frame]
    if visible.is_own or not pins:
        colour = scene.colours.accent if scene.pins else scene.colours.start_mark  # as its curves are
        yield LabelledRoutes("greedy route", colour, greedy_routes(frame))
    for pin in pins:
        if pin.frame.world.shape == visible.world.shape:
            yield LabelledRoutes(pin.name, scene.colours.series[pin.ink], greedy_routes(pin.frame))


def _sharing(visible: VisibleCells) -> Floats | None:
    """How far each acting state moves with the selected one, or else with the latest update of a live run."""
    frame, state = visible.frame, visible.selected
    assert frame
    if state is None and not frame.ending:
        state = frame.algorithm.updated
    if state is None or state >= frame.mdp.cells:
        return None
    sharing = frame.algorithm.sharing(state, visible.states)
    return sharing if sharing is not None and sharing.any() else None
