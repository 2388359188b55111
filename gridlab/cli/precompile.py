"""The app's child process that fills the kernel cache, by running a little of everything on small worlds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import psutil

from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.algorithms.learning.gradients import compare_gradients
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError
from gridlab.experiments.api import experiment
from gridlab.formats.loading import load
from gridlab.kernels.cache import mark_complete
from gridlab.runs.result import solve
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

_WORLDS = ("frozenlake-4x4", "gamblers-problem", "random-walk-5")
"""One of each kind that has kernels of its own: four actions, a table, and any other number of actions."""
_OTHER_KERNELS = {"lambda": 0.5, "n_steps": 2, "rollouts": 1, "features": "coordinates"}
"""Values that bring in another kernel, of the options that are neither a choice nor a switch."""


def run(app_id: int) -> int:
    app = psutil.Process(app_id)
    for exercise in exercises():
        if not app.is_running():  # it crashed, for otherwise it ends this process
            return 0
        with suppress(InputError):  # not every option suits every world
            exercise()
    mark_complete()
    return 0


def exercises() -> Iterator[Callable[[], object]]:
    """What is used most comes first."""
    worlds = [load(name) for name in _WORLDS]
    for world in worlds:
        yield from (partial(_step, world, spec, {}) for spec in CATALOGUE.values())
        yield partial(_solve_large, world)
        yield partial(_look_into, world)
    for world in worlds:
        for spec in CATALOGUE.values():
            yield from (partial(_step, world, spec, options) for options in _variants(spec))


def _variants(spec: AlgorithmSpec) -> Iterator[dict[str, object]]:
    """One option changed at a time, and the same again with features."""
    changes: list[dict[str, object]] = []
    for option in spec.options:
        if option.kind == "choice":
            changes += [{option.name: choice} for choice in option.choices if choice != option.default]
        elif option.kind == "switch":
            changes.append({option.name: not option.default})
        elif option.name in _OTHER_KERNELS:
            changes.append({option.name: _OTHER_KERNELS[option.name]})
    yield from changes
    if spec.learns:
        yield from ({"features": _OTHER_KERNELS["features"], **change} for change in changes)


def _step(world: BaseWorld, spec: AlgorithmSpec, options: dict[str, object]) -> None:
    running = Run(world, spec, measured=True, **options)  # type: ignore[arg-type]
    running.warm_up()
    running.step()
    running.frame()


def _look_into(world: BaseWorld) -> None:
    """Searching for an event, experiments, and comparing gradients."""
    Run(world, "value-iteration", order="in-place", measured=True).until("policy")
    experiment(world, {"algorithm": ["q-learning"]}, seeds=2, measures="greedy_value", episodes=2, threads=1)
    compare_gradients(Run(world, "reinforce").algorithm, episodes=2)


def _solve_large(world: BaseWorld) -> None:
    """The exact solver has other methods for more than a few hundred states."""
    if isinstance(world, World):
        world = World.from_map(["S" + 19 * ".", *18 * [20 * "."], 19 * "." + "G"], actions=world.actions)
    else:
        world = world.with_rules(goal=300)
    for gamma in (0.9, 1):
        str(solve(world.with_rules(gamma=gamma)))
