"""Starting and running a learner without a Run."""

import numpy as np

from gridlab.algorithms.learning.entries import LEARNERS
from gridlab.algorithms.protocol import Setting
from gridlab.exact.yardstick import Yardstick
from gridlab.options import defaults, parse_options
from gridlab.worlds.loading import load

ENTRIES = {entry.name: entry for entry in LEARNERS}


def start(world, name, chances=None, measured=False, first_values=None, **given):
    """`chances` is the first policy: one row for all states, or a row for each."""
    mdp = (load(world) if isinstance(world, str) else world).mdp
    entry = ENTRIES[name]
    options = defaults(entry.options) | parse_options(entry.options, given, "option")
    policy = (
        None if chances is None else np.array(np.broadcast_to(chances, (mdp.states, len(mdp.actions))), float)
    )
    return entry.start(Setting(mdp, Yardstick(mdp), options, policy, first_values, measured))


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
    return learner.setting.yardstick.start_value(learner.exact_values)


def numerical_gradient(function, at, nudge=1e-5):
    steps = nudge * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([function(at + step) - function(at - step) for step in steps], at.shape) / (2 * nudge)
