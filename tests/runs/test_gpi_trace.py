import math

import numpy as np
import pytest

import gridlab
from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT
from gridlab.runs.gpi_trace import gpi_trace, phase_time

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


def test_truncated_evaluation_falls_short_and_value_iteration_hugs_the_lower_wall():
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
