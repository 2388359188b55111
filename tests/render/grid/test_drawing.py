"""Pictures are read back as SVG text or as pixels. Numbers are those of Sutton & Barto's figures."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from gridlab.formats.loading import BUNDLED, load
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.drawing import draw_scene
from gridlab.render.grid.colour_scales import value_scale
from gridlab.render.grid.layout import lay_out
from gridlab.render.grid.scene import AgentMark, Camera, RunBeside, Scene
from gridlab.render.wording import cell_text
from gridlab.runs.frame import Frame
from gridlab.runs.run import Run
from gridlab.worlds import edits
from gridlab.worlds.world import World

pytestmark = pytest.mark.usefixtures("qapp")
ROOM = QRectF(0, 0, 700, 500)
EDGES = {"left": (0.1, 0.5), "down": (0.5, 0.9), "right": (0.9, 0.5), "up": (0.5, 0.1)}


def scene_of(world, algorithm=None, steps=None, unit=None, **options):
    run = Run(load(world) if isinstance(world, str) else world, algorithm, measured=True, **options)
    run.finish() if steps is None else run.step(unit, steps)
    return Scene(run.world, run.frame())


def picture(scene, ratio=1.0, room=ROOM):
    image = QImage(room.size().toSize() * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(scene.colours.canvas))
    with QPainter(image) as painter:
        draw_scene(painter, room, scene)
    return image


def svg(scene):
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(QSize(700, 500))
    with QPainter(generator) as painter:
        draw_scene(painter, ROOM, replace(scene, vector=True))
    return ElementTree.fromstring(bytes(buffer.data()))


def texts(scene):
    bare = replace(scene, show_rulers=False, show_bar=False, show_legend=False)
    return sorted(each.text.strip() for each in svg(bare).findall(".//{*}text"))


def legend(scene):
    bare = replace(scene, show_rulers=False, show_bar=False)
    return [
        text for each in svg(bare).findall(".//{*}text") if (text := each.text.strip()) not in texts(scene)
    ]


def colour_at(scene, cell, across=0.3, down=0.8, ratio=1.0):
    box = lay_out(scene, ROOM, ratio)[0].grid.box(cell)
    x, y = box.x() + across * box.width(), box.y() + down * box.height()
    return picture(scene, ratio).pixelColor(int(x * ratio), int(y * ratio)).name()


def arrows(scene, cell):
    """Each direction that has an arrow, with its colour."""
    seen = {name: colour_at(scene, cell, *place) for name, place in EDGES.items()}
    return {name: colour for name, colour in seen.items() if colour != colour_at(scene, cell)}


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.5420259, "0.542"),
        (-13.99999, "−14.0"),
        (0.99971, "1.00"),
        (9.9971, "10.0"),
        (636.99, "637"),
        (0.00523, "0.0052"),
        (6.484e-20, "6.5e−20"),
        (-np.inf, "−∞"),
        (-0.0, "0"),
        (1.26e7, "1.3e7"),
    ],
)
def test_a_cells_text(value, text):
    assert cell_text(value) == text


def test_figure_4_1_is_written_as_text_and_drawn_without_images():
    scene = scene_of("small-gridworld", "policy-evaluation", 2)
    assert texts(scene) == ["0"] * 2 + ["pays −1"] * 2 + ["−1.75"] * 4 + ["−2.00"] * 10
    assert svg(scene).findall(".//{*}image") == []


def test_greedy_arrows_show_ties_and_the_switch_shows_the_followed_policy():
    scene = scene_of("small-gridworld", "policy-evaluation", 3)
    assert set(arrows(scene, (0, 1))) == {"left"}
    assert set(arrows(scene, (1, 1))) == {"left", "up"}
    followed = replace(scene, greedy_arrows=False)
    assert not arrows(followed, (0, 1)) and legend(followed) == ["The policy takes all four moves evenly."]
    assert set(arrows(replace(followed, show_legend=False), (0, 1))) == set(EDGES)


def test_only_a_final_answer_draws_a_tie_of_all_moves():
    early, final = scene_of("portals-5x5", "value-iteration", 1), scene_of("portals-5x5", "value-iteration")
    assert not arrows(early, (0, 1)) and legend(early) == ["No arrow: any move, evenly", "policy", "portal"]
    assert set(arrows(final, (0, 1))) == set(EDGES)  # as in Figure 3.5


def test_a_synchronous_sweep_shows_what_it_overwrote_and_says_what_its_outlines_mean():
    scene = scene_of("small-gridworld", "policy-evaluation", 2 * 14 + 5, "backup")
    assert [text for text in texts(scene) if "was" in text] == ["was −1.75"] * 2 + ["was −2.00"] * 3
    assert legend(scene) == ["No arrow: all moves tie", "just backed up", "what it read", "greedy"]
    read, unread = (QColor(colour_at(scene, cell, 0.5, 0.625)) for cell in [(0, 1), (0, 2)])
    assert read.green() < 100 < unread.green()  # a pink tag
    in_place = scene_of("small-gridworld", "policy-evaluation", 2 * 14 + 5, "backup", order="in-place")
    assert not [text for text in texts(in_place) if "was" in text]


def test_between_sweeps_a_selected_cell_shows_what_its_backup_read():
    scene = scene_of("small-gridworld", "policy-evaluation", 3)
    selected = replace(scene, selected=(1, 1), highlighted=frozenset({1, 4, 6, 9}))
    assert not [text for text in texts(scene) if "was" in text]
    assert [text for text in texts(selected) if "was" in text] == ["was −1.75"] * 2 + ["was −2.00"] * 3


def test_small_cells_show_only_the_earlier_values_that_were_read():
    world = World.from_map(["S" + "." * 15, "." * 15 + "G"], step_reward=-1, gamma=1)
    scene = scene_of(world, "policy-evaluation", 5, "backup")
    assert [text for text in texts(scene) if "was" in text] == [
        "was 0"
    ] * 2  # the cell to its left, and itself


def test_an_exit_shows_its_own_value_and_no_terminal_shows_visits():
    assert {"1.000", "−1.000", "pays +1", "pays −1"} <= set(texts(scene_of("russell-norvig-4x3", "optimum")))
    assert "0" not in texts(replace(scene_of("small-gridworld", "policy-evaluation", 2), view="visits"))


def test_the_legend_names_a_corners_sign_only_while_it_is_in_view():
    scene = scene_of("windy-gridworld", "value-iteration")
    assert legend(scene) == ["policy", "wind"]
    assert legend(replace(scene, camera=Camera(300, 0, 0))) == ["policy"]


def test_the_layout_shows_only_the_world():
    scene = replace(scene_of("cliff-walking", "value-iteration"), view="layout")
    assert texts(scene) == ["S", "pays −1"] + ["pays −100"] * 10 and not legend(scene)
    assert [colour_at(scene, cell, 0.1, 0.9) for cell in [(0, 0), (3, 0)]] == [LIGHT.floor, LIGHT.start]
    assert lay_out(scene, ROOM)[0].grid == lay_out(replace(scene, view="values"), ROOM)[0].grid


@pytest.mark.parametrize("side", [3, 4, 5, 8, 10, 20])
def test_a_square_grid_takes_520_of_580_pixels(side):
    (pane,) = lay_out(Scene(edits.blank(side, side)), QRectF(0, 0, 600, 580))
    assert pane.grid.shown.height() >= 520


@pytest.mark.parametrize("camera", [None, Camera(40, 3, 3), Camera(40, 20, 20)])
def test_car_rental_stands_as_figure_4_2(camera):
    scene = replace(scene_of("jacks-car-rental", "optimum"), view="q", camera=camera)
    grid = lay_out(scene, ROOM)[0].grid
    assert grid.box((20, 0)).top() < grid.box((0, 0)).top()
    assert all(grid.cell_at(grid.box_of(state).center()) == divmod(state, 21) for state in grid.states.flat)
    cell, stop = ((0, 20), None) if camera and camera.row == 20 else ((20, 0), LIGHT.values[-1])
    colour = QColor(colour_at(scene, cell, 0.1, 0.1))
    assert colour.name() == stop if stop else colour.red() > colour.blue() + 50  # 5 cars one way, 4 the other


def test_an_improvement_colours_the_arrows_that_it_changed():
    scene = scene_of(World.from_map(["S.G"]), "policy-iteration", 2, "phase", policy="left")
    assert arrows(scene, (0, 1)) == {"right": LIGHT.improvement}
    assert arrows(scene, (0, 0)) == {"left": "#1c2330"}


def test_the_error_view_gives_the_gap_and_reddens_arrows_that_are_not_optimal():
    scene = replace(scene_of(World.from_map(["S.G"]), "policy-iteration", 0, policy="left"), view="error")
    assert {"−0.9000", "−1.000"} <= set(texts(scene))
    assert arrows(scene, (0, 1)) == {"left": "#e5322d"}


def test_exact_values_have_no_error():
    scene = replace(scene_of("small-gridworld", "value-iteration"), view="error")
    assert set(texts(scene)) == {"0", "pays −1"}


def test_the_q_view_has_a_triangle_for_each_action():
    scene = replace(scene_of(World.from_map(["HSG"], {"H": {"reward": -1}}), "value-iteration"), view="q")
    assert texts(scene).count("0.900") == 2
    assert {"−1.00", "1.00"} <= set(texts(scene))
    assert colour_at(scene, (0, 1), 0.3, 0.08) == colour_at(scene, (0, 1), 0.3, 0.92)
    assert colour_at(scene, (0, 1), 0.08, 0.3) != colour_at(scene, (0, 1), 0.92, 0.3)


def test_a_stuck_run_shows_the_true_value_beside_its_own():
    world = World.from_map(["SH"], {"H": {"reward": -1}}, gamma=1)
    assert {"−1", "true 0"} <= set(texts(scene_of(world, "policy-iteration", policy="right")))


@pytest.mark.parametrize("ratio", [1, 1.25, 2])
def test_tiles_follow_the_world_while_the_frame_lags(ratio):
    scene = scene_of("frozenlake-4x4", "value-iteration")
    newer = replace(scene, world=edits.painted(scene.world, edits.line((4, 4), (0, 1), (0, 1)), "#"))
    assert colour_at(newer, (0, 1), ratio=ratio) == LIGHT.wall
    assert colour_at(newer, (0, 2), ratio=ratio) == colour_at(scene, (0, 2), ratio=ratio) != LIGHT.floor
    assert colour_at(replace(scene, world=edits.resized(scene.world, top=1)), (0, 2)) == LIGHT.floor


def test_two_frames_share_one_scale():
    small, large = (scene_of(World.from_map(["SG"], {"G": {"reward": r}}), "value-iteration") for r in (1, 5))
    left, right = lay_out(replace(small, beside=RunBeside(large.frame, "Pinned")), ROOM)
    assert left.scale == right.scale and left.scale.high == 5
    assert not left.grid.shown.intersects(right.grid.shown)


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_zero_has_one_colour_on_every_scale_and_gains_and_costs_a_hue_each(colours):
    for low, high in [(0, 1), (-22, 0), (-1, 9), (420, 637), (0, 0)]:
        scale = value_scale(low, high, colours)
        zero, least, most = (QColor(pixel) for pixel in scale.pixels(np.array([0.0, low, high])).tolist())
        assert zero.name() == colours.values[4]
        assert (least.red() > least.blue() + 5) == (low < 0)
        assert (most.blue() > most.red() + 30) == (high > 0)


def test_scales_go_logarithmic_for_tiny_values():
    truth = np.logspace(-60, 0, 500)
    assert len(set(value_scale(0, 1, LIGHT, truth).pixels(np.array([1e-50, 1e-30, 1e-10, 1])).tolist())) == 4


def test_only_the_cells_in_view_are_asked_about(monkeypatch):
    scene = scene_of(edits.blank(300, 300), "value-iteration", 1)
    asked, read = [], Frame.arrows
    monkeypatch.setattr(
        Frame, "arrows", lambda frame, states: asked.append(len(states)) or read(frame, states)
    )
    picture(replace(scene, camera=Camera(50, 150, 150)))
    assert 0 < sum(asked) <= 15 * 11


@pytest.mark.parametrize("name", BUNDLED)
def test_every_view_of_every_bundled_world_differs_and_survives_any_room(name):
    scene = replace(
        scene_of(name, "value-iteration", 2), colours=DARK, selected=(0, 0), agent=AgentMark(1, (0,), 1)
    )
    views = [replace(scene, view=view) for view in ("layout", "values", "q", "error", "visits")]
    images = [picture(each) for each in views]  # their bits last only as long as they do
    assert len({bytes(image.constBits()) for image in images}) == 5
    for each in views:
        picture(each, room=QRectF(0, 0, 30, 20))
        picture(replace(each, camera=Camera(400, 1, 1)))
