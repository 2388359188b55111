"""A pin that the user made stays until the user unpins it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.render.plots.catalogue import make_chart
from gridlab.worlds.edits import blank
from tests.gui.driving import answer, choose, dialog


def labels(user):
    return [pin.label for pin in user.window.workspace.comparisons.pins]


def test_pins_stay_on_the_plots_of_another_world(start):
    user = start(algorithm="value-iteration")
    user.press("End", "P")
    choose(user.window, "File", "Open Example", "Jack")
    user.wait()
    legend = ["Value iteration, FrozenLake 4×4"]
    user.until(lambda: [key.text for key in user.window.plots.panes[2].chart.legend] == legend)


def test_a_pin_with_other_actions_cannot_stand_beside(start):
    user = start(blank(21, 21))
    user.press("P")
    user.document.open(gridlab.load("jacks-car-rental"))
    comparisons = user.window.workspace.comparisons
    assert user.document.world.shape == (21, 21) and not comparisons.fits_beside(comparisons.pins[0])


def test_pins_are_named_by_what_differs_and_can_be_renamed_or_hidden(start):
    user = start(algorithm="value-iteration")
    user.press("End")
    user.wait()
    user.press("P")
    user.edit(gamma=0.9)
    user.press("T")
    pane, rows = user.window.plots.panes[2], user.window.comparing.table.table.rows

    def legend_becomes(*names):
        user.until(lambda: [key.text for key in pane.chart.legend] == list(names))

    legend_becomes("γ = 0.9 (this run)", "γ = 0.99")
    rows.setData(rows.index(0, 0), "<b>patient</b>")
    rows.setData(rows.index(1, 0), "hasty")
    legend_becomes("hasty", "<b>patient</b>")
    rows.setData(rows.index(1, 0), Qt.CheckState.Unchecked, Qt.ItemDataRole.CheckStateRole)
    legend_becomes("<b>patient</b>")
    assert len(pane.chart.curves) == 1
    trace = make_chart("trace", user.frame, user.window.workspace.comparisons.plotted)
    assert ([key.text for key in trace.legend], len(trace.curves)) == (["<b>patient</b>"], 1)
    rows.setData(rows.index(0, 0), "")
    legend_becomes("γ = 0.99")


@pytest.mark.parametrize("key", ["F2", "Ctrl+I"])
def test_the_key_that_renames_a_run_leaves_the_worlds_title_alone(start, qtbot, key):
    user = start(algorithm="value-iteration")
    user.press("End", "P", "T")
    table = user.window.comparing.table.table
    table.window().activateWindow()
    table.setFocus()
    user.until(table.hasFocus)
    table.selectRow(0)
    pressed = QKeySequence(key)[0]
    qtbot.keyClick(table, pressed.key(), pressed.keyboardModifiers())
    assert table.state() == table.State.EditingState and QApplication.activeModalWidget() is None


def test_a_lesson_sets_pins_aside_says_so_and_gives_them_back(start, tmp_path):
    (tmp_path / "a.gridlab").write_text('map = "SG"\n[[steps]]\npins = [{ label = "Its own" }]\n[[steps]]\n')
    user = start(algorithm="value-iteration")
    user.press("P")
    user.window.files.open(tmp_path / "a.gridlab")
    user.wait()
    assert labels(user) == ["Its own"] and "Run > Compare" in user.view.notice
    user.press("PgDown")
    assert (labels(user), user.view.notice) == ([], "")
    user.press("P", "PgUp")
    assert labels(user) == ["Its own"] and "Run > Compare" in user.view.notice
    choose(user.window, "Run", "Compare", "Bring Back")
    assert labels(user) == ["Its own", "Value iteration", "Policy iteration"]
    user.press("Backspace")
    user.document.open(blank(2, 2))
    assert labels(user) == ["Value iteration", "Policy iteration"]


def test_a_pin_that_goes_into_a_step_shows_once_and_outlasts_undoing_that(start):
    user = start()
    user.press("P", "Ctrl+L")
    assert dialog(user.window)
    answer(user.window, "Add")
    user.wait()
    assert (labels(user), user.view.notice) == (["Policy iteration"], "")
    user.document.undo()
    user.wait()
    assert labels(user) == ["Policy iteration"]


def test_a_third_grid_says_which_made_room_and_a_button_ends_side_by_side(start):
    user = start()
    comparisons, panel = user.window.workspace.comparisons, user.window.canvas_panel
    for key in ("Right", "P", "Right", "P"):
        user.press(key)
    first, second = comparisons.pins
    assert not panel.alone.isVisible()
    comparisons.toggle_beside(first)
    comparisons.toggle_beside(second)
    assert user.view.beside.frame is second.frame and f"“{first.label}” made room" in user.view.notice
    user.click(panel.alone)
    assert len(panel.canvas.panes()) == 1 and len(comparisons.pins) == 2
