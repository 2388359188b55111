"""Everything that needs no window works on a table world, and speaks of its states by name."""

import numpy as np
import pytest

from gridlab import InputError, Run, check, load, solve
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.coursework.tables import save_table
from gridlab.runs.episodes import Episode, sample_episodes
from gridlab.worlds.table import TableWorld

# With γ = 0.9, gambling is worth 0.5 × 6 − 0.5 × 2 = 2 in "deep end", so diving is worth 0.8 in "Pool".
ROWS = [
    ("Pool", "dive", "deep end", 1, -1),
    ("Pool", "Leave", "end", 1, 0),
    ("deep end", "bet-1", "end", 0.5, 6),
    ("deep end", "bet-1", "end", 0.5, -2),
    ("deep end", "Leave", "end", 1, 0),
]
POOL = TableWorld.from_rows(ROWS, start={"Pool": 0.75, "deep end": 0.25})


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_algorithm_finds_its_answer_and_explains_it_by_name(name):
    run = Run(POOL, name, **({"episodes": 20_000} if CATALOGUE[name].learns else {}))
    run.finish()
    result, frame = run.result(), run.frame()
    if frame.algorithm.evaluates_only:
        assert result.values[0] == pytest.approx([(0.9 - 1) / 2, 1, 0], abs=0.15)
    elif frame.algorithm.__class__.__name__.startswith("AverageReward"):
        assert result.policy[0, 1, 2] > 0.9
    else:
        assert result.greedy_value == pytest.approx(0.75 * 0.8 + 0.25 * 2)
    assert result.policy[0, 0, 2] == result.policy[0, 1, 0] == 0
    words = [
        result,
        frame.algorithm.describe(),
        *frame.algorithm.pseudocode.lines,
        *map(frame.explain, range(3)),
    ]
    assert [each for each in map(str, words) if "cell" in each or "(0, 0)" in each or "(0, 1)" in each] == []


def test_episodes_follow_the_chances_of_the_starts_and_the_rows():
    policy = solve(POOL).frame().whole_policy()
    sample = sample_episodes(POOL.mdp, policy, 20_000)
    assert (sample.expected, sample.ends, sample.goals) == (pytest.approx(1.25), 20_000, 0)
    assert sample.rewards.mean() == pytest.approx(1.25, abs=0.12)
    assert np.isin(sample.rewards, (6, -2)).mean() == pytest.approx(0.25, abs=0.015)
    episode = Episode(POOL, POOL.mdp, seed=0)
    said = [episode.describe()]
    for action in (0, 1):
        episode.take(action)
        said.append(episode.describe().split(" · ")[0])
    assert said == ["Starts at Pool", "Step 1: dive, to deep end", "Reached end after 2 steps"]


def test_a_learner_starts_by_the_same_chances():
    run = Run(POOL, "td", policy="Leave", episodes=4000)
    run.finish()
    assert run.algorithm.visits[1] == pytest.approx(1000, abs=110)


def test_running_until_a_named_state_or_the_policy_changes():
    run = Run(POOL, "value-iteration", order="in-place")
    assert run.until("cell", "deep end") and run.algorithm.values.tolist() == [0, 2, 0]
    run = Run(POOL, "value-iteration", order="in-place")
    assert run.until("policy") and run.algorithm.counts["backups"] == 2


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ([0.8, 2], "values"),
        ("[0.8 2.  0. ]", "values"),
        ({"deep end": 2.0, "Pool": 0.8, "end": 0}, "values"),
        ("V(deep end) = 2\nV(pool) = 0.8", "values"),
        ("State;Value\ndeep end;2\nPool;0,8\n", "values"),
        ({"Pool": {"dive": 0.8, "Leave": 0}, "deep end": {"bet-1": 2, "Leave": 0}}, "q"),
        (
            {("Pool", "dive"): 0.8, ("Pool", "Leave"): 0, ("deep end", "bet-1"): 2, ("deep end", "Leave"): 0},
            "q",
        ),
        ("state,action,q\nPool,dive,0.8\nPool,Leave,0\ndeep end,bet-1,2\ndeep end,Leave,0", "q"),
        ({"Pool": "dive", "deep end": "bet-1"}, "policy"),
        ("deep end -> bet-1\nPool -> dive", "policy"),
        (["dive", "bet-1"], "policy"),
        ({0: "dive", 1: "bet-1"}, "policy"),
        ([0, 2, 0], "policy"),
    ],
)
def test_answers_by_name_or_by_number(answer, kind):
    verdict = check(POOL, answer)
    assert (verdict.right, verdict.kind) == (True, kind)


