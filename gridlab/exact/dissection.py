"""An order of elimination that keeps a grid's equations sparse: George's nested dissection.

States that can reach each other form a component, and components are solved one after another. Each is cut
in two, again and again, along the grid's diagonals, which cross fewer moves than its rows do. One end of each
move that crosses a cut, windy and portal moves too, joins the cut's front. A front comes after both halves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.mdp import Cell, States

Places = NDArray[np.uint32]

_LEAF_HEIGHT = 4
_HUB = 16  # a state with more ways in or out than this, as the start beside a cliff has, is the end to choose


class Dissection(NamedTuple):
    order: States  # [place]: the state
    components: States  # the place where each begins, and then the number of places
    fronts: States  # likewise
    first_code: States  # [front]: its region is a range of codes, which holds the regions of its halves
    last_code: States

    def with_last_state(self) -> "Dissection":
        """With one more state, as a front whose region holds all the others."""
        count = len(self.order)
        ends = count, count + 1, count + 1, 0, self.last_code.max()
        return Dissection(*map(np.append, self, ends))


def dissect(shape: Cell, component: NDArray[np.int32], sources: Places, targets: Places) -> Dissection:
    """`sources` and `targets` are the moves within components."""
    row, column = np.divmod(np.arange(len(component), dtype=np.int32), shape[1])
    code = _spread(row + column) << 1 | _spread(row - column + shape[1])

    ways = np.maximum(*(np.bincount(ends, minlength=len(code)) for ends in (sources, targets)))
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


def _spread(numbers: States) -> States:
    """Move bit k to bit 2k. Two coordinates woven so give a code whose leading bits name a region."""
    every = np.arange(numbers.max() + 1)
    spread = np.zeros_like(every)
    for bit in range(len(every).bit_length()):
        spread |= (every >> bit & 1) << 2 * bit
    return spread[numbers]
