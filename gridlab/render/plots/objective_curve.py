"""The chart of the exact objective against the chance of one action."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gridlab.errors import InputError
from gridlab.mdp import Cell
from gridlab.numerals import number
from gridlab.render.plots.chart import Annotation, Chart, Curve
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.algorithms.learning.curve import ObjectiveCurve

CURVE_TITLE = "Objective against an action's chance"
_MOST_CURVE_STATES = 20_000
"""Each point of the curve solves the world, so a larger one gets fewer."""


def varied_action(actions: tuple[str, ...], wanted: str | None) -> str:
    """The action whose chance varies: `wanted`, if the world has it."""
    return next(name for name in (wanted, "right", "0", actions[0]) if name and name in actions)


def work_out_curve(
    frame: Frame, cell: Cell | None, action: str | None, progress: Callable[[float], None]
) -> Chart:
    """The chart for a cell, by default one with an alias or else the start. It is slow."""
    from gridlab.algorithms.learning.curve import objective_curve  # loads numba

    if not frame.spec.learns:
        raise InputError("only a learner has an objective to plot against a chance")
    mdp, action = frame.mdp, varied_action(frame.mdp.actions, action)
    aliased = [] if mdp.alias is None else np.flatnonzero(mdp.alias >= 0)[:1].tolist()
    state = mdp.state(cell) if cell else int([*aliased, mdp.starts[0]][0])
    points = 101 if mdp.states <= _MOST_CURVE_STATES else 11
    curve = objective_curve(frame.algorithm, state, mdp.actions.index(action), points, progress)
    alike = " and its aliases" if len(curve.states) > 1 else ""
    return _curve_chart(curve, f"chance of {action} in {mdp.place_name(state)}{alike}")


def _curve_chart(curve: "ObjectiveCurve", x_label: str) -> Chart:
    finite, (low, high) = np.isfinite(curve.values), curve.view
    if not finite.any():
        return Chart(CURVE_TITLE, message="The objective is infinite at every chance.")
    chart = Chart(
        f"{curve.objective} against an action's chance",
        x_label,
        x_range=1.0,
        y_range=(low, high + 0.2 * (high - low)),
    )
    chart.curves = [Curve(curve.chances[finite], curve.values[finite], "evaluation")]
    chance, top = curve.top
    chart.curves.append(
        Curve(np.full(2, chance), np.array([low, top]), "faint", 1.0, True, np.array([True, False]))
    )
    chart.notes = [
        Annotation(chance, top, f"best {number(top, 5)} at {number(chance, 3)}", "text", shift=-11j)
    ]
    if np.isfinite(curve.here[1]):
        chart.dot = curve.here
        align, shift = (1, 13j - 4) if curve.here[0] > chance else (0, 13j + 4)
        chart.notes.append(Annotation(*curve.here, f"now {number(curve.here[0], 3)}", "muted", align, shift))
    return chart
