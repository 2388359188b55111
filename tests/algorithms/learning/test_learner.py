"""What holds for every learner: the same bits by any route, sound reads, explanations and endings."""

from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from gridlab import InputError, Run, World
from gridlab.algorithms.learning import episodes, reinforce
from gridlab.algorithms.learning.specs import CRITICS, LEARNERS
from gridlab.runs import learner_referee
from gridlab.runs.frame import END
from tests.algorithms.learning.support import POLICY_LEARNERS, SPECS, finish, go, start
from tests.strategies import random_world

VARIANTS = [
    *((name, {}) for name in SPECS),
    ("td", {"lambda": 0.5}),
    ("td", {"n_steps": 3, "initial_value": 1}),
    ("sarsa", {"lambda": 0.5, "traces": "replacing"}),
    ("sarsa", {"n_steps": 3, "epsilon_decay": 0.9}),
    ("monte-carlo-control", {"visits": "every"}),
    ("dyna-q", {"kappa": 0.001, "initial_value": 1}),
    ("finite-differences", {"rollouts": 2}),
    ("actor-critic", {"objective": "average-reward"}),
    ("td", {"features": "coordinates"}),
    ("q-learning", {"features": "tiles:2"}),
    ("actor-critic", {"features": "blocks:2"}),
    ("reinforce", {"baseline": True}),
    *(("actor-critic", {"critic": critic}) for critic in list(CRITICS)[1:]),
    *((name, {"policy_class": "gaussian"}) for name in POLICY_LEARNERS),
    ("actor-critic", {"policy_class": "gaussian", "critic": "action-value"}),
]
every_variant = pytest.mark.parametrize(("name", "options"), VARIANTS)
every_learner = pytest.mark.parametrize("name", SPECS)


@pytest.fixture
def zeroed_buffers(monkeypatch):
    """The unused part of an episode's buffer may otherwise hold anything."""
    for module in (episodes, reinforce):
        monkeypatch.setattr(module, "np", SimpleNamespace(**vars(np) | {"empty": np.zeros}))


def bits(learner):
    return [array.tobytes() for array in learner.arrays()]


def read_everything(run):
    """Check all that a view can read."""
    frame = run.frame()
    learner, mdp, live = frame.algorithm, frame.mdp, frame.mdp.live
    policy, strengths, headings = frame.policy(live), learner.eligibility(live), learner.headings(live)
    assert policy.sum(1) == approx(1)
    assert not policy[~mdp.allowed(live)].any()
    assert frame.best(live).any(1).all()
    assert not np.isnan(frame.values).any()
    assert not np.isnan(frame.q(live)).any()
    assert strengths is None or ((strengths >= 0) & (strengths <= 1)).all()
    assert headings is None or np.isfinite(headings).all()
    assert learner.visits.sum() == learner.counts["steps"]
    assert (learner.trail < mdp.cells).all()
    assert 0 <= learner.pseudocode.current < len(learner.pseudocode.lines)
    assert 0 <= run.share_done(END) <= 1
    for state in range(min(mdp.cells, 30)):
        explanation = frame.explain(state)
        assert "nan" not in f"{explanation}{run.reason}"
        assert explanation.result in (None, approx(frame.values[state], rel=1e-11, abs=1e-12))


def test_options_of_one_name_are_of_one_kind():
    kinds = {(option.name, option.kind) for spec in LEARNERS for option in spec.options}
    assert len(kinds) == len(dict(kinds))


@every_variant
def test_any_batches_and_copies_reach_the_same_bits(name, options, zeroed_buffers):
    whole, single, copied = (
        start("aliased-gridworld", name, measured=measured, seed=5, steps=700, **options)
        for measured in (True, True, False)
    )
    go(whole, "step", 900)
    for _ in range(900):
        single.step("step")
    assert single.history.tobytes() == whole.history.tobytes()
    for target in (3, 400, 701, 900):
        checkpoint = copied.algorithm.copy()
        copied.algorithm.advance(target + 50, 10**9)
        checkpoint.advance(target, 10**9)
        assert bits(checkpoint) != bits(copied.algorithm)
        copied.algorithm = checkpoint
    assert bits(whole.algorithm) == bits(single.algorithm) == bits(copied.algorithm)


