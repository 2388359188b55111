import numpy as np
from pytest import approx
from scipy.special import softmax

from gridlab.algorithms.learning.softmax import Memos, draw_by_odds, odds_of
from gridlab.kernels.sampling import seeded


def test_remembered_odds_follow_every_change_of_theta():
    dice, memos, thetas = np.random.default_rng(0), Memos.of(2, 3), np.zeros((4, 3))
    for _ in range(300):
        s = dice.integers(4)
        odds, total = odds_of(thetas[s], memos, s % 2)  # two observations share each page
        assert odds / total == approx(softmax(thetas[s]), rel=1e-12, abs=1e-300)
        thetas[s, dice.integers(3)] += dice.choice([0, 0, 1e-9, -0.7, 900])


def test_actions_are_drawn_by_their_odds_and_barred_ones_never():
    theta, random = np.array([-np.inf, np.log(3), -np.inf, 0, -np.inf]), seeded(0)
    odds, total = odds_of(theta, Memos.of(1, 5), 0)
    with np.errstate(over="ignore"):
        counts = np.bincount([draw_by_odds(random, odds, total) for _ in range(4000)], minlength=5)
    assert counts == approx([0, 3000, 0, 1000, 0], rel=0.1)
