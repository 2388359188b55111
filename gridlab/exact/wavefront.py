"""Value iteration in place that only works where something is still changing.

The grid is cut into tiles of 8×8 cells, and a tile's cells are the bits of one number. A cell is stale when a
successor has changed since its last backup, so a few shifts of the changed bits find the next work. Rounds
take the two colours of a chessboard in turn, so that no backup waits for the one before.

News spreads out from the goal far faster than values settle behind it, and whatever is computed from
unsettled values must be computed again. So each tile has a level, one more than the tile that woke it, and
waits until it is within a few levels of the lowest stale one. The work is then a band that moves across the
world, and a cell's cost does not grow with the world.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gridlab.exact.graph import UNDERFLOW, Progress
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import inline, kernel
from gridlab.kernels.simd import four_q, lanes_of, trailing_zeros
from gridlab.mdp import MDP, MOVES, Bools, Floats, States

Bits = NDArray[np.uint64]
Places = NDArray[np.uint32]

_BAND = 10  # levels
_LONG_SLEEP = 32  # rounds, after which a tile's level is out of date
_SLICE = 4_000_000  # backups between reports of progress
_BLACK = uint64(0xAA55AA55AA55AA55)
_LEFT, _RIGHT = uint64(0x0101010101010101), uint64(0x8080808080808080)
_COUNT, _ROUND, _LIMIT = range(3)


class _Equations(NamedTuple):
    successor: NDArray[np.uint32]  # [4 × state + outcome]
    table: NDArray[np.uint32]
    lanes: Floats
    rows: int
    columns: int
    tolerance: float
    stride: float


class _Tiles(NamedTuple):
    """The map's tiles, row by row, with an empty row above and below and an empty tile after each row."""

    across: int
    corner: States  # the state at the top left
    live: Bits
    stale: Bits
    level: States
    seen: States  # the last round in which it was queued


class _Leaps(NamedTuple):
    """Moves to a cell that is no neighbour, grouped by the tile where they land."""

    first: States
    landing: Bits
    source_tile: States
    source: Bits


def fits(mdp: MDP) -> bool:
    return len(mdp.actions) <= 4 and mdp.model.successor.shape[1:] == (4,)


