"""Starting and running a learner."""

import numpy as np

from gridlab import Run, load
from gridlab.algorithms.learning.specs import LEARNERS
from gridlab.runs.frame import Place

SPECS = {spec.name: spec for spec in LEARNERS}
POLICY_LEARNERS = [spec.name for spec in LEARNERS if spec.has_gradient]


def start(world, name, chances=None, **options):
    """`chances` is the first policy: each action's chance, in every cell."""
    world = load(world) if isinstance(world, str) else world
    if chances is not None:
        options["policy"] = np.broadcast_to(chances, (*world.shape, len(world.actions)))
    return Run(world, name, **options)


def go(run, unit, target):
    """Advance past any stop, and return the learner."""
    run.go_to(Place(unit, target))
    return run.algorithm


def finish(run):
    run.finish()
    return run


def numerical_gradient(function, at, nudge=1e-5):
    steps = nudge * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([function(at + step) - function(at - step) for step in steps], at.shape) / (2 * nudge)
