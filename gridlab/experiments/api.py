"""`gridlab.experiment`."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT, OPTIONS, spec_named
from gridlab.errors import InputError, within
from gridlab.experiments.design import (
    KEYED_OPTIONS,
    LONG_SECONDS,
    Design,
    grids_of,
    lacking,
    measures_named,
)
from gridlab.experiments.findings import Findings
from gridlab.experiments.overriding import narrowed
from gridlab.experiments.running import Experiment
from gridlab.experiments.variables import Grid, values_of, variable_named
from gridlab.numerals import duration
from gridlab.options import Option, parse_options
from gridlab.runs.arguments import WorldSource, as_world
from gridlab.runs.naming import RULES

_THREADS = Option("threads", "", "integer", None, "", 1, 1024)


def experiment(
    world: WorldSource | None = None,
    vary: Grid | Sequence[Grid] | None = None,
    seeds: int | None = None,
    measures: str | Sequence[str] | None = None,
    *,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Findings:
    """Run each combination of the settings in `vary` with many seeds, and average the `measures`.

    `vary` gives values to `algorithm`, `world`, options and rules, and the last varies fastest. A list of
    such tables runs one after another. Without `vary`, it is the experiment that the world has saved.
    Other keywords are the fixed algorithm, options and rules, and `against`, `summary` and `smooth`.
    `progress` hears the share done, and may raise to cancel. The results don't depend on `threads`.
    """
    running = Experiment(design_of(world, vary, seeds, measures, **settings), _THREADS.parse(threads))
    progress = progress or (lambda share: None)
    if (seconds := running.forecast(progress)) > LONG_SECONDS:
        warnings.warn(f"this experiment may take {duration(seconds)}", stacklevel=2)
    return running.run(progress)


def design_of(
    source: WorldSource | None,
    vary: Grid | Sequence[Grid] | None,
    seeds: object,
    measures: object,
    /,
    **settings: Any,
) -> Design:
    """The design for these arguments. What is None is as the world has saved it, or else as usual."""
    grids = grids_of({} if vary is None else vary)
    if source is None:
        if not (grids and "world" in grids[0]):
            raise InputError("name a world, or vary it")
        source = values_of("world", grids[0]["world"])[0]
    given = {each.name: settings.pop(each.name, None) for each in KEYED_OPTIONS} | {"seeds": seeds}
    chosen = parse_options(
        KEYED_OPTIONS, {name: given[name] for name in given if given[name] is not None}, ""
    )
    if chosen.get("against"):
        chosen["against"] = chosen["against"].replace("-", "_")
    if measures is not None:
        chosen["measures"] = measures_named(measures)
    settings = {variable_named(name): value for name, value in settings.items()}
    fixed = {name: value for name, value in settings.items() if name != "algorithm" or value}
    for name in fixed:
        if grids and all(name in grid for grid in grids):
            raise InputError(f"{name} is both varied and given one value; leave out one of the two")
    rules = {name: settings.pop(name) for name in RULES if name in settings}
    world = as_world(source).with_rules(**rules)
    with within("[experiment]"):
        design = Design.from_table({} if grids else world.experiment, world)

    run, algorithm = design.run, settings.pop("algorithm", None)
    if algorithm and spec_named(algorithm) is not spec_named(run.get("algorithm", DEFAULT)):
        run = {**(run if "algorithm" in design.variables else {}), "algorithm": algorithm}
    saved = tuple(narrowed(grid, run, fixed) for grid in design.grids)
    design = replace(design, run=run, rules=rules, grids=saved, **chosen).overridden(settings, grids)
    specs = [CATALOGUE[name] for name in design.algorithms]
    taken = {"seed", *(option.name for spec in specs for option in spec.options)}
    for name in settings:
        if name in OPTIONS and name not in taken:
            raise lacking(specs, name)
    return design
