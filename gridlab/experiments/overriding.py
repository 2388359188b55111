"""How variables take the place of saved options, and given options that of saved variables."""

from collections.abc import Mapping, Set
from typing import Any

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT
from gridlab.experiments.variables import Grid, values_of
from gridlab.runs.settings import ousted_by


def algorithms_of(grid: Grid, run: Mapping[str, Any]) -> list[str]:
    return values_of("algorithm", grid.get("algorithm", run.get("algorithm", DEFAULT)))


def ousted_in(grid: Grid, run: Mapping[str, Any]) -> set[str]:
    """The saved options that give way to any of a grid's values. They do so in all of its settings."""
    return {
        name
        for spec in map(CATALOGUE.__getitem__, algorithms_of(grid, run))
        for option in spec.options
        if option.name in grid
        for value in values_of(option.name, grid[option.name])
        for name in ousted_by({option.name: value}, spec)
    }


def giving_way(
    run: Mapping[str, Any], saved: Set[str], grids: tuple[Grid, ...]
) -> tuple[dict[str, Any], tuple[Grid, ...]]:
    """The run and the grids, once the run's `saved` options have given way to the variables.

    An option that gives way in only some of the grids moves into the others, as a variable with one value.
    """
    ousted = [saved & ousted_in(grid, run) if saved else set() for grid in grids]
    moving = {name: [value] for name, value in run.items() if any(name in each for each in ousted)}
    return {name: value for name, value in run.items() if name not in moving}, tuple(
        {**grid, **{name: moving[name] for name in moving if name not in {*grid, *own}}}
        for grid, own in zip(grids, ousted, strict=True)
    )


def narrowed(grids: tuple[Grid, ...], given: Mapping[str, Any]) -> tuple[Grid, ...]:
    """Saved grids, in which each variable that is given a value has only that."""
    return tuple({name: [given[name]] if name in given else grid[name] for name in grid} for grid in grids)
