"""What the learners that estimate Q, and act ε-greedily on it, share."""

from abc import abstractmethod

import numpy as np

from gridlab.algorithms.explanation import Explanation, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import UNDER_WAY
from gridlab.algorithms.learning.epsilon_greedy import Epsilon
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.linear import Estimates
from gridlab.algorithms.learning.step_sizes import StepSize
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.mdp import Floats, States
from gridlab.numerals import number

ACTING_LINE = "take a, chosen ε-greedily, and see r and s′"
NEXT_ACTION_LINE = "choose the next action a′ ε-greedily in s′"


def epsilon_greedy_policy(q: Floats, epsilon: float | Floats) -> Floats:
    """[..., action]: each action's chance, with ties split evenly."""
    allowed, best = q > -np.inf, q == q.max(axis=-1, keepdims=True)
    exploring, greedy = (each / each.sum(axis=-1, keepdims=True) for each in (allowed, best))
    return np.asarray(epsilon * exploring + (1 - epsilon) * greedy)


class Control(Learner):
    shown_q = "Q(s, ·)"
    """What `q` gives, as the inspector writes it."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        first, decay, least = (
            float(self.options[each]) for each in ("epsilon", "epsilon_decay", "epsilon_min")
        )
        self.Q, self.exploration = self.first_q(), Epsilon(first, decay, min(least, first))
        self.alpha = StepSize.of(self.options["alpha"], self.Q, self.options["alpha_decay"])

    @abstractmethod
    def ahead(self, next_action: str) -> str:
        """What the target looks ahead to, such as 'max Q(s′, ·)'."""

    @property
    def epsilon(self) -> float:
        return self.exploration.after(self.agent["episodes"])

    def q(self, states: States) -> Floats:
        return np.asarray(self.Q[self.mdp.observation[states]])

    def policy(self, states: States) -> Floats:
        return epsilon_greedy_policy(self.q(states), self.epsilon)

    @property
    def tables(self) -> tuple[Estimates, ...]:
        return (self.Q,)

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        return {"Q(s, a)": (self.Q, note["action"])}

    def explain_error(self, note: Record, here: str) -> Working:
        return workings.td_error(self.mdp, note, self.ahead(self.mdp.actions[note["next_action"]]), here)

    def explain_note(self, state: int, note: Record) -> Explanation:
        """The result is the state's value, which follows from its Q."""
        mdp, action = self.mdp, self.mdp.action_title(note["action"])
        ((symbol, (table, column)),) = self.learned(note).items()
        remark = ", ".join(filter(None, [action, self.step_size_remark(state, column)]))
        now = table[mdp.observation[state], column]
        updated = workings.update("Action value", remark, symbol, self.step_words, note, now)
        how = f"max {self.shown_q}" if self.estimates_optimum else "Σ π(a | s) Q(s, a)"
        value = Working("Value", how, "V(s)", float(self.values_from_q(np.array([state]))[0]))
        name = symbol.partition("(")[0]
        return Explanation(
            self.equation,
            (self.explain_error(note, symbol), updated, value),
            workings.conclusion(note, f"{name} for {action}"),
            value.value,
            workings.last_line(note, f"{name}(s, {mdp.actions[column]})"),
            self.explain_choice(note, action),
        )

    def explain_choice(self, note: Record, action: str) -> str:
        if not note["explored"]:
            return f"Did not explore: {action} had the largest Q."
        epsilon = self.exploration.after(note["episodes"] - (note["outcome"] != UNDER_WAY))
        return f"Explored: it took {action} at random (ε = {number(epsilon)})."

    def remarks(self) -> list[str]:
        """The pseudocode's remarks."""
        _, decay, least = self.exploration
        fading = f"ε is multiplied by {number(decay, 8)} after each episode, down to {number(least)}"
        lines = self.step_size_lines("α", "alpha", self.alpha.rule) + self.cut_lines(self.ahead("a′"))
        return lines if decay == 1 else [f"{fading}; it is now {number(self.epsilon)}", *lines]

    def control_loop(self, *choosing: str) -> Pseudocode:
        body = [*choosing, f"δ ← r + γ {self.ahead('a′')} − Q(s, a)", "Q(s, a) ← Q(s, a) + α δ"]
        return self.stepwise(self.first_line("Q"), body, self.remarks())