def test_a_wrong_answer_is_told_by_name():
    assert "The first wrong state is deep end: you have 7" in str(check(POOL, {"Pool": 0.8, "deep end": 7}))
    with pytest.raises(InputError, match="given twice"):
        check(POOL, "Pool: 1\nPool: 2")
    with pytest.raises(InputError, match="unknown state 'pol'"):
        check(POOL, {"pol": 0.8, "deep end": 2})


@pytest.mark.parametrize(("values", "slip"), [([2.6, 4], "reward-unweighted"), ([0.9, 1.8], None)])
def test_slips(values, slip):
    assert check(POOL, values).to_json()["slip"] == slip


def test_sarsa_s_values_are_those_of_the_best_exploring_policy():
    # With ε = 0.5 the deep end is worth 0.75 × 2, so a dive is worth 0.9 × 1.5 − 1.
    q = {"Pool": {"dive": 0.35, "Leave": 0}, "deep end": {"bet-1": 2, "Leave": 0}}
    assert check(POOL, q, "sarsa", epsilon=0.5, tolerance=1e-9).right


@pytest.mark.parametrize("table", ["values", "q", "policy"])
@pytest.mark.parametrize(
    "name", ["student-mdp", "gamblers-problem", "rock-paper-scissors", "maximization-bias"]
)
def test_an_exported_table_is_a_right_answer(name, table, tmp_path):
    save_table(Run(name, "optimum"), tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text(encoding="utf-8").startswith("state,")
    assert check(name, tmp_path / "t.csv", kind=table).right


def test_names_are_not_exported_as_formulas(tmp_path):
    world = TableWorld.from_rows([("=1+1", "@go", "end", 1, 3)])
    save_table(Run(world, "optimum"), tmp_path / "q.csv", "q")
    assert (tmp_path / "q.csv").read_text(encoding="utf-8").split() == ["state,'@go", "'=1+1,3", "end,"]
    assert check(world, tmp_path / "q.csv").right


def test_a_policy_from_a_file(tmp_path):
    (tmp_path / "pi.txt").write_text("facebook: quit\nclass-1: study\nclass-2: sleep\nclass-3: study\n")
    run = Run(load("student-mdp"), "policy-evaluation", policy=str(tmp_path / "pi.txt"))
    run.finish()
    assert run.result().values[0].tolist() == [-2, -2, 0, 10, 0]
    with pytest.raises(InputError, match="state class-1 takes an action that is not allowed"):
        Run("student-mdp", "policy-evaluation", policy=["quit", "pub", "sleep", "study"])


@pytest.mark.parametrize("seed", range(10))
def test_reinforce_does_not_settle_for_the_safe_action(seed):
    run = Run("one-step-mdp", steps=5000, seed=seed)
    run.finish()
    assert run.result().start_value > 1.9


@pytest.mark.parametrize("algorithm", ["policy-iteration", "dyna-q"])
@pytest.mark.parametrize("rows", [ROWS[:4], ROWS[:1] + ROWS[4:] + ROWS[2:4], ROWS[::-1], ROWS[1:]])
def test_a_run_continues_after_rows_are_removed_or_moved(algorithm, rows):
    earlier, world = Run(POOL, algorithm), TableWorld.from_rows(rows, start="Pool")
    earlier.step(earlier.spec.units[1], 20)
    run = Run(
        world,
        algorithm,
        earlier=earlier,
        continuing=True,
        **({"episodes": 5000} if earlier.spec.learns else {}),
    )
    run.finish()
    assert run.result().best_actions == solve(world).best_actions


def solved_over_p(env, gamma):
    V, policy = np.zeros(env.nS), np.zeros(env.nS, int)
    for _ in range(400):
        for s in range(env.nS):
            q = [sum(p * (r + gamma * V[to]) for p, to, r, _ in env.P[s][a]) for a in range(env.nA)]
            V[s], policy[s] = max(q), np.argmax(q)
    return V, policy


def test_a_program_may_choose_the_action_that_the_best_one_stands_in_for():
    world = load("student-mdp")
    policy = solved_over_p(world.to_gymnasium(), 1)[1]
    assert not world.mdp.allowed()[np.arange(5), policy].all()
    assert check(world, policy).right
    assert check(world, solved_over_p, algorithm="value-iteration").right
