"""An experiment gives the numbers of single runs, however its work is shared out."""

import csv
import json
import threading
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import gridlab
from gridlab import InputError, Run, World, experiment
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.algorithms.learning import finite_differences
from gridlab.algorithms.learning.specs import CRITICS
from gridlab.cli.main import main
from gridlab.coursework.lessons import moment_of
from gridlab.experiments import learners, running
from gridlab.experiments.api import design_of

LEARNERS = [
    *((name, {}) for name, spec in CATALOGUE.items() if spec.learns),
    ("td", {"lambda": 0.8, "policy": "random"}),
    ("sarsa", {"n_steps": 3, "epsilon_decay": 0.9}),
    ("sarsa", {"lambda": 0.5, "features": "tiles:2"}),
    ("dyna-q", {"kappa": 0.01}),
    ("finite-differences", {"rollouts": 2}),
    ("finite-differences", {"alpha": 20, "alpha_decay": 0.9}),
    ("finite-differences", {"alpha": 20, "policy_class": "gaussian"}),
    ("actor-critic", {"objective": "average-reward"}),
    ("natural-actor-critic", {"lambda": 0}),
    ("reinforce", {"baseline": True, "policy_class": "gaussian"}),
    *(("actor-critic", {"critic": critic}) for critic in CRITICS),
]
LAKE = gridlab.load("frozenlake-4x4", step_reward=-0.1, gamma=0.9)
WALK = World.from_map("H..S..G", gamma=1, actions=["left", "right"])


def episodes_of(world, algorithm, count, seed, **options):
    """[episode, (reward, return, steps)], added up from the single steps of a run."""
    learner, rows = Run(world, algorithm, seed=seed, **options).algorithm, []
    for episode in range(count):
        rewards = []
        while learner.counts["episodes"] == episode:
            learner.advance(learner.counts["steps"] + 1, count)
            rewards.append(learner.agent["reward"])
        rows.append((sum(rewards), np.polyval(rewards[::-1], world.rules.gamma), len(rewards)))
    return np.array(rows)


@pytest.mark.parametrize(("algorithm", "options"), LEARNERS)
def test_every_learner_restarts_as_its_own_runs_start(algorithm, options):
    measures = ["reward", "return", "steps"]
    design = design_of(LAKE, None, 4, measures, algorithm=algorithm, episodes=25, seed=7, **options)
    seeds = running.LearnerSeeds(design.settings[0], measures, 100)
    seeds.measure(range(4, 6), running.Watch())  # which leaves a used learner
    rows = seeds.measure(range(4), running.Watch()).rows
    singles = np.array([episodes_of(LAKE, algorithm, 25, seed, **options) for seed in range(7, 11)])
    for column, name in enumerate(measures):
        assert rows[name][:, :25] == pytest.approx(singles[:, :, column])


@pytest.mark.parametrize(
    ("measure", "options", "shared"),
    [
        ("reward", {}, True),
        ("objective", {}, True),
        ("seconds", {}, False),
        ("reward", {"alpha_decay": 0.9}, False),
    ],
)
def test_exact_differences_solves_once_for_all_seeds_where_they_agree(measure, options, shared):
    design = design_of(LAKE, None, 2, measure, algorithm="finite-differences", episodes=6, **options)
    seeds = running.LearnerSeeds(design.settings[0], [measure], 100)
    seeds.measure(range(1), running.Watch())
    known, uniform = seeds.learner(1).known, Run(LAKE, "policy-evaluation")
    uniform.finish()
    assert known.shape == (6 * shared, 2) and np.isfinite(known).all()
    assert not shared or known[0, 0] == pytest.approx(uniform.result().start_value)


def test_exact_differences_goes_on_past_the_episodes_that_seeds_share(monkeypatch):
    monkeypatch.setattr(finite_differences, "_MOST_SHARED", 5)
    (run,) = experiment(LAKE, None, 3, "objective", algorithm="finite-differences", episodes=12).runs
    single = Run(LAKE, "finite-differences", episodes=12)
    single.finish()
    assert run["last"]["objective"] == pytest.approx(single.result().start_value)


