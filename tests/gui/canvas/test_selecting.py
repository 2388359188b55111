import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlab.gui.canvas.handles import RegionBar
from gridlab.worlds.edits import blank
from gridlab.worlds.world import World
from tests.gui.driving import LEFT, PLAIN, SHIFT, choose, click, drag, press, spot, surface, world_of

ROWS = ["S....", ".#H..", ".#..A", "....G"]


@pytest.fixture
def window(launch):
    window = launch(World.from_map(ROWS, {"A": {"kind": "portal", "to": [2, 2]}}))
    press(window, "Ctrl+5")
    return window


def select_the_block(window):
    press(window, "S")
    drag(window, (1, 1), (2, 2))


def steps(window):
    return window.workspace.document.stack.index()


def target(window):
    return world_of(window).tiles[-1].to


def test_a_dragged_region_takes_its_target_along_in_one_undo_step(window):
    select_the_block(window)
    drag(window, (1, 1), (0, 0), (0, 2))
    assert (world_of(window).rows, target(window)) == (["S.#H.", "..#..", "....A", "....G"], (1, 3))
    press(window, "Ctrl+Z")
    assert (world_of(window).rows, target(window)) == (ROWS, (2, 2))


def test_a_region_that_moves_on_uncovers_what_it_lay_on(window):
    select_the_block(window)
    press(window, "Shift+Up", "Shift+Left")
    assert world_of(window).rows[0] == "#H..."
    press(window, "Shift+Down", "Shift+Down")
    assert (world_of(window).rows, steps(window)) == (["S....", ".....", "#H..A", "#...G"], 4)


def test_undo_and_redo_take_the_selection_along(window):
    select_the_block(window)
    drag(window, (1, 1), (0, 0), (0, 2))
    press(window, "Shift+Right")
    for key, corner in (("Z", (0, 2)), ("Z", (1, 1)), ("Y", (0, 2)), ("Y", (0, 3))):
        press(window, f"Ctrl+{key}")
        assert window.workspace.view.region == (corner, (2, 2))


def test_undoing_a_change_of_size_brings_the_selection_back(window):
    select_the_block(window)
    choose(window, "Edit", "Rows and Columns", "Delete Row")
    press(window, "Ctrl+Z")
    assert window.workspace.view.region == ((1, 1), (2, 2))


def test_escape_takes_a_move_back(window):
    select_the_block(window)
    drag(window, (1, 1), (0, 0), release=False)
    press(window, "Esc")
    QTest.mouseRelease(surface(window), LEFT, PLAIN, spot(window, (0, 0)))
    assert (world_of(window).rows, steps(window)) == (ROWS, 0)
    assert window.workspace.view.region == ((1, 1), (2, 2))


@pytest.mark.parametrize(
    ("text", "key", "middle", "to"),
    [
        ("Flip ↔", "Shift+H", [".H#..", "..#.A"], (2, 1)),
        ("Flip ↕", "Shift+V", [".#...", ".#H.A"], (1, 2)),
        ("Turn", "Shift+R", [".##..", "..H.A"], (2, 1)),
        ("Clear", "Delete", [".....", "....A"], (2, 2)),
        ("Clear", "Ctrl+Backspace", [".....", "....A"], (2, 2)),
    ],
)
def test_the_regions_buttons_and_keys(window, text, key, middle, to):
    select_the_block(window)
    bar = window.canvas.findChild(RegionBar)
    assert bar.isVisible()
    for act in (lambda: QTest.mouseClick(bar.buttons[text], LEFT), lambda: press(window, key)):
        act()
        assert (world_of(window).rows[1:3], target(window), steps(window)) == (middle, to, 1)
        press(window, "Ctrl+Z")
    press(window, "B")
    assert not bar.isVisible()


def test_with_no_region_the_whole_world_turns(window):
    press(window, "Shift+R")
    assert world_of(window).rows == ["...S", ".##.", "..H.", "....", "GA.."]
    document = window.workspace.document
    document.edit(document.world.with_rules(actions="left down"), "Rules")
    press(window, "Shift+R")
    assert world_of(window).rules.actions == ("left", "up")


@pytest.mark.parametrize(
    ("key", "rows", "to"),
    [
        ("Ctrl+C", ["S..#H", ".#H#.", ".#..A", "....G"], (2, 2)),
        ("Ctrl+X", ["S..#H", "...#.", "....A", "....G"], (1, 4)),
    ],
)
def test_a_copy_leaves_a_target_and_a_cut_takes_it(window, key, rows, to):
    select_the_block(window)
    press(window, key)
    assert QApplication.clipboard().text() == "#H\n#."
    click(window, (0, 3))
    window.canvas.pointer = None
    press(window, "Ctrl+V")
    assert (world_of(window).rows, target(window)) == (rows, to)


def test_other_text_is_still_pasted_as_a_whole_map(window):
    select_the_block(window)
    press(window, "Ctrl+C")
    QApplication.clipboard().setText("S.\n.G")
    press(window, "Ctrl+V")
    assert world_of(window).rows == ["S.", ".G"]


