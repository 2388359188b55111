"""A moment of a run, as a lesson's step holds it. Importing this loads no numba."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, get_args

from gridlab.algorithms.catalogue import DEFAULT, spec_named
from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT, AlgorithmSpec
from gridlab.coursework.step_worlds import WORLD_KEYS, cell_of, step_world, world_keys
from gridlab.errors import InputError, unknown, within
from gridlab.experiments.design import Design
from gridlab.experiments.findings import Finding
from gridlab.formats.toml_text import Table, table_in
from gridlab.mdp import Cell
from gridlab.options import Option, defaults, parse_options
from gridlab.render.export_options import UNITS
from gridlab.render.grid.scene import TableForm, View
from gridlab.render.pins import MOST_PINS, Pin
from gridlab.render.plots.catalogue import PLOTS, leading_plot, plots_of
from gridlab.render.plots.episodes import SAMPLE_SIZE
from gridlab.runs.frame import END, Frame, Place
from gridlab.runs.settings import resolve
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

if TYPE_CHECKING:
    from gridlab.runs.run import Run


PANELS = {"plot": "Plot", "inspector": "Inspector", "pseudocode": "Pseudocode", "rules": "Rules"}
"""What can stand with the canvas while a step is presented, each with its label."""

_WORDS = (Option("title", "", "text", "", ""), Option("text", "", "text", "", ""))
_LOOKS = (
    Option("view", "", "choice", "values", "", choices=get_args(View)),
    Option("form", "", "choice", None, "", choices=get_args(TableForm)),
    Option("arrows", "", "choice", "greedy", "", choices=("greedy", "followed")),
    Option("show_numbers", "", "switch", True, ""),
    Option("show_arrows", "", "switch", True, ""),
    Option("step_by", "", "choice", None, "", choices=UNITS),
    Option("plot", "", "choice", None, "", choices=(*PLOTS,)),
    Option("panels", "", "subset", None, "", choices=(*PANELS,)),
    SAMPLE_SIZE,
    Option("episode_seed", "", "integer", 0, "", 0, 2**32 - 1),
)
_PINNING = (
    Option("label", "", "text", "", ""),
    Option("seeds", "", "integer", 1, "", 1, 1000),
    Option("beside", "", "switch", False, ""),
)
_HAND_WORDS = {"evaluate": EVALUATION, "improve": IMPROVEMENT}
_PINNED_POINTS = 150
_COUNT = Option("the count", "", "integer", 0, "", 0)


class ByHand(NamedTuple):
    """An EVALUATION or IMPROVEMENT that the user made, of one cell or of all."""

    kind: int
    cell: Cell | None = None


Route = tuple[Place | ByHand, ...]
"""The way to a place on the timeline: places to go to and hand steps to take, in order."""


@dataclass(frozen=True, eq=False)
class StepPin:
    """A pinned run, as a step holds it."""

    world: BaseWorld
    route: Route = (END,)
    label: str = ""
    seeds: int = 1
    beside: bool = False


@dataclass(frozen=True, eq=False)
class Moment:
    """All that a step shows: a world, a place in its run, the view and the pinned runs."""

    world: BaseWorld
    """The world. Its `run` holds the algorithm and the options, and its `experiment` is the step's."""
    route: Route = ()
    cell: Cell | None = None
    pins: tuple[StepPin, ...] = ()
    view: View = "values"
    arrows: str = "greedy"
    show_numbers: bool = True
    show_arrows: bool = True
    step_by: str | None = None
    plot: str | None = None
    panels: tuple[str, ...] | None = None
    episodes: int = SAMPLE_SIZE.default
    episode_seed: int = 0
    """The size and seed of the sample that the plot 'episodes' shows."""
    form: TableForm | None = None

    def with_experiment(self, table: Mapping[str, Any]) -> Self:
        return replace(self, world=replace(self.world, experiment=table))

    @property
    def shown_panels(self) -> tuple[str, ...]:
        return self.panels or usual_panels(self.cell is not None)

    @property
    def possible_plots(self) -> list[str]:
        """The first is the one that is shown if the step names none."""
        spec = spec_named(self.world.run.get("algorithm", DEFAULT))
        return list(dict.fromkeys([leading_plot(spec), *plots_of(spec)]))


def usual_panels(selects_cell: bool) -> tuple[str, ...]:
    """The panels of a step that names none."""
    return ("plot", "inspector") if selects_cell else ("plot",)


