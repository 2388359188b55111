"""Where a diagram's words go: each beside its own mark, over few lines, and never over other words."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from gridlab.mdp import Floats, States
from gridlab.numerals import chance
from gridlab.render.table.diagram.fitting import Fit
from gridlab.render.table.diagram.graph import Graph
from gridlab.render.table.diagram.places import Points
from gridlab.render.table.diagram.routes import Route
from gridlab.render.text import BOLD, MEDIUM, font_of, size_to_fit

Kind = Literal["name", "start", "action", "arrow"]

TEXT, HEIGHT = 12, 14
DOT = 5 + 5j
Q_DOT = 23 + 8.5j
"""Half the width and height of an action's dot, and of one that holds its value."""
LONGEST_NAME = 110
_SMALLEST_NAME = 10
_FEW_STARTS = 4
_FURTHER = 24
"""How much further from its mark a label may stand, if nearer it has no room."""
_CELL = 2
_AROUND = np.exp(2j * np.pi * (np.arange(16) / 16 - 0.25))
_ALONG = np.array([14, 12, 16, 10, 18, 8, 20, 6, 22])
"""The points of an arc that its label may stand beside, the best first."""


class DiagramLabel(NamedTuple):
    kind: Kind
    owner: int
    """The state of a name or a start, and otherwise the index of the choice."""
    text: str
    centre: complex
    half: complex
    """Half its width and height."""
    arrow: int = 0


class Labelling(NamedTuple):
    labels: tuple[DiagramLabel, ...]
    complete: bool


def name_lines(graph: Graph, state: int, radius: float) -> tuple[list[str], int]:
    """The lines of a state's name within its circle, and their size. No lines if it must stand outside."""
    name, room = graph.names[state], (1.5 if state in graph.terminal else 1.72) * radius
    breaks = [found.end() for found in re.finditer(r"[-_ ,/](?=.)", name)]
    at = min(breaks, key=lambda at: abs(2 * at - len(name)), default=0)
    whole = size_to_fit(name, 13, room, BOLD) if radius >= 18 else 0
    if at and radius >= 27 and whole <= _SMALLEST_NAME + 1:
        first, second = name[:at].rstrip(), name[at:]
        size = min(size_to_fit(first, 11, 0.78 * room, BOLD), size_to_fit(second, 11, room, BOLD))
        if size >= _SMALLEST_NAME:
            return [first, second], size
    return ([name], whole) if whole >= _SMALLEST_NAME else ([], 0)


def label_diagram(
    graph: Graph,
    centres: Sequence[complex],
    routes: Sequence[Route],
    fit: Fit,
    dot: complex,
    figures: bool,
    first: int | None,
) -> Labelling:
    """Place all that fits, beginning with the state `first`. `figures` leaves room for actions' numbers."""
    placer, crowded = _Placer(centres, routes, fit, dot), graph.is_crowded
    ring = (fit.radius + 5) * _AROUND
    for state, name in enumerate(graph.names):
        if not name_lines(graph, state, fit.radius)[0]:
            label = _label("name", state, name, min(font_of(TEXT, BOLD).width(name), LONGEST_NAME))
            placer.place_around(label, centres[state] + ring, 4 * _AROUND.imag)
    for state, share in () if crowded and len(graph.starts) > _FEW_STARTS else graph.starts:
        if (text := "start" if len(graph.starts) == 1 else f"start {chance(share)}") != graph.names[state]:
            label = _label("start", state, text, font_of(TEXT - 1, MEDIUM).width(text) + 10)
            placer.place_around(label, centres[state] + ring, 4 * _AROUND.real)
    chosen = [index for index, each in enumerate(graph.choices) if each.state == first]
    rest = [] if crowded else [index for index in range(len(routes)) if index not in chosen]
    for group in (chosen, rest):
        for index in group:
            _name_action(placer, graph, index, routes[index], dot, figures)
        for index in group:
            _label_arrows(placer, graph, index, routes[index])
    return Labelling(tuple(placer.labels), placer.complete and not crowded)


def _label(kind: Kind, owner: int, text: str, width: float, lines: int = 1, arrow: int = 0) -> DiagramLabel:
    return DiagramLabel(kind, owner, text, 0j, complex(width / 2 + 1, lines * HEIGHT / 2), arrow)


def _name_action(
    placer: "_Placer", graph: Graph, index: int, route: Route, dot: complex, figures: bool
) -> None:
    """Beside its dot, above any figure. In a fan there is room only on its own line."""
    choice, figure = graph.choices[index], font_of(TEXT).width(" −0.000") if figures else 0
    width = min(font_of(TEXT, MEDIUM).width(choice.name), LONGEST_NAME)
    if graph.fan_of(choice):
        label, back = (
            _label("action", index, choice.name, width + figure),
            _unit(route.stem[-5:-4] - route.dot),
        )
        placer.place_beside(label, route.dot + (dot.real + 1) * back, back, np.zeros(1))
    else:
        label = _label("action", index, choice.name, max(width, 0.8 * figure), 1 + figures)
        edge = dot.real * _AROUND.real + 1j * dot.imag * _AROUND.imag
        placer.place_around(label, route.dot + 1.2 * edge, _AROUND.imag)


