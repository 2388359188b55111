"""Where each action's dot goes, and the arcs that lead to it and from it. No Qt.

Each action in turn tries many places for its dot, and takes the one whose arcs are short and meet the least.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.mdp import Floats
from gridlab.render.table.diagram.graph import Choice, Graph
from gridlab.render.table.diagram.places import Points

SQUARE = 0.8
"""Half the side of a terminal state's square, as a share of a circle's radius."""
_CELL = 5
_ALONG = np.linspace(0, 1, 28)
_AROUND = np.exp(2j * np.pi * (np.arange(24) / 24 - 0.25))
_LOOP, _RETURN, _MOST_BEND = 1.5, 1.0, 1.15
"""The angles between an arc and its chord: in a loop, back to the state from a fork, and at most."""
_IN_THE_WAY = 40.0
"""The cost of a pixel of line over a state or off the sheet. Over nothing, it costs 1."""
_SPREAD = ((1, 7.0), (2, 2.5), (4, 1.2), (7, 0.35))
"""How far from a line, in cells, it adds how much to the cost of another."""
_PITCH, _FAN_PITCH = 64, 21
"""The pixels between the dots of actions that lie side by side."""
_HABIT = 500.0
"""What another route must save to replace an earlier one, so that a diagram keeps its look when resized."""
_FEW_CHOICES = 40
_STILL = 2
"""The pixels by which a state may shift when its place is rounded."""


class Route(NamedTuple):
    dot: complex
    stem: Points
    """From the edge of the state to the dot."""
    arrows: tuple[Points, ...]
    """From the dot to the edge of each state that the action leads to."""
    pick: int
    """Which of the action's tries it is. They are numbered alike at every size."""


class _Tries(NamedTuple):
    """[try]: places for a dot, how the arcs bend, and a cost that favours the usual look."""

    dots: Points
    stem_bends: Floats
    return_bends: Floats
    sweeps: Floats
    """How far arrows keep the heading of the stem: 1 for a smooth curve, and 0 for straight arrows."""
    costs: Floats


@lru_cache(maxsize=24)
def routes_of(
    graph: Graph, centres: tuple[complex, ...], radius: float, size: complex, picks: tuple[int, ...] = ()
) -> tuple[Route, ...]:
    """A route for each choice, on a sheet of this size. Any earlier `picks` hold unless they are poor."""
    router, routes = _Router(graph, centres, radius, size), dict[int, Route]()
    order = sorted(range(len(graph.choices)), key=lambda index: _freedom(graph.choices[index]))
    for index in order * (2 if len(order) <= _FEW_CHOICES else 1):  # the second time, each knows all others
        if again := index in routes:
            router.mark(routes[index], -1)
        choice, pick = graph.choices[index], picks[index] if picks else None
        if pick is None or again or len(order) > _FEW_CHOICES:
            pick = router.best_pick(choice, pick)
        routes[index] = router.route(choice, pick)
        router.mark(routes[index], 1)
    return tuple(routes[index] for index in range(len(order)))


@lru_cache(maxsize=2)
def dragged_routes(
    graph: Graph, before: tuple[complex, ...], centres: tuple[complex, ...], radius: float, size: complex
) -> tuple[Route, ...]:
    """In a crowded diagram, the routes from `before` a drag, with those of the state in hand drawn along."""
    router, moved = _Router(graph, centres, radius, size), abs(np.subtract(centres, before)) > _STILL
    return tuple(
        router.route(choice, route.pick)
        if moved[[choice.state, *(arrow.target for arrow in choice.arrows)]].any()
        else route
        for choice, route in zip(graph.choices, routes_of(graph, before, radius, size, ()), strict=True)
    )


def _freedom(choice: Choice) -> int:
    """0 for an action with one way to go, 1 for a fork, and 2 for a loop, which can lie anywhere."""
    targets = {arrow.target for arrow in choice.arrows}
    return 2 if targets == {choice.state} else int(len(targets) > 1)


def _arcs(start: Any, end: Any, bend: Any, cut_start: Any = 0.0, cut_end: Any = 0.0) -> Points:
    """[..., point]: circular arcs that leave at `bend` to their chords, without what is near their ends."""
    start, end, bend = (np.asarray(each)[..., None] for each in (start, end, bend))
    bend, chord = np.where(abs(bend) < 1e-4, 1e-4, bend), end - start + 1e-9
    first, last = (
        np.arcsin(np.minimum(cut / abs(chord), 1) * np.sin(bend)) / bend for cut in (cut_start, cut_end)
    )
    along = first + (1 - last - first) * _ALONG
    return np.asarray(start + chord * np.expm1(-2j * bend * along) / np.expm1(-2j * bend))


