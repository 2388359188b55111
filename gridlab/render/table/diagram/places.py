"""Where states stand: in units in which neighbours are about 1 apart. No Qt."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gridlab.render.table.diagram.graph import graph_of
from gridlab.worlds.table import TableWorld

Points = NDArray[np.complex128]
Links = frozenset[tuple[int, int]]

NEAREST = 0.3
"""The least distance between two states, in units."""
_MOST_IN_A_ROW = 7


@lru_cache(maxsize=8)
def places_in(world: TableWorld) -> tuple[complex, ...]:
    """Each state's saved place. One that has none gets a free place near its neighbours."""
    graph, saved = graph_of(world), map(world.places.get, world.states)
    known = {state: complex(*place) for state, place in enumerate(saved) if place}
    if not known:
        return _laid_out(len(graph.names), graph.links)
    if len(known) > 1 and (gap := np.median(gaps(np.array([*known.values()])))) and not NEAREST <= gap < 4:
        known = {state: place / gap for state, place in known.items()}  # typed in another unit
    ring = np.exp(2j * np.pi * np.arange(12) / 12)
    for state in range(len(graph.names)):
        if state not in known:
            taken = np.array([*known.values()])
            near = [known[other] for other in known if (min(state, other), max(state, other)) in graph.links]
            spots = (taken[:, None] + ring).ravel()
            crowding = np.maximum(0, 1 - abs(spots[:, None] - taken).min(axis=1))
            distance = abs(spots[:, None] - (near or taken)).mean(axis=1)
            known[state] = complex(spots[(20 * crowding + distance).round(6).argmin()])
    return tuple(known[state] for state in range(len(graph.names)))


@lru_cache(maxsize=16)
def _laid_out(count: int, links: Links) -> tuple[complex, ...]:
    """Kamada and Kawai's layout, turned to lie wide with the first state at the left."""
    if count <= 2:
        return (0j, 1.6 + 0j)[:count]
    import networkx

    graph = networkx.empty_graph(count)
    graph.add_edges_from(sorted(links))
    graph.add_edges_from((0, min(part)) for part in [*networkx.connected_components(graph)][1:])
    found = networkx.kamada_kawai_layout(graph)
    points = np.array([complex(*found[state]) for state in range(count)])
    points -= points.mean()
    stretch = (points**2).sum() / (abs(points) ** 2).sum()  # 0 for a round layout, which has no long way
    points *= np.exp(-0.5j * np.angle(stretch if abs(stretch) > 0.1 else (points[-1] - points[0]) ** 2))
    points = points.real * (-1 if points[0].real > 0 else 1) + 1j * points.imag
    if count > _MOST_IN_A_ROW and np.ptp(points.real) > 5 * np.ptp(points.imag):  # a long chain winds
        across = round(np.sqrt(1.8 * count))
        row, column = np.divmod(points.real.argsort().argsort(), across)
        points = np.where(row % 2, across - 1 - column, column) + 1j * row
    return tuple((points / np.median(gaps(points))).round(1).tolist())


def gaps(points: Points) -> NDArray[np.float64]:
    """[point]: the distance to the nearest other."""
    return np.asarray((abs(points[:, None] - points) + np.diag([np.inf] * len(points))).min(axis=1))
