"""Marking an answer against a learner: by what was learned, since no two random runs agree."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from gridlab.coursework.checking.answer_key import (
    AnswerKey,
    exact_key,
    greedy_policy,
    is_untouched,
    largest,
    readings,
)
from gridlab.coursework.checking.backups import Backup
from gridlab.coursework.checking.layout_slips import layout_slip
from gridlab.coursework.checking.options import AnswerKind
from gridlab.coursework.checking.verdict import Marks, Slip
from gridlab.exact.solver import ExactSolver
from gridlab.formats.number_tables.policies import policy_by_state
from gridlab.formats.number_tables.reading import CellTable
from gridlab.kernels.bellman import best_table, q_table
from gridlab.mdp import MDP, Floats, make_model
from gridlab.numerals import number
from gridlab.runs.frame import Frame

VALUE_SHARE = 0.05
"""Of the true values' range: how far a learned value may be off."""
EARNINGS_SHARE = 0.02
"""Of the optimum from the start: how much a learned policy may lose."""

_MOST_CLIMBED = 256  # states


class LearnerCheck:
    """Marks tables against what a learner should come to. Its own run is never looked at."""

    def __init__(self, frame: Frame, progress: Callable[[float], None]) -> None:
        self._frame, self._progress, self._mdp = frame, progress, frame.mdp
        self._solver = ExactSolver(frame.mdp, progress=lambda _: progress(0))
        policy = frame.whole_policy() if frame.algorithm.evaluates_only else None
        self._truth = exact_key(Backup(frame.mdp, policy), progress)
        self._epsilon = float(frame.algorithm.config.options.get("epsilon") or 0)

    def marks(self, table: CellTable, kinds: list[AnswerKind], tolerance: float | None) -> Marks:
        """`kinds` are what the table could be, the likelier first."""
        marks = self._with_slip(table, kinds, tolerance)
        return marks._replace(optimum=self._truth.values) if self._truth.optimal else marks

    def _with_slip(self, table: CellTable, kinds: list[AnswerKind], tolerance: float | None) -> Marks:
        if kinds == ["q", "policy"] and self._truth.optimal:  # chances are their own greedy policy's Q-values
            kinds = ["policy"]
        marked = [self._marked(table, kind, tolerance) for kind in kinds]
        if right := next((marks for marks in marked if marks.right), None):
            return right
        marks = marked[-1]
        if is_untouched(table, self._mdp) and marks.kind != "policy":
            return marks._replace(remark="Every number is still 0, so nothing was learned.")
        route = self._solver.reachable(self._greedy(self._truth.values))[: self._mdp.cells]
        if marks.kind != "values" and self._truth.is_guessable(route):
            return marks  # some slip would fit by luck

        def is_right(mended: CellTable) -> bool:
            self._progress(0)
            return self._marked(mended, marks.kind, tolerance).right

        return marks._replace(
            slip=self._sarsa_slip(marks) or layout_slip(table, marks.kind, self._mdp, is_right)
        )

    def _marked(self, table: CellTable, kind: AnswerKind, tolerance: float | None) -> Marks:
        truth, acting = self._truth, self._truth.acting
        rounded = table if kind == "policy" else readings(table, self._mdp)[-1]
        key = truth if tolerance is None else replace(truth, tolerance=tolerance)
        exact = Marks(rounded, kind, key, key.wrong(rounded, kind))
        if exact.right or (kind == "policy" and not truth.optimal):
            return exact
        if kind == "values" or not truth.optimal:
            marks = self._by_values(table, kind, tolerance)
        else:
            marks = self._by_earnings(table, kind, tolerance)
        # A table as it was before learning can come near by luck: beside a pit, or where any walk will do.
        numbers = table.numbers[acting]
        is_flat = kind == "q" and (numbers == np.fmax.reduce(numbers, axis=None))[~np.isnan(numbers)].all()
        is_unlearned = kind != "policy" and (is_flat or is_untouched(table, self._mdp))
        return exact if is_unlearned and marks.right else marks

    def _by_values(self, table: CellTable, kind: AnswerKind, tolerance: float | None) -> Marks:
        truths = [self._truth]
        if self._frame.spec.on_policy and self._truth.optimal:
            truths.append(replace(self._truth, values=self._exploring_values(self._epsilon), source=None))
        keys = [self._with_margin(truth, tolerance) for truth in truths]
        wrongs = [key.wrong(table, kind) for key in keys]
        rule = "Learned values may be off by"
        share = f", which is {VALUE_SHARE:.0%} of the true values' range" if tolerance is None else ""
        remark = f"{rule} {number(keys[0].tolerance or 0, 3)}{share}."
        if wrongs[0].any() and not wrongs[-1].any():
            remark = f"They are those of the best ε-greedy policy, with ε = {number(self._epsilon)}."
            return Marks(table, kind, keys[0], wrongs[-1], remark=remark)
        return Marks(table, kind, keys[0], wrongs[0], remark=remark)

    def _with_margin(self, truth: AnswerKey, tolerance: float | None) -> AnswerKey:
        """Cells that no episode visits can't be learned, and a pit that is never entered sets no scale."""
        mdp, followed = self._mdp, truth.backup.policy
        anywhere = policy_by_state(np.zeros((mdp.cells, len(mdp.actions))), mdp)
        visited = self._solver.reachable(anywhere if followed is None else followed)
        if tolerance is None:
            met = self._solver.reachable(self._greedy(truth.values)) if followed is None else visited.copy()
            met[: mdp.cells] |= truth.acting & visited[: mdp.cells]
            values = truth.values[met & np.isfinite(truth.values)]
            spread = largest(values - values.min(initial=np.inf))
            tolerance = VALUE_SHARE * (spread if spread > 1e-9 * largest(values) else largest(values))
        return replace(truth, tolerance=tolerance, unjudged=~visited[: mdp.cells] | truth.terminal)

    def _by_earnings(self, table: CellTable, kind: AnswerKind, tolerance: float | None) -> Marks:
        mdp, truth = self._mdp, self._truth
        policies = [greedy_policy(table, kind, mdp)]
        if kind == "policy" and not np.isin(policies[0], (0, 1))[: mdp.cells][truth.acting].all():
            policies.append(greedy_policy(replace(table, numbers=policies[0][: mdp.cells]), "q", mdp))
        earnings = [self._solver.values_of(policy) for policy in policies]
        chosen = int(np.argmax([*map(self._solver.start_value, earnings)]))
        policy, earned = policies[chosen], earnings[chosen]
        if chosen:
            table = replace(table, numbers=policy[: mdp.cells], named=True)
        marks = Marks(table, kind, truth, np.zeros(mdp.cells, np.bool_), by_earnings=True)
        for name, goal in self._goals.items():
            share = EARNINGS_SHARE * (
                (abs(goal) if np.isfinite(goal) else 0) or largest(truth.values[mdp.live])
            )
            margin = share if tolerance is None else tolerance + 1e-9 * share
            within = f"{EARNINGS_SHARE:.0%}" if tolerance is None else number(tolerance)
            if self._solver.start_value(earned) >= goal - margin:
                return marks._replace(remark=f"From the start, that comes within {within} of {name}.")
        short = self._solver.reachable(policy)[: mdp.cells] & (truth.losses(earned) > 0)
        to_blame = short & ((policy[: mdp.cells] > 0) & ~truth.best).any(axis=1)
        remark = f"From the start, a learned policy must come within {within} of {name}, {number(goal, 6)}."
        return marks._replace(wrong=to_blame if to_blame.any() else short, remark=remark)

    @cached_property
    def _goals(self) -> dict[str, float]:
        """What a learned policy may be measured against, and its value from the start."""
        mdp, solver = self._mdp, self._solver
        goals = {"the optimum": solver.start_value(self._truth.values)}
        if self._frame.spec.on_policy and self._epsilon:
            # A learner's noise makes it about as wary as twice its ε does. On the cliff with ε = 0.1, the
            # best ε-greedy policy takes the middle row, and SARSA mostly the top one, as in the book.
            epsilons = (self._epsilon, min(2 * self._epsilon, 1))
            routes = (solver.values_of(self._greedy(self._exploring_values(each))) for each in epsilons)
            if finite := [value for value in map(solver.start_value, routes) if np.isfinite(value)]:
                goals["the safe route of an ε-greedy learner"] = min(finite)
        if mdp.observation.max() + 1 < mdp.states <= _MOST_CLIMBED:
            goals["the best for a learner to whom cells look alike"] = _best_with_aliases(solver)
        return goals

    def _exploring_values(self, epsilon: float) -> Floats:
        """[state]: the values of the best ε-greedy policy."""
        return exact_key(Backup(_exploring(self._mdp, epsilon)), self._progress).values

    def _greedy(self, values: Floats) -> Floats:
        chosen = best_table(self._mdp, values, np.arange(self._mdp.cells))
        return policy_by_state(chosen.astype(np.float64), self._mdp)

    def _sarsa_slip(self, marks: Marks) -> Slip | None:
        """If Q-values handed in for Q-learning are, along its route, those of the best ε-greedy policy."""
        if marks.kind != "q" or self._frame.spec.name != "q-learning" or not self._epsilon:
            return None
        values = self._exploring_values(self._epsilon)
        key = self._with_margin(replace(self._truth, values=values, source=None), None)
        route = self._greedy(values)
        taken = (route > 0)[: self._mdp.cells] & self._solver.reachable(route)[: self._mdp.cells, None]
        errors = [each.errors(marks.table, "q")[taken].max(initial=0) for each in (key, self._truth)]
        if not errors[0] <= (key.tolerance or 0) < errors[1] / 2:
            return None
        message = (
            "These are SARSA's Q-values, which count the cost of exploring. Q-learning's target takes a max."
        )
        return Slip("sarsa-for-q-learning", message)


