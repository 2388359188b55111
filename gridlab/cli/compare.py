"""gridlab compare."""

import json
import math
from argparse import Namespace

from gridlab.cli.arguments import world_from
from gridlab.cli.progress import progress_bar
from gridlab.numerals import number
from gridlab.runs.compare import Standing, race


def run(arguments: Namespace) -> int:
    with progress_bar("compare") as progress:
        standings = {name: Standing.of(frame) for name, frame in race(world_from(arguments), progress)}
    if arguments.json:
        lines = {
            name: line._asdict() | {"error": line.error if math.isfinite(line.error) else "inf"}
            for name, line in standings.items()
        }
        print(json.dumps(lines))
        return 0
    print(" " * 30, *(f"{heading:>13}" for heading in Standing._fields))
    for name, line in standings.items():
        print(f"{name:30}", *(f"{_cell(value):>13}" for value in line))
    return 0


def _cell(value: str | int | float | None) -> str:
    if isinstance(value, float):
        return number(value, 2)
    return f"{value:,}" if isinstance(value, int) else value or "–"