def test_means_and_standard_errors():
    (run,) = experiment(LAKE, seeds=9, measures="return", algorithm="sarsa", episodes=20).runs
    singles = np.array([episodes_of(LAKE, "sarsa", 20, seed)[:, 1] for seed in range(9)])
    for part, samples in (("curve", singles), ("mean", singles.mean(axis=1)), ("last", singles[:, -1])):
        assert run[part]["return"] == pytest.approx(samples.mean(axis=0))
        assert run[f"{part}_se"]["return"] == pytest.approx(samples.std(axis=0, ddof=1) / 3)


@pytest.mark.parametrize("algorithm", ["td", "monte-carlo"])
def test_errors_are_from_the_walks_true_values(algorithm):
    (run,) = experiment(WALK, seeds=3, measures="rms,error", algorithm=algorithm, alpha=0.1, episodes=8).runs
    gaps = np.zeros((3, 8, 5))
    for seed, episode in np.ndindex(3, 8):
        single = Run(WALK, algorithm, alpha=0.1, seed=seed)
        single.step("episode", episode + 1)
        gaps[seed, episode] = abs(single.values[0, 1:6] - np.arange(1, 6) / 6)
    assert run["curve"]["rms"] == pytest.approx(np.sqrt((gaps**2).mean(axis=2)).mean(axis=0))
    assert run["last"]["error"] == pytest.approx(gaps[:, -1].max(axis=1).mean())


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "dyna-q", "reinforce", "value-iteration"])
def test_exact_measures_are_those_of_a_result(algorithm):
    measures = ["start_value", "greedy_value", "error"]
    options = {"episodes": 30} if CATALOGUE[algorithm].learns else {}
    (run,) = experiment(LAKE, seeds=1, measures=measures, algorithm=algorithm, **options).runs
    single = Run(LAKE, algorithm, **options)
    single.step(count=5)
    for name in measures:
        assert run["curve"][name][4] == pytest.approx(getattr(single.result(), name), rel=1e-12)
    single.finish()
    for name in measures:
        assert run["last"][name] == pytest.approx(getattr(single.result(), name), rel=1e-12)


def test_no_bit_depends_on_the_threads_or_the_pieces(monkeypatch):
    def found(threads, piece):
        monkeypatch.setattr(running, "_PIECE_SECONDS", piece)
        vary = {"algorithm": "td,monte-carlo", "alpha": [0.03, 0.3]}
        vary["features"] = "table,coordinates"
        return experiment(LAKE, vary, 70, "return,rms", threads=threads, episodes=30).to_json()

    assert found(1, 1e3) == found(3, 1e-9) == found(2, 1e-3)


def test_only_a_setting_with_the_worlds_own_rules_shares_its_mdp():
    mdp = LAKE.mdp
    same, other = design_of(LAKE, {"gamma": [0.9, 0.5]}, 2, None, algorithm="td").settings
    assert same.world.mdp is mdp
    assert other.world.mdp.gamma == 0.5


def test_a_slow_setting_is_cut_by_its_own_forecast_and_not_by_the_last_settings_pace(monkeypatch):
    sizes, timed = [], running._timed

    def noted(seeds, indices, watch):
        sizes.append((seeds.setting.spec.name, len(indices)))
        return timed(seeds, indices, watch)[0], 1e-6 if seeds.setting.spec.name == "td" else 1

    monkeypatch.setattr(running, "_timed", noted)
    monkeypatch.setattr(running.LearnerSeeds, "forecast", lambda self, *_: 0.1)
    experiment(LAKE, {"algorithm": "td,sarsa"}, 40, "steps", episodes=2, threads=1)
    assert max(size for name, size in sizes if name == "td") > 1
    assert [size for name, size in sizes if name == "sarsa"] == [1] * 40


def test_long_settings_take_turns_and_give_the_same_bits(monkeypatch):
    asked = LAKE, {"alpha": [0.1, 0.5]}, 30, "steps"
    whole, order, timed = experiment(*asked, algorithm="td", episodes=3), [], running._timed

    def noted(seeds, indices, watch):
        order.append(seeds.setting.options["alpha"])
        return timed(seeds, indices, watch)

    monkeypatch.setattr(running, "_timed", noted)
    monkeypatch.setattr(running, "_PIECE_SECONDS", 0)
    assert experiment(*asked, algorithm="td", episodes=3, threads=1).to_json() == whole.to_json()
    assert order == [0.1] * 8 + [0.5] * 8 + [0.1] * 16 + [0.5] * 16 + [0.1] * 6 + [0.5] * 6


