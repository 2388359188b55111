import numpy as np
import pytest

from gridlab import load


@pytest.mark.parametrize("policy", [(1, 0, 0), (0.2, 0.5, 0.3), (1 / 3, 1 / 3, 1 / 3)])
def test_a_blind_policy_loses_by_how_uneven_it_is(policy):
    chances = np.array(policy)
    reward = load("rock-paper-scissors").mdp.model.reward
    assert chances @ reward @ chances == pytest.approx(-((chances - np.roll(chances, 1)) ** 2).sum() / 2)


def test_scissors_wins_after_rock_and_the_states_look_alike():
    mdp = load("rock-paper-scissors").mdp
    assert mdp.transitions(0, mdp.actions.index("scissors")) == [(1.0, 2, 1.0, False)]
    assert set(mdp.observation) == {0}
