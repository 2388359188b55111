"""The optimum of worlds that the solver was not tuned to, and what follows from it."""

import numpy as np

from tests.benchmarks.harness import Row, timed
from tests.benchmarks.solve import solved
from tests.benchmarks.workloads import assorted


def measure(sizes):
    for make in assorted(30).values():
        solved(make())
    for side in sizes:
        for name, make in assorted(side).items():
            yield explore(f"{name}, {side}²", make())


def explore(what, world):
    seconds, yardstick = timed(lambda: solved(world))
    arrows, policy = timed(lambda: yardstick.optimum.policy(np.arange(yardstick.mdp.states)))
    evaluation, _ = timed(lambda: yardstick.values_of(policy))
    chances, _ = timed(lambda: yardstick.outcomes(policy))
    return Row(
        what, seconds, note=f"policy {arrows:.2f} s, its values {evaluation:.2f} s, outcomes {chances:.2f} s"
    )
