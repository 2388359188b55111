"""The settings that an experiment's design stands for. Importing this loads no numba."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

from gridlab.algorithms.catalogue import DEFAULT, OPTIONS, spec_named
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError
from gridlab.experiments.overriding import taken_by
from gridlab.experiments.variables import MOST_SETTINGS, Grid, values_of
from gridlab.formats.loading import load
from gridlab.options import defaults
from gridlab.runs.naming import RULES, names_by_difference
from gridlab.runs.settings import clashing, resolve
from gridlab.worlds.base import BaseWorld

if TYPE_CHECKING:
    from gridlab.experiments.design import Design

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


def settings_of(design: "Design") -> list[Setting]:
    """Every combination, checked and named. Those that come to the same run are kept once."""
    combinations, worlds = [*_combinations(design.sets)], dict[object, BaseWorld]()
    titles, distinct = _titles([each.get("world") for each in combinations]), {}
    for varied in combinations:
        world = _world(design, varied, worlds)
        titled = {"world": titles[varied["world"]]} if varied.get("world") in titles else {}
        setting = _setting(design, varied | titled, world)
        distinct[id(world), setting.spec.name, repr(setting.options)] = setting
    labels = names_by_difference([setting.described for setting in distinct.values()])
    named = zip(distinct.values(), labels, strict=True)
    return [replace(each, label=label or each.spec.label) for each, label in named]


def _combinations(grids: Sequence[Grid]) -> Iterator[dict[str, Any]]:
    tables = [{name: values_of(name, given) for name, given in grid.items()} for grid in grids]
    if (count := sum(math.prod(map(len, table.values())) for table in tables)) > MOST_SETTINGS:
        raise InputError(f"an experiment can have at most {MOST_SETTINGS:,} settings, not {count:,}")
    for table in tables:
        yield from (dict(zip(table, values, strict=True)) for values in product(*table.values()))


def _titles(sources: Sequence[object]) -> dict[BaseWorld, str]:
    """A name of its own for each world that was given as an object."""
    worlds = [each for each in dict.fromkeys(sources) if isinstance(each, BaseWorld)]
    uses = Counter(world.title for world in worlds)
    return {
        world: world.title if uses[world.title] == 1 and world.title else f"{world.title or 'World'} {number}"
        for number, world in enumerate(worlds, 1)
    }


def _world(design: "Design", varied: Mapping[str, Any], made: dict[object, BaseWorld]) -> BaseWorld:
    """`made` keeps each one, so that the settings of one world share its MDP."""
    source, rules = varied.get("world"), {name: varied[name] for name in varied if name in RULES}
    if (source, None) not in made:
        world = load(source) if isinstance(source, str) else source or design.world
        made[source, None] = replace(world.with_rules(**design.rules), run={}, steps=())
    if (key := (source, repr(rules))) not in made:
        made[key] = made[source, None].with_rules(**rules)
        made[key].share_mdp(design.world)
    return made[key]


def _setting(design: "Design", varied: Mapping[str, Any], world: BaseWorld) -> Setting:
    wanted = {**design.run, **varied}
    spec = spec_named(wanted.get("algorithm", DEFAULT))
    taken = taken_by(spec, {name: [value] for name, value in varied.items()}, design.run)
    _, options = resolve(world, spec.name, **{name: wanted[name] for name in wanted if name in taken})
    if callable(spec.home):
        spec.home(options)  # it refuses options that exclude each other
    if spec.learns and options["episodes"] is None and options["steps"] is None:
        options["episodes"] = USUAL_EPISODES
    if spec.learns and 0 in (options["episodes"], options["steps"]):
        raise InputError("an experiment needs at least one episode, and one step")

    known = {"algorithm": spec.name, "world": varied.get("world", world.title or "this world")}
    known |= {option.name: getattr(world.rules, option.name) for option in world.rule_options}
    known |= {**world.parameters, **options}
    names = "algorithm", *design.variables, *sorted(clashing({*design.variables}, spec))
    shown = {name: value for name, value in varied.items() if name in taken or name not in OPTIONS}
    return Setting(shown, world, spec, options, {name: known[name] for name in names if name in known})
