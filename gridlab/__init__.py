"""Paint a gridworld, choose a reinforcement-learning algorithm, and step through it."""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gridlab.coursework.answers import check
    from gridlab.errors import InputError
    from gridlab.experiments.api import experiment
    from gridlab.formats.loading import load
    from gridlab.runs.result import solve
    from gridlab.runs.run import Run
    from gridlab.worlds.base import BaseWorld
    from gridlab.worlds.generators import new
    from gridlab.worlds.imports import from_arrays, from_gymnasium
    from gridlab.worlds.table import TableWorld
    from gridlab.worlds.world import World

__all__ = [
    "InputError",
    "Run",
    "TableWorld",
    "World",
    "check",
    "experiment",
    "from_arrays",
    "from_gymnasium",
    "load",
    "new",
    "show",
    "solve",
]

# Each name loads on first use, so that the window can show before numba and scipy do.
_HOMES = {
    "InputError": "errors",
    "World": "worlds.world",
    "TableWorld": "worlds.table",
    "Run": "runs.run",
    "check": "coursework.answers",
    "experiment": "experiments.api",
    "from_arrays": "worlds.imports",
    "from_gymnasium": "worlds.imports",
    "load": "formats.loading",
    "new": "worlds.generators",
    "solve": "runs.result",
}


def show(world: "BaseWorld | str | PathLike[str] | None" = None) -> None:
    """Open the app on a world, a path or a bundled name, and return when its window is closed.

    Where Qt's event loop runs already, as in a notebook after `%gui qt`, it returns at once.
    """
    if isinstance(world, str | PathLike):
        world = __getattr__("load")(world)
    import_module("gridlab.gui.app.start").main(world)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gridlab' has no attribute {name!r}")
    return getattr(import_module(f"gridlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
