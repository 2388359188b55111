"""Charts with no window, as export makes them."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QRect, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

import gridlab
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.pins import MOST_PINS, Pin
from gridlab.render.plots.axes import Axis, clipped, reduced
from gridlab.render.plots.catalogue import make_chart, plots_of, quick_plots_of
from gridlab.render.plots.chart import AxisChoice
from gridlab.render.plots.drawing import ChartPainter, colour_of, paint_chart
from gridlab.render.plots.findings import findings_chart
from gridlab.render.plots.history import smoothed_returns


def finished(algorithm, world="frozenlake-4x4", **options):
    run = gridlab.Run(gridlab.load(world), algorithm, measured=True, **options)
    run.finish()
    return run.frame()


@pytest.mark.parametrize("algorithm", CATALOGUE)
def test_every_chart_of_every_algorithm_paints(qapp, algorithm):
    run = gridlab.Run(gridlab.load("small-gridworld"), algorithm, measured=True)
    for count in (0, 20, -10):
        run.step(None, count)
        frame = run.frame()
        for key in quick_plots_of(frame.spec):
            image = QImage(400, 200, QImage.Format.Format_RGB32)
            with QPainter(image) as painter:
                paint_chart(painter, QRectF(image.rect()), make_chart(key, frame, [Pin("kept", frame)]), DARK)
            assert len(np.unique(np.frombuffer(image.constBits(), np.uint32))) > 10


def test_an_svg_has_text_and_vectors(qapp):
    frame, svg, file = finished("policy-iteration"), QSvgGenerator(), QBuffer()
    svg.setOutputDevice(file)
    svg.setViewBox(QRect(0, 0, 1600, 600))
    with QPainter(svg) as painter:
        paint_chart(painter, QRectF(0, 0, 1600, 600), make_chart("trace", frame, ()), LIGHT, scale=2)
    text = bytes(file.data()).decode()
    assert "greedy(v)" in text and "11 changed" in text and LIGHT.improvement in text
    assert "<image" not in text


def test_the_first_of_many_rounds_stay_wide():
    frame = finished("policy-iteration", evaluation_sweeps=1)
    x, _ = make_chart("trace", frame, ()).seeks
    assert frame.algorithm.counts["sweeps"] > 400 and x[2] > 0.05 * x[-1]


def test_the_traces_caption_follows_the_run():
    def captions(algorithm, *units):
        run = gridlab.Run("frozenlake-4x4", algorithm, measured=True)
        for unit in units:
            run.step(unit) if unit else run.finish()
            yield make_chart("trace", run.frame()).caption

    assert list(captions("policy-iteration", "phase", "backup", "phase", "backup", None)) == [
        "Evaluated: v has the values of π.",
        "Improving: π turns greedy, cell by cell.",
        "Improved: π changed in 11 cells.",
        "Evaluating: v moves toward the values of π.",
        "v and π agree: the run has converged.",
    ]
    assert list(captions("value-iteration", "backup", "sweep")) == [
        "Sweep 1 evaluates the greedy π, once.",
        "Sweep 1 moved v, then π turned greedy.",
    ]


def test_a_pinned_runs_trace_is_overlaid_as_it_was_drawn():
    kept, learner = finished("policy-iteration"), finished("sarsa", episodes=5)
    chart = make_chart("trace", finished("value-iteration"), [Pin("kept", kept, 3), Pin("other", learner, 4)])
    assert [entry.text for entry in chart.legend] == ["evaluation", "improvement", "kept"]
    (overlaid,), own = [each for each in chart.curves if each.ink == 3], make_chart("trace", kept).curves[-1]
    shared, ours, theirs = np.intersect1d(overlaid.x, own.x, return_indices=True)
    assert len(shared) > 50 and overlaid.y[ours] == pytest.approx(own.y[theirs])


def test_a_line_is_cut_where_it_leaves_and_enters_the_plot():
    x, y = np.array([-0.5, 0.25, 0.5, 0.75, 2]), np.array([0.5, 0.5, 1.5, 0.5, 0.5])
    x, y, joined = clipped(x, y, np.ones(5, bool))
    assert x == pytest.approx([0, 0.25, 0.375, 0.625, 0.75, 1])
    assert y == pytest.approx([0.5, 0.5, 1, 1, 0.5, 0.5])
    assert joined.tolist() == [True, True, False, True, True, False]


@pytest.mark.parametrize("key", ["trace", "delta", "error"])
def test_any_range_keeps_the_curves_inside_the_axes_and_the_ticks_apart(qapp, key):
    chart, random = make_chart(key, finished("value-iteration")), np.random.default_rng(0)
    image = QImage(330, 300, QImage.Format.Format_RGB32)
    for _ in range(40):
        lows, spans = 10 ** random.uniform(-6, 4, 2), 10 ** random.uniform(-9, 4, 2)
        chart.zoom = tuple(
            AxisChoice((low, low * (1 + span)), random.random() < 0.5)
            for low, span in zip(lows, spans, strict=True)
        )
        drawing = ChartPainter(chart, 330, 300, LIGHT)
        assert all(drawing.shows(at) for x, y, *_ in drawing.curves() for at in x + 1j * y)
        labels = [text for _, text in drawing.up.ticks(5)]
        assert len(set(labels)) == len(labels) >= 2
        with QPainter(image) as painter:
            paint_chart(painter, QRectF(image.rect()), chart, LIGHT)


def test_a_reduced_curve_keeps_its_spikes():
    x, y = np.arange(50_000.0), np.zeros(50_000)
    y[[123, 40_001]] = 5, -7
    few_x, few_y = reduced(x, y, 300)
    assert len(few_x) <= 600 and (few_y.max(), few_y.min(), few_x[-1]) == (5, -7, 49_999)


def test_ticks_are_round():
    assert [text for _, text in Axis(0, 45_000).ticks(3)] == ["0", "20,000", "40,000"]
    assert [text for _, text in Axis(-6.1, 0.1, log=True).ticks(4)] == ["1e−6", "1e−4", "0.01", "1"]


def test_each_family_of_algorithm_has_its_plots():
    planner, learner = (
        ["trace", "delta", "error", "cell", "episodes", "experiment"],
        ["trace", "return", "objective", "error", "cell", "curve", "episodes", "experiment"],
    )
    assert plots_of(CATALOGUE["value-iteration"]) == plots_of(CATALOGUE["optimum"]) == planner
    assert plots_of(CATALOGUE["sarsa"]) == learner
    assert plots_of(CATALOGUE["reinforce"]) == [*learner, "gradients"]


def test_an_exploring_learners_objective_leads_with_its_greedy_policy():
    """On the cliff the greedy path earns −13. Example 6.6 has Q-learning near −50 as it explores."""
    chart = make_chart("objective", finished("q-learning", "cliff-walking", episodes=500))
    assert [key.text for key in chart.legend] == ["greedy", "exploring, ε = 0.1"]
    assert chart.dot == (500, pytest.approx(-13))
    assert chart.y_range[0] < chart.curves[0].y[-1] == pytest.approx(-50, abs=5)


def test_a_diverging_run_plots_no_error_of_zero():
    run = gridlab.Run(
        gridlab.World.from_map(["S.G#."], gamma=1, step_reward=-1), "value-iteration", measured=True
    )
    run.finish()
    chart = make_chart("error", run.frame())
    assert not chart.curves
    assert "infinite" in chart.message


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_no_two_pinned_runs_share_a_colour(colours):
    assert len({colour_of(ink, colours) for ink in range(MOST_PINS)}) == MOST_PINS


def test_a_dot_below_the_range_is_labelled(qapp):
    run = gridlab.Run("student-mdp", "q-learning", measured=True)
    for episodes, texts in ((1, ["↓ −∞"]), (4, [])):  # at first, the greedy student never leaves Facebook
        run.step("episode", episodes)
        drawing = ChartPainter(make_chart("objective", run.frame()), 400, 300, LIGHT)
        assert [note.text for note in drawing.dot_notes()] == texts


def test_drops_to_minus_infinity_are_faint_and_the_rest_is_solid(qapp):
    run = gridlab.Run("cliff-walking", "q-learning", measured=True)
    run.step("episode", 500)
    chart = make_chart("objective", run.frame())
    drawing = ChartPainter(chart, 400, 300, LIGHT)
    *_, (_, _, drops, faint), (_, y, joined, solid) = drawing.curves()
    assert drops.any() and faint.color().alphaF() < 0.5 and solid.color().alphaF() == 1
    assert joined.any() and (y[joined] < drawing.area.bottom()).all()


@pytest.mark.parametrize(
    ("options", "caption"),
    [
        ({}, "Evaluated: v has the values of π."),
        ({"evaluation_sweeps": 3}, "Evaluation stops short of π's values."),
    ],
)
def test_the_caption_says_how_an_evaluation_ended(options, caption):
    run = gridlab.Run("frozenlake-4x4", "policy-iteration", measured=True, **options)
    run.step("phase")
    assert make_chart("trace", run.frame()).caption == caption


def test_the_first_episodes_do_not_set_the_range():
    """On the cliff, the first episode costs well over 1,000, and later ones about 50."""
    found = gridlab.experiment("cliff-walking", seeds=20, algorithm="q-learning", alpha=0.5, episodes=500)
    run = finished("q-learning", "cliff-walking", episodes=500)
    for chart in (findings_chart(found), make_chart("return", run)):
        assert min(curve.y.min(initial=0) for curve in chart.curves) < -1000 and -250 < chart.y_range[0] < -60


def test_a_measure_against_a_setting_has_a_curve_for_each_other_setting():
    vary = {"algorithm": "sarsa,q-learning", "step_reward": "-2,-1"}
    found = gridlab.experiment("cliff-walking", vary, 3, against="step_reward", summary="last", episodes=5)
    chart = findings_chart(found)
    assert [key.text for key in chart.legend] == ["SARSA", "Q-learning"] and chart.x_left < -2
    assert chart.curves[1].x.tolist() == [-2, -1]
    assert chart.curves[1].y.tolist() == [run["last"]["reward"] for run in found.runs[2:]]
    assert (chart.bands[1].high - chart.curves[1].y)[0] == pytest.approx(found.runs[2]["last_se"]["reward"])


def test_smoothed_returns_are_of_the_last_tenth_and_at_least_ten():
    episodes = np.arange(1.0, 201)
    assert smoothed_returns(episodes, episodes)[[0, 9, 49, 199]].tolist() == [1, 5.5, 45.5, 190.5]


def test_of_very_many_curves_the_first_that_are_not_hidden_are_drawn():
    vary = {"alpha": "0.01..1.2:120"}
    found = gridlab.experiment("random-walk-5", vary, 1, "steps", episodes=2, against="episode")
    chart = findings_chart(replace(found, design=replace(found.design, hidden=frozenset({"α = 0.01"}))))
    assert (len(chart.curves), chart.legend[0].text, chart.legend[-1].text) == (100, "α = 0.02", "α = 1.01")
    assert chart.caption.startswith("The first 100 of 119 curves")
