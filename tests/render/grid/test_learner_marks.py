"""The marks that set a learner apart, and their entries in the legend."""

from PySide6.QtCore import QRectF

from gridlab import Run, World
from gridlab.render.grid.layout import lay_out
from gridlab.render.grid.learner_marks import LearnerMarks
from gridlab.render.grid.legend import legend_entries
from gridlab.render.grid.looks import cell_looks
from gridlab.render.grid.routes import greedy_routes
from gridlab.render.grid.scene import RunBeside, Scene
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.pins import Pin


def frame_after(world, name, unit, count, **options):
    run = Run(world, name, **options)
    run.step(unit, count)
    return run.frame()


def legends(frame, **look):
    """The words of each pane's legend."""
    scene = Scene(frame.world, frame, **look)
    panes = [VisibleCells(scene, pane) for pane in lay_out(scene, QRectF(0, 0, 1400, 600))]
    return [
        [entry.words for entry in legend_entries(pane, cell_looks(pane), LearnerMarks(pane))]
        for pane in panes
    ]


def test_q_learnings_route_runs_along_the_cliff():
    assert greedy_routes(frame_after("cliff-walking", "q-learning", "episode", 500)) == [
        (36, *range(24, 36), 47)
    ]
    assert greedy_routes(frame_after("cliff-walking", "q-learning", "episode", 0)) == []


def test_a_route_follows_reversed_cells_and_not_slips():
    world = World.from_map(["SX.G"], {"X": {"reversed": True}}, success=0.9, gamma=0.5)
    assert greedy_routes(frame_after(world, "q-learning", "episode", 2000)) == [(0, 1, 2, 3)]


def test_a_pinned_route_is_on_the_runs_grid_until_it_has_its_own():
    ours, theirs = (frame_after("cliff-walking", name, "episode", 500) for name in ("sarsa", "q-learning"))
    pins = (Pin("the edge", theirs),)
    assert {"greedy route", "the edge"} <= {*legends(ours, pins=pins)[0]}
    assert "the edge" not in legends(ours, pins=(pins[0]._replace(hidden=True),))[0]
    left, right = legends(ours, pins=pins, beside=RunBeside(theirs, "pinned"))
    assert "the edge" in right and "the edge" not in left


def test_each_learners_mark_is_named():
    assert "planned" in legends(frame_after("dyna-maze", "dyna-q", "backup", 14))[0]
    assert "planned" not in legends(frame_after("dyna-maze", "dyna-q", "backup", 13))[0]
    assert {"just updated", "what it read"} <= {*legends(frame_after("random-walk-19", "td", "step", 6))[0]}
    assert "eligible" in legends(frame_after("dyna-maze", "sarsa", "step", 6, lambda_=0.9))[0]
    assert "shares weights" in legends(frame_after("dyna-maze", "td", "step", 6, features="blocks:2"))[0]
    assert "shares weights" not in legends(frame_after("dyna-maze", "td", "step", 6))[0]
