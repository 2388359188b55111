import numpy as np
import pytest

from gridlab import load
from gridlab.kernels.moves import draw_step
from gridlab.kernels.sampling import index_at, seeded, seeded_each, uniform
from gridlab.models import UNDECIDED

LAST_MARK = 1 - 2**-53
pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # of the hash, which runs as Python here


def test_many_seeds_get_the_states_that_numpy_gives_each():
    seeds = np.append([0, 1, 2, 2**31, 2**32 - 1], np.random.default_rng(0).integers(2**32, size=200))
    expected = [np.random.SeedSequence(seed).generate_state(1, np.uint64)[0] for seed in seeds]
    assert seeded_each(seeds.astype(np.uint32)).tolist() == expected


@pytest.mark.parametrize(
    ("chances", "marks", "indices"),
    [
        ([0, 0.25, 0, 0.75, 0], [0, 0.2499, 0.25, LAST_MARK], [1, 1, 3, 3]),
        ([0.5, 0.4999999, 0, 0], [0.5, 0.99999995, LAST_MARK], [1, 1, 1]),
        ([0.125] * 8, [0.1, 0.5, 0.7, LAST_MARK], [0, 4, 5, 7]),
        ([1], [0, LAST_MARK], [0, 0]),
    ],
)
def test_a_mark_falls_to_the_index_whose_share_holds_it(chances, marks, indices):
    assert [index_at(mark, np.array(chances, float)) for mark in marks] == indices


@pytest.mark.parametrize(
    ("name", "rules", "parts"),
    [
        ("cliff-walking", {}, 1),
        ("frozenlake-8x8", {}, 64),
        ("frozenlake-4x4", {"success": 0.5}, 64),  # its shares end where parts do
        ("frozenlake-4x4", {"success": 0.999}, 64),
        ("jacks-car-rental", {}, 2),
    ],
)
def test_a_guided_draw_is_the_one_that_the_chances_give(name, rules, parts):
    mdp, random, choices = load(name, **rules).mdp, seeded(1), np.random.default_rng(0)
    assert mdp.guide.shape[1] == parts
    for s in choices.choice(mdp.live, 2000):
        a = choices.choice(np.flatnonzero(mdp.allowed(np.array([s]))[0]))
        successors, chances, rewards = mdp.model.outcomes(s, a)
        outcome = np.searchsorted(chances.cumsum(), uniform(random.copy()), "right")
        assert draw_step(random, mdp.model, mdp.guide, s, a)[:2] == (successors[outcome], rewards[outcome])


def test_the_guide_table_of_a_lake_decides_all_but_two_parts_for_each_action():
    mdp = load("frozenlake-4x4").mdp
    assert (mdp.guide[mdp.model.table[0]] == UNDECIDED).sum(axis=0).tolist() == [2, 2, 2, 2]
