"""The same run with several seeds, summed up as a mean and a band."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gridlab.errors import InputError
from gridlab.mdp import Floats
from gridlab.runs.frame import Frame
from gridlab.runs.history import Rows
from gridlab.runs.settings import resolve
from gridlab.worlds.base import BaseWorld

_POINTS = 200


class Spread(NamedTuple):
    """Histories on one axis. The band is a standard deviation each way, kept within the runs' range."""

    mean: Rows
    low: Rows
    high: Rows


class Repeats(NamedTuple):
    first: Frame
    """The end of the run with the world's own seed."""
    spread: Spread
    seconds: float
    error: float
    """Means over the seeds."""
    seeds: int


def repeat(world: BaseWorld, seeds: int, progress: Callable[[float], None] | None = None) -> Repeats:
    """Finish the world's run with its own seed and those that follow."""
    from gridlab.runs.compare import Standing  # these load numba
    from gridlab.runs.run import Run

    spec, options = resolve(world)
    if "seed" not in options:
        raise InputError(f"{spec.label} has no seed: every run of it is the same")
    run, first, histories, standings = None, None, [], []
    for index in range(seeds):

        def report(share: float, index: int = index) -> None:
            if progress:
                progress((index + share) / seeds)

        report(0)
        run = Run(world, measured=True, earlier=run, progress=report, seed=(options["seed"] + index) % 2**32)
        run.warm_up()
        run.finish()
        frame = run.frame()
        first = first or frame
        histories.append(frame.history)
        standings.append(Standing.of(frame))
    assert first
    seconds, error = np.mean([(each.seconds, each.error) for each in standings], axis=0)
    return Repeats(first, spread_of(histories), float(seconds), float(error), seeds)


def time_column(rows: Rows) -> str:
    """What a history is plotted against."""
    return "backups" if "backups" in (rows.dtype.names or ()) else "episodes"


def smoothed_returns(rows: Rows) -> Floats:
    """[row]: the mean return over the last tenth of the episodes so far, and at least the last ten."""
    episodes = rows["episodes"]
    sums = np.cumsum(np.nan_to_num(rows["return"]) * np.diff(episodes, prepend=0))
    since = np.maximum(np.minimum(0.9 * episodes, episodes - 10), 0)
    with np.errstate(invalid="ignore"):
        means: Floats = (sums - np.interp(since, episodes, sums)) / (episodes - since)
    return means


def spread_of(histories: Sequence[Rows]) -> Spread:
    """As far as the shortest goes. Returns are smoothed first."""
    axis = time_column(histories[0])
    end = min(rows[axis][-1] for rows in histories)
    at = np.unique(np.append(np.linspace(0, end, _POINTS), np.geomspace(1, end + 1, _POINTS) - 1).round())
    spread = Spread(*(np.zeros(len(at), histories[0].dtype) for _ in range(3)))
    for name in histories[0].dtype.names or ():
        runs = np.array([_resampled(rows, axis, name, at) for rows in histories])
        mean, deviation = runs.mean(axis=0), runs.std(axis=0)
        spread.mean[name] = mean
        spread.low[name] = np.maximum(mean - deviation, runs.min(axis=0))
        spread.high[name] = np.minimum(mean + deviation, runs.max(axis=0))
    return spread


def _resampled(rows: Rows, axis: str, name: str, at: Floats) -> Floats:
    column = smoothed_returns(rows) if name == "return" else rows[name]
    known = np.isfinite(column)
    if not known.any():
        return np.full(len(at), np.nan)
    return np.interp(at, rows[axis][known], column[known], left=np.nan)
