import numpy as np
import pytest

import gridlab
from gridlab import InputError, Run


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda run: run.seek(2.5), "position must be a whole number"),
        (lambda run: run.seek(float("nan")), "whole number"),
        (lambda run: run.seek(10**400), "whole number"),
        (lambda run: run.algorithm.explain(99), "from 0 to 15"),
        (lambda run: Run(run.world, "sarsa").algorithm.explain(-1), "from 0 to 15"),
        (lambda run: run.seek("3"), "whole number"),
        (lambda run: run.step("sweep", 0.5), "count must be a whole number"),
        (lambda run: run.step("sweep", float("inf")), "whole number"),
        (lambda run: run.back("sweep", None), "whole number"),
        (lambda run: run.step(3), "unknown unit"),
        (lambda run: run.evaluate((0, 6)), r"\(0, 6\) is outside this world of 4×4"),
        (lambda run: run.improve((-1, 1)), "outside"),
        (lambda run: run.evaluate((0.5, 1)), "row must be a whole number"),
        (lambda run: run.evaluate(5), r"a cell is \(row, column\)"),
        (lambda run: run.evaluate((1, (2, 3))), "column must be a whole number"),
        (lambda run: Run(["SG"]), "give a world"),
        (lambda run: gridlab.solve("frozenlake"), "did you mean"),
        (lambda run: Run(run.world, policy=np.zeros(5)), "5 entries"),
        (lambda run: Run(run.world, policy=np.full((16, 4), 0.7)), "not a policy"),
    ],
)
def test_a_bad_argument_is_refused_and_moves_nothing(call, words):
    run = Run("small-gridworld")
    with pytest.raises(InputError, match=words):
        call(run)
    assert run.position == 0


def test_numpys_numbers_are_whole_numbers():
    run = Run("small-gridworld")
    run.seek(np.int64(3))
    run.step("backup", 2.0)
    assert run.position == 5
    run.evaluate(np.array([0, 1]))
    assert run.values[0, 1] == -1.75


def test_a_world_can_be_named(tmp_path):
    gridlab.load("cliff-walking").save(tmp_path / "cliff.gridlab")
    assert (
        gridlab.solve("cliff-walking").start_value
        == gridlab.solve(tmp_path / "cliff.gridlab").start_value
        == -13
    )


@pytest.mark.parametrize(
    "form", [lambda chances: chances, lambda chances: np.nan_to_num(chances).argmax(-1).ravel().tolist()]
)
def test_a_policy_can_be_an_array(form):
    run = Run("cliff-walking", "policy-evaluation", policy=form(gridlab.solve("cliff-walking").policy))
    run.finish()
    assert run.values[3, 0] == -13
