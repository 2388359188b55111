from collections import Counter
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import gridlab
from gridlab import World
from gridlab.worlds import dynamics
from tests import reference
from tests.strategies import random_world


def merged(transitions):
    chances = Counter()
    for chance, *result in transitions:
        chances[tuple(result)] += float(chance)
    return dict(chances)


@pytest.mark.parametrize("slippery", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_lake_is_gymnasiums(seed, slippery):
    rows = generate_random_map(size=3 + seed, seed=seed)
    theirs = gymnasium.make("FrozenLake-v1", desc=rows, is_slippery=slippery).unwrapped.P
    mdp = World.from_map(rows, success=1 / 3 if slippery else 1).mdp
    for state, action in np.ndindex(mdp.states, 4):
        assert merged(mdp.transitions(state, action)) == pytest.approx(merged(theirs[state][action]))


@pytest.mark.parametrize("slippery", [False, True])
def test_the_cliff_is_gymnasiums(slippery):
    theirs = gymnasium.make("CliffWalking-v1", is_slippery=slippery).unwrapped.P
    mdp = gridlab.load("cliff-walking", success=1 / 3 if slippery else 1).mdp
    assert len(mdp.live) == 37
    for state in mdp.live:
        for action, their_action in enumerate([3, 2, 1, 0]):  # theirs are up, right, down, left
            assert merged(mdp.transitions(state, action)) == pytest.approx(
                merged(theirs[state][their_action])
            )


def assert_follows_the_rules(world):
    mdp = world.mdp
    exits = {"goal": mdp.cells, "hole": mdp.cells + 1}
    assert [mdp.cell(state) for state in mdp.starts] == reference.starts(world)
    for state in mdp.live:
        for action, name in enumerate(world.actions):
            expected = [
                (chance, exits.get(ahead) or mdp.state(ahead), float(reward))
                for chance, ahead, reward in reference.transitions(world, mdp.cell(state), name)
            ]
            found = [transition[:3] for transition in mdp.transitions(state, action)]
            assert merged(found) == pytest.approx(merged(expected))


@pytest.mark.parametrize("seed", range(100))
def test_every_tile_and_rule(seed):
    assert_follows_the_rules(random_world(seed))


@pytest.mark.parametrize("seed", range(30))
def test_an_edited_world_is_traced_as_a_new_one(seed, monkeypatch):
    monkeypatch.setattr(dynamics, "_LARGE", 0)
    monkeypatch.setattr(dynamics, "_ORIGINS", type(dynamics._ORIGINS)())
    random, small = np.random.default_rng(seed), random_world(seed)
    before = replace(small, cells=np.tile(small.cells, (6, 2)))
    unedited = before.mdp.model.successor.copy()
    cells = before.cells.copy()
    cells[random.integers(small.shape[0], len(cells)), 0] = random.choice(small.cells.ravel())
    edited = replace(before, cells=cells).with_rules(step_reward=-2)

    assert_follows_the_rules(edited)
    assert len(np.unique(edited.mdp.model.table[: cells.size])) == len(edited.mdp.model.chance)
    assert (before.mdp.model.successor == unedited).all()


def test_more_patterns_than_the_first_hash_table_holds():
    symbols = list("abdeijklmnopq")
    grid = np.random.default_rng(0).choice(symbols, (26, 26))
    tiles = {symbol: {"reward": number} for number, symbol in enumerate(symbols)}
    world = World.from_map(["".join(row) for row in grid], tiles, actions=["up"], success=0.8)
    assert len(world.mdp.model.chance) > 512
    assert_follows_the_rules(world)
