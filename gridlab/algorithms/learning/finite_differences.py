"""The policy gradient by finite differences, as in lecture 7 of David Silver's course.

After each episode the next parameter in turn is nudged, and the exact objective is worked out with and
without the nudge. The episode itself only shows what the policy earns.
"""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning.agent import UNDER_WAY, going, move, stand
from gridlab.algorithms.learning.banded import Band, make_band, solve
from gridlab.algorithms.learning.memory import AFTER, BEFORE, Memory, Record, Task, Tuning, copy_row, page
from gridlab.algorithms.learning.objectives import LONG_RUN
from gridlab.algorithms.learning.policies import act, confine, fill_chances
from gridlab.algorithms.learning.policy_learner import PolicyLearner
from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.algorithms.learning.step_sizes import age_policy_rate, decay, policy_rate
from gridlab.algorithms.learning.stopping import NEVER, default_steps
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.protocol import RunConfig
from gridlab.errors import InputError
from gridlab.kernels import inline, kernel
from gridlab.mdp import ACTING, Floats, States
from gridlab.numerals import number

START_VALUE, AVERAGE_VALUE, AVERAGE_REWARD = range(3)
MOST_STATES = 12_000
MOST_COST = 500_000_000
"""Operations for one solve: an open grid of about 110×110."""


class Chain(NamedTuple):
    """The policy's moves, by place in the band, and room to solve for its values."""

    chances: Floats  # [action]
    flow: Floats  # [place, outcome]
    rewards: Floats  # [place]
    rows: Floats
    sums: Floats  # [place, 2]


@inline
def _follow(task: Task, memory: Memory, band: Band, chain: Chain, seen: int) -> None:
    """Bring the chain up to date with an observation's parameters, or with all if `seen` is -1."""
    model = task.model
    for place in range(len(band.states)):
        state = band.states[place]
        if seen < 0 or task.observation[state] == seen:
            fill_chances(task, memory.weights[task.observation[state]], state, chain.chances)
            table, flow = model.table[state], chain.flow[place]
            chain.rewards[place] = 0.0
            for outcome in range(len(flow)):
                flow[outcome] = 0.0
            for action in range(len(chain.chances)):
                if chain.chances[action] > 0:
                    chain.rewards[place] += chain.chances[action] * model.reward[table, action]
                    for outcome in range(len(flow)):
                        flow[outcome] += chain.chances[action] * model.chance[table, action, outcome]


@kernel
def _objective(task: Task, memory: Memory, band: Band, chain: Chain, objective: int, seen: int) -> float:
    """An average is the total of the rewards or values, divided by the total of the steps."""
    _follow(task, memory, band, chain, seen)
    copy_row(chain.rewards, chain.sums[:, 0])
    for stage in range(2 if objective == AVERAGE_VALUE else 1):
        long_run = stage == 1 or objective == AVERAGE_REWARD
        gamma = LONG_RUN if long_run else min(task.model.gamma, 1 - 1e-15)
        for place in range(len(band.states)):
            chain.sums[place, 1] = 1.0
        solve(task.model, band, chain.flow, gamma, chain.rows, chain.sums)
    total = steps = 0.0
    for start in task.starts:
        total += chain.sums[band.place[start], 0]
        steps += chain.sums[band.place[start], 1]
    return total / (len(task.starts) if objective == START_VALUE else steps)


@kernel
def _finite_differences(
    task: Task,
    tuning: Tuning,
    memory: Memory,
    band: Band,
    chain: Chain,
    turns: States,
    steps: int,
    episodes: int,
) -> None:
    agent, stale = memory.agent[0], int(np.int64(-1))  # a literal would compile the objective twice
    while going(agent, steps, episodes):
        state = stand(task, memory)
        action, _ = act(
            task, memory.weights[task.observation[state]], state, memory.random, memory.score, -1, 0.0
        )
        move(task, memory, state, action)
        if agent["outcome"] != UNDER_WAY:
            turn, parameter = divmod(agent["episodes"] - 1, tuning.parameters)
            state = turns[turn % len(turns)]
            seen = task.observation[state]
            theta = memory.weights[seen]
            note, noted = memory.notes[page(seen)], memory.noted[page(seen)]
            copy_row(theta, noted[BEFORE])
            plain = _objective(task, memory, band, chain, tuning.method, stale)
            theta[parameter] += tuning.epsilon
            nudged = _objective(task, memory, band, chain, tuning.method, seen)
            rise = nudged - plain if abs(nudged - plain) > 1e-13 * abs(plain) else 0.0  # not rounding alone
            slope = rise / tuning.epsilon
            alpha = policy_rate(tuning, agent, slope * slope)
            theta[parameter] = noted[BEFORE, parameter] + alpha * slope
            confine(task, theta)
            stale = seen

            copy_row(theta, noted[AFTER])
            note["step"], note["state"], note["parameter"] = agent["steps"], state, parameter
            note["action"] = 0 if len(task.nearest) else parameter
            note["reward"], note["ahead"], note["signal"], note["alpha"] = plain, nudged, slope, alpha
            agent["revisions"] += slope != 0
            age_policy_rate(agent)
        decay(tuning, agent)


