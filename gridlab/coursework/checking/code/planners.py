"""Judging a program as policy evaluation, value iteration or policy iteration.

The result decides. The writes say where a wrong one went wrong, and catch a slip that a large θ would hide.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gridlab.algorithms.planning.arithmetic import GREEDY, explain_backup
from gridlab.coursework.checking.answer_key import AnswerKey, exact_key, largest, state_values
from gridlab.coursework.checking.backups import Backup, row_max
from gridlab.coursework.checking.code.backups import WriteCheck
from gridlab.coursework.checking.code.finding import (
    Judgement,
    WrongWrite,
    cell_table,
    chances_of,
    policy_table,
    results,
)
from gridlab.coursework.checking.marks import Slip
from gridlab.coursework.checking.planner_slips import SlipSearch
from gridlab.coursework.checking.search import ordinary_theta, residual
from gridlab.formats.number_tables.policies import policy_by_state
from gridlab.kernels.bellman import q_table
from gridlab.mdp import Floats
from gridlab.numerals import number
from gridlab.programs.recording import Recording, Table
from gridlab.runs.run import Run

_LONGEST_HORIZON = 10_000  # steps, over which a residual adds up to an error
_EXACT = 1e-6  # of the largest value
_UNFOLLOWED = "gridlab could not follow its updates, and judged the result alone."


class PlannerJudge:
    def __init__(
        self, recording: Recording, algorithm: str, tolerance: float | None, progress: Callable[[float], None]
    ) -> None:
        self._recording, self._algorithm, self._tolerance = recording, algorithm, tolerance
        self._mdp, self._progress = recording.world.mdp, progress

    def finding(self, chosen: Table | None) -> Judgement:
        """With no table chosen, any that could be the result may show that the program is right."""
        recording, keys = self._recording, self._keys()
        tables = [chosen] if chosen and chosen.kind != "policy" else results(recording, "values", "q")
        if not tables:
            return self._of_policy_alone(keys[0])
        tables += [each for each in recording.tables if not chosen and self._rounds_to(each, tables[0])]
        pairs = [(table, key) for table in tables for key in keys]
        settled = next((pair for pair in pairs if self._is_settled(*pair)), None)
        table, key = settled or min(pairs[: len(keys)], key=lambda pair: self._residual(*pair))
        is_exact = self._error(table, key) <= _EXACT * largest(key.values)
        if not is_exact and not (settled and self._tolerance is not None):
            main = chosen if chosen and chosen.kind != "policy" else recording.tables[0]
            check = WriteCheck(
                recording, main, key.backup, self._algorithm == "policy-iteration", self._progress
            )
            if write := check.wrong_write():
                slip = self._slip(check, table, key)
                if slip or not settled:
                    return Judgement(False, "", key, table, slip, write)
            if not settled:
                return self._unsettled(check, table, key)
        if not recording.failure and (fault := self._not_greedy(table, key)):
            return fault
        remark = (
            ""
            if is_exact
            else f"One more backup would change a value by at most {number(self._residual(table, key), 2)}."
        )
        return Judgement(True, remark, key, table)

    def _keys(self) -> list[AnswerKey]:
        """The optimum, or the values of each policy that the program may have been evaluating."""
        recording, mdp = self._recording, self._mdp
        if self._algorithm != "policy-evaluation":
            return [exact_key(Backup(mdp), self._progress)]
        return [exact_key(Backup(mdp, policy), self._progress) for policy in evaluated_policies(recording)]

    def _numbers(self, table: Table) -> Floats:
        return self._recording.numbers(table)

    def _rounds_to(self, table: Table, result: Table) -> bool:
        """Whether the result is this table, rounded for show."""
        numbers, shown = self._numbers(table), self._numbers(result)
        if table.kind != result.kind or not shown.any() or np.array_equal(numbers, shown):
            return False
        with np.errstate(all="ignore"):
            return any(np.allclose(numbers.round(places), shown, 1e-12, 0) for places in range(1, 5))

    def _error(self, table: Table, key: AnswerKey) -> float:
        return float(key.errors(cell_table(self._numbers(table), self._mdp), table.kind).max())

    def _residual(self, table: Table, key: AnswerKey) -> float:
        return residual(cell_table(self._numbers(table), self._mdp), table.kind, key.backup)

    def _theta(self, key: AnswerKey) -> float:
        """The largest change at which sweeps may stop: an ordinary θ, or the program's own."""
        return max(ordinary_theta(key), self._recording.settings.get("theta", 0))

    def _is_settled(self, table: Table, key: AnswerKey) -> bool:
        error, noise = self._error(table, key), _EXACT * largest(key.values)
        if self._tolerance is not None:
            return error <= self._tolerance + 1e-7 * noise
        change, horizon = self._residual(table, key), 1 / max(1 - self._mdp.gamma, 1 / _LONGEST_HORIZON)
        theta = self._theta(key)
        at_terminals = largest(
            self._numbers(table)[: self._mdp.cells][key.terminal & (key.values[: self._mdp.cells] == 0)]
        )
        change = max(change, at_terminals / horizon)
        return error <= noise or (change <= theta and error <= 2 * change * horizon + noise)

    def _search(self, table: Table, key: AnswerKey) -> SlipSearch:
        frame = Run(self._recording.world, "value-iteration").frame()
        return SlipSearch(frame, key, cell_table(self._numbers(table), self._mdp), table.kind, self._progress)

    def _slip(self, check: WriteCheck, table: Table, key: AnswerKey) -> Slip | None:
        search, own_gamma = self._search(table, key), self._recording.settings.get("gamma", 0)
        variants = (*search.variants(gamma_decimals=4), *search.other_gammas([own_gamma]))
        return next((each.slip for each in variants if check.is_explained_by(each.backup)), None)

    def _unsettled(self, check: WriteCheck, table: Table, key: AnswerKey) -> Judgement:
        """A wrong result, though no write was seen to be wrong."""
        recording = self._recording
        if recording.failure:
            return Judgement(
                False, "The updates that it made were right." if check.updates else "", key, table
            )
        if not check.updates and not np.nan_to_num(self._numbers(table)).any():
            remark = f"It never changed a number in {table.name}."
            if self._algorithm == "policy-iteration":
                remark += " Its first policy may earn nothing, so see that it is improved."
            return Judgement(False, remark, key, table)
        slip = self._search(table, key).other_problem()
        if not check.updates:
            return Judgement(False, _UNFOLLOWED, key, table, slip)
        values = state_values(cell_table(self._numbers(table), self._mdp), key.backup)
        if slip and slip.name != "not-optimised":
            return Judgement(False, "", key, table, slip, check.unchanged_write(values))
        if slip and self._algorithm == "policy-iteration" and (fault := self._not_greedy(table, key)):
            return fault
        acting = np.flatnonzero(key.acting)
        with np.errstate(invalid="ignore"):
            changes = np.nan_to_num(abs(key.backup(values, acting) - values[acting]))
        state, opening = int(acting[changes.argmax()]), "Each update that it made is right"
        if not changes.max() > _EXACT * largest(values):
            return Judgement(
                False, f"{opening}, but see to its first values, and those of terminal states.", key, table
            )
        more = f"one more backup would change {self._mdp.place_name(state)} by {number(changes.max(), 3)}"
        if self._algorithm != "policy-iteration" and self._is_skipped(state, check):
            return Judgement(False, f"{opening}, but it leaves some out: {more}.", key, table)
        slip = Slip("too-few-sweeps", f"{opening}, but it stopped too soon: {more}.")
        return Judgement(False, "", key, table, slip)

    def _is_skipped(self, state: int, check: WriteCheck) -> bool:
        """Whether sweep after sweep passed a state by."""
        writes = self._recording.writes[np.concatenate([each.indices for each in check.updates])]
        counts = np.bincount(writes["state"], minlength=self._mdp.states)
        return bool(counts[state] == 0 and np.median(counts[counts > 0]) > 2 * sum(self._mdp.shape))

    def _not_greedy(self, table: Table, key: AnswerKey) -> Judgement | None:
        """The fault of a program none of whose policies is greedy for its values, or for the true ones."""
        recording, mdp = self._recording, self._mdp
        policies = results(recording, "policy") if key.optimal else []
        policies = [each for each in policies if each.returned or self._was_improved(each)]
        numbers = cell_table(self._numbers(table), mdp)
        values, cells = state_values(numbers, key.backup), np.arange(mdp.cells)
        q = q_table(mdp, values, cells)
        slack = 2 * self._residual(table, key) if self._is_settled(table, key) else 0
        slack += 2 * min(self._theta(key), recording.settings.get("theta", 0)) + _EXACT * largest(values)
        good = (q >= row_max(q)[:, None] - slack - (self._tolerance or 0)) | key.best
        faults = []
        for policy in policies:
            chances = chances_of(self._numbers(policy), mdp)[: mdp.cells]
            likeliest = (chances == chances.max(axis=1, keepdims=True)) & (chances > 0)
            bad = key.acting & ((likeliest & ~good).any(axis=1) | ~likeliest.any(axis=1))
            if not bad.any():
                return None
            faults.append((policy, int(bad.argmax()), likeliest[bad.argmax()]))
        if not faults:
            return None
        policy, state, taken = faults[0]
        indices = recording.writes_to(policy)
        indices = indices[recording.writes["state"][indices] == state]
        yours, best = (
            " or ".join(np.array(mdp.actions)[each]) for each in (taken, q[state] == q[state].max())
        )
        difference = (
            f"For {mdp.place_name(state)}, {policy.name} has {yours or 'no action'}, and the best is {best}."
        )
        backup = explain_backup(mdp, state, values[mdp.successors(state)], None, 0, "")
        arithmetic = replace(backup, equation=GREEDY, conclusion="", last_line=None, result=None)
        write = WrongWrite(int(indices[-1]) if len(indices) else None, state, difference, None, arithmetic)
        slip = Slip("not-greedy", "Its backups are right, but its policy is not greedy for its own values.")
        return Judgement(False, "", key, table, slip, write)

    def _was_improved(self, policy: Table) -> bool:
        updates = self._recording.writes["update"][self._recording.writes_to(policy)]
        return bool(len(updates) and updates[0] != updates[-1])

    def _of_policy_alone(self, key: AnswerKey) -> Judgement:
        policies = results(self._recording, "policy") if key.optimal else []
        if not policies:
            return Judgement(False, "No table was found in it with a number for each state.", key)
        key = replace(key, tolerance=self._tolerance)
        right = [
            each for each in policies if key.fits(policy_table(self._numbers(each), self._mdp), "policy")
        ]
        return Judgement(bool(right), _UNFOLLOWED, key, (right or policies)[0])


def evaluated_policies(recording: Recording) -> list[Floats]:
    """The policy that a program was handed. If none, the uniform one and each that it holds."""
    mdp = recording.world.mdp
    if recording.policy is not None:
        return [recording.policy]
    own = [chances_of(recording.numbers(each), mdp) for each in recording.tables if each.kind == "policy"]
    return [*(policy_by_state(chances[: mdp.cells], mdp) for chances in own), mdp.uniform_policy()]