def test_a_forecast_is_not_misled_by_trials_that_had_to_wait(monkeypatch):
    trials = iter([50, 60, 40, 0.1])
    monkeypatch.setattr(running.LearnerSeeds, "forecast", lambda *_: next(trials))
    monkeypatch.setattr(running, "perf_counter", lambda: 0)
    design = design_of(LAKE, None, 10, "steps", algorithm="sarsa")
    assert running.Experiment(design, 1).forecast() == pytest.approx(1)


def test_given_measures_replace_the_saved_plot():
    saved = replace(LAKE, experiment={"measure": "steps, reward", "plot": "reward"})
    assert design_of(saved, None, None, None).plotted == "reward"
    assert design_of(saved, None, None, "steps, reward").plotted == "steps"


def test_an_impossible_file_name_is_refused():
    with pytest.raises(InputError, match="no file can have this name"):
        experiment(LAKE, {"world": ["a\0.gridlab"]})


def test_a_letter_of_the_book_suggests_its_option():
    with pytest.raises(InputError, match="did you mean 'n_steps'"):
        design_of(LAKE, {"n": [1, 4]}, 2, None)


def test_memory_does_not_grow_with_the_seeds():
    def peak(seeds):
        tracemalloc.start()
        experiment(WALK, seeds=seeds, measures="steps", threads=1, algorithm="td", episodes=1000)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(1)
    assert peak(10_000) < 30e6  # their curves alone would take 80 MB


def test_long_curves_hold_the_means_of_equal_stretches():
    design = replace(design_of(WALK, None, 1, "steps,rms", algorithm="td", episodes=25), points=10)
    (run,), steps = running.Experiment(design).run().runs, episodes_of(WALK, "td", 25, 0)[:, 2]
    assert run["at"].tolist() == [3, 6, 9, 12, 15, 18, 21, 24, 25]
    assert run["curve"]["steps"] == pytest.approx([*steps[:24].reshape(8, 3).mean(axis=1), steps[24]])
    assert (run["mean"]["steps"], run["last"]["steps"]) == pytest.approx((steps.mean(), steps[-1]))


@pytest.mark.parametrize("steps", [300, 30_000])
def test_with_a_count_of_steps_the_curve_ends_with_the_shortest_run(steps):
    (run,) = experiment(WALK, seeds=5, measures="steps", algorithm="td", steps=steps).runs
    singles = [Run(WALK, "td", steps=steps, seed=seed) for seed in range(5)]
    for single in singles:
        single.finish()
    assert len(run["curve"]["steps"]) == min(single.counts["episodes"] for single in singles)
    assert np.isfinite(run["curve"]["steps"]).all()


def test_seeds_that_diverge_are_counted_and_never_averaged_away():
    found = experiment("cliff-walking", {"alpha": [0.5, 5]}, 4, algorithm="q-learning", episodes=50)
    assert [run["status"] for run in found.runs] == ["stopped", "diverged"]
    assert found.to_json()["runs"][1]["mean"]["reward"] is None


def test_the_table_says_whether_all_of_a_learners_seeds_are_in(tmp_path):
    found = experiment(WALK, seeds=3, algorithm="td", episodes=2)
    cancelled = replace(found, design=replace(found.design, seeds=4))
    assert (found.row(0)[1], cancelled.row(0)[1]) == ("finished", "unfinished")
    cancelled.save(tmp_path / "a.csv")
    assert ",unfinished,3," in (tmp_path / "a.csv").read_text("utf-8")


def test_the_last_variable_varies_fastest_and_names_say_what_differs():
    found = experiment(LAKE, {"gamma": "0.5,0.9", "alpha": "2^-13,1/3"}, 1, algorithm="td", episodes=1)
    labels = [f"γ = {gamma}, α = {alpha}" for gamma in (0.5, 0.9) for alpha in ("2⁻¹³", "⅓")]
    assert [run["label"] for run in found.runs] == labels
    assert found.runs[1]["settings"] == {"gamma": 0.5, "alpha": 1 / 3}


