import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from gymnasium.utils.env_checker import check_env

from gridlab import InputError, World, load
from gridlab.formats.loading import BUNDLED
from gridlab.worlds.gymnasium_code import gymnasium_code


def merged(outcomes):
    chances = Counter()
    for chance, *rest in outcomes:
        chances[*rest,] += chance
    return {rest: chance for rest, chance in chances.items() if chance > 0}


def assert_same_model(ours, theirs):
    assert list(ours.P) == list(theirs.P)
    for state, actions in theirs.P.items():
        for action, outcomes in actions.items():
            assert merged(ours.P[state][action]) == pytest.approx(merged(outcomes))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_world_passes_gymnasium_s_checks(name):
    check_env(load(name).to_gymnasium())


def test_it_looks_like_frozen_lake():
    ours = load("frozenlake-4x4", success=1).to_gymnasium("ansi")
    theirs = gymnasium.make("FrozenLake-v1", is_slippery=False, render_mode="ansi")
    assert ours.reset(seed=0) == theirs.reset(seed=0)
    assert np.array_equal(ours.desc, theirs.unwrapped.desc)
    for action in (1, 1, 2, 1, 2, 2):
        assert ours.render() == theirs.render()
        assert ours.step(action) == theirs.step(action)


def test_moves_are_seeded_and_follow_their_chances():
    env = World.from_map(["...", ".S.", "..."], success=0.8).to_gymnasium()

    def landings(seed):
        env.reset(seed=seed)
        return [(env.reset(), env.step(2)[0])[1] for _ in range(3000)]

    assert landings(1) == landings(1) != landings(2)
    assert Counter(landings(1)) == pytest.approx({5: 2400, 1: 300, 7: 300}, abs=70)


def test_the_time_limit_truncates():
    env = World.from_map("S.G", time_limit=2).to_gymnasium()
    env.reset()
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_bad_action_is_refused():
    env = load("short-corridor").to_gymnasium()
    env.reset()
    with pytest.raises(ValueError, match="from 0 to 1"):
        env.step(2)


def test_without_gymnasium_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.delitem(sys.modules, "gridlab.worlds.environment", raising=False)
    with pytest.raises(ImportError, match="pip install gymnasium"):
        load("frozenlake-4x4").to_gymnasium()


@pytest.mark.parametrize(
    "world",
    [
        *(World.from_map(generate_random_map(5, seed=seed), success=1 / 3) for seed in range(3)),
        load("frozenlake-8x8"),
        load("small-gridworld"),
        World.from_map(["S.H", "..G"], {"H": {"reward": -5}}, success=0.8, step_reward=-0.04, time_limit=7),
        World.from_map(["S", ".", "G"]),
    ],
)
def test_the_copied_code_makes_the_same_world(world):
    made = {}
    exec(gymnasium_code(world), made)
    theirs = made["env"].unwrapped
    assert_same_model(world.to_gymnasium(), theirs)
    assert np.flatnonzero(theirs.initial_state_distrib).tolist() == world.mdp.starts.tolist()
    assert (made["env"].spec.max_episode_steps or 0, made["gamma"]) == (
        world.rules.time_limit,
        world.rules.gamma,
    )


@pytest.mark.parametrize(
    ("name", "misfits"),
    [
        ("russell-norvig-4x3", "walls, goals that pay on exit"),
        ("portals-5x5", "portals, a bump reward"),
        ("windy-gridworld", "wind"),
        ("cliff-walking", "cliffs"),
        ("short-corridor", "aliases, reversed moves, fewer than four actions"),
        ("jacks-car-rental", "not painted"),
    ],
)
def test_what_frozen_lake_cannot_express_is_named(name, misfits):
    with pytest.raises(InputError, match=misfits):
        gymnasium_code(load(name))
