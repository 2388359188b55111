"""From a world's saved settings and the caller's options to an algorithm and all of its options."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from gridlab.algorithms.catalogue import DEFAULT, OPTIONS, spec_named
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError, within
from gridlab.options import defaults, parse_options
from gridlab.worlds.base import BaseWorld

COUNTS = {"episodes", "steps"}


def resolve(
    world: BaseWorld, algorithm: str | AlgorithmSpec | None = None, /, **given: object
) -> tuple[AlgorithmSpec, dict[str, Any]]:
    """The algorithm and all of its options. The world's saved options are defaults for its algorithm."""
    if isinstance(algorithm, AlgorithmSpec):
        if algorithm.tape:  # it has run already
            return algorithm, dict(algorithm.tape.options)
        algorithm = algorithm.name
    saved = dict(world.run)
    with within("[run]"):
        saved_spec = spec_named(saved.pop("algorithm", algorithm if algorithm else DEFAULT))
    given = {name.rstrip("_"): value for name, value in given.items()}
    spec = implied(saved_spec, given.keys()) if algorithm is None else spec_named(algorithm)
    own = {option.name for option in spec.options}
    with within("[run]"):
        known = OPTIONS | {option.name: option for option in saved_spec.options}
        saved = parse_options(known.values(), saved, "option")
    ousted = ousted_by(given, spec)
    kept = {name: value for name, value in saved.items() if name in own - ousted and spec is saved_spec}

    given = {name: value for name, value in given.items() if name in own or name != "seed"}
    if foreign := [name for name in given if name in OPTIONS and name not in own]:
        takes = ", ".join(sorted(own)) or "none"
        raise InputError(f"{spec.name} has no option {foreign[0]!r}; it takes {takes}")
    is_table = isinstance(given.get("policy"), np.ndarray | list | tuple | dict)
    table = {"policy": given.pop("policy")} if is_table else {}
    return spec, defaults(spec.options) | kept | parse_options(spec.options, given, "option") | table


def ousted_by(given: Mapping[str, object], spec: AlgorithmSpec) -> set[str]:
    """The saved options that give way to these. One that is unset or off excludes nothing."""
    excluding = (option for option in spec.options if option.excludes and option.name in given)
    chosen = {option.name: option.parse(given[option.name]) for option in excluding}
    names = {name for name, value in chosen.items() if value is not None and value is not False}
    return clashing(names | (COUNTS & given.keys()), spec)


def clashing(names: Set[str], spec: AlgorithmSpec) -> set[str]:
    """The options that these exclude, and with a learner's count both, since either could end the run."""
    excluded = {option.excludes for option in spec.options if option.excludes and option.name in names}
    return excluded | (COUNTS if spec.learns and COUNTS & names else set())


def implied(saved: AlgorithmSpec, given: Set[str]) -> AlgorithmSpec:
    """The world's own algorithm, unless that is a learner and the options can only mean value iteration."""
    planner = spec_named("value-iteration")
    fits, fits_planner = (given <= {option.name for option in spec.options} for spec in (saved, planner))
    return planner if saved.learns and fits_planner and not fits else saved
