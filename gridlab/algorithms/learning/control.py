"""What the learners that keep a table Q, and act ε-greedily on it, share."""

from abc import abstractmethod

import numpy as np

from gridlab.algorithms.explanation import Explanation, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import Env
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.step_sizes import StepSize
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.bellman import expected, largest
from gridlab.kernels.jit import inline
from gridlab.kernels.sampling import uniform
from gridlab.mdp import Floats, States
from gridlab.numerals import number

_ANY = -np.finfo(np.float64).max  # a barred action's -inf is still below it


@inline
def epsilon_greedy(env: Env, q: Floats, epsilon: float) -> int:
    """Any action with chance ε, and otherwise any of the best. Counting is faster than branching here."""
    exploring = env.agent[0]["exploring"] = uniform(env.random) < epsilon
    least = _ANY if exploring else largest(q)
    candidates = 0
    for action in range(len(q)):
        candidates += q[action] >= least
    left, chosen = int(uniform(env.random) * candidates), 0
    for action in range(len(q)):
        left -= q[action] >= least
        chosen += left >= 0
    return chosen


class Control(Learner):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.Q, self.epsilon = self.first_q(), self.options["epsilon"]
        self.alpha = StepSize.of(self.options["alpha"], self.Q.shape, self.options["alpha_decay"])

    @abstractmethod
    def ahead(self, next_action: str) -> str:
        """What the target looks ahead to, such as 'max Q(s′, ·)'."""

    def q(self, states: States) -> Floats:
        return self.Q[self.mdp.observation[states]]

    def policy(self, states: States) -> Floats:
        q = self.q(states)
        allowed, best = q > -np.inf, q == q.max(axis=1, keepdims=True)
        exploring, greedy = (each / each.sum(axis=1, keepdims=True) for each in (allowed, best))
        return np.asarray(self.epsilon * exploring + (1 - self.epsilon) * greedy)

    @property
    def values(self) -> Floats:
        return self._values(np.arange(self.mdp.states))

    def _values(self, states: States) -> Floats:
        q = self.q(states)
        return np.asarray(q.max(axis=1)) if self.estimates_optimum else expected(self.policy(states), q)

    def explain_note(self, state: int, note: Record) -> Explanation:
        """The result is the state's value, which follows from its Q."""
        mdp, here, action = self.mdp, np.array([state]), workings.action_name(self.mdp, note["action"])
        error = workings.td_error(mdp, note, self.ahead(mdp.actions[note["next_action"]]), "Q(s, a)")
        remark = ", ".join(filter(None, [action, workings.automatic_remark("α", self.options["alpha"])]))
        updated = workings.update(
            "Action value", remark, "Q(s, a)", "α δ", note, self.q(here)[0, note["action"]]
        )
        how = "max Q(s, ·)" if self.estimates_optimum else "Σ π(a | s) Q(s, a)"
        value = Working("Value", how, "V(s)", float(self._values(here)[0]))
        conclusion = workings.conclusion(note, f"Q for {action}")
        line = workings.last_line(note, f"Q(s, {mdp.actions[note['action']]})")
        choice = (
            f"Explored: it took {action} at random (ε = {number(self.epsilon)})."
            if note["explored"]
            else f"Did not explore: {action} had the largest Q."
        )
        return Explanation(self.equation, (error, updated, value), conclusion, value.value, line, choice)

    def control_loop(self, *choosing: str) -> Pseudocode:
        ahead = self.ahead("a′")
        body = [*choosing, f"δ ← r + γ {ahead} − Q(s, a)", "Q(s, a) ← Q(s, a) + α δ"]
        remarks = [*self.step_size_lines("α", "alpha", workings.SHRINKING), *self.cut_lines(ahead)]
        return self.stepwise(self.first_line("Q"), body, remarks)
