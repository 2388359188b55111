"""`gridlab.experiment`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gridlab.algorithms.catalogue import DEFAULT, OPTIONS, spec_named
from gridlab.errors import InputError, within
from gridlab.experiments.design import KEYED_OPTIONS, LONG_SECONDS, Design, grids_of, measures_named
from gridlab.experiments.findings import Findings
from gridlab.experiments.overriding import check_taken, overridden
from gridlab.experiments.running import Experiment
from gridlab.experiments.variables import Grid, values_of, variable_named, variables_in
from gridlab.numerals import duration
from gridlab.options import Option, parse_options
from gridlab.runs.arguments import WorldSource, as_world
from gridlab.runs.naming import RULES
from gridlab.runs.settings import implied
from gridlab.worlds.base import BaseWorld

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
    shape = _shape({each.name: settings.pop(each.name, None) for each in KEYED_OPTIONS} | {"seeds": seeds})
    if measures is not None:
        shape |= {"measures": measures_named(measures), "plot": None}
    given = {variable_named(name): value for name, value in settings.items() if name != "algorithm" or value}
    for name in given:
        if grids and all(name in grid for grid in grids):
            raise InputError(f"{name} is both varied and given one value; leave out one of the two")
    rules = {name: given[name] for name in given if name in RULES}
    world = as_world(source).with_rules(**rules)
    if world.experiment and not grids:
        with within("[experiment]"):
            design = Design.from_table(world.experiment, world)
        left = tuple({name: grid[name] for name in grid if name not in given} for grid in design.grids)
        design = replace(design, grids=left, against=None if design.against in given else design.against)
    else:
        design = Design(world, _first_run(world, given, grids), grids)
    options = {name: value for name, value in given.items() if name not in rules}
    run = overridden(design.run, options, replace(design, run={**design.run, **options}).specs)
    check_taken((name for name in options if name != "seed"), design.sets, run)
    return replace(design, run=run, rules=rules, **shape)


def _shape(keyed: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a design that its keyed options set."""
    shape = parse_options(KEYED_OPTIONS, {name: keyed[name] for name in keyed if keyed[name] is not None}, "")
    return shape | ({"against": shape["against"].replace("-", "_")} if shape.get("against") else {})


def _first_run(world: BaseWorld, given: Mapping[str, Any], grids: tuple[Grid, ...]) -> Mapping[str, Any]:
    """The world's algorithm and options, unless another algorithm is given or implied, as in a single run."""
    with within("[run]"):
        saved = spec_named(world.run.get("algorithm", DEFAULT))
    named = {*given, *variables_in(grids)}
    if "algorithm" in named:
        spec = spec_named(given.get("algorithm", saved.name))
    else:
        spec = implied(saved, named & OPTIONS.keys())
    return world.run if spec is saved else {"algorithm": spec.name}
