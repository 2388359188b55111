"""The seeds of a learner. Many run in one call of its own kernel, which frees the GIL."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from threading import local
from time import perf_counter
from typing import cast

import numpy as np

from gridlab.algorithms.learning.batch import BEYOND, EPISODES, LAST, RETURN, REWARD, STEPS, Batch
from gridlab.algorithms.learning.environment import NEVER, VALUES_DIVERGED
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.protocol import RunConfig
from gridlab.exact.many_policies import ManyPolicies
from gridlab.exact.solver import ExactSolver
from gridlab.experiments.measures import MEASURES
from gridlab.experiments.packing import Packed
from gridlab.experiments.seeds import Measured, Progress, Seeds, Watch, points_up_to
from gridlab.experiments.settings import Setting
from gridlab.experiments.snapshots import score_snapshots, snapshot_measures
from gridlab.experiments.truth import Scorer
from gridlab.kernels.sampling import seeded_each
from gridlab.mdp import Floats, States
from gridlab.runs.first_policy import first_policy
from gridlab.runs.learner_referee import Budget, LearnerReferee
from gridlab.runs.report import Report

_COLUMNS = {"reward": REWARD, "return": RETURN, "steps": STEPS}
_STATUSES = "diverged", "stopped early", "ended no episode", "stopped"
_MOST_NUMBERS = 1 << 18
"""In the log and the snapshots of one call, which then stay in the processor's cache."""


