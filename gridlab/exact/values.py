"""The values of all states, and the actions that are best under them, also where they are infinite."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.kernels.bellman import TIE, best_table, q_table
from gridlab.mdp import MDP, Bools, Floats, States, frozen


class LongRun(NamedTuple):
    """What tells actions apart at γ = 1, where their totals are infinite. Both are [state]."""

    gain: Floats
    """The reward per step in the long run."""
    bias: Floats
    """The total reward in excess of that."""


class ValueFunction:
    """`values` is [state], with 0 where the state is not live. `long_run` is needed if any is infinite."""

    def __init__(self, mdp: MDP, values: Floats, long_run: LongRun | None = None) -> None:
        self.mdp, self.values, self.long_run = mdp, values, long_run

    def best(self, states: States, tolerance: float = TIE) -> Bools:
        """[state, action]: whether the action is tied for best."""
        best = best_table(self.mdp, self.values, states, tolerance)
        if self.long_run:
            part = self.mdp.model.only(states)
            endless = np.unique(part.edges(np.isinf(self.values)[part.successor])[0])
            best[endless] = self._best_in_the_long_run(self.long_run, states[endless], tolerance)
        return best

    def _best_in_the_long_run(self, long_run: LongRun, states: States, tolerance: float) -> Bools:
        """Of the actions that lead to the best gain, those with the best bias (Howard's rule).

        The gain alone would let the agent dawdle for ever on its way to the loop that pays.
        """
        model, best = self.mdp.model, self.mdp.allowed(states)
        unsigned = model.with_rewards(np.abs(model.action_reward), np.abs(model.outcome_reward))
        paid, free = unsigned.reward.clip(min=0), np.zeros_like(model.reward)
        for values, reward, size in ((long_run.gain, free, free), (long_run.bias, model.reward, paid)):
            q = np.where(best, self._look_ahead(reward, values, states), -np.inf)
            terms = self._look_ahead(size, np.abs(values), states) * best
            margin = tolerance * terms.max(axis=1, initial=0)
            best = q >= (q.max(axis=1) - margin)[:, None]
        return best

    def _look_ahead(self, reward: Floats, values: Floats, states: States) -> Floats:
        """q with other expected rewards."""
        model = self.mdp.model._replace(reward=frozen(reward))
        return q_table(replace(self.mdp, model=model), values, states)