def test_planners_and_learners_share_a_table_and_the_worlds_saved_options():
    world = replace(LAKE, run={"algorithm": "q-learning", "epsilon": 0.3, "episodes": 9})
    vary = {"algorithm": ["value-iteration", "sarsa"], "alpha": [0.1, 0.2]}
    planner, first, _ = experiment(world, vary, 2, "return,sweeps").runs
    assert planner["run"] == {"algorithm": "value-iteration"} and planner["seeds"] == 1
    assert planner["last"]["return"] == pytest.approx(gridlab.solve(LAKE).start_value)
    assert len(planner["curve"]["sweeps"]) == planner["last"]["sweeps"]
    assert first["run"] == {"algorithm": "sarsa", "alpha": 0.1, "epsilon": 0.3, "episodes": 9}


def test_a_random_planner_is_averaged_over_its_seeds():
    (run,) = experiment(LAKE, seeds=4, measures="backups", algorithm="value-iteration", order="random").runs
    singles = [Run(LAKE, "value-iteration", order="random", seed=seed) for seed in range(4)]
    for single in singles:
        single.finish()
    mean = np.mean([single.counts["backups"] for single in singles])
    assert run["last"]["backups"] == run["curve"]["backups"][-1] == mean


def test_breaks_are_russell_and_norvigs():
    """Their Figure 17.2 has one policy up to a step reward of −0.0850, and another from −0.0221."""
    found = experiment("russell-norvig-4x3", {"step_reward": "-0.1..-0.001"}, algorithm="optimum")
    assert [round(found.breaks[index], 4) for index in (0, -1)] == [-0.085, -0.0221]
    assert len(found.runs) == len(found.breaks) + 1


def test_a_break_in_gamma_is_where_two_exits_are_worth_the_same():
    """One step to 1, or three to 4: 1 = 4γ²."""
    world = World.from_map("aS..b", {"a": {"kind": "goal", "reward": 1}, "b": {"kind": "goal", "reward": 4}})
    assert experiment(world, {"gamma": "0..1"}, algorithm="optimum").breaks == pytest.approx([0.5], abs=1e-6)
    assert experiment("cliff-walking", {"gamma": "0..1"}, algorithm="optimum").breaks == []


@pytest.mark.parametrize(("episodes", "expected"), [([5, 10**11], [3, 0]), ([10**11, 5], [0, 3])])
def test_cancelling_stops_every_thread_and_keeps_what_was_found(episodes, expected):
    design = design_of(LAKE, {"episodes": episodes}, 3, None, algorithm="sarsa")
    going, threads = running.Experiment(design, 4), threading.active_count()

    def progress(share):
        if any(each.seeds == 3 for each in going.findings.found):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        going.run(progress)
    assert [run["seeds"] for run in going.findings.runs] == expected and threading.active_count() == threads


@pytest.mark.filterwarnings("error")
def test_a_long_experiment_says_so_before_it_starts():
    with pytest.raises(UserWarning, match=r"may take about \d+ (hour|day)s"):
        experiment("cliff-walking", seeds=10**9, algorithm="sarsa", episodes=500)


def test_the_briefest_forecast_includes_the_solve_that_ends_an_episode(monkeypatch):
    world = World.from_map(["S" + "." * 29, *["." * 30] * 28, "." * 29 + "G"], time_limit=2000)
    design = design_of(world, None, 1, "reward", algorithm="finite-differences")
    seeds = running.LearnerSeeds(design.settings[0], ["reward"], 100)
    tried = seeds.learner(0)
    monkeypatch.setattr(seeds, "learner", lambda index: tried)
    seeds.forecast(1, 0, lambda share: None)
    assert tried.counts["episodes"] == 1


@pytest.mark.parametrize(
    ("vary", "slow"),
    [
        ({"alpha": "0.1..0.5:4", "algorithm": "sarsa,dyna-q,q-learning"}, "dyna-q"),
        ({"alpha": "0.1..0.5:40", "world": "dyna-maze,cliff-walking,bridge-grid"}, "cliff-walking"),
    ],
)
def test_a_forecast_tries_every_algorithm_and_every_world(monkeypatch, vary, slow):
    def seconds(self, *_):
        return 100 if slow in self.setting.varied.values() else 0

    monkeypatch.setattr(running.LearnerSeeds, "forecast", seconds)
    design = design_of(replace(LAKE, run={"algorithm": "sarsa"}), vary, 10, "steps")
    assert running.Experiment(design, 2).forecast() == pytest.approx(len(design.settings) / 3 * 10 * 100 / 2)


