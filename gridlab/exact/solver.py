"""The truth that every algorithm is measured against: the optimum, and any policy's exact values."""

from functools import cached_property

from gridlab.exact.chain import Chain
from gridlab.exact.episodes import Outcomes, outcomes, start_value
from gridlab.exact.graph import FAR, Progress
from gridlab.exact.optimum import HeadStart, Optimum
from gridlab.exact.relaxation import relax_policy
from gridlab.mdp import MDP, Bools, Floats

__all__ = ["ExactSolver", "Optimum", "Outcomes"]

_HUGE = 50_000  # states, above which backups may beat elimination, in time and in memory


class _Relay:
    """Passes progress on, without the cycle of references that would keep a large solver in memory."""

    def __init__(self, listener: Progress | None) -> None:
        self.listener = listener

    def __call__(self, share: float) -> None:
        if self.listener is not None:
            self.listener(float(share))


class ExactSolver:
    """A policy is [state, action]. Its rows for states that are not live are ignored."""

    def __init__(
        self, mdp: MDP, earlier: "ExactSolver | None" = None, progress: Progress | None = None
    ) -> None:
        """`earlier` is the solver of the world before an edit."""
        self.mdp, self._report = mdp, _Relay(progress)
        self._head: HeadStart = earlier._head if earlier and earlier.mdp.shape == mdp.shape else HeadStart()

    @property
    def progress(self) -> Progress | None:
        """Called between slices of long work. It may raise to cancel, and the solver stays usable."""
        return self._report.listener

    @progress.setter
    def progress(self, listener: Progress | None) -> None:
        self._report.listener = listener

    @cached_property
    def optimum(self) -> Optimum:
        optimum = Optimum(self.mdp, self._report, self._head)
        self._head = optimum.head
        return optimum

    def values_of(self, policy: Floats) -> Floats:
        if self.mdp.states > _HUGE and (quick := relax_policy(self.mdp, policy, self._report)):
            return quick.values
        return self._chain(policy, self.mdp.gamma).values

    def start_value(self, values: Floats) -> float:
        return start_value(self.mdp, values)

    def outcomes(self, policy: Floats) -> Outcomes:
        """From the start, within the time limit."""
        return outcomes(self._chain(policy))

    def reachable(self, policy: Floats) -> Bools:
        """[state]: whether an episode can come there, given time."""
        return self._chain(policy).steps_from_start < FAR

    def occupancy(self, policy: Floats, gamma: float) -> Floats:
        """[state]: the expected discounted visits from the start; 0 where it is not live."""
        return self._chain(policy, gamma).occupancy()

    def _chain(self, policy: Floats, gamma: float = 1) -> Chain:
        return Chain(self.mdp, policy, gamma, self._report)
