"""Fitting a diagram into a room. No Qt."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.render.table.diagram.graph import Graph
from gridlab.render.table.diagram.places import gaps
from gridlab.render.table.diagram.routes import routes_of

_ROOMY, _LONGEST = 165, 250
"""The pixels to a unit at which labels have room, and the most."""
_RADIUS, _LEAST_RADIUS = 31, 11
_FREE = 190 + 190j
"""The room around the states in which a first try shows how far their arrows reach."""
_FOR_LABELS = 24 + 22j
_LETTER = 7
_ZOOMS = 0.85, 1.3
"""The least and the most that type and lines are scaled to suit the room."""
_SMALL_ROOM = 600 + 340j
"""In less room than this the picture is a thumbnail, whose type may shrink to half."""
_MOST_STRETCH = 1.3
_LARGEST = 2000
"""The longest diagonal that a diagram asks for, however far apart its states are."""


class Fit(NamedTuple):
    """How places map onto a sheet, which is drawn `zoom` times its size."""

    zoom: float
    size: complex
    origin: complex
    unit: complex
    """The pixels to a unit, across and down."""
    radius: float
    picks: tuple[int, ...]
    """The routes that the room was measured for."""

    def pixel(self, place: complex) -> complex:
        return self.origin + complex(place.real * self.unit.real, place.imag * self.unit.imag)

    def place(self, pixel: complex) -> complex:
        offset = pixel - self.origin
        return complex(offset.real / self.unit.real, offset.imag / self.unit.imag)


@lru_cache(maxsize=16)
def _first_try(graph: Graph, places: tuple[complex, ...]) -> tuple[complex, complex, tuple[int, ...]]:
    """With all the room that it wants: the diagram's top left corner and size, and its routes' picks."""
    centres = np.array(places or [0j]) * _ROOMY
    corner, size = _bounds(centres)
    reach = _RADIUS * (2 if graph.is_crowded else 1) * (1 + 1j)
    points, picks = [centres - reach, centres + reach], []
    if not graph.is_crowded and abs(size) < _LARGEST:
        shift = _FREE - corner
        routes = routes_of(graph, tuple((centres + shift).tolist()), _RADIUS, size + 2 * _FREE)
        for choice, route in zip(graph.choices, routes, strict=True):
            points.append(route.dot - shift + np.array([-1, 1]) * _LETTER * min(len(choice.name), 12))
            points += [line - shift for line in (route.stem, *route.arrows)]
            picks.append(route.pick)
    return *_bounds(np.concatenate(points)), tuple(picks)


def _bounds(points: np.ndarray) -> tuple[complex, complex]:
    return complex(points.real.min(), points.imag.min()), complex(np.ptp(points.real), np.ptp(points.imag))


def natural_size(graph: Graph, places: tuple[complex, ...]) -> complex:
    """The room in which type has its usual size, and labels have room."""
    extent = _first_try(graph, places)[1]
    return extent * min(1, _LARGEST / abs(extent)) + 2 * _FOR_LABELS


def fit(graph: Graph, places: tuple[complex, ...], room: complex, type_scale: float, enlarged: float) -> Fit:
    """`enlarged` is how far the user has zoomed in."""
    (corner, extent, picks), natural = _first_try(graph, places), natural_size(graph, places)
    zoom = min(room.real / natural.real, room.imag / natural.imag)
    least = min(max(min(room.real / _SMALL_ROOM.real, room.imag / _SMALL_ROOM.imag), 0.5), _ZOOMS[0])
    zoom = min(max(zoom, least), _ZOOMS[1] * type_scale)
    size = room / zoom
    across, down = (
        min(max(side - 2 * margin, side / 2) / wanted * _ROOMY, _LONGEST * enlarged)
        for side, margin, wanted in (
            (size.real, _FOR_LABELS.real, extent.real),
            (size.imag, _FOR_LABELS.imag, extent.imag),
        )
    )
    unit = complex(min(across, _MOST_STRETCH * down), min(down, _MOST_STRETCH * across))
    unplaced = Fit(zoom, size, 0j, unit, _RADIUS, picks)
    spacing = np.median(gaps(np.array([*map(unplaced.pixel, places)] or [0j])))
    return unplaced._replace(
        origin=size / 2 - unplaced.pixel((corner + extent / 2) / _ROOMY),
        radius=float(min(max(0.26 * spacing, _LEAST_RADIUS), _RADIUS)),
    )
