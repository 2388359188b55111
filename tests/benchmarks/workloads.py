"""The worlds that are timed, and their transitions as a sparse matrix for peers."""

import numpy as np
from scipy import ndimage, sparse

from gridlab import World
from gridlab.worlds.generators import GENERATORS

GOALS = {"top left": (0, 0), "middle": (0.5, 0.5), "bottom right": (1, 1), "off centre": (0.8, 0.3)}


def lake(side, goal="bottom right", seed=0):
    """5% holes, success 1/3, γ = 0.99."""
    return _scattered(side, "H", 0.05, goal, seed, success=1 / 3, gamma=0.99)


def maze(side, goal="bottom right", seed=0):
    """25% walls, success 0.8, every step costs 1, γ = 0.999."""
    return _scattered(side, "#", 0.25, goal, seed, success=0.8, step_reward=-1, gamma=0.999)


def spiral(side, **rules):
    """One corridor, one cell wide, that winds from the top left to the goal in the middle."""
    grid = np.full((side, side), "#")
    row, column, down, across = 0, 0, 0, 1
    for length in [side - 1, *np.repeat(np.arange(side - 1, 1, -2), 2)]:
        steps = np.arange(length + 1)
        grid[row + down * steps, column + across * steps] = "."
        row, column, down, across = row + down * length, column + across * length, across, -down
    grid[0, 0], grid[row, column] = "S", "G"
    return World.from_map(["".join(line) for line in grid], **rules)


def _scattered(side, symbol, share, goal, seed, **rules):
    """The goal is the cell of the largest open region that is nearest to its named place."""
    blocked = np.random.default_rng(seed).random((side, side)) < share
    regions, _ = ndimage.label(~blocked)
    region = np.argwhere(regions == 1 + np.bincount(regions.ravel())[1:].argmax())
    distance = np.abs(region - np.multiply(GOALS[goal], side - 1)).sum(axis=1)
    grid = np.where(blocked, symbol, ".")
    grid[tuple(region[distance.argmin()])], grid[tuple(region[distance.argmax()])] = "G", "S"
    tiles = {"G": {"reward": rules.get("step_reward", 1)}}
    return World.from_map(["".join(row) for row in grid], tiles, **rules)


def sparse_form(mdp):
    """Chances [live state × action, live state] and rewards [live state × action]. Ends are left out."""
    model, live = mdp.model, mdp.live
    chance = model.chance[model.table[live]]
    rows = np.repeat(np.arange(chance[..., 0].size), chance.shape[2])
    columns = np.broadcast_to(model.successor[live][:, None], chance.shape).ravel()
    matrix = sparse.csr_array((chance.ravel(), (rows, columns)), (chance[..., 0].size, mdp.states))[:, live]
    matrix.eliminate_zeros()
    return matrix, model.reward[model.table[live]].ravel()


def sprinkled(side, shares, tiles=None, seed=0, **rules):
    """Tiles at random, by their shares, with the start and the goal in opposite corners."""
    chances = [*shares.values(), 1 - sum(shares.values())]
    grid = np.random.default_rng(seed).choice([*shares, "."], (side, side), p=chances)
    grid[:3, :3] = grid[-3:, -3:] = grid[side // 2, side // 2] = "."
    grid[0, 0], grid[-1, -1] = "S", "G"
    return World.from_map(["".join(row) for row in grid], tiles, **rules)


def assorted(side):
    """Worlds that the solver was not tuned to: names, and functions that make them."""
    size, costly = {"rows": side, "columns": side}, {"success": 0.8, "step_reward": -1}
    portal = {"P": {"kind": "portal", "to": [side // 2, side // 2]}}
    winds = {"W": {"wind": [-1, 0]}, "V": {"wind": [0, 2]}}
    return {
        "lake, γ 0.9": lambda: lake(side).with_rules(gamma=0.9),
        "lake, γ 0.9999": lambda: lake(side).with_rules(gamma=0.9999),
        "lake, γ 0.999999": lambda: lake(side).with_rules(gamma=0.999999),
        "lake, γ 1": lambda: lake(side).with_rules(gamma=1),
        "lake, γ 1, no slip": lambda: lake(side).with_rules(gamma=1, success=1),
        "lake, holes cost": lambda: sprinkled(
            side, {"H": 0.05}, {"H": {"reward": -1}}, success=0.8, gamma=0.99
        ),
        "maze, γ 0.9": lambda: maze(side).with_rules(gamma=0.9),
        "maze, γ 1": lambda: maze(side).with_rules(gamma=1),
        "maze, γ 1, steps pay": lambda: maze(side).with_rules(gamma=1, step_reward=1),
        "maze, free bumps": lambda: maze(side).with_rules(bump_reward=0),
        "perfect maze": lambda: GENERATORS["maze"].make(**size),
        "rooms": lambda: GENERATORS["rooms"].make(**size),
        "spiral, γ 1, steps cost": lambda: spiral(side, gamma=1, **costly),
        "spiral, γ 1, free": lambda: spiral(side, gamma=1, success=0.8),
        "spiral, γ 0.999": lambda: spiral(side, gamma=0.999, success=0.8),
        "mud": lambda: sprinkled(side, {"M": 0.5, "#": 0.2}, {"M": {"reward": -5}}, gamma=0.999, **costly),
        "coins": lambda: sprinkled(side, {"M": 1e-4, "#": 0.1}, {"M": {"reward": 3}}, gamma=0.99, **costly),
        "cliffs, γ 1": lambda: sprinkled(side, {"C": 0.01}, gamma=1, **costly),
        "portals": lambda: sprinkled(side, {"P": 0.002}, portal, success=0.8, gamma=0.99),
        "winds, γ 1": lambda: sprinkled(side, {"W": 0.2, "V": 0.1}, winds, gamma=1, **costly),
    }
