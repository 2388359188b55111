"""What holds for every learner: the same bits by any route, sound reads, explanations and endings."""

import numpy as np
import pytest
from pytest import approx

from gridlab import InputError, World
from gridlab.algorithms.learning import stopping
from gridlab.algorithms.learning.specs import CRITICS, LEARNERS
from tests.algorithms.learning.support import ENTRIES, finish, go, start
from tests.strategies import random_world

VARIANTS = [
    *((name, {}) for name in ENTRIES),
    ("td", {"lambda": 0.5}),
    ("reinforce", {"baseline": True}),
    *(("actor-critic", {"critic": critic}) for critic in CRITICS[1:]),
    *((name, {"policy_class": "gaussian"}) for name in list(ENTRIES)[4:]),
    ("actor-critic", {"policy_class": "gaussian", "critic": "action-value"}),
]
every_variant = pytest.mark.parametrize(("name", "options"), VARIANTS)
every_learner = pytest.mark.parametrize("name", ENTRIES)


def bits(learner):
    return [array.tobytes() for array in learner.state], learner.ending


def read_everything(learner):
    """Check all that a view can read."""
    mdp, live = learner.mdp, learner.mdp.live
    policy, strengths, headings = learner.policy(live), learner.eligibility(live), learner.headings(live)
    assert policy.sum(1) == approx(1)
    assert not policy[~mdp.allowed(live)].any()
    assert learner.best(live).any(1).all()
    assert not np.isnan(learner.values).any()
    assert not np.isnan(learner.q(live)).any()
    assert strengths is None or ((strengths >= 0) & (strengths <= 1)).all()
    assert headings is None or np.isfinite(headings).all()
    assert learner.visits.sum() == learner.counts["steps"]
    assert (learner.trail < mdp.cells).all()
    lines, current = learner.pseudocode
    assert 0 <= current < len(lines)
    assert 0 <= learner.progress <= 1
    for state in range(min(mdp.cells, 30)):
        explanation = learner.explain(state)
        assert "nan" not in f"{explanation}{learner.describe()}"
        assert explanation.result in (None, approx(learner.values[state], rel=1e-12, abs=1e-13))


def test_options_of_one_name_are_of_one_kind():
    kinds = {(option.name, option.kind) for spec in LEARNERS for option in spec.options}
    assert len(kinds) == len(dict(kinds))


@every_variant
def test_any_batches_and_copies_reach_the_same_bits(name, options):
    def begin(measured):
        return start("aliased-gridworld", name, measured=measured, seed=5, steps=700, **options)

    whole, single, copied = begin(True), begin(True), begin(False)
    rows = go(whole, "step", 1500)
    assert go(single, "step", 1500, work=1).tobytes() == rows.tobytes()
    for target in (3, 400, 701, 1500):
        checkpoint = copied.copy()
        go(copied, "step", target + 50, work=37)
        copied = checkpoint
        go(copied, "step", target)
        read_everything(copied)
    assert bits(whole) == bits(single) == bits(copied)


@every_variant
def test_random_worlds_can_be_read_at_any_moment(name, options):
    for seed in range(12):
        learner = start(random_world(seed), name, measured=True, seed=seed, **options)
        read_everything(learner)
        for steps in (1, 30, 300):
            rows = go(learner, "step", steps)
            read_everything(learner)
            assert not np.isnan(rows[["objective", "error", "evaluation_gap", "greedy_gap"]].tolist()).any()
        assert learner.ending is None


@every_learner
@pytest.mark.parametrize("world", ["jacks-car-rental", "rock-paper-scissors"])
def test_worlds_that_are_not_painted(world, name):
    learner = start(world, name)
    go(learner, "episode", 3)
    read_everything(learner)


@every_variant
def test_an_explanation_ends_on_the_stored_numbers(name, options):
    learner = start("russell-norvig-4x3", name, **options)
    go(learner, "episode", 40)
    notes = learner.state.notes
    state = notes["state"][notes["step"].argmax()]
    explanation = learner.explain(state)
    if learner.aims_at_optimum and learner.parameters:
        assert explanation.result is None
    else:
        assert explanation.result == approx(learner.values[state], rel=1e-15)
    if learner.parameters:
        chances = [term.value for term in explanation.workings[-1].terms]
        assert chances == learner.policy(np.array([state]))[0].tolist()


