"""The exact consequences of following a policy. Nothing here knows the optimum."""

from gridlab.exact.chain import Chain
from gridlab.exact.episodes import Outcomes, goal_chances, outcomes
from gridlab.exact.graph import FAR, Progress
from gridlab.exact.relaxation import Relaxed, relax_policy
from gridlab.exact.values import ValueFunction
from gridlab.mdp import MDP, Bools, Floats

_HUGE = 50_000  # states, above which backups may beat elimination, in time and in memory


class _Relay:
    """Passes progress on, without the cycle of references that would keep a large solver in memory."""

    def __init__(self, listener: Progress | None) -> None:
        self.listener = listener

    def __call__(self, share: float) -> None:
        if self.listener is not None:
            self.listener(float(share))


class PolicyEvaluator:
    """A policy is [state, action]. Its rows for states that are not live are ignored."""

    def __init__(self, mdp: MDP, progress: Progress | None = None) -> None:
        self.mdp, self.report = mdp, _Relay(progress)

    @property
    def progress(self) -> Progress | None:
        """Called between slices of long work. It may raise to cancel, and the evaluator stays usable."""
        return self.report.listener

    @progress.setter
    def progress(self, listener: Progress | None) -> None:
        self.report.listener = listener

    def evaluate(self, policy: Floats) -> ValueFunction:
        if (quick := self._by_backups(policy)) and not len(quick.trapped):
            return ValueFunction(self.mdp, quick.values)
        return self.chain(policy, self.mdp.gamma).value_function()

    def values_of(self, policy: Floats) -> Floats:
        return (self._by_backups(policy) or self.chain(policy, self.mdp.gamma)).values

    def _by_backups(self, policy: Floats) -> Relaxed | None:
        return relax_policy(self.mdp, policy, self.report) if self.mdp.states > _HUGE else None

    def start_value(self, values: Floats) -> float:
        return self.mdp.start_value(values)

    def outcomes(self, policy: Floats) -> Outcomes:
        """From the start, within the time limit."""
        return outcomes(self.chain(policy))

    def goal_chances(self, policy: Floats) -> dict[float, float]:
        """The chance of a goal in `outcomes`, split by what goals pay; empty if they all pay the same."""
        return goal_chances(self.chain(policy))

    def reachable(self, policy: Floats) -> Bools:
        """[state]: whether an episode can come there, given time."""
        return self.chain(policy).steps_from_start < FAR

    def occupancy(self, policy: Floats, gamma: float) -> Floats:
        """[state]: the expected discounted visits from the start; 0 where it is not live."""
        return self.chain(policy, gamma).occupancy()

    def chain(self, policy: Floats, gamma: float = 1) -> Chain:
        return Chain(self.mdp, policy, gamma, self.report)
