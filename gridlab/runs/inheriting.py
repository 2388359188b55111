"""What a run takes over from the one before an edit."""

from dataclasses import replace

import numpy as np

from gridlab.algorithms.protocol import Algorithm, Script
from gridlab.mdp import EXIT, Floats
from gridlab.runs.first_policy import completed
from gridlab.runs.report import Report
from gridlab.worlds.base import BaseWorld


def inherited_values(world: BaseWorld, earlier: Floats) -> Floats:
    """The finite values of a run on a world of the same shape, where they still mean something."""
    mdp = world.mdp
    values = np.zeros(mdp.states)
    values[: mdp.cells] = np.nan_to_num(earlier[: mdp.cells], posinf=0, neginf=0)
    values[mdp.model.role > EXIT] = 0
    return values


def inherited_policy(world: BaseWorld, earlier: Report) -> Floats:
    mdp = world.mdp
    weights = np.zeros((mdp.states, len(mdp.actions)))
    if earlier.algorithm.mdp.actions == mdp.actions:
        weights[: mdp.cells] = earlier.policy(np.arange(mdp.cells))
    return completed(weights, world)


def inherited_learner(world: BaseWorld, earlier: Algorithm) -> Algorithm | None:
    """A copy of an algorithm that has a Q of its own for this world's actions. It holds no run before it."""
    if earlier.mdp.actions != world.actions or earlier.q(earlier.mdp.live[:1]) is None:
        return None
    twin = earlier.copy()
    twin.config = replace(twin.config, earlier=None)
    return twin


def inherited_script(world: BaseWorld, earlier: Script) -> Script:
    """The hand steps of an earlier run, without those on cells that no longer act."""
    role, steps = world.mdp.model.role, earlier.hand_steps.items()
    return Script(
        hand_steps={at: step for at, step in steps if step.state is None or role[step.state] <= EXIT}
    )
