from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from gymnasium.utils.env_checker import check_env

import gridlab.envs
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
def test_every_bundled_world_passes_gymnasium_s_checks(name, qapp):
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


def test_it_has_frozen_lake_s_sizes_and_first_states():
    ours, theirs = load("frozenlake-8x8").to_gymnasium(), gymnasium.make("FrozenLake8x8-v1").unwrapped
    assert (ours.nS, ours.nA) == (64, 4)
    assert np.array_equal(ours.initial_state_distrib, theirs.initial_state_distrib)
    assert World.from_map("S.SG").to_gymnasium().initial_state_distrib.tolist() == [0.5, 0, 0.5, 0]


@pytest.mark.parametrize(("asked", "length"), [(None, 5), (3, 3), (8, 8), (-1, None)])
def test_max_episode_steps_replaces_the_time_limit(asked, length):
    world = World.from_map("S.G", time_limit=5)
    gridlab.envs.register("Corridor-v0", world)
    for env in (
        world.to_gymnasium(max_episode_steps=asked),
        gymnasium.make("Corridor-v0", max_episode_steps=asked),
        gymnasium.make(world.to_gymnasium().spec, max_episode_steps=asked),
    ):
        env.reset()
        assert next((count for count in range(1, 20) if env.step(0)[3]), None) == length
        assert env.spec.max_episode_steps == length


def test_a_bundled_world_is_made_by_name():
    ours = gymnasium.make("gridlab.envs:gridlab/frozenlake-4x4-v0")
    assert_same_model(ours.unwrapped, gymnasium.make("FrozenLake-v1").unwrapped)


def test_frames_show_the_agent_move(qapp):
    env = gymnasium.make(World.from_map(["S..", "..G"]).to_gymnasium().spec, render_mode="rgb_array_list")
    env.reset()
    env.step(2)
    before, after = env.render()
    assert (before.shape, before.dtype) == (after.shape, np.uint8) == ((128, 192, 3), np.uint8)
    changed = (before != after).reshape(2, 64, 3, 64, 3).any(axis=(1, 3, 4))
    assert changed.tolist() == [[True, True, False], [False, False, False]]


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
