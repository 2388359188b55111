"""Solves x = b + Wx for a large, sparse W of chances, by removing one state after another.

As Grassmann, Taksar and Heyman do, it takes a state's chance of leaving as the sum of its ways out, never as
1 minus its chance of staying. With no subtraction anywhere, each entry of x is right to its own last digits,
however small it is and however long episodes take. The arithmetic runs on small dense matrices, one for each
front of the dissection (Duff and Reid's multifrontal method).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from gridlab.errors import InputError
from gridlab.exact.dissection import Dissection, dissect
from gridlab.exact.graph import Progress
from gridlab.kernels.jit import copy_into, inline, kernel
from gridlab.mdp import Cell, Floats, States

Places = NDArray[np.uint32]

_LONGEST_STAY = 1e280  # steps; a state that would hold the agent for longer leaks, so that nothing overflows
_MOST_FACTORS = 300_000_000  # twice what the largest map needs without wind
_SLICE = 40_000_000  # multiplications between reports of progress


class _Moves(NamedTuple):
    """Sorted into groups: group g is from `first[g]` up to `first[g + 1]`."""

    first: States
    source: Places
    target: Places
    chance: Floats


class _Fronts(NamedTuple):
    """A front's members are its own places, and then the later ones that removing them will touch."""

    first_place: States
    first_member: States
    first_kept: States  # the first member that is not its own
    members: Places
    children: States  # how many of the remainders on top of the stack it takes in


class _Factors(NamedTuple):
    """For each place, at its removal: the chances from and to the later members, over that of leaving."""

    offset: States
    later_members: States
    inward: Floats
    outward: Floats
    leaving: Floats


class Elimination:
    def __init__(
        self, weights: csr_array, leak: Floats, shape: Cell, progress: Progress, most_work: float = np.inf
    ) -> None:
        """`leak` is what each row of `weights` lacks of 1. `most_work` limits the multiplications."""
        progress(0)
        component = connected_components(weights, connection="strong")[1].astype(np.int64)
        sources = np.repeat(np.arange(len(leak)), np.diff(weights.indptr))
        targets = weights.indices.astype(np.int64)
        assert (component[sources] >= component[targets]).all(), "scipy numbers successors first"
        across = component[sources] != component[targets]
        within = ~across & (sources != targets)
        leak = leak + np.bincount(sources[across], weights.data[across], len(leak))
        progress(0)

        cut = dissect(shape, component, sources[within], targets[within])
        self._order, self._components = cut.order, cut.components
        place = np.empty(len(leak), np.uint32)
        place[cut.order] = np.arange(len(leak))
        froms, tos = place[sources], place[targets]
        self._across = froms[across], tos[across], weights.data[across]
        del sources, targets, component
        progress(0)

        front_of = np.repeat(np.arange(len(cut.fronts) - 1), np.diff(cut.fronts))
        froms, tos = froms[within], tos[within]
        moves = _grouped(
            front_of[np.minimum(froms, tos)], len(cut.fronts) - 1, froms, tos, weights.data[within]
        )
        del froms, tos, front_of  # the factors will need the room
        self._members, self._factors = _factor(cut, moves, leak[cut.order], progress, most_work)
        self._inputs: dict[bool, _Moves] = {}

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        factors, (sources, targets, chance) = self._factors, self._across
        if transposed:
            factors = factors._replace(inward=factors.outward, outward=factors.inward)
            sources, targets = targets, sources
        if transposed not in self._inputs:
            self._inputs[transposed] = _grouped(sources.astype(np.int64), len(paid), sources, targets, chance)
        placed, result = paid[self._order], np.empty(len(paid))
        _substitute(self._components, self._inputs[transposed], self._members, factors, transposed, placed)
        result[self._order] = placed
        return result


