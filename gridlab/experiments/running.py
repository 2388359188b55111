"""Running an experiment on all cores, in pieces of some seeds each."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random
from time import perf_counter
from typing import NamedTuple

import numba

from gridlab.errors import InputError
from gridlab.experiments.averages import Averages
from gridlab.experiments.breaks import MOST_BREAKS, find_breaks
from gridlab.experiments.design import LONG_SECONDS, Design
from gridlab.experiments.findings import Finding, Findings
from gridlab.experiments.learners import LearnerSeeds
from gridlab.experiments.planners import PlannerSeeds
from gridlab.experiments.seeds import Measured, Progress, Seeds, Watch
from gridlab.experiments.settings import Setting
from gridlab.experiments.variables import Span
from gridlab.numerals import duration, number
from gridlab.runs.frame import Frame
from gridlab.runs.naming import RULES, phrase
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld

_PIECE_SECONDS = 0.03
_FIRST_TURN = 8
"""The pieces for each thread that a setting gets before the others have had theirs."""
_PIECE_NUMBERS = 1 << 19
"""The most numbers in the curves of one piece."""
_MOST_WAITING = 16
"""Pieces that are done may wait for an earlier one of their setting, since those are added up in order."""
_DOUBTFUL_SECONDS = 20
"""A forecast of this or more is checked by longer trials."""
_MOST_NUMBERS = 20_000_000
_SETTINGS_TRIED = 6
"""Of those that are alike: in algorithm, world and variables, and in the digits of their whole numbers."""


class _Piece(NamedTuple):
    place: int
    indices: range
    watch: Watch
    future: Future[tuple[Measured, float]]


class Experiment:
    """One carrying out of a design. Any thread may read `findings` while it runs."""

    def __init__(self, design: Design, threads: int | None = None) -> None:
        self.design = design
        self.seconds = 0.0
        """How long it ran, once it has finished."""
        self._threads: int = threads or numba.config.NUMBA_NUM_THREADS
        self._progress: Progress = lambda share: None
        self._breaks: list[float] | None = None
        self._policies: tuple[Frame, ...] = ()
        self._found = [] if design.span else [*map(Finding.awaited, design.settings)]
        self._latest_seconds = _PIECE_SECONDS
        """What a seed took in the latest piece, which is the guess for a setting that has not been timed."""
        self._seed_seconds: dict[int, float] = {}
        """By a setting's place: what a seed took in its latest piece, or before that in the forecast."""
        self._averages: dict[int, dict[str, Averages]] = {}
        """By the place of each setting that is under way."""
        episodes = (each.setting.options.get("episodes") or 1 for each in self._found)
        if sum(min(count, design.points) for count in episodes) * len(design.measured) > _MOST_NUMBERS:
            raise InputError(
                f"its curves would have over {_MOST_NUMBERS:,} points; choose fewer settings or measures"
            )

    @property
    def findings(self) -> Findings:
        return Findings(self.design, tuple(self._found), self._breaks, self._policies)

    def forecast(self, progress: Progress = lambda share: None) -> float:
        """A guess at the seconds that it will take, from brief trials of a few of its settings."""
        self._progress = lambda _: progress(0)
        if self.design.span:
            return self._forecast_breaks(self.design.span)
        settings = self.design.settings
        counts, weights = [*map(self.design.seeds_for, settings)], _sample(settings)

        def trials(patience: float) -> dict[int, float]:
            return {
                place: self._seeds_of(settings[place]).forecast(
                    math.ceil(counts[place] / self._threads), patience, self._progress
                )
                for place in weights
            }

        def total() -> float:
            work = sum(weights[place] * counts[place] * self._seed_seconds[place] for place in weights)
            return work / min(self._threads, sum(counts))

        self._seed_seconds = trials(0.0005)
        # First episodes are long, and a trial may wait while the window paints, so a long guess is checked.
        best, deadline = dict.fromkeys(weights, math.inf), perf_counter() + 1
        while total() >= _DOUBTFUL_SECONDS and perf_counter() < deadline:
            latest = trials(min(1 / len(weights), 0.2))
            self._seed_seconds = best = {place: min(best[place], latest[place]) for place in weights}
        return total()

    def run_if_brief(self, progress: Progress) -> Findings:
        """For an experiment that a file starts, with nobody to ask. Raises InputError if it looks long."""
        if (seconds := self.forecast(progress)) > LONG_SECONDS:
            advice = f"to stay under {LONG_SECONDS // 60} minutes, give it fewer seeds or episodes"
            raise InputError(f"its experiment may take {duration(seconds)}; {advice}")
        return self.run(progress)

    def _forecast_breaks(self, span: Span) -> float:
        for value in (span.low, (span.low + span.high) / 2):  # the first loads the kernels
            began = perf_counter()
            mdp = self._solved(self.design.world.with_rules(**{span.rule: value})).world.mdp
        return (perf_counter() - began) * (100 + 30 * min(len(mdp.live), MOST_BREAKS))

    def run(self, progress: Progress = lambda share: None) -> Findings:
        """`progress` hears the share done, and may raise to cancel. What was found by then is kept."""
        self._progress, began = lambda _: None, perf_counter()
        if span := self.design.span:
            self._found = [*map(Finding.awaited, self._stretches(span, progress))]
        settings = [each.setting for each in self._found]
        total, done, pieces = sum(map(self.design.seeds_for, settings)), 0, list[_Piece]()
        with ThreadPoolExecutor(self._threads, "gridlab experiment") as pool:
            try:
                source = self._submitted(pool, settings, total)
                while True:
                    busy = [piece.future for piece in pieces if not piece.future.done()]
                    while len(busy) <= self._threads and len(pieces) < _MOST_WAITING + self._threads:
                        if not (piece := next(source, None)):
                            break
                        pieces.append(piece)
                        busy.append(piece.future)
                    if not pieces:
                        self.seconds = perf_counter() - began
                        return self.findings
                    wait(busy, 0 if any(map(self._is_due, pieces)) else 0.05, FIRST_COMPLETED)
                    for piece in filter(self._is_due, tuple(pieces)):
                        self._add(piece)
                        pieces.remove(piece)
                        done += len(piece.indices)
                    begun = sum(len(piece.indices) * piece.watch.share for piece in pieces)
                    progress(1 if span else (done + begun) / total)
            finally:
                for piece in pieces:
                    piece.watch.cancel()

    def _submitted(self, pool: ThreadPoolExecutor, settings: list[Setting], left: int) -> Iterator[_Piece]:
        """The settings take turns, so that all curves fill in. Each turn is twice as long as the last."""
        turns = deque((place, 0, _FIRST_TURN * self._threads) for place in range(len(settings)))
        while turns:
            place, first, length = turns.popleft()
            seeds, count, taken = self._seeds_of(settings[place]), self.design.seeds_for(settings[place]), 0
            while first < count and (taken < length or not turns):
                indices, watch = range(first, min(first + self._piece_size(place, left), count)), Watch()
                first, left, taken = indices.stop, left - len(indices), taken + 1
                yield _Piece(place, indices, watch, pool.submit(_timed, seeds, indices, watch))
            if first < count:
                turns.append((place, first, 2 * length))

    def _piece_size(self, place: int, left: int) -> int:
        """The seeds for about `_PIECE_SECONDS`, and fewer towards the end, so that all cores end together."""
        points = min(self._found[place].setting.options.get("episodes") or math.inf, self.design.points)
        fitting = _PIECE_NUMBERS / (points * len(self.design.measured))
        timely = _PIECE_SECONDS / max(self._seed_seconds.get(place, self._latest_seconds), 1e-7)
        fair = max(left / (2 * self._threads), timely / 10)
        return max(int(min(timely, fitting, fair)), 1)

    def _is_due(self, piece: _Piece) -> bool:
        return piece.future.done() and piece.indices.start == self._found[piece.place].seeds

    def _add(self, piece: _Piece) -> None:
        (measured, seconds), before = piece.future.result(), self._found[piece.place]
        self._seed_seconds[piece.place] = self._latest_seconds = seconds / len(piece.indices)
        setting = before.setting
        sums = self._averages.pop(piece.place, None) or {name: Averages() for name in measured.rows}
        if piece.indices.stop < self.design.seeds_for(setting):
            self._averages[piece.place] = sums
        # A learner's curve ends with its shortest run, and a planner's with its longest.
        choose = min if setting.spec.learns else max
        points = choose(len(before.at), measured.points) if before.seeds else measured.points
        for name, averages in sums.items():
            averages.add(measured.rows[name])
        estimates = {name: each.estimate(points, setting.is_random) for name, each in sums.items()}
        statuses = before.statuses + measured.statuses
        self._found[piece.place] = Finding(setting, statuses, measured.at[:points], estimates)

    def _seeds_of(self, setting: Setting) -> Seeds:
        if setting.spec.learns:
            return LearnerSeeds(setting, self.design.measured, self.design.points)
        return PlannerSeeds(setting, self.design.measured, self.design.points, self._solved)

    @cached_property
    def _solved(self) -> Callable[[BaseWorld], Run]:
        """The optimum of a world. Those of the latest worlds are kept."""
        return lru_cache(4)(lambda world: Run(world, "optimum", progress=lambda share: self._progress(share)))

    def _stretches(self, span: Span, progress: Progress) -> list[Setting]:
        """Find the breaks, and make a setting of each stretch between them."""
        breaks = find_breaks(self.design.world, span, progress)
        ends = list(pairwise([span.low, *breaks, span.high]))
        middles = [_plain_number_between(*pair) for pair in ends]
        settings = replace(self.design, run={"algorithm": "optimum"}, grids=({span.rule: middles},)).settings
        digits = next(
            each for each in range(4, 18) if all(number(a, each) != number(b, each) for a, b in ends)
        )
        self._policies = tuple(Run(each.world, "optimum", measured=True).frame() for each in settings)
        self._breaks, name = breaks, phrase(RULES[span.rule], 0).partition(" = ")[0]
        return [
            replace(setting, label=f"{name} from {number(low, digits)} to {number(high, digits)}")
            for setting, (low, high) in zip(settings, ends, strict=True)
        ]


def _sample(settings: list[Setting]) -> dict[int, float]:
    """The places of the settings to try, each with how many it stands for.

    Of those that are alike it takes the first and the last, the extremes of values in order. The others
    are drawn at random, since an even stride can fall in step with a variable.
    """
    groups, random, weights = defaultdict(list), Random(0), dict[int, float]()
    for place, setting in enumerate(settings):
        digits = (len(str(value)) for value in setting.varied.values() if type(value) is int)
        groups[setting.spec.name, setting.varied.get("world"), *setting.varied, *digits].append(place)
    for places in groups.values():
        between = places[1:-1]
        tried = {places[0], *random.sample(between, min(len(between), _SETTINGS_TRIED - 2)), places[-1]}
        weights |= dict.fromkeys(sorted(tried), len(places) / len(tried))
    return weights


def _timed(seeds: Seeds, indices: range, watch: Watch) -> tuple[Measured, float]:
    watch.check()
    began = perf_counter()
    measured = seeds.measure(indices, watch)
    return measured, perf_counter() - began


def _plain_number_between(low: float, high: float) -> float:
    """A number with few digits, near the middle."""
    return round((low + high) / 2, -math.floor(math.log10((high - low) / 2))) + 0.0
