"""Marking an answer against a learner: by what was learned, since no two random runs agree."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from gridlab.coursework.checking.answer_key import AnswerKey, exact_key, greedy_policy, largest
from gridlab.coursework.checking.backups import Backup
from gridlab.coursework.checking.layout_slips import layout_slip
from gridlab.coursework.checking.learner_limits import best_with_aliases, exploring
from gridlab.coursework.checking.marks import Marks, Slip
from gridlab.coursework.checking.options import AnswerKind
from gridlab.coursework.checking.rounding import is_untouched, readings
from gridlab.exact.solver import ExactSolver
from gridlab.formats.number_tables.policies import policy_by_state
from gridlab.formats.number_tables.reading import CellTable
from gridlab.kernels.bellman import best_table
from gridlab.mdp import Floats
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
        self._epsilon = frame.algorithm.epsilon
        self.optimum = self._truth.values if self._truth.optimal else None

    def marks(self, table: CellTable, kinds: list[AnswerKind], tolerance: float | None) -> Marks:
        """`kinds` are what the table could be, the likelier first."""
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
            truths.append(self._best_exploring(self._epsilon))
        keys = [self._with_margin(truth, tolerance) for truth in truths]
        wrongs = [key.wrong(table, kind) for key in keys]
        share = f", which is {VALUE_SHARE:.0%} of the true values' range" if tolerance is None else ""
        remark = f"Learned values may be off by {number(keys[0].tolerance or 0, 3)}{share}."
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
        policy = greedy_policy(table, kind, mdp)
        earned = self._solver.values_of(policy)
        if kind == "policy" and not np.isin(policy, (0, 1))[: mdp.cells][truth.acting].all():
            # Chances may include exploring, so their likeliest actions count if those earn more.
            likeliest = greedy_policy(replace(table, numbers=policy[: mdp.cells]), "q", mdp)
            likeliest_earned = self._solver.values_of(likeliest)
            if self._solver.start_value(likeliest_earned) > self._solver.start_value(earned):
                policy, earned = likeliest, likeliest_earned
                table = replace(table, numbers=policy[: mdp.cells], named=True)
        marks = Marks(table, kind, truth, np.zeros(mdp.cells, np.bool_), by_earnings=True)
        within = f"{EARNINGS_SHARE:.0%}" if tolerance is None else number(tolerance)
        for name, goal in self._goals.items():
            size = abs(goal) if 0 < abs(goal) < np.inf else largest(truth.values[mdp.live])
            margin = EARNINGS_SHARE * size if tolerance is None else tolerance + 1e-11 * size
            rule = f"From the start, a learned policy must come within {within} of {name}, {number(goal, 6)}"
            if self._solver.start_value(earned) >= goal - margin:
                return marks._replace(remark=f"{rule}, and yours does.")
        short = self._solver.reachable(policy)[: mdp.cells] & (truth.losses(earned) > 0)
        to_blame = short & ((policy[: mdp.cells] > 0) & ~truth.best).any(axis=1)
        return marks._replace(wrong=to_blame if to_blame.any() else short, remark=f"{rule}.")

    @cached_property
    def _goals(self) -> dict[str, float]:
        """What a learned policy may be measured against, and its value from the start."""
        mdp, solver = self._mdp, self._solver
        best = solver.start_value(self._truth.values)
        goals = {"the optimum": best}
        if self._frame.spec.on_policy and self._epsilon:
            # A learner's noise makes it about as wary as twice its ε does. On the cliff with ε = 0.1, the
            # best ε-greedy policy takes the middle row, and SARSA mostly the top one, as in the book.
            epsilons = (self._epsilon, min(2 * self._epsilon, 1))
            routes = (solver.values_of(self._greedy(self._best_exploring(each).values)) for each in epsilons)
            safe = min(filter(np.isfinite, map(solver.start_value, routes)), default=best)
            if not np.isclose(safe, best, rtol=1e-9, atol=0):
                goals["the safe route of an ε-greedy learner"] = safe
        if mdp.observation.max() + 1 < mdp.states <= _MOST_CLIMBED:
            goals["the best for a learner to whom cells look alike"] = best_with_aliases(solver)
        return goals

    def _best_exploring(self, epsilon: float) -> AnswerKey:
        """The key to the best ε-greedy policy's values, in the world as it is."""
        values = exact_key(Backup(exploring(self._mdp, epsilon)), self._progress).values
        return AnswerKey(self._truth.backup, values)

    def _greedy(self, values: Floats) -> Floats:
        chosen = best_table(self._mdp, values, np.arange(self._mdp.cells))
        return policy_by_state(chosen.astype(np.float64), self._mdp)

    def _sarsa_slip(self, marks: Marks) -> Slip | None:
        """If Q-values handed in for Q-learning are, along its route, those of the best ε-greedy policy."""
        if marks.kind != "q" or self._frame.spec.name != "q-learning" or not self._epsilon:
            return None
        key = self._with_margin(self._best_exploring(self._epsilon), None)
        route = self._greedy(key.values)
        taken = (route > 0)[: self._mdp.cells] & self._solver.reachable(route)[: self._mdp.cells, None]
        errors = [each.errors(marks.table, "q")[taken].max(initial=0) for each in (key, self._truth)]
        if not errors[0] <= (key.tolerance or 0) < errors[1] / 2:
            return None
        message = (
            "These are SARSA's Q-values, which count the cost of exploring. Q-learning's target takes a max."
        )
        return Slip("sarsa-for-q-learning", message)