def _grouped(groups: States, count: int, sources: Places, targets: Places, chance: Floats) -> _Moves:
    by_group = csr_array((chance, (groups, np.arange(len(groups)))), (count, len(groups)))  # a counting sort
    order = by_group.indices
    return _Moves(by_group.indptr.astype(np.int64), sources[order], targets[order], by_group.data)


def _factor(
    cut: Dissection, moves: _Moves, leak: Floats, progress: Progress, most_work: float
) -> tuple[Places, _Factors]:
    places, count = len(leak), len(cut.fronts) - 1
    first_member, first_kept, children, stack = np.zeros((4, count + 1), np.int64)
    room, stack_room = 2 * places, -1
    while stack_room < 0:
        room *= 4
        fronts = _Fronts(cut.fronts, first_member, first_kept, np.empty(room, np.uint32), children)
        stack_room = _find_members(cut, moves, fronts, stack, np.full(places, -1))

    own, sizes = np.diff(cut.fronts), np.diff(first_member)
    later_members = np.repeat(first_member[:-1] - cut.fronts[:-1], own) + np.arange(places) + 1
    offset = np.append(0, np.cumsum(np.repeat(first_member[1:], own) - later_members))
    if np.square(np.diff(offset), dtype=np.float64).sum() > most_work:
        raise InputError(
            "an exact answer would take too long, because episodes are very long and moves join "
            "thousands of distant states; lower γ, or make the table smaller"
        )
    if offset[-1] > _MOST_FACTORS:
        raise InputError(
            f"an exact answer would take {16 * offset[-1] / 1e9:,.0f} GB of memory, "
            "because moves join so many distant states; make the world smaller, or any winds weaker"
        )
    factors = _Factors(offset, later_members, np.empty(offset[-1]), np.empty(offset[-1]), leak)

    matrix, remainders = np.empty((sizes.max() + 2) ** 2), np.empty(stack_room)
    cursor, slot = np.zeros(4, np.int64), np.empty(places, np.uint32)
    while cursor[0] < count:
        progress(cut.fronts[cursor[0]] / places)
        _eliminate(moves, fronts, factors, matrix, remainders, stack, slot, cursor)
    return fronts.members, factors


@kernel
def _find_members(cut: Dissection, moves: _Moves, fronts: _Fronts, stack: States, seen: States) -> int:
    """Fill in `fronts`, and return the room that the stack of remainders needs; -1 if `members` is short."""
    filled = depth = height = greatest = 0
    for front in range(len(cut.fronts) - 1):
        if filled + len(seen) > len(fronts.members):
            return -1
        for place in range(cut.fronts[front], cut.fronts[front + 1]):
            filled = _enrol(fronts.members, filled, seen, front, place)
        fronts.first_kept[front] = filled
        for move in range(moves.first[front], moves.first[front + 1]):
            filled = _enrol(fronts.members, filled, seen, front, max(moves.source[move], moves.target[move]))
        fronts.children[front] = 0
        while depth and cut.last_code[stack[depth - 1]] >= cut.first_code[front]:
            depth -= 1
            fronts.children[front] += 1
            inherited = fronts.members[
                fronts.first_kept[stack[depth]] : fronts.first_member[stack[depth] + 1]
            ]
            height -= len(inherited) * (len(inherited) + 2)
            for index in range(len(inherited)):
                filled = _enrol(fronts.members, filled, seen, front, inherited[index])
        fronts.first_member[front + 1] = filled
        left = filled - fronts.first_kept[front]
        if left:
            stack[depth] = front
            depth += 1
            height += left * (left + 2)
            greatest = max(greatest, height)
    return greatest


@inline
def _enrol(members: Places, filled: int, seen: States, front: int, place: int) -> int:
    if seen[place] == front:
        return filled
    seen[place], members[filled] = front, place
    return filled + 1


