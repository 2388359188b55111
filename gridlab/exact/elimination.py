"""Solves x = b + Wx for a large, sparse W of chances, by removing one state after another.

With no subtraction anywhere, each entry of x is right to its own last digits, however small it is and however
long episodes take. dissection.py chooses the order, and fronts.py does the arithmetic.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from gridlab.exact.dissection import Dissection, Places, dissect
from gridlab.exact.fronts import Factors, Moves, factor, last_totals
from gridlab.exact.graph import Progress
from gridlab.kernels.jit import kernel
from gridlab.mdp import Cell, Floats, States

_Edges = tuple[Places, Places, Floats]  # each move's source, target and chance


class Elimination:
    def __init__(
        self, weights: csr_array, leak: Floats, shape: Cell, progress: Progress, most_work: float = np.inf
    ) -> None:
        """`leak` is what each row of `weights` lacks of 1. `most_work` limits the multiplications."""
        progress(0)
        component = connected_components(weights, connection="strong")[1]
        sources, targets, chance = _edges(weights)
        descent = component[sources] - component[targets]
        assert (descent >= 0).all(), "scipy numbers successors first"
        within, across = (
            (sources[some], targets[some], chance[some]) for some in (descent == 0, descent > 0)
        )
        del sources, targets, chance, descent  # the factors will need the room
        progress(0)

        cut = dissect(shape, component, *within[:2])
        self._order, self._components, self._across = cut.order, cut.components, _placed(cut, across)
        moves, leak = _by_front(cut, within), leak + np.bincount(across[0], across[2], len(leak))
        del within, across
        self._members, self._factors = factor(cut, moves, leak, progress, most_work)
        self._inputs: dict[bool, Moves] = {}

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        factors, (sources, targets, chance) = self._factors, self._across
        if transposed:
            factors = factors._replace(inward=factors.outward, outward=factors.inward)
            sources, targets = targets, sources
        if transposed not in self._inputs:
            self._inputs[transposed] = _grouped(sources, len(paid), sources, targets, chance)
        placed, result = paid[self._order], np.empty(len(paid))
        _substitute(self._components, self._inputs[transposed], self._members, factors, transposed, placed)
        result[self._order] = placed
        return result


def totals_from(
    start: Floats, paid: Floats, weights: csr_array, leak: Floats, shape: Cell, progress: Progress
) -> Floats:
    """start · x for each row of `paid` as b, in little memory.

    One more state leads to the starts, and is removed last. The rows of `paid` are carried along as the
    others go, so their factors are never needed again. All states count as one component.
    """
    progress(0)
    sources, targets, chance = _edges(weights)
    del weights
    cut, starts = dissect(shape, np.zeros(len(start), np.int32), sources, targets), np.flatnonzero(start)
    cut = cut.with_last_state()
    sources = np.append(sources, np.full(len(starts), len(start), np.uint32))
    targets, chance = np.append(targets, starts.astype(np.uint32)), np.append(chance, start[starts])
    moves = _by_front(cut, (sources, targets, chance))
    del sources, targets, chance
    return last_totals(cut, moves, np.append(leak, 0), paid, progress)


def _edges(weights: csr_array) -> _Edges:
    """The moves to other states."""
    sources = np.repeat(np.arange(weights.shape[0], dtype=np.uint32), np.diff(weights.indptr))
    away = sources != weights.indices
    return sources[away], weights.indices[away].astype(np.uint32), weights.data[away]


def _placed(cut: Dissection, edges: _Edges) -> _Edges:
    """With places for states."""
    place = np.empty(len(cut.order), np.uint32)
    place[cut.order] = np.arange(len(place))
    return place[edges[0]], place[edges[1]], edges[2]


def _by_front(cut: Dissection, edges: _Edges) -> Moves:
    """A move belongs to the front of whichever end is removed first."""
    count, (sources, targets, chance) = len(cut.fronts) - 1, _placed(cut, edges)
    front_of = np.repeat(np.arange(count, dtype=np.uint32), np.diff(cut.fronts))
    return _grouped(front_of[np.minimum(sources, targets)], count, sources, targets, chance)


def _grouped(groups: Places, count: int, sources: Places, targets: Places, chance: Floats) -> Moves:
    at = groups.view(np.int32), np.arange(len(groups), dtype=np.int32)
    by_group = csr_array((chance, at), (count, len(groups)))  # a counting sort
    order = by_group.indices
    return Moves(by_group.indptr.astype(np.int64), sources[order], targets[order], by_group.data)


@kernel
def _substitute(
    components: States, inputs: Moves, members: Places, factors: Factors, backwards: bool, x: Floats
) -> None:
    for step in range(len(components) - 1):
        component = len(components) - 2 - step if backwards else step
        first, end = components[component], components[component + 1]
        for move in range(inputs.first[first], inputs.first[end]):
            x[inputs.source[move]] += inputs.chance[move] * x[inputs.target[move]]
        for place in range(first, end):
            shares = factors.inward[factors.offset[place] : factors.offset[place + 1]]
            later, paid = members[factors.later_members[place] :], x[place]
            for index in range(len(shares)):
                x[later[index]] += shares[index] * paid
        for place in range(end - 1, first - 1, -1):
            shares = factors.outward[factors.offset[place] : factors.offset[place + 1]]
            later, total = members[factors.later_members[place] :], x[place] / factors.leaving[place]
            for index in range(len(shares)):
                total += shares[index] * x[later[index]]
            x[place] = total
