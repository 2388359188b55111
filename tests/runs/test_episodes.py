import numpy as np
import pytest

import gridlab
from gridlab.runs.episodes import ENDLESS_STEPS, Episode, sample_episodes

LEFT, DOWN, RIGHT, UP = range(4)


def always(world, action):
    return np.eye(4)[np.full(world.mdp.states, action)]


def test_the_best_policy_wins_about_1480_of_2000_on_the_lake():
    world = gridlab.load("frozenlake-4x4")
    policy = np.nan_to_num(gridlab.solve(world).policy.reshape(16, 4))
    sample = sample_episodes(world.mdp, policy, 2000, seed=1)
    assert sample.expected == pytest.approx(0.7402, abs=5e-5)
    assert sample.goals == sample.rewards.sum() == pytest.approx(1480, abs=80)  # four deviations
    assert (sample.rewards == sample_episodes(world.mdp, policy, 2000, seed=1).rewards).all()
    assert (sample.rewards != sample_episodes(world.mdp, policy, 2000, seed=2).rewards).any()


def test_endless_episodes_and_their_expectation_are_cut_alike():
    world = gridlab.World.from_map(["S.G"], step_reward=-1)
    sample = sample_episodes(world.mdp, always(world, LEFT), 3)
    assert sample.limit == ENDLESS_STEPS
    assert [*sample.rewards, sample.expected] == pytest.approx([-ENDLESS_STEPS] * 4)


def test_a_slip_is_a_move_that_went_sideways():
    world = gridlab.World.from_map(["...", ".S.", "..."], success=1 / 3)
    seen = set()
    for seed in range(30):
        episode = Episode(world, world.mdp, seed)
        episode.take(RIGHT)
        seen.add((episode.state, episode.last.meant, episode.describe()))
    assert seen == {
        (5, None, "Step 1: → right · reward 0 · total reward 0"),
        (1, RIGHT, "Step 1: → right, but slipped up · reward 0 · total reward 0"),
        (7, RIGHT, "Step 1: → right, but slipped down · reward 0 · total reward 0"),
    }


@pytest.mark.parametrize("tile", [{"reversed": True}, {"kind": "portal", "to": [0, 0]}])
def test_reversals_and_portals_are_not_slips(tile):
    world = gridlab.World.from_map(["SXG"], {"X": tile})
    episode = Episode(world, world.mdp)
    episode.take(RIGHT)
    episode.take(RIGHT)
    assert (episode.trail, episode.last.meant) == ([0, 1, 0], None)


def test_an_exit_takes_one_more_step_and_the_limit_cuts():
    world = gridlab.World.from_map(["SG"], terminal_reward="exit", time_limit=2)
    won, late = Episode(world, world.mdp), Episode(world, world.mdp)
    for _ in range(2):
        won.take(RIGHT)
        late.take(LEFT)
    assert (won.outcome, won.reward, won.trail) == ("goal", 1, [0, 1])
    assert late.outcome == "out of time"
