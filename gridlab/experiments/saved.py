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
    with suppress(InputError):
        return bool(one.experiment and other.experiment) and _meaning(one) == _meaning(other)
    return False


def _meaning(world: BaseWorld) -> dict[str, Any]:
    design = Design.from_table(world.experiment, world)
    table, grids = design.to_table(), []
    for grid in design.sets:
        taken = fixed_in(grid, design.run)
        fixed = {name: values_of(name, [value]) for name, value in table["run"].items() if name in taken}
        grids.append((fixed, [(name, values_of(name, given)) for name, given in grid.items()]))
    return table | {"run": design.span, "vary": grids}
