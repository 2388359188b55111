import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from gridlab.formats.loading import load
from gridlab.render.wording import typed
from gridlab.worlds.edits import tile_named
from tests.gui.driving import LEFT, PLAIN, answer, choose, click, dialog, enter, press, type_into, world_of


@pytest.mark.parametrize(
    ("value", "text"),
    [(1 / 3, "1/3"), (0.5, "0.5"), (-0.04, "−0.04"), (1e-6, "1e−6"), (2.0, "2"), ((1, 2), "1, 2")],
)
def test_values_are_shown_as_they_would_be_typed(value, text):
    assert typed(value) == text


def test_dragging_a_slider_changes_the_rule_as_it_goes_and_is_one_undo_step(window):
    slider = window.canvas_panel.header.rules.sliders["gamma"].slider
    right, seen = QPoint(slider.width() - 9, 12), []
    QTest.mousePress(slider, LEFT, PLAIN, right)
    for share in (0.2, 0.5):
        QTest.mouseMove(slider, right - QPoint(round(slider.width() * share), 0))
        seen.append(world_of(window).rules.gamma)
    QTest.mouseRelease(slider, LEFT, PLAIN, QPoint(slider.width() // 2, 12))
    assert seen == pytest.approx([0.79, 0.49], abs=0.011)
    press(window, "Ctrl+Z")
    assert world_of(window).rules.gamma == 0.99
    assert not window.isWindowModified()


def test_a_click_on_a_slider_changes_nothing_and_starts_typing(window):
    number = window.canvas_panel.header.rules.sliders["step_reward"]
    QTest.mouseClick(number.slider, LEFT)
    assert not window.isWindowModified()
    QTest.keyClicks(window.focusWidget(), "-25")
    press(window, "Return")
    assert world_of(window).rules.step_reward == -25


def test_a_number_box_takes_fractions_and_refuses_nonsense(window):
    field = window.canvas_panel.header.rules.sliders["success"].field
    enter(field, "2/3")
    assert world_of(window).rules.success == 2 / 3
    assert window.focusWidget() is window.canvas
    enter(field, "7")
    assert "from 0 to 1" in field.problem
    assert world_of(window).rules.success == 2 / 3
    press(window, "Esc")
    assert field.box.text() == "2/3"


@pytest.mark.parametrize("text", ["", "0", "none"])
def test_no_time_limit_is_called_none(window, text):
    press(window, "Ctrl+5")
    field = window.side.settings.world.form.fields["time_limit"]
    assert field.box.text() == "100"
    enter(field, text)
    assert world_of(window).rules.time_limit == 0
    assert (field.box.text(), field.box.placeholderText()) == ("", "none")


def test_the_other_rules_show_when_asked_for_and_the_unusual_are_counted(window):
    fields, more = window.side.settings.world.form.fields, window.canvas_panel.header.more
    assert not fields["actions"].isVisible() and more.text() == "1 more"  # the lake has a time limit
    QTest.mouseClick(more, LEFT)
    assert fields["actions"].isVisible() and not window.inspector.isVisible()
    QTest.mouseClick(fields["actions"].buttons["up"], LEFT)
    QTest.mouseClick(more, LEFT)
    assert world_of(window).rules.actions == ("left", "down", "right")
    assert window.inspector.isVisible() and more.text() == "2 more"
    assert "Actions: left, down, right" in more.toolTip()


def test_a_new_portal_is_aimed_by_a_click_and_then_painted(window):
    press(window, "Ctrl+T")
    fields = dialog(window).form.fields
    QTest.keyClicks(fields["kind"].control, "p")
    type_into(fields["reward"], "10")
    answer(window, "Add")
    click(window, (2, 1))
    click(window, (0, 3))
    portal = world_of(window).tile_at((0, 3))
    assert (portal.symbol, portal.kind, portal.reward, portal.to) == ("A", "portal", 10, (2, 1))
    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert window.workspace.view.tile == "#"
    assert not window.isWindowModified()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("symbol", "G", "taken"),
        ("symbol", "ab", "one visible"),
        ("crosswind", "1.5", "whole number"),
        ("colour", "blurple", "no colour"),
    ],
)
def test_a_bad_tile_keeps_its_form_open_with_the_reason(window, name, text, words):
    press(window, "Ctrl+T")
    type_into(dialog(window).form.fields[name], text)
    answer(window, "Add")
    assert words in dialog(window).problem.text()
    assert not window.isWindowModified()


def test_tiles_are_edited_and_deleted(launch):
    window = launch(load("portals-5x5"))
    press(window, "4", "Ctrl+Shift+T")
    type_into(dialog(window).form.fields["reward"], "3")
    answer(window, "OK")
    assert tile_named(world_of(window), "G").reward == 3
    press(window, "8", "Ctrl+Shift+T")
    answer(window, "Delete")
    assert world_of(window).rows[0] == "...B."


def test_resizing_shows_at_once_and_can_be_cancelled_or_undone(launch):
    window = launch(load("portals-5x5"))
    for verb, shape in (("Cancel", (5, 5)), ("Resize", (7, 4))):
        press(window, "Ctrl+R")
        type_into(dialog(window).sides["top"], "2")
        type_into(dialog(window).sides["left"], "-1")
        assert world_of(window).shape == (7, 4)
        answer(window, verb)
        assert world_of(window).shape == shape
    assert tile_named(world_of(window), "A").to == (6, 0)
    press(window, "Ctrl+Z")
    assert world_of(window).rows == load("portals-5x5").rows
    assert tile_named(world_of(window), "A").to == (4, 1)


def test_the_title_is_edited_and_stays_text(window):
    press(window, "F2")
    type_into(dialog(window).title, "<b>Mine</b>")
    answer(window, "OK")
    assert window.windowTitle() == "<b>Mine</b>[*] – gridlab"
    assert window.canvas_panel.header.title.text() == "<b>Mine</b>"


def test_car_rental_has_a_form_and_no_brush(window):
    choose(window, "File", "Open Example", "Jack")
    assert not window.paint.isVisible()
    press(window, "Ctrl+5")
    enter(window.side.settings.world.form.fields["max_cars"], "6")
    assert world_of(window).shape == (7, 7)
    press(window, "Ctrl+1", "2", "B")
    click(window, (1, 1))
    assert window.workspace.view.selected == (1, 1)