def _exploring(mdp: MDP, epsilon: float) -> MDP:
    """The world as an ε-greedy agent meets it: with chance ε, a random action stands in for its own."""
    model, allowed = mdp.model, np.isfinite(mdp.model.reward)
    shares = allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1)
    chance = (1 - epsilon) * model.chance + epsilon * np.einsum("ta,tao->to", shares, model.chance)[:, None]
    reward = (1 - epsilon) * model.action_reward + epsilon * (shares * model.action_reward).sum(
        1, keepdims=True
    )
    parts = (model.successor, model.table, chance, reward, model.outcome_reward, model.role)
    return replace(mdp, model=make_model(*parts, model.gamma, allowed))


def _best_with_aliases(solver: ExactSolver) -> float:
    """The best start value found for a softmax policy of what the learner sees, by its exact gradient."""
    from scipy.optimize import minimize
    from scipy.special import softmax

    mdp, seen = solver.mdp, solver.mdp.observation
    shape = int(seen.max()) + 1, len(mdp.actions)

    def loss(preferences: Floats) -> tuple[float, Floats]:
        policy = softmax(preferences.reshape(shape), axis=1)[seen]
        values, gradient = solver.values_of(policy), np.zeros(shape)
        with np.errstate(all="ignore"):
            advantages = q_table(mdp, values, np.arange(mdp.states)) - values[:, None]
            rises = solver.occupancy(policy, mdp.gamma)[:, None] * policy * advantages
        np.add.at(gradient, seen, np.where(np.isfinite(rises), rises, 0))
        return -solver.start_value(values), -gradient.ravel()

    starts = np.random.default_rng(0).normal(0, 0.5, (3, shape[0] * shape[1]))
    bounds = [(-10, 10)] * starts.shape[1]
    with np.errstate(all="ignore"):
        best = max(-float(minimize(loss, start, jac=True, bounds=bounds).fun) for start in starts)
    return best if np.isfinite(best) else solver.start_value(solver.optimum.values)
