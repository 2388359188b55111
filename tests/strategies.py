"""Seeded random worlds and policies for property tests."""

import numpy as np

from gridlab import World
from gridlab.mdp import DIRECTIONS

SHARES = {".": 12, "#": 3, "S": 1, "G": 1.5, "H": 1.5, "C": 1, "P": 1, "K": 0.5}
SHARES |= {"M": 1, "T": 1, "I": 1, "W": 1, "R": 1, "A": 1}


def random_world(seed, largest=5, **rules):
    """A small valid world that may hold any tile and rule. Keywords fix rules."""
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    shape = random.integers(1, largest + 1, 2)
    shares = np.array(list(SHARES.values())) * (random.random(len(SHARES)) < 0.7)
    shares[0] = SHARES["."]
    grid = random.choice(list(SHARES), shape, p=shares / shares.sum())
    grid[tuple(random.integers(shape))] = pick("S", "S", ".")
    targets = np.argwhere(~np.isin(grid, list("#CK"))).tolist()
    tiles = {
        "G": {"reward": pick(1, 1, 10, 0, -1)},
        "H": pick({}, {"reward": -1}, {"reward": -5}),
        "C": {"reward": pick(-100, -1, 0)},
        "K": {"kind": "cliff", "to": pick(*targets), "reward": pick(None, -2)},
        "P": {"kind": "portal", "to": pick(*targets), "reward": pick(None, 0, 2, -1)},
        "M": {"reward": pick(1, 0.5, 0)},
        "T": {"reward": pick(-1, -0.5, -3)},
        "I": {"success": pick(0, 1 / 3, 0.5, 1)},
        "W": {"wind": random.integers(-2, 3, 2).tolist()},
        "R": {"reversed": True, "alias": pick(None, "grey")},
        "A": {"alias": "grey"},
    }
    drawn = {
        "gamma": pick(0, 0.5, 0.9, 0.9, 0.99, 1, 1, 1),
        "success": pick(1, 1, 0.8, 1 / 3, 0),
        "step_reward": pick(0, 0, 0, -1, -1, -0.04, 0.5),
        "bump_reward": pick(None, None, None, -1, 0),
        "terminal_reward": pick("enter", "enter", "exit"),
        "time_limit": pick(0, 0, 1, 7, 100),
        "actions": pick(DIRECTIONS, DIRECTIONS, random.choice(DIRECTIONS, pick(1, 2, 3), False).tolist()),
    }
    return World.from_map(["".join(row) for row in grid], tiles, **drawn | rules)


def random_policy(mdp, seed):
    """[state, action]: deterministic for some seeds, and an even split of a few actions for others."""
    random = np.random.default_rng(seed)
    scores = np.where(mdp.allowed(), random.random((mdp.states, len(mdp.actions))), -1)
    used = scores >= scores.max(axis=1, keepdims=True) * random.choice([1, 1, 0.6, 0])
    return used / used.sum(axis=1, keepdims=True)