@every_variant
def test_random_worlds_can_be_read_at_any_moment(name, options):
    for seed in range(12):
        run = start(random_world(seed), name, measured=True, seed=seed, **options)
        read_everything(run)
        for steps in (1, 30, 300):
            go(run, "step", steps)
            read_everything(run)
        assert not np.isnan(
            run.history[["objective", "error", "evaluation_gap", "greedy_gap"]].tolist()
        ).any()
        assert run.ending is None


@every_variant
def test_random_worlds_get_last_words(name, options):
    for seed in range(12, 24):
        run = finish(start(random_world(seed), name, steps=500, seed=seed, **options))
        words = "the true value is" if run.algorithm.evaluates_only else "the optimum is"
        assert ("in the long run" if "objective" in options else words) in run.reason
        read_everything(run)


@pytest.mark.parametrize(("name", "options"), [each for each in VARIANTS if "policy_class" not in each[1]])
@pytest.mark.parametrize("world", ["jacks-car-rental", "rock-paper-scissors"])
def test_worlds_that_are_not_painted(world, name, options):
    run = start(world, name, **options)
    go(run, "episode", 3)
    read_everything(run)


@every_variant
def test_an_explanation_ends_on_the_stored_numbers(name, options):
    learner = go(start("russell-norvig-4x3", name, **options), "episode", 40)
    notes = learner.env.notes
    state = notes["state"][notes["step"].argmax()]
    explanation = learner.explain(state)
    assert explanation.result == (
        None if learner.values is None else approx(learner.values[state], rel=1e-14)
    )
    if name in POLICY_LEARNERS and "features" not in options:
        chances = [term.value for term in explanation.workings[-1].terms]
        assert chances == approx(learner.policy(np.array([state]))[0], rel=1e-13)


@pytest.mark.parametrize(
    ("name", "critic"),
    [("actor-critic", "compatible"), ("actor-critic", "advantage"), ("natural-actor-critic", None)],
)
def test_the_second_critics_update_is_explained_too(name, critic):
    learner = go(start("frozenlake-4x4", name, **({"critic": critic} if critic else {})), "step", 5000)
    state, action = int(learner.agent["left"]), int(learner.agent["action"])
    working = learner.explain(state).workings[-3]
    if critic == "advantage":
        assert working.value == approx(learner.q_critic.table[state, action], rel=1e-12)
    else:
        assert [term.value for term in working.terms] == approx(learner.fit.table[state], rel=1e-12)
        assert ("0.002 w" in working.remark) == (critic is None)


def test_an_explanation_in_words():
    world = World.from_map(["S.G"], gamma=0.5, step_reward=2, actions=["right"])
    run = start(world, "td", alpha=0.5)
    assert run.algorithm.explain(0).conclusion == "Not updated yet."
    learner = go(run, "step", 3)
    assert str(learner.explain(0)).splitlines() == [
        "V(s) ← V(s) + α [r + γ V(s′) − V(s)]",
        "TD error  → right from (0, 0) to (0, 1)  δ = 1.25",
        "    reward: r = 2",
        "    γ V(s′): 0.5 × 0.5 = 0.25",
        "    −V(s): −1 = −1",
        "Value  V(s) = 1.625",
        "    before: V(s) = 1",
        "    α δ: 0.5 × 1.25 = 0.625",
        "V(s) = 1 + 0.5 × 1.25 = 1.625",
        "Step 3: V 1 → 1.625",
    ]
    assert (learner.describe(), learner.focus, learner.trail.tolist()) == ("Episode 2, step 1", 1, [0, 1])
    assert learner.clock == {"step": 3, "episode": 1.5}


