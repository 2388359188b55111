"""What benchmarks share: a stopwatch and a table."""

import statistics
import time
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ours: float
    theirs: float | None = None
    """The same job done by whatever we are measured against."""
    target: float | None = None
    """The least `theirs / ours` that meets the target."""
    note: str = ""
    unit: str = "s"


def timed(job, repeats=1, clock=time.perf_counter):
    """The median of the seconds that `job()` takes, and its last result."""
    seconds = []
    for _ in range(repeats):
        began = clock()
        result = job()
        seconds.append(clock() - began)
    return statistics.median(seconds), result


def megabytes(field):
    """Linux's own figure."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def print_table(rows):
    """Print each row as soon as it is measured, as Markdown."""
    _print_line("what", "ours", "against", "ratio", "target", "note")
    _print_line(*["---"] * 6)
    for row in rows:
        ratio = None if row.theirs is None else row.theirs / row.ours
        _print_line(
            row.what,
            _amount(row.ours, row.unit),
            _amount(row.theirs, row.unit),
            "" if ratio is None else f"{ratio:,.{2 if ratio < 3 else 1}f}×",
            f"{row.target:.3g}× {'met' if ratio >= row.target else 'MISSED'}" if row.target else "",
            row.note,
        )


def _amount(number, unit):
    if number is None:
        return ""
    for factor, prefix in ((1e9, "n"), (1e6, "µ"), (1e3, "m")):
        if unit == "s" and number * factor < 999.5:
            return f"{number * factor:.3g} {prefix}s"
    return f"{number:.3g} {unit}" if number < 100 else f"{number:,.0f} {unit}"


def _print_line(what, ours, theirs, ratio, target, note):
    print(f"| {what:44} | {ours:>9} | {theirs:>9} | {ratio:>8} | {target:>11} | {note} |", flush=True)
