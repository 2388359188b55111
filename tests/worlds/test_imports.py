from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from scipy.sparse import csr_matrix

from gridlab import InputError, load, solve
from gridlab.worlds.imports import from_arrays, from_gymnasium, installed_environments
from tests.tables import TAXI, plain_values

TOY_TEXT = [TAXI, "CliffWalking-v1", "CliffWalkingSlippery-v1", "FrozenLake-v1", "FrozenLake8x8-v1"]


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("name", TOY_TEXT)
def test_imports_agree_with_value_iteration_over_p(name, gamma):
    env = gymnasium.make(name)
    values = plain_values(env.unwrapped.P, gamma)
    result = solve(from_gymnasium(env, gamma=gamma))
    assert result.values[0, : len(values)] == pytest.approx(values, rel=1e-8, abs=1e-9)
    assert result.start_value == pytest.approx(env.unwrapped.initial_state_distrib @ values)


def test_an_imported_lake_is_the_bundled_one(tmp_path):
    from_gymnasium("FrozenLake-v1", gamma=0.99).save(tmp_path / "lake.gridlab")
    imported, bundled = solve(tmp_path / "lake.gridlab"), solve(load("frozenlake-4x4", gamma=0.99))
    assert imported.values[0] == pytest.approx(bundled.values.ravel())
    assert imported.outcomes == pytest.approx(bundled.outcomes)


def test_the_listing_has_only_tables():
    assert {name for name in installed_environments() if "/" not in name} >= set(TOY_TEXT)
    assert "Blackjack-v1" not in installed_environments()


@pytest.mark.parametrize(
    ("env", "says"),
    [
        ("Blackjack-v1", "no table"),
        ("Nothing-v0", "can't make"),
        (SimpleNamespace(P={0: {0: [(1, 0, 0)]}}), r"P\[0\]\[0\]: it must be a list"),
        (SimpleNamespace(P=[[[(0.5, 0, 1, False)]]]), "add up to 0.5"),
        (SimpleNamespace(P={"a": {}}), "whole numbers"),
    ],
)
def test_bad_environments_are_refused(env, says):
    with pytest.raises(InputError, match=says):
        from_gymnasium(env)


P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
BY_MOVE = R.T[:, :, None].repeat(3, axis=2)


@pytest.mark.parametrize("chances", [P, P.tolist(), P.astype(np.float32), [*map(csr_matrix, P)]])
@pytest.mark.parametrize("rewards", [R, csr_matrix(R), BY_MOVE, [*map(csr_matrix, BY_MOVE)]])
def test_the_toolbox_s_forest_in_each_layout(chances, rewards):
    assert solve(from_arrays(chances, rewards, gamma=0.9)).values[0] == pytest.approx(
        [26.244, 29.484, 33.484]
    )


@pytest.mark.parametrize(
    ("chances", "rewards", "says"),
    [
        (P[0], R, "square matrix"),
        (P.transpose(1, 0, 2), R, "square matrix"),
        (None, R, "square matrix"),
        (P, R.T, r"R must have the shape \(3, 2\)"),
        (P, R * np.nan, "action 0 from state 0 to 0 needs a reward"),
        (-P, R, "needs a chance"),
        (P * 0.9, R, "add up to 0.9"),
        (np.ones((2, 800, 800)), R, "limit"),
    ],
)
def test_bad_arrays_are_refused(chances, rewards, says):
    with pytest.raises(InputError, match=says):
        from_arrays(chances, rewards)


def test_an_imported_lake_keeps_its_map():
    lake = from_gymnasium("FrozenLake-v1")
    assert (lake.places["0"], lake.places["6"], lake.places["12"]) == ((0, 0), (2, 1), (0, 3))
    assert (lake.holes, lake.goals) == (("5", "7", "11", "12"), ("15",))