@pytest.mark.parametrize(
    ("vary", "given", "expected"),
    [
        (None, {}, (10, None, 4, 0)),
        (None, {"steps": 99}, (None, 99, 4, 0)),
        ({"steps": [99]}, {}, (None, 99, 4, 0)),
        ({"steps": [99], "episodes": [5]}, {}, (5, 99, 4, 0)),
        (None, {"steps": 99, "episodes": 5}, (5, 99, 4, 0)),
        (None, {"lambda": 0.5}, (10, None, 1, 0.5)),
        ({"lambda": [0.5]}, {}, (10, None, 1, 0.5)),
        (None, {"lambda": 0}, (10, None, 1, 0)),
        (None, {"lambda": "0"}, (10, None, 1, 0)),
        ({"lambda": "0"}, {}, (10, None, 1, 0)),
    ],
)
def test_saved_options_give_way_as_in_a_single_run(vary, given, expected):
    world = replace(WALK, run={"algorithm": "td", "episodes": 10, "n_steps": 4})
    asked = design_of(world, vary, 1, None, **given)
    written = design_of(replace(world, experiment={"vary": vary or {}, "run": given}), None, 1, None)
    saved = design_of(replace(world, experiment=asked.to_table()), None, 1, None)
    for design in asked, written, saved:
        (setting,) = design.settings
        assert tuple(map(setting.options.get, ("episodes", "steps", "n_steps", "lambda"))) == expected


@pytest.mark.parametrize(
    ("other", "label"),
    [
        ({"steps": 99}, "α = 0.4, episodes = 10"),
        ({"lambda": 0.5}, "α = 0.4, λ = 0, n = 4"),
        ({"algorithm": "actor-critic", "lambda": 0.5}, "TD(λ) evaluation, α = 0.4, λ = 0, n = 4"),
    ],
)
def test_one_set_of_variables_takes_no_saved_option_from_another(other, label):
    world = replace(WALK, run={"algorithm": "td", "episodes": 10, "n_steps": 4})
    (alone,) = design_of(world, {"alpha": 0.4}, 1, None).settings
    asked = design_of(world, [{"alpha": 0.4}, other], 1, None)
    for design in asked, design_of(replace(world, experiment=asked.to_table()), None, 1, None):
        assert (design.settings[0].options, design.settings[0].label) == (alone.options, label)
        assert design.settings[1].options == design_of(world, other, 1, None).settings[0].options


@pytest.mark.parametrize(
    ("vary", "given"),
    [
        ({"algorithm": "value-iteration", "gamma": 0.9}, {}),
        ({"gamma": 0.9}, {"sweeps": 3}),
        ({"order": "in-place"}, {}),
        (None, {"algorithm": "value-iteration"}),
    ],
)
def test_a_planner_runs_on_a_world_that_has_saved_a_learners_episodes(vary, given):
    saved = {"run": {"algorithm": "sarsa", "episodes": 20}, "vary": {"algorithm": "sarsa,value-iteration"}}
    world = replace(gridlab.load("cliff-walking"), experiment=saved)
    (run,) = experiment(world, vary, **given).runs
    assert run["run"]["algorithm"] == "value-iteration" and "episodes" not in run["run"]


def test_episodes_reach_a_planner_only_in_the_trajectory_order():
    vary = {"order": "in-place,trajectory"}
    settings = design_of(LAKE, vary, 1, None, algorithm="value-iteration", episodes=3).settings
    assert [each.options["episodes"] for each in settings] == [None, 3]


def test_an_option_in_a_saved_experiment_gives_way_in_the_set_that_clashes_with_it():
    run = {"algorithm": "sarsa", "lambda": 0.5}
    world = replace(LAKE, experiment={"run": run, "vary": [{"alpha": 0.1}, {"n_steps": 4}]})
    settings = design_of(world, None, 1, None).settings
    assert [(each.options["lambda"], each.options["n_steps"]) for each in settings] == [(0.5, 1), (0, 4)]


def test_flags_for_both_counts_hold_one_that_a_saved_experiment_varies():
    saved = {"run": {"algorithm": "td"}, "vary": {"episodes": [10, 20]}, "against": "episodes"}
    (setting,) = design_of(replace(LAKE, experiment=saved), None, 1, None, episodes=3, steps=100).settings
    assert (setting.options["episodes"], setting.options["steps"]) == (3, 100)


