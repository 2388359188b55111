"""A world's saved experiment, while the world is open. Importing this loads no numba."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gridlab.errors import InputError
from gridlab.experiments.design import Design
from gridlab.experiments.overriding import fixed_in
from gridlab.experiments.variables import values_of
from gridlab.formats.toml_text import table_in
from gridlab.worlds.base import BaseWorld


def standing_alone(world: BaseWorld) -> Mapping[str, Any]:
    """A world's experiment, with what it takes from the world's `run` written into it."""
    with suppress(InputError):
        if world.experiment and "algorithm" not in table_in(world.experiment, "run"):
            return {**world.experiment, "run": Design.from_table(world.experiment, world).to_table()["run"]}
    return world.experiment


def same_experiment(one: BaseWorld, other: BaseWorld) -> bool:
    """Whether two worlds' experiments ask for the same, however each is written."""
    if one.experiment == other.experiment:
        return True
    if not (one.experiment and other.experiment):
        return False
    with suppress(InputError):
        first, second = (Design.from_table(world.experiment, world) for world in (one, other))
        return _looks(first) == _looks(second) and _runs(first) == _runs(second)
    return False


def same_runs(one: Design, other: Design) -> bool:
    """Whether two designs make the same runs and measure the same, whatever their figures show."""
    return one.world.runs_like(other.world) and one.measured == other.measured and _runs(one) == _runs(other)


def _looks(design: Design) -> dict[str, Any]:
    return {key: value for key, value in design.to_table().items() if key not in ("run", "vary")}


def _runs(design: Design) -> object:
    """Its seeds, and each grid's fixed and varied values, in one form however they are typed."""
    run, grids = design.to_table()["run"], []
    for grid in design.sets:
        taken = fixed_in(grid, design.run)
        fixed = {name: values_of(name, [value]) for name, value in run.items() if name in taken}
        grids.append((fixed, [(name, values_of(name, given)) for name, given in grid.items()]))
    return design.seeds, design.span, grids
