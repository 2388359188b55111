"""Random tables, and a plain value iteration over Gymnasium's `P` to hold them to."""

import gymnasium
import numpy as np

from gridlab.worlds.table import TableWorld

TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi-"))


def plain_q(P, gamma, values):
    return [
        {a: sum(p * (r + (0 if done else gamma * values[to])) for p, to, r, done in P[s][a]) for a in P[s]}
        for s in range(len(P))
    ]


def plain_values(P, gamma):
    values = np.zeros(len(P))
    while True:
        before, values = values, np.array([max(q.values()) for q in plain_q(P, gamma, values.tolist())])
        if np.abs(values - before).max() < 1e-13:
            return values


def random_table(seed, states, actions, gamma):
    """A world and its P. States offer some of the actions, and each action may end the episode."""
    random, P = np.random.default_rng(seed), {}
    for s in range(states):
        P[s] = {}
        for a in random.permutation(actions)[: random.integers(1, actions + 1) if s else None].tolist():
            chances = random.dirichlet(np.ones(random.integers(2, 5))).tolist()
            ways = [
                (p * 0.7, int(random.integers(states)), int(random.integers(-3, 4)), False) for p in chances
            ]
            P[s][a] = [*ways, (0.3, 0, 0, True)]
    rows = [
        (f"s{s}", f"a{a}", "end" if done else f"s{to}", p, r)
        for s in P
        for a in P[s]
        for p, to, r, done in P[s][a]
    ]
    return TableWorld.from_rows(rows, gamma=gamma), P
