"""What the n-step learners share: the last n steps, and which of them are due for an update."""

from typing import Self

from gridlab.algorithms.learning.environment import NEVER, UNDER_WAY, WALKING_ON, Env
from gridlab.algorithms.learning.episodes import EpisodeBuffer, add_up_returns, step_at
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.protocol import LatestUpdates, Pseudocode, RunConfig
from gridlab.kernels.jit import inline


@inline
def due(env: Env, recent: EpisodeBuffer, rest: float) -> range:
    """The step τ whose n rewards are now known, or at an episode's end all that wait. Each gets its return G.

    `rest` is the estimate that stands for what follows.
    """
    agent = env.agent[0]
    tau = agent["walked"] - recent.n
    end = tau + 1 if agent["outcome"] == UNDER_WAY or agent["outcome"] == WALKING_ON else agent["walked"]
    if end > 0:
        add_up_returns(env, recent, max(tau, 0), rest)
    return range(max(tau, 0), end)


class NStepLearner(Learner):
    error_symbol = "(G − before)"

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.recent = EpisodeBuffer.of(self.options["n_steps"], self.mdp.observations)

    @property
    def latest_updates(self) -> LatestUpdates | None:
        T, last = int(self.agent["walked"]), int(self.agent["state"])
        states = [int(step_at(self.recent, t)["state"]) for t in range(max(T - self.recent.n, 0), T)]
        if self.agent["outcome"] not in (UNDER_WAY, WALKING_ON):
            return LatestUpdates("just updated", states[::-1], [last]) if T else None
        return LatestUpdates("just updated", states[:1], [*states[1:], last]) if self.recent.n <= T else None

    @property
    def updated(self) -> int | None:
        return latest.updated[-1] if (latest := self.latest_updates) else super().updated

    def after_next_update(self) -> Self:
        twin = self.copy()
        for _ in range(self.recent.n):
            twin.advance(int(twin.agent["steps"]) + 1, NEVER)
            if twin.latest_updates:
                break
        return twin

    def n_step_loop(self, table: str, choosing: list[str], ahead: str, remarks: list[str]) -> Pseudocode:
        body = [
            *choosing,
            f"for the step τ that lies n = {self.recent.n} back, and at the end for all that wait:",
            f"  G ← its n discounted rewards + γⁿ {ahead}",
            f"  {self.equation}",
        ]
        code = self.stepwise(self.first_line(table), body, remarks)
        return code._replace(current=2 + len(choosing)) if code.current and not self.latest_updates else code
