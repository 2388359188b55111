"""The settings that an experiment's design stands for. Importing this loads no numba."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import count, product
from pathlib import Path
from typing import Any

from gridlab.algorithms.catalogue import DEFAULT, OPTIONS, spec_named
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError, within
from gridlab.experiments.overriding import taken_by
from gridlab.experiments.variables import MOST_SETTINGS, Grid, values_of, variables_in
from gridlab.formats.loading import load
from gridlab.options import defaults
from gridlab.runs.naming import RULES, names_by_difference
from gridlab.runs.settings import clashing, resolve
from gridlab.worlds.base import BaseWorld

USUAL_EPISODES = 500


@dataclass(frozen=True, eq=False)
class Setting:
    """One combination of the variables, which is run once for each seed."""

    varied: Mapping[str, Any]
    world: BaseWorld
    spec: AlgorithmSpec
    options: Mapping[str, Any]
    described: Mapping[str, Any]
    """Its value of each variable of any grid, and of the options that give way to those."""
    label: str = ""

    @property
    def starts_at_random(self) -> bool:
        policy = self.options.get("policy")
        return isinstance(policy, str) and policy.strip().lower() == "random"

    @property
    def is_random(self) -> bool:
        """Whether its seed makes any difference."""
        return (
            self.spec.learns or self.starts_at_random or self.options.get("order") in ("random", "trajectory")
        )

    def options_for(self, index: int) -> dict[str, Any]:
        """The options of its run with this index."""
        return {**self.options, "seed": self.seed(index)} if "seed" in self.options else {**self.options}

    def seed(self, index: int) -> int:
        return int(self.options.get("seed", 0) + index) % 2**32

    def as_run(self, index: int = 0) -> dict[str, Any]:
        """The algorithm and the unusual options of one of its runs, as a world's `run` holds them."""
        usual, options = defaults(self.spec.options), self.options_for(index)
        unusual = {name: value for name, value in options.items() if repr(value) != repr(usual[name])}
        return {"algorithm": self.spec.name, **unusual}


def settings_of(
    base: BaseWorld, rules: Mapping[str, Any], run: Mapping[str, Any], grids: Sequence[Grid]
) -> list[Setting]:
    """Every combination, checked and named. Those that come to the same run are kept once."""
    combinations, worlds = [*_combinations(grids)], dict[object, BaseWorld]()
    variables = variables_in(grids)
    names, distinct = _world_names([each.get("world") for each in combinations]), {}
    for varied in combinations:
        name = names.get(varied.get("world"), base.title or "this world")
        setting = _setting(run, variables, varied, _world(base, rules, varied, name, worlds), name)
        distinct[id(setting.world), setting.spec.name, repr(setting.options)] = setting
    labels = names_by_difference([setting.described for setting in distinct.values()])
    named = zip(distinct.values(), labels, strict=True)
    return [replace(each, label=label or each.spec.label) for each, label in named]


def _combinations(grids: Sequence[Grid]) -> Iterator[dict[str, Any]]:
    tables = [{name: values_of(name, given) for name, given in grid.items()} for grid in grids]
    if (total := sum(math.prod(map(len, table.values())) for table in tables)) > MOST_SETTINGS:
        raise InputError(f"an experiment can have at most {MOST_SETTINGS:,} settings, not {total:,}")
    for table in tables:
        yield from (dict(zip(table, values, strict=True)) for values in product(*table.values()))


def _world_names(sources: Sequence[object]) -> dict[object, str]:
    """A name of its own for each varied world. A file's is the same wherever its folder is moved."""
    worlds = [each for each in dict.fromkeys(sources) if isinstance(each, BaseWorld)]
    uses = Counter(world.title for world in worlds)
    titles: dict[object, str] = {
        world: world.title if uses[world.title] == 1 and world.title else f"{world.title or 'World'} {number}"
        for number, world in enumerate(worlds, 1)
    }
    paths = {each: Path(each).parts for each in sources if isinstance(each, str)}
    distinct = {*paths.values()}
    depth = next(depth for depth in count(1) if len({parts[-depth:] for parts in distinct}) == len(distinct))
    return titles | {each: Path(*parts[-depth:]).as_posix() for each, parts in paths.items()}


def _world(
    base: BaseWorld,
    fixed: Mapping[str, Any],
    varied: Mapping[str, Any],
    name: str,
    made: dict[object, BaseWorld],
) -> BaseWorld:
    """`made` keeps each one, so that the settings of one world share its MDP."""
    if (source := varied.get("world")) not in made:
        world = load(source) if isinstance(source, str) else source or base
        made[source] = replace(world, run={}, steps=())
    rules = {**fixed, **{rule: varied[rule] for rule in varied if rule in RULES}}
    with within(name) if source else nullcontext():
        world = made[source].with_rules(**rules)
    if (key := (source, repr(world.rules), repr(world.parameters))) not in made:
        made[key] = world
        world.share_mdp(base)
    return made[key]


def _setting(
    run: Mapping[str, Any],
    variables: Sequence[str],
    varied: Mapping[str, Any],
    world: BaseWorld,
    world_name: str,
) -> Setting:
    wanted = {**run, **varied}
    spec = spec_named(wanted.get("algorithm", DEFAULT))
    taken = taken_by(spec, {name: [value] for name, value in varied.items()}, run)
    _, options = resolve(world, spec.name, **{name: wanted[name] for name in wanted if name in taken})
    if callable(spec.home):
        spec.home(options)  # it refuses options that exclude each other
    if spec.learns and options["episodes"] is None and options["steps"] is None:
        options["episodes"] = USUAL_EPISODES
    if spec.learns and 0 in (options["episodes"], options["steps"]):
        raise InputError("an experiment needs at least one episode, and one step")

    known = {"algorithm": spec.name, "world": world_name}
    known |= {option.name: getattr(world.rules, option.name) for option in world.rule_options}
    known |= {**world.parameters, **options}
    names = "algorithm", *variables, *sorted(clashing({*variables}, spec))
    shown = {name: value for name, value in varied.items() if name in taken or name not in OPTIONS}
    if isinstance(shown.get("world"), BaseWorld):
        shown["world"] = world_name
    return Setting(shown, world, spec, options, {name: known[name] for name in names if name in known})
