"""Removes the states of a chain one after another, on a small dense matrix for each front of a dissection.

That is Duff and Reid's multifrontal method. As Grassmann, Taksar and Heyman do, it takes a state's chance of
leaving as the sum of its ways out, never as 1 minus its chance of staying.
"""

from typing import NamedTuple

import numpy as np

from gridlab.errors import InputError
from gridlab.exact.dissection import Dissection, Places
from gridlab.exact.graph import Progress
from gridlab.kernels.jit import copy_into, inline, kernel
from gridlab.mdp import Floats, States

_LONGEST_STAY = 1e280  # steps; a state that would hold the agent for longer leaks, so that nothing overflows
_MOST_FACTORS = 300_000_000  # twice what the largest map needs without wind
_SLICE = 40_000_000  # multiplications between reports of progress
_LEAK, _TIME, _PAID = range(3)  # the extra columns; there is one for each kind that is paid


class Moves(NamedTuple):
    """Sorted into groups: group g is from `first[g]` up to `first[g + 1]`."""

    first: States
    source: Places
    target: Places
    chance: Floats


class _States(NamedTuple):
    order: States  # [place]: the state
    leak: Floats  # [state]
    paid: Floats  # [kind, state]; states beyond its end pay nothing


class _Fronts(NamedTuple):
    """A front's members are its own places, and then the later ones that removing them will touch."""

    first_place: States
    first_member: States
    first_kept: States  # the first member that is not its own
    members: Places
    children: States  # how many of the remainders on top of the stack it takes in
    extra: int  # columns after the members'


class Factors(NamedTuple):
    """For each place, at its removal: the chances from and to the later members, over that of leaving."""

    offset: States
    later_members: States
    inward: Floats
    outward: Floats
    leaving: Floats


def factor(
    cut: Dissection, moves: Moves, leak: Floats, progress: Progress, most_work: float
) -> tuple[Places, Factors]:
    """The members of all fronts, and the factors. `moves` are grouped by front, and `leak` is [state]."""
    states = _States(cut.order, leak, np.zeros((0, 0)))
    fronts, stack_room = _fronts(cut, moves, _PAID, most_work)
    own = np.diff(cut.fronts)
    later_members = np.repeat(fronts.first_member[:-1] - cut.fronts[:-1], own) + np.arange(len(leak)) + 1
    offset = np.append(0, np.cumsum(np.repeat(fronts.first_member[1:], own) - later_members))
    factors = Factors(offset, later_members, np.empty(offset[-1]), np.empty(offset[-1]), np.empty(len(leak)))
    _remove_all(moves, states, fronts, factors, stack_room, progress)
    return fronts.members, factors


def last_totals(cut: Dissection, moves: Moves, leak: Floats, paid: Floats, progress: Progress) -> Floats:
    """The total of each row of `paid` from the last state, which is a front alone. No factor is kept."""
    fronts, stack_room = _fronts(cut, moves, _PAID + len(paid), np.inf)
    none = Factors(
        np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), np.zeros(0), np.empty(len(leak))
    )
    last_row = _remove_all(moves, _States(cut.order, leak, paid), fronts, none, stack_room, progress)
    return last_row[1 + _PAID : 1 + fronts.extra].copy()


def _fronts(cut: Dissection, moves: Moves, extra: int, most_work: float) -> tuple[_Fronts, int]:
    """The fronts, and the room that the stack of their remainders needs."""
    first_member, first_kept, children, stack = np.zeros((4, len(cut.fronts)), np.int64)
    room, stack_room = 2 * len(cut.order), -1
    while stack_room < 0:
        room *= 4
        fronts = _Fronts(cut.fronts, first_member, first_kept, np.empty(room, np.uint32), children, extra)
        stack_room = _find_members(cut, moves, fronts, stack, np.full(len(cut.order), -1))

    sizes = np.diff(first_member).astype(np.float64)
    kept = sizes - np.diff(cut.fronts)
    if (sizes**3 - kept**3).sum() / 3 > most_work:
        raise InputError(
            "an exact answer would take too long, because episodes are very long and moves join "
            "thousands of distant states; lower γ, or make the table smaller"
        )
    if (count := (sizes * (sizes - 1) - kept * (kept - 1)).sum() / 2) > _MOST_FACTORS:
        raise InputError(
            f"an exact answer would take {16 * count / 1e9:,.0f} GB of memory, "
            "because moves join so many distant states; make the world smaller, or any winds weaker"
        )
    return fronts, stack_room


