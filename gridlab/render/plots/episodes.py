"""The chart of what sampled episodes earned."""

import numpy as np

from gridlab.numerals import number
from gridlab.options import Option
from gridlab.render.plots.chart import Annotation, Chart, Curve, LegendEntry
from gridlab.runs.episodes import Sample

EPISODES_TITLE = "Cumulative reward"
SAMPLE_SIZE = Option("episodes", "Episodes", "integer", 2000, "How many episodes to run.", 1, 1_000_000)


def episodes_chart(sample: Sample) -> Chart:
    count, totals = len(sample.rewards), np.append(0, sample.rewards.cumsum())
    cut = f", cut at {sample.limit:,} steps" if sample.limit else ""
    chart = Chart(EPISODES_TITLE, f"episodes{cut}")
    expected = count * sample.expected
    chart.curves = [
        Curve(np.arange(count + 1.0), totals, "evaluation"),
        Curve(np.array([0.0, count]), np.array([0, expected]), "text", 1.2, dashed=True),
    ]
    chart.legend = [
        LegendEntry(f"earned {number(totals[-1])}", "evaluation"),
        LegendEntry(f"expected {number(expected)}", "text", True),
    ]
    if sample.goals or sample.holes or sample.ends:
        ends = {"goal": sample.goals, "hole": sample.holes, "ended": sample.ends}
        ends["out of time"] = count - sum(ends.values())
        words = " · ".join(f"{name} {times:,}" for name, times in ends.items() if times)
        corner = max(totals.max(), expected) if expected > 0 else min(totals.min(), expected)
        chart.notes = [Annotation(0, corner, words, align=0, shift=6 + (4j if expected > 0 else -4j))]
    return chart
