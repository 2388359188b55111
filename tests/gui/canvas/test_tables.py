"""A table world in the real window: its pictures under the mouse, its editor, and the rest of the app."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlab import load
from gridlab.formats.loading import load_draft
from gridlab.formats.world_file import parse_world
from gridlab.gui.features.checking import CheckDialog
from gridlab.render.table.drawing import lay_out_table
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import COLUMNS
from tests.gui.driving import LEFT, PLAIN, answer, choose, dialog, enter, pick_file, surface, turn_wheel

HIGH, LOW = 0, 1


def spot(user, state):
    QApplication.processEvents()
    sheet = user.window.canvas.table.picture()
    return sheet.in_room(sheet.centres[state]).toPoint()


def click(user, at):
    user.click(surface(user.window), at)


def editor_of(user):
    if not user.window.side.shows_table:
        user.click(user.window.canvas_panel.edit)
    QApplication.processEvents()
    return user.window.side.settings.editor


def type_in(user, row, column, text):
    """Click a cell, type over it, and press Enter."""
    rows = editor_of(user).rows
    user.click(rows.viewport(), rows.visualRect(rows.model().index(row, COLUMNS.index(column))).center())
    for letter in text:
        QTest.keyClicks(user.window.focusWidget(), letter)
    user.press("Return")
    QApplication.processEvents()
    user.wait()


@pytest.fixture
def robot(start):
    return start("recycling-robot", algorithm="value-iteration")


def test_a_drag_moves_a_state_as_one_undo_step_and_is_saved(robot, tmp_path):
    robot.press("End")
    before, frame, canvas, low = robot.document.world, robot.frame, surface(robot.window), spot(robot, LOW)
    QTest.mousePress(canvas, LEFT, PLAIN, low)
    for down in (20, 50, 80):
        QTest.mouseMove(canvas, low + QPoint(-60, down))
    assert (spot(robot, LOW) - low - QPoint(-60, 80)).manhattanLength() < 5  # it stays under the pointer
    QTest.mouseRelease(canvas, LEFT, PLAIN, low + QPoint(-60, 80))
    robot.wait()
    places = robot.document.world.places
    assert places["high"] == before.places["high"] and places["low"][1] > 0.1
    assert robot.document.stack.count() == 1 and robot.view.selected is None
    assert robot.frame.mdp is frame.mdp and robot.frame.position == frame.position
    robot.press("Ctrl+S", wait=False)
    pick_file(robot.window, tmp_path / "robot.gridlab")
    assert load(tmp_path / "robot.gridlab").places == places
    robot.document.undo()
    assert robot.document.world.places == before.places


def test_escape_puts_a_dragged_state_back(robot):
    before, canvas, low = robot.document.world.places, surface(robot.window), spot(robot, LOW)
    QTest.mousePress(canvas, LEFT, PLAIN, low)
    QTest.mouseMove(canvas, low + QPoint(0, 70))
    assert robot.document.world.places != before
    robot.press("Esc")
    QTest.mouseRelease(canvas, LEFT, PLAIN, low + QPoint(0, 70))
    assert robot.document.world.places == before and not robot.document.can_undo


def test_a_state_is_selected_and_stepped_by_name(robot):
    click(robot, spot(robot, LOW))
    assert robot.window.inspector.heading.text() == "State low"
    robot.press("Shift+E")  # searching earns 0.4 × 2 − 0.6 × 3, waiting 1 and recharging 0
    assert robot.frame.values == pytest.approx([0, 0])
    robot.press("Alt+Left", "Shift+E")
    assert robot.view.selected == (0, HIGH) and robot.frame.values[HIGH] == pytest.approx(1.5)
    robot.until(lambda: "State high" in [pane.chart.title for pane in robot.window.plots.panes])


def test_zooming_keeps_the_point_under_the_wheel(robot):
    low = spot(robot, LOW)
    turn_wheel(surface(robot.window), low, 3)
    assert (spot(robot, LOW) - spot(robot, HIGH)).x() > 1.5 * 400 and abs((spot(robot, LOW) - low).y()) < 60
    robot.press("Ctrl+0")
    assert spot(robot, LOW) == low


def test_the_run_follows_a_typed_reward_and_its_undo(robot):
    robot.press("End")
    before = robot.frame.values.copy()
    type_in(robot, 2, "reward", "10")  # waiting on a high battery
    assert robot.frame.values == pytest.approx([100, 90], rel=1e-5)
    robot.press("Ctrl+Z")
    assert robot.frame.values == pytest.approx(before)


def test_a_row_that_does_not_add_up_says_so_is_saved_and_is_mended(robot, tmp_path):
    type_in(robot, 0, "chance", "1/2")
    editor = editor_of(robot)
    assert "add up to 0.8" in editor.message.text() and "add up to 0.8" in robot.window.workspace.problem
    assert "add up" in editor.model.index(1, 3).data(Qt.ItemDataRole.ToolTipRole)
    assert editor.model.index(2, 3).data(Qt.ItemDataRole.ToolTipRole) is None
    robot.press("Ctrl+S", wait=False)
    pick_file(robot.window, tmp_path / "draft.gridlab")
    assert load_draft(tmp_path / "draft.gridlab").rows[0].chance == 0.5
    robot.click(editor.add)
    assert robot.document.world.rows[1].chance == pytest.approx(0.2) and robot.frame is not None


def test_a_bad_cell_is_refused_and_plain_keys_type(robot):
    type_in(robot, 0, "chance", "lots")
    assert "lots" in editor_of(robot).message.text() and not robot.document.can_undo
    type_in(robot, 2, "action", "we p")  # each is also a key of the window's
    assert robot.document.world.rows[2].action == "we p" and robot.frame.position == 0


def test_rows_are_removed_and_a_new_name_becomes_an_end(robot):
    type_in(robot, 4, "next", "flat")
    editor = editor_of(robot)
    assert "'flat' has no rows" in editor.message.text()
    click(robot, spot(robot, 2))
    robot.choose(editor.form.fields["ends"].list, "Yes")
    assert robot.document.world.terminal == ("flat",) and not robot.window.workspace.problem
    robot.click(editor.rows.viewport(), editor.rows.visualRect(editor.model.index(6, 0)).center())
    robot.press("Delete")
    assert robot.document.world.actions == ("search", "wait")


def test_a_state_is_renamed_and_given_a_chance_to_start(robot):
    editor = editor_of(robot)
    click(robot, spot(robot, LOW))
    assert editor.rows.currentIndex().row() == 3
    enter(editor.form.fields["name"].control, "weak")
    enter(editor.form.fields["start"].control, "1/4")
    robot.wait()
    assert (
        robot.document.world.starts == {"high": 0.75, "weak": 0.25} and robot.frame.mdp.names[LOW] == "weak"
    )


def test_the_agent_is_driven_by_number_arrow_and_click(start):
    user = start("student-mdp")
    user.press("D")
    assert "1 for facebook, 2 for study" in user.view.notice
    user.press("2")
    sheet = user.window.canvas.table.picture()
    dots = {
        (each.state, each.name): route.dot
        for each, route in zip(sheet.graph.choices, sheet.routes, strict=True)
    }
    click(user, sheet.in_room(dots[2, "study"]).toPoint())
    user.press("Right", "Left", "Return")
    episode = user.window.player.episode
    assert [episode.mdp.names[state] for state in episode.trail] == [
        "class-1",
        "class-2",
        "class-3",
        "asleep",
    ]
    assert episode.reward == -2 - 2 + 10


def test_an_action_with_a_long_name_can_be_predicted(start):
    world = TableWorld.from_rows([("s", "go left", "end", 1, 1), ("s", "go-right", "end", 1, 2)])
    for guess, verdict in (("go-right", "Right"), ("go left", "Not")):
        user = start(world, algorithm="policy-iteration", exact=True)
        user.press("Right")
        user.press("Q")
        user.until(user.window.inspector.prediction.isVisible)
        enter(user.window.inspector.prediction.box, guess)
        assert user.window.inspector.prediction.words.text().startswith(verdict)


def test_the_gamblers_charts_follow_the_run_and_its_rows_can_be_edited(start):
    user = start("gamblers-problem")
    user.press("Right", "Right", "Right")
    user.until(lambda: len(user.window.canvas.table.picture().parts[0][1].chart.legend) == 4)
    corner, part = user.window.canvas.table.picture().parts[0]
    at = part.point(51, 0.5)
    click(user, (user.window.canvas.room.topLeft() + corner + QPointF(at.real, at.imag)).toPoint())
    assert user.view.selected == (0, 51)
    user.view.selected = None
    editor_of(user).rows.scrollToTop()
    type_in(user, 0, "reward", "5")
    assert type(user.document.world) is TableWorld
    user.press("Ctrl+Z")
    assert user.document.world.parameters["heads"] == 0.4 and user.document.world.rows[0].reward == 0


def test_taxi_is_imported_sorted_and_scrolled(start):
    user = start()
    choose(user.window, "File", "Import")
    names = dialog(user.window).names
    first, second = (names.visualItemRect(names.item(row)) for row in (0, 1))
    assert first.bottom() < second.top()
    names.setCurrentItem(names.findItems("Taxi", Qt.MatchFlag.MatchStartsWith)[0])
    answer(user.window, "Import")
    user.wait()
    user.playback.finish()
    user.wait()
    table = user.window.canvas.table
    listing = table.picture()
    click(user, (listing.corner + QPointF(listing.edges[1] + 20, 10)).toPoint())
    assert user.frame.values[table.picture().shown[:4]] == pytest.approx(20)  # at the door with the passenger
    turn_wheel(surface(user.window), QPoint(200, 200), -2)
    assert table.picture().top == table.bar.value() == 6
    user.view.selected = 0, int(np.argmin(user.frame.values))
    assert user.view.selected[1] in table.picture().shown


def test_a_new_table_opens_on_its_editor_and_a_painted_world_becomes_one(start):
    user = start("russell-norvig-4x3", algorithm="value-iteration")
    user.press("End")
    values = user.frame.values[:12]
    choose(user.window, "Edit", "Show as a Table")
    user.playback.finish()
    user.wait()
    assert user.frame.values[:11] == pytest.approx(np.delete(values, 5))
    assert user.document.path is None and user.document.modified and not user.window.paint.isVisible()
    choose(user.window, "File", "New", "Table")
    answer(user.window, "Don't Save")
    assert user.view.view == "layout" and editor_of(user).model.rowCount() == 4


def test_a_pinned_run_stands_beside_and_an_answer_marks_a_state(robot):
    robot.press("End")
    robot.press("P", "Home")
    comparisons = robot.window.workspace.comparisons
    comparisons.toggle_beside(comparisons.pins[0])
    QApplication.processEvents()
    first, second = lay_out_table(robot.window.canvas.current_scene(), robot.window.canvas.room)
    high = 2 / (1 - 0.9 * 0.7 - 0.9 * 0.3 * 0.9)  # search when high, and recharge when low
    assert first.numbers.tolist() == [0, 0] and second.numbers == pytest.approx([high, 0.9 * high], rel=1e-5)
    choose(robot.window, "Run", "Check")
    check = robot.window.findChild(CheckDialog)
    check.box.setPlainText(f"{high} 3")
    check.check()
    robot.until(lambda: robot.view.marked)
    assert robot.view.marked == {LOW} and "low" in check.difference.text()


def test_rows_from_a_spreadsheet_are_pasted_as_a_world(robot):
    QApplication.clipboard().setText("state\taction\tnext\tchance\treward\r\nhere\tgo\tend\t1\t5\r\n")
    robot.press("Ctrl+V")
    assert robot.document.world.states == ("here", "end") and robot.document.modified


def test_a_table_can_be_emptied_and_begun_again(robot):
    editor = editor_of(robot)
    robot.click(editor.rows.viewport(), editor.rows.visualRect(editor.model.index(0, 0)).center())
    robot.press("Ctrl+A", "Delete")
    robot.window.canvas.repaint()
    assert robot.document.world.rows == () and "no rows" in editor.message.text()
    robot.click(editor.add)
    assert len(robot.frame.values) == 2


def test_a_dragged_state_of_the_gambler_is_saved(start, tmp_path):
    user = start(load("gamblers-problem").with_parameters(goal=4))
    canvas, at = surface(user.window), spot(user, 2)
    QTest.mousePress(canvas, LEFT, PLAIN, at)
    QTest.mouseMove(canvas, at + QPoint(15, 40))
    QTest.mouseRelease(canvas, LEFT, PLAIN, at + QPoint(15, 40))
    user.document.world.save(tmp_path / "small.gridlab")
    assert load(tmp_path / "small.gridlab").places == user.document.world.places != {}


def test_an_end_that_is_no_goal_is_counted(start):
    user = start("student-mdp", algorithm="optimum")
    user.until(lambda: user.window.policy_stats.chances.text() == "ends 100% · 3 steps")


def test_a_table_that_can_not_run_offers_no_choice_of_arrows(start, launch):
    draft = parse_world('[table]\ntransitions = "state action next chance reward\\na go a 0.5 1"')
    assert not launch(draft).canvas_panel.arrows.isVisible()
    user = start("small-gridworld")
    assert user.window.canvas_panel.arrows.isVisible()
    user.document.open(draft)
    assert user.window.workspace.problem and not user.window.canvas_panel.arrows.isVisible()
