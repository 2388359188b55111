"""The picture of an experiment: its chart, or for a range of a rule the row of best policies."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.experiments.findings import Findings
from gridlab.mdp import ACTING
from gridlab.render.colours import Colours
from gridlab.render.drawing import draw_scene, picture_shape
from gridlab.render.grid.scene import Scene, action_kind
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.findings import findings_chart
from gridlab.render.text import BOLD, write
from gridlab.runs.naming import RULES

_CAPTION, _GAP = 20, 8
_LEAST_WIDTH = 120
"""Of a panel, so that its caption fits."""
_MOST_SHAPES = 10_000


def experiment_chart(findings: Findings, measure: str | None = None) -> Chart:
    if not (span := findings.design.span):
        return findings_chart(findings, measure)
    label = RULES[span.rule].label
    title = f"The best policy, as {label[:1].lower()}{label[1:]} rises"
    if not findings.policies:
        return Chart(title, message="Looking for the changes…")
    caption = (
        f"A red frame marks each {findings.design.world.state_noun} whose best actions have just changed"
        if findings.breaks
        else "It is the same all the way"
    )
    return Chart(title, caption=caption, picture=partial(_paint_policies, findings))


def policy_panels(findings: Findings, room: QRectF) -> list[QRectF]:
    """Where each stretch's policy goes, with its caption: in the rows that give the largest cells."""
    count, (rows, columns) = len(findings.policies), picture_shape(Scene(findings.design.world))

    def cell(across: int) -> float:
        width, height = room.width() / across, room.height() / math.ceil(count / across)
        size = min((width - _GAP) / columns, (height - _CAPTION - _GAP) / rows, 90)
        return size * min(1, width / _LEAST_WIDTH) ** 2

    across = max(range(1, count + 1), key=lambda each: (cell(each), -(-count % each), each))
    width, height = room.width() / across, room.height() / math.ceil(count / across)
    size = min((width - _GAP) / columns, (height - _CAPTION - _GAP) / rows, 90)
    width, height = (
        min(width, max(columns * size + 3 * _GAP, 1.3 * _LEAST_WIDTH)),
        rows * size + _CAPTION + _GAP,
    )
    left = room.center().x() - across * width / 2
    return [
        QRectF(left + at % across * width, room.top() + at // across * height, width, height)
        for at in range(count)
    ]


def _paint_policies(findings: Findings, painter: QPainter, room: QRectF, colours: Colours) -> None:
    frames, plain = findings.policies, replace(colours, values=(colours.floor,) * 2)
    mdp, kind = frames[0].mdp, action_kind(frames[0].world)
    acting = (mdp.model.role == ACTING).nonzero()[0]
    best = [frame.best(acting) for frame in frames]
    for place, (frame, panel) in enumerate(zip(frames, policy_panels(findings, room), strict=True)):
        changed = acting[(best[place] != best[max(place - 1, 0)]).any(axis=1)]
        scene = Scene(
            frame.world,
            frame,
            plain if kind == "moves" else colours,
            view="q" if kind == "amounts" else "values",
            show_numbers=False,
            show_rulers=False,
            show_bar=False,
            show_legend=False,
            marked=frozenset(changed.tolist()),
            vector=mdp.cells * len(frames) <= _MOST_SHAPES,
        )
        painter.save()
        draw_scene(painter, panel.adjusted(_GAP / 2, _CAPTION, -_GAP / 2, -_GAP), scene)
        painter.restore()
        at = complex(panel.center().x(), panel.top() + _CAPTION / 2)
        stretch = findings.found[place].setting.label.partition(" from ")[2]
        write(painter, stretch, at, 11, colours.text, weight=BOLD, room=panel.width())