def test_a_run_is_kept_once_whether_its_rule_is_varied_or_the_worlds_own():
    settings = design_of("cliff-walking", [{"gamma": "1,0.9"}, {"epsilon": "0.1,0.3"}], 1, None).settings
    assert [each.label for each in settings] == ["γ = 1, ε = 0.1", "γ = 0.9, ε = 0.1", "γ = 1, ε = 0.3"]


def test_varied_files_keep_their_names_when_their_folder_is_moved(tmp_path):
    files, folder = ["a/w.gridlab", "b/w.gridlab"], tmp_path / "class"
    for file in files:
        (folder / file).parent.mkdir(parents=True)
        WALK.save(folder / file)
    table = {"vary": {"world": [(folder / file).as_posix() for file in files]}, "names": {files[0]: "Short"}}
    replace(WALK, experiment=table, steps=({"experiment": table},)).save(folder / "lesson.gridlab")
    lesson = gridlab.load(folder.rename(tmp_path / "moved") / "lesson.gridlab")
    for world in lesson, moment_of(lesson, 0).world:
        assert [run["label"] for run in experiment(world).runs] == ["Short", files[1]]
    lesson.save(tmp_path / "moved" / "again.gridlab")
    assert tmp_path.name not in (tmp_path / "moved" / "again.gridlab").read_text("utf-8")


def test_a_misspelt_option_of_a_saved_experiment_is_named():
    with pytest.raises(InputError, match="did you mean 'episodes'"):
        experiment(replace(LAKE, experiment={"run": {"algorithm": "td", "episdoes": 3}}))


def test_a_setting_with_no_count_of_steps_is_named_by_its_episodes():
    settings = design_of(LAKE, {"steps": "none,100"}, 1, None, algorithm="td").settings
    assert [each.label for each in settings] == ["episodes = 500", "steps = 100"]


def test_a_given_value_replaces_those_of_a_saved_variable():
    vary = {"algorithm": "sarsa,q-learning", "alpha": [0.1, 0.5], "gamma": [0.5, 0.9], "epsilon": [0.1, 0.2]}
    world = replace(LAKE, experiment={"vary": vary})
    settings = design_of(world, None, 1, None, algorithm="dyna-q", alpha="0.3", gamma=0.7).settings
    found = [(s.spec.name, s.options["alpha"], s.world.rules.gamma, s.options["epsilon"]) for s in settings]
    assert found == [("dyna-q", 0.3, 0.7, 0.1), ("dyna-q", 0.3, 0.7, 0.2)]


@pytest.mark.parametrize("algorithm", ["sarsa", "q-learning"])
@pytest.mark.parametrize("vary", [{"algorithm": "sarsa,q-learning"}, {"alpha": 0.1}])
def test_a_saved_experiment_keeps_its_options_for_another_algorithm(algorithm, vary):
    saved = {"run": {"algorithm": "q-learning", "epsilon": 0.3}, "vary": vary}
    (setting,) = design_of(replace(LAKE, experiment=saved), None, 1, None, algorithm=algorithm).settings
    assert (setting.spec.name, setting.options["epsilon"]) == (algorithm, 0.3)


@pytest.mark.parametrize(
    ("first", "given", "expected"),
    [
        ({"steps": [50, 60]}, {"steps": 99}, (None, 99, 4, 0)),
        ({"lambda": [0.5, 0.9]}, {"lambda": 0.3}, (10, None, 1, 0.3)),
    ],
)
def test_a_saved_option_that_only_one_set_keeps_gives_way_to_a_given_one(first, given, expected):
    run = {"algorithm": "td", "episodes": 10, "n_steps": 4}
    world = replace(WALK, run=run, experiment={"vary": [first, {"alpha": 0.4}]})
    settings = design_of(world, None, 1, None, **given).settings
    found = [tuple(map(s.options.get, ("episodes", "steps", "n_steps", "lambda"))) for s in settings]
    assert found == [expected, expected]


@pytest.mark.parametrize(("name", "value"), [("alpha", 0.3), ("gamma", 0.3), ("algorithm", "td")])
def test_a_value_that_no_setting_would_have_is_refused(name, value):
    world = replace(WALK, run={"algorithm": "td"})
    with pytest.raises(InputError, match=f"{name} is both varied and given"):
        design_of(world, {name: [value]}, 1, None, **{name: value})
    assert len(design_of(world, [{name: [value]}, {"episodes": 3}], 1, None, **{name: value}).settings) == 2