def test_an_explanation_in_words():
    world = World.from_map(["S.G"], gamma=0.5, step_reward=2, actions=["right"])
    learner = start(world, "td", alpha=0.5)
    assert learner.explain(0).conclusion == "Not updated yet."
    go(learner, "step", 3)
    assert str(learner.explain(0)).splitlines() == [
        "V(s) ← V(s) + α [r + γ V(s′) − V(s)]",
        "TD error  → right from (0, 0) to (0, 1)  δ = 1.25",
        "    reward: r = 2",
        "    γ V(s′): 0.5 × 0.5 = 0.25",
        "    −V(s): −1 = −1",
        "Value  V(s) = 1.625",
        "    before: V(s) = 1",
        "    α δ: 0.5 × 1.25 = 0.625",
        "Step 3: V 1 → 1.625",
    ]
    assert (learner.describe(), learner.focus, learner.trail.tolist()) == ("Episode 2, step 1", 1, [0, 1])
    assert learner.clock == {"step": 3, "episode": 1.5}


@pytest.mark.parametrize("count", ["episodes", "steps"])
def test_a_count_stops_it_at_each_multiple(count):
    learner = start("small-gridworld", "td", **{count: 25})
    for multiple in (25, 50):
        learner.advance("step", np.inf, 1)
        assert learner.ending is None
        assert finish(learner).counts[count] == multiple
        assert learner.ending[:2] == ("stopped", f"Stopped after {multiple} {count}.")
    assert start("small-gridworld", "td", **{count: 0}).ending.status == "stopped"


def test_the_reason_says_why_nothing_was_learned():
    reason = finish(start(World.from_map(["S#G"]), "q-learning", episodes=10)).ending.reason
    assert "goal was never reached" in reason
    assert "nothing to learn from" in reason
    assert "look alike" in finish(start("short-corridor", "sarsa", episodes=10)).ending.reason


@every_learner
def test_episodes_that_never_end_neither_hang_nor_fill_memory(name, monkeypatch):
    monkeypatch.setattr(stopping, "_LOST_STEPS", 300_000)
    learner = start(World.from_map(["S.#G"], gamma=1, step_reward=-1), name, episodes=10**9)
    size = learner.nbytes
    assert "3 episodes had not ended after 100,000 steps" in finish(learner).ending.reason
    assert learner.nbytes == size
    read_everything(learner)


@every_variant
def test_a_step_size_that_blows_up_ends_as_diverged(name, options):
    learner = finish(start("small-gridworld", name, alpha=1e6, measured=True, **options))
    assert learner.ending.status == "diverged"
    assert "smaller step size" in learner.ending.reason
    read_everything(learner)
    before = bits(learner)
    learner.advance("step", np.inf, 10)
    assert bits(learner) == before


def test_a_critic_can_diverge_too():
    learner = finish(start("portals-5x5", "actor-critic", critic_alpha=3))
    assert "estimates grew" in learner.ending.reason
    read_everything(learner)


def test_history_thins_and_its_returns_are_means():
    learner = start(World.from_map(["HSG"], actions=["left", "right"]), "td")
    rows = go(learner, "episode", 2**16)
    assert rows["episodes"][:128].tolist() == list(range(1, 129))
    assert len(rows) == 128 + 9 * 64
    assert rows["return"] @ np.diff(rows["episodes"], prepend=0) == approx(learner.agent["goals"])
    assert np.isnan(rows["objective"]).all()


def test_the_exact_columns_by_hand():
    """At first V = 0, the policy earns ½, and the best action 1."""
    learner = start(World.from_map(["HSG"], actions=["left", "right"]), "actor-critic", measured=True)
    assert learner.opening()[["objective", "error", "evaluation_gap", "greedy_gap"]].tolist() == [(0.5,) * 4]


@pytest.mark.parametrize("name", ["td", "q-learning", "actor-critic"])
def test_continuing_from_other_values(name):
    world = World.from_map(["S.G"], gamma=0.5)
    assert start(world, name, first_values=np.array([0.5, 1, 0])).values.tolist() == [0.5, 1, 0]


def test_scaling_the_rewards_changes_no_policy():
    def policy(name, scale):
        world = World.from_map(["G..", "...", "..S"], {"G": {"reward": scale}}, step_reward=-scale)
        learner = start(world, name)
        go(learner, "episode", 200)
        return learner.whole_policy()

    for name in list(ENTRIES)[2:]:
        assert policy(name, 2.0**-30).tolist() == policy(name, 2.0**30).tolist(), name


def test_finite_differences_refuses_a_world_that_it_would_never_finish():
    with pytest.raises(InputError, match="up to 12,000 states"):
        start(World.from_map(["." * 120] * 120), "finite-differences")
