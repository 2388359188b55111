"""The worlds that are timed, and their transitions as a sparse matrix for peers."""

import numpy as np
from scipy import ndimage, sparse

from gridlab import World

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
