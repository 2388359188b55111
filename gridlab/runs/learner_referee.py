"""The referee of learners: it records their episodes, stops them at a count, and sums up their result."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.learning.actor import LARGEST_LEAP
from gridlab.algorithms.learning.environment import CUT, LONGEST_EPISODE, NEVER, UNDER_WAY, VALUES_DIVERGED
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.protocol import BOTH, EVALUATION, AlgorithmSpec, Record
from gridlab.exact.objectives import objective_of
from gridlab.exact.solver import ExactSolver
from gridlab.exact.values import ValueFunction
from gridlab.mdp import Floats, frozen
from gridlab.numerals import counted
from gridlab.runs.gaps import gaps_of
from gridlab.runs.history import GAPS, Rows, blank_rows
from gridlab.runs.last_words import last_words
from gridlab.runs.referee import Halt, Referee, next_due, next_multiple
from gridlab.runs.report import Ending, Report

_LOST_BACKUPS = 50_000_000
"""The updates that a run with only a count of episodes may spend on episodes that don't end."""
_ROWS = 64
"""The rows of history in each doubling of the episodes."""
_TINY = 70
_TINY_MEASURES, _MEASURES = 16, 2
"""The exact measures in each doubling of the steps when finishing: with up to _TINY states, and with more."""
_SLICE_COST = 20_000_000
"""The operations of `Learner.episode_cost` that one call may take."""


class Budget(NamedTuple):
    """A run stops at each multiple of any of these counts."""

    episodes: int
    steps: int
    cuts: int

    @classmethod
    def of(cls, learner: Learner) -> "Budget":
        """The user's counts, or else the usual ones. With no count of steps, endless episodes are limited."""
        given = learner.options["episodes"], learner.options["steps"]
        episodes, steps = (count or NEVER for count in (given if any(given) else learner.usual_counts()))
        if steps < NEVER or learner.env.limit < LONGEST_EPISODE:
            return cls(episodes, steps, NEVER)
        return cls(episodes, steps, math.ceil(_LOST_BACKUPS / (learner.env.limit * learner.backups_per_step)))

    def next_stop(self, learner: Learner) -> tuple[int, int]:
        """Steps and episodes up to which there can be no stop."""
        agent, cuts = learner.agent, int(learner.agent["cuts"])
        if agent["unplanned"]:
            return int(agent["steps"]), NEVER
        begun = int(agent["steps"] - (agent["length"] if agent["outcome"] == UNDER_WAY else 0))
        soonest = begun + (next_multiple(cuts, self.cuts) - cuts) * learner.env.limit
        steps = min(next_multiple(int(agent["steps"]), self.steps), soonest)
        return steps, next_multiple(int(agent["episodes"]), self.episodes)

    def reached(self, learner: Learner) -> str:
        """When it stopped, such as 'after 500 episodes'; empty if no count is reached."""
        agent, given = learner.agent, (learner.options["episodes"], learner.options["steps"])
        steps, episodes = int(agent["steps"]), int(agent["episodes"])
        usual = "" if any(given) else ", the usual budget for this world"
        if agent["unplanned"]:
            return ""
        if steps == 0:
            return "before the first step" if 0 in given else ""
        if agent["outcome"] != UNDER_WAY and episodes % self.episodes == 0:
            return f"after {counted(episodes, 'episode')}{usual}"
        if steps % self.steps == 0:
            return f"after {counted(steps, 'step')}{usual}"
        if agent["outcome"] == CUT and int(agent["cuts"]) % self.cuts == 0:
            return f"early, after {counted(episodes, 'episode')}"
        return ""


