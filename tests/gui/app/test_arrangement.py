from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QScrollArea

from gridlab.formats.loading import BUNDLED, load
from gridlab.formats.world_file import parse_world
from gridlab.gui.model import settings
from gridlab.gui.panels.division import divide
from tests.gui.driving import LEFT, PLAIN, answer, choose, click, drag, enter, world_of

LAPTOP, HALF_A_LAPTOP, SCALED = (1366, 720), (683, 720), (1280, 648)
"""Windows on a 1366×768 screen, on half of it, and on a 1920×1080 one at 150% with a task bar."""


@pytest.fixture
def sized(start):
    def sized(size, *world, **run):
        user = start(*world, **run)
        user.window.resize(*size)
        settle()
        return user

    return sized


def settle():
    for _ in range(4):  # each level of layouts takes a turn
        QApplication.processEvents()


def place(widget):
    settle()
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def grid(window):
    settle()
    return window.canvas.panes()[0].grid.shown


def scrolls(widget):
    settle()
    areas = widget.findChildren(QScrollArea)
    return any(each.isVisible() and each.verticalScrollBar().maximum() for each in areas)


def bare_cells(rows, columns):
    return lambda size: min(size.width() / columns, size.height() / rows)


@pytest.mark.parametrize(
    ("shape", "edge", "canvas"),
    [
        ((4, 4), "right", (600, 600)),
        ((4, 12), "bottom", (960, 320)),
        ((12, 4), "right", (481, 600)),
        ((6, 9), "right", (660, 600)),
    ],
)
def test_plots_take_the_edge_that_leaves_the_cells_larger_and_the_room_that_the_grid_cannot_use(
    shape, edge, canvas
):
    division = divide(QRect(0, 0, 960, 600), bare_cells(*shape), {}, plots=True)
    assert (division.edge, division.grid.size().toTuple()) == (edge, canvas)


@pytest.mark.parametrize("shape", [(1, 1), (4, 4), (1, 30), (30, 1)])
@pytest.mark.parametrize("size", [(560, 200), (617, 540), (900, 1200)])
@pytest.mark.parametrize("side", [0, 150])
def test_the_parts_of_a_division_fill_the_area_and_never_overlap(shape, size, side):
    area = QRect(0, 0, *size)
    division = divide(area, bare_cells(*shape), {}, plots=True, side_height=side)
    parts = [part for part in (division.grid, division.plots, division.side) if not part.isEmpty()]
    assert len(parts) == 2 + bool(side) and all(map(area.contains, parts))
    assert sum(part.width() * part.height() for part in parts) == size[0] * size[1]


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        ("small-gridworld", "policy-evaluation"),
        ("frozenlake-4x4", "policy-iteration"),
        ("frozenlake-8x8", "value-iteration"),
    ],
)
def test_on_a_laptop_a_square_grid_is_large_with_the_trace_and_the_whole_inspector(sized, world, algorithm):
    user = sized(LAPTOP, world, algorithm=algorithm)
    window = user.window
    user.press("Right", "Right")
    click(window, (1, 2))
    assert grid(window).height() >= 520
    assert window.plots.panes[0].key == "trace" and window.plots.panes[0].isVisible()
    assert place(window.plots).left() > place(window.canvas).right()
    assert window.inspector.isVisible() and not scrolls(window.side)
    assert place(window.side).bottom() == window.height() - 1


def test_beside_a_textbook_a_square_grid_has_one_plot_and_the_whole_inspector(sized):
    user = sized(HALF_A_LAPTOP, "small-gridworld")
    window = user.window
    user.press("Right", "Right")
    click(window, (1, 2))
    user.until(lambda: [pane.key for pane in window.plots.panes if pane.isVisible()] == ["trace"])
    assert grid(window).height() >= 275 and not scrolls(window.side)


@pytest.mark.parametrize("size", [LAPTOP, HALF_A_LAPTOP])
def test_a_long_notice_covers_nothing(sized, size):
    user = sized(size)
    panel, before = user.window.canvas_panel, place(user.window.canvas_panel.area)
    user.view.notice = "Many words. " * 40
    assert place(panel.banner).height() > 40 and not place(panel.banner).intersects(place(panel.area))
    user.view.notice = ""
    assert place(panel.area) == before


def test_an_ending_that_the_status_line_cannot_hold_is_shown_whole(sized):
    user = sized(LAPTOP, "cliff-walking", algorithm="q-learning", episodes=300)
    user.press("End")
    assert "the optimum is −13" in user.window.canvas_panel.banner.words.text()


@pytest.mark.parametrize("size", [LAPTOP, HALF_A_LAPTOP, SCALED])
@pytest.mark.parametrize("world", ["frozenlake-4x4", "cliff-walking", "jacks-car-rental"])
def test_everything_fits(sized, size, world):
    user = sized(size, world, algorithm="policy-evaluation")
    window = user.window
    for key in ("Right", "Ctrl+5"):
        user.press(key)
        parts = window.paint, window.canvas_panel.header, window.canvas, window.plots, window.side
        places = [place(part) for part in (*parts, window.transport) if part.isVisible()]
        assert window.size().toTuple() == size and window.side.isVisible()
        assert all(map(window.rect().contains, places))
        assert not any(a.intersects(b) for a in places for b in places if a is not b)
        for part in (window.canvas_panel.header, window.transport):
            shown = [each for each in part.findChildren(QAbstractButton) if each.isVisible()]
            assert all(place(part).contains(place(each)) for each in shown)


