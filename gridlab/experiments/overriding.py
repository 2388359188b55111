"""How variables take the place of saved options, and given options that of saved variables."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT, OPTIONS
from gridlab.experiments.variables import Grid, values_of
from gridlab.runs.settings import ousted_by


def algorithms_of(grid: Grid, run: Mapping[str, Any]) -> list[str]:
    return values_of("algorithm", grid.get("algorithm", run.get("algorithm", DEFAULT)))


def ousted_by_all(given: Mapping[str, Any], algorithms: Iterable[str]) -> set[str]:
    """The saved options that give way to these, for any of the algorithms."""
    return {name for each in algorithms for name in ousted_by(given, CATALOGUE[each])}


def ousted_in(grid: Grid, run: Mapping[str, Any]) -> set[str]:
    """The saved options that give way to any of a grid's values. They do so in all of its settings."""
    algorithms = algorithms_of(grid, run)
    choices = ({name: value} for name in grid if name in OPTIONS for value in values_of(name, grid[name]))
    return {name for given in choices for name in ousted_by_all(given, algorithms)}


def giving_way(
    run: Mapping[str, Any], saved: Set[str], grids: tuple[Grid, ...]
) -> tuple[dict[str, Any], tuple[Grid, ...]]:
    """The run and the grids, once the run's `saved` options have given way to the variables.

    An option that gives way in only some of the grids moves into the others, as a variable with one value.
    """
    ousted = [saved & ousted_in(grid, run) if saved else set() for grid in grids]
    moving = {name: [value] for name, value in run.items() if any(name in each for each in ousted)}
    kept = {name: value for name, value in run.items() if name not in moving}
    widened = []
    for grid, own in zip(grids, ousted, strict=True):
        widened.append({**grid, **{name: moving[name] for name in moving if name not in {*grid, *own}}})
    return kept, tuple(widened)


def narrowed(grid: Grid, run: Mapping[str, Any], given: Mapping[str, Any]) -> Grid:
    """A saved grid under given options. Each takes the place of a variable's values.

    A variable with one value is as good as a saved option, and gives way like one.
    """
    ousted = ousted_by_all(given, algorithms_of(grid, run))
    kept = {name: grid[name] for name in grid if name not in ousted or len(values_of(name, grid[name])) > 1}
    return kept | {name: [given[name]] for name in grid if name in given}
