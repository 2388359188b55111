"""Which options reach which settings of an experiment.

A fixed option holds wherever it has an effect, unless it is varied, or one that it clashes with is.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT, OPTIONS
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError
from gridlab.experiments.variables import Grid, values_of
from gridlab.options import Option
from gridlab.runs.settings import COUNTS, clashing, ousted_by


def specs_of(grid: Grid, run: Mapping[str, Any]) -> list[AlgorithmSpec]:
    names = values_of("algorithm", grid.get("algorithm", run.get("algorithm", DEFAULT)))
    return [CATALOGUE[name] for name in dict.fromkeys(names)]


def overridden(
    run: Mapping[str, Any], given: Mapping[str, Any], specs: Iterable[AlgorithmSpec]
) -> dict[str, Any]:
    """Saved options under given ones, to which they give way as in a single run."""
    ousted = {name for spec in specs for name in ousted_by(given, spec)}
    return {name: value for name, value in run.items() if name not in ousted} | dict(given)


def taken_by(spec: AlgorithmSpec, grid: Grid, run: Mapping[str, Any]) -> set[str]:
    """The options, fixed or varied, that some setting of this algorithm in a grid takes."""
    ousted = clashing(grid.keys(), spec) - grid.keys()
    return {each.name for each in spec.options if _has_effect(each, grid, run)} - ousted


def _taken_in(grid: Grid, run: Mapping[str, Any]) -> set[str]:
    """The same, for any of the grid's algorithms."""
    return {name for spec in specs_of(grid, run) for name in taken_by(spec, grid, run)}


def fixed_in(grid: Grid, run: Mapping[str, Any]) -> set[str]:
    """Of the algorithm and the options, those whose fixed value reaches some setting of a grid."""
    return {"algorithm", *_taken_in(grid, run)} - grid.keys()


def _has_effect(option: Option, grid: Grid, run: Mapping[str, Any]) -> bool:
    if option.needs is None:
        return True
    other, needed = option.needs
    return (other in grid or other in run) and needed in values_of(other, grid.get(other, [run.get(other)]))


def check_taken(names: Iterable[str], grids: Sequence[Grid], run: Mapping[str, Any]) -> None:
    """Refuse an option that would have no effect in any of the grids."""
    taken = {name for grid in grids for name in _taken_in(grid, run)}
    for name in names:
        if name in OPTIONS and name not in taken:
            raise InputError(_why_untaken(name, [spec for grid in grids for spec in specs_of(grid, run)]))


def _why_untaken(name: str, specs: list[AlgorithmSpec]) -> str:
    for spec, option in ((one, each) for one in specs for each in one.options if each.name == name):
        if option.needs:
            return f"{spec.name} takes {name} only if {option.needs[0]} is {option.needs[1]}"
        if spec.learns and name in COUNTS:
            return f"a varied count replaces {name}; to stop at either, vary {name} too, with one value"
        return f"{name} can't be given while {option.excludes} is varied; leave out one of the two"
    several = any(spec is not specs[0] for spec in specs)
    subject = "none of these algorithms has the" if several else f"{specs[0].name} has no"
    takers = [spec.name for spec in CATALOGUE.values() if any(each.name == name for each in spec.options)]
    return f"{subject} option {name!r}; choose an algorithm such as {' or '.join(takers[:2])}"
