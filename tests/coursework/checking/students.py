"""Homework as students write it, over the reference model and with none of the product's arithmetic."""

import numpy as np

from gridlab import World
from tests import reference


def model(world, merged=False):
    """`P[cell][action]`: a list of (chance, next cell, reward), in Gymnasium's order of slip, aim, slip."""
    turns = list(reference.STEPS.values())
    P = {}
    for cell in reference.cells_of(world, "floor", "start", "portal", "goal", "hole"):
        P[cell] = []
        for action in world.actions:
            ways = [(float(p), ahead, float(r)) for p, ahead, r in reference.transitions(world, cell, action)]
            if len(ways) == 3:
                aim, (down, across) = list(reference.STEPS).index(action), reference.STEPS[action]
                moves = [(down, across), (across, down), (-across, -down)]
                order = turns if merged else [turns[(aim + turn) % 4] for turn in (-1, 0, 1)]
                ways = [ways[moves.index(move)] for move in order if move in moves]
            if merged:
                ends = dict.fromkeys(way[1:] for way in ways)
                ways = [(sum(way[0] for way in ways if way[1:] == end), *end) for end in ends]
            P[cell].append(ways)
    return P


def expectation(ways, values, gamma):
    return sum(p * (r + gamma * values.get(ahead, 0)) for p, ahead, r in ways)


def sweep(
    world, theta=0.0, sweeps=100_000, in_place=False, over_actions=max, over_outcomes=expectation, **more
):
    """Values by cell, after sweeps until Δ < θ. Keywords: `P`, `values` to start from, and `backward`."""
    P, gamma = more.get("P") or model(world), world.rules.gamma
    values = dict(more.get("values") or dict.fromkeys(P, 0.0))
    for _ in range(sweeps):
        old = dict(values)
        for cell in reversed(P) if more.get("backward") else P:
            read = values if in_place else old
            values[cell] = over_actions([over_outcomes(ways, read, gamma) for ways in P[cell]])
        if max(abs(values[cell] - old[cell]) for cell in P) < theta:
            break
    return values


def policy_iteration(world, theta, warm=True, in_place=True):
    """The book's, whose evaluations go on from the last values, or one that starts each from zeros."""
    P, gamma = model(world), world.rules.gamma
    policy, values = dict.fromkeys(P, 0), None
    for _ in range(50):
        followed = {cell: [P[cell][policy[cell]]] for cell in P}
        values = sweep(world, theta, in_place=in_place, P=followed, values=values if warm else None)
        greedy = {cell: int(np.argmax([expectation(ways, values, gamma) for ways in P[cell]])) for cell in P}
        if greedy == policy:
            break
        policy = greedy
    return values


def grid(world, values):
    """[row, column], with 0 on walls."""
    return np.array([values.get(cell, 0.0) for cell in np.ndindex(world.shape)]).reshape(world.shape)


def q_grid(world, values):
    """[row, column, action], one step ahead of the values."""
    q = np.zeros((*world.shape, len(world.actions)))
    for cell, actions in model(world).items():
        q[cell] = [expectation(ways, values, world.rules.gamma) for ways in actions]
    return q


def lopsided_lake(seed):
    """A random lake whose prize, pits and steps each pay anything from 10⁻⁴ to 10⁴."""
    random = np.random.default_rng(seed)
    cells = random.choice(list("......H#"), (random.integers(2, 5), random.integers(3, 5)))
    cells[0, :3], cells[1, :2] = list("G.."), list(".S")
    prize, pit, step = (float(f"{size:.2g}") for size in 10 ** random.uniform(-4, 4, 3))
    return World.from_map(
        cells,
        {"G": {"reward": prize}, "H": {"reward": -pit}},
        gamma=random.choice([0.5, 0.9, 0.95, 0.99]),
        success=random.choice([1, 0.8, 1 / 3]),
        step_reward=random.choice([0, -step]),
        terminal_reward=random.choice(["enter", "exit"]),
    )