class LearnerReferee(Referee[Learner]):
    def __init__(self, spec: AlgorithmSpec, solver: ExactSolver, measured: bool, learner: Learner) -> None:
        super().__init__(spec, solver, measured)
        self._budget = Budget.of(learner)
        self._objectives = ("objective", "greedy_objective") if spec.epsilon_greedy else ("objective",)
        self._columns = " ".join(
            ["position episodes return returns phase kind in_phase changed", *self._objectives, *GAPS]
        )
        self._greedy: tuple[Floats, float] | None = None
        self._ended: tuple[int, Ending] | None = None

    def truth(self, algorithm: Learner) -> ValueFunction:
        if algorithm.estimates_optimum or algorithm.values is None:
            return self.solver.optimum
        return self.evaluate(algorithm.whole_policy())

    # Advancing

    def advance(
        self, algorithm: Learner, unit: str, target: float, work: int, last_row: Record | None
    ) -> Rows:
        agent, count, rows = algorithm.agent, math.ceil(min(target, NEVER)), [blank_rows(0, self._columns)]
        last = min(algorithm.position + work, count if unit == self.spec.units[0] else NEVER)
        last_step, last_episode = (count if unit == each else NEVER for each in ("step", "episode"))
        if algorithm.episode_cost:
            last_episode = min(
                last_episode, int(agent["episodes"]) + _SLICE_COST // algorithm.episode_cost + 1
            )
        clock = algorithm.clock
        while algorithm.position < last and clock["step"] < last_step and clock["episode"] < last_episode:
            steps, episodes = self._budget.next_stop(algorithm)
            due = NEVER if last_row is None else next_due(int(clock["episode"]), _ROWS)
            algorithm.advance(min(steps, last_step), min(episodes, last_episode, due), last)
            halt, clock = self.halt(algorithm), algorithm.clock
            if last_row is not None and (clock["episode"] == due or halt == "paused"):
                is_due = self.measured and self._is_due(algorithm, last_row, hurrying=target == math.inf)
                rows.append(self._row(algorithm, last_row))
                if is_due:
                    self._measure(rows[-1], algorithm)
                    break
                last_row = rows[-1][0]
            if halt:
                break
        return np.concatenate(rows)

    def opening(self, algorithm: Learner) -> Rows:
        row = blank_rows(1, self._columns)
        row[["position", "episodes", "returns", "phase", "in_phase", "changed"]] = 0
        row["kind"] = EVALUATION if algorithm.evaluates_only else BOTH
        return self._measure(row, algorithm) if len(self.mdp.live) <= 20_000 else row

    def _row(self, learner: Learner, last: Record) -> Rows:
        agent, row = learner.agent, blank_rows(1, self._columns)
        episodes = agent["episodes"] - last["episodes"]
        mean = (agent["returns"] - last["returns"]) / episodes if episodes else np.nan
        phase = (0, last["in_phase"] + 1) if learner.evaluates_only else (last["phase"] + last["in_phase"], 1)
        own = learner.position, agent["episodes"], mean, agent["returns"], phase[0], last["kind"], phase[1], 0
        row[0] = (*own, *[np.nan] * (len(self._objectives) + len(GAPS)))
        return row

    def _is_due(self, learner: Learner, last: Record, hurrying: bool) -> bool:
        """Whether the row after `last` gets its exact columns, which cost as much as thousands of steps.

        Each does while the user steps or plays, except that on a large world the steps must first have cost
        about as much. When finishing, only enough do for a curve.
        """
        states, before, now = len(self.mdp.live), int(last["position"]), learner.position
        if self.halt(learner):
            return True
        if not hurrying:
            return states <= 200 or now // (100 * states) > before // (100 * states)
        if self.mdp.states <= _TINY:
            return next_due(before, _TINY_MEASURES) <= now
        return max(next_due(before, _MEASURES), 30 * states) <= now

    def _measure(self, row: Rows, learner: Learner) -> Rows:
        """The row with its exact columns filled in. Gaps are over the states that the policy can reach."""
        if not self.measured:
            return row
        policy, report = learner.whole_policy(), self._report(learner)
        objective = learner.options["objective"]
        row["objective"] = objective_of(self.solver, objective, policy, self.evaluate(policy).values)
        row[list(GAPS)] = self._gaps(learner, report.values, policy)
        if self.spec.epsilon_greedy:
            greedy = report.greedy(np.arange(self.mdp.states))
            row["greedy_objective"] = self._greedy_objective(objective, greedy)
            if learner.estimates_optimum:  # off-policy: it evaluates and improves the greedy π
                row[["evaluation_gap", "greedy_gap"]] = self._gaps(learner, report.values, greedy)[:2]
        return row

    def _greedy_objective(self, objective: str, greedy: Floats) -> float:
        """The last is kept, since the greedy policy soon stops changing."""
        if self._greedy is None or not np.array_equal(self._greedy[0], greedy):
            self._greedy = greedy, objective_of(self.solver, objective, greedy)
        return self._greedy[1]

    def _gaps(self, learner: Learner, values: Floats, policy: Floats) -> tuple[float, ...]:
        states = self.mdp.live[self.solver.reachable(policy)[self.mdp.live]]
        return tuple(gaps_of(self.mdp, states, values[None], frozen(policy), self.truth(learner).values)[0])

    # Endings

    def halt(self, algorithm: Learner) -> Halt:
        return "over" if algorithm.agent["diverged"] else "paused" if self._budget.reached(algorithm) else ""

    def status(self, algorithm: Learner) -> str:
        return {"over": "diverged", "paused": "stopped", "": "running"}[self.halt(algorithm)]

    def ending(self, algorithm: Learner) -> Ending | None:
        steps, diverged = int(algorithm.agent["steps"]), algorithm.agent["diverged"]
        if diverged:
            leap = f"one update moved the policy's parameters by more than {LARGEST_LEAP:g}"
            how = "the estimates grew without bound" if diverged == VALUES_DIVERGED else leap
            advice = "Try a smaller step size."
            if algorithm.estimates_optimum and algorithm.env.features is not None:
                advice += " With features, learning off-policy from its own estimates can diverge at any."
            return Ending("diverged", f"Diverged at step {steps:,}: {how}. {advice}")
        if not (when := self._budget.reached(algorithm)):
            return None
        if self._ended is None or self._ended[0] != steps:
            words = last_words(algorithm, self._report(algorithm), self) if steps else ""
            self._ended = steps, Ending("stopped", f"Stopped {when}. {words}".strip())
        return self._ended[1]

    def report(self, algorithm: Learner) -> Report:
        return self._report(algorithm, self.ending(algorithm))

    def _report(self, learner: Learner, ending: Ending | None = None) -> Report:
        if (values := learner.values) is not None:
            return Report(learner, values, ending)
        exact = self.evaluate(learner.whole_policy())
        return Report(learner, exact.values, ending, exact if exact.long_run else None)

    def share_done(self, algorithm: Learner) -> float:
        counts = (int(algorithm.agent[count]) for count in self._budget._fields)
        return max(count % every / every for count, every in zip(counts, self._budget, strict=True))
