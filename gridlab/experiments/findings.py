"""What an experiment has found, as data and as a table. Importing this loads no numba."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from gridlab.drawable import Drawable
from gridlab.errors import unknown
from gridlab.experiments.averages import Estimate
from gridlab.experiments.design import EPISODE, Design
from gridlab.experiments.measures import COSTS, MEASURES
from gridlab.experiments.settings import Setting
from gridlab.formats.disk import PathName
from gridlab.mdp import States
from gridlab.numerals import counted, number, plain
from gridlab.printing import printable, spelled_out
from gridlab.runs.frame import Frame
from gridlab.runs.naming import names_by_difference

MOST_CURVES = 12
"""With more settings than this, a measure is plotted against one of the variables."""


class Finding(NamedTuple):
    """One setting's results, from the seeds that are done."""

    setting: Setting
    statuses: Counter[str]
    at: States
    """[point]: the episodes or sweeps so far."""
    estimates: Mapping[str, Estimate]

    @classmethod
    def awaited(cls, setting: Setting) -> "Finding":
        return cls(setting, Counter(), np.zeros(0, np.int64), {})

    @property
    def seeds(self) -> int:
        return self.statuses.total()

    @property
    def status(self) -> str:
        """How its runs ended, such as 'converged' or '3 of 30 diverged'."""
        if len(self.statuses) <= 1:
            return next(iter(self.statuses), "not run yet")
        unusual = (each for each in sorted(self.statuses.items()) if each[0] not in ("converged", "stopped"))
        parts = [f"{count:,} of {self.seeds:,} {status}" for status, count in unusual]
        return ", ".join(parts) or f"{self.statuses['converged']:,} of {self.seeds:,} converged"


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Drawable):
    drawn_by = "gridlab.render.export.experiment_figure:experiment_figure"

    design: Design
    found: tuple[Finding, ...] = ()
    breaks: list[float] | None = None
    """For a range of a rule: each value at which the best policy changes. Each stretch is then a setting."""
    policies: tuple[Frame, ...] = ()
    """The optimum in the middle of each stretch."""

    @cached_property
    def runs(self) -> list[dict[str, Any]]:
        """For each setting: `settings`, and by measure `curve`, `mean` and `last`, and each with `_se`."""
        return [
            {
                "settings": dict(each.setting.varied),
                "label": self.name_of(place),
                "run": each.setting.as_run(),
                "seeds": each.seeds,
                "status": self.status_of(place),
                "at": each.at,
                **{
                    part: {name: getattr(estimate, part) for name, estimate in each.estimates.items()}
                    for part in Estimate._fields
                },
            }
            for place, each in enumerate(self.found)
        ]

    @cached_property
    def against(self) -> str:
        """The x axis: EPISODE for curves, or else a variable or a measure."""
        design = self.design
        if design.against:
            return design.against
        if design.variables and (len(self.found) > MOST_CURVES or design.algorithms == ["optimum"]):
            varied = [each.setting.varied for each in self.found]
            return max(
                reversed(design.variables), key=lambda name: len({repr(each.get(name)) for each in varied})
            )
        return "backups" if self.only_plans and "backups" in design.measured[1:] else EPISODE

    @cached_property
    def is_by_setting(self) -> bool:
        """Whether each setting is one point, and not a curve."""
        return self.against in self.design.variables

    @cached_property
    def only_plans(self) -> bool:
        return not any(each.setting.spec.learns for each in self.found)

    def summary_of(self, measure: str) -> str:
        """What stands for a whole curve: its 'mean', or for a cost or a planner's result its 'last' value."""
        return "last" if measure in COSTS or self.only_plans else self.design.summary

    @cached_property
    def curve_settings(self) -> list[dict[str, Any]]:
        """For each setting, its variables apart from the one on the x axis."""
        described = (each.setting.described for each in self.found)
        return [{name: each[name] for name in each if name != self.against} for each in described]

    @cached_property
    def curve_names(self) -> list[str]:
        """For each setting, the usual name of the curve that shows it."""
        if not self.is_by_setting:
            return [each.setting.label for each in self.found]
        keys = [*map(repr, self.curve_settings)]
        distinct = dict(zip(keys, self.curve_settings, strict=True))
        names = dict(zip(distinct, names_by_difference([*distinct.values()]), strict=True))
        return [names[key] for key in keys]

    @cached_property
    def curves(self) -> dict[str, list[int]]:
        """The places of each curve's settings, by its usual name."""
        curves: dict[str, list[int]] = {}
        for place, name in enumerate(self.curve_names):
            curves.setdefault(name, []).append(place)
        return curves

    def name_of(self, place: int) -> str:
        """A setting's name, with what the user calls its curve."""
        setting, names = self.found[place].setting, self.design.names
        if not names or (curve := self.curve_names[place]) not in names:
            return names.get(setting.label, setting.label)
        rest = [part for part in setting.label.split(", ") if part not in curve.split(", ")]
        return ", ".join([names[curve], *rest])

    def status_of(self, place: int) -> str:
        """How a setting's runs ended, or 'unfinished' while some are missing and none has gone wrong."""
        found = self.found[place]
        is_short = found.seeds < self.design.seeds_for(found.setting)
        return "unfinished" if is_short and found.status in ("stopped", "converged") else found.status

    @cached_property
    def _columns(self) -> dict[str, tuple[str, str]]:
        """The table's numbers by their headings, each as a measure and a part of its estimate."""
        columns = {}
        for name in self.design.measured:
            label = MEASURES[name].label
            if name in COSTS or self.only_plans:
                columns[label] = name, "last"
            else:
                columns |= {f"{label}, {part}": (name, part) for part in ("mean", "last")}
        return columns

    @property
    def headings(self) -> list[str]:
        return ["Setting", "Status", "Seeds", *self._columns]

    def row(self, place: int) -> list[str]:
        """A setting's line of the table, as people read it."""
        found, status = self.found[place], self.status_of(place)
        if status == "stopped" and found.setting.spec.learns:  # at its count, which is no fault
            status = "finished"
        cells = (_cell(found.estimates.get(name), part) for name, part in self._columns.values())
        return [self.name_of(place), status, f"{found.seeds:,}", *cells]

    def save(self, path: PathName, measure: str | None = None) -> None:
        """Write a table (.csv), or a figure (.png, .svg, .pdf) of a measure: by default, the plotted one."""
        if measure not in (None, *self.design.measured):
            raise unknown("measure", measure, self.design.measured)
        if Path(path).suffix.lower() == ".csv":
            resolve_name("gridlab.experiments.tables:save_csv")(self, path)
            return
        with resolve_name("gridlab.render.headless:drawing_briefly")():
            resolve_name("gridlab.render.export.experiment_figure:save_experiment_figure")(
                self, Path(path), measure
            )

    def _caption(self) -> str:
        return repr(self)

    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers, with None for nan and text for ±∞."""
        runs = [
            run
            | {"at": run["at"].tolist()}
            | {
                part: {name: plain(np.array(value)) for name, value in run[part].items()}
                for part in Estimate._fields
            }
            for run in self.runs
        ]
        breaks = {} if self.breaks is None else {"breaks": self.breaks}
        return {"measures": list(self.design.measured), **breaks, "runs": runs}

    @printable
    def __repr__(self) -> str:
        rows = [[*map(spelled_out, row)] for row in (self.headings, *map(self.row, range(len(self.found))))]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "   ".join(
                text.ljust(width) if place < 2 else text.rjust(width)
                for place, (text, width) in enumerate(zip(row, widths, strict=True))
            )
            for row in rows
        ]
        if self.breaks is not None:
            where = f": at {', '.join(number(each, 6) for each in self.breaks)}" if self.breaks else ""
            lines[:0] = f"The best policy changes {counted(len(self.breaks), 'time')}{where}.", ""
        return "\n".join(lines)


def _cell(estimate: Estimate | None, part: str) -> str:
    if estimate is None or np.isnan(value := getattr(estimate, part)):
        return "–"
    error = getattr(estimate, f"{part}_se")
    return f"{_grouped(value, 4)} ± {_grouped(error, 2)}" if error > 0 else _grouped(value, 4)


def _grouped(value: float, digits: int) -> str:
    return f"{value:,.0f}".replace("-", "−") if 1000 <= abs(value) < 1e12 else number(value, digits)
