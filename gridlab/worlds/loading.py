"""Opening a world by its path or its bundled name."""

from importlib.resources import files
from os import PathLike
from pathlib import Path

from gridlab.worlds.base import BaseWorld
from gridlab.worlds.file import parse_world

BUNDLED = (
    "frozenlake-4x4",
    "frozenlake-8x8",
    "small-gridworld",
    "portals-5x5",
    "russell-norvig-4x3",
    "cliff-walking",
    "windy-gridworld",
    "dyna-maze",
    "short-corridor",
    "aliased-gridworld",
    "jacks-car-rental",
    "rock-paper-scissors",
)


def load(source: str | PathLike[str], **rules: object) -> BaseWorld:
    """Open a bundled world or a file. Keywords override its rules."""
    path = files("gridlab.resources") / "worlds" / f"{source}.gridlab" if source in BUNDLED else Path(source)
    return parse_world(path.read_text(encoding="utf-8")).with_rules(**rules)
