"""A run as an animated GIF: the canvas, the plots and the status line."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.algorithms.protocol import IMPROVEMENT
from gridlab.formats.disk import replacing
from gridlab.mdp import Floats
from gridlab.render.drawing import draw_scene, picture_shape, with_history
from gridlab.render.export.figure import Figure
from gridlab.render.export.formats import pillow_image
from gridlab.render.grid.scene import Scene, action_kind
from gridlab.render.plots.catalogue import make_chart
from gridlab.render.plots.drawing import paint_chart
from gridlab.render.text import BOLD, font_of, write
from gridlab.render.wording import one_line
from gridlab.runs.frame import Frame, Place

if TYPE_CHECKING:
    from gridlab.runs.run import Run

_WIDTH = 1000
_HEADING = 44
_MOST_FRAMES = 80
_ALIKE = 6
"""Colours that differ by no more than this in each channel share an entry of the palette."""
_MILLISECONDS = 9000
"""The time that the frames share, if there are enough of them."""
_FIRST, _IMPROVED, _LAST = 900, 800, 3000
"""The milliseconds of the first frame, an improvement and the last frame."""


def still(scene: Scene, title: str) -> Figure:
    """One frame of the animation. The plots stand beside the world, or below a wide one."""
    frame, colours = scene.frame, scene.colours
    assert frame
    rows, columns = picture_shape(scene)
    columns *= 2 if action_kind(scene.world) == "amounts" else 1
    if columns > 1.4 * rows:
        canvas = QRectF(12, _HEADING, _WIDTH - 24, round(min(420, max(150, 900 * rows / columns + 30))))
        rooms = QRectF(0, canvas.bottom(), 600, 220), QRectF(600, canvas.bottom(), _WIDTH - 600, 220)
    else:
        canvas = QRectF(8, _HEADING, 540, 476)
        rooms = QRectF(548, _HEADING, _WIDTH - 548, 270), QRectF(548, _HEADING + 270, _WIDTH - 548, 210)
    plots = "trace", "return" if frame.spec.learns else "error"
    heading, ending = one_line(title), frame.ending
    status = f"{frame.spec.label} · {ending.reason if ending else frame.algorithm.describe()}"

    def paint(painter: QPainter, vector: bool) -> None:
        middle, taken = 1j * (_HEADING / 2 + 2), min(font_of(17, BOLD).width(heading), 400)
        write(painter, heading, 18 + middle, 17, colours.text, align=0, weight=BOLD, room=400)
        left = 34 + taken if heading else 18
        write(painter, status, left + middle, 14, colours.muted, align=0, room=_WIDTH - left - 14)
        draw_scene(painter, canvas, scene)
        for name, room in zip(plots, rooms, strict=True):
            paint_chart(painter, room, make_chart(name, frame), colours)

    return Figure(QRectF(0, 0, _WIDTH, rooms[1].bottom() + 4), colours, paint)


def pacing(whole: Frame) -> list[tuple[Place, int]]:
    """The places to show of a finished run, each with its milliseconds.

    Most happens early in a run, and early in each evaluation, so those get most of the frames.
    """
    rows, (finest, usual, *_) = whole.history, whole.spec.units
    improved: set[Place] = set()
    if not whole.spec.learns:
        weights = 1 / ((rows["in_phase"][1:] + 1) * (rows["phase"][1:] + 4))
        places = [Place(finest, rows["position"][index + 1]) for index in _spread(weights)]
        improvements = rows["position"][1:][rows["kind"][1:] == IMPROVEMENT]
        if len(improvements) <= _MOST_FRAMES / 5:
            improved = {Place(finest, position) for position in improvements}
        places = sorted({*places, *improved})
    else:
        episodes = max(1, whole.algorithm.counts["episodes"])
        places = [Place(usual, count) for count in np.unique(np.geomspace(1, episodes, _MOST_FRAMES).round())]
    each = 10 * min(60, round(_MILLISECONDS / 10 / max(1, len(places))))
    between = [(place, _IMPROVED if place in improved else each) for place in places[:-1]]
    return [(Place(finest, 0), _FIRST), *between, (Place(finest, whole.position), _LAST)]


def _spread(weights: Floats) -> list[int]:
    """Indices that share the total weight evenly, with the last one; all, if they are few."""
    if len(weights) <= _MOST_FRAMES:
        return list(range(len(weights)))
    totals = weights.cumsum()
    return sorted(set(np.searchsorted(totals, np.linspace(0, totals[-1], _MOST_FRAMES)).tolist()))


def save_animation(
    run: "Run", scene: Scene, title: str, path: Path, progress: Callable[[float], None]
) -> None:
    """Write a GIF of the run from its start to its end."""
    with replacing(path) as temporary:
        run.solver.progress = lambda share: progress(share / 3)
        run.finish()
        whole = run.frame()
        places = pacing(whole)
        scene = with_history(replace(scene, frame=whole, value_range=whole.value_range))

        def picture(frame: Frame) -> Image.Image:
            return pillow_image(still(replace(scene, frame=frame), title).pixels())

        def picture_at(index: int) -> Image.Image:
            run.solver.progress = lambda _: progress((1 + 2 * index / len(places)) / 3)
            run.solver.progress(0)
            run.go_to(places[index][0])
            return picture(run.frame())

        palette = _palette([picture(whole), picture_at(min(3, len(places) - 1))])
        frames = (
            picture_at(index).quantize(palette=palette, dither=Image.Dither.NONE)
            for index in range(len(places))
        )
        durations = [milliseconds for _, milliseconds in places]
        with temporary.open("wb") as file:  # Pillow would leave it open if cancelled, and Windows keep it
            next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
        progress(1.0)


def _palette(samples: list[Image.Image]) -> Image.Image:
    """One palette for all frames, so that nothing flickers, and only what changes is stored."""
    joined = Image.fromarray(np.concatenate([np.asarray(sample) for sample in samples]))
    by_use = sorted(joined.getcolors(joined.width * joined.height) or [], reverse=True)
    covering = np.reshape(joined.quantize(128, Image.Quantize.MAXCOVERAGE).getpalette() or [], (-1, 3))
    wanted = np.vstack([np.array([colour for _, colour in by_use[:160]]), covering])
    chosen = wanted[:1]
    for colour in wanted:
        # Pillow matches coarsely, and would tint a large area with a colour that is too near its own.
        if len(chosen) < 255 and abs(chosen - colour).max(axis=1).min() > _ALIKE:
            chosen = np.vstack([chosen, colour])
    palette = Image.new("P", (1, 1))
    palette.putpalette(chosen.ravel().tolist())
    return palette
