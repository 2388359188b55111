"""Chosen moments of a run side by side, each with its policy, as in Sutton & Barto's Figure 4.1."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.algorithms.protocol import IMPROVEMENT
from gridlab.errors import unknown
from gridlab.numerals import counted
from gridlab.render.drawing import draw_scene
from gridlab.render.export.figure import Figure
from gridlab.render.export.table_figure import table_strip
from gridlab.render.export.world_figure import for_vectors, room_for
from gridlab.render.grid.layout import has_named_axes, lay_out, margins_of
from gridlab.render.grid.scene import Scene, action_kind
from gridlab.render.text import BOLD, write
from gridlab.runs.frame import Frame
from gridlab.worlds.table import TableWorld

if TYPE_CHECKING:
    from gridlab.runs.run import Run

_VIEW_NAMES = {"values": "Values", "q": "Q-values", "error": "Error", "visits": "Visits"}
_CELL = 52
_LONGEST_SIDE = 720
_GAP = 22
_LABEL_ROOM = 130, 30
_SLIDE_SHAPE = 16 / 9
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class StripFrame(NamedTuple):
    frame: Frame
    caption: str
    remark: str


def strip_frames(run: "Run", counts: Sequence[int | None], unit: str | None) -> list[StripFrame]:
    """The frames at these counts, of a run that is at its start. A count of None is the end."""
    unit = unit or run.spec.units[1]
    if unit not in run.spec.units:
        raise unknown("unit", unit, run.spec.units)

    def done() -> int:
        """The units done, as the status line counts them: an improvement is not a sweep."""
        return run.counts.get(f"{unit}s", int(run.algorithm.clock[unit]))

    moments = {}
    for count in sorted(set(counts), key=lambda count: math.inf if count is None else count):
        if count is None:
            run.finish()
        while count is not None and done() < count and run.status in ("running", "stopped"):
            run.step(unit, count - done())
        caption = f"k = {done():,}" if unit == "sweep" else counted(done(), unit)
        remark = "" if done() == count else run.status
        if count is None and unit == "sweep" and run.status == "converged":
            caption, remark = "k = ∞", f"converged at {done():,}"
        frame = run.frame()
        if unit == "phase" and "improvements" in run.counts:
            caption = "π" + str(run.counts["improvements"]).translate(_SUBSCRIPTS)
            remark = remark or _last_phase(frame)
        moments[count] = StripFrame(frame, caption, remark)
    return [moments[count] for count in counts]


def _last_phase(frame: Frame) -> str:
    """What was last done to the policy of a frame that stands between two phases."""
    if not frame.position:
        return "not yet evaluated"
    improved = frame.history["kind"][frame.history["position"] <= frame.position][-1] == IMPROVEMENT
    return "just improved" if improved else "evaluated"


def strip_figure(scene: Scene, moments: Sequence[StripFrame], progress: Callable[[float], None]) -> Figure:
    """A strip whose moments run across, or down if that suits a slide better."""
    if isinstance(scene.world, TableWorld):
        return table_strip(scene, moments, progress)
    rows, columns = scene.world.shape
    size = min(_cell_size(scene), _LONGEST_SIDE / max(rows, columns))
    size = math.floor(size) or size
    px = max(1.0, min(rows, columns) * size / 240)
    lows, highs = zip(*(moment.frame.value_range for moment in moments), strict=True)
    axes = scene.show_rulers and has_named_axes(scene.world) and scene.world.rows_rise
    shared = replace(
        scene, value_range=(min(lows), max(highs)), show_rulers=axes, show_legend=False, type_scale=px
    )
    panels = _panels(replace(shared, frame=moments[0].frame), size)
    left, _, bottom = margins_of(shared) if axes else (0, 0, 0)
    width = round(max(columns * size, _LABEL_ROOM[0] * px) + _GAP * px + left)
    height = round(max(rows * size, _LABEL_ROOM[1] * px) + _GAP * px + bottom)
    shapes = len(moments) * width / (len(panels) * height), len(panels) * width / (len(moments) * height)
    across = abs(math.log(shapes[0] / _SLIDE_SHAPE)) <= abs(math.log(shapes[1] / _SLIDE_SHAPE)) + 0.7

    def box(moment: int, panel: int) -> QRectF:
        right, down = (moment, panel) if across else (panel, moment)
        return QRectF(right * width, down * height, columns * size, rows * size)

    def paint(painter: QPainter, vector: bool) -> None:
        for index, moment in enumerate(moments):
            progress(index / len(moments))
            for place, panel in enumerate(panels.values()):
                last = index == len(moments) - 1 if across else place == len(panels) - 1
                shown = replace(panel, frame=moment.frame, show_bar=panel.show_bar and last)
                room = room_for(shown, size)
                room.translate(box(index, place).topLeft() - lay_out(shown, room)[0].grid.shown.topLeft())
                copies = math.ceil(len(moments) / 2)
                draw_scene(painter, room, for_vectors(shown, room, copies) if vector else shown)
            first = box(index, 0).adjusted(0 if across else -left, 0, 0, 0)
            _label(painter, first, moment.caption, moment.remark, across, shared)
        for place, name in enumerate(panels):
            _label(
                painter, box(0, place).adjusted(-left if across else 0, 0, 0, 0), name, "", not across, shared
            )

    grids = box(0, 0).united(box(len(moments) - 1, len(panels) - 1))
    bounds = QRectF(grids.adjusted(-220 * px, -60 * px, 120 * px, 70 * px).toRect())
    return Figure(bounds, scene.colours, paint, scene.world.title, 1.15 * px).cropped()


def _cell_size(scene: Scene) -> int:
    return 2 * _CELL if scene.view == "q" else _CELL


def _panels(scene: Scene, size: float) -> dict[str, Scene]:
    """The scenes of one moment, by name: the numbers, and the policy if the cells are large enough."""
    assert scene.frame
    kind, plain = action_kind(scene.world), (scene.colours.floor,) * 2
    if scene.show_numbers and size >= _CELL:
        numbers = replace(scene, show_arrows=False, show_bar=False, type_scale=1.7)
    else:
        numbers = replace(scene, show_arrows=False, show_numbers=False)
    if kind == "amounts" and scene.view == "q":
        numbers = replace(numbers, view="values")
    panels = {_VIEW_NAMES[numbers.view]: numbers}
    if not scene.show_arrows or (kind == "moves" and size < 8):
        return panels
    if kind == "amounts":
        return panels | {"Policy": replace(scene, view="q")}
    greedy = scene.greedy_arrows and scene.frame.algorithm.evaluates_only
    colours = replace(scene.colours, values=plain)
    policy = replace(scene, view="values", show_numbers=False, show_bar=False, colours=colours)
    return panels | {"Greedy policy" if greedy else "Policy": policy}


def _label(painter: QPainter, box: QRectF, text: str, remark: str, above: bool, scene: Scene) -> None:
    """Write a label above a grid, or to its left."""
    colours, px = scene.colours, scene.type_scale
    if above:
        at = complex(box.center().x(), box.top() - 16 * px)
        write(painter, text, at, 17 * px, colours.text, weight=BOLD)
        write(painter, remark, at - 19j * px, 12 * px, colours.muted)
    else:
        lines = [text] if text[0].isdigit() or "=" in text else text.split()
        at = complex(
            box.left() - 14 * px, box.center().y() - 10 * px * (len(lines) if remark else len(lines) - 1)
        )
        for line in lines:
            write(painter, line, at, 17 * px, colours.text, align=1, weight=BOLD)
            at += 21j * px
        write(painter, remark, at, 12 * px, colours.muted, align=1)