class FiniteDifferences(PolicyLearner):
    aims_at_optimum = True
    pace = 0.2
    equation = "θₖ ← θₖ + α [J(θ + ε uₖ) − J(θ)] / ε"

    def __init__(self, config: RunConfig) -> None:
        mdp = config.mdp
        self.method = list(OBJECTIVES).index(config.options["objective"])
        if len(mdp.live) > MOST_STATES:
            raise _too_large(f"it takes up to {MOST_STATES:,} states, and this world has {len(mdp.live):,}")
        self.band = band = make_band(mdp, mdp.live)
        self.cost = len(band.states) * ((band.width + 1) ** 2 + 100)
        if self.cost > MOST_COST:
            raise _too_large("this one's jumps or winds link too many distant cells")
        choosing = np.flatnonzero(mdp.model.role == ACTING)
        self.turns = np.sort(choosing[np.unique(mdp.observation[choosing], return_index=True)[1]])
        super().__init__(config)

    def _first_memory(self) -> Memory:
        return self._memory(self._first_parameters())

    def _default_counts(self) -> tuple[int, int]:
        """Five hundred turns for each parameter, if that takes no more than some seconds."""
        episodes = min(500 * len(self.turns) * self.parameters, 5e9 / self.cost)
        return int(float(f"{episodes:.2g}")), 10 * default_steps(len(self.mdp.live))

    def _drawback(self) -> str:
        parameters = len(self.turns) * self.parameters
        if self.agent["episodes"] >= 10 * parameters:
            return ""
        return f"An episode moves only one of the {parameters:,} parameters, and each needs many turns."

    @property
    def _episodes_at_once(self) -> int:
        return max(20_000_000 // self.cost, 1) if self.cost > 20_000 else NEVER

    def _learn(self, steps: int, episodes: int) -> None:
        size, (_, actions, outcomes) = len(self.band.states), self.mdp.model.chance.shape
        shapes = actions, (size, outcomes), size, (size, 2 * self.band.width + 1), (size, 2)
        chain = Chain(*map(np.empty, shapes))
        _finite_differences(self.task, self.tuning, self.state, self.band, chain, self.turns, steps, episodes)

    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation:
        plain, nudged, slope, alpha = (float(note[name]) for name in ("reward", "ahead", "signal", "alpha"))
        name, epsilon = self.parameter_names[note["parameter"]], self.tuning.epsilon
        terms = (
            Term(f"with {name} + {number(epsilon)}", "J(θ + ε u)", nudged),
            Term("as it was", f"−{factor(plain)}", -plain),
        )
        measured = f"the exact {OBJECTIVES[self.options['objective']].lower()}"
        quotient = Term(name, f"{number(nudged - plain)} / {number(epsilon)}", slope)
        reasons = [
            Working("Rise", measured, "ΔJ", nudged - plain, terms),
            Working("Slope", "", "ΔJ / ε", slope, (quotient,)),
        ]
        steps = [Term("θ + α × slope", "0", 0.0)] * self.parameters
        steps[note["parameter"]] = Term("θ + α × slope", product(alpha, slope), alpha * slope)
        return self._conclude(state, note, noted, reasons, steps, None)

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        lines = (
            "θ ← the first policy",
            "for each episode:",
            "    follow π until the episode ends, to see what it earns",
            "    k ← the next parameter in turn",
            "    work out the objective J exactly, with θₖ and with θₖ + ε",
            f"    {self.equation}",
        )
        return lines, self._line(during=2, after=5)


def _too_large(why: str) -> InputError:
    return InputError(
        f"finite-differences solves the whole world for each parameter: {why}; try actor-critic"
    )
