"""An order of elimination that keeps a grid's equations sparse: George's nested dissection.

States that can reach each other form a component, and components are solved one after another. Each is cut
in two, again and again, along the grid's diagonals, which cross fewer moves than its rows do. One end of each
move that crosses a cut, windy and portal moves too, joins the cut's front. A front comes after both halves.

A table is one row, and is cut in the order of its states, or else by their distances from its corners.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gridlab.exact.graph import distances
from gridlab.mdp import Cell, States

Places = NDArray[np.uint32]

_LEAF_HEIGHT = 4
_LITTLE_WORK = 1000  # for each state; below it, a better order would save less than it costs
_HUB = 16  # a state with more ways in or out than this, as the start beside a cliff has, is the end to choose


class Dissection(NamedTuple):
    order: States  # [place]: the state
    components: States  # the place where each begins, and then the number of places
    fronts: States  # likewise
    first_code: States  # [front]: its region is a range of codes, which holds the regions of its halves
    last_code: States

    @property
    def work(self) -> float:
        """A rough measure of the multiplications."""
        return float((np.diff(self.fronts) ** 3.0).sum())

    def with_last_state(self) -> "Dissection":
        """With one more state, as a front whose region holds all the others."""
        count = len(self.order)
        ends = count, count + 1, count + 1, 0, self.last_code.max()
        return Dissection(*map(np.append, self, ends))


def dissect(shape: Cell, component: NDArray[np.int32], sources: Places, targets: Places) -> Dissection:
    """`sources` and `targets` are the moves within components."""
    ways = np.maximum(*(np.bincount(ends, minlength=len(component)) for ends in (sources, targets)))
    cut = _along(_diagonals(shape, len(component)), ways, component, sources, targets)
    if shape[0] > 1 or cut.work < _LITTLE_WORK * len(component):
        return cut
    local = np.maximum(ways[sources], ways[targets]) < _HUB
    other = _along(
        _bearings(sources[local], targets[local], len(component)), ways, component, sources, targets
    )
    return other if other.work < cut.work else cut


def _diagonals(shape: Cell, states: int) -> States:
    """Each state's code."""
    row, column = np.divmod(np.arange(states), shape[1])
    return _woven(row + column, row - column + shape[1])


def _bearings(sources: Places, targets: Places, states: int) -> States:
    """Codes from the distances to two corners of the graph. In a grid those are its diagonals again."""
    ends = np.array([np.append(sources, targets), np.append(targets, sources)], np.int64)
    piece = connected_components(coo_array((np.ones(ends.shape[1]), ends), (states, states)))[1]

    def from_highest(score: States) -> States:
        """The distance from the state with the highest score in the same piece."""
        origins = np.zeros(states, np.bool_)
        origins[np.lexsort((score, piece))[np.bincount(piece).cumsum() - 1]] = True
        return distances(ends[0], ends[1], origins)

    along = from_highest(from_highest(np.arange(states)))
    midway = np.abs(along - from_highest(along)) <= 1
    return _woven(along, from_highest(midway * from_highest(midway.astype(np.int64))))


def _along(
    code: States, ways: States, component: NDArray[np.int32], sources: Places, targets: Places
) -> Dissection:
    crosses = (region := code >> _LEAF_HEIGHT)[sources] != region[targets]
    sources, targets = sources[crosses], targets[crosses]
    weight = (ways // _HUB).clip(max=1 << 14) << 48 | code
    chosen = np.where(weight[sources] > weight[targets], sources, targets)
    height = np.full(len(code), _LEAF_HEIGHT)
    np.maximum.at(height, chosen, np.frexp(code[sources] ^ code[targets])[1].astype(np.int64))

    span = (1 << height) - 1
    key = (code | span) << 6 | height
    order = np.lexsort((key, component))
    new_component = np.diff(component[order], prepend=-1, append=-1) != 0
    fronts = np.flatnonzero(new_component | (np.diff(key[order], prepend=-1, append=-1) != 0))
    code, span = code[order[fronts[:-1]]], span[order[fronts[:-1]]]
    return Dissection(order, np.flatnonzero(new_component), fronts, code & ~span, code | span)


def _woven(first: States, second: States) -> States:
    """A code whose leading bits name a region: two coordinates' bits in turn."""
    return _spread(first) << 1 | _spread(second)


def _spread(numbers: States) -> States:
    """Move bit k to bit 2k."""
    every = np.arange(numbers.max() + 1)
    spread = np.zeros_like(every)
    for bit in range(len(every).bit_length()):
        spread |= (every >> bit & 1) << 2 * bit
    return spread[numbers]
