"""An experiment as it is asked for, and as a file holds it. Importing this loads no numba."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT, OPTIONS
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError, unknown, within
from gridlab.experiments.measures import COSTS, MEASURES
from gridlab.experiments.overriding import check_taken, overridden, specs_of
from gridlab.experiments.settings import Setting, settings_of
from gridlab.experiments.variables import Grid, Span, as_value, span_of, variable_named, variables_in
from gridlab.formats.toml_text import Table, table_in
from gridlab.options import Option, parse_options
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

MOST_POINTS = 10_000
LONG_SECONDS = 600
"""An experiment that looks longer than this says so before it starts."""
EPISODE = "episode"
"""The x axis of curves, which for a planner counts sweeps."""
SEEDS = Option("seeds", "Seeds", "integer", 30, "The runs of each setting, from its seed on.", 1, 1e9)
AGAINST = Option(
    "against",
    "Against",
    "text",
    None,
    "The x axis: episode, a varied setting, or a measure such as backups. Without it, what suits.",
)
SUMMARY = Option(
    "summary",
    "Summary",
    "choice",
    "mean",
    "Against a setting: the mean of each curve, or its last value.",
    choices=("mean", "last"),
)
SMOOTH = Option("smooth", "Smooth", "integer", 1, "Plot each episode as the mean of this many around it.", 1)
KEYED_OPTIONS = (SEEDS, AGAINST, SUMMARY, SMOOTH)
"""Each is a field of a design, a key of its table, a flag and a keyword."""
_PLANNING_METHODS: tuple[Grid, ...] = (
    {"algorithm": "policy-iteration", "evaluation_sweeps": "none, 5"},
    {"algorithm": "policy-iteration", "exact": "true"},
    {"algorithm": "value-iteration", "order": "synchronous, in-place, prioritized"},
)
_PLANNING_NAMES = {
    "Policy iteration, sweeps per evaluation = 5": "Policy iteration, 5 sweeps",
    "Value iteration, in place updates": "Value iteration, in place",
    "Value iteration, prioritized updates": "Value iteration, prioritized",
}
_KEYS = ("vary", "run", "seeds", "measure", "plot", "against", "summary", "smooth", "names", "hidden")


@dataclass(frozen=True, eq=False)
class Design:
    world: BaseWorld
    run: Mapping[str, Any]
    """The fixed algorithm and options. overriding.py says which settings they reach."""
    grids: tuple[Grid, ...] = ()
    seeds: int = SEEDS.default
    measures: tuple[str, ...] = ()
    """Empty for what suits the algorithms."""
    plot: str | None = None
    """The measure that a figure shows, if not the first."""
    against: str | None = None
    summary: str = SUMMARY.default
    smooth: int = SMOOTH.default
    names: Mapping[str, str] = field(default_factory=dict)
    """What the user calls some curves, by their usual names."""
    hidden: frozenset[str] = frozenset()
    rules: Mapping[str, Any] = field(default_factory=dict)
    """Rules for all the worlds that are varied."""
    points: int = MOST_POINTS
    """The most that a curve has."""

    @classmethod
    def from_table(cls, table: Mapping[str, Any], world: BaseWorld) -> Self:
        """From a file's `[experiment]`. Its `run` changes the world's, or with `algorithm` replaces it."""
        for key in table:
            if key not in _KEYS:
                raise unknown("key", key, _KEYS)
        run, hidden = table_in(table, "run"), table.get("hidden", [])
        for key in run.keys() - {"algorithm", *OPTIONS}:
            raise unknown("option", key, OPTIONS)
        if not isinstance(hidden, list):
            raise InputError("hidden must be a list of the curves' names")
        given = {each.name: table[each.name] for each in KEYED_OPTIONS if each.name in table}
        design = cls(
            world,
            run if "algorithm" in run else world.run,
            grids_of(table.get("vary", {})),
            measures=measures_named(table.get("measure", ())),
            plot=next(iter(measures_named(table.get("plot", ()))), None),
            names={name: str(own) for name, own in table_in(table, "names").items()},
            hidden=frozenset(map(str, hidden)),
            **parse_options(KEYED_OPTIONS, given, "key"),
        )
        return replace(design, run=overridden(design.run, run, design.specs))

    @classmethod
    def of_planning_methods(cls, world: BaseWorld) -> Self:
        measures = ("error", *COSTS)
        return cls(world, {}, _PLANNING_METHODS, measures=measures, against="backups", names=_PLANNING_NAMES)

    def to_table(self) -> Table:
        run = {"algorithm": DEFAULT} | {name: value for name, value in self.run.items() if value is not None}
        grids = [dict(grid) for grid in self.grids]
        table = {
            "seeds": self.seeds,
            "measure": list(self.measures),
            "plot": self.plot,
            "against": self.against,
            "summary": "" if self.summary == SUMMARY.default else self.summary,
            "smooth": self.smooth if self.smooth > 1 else None,
            "hidden": sorted(self.hidden),
            "run": run,
            "vary": grids[0] if len(grids) == 1 else grids,
            "names": dict(self.names),
        }
        return {key: value for key, value in table.items() if value}

    def with_rules_held(self) -> Self:
        """The same settings, in which no grid takes from the world a rule that another grid varies."""
        rules = {**asdict(self.world.rules), **self.world.parameters}
        held = {name: [as_value(rules[name])] for name in self.variables if name in rules}
        lacking = [
            {} if "world" in grid else {k: held[k] for k in held if k not in grid} for grid in self.grids
        ]
        grids = tuple({**grid, **more} for grid, more in zip(self.grids, lacking, strict=True))
        return replace(self, grids=grids) if any(lacking) else self

    def seeds_for(self, setting: Setting) -> int:
        return self.seeds if setting.is_random else 1

    @cached_property
    def span(self) -> Span | None:
        """The range of a rule in which to find each change of the best policy, if that is what is asked."""
        if self.algorithms != ["optimum"]:
            return None
        variables = [each for grid in self.grids for each in grid.items() if each[0] != "algorithm"]
        span = next(filter(None, (span_of(*each) for each in variables)), None)
        if span and len(variables) > 1:
            raise InputError(f"a range of {span.rule} is varied alone; for some values in it, write A..B:11")
        return span

    @cached_property
    def algorithms(self) -> list[str]:
        return list(dict.fromkeys(each.name for grid in self.sets for each in specs_of(grid, self.run)))

    @property
    def specs(self) -> list[AlgorithmSpec]:
        return [CATALOGUE[name] for name in self.algorithms]

    @property
    def sets(self) -> tuple[Grid, ...]:
        """The grids, or if nothing is varied the one that has a single setting."""
        return self.grids or ({},)

    @cached_property
    def variables(self) -> list[str]:
        return variables_in(self.grids)

    @cached_property
    def measured(self) -> tuple[str, ...]:
        """The measures that were asked for or else those that suit, and any that is the x axis."""
        specs = self.specs
        if not any(spec.takes_steps for spec in specs):
            usual: tuple[str, ...] = ("start_value",)
        elif not any(spec.learns for spec in specs):
            usual = ("error", "sweeps", "backups", "seconds")
        else:
            acts = any(spec.epsilon_greedy or spec.has_gradient for spec in specs)
            usual = ("rms",) if not acts else ("steps",) if self._always_earns_the_same else ("reward",)
        is_measure = self.against in MEASURES and self.against not in self.variables
        return tuple(dict.fromkeys([*(self.measures or usual), *([str(self.against)] if is_measure else [])]))

    @property
    def plotted(self) -> str:
        return self.plot if self.plot in self.measured else self.measured[0]

    @property
    def _always_earns_the_same(self) -> bool:
        """Whether it is a maze in which only the goal pays, so that all episodes have one reward."""
        world, rules = self.world, ("step_reward", "bump_reward", "time_limit")
        if not isinstance(world, World) or {"world", *rules} & {*self.variables}:
            return False
        used = [world.tiles[index] for index in np.unique(world.cells)]
        telling = [tile.kind for tile in used if tile.reward or tile.kind in ("goal", "hole", "cliff")]
        return telling == ["goal"] and not any(getattr(world.rules, name) for name in rules)

    @cached_property
    def settings(self) -> list[Setting]:
        """Raises InputError if any can't be run."""
        for grid in self.grids:
            check_taken(grid, [grid], self.run)
        if self.against not in (None, EPISODE, *self.variables, *MEASURES):
            raise unknown("x axis", self.against, [EPISODE, *self.variables, *MEASURES])
        return settings_of(self.world, self.rules, self.run, self.sets)


def grids_of(given: object) -> tuple[Grid, ...]:
    """One table of variables, or a list of them."""
    tables = [given] if isinstance(given, Mapping) else given
    if not isinstance(tables, list | tuple) or not all(isinstance(table, Mapping) for table in tables):
        raise InputError('vary must name settings and their values, as in {"alpha": [0.1, 0.5]}')
    with within("vary"):
        grids = [{variable_named(name): _kept(values) for name, values in table.items()} for table in tables]
    return tuple(filter(None, grids))


def _kept(values: object) -> object:
    return list(values) if isinstance(values, Iterator) else values


def measures_named(given: object) -> tuple[str, ...]:
    items = given if isinstance(given, list | tuple) else [given]
    names = [word.replace("-", "_") for item in items for word in str(item).lower().replace(",", " ").split()]
    for name in names:
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
    return tuple(dict.fromkeys(names))
