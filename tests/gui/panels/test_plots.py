"""The plots in the window: their room, the mouse, typed ranges, and the plots that follow other things."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import gridlab
from gridlab.gui.dialogs.plot_range import RangeDialog
from gridlab.gui.features.export.exporter import Exporter
from gridlab.gui.panels.plots import PlotsPanel
from tests.gui.driving import turn_wheel

CHAIN = gridlab.World.from_map(["S"], gamma=0.5, step_reward=1)
"""Value iteration gives its one cell 2 − 2¹⁻ᵏ after k sweeps."""


def pixel(pane, x, y):
    at = pane.drawing.point(x, y)
    return QPoint(round(at.real), round(at.imag))


def pick(pane, text):
    pane.menu.aboutToShow.emit()
    next(action for action in pane.menu.actions() if action.text() == text).trigger()


def type_range(user, pane, *texts):
    pick(pane, "Range…")
    dialog = user.window.findChildren(RangeDialog)[-1]
    for box, text in zip([field.box for pair in dialog.limits for field in pair], texts, strict=False):
        box.selectAll()
        user.qtbot.keyClicks(box, text)
    dialog.confirm.click()
    return dialog


@pytest.fixture
def cell_plot(start):
    """A cell that is chosen after ten sweeps, and the pane that plots it."""
    user = start(CHAIN, algorithm="value-iteration", sweeps=10)
    user.press("End")
    user.view.selected = 0, 0
    pane = user.window.plots.panes[-1]
    user.until(lambda: pane.chart.title == "Cell (0, 0)" and len(pane.chart.seeks[0]) == 11)
    user.wait()
    return user, pane


def test_a_right_click_offers_the_other_plots(cell_plot):
    user, _ = cell_plot
    trace = user.window.plots.panes[0]
    pick(trace, "Largest change, Δ")
    assert trace.key == "delta" and trace.title.menu() is trace.menu


def test_the_range_is_offered_rounded_and_stays_fitted_if_left_so(cell_plot):
    user, pane = cell_plot
    pick(pane, "Logarithmic y Axis")
    dialog = type_range(user, pane)
    assert dialog.limits[1][0].box.text() == "0.07943"  # a tenth of a decade below 0.1
    assert not pane.chart.is_zoomed


def test_a_cell_chosen_late_shows_its_whole_run(cell_plot):
    user, pane = cell_plot
    curve = pane.chart.curves[-1]
    assert curve.x.tolist() == list(range(11))
    assert curve.y == pytest.approx(2 - 2.0 ** (1 - curve.x))
    assert [level.text for level in pane.chart.levels] == ["optimal value 2"]
    user.click(pane.viewport(), pixel(pane, 2, 1))
    assert user.sweeps == 2
    user.until(lambda: pane.chart.dot == (2, 1.5))
    user.view.selected = None
    user.until(lambda: pane.chart.title == "Distance from the optimum")


def test_the_pointer_reads_out_the_nearest_point(cell_plot):
    user, pane = cell_plot
    user.qtbot.mouseMove(pane.viewport(), pixel(pane, 3.2, 1.2))
    user.until(pane.readout.isVisible)
    assert pane.readout.toPlainText() == "1.75\nsweeps: 3"


def test_the_wheel_zooms_about_the_pointer_a_drag_pans_and_fit_returns(cell_plot):
    user, pane = cell_plot
    at = pixel(pane, 4, 1.5)
    turn_wheel(pane.viewport(), at, 3)
    low, high = pane.drawing.across.limits
    assert 0 < low < 4 < high < 10 and (pixel(pane, 4, 1.5) - at).manhattanLength() <= 2
    user.qtbot.mousePress(pane.viewport(), Qt.MouseButton.LeftButton, pos=at)
    for shift in (20, 40):
        user.qtbot.wait(20)
        user.qtbot.mouseMove(pane.viewport(), at - QPoint(shift, 0))
    user.qtbot.mouseRelease(pane.viewport(), Qt.MouseButton.LeftButton, pos=at - QPoint(40, 0))
    assert (pixel(pane, 4, 1.5) - at + QPoint(40, 0)).manhattanLength() <= 3
    assert user.playback.idle and user.sweeps == 10
    user.click(pane.fit_button)
    assert pane.drawing.across.limits == (0, 10) and not pane.fit_button.isVisible()


def test_a_typed_range_outlasts_steps_and_is_exported(cell_plot, tmp_path):
    user, pane = cell_plot
    type_range(user, pane, "2", "6", "1.9", "1.95")
    user.playback.step()
    user.until(lambda: pane.chart.dot[0] == 11)
    assert (pane.drawing.across.limits, pane.drawing.up.limits) == ((2, 6), (1.9, 1.95))
    exporter = Exporter(user.window, user.window.workspace, user.window.canvas, user.window.plots)
    exporter.save(exporter.picture({"plot": "cell"}), tmp_path / "cell.svg")
    user.wait()
    text = (tmp_path / "cell.svg").read_text()
    assert ">1.92<" in text and ">10<" not in text and "<image" not in text


@pytest.mark.parametrize(
    ("texts", "complaint"),
    [(("6", "2"), "smaller number"), (("1,000",), "1000 or 1.000"), (("0", "1e200"), "to 1e+100")],
)
def test_a_bad_range_is_refused(cell_plot, texts, complaint):
    user, pane = cell_plot
    dialog = type_range(user, pane, *texts)
    assert complaint in dialog.problem.text() and not pane.chart.is_zoomed
    dialog.reject()


def test_a_logarithmic_axis_turns_linear_and_takes_plain_numbers(start):
    user = start(CHAIN, algorithm="value-iteration", sweeps=10)
    user.press("End")
    pane = user.window.plots.panes[-1]
    user.until(lambda: pane.chart.dot and pane.chart.dot[0] == 10)
    type_range(user, pane, "0", "10", "0.01", "1")
    assert pane.drawing.up.share(0.1) == pytest.approx(0.5)
    pick(pane, "Logarithmic y Axis")
    assert np.diff(pane.drawing.up.share(np.array([0, 1, 2])), 2) == pytest.approx(0)


def test_a_column_has_two_plots_and_empty_ones_take_no_room(start):
    user = start(algorithm="optimum")
    plots = PlotsPanel(user.window.workspace)
    user.qtbot.addWidget(plots)
    plots.set_orientation(Qt.Orientation.Vertical)
    plots.resize(330, 600)
    assert not plots.has_content
    with user.qtbot.waitSignal(plots.content_changed, timeout=30_000):
        user.window.workspace.comparisons.resample()
    user.until(lambda: [pane.key for pane in plots.panes if pane.isVisible()] == ["episodes"])
    user.document.open(gridlab.load("small-gridworld"))
    assert not plots.has_content
    user.playback.step()
    user.until(lambda: [pane.key for pane in plots.panes if pane.isVisible()] == ["trace", "error"])
    user.until(lambda: plots.panes[-1].y() > 200)
    assert plots.has_content


def test_sampled_episodes_last_as_long_as_their_policy(start):
    user = start()
    comparisons, pane = user.window.workspace.comparisons, user.window.plots.panes[-1]
    for lose_policy in (lambda: user.press("I"), lambda: user.edit(gamma=0.5)):
        comparisons.resample()
        user.until(lambda: pane.key == "episodes")
        user.press("E")
        assert comparisons.sample
        lose_policy()
        user.until(lambda: pane.key == "error" and comparisons.sample is None)
        user.wait()


def test_the_gradient_window_closes_with_its_world(start):
    user = start("short-corridor", algorithm="reinforce")
    user.press("Ctrl+G")
    dialog = user.window.comparing.gradients
    user.until(dialog.figure.accessibleDescription)
    user.document.open(gridlab.load("small-gridworld"))
    assert not dialog.isVisible() and not dialog.figure.accessibleDescription()


def test_an_exploring_learner_leads_with_its_greedy_value_which_stays_when_room_is_short(start, qtbot):
    user = start(gridlab.load("cliff-walking"), algorithm="q-learning", episodes=100)
    user.press("End")
    plots = PlotsPanel(user.window.workspace)
    qtbot.addWidget(plots)
    plots.set_orientation(Qt.Orientation.Vertical)
    plots.show()

    def shown():
        return [pane.key for pane in plots.panes if pane.isVisible()]

    for height, keys in ((900, "objective return trace"), (500, "objective trace"), (300, "objective")):
        plots.setFixedSize(320, height)
        user.until(lambda keys=keys: shown() == keys.split())
    plots.reveal("error")
    user.until(lambda: shown() == ["error"])
