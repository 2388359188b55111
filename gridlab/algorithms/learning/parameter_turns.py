"""What the two kinds of finite differences share: the parameters' turns, and the explanation of a slope."""

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.actor import Actor, PolicyLearner, note_ascent
from gridlab.algorithms.learning.environment import Env, page
from gridlab.algorithms.learning.linear import active, feature, weights
from gridlab.algorithms.learning.policies import confine
from gridlab.algorithms.learning.specs import PERTURBATIONS
from gridlab.algorithms.learning.step_sizes import actor_step_size
from gridlab.algorithms.protocol import Record, RunConfig
from gridlab.kernels.jit import inline
from gridlab.mdp import ACTING, States, frozen
from gridlab.numerals import number


@inline
def whose_turn(turns: States, count: int) -> tuple[int, int, int]:
    """The row and column of the parameter that takes this turn, and a state that uses it."""
    turn = turns[count % len(turns)]
    return turn[0], turn[1], turn[2]


@inline
def follow_slope(
    env: Env, actor: Actor, turn: tuple[int, int, int], plain: float, nudged: float, epsilon: float
) -> None:
    """θₖ ← θₖ + α [J(θ + ε uₖ) − J(θ)] / ε."""
    row, k, state = turn
    above_rounding = abs(nudged - plain) > 1e-13 * abs(plain)
    slope = (nudged - plain) / epsilon if above_rounding else 0.0
    alpha = actor_step_size(env, actor.alpha, slope * slope, 0.0, 0.0)

    s, u = env.observation[state], actor.direction  # u is what the parameter does to that state's
    u[:] = 0.0
    for each in range(active(env.features)):
        weight, x = feature(env.features, s, each)
        u[k] += x if weight == row else 0.0
    note = env.notes[page(s)]
    note["step"], note["state"], note["parameter"] = env.agent[0]["steps"], state, k
    note["before"], note["ahead"], note["action"] = plain, nudged, 0 if len(actor.nearest) else k
    note_ascent(env, actor, s, 0.0, alpha, 1.0, slope, u)

    weights(actor.theta)[row, k] += alpha * slope
    confine(actor.nearest, weights(actor.theta)[row])


class TurnTaker(PolicyLearner):
    """A learner that nudges one parameter at a time."""

    equation = "θₖ ← θₖ + α [J(θ + ε uₖ) − J(θ)] / ε"
    chooses_by_score = False
    pace = 0.2
    measured: str
    """How J is found, such as 'the exact start value'."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        mdp, phi, rollouts = self.mdp, self.env.features, self.options["rollouts"]
        self.perturbation = float(self.options["perturbation"] or PERTURBATIONS[rollouts is not None])
        states = np.flatnonzero(mdp.model.role == ACTING)
        rows = mdp.observation[states]
        if phi is not None:
            users, listed = np.nonzero(phi.x[rows])
            states, rows = states[users], phi.weight[rows[users], listed].astype(np.int64)
        firsts, columns = np.sort(np.unique(rows, return_index=True)[1]), len(self.actor.score)
        firsts, k = np.repeat(firsts, columns), np.tile(np.arange(columns), len(firsts))
        self.turns = frozen(np.column_stack([rows[firsts], k, states[firsts]]), np.int64)
        """[turn, (row, column, a state that uses it)]."""

    @property
    def values(self) -> None:
        return None

    def drawback(self) -> str:
        episodes = 2 * (self.options["rollouts"] or 0) or 1
        if self.agent["episodes"] >= 10 * episodes * len(self.turns):
            return ""
        turn = "An episode moves" if episodes == 1 else f"{episodes:,} episodes move"
        return f"{turn} only one of the {len(self.turns):,} parameters, and each needs many turns."

    def explain_note(self, state: int, note: Record) -> Explanation:
        plain, nudged, slope = (float(note[field]) for field in ("before", "ahead", "signal"))
        name, epsilon = self.parameter_names[note["parameter"]], number(self.perturbation)
        terms = (
            Term(f"with {name} + {epsilon}", "J(θ + ε u)", nudged),
            Term("as it was", f"−{workings.factor(plain)}", -plain),
        )
        rise = Working("Rise", self.measured, "ΔJ", nudged - plain, terms)
        quotient = Working(
            "Slope", "", "ΔJ / ε", slope, (Term(name, f"{number(rise.value)} / {epsilon}", slope),)
        )
        return self.explain_ascent(state, note, [rise, quotient], {"slope": "signal", "u": ""}, None)
