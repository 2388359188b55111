"""Following a planner's writes, to find the first that no right backup gives.

A backup may read the table that it writes, that table as its sweep began, or any other table of values.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning.arithmetic import explain_backup
from gridlab.coursework.checking.answer_key import largest
from gridlab.coursework.checking.backups import Backup
from gridlab.coursework.checking.code.finding import SHARE, WrongWrite, chances_of, entry_name
from gridlab.coursework.clearing import without_clearing, written_at_once
from gridlab.kernels.bellman import q_table
from gridlab.mdp import EXIT, Floats, States
from gridlab.numerals import told_apart
from gridlab.programs.recording import Recording, Table

_MOST_FOLLOWED = 20_000  # updates
_CONFIRMING = 150  # updates after the first wrong one, which a slip must give too


class Update(NamedTuple):
    """Numbers that were written at once, or one that was added up over several writes."""

    table: Table
    indices: States
    """Of the writes. For a sum, of its last."""
    line: int
    sources: list[Floats]
    """Each [state, 1 or action] that it may have read, the likelier first."""
    policies: list[Floats]
    """The program's own, as they then were."""


class Mismatch(NamedTuple):
    """A write, and the backup that comes nearest to it."""

    write: int
    should: float
    values: Floats
    backup: Backup


class WriteCheck:
    def __init__(
        self,
        recording: Recording,
        main: Table,
        backup: Backup,
        improves: bool,
        progress: Callable[[float], None],
    ) -> None:
        """With `improves`, as in policy iteration, a backup may follow any policy that the program holds."""
        self._recording, self._main, self._backup, self._improves = recording, main, backup, improves
        self._writes, self._progress = recording.writes, progress

    @cached_property
    def updates(self) -> list[Update]:
        """Those of the lines that make backups, and not of those that only set a table up."""
        updates = list(islice(self._all_updates(), _MOST_FOLLOWED))
        counts = Counter[int]()
        for update in updates:
            counts[update.line] += len(update.indices) * (1 + (update.table == self._main))
        # A line that runs less than a tenth as often as the busiest one fills in first or terminal values.
        busiest = max(counts, key=counts.__getitem__, default=0)
        begun = next((place for place, each in enumerate(updates) if each.line == busiest), 0)
        later = {each.line for each in updates[begun:]}
        return [each for each in updates if each.line in later and 10 * counts[each.line] >= counts[busiest]]

    @cached_property
    def first_wrong(self) -> tuple[int, Mismatch] | None:
        """The place in `updates` of the first wrong one, and how it is wrong."""
        return next(self._mismatches(self._backup, 0, len(self.updates)), None)

    def is_explained_by(self, backup: Backup) -> bool:
        """Whether this backup gives the first wrong update, and those around it."""
        place = self.first_wrong[0] if self.first_wrong else 0
        spans = (place, place + _CONFIRMING), (max(place - _CONFIRMING, 0), place)
        return not any(next(self._mismatches(backup, *span), None) for span in spans)

    def wrong_write(self) -> WrongWrite | None:
        if not self.first_wrong:
            return None
        place, (index, should, values, backup) = self.first_wrong
        table, mdp, write = self.updates[place].table, backup.mdp, self._writes[index]
        state, action = int(write["state"]), int(write["action"])
        written, right = told_apart(float(write["value"]), should)
        where = entry_name(self._recording, table, state, action)
        difference = f"It wrote {written} in {table.name} for {where}, where a backup gives {right}."
        if mdp.model.role[state] > EXIT:
            return WrongWrite(index, state, f"{difference} No step is taken from there.", should)
        arithmetic = _arithmetic(backup, values, state)
        if table.width > 1:
            own = [each for each in arithmetic.workings if each.title in (mdp.action_title(action), "exit")]
            workings = tuple(each._replace(remark="", used=True) for each in own)
            arithmetic = Explanation("q(s, a) ← Σ p(s′|s,a) [r + γ v(s′)]", workings, "", should)
        return WrongWrite(index, state, difference, should, arithmetic)

    def unchanged_write(self, values: Floats) -> WrongWrite:
        """The first of these final values that a backup would change. Writing it again left no trace."""
        mdp, live = self._backup.mdp, self._backup.mdp.live
        right = self._backup(values, live)
        first = int((abs(right - values[live]) > SHARE * largest(values)).argmax())
        state, should = int(live[first]), float(right[first])
        left, due = told_apart(float(values[state]), should)
        difference = f"It left {left} for {mdp.place_name(state)}, where a backup gives {due}."
        arithmetic = _arithmetic(self._backup, values, state)
        return WrongWrite(None, state, difference, should, arithmetic, line=self.updates[-1].line)

    def _mismatches(self, backup: Backup, start: int, stop: int) -> Iterator[tuple[int, Mismatch]]:
        for place, update in enumerate(self.updates[start:stop], start):
            self._progress(place / len(self.updates))
            if mismatch := self._mismatch(update, backup):
                yield place, mismatch

    @np.errstate(all="ignore")
    def _mismatch(self, update: Update, backup: Backup) -> Mismatch | None:
        # A slip's model may lack the states beyond the cells, and a kernel would read past its arrays.
        indices = update.indices[self._writes["state"][update.indices] < backup.mdp.states]
        if not len(writes := self._writes[indices]):
            return None
        states, written = writes["state"].astype(np.int64), writes["value"]
        best: tuple[tuple[int, float], Mismatch] | None = None
        unexplained = np.ones(len(writes), np.bool_)
        for source in update.sources:
            for each in self._backups(backup, update):
                values = _state_values(source, each)
                q = q_table(each.mdp, values, states)
                right = (
                    each.values_from(q, states)
                    if update.table.width == 1
                    else q[np.arange(len(q)), writes["action"]]
                )
                right = np.where(each.mdp.model.role[states] > EXIT, 0, right)
                ahead = values[each.mdp.successors(states[0])]  # −∞ where a running maximum has yet to begin
                size = np.nan_to_num(abs(right), posinf=0) + abs(ahead[ahead > -np.inf]).max(initial=0)
                off = ~(abs(written - right) <= SHARE * size + 1e-13 * each.mdp.reward_scale)
                off &= written != right  # as when both are infinite
                if update.table.width > 1:
                    off &= each.mdp.allowed(states)[np.arange(len(states)), writes["action"]]
                # A terminal state that starts with a value loses it by being backed up like any other.
                off &= (each.mdp.model.role[states] <= EXIT) | (abs(written) > largest(source[states]))
                unexplained &= off
                if not off.any() or (self._improves and not update.policies and not unexplained.any()):
                    return None
                first = int(off.argmax())
                distance = int(off.sum()), float(abs(written - right)[first])
                if not best or distance[0] < best[0][0]:
                    best = distance, Mismatch(int(indices[first]), float(right[first]), values, each)
        return best[1] if best else None

    def _backups(self, backup: Backup, update: Update) -> Iterator[Backup]:
        if not self._improves or backup.policy is not None:
            yield backup
            return
        mdp, own = backup.mdp, self._backup.mdp
        unseen = (
            [] if update.policies else [np.tile(row, (own.states, 1)) for row in np.eye(len(own.actions))]
        )
        for policy in (*update.policies, *unseen):
            yield Backup(own, policy).on(mdp)
        yield backup
        if unseen:
            yield replace(backup, policy=mdp.uniform_policy())

    def _all_updates(self) -> Iterator[Update]:
        """The updates of the main table and of those like it, without resets and copies."""
        recording, mdp = self._recording, self._backup.mdp
        tables = {table.id: table for table in recording.tables}
        judged = {table.id for table in recording.tables if self._is_like_main(table)}
        sweep_starts = {index for each in judged for index in recording.sweep_starts(tables[each]).tolist()}
        now: dict[int, Floats] = {}
        began: dict[int, list[Floats]] = {}
        # For each table that has had a backup: what its last reset replaced, which `old = V` still holds.
        replaced: dict[int, list[Floats]] = {}
        for indices in self._groups(judged):
            writes = self._writes[indices]
            table, line = tables[int(writes["table"][0])], int(writes["line"][-1])
            before = now.get(table.id)
            after = np.zeros((mdp.states, table.width)) if before is None else before.copy()
            after[writes["state"], writes["action"]] = np.where(np.isnan(writes["value"]), 0, writes["value"])
            now[table.id] = after
            if table.id not in judged or not line:
                continue
            is_sum = writes["update"][0] != writes["update"][-1]
            others = [each for key, each in now.items() if key != table.id and tables[key].kind != "policy"]
            if before is not None and sweep_starts.intersection(indices.tolist()):
                began[table.id] = [before, *began.get(table.id, [])[:1]]
            if before is None or (not is_sum and _is_reset_or_copy(after, writes, others)):
                began[table.id] = [after]
                if before is not None and table.id in replaced:
                    replaced[table.id] = [before]
                continue
            partial = [before.copy() for _ in writes[-3:-1]] if is_sum else []
            for source, write in zip(partial, writes[-3:-1], strict=False):
                source[write["state"], write["action"]] = write["value"]
            own, old = [before, *partial, *began[table.id], after], replaced.setdefault(table.id, [])
            own = [*own, *old] if self._improves else [*old, *own]  # an evaluation may really start afresh
            is_two_arrays = any(key in judged for key in now if key != table.id)
            policies = [
                chances_of(now[key], mdp) for key in now if self._improves and tables[key].kind == "policy"
            ]
            sources = [*others, *own] if is_two_arrays else [*own, *others]
            written = indices[~np.isnan(writes["value"])]  # a new dictionary lacks the old one's entries
            yield Update(table, indices[-1:] if is_sum else written, line, sources, policies)

    def _groups(self, judged: set[int]) -> Iterator[States]:
        """The writes of each update. Those that one number gets in a row, within a sweep, are one."""
        writes, start, run = self._writes[: 50 * _MOST_FOLLOWED], 0, list[int]()
        entries = writes[["table", "state", "action"]]
        at_once = written_at_once(writes)
        for _, members in groupby(writes["update"].tolist()):
            count = sum(1 for _ in members)
            is_single = count == 1 and entries[start]["table"] in judged and not at_once[start]
            if run and not (is_single and entries[start] == entries[run[0]]):
                yield np.array(run)
                run = []
            if is_single:
                run.append(start)
            else:
                yield np.arange(start, start + count)
            start += count
        if run and self._recording.traced:  # otherwise it may be a sum that was cut short
            yield np.array(run)

    def _is_like_main(self, table: Table) -> bool:
        if table == self._main or table.kind == "policy":
            return table == self._main
        # A recording may end within a sweep, when a new table is only partly filled.
        recording = self._recording if self._recording.complete else without_clearing(self._recording, table)
        own, main = (_state_values(recording.numbers(each), self._backup) for each in (table, self._main))
        with np.errstate(all="ignore"):
            return bool(largest(main) and abs(own - main).max() <= 0.05 * largest(main))