class _Router:
    def __init__(self, graph: Graph, centres: Sequence[complex], radius: float, size: complex) -> None:
        self._graph, self._centres, self._radius = graph, np.array(centres), radius
        self._pairs = {(each.state, arrow.target) for each in graph.choices for arrow in each.arrows}
        self._border = _SPREAD[-1][0] + 1
        rows, columns = (int(side / _CELL) + 2 * self._border for side in (size.imag, size.real))
        self._costs = np.full((rows, columns), _IN_THE_WAY)
        self._costs[self._border + 2 : -self._border - 2, self._border + 2 : -self._border - 2] = 1
        down, across = np.ogrid[:rows, :columns]
        for centre in self._centres / _CELL + (self._border - 0.5) * (1 + 1j):
            reach = int(radius / _CELL) + 6
            top, left = max(0, int(centre.imag) - reach), max(0, int(centre.real) - reach)
            ys, xs = slice(top, top + 2 * reach + 1), slice(left, left + 2 * reach + 1)
            gap = np.hypot(down[ys] - centre.imag, across[:, xs] - centre.real) * _CELL - radius
            self._costs[ys, xs] += np.interp(gap, [-4, 2, 18], [_IN_THE_WAY, 4, 0])
        self._spread = []
        for reach, cost in _SPREAD:
            ys, xs = np.mgrid[-reach : reach + 1, -reach : reach + 1]
            self._spread.append(((ys * columns + xs)[np.hypot(ys, xs) <= reach + 0.5], cost))

    def _cells(self, points: Points) -> NDArray[np.int64]:
        rows, columns = self._costs.shape
        down, across = (
            np.clip(along / _CELL + self._border, self._border - 1, count - self._border).astype(np.int64)
            for along, count in ((points.imag, rows), (points.real, columns))
        )
        return np.asarray(down * columns + across)

    def mark(self, route: Route, sign: int) -> None:
        """Make it costly to come near a route, or with a sign of −1 take that back."""
        lines = np.array([route.stem, *route.arrows])
        cells = np.unique(self._cells(np.append(lines, (lines[:, 1:] + lines[:, :-1]) / 2)))
        dot, costs = self._cells(np.array([route.dot])), self._costs.ravel()
        for offsets, cost in self._spread:
            costs[cells[:, None] + offsets] += sign * cost
            costs[dot + offsets] += sign * 2 * cost

    def route(self, choice: Choice, pick: int) -> Route:
        chosen = _Tries._make(each[pick : pick + 1] for each in self._tries(choice))
        ((stem, *arrows),), (bends,) = self._lines(choice, chosen)
        dot, targets = complex(chosen.dots[0]), (arrow.target for arrow in choice.arrows)
        arcs = (
            self._to_square(dot, self._centres[target], bend, arc) if target in self._graph.terminal else arc
            for target, bend, arc in zip(targets, bends, arrows, strict=True)
        )
        return Route(dot, stem, tuple(arcs), pick)

    def best_pick(self, choice: Choice, habit: int | None) -> int:
        """The try that costs least. The one that was picked before, `habit`, has a head start."""
        tries = self._tries(choice)
        lines, bends = self._lines(choice, tries)
        steps, field = abs(lines[..., 1] - lines[..., 0]), self._costs.ravel()
        costs = tries.costs + (field[self._cells(lines)].sum(axis=2) * steps).sum(axis=1)
        costs += 30 * field[self._cells(tries.dots)]
        if len(choice.arrows) > 1:  # a fork's arrows should be long enough for labels, bend gently, and part
            costs += 12 * np.maximum(0, 66 - steps[:, 1:] * len(_ALONG)).sum(axis=1)
            costs += 150 * np.maximum(0, abs(bends) - 0.6).sum(axis=1)
            middles = lines[:, :, len(_ALONG) // 2]
            gaps = abs(middles[:, :, None] - middles[:, None, :]) + 99 * np.eye(len(choice.arrows) + 1)
            costs += 6 * np.maximum(0, 42 - gaps).sum(axis=(1, 2))
        if habit is not None:
            costs[habit] -= _HABIT
        return int(costs.argmin())

    def _lines(self, choice: Choice, tries: _Tries) -> tuple[Points, Floats]:
        """[try, line, point]: the stem and then the arrows. And [try, arrow]: how they bend."""
        centre, targets = self._centres[choice.state], [arrow.target for arrow in choice.arrows]
        dots, stem_bends, return_bends, sweeps, _ = tries
        headings, ends = (dots - centre) * np.exp(-1j * stem_bends), self._centres[targets]
        bends = np.angle(headings[:, None] / (ends - dots[:, None] + 1e-9)) * sweeps[:, None]
        bends = np.where(
            np.equal(targets, choice.state), return_bends[:, None], bends.clip(-_MOST_BEND, _MOST_BEND)
        )
        stems = _arcs(centre, dots, stem_bends, self._radius)
        arrows = _arcs(dots[:, None], ends, bends, cut_end=self._radius + 1)
        return np.concatenate([stems[:, None], arrows], axis=1), bends

    def _to_square(self, dot: complex, end: complex, bend: float, to_circle: Points) -> Points:
        way = np.exp(1j * np.angle(to_circle[-1] - end))
        reach = SQUARE * self._radius * min(1 / max(abs(way.real), abs(way.imag)), 1.3)
        return _arcs(dot, end, bend, cut_end=reach + 1)

    def _usual_side(self, choice: Choice, target: int) -> float:
        """How far right of the straight way a dot stands if nothing is near, as a share of that way."""
        if len(choice.arrows) > 1:
            return -0.25 if len(choice.arrows) == 2 and (target, choice.state) in self._pairs else 0.0
        ours, theirs = (
            self._graph.parallel.get(pair, []) for pair in ((choice.state, target), (target, choice.state))
        )
        count, length = (
            len(ours) + len(theirs),
            abs(self._centres[target] - self._centres[choice.state]) + 1e-6,
        )
        pitch = _FAN_PITCH if self._graph.fan_of(choice) else _PITCH
        return float(
            (ours.index(choice) - (count - 1) / 2) * min(pitch / length, 0.28, 0.9 / max(count - 1, 1))
        )

    def _tries(self, choice: Choice) -> _Tries:
        centre, radius = self._centres[choice.state], self._radius
        others = [arrow for arrow in choice.arrows if arrow.target != choice.state]
        if not others:
            dots = centre + np.outer([2.7 * radius, 2.2 * radius], _AROUND).ravel()
            outward = abs(dots - self._centres.mean()) - abs(dots - centre)
            costs = np.repeat([0.0, 120.0], len(_AROUND)) - 0.4 * outward + 0.3 * (dots - centre).imag
            bends = np.full(len(dots), _LOOP)
            return _Tries(dots, bends, bends, np.ones(len(dots)), costs)
        ends = self._centres[[arrow.target for arrow in others]]
        way = np.average(ends, weights=[arrow.weight + 0.2 for arrow in others]) - centre + 1e-6
        forks = len(choice.arrows) > 1
        usual = self._usual_side(choice, others[0].target)
        along, aside = np.array([0.5, 0.38] if forks else [0.5, 0.42, 0.58]), np.arange(-7, 8) * 0.075
        shares = 1j * usual + (
            along[:1] if self._graph.fan_of(choice) else (along[:, None] + 1j * aside).ravel()
        )
        dots, bends = centre + way * shares, -np.angle(1 - shares)
        costs = abs(way) * (4 * abs(shares.imag - usual) + (0 if forks else 6 * abs(shares.real - 0.5)))
        if not forks:
            return _Tries(dots, bends, bends, np.ones(len(dots)), costs)
        ring = centre + np.outer([2.3 * radius, 3 * radius, 3.8 * radius], _AROUND * way / abs(way)).ravel()
        dots, bends = np.append(dots, ring), np.append(0.5 * bends, np.zeros(len(ring)))
        costs = np.append(0.3 * costs, np.full(len(ring), 60.0))
        costs += 40 * np.maximum(0, 2 * radius - abs(dots - centre))
        dots, costs, either = np.tile(dots, 2), np.tile(costs, 2), np.repeat([1, -1], len(dots))
        if len(others) == len(choice.arrows):
            return _Tries(dots, np.tile(bends, 2), 0 * costs, 0.4 + 0.2 * either, costs)
        return _Tries(dots, 0.45 * _RETURN * either, _RETURN * either, np.full(len(dots), 0.6), costs)
