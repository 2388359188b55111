"""A planner's own rule for when its values have settled. It needs nothing but the values."""

from typing import NamedTuple

import numpy as np

from gridlab.kernels.jit import inline
from gridlab.mdp import Floats
from gridlab.numerals import counted, number

FADED = 1e-6
"""A value that fades to 0 never settles beside its own size, so it is measured by this share of its peak."""


class StopRule(NamedTuple):
    """The book's rule, Δ < θ, or with no θ: no value changed by more than a share of its own size."""

    theta: float  # 0 for none
    share: float
    peak: Floats  # [state]: the largest size that its value has had

    @classmethod
    def of(cls, theta: float | None, gamma: float, first_values: Floats) -> "StopRule":
        """A change of δ leaves an error of up to δ / (1 − γ), and six digits are wanted."""
        share = float(np.clip(1e-6 * (1 - gamma), 1e-12, 1e-9))
        return cls(theta or 0.0, share, np.abs(first_values))

    def sizes(self, values: Floats) -> Floats:
        """[state]: what a change in its value is measured by."""
        sizes: Floats = np.maximum(np.abs(values), FADED * self.peak)
        return sizes

    def reason(self, sweeps: int) -> str:
        """The sentence for when it holds."""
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
