"""What the learners that estimate a fixed policy's values share."""

from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.step_sizes import StepSize
from gridlab.algorithms.protocol import RunConfig
from gridlab.mdp import Floats, States, frozen


class Prediction(Learner):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.pi, self.V = frozen(self.first_policy()), self.first_v()
        self.alpha = StepSize.of(self.options["alpha"], (len(self.V), 1), self.options["alpha_decay"])

    @property
    def evaluates_only(self) -> bool:
        return True

    @property
    def values(self) -> Floats:
        return self.V[self.mdp.observation]

    def value(self, state: int) -> float:
        return float(self.V[self.mdp.observation[state]])

    def policy(self, states: States) -> Floats:
        return self.pi[states]
