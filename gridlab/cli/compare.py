"""gridlab compare: the experiment of the planning methods, as one table."""

import json
import math
from argparse import Namespace
from dataclasses import replace
from typing import Any

from gridlab.cli.experiment import carry_out
from gridlab.cli.given import world_from
from gridlab.experiments.design import Design
from gridlab.experiments.findings import Finding
from gridlab.experiments.running import Experiment
from gridlab.numerals import number

_COUNTS = ("improvements", "sweeps", "backups")


def run(arguments: Namespace) -> int:
    design = replace(Design.of_planning_methods(world_from(arguments)), points=1)
    findings = carry_out(Experiment(design), "compare")
    lines = {findings.name_of(place): _line(each) for place, each in enumerate(findings.found)}
    if arguments.json:
        for line in lines.values():
            line["error"] = line["error"] if math.isfinite(line["error"]) else "inf"
        print(json.dumps(lines))
        return 0
    print(" " * 30, *(f"{heading:>13}" for heading in next(iter(lines.values()))))
    for name, line in lines.items():
        print(f"{name:30}", *(f"{_cell(value):>13}" for value in line.values()))
    return 0


def _line(found: Finding) -> dict[str, Any]:
    last = {name: estimate.last for name, estimate in found.estimates.items()}
    counts = {name: None if math.isnan(last[name]) else int(last[name]) for name in _COUNTS}
    return {"status": found.status, **counts, "seconds": last["seconds"], "error": last["error"]}


def _cell(value: str | int | float | None) -> str:
    if isinstance(value, float):
        return number(value, 2)
    return f"{value:,}" if isinstance(value, int) else value or "–"