def _arithmetic(backup: Backup, values: Floats, state: int) -> Explanation:
    mdp, policy = backup.mdp, None if backup.policy is None else backup.policy[state]
    return explain_backup(
        mdp, state, values[mdp.successors(state)], policy, float(values[state]), "What it should be"
    )


def _state_values(table: Floats, backup: Backup) -> Floats:
    """[state] of the backup's model, from values or Q-values. Terminal states are worth 0."""
    mdp, values = backup.mdp, np.zeros(backup.mdp.states)
    states = mdp.live[mdp.live < len(table)]
    given = np.where(np.isnan(table[states]), 0, table[states])
    is_q = table.shape[1] > 1
    values[states] = (
        backup.values_from(np.where(mdp.allowed(states), given, -np.inf), states) if is_q else given[:, 0]
    )
    return values


def _is_reset_or_copy(after: Floats, writes: np.ndarray, others: list[Floats]) -> bool:
    """Whether an update leaves one number throughout, or takes its numbers from another table."""
    states, written = writes["state"], writes["value"]
    if (after == after[0, 0]).all() or np.isnan(written).all():
        return True
    return any(np.array_equal(each, after) for each in others) or any(
        each.shape == after.shape
        and np.array_equal(each[states, writes["action"]], written)
        and len(writes) > 1
        for each in others
    )
