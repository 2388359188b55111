"""gridlab experiment."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from gridlab.cli.given import OR, check_output, flag_of, options_from, rules_from, tiles_from, typed
from gridlab.cli.progress import progress_bar
from gridlab.errors import InputError
from gridlab.experiments.api import design_of
from gridlab.experiments.design import LONG_SECONDS, Design
from gridlab.experiments.findings import Findings
from gridlab.experiments.running import Experiment
from gridlab.experiments.tables import save_csv
from gridlab.experiments.variables import variable_named
from gridlab.formats.loading import load
from gridlab.numerals import duration
from gridlab.options import Option, parse_options
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.export_options import EXPERIMENT_OPTIONS, FIGURE_SUFFIXES, refuse_own_input
from gridlab.render.headless import start_drawing
from gridlab.render.plots.chart import AxisChoice

_SUFFIXES = (*FIGURE_SUFFIXES, ".csv")


def run(arguments: Namespace) -> int:
    world = load(arguments.world, tiles_from(arguments)) if arguments.world else None
    settings = options_from(arguments) | rules_from(arguments)
    settings |= {name: getattr(arguments, name) for name in ("algorithm", "against", "summary", "smooth")}
    design = design_of(world, _grids(arguments.vary or []), arguments.seeds, arguments.measure, **settings)
    chosen = parse_options(EXPERIMENT_OPTIONS, typed(arguments, EXPERIMENT_OPTIONS), "option")
    paths = [*map(Path, arguments.output or [])]
    zoom = AxisChoice(), AxisChoice(_limits(chosen["y_range"]) if "y_range" in chosen else None)
    experiment = Experiment(design)
    _check(paths, chosen, design, arguments.world)
    findings = carry_out(experiment, "experiment")
    print(json.dumps(findings.to_json(), allow_nan=False) if arguments.json else findings)
    for path in paths:
        if path.suffix.lower() == ".csv":
            save_csv(findings, path, {"summary": True, "curves": False}.get(chosen.get("rows", "")))
        else:
            from gridlab.render.export.experiment_figure import save_experiment_figure  # loads Qt

            colours = DARK if chosen.get("theme") == "dark" else LIGHT
            save_experiment_figure(findings, path, None, colours, chosen.get("title"), zoom)
    return 0


def carry_out(experiment: Experiment, label: str) -> Findings:
    """Run an experiment under a progress bar, after saying so if it looks long."""
    if (seconds := experiment.forecast()) > LONG_SECONDS:
        print(f"gridlab: this may take {duration(seconds)}; Ctrl+C stops it", file=sys.stderr, flush=True)
    with progress_bar(label) as progress:
        return experiment.run(progress)


def _grids(words: list[str]) -> list[dict[str, str]]:
    """From each --vary's NAME=VALUES, and each --or between them."""
    grids: list[dict[str, str]] = [{}]
    for word in words:
        name, equals, values = word.partition("=")
        if word is OR:
            grids.append({})
        elif not equals:
            raise InputError(f"--vary takes a name and its values, as in alpha=0.1,0.5, not {word!r:.60}")
        elif (name := variable_named(name)) in grids[-1]:
            raise InputError(f"{name} is varied twice; list all of its values once, or put --or between")
        else:
            grids[-1][name] = values
    return grids


def _limits(text: str) -> tuple[float, float]:
    end = Option("an end of --y-range", "", "number", 0, "", -1e100, 1e100)
    ends = sorted({end.parse(each) for each in text.split("..")})
    if len(ends) != 2:
        raise InputError(f"--y-range takes two different numbers, as in -100..0, not {text!r:.60}")
    return ends[0], ends[1]


def _check(paths: list[Path], chosen: dict[str, Any], design: Design, world: str | None) -> None:
    """Refuse before any long work what could not be written, or would be ignored."""
    for path in paths:
        check_output(path, _SUFFIXES)
        settings = [] if design.span else design.settings
        for source in {world, *(each.varied.get("world") for each in settings)}:
            refuse_own_input(path, Path(source) if source else None, [each.options for each in settings])
    kinds = {"a CSV" if path.suffix.lower() == ".csv" else "a figure" for path in paths}
    for name in chosen:
        if (kind := "a CSV" if name == "rows" else "a figure") not in kinds:
            raise InputError(f"{flag_of(name)} is for {kind}, and -o names none")
    if "a figure" in kinds:
        start_drawing()
