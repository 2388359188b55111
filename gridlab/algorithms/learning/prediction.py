"""What the learners that estimate a fixed policy's values share."""

import numpy as np

from gridlab.algorithms.explanation import Explanation, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.linear import Estimates
from gridlab.algorithms.learning.step_sizes import StepSize
from gridlab.algorithms.protocol import Record, RunConfig
from gridlab.mdp import Floats, States, frozen

ACTING_LINE = "take a by π, and see r and s′"


class Prediction(Learner):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.pi, self.V = frozen(self.first_policy()), self.first_v()
        self.alpha = StepSize.of(self.options["alpha"], self.V, self.options["alpha_decay"])

    @property
    def evaluates_only(self) -> bool:
        return True

    @property
    def tables(self) -> tuple[Estimates, ...]:
        return (self.V,)

    @property
    def values(self) -> Floats:
        return np.asarray(self.V[self.mdp.observation])

    def policy(self, states: States) -> Floats:
        return self.pi[states]

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        return {"V(s)": (self.V, 0)}

    def explain_error(self, note: Record) -> Working:
        return workings.td_error(self.mdp, note, "V(s′)", "V(s)")

    def explain_note(self, state: int, note: Record) -> Explanation:
        now, remark = self.V[self.mdp.observation[state]], self.step_size_remark(state, 0)
        value = workings.update("Value", remark, "V(s)", self.step_words, note, now)
        return Explanation(
            self.equation,
            (self.explain_error(note), value),
            workings.conclusion(note, "V"),
            value.value,
            workings.last_line(note, "V(s)"),
            workings.sampling(self.mdp, note["action"], self.pi[note["state"]]),
        )

    def remarks(self, rest: str = "V(s′)") -> list[str]:
        """The pseudocode's remarks. The estimate called `rest` stands for what a cut leaves out."""
        return [*self.step_size_lines("α", "alpha", self.alpha.rule), *self.cut_lines(rest)]