def _label_arrows(placer: "_Placer", graph: Graph, index: int, route: Route) -> None:
    """Beside each arrow, or else on it. A fan of like arrows shares one label."""
    choice, fan = graph.choices[index], graph.fan_of(graph.choices[index])
    shared = bool(fan) and all(each.arrows == choice.arrows for each in fan)
    for number, arrow in enumerate(() if shared and choice != fan[0] else choice.arrows):
        line, before = route.arrows[number], "each " if shared else arrow.chance and f"{arrow.chance}, "
        normals = 1j * _unit(line[_ALONG + 1] - line[_ALONG - 1])
        ways = np.concatenate([normals, -normals, 0 * normals])
        width = font_of(TEXT).width(before) + font_of(TEXT, BOLD).width(arrow.reward)
        label = _label("arrow", index, before + arrow.reward, width, arrow=number)
        costs = np.tile(0.6 * np.arange(len(_ALONG)), 3) + 0.5 * ways.imag
        placer.place_beside(label, np.tile(line[_ALONG], 3), ways, costs)


def _unit(ways: Points) -> Points:
    return np.asarray(np.exp(1j * np.angle(ways)))


class _Placer:
    def __init__(self, centres: Sequence[complex], routes: Sequence[Route], fit: Fit, dot: complex) -> None:
        self.labels: list[DiagramLabel] = []
        self.complete = True
        self._states, self._fit = np.array(centres), fit
        tips = [line[-2] for route in routes for line in route.arrows]
        self._centres = np.array([*(route.dot for route in routes), *tips], complex)
        self._halves = np.array([dot] * len(routes) + [3 + 3j] * len(tips), complex)
        """The boxes that are taken."""
        ink = np.zeros((int(fit.size.imag / _CELL) + 2, int(fit.size.real / _CELL) + 2), np.int32)
        if routes:
            lines = np.array([line for route in routes for line in (route.stem, *route.arrows)])
            points = lines[:, :-1, None] + np.diff(lines)[..., None] * np.linspace(0, 1, 6, endpoint=False)
            ink[self._cells(points.astype(complex).ravel(), ink.shape)] = 1
        self._sums = ink.cumsum(0).cumsum(1)

    @staticmethod
    def _cells(points: Points, shape: tuple[int, ...]) -> tuple[States, States]:
        down, across = (
            (points.imag / _CELL).clip(0, shape[0] - 1),
            (points.real / _CELL).clip(0, shape[1] - 1),
        )
        return down.astype(int), across.astype(int)

    def _ink_in(self, centres: Points, half: complex) -> Floats:
        """[box]: how much line lies in it."""
        sums = self._sums
        (top, left), (bottom, right) = (self._cells(centres + side * half, sums.shape) for side in (-1, 1))
        return np.asarray(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])

    def place_around(self, label: DiagramLabel, edge: Points, costs: Floats) -> None:
        """Put a label outside the best of the points around a mark."""
        across, down = ((1.6 * way).clip(-1, 1) for way in (_AROUND.real, _AROUND.imag))
        near = edge + 2 * _AROUND + across * label.half.real + 1j * down * label.half.imag
        self._place(label, np.append(near, near + _FURTHER * _AROUND), np.append(costs, costs + 100))

    def place_beside(self, label: DiagramLabel, anchors: Points, ways: Points, costs: Floats) -> None:
        """Put a label at the best of the points of a line, on the side that its way points to."""
        reach = abs(ways.real) * label.half.real + abs(ways.imag) * label.half.imag + 2.5
        self._place(label, anchors + ways * reach, costs)

    def _place(self, label: DiagramLabel, centres: Points, costs: Floats) -> None:
        half, size = label.half, self._fit.size
        apart, near = centres[:, None] - self._centres, self._halves + half
        gaps = np.maximum(abs(apart.real) - near.real, abs(apart.imag) - near.imag).min(axis=1, initial=99)
        apart = centres[:, None] - self._states
        to_states = np.hypot((abs(apart.real) - half.real).clip(0), (abs(apart.imag) - half.imag).clip(0))
        inside = centres - size / 2
        free = (gaps >= 0.5) & (to_states.min(axis=1) >= self._fit.radius + 2)
        free &= (abs(inside.real) + half.real <= size.real / 2) & (
            abs(inside.imag) + half.imag <= size.imag / 2
        )
        if not free.any():
            self.complete = False
            return
        around = (7 if label.kind in ("action", "arrow") else 20) * (1 + 1j)
        costs = costs + 4 * self._ink_in(centres, half) + 0.25 * self._ink_in(centres, half + around)
        centre = complex(centres[np.where(free, costs + (7 - gaps).clip(0), np.inf).argmin()])
        self.labels.append(label._replace(centre=centre))
        self._centres, self._halves = np.append(self._centres, centre), np.append(self._halves, half)
