"""The charts, the list, and every export of a table."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF

from gridlab import Run, load, solve
from gridlab.cli.main import main
from gridlab.render.drawing import with_history
from gridlab.render.export.formats import svg_of
from gridlab.render.export.world_figure import world_figure
from gridlab.render.grid.scene import ListOrder, RunBeside, Scene
from gridlab.render.table.charts import StateCharts
from gridlab.render.table.drawing import lay_out_table
from gridlab.render.table.forms import forms_of
from gridlab.render.table.listing import Listing
from gridlab.worlds.imports import from_arrays, from_gymnasium
from gridlab.worlds.table import TableWorld
from gridlab.worlds.table_edits import as_table
from tests.render.table.spying import overlapping, written
from tests.tables import TAXI

pytestmark = pytest.mark.usefixtures("qapp")
ROOM = QRectF(0, 0, 720, 570)


def finished(world, algorithm="value-iteration", **options):
    run = Run(world, algorithm, measured=True, **options)
    run.finish()
    return run.frame()


def countdown(count):
    """State n is n steps from the end, and each costs 1."""
    rows = [(f"s{n}", "go", f"s{n - 1}" if n > 1 else "end", 1, -1) for n in range(1, count + 1)]
    return TableWorld.from_rows(rows, gamma=1)


def test_each_world_gets_the_picture_that_suits_it():
    cycle = from_arrays(np.roll(np.eye(100), 1, axis=1)[None], np.ones((100, 1)))
    worlds = load("forest"), load("gamblers-problem"), from_gymnasium(TAXI), cycle, countdown(50)
    assert [forms_of(world)[0] for world in worlds] == ["diagram", "charts", "list", "charts", "list"]


def test_the_gamblers_chart_has_the_sweeps_of_figure_4_3():
    world = load("gamblers-problem")
    scene = with_history(Scene(world, finished(world, order="in-place")))
    (_, values), (_, stakes) = StateCharts(lay_out_table(scene, ROOM)[0]).parts
    curves = dict(zip((key.text for key in values.chart.legend), values.chart.curves, strict=True))
    assert {"sweep 1", "sweep 2", "sweep 3", "final"} <= curves.keys()
    assert curves["final"].x.tolist() == list(range(1, 100))
    assert curves["final"].y[[24, 49, 74]] == pytest.approx([0.4**2, 0.4, 0.4 + 0.6 * 0.4])  # bold play
    assert curves["sweep 1"].y[[48, 49, 73, 74]] == pytest.approx([0, 0.4, 0.4, 0.64])
    assert stakes.chart.title == "Every best stake"
    best = lay_out_table(scene, ROOM)[0].chances(np.array([50, 51])) > 0
    assert [(np.flatnonzero(row) + 1).tolist() for row in best] == [[50], [1, 49]]


def test_a_notebook_draws_a_table_and_its_results():
    world = load("gamblers-problem")
    run = Run(world, "value-iteration")
    run.finish()
    result = run.result()
    assert [*with_history(Scene(world, result.frame())).history.by_count] == [1, 2, 3]
    for each in (world, solve(world), result, load("forest"), solve(from_gymnasium(TAXI))):
        assert "image/png" in each._repr_mimebundle_()[0]


def test_a_list_sorts_and_scrolls():
    world = countdown(200)
    frame = finished(world)

    def listed(*order):
        return Listing(lay_out_table(Scene(world, frame, listed=ListOrder(*order)), ROOM)[0])

    assert listed().shown[:2].tolist() == [0, 1]
    assert listed("Value", False).shown[:2].tolist() == [199, 198]
    assert listed("Value", True, 10**6).shown[-1] == 199
    texts = [text for text, _ in written(Scene(world, frame, listed=ListOrder("Value")), ROOM)]
    assert {"s200", "−200", "go"} <= {*texts} and "s1" not in texts


@pytest.mark.parametrize("view", ["layout", "values", "q", "error", "visits"])
@pytest.mark.parametrize("form", ["diagram", "charts", "list"])
@pytest.mark.parametrize("algorithm", ["policy-iteration", "q-learning"])
def test_every_form_has_every_view_also_side_by_side(algorithm, form, view):
    world = load("gamblers-problem").with_parameters(goal=6)
    run = Run(world, algorithm, measured=True)
    run.step(run.spec.units[0], 7)
    scene = with_history(Scene(world, run.frame(), view=view, table_form=form, selected=(0, 2)))
    assert overlapping(written(scene, ROOM)) == []
    if view != "layout":
        both = Scene(
            world, run.frame(), view=view, table_form=form, beside=RunBeside(finished(world), "Other")
        )
        assert "Other" in [text for text, _ in written(both, QRectF(0, 0, 1020, 570))]


@pytest.mark.parametrize("form", ["diagram", "list"])
def test_names_stay_text_in_an_svg(form):
    name, action = "<b>&", "<i>x</i>"
    world = TableWorld.from_rows([(name, action, "end", 1, 1)])
    svg = ElementTree.fromstring(svg_of(world_figure(Scene(world, finished(world), table_form=form))))
    assert {name, action} <= {text.strip() for text in svg.itertext()}


def test_an_empty_or_faulty_table_is_still_drawn():
    for form in ("diagram", "list"):
        written(Scene(TableWorld(), table_form=form), ROOM)
    lake = as_table(load("frozenlake-4x4"))
    assert "0,0" in [text for text, _ in written(Scene(TableWorld(rows=lake.rows[:2])), ROOM)]


@pytest.mark.parametrize(
    ("arguments", "suffix", "words"),
    [
        ("student-mdp", ".svg", "class-2"),
        ("student-mdp --view layout", ".svg", "γ = 1."),
        ("student-mdp --form list", ".svg", "True value"),
        ("forest --algorithm value-iteration --strip 0,1,end", ".svg", "k = ∞"),
        ("gamblers-problem --algorithm value-iteration", ".svg", "sweep 2"),
        ("gamblers-problem --algorithm value-iteration --strip 1,2", ".png", ""),
        ("recycling-robot --algorithm value-iteration --sweeps 3", ".gif", ""),
    ],
)
def test_a_table_is_exported(arguments, suffix, words, tmp_path):
    path = tmp_path / f"figure{suffix}"
    assert main(["export", *arguments.split(), "-o", str(path)]) == 0
    if words:
        assert words in {text.strip() for text in ElementTree.parse(path).getroot().itertext()}
    else:
        with Image.open(path) as image:
            assert min(image.size) > 300 and len(image.convert("RGB").getcolors(10**6)) > 50
