from dataclasses import replace

import numpy as np
import pytest

import gridlab
from gridlab.errors import InputError
from gridlab.runs.repeat import repeat, smoothed_returns, spread_of


def history(episodes, **columns):
    return np.rec.fromarrays(
        [np.array(each, float) for each in (episodes, *columns.values())], names=["episodes", *columns]
    )


def test_the_band_is_a_deviation_within_the_range_as_far_as_the_shortest_run():
    runs = [history([0, 2], error=[0, 0]), history([0, 2], error=[0, 0]), history([0, 4], error=[3, 9])]
    mean, low, high = spread_of(runs)
    assert mean["episodes"].tolist() == [0, 1, 2]
    assert mean["error"] == pytest.approx([1, 1.5, 2])
    assert low["error"].tolist() == [0, 0, 0]
    assert high["error"] == pytest.approx(mean["error"] * (1 + 2**0.5))


def test_returns_are_averaged_over_the_latest_episodes():
    rows = history([0, 1, 2, 190, 200], **{"return": [np.nan, 4, 2, 1, 5]})
    assert smoothed_returns(rows)[1:] == pytest.approx([4, 3, 1, 3])


def test_repeats_average_the_runs_of_successive_seeds():
    world = replace(gridlab.load("short-corridor"), run={"algorithm": "reinforce", "episodes": 40, "seed": 5})
    ends = []
    for seed in (5, 6, 7):
        run = gridlab.Run(world, seed=seed)
        run.finish()
        ends.append(run.result().start_value)
    shares = []
    assert repeat(world, 3, shares.append).spread.mean["objective"][-1] == pytest.approx(np.mean(ends))
    assert max(shares) >= 2 / 3


def test_a_run_without_a_seed_is_refused():
    with pytest.raises(InputError, match="has no seed"):
        repeat(replace(gridlab.load("frozenlake-4x4"), run={"algorithm": "optimum"}), 2)
