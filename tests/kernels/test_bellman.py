import numpy as np
import pytest

from gridlab import World
from gridlab.kernels.bellman import best_table, evenly, q_table

LEFT, RIGHT = 0, 2


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize(("lead", "tied"), [(0, True), (0.9e-9, True), (1.1e-9, False), (1e-3, False)])
def test_actions_tie_within_a_billionth_of_their_terms(scale, lead, tied):
    mdp = World.from_map([".S."], success=1, gamma=0.5).mdp
    values = scale * np.array([1, 0, 1 + lead])
    best = best_table(mdp, values, np.array([1]))[0]
    assert np.flatnonzero(best).tolist() == ([LEFT, RIGHT] if tied else [RIGHT])


@pytest.mark.parametrize("actions", [1, 4, 300])
@pytest.mark.parametrize("rows", [0, 5, 500])
def test_sets_of_actions_become_even_splits(actions, rows):
    chosen = np.random.default_rng(0).random((rows, actions)) < 0.9
    np.testing.assert_array_equal(evenly(chosen), chosen / chosen.sum(axis=1, keepdims=True).clip(min=1))


@pytest.mark.parametrize("table", [q_table, best_table])
@pytest.mark.parametrize(("values", "state"), [(3, 3), (3, -1), (2, 1)])
def test_states_and_values_of_another_model_never_reach_a_kernel(table, values, state):
    with pytest.raises(IndexError, match="3 states"):
        table(World.from_map([".S."]).mdp, np.zeros(values), np.array([state]))
