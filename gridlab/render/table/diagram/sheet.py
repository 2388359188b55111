"""A pane's diagram, placed in its room: what to draw where, and what lies under a point."""

from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtCore import QPointF

from gridlab.render.grid.scene import Camera
from gridlab.render.shapes import point
from gridlab.render.table.diagram.fitting import Fit, fit
from gridlab.render.table.diagram.graph import Choice, Graph, graph_of
from gridlab.render.table.diagram.labels import DOT, Q_DOT, Labelling, label_diagram
from gridlab.render.table.diagram.places import places_in
from gridlab.render.table.diagram.routes import Route, dragged_routes, routes_of
from gridlab.render.table.panes import TablePane
from gridlab.worlds.table import TableWorld

_Centres = tuple[complex, ...]

LARGEST_ZOOM = 5
_DOT_REACH = 12


class Sheet:
    """A camera's `size` enlarges the sheet but not its type, and its row and column are shares of it."""

    def __init__(self, pane: TablePane) -> None:
        scene, room = pane.scene, complex(pane.room.width(), pane.room.height())
        self.pane, self.graph = pane, graph_of(pane.world)
        own = scene.world
        placed = own if isinstance(own, TableWorld) and own.states == pane.world.states else pane.world
        self.places, camera = places_in(placed), scene.camera or Camera(1, 0.5, 0.5)
        camera = camera._replace(size=min(max(camera.size, 1), LARGEST_ZOOM))
        whole = room * camera.size
        self.fit = fit(self.graph, scene.fitted_places or self.places, whole, scene.type_scale, camera.size)
        self.centres = tuple(map(self.fit.pixel, self.places))
        self._before = tuple(map(self.fit.pixel, scene.fitted_places or ()))
        hidden = complex(camera.column * whole.real, camera.row * whole.imag) - room / 2
        hidden = complex(*np.clip([hidden.real, hidden.imag], 0, [(whole - room).real, (whole - room).imag]))
        self.corner = pane.room.topLeft() - point(hidden)
        middle = hidden + room / 2
        self.camera = Camera(camera.size, middle.imag / whole.imag, middle.real / whole.real)
        """The view as it really is, after it was kept within the sheet."""

    @cached_property
    def routes(self) -> tuple[Route, ...]:
        return _routes(self.graph, self._before, self.centres, self.fit)

    @cached_property
    def holds_q(self) -> bool:
        """Whether the dots hold their actions' values, which they do if none then covers another."""
        pane, dots = self.pane, np.array([route.dot for route in self.routes], complex)
        apart = (dots[:, None] - dots)[np.triu_indices(len(dots), 1)]
        clear = (abs(apart.real) >= 2 * Q_DOT.real) | (abs(apart.imag) >= 2 * Q_DOT.imag)
        return pane.view == "q" and pane.frame is not None and pane.scene.show_numbers and bool(clear.all())

    @property
    def shows_figures(self) -> bool:
        """Whether a number follows each action's name: its value, or its chance where that can be any."""
        pane, frame = self.pane, self.pane.frame
        if not (frame and pane.scene.show_numbers):
            return False
        mixes = frame.spec.has_gradient or (frame.algorithm.evaluates_only and not pane.cells.shows_greedy)
        return not self.holds_q if pane.view == "q" else mixes and pane.scene.show_arrows

    @cached_property
    def labelling(self) -> Labelling:
        """The labels. If not all have room, those of the state in question come first."""
        dot = Q_DOT if self.holds_q else DOT
        how = self.graph, self._before, self.centres, self.fit, dot, self.shows_figures
        if (labelling := _labelling(*how, None)).complete:
            return labelling
        cells, pointer = self.pane.cells, self.pane.scene.pointer
        states = pointer and pointer[1], cells.selected, cells.backed_up, cells.agent and cells.agent.state
        return _labelling(*how, next((state for state in states if isinstance(state, int)), None))

    def on_sheet(self, position: QPointF) -> complex:
        offset = (position - self.corner) / self.fit.zoom
        return complex(offset.x(), offset.y())

    def in_room(self, at: complex) -> QPointF:
        return self.corner + point(at * self.fit.zoom)

    def state_at(self, position: QPointF) -> int | None:
        distances = abs(np.array(self.centres) - self.on_sheet(position))
        return int(distances.argmin()) if distances.min(initial=np.inf) <= self.fit.radius + 3 else None

    def choice_at(self, position: QPointF) -> Choice | None:
        distances = abs(np.array([route.dot for route in self.routes]) - self.on_sheet(position))
        return self.graph.choices[distances.argmin()] if distances.min(initial=np.inf) <= _DOT_REACH else None


def _routes(graph: Graph, before: _Centres, centres: _Centres, fit: Fit) -> tuple[Route, ...]:
    """During a drag, `before` is where the states were. A crowded diagram is routed afresh only after it."""
    if before and graph.is_crowded:
        return dragged_routes(graph, before, centres, fit.radius, fit.size)
    return routes_of(graph, centres, fit.radius, fit.size, fit.picks)


@lru_cache(maxsize=32)
def _labelling(
    graph: Graph,
    before: _Centres,
    centres: _Centres,
    fit: Fit,
    dot: complex,
    figures: bool,
    first: int | None,
) -> Labelling:
    return label_diagram(graph, centres, _routes(graph, before, centres, fit), fit, dot, figures, first)