def _remove_all(
    moves: Moves, states: _States, fronts: _Fronts, factors: Factors, stack_room: int, progress: Progress
) -> Floats:
    """Fill in `factors`, and return the last front's matrix."""
    places, count = len(states.order), len(fronts.first_place) - 1
    matrix = np.empty((np.diff(fronts.first_member).max() + fronts.extra) ** 2)
    remainders, stack = np.empty(stack_room), np.empty(count + 1, np.int64)
    cursor, slot = np.zeros(4, np.int64), np.empty(places, np.uint32)
    while cursor[0] < count:
        progress(fronts.first_place[cursor[0]] / places)
        _eliminate(moves, states, fronts, factors, matrix, remainders, stack, slot, cursor)
    return matrix


@kernel
def _find_members(cut: Dissection, moves: Moves, fronts: _Fronts, stack: States, seen: States) -> int:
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
            height -= len(inherited) * (len(inherited) + fronts.extra)
            for index in range(len(inherited)):
                filled = _enrol(fronts.members, filled, seen, front, inherited[index])
        fronts.first_member[front + 1] = filled
        left = filled - fronts.first_kept[front]
        if left:
            stack[depth] = front
            depth += 1
            height += left * (left + fronts.extra)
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
    moves: Moves,
    states: _States,
    fronts: _Fronts,
    factors: Factors,
    matrix: Floats,
    remainders: Floats,
    stack: States,
    slot: Places,
    cursor: States,
) -> None:
    """Do one slice. A row of `matrix` is a member's chances to all members, and then the extra columns."""
    front, row, depth, height, work = cursor[0], cursor[1], cursor[2], cursor[3], 0
    while front < len(fronts.first_place) - 1 and work < _SLICE:
        members = fronts.members[fronts.first_member[front] : fronts.first_member[front + 1]]
        first, size, width = fronts.first_place[front], len(members), len(members) + fronts.extra
        own = fronts.first_place[front + 1] - first
        if row == 0:
            _begin(moves, states, front, members, own, width, matrix, slot)
            for _ in range(fronts.children[front]):
                depth -= 1
                kept = fronts.members[fronts.first_kept[stack[depth]] : fronts.first_member[stack[depth] + 1]]
                height = _take_in(kept, remainders, height, slot, matrix, size, width)
        while row < size and work < _SLICE:
            line = matrix[row * width : (row + 1) * width]
            _bypass(line, matrix, min(row, own))
            if row < own:
                factors.leaving[first + row] = _normalise(line[row + 1 :], size - row - 1)
            work += (own + 4) * (width + 40)
            row += 1
        if row == size:
            for gone in range(own if len(factors.outward) else 0):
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
    moves: Moves,
    states: _States,
    front: int,
    members: Places,
    own: int,
    width: int,
    matrix: Floats,
    slot: Places,
) -> None:
    size = len(members)
    for index in range(size * width):
        matrix[index] = 0.0
    for index in range(size):
        slot[members[index]] = index
    for index in range(own):
        extra, state = matrix[index * width + size :], states.order[members[index]]
        extra[_LEAK], extra[_TIME] = states.leak[state], 1.0
        if state < states.paid.shape[1]:
            copy_into(extra[_PAID:], states.paid[:, state])
    for move in range(moves.first[front], moves.first[front + 1]):
        matrix[slot[moves.source[move]] * width + slot[moves.target[move]]] = moves.chance[move]


@inline
def _take_in(
    places: Places, remainders: Floats, height: int, slot: Places, matrix: Floats, size: int, width: int
) -> int:
    """Add the remainder on top of the stack to the matrix, and return the stack's new height."""
    count, extra = len(places), width - size
    height -= count * (count + extra)
    for row in range(count):
        given, line = remainders[height + row * (count + extra) :], matrix[slot[places[row]] * width :]
        for column in range(count):
            line[slot[places[column]]] += given[column]
        _add(line[size:], 1.0, given[count : count + extra])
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
def _normalise(ways_out: Floats, members: int) -> float:
    """Divide by the chance of leaving, and return it."""
    ways_out[members + _LEAK] += ways_out[members + _TIME] / _LONGEST_STAY
    leaving = 0.0
    for index in range(members + _LEAK + 1):
        leaving += ways_out[index]
    for index in range(len(ways_out)):
        ways_out[index] /= leaving
    return leaving
