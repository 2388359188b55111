"""From tiles and rules to an MDP. An outcome is the direction in which the agent really moves."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gridlab.kernels.jit import inline, lazy_kernel
from gridlab.mdp import (
    ACTING,
    DIRECTIONS,
    EXIT,
    GOAL,
    HOLE,
    MDP,
    MOVES,
    VOID,
    Bools,
    Floats,
    States,
)
from gridlab.models import dense_model
from gridlab.worlds.rules import Rules
from gridlab.worlds.tiles import Tile

# A cell's pattern is five bytes: its tile, and for each outcome the tile that it lands on, or one of these.
_BUMP = 255
_JUMP = 254
_NOWHERE = -1


class _Physics(NamedTuple):
    """What each tile does to the agent."""

    role: NDArray[np.uint8]
    blocks: Bools
    wind: States  # [tile, (rows, columns)]
    jump: States  # where every action taken here leads
    fall: States  # where an agent that lands here is put


class _GridMoves(NamedTuple):
    """Where each cell's moves lead, and a hash table of the patterns that occur."""

    successor: NDArray[np.uint32]
    role: NDArray[np.uint8]
    table: NDArray[np.uint32]
    patterns: States
    numbers: States  # [slot]: the pattern's table
    uses: States  # [table]: how many cells have it


# What each large MDP in use was made from. After an edit, only the rows around it are worked out again.
_ORIGINS: WeakKeyDictionary[MDP, tuple[NDArray[np.uint8], _Physics, _GridMoves]] = WeakKeyDictionary()
_LARGE = 10_000


@inline
def _walk(
    cells: NDArray[np.uint8], blocks: Bools, row: int, column: int, down: int, across: int
) -> tuple[int, int]:
    """Where a displacement ends: columns first, then rows, each until a wall or the edge."""
    rows, columns = cells.shape
    for _ in range(abs(across)):
        ahead = column + (1 if across > 0 else -1)
        if not 0 <= ahead < columns or blocks[cells[row, ahead]]:
            break
        column = ahead
    for _ in range(abs(down)):
        ahead = row + (1 if down > 0 else -1)
        if not 0 <= ahead < rows or blocks[cells[ahead, column]]:
            break
        row = ahead
    return row, column


@inline
def _slot(patterns: States, pattern: int) -> int:
    """The place of a pattern in an open-addressed hash table, or the free place where it belongs."""
    slot = (pattern * 0x9E3779B1 >> 16) & (len(patterns) - 1)
    while patterns[slot] != pattern and patterns[slot] != _NOWHERE:
        slot = (slot + 1) & (len(patterns) - 1)
    return slot


@lazy_kernel
def _fill_moves(
    cells: NDArray[np.uint8], physics: _Physics, moves: _GridMoves, rows: States, tables: int
) -> bool:
    """Fill in these rows, giving one table to all cells of a pattern. False if `patterns` is too small."""
    successor, role, table, patterns, numbers, uses = moves
    columns = cells.shape[1]
    for row in rows:
        for column in range(columns):
            state, tile = row * columns + column, cells[row, column]
            role[state] = physics.role[tile]
            pattern = int(np.int64(tile))
            for outcome in range(4):
                if role[state] > EXIT:
                    reached, landing = state, _JUMP
                elif physics.jump[tile] != _NOWHERE:
                    reached, landing = physics.jump[tile], _JUMP
                else:
                    down = MOVES[outcome][0] + physics.wind[tile, 0]
                    across = MOVES[outcome][1] + physics.wind[tile, 1]
                    to_row, to_column = _walk(cells, physics.blocks, row, column, down, across)
                    reached, landing = to_row * columns + to_column, int(np.int64(cells[to_row, to_column]))
                    if reached == state:
                        landing = _BUMP
                    elif physics.fall[landing] != _NOWHERE:
                        reached = physics.fall[landing]
                successor[state, outcome] = reached
                pattern = pattern << 8 | landing
            slot = _slot(patterns, pattern)
            if patterns[slot] == _NOWHERE:
                if 2 * tables >= len(patterns):
                    return False
                patterns[slot], numbers[slot] = pattern, tables
                tables += 1
            table[state] = numbers[slot]
            uses[numbers[slot]] += 1
    return True


def _all_moves(cells: NDArray[np.uint8], physics: _Physics, ends: list[int]) -> _GridMoves:
    states = cells.size + len(ends)
    successor, role = np.empty((states, 4), np.uint32), np.empty(states, np.uint8)
    table = np.zeros(states, np.uint32)
    successor[cells.size :], role[cells.size :] = np.arange(cells.size, states)[:, None], ends
    for capacity in (1 << 10, 1 << 16, 1 << 23):
        patterns, numbers = np.full((2, capacity), _NOWHERE)
        moves = _GridMoves(successor, role, table, patterns, numbers, np.zeros(capacity, np.int64))
        if _fill_moves(cells, physics, moves, np.arange(len(cells)), 0):
            break
    return moves


