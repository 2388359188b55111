"""The inspector, episodes, comparisons and the learners' views, in the real window."""

import ast

import gymnasium
import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox

import gridlab
from gridlab.gui.widgets.menus import Menu

LINE = gridlab.World.from_map(["S.G"])


def run_command(user, text):
    rows = [
        row
        for top in user.window.menus
        for menu in top.rows
        if isinstance(menu, Menu) and not callable(menu.rows)
        for row in menu.rows
        if row
    ]
    action = next(row for row in rows if row.text.replace("&", "") == text)
    assert action.enabled()
    action.run()


def test_the_inspector_shows_the_sum_and_lights_the_successors(start):
    user = start(algorithm="value-iteration")
    inspector, arithmetic = user.window.inspector, user.window.inspector.arithmetic
    assert "Click a cell" in arithmetic.explanation.conclusion
    user.press("Right", "Right")
    user.view.selected = (3, 2)
    assert inspector.heading.text() == "Cell (3, 2) · state 14"
    assert arithmetic.explanation.result == pytest.approx(1 / 3 + 0.99 / 9)
    assert arithmetic.remark == "optimum 0.8628"
    user.click(arithmetic, arithmetic.cards[0].rect.center().toPoint())
    assert all(card.is_open for card in arithmetic.cards)
    assert user.view.highlighted == {10, 13, 14}
    run_command(user, "Copy Arithmetic")
    assert "⅓ × (1 + 0.99 × 0)" in QApplication.clipboard().text()


def test_copied_transitions_are_gymnasiums(start):
    user = start()
    user.view.selected = (3, 2)
    run_command(user, "Copy Transitions")
    copied, theirs = (
        ast.literal_eval(QApplication.clipboard().text()),
        gymnasium.make("FrozenLake-v1").unwrapped.P[14],
    )
    for action in range(4):
        assert {way[1:]: way[0] for way in copied[action]} == pytest.approx(
            {way[1:]: way[0] for way in theirs[action]}
        )


def test_with_no_selection_the_inspector_follows_the_backup(start):
    user = start()
    user.playback.set_unit("backup")
    user.press("Right", "Right")
    user.until(lambda: user.window.inspector.state == 1)


def test_of_many_actions_the_one_in_use_comes_first(start):
    user = start("jacks-car-rental")
    user.view.selected = (10, 10)
    cards = user.window.inspector.arithmetic.cards
    assert cards[0].working.remark == "π = 1" and cards[0].is_open
    arithmetic = user.window.inspector.arithmetic
    user.click(arithmetic, arithmetic.placed.more.center().toPoint())
    assert len(arithmetic.cards) == 11


def test_the_best_policy_on_the_lake_and_its_episodes(start):
    user = start(algorithm="optimum")
    stats = user.window.policy_stats
    user.until(lambda: "goal 74.02%" in stats.chances.text())
    assert stats.worth.text() == "earns 0.542, the best" and not stats.sample.isVisible()
    user.click(stats.heading)
    user.click(stats.sample)
    user.until(lambda: "expected 1480" in [key.text for key in user.window.plots.panes[-1].chart.legend])
    user.edit(time_limit=0)
    user.until(lambda: "goal 82.35%" in stats.chances.text())


def test_a_painted_policy_is_appraised_after_each_stroke(start):
    user = start(LINE, algorithm="policy-evaluation", policy="painted")
    user.window.workspace.hold("right")
    # With the second cell uniform, v₀ = 0.9 v₁ and v₁ = ¼ + 0.9 (v₀ + 2 v₁) / 4.
    for cell, worth in [((0, 0), "earns 0.6475 · best 0.9"), ((0, 1), "earns 0.9, the best")]:
        user.view.selected = cell
        user.press("Return")
        user.until(lambda worth=worth: user.window.policy_stats.worth.text() == worth)


def test_watching_an_episode(start):
    user = start(LINE, algorithm="optimum")
    user.press("W")
    user.until(lambda: user.view.notice.startswith("Reached the goal after 2 steps"))
    assert user.view.agent.trail == (0, 1, 2)
    user.press("Esc")
    assert (user.view.agent, user.view.notice) == (None, "")


def test_the_arrow_keys_drive_until_escape(start):
    user = start(gridlab.World.from_map(["...", ".S.", "..G"], success=0))
    user.press("D", "Right")
    assert user.view.agent.state in (1, 7) and user.view.agent.intended == 2
    assert "slipped" in user.view.notice and user.frame.position == 0
    user.press("Esc", "Right")
    assert user.view.agent is None and user.sweeps == 1


def test_pins_overlay_and_stand_beside(start):
    user = start()
    user.press("End", "P")
    user.choose(user.window.algorithm.list, "Value iteration")
    user.press("End")
    pane = user.window.plots.panes[2]
    user.until(
        lambda: [key.text for key in pane.chart.legend] == ["Value iteration (this run)", "Policy iteration"]
    )
    user.press("T")
    dialog = user.window.comparing.table
    assert (
        dialog.table.rows.index(0, 3).data()
        == f"{user.window.workspace.comparisons.pins[0].frame.algorithm.counts['sweeps']:,}"
    )
    user.click(dialog.table.viewport(), dialog.table.visualRect(dialog.table.rows.index(0, 1)).center())
    user.click(dialog.beside)
    assert user.view.beside.label == "Pinned: Policy iteration"
    user.click(dialog.unpin)
    assert user.view.beside is None
    user.click(dialog.pin)
    assert [pin.label for pin in user.window.workspace.comparisons.pins] == ["Value iteration"]


def test_the_corridors_hill_and_gradients(start):
    user = start("short-corridor", algorithm="reinforce", policy="right")
    run_command(user, "Objective Against an Action's Chance")
    pane = user.window.plots.panes[-1]
    user.until(lambda: "best −11.657 at 0.586" in [note.text for note in pane.chart.notes])
    assert pane.chart.dot[0] == pytest.approx(0.9)
    user.press("Ctrl+G")
    figure = user.window.comparing.gradients.figure
    user.until(figure.accessibleDescription)
    verdicts = {
        line.split(":")[0]: line.split("bias ")[1] for line in figure.accessibleDescription().splitlines()
    }
    assert verdicts["REINFORCE with a baseline"] == verdicts["Compatible critic, λ = 1"] == "none"
    assert verdicts["Compatible critic, λ = 0"] != "none"


def test_every_control_has_a_name_a_tip_and_a_tab_stop(start):
    window = start().window
    for area in (window.run_panel, window.transport, window.plots, window.comparing.table):
        for control in area.findChildren(QAbstractButton) + area.findChildren(QComboBox):
            if control.isVisibleTo(area):
                assert control.accessibleName() and control.toolTip(), control
                assert control.focusPolicy().value & 1, control
