"""For each step of a learner: what its table held, what it became, and the targets it may have used."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from gridlab.algorithms.recorded_arithmetic import AHEAD
from gridlab.coursework.checking.code.finding import SHARE
from gridlab.coursework.checking.marks import Slip
from gridlab.mdp import Bools, Floats, States
from gridlab.numerals import number
from gridlab.programs.recording import Recording, Table

_NAMES = {"sarsa": "SARSA", "expected-sarsa": "Expected SARSA", "q-learning": "Q-learning"}
_TIME_LIMIT = Slip(
    "time-limit-as-terminal",
    "The next value is dropped when the time limit cuts an episode off. Drop it only if `terminated`.",
)
_TERMINAL_VALUE = Slip("terminal-value", "The target counts a terminal state's value, which should be 0.")
_NO_DISCOUNT = Slip("no-discount", "γ is left out of the target.")
_REWARD_DISCOUNTED = Slip(
    "reward-discounted", "The reward is discounted too: you have γ [ r + … ] for r + γ …."
)


class Steps:
    """Some of a recording's transitions, each with the update that came before the next."""

    def __init__(self, recording: Recording, table: Table, places: States) -> None:
        """`places` are the transitions' indices."""
        self.recording, self.table, self.places, self.mdp = recording, table, places, recording.world.mdp
        self.moves = moves = recording.transitions[places]
        self._indices = recording.writes_to(table)
        writes, self._span = recording.writes[self._indices], len(recording.transitions) + 2
        keys = (writes["state"].astype(np.int64) * table.width + writes["action"]) * self._span + writes[
            "step"
        ]
        order = np.argsort(keys, kind="stable")
        self._keys, self._indices = keys[order], self._indices[order]
        self.entries = moves["state"].astype(np.int64) * table.width + (
            moves["action"] if table.width > 1 else 0
        )
        ahead = moves["successor"].astype(np.int64)[:, None] * table.width + np.arange(table.width)
        old, row = self._held(self.entries, places), self._held(ahead, places[:, None])
        self.is_known = ~np.isnan(old) & (moves["terminated"] | ~np.isnan(row).any(axis=1))
        """[step]: whether the table already had each entry that the update reads."""
        self.old, new = self._made(old), self._held(self.entries, places + 1)
        self.new = np.where(self._latest(self.entries, places + 1) < 0, 0, new)
        self.row = self._made(row)
        """[step, 1 or action]: the successor's numbers."""

    def _latest(self, entries: States, steps: States) -> States:
        """The index of each entry's last write up to that count of steps, or −1."""
        found = np.searchsorted(self._keys, entries * self._span + steps, "right") - 1
        return np.where((found >= 0) & (self._keys[found] // self._span == entries), self._indices[found], -1)

    def _held(self, entries: States, steps: States) -> Floats:
        latest = self._latest(entries, steps)
        return np.where(latest < 0, np.nan, self.recording.writes["value"][latest])

    def _made(self, held: Floats) -> Floats:
        """A dictionary makes an entry when it is first used, with the number that most entries began with."""
        return np.where(np.isnan(held), self._default, held)

    @cached_property
    def _default(self) -> float:
        firsts = self._indices[np.flatnonzero(np.diff(self._keys // self._span, prepend=-1))]
        numbers, counts = np.unique(self.recording.writes["value"][firsts], return_counts=True)
        rows_appear = (
            (np.diff(np.sort(self.recording.writes["update"][firsts])) == 0).mean() > 0.6
            if len(firsts) > 1
            else False
        )
        return float(numbers[counts.argmax()]) if rows_appear else 0.0

    @property
    def usual_line(self) -> int:
        """The line that makes most of the updates, or 0 if none was traced."""
        writes = self.recording.writes[self._indices]
        return int(
            np.bincount(writes["line"][(writes["step"] > 0) & (writes["line"] > 0)], minlength=1).argmax()
        )

    def write_of(self, step: int) -> int | None:
        """The index of the write that followed a step, if there was one."""
        before, after = (int(self._latest(self.entries[step], self.places[step] + later)) for later in (0, 1))
        return None if before == after else after

    @cached_property
    def change(self) -> Floats:
        return self.new - self.old

    @cached_property
    def slack(self) -> Floats:
        """How far each new number may be off."""
        row = abs(np.where(np.isfinite(self.row), self.row, 0)).max(axis=1)
        return np.asarray(SHARE * (abs(self.old) + abs(self.moves["reward"]) + row) + 1e-30)

    def ahead(self, algorithm: str) -> Floats:
        """[step, reading]: the successor's estimate, in each way that a right program may take it."""
        if algorithm == "td":
            return self.row
        allowed = self.mdp.allowed(self.moves["successor"].astype(np.int64))
        allowed |= ~allowed.any(axis=1, keepdims=True)
        top = np.where(allowed, self.row, -np.inf).max(axis=1, keepdims=True)
        if algorithm == "q-learning":
            return np.hstack([top, self.row.max(axis=1, keepdims=True)])
        if algorithm == "sarsa":  # after an episode's last step, a′ was drawn but never taken
            all_moves = self.recording.transitions
            following = all_moves[np.minimum(self.places + 1, len(all_moves) - 1)]
            goes_on = (following["episode"] == self.moves["episode"]) & (self.places + 1 < len(all_moves))
            taken = np.take_along_axis(self.row, following["action"].astype(np.int64)[:, None], 1)
            return np.where(goes_on[:, None], taken, self.row)
        mean = np.mean(self.row, axis=1, keepdims=True, where=allowed)
        return np.asarray(top + self._epsilons(top[:, 0], mean[:, 0]) * (mean - top))

    def _epsilons(self, top: Floats, mean: Floats) -> Floats:
        """[step, reading]: the program's own ε before and after each step, or else the one that fits most."""
        own, actions = self.recording.transitions["epsilon"], self.table.width
        near = own[np.stack([self.places, np.maximum(self.places - 1, 0)], axis=1)]
        if not np.isnan(near).all():
            near = np.nan_to_num(near)
            return np.hstack(
                [near, near * actions / max(actions - 1, 1)]
            )  # ε may go to the other actions only
        errors = self.targets(top[:, None])[:, 0] - self.old
        is_flat = ((top == mean) | self.moves["terminated"]) & (abs(errors) > 1e3 * self.slack)
        is_telling = ~self.moves["terminated"] & (top - mean > 1e3 * self.slack)
        if not is_flat.any() or not is_telling.any():
            return np.full((len(top), 1), 0.1)
        alpha = np.median(self.change[is_flat] / errors[is_flat])
        implied = (errors - self.change / alpha) / (self.mdp.gamma * (top - mean))
        return np.full((len(top), 1), np.clip(np.median(implied[is_telling]), 1e-3, 1))

    def targets(self, ahead: Floats, gamma: float | None = None, ends: Bools | None = None) -> Floats:
        """[step, reading]: r + γ × the estimate ahead, which counts for nothing where the episode `ends`."""
        ends = self.moves["terminated"] if ends is None else ends
        gamma = self.mdp.gamma if gamma is None else gamma
        return np.asarray(self.moves["reward"][:, None] + gamma * np.where(ends[:, None], 0, ahead))

    def right_targets(self, algorithm: str) -> Floats:
        ahead = self.ahead(algorithm)
        if not self.recording.old_gym:
            return self.targets(ahead)
        return np.hstack([self.targets(ahead), self.targets(ahead, ends=self._is_over)])  # it has only `done`

    @property
    def _is_over(self) -> Bools:
        return np.asarray(self.moves["terminated"] | self.moves["truncated"])

    def slipped_targets(self, algorithm: str, alpha: float) -> Iterator[tuple[Slip, Floats]]:
        """Each usual slip, and the targets of a program that makes it."""
        ahead, gamma = self.ahead(algorithm), self.mdp.gamma
        yield _TIME_LIMIT, self.targets(ahead, ends=self._is_over)
        yield _TERMINAL_VALUE, self.targets(ahead, ends=np.zeros(len(ahead), np.bool_))
        for other in _NAMES if algorithm in _NAMES else ():
            message = f"The target is {_NAMES[other]}'s, with {AHEAD[other]} in place of {AHEAD[algorithm]}."
            if other != algorithm:
                slipped = self.ahead(other)
                for ends in (None, self._is_over):
                    yield Slip(f"{other}-for-{algorithm}", message), self.targets(slipped, ends=ends)
        yield _NO_DISCOUNT, self.targets(ahead, 1)
        yield _REWARD_DISCOUNTED, gamma * self.targets(ahead, 1)
        is_telling = ~self._is_over & (abs(ahead[:, 0]) > 1e3 * self.slack) & (self.change != 0)
        implied = (self.old + self.change / alpha - self.moves["reward"]) / ahead[:, 0]
        fitted = round(float(np.median(implied[is_telling])), 4) if is_telling.any() else gamma
        for used in dict.fromkeys([self.recording.settings.get("gamma", gamma), fitted]):
            if 0 < used < 1 and used != gamma:
                message = f"You used another discount: γ = {number(used, 6)}, not {number(gamma, 6)}."
                yield Slip("other-gamma", message), self.targets(ahead, used)
