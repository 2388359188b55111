"""What the learners that adjust a policy's parameters share."""

import math

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning import policies, workings
from gridlab.algorithms.learning.agent import NO_STATES
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.memory import AFTER, BEFORE, Record
from gridlab.algorithms.protocol import RunConfig
from gridlab.mdp import Floats, States
from gridlab.numerals import number


class PolicyLearner(Learner):
    """The result of an explanation is the state's value if it keeps an estimate, and otherwise None."""

    least_rate = 0.02  # a critic has to keep up with a policy that changes

    def __init__(self, config: RunConfig) -> None:
        self.gaussian = config.options["policy_class"] == "gaussian"
        self.parameters = 2 if self.gaussian else len(config.mdp.actions)
        if self.gaussian:
            self.nearest = policies.nearest_actions(config.mdp)
            self.pace /= 2  # its score has no bound
        super().__init__(config)
        # Compile now what the views will call.
        self.policy(NO_STATES)
        policies.score_of(self.task, np.zeros(self.parameters), self.mdp.starts[0], 0)

    def _default_counts(self) -> tuple[int, int]:
        """A sampled gradient is noisier than a TD error, and needs more steps."""
        episodes, steps = super()._default_counts()
        return episodes, 3 * steps

    def _first_parameters(self) -> Floats:
        """[observation, parameter]."""
        if self.config.first_policy is None and not self.gaussian:
            return np.zeros((self.observations, self.parameters))
        allowed = self._pooled(self.mdp.allowed().astype(float))
        policy = policies.softened(self._pooled(self._first_policy()), allowed)
        if self.gaussian:
            return policies.gaussian_parameters(self.mdp, self.task, policy, self.options["seed"])
        return policies.softmax_parameters(policy)

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return ("μ", "log σ") if self.gaussian else tuple(f"θ({action})" for action in self.mdp.actions)

    def thetas(self, seen: States) -> Floats:
        """[observation, parameter]."""
        return self.weights(seen, slice(self.parameters))

    def policy(self, states: States) -> Floats:
        return policies.policy_of(self.task, self.thetas(self.mdp.observation[states]), states)

    def headings(self, states: States) -> Floats | None:
        return policies.headings_of(self.thetas(self.mdp.observation[states])) if self.gaussian else None

    def _estimate(self) -> Floats:
        return self.exact_values[self.mdp.live] if self.aims_at_optimum else self._column(self.parameters)

    def _score(self, note: Record, noted: Floats) -> tuple[Floats, Working]:
        """∇ log π of the noted action, as it was then."""
        theta, action, heading = noted[BEFORE, : self.parameters], note["action"], note["heading"]
        score = policies.score_of(self.task, theta, note["state"], action, heading)
        taken = workings.action_name(self.mdp, action)
        if self.gaussian:
            spread = policies.headings_of(theta[None])[0, 1]
            offset = number(heading - theta[0])
            sums = [f"{offset} / {number(spread)}²", f"({offset} / {number(spread)})² − 1"]
            taken = f"a heading of {math.degrees(heading) % 360:.0f}°, so {taken}"
        else:
            chances = policies.policy_of(self.task, theta[None], note["state"][None])[0]
            sums = [f"{int(other == action)} − {number(chance)}" for other, chance in enumerate(chances)]
        terms = tuple(map(Term, self.parameter_names, sums, score.tolist()))
        return score, Working("Score", f"∇ log π, for {taken}", "length", float(np.linalg.norm(score)), terms)

    def _conclude(
        self,
        state: int,
        note: Record,
        noted: Floats,
        reasons: list[Working],
        steps: list[Term],
        value: float | None,
    ) -> Explanation:
        """End an explanation with each parameter's step, and what they did to the chances."""
        before = noted[BEFORE, : self.parameters]
        after = before + [step.value for step in steps]
        moved = tuple(
            Term(name, f"{number(old)} + {step.arithmetic}", float(new))
            for name, old, step, new in zip(self.parameter_names, before, steps, after, strict=True)
        )
        old, new = policies.policy_of(self.task, np.array([before, after]), np.array([state, state]))
        chances = tuple(
            Term(
                workings.action_name(self.mdp, action),
                f"{number(old[action])} + {workings.factor(rise)}",
                chance,
            )
            for action, (rise, chance) in enumerate(zip((new - old).tolist(), new.tolist(), strict=True))
        )
        action = note["action"]
        name = f"π({self.mdp.actions[action]})"
        reasons = [
            *reasons,
            Working("Parameters", steps[0].label, "α", float(note["alpha"]), moved),
            Working("Probabilities", "before, and after", name, float(new[action]), chances),
        ]
        conclusion = workings.change(note, name, old[action], new[action])
        if (self.thetas(self.mdp.observation[[state]])[0] != noted[AFTER, : self.parameters]).any():
            conclusion += (
                f". Its trace has since made that {number(self.policy(np.array([state]))[0, action])}"
            )
        return Explanation(self.equation, tuple(reasons), conclusion, value)
