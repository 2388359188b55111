"""The policy gradient by finite differences, as in lecture 7 of David Silver's course.

After each episode the next parameter in turn is nudged, and the objective J is worked out exactly, from the
model, with and without the nudge. The episode itself only shows what the policy earns.
"""

from math import isnan, nan

import numpy as np

from gridlab.algorithms.learning.actor import Actor
from gridlab.algorithms.learning.environment import NEVER, Env, episode_over, follow, observe, running, step
from gridlab.algorithms.learning.linear import weights
from gridlab.algorithms.learning.parameter_turns import TurnTaker, follow_slope, whose_turn
from gridlab.algorithms.learning.policies import fill_chances
from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.algorithms.protocol import Pseudocode, RunConfig
from gridlab.errors import InputError
from gridlab.exact.banded import BandedObjective, BandOrder, exact_objective
from gridlab.kernels.jit import inline, kernel
from gridlab.mdp import Floats, States

MOST_STATES = 12_000
MOST_COST = 500_000_000
"""Operations for one solve: an open grid of about 110×110."""
_MOST_SHARED = 1 << 20
"""The episodes whose objectives are kept for other seeds."""


@kernel
def finite_differences(
    env: Env, actor: Actor, pi: Floats, J: BandedObjective, turns: States, epsilon: float, known: Floats
) -> None:
    """`pi` is the policy of the parameters, [state, action]. `known` is each episode's two J, or nan."""
    theta = weights(actor.theta)
    while running(env):
        observe(env)
        step(env, follow(env, pi))
        if episode_over(env):
            episode = env.agent[0]["episodes"] - 1
            row, k, state = turn = whose_turn(turns, episode)
            plain, nudged = (known[episode, 0], known[episode, 1]) if episode < len(known) else (nan, nan)
            if isnan(plain + nudged):
                plain, theta_k = exact_objective(J, pi), theta[row, k]
                theta[row, k] += epsilon
                nudged = exact_objective(J, _refreshed(env, actor, pi, state))
                theta[row, k] = theta_k
                if episode < len(known):
                    known[episode, 0], known[episode, 1] = plain, nudged
            follow_slope(env, actor, turn, plain, nudged, epsilon)
            _refreshed(env, actor, pi, state)


@inline
def _refreshed(env: Env, actor: Actor, pi: Floats, changed: int) -> Floats:
    """The policy, brought up to date after a change to a parameter of one state, which others may share."""
    own_rows = env.features is None and len(weights(actor.theta)) == len(pi)  # no cells look alike
    for state in range(changed, changed + 1) if own_rows else range(len(pi)):
        s = env.observation[state]
        if s == env.observation[changed] or env.features is not None:
            fill_chances(actor.nearest, actor.theta[s], pi[state])
    return pi


class FiniteDifferences(TurnTaker):
    learns_from_moves = False
    scratch = ("known",)

    def __init__(self, config: RunConfig) -> None:
        mdp = config.mdp
        if len(mdp.live) > MOST_STATES:
            raise _too_large(f"it takes up to {MOST_STATES:,} states, and this world has {len(mdp.live):,}")
        self.band = BandOrder.of(mdp)
        if self.band.cost > MOST_COST:
            raise _too_large("this one's moves link too many distant states")
        super().__init__(config)
        self.pi, self.climbs = self.whole_policy(), self.options["objective"]
        self.measured = f"the exact {OBJECTIVES[self.climbs].lower()}"
        self.known = np.empty((0, 2))

    def share_work(self, shared: dict[str, Floats]) -> None:
        """θ takes the same path for every seed, unless α decays by the lengths of its episodes."""
        if self.options["alpha_decay"] == 1:
            if "J" not in shared:
                shared["J"] = np.full((min(self.options["episodes"] or NEVER, _MOST_SHARED), 2), nan)
            self.known = shared["J"]

    def learn(self, env: Env) -> None:
        J = BandedObjective.of(self.mdp, self.band, self.climbs)
        finite_differences(env, self.actor, self.pi, J, self.turns, self.perturbation, self.known)

    @property
    def episode_cost(self) -> int:
        return self.band.cost

    def usual_counts(self) -> tuple[int | None, int]:
        """Five hundred turns for each parameter, if that takes no more than some seconds."""
        episodes = min(500 * len(self.turns), 5e9 / self.band.cost)
        return int(float(f"{episodes:.2g}")), 3 * super().usual_counts()[1]

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            "k ← the next parameter in turn",
            "work out J exactly, with θₖ and with θₖ + ε",
            self.equation,
        ]
        exact = f"J is {self.measured}, from the model; the episodes only show what π earns"
        return self.episodewise("θ ← the first policy", body, [exact, *self.actor_lines(), *self.cut_lines()])


def _too_large(why: str) -> InputError:
    return InputError(
        f"finite-differences solves the whole world for each parameter: {why}; try actor-critic"
    )
