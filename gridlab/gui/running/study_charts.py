"""Charts of what is worked out beside a run."""

from typing import TYPE_CHECKING

import numpy as np

from gridlab.errors import InputError
from gridlab.gui.running.chart import Chart, Curve, Key, Note
from gridlab.gui.running.tasks import Progress
from gridlab.mdp import Cell
from gridlab.numerals import number
from gridlab.runs.episodes import Sample
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.algorithms.learning.curve import ObjectiveCurve

EPISODES_TITLE = "Cumulative reward"
CURVE_TITLE = "Objective by one chance"
_MOST_CURVE_STATES = 20_000
"""Each point of the curve solves the world, so a larger one gets fewer."""


def episodes_chart(sample: Sample) -> Chart:
    count, totals = len(sample.rewards), np.append(0, sample.rewards.cumsum())
    cut = f", cut at {sample.limit:,} steps" * bool(sample.limit)
    chart = Chart(EPISODES_TITLE, f"episodes{cut}")
    expected = count * sample.expected
    chart.curves = [
        Curve(np.arange(count + 1.0), totals, "evaluation"),
        Curve(np.array([0.0, count]), np.array([0, expected]), "text", 1.2, dashed=True),
    ]
    chart.legend = [
        Key(f"earned {number(totals[-1])}", "evaluation"),
        Key(f"expected {number(expected)}", "text", True),
    ]
    if sample.goals or sample.holes:
        ends = {
            "goal": sample.goals,
            "hole": sample.holes,
            "out of time": count - sample.goals - sample.holes,
        }
        words = " · ".join(f"{name} {times:,}" for name, times in ends.items() if times)
        corner = max(totals.max(), expected) if expected > 0 else min(totals.min(), expected)
        chart.notes = [Note(0, corner, words, align=0, shift=6 + (4j if expected > 0 else -4j))]
    return chart


def varied_action(actions: tuple[str, ...], wanted: str | None) -> str:
    """The one that is wanted, if the world has it."""
    return next(name for name in (wanted, "right", "0", actions[0]) if name and name in actions)


def work_out_curve(frame: Frame, cell: Cell | None, action: str | None, progress: Progress | None) -> Chart:
    """Not for the GUI thread. With no cell, it takes one that has an alias, or else the start."""
    from gridlab.algorithms.learning.curve import objective_curve  # these load numba
    from gridlab.algorithms.learning.learner import Learner

    if not isinstance(frame.algorithm, Learner):
        raise InputError("only a learner has an objective to plot against a chance")
    mdp, action = frame.mdp, varied_action(frame.mdp.actions, action)
    aliased = [] if mdp.alias is None else np.flatnonzero(mdp.alias >= 0)[:1].tolist()
    state = mdp.state(cell) if cell else int([*aliased, mdp.starts[0]][0])
    points = 101 if mdp.states <= _MOST_CURVE_STATES else 11
    curve = objective_curve(frame.algorithm, state, mdp.actions.index(action), points, progress)
    alike = " and its aliases" * (len(curve.states) > 1)
    return curve_chart(curve, f"chance of {action} in {mdp.cell(state)}{alike}")


def curve_chart(curve: "ObjectiveCurve", x_label: str) -> Chart:
    """The exact objective against the chance of one action, with the learner's place on it."""
    finite, (low, high) = np.isfinite(curve.values), curve.view
    if not finite.any():
        return Chart(CURVE_TITLE, message="The objective is infinite at every chance.")
    chart = Chart(
        f"{curve.objective} by chance", x_label, x_range=1.0, y_range=(low, high + 0.2 * (high - low))
    )
    chart.curves = [Curve(curve.chances[finite], curve.values[finite], "evaluation")]
    chance, top = curve.top
    chart.curves.append(
        Curve(np.full(2, chance), np.array([low, top]), "faint", 1.0, True, np.array([True, False]))
    )
    chart.notes = [Note(chance, top, f"best {number(top, 5)} at {number(chance, 3)}", "text", shift=-11j)]
    if np.isfinite(curve.here[1]):
        chart.dot, past_top = curve.here, int(curve.here[0] > chance)
        chart.notes.append(
            Note(*curve.here, f"now {number(curve.here[0], 3)}", "muted", past_top, 13j + 4 - 8 * past_top)
        )
    return chart
