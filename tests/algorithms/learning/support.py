"""Starting and running a learner without a Run."""

import numpy as np

from gridlab.algorithms.learning.specs import LEARNERS
from gridlab.algorithms.protocol import RunConfig
from gridlab.exact.solver import ExactSolver
from gridlab.formats.loading import load
from gridlab.options import defaults, parse_options

ENTRIES = {spec.name: spec for spec in LEARNERS}


def start(world, name, chances=None, measured=False, first_values=None, **given):
    """`chances` is the first policy: one row for all states, or a row for each."""
    mdp = (load(world) if isinstance(world, str) else world).mdp
    spec = ENTRIES[name]
    options = defaults(spec.options) | parse_options(spec.options, given, "option")
    policy = (
        None if chances is None else np.array(np.broadcast_to(chances, (mdp.states, len(mdp.actions))), float)
    )
    return spec.start(RunConfig(mdp, ExactSolver(mdp), options, policy, first_values, measured))


def go(learner, unit, target, work=10**9):
    """Advance past any stop, and return the history rows."""
    rows = []
    while learner.clock[unit] < target and not (learner.ending and learner.ending.final):
        rows.append(learner.advance(unit, target, work))
    return np.concatenate(rows)


def finish(learner):
    while learner.ending is None:
        learner.advance("step", np.inf, 10**9)
    return learner


def start_value(learner):
    return learner.config.solver.start_value(learner.exact_values)


def numerical_gradient(function, at, nudge=1e-5):
    steps = nudge * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([function(at + step) - function(at - step) for step in steps], at.shape) / (2 * nudge)
