"""An experiment's findings as a CSV."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gridlab.experiments.findings import Findings
from gridlab.formats.disk import PathName
from gridlab.formats.spreadsheet import as_text, write_csv

_SUMMARIES = ("mean", "mean_se", "last", "last_se")


def save_csv(findings: Findings, path: PathName, by_setting: bool | None = None) -> None:
    """Write a row for each setting, or one for each point of its curves. By default, as the figure has it."""
    by_setting = findings.is_by_setting if by_setting is None else by_setting
    write_csv(path, (map(_field, row) for row in _rows(findings, by_setting)))


def _rows(findings: Findings, by_setting: bool) -> Iterator[list[object]]:
    design, span = findings.design, findings.design.span
    variables = [f"{name}_setting" if name in design.measured else name for name in design.variables]
    ends = list(pairwise([span.low, *(findings.breaks or []), span.high])) if span else []
    opening = ["setting", *variables, *(("from", "to") if span else ()), "status", "seeds"]
    if by_setting:
        yield [*opening, *(f"{name}_{part}" for name in design.measured for part in _SUMMARIES)]
    else:
        axis = "sweep" if findings.only_plans else "episode"
        yield [*opening, axis, *(f"{name}{end}" for name in design.measured for end in ("", "_se"))]
    for place, each in enumerate(findings.found):
        if not each.seeds:
            continue
        described, estimates = each.setting.described, each.estimates.values()
        values = (described.get(name) for name in design.variables)
        row = [findings.name_of(place), *values, *(ends[place] if ends else ())]
        row += [findings.status_of(place), each.seeds]
        if by_setting:
            yield [*row, *(getattr(estimate, part) for estimate in estimates for part in _SUMMARIES)]
        else:
            curves = (curve for estimate in estimates for curve in (estimate.curve, estimate.curve_se))
            yield from ([*row, *point] for point in np.column_stack([each.at, *curves]).tolist())


def _field(value: object) -> object:
    """A value as its cell: nan is empty, and a whole number has no point."""
    if isinstance(value, tuple):
        value = " ".join(value)
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else int(value) if value.is_integer() and abs(value) < 1e15 else value
    return value