def test_a_return_shows_the_estimate_that_stands_for_what_the_time_limit_cut():
    """The first episode earns 1 + ½. The second adds ¼ of that estimate."""
    world = World.from_map(["S"], gamma=0.5, step_reward=1, time_limit=2, actions=["left"])
    learner = go(start(world, "monte-carlo", alpha=1), "episode", 2)
    assert [(term.arithmetic, term.value) for term in learner.explain(0).workings[0].terms] == [
        ("2 of them, discounted", 1.5),
        ("0.25 × 1.5", 0.375),
    ]


def test_a_clipped_spread_is_shown():
    run, shown = start("frozenlake-4x4", "reinforce", policy_class="gaussian", alpha=3), []
    for _ in range(300):
        run.step("episode")
        shown += [
            term
            for each in run.algorithm.explain(0).workings
            for term in each.terms
            if "clipped" in term.label
        ]
    assert shown
    assert {round(float(np.exp(term.value)), 9) for term in shown} <= {0.2, 2.5}


@pytest.mark.parametrize(
    ("world", "name", "options", "words"),
    [
        ("dyna-maze", "q-learning", {}, "α is automatic"),
        ("dyna-maze", "sarsa", {"epsilon_decay": 0.9}, "ε is multiplied by 0.9"),
        ("frozenlake-4x4", "dyna-q", {}, "the model counts them"),
        ("dyna-maze", "td", {"features": "blocks:3"}, "w · φ(s), over 6 features"),
        ("cliff-walking", "sarsa", {"alpha": 0.5, "alpha_decay": 0.999}, "α shrinks by 0.999"),
        ("frozenlake-4x4", "td", {}, "time limit, 100 steps; V(s′) stands for the rest"),
        ("cliff-walking", "td", {"lambda": 0.5}, "α [1 − z(s)]"),
        ("portals-5x5", "sarsa", {}, "the walk is unbroken"),
        ("portals-5x5", "monte-carlo", {}, "Nothing ends here, so an episode is cut after 132 steps"),
        ("cliff-walking", "reinforce", {"policy": "up"}, "softened"),
        ("cliff-walking", "actor-critic", {"policy_class": "gaussian"}, "σ is clipped"),
        ("cliff-walking", "natural-actor-critic", {}, "w fades"),
        ("cliff-walking", "finite-differences", {}, "from the model"),
    ],
)
def test_the_pseudocode_shows_all_that_is_done(world, name, options, words):
    lines, _, remarks = start(world, name, **options).algorithm.pseudocode
    assert any(words in line for line in (*lines, *remarks))


def test_with_set_step_sizes_the_pseudocode_claims_nothing_automatic():
    code = start("cliff-walking", "natural-actor-critic", alpha=0.1, critic_alpha=0.1).algorithm.pseudocode
    assert code.remarks == ("An episode is cut after 100,000 steps; V(s′) stands for the rest",)


@pytest.mark.parametrize("count", ["episodes", "steps"])
def test_a_count_stops_it_at_each_multiple(count):
    run = start("small-gridworld", "td", **{count: 25})
    for multiple in (25, 50):
        run.step("step")
        assert run.ending is None
        assert finish(run).counts[count] == multiple
        assert run.status == "stopped"
        assert run.reason.startswith(f"Stopped after {multiple} {count}. ")
    assert start("small-gridworld", "td", **{count: 0}).status == "stopped"


def test_the_last_words_give_the_optimum_and_a_cause():
    decoy = World.from_map(
        ["gS..G"],
        {"g": {"kind": "goal", "reward": 1}, "G": {"reward": 40}},
        gamma=0.5,
        actions=["left", "right"],
    )
    reasons = [
        finish(start(decoy, "q-learning", epsilon=0, episodes=50, seed=seed)).reason for seed in range(8)
    ]
    reasons = [reason for reason in reasons if "earns 1; the optimum is 10." in reason]
    assert all("never explores" in reason for reason in reasons)
    assert any("never visited 2 cells on the best routes, such as (0, 2)" in reason for reason in reasons)

    far = World.from_map(["S" + "." * 50 + "G"], gamma=0.9, time_limit=60)
    reason = finish(start(far, "q-learning", episodes=10)).reason
    assert "goal was never reached" in reason
    assert "nothing to learn from" in reason
    assert "look alike" in finish(start("short-corridor", "sarsa", episodes=10)).reason