def test_the_keyboard_selects_copies_and_pastes(window):
    press(window, "S", "Alt+Down", "Alt+Down", "Alt+Right", "Return", "Alt+Right", "Return", "Ctrl+C")
    press(window, "Alt+Up", "Ctrl+V")
    assert world_of(window).rows[0] == "S.#H."


@pytest.mark.parametrize("tool", "VS")
def test_a_start_a_goal_a_portal_and_its_target_are_dragged(window, tool):
    press(window, tool)
    for cells in (((0, 0), (1, 1), (3, 0)), ((3, 4), (0, 4)), ((2, 4), (2, 3)), ((2, 2), (0, 1), (1, 1))):
        drag(window, *cells)
    assert world_of(window).rows == ["....G", ".#H..", ".#.A.", "S...."]
    assert (target(window), steps(window)) == ((0, 1), 4)


def test_a_click_on_the_start_inspects_it_and_a_shift_drag_selects_from_it(window):
    click(window, (0, 0))
    assert window.workspace.view.selected == (0, 0)
    press(window, "S")
    QTest.mousePress(surface(window), LEFT, SHIFT, spot(window, (0, 0)))
    QTest.mouseMove(surface(window), spot(window, (1, 2)))
    QTest.mouseRelease(surface(window), LEFT, SHIFT, spot(window, (1, 2)))
    assert (window.workspace.view.region, steps(window)) == (((0, 0), (2, 3)), 0)


@pytest.mark.parametrize(
    ("row", "rows", "to"),
    [
        ("Insert Row Above", ["S....", ".....", ".#H..", ".#..A", "....G"], (3, 2)),
        ("Insert Column Right", ["S.....", ".#.H..", ".#...A", ".....G"], (2, 3)),
        ("Delete Row", ["S....", ".#..A", "....G"], (1, 2)),
        ("Delete Column", ["S...", ".H..", "...A", "...G"], (2, 1)),
    ],
)
def test_rows_and_columns_are_inserted_and_deleted_at_the_selected_cell(window, row, rows, to):
    click(window, (1, 1))
    choose(window, "Edit", "Rows and Columns", row)
    assert (world_of(window).rows, target(window), steps(window)) == (rows, to, 1)


def pull(window, side, pixels):
    QApplication.processEvents()
    box = window.canvas.panes()[0].grid.shown
    x, y = {"right": (box.right() + 5, box.center().y()), "top": (box.center().x(), box.top() - 5)}[side]
    start = QPoint(round(x), round(y))
    QTest.mousePress(surface(window), LEFT, PLAIN, start)
    for share in (0.5, 1):
        QTest.mouseMove(surface(window), start + pixels * share)
    QTest.mouseRelease(surface(window), LEFT, PLAIN, start + pixels)


def test_dragging_an_edge_resizes(window):
    pull(window, "right", QPoint(50, 0))
    assert world_of(window).rows == [row + ".." for row in ROWS]
    pull(window, "top", QPoint(0, round(window.canvas.panes()[0].grid.size)))
    assert (world_of(window).rows, target(window), steps(window)) == ([r + ".." for r in ROWS[1:]], (1, 2), 2)


def test_the_outline_is_hollow_and_the_eraser_takes_arrows_too(window):
    QTest.mouseClick(window.paint.arrows.buttons["up"], LEFT)
    click(window, (1, 0))
    press(window, "X")
    drag(window, (1, 0), (1, 2))
    assert (world_of(window).rows[1], world_of(window).arrows) == (".....", None)
    press(window, "5", "O")
    drag(window, (0, 1), (3, 3))
    assert world_of(window).rows == ["SHHH.", ".H.H.", ".H.HA", ".HHHG"]


def scroll(window, turn, pixels=(0, 0), phase=Qt.ScrollPhase.NoScrollPhase, keys=PLAIN):
    at = QPointF(surface(window).rect().center())
    event = QWheelEvent(at, at, QPoint(*pixels), QPoint(*turn), Qt.MouseButton.NoButton, keys, phase, False)
    QApplication.sendEvent(surface(window), event)
    return window.canvas.panes()[0].grid


def test_two_fingers_pan_and_a_pinch_zooms(launch):
    window = launch(blank(60, 60))
    zoomed = scroll(window, (0, 960))
    panned = scroll(window, (24, -60), (12, -30), Qt.ScrollPhase.ScrollUpdate)
    assert (panned.size, panned.left - zoomed.left, panned.top - zoomed.top) == (zoomed.size, 12, -30)
    unlabelled = scroll(window, (0, 14))
    assert (unlabelled.size, unlabelled.top - panned.top) == (zoomed.size, 7)
    pinched = scroll(window, (0, 100), keys=Qt.KeyboardModifier.ControlModifier)
    assert pinched.size > zoomed.size
    at, device = QPointF(100, 100), QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, 0.5, QPointF())
    QApplication.sendEvent(surface(window), pinch)
    assert window.canvas.panes()[0].grid.size == pytest.approx(1.5 * pinched.size, abs=2)
