"""No mark or number touches another. A painter notes the outline of each shape that it is given."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPainterPath, QPainterPathStroker

from gridlab.formats.loading import BUNDLED, load
from gridlab.render.grid import drawing
from gridlab.render.grid.scene import AgentMark, Scene
from gridlab.runs.run import Run
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

pytestmark = pytest.mark.usefixtures("qapp")
VIEWS = ("layout", "values", "q", "error", "visits")
EVERY_TILE = World.from_map(
    ["SA.wB", "cnCr.", "HimxG"],
    {
        "A": {"kind": "portal", "to": [1, 4], "reward": 0.25},
        "B": {"kind": "portal", "to": [0, 0]},
        "w": {"wind": [-2, 0]},
        "c": {"reward": 0.1},
        "n": {"reward": -100},
        "i": {"success": 0.5},
        "r": {"reversed": True},
        "x": {"colour": "teal"},
        "m": {"reward": -0.25, "wind": [-1, 1], "reversed": True, "success": 0.75, "alias": "mixed"},
        "H": {"reward": -1},
    },
    success=0.8,
    gamma=0.5,
)


class Mark(NamedTuple):
    name: str
    path: QPainterPath
    is_filled: bool
    is_link: bool


class Recorder(QPainter):
    """Notes text, arrows, emblems and tags. Fills, frames and the trail's wash lie behind those."""

    def __init__(self, image, link_colour):
        super().__init__(image)
        self.marks, self._link_colour = [], link_colour

    def _note(self, name, path, is_filled=False):
        is_link = self._link_colour in (self.pen().color().name(), is_filled and self.brush().color().name())
        path = self.transform().map(path)
        if is_filled:  # what it covers whole is hidden
            self.marks = [mark for mark in self.marks if not path.contains(mark.path)]
        if not self.hasClipping() or self.transform().mapRect(self.clipBoundingRect()).intersects(
            path.boundingRect()
        ):
            self.marks.append(Mark(name, path, is_filled, is_link))

    def drawText(self, at, text):
        path = QPainterPath()
        path.addRect(
            QFontMetricsF(self.font()).tightBoundingRect(text).translated(at).adjusted(0.7, 0.7, -0.7, -0.7)
        )
        self._note(text, path)

    def drawPolygon(self, polygon):
        path = QPainterPath()
        path.addPolygon(polygon)
        self._note("polygon", path, True)

    def drawPolyline(self, polygon):
        path = QPainterPath()
        path.addPolygon(polygon)
        self._note("line", QPainterPathStroker(self.pen()).createStroke(path))

    def drawEllipse(self, centre, width, height):
        path = QPainterPath()
        path.addEllipse(centre, width, height)
        self._note("disc", path, True)

    def drawRoundedRect(self, box, across, down):
        if self.brush().style() != Qt.BrushStyle.NoBrush and self.brush().color().alpha() == 255:
            path = QPainterPath()
            path.addRoundedRect(box, across, down)
            self._note("tag", path, True)


def collisions(scene, width=660, height=580):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    painter = Recorder(image, scene.colours.portal_mark)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drawing, "_fill_with_shapes", lambda *_: None)
        try:
            drawing.draw_grids(painter, QRectF(image.rect()), replace(scene, vector=True))
        finally:
            painter.end()
    assert painter.marks
    boxed = [(mark, mark.path.boundingRect()) for mark in painter.marks]
    return [
        (under.name, over.name, box.center().toPoint().toTuple())
        for (under, other), (over, box) in combinations(boxed, 2)
        if box.intersects(other)
        and under.path.intersects(over.path)
        and not (under.is_filled and under.path.contains(over.path))
        and not (under.is_link and over.is_link)
        and not under.name == over.name == "line"
    ]


def midway(world, algorithm):
    run = Run(world, algorithm, measured=True)
    if run.spec.learns:
        run.step("episode", 3)
        run.step("step", 2)
    else:
        run.step("sweep", 2)
        run.step("backup", len(world.mdp.live) * 2 // 3)
    return Scene(world, run.frame())


def test_the_recorder_sees_a_collision(monkeypatch):
    monkeypatch.setattr("gridlab.render.grid.numbers._room_for_number", lambda visible: 1.0)
    monkeypatch.setattr("gridlab.render.grid.numbers.number_height", lambda size, px: size)
    assert collisions(midway(load("small-gridworld"), "policy-evaluation"))


@pytest.mark.parametrize("algorithm", ["value-iteration", "q-learning"])
@pytest.mark.parametrize("name", [name for name in BUNDLED if not isinstance(load(name), TableWorld)])
def test_bundled_worlds(name, algorithm):
    world = load(name)
    scene = midway(world if isinstance(world, World) else world.with_rules(time_limit=20), algorithm)
    assert {view: found for view in VIEWS if (found := collisions(replace(scene, view=view)))} == {}


@pytest.mark.parametrize("size", [34, 40, 51, 52, 60, 76, 120])
@pytest.mark.parametrize("terminal_reward", ["enter", "exit"])
def test_every_kind_of_tile_at_every_size(size, terminal_reward):
    scene = midway(EVERY_TILE.with_rules(terminal_reward=terminal_reward), "policy-evaluation")
    scenes = {view: replace(scene, view=view) for view in VIEWS}
    scenes["no numbers"] = replace(scene, show_numbers=False)
    for state in (0, 1, 6, 10, 12, 14):
        scenes[f"agent at {state}"] = replace(scene, agent=AgentMark(state, (12,), 1))
    room = 5 * size + 74, 3 * size + 60
    assert {name: found for name, each in scenes.items() if (found := collisions(each, *room))} == {}