@pytest.mark.parametrize(
    "vary",
    [
        [{"alpha": "0.1..1:20"}, {"planning_steps": 999}, {"epsilon": "0.1..1:20"}],
        {"alpha": "0.1..1:28", "planning_steps": "1,999"},
        {"alpha": "0.1..1:28", "planning_steps": "999,1"},
        {"planning_steps": "1,999,5,2", "alpha": "0.1..1:50"},
        {"alpha": "0.1..1:20", "episodes": "10,20,1000000,30"},
    ],
)
def test_a_forecast_finds_the_few_long_settings(monkeypatch, vary):
    def seconds(options):
        return options["planning_steps"] * options["episodes"]

    monkeypatch.setattr(running.LearnerSeeds, "forecast", lambda self, *_: seconds(self.setting.options))
    design = design_of(LAKE, vary, 1, "steps", algorithm="dyna-q")
    total = sum(seconds(setting.options) for setting in design.settings)
    assert total / 4 < running.Experiment(design, 1).forecast() < 4 * total


def test_a_forecast_counts_the_scoring_of_every_point(monkeypatch):
    now = [0.0]

    def score(name, learner, referee, solver, snapshots, at, episodes):
        now[0] += 0.001 + 2 * snapshots.shape[1]

    monkeypatch.setattr(learners, "score_snapshots", score)
    monkeypatch.setattr(learners, "perf_counter", lambda: now[0])
    design = design_of(LAKE, None, 10, "start_value", algorithm="sarsa", episodes=90)
    assert running.Experiment(design, threads=2).forecast() == pytest.approx(10 * 90 * 2 / 2, rel=0.01)


def test_too_few_steps_for_an_episode_say_so():
    (run,) = experiment("cliff-walking", None, 3, "reward", steps=12).runs  # the goal is 13 steps away
    assert run["status"] == "ended no episode" and np.isnan(run["mean"]["reward"])


def test_a_large_standard_error_is_written_like_its_mean():
    rows = [("a", "go", "end", 0.5, 0), ("a", "go", "end", 0.5, -20_000)]
    coin = gridlab.TableWorld.from_rows(rows)
    first = episodes_of(coin, "td", 1, 0)[0, 0]
    seed = next(seed for seed in range(50) if episodes_of(coin, "td", 1, seed + 1)[0, 0] != first)
    found = experiment(coin, None, 2, "reward", algorithm="td", episodes=1, seed=seed)
    assert "−10,000 ± 10,000" in str(found)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("--vary alpah=1", "did you mean 'alpha'"),
        ("--vary alpha=0.1 --algorithm value-iteration", "value-iteration has no option 'alpha'"),
        ("--vary algorithm=td,sarsa --order random", "none of these algorithms has the option 'order'"),
        ("--vary algorithm=value-iteration,policy-iteration --episodes 3", "only if order is trajectory"),
        ("--vary algorithm=value-iteration,policy-iteration --vary episodes=3,5", "only if order is"),
        ("--vary algorithm=optimum --vary alpha=0.1 --or --vary algorithm=td", "optimum has no option"),
        ("--algorithm td --episodes 5 --vary steps=99", "vary episodes too"),
        ("--algorithm td --lambda 0.5 --vary n_steps=2,4", "while n_steps is varied"),
        ("--vary world=cliff-walking,gamblers-problem --success 0.5", "gamblers-problem: unknown rule"),
        ("--vary gamma=0.5,2", "gamma must be from 0 to 1"),
        ("--algorithm td --seed 4294967296", "from 0 to 4,294,967,295,"),
        ("--seeds ten", "must be a whole number"),
        ("--vary gamma", "--vary takes a name and its values"),
        ("--vary gamma=", "give gamma some values"),
        ("--vary gamma=0.1 --vary gamma=0.2", "varied twice"),
        ("--vary gamma=0..1:200 --vary success=0..1:200", "at most 10,000 settings"),
        ("--vary gamma=0..1 --vary success=1,0.5 --algorithm optimum", "varied alone"),
        ("--vary world=nowhere", "no such file"),
        ("--measure rewards", "did you mean 'reward'"),
        ("--against alpha", "unknown x axis"),
        ("--seeds 0", "seeds must be from 1"),
        ("--algorithm td --episodes 0", "at least one episode"),
        ("-o figure.docx", "the extension decides"),
        ("--title Hello", "--title is for a figure"),
    ],
)
def test_bad_requests_name_the_cause(arguments, says, capsys):
    assert main(["experiment", "frozenlake-4x4", *arguments.split()]) == 2
    assert says in capsys.readouterr().err


