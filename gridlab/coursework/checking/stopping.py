"""Answers that differ only by where their sweeps stopped: at an ordinary θ, or at another count."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import floor, inf, log10
from typing import NamedTuple

import numpy as np

from gridlab.coursework.checking.answer_key import AnswerKey, TableSearch, largest, residual
from gridlab.coursework.checking.verdict import Slip
from gridlab.numerals import counted, number
from gridlab.runs.run import Run

_ORDINARY_THETA = 1e-3
_MOST_SWEEPS = 3000
_MOST_BACKUPS = 20_000_000
_PATIENCE = 30  # times as many, for a table that has all but settled


def ordinary_theta(truth: AnswerKey) -> float:
    """10⁻³, scaled down where no reward reaches 1, or no value 0.1, as beside a pit that is easy to avoid."""
    model = truth.mdp.model
    reward = largest(model.action_reward) + largest(model.outcome_reward)
    return _ORDINARY_THETA * min(1, reward, 10 * largest(truth.values[: truth.mdp.cells][truth.acting]))


def most_sweeps(key: AnswerKey) -> int:
    """How many sweeps a search may try."""
    return min(_MOST_SWEEPS, _MOST_BACKUPS // key.mdp.model.successor.size)


class Stop(NamedTuple):
    """A sweep whose numbers are the answer's."""

    algorithm: str
    order: str
    sweeps: int
    delta: float
    """The largest change that it made."""
    earlier_delta: float
    """That of the sweep before."""

    @property
    def round_theta(self) -> float | None:
        """The power of ten that would stop the sweeps here, if one would."""
        theta = 10.0 ** (floor(log10(self.delta)) + 1) if 0 < self.delta < inf else inf
        return theta if theta <= self.earlier_delta < inf else None


class SweepSearch(TableSearch):
    """Looks for a table of values or Q-values among a planner's sweeps, in either order."""

    _as_far_off_at_theta = False
    """Whether the sweeps that were tried came to an ordinary θ before they were well beyond the table."""

    @cached_property
    def _sweeper(self) -> str:
        """The algorithm whose sweeps lead straight to the truth."""
        return self._frame.spec.name if self._frame.algorithm.evaluates_only else "value-iteration"

    @cached_property
    def _theta(self) -> float:
        return (self._options.get("theta") or ordinary_theta(self._truth)) if self._truth else 0.0

    def stopped_at_theta(self) -> tuple[float, str] | None:
        """The θ that stops value iteration, or evaluation, with these numbers, and a sentence about it."""
        stops = [stop for stop in self._stops if stop.algorithm == self._sweeper and stop.delta < self._theta]
        if not stops:
            return None
        stop = next((stop for stop in stops if 0 < (stop.round_theta or 0) <= self._theta), stops[0])
        theta = min(stop.round_theta or _just_above(stop.delta), self._theta)
        return theta, (
            f"They are what {stop.algorithm.replace('-', ' ')} gives when it stops at θ = {number(theta)}, "
            f"after {counted(stop.sweeps, 'sweep')} in {stop.order} order."
        )

    def nearly_settled(self) -> tuple[float, str] | None:
        """As `stopped_at_theta`, for sweeps of any other method, order or start.

        A backup must move the numbers by less than θ, and by much less than any reward. They must be about
        as near the truth as value iteration's are then. And the error of stopping is never one cell's alone.
        """
        key, table, kind, model = self._key, self._table, self._kind, self._key.mdp.model
        rewards = abs(np.append(model.action_reward, model.outcome_reward))
        theta = min(self._theta, rewards.min(initial=inf, where=rewards > 0) / 20)
        change, slack = residual(table, kind, key.backup), table.precision.slack(key.numbers(kind))
        rounding = min(2 * slack.max(), theta)
        if self._stops or not self._as_far_off_at_theta or not 0 < change < theta + rounding:
            return None
        excess = (key.errors(table, kind) - slack).clip(min=0)
        second_worst = np.sort(np.append(excess.max(axis=1), 0))[-2]
        if (excess > 10 * second_worst + slack / 2).any() or key.wrong(table, kind)[key.terminal].any():
            return None
        theta = _just_above(change)
        return (
            theta,
            f"They have all but settled: one more backup changes none by more than θ = {number(theta)}.",
        )

    def slip(self) -> Slip | None:
        """Too few or too many sweeps, or the other order, if that gives these numbers."""
        wanted, own_order = self._frame.algorithm.counts["sweeps"], self._options.get("order", "synchronous")
        for stop in self._stops:
            found = f"this is the answer after {counted(stop.sweeps, 'sweep')}"
            if stop.sweeps and stop.order != own_order:
                found += f" in {stop.order} order"
            if self._truth:
                return Slip("too-few-sweeps", f"Too few sweeps: {found}, before the values have settled.")
            if stop.sweeps != wanted:
                how = "few" if stop.sweeps < wanted else "many"
                opening = f"A sweep too {how}" if abs(stop.sweeps - wanted) == 1 else f"Too {how} sweeps"
                return Slip(f"too-{how}-sweeps", f"{opening}: {found}, not {wanted:,}.")
        return None

    @cached_property
    def _stops(self) -> list[Stop]:
        """The likelier first: the run's own algorithm and order, and counts near its own."""
        spec, wanted = self._frame.spec, self._frame.algorithm.counts["sweeps"]
        algorithms = [self._sweeper] if self._truth else []
        if spec.takes_steps and spec.name not in algorithms:
            algorithms.append(spec.name)
        orders = dict.fromkeys([self._options.get("order", "synchronous"), "synchronous", "in-place"])
        stops = []
        for algorithm in algorithms:
            for order in orders:
                found = list(self._stops_of(algorithm, order))
                stops += found if self._truth else sorted(found, key=lambda stop: abs(stop.sweeps - wanted))
        return stops

    def _stops_of(self, algorithm: str, order: str) -> Iterator[Stop]:
        key, table, kind = self._key, self._table, self._kind
        # Sweeps only come nearer the truth, so they can't pass the answer once they are well beyond it.
        approaches = self._truth is not None and algorithm == self._sweeper
        options = dict(self._options) if algorithm == self._frame.spec.name else {}
        options |= {"order": order, "sweeps": None, "theta": 1e-300 if approaches else None, "episodes": None}
        if "exact" in options and approaches:
            options["exact"] = False
        run, most = Run(self._frame.world, algorithm, **options), most_sweeps(key)
        slack = table.precision.slack(np.array(largest(table.numbers)))
        gap = (key.errors(table, kind) - table.precision.slack(key.numbers(kind))).max() if approaches else 0
        if approaches and residual(table, kind, key.backup) < self._theta + 2 * slack:
            most *= _PATIENCE
        values, delta, earlier_delta = run.frame().values, inf, inf
        for sweep in range(most + 1):
            self._progress(sweep / (most + 1))
            if replace(key, values=values, source=None).fits(table, kind):
                yield Stop(algorithm, order, run.counts["sweeps"], delta, earlier_delta)
            with np.errstate(invalid="ignore"):
                if approaches and largest(values - key.values) < gap / 3:
                    return
                self._as_far_off_at_theta |= approaches and delta < self._theta
                if run.ending:
                    return
                run.step("sweep")
                earlier, values = values, run.frame().values
                delta, earlier_delta = largest(values - earlier), delta


def _just_above(change: float) -> float:
    """The least number of one digit that is larger."""
    unit = 10.0 ** floor(log10(max(change, 1e-300)))
    return float(f"{(floor(change / unit) + 1) * unit:.1g}")
