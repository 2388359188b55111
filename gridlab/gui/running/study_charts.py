"""Charts of what is worked out beside a run."""

from typing import TYPE_CHECKING

import numpy as np

from gridlab.gui.running.chart import Chart, Curve, Key, Note
from gridlab.numerals import number
from gridlab.runs.episodes import Sample

if TYPE_CHECKING:
    from gridlab.algorithms.learning.curve import ObjectiveCurve

EPISODES_TITLE = "Cumulative reward"
CURVE_TITLE = "Objective by one chance"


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


def curve_chart(curve: "ObjectiveCurve", x_label: str) -> Chart:
    """The exact objective against the chance of one action, with the learner's place on it."""
    finite, (low, high) = np.isfinite(curve.values), curve.view
    if not finite.any():
        return Chart(CURVE_TITLE, message="The objective is infinite at every chance.")
    chart = Chart(
        f"Exact {curve.objective.lower()}", x_label, x_range=1.0, y_range=(low, high + 0.2 * (high - low))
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