class Wavefront:
    """Moves `values` in place, until no backup of a `live` cell would change it by `tolerance` of itself."""

    def __init__(self, mdp: MDP, live: Bools, values: Floats, tolerance: float, stride: float = 1.0) -> None:
        """A `stride` above 1 over-relaxes: each change is that many times what the backup asks for."""
        model, (rows, columns) = mdp.model, mdp.shape
        self._equations = _Equations(
            model.successor.ravel(), model.table, lanes_of(model), rows, columns, tolerance, stride
        )
        self._live, self._values = live, values
        across = (columns + 7) // 8 + 1
        down, along = np.divmod(np.arange(((rows + 7) // 8 + 2) * across), across)
        corner = 8 * ((down - 1) * columns + along)
        lives, stales = np.zeros((2, len(corner)), uint64)
        self._tiles = _Tiles(across, corner, lives, stales, np.zeros_like(corner), np.zeros_like(corner))
        self._leaps = self._grouped(_leaping(mdp))
        self.backups = 0

    def survey(self, from_ends: bool = False) -> int:
        """Find the stale cells and count them. `from_ends`: only those that gain by an end next to them."""
        tiles = self._tiles
        _survey(self._equations, tiles, self._live, self._values, from_ends)
        return int(np.bitwise_count(tiles.stale).sum())

    def settle(self, budget: int, progress: Progress, grace: float = 0.03) -> bool:
        """Back up the stale cells, and all that follows from them.

        False if values blow up, or if the backups overrun the budget's share for the part of the world
        that they have reached, and `grace` more.
        """
        tiles = self._tiles
        stale = np.flatnonzero(tiles.stale)
        tiles.level[:], tiles.seen[:], tiles.seen[stale] = 0, -_LONG_SLEEP, 0
        queues = np.empty((2, len(tiles.stale)), np.int64)
        queues[0, : len(stale)] = stale
        cursor = np.array([len(stale), 0, _BAND])
        before, inhabited = self.backups, np.count_nonzero(tiles.live)
        while cursor[_COUNT]:
            reached = np.count_nonzero(tiles.seen >= 0) / inhabited
            progress(reached)
            allowed = min(_SLICE, int(budget * min(1, grace + reached)) + before - self.backups)
            if allowed <= 0:
                return False
            self.backups += _advance(
                self._equations, tiles, self._leaps, self._values, queues, cursor, allowed
            )
        return self._equations.stride == 1 or bool(np.isfinite(self._values.sum()))

    def _grouped(self, moves: States) -> _Leaps:
        tile, landing = self._locate(self._equations.successor[moves].astype(np.int64))
        order = np.argsort(tile, kind="stable")
        first = np.append(0, np.cumsum(np.bincount(tile, minlength=len(self._tiles.live))))
        return _Leaps(first, landing[order], *self._locate(moves[order] // 4))

    def _locate(self, states: States) -> tuple[States, Bits]:
        row, column = np.divmod(states, self._equations.columns)
        bit = uint64(1) << (row % 8 * 8 + column % 8).astype(uint64)
        return (row // 8 + 1) * self._tiles.across + column // 8, bit


def _leaping(mdp: MDP) -> States:
    """The moves between cells, as 4 × state + outcome, that neither stay nor step the outcome's way."""
    successor, (rows, columns) = mdp.model.successor.ravel(), mdp.shape
    steps = np.tile(np.array([down * columns + across for down, across in MOVES]), (columns, 1))
    steps[0, 0] = steps[-1, 2] = 0  # over the edge is no neighbour
    stay = np.repeat(np.arange(columns), 4)
    moves = np.empty(len(successor), np.int64)
    step = stay + steps.ravel()
    found = moves[: _find_leaps(successor, stay.astype(np.uint32), step.astype(np.uint32), rows, moves)]
    return found[successor[found] < mdp.cells]


@kernel
def _find_leaps(successor: Places, stay: Places, step: Places, rows: int, moves: States) -> int:
    """`stay` and `step` are the two usual successors of each move in the first row."""
    count = 0
    for row in range(rows):
        ahead, first, any_leap = successor[row * len(stay) :], np.uint32(row * len(stay) // 4), False
        for move in range(len(stay)):  # with no branch, this loop is vectorised
            within = np.uint32(ahead[move] - first)
            any_leap |= (within != stay[move]) & (within != step[move])
        for move in range(len(stay) if any_leap else 0):
            within = np.uint32(ahead[move] - first)
            moves[count] = row * len(stay) + move
            count += (within != stay[move]) & (within != step[move])
    return count


@inline
def _backup(equations: _Equations, values: Floats, state: uint64) -> tuple[float, bool]:
    """The new value, and whether it is news."""
    successor, at = equations.successor, state * uint64(4)
    ahead = (
        values[successor[at]],
        values[successor[at + uint64(1)]],
        values[successor[at + uint64(2)]],
        values[successor[at + uint64(3)]],
    )
    best = largest(four_q(equations.lanes, equations.table[state], ahead))
    change = best - values[state]
    is_news = abs(change) > equations.tolerance * abs(best) + 1e-10 * UNDERFLOW
    return best + (equations.stride - 1) * change, is_news


@kernel
def _survey(equations: _Equations, tiles: _Tiles, live: Bools, values: Floats, from_ends: bool) -> None:
    """Set each cell's live and stale bits."""
    for row in range(equations.rows):
        for left in range(0, equations.columns, 8):
            lives = stales = uint64(0)
            for column in range(min(8, equations.columns - left)):
                state = uint64(row * equations.columns + left + column)
                value, news = _backup(equations, values, state)
                stale = news & live[state]
                if from_ends and stale:
                    stale = False
                    for outcome in range(4 if value > values[state] else 0):
                        stale |= not live[equations.successor[state * uint64(4) + uint64(outcome)]]
                lives |= uint64(live[state]) << uint64(column)
                stales |= uint64(stale) << uint64(column)
            tile = (row // 8 + 1) * tiles.across + left // 8
            tiles.live[tile] |= lives << uint64(row % 8 * 8)
            tiles.stale[tile] |= stales << uint64(row % 8 * 8)


@kernel
def _advance(
    equations: _Equations,
    tiles: _Tiles,
    leaps: _Leaps,
    values: Floats,
    queues: States,
    cursor: States,
    allowed: int,
) -> int:
    """Do whole rounds, until about `allowed` backups are done; return how many."""
    backups = 0
    while cursor[_COUNT] and backups < allowed:
        queue, following = queues[cursor[_ROUND] & 1], queues[~cursor[_ROUND] & 1]
        cursor[_ROUND] += 1
        now, count = cursor[_ROUND], 0
        colour = _BLACK if now & 1 else ~_BLACK
        for index in range(cursor[_COUNT]):
            tile = queue[index]
            waiting = tiles.stale[tile] & colour if tiles.level[tile] <= cursor[_LIMIT] else uint64(0)
            tiles.stale[tile] ^= waiting
            changed, corner = uint64(0), uint64(tiles.corner[tile])
            while waiting:
                bit = trailing_zeros(waiting)
                waiting &= waiting - uint64(1)
                state = corner + (bit >> uint64(3)) * uint64(equations.columns) + (bit & uint64(7))
                value, news = _backup(equations, values, state)
                values[state] = value if news else values[state]
                changed |= uint64(news) << bit
                backups += 1
            level = tiles.level[tile] + 1
            beside = (changed & ~_RIGHT) << uint64(1) | (changed & ~_LEFT) >> uint64(1)
            inside = changed | beside | changed << uint64(8) | changed >> uint64(8)
            count = _wake(tiles, tile, inside | tiles.stale[tile], level, now, following, count)
            if changed:
                for other, cells in (
                    (tile - 1, (changed & _LEFT) << uint64(7)),
                    (tile + 1, (changed & _RIGHT) >> uint64(7)),
                    (tile - tiles.across, changed << uint64(56)),
                    (tile + tiles.across, changed >> uint64(56)),
                ):
                    count = _wake(tiles, other, cells, level, now, following, count)
                for leap in range(leaps.first[tile], leaps.first[tile + 1]):
                    if changed & leaps.landing[leap]:
                        other, cells = leaps.source_tile[leap], leaps.source[leap]
                        count = _wake(tiles, other, cells, level, now, following, count)
        lowest = cursor[_LIMIT]
        for index in range(count):
            lowest = min(lowest, tiles.level[following[index]])
        cursor[_COUNT], cursor[_LIMIT] = count, max(cursor[_LIMIT], lowest + _BAND)
    return backups


@inline
def _wake(tiles: _Tiles, tile: int, cells: uint64, level: int, now: int, queue: States, count: int) -> int:
    """Make cells stale, and queue their tile for the next round. Returns the queue's length."""
    cells &= tiles.live[tile]
    tiles.stale[tile] |= cells
    if not cells or tiles.seen[tile] == now:
        return count
    if now - tiles.seen[tile] >= _LONG_SLEEP:
        tiles.level[tile] = level
    tiles.seen[tile], queue[count] = now, tile
    return count + 1
