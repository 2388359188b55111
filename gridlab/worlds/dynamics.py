"""From tiles and rules to an MDP. An outcome is the direction in which the agent really moves."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gridlab.kernels import inline, kernel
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
    make_model,
)
from gridlab.worlds.rules import Rules
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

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


class _Trace(NamedTuple):
    """Where each cell's moves lead, and a hash table of the patterns that occur."""

    successor: NDArray[np.uint32]
    role: NDArray[np.uint8]
    table: NDArray[np.uint32]
    patterns: States
    numbers: States  # [slot]: the pattern's table
    uses: States  # [table]: how many cells have it


# What each large MDP in use was made from. After an edit, only the rows around it are traced again.
_ORIGINS: WeakKeyDictionary[MDP, tuple[NDArray[np.uint8], _Physics, _Trace]] = WeakKeyDictionary()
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


@kernel
def _trace_moves(
    cells: NDArray[np.uint8], physics: _Physics, trace: _Trace, rows: States, tables: int
) -> bool:
    """Fill in these rows, giving one table to all cells of a pattern. False if `patterns` is too small."""
    successor, role, table, patterns, numbers, uses = trace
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
                    reached, landing = to_row * columns + to_column, cells[to_row, to_column]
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


def _traced(cells: NDArray[np.uint8], physics: _Physics, ends: list[int]) -> _Trace:
    states = cells.size + len(ends)
    successor, role = np.empty((states, 4), np.uint32), np.empty(states, np.uint8)
    table = np.zeros(states, np.uint32)
    successor[cells.size :], role[cells.size :] = np.arange(cells.size, states)[:, None], ends
    for capacity in (1 << 10, 1 << 16, 1 << 23):
        patterns, numbers = np.full((2, capacity), _NOWHERE)
        trace = _Trace(successor, role, table, patterns, numbers, np.zeros(capacity, np.int64))
        if _trace_moves(cells, physics, trace, np.arange(len(cells)), 0):
            break
    return trace


def _retraced(cells: NDArray[np.uint8], physics: _Physics) -> _Trace | None:
    """From the latest like world that is still in use, if there is one."""
    for reference in reversed(_ORIGINS.keyrefs()):
        if (
            (mdp := reference())
            and mdp.shape == cells.shape
            and all(map(np.array_equal, _ORIGINS[mdp][1], physics))
        ):
            break
    else:
        return None
    before, _, trace = _ORIGINS[mdp]
    edited = (before != cells).any(axis=1)
    if not edited.any():
        return trace
    reach = 1 + np.abs(physics.wind[:, 0]).max()
    rows = np.flatnonzero(np.convolve(edited, np.ones(2 * reach + 1))[reach:-reach])
    trace = _Trace._make(array.copy() for array in trace)
    np.subtract.at(trace.uses, trace.table[: cells.size].reshape(cells.shape)[rows], 1)
    fitted = _trace_moves(cells, physics, trace, rows, int(trace.numbers.max()) + 1)
    # A table that is no longer used would make the model depend on the edits that led to it.
    return trace if fitted and trace.uses[: trace.numbers.max() + 1].all() else None


def build_mdp(world: World) -> MDP:
    rules, starts = world.rules, np.flatnonzero(world.start_cells())
    physics = _physics(world, int(starts[0]))
    ends = [GOAL, HOLE] if rules.terminal_reward == "exit" else []
    large = world.cells.size > _LARGE
    trace = (large and _retraced(world.cells, physics)) or _traced(world.cells, physics, ends)
    successor, role, table, patterns, numbers, _ = trace
    used = patterns != _NOWHERE
    in_order = patterns[used][np.argsort(numbers[used])]
    tile, *landings = ((in_order >> shift) & 255 for shift in (32, 24, 16, 8, 0))

    chance = np.array([_chances(each, rules) for each in world.tiles])[tile]
    rewards = _rewards(world.tiles, rules)[tile[:, None], np.column_stack(landings)]
    rewards[physics.role[tile] > EXIT] = 0
    model = make_model(successor, table, chance, np.zeros(chance.shape[:2]), rewards, role, rules.gamma)
    mdp = MDP(model, world.shape, rules.actions, starts, rules.time_limit, _aliases(world, len(role)))
    if large:
        _ORIGINS[mdp] = world.cells, physics, trace
    return mdp


def _physics(world: World, first_start: int) -> _Physics:
    cells, columns = world.cells.size, world.shape[1]
    exits = {"goal": cells, "hole": cells + 1} if world.rules.terminal_reward == "exit" else {}
    roles = {"wall": VOID, "cliff": VOID, "goal": GOAL, "hole": HOLE} | dict.fromkeys(exits, EXIT)

    def target(tile: Tile) -> int:
        return first_start if tile.to is None else tile.to[0] * columns + tile.to[1]

    tiles = world.tiles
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
    """[action, outcome] for moves that leave the tile."""
    success = rules.success if tile.success is None else tile.success
    if tile.kind not in ("floor", "start"):
        success = 1.0
    by_turn = [success, (1 - success) / 2, 0.0, (1 - success) / 2]
    headings = [DIRECTIONS.index(action) + 2 * tile.reversed for action in rules.actions]
    return [[by_turn[(outcome - heading) % 4] for outcome in range(4)] for heading in headings]


def _rewards(tiles: tuple[Tile, ...], rules: Rules) -> Floats:
    """[tile left, tile landed on or _BUMP or _JUMP]."""
    own = [rules.step_reward if tile.reward is None else tile.reward for tile in tiles]
    pays_later = ("portal", "goal", "hole") if rules.terminal_reward == "exit" else ("portal",)
    landing = np.where([tile.kind in pays_later for tile in tiles], rules.step_reward, own)
    rewards = np.zeros((len(tiles), 256))
    rewards[:, : len(tiles)] = landing
    rewards[:, _BUMP] = landing if rules.bump_reward is None else rules.bump_reward
    rewards[:, _JUMP] = own
    return rewards


def _aliases(world: World, states: int) -> NDArray[np.int16] | None:
    names = sorted({tile.alias for tile in world.tiles if tile.alias})
    if not names:
        return None
    numbers = np.array([names.index(tile.alias) if tile.alias else -1 for tile in world.tiles], np.int16)
    return np.pad(numbers[world.cells.ravel()], (0, states - world.cells.size), constant_values=-1)