def test_a_time_limit_that_hides_the_goal_is_named():
    reason = finish(start(World.from_map(["S......G"], time_limit=3), "sarsa", episodes=40)).reason
    assert "The time limit cut 40 of its 40 episodes." in reason
    assert "keeps exploring" not in reason


def test_sarsa_blames_exploring_only_where_its_route_is_the_better_one_to_explore_on():
    reason = finish(start("cliff-walking", "sarsa", episodes=5000)).reason
    assert "keeps exploring" in reason
    assert "visited" not in reason


def test_the_goal_is_not_blamed_where_the_best_route_avoids_it():
    world = World.from_map(["G" + "." * 30 + "S" + "." * 30 + "$"], {"$": {"reward": 5}}, time_limit=20)
    reason = finish(start(world, "q-learning", episodes=5)).reason
    assert "never visited" in reason
    assert "goal" not in reason


@pytest.mark.parametrize(("name", "step_reward"), [("td", -1), ("reinforce", 1)])
def test_more_episodes_are_not_offered_as_a_way_to_infinity(name, step_reward):
    rows = ["S.."] if name == "td" else ["S.G"]
    reason = finish(start(World.from_map(rows, gamma=1, step_reward=step_reward), name, steps=500)).reason
    assert "∞" in reason
    assert "more episodes" not in reason


def test_an_error_that_leaves_out_cells_says_so():
    run = finish(start(World.from_map(["S.G#."], gamma=1, step_reward=-1), "td", episodes=100))
    assert run.result().error == np.inf
    assert "in the cells that the policy can reach" in run.reason


def test_a_large_world_is_measured_where_it_stops():
    """Nothing is learned in ten steps, and the cell beside the goal is worth 1."""
    run = finish(start(World.from_map(["S" + "." * 300 + "G"]), "q-learning", steps=10, measured=True))
    assert run.history[["position", "error"]][-1].tolist() == approx((10, 1))


def test_a_learner_that_does_well_is_given_no_cause():
    reason = finish(start("cliff-walking", "q-learning", episodes=5000)).reason
    assert reason.endswith("Its greedy policy earns −13; the optimum is −13.")


def test_finite_differences_does_not_blame_episodes_that_it_never_learns_from():
    far = World.from_map(["S" + "." * 8 + "G"], gamma=0.9, time_limit=3, actions=["left", "right"])
    run = start(far, "finite-differences", episodes=200)
    before = run.result().start_value
    assert finish(run).result().start_value > 2 * before
    assert "nothing to learn from" not in run.reason
    assert "never reached" not in run.reason


@every_learner
def test_episodes_that_never_end_neither_hang_nor_fill_memory(name, monkeypatch):
    monkeypatch.setattr(learner_referee, "_LOST_BACKUPS", 300_000 * (6 if name == "dyna-q" else 1))
    run = start(World.from_map(["S.#G"], gamma=1, step_reward=-1), name, episodes=10**9)
    size = run.algorithm.nbytes
    assert "3 episodes had not ended after 100,000 steps" in finish(run).reason
    assert run.algorithm.nbytes == size
    read_everything(run)


@every_variant
def test_a_step_size_that_blows_up_ends_as_diverged(name, options):
    run = finish(start("small-gridworld", name, alpha=1e6, measured=True, **options))
    assert run.status == "diverged"
    assert "smaller step size" in run.reason
    read_everything(run)
    before = bits(run.algorithm)
    run.step("step", 10)
    assert bits(run.algorithm) == before