def _updated_moves(cells: NDArray[np.uint8], physics: _Physics) -> _GridMoves | None:
    """The moves, updated from those of the latest world in use that differs only in its cells, if any."""
    for reference in reversed(_ORIGINS.keyrefs()):
        if (
            (mdp := reference())
            and mdp.shape == cells.shape
            and all(map(np.array_equal, _ORIGINS[mdp][1], physics))
        ):
            break
    else:
        return None
    before, _, moves = _ORIGINS[mdp]
    edited = (before != cells).any(axis=1)
    if not edited.any():
        return moves
    reach = 1 + np.abs(physics.wind[:, 0]).max()
    rows = np.flatnonzero(np.convolve(edited, np.ones(2 * reach + 1))[reach:-reach])
    moves = _GridMoves._make(array.copy() for array in moves)
    np.subtract.at(moves.uses, moves.table[: cells.size].reshape(cells.shape)[rows], 1)
    fitted = _fill_moves(cells, physics, moves, rows, int(moves.numbers.max()) + 1)
    # A table that is no longer used would make the model depend on the edits that led to it.
    return moves if fitted and moves.uses[: moves.numbers.max() + 1].all() else None


def build_mdp(cells: NDArray[np.uint8], tiles: tuple[Tile, ...], rules: Rules, starts: States) -> MDP:
    """The MDP of a grid of indices into `tiles`, whose episodes begin in the states `starts`."""
    physics = _physics(cells, tiles, rules, int(starts[0]))
    ends = [GOAL, HOLE] if rules.terminal_reward == "exit" else []
    large = cells.size > _LARGE
    moves = (large and _updated_moves(cells, physics)) or _all_moves(cells, physics, ends)
    successor, role, table, patterns, numbers, _ = moves
    used = patterns != _NOWHERE
    in_order = patterns[used][np.argsort(numbers[used])]
    tile, *landings = ((in_order >> shift) & 255 for shift in (32, 24, 16, 8, 0))

    chance = np.array([_chances(each, rules) for each in tiles])[tile]
    rewards = _rewards(tiles, rules)[tile[:, None], np.column_stack(landings)]
    rewards[physics.role[tile] > EXIT] = 0
    model = dense_model(successor, table, chance, np.zeros(chance.shape[:2]), rewards, role, rules.gamma)
    aliases, falls = (
        _aliases(cells, tiles, len(role)),
        _falls(cells, tiles)[tile[:, None], np.column_stack(landings)],
    )
    mdp = MDP(model, cells.shape, rules.actions, starts, rules.time_limit, aliases, falls)
    if large:
        _ORIGINS[mdp] = cells, physics, moves
    return mdp


def _physics(cells: NDArray[np.uint8], tiles: tuple[Tile, ...], rules: Rules, first_start: int) -> _Physics:
    exits = {"goal": cells.size, "hole": cells.size + 1} if rules.terminal_reward == "exit" else {}
    roles = {"wall": VOID, "cliff": VOID, "goal": GOAL, "hole": HOLE} | dict.fromkeys(exits, EXIT)

    def target(tile: Tile) -> int:
        return first_start if tile.to is None else tile.to[0] * cells.shape[1] + tile.to[1]

    return _Physics(
        np.array([roles.get(tile.kind, ACTING) for tile in tiles], np.uint8),
        np.array([tile.kind == "wall" for tile in tiles]),
        np.array([tile.wind or (0, 0) for tile in tiles]),
        np.array(
            [target(tile) if tile.kind == "portal" else exits.get(tile.kind, _NOWHERE) for tile in tiles]
        ),
        np.array([target(tile) if tile.kind == "cliff" else _NOWHERE for tile in tiles]),
    )


def _chances(tile: Tile, rules: Rules) -> list[list[float]]:
    """[action, outcome]: the chances of the moves that leave the tile."""
    success = rules.success if tile.success is None else tile.success
    if tile.kind not in ("floor", "start"):
        success = 1.0
    by_turn = [success, (1 - success) / 2, 0.0, (1 - success) / 2]
    headings = [DIRECTIONS.index(action) + (2 if tile.reversed else 0) for action in rules.actions]
    return [[by_turn[(outcome - heading) % 4] for outcome in range(4)] for heading in headings]


def _rewards(tiles: tuple[Tile, ...], rules: Rules) -> Floats:
    """[tile left, tile landed on or _BUMP or _JUMP]: the reward of each move."""
    own = [rules.step_reward if tile.reward is None else tile.reward for tile in tiles]
    pays_later = ("portal", "goal", "hole") if rules.terminal_reward == "exit" else ("portal",)
    landing = np.where([tile.kind in pays_later for tile in tiles], rules.step_reward, own)
    rewards = np.zeros((len(tiles), 256))
    rewards[:, : len(tiles)] = landing
    rewards[:, _BUMP] = landing if rules.bump_reward is None else rules.bump_reward
    rewards[:, _JUMP] = own
    return rewards


def _falls(cells: NDArray[np.uint8], tiles: tuple[Tile, ...]) -> Bools:
    """[tile left, tile landed on or _BUMP or _JUMP]: whether the move ends on a hole or a cliff."""
    falls = np.zeros((len(tiles), 256), np.bool_)
    falls[:, : len(tiles)] = [tile.kind in ("hole", "cliff") for tile in tiles]
    for index, tile in enumerate(tiles):
        if tile.kind == "portal" and tile.to and all(np.less(tile.to, cells.shape)):
            falls[index, _JUMP] = falls[index, cells[tile.to[0], tile.to[1]]]
    return falls


def _aliases(cells: NDArray[np.uint8], tiles: tuple[Tile, ...], states: int) -> NDArray[np.int16] | None:
    names = sorted({tile.alias for tile in tiles if tile.alias})
    if not names:
        return None
    numbers = np.array([names.index(tile.alias) if tile.alias else -1 for tile in tiles], np.int16)
    return np.pad(numbers[cells.ravel()], (0, states - cells.size), constant_values=-1)
