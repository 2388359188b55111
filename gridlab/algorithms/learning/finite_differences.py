"""The policy gradient by finite differences, as in lecture 7 of David Silver's course.

After each episode the next parameter in turn is nudged, and the objective J is worked out exactly, from the
model, with and without the nudge. The episode itself only shows what the policy earns.
"""

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning.actor import Actor, PolicyLearner, ascend, note_ascent
from gridlab.algorithms.learning.environment import Env, episode_over, follow, observe, page, running, step
from gridlab.algorithms.learning.policies import fill_chances
from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.algorithms.learning.step_sizes import actor_step_size
from gridlab.algorithms.learning.workings import factor
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.errors import InputError
from gridlab.exact.banded import BandedObjective, BandOrder, exact_objective
from gridlab.kernels.jit import inline, kernel
from gridlab.mdp import ACTING, Floats, States, frozen
from gridlab.numerals import number

MOST_STATES = 12_000
MOST_COST = 500_000_000
"""Operations for one solve: an open grid of about 110×110."""


@kernel
def finite_differences(
    env: Env, actor: Actor, pi: Floats, J: BandedObjective, turns: States, epsilon: float
) -> None:
    """`pi` is the policy of the parameters, [state, action]. `turns` has a state for each observation."""
    u = actor.score  # the unit vector of the nudged parameter
    while running(env):
        observe(env)
        step(env, follow(env, pi))
        if episode_over(env):
            turn, k = divmod(env.agent[0]["episodes"] - 1, len(u))
            state = turns[turn % len(turns)]
            s = env.observation[state]
            u[:], u[k], theta_k = 0.0, 1.0, actor.theta[s, k]

            plain = exact_objective(J, pi)
            actor.theta[s, k] += epsilon
            nudged = exact_objective(J, _refreshed(env, actor, pi, s))
            actor.theta[s, k] = theta_k
            above_rounding = abs(nudged - plain) > 1e-13 * abs(plain)
            slope = (nudged - plain) / epsilon if above_rounding else 0.0

            alpha = actor_step_size(env, actor.alpha, slope**2, 0.0, 0.0)
            note = env.notes[page(s)]
            note["step"], note["state"], note["parameter"] = env.agent[0]["steps"], state, k
            note["before"], note["ahead"], note["action"] = plain, nudged, 0 if len(actor.nearest) else k
            note_ascent(env, actor, s, 0.0, alpha, 1.0, slope, u)
            ascend(actor, s, alpha * slope, u)
            _refreshed(env, actor, pi, s)


@inline
def _refreshed(env: Env, actor: Actor, pi: Floats, s: int) -> Floats:
    """The policy, brought up to date with the parameters of one observation."""
    for state in range(len(pi)):
        if env.observation[state] == s:
            fill_chances(actor.nearest, actor.theta[s], pi[state])
    return pi


class FiniteDifferences(PolicyLearner):
    equation = "θₖ ← θₖ + α [J(θ + ε uₖ) − J(θ)] / ε"
    learns_from_moves = False
    pace = 0.2

    def __init__(self, config: RunConfig) -> None:
        mdp = config.mdp
        if len(mdp.live) > MOST_STATES:
            raise _too_large(f"it takes up to {MOST_STATES:,} states, and this world has {len(mdp.live):,}")
        self.band = BandOrder.of(mdp)
        if self.band.cost > MOST_COST:
            raise _too_large("this one's jumps or winds link too many distant cells")
        super().__init__(config)
        choosing = np.flatnonzero(mdp.model.role == ACTING)
        self.turns = frozen(np.sort(choosing[np.unique(mdp.observation[choosing], return_index=True)[1]]))
        self.parameters = len(self.turns) * self.actor.theta.shape[1]
        self.pi = self.whole_policy()

    def learn(self, env: Env) -> None:
        J = BandedObjective.of(self.mdp, self.band, self.options["objective"])
        finite_differences(env, self.actor, self.pi, J, self.turns, self.options["perturbation"])

    @property
    def episode_cost(self) -> int:
        return self.band.cost

    def usual_counts(self) -> tuple[int | None, int]:
        """Five hundred turns for each parameter, if that takes no more than some seconds."""
        episodes = min(500 * self.parameters, 5e9 / self.band.cost)
        return int(float(f"{episodes:.2g}")), 3 * super().usual_counts()[1]

    def drawback(self) -> str:
        if self.agent["episodes"] >= 10 * self.parameters:
            return ""
        return f"An episode moves only one of the {self.parameters:,} parameters, and each needs many turns."

    @property
    def values(self) -> None:
        return None

    def explain_note(self, state: int, note: Record) -> Explanation:
        plain, nudged, slope = (float(note[field]) for field in ("before", "ahead", "signal"))
        name, epsilon = self.parameter_names[note["parameter"]], number(self.options["perturbation"])
        terms = (
            Term(f"with {name} + {epsilon}", "J(θ + ε u)", nudged),
            Term("as it was", f"−{factor(plain)}", -plain),
        )
        rise = Working("Rise", f"the exact {self._objective}", "ΔJ", nudged - plain, terms)
        quotient = Working(
            "Slope", "", "ΔJ / ε", slope, (Term(name, f"{number(rise.value)} / {epsilon}", slope),)
        )
        return self.explain_ascent(state, note, [rise, quotient], {"slope": "signal", "u": ""}, None)

    @property
    def _objective(self) -> str:
        return OBJECTIVES[self.options["objective"]].lower()

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            "k ← the next parameter in turn",
            "work out J exactly, with θₖ and with θₖ + ε",
            self.equation,
        ]
        exact = f"J is the {self._objective}, from the model; the episodes only show what π earns"
        return self.episodewise("θ ← the first policy", body, [exact, *self.actor_lines(), *self.cut_lines()])


def _too_large(why: str) -> InputError:
    return InputError(
        f"finite-differences solves the whole world for each parameter: {why}; try actor-critic"
    )
