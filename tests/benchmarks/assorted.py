"""The optimum of worlds that the solver was not tuned to, and what follows from it."""

import numpy as np

from tests.benchmarks.harness import Row, timed
from tests.benchmarks.solve import solved
from tests.benchmarks.workloads import assorted


def measure(sizes):
    for make in assorted(30).values():
        solved(make())
    for side in sorted({min(sizes), max(sizes)}):
        for name, make in assorted(side).items():
            yield explore(f"{name}, {side}²", make(), side == min(sizes))


def explore(what, world, fully):
    seconds, solver = timed(lambda: solved(world))
    if not fully:
        return Row(what, seconds)
    arrows, policy = timed(lambda: solver.optimum.policy(np.arange(solver.mdp.states)))
    evaluation, _ = timed(lambda: solver.values_of(policy))
    chances, _ = timed(lambda: solver.outcomes(policy))
    parts = {"policy": arrows, "its values": evaluation, "outcomes": chances}
    return Row(what, seconds, note=", ".join(f"{name} {took * 1e3:.0f} ms" for name, took in parts.items()))
