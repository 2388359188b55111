"""A planner's own rule for when its values have settled. It needs nothing but the values."""

from typing import NamedTuple

import numpy as np

from gridlab.kernels.bellman import Lookahead, Places, action_values, backed_up
from gridlab.kernels.jit import inline
from gridlab.mdp import Floats
from gridlab.numerals import counted, number

FADED = 1e-6
"""The share of its peak by which a value is measured as it fades to 0, where its own size never settles."""


class StopRule(NamedTuple):
    """The book's rule, Δ < θ, or with no θ: no value changed by more than a share of its own size."""

    theta: float  # 0 for none
    share: float
    peak: Floats  # [state]: the largest size that its value has had

    @classmethod
    def of(cls, theta: float | None, gamma: float, first_values: Floats) -> "StopRule":
        """The rule for a run. Its share gives six digits: a change of δ leaves an error of δ / (1 − γ)."""
        share = float(np.clip(1e-6 * (1 - gamma), 1e-12, 1e-9))
        return cls(theta or 0.0, share, np.abs(first_values))

    def sizes(self, values: Floats) -> Floats:
        """[state]: what a change in its value is measured by."""
        sizes: Floats = np.maximum(np.abs(values), FADED * self.peak)
        return sizes

    def reason(self, sweeps: int) -> str:
        """The sentence that a run ends with when the rule holds."""
        what = f"Δ fell below θ = {number(self.theta)}" if self.theta else "The values settled"
        return f"{what} after {counted(sweeps, 'sweep')}."

    def __str__(self) -> str:
        if self.theta:
            return f"Δ < θ = {number(self.theta)}"
        return f"no v(s) changes by over {number(self.share, 2)} of its size"


@inline
def negligible(rule: StopRule, change: float, V: Floats, s: int) -> bool:
    if rule.theta:
        return abs(change) < rule.theta
    return bool(abs(change) <= rule.share * max(abs(V[s]), FADED * rule.peak[s]))


@inline
def is_settled(rule: StopRule, ahead: Lookahead, policy: Floats | None, V: Floats, s: int) -> bool:
    """Whether one more backup would change a state's value by little."""
    return negligible(rule, backed_up(action_values(ahead, V, s), policy, s) - V[s], V, s)


@inline
def all_settled(rule: StopRule, ahead: Lookahead, policy: Floats | None, V: Floats, states: Places) -> bool:
    for s in states:  # noqa: SIM110 (numba has no generators)
        if not is_settled(rule, ahead, policy, V, s):
            return False
    return True
