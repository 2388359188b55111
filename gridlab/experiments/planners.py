"""The seeds of a planner. Each is timed in one go, and then replayed for its exact measures."""

from collections import Counter
from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np

from gridlab.algorithms.protocol import IMPROVEMENT
from gridlab.experiments.measures import COSTS
from gridlab.experiments.seeds import Measured, Progress, Seeds, Watch, points_up_to
from gridlab.experiments.settings import Setting
from gridlab.experiments.truth import Scorer
from gridlab.mdp import Floats, States
from gridlab.runs.frame import END
from gridlab.runs.history import Rows
from gridlab.runs.run import Run
from gridlab.runs.starting import start
from gridlab.worlds.base import BaseWorld


class PlannerSeeds(Seeds):
    def __init__(
        self, setting: Setting, measures: Sequence[str], most_points: int, solved: Callable[[BaseWorld], Run]
    ) -> None:
        """`solved` gives a run of a world, whose exact answers are shared."""
        super().__init__(setting, measures, most_points)
        self._solved = solved
        self._exact = [name for name in measures if name not in COSTS]
        self._first: Run | None = None

    def _begun(self, index: int, progress: Progress) -> Run:
        setting = self.setting
        earlier = self._solved(setting.world)
        run = Run(
            setting.world, setting.spec.name, earlier=earlier, progress=progress, **setting.options_for(index)
        )
        run.warm_up()
        return run

    def _finished(self, index: int, watch: Watch) -> Run:
        run = self._begun(index, watch.check)
        while not run.approach(END, 0.05):
            watch.report(run.share_done(END) / 2)
        return run

    def measure(self, indices: range, watch: Watch) -> Measured:
        with self._lock:
            if not self._length:  # other seeds may take longer
                self._first = self._finished(0, watch)
                self._length = int(_passes(self._first.history)[1][-1]) * (3 if self.setting.is_random else 1)
        at = points_up_to(self._length, self.most_points)
        tables, statuses, points = [], [], 0
        for done, index in enumerate(indices):
            watch.within(done / len(indices), 1 / len(indices))
            run = self._finished(index, watch) if index else self._first
            assert run
            statuses.append(run.status)
            table, reached = self._measure_run(run, at, watch)
            tables.append(table)
            points = max(points, reached)
        return Measured(
            at, dict(zip(self.measures, np.stack(tables, axis=1), strict=True)), points, Counter(statuses)
        )

    def _measure_run(self, run: Run, at: States, watch: Watch) -> tuple[Floats, int]:
        """[measure, column], and the points up to its end. After those, a curve keeps its last value."""
        history, counts, seconds = run.history, run.counts, run.seconds
        rows, numbers = _passes(history)
        rows = np.append(rows[np.searchsorted(numbers, at[at < numbers[-1]])], history[-1:])[: len(at) + 1]
        improved = history["position"][(history["kind"] == IMPROVEMENT) & (history["changed"] > 0)]
        improvements = np.searchsorted(improved, rows["position"], "right").astype(float)
        improvements[-1] = counts.get("improvements", 0)
        curves = {
            "improvements": improvements if "improvements" in counts else np.full(len(rows), np.nan),
            "sweeps": np.append(rows["sweeps"][:-1], counts["sweeps"]),
            "backups": np.append(rows["backups"][:-1], counts["backups"]),
            "seconds": seconds * rows["position"] / max(run.position, 1),
        }
        scorer, scores, end = self._scorer(run), [], run.position
        for done, position in enumerate([*rows["position"][:-1].tolist(), end] if self._exact else []):
            watch.report((1 + done / len(rows)) / 2)
            run.seek(int(position))
            scores.append(self._scores(scorer, run))
        curves |= zip(self._exact, np.array(scores).T, strict=False)
        table, reached = np.array([curves[name] for name in self.measures]), min(len(rows), len(at))
        whole = table[:, np.minimum(np.arange(len(at)), len(rows) - 1)]
        with np.errstate(invalid="ignore"):
            return np.column_stack([whole, table[:, :reached].mean(axis=1), table[:, -1]]), reached

    def _scorer(self, run: Run) -> Scorer:
        return Scorer(start(run.spec, run.algorithm.config, run.solver, measured=False)[1])

    def _scores(self, scorer: Scorer, run: Run) -> list[float]:
        report = run.frame().report
        return [scorer.score(name, report) for name in self._exact]

    def forecast(self, count: int, patience: float, progress: Progress) -> float:
        run = self._begun(0, progress)
        share = 1.0 if run.approach(END, patience) else max(run.share_done(END), 0.01)
        points = min(len(run.history) / share, self.most_points)
        self._scores(self._scorer(run), run)  # loads the kernels
        scorer, began = self._scorer(run), perf_counter()
        self._scores(scorer, run)
        return run.seconds / share + points * (perf_counter() - began)


def _passes(history: Rows) -> tuple[Rows, Floats]:
    """The rows of sweeps and linear solves, and their numbers from 1. A run with none has its last row."""
    rows = history[1:][history["kind"][1:] != IMPROVEMENT]
    if not len(rows):
        return history[-1:], np.ones(1)
    return rows, np.maximum(rows["sweeps"], np.arange(1, len(rows) + 1))
