import math

import numpy as np
import pytest

import gridlab
from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT
from gridlab.runs.gpi_trace import gpi_trace, phase_time, smoothed, unfolded

COLUMNS = ("phase", "kind", "in_phase", "evaluation_gap", "greedy_gap", "changed")


def rows(*lines):
    return np.array([(*line, 0) for line in lines], [(name, float) for name in COLUMNS])


def lake_trace(algorithm, **options):
    run = gridlab.Run(gridlab.load("frozenlake-8x8"), algorithm, measured=True, **options)
    run.finish()
    return gpi_trace(run.history, run.algorithm.tolerance)


def test_walls_and_path_by_hand():
    trace = gpi_trace(
        rows((0, 0, 0, 0.99, 0), (0, 0, 1, 0.03, 0.06), (0, 0, 2, 0, 0.09), (1, 1, 1, 0, 0)), 0.01
    )
    assert trace.wall == pytest.approx([2, 1, 1, 0])
    assert trace.path == pytest.approx([-2, 1 / 3, 1, 0])


def test_phases_are_equally_wide_and_improvements_half():
    history = rows(*((0, 0, done, 0, 0) for done in range(4)), (1, 1, 1, 0, 0), (2, 0, 1, 0, 0))
    assert phase_time(history) == pytest.approx([0, 0.5, math.log(3, 4), 1, 1.5, 2.5])


def test_phases_that_a_long_history_dropped_keep_their_width():
    assert phase_time(rows((0, 2, 0, 0, 0), (0, 2, 1, 0, 0), (9, 2, 1, 0, 0))) == pytest.approx([0, 1, 10])


def test_policy_iteration_zigzags_from_wall_to_wall():
    trace = lake_trace("policy-iteration")
    first = np.flatnonzero(trace.rows["kind"] == IMPROVEMENT)[0]
    assert trace.path[first - 1] == pytest.approx(trace.wall[first - 1], rel=1e-3)
    assert trace.path[first] == pytest.approx(-trace.wall[first], rel=1e-3)
    assert trace.wall[-1] < 0.1 * trace.wall[0]


def test_truncated_evaluation_falls_short_and_value_iteration_ends_each_sweep_greedy():
    truncated, greedy = lake_trace("policy-iteration", evaluation_sweeps=1), lake_trace("value-iteration")
    evaluated = truncated.rows["kind"] == EVALUATION
    assert (truncated.path[evaluated] < 0.9 * truncated.wall[evaluated]).all()
    assert greedy.path == pytest.approx(-greedy.wall, abs=1e-3)


def test_a_reduced_trace_keeps_its_ends_and_its_changes():
    whole = lake_trace("policy-iteration")
    few = gpi_trace(whole.rows, 1e-6, most_rows=90)
    assert len(few.rows) <= 92 < len(whole.rows)
    assert few.time[[0, -1]] == pytest.approx(whole.time[[0, -1]])
    assert few.rows["changed"].sum() == whole.rows["changed"].sum()


def test_value_iterations_zigzag_by_hand():
    """On S.G every move costs 1, so from v = 0 all four tie. One sweep gives v = (−1, −1).

    Under the even policy the second cell would become −1.75 and the first −2; the best move keeps it at −1.
    """
    run = gridlab.Run(
        gridlab.World.from_map(["S.G"], {"G": {"kind": "goal", "reward": -1}}, gamma=1, step_reward=-1),
        "value-iteration",
        measured=True,
    )
    run.step()
    trace = unfolded(gpi_trace(run.history, 0.25), 0.25)
    assert trace.rows["kind"][1:].tolist() == [EVALUATION, IMPROVEMENT]
    assert trace.rows[["evaluation_gap", "greedy_gap"]].tolist() == [(1, 0), (1, 0.75), (1, 0)]
    assert trace.path == pytest.approx([-math.log10(5), -math.log10(8) / 7, -math.log10(5)])


@pytest.mark.parametrize("order", ["synchronous", "in-place", "random"])
@pytest.mark.parametrize("large", [False, True])
def test_each_sweep_is_measured_against_the_policy_that_was_greedy_before_it(order, large, monkeypatch):
    if large:  # so that only some sweeps are measured
        monkeypatch.setattr("gridlab.runs.planner_referee._MOST_SNAPSHOT_VALUES", 4)
    stepped, whole = (
        gridlab.Run("frozenlake-8x8", "value-iteration", order=order, measured=True) for _ in "ab"
    )
    whole.step("sweep", 70)
    for row in whole.history[1:]:
        before = stepped.q
        greedy = before >= before.max(axis=2, keepdims=True) * (1 - 1e-9)
        stepped.step("backup", 5)
        stepped.step("sweep")
        if not np.isnan(row["error"]):
            with np.errstate(invalid="ignore"):
                followed = (greedy * stepped.q).sum(axis=2) / greedy.sum(axis=2)
            gaps = np.nanmax(abs(followed - stepped.values)), np.nanmax(stepped.q.max(axis=2) - followed)
            assert (row["swept_evaluation_gap"], row["swept_greedy_gap"]) == pytest.approx(gaps, abs=1e-9)
    assert stepped.history.tobytes() == whole.history.tobytes()
    assert np.isnan(whole.history["error"]).any() == large


def test_a_learners_gaps_are_smoothed_without_looking_ahead():
    noisy = rows(
        *(
            (
                index,
                2,
                1,
                9 + 90 * (index % 2),
                0,
            )
            for index in range(200)
        )
    )
    whole, early = (smoothed(gpi_trace(each, 1), 1) for each in (noisy, noisy[:50]))
    assert whole.wall[100:] == pytest.approx(1.5, abs=0.01)
    assert early.wall.tolist() == whole.wall[:50].tolist()


def test_on_the_cliff_q_learning_closes_the_walls_and_sarsa_keeps_exploring():
    """Beside the cliff, a tenth of SARSA's moves are random, and a quarter of those cost about 100."""
    last = {}
    for algorithm in ("q-learning", "sarsa"):
        run = gridlab.Run("cliff-walking", algorithm, measured=True)
        run.step("episode", 500)
        last[algorithm] = run.history[-1]
    assert last["q-learning"][["evaluation_gap", "greedy_gap"]].tolist() == pytest.approx((0, 0), abs=1e-6)
    assert last["sarsa"]["greedy_gap"] > 0.1 / 4 * 90


def test_a_sweep_that_leaves_the_policy_greedy_is_followed_by_no_improvement():
    run = gridlab.Run(
        gridlab.World.from_map(["S"], gamma=0.5, step_reward=1), "value-iteration", measured=True
    )
    run.step("sweep", 3)
    assert unfolded(gpi_trace(run.history, 0.25), 0.25).rows["kind"][1:].tolist() == [EVALUATION] * 3
