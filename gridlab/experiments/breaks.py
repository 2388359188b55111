"""The values of a rule at which the best policy changes."""

from collections.abc import Callable

import numpy as np

from gridlab.errors import InputError
from gridlab.exact.solver import ExactSolver
from gridlab.experiments.variables import Span
from gridlab.mdp import ACTING, Bools
from gridlab.worlds.base import BaseWorld

MOST_BREAKS = 200
_REWARDS = ("step_reward", "bump_reward")


def find_breaks(
    world: BaseWorld,
    span: Span,
    progress: Callable[[float], None] = lambda share: None,
    samples: int = 100,
    halvings: int = 24,
) -> list[float]:
    """Each value past which no one policy stays best, from the lowest up.

    It keeps the actions that have been best all the way since the last break, and halves the stretch in
    which some state runs out of them. Values are linear in a reward, so a policy that is best at two rewards
    is best between them. For γ and `success` that is not so, and a change that is undone again between two
    of the evenly spaced `samples` is missed.
    """
    width, solver = span.high - span.low, None
    tolerance = width / samples / 2**halvings
    near = max(30 * tolerance, 1e-7 * width) if halvings > 10 else tolerance

    def best(value: float) -> Bools:
        nonlocal solver
        progress((low - span.low) / width)
        mdp = world.with_rules(**{span.rule: value}).mdp
        solver = ExactSolver(mdp, solver, lambda _: progress((low - span.low) / width))
        return solver.optimum.best(np.flatnonzero(mdp.model.role == ACTING))

    # The ends are left out: at γ = 1, say, the best policy can differ from that of every smaller γ.
    low, breaks = span.low + near, list[float]()
    common = best(low)
    stretches = 1 if span.rule in _REWARDS else samples
    for sample in np.linspace(low, span.high - near, stretches + 1)[1:].tolist():
        there = best(sample)
        while not (common & there).any(axis=1).all():
            high = sample
            while high - low > tolerance and low < (middle := (low + high) / 2) < high:
                if (shared := common & best(middle)).any(axis=1).all():
                    low, common = middle, shared
                else:
                    high = middle
            if not breaks or high - breaks[-1] > 2 * near:
                breaks.append(round((low + high) / 2, 1 - int(np.log10(near))) + 0.0)
            if len(breaks) > MOST_BREAKS:
                raise InputError(
                    f"the best policy changes more than {MOST_BREAKS} times before {span.rule} reaches "
                    f"{high:.4g}; choose a narrower range"
                )
            low = min(high + near, sample)  # past the ties of states that change together
            common = best(low)
        low, common = max(low, sample), common & there
    return breaks