@kernel
def _eliminate(
    moves: _Moves,
    fronts: _Fronts,
    factors: _Factors,
    matrix: Floats,
    remainders: Floats,
    stack: States,
    slot: Places,
    cursor: States,
) -> None:
    """Do one slice. A row of `matrix` is a member's chances to all members, its leak, and the time taken."""
    front, row, depth, height, work = cursor[0], cursor[1], cursor[2], cursor[3], 0
    while front < len(fronts.first_place) - 1 and work < _SLICE:
        members = fronts.members[fronts.first_member[front] : fronts.first_member[front + 1]]
        first, size, width = fronts.first_place[front], len(members), len(members) + 2
        own = fronts.first_place[front + 1] - first
        if row == 0:
            _begin(moves, front, members, own, factors.leaving, matrix, slot)
            for _ in range(fronts.children[front]):
                depth -= 1
                kept = fronts.members[fronts.first_kept[stack[depth]] : fronts.first_member[stack[depth] + 1]]
                height = _take_in(kept, remainders, height, slot, matrix, size)
        while row < size and work < _SLICE:
            line = matrix[row * width : (row + 1) * width]
            _bypass(line, matrix, min(row, own))
            if row < own:
                factors.leaving[first + row] = _normalise(line[row + 1 :])
            work += (own + 4) * (width + 40)
            row += 1
        if row == size:
            for gone in range(own):
                at = factors.offset[first + gone] - gone - 1
                for other in range(gone + 1, size):
                    factors.outward[at + other] = matrix[gone * width + other]
                    factors.inward[at + other] = matrix[other * width + gone] / factors.leaving[first + gone]
            for other in range(own, size):
                copy_into(remainders[height:], matrix[other * width + own : (other + 1) * width])
                height += width - own
            stack[depth] = front
            front, row, depth = front + 1, 0, depth + (size > own)
    cursor[0], cursor[1], cursor[2], cursor[3] = front, row, depth, height


@inline
def _begin(
    moves: _Moves, front: int, members: Places, own: int, leak: Floats, matrix: Floats, slot: Places
) -> None:
    size, width = len(members), len(members) + 2
    for index in range(size * width):
        matrix[index] = 0.0
    for index in range(size):
        slot[members[index]] = index
    for index in range(own):
        matrix[index * width + size], matrix[index * width + size + 1] = leak[members[index]], 1.0
    for move in range(moves.first[front], moves.first[front + 1]):
        matrix[slot[moves.source[move]] * width + slot[moves.target[move]]] = moves.chance[move]


@inline
def _take_in(places: Places, remainders: Floats, height: int, slot: Places, matrix: Floats, size: int) -> int:
    """Add the remainder on top of the stack to the matrix, and return the stack's new height."""
    count = len(places)
    height -= count * (count + 2)
    for row in range(count):
        given, line = remainders[height + row * (count + 2) :], matrix[slot[places[row]] * (size + 2) :]
        for column in range(count):
            line[slot[places[column]]] += given[column]
        line[size] += given[count]
        line[size + 1] += given[count + 1]
    return height


@inline
def _bypass(line: Floats, matrix: Floats, removed: int) -> None:
    """Send on whatever a row sends to the removed members, by their own ways out."""
    width = len(line)
    for gone in range(removed):
        if line[gone] > 0:
            _add(line[gone + 1 :], line[gone], matrix[gone * width + gone + 1 : (gone + 1) * width])


@inline
def _add(total: Floats, share: float, part: Floats) -> None:
    for index in range(len(part)):
        total[index] += share * part[index]


@inline
def _normalise(ways_out: Floats) -> float:
    """Divide by the chance of leaving, and return it."""
    ways_out[-2] += ways_out[-1] / _LONGEST_STAY
    leaving = 0.0
    for index in range(len(ways_out) - 1):
        leaving += ways_out[index]
    for index in range(len(ways_out)):
        ways_out[index] /= leaving
    return leaving


@kernel
def _substitute(
    components: States, inputs: _Moves, members: Places, factors: _Factors, backwards: bool, x: Floats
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
