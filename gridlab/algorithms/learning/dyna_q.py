"""Dyna-Q, and with a bonus for what has long gone untried, Dyna-Q+ (Sutton & Barto, 8.2 and 8.3)."""

import math

import numpy as np

from gridlab.algorithms.explanation import Term, Working
from gridlab.algorithms.learning.control import ACTING_LINE
from gridlab.algorithms.learning.dyna_model import DynaModel, imagine, learn_model, trust
from gridlab.algorithms.learning.environment import (
    ENDED,
    UNDER_WAY,
    Env,
    inspected,
    note_update,
    observe,
    running,
    step,
)
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.q_learning import QLearning
from gridlab.algorithms.learning.step_sizes import StepSize, automatic, step_size
from gridlab.algorithms.protocol import LatestUpdates, Pseudocode, Record, RunConfig
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import kernel, unsigned
from gridlab.mdp import MDP, States
from gridlab.numerals import counted, number


@kernel
def dyna_q(
    env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon, model: DynaModel, kappa: float, plans: States
) -> None:
    """One backup for each turn of the loop: a real step's, and then one for each of the n `plans`."""
    agent, n = env.agent[0], len(plans)
    while agent["steps"] * (n + 1) - agent["unplanned"] < env.last_backup and (
        agent["unplanned"] or running(env)
    ):
        if agent["unplanned"] == 0:
            s = observe(env)
            a = epsilon_greedy(env, Q[s], epsilon)
            r, s_next = step(env, a)
            learn_model(env, model, s, a)
            state, successor, bonus, share = agent["left"], agent["state"], 0.0, 1.0
            agent["unplanned"] = n
        else:
            state, a, r, successor = imagine(env, model, kappa > 0)
            s, s_next = env.observation[unsigned(state)], env.observation[unsigned(successor)]
            bonus = kappa * math.sqrt(agent["steps"] - model.last_tried[s, a]) if kappa else 0.0
            share = trust(model, s, a) if automatic(alpha) else 1.0
            plans[n - agent["unplanned"]] = state
            agent["unplanned"] -= 1

        ahead = largest(Q[unsigned(s_next)])
        delta = r + bonus + env.gamma * ahead - Q[s, a]
        rate = share * step_size(env, alpha, s, a)
        note = note_update(env, s, Q[s, a], ahead, delta, rate)  # for the inspector
        if inspected(env):
            note["state"], note["action"], note["successor"] = state, a, successor
            note["reward"], note["bonus"], note["plan"] = r, bonus, n - agent["unplanned"]
        add(Q, s, a, rate * delta)  # Q(s, a) += α δ


def _same_choices(before: MDP, after: MDP) -> bool:
    """Whether the agent sees the same states, and has the same actions in each."""
    return np.array_equal(before.observation, after.observation) and np.array_equal(
        before.allowed(), after.allowed()
    )


class DynaQ(QLearning):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        mdp, earlier = self.mdp, config.earlier
        self.kappa = float(self.options["kappa"])
        self.plans = np.zeros(self.options["planning_steps"], np.int64)
        if isinstance(earlier, DynaQ) and _same_choices(earlier.mdp, mdp):
            self.model: DynaModel = earlier.model.carried_to(mdp, int(earlier.agent["steps"]))
        else:
            self.model = DynaModel.of(mdp, self.Q[np.arange(mdp.observations)] == -np.inf)
        if self.kappa:
            self.equation = "Q(s, a) ← Q(s, a) + α [r + κ √τ + γ max Q(s′, ·) − Q(s, a)]"

    def learn(self, env: Env) -> None:
        dyna_q(env, self.Q, self.alpha, self.exploration, self.model, self.kappa, self.plans)

    @property
    def backups_per_step(self) -> int:
        return len(self.plans) + 1

    @property
    def clock(self) -> dict[str, float]:
        return {"backup": self.position, **super().clock}

    @property
    def counts(self) -> dict[str, int]:
        return {**super().counts, "backups": self.position}

    def drawback(self) -> str:
        return "Its values include the bonuses κ √τ, which draw it from the best route." if self.kappa else ""

    @property
    def _planned(self) -> int:
        """The planning updates since the last real step."""
        return len(self.plans) - int(self.agent["unplanned"]) if self.agent["steps"] else 0

    @property
    def latest_updates(self) -> LatestUpdates | None:
        if not (states := self.plans[: self._planned].tolist()):
            return None
        return LatestUpdates("planned", states, [int(self.env.notes[self.page(states[-1])]["successor"])])

    @property
    def updated(self) -> int | None:
        if self._planned:
            return int(self.plans[self._planned - 1])
        return int(self.agent["left"]) if self.agent["steps"] else None

    def describe(self) -> str:
        planning = f" · planned {self._planned:,} of {len(self.plans):,}" if self.agent["unplanned"] else ""
        return super().describe() + planning

    def explain_error(self, note: Record, here: str) -> Working:
        if note["plan"]:  # the noted outcome is that of the last real step
            note = note.copy()
            note["outcome"] = ENDED if self.mdp.terminal[note["successor"]] else UNDER_WAY
        error = super().explain_error(note, here)
        if not note["bonus"]:
            return error
        waited = round((note["bonus"] / self.kappa) ** 2)
        bonus = Term("bonus κ √τ", f"{number(self.kappa)} × √{waited}", float(note["bonus"]))
        return error._replace(terms=(error.terms[0], bonus, *error.terms[1:]))

    def explain_choice(self, note: Record, action: str) -> str:
        if not note["plan"]:
            return super().explain_choice(note, action)
        return (
            f"Planning update {note['plan']:,} of {len(self.plans):,}: {action} is replayed from the model."
        )

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            ACTING_LINE,
            "Model(s, a) ← r, s′",
            QLearning.equation,
            f"repeat {counted(len(self.plans), 'time')}:",
            f"  s, a ← any visited state, and any action {'' if self.kappa else 'tried '}there",
            "  r, s′ ← Model(s, a)",
            f"  {self.equation}",
        ]
        remarks = self.remarks()
        if self.kappa:
            remarks.append("τ is the steps since a was tried in s; an untried action stays put and pays 0")
        if self.model.slippery.any():
            remarks.append("Where outcomes vary, the model counts them, and draws one by its count")
            if self.options["alpha"] is None:
                remarks.append("There, planning takes a smaller α for an action that has had few tries")
        code = self.stepwise(
            f"{self.first_line('Q')}, and an empty model"
            if self.config.earlier is None
            else "Q and the model ← the earlier ones",
            body,
            remarks,
        )
        return code._replace(current=5) if code.current and not self._planned else code
