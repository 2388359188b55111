"""The exact objective against the chance of one action: `objective_curve`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.algorithms.protocol import Algorithm
from gridlab.errors import InputError
from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.exact.objectives import objective_of
from gridlab.mdp import ACTING, Floats, States


@dataclass(frozen=True)
class ObjectiveCurve:
    objective: str
    """The label of the upright axis, such as 'Start value'."""
    states: States
    """The states whose policy was varied: the cell, and all that look like it."""
    chances: Floats
    """From 0 to 1."""
    values: Floats
    """[chance]. With γ = 1, those at the ends may be infinite."""
    here: tuple[float, float]
    """The learner's chance and objective."""
    top: tuple[float, float]

    @property
    def view(self) -> tuple[float, float]:
        """Upright limits that show the hill and the learner, and leave off the plunge at either end."""
        shown = np.array(
            [*self.values[(self.chances >= 0.05) & (self.chances <= 0.95)], self.here[1], self.top[1]]
        )
        shown = shown[np.isfinite(shown)]
        return (float(shown.min()), float(shown.max())) if len(shown) else (0.0, 0.0)


def objective_curve(
    learner: Algorithm,
    state: int,
    action: int,
    points: int = 101,
    progress: Callable[[float], None] | None = None,
) -> ObjectiveCurve:
    """Vary one action's chance in a cell and its aliases. The others share the rest as they do now.

    Each point solves the world, so it is not for the GUI thread. `progress` hears the share done, and may
    raise to cancel. Raises InputError where there is no choice to vary.
    """
    if "objective" not in learner.options:
        raise InputError("only a learner has an objective to plot")
    mdp, objective, policy = learner.mdp, learner.options["objective"], learner.whole_policy()
    if mdp.role_of(state) != ACTING or (allowed := mdp.allowed(np.array([state]))[0]).sum() < 2:
        raise InputError(f"the {mdp.noun} {mdp.place_name(state)} has no choice of action")
    if action not in range(len(allowed)):
        raise InputError(f"an action is a number from 0 to {len(allowed) - 1}, not {action!r:.60}")
    if not allowed[action]:
        raise InputError(
            f"the action {mdp.actions[action]} is not allowed in the {mdp.noun} {mdp.place_name(state)}"
        )
    states = np.flatnonzero(mdp.observation == mdp.observation[state])
    chosen = np.arange(len(allowed)) == action
    now, others = float(policy[state, action]), policy[state] * ~chosen
    others = others if others.any() else 1.0 * (allowed & ~chosen)
    done = 0

    def height(chance: float) -> float:
        nonlocal done
        if progress:
            progress(min(done / (points + 1), 1.0))
        done += 1
        policy[states] = chance * chosen + (1 - chance) * others / others.sum()
        return objective_of(PolicyEvaluator(mdp), objective, policy)

    here, chances = (now, height(now)), np.linspace(0, 1, points)
    values = np.array([height(chance) for chance in chances])
    peak = int(values.argmax())
    top = float(chances[peak]), float(values[peak])
    if 0 < peak < points - 1 and np.isfinite(top[1]):
        found = minimize_scalar(lambda chance: -height(chance), bounds=(chances[peak - 1], chances[peak + 1]))
        top = (float(found.x), -float(found.fun)) if -found.fun > top[1] else top
    return ObjectiveCurve(OBJECTIVES[objective], states, chances, values, here, top)
