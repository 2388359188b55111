import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlab.worlds.edits import blank
from gridlab.worlds.world import World
from tests.gui.driving import LEFT, MIDDLE, PLAIN, RIGHT, SHIFT, click, drag, press, spot, surface, world_of

EMPTY = ["S....", ".....", ".....", "....G"]


@pytest.fixture
def window(launch):
    return launch(World.from_map(EMPTY))


def test_a_fast_drag_leaves_no_gaps_and_is_one_undo_step(window):
    press(window, "2")
    drag(window, (1, 0), (1, 4), (2, 4))
    painted = ["S....", "#####", "....#", "....G"]
    assert world_of(window).rows == painted
    assert window.isWindowModified()
    press(window, "Ctrl+Z")
    assert world_of(window).rows == EMPTY
    assert not window.isWindowModified()
    press(window, "Ctrl+Shift+Z")
    assert world_of(window).rows == painted


def test_shift_click_draws_a_line_from_the_last_cell(window):
    press(window, "5")
    click(window, (0, 1))
    click(window, (2, 3), modifier=SHIFT)
    assert world_of(window).rows == ["SH...", "..H..", "...H.", "....G"]


@pytest.mark.parametrize(
    ("key", "rows"),
    [("R", ["S....", ".##..", ".##..", "....G"]), ("L", ["S....", ".#...", "..#..", "....G"])],
)
def test_a_shape_shrinks_again_as_the_drag_comes_back(window, key, rows):
    press(window, key)
    drag(window, (1, 1), (3, 4), (2, 2))
    assert world_of(window).rows == rows


def test_fill_shows_its_region_first_and_stays_inside_walls(window, qtbot):
    press(window, "2")
    drag(window, (0, 2), (3, 2))
    press(window, "5", "F")

    def hover():
        for cell in ((1, 3), (1, 4)):
            QTest.mouseMove(surface(window), spot(window, cell))
        return window.canvas.preview is not None

    qtbot.waitUntil(hover)
    assert window.canvas.preview.region.sum() == 7
    click(window, (1, 4))
    assert world_of(window).rows == ["S.#HH", "..#HH", "..#HH", "..#HG"]


def test_right_click_picks_the_tile(window):
    click(window, (3, 4), RIGHT)
    click(window, (0, 4))
    assert world_of(window).rows[0] == "S...G"


def test_inspecting_selects_and_changes_nothing(window):
    click(window, (2, 3))
    assert window.workspace.view.selected == (2, 3)
    press(window, "Esc")
    assert window.workspace.view.selected is None
    assert not window.isWindowModified()


def test_the_keyboard_paints_cells_and_rectangles(window):
    press(window, "2", "Alt+Down", "Alt+Down", "Alt+Left", "Return")
    press(window, "5", "R", "Alt+Right", "Return", "Alt+Right", "Alt+Down", "Return")
    assert world_of(window).rows == ["S....", "#HH..", ".HH..", "....G"]
    assert window.workspace.document.stack.count() == 2


@pytest.mark.parametrize("key", ["Esc", "Ctrl+Z"])
def test_a_stroke_can_be_taken_back_while_the_button_is_down(window, key):
    press(window, "2")
    drag(window, (1, 0), (1, 3), release=False)
    press(window, key)
    QTest.mouseMove(surface(window), spot(window, (2, 3)))
    QTest.mouseRelease(surface(window), LEFT, PLAIN, spot(window, (2, 3)))
    assert world_of(window).rows == EMPTY


def test_painting_what_is_there_is_no_edit(window):
    press(window, "1")
    click(window, (1, 1))
    assert not window.isWindowModified()


def test_an_unfinished_world_says_so_and_is_kept(window):
    press(window, "2", "R")
    drag(window, (0, 0), (3, 4))
    assert world_of(window).rows == ["#####"] * 4
    assert "nowhere to start" in window.canvas_panel.banner.words.text()
    assert QApplication.activeModalWidget() is None
    press(window, "3")
    click(window, (1, 1))
    assert window.canvas_panel.banner.words.text() == window.workspace.view.notice


def test_a_painted_arrow_becomes_the_policy_that_is_run(window, qtbot):
    window.workspace.document.set_run({"algorithm": "value-iteration"})
    QTest.mouseClick(window.paint.arrows.buttons["right"], LEFT)
    drag(window, (3, 0), (3, 3))
    assert world_of(window).run == {"algorithm": "policy-evaluation", "policy": "painted"}
    press(window, "End")
    qtbot.waitUntil(lambda: window.workspace.playback.idle, timeout=120_000)
    assert window.workspace.playback.frame.values[15:19] == pytest.approx([0.729, 0.81, 0.9, 1])


def test_the_wheel_zooms_about_the_pointer_the_middle_button_pans_and_a_key_fits(launch):
    window = launch(blank(200, 300))
    canvas = window.canvas
    fitted = canvas.grid_at(QPointF())
    press(window, "Ctrl+=", "Ctrl+=", "Ctrl+=")
    point = QPointF(spot(window, (110, 165)))
    under = canvas.grid_at(point).cell_at(point)
    for _ in range(3):
        turn = QWheelEvent(
            point,
            point,
            QPoint(),
            QPoint(0, 360),
            Qt.MouseButton.NoButton,
            PLAIN,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(surface(window), turn)
    assert canvas.grid_at(point).size > 10 * fitted.size
    assert canvas.grid_at(point).cell_at(point) == pytest.approx(under, abs=1)
    here = canvas.grid_at(point).cell_at(point)
    drag(window, here, (here[0] + 2, here[1] + 3), button=MIDDLE)
    assert canvas.grid_at(point).cell_at(point) == (here[0] - 2, here[1] - 3)
    press(window, "Ctrl+0")
    assert canvas.grid_at(point).size == fitted.size