def test_the_command_joins_grids_with_or(capsys):
    words = "--vary algorithm=td --vary alpha=0.1,0.2 --or --vary algorithm=monte-carlo --episodes 3 --json"
    assert main(["experiment", "frozenlake-4x4", *words.split()]) == 0
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [run["settings"].get("alpha") for run in runs] == [0.1, 0.2, None]
    assert len(runs[2]["curve"]["rms"]) == len(runs[2]["curve_se"]["rms"]) == 3


def test_a_csv_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    worlds = [replace(LAKE, title="=1+1"), replace(LAKE, title='a, "b"')]
    found = experiment(vary={"world": worlds}, seeds=2, algorithm="sarsa", episodes=2)
    found.save(tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["world"], row["episode"]) for row in rows[1:3]] == [("'=1+1", "2"), ('a, "b"', "1")]
    assert float(rows[1]["reward"]) == found.runs[0]["curve"]["reward"][1] < 0


def test_an_experiment_is_saved_with_its_world_and_finds_its_files_from_there(tmp_path, monkeypatch):
    (tmp_path / "class").mkdir()
    WALK.save(tmp_path / "class" / "walk.gridlab")
    text = 'format = 1\nmap = "SG"\n[experiment]\nseeds = 2\nrun = { algorithm = "td", episodes = 4 }\n'
    (tmp_path / "class" / "a.gridlab").write_text(
        f'{text}vary = {{ world = ["walk.gridlab", "dyna-maze"] }}\n'
    )
    monkeypatch.chdir(tmp_path)
    world = gridlab.load("class/a.gridlab")
    assert [(run["seeds"], len(run["at"])) for run in experiment(world).runs] == [(2, 4)] * 2
    replace(world, source="").save("b.gridlab")
    saved = (tmp_path / "b.gridlab").read_text()
    assert "format = 2" in saved and '"class/walk.gridlab"' in saved
    assert "format = 1" in (tmp_path / "class" / "walk.gridlab").read_text()
    with pytest.raises(InputError, match=r"\[experiment\]: unknown key 'seed'"):
        experiment(replace(world, experiment={"seed": 1}))


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "sarsa", "episodes": 12, "epsilon_decay": 0.9},
        {"algorithm": "q-learning", "steps": 150, "features": "blocks:2"},
        {"algorithm": "dyna-q", "episodes": 12},
        {"algorithm": "double-q-learning", "episodes": 12},
        {"algorithm": "reinforce", "episodes": 12, "features": "blocks:2"},
        {"algorithm": "actor-critic", "steps": 300, "policy_class": "gaussian"},
        {"algorithm": "natural-actor-critic", "episodes": 12},
        {"algorithm": "finite-differences", "episodes": 12},
    ],
)
def test_exact_measures_from_snapshots_are_those_of_the_run(options):
    names = ["error", "start_value", "greedy_value"]
    (found,) = gridlab.experiment("small-gridworld", None, 1, names, **options).runs
    run = gridlab.Run("small-gridworld", **options)
    run.step("episode", 3)
    early = run.result()
    run.finish()
    for name in names[1:]:
        assert found["curve"][name][2] == pytest.approx(getattr(early, name))
    for name in names:
        assert found["last"][name] == pytest.approx(getattr(run.result(), name))
    (found,) = gridlab.experiment("small-gridworld", None, 1, "objective", **options).runs
    unexploring = "greedy_value" if "epsilon" in run.options else "start_value"
    assert found["last"]["objective"] == pytest.approx(getattr(run.result(), unexploring))


def test_where_only_the_goal_pays_the_usual_measure_is_steps():
    def usual(world, **rules):
        return gridlab.experiment(world, seeds=1, algorithm="sarsa", episodes=1, **rules).design.measured

    assert usual("dyna-maze") == ("steps",)
    assert usual("dyna-maze", step_reward=-1) == usual("frozenlake-4x4", time_limit=0) == ("reward",)
