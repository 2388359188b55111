import pytest
from PySide6.QtTest import QTest

from gridlab.worlds.edits import blank
from tests.gui.driving import LEFT, click, drag, enter, press, type_into, world_of


@pytest.fixture
def window(launch):
    window = launch(blank(3, 4))
    press(window, "Ctrl+5")
    return window


@pytest.fixture
def panel(window):
    return window.side.settings.tile


def test_a_wind_is_painted_and_then_given_a_direction_and_a_strength(window, panel):
    press(window, "7")
    assert not window.isWindowModified()
    drag(window, (0, 1), (2, 1))
    assert (panel.count.text(), panel.form.heading.current) == ("3 cells", "up")
    QTest.mouseClick(panel.form.heading.buttons["left"], LEFT)
    enter(panel.form.strength, "2")
    assert world_of(window).tile_at((1, 1)).wind == panel.form.preview.tile.wind == (0, -2)
    press(window, "Ctrl+Z")
    assert panel.form.strength.value == 1
    press(window, "Ctrl+Z", "Ctrl+Z")
    assert world_of(window).tiles == blank(3, 4).tiles


def test_a_painted_portal_asks_for_its_target_and_a_duplicate_has_its_own(window, panel):
    press(window, "8")
    click(window, (0, 2))
    click(window, (2, 0))
    QTest.mouseClick(panel.duplicate, LEFT)
    click(window, (1, 1))
    click(window, (1, 3))
    assert [world_of(window).tile_at(cell).to for cell in ((0, 2), (1, 1))] == [(2, 0), (1, 3)]
    QTest.mouseClick(panel.delete, LEFT)
    assert world_of(window).rows == ["S.P.", "....", "...G"]


def test_undoing_a_new_portal_stops_asking_for_its_target(window):
    press(window, "8")
    click(window, (0, 2))
    press(window, "Ctrl+Z")
    assert window.workspace.view.targeting is None


def test_a_new_portal_is_no_error_until_its_target_is_declined(start):
    user = start()
    press(user.window, "8")
    click(user.window, (0, 2))
    user.until(lambda: user.window.workspace.playback.problem)
    assert user.status == "Waiting for a target"
    press(user.window, "Escape")
    assert "leads nowhere" in user.status


def test_the_settings_are_the_inspected_cells_and_what_is_typed_stays_with_its_tile(window, panel):
    click(window, (2, 3))
    type_into(panel.form.fields["reward"], "5")
    window.paint.hold_row(8)
    click(window, (1, 1))
    assert [world_of(window).tile_at(cell).reward for cell in ((2, 3), (1, 1))] == [5, 0.1]


def test_a_symbol_that_is_taken_is_refused_with_the_reason(window, panel):
    press(window, "9")
    QTest.mouseClick(panel.more, LEFT)
    enter(panel.form.fields["symbol"], "G")
    assert "taken" in panel.problem.text()
    assert not window.isWindowModified()
