"""The diagram's geometry: what it says of a table, and that nothing covers anything."""

import itertools
import random
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QRectF

from gridlab import Run, load
from gridlab.coursework.lessons import load_lesson
from gridlab.formats.loading import BUNDLED
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.grid.scene import Scene
from gridlab.render.table.diagram.graph import graph_of
from gridlab.render.table.diagram.places import places_in
from gridlab.render.table.diagram.sheet import Sheet
from gridlab.render.table.drawing import lay_out_table
from gridlab.render.table.forms import forms_of
from gridlab.worlds.table import TableWorld
from gridlab.worlds.table_edits import as_table, placed, with_row
from tests.render.table.spying import overlapping, written

pytestmark = pytest.mark.usefixtures("qapp")

WORLDS = {name: load(name) for name in BUNDLED} | {"lesson": load_lesson("bellman-equation")}
DIAGRAMS = [
    name
    for name, world in WORLDS.items()
    if isinstance(world, TableWorld) and forms_of(world)[0] == "diagram"
]
ROOMS = [QRectF(0, 0, *size) for size in ((1020, 590), (720, 570), (1020, 385), (950, 570))]
"""The canvas in a window of 1366×768: alone, with the plots beside it or below it, and beside the table."""


def sheet_of(scene, room=ROOMS[0]):
    return Sheet(lay_out_table(scene, room)[0])


def random_table(seed):
    draw = random.Random(seed)
    names = [f"{draw.choice(['s', 'a long name '])}{n}" for n in range(draw.randint(1, 12))]
    rows = []
    for name, action in itertools.product(names, ["go", "wait a while"][: draw.randint(1, 2)]):
        count = draw.randint(1, 3)
        rows += [
            (name, action, draw.choice([*names, "end"]), 1 / count, draw.randint(-2, 2)) for _ in range(count)
        ]
    return TableWorld.from_rows(rows)


def test_the_bundled_diagrams_are_all_here():
    assert len(DIAGRAMS) == 7


@pytest.mark.parametrize("view", ["layout", "values", "q", "error", "visits"])
@pytest.mark.parametrize("name", DIAGRAMS)
def test_a_bundled_diagram_has_every_label_and_none_covers_another(name, view):
    run = Run(WORLDS[name], measured=True)
    run.step(run.spec.units[0], 4)
    for room, colours in itertools.product(ROOMS, (LIGHT, DARK)):
        scene = Scene(run.world, run.frame(), colours, view=view, selected=(0, 0))
        texts = written(scene, room)
        assert overlapping(texts) == []
        assert all(room.contains(box) for _, box in texts)
        assert sheet_of(scene, room).labelling.complete
        assert set(run.world.actions) <= {text for text, _ in texts}


@pytest.mark.parametrize("seed", range(12))
def test_no_label_covers_another_in_any_table(seed):
    world = random_table(seed)
    assert overlapping(written(Scene(world, view="layout", selected=(0, 0)), ROOMS[1])) == []


def test_the_robots_arrows_are_the_books():
    graph = graph_of(load("recycling-robot"))
    arrows = {
        (graph.names[choice.state], choice.name, graph.names[arrow.target]): (arrow.chance, arrow.reward)
        for choice in graph.choices
        for arrow in choice.arrows
    }
    assert arrows == {
        ("high", "search", "high"): ("0.7", "+2"),
        ("high", "search", "low"): ("0.3", "+2"),
        ("high", "wait", "high"): ("", "+1"),
        ("low", "search", "low"): ("0.4", "+2"),
        ("low", "search", "high"): ("0.6", "−3"),
        ("low", "wait", "low"): ("", "+1"),
        ("low", "recharge", "high"): ("", "0"),
    }


def test_rewards_that_share_an_arrow_are_named_or_averaged():
    rows = [("s", "even", "end", 0.5, 4), ("s", "even", "end", 0.5, 0)]
    rows += [("s", "odd", "end", 0.25, 8), ("s", "odd", "end", 0.75, -4)]
    assert [each.arrows[0].reward for each in graph_of(TableWorld.from_rows(rows)).choices] == [
        "+4 or 0",
        "mean −1",
    ]


@pytest.mark.parametrize(
    "world", [*map(WORLDS.get, DIAGRAMS), *map(random_table, range(4))], ids=lambda w: w.title
)
def test_each_arrow_runs_from_its_dot_to_the_edge_of_its_state(world):
    sheet = sheet_of(Scene(world, view="layout"))
    for choice, route in zip(sheet.graph.choices, sheet.routes, strict=True):
        assert abs(route.stem[0] - sheet.centres[choice.state]) == pytest.approx(sheet.fit.radius, abs=0.5)
        for arrow, line in zip(choice.arrows, route.arrows, strict=True):
            assert abs(line[0] - route.dot) < 1e-3 and abs(route.stem[-1] - route.dot) < 1e-3
            assert abs(line[-1] - sheet.centres[arrow.target]) == pytest.approx(sheet.fit.radius, rel=0.25)


@pytest.mark.parametrize("count", [3, 7, 30])
def test_a_chain_is_laid_out_in_order_and_a_long_one_winds(count):
    names = [*(f"s{n}" for n in range(count - 1)), "end"]
    places = np.array(
        places_in(TableWorld.from_rows((a, "go", b, 1, 0) for a, b in itertools.pairwise(names)))
    )
    assert abs(np.diff(places)) == pytest.approx(1, abs=0.1)
    assert places[0].real == places.real.min() and np.ptp(places.real) < 7


def test_saved_places_stay_and_a_new_state_finds_a_free_one():
    world = placed(load("recycling-robot"), {"high": (0, 0), "low": (1, 0)})
    *old, new = places_in(with_row(world, ("low", "die", "end", 1, 0)))
    assert old == [0, 1] and abs(new - 1) == pytest.approx(1) and abs(new) > 0.99


def test_places_in_another_unit_or_on_one_spot_are_still_drawn():
    robot = load("recycling-robot")
    assert places_in(placed(robot, {"high": (0, 0), "low": (300, 0)})) == (0, 1)
    assert written(Scene(placed(robot, {"high": (2, 2), "low": (2, 2)}), view="layout"), ROOMS[0])


def test_a_crowded_diagram_labels_the_selected_state_alone():
    lake = as_table(load("frozenlake-4x4"))
    sheet = sheet_of(Scene(lake, view="layout", selected=(0, 6)))
    labelled = [sheet.graph.choices[each.owner] for each in sheet.labelling.labels if each.kind == "action"]
    assert [(each.state, each.name) for each in labelled] == [(6, name) for name in lake.actions]


def test_dragging_in_a_crowded_diagram_moves_only_that_states_arrows():
    lake = as_table(load("frozenlake-4x4"))
    still = sheet_of(Scene(lake, view="layout"))
    held = sheet_of(Scene(placed(lake, {"0,0": (0.3, 0.3)}), view="layout", fitted_places=still.places))
    for choice, before, route in zip(held.graph.choices, still.routes, held.routes, strict=True):
        ends = [choice.state, *(arrow.target for arrow in choice.arrows)]
        assert (route.dot == before.dot) == (0 not in ends)
        for end, tip in zip(ends, (route.stem[0], *(line[-1] for line in route.arrows)), strict=True):
            assert abs(tip - held.centres[end]) == pytest.approx(held.fit.radius, rel=0.25)


def test_what_only_tables_need_is_not_loaded_with_the_window():
    check = (
        "import sys, gridlab.gui.app.session;"
        "print([m for m in sys.modules if 'networkx' in m or '.diagram' in m or 'table_editor' in m])"
    )
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "[]\n"
