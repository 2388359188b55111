"""From a World to its optimal values, against Storm's value iteration on a model that is already built.

The error is the worst cell's, relative to its own value, against policy iteration with exact evaluation.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from gridlab.exact.improvement import policy_iteration
from gridlab.exact.solver import ExactSolver
from tests.benchmarks import storm
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.workloads import GOALS, lake, maze


def solved(world):
    """From scratch, provided that no MDP of a like world is alive."""
    solver = ExactSolver(replace(world).mdp)
    _ = solver.optimum.values
    return solver


def worst_error(values, truth):
    with np.errstate(invalid="ignore"):
        return np.where(values == truth, 0, np.abs(values - truth) / (np.abs(truth) + 1e-290)).max()


def filled_maze(side, goal):
    """Storm spends most of its time on the maze's walled-in cells, so this one has none."""
    world = maze(side, goal)
    regions, _ = ndimage.label(~world.where("wall"))
    wall = [tile.kind for tile in world.tiles].index("wall")
    return replace(world, cells=np.where(regions == regions[world.where("goal")], world.cells, wall))


def goals(side):
    """Storm takes minutes on large worlds, so those get fewer places."""
    return GOALS if side < 300 else ["middle", "bottom right"] if side < 1000 else ["bottom right"]


def measure(sizes):
    solved(lake(30))
    for side in sizes:
        for make in (lake, maze, filled_maze):
            for goal in goals(side):
                yield compare(f"{make.__name__.replace('_', ' ')} {side}², goal {goal}", make(side, goal))


def compare(what, world):
    side = world.shape[0]
    ours, _ = timed(lambda: solved(world) and None, repeats=5 if side < 1000 else 3)
    solver = solved(world)
    mdp, optimum = solver.mdp, solver.optimum
    arrows, policy = timed(lambda: optimum.policy(np.arange(mdp.states)))
    truth = policy_iteration(mdp, policy.argmax(axis=1), lambda share: None)[0].values
    theirs, result = timed(storm.value_iteration(mdp), repeats=3 if side < 300 else 1)
    errors = (
        worst_error(optimum.values, truth),
        worst_error(np.array(result.get_values()[:-1]), abs(truth[mdp.live])),
    )
    note = f"whole policy +{arrows * 1e3:.0f} ms; error {errors[0]:.0e}, Storm's {errors[1]:.0e}"
    return Row(what, ours, theirs, 10 if side >= 300 else 5, note)
