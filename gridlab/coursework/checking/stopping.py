"""Answers that differ only by where their sweeps stopped: at an ordinary θ, or at another count."""

from collections.abc import Iterator
from functools import cached_property
from math import floor, inf, log10
from typing import NamedTuple

import numpy as np

from gridlab.coursework.checking.answer_key import AnswerKey, largest
from gridlab.coursework.checking.marks import Slip
from gridlab.coursework.checking.search import TableSearch, most_sweeps, ordinary_theta, residual
from gridlab.mdp import Floats
from gridlab.numerals import counted, number
from gridlab.runs.frame import Place
from gridlab.runs.run import Run

_LEEWAY = 3  # times value iteration's error, for another method's
_PATIENCE = 30  # times as many, for a table that has all but settled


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
            f"after {counted(stop.sweeps, 'sweep')} ({stop.order} order)."
        )

    def nearly_settled(self) -> tuple[float, str] | None:
        """As `stopped_at_theta`, for sweeps of any other method, order or start.

        A backup must move the numbers by less than θ, and by much less than any reward. They must be about as
        near the truth as value iteration's are then. And stopping leaves most cells off, never a stray few.
        Where rounding hides either sign, the errors must follow value iteration's from cell to cell.
        """
        key, table, kind, model = self._key, self._table, self._kind, self._key.mdp.model
        rewards = abs(np.append(model.action_reward, model.outcome_reward))
        theta = min(self._theta, rewards.min(initial=inf, where=rewards > 0) / 20)
        right, margins, wrong = key.numbers(kind), key.margins(table, kind), key.wrong(table, kind)
        change, unit = residual(table, kind, key.backup), 2 * table.precision.slack(right).max()
        if not theta or self._stops or not 0 < change < theta + unit or wrong[key.terminal].any():
            return None
        usual = self._errors_at_theta()
        if (key.errors(table, kind) - margins).max() > _LEEWAY * largest(usual):
            return None
        is_plain = change < 2 * theta and wrong[key.acting].mean() > 0.5
        if not is_plain and not (wrong.sum() > 1 and _in_proportion(table.numbers, right, margins, usual)):
            return None
        theta = min(_just_above(change), theta)
        return theta, (
            f"They have all but settled: rounding apart, one more backup changes none by θ = {number(theta)}."
        )

    def _errors_at_theta(self) -> Floats:
        """[cell, 1 or action]: the errors of synchronous sweeps that stop at θ, or 0 if they are too slow."""
        key, run = self._key, self._sweeping(self._sweeper, "synchronous", self._theta)
        run.go_to(Place("sweep", _PATIENCE * most_sweeps(key)))
        stopped = AnswerKey(key.backup, run.frame().values) if run.ending else key
        with np.errstate(invalid="ignore"):
            return np.asarray(abs(stopped.numbers(self._kind) - key.numbers(self._kind)))

    def slip(self) -> Slip | None:
        """Too few or too many sweeps, or the other order, if that gives these numbers."""
        wanted, own_order = self._frame.algorithm.counts["sweeps"], self._options.get("order", "synchronous")
        for stop in self._stops:
            found = f"this is the answer after {counted(stop.sweeps, 'sweep')}"
            if stop.sweeps and stop.order != own_order:
                found += f" ({stop.order} order)"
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

    def _sweeping(self, algorithm: str, order: str, theta: float | None) -> Run:
        """A new run that has no count to stop at. With a θ it sweeps, even if the frame's run solves."""
        options = dict(self._options) if algorithm == self._frame.spec.name else {}
        options |= {"order": order, "sweeps": None, "theta": theta, "episodes": None}
        if "exact" in options and theta:
            options["exact"] = False
        return Run(self._frame.world, algorithm, progress=lambda _: self._progress(0), **options)

    def _stops_of(self, algorithm: str, order: str) -> Iterator[Stop]:
        key, table, kind = self._key, self._table, self._kind
        # Sweeps only come nearer the truth, so they can't pass the answer once they are well beyond it.
        approaches = self._truth is not None and algorithm == self._sweeper
        run, most = self._sweeping(algorithm, order, 1e-300 if approaches else None), most_sweeps(key)
        slack = table.precision.slack(np.array(largest(table.numbers)))
        gap = (key.errors(table, kind) - table.precision.slack(key.numbers(kind))).max() if approaches else 0
        if approaches and residual(table, kind, key.backup) < self._theta + 2 * slack:
            most *= _PATIENCE
        values, delta, earlier_delta = run.frame().values, inf, inf
        for sweep in range(most + 1):
            self._progress(sweep / (most + 1))
            if AnswerKey(key.backup, values).fits(table, kind):
                yield Stop(algorithm, order, run.counts["sweeps"], delta, earlier_delta)
            with np.errstate(invalid="ignore"):
                if approaches and largest(values - key.values) < gap / 3:
                    return
                if run.ending:
                    return
                run.step("sweep")
                earlier, values = values, run.frame().values
                delta, earlier_delta = largest(values - earlier), delta


def _in_proportion(given: Floats, right: Floats, margins: Floats, usual: Floats) -> bool:
    """Whether the errors could all be to one side, and roughly the same share of the usual ones."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return any(
            np.nanmax((errors - margins) / usual) <= _LEEWAY * min(np.nanmin((errors + margins) / usual), 1)
            for errors in (given - right, right - given)
        )


def _just_above(change: float) -> float:
    """The least number of one digit that is larger."""
    unit = 10.0 ** floor(log10(max(change, 1e-300)))
    return float(f"{(floor(change / unit) + 1) * unit:.1g}")