def read_moment(step: Mapping[str, Any], own: BaseWorld) -> Moment:
    """The moment that a step holds. Raises InputError for anything wrong in it, its words included."""
    settings = _settings(step, (*_WORDS, *_LOOKS), "cell", "pins", "experiment")
    world, spec, route = _run_in(step, own, [])
    looks = {option.name: settings[option.name] for option in _LOOKS}
    world = replace(world, experiment=table_in(step, "experiment"))
    if world.experiment:
        looks["plot"] = looks["plot"] or "experiment"
        with within("experiment"):
            design = Design.from_table(world.experiment, world)
            _ = design.span or design.settings
    if looks["plot"] not in (None, *plots_of(spec)):
        raise InputError(f"{spec.name} has no plot {looks['plot']!r}; it has {', '.join(plots_of(spec))}")
    if looks["step_by"] not in (None, *spec.units):
        raise unknown("step_by", looks["step_by"], spec.units)
    tables = step.get("pins", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError("each pin must be a table that begins with [[steps.pins]]")
    if len(tables) > MOST_PINS:
        raise InputError(f"a step can pin at most {MOST_PINS} runs, not {len(tables):,}")
    pins = []
    for number, table in enumerate(tables, 1):
        with within(f"pin {number}"):
            pins.append(_read_pin(table, world))
    return Moment(world, route, cell_of(world, step["cell"]) if "cell" in step else None, (*pins,), **looks)


def moment_keys(moment: Moment, own: BaseWorld) -> Table:
    """The keys of a step that `read_moment` reads, apart from the words."""
    keys = _route_keys(moment.route, ()) | _non_defaults(moment, _LOOKS)
    if moment.cell:
        keys["cell"] = (
            moment.world.states[moment.cell[1]] if isinstance(moment.world, TableWorld) else list(moment.cell)
        )
    if moment.panels:
        keys["panels"] = list(moment.panels)
    world = replace(moment.world, experiment={})
    keys |= world_keys(world, replace(own, experiment={}))
    if moment.world.experiment:
        keys["experiment"] = dict(moment.world.experiment)
    if moment.pins:
        keys["pins"] = [
            _non_defaults(pin, _PINNING)
            | _route_keys(pin.route, (END,))
            | world_keys(replace(pin.world, experiment={}), world)
            for pin in moment.pins
        ]
    return keys


def world_of(frame: Frame) -> BaseWorld:
    """The frame's world, with the algorithm and options that really ran."""
    given, usual = frame.algorithm.config.options, defaults(frame.spec.options)
    options = {name: given[name] for name in usual if given[name] != usual[name]}
    return replace(frame.world, run={"algorithm": frame.spec.name, **options})


def route_to(frame: Frame) -> Route:
    """The way from the start of a run to this frame."""
    now, route, passes = frame.algorithm, list[Place | ByHand](), 0
    for at, (kind, state) in sorted(now.config.script.hand_steps.items()):
        if at < now.clock["sweep"]:
            if at > passes:
                route.append(Place("sweep", at))
            route.append(ByHand(kind, None if state is None else frame.mdp.cell(state)))
            passes = at + 1
    finest, usual = frame.spec.units[:2]
    unit = usual if now.clock[usual] % 1 == 0 else finest
    if frame.ending and frame.ending.final:
        route.append(END)
    elif (unit, now.clock[unit]) != (usual, passes):
        route.append(Place(unit, now.clock[unit]))
    return tuple(route)


def play(world: BaseWorld, route: Route, progress: Callable[[float], None] | None = None) -> "Run":
    """A measured run of the world, at the end of the route."""
    from gridlab.runs.run import Run

    run = Run(world, measured=True, progress=progress)
    run.warm_up()
    for leg in route:
        if isinstance(leg, Place):
            run.go_to(leg)
        else:
            run.by_hand(leg.kind, None if leg.cell is None else world.mdp.state(leg.cell))
    return run


def play_pins(moment: Moment, progress: Callable[[float], None]) -> list[Pin]:
    """Run a moment's pinned runs. This is slow."""
    pins = []
    for index, pinned in enumerate(moment.pins):

        def report(share: float, index: int = index) -> None:
            progress((index + share) / len(moment.pins))

        frame = play(pinned.world, pinned.route, report).frame()
        seeds = over_seeds(frame, pinned.seeds, report) if pinned.seeds > 1 else None
        pins.append(Pin(pinned.label, frame, index, seeds, of_step=True))
    return pins


def over_seeds(frame: Frame, seeds: int, progress: Callable[[float], None]) -> Finding:
    """The experiment of a finished run with several seeds, which measures what the plots of pins show."""
    from gridlab.experiments.running import Experiment

    run = dict(world_of(frame).run)
    if frame.spec.learns:
        run["episodes"] = max(frame.algorithm.counts["episodes"], 1)
    measures = ("error", "return", "objective") if frame.spec.learns else ("error", "backups")
    design = Design(frame.world, run, seeds=seeds, measures=measures, points=_PINNED_POINTS)
    return Experiment(design).run_if_brief(progress).found[0]


def _settings(table: Mapping[str, Any], options: tuple[Option, ...], *more_keys: str) -> dict[str, Any]:
    names = [option.name for option in options]
    for key in table:
        if key not in (known := (*names, *more_keys, "at", *WORLD_KEYS)):
            if key == "algorithm" or any(key == rule.name for rule in BaseWorld.rule_options):
                home = "run" if key == "algorithm" else "rules"
                raise InputError(f"write {key} as {home} = {{ {key} = … }}")
            raise unknown("key", key, known)
    return defaults(options) | parse_options(options, {key: table[key] for key in table if key in names}, "")


def _non_defaults(holder: object, options: tuple[Option, ...]) -> Table:
    return {each.name: value for each in options if (value := getattr(holder, each.name)) != each.default}


def _run_in(
    table: Mapping[str, Any], base: BaseWorld, usual: list[str]
) -> tuple[BaseWorld, AlgorithmSpec, Route]:
    world = step_world(table, base)
    world.check()
    spec, _ = resolve(world)
    legs = table.get("at", usual)
    with within("at"):
        route = tuple(_read_leg(leg, world, spec) for leg in (legs if isinstance(legs, list) else [legs]))
        if END in route[:-1]:
            raise InputError("nothing can come after 'end'")
    return world, spec, route


def _read_pin(table: Mapping[str, Any], base: BaseWorld) -> StepPin:
    settings = _settings(table, _PINNING)
    world, _, route = _run_in(table, base, ["end"])
    if settings["beside"] and world.shape != base.shape:
        raise InputError("only a world of the same size can stand beside the step's")
    if settings["seeds"] > 1 and route != (END,):
        raise InputError("a run with several seeds goes to its end: set its length in `run`, not in `at`")
    return StepPin(world, route, **settings)


def _read_leg(given: object, world: BaseWorld, spec: AlgorithmSpec) -> Place | ByHand:
    word, *numbers = re.findall(r"[^\s,()\[\]]+", str(given).lower()) or [""]
    hand_words = _HAND_WORDS if spec.takes_hand_steps else {}
    if word in ("start", "end") and not numbers:
        return END if word == "end" else Place(spec.units[0], 0)
    if word in spec.units and len(numbers) == 1:
        return Place(word, _COUNT.parse(numbers[0]))
    if word in hand_words:
        cell = cell_of(world, numbers) if numbers else None
        if cell and isinstance(world, World) and not _acts(world, cell):
            raise InputError(f"the cell {cell} takes no action, so it has nothing to update")
        return ByHand(hand_words[word], cell)
    forms = ["start", "end", *(f"{unit} 3" for unit in spec.units), *hand_words]
    raise InputError(f"for {spec.name}, write {', '.join(map(repr, forms))}, not {given!r:.60}")


def _acts(world: World, cell: Cell) -> bool:
    ends = ("goal", "hole") if world.rules.terminal_reward == "enter" else ()
    return world.tile_at(cell).kind not in ("wall", "cliff", *ends)


def _route_keys(route: Route, usual: Route) -> Table:
    legs = [_leg_text(leg) for leg in route] or ["start"]
    return {} if route == usual else {"at": legs if len(legs) > 1 else legs[0]}


def _leg_text(leg: Place | ByHand) -> str:
    if isinstance(leg, Place):
        return "end" if leg == END else f"{leg.unit} {math.floor(leg.count)}"
    word = next(word for word, kind in _HAND_WORDS.items() if kind == leg.kind)
    return f"{word} {leg.cell}" if leg.cell else word