class LearnerSeeds(Seeds):
    def __init__(self, setting: Setting, measures: Sequence[str], most_points: int) -> None:
        super().__init__(setting, measures, most_points)
        self._own = local()
        self._shared: dict[str, Floats] = {}
        """What its learners work out once for all seeds. Most leave it empty."""

    def learner(self, index: int) -> Learner:
        setting, options = self.setting, self.setting.options_for(index)
        config = RunConfig(setting.world.mdp, options, first_policy(setting.world, options))
        learner = cast(Learner, setting.spec.start(config))
        if self._starts_alike and "seconds" not in self.measures:  # a run's time is that of all its work
            learner.share_work(self._shared)
        return learner

    def _packed(self, index: int) -> Packed:
        """A learner for this seed. Making one takes as long as a short run, so each thread keeps one."""
        if not (self._starts_alike and hasattr(self._own, "packed")):
            self._own.packed = Packed(self.learner(index))
            self._own.packed.learner.advance(0, 0)  # so that loading the kernel is not timed
        return cast(Packed, self._own.packed)

    @cached_property
    def _solver(self) -> ExactSolver:
        return ExactSolver(self.setting.world.mdp)

    @cached_property
    def _many(self) -> ManyPolicies:
        return ManyPolicies(self._solver)

    def _referee(self, learner: Learner, progress: Progress) -> LearnerReferee:
        """For a fixed policy each thread keeps one, which remembers that policy's values."""
        self._solver.progress = progress
        if not (learner.evaluates_only and hasattr(self._own, "referee")):
            self._own.referee = LearnerReferee(self.setting.spec, self._solver, False, learner)
        return cast(LearnerReferee, self._own.referee)

    @property
    def _starts_alike(self) -> bool:
        """Whether the seed changes nothing before the first step."""
        options = self.setting.options
        return not (self.setting.starts_at_random or options.get("policy_class") == "gaussian")

    def _points(self, watch: Watch) -> States:
        """The episodes at which to measure. A long run that is counted in steps is tried, to count them."""
        episodes, steps = self.setting.options["episodes"], self.setting.options["steps"]
        if episodes or steps <= self.most_points:
            return points_up_to(min(filter(None, (episodes, steps))), self.most_points)
        with self._lock:
            if not self._length:
                log = self._run(self._packed(0), range(1), np.array([steps]), [], watch).log
                self._length = max(int(log[0, :LAST, EPISODES].sum()), 1)
        return points_up_to(self._length, self.most_points)

    def measure(self, indices: range, watch: Watch) -> Measured:
        at, parts, done = self._points(watch), list[Measured](), 0
        while done < len(indices):
            packed = self._packed(indices[done])
            snapped = self._snapped(packed.learner, at)
            numbers = (len(at) + 2) * (4 + (packed.learner.mdp.states if snapped else 0))
            count = max(_MOST_NUMBERS // numbers, 1) if self._starts_alike else 1
            some = indices[done : done + count]
            watch.within(done / len(indices), len(some) / len(indices))
            parts.append(self._measure_batch(packed, some, at, snapped, watch))
            done += len(some)
        rows = {name: np.concatenate([part.rows[name] for part in parts]) for name in self.measures}
        statuses = sum((part.statuses for part in parts), Counter[str]())
        return Measured(at, rows, min(part.points for part in parts), statuses)

    def _snapped(self, learner: Learner, at: States) -> list[str]:
        """The measures that come from copies of the weights, which the kernel makes."""
        return [name for name in self.measures if name in snapshot_measures(learner, len(at))]

    def _run(
        self,
        packed: Packed,
        indices: range,
        at: States,
        snapped: list[str],
        watch: Watch,
        budget: Budget | None = None,
    ) -> Batch:
        """Run these seeds in one call of the kernel, to the end or to a smaller `budget`."""
        learner, first = packed.learner, self.setting.seed(indices[0])
        streams = seeded_each(first + np.arange(len(indices), dtype=np.uint32))
        packed.restart(streams[0])
        budget = budget or Budget.of(learner)
        weights = packed.weight_places() if snapped else np.zeros(0, np.uint64)
        batch = Batch.none()._replace(
            streams=streams,
            memory=packed.memory,
            fresh=packed.fresh,
            log=np.zeros((len(indices), len(at) + 2, 4)),
            diverged=np.zeros(len(indices), np.bool_),
            weights=weights,
            snapshots=np.zeros((len(indices), len(at) + 1, len(weights)), np.uint64),
        )
        cursor, agent = batch.cursor[0], learner.agent
        cursor["stride"], cursor["most_cuts"] = at[0], budget.cuts

        def interrupt() -> None:
            cursor["cancelled"], agent["diverged"] = True, VALUES_DIVERGED  # ends even an endless episode

        def share() -> float:
            part = max(agent["episodes"] / budget.episodes, agent["steps"] / budget.steps)
            return float(min((cursor["run"] + part) / len(indices), 1))

        watch.follow(share if not self._replayed(snapped) else lambda: 0.0, interrupt)
        learner.learn(learner.env._replace(batch=batch, last_step=budget.steps, last_episode=budget.episodes))
        watch.check()
        return batch

    def _replayed(self, snapped: list[str]) -> list[str]:
        """The measures for which each seed is run again, and stopped at each point."""
        return [name for name in self.measures if MEASURES[name].exact and name not in snapped]

    def _measure_batch(
        self, packed: Packed, indices: range, at: States, snapped: list[str], watch: Watch
    ) -> Measured:
        learner, began = packed.learner, perf_counter()
        batch = self._run(packed, indices, at, snapped, watch)
        seconds, log = perf_counter() - began, batch.log
        episodes = log[:, :LAST, EPISODES].sum(axis=1).astype(np.int64)
        reached = np.searchsorted(at, episodes, "right")
        replayed = self._replayed(snapped)
        rows = self._replay(indices, at, episodes, replayed, watch) if replayed else {}
        with np.errstate(all="ignore"):
            for name in (name for name in self.measures if name not in rows):
                if name in _COLUMNS:
                    rows[name] = _per_episode(log, _COLUMNS[name], episodes)
                elif name in snapped:
                    known = learner, self._referee(learner, watch.check), self._many
                    scores = score_snapshots(name, *known, batch.snapshots.view(np.float64), at, episodes)
                    rows[name] = _with_summaries(scores[:, :-1], reached, scores[:, -1])
                else:
                    steps = log[:, :LAST, STEPS].cumsum(axis=1)
                    each_step = {"backups": learner.backups_per_step, "seconds": seconds / steps[:, -1].sum()}
                    costs = steps * each_step.get(name, np.nan)
                    rows[name] = _with_summaries(costs[:, :-1], reached, costs[:, -1])
        for table in rows.values():
            table[batch.diverged | (episodes == 0), -2:] = np.nan
        early = (episodes < at[-1]) & (self.setting.options["steps"] is None)
        counts = np.bincount(np.select([batch.diverged, early, episodes == 0], [0, 1, 2], 3))
        statuses = +Counter(dict(zip(_STATUSES, counts.tolist(), strict=False)))
        return Measured(at, rows, int(reached.min()), statuses)

    def _replay(
        self, indices: range, at: States, episodes: States, names: list[str], watch: Watch
    ) -> dict[str, Floats]:
        scores = np.full((len(names), len(indices), len(at) + 1), np.nan)
        reached = np.searchsorted(at, episodes, "right")
        for row, index in enumerate(indices):
            learner = self.learner(index)
            referee, budget = self._referee(learner, watch.check), Budget.of(learner)
            scorer = Scorer(referee)
            stops = [*enumerate(at[: reached[row]].tolist()), (-1, budget.episodes)]
            for done, (point, stop) in enumerate(stops):
                watch.report((row + done / len(stops)) / len(indices))
                _advance(learner, budget, stop, watch)
                report = _report(learner, referee)
                scores[:, row, point] = [scorer.score(name, report) for name in names]
        return {
            name: _with_summaries(table[:, :-1], reached, table[:, -1])
            for name, table in zip(names, scores, strict=True)
        }

    def forecast(self, count: int, patience: float, progress: Progress) -> float:
        learner = self.learner(0)
        seconds, share = _trial(learner, patience, progress)
        steps, episodes = int(learner.agent["steps"]), int(learner.agent["episodes"])
        if self._shared and count > 1:  # the other seeds find that work done
            again, began = self.learner(0), perf_counter()
            again.advance(steps, NEVER)
            seconds = (seconds + (count - 1) * (perf_counter() - began)) / count
        at = points_up_to(math.ceil(max(episodes, 1) / share), self.most_points)
        learning, scoring = seconds / share, 0.0
        if snapped := self._snapped(learner, at):
            reached = at[: max(np.searchsorted(at, episodes, "right"), 1)]
            scoring += len(at) * self._seconds_a_snapshot(snapped, reached, steps, patience, progress)
        if replayed := self._replayed(snapped):
            for _ in range(2):  # the first time loads kernels, and finds the optimum
                began, referee = perf_counter(), self._referee(learner, progress)
                for name in replayed:
                    Scorer(referee).score(name, _report(learner, referee))
            scoring += learning + len(at) * (perf_counter() - began)
        return learning + scoring

    def _seconds_a_snapshot(
        self, names: list[str], at: States, steps: int, patience: float, progress: Progress
    ) -> float:
        """From scoring more and more of a short run's snapshots, since each call has a cost of its own."""
        packed = self._packed(0)
        batch = self._run(packed, range(1), at, names, Watch(), Budget(int(at[-1]), steps, NEVER))
        copies = batch.snapshots.view(np.float64)
        known = packed.learner, self._referee(packed.learner, progress), self._many

        @np.errstate(all="ignore")
        def seconds(count: int) -> float:
            """For the last `count` snapshots: those of the latest points, and that of the run's end."""
            began = perf_counter()
            for name in names:
                score_snapshots(name, *known, copies[:, -count:], at[len(at) + 1 - count :], at[-1:])
            return perf_counter() - began

        seconds(count := 1)  # loads kernels, and finds the optimum
        while (taken := seconds(count)) < patience and count <= len(at):
            count = min(8 * count, len(at) + 1)
        return taken / count


def _trial(learner: Learner, patience: float, progress: Progress) -> tuple[float, float]:
    """Run a learner for about `patience` seconds. Returns those, and the share of its run that is done."""
    budget, agent = Budget.of(learner), learner.agent
    learner.advance(1, 1)
    began, work, share = perf_counter(), 256, 0.0
    costly = learner.episode_cost > 100_000  # then only a whole episode tells
    while share < 1 and not agent["diverged"]:
        progress(0)
        episodes = int(agent["episodes"]) + 1 if costly else budget.episodes
        learner.advance(min(int(agent["steps"]) + work, budget.steps), episodes)
        ended = max(agent["episodes"], agent["steps"] / learner.env.limit)
        shares = agent["steps"] / budget.steps, ended / budget.episodes, agent["cuts"] / budget.cuts
        share, work = max(shares), min(4 * work, 1 << 20)
        if perf_counter() > began + patience and (agent["episodes"] or not costly):
            break
    return perf_counter() - began, 1.0 if agent["diverged"] else float(share)


def _advance(learner: Learner, budget: Budget, episodes: int, watch: Watch) -> None:
    """Go on to a count of episodes, or to the end of the run, in slices that can be cancelled."""
    agent = learner.agent
    while agent["episodes"] < episodes and not (agent["diverged"] or budget.reached(learner)):
        watch.check()
        steps, _ = budget.next_stop(learner)
        learner.advance(min(steps, int(agent["steps"]) + (1 << 20)), episodes)


def _report(learner: Learner, referee: LearnerReferee) -> Report:
    values = learner.values
    return Report(learner, referee.evaluate(learner.whole_policy()).values if values is None else values)


def _per_episode(log: Floats, column: int, episodes: States) -> Floats:
    """[seed, column] of a measure that each episode has. A point holds the mean of its episodes."""
    rows: Floats = log[:, :, column] / log[:, :, EPISODES]
    rows[:, BEYOND] = log[:, :LAST, column].sum(axis=1) / episodes
    return rows


def _with_summaries(curves: Floats, reached: States, last: Floats) -> Floats:
    """[seed, column], from curves of which each seed has `reached` so many points."""
    known = np.arange(curves.shape[1]) < reached[:, None]
    with np.errstate(all="ignore"):
        means = np.where(known, curves, 0).sum(axis=1) / reached
    return np.column_stack([np.where(known, curves, np.nan), means, last])