def test_plots_go_below_a_wide_grid_and_empty_ones_take_no_room(sized):
    user = sized(LAPTOP, "cliff-walking")
    window, area = user.window, user.window.canvas_panel.area
    assert not window.plots.isVisible() and window.canvas.size() == area.size()
    user.press("Right")
    assert place(window.plots).top() > place(window.canvas).bottom()
    choose(window, "View", "Plots")
    assert window.canvas.size() == area.size()


def test_the_grid_holds_still_under_a_stroke_that_stops_the_run(sized):
    user = sized(LAPTOP, parse_world('map = "SG"'))
    user.press("Right", "2")
    before = grid(user.window)
    drag(user.window, (0, 0), release=False)  # a wall on the only place to start
    user.wait()
    assert user.window.workspace.problem and grid(user.window) == before


def test_the_plots_are_dragged_larger_and_stay_so_until_a_reset(sized):
    def stepped():
        user = sized(LAPTOP)
        user.press("Right")
        return user.window

    first = stepped()
    fitted, divider = place(first.plots).width(), first.canvas_panel.area.divider
    QTest.mousePress(divider, LEFT, PLAIN, QPoint(0, 50))
    QTest.mouseMove(divider, QPoint(-200, 50))
    QTest.mouseRelease(divider, LEFT, PLAIN, QPoint(0, 50))
    assert place(first.plots).width() == fitted + 200
    first.close()
    second = stepped()
    assert place(second.plots).width() == fitted + 200
    choose(second, "View", "Reset")
    assert place(second.plots).width() == fitted


def test_a_layout_that_the_release_remembered_does_no_harm(sized):
    splitter = r"@ByteArray(\0\0\0\xff\0\0\0\x1\0\0\0\x2\0\0\0\x64\0\0\x2\0\0\0\0\0\x1\x1\0\0\0\x2\0)"
    settings.folder().mkdir(parents=True)
    lines = f"across={splitter}", f"down={splitter}", "hidden=Paint and Rules", "plots_right=nan"
    (settings.folder() / "gridlab.ini").write_text("\n".join(["[General]", *lines]))
    user = sized(LAPTOP)
    user.press("Right")
    assert grid(user.window).height() >= 520
    assert all(part.isVisible() for part in user.window.panels.values())


def test_the_side_panel_returns_to_its_column_when_the_window_widens(sized):
    window = sized(LAPTOP).window
    before = place(window.side)
    for size in (HALF_A_LAPTOP, LAPTOP):
        window.resize(*size)
        settle()
    assert place(window.side) == before


@pytest.mark.parametrize("key", ["Right", "Space", "End", "E", "Shift+Space", "Q", "D"])
def test_a_new_world_opens_in_layout_and_stepping_turns_to_values(sized, key):
    user = sized(LAPTOP)
    window = user.window
    choose(window, "File", "New", "Blank")
    answer(window, "Create")
    user.wait()
    window.activateWindow()
    user.until(window.isActiveWindow)
    click(window, (1, 1))
    user.wait()
    assert world_of(window).tile_at((1, 1)).kind == "wall" and user.view.view == "layout"
    assert window.side.settings.world.isVisible() and not window.inspector.isVisible()
    user.press(key, wait=False)
    assert user.view.view == "values" and window.inspector.isVisible()


def test_turning_to_layout_pauses_and_the_other_views_keep_their_keys(sized):
    user = sized(LAPTOP)
    user.press("Space", "Ctrl+5", wait=False)
    assert user.view.view == "layout" and not user.playback.playing
    for number, view in enumerate(("values", "q", "error", "visits"), 1):
        user.press(f"Ctrl+{number}", "Right")
        assert user.view.view == view


def test_the_settings_show_in_layout_though_the_inspector_is_hidden(sized):
    user = sized(LAPTOP)
    choose(user.window, "View", "Algorithm")
    assert not user.window.side.isVisible()
    user.press("Ctrl+5")
    assert user.window.side.settings.world.isVisible()


def test_a_typed_size_is_one_undo_step_and_one_too_large_is_refused(sized):
    user = sized(LAPTOP)
    fields = user.window.side.settings.world.form.fields
    user.press("Ctrl+5")
    enter(fields["columns"], "7")
    assert user.document.world.rows[0] == "SFFFFFF"
    enter(fields["rows"], str(fields["rows"].option.high))
    assert "cells" in user.view.notice and fields["rows"].box.text() == "4"
    user.press("Ctrl+Z")
    assert user.document.world.shape == (4, 4) and fields["columns"].box.text() == "4"


@pytest.mark.parametrize("size", [LAPTOP, HALF_A_LAPTOP])
def test_notes_are_shown_whole_and_very_long_ones_scroll(sized, size):
    user = sized(size)
    notes = user.window.canvas_panel.notes
    for name in BUNDLED:
        user.document.open(world := load(name))
        settle()
        words = QRect(notes.words.mapTo(notes, QPoint()), notes.words.size())
        assert notes.rect().contains(words) and notes.words.text() == world.notes
        assert notes.words.heightForWidth(notes.words.width()) <= notes.words.height()
    user.document.open(replace(world, notes="<b>many</b> words " * 500))
    assert place(notes.words).height() > 200 and notes.verticalScrollBar().isVisible() and notes.height() < 80
