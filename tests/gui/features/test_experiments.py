"""The window of experiments, experiments in lessons, and the marks on the rules' sliders."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import gridlab
from gridlab.coursework.lesson_pdf import save_lesson_pdf
from gridlab.experiments.design import Design
from gridlab.experiments.variables import values_of
from gridlab.formats.world_file import parse_world, world_text
from gridlab.gui.features.comparing.curve_table import CurveRow
from gridlab.gui.features.comparing.variable_card import text_of
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.slider import clusters
from gridlab.runs.frame import Place
from gridlab.runs.naming import names_by_difference
from tests.gui.driving import answer, dialog

LESSON = """
map = "H..S..G"
[run]
algorithm = "sarsa"
episodes = 20
[[steps]]
experiment = { vary = { alpha = [0.1, 0.5] }, seeds = 4, measure = "steps" }
[[steps]]
experiment = { seeds = 1000000000, run = { episodes = 5000 } }
[[steps]]
at = "end"
"""


def vary(user, variable, values, seeds=5):
    user.press("Shift+T")
    window = user.window.comparing.experiment
    card = window.form.groups[0][0]
    card.names.setCurrentIndex(card.names.findData(variable))
    card.values.setText(values)
    window.form.seeds.set_values({"seeds": seeds})
    user.qtbot.keyClick(card.values, Qt.Key.Key_Return)
    return window


def finish(user, window):
    user.wait()
    user.until(lambda: window.run.text() != "Cancel")
    window.view.refresh()


def test_a_point_opens_as_a_run_with_the_same_numbers(start):
    user = start("cliff-walking", algorithm="q-learning", alpha=0.5, episodes=40)
    window = vary(user, "gamma", "0.8, 0.9", seeds=1)
    finish(user, window)
    plot = window.view.plot
    assert [key.text for key in plot.chart.legend] == ["γ = 0.8", "γ = 0.9"]
    window.view.table.rows.setData(window.view.table.rows.index(0, 0), 0, Qt.ItemDataRole.CheckStateRole)
    window.view.refresh()
    (curve,) = plot.chart.curves
    at = plot.drawing.point(30, curve.y[29])
    user.click(plot.viewport(), QPoint(round(at.real), round(at.imag)))
    user.click(window.open_run)
    assert (user.document.world.rules.gamma, user.frame.algorithm.counts["episodes"]) == (0.9, 30)
    assert user.frame.algorithm.agent["episode_reward"] == curve.y[29]
    user.document.undo()
    assert user.document.world.rules.gamma == 1


def test_it_is_saved_with_the_world_and_waits_to_be_run(start):
    user = start(algorithm="sarsa", episodes=10)
    window = vary(user, "alpha", "0.1, 0.5")
    finish(user, window)
    window.view.table.rows.setData(window.view.table.rows.index(1, 0), "Bold")
    found = user.window.workspace.experiments.findings
    assert user.document.modified
    saved = parse_world(world_text(user.document.whole()))
    again = gridlab.experiment(saved)
    assert [run["label"] for run in again.runs] == ["α = 0.1", "Bold"]
    assert np.array_equal(again.runs[1]["curve"]["reward"], found.runs[1]["curve"]["reward"])
    user.document.open(saved)
    user.wait()
    assert window.form.groups[0][0].values.text() == "0.1, 0.5"
    assert user.window.workspace.experiments.design is None
    window.run.click()
    finish(user, window)
    assert not user.document.modified


def test_an_unsaved_experiment_goes_along_to_another_world_unasked(start):
    user = start(algorithm="sarsa", episodes=10)
    window = vary(user, "world", "cliff-walking, dyna-maze")
    finish(user, window)
    window.view.table.selectRow(0)
    user.click(window.open_run)
    assert user.document.world.title == "Cliff walking"
    assert user.document.modified and user.document.world.experiment


def run_saved(user):
    user.press("Shift+T")
    window = user.window.comparing.experiment
    window.run.click()
    finish(user, window)
    return window


def open_row(user, window, row):
    window.show()
    window.view.refresh()
    window.view.table.selectRow(row)
    window.open_run.click()


def test_a_run_of_an_untitled_file_is_no_edit_of_the_open_one(start, tmp_path):
    (tmp_path / "other.gridlab").write_text('map = "S....G"', "utf-8")
    saved = 'run = {algorithm = "sarsa", episodes = 3}\nvary = [{alpha = 0.5}, {world = "other.gridlab"}]'
    (path := tmp_path / "own.gridlab").write_text(f'map = "S.G"\n[experiment]\nseeds = 2\n{saved}', "utf-8")
    user = start()
    user.document.open(gridlab.load(path), path)
    window = run_saved(user)
    for row, width, name in (1, 6, "other"), (0, 3, "Untitled"):
        open_row(user, window, row)
        user.wait()
        assert (user.document.world.shape, user.document.name, user.document.path) == ((1, width), name, None)
        assert not user.document.modified and not user.document.can_undo


def test_an_experiment_that_needs_its_own_world_is_not_carried_off(start):
    user = start(algorithm="sarsa", episodes=3)
    design = Design(user.document.world, user.document.world.run, ({"alpha": 0.5}, {"world": "dyna-maze"}), 2)
    user.window.workspace.experiments.start(design, saved=True)
    user.press("Shift+T")
    finish(user, window := user.window.comparing.experiment)
    open_row(user, window, 1)
    answer(user.window, "Don't Save")
    assert user.document.world.title == "Dyna maze" and not user.document.world.experiment


def test_leaving_from_a_step_asks_about_the_files_own_experiment(start):
    user = start(parse_world(LESSON.replace("alpha = [0.1, 0.5]", 'world = "dyna-maze"')))
    lesson = user.window.lessons.model
    lesson.show(user.document.home)
    user.document.set_experiment({"seeds": 77})
    lesson.go_to(0)
    user.until(lambda: user.window.workspace.experiments.findings)
    user.press("Shift+T")
    finish(user, window := user.window.comparing.experiment)
    open_row(user, window, 0)
    answer(user.window, "Cancel")
    assert user.document.whole().experiment == {"seeds": 77} and user.document.modified


def test_a_run_opens_with_the_arrows_that_the_experiment_had(start):
    painted = parse_world(
        'map = "S..G"\npolicy = ">>>."\n[run]\nalgorithm = "td"\npolicy = "painted"\nepisodes = 3'
    )
    user = start(painted)
    finish(user, window := vary(user, "alpha", "0.5", seeds=1))
    user.document.edit(replace(user.document.world, arrows=None), "Erase")
    assert window.status.text() == "From before the world was edited"
    open_row(user, window, 0)
    user.wait()
    assert user.frame.algorithm.counts == {"episodes": 3, "steps": 9}


def test_a_typed_path_is_read_from_the_files_folder(start, tmp_path):
    (tmp_path / "b.gridlab").write_text('map = "SG"', "utf-8")
    user = start(algorithm="sarsa", episodes=3)
    user.press("Shift+T")
    user.document.mark_saved(tmp_path / "a.gridlab")
    finish(user, window := vary(user, "world", "dyna-maze; b.gridlab"))
    assert [key.text for key in window.view.plot.chart.legend] == ["dyna-maze", "b.gridlab"]
    user.document.mark_saved(tmp_path.parent / "a.gridlab")
    assert window.form.groups[0][0].values.text() == f"dyna-maze, {tmp_path.name}/b.gridlab"


def test_a_long_one_asks_first_fills_in_and_can_be_cancelled(start):
    user = start("cliff-walking", algorithm="sarsa", episodes=500)
    window, experiments = vary(user, "alpha", "0.5", seeds=10**9), user.window.workspace.experiments
    user.until(lambda: window.run.text() == "Run anyway")
    assert "may take about" in window.message.text() and experiments.findings is None
    window.run.click()
    user.until(lambda: window.view.plot.chart.curves)
    window.run.click()
    user.until(lambda: window.status.text().startswith("Cancelled after"))
    assert window.export.isEnabled()


def test_the_columns_fit_the_rows_in_sight(start):
    user = start(algorithm="sarsa", episodes=10)
    user.press("Shift+T")
    table = user.window.comparing.experiment.view.table
    table.show()

    def row(place):
        return CurveRow(["name", "w" * (place + 1)], "name", "", True)

    table.fill(["A", "B"], 40, row, 6)
    assert table.columnWidth(1) > table.fontMetrics().horizontalAdvance("w" * 6)
    table.scrollToBottom()
    assert table.columnWidth(1) > table.fontMetrics().horizontalAdvance("w" * 40)


def test_a_wrong_value_is_named_in_the_form(start):
    user = start(algorithm="sarsa")
    window = vary(user, "epsilon", "0.1, lots")
    user.until(lambda: "Epsilon must be a number" in window.message.text())


def test_an_option_whose_defaults_differ_shows_none_of_them(start):
    user = start(algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "algorithm", "sarsa, actor-critic"))

    def lambdas():
        return [each.setting.options["lambda"] for each in user.window.workspace.experiments.findings.found]

    box = window.form.options.fields["lambda"].box
    assert (box.text(), box.placeholderText(), lambdas()) == ("", "each its own", [0, 0.9])
    user.qtbot.keyClicks(box, "0")
    user.click(window.run)
    finish(user, window)
    assert lambdas() == [0, 0]


def test_a_refused_experiment_leaves_the_last_findings(start):
    user = start(algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "epsilon", "0.1, 0.2"))
    vary(user, "algorithm", "sarsa, q-lerning")
    user.until(lambda: "q-lerning" in window.message.text())
    window.view.refresh()
    assert [key.text for key in window.view.plot.chart.legend] == ["ε = 0.1", "ε = 0.2"]
    window.view.table.rows.renamed.emit(0, "careful")
    window.view.table.rows.toggled.emit(1, False)
    window.view.refresh()
    assert [key.text for key in window.view.plot.chart.legend] == ["careful"]


def test_a_refused_experiment_is_not_kept_in_the_world(start):
    user = start(algorithm="sarsa", episodes=5)
    window = vary(user, "gamma", "0.5, 7")
    user.until(lambda: "Gamma must be" in window.message.text())
    assert not user.document.world.experiment and not user.document.modified
    finish(user, vary(user, "gamma", "0.5"))
    vary(user, "gamma", "8")
    user.until(lambda: "Gamma must be" in window.message.text())
    assert user.document.world.experiment["vary"] == {"gamma": "0.5"} and user.document.modified


def test_findings_say_when_the_world_has_been_edited_since(start):
    user = start("cliff-walking", algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "gamma", "0.8, 0.9"))
    window._copy()
    user.document.edit(user.document.world.with_rules(step_reward=-2), "Edit")
    assert window.status.text() == "From before the world was edited"
    assert user.window.findChild(PlotsPanel)._experiment_chart().caption == window.status.text()
    window.view.table.selectRow(0)
    user.click(window.open_run)
    window.show()
    assert window.status.text() == "10 runs"


@pytest.mark.parametrize(
    ("world", "variable", "values", "saved"),
    [("windy-gridworld", "episodes", "10, 40", "steps"), ("random-walk-19", "lambda", "0, 0.5", "n_steps")],
)
def test_a_saved_option_gives_way_in_the_form_as_in_python(start, world, variable, values, saved):
    user = start(world)
    finish(user, window := vary(user, variable, values))
    found, expected = (
        user.window.workspace.experiments.findings,
        gridlab.experiment(world, {variable: values}, 5),
    )
    assert [run["mean"] for run in found.runs] == [run["mean"] for run in expected.runs]
    field = window.form.options.fields[saved]
    assert field.isHidden()
    window.form.groups[0][0].values.setText("")
    assert field.value == user.document.world.run[saved] and not field.isHidden()


def test_both_counts_hold_if_both_were_typed(start):
    user = start("windy-gridworld")
    finish(user, window := vary(user, "alpha", "0.5"))
    for name, text in (("episodes", "20"), ("steps", "700")):
        user.qtbot.keyClicks(window.form.options.fields[name].box, text)
        window.form.read(user.document.world)
    (setting,) = window.form.read(user.document.world).settings
    assert (setting.options["episodes"], setting.options["steps"]) == (20, 700)


def test_a_planner_is_offered_no_learners_episodes(start):
    user = start("cliff-walking")
    finish(user, window := vary(user, "algorithm", "value-iteration"))
    assert window.form.options.fields["episodes"].isHidden()
    assert user.window.workspace.experiments.findings.found[0].status == "converged"


def test_opening_a_run_leaves_an_experiment_that_takes_the_worlds_options_as_it_was(start):
    run = {"algorithm": "sarsa", "episodes": 9, "lambda": 0.8}
    saved = {"seeds": 3, "vary": {"algorithm": ["sarsa", "q-learning"]}}
    user = start(world := replace(gridlab.World.from_map("S...G"), run=run, experiment=saved))
    window = run_saved(user)
    window.view.table.selectRow(1)
    window.seed.setValue(2)
    user.click(window.open_run)
    assert user.document.world.run["seed"] == 2 and not user.document.modified
    assert gridlab.experiment(user.document.whole()).to_json() == gridlab.experiment(world).to_json()


def test_the_worlds_experiment_comes_back_after_the_planning_methods(start):
    user = start(algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "alpha", "0.1, 0.5"))
    window.view.table.rows.renamed.emit(0, "slow")
    window._copy()
    user.window.comparing._compare_planners()
    finish(user, window)
    assert window.status.text() == "6 runs"
    window._example_rows()[0].run()
    window.view.table.rows.renamed.emit(0, "Howard")
    design = window.form.read(user.document.world)
    assert (design.grids, design.names) == (({"alpha": "0.1, 0.5"},), {"α = 0.1": "slow"})


def test_typed_episodes_replace_the_saved_steps(start):
    user = start("windy-gridworld")
    finish(user, window := vary(user, "alpha", "0.5"))
    user.qtbot.keyClicks(window.form.options.fields["episodes"].box, "500")
    run = window.form.read(user.document.world).run
    assert (run["episodes"], run.get("steps"), window.form.options.fields["steps"].value) == (500, None, None)


@pytest.mark.parametrize(
    ("values", "seeds", "kept"), [("0.1, 7", 5, "0.1, 0.2"), ("0.1, 0.3", 10**9, "0.1, 0.3")]
)
def test_a_name_is_kept_after_a_refusal_or_a_warning(start, values, seeds, kept):
    user = start(algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "gamma", "0.1, 0.2"))
    finish(user, vary(user, "gamma", values, seeds))
    assert window.message.text()
    window.view.table.rows.renamed.emit(0, "hasty")
    saved = user.document.world.experiment
    assert (saved["vary"], saved["names"]) == ({"gamma": kept}, {"γ = 0.1": "hasty"})
    assert window.form.read(user.document.world).names == {"γ = 0.1": "hasty"}


def test_the_last_findings_do_not_hide_a_warning(start):
    user = start(algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "epsilon", "0.1, 0.2"))
    vary(user, "epsilon", "0.3", seeds=10**9)
    user.until(lambda: window.run.text() == "Run anyway")
    assert "may take about" in user.window.findChild(PlotsPanel)._experiment_chart().message


def test_one_key_compares_the_planning_methods(start, tmp_path):
    user = start()
    user.press("Ctrl+M")
    window = user.window.comparing.experiment
    finish(user, window)
    rows = window.view.table.rows
    assert [rows.index(row, 1).data() for row in range(rows.rowCount())] == ["converged"] * 6
    assert window.view.plot.chart.x_label == "backups" and not user.document.world.experiment
    window.save(tmp_path / "a.svg")
    user.wait()
    assert "Policy iteration, 5 sweeps" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_step_runs_its_experiment_unless_that_is_long(start):
    user = start(parse_world(LESSON))
    user.press("F5")
    pane = user.window.presentation.plots.panes[0]
    user.until(lambda: len(pane.chart.curves) == 2 and pane.isVisible())
    assert pane.chart.title == "Steps per episode"
    user.press("PgDown")
    user.until(lambda: "may take about" in pane.chart.message)
    user.press("PgDown")
    assert pane.key == "return"


def test_an_experiment_becomes_a_step_and_a_page(start, tmp_path):
    user = start(algorithm="sarsa", episodes=10)
    window = vary(user, "alpha", "0.1, 0.5")
    finish(user, window)
    window.close()
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)
    user.press("Ctrl+L")
    assert dialog(user.window).plot.currentText() == "Experiment"
    answer(user.window, "Add")
    lesson = parse_world(world_text(user.document.whole()))
    assert {*lesson.steps[0]} == {"plot", "experiment"}
    assert lesson.steps[0]["experiment"]["vary"] == {"alpha": "0.1, 0.5"}
    save_lesson_pdf(lesson, "", tmp_path / "a.pdf", lambda share: None)
    assert (tmp_path / "a.pdf").stat().st_size > 5000
    with pytest.raises(gridlab.InputError, match="step 2: its experiment may take"):
        save_lesson_pdf(parse_world(LESSON), "", tmp_path / "b.pdf", lambda share: None)


PLAIN_STEP = 'format = 2\nmap = "S..G"\n[run]\nalgorithm = "sarsa"\nepisodes = 5\n[[steps]]\ntitle = "Plain"'


def on_a_step_with_a_new_experiment(start):
    user = start(parse_world(PLAIN_STEP))
    finish(user, window := vary(user, "alpha", "0.1, 0.5"))
    window.close()
    return user, user.window.lessons


@pytest.mark.parametrize("way", ["update", "edit", "save"])
def test_an_experiment_that_was_run_on_a_step_can_become_its_own(start, way):
    user, lessons = on_a_step_with_a_new_experiment(start)
    assert not user.document.modified and lessons.model.loose_changes()
    if way == "update":
        lessons._retake()
    elif way == "edit":
        lessons._edit()
        dialog(user.window).plot.setCurrentText("Experiment")
        answer(user.window, "OK")
    else:
        lessons.ask_about_changes(lambda: None)
        answer(user.window, "Update Step 1")
    user.wait()
    (step,) = user.document.whole().steps
    assert step["experiment"]["vary"] == {"alpha": "0.1, 0.5"} and not lessons.model.loose_changes()


def test_an_experiment_on_a_step_is_a_trial_that_outlasts_the_sitting(start):
    user, lessons = on_a_step_with_a_new_experiment(start)
    user.document.open(parse_world(PLAIN_STEP))
    (trial,) = lessons.model.trials()
    assert trial.world.experiment["vary"] == {"alpha": "0.1, 0.5"}
    lessons.model.show(trial)
    lessons.model.discard_trial()
    user.document.open(parse_world(PLAIN_STEP))
    assert not lessons.model.trials()


def test_saving_on_a_step_stores_the_trial_and_not_the_planning_methods(start):
    user, lessons = on_a_step_with_a_new_experiment(start)
    user.window.comparing._compare_planners()
    finish(user, user.window.comparing.experiment)
    lessons.ask_about_changes(lambda: None)
    answer(user.window, "Update Step 1")
    assert user.document.whole().steps[0]["experiment"]["vary"] == {"alpha": "0.1, 0.5"}


@pytest.mark.parametrize("way", ["add another plot", "add", "update", "edit"])
def test_an_experiment_that_no_step_takes_stays_a_trial(start, way):
    user, lessons = on_a_step_with_a_new_experiment(start)
    if way != "add another plot":
        user.window.comparing._compare_planners()
        finish(user, user.window.comparing.experiment)
    if way == "update":
        lessons._retake()
    else:
        (lessons._edit if way == "edit" else lessons._add)()
        dialog(user.window).plot.setCurrentText("Return, smoothed" if "another" in way else "Experiment")
        answer(user.window, "OK" if way == "edit" else "Add")
    user.wait()
    (trial,) = lessons.model.loose_changes()
    assert trial.world.experiment["vary"] == {"alpha": "0.1, 0.5"}
    held = user.document.whole().steps[-1].get("experiment", {})
    assert held.get("against") == (None if "another" in way else "backups")


def test_a_finished_experiment_is_not_run_again_for_its_step(start):
    user = start(parse_world(LESSON))
    experiments, lesson = user.window.workspace.experiments, user.window.lessons.model
    user.until(lambda: experiments.findings and experiments.share is None)
    first = experiments.findings.found[0]
    for page in (2, 0):
        lesson.go_to(page)
        user.wait()
    assert experiments.findings.found[0] is first
    experiments.restyle(names={"α = 0.1": "slow"})
    user.window.lessons._retake()
    user.wait()
    assert experiments.findings.found[0] is first and experiments.findings.name_of(0) == "slow"
    user.document.edit(user.document.world.with_rules(step_reward=-1), "Edit")
    user.wait()
    user.window.lessons._retake()
    user.until(lambda: experiments.findings and experiments.share is None)
    assert experiments.findings.found[0].setting.world.rules.step_reward == -1


def test_a_step_runs_again_once_a_varied_file_has_changed(start, tmp_path):
    (other := tmp_path / "other.gridlab").write_text('map = "SG"', "utf-8")
    user = start(parse_world(LESSON.replace("alpha = [0.1, 0.5]", f'world = ["{other.as_posix()}"]')))
    experiments = user.window.workspace.experiments
    user.until(lambda: experiments.findings and experiments.share is None)
    other.write_text('map = "S...G"', "utf-8")
    user.window.lessons.model.go_to(0)
    user.until(lambda: experiments.findings and experiments.share is None)
    assert experiments.findings.found[0].setting.world.shape == (1, 5)


def test_an_update_on_saving_keeps_the_experiment_that_an_edit_gave_the_step(start):
    user = start(parse_world(f'{PLAIN_STEP}\ncell = [0, 1]\nview = "q"'))
    lessons = user.window.lessons
    user.document.edit(user.document.world.with_rules(step_reward=-1), "Edit")
    user.wait()
    user.window.workspace.playback.go_to(Place("episode", 2))
    user.window.comparing._compare_planners()
    finish(user, user.window.comparing.experiment)
    lessons._edit()
    dialog(user.window).plot.setCurrentText("Experiment")
    answer(user.window, "OK")
    lessons.ask_about_changes(lambda: None)
    answer(user.window, "Update Step 1")
    (step,) = user.document.whole().steps
    assert (step["plot"], step["rules"]) == ("experiment", {"step_reward": -1})
    assert (step["at"], step["cell"], step["view"]) == ("episode 2", [0, 1], "q")
    assert step["experiment"]["against"] == "backups"


def test_editing_the_words_keeps_a_steps_experiment_in_sight(start):
    user = start(parse_world(LESSON))
    user.window.lessons._edit()
    assert dialog(user.window).plot.currentText() == "Experiment"
    answer(user.window, "OK")
    assert user.window.lessons.steps.plot == "experiment" and not user.document.modified


def test_a_name_has_an_unusual_option_that_the_other_learner_lacks():
    runs = [{"algorithm": "q-learning"}, {"algorithm": "sarsa", "n_steps": 4, "lambda": 0.0}]
    assert names_by_difference(runs) == ["Q-learning", "SARSA, n = 4"]


@pytest.mark.parametrize("way", ["add", "update", "save"])
def test_a_new_experiment_replaces_the_plot_that_a_step_names(start, way):
    user = start(parse_world(f'{PLAIN_STEP}\nplot = "return"'))
    finish(user, vary(user, "alpha", "0.1, 0.5"))
    lessons = user.window.lessons
    if way == "update":
        lessons._retake()
    elif way == "add":
        lessons._add()
        answer(user.window, "Add")
    else:
        lessons.ask_about_changes(lambda: None)
        answer(user.window, "Add as a New Step")
    assert user.document.whole().steps[-1]["plot"] == "experiment"


def test_older_findings_do_not_replace_an_experiment_that_was_put_off(start):
    user = start(algorithm="sarsa", episodes=5)
    finish(user, window := vary(user, "gamma", "0.1, 0.2"))
    finish(user, vary(user, "gamma", "0.3", seeds=10**9))
    finish(user, vary(user, "gamma", "7"))
    window.view.table.rows.toggled.emit(1, False)
    assert user.document.world.experiment["seeds"] == 10**9


def test_one_value_with_a_comma_stays_one_in_the_form():
    assert values_of("world", text_of(["RL, week 1/a.gridlab"])) == ["RL, week 1/a.gridlab"]


def test_running_a_steps_experiment_again_is_no_change(start):
    user = start(parse_world(LESSON))
    user.until(lambda: user.window.workspace.experiments.findings)
    user.press("Shift+T")
    finish(user, window := user.window.comparing.experiment)
    window.run.click()
    finish(user, window)
    user.document.set_run({"algorithm": "q-learning"})
    assert not user.window.lessons.model.trials()


def test_a_step_takes_the_plotted_measure_and_never_a_refused_design(start):
    user = start(parse_world(LESSON.replace('measure = "steps"', 'measure = "steps, reward"')))
    experiments = user.window.workspace.experiments
    user.until(lambda: experiments.findings and experiments.share is None)
    experiments.restyle(plot="reward")
    window = vary(user, "epsilon", "0.1, 3")
    user.until(lambda: "Epsilon must be" in window.message.text())
    window.close()
    user.window.lessons._retake()
    user.until(lambda: experiments.findings and experiments.share is None)
    assert user.document.whole().steps[0]["experiment"]["vary"] == {"alpha": [0.1, 0.5]}
    assert user.window.findChild(PlotsPanel)._experiment_chart().title == "Reward per episode"


@pytest.mark.parametrize(
    "varied", [{"success": [1, 0.7]}, {"bump_reward": [-1, -5]}, {"actions": "right down;right down left"}]
)
def test_opening_a_run_with_another_rule_changes_no_other_set(start, varied):
    saved = {"seeds": 2, "run": {"algorithm": "sarsa", "episodes": 5}, "vary": [varied, {"alpha": 0.3}]}
    user = start(world := replace(gridlab.World.from_map("S..G"), experiment=saved))
    window = run_saved(user)
    window.view.table.selectRow(1)
    user.click(window.open_run)
    assert user.document.world.rules != world.rules
    window.show()
    reopened, typed = parse_world(world_text(user.document.whole())), window.form.read(user.document.world)
    expected = [(each.label, each.world.rules) for each in Design.from_table(saved, world).settings]
    for design in Design.from_table(reopened.experiment, reopened), typed:
        assert [(each.label, each.world.rules) for each in design.settings] == expected


def test_editing_one_of_two_saved_counts_keeps_the_other(start):
    saved = {"run": {"algorithm": "sarsa", "episodes": 5, "steps": 200}}
    user = start(replace(gridlab.World.from_map("S..G"), experiment=saved))
    user.press("Shift+T")
    form = user.window.comparing.experiment.form
    form.options.edited.emit("episodes", 6)
    assert form.read(user.document.world).run == saved["run"] | {"episodes": 6}


def test_a_slider_marks_where_the_best_policy_changes(start):
    tiles = {"a": {"kind": "goal", "reward": 1}, "b": {"kind": "goal", "reward": 4}}
    user = start(gridlab.World.from_map("aS..b", tiles))
    bar = user.window.canvas_panel.header.rules.sliders["gamma"].slider
    user.until(lambda: bar.marks)
    assert bar.marks == pytest.approx([0.5], abs=0.005)  # 1 = 4γ²
    user.edit(gamma=0.3)
    assert bar.marks
    user.edit(step_reward=-5)
    assert not bar.marks


def test_crowded_marks_join_into_a_band():
    assert clusters([90, 10, 12, 12, 30, 34, 38, 41], 6) == [(10, 10), (12, 12), (30, 41), (90, 90)]