@pytest.mark.parametrize(("name", "options"), [("actor-critic", {}), ("reinforce", {"baseline": True})])
def test_a_critic_can_diverge_too(name, options):
    run = finish(start("portals-5x5", name, critic_alpha=1e6, **options))
    assert "estimates grew" in run.reason
    read_everything(run)


def test_history_thins_and_its_returns_are_means():
    run = start(World.from_map(["HSG"], actions=["left", "right"]), "td")
    learner, rows = go(run, "episode", 2**16), run.history[1:]
    assert rows["episodes"][:128].tolist() == list(range(1, 129))
    assert len(rows) == 128 + 9 * 64
    assert rows["return"] @ np.diff(rows["episodes"], prepend=0) == approx(learner.agent["goals"])
    assert np.isnan(rows["objective"]).all()


def test_the_exact_columns_by_hand():
    """At first V = 0, the policy earns ½, and the best action 1."""
    run = start(World.from_map(["HSG"], actions=["left", "right"]), "actor-critic", measured=True)
    assert run.history[["objective", "error", "evaluation_gap", "greedy_gap"]].tolist() == [(0.5,) * 4]


def test_what_was_learned_is_reported_apart_from_exploring():
    """Greedy, the agent always goes right. With ε = 0.2 it goes left, into the hole, one time in ten."""
    world = World.from_map(["HSG"], actions=["left", "right"])
    run = finish(start(world, "q-learning", alpha=1, epsilon=0.2, episodes=50, measured=True))
    result = run.result()
    assert (result.greedy_value, result.start_value, result.error) == approx((1, 0.9, 0))
    assert (result.greedy_outcomes["goal"], result.outcomes["goal"]) == approx((1, 0.9))
    assert run.history[["greedy_objective", "objective"]][-1].tolist() == approx((1, 0.9))
    assert result.to_json()["q"] == [[None, [0, 1], None]]
    assert run.q[0, 1].tolist() == [0, 1]
    assert str(result).index("the greedy policy earns 1: goal 100") < str(result).index(
        "ε = 0.2, it earns 0.9"
    )


@pytest.mark.parametrize("name", ["td", "q-learning", "actor-critic"])
def test_continuing_from_other_values(name):
    solved = Run(World.from_map(["S.G"], gamma=0.5), "optimum")
    assert Run(solved.world, name, earlier=solved, continuing=True).values.tolist() == [[0.5, 1, 0]]


def test_scaling_the_rewards_changes_no_policy():
    def policy(name, scale):
        world = World.from_map(["G..", "...", "..S"], {"G": {"reward": scale}}, step_reward=-scale)
        return go(start(world, name), "episode", 200).whole_policy()

    for name in list(SPECS)[2:]:
        assert policy(name, 2.0**-30).tolist() == policy(name, 2.0**30).tolist(), name


def test_finite_differences_refuses_a_world_that_it_would_never_finish():
    with pytest.raises(InputError, match="up to 12,000 states"):
        start(World.from_map(["." * 120] * 120), "finite-differences")


def test_what_is_given_displaces_a_worlds_saved_options_that_would_clash():
    assert finish(Run("cliff-walking", steps=50_000)).counts["steps"] == 50_000
    assert Run("random-walk-19", lambda_=0.9).options["n_steps"] == 1
    assert finish(Run("cliff-walking", order="in-place")).status == "converged"


@pytest.mark.parametrize("options", [{"lambda": 0.9}, {"n_steps": 3}, {"features": "tiles:2"}])
def test_until_finds_the_first_change_of_a_cell_that_others_reach(options):
    searched, stepped = (start("dyna-maze", "sarsa", **options) for _ in range(2))
    assert searched.until("cell", (3, 8))
    while not stepped.q[3, 8].any():
        stepped.seek(max(stepped.position + 1, searched.position - 300))
    assert stepped.position == searched.position
