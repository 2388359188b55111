"""A slow solver that shares no code with the product: its own reading of tiles and rules, in 160 digits.

γ = 1 is solved as 1 − 1e-40, so a loop that pays or costs shows as a huge value and needs no special care.
Grids are [row, column], with nan on walls and cliffs.
"""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

DIGITS = 160
STEPS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}


def exact(number):
    """The simple fraction that a float stands for, such as 1/3, or else the float itself."""
    simple = Fraction(float(number)).limit_denominator(10**6)
    return simple if abs(simple - number) <= 1e-15 * abs(number) else Fraction(float(number))


def transitions(world, cell, action):
    """(chance, next cell, reward) for each outcome of an action. An exit leads to "goal" or "hole"."""
    rules, tile = world.rules, world.tile_at(cell)
    if tile.kind in ("goal", "hole"):
        return [(Fraction(1), tile.kind, _pay(world, tile))] if rules.terminal_reward == "exit" else []
    if tile.kind == "portal":
        return [(Fraction(1), tuple(tile.to), _pay(world, tile))]
    success = exact(rules.success if tile.success is None else tile.success)
    down, across = (-step if tile.reversed else step for step in STEPS[action])
    slip = (1 - success) / 2
    moves = [(success, (down, across)), (slip, (across, down)), (slip, (-across, -down))]
    return [(chance, *_land(world, cell, move)) for chance, move in moves if chance]


def _pay(world, tile):
    return exact(world.rules.step_reward if tile.reward is None else tile.reward)


def _land(world, cell, move):
    rules, wind = world.rules, world.tile_at(cell).wind or (0, 0)
    here = np.array(cell)
    for axis in (1, 0):
        distance = move[axis] + wind[axis]
        for _ in range(abs(distance)):
            ahead = here + np.sign(distance) * np.eye(2, dtype=int)[axis]
            if 0 <= ahead[axis] < world.shape[axis] and world.tile_at(tuple(ahead)).kind != "wall":
                here = ahead
    end = tuple(here.tolist())
    tile = world.tile_at(end)
    if end == cell and rules.bump_reward is not None:
        return end, exact(rules.bump_reward)
    if tile.kind == "cliff":
        return tuple(tile.to or starts(world)[0]), _pay(world, tile)
    if tile.kind == "portal" or (tile.kind in ("goal", "hole") and rules.terminal_reward == "exit"):
        return end, exact(rules.step_reward)
    return end, _pay(world, tile)


def cells_of(world, *kinds):
    return [cell for cell in np.ndindex(world.shape) if world.tile_at(cell).kind in kinds]


def starts(world):
    return cells_of(world, "start") or cells_of(world, "floor", "portal")


def optimal_values(world):
    return _grid(world, _optimum(world)[0])


def policy_values(world, policy_grid):
    """`policy_grid` is [row, column, action]; it may hold nan where no action is taken."""
    with localcontext(prec=DIGITS):
        model, policy = _model(world), {}
        for cell, actions in model.items():
            ends = world.tile_at(cell).kind in ("goal", "hole")
            shares = [Fraction(1) if ends else exact(share) for share in policy_grid[cell[0]][cell[1]]]
            policy[cell] = [
                (_decimal(share / sum(shares)) * chance, ahead, reward)
                for share, ways in zip(shares, actions, strict=True)
                for chance, ahead, reward in ways
            ]
        return _grid(world, _evaluate(policy, _gamma(world)))


def optimal_q(world):
    """[row, column, action] under the optimal values, with nan where the agent never moves on."""
    grid = np.full((*world.shape, len(world.actions)), np.nan)
    for cell, row in _optimum(world)[1].items():
        grid[cell] = [_limit(world, q) for q in row]
    return grid


def _decimal(fraction):
    return Decimal(fraction.numerator) / fraction.denominator


def _gamma(world):
    return min(_decimal(exact(world.rules.gamma)), 1 - Decimal("1e-40"))


def _model(world):
    kinds = ("floor", "start", "portal", "goal", "hole")
    return {
        cell: [
            [(_decimal(p), ahead, _decimal(r)) for p, ahead, r in transitions(world, cell, action)]
            for action in world.actions
        ]
        for cell in cells_of(world, *kinds)
    }


def _optimum(world):
    """Policy iteration."""
    with localcontext(prec=DIGITS):
        model, gamma = _model(world), _gamma(world)
        choice = dict.fromkeys(model, 0)
        while True:
            values = _evaluate({cell: model[cell][choice[cell]] for cell in model}, gamma)
            q = {
                cell: [
                    sum(p * (r + gamma * values.get(ahead, 0)) for p, ahead, r in ways) for ways in actions
                ]
                for cell, actions in model.items()
            }
            better = {
                cell: row.index(max(row))
                for cell, row in q.items()
                if max(row) - row[choice[cell]] > Decimal("1e-70")
            }
            if not better:
                return values, q
            choice |= better


def _evaluate(policy, gamma):
    """Gaussian elimination on (I − γP) v = r."""
    index = {cell: number for number, cell in enumerate(policy)}
    size = len(index)
    rows = [[Decimal(int(row == column)) for column in range(size + 1)] for row in range(size)]
    for cell, ways in policy.items():
        for chance, ahead, reward in ways:
            rows[index[cell]][size] += chance * reward
            if ahead in index:
                rows[index[cell]][index[ahead]] -= gamma * chance
    for pivot, upper in enumerate(rows):
        for row in rows[pivot + 1 :]:
            if factor := row[pivot] / upper[pivot]:
                row[pivot:] = [a - factor * b for a, b in zip(row[pivot:], upper[pivot:], strict=True)]
    values = [Decimal(0)] * size
    for row in reversed(range(size)):
        known = sum(rows[row][column] * values[column] for column in range(row + 1, size))
        values[row] = (rows[row][size] - known) / rows[row][row]
    return dict(zip(policy, values, strict=True))


def _limit(world, value):
    value = float(value)
    if world.rules.gamma < 1:
        return value
    return np.copysign(np.inf, value) if abs(value) > 1e25 else value * (abs(value) > 1e-25)


def _grid(world, values):
    grid = np.full(world.shape, np.nan)
    for cell, value in values.items():
        grid[cell] = _limit(world, value)
    return grid


def optimal_gains(world):
    """[row, column]: at γ = 1, the best reward per step in the long run."""
    with localcontext(prec=DIGITS):
        return _grid(world, {cell: value * (1 - _gamma(world)) for cell, value in _optimum(world)[0].items()})
