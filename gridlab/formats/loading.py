"""Opening a world by its path or its bundled name."""

import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from gridlab.errors import InputError, within
from gridlab.formats.disk import PathName, read_text
from gridlab.formats.plain_map import read_rows
from gridlab.formats.toml_text import read_toml
from gridlab.formats.world_file import SUFFIX, is_world_path, parse_world, with_policy_file
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rules import FROZEN_LAKE
from gridlab.worlds.tiles import BUILT_IN
from gridlab.worlds.world import World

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

_WORLD_FILE_LINE = re.compile(r"[\r\n][ \t]*(?:format[ \t]*=[ \t]*\d|\[(?:rules\]|run\]|tiles\.))")


def load(source: PathName, /, **rules: object) -> World | Any:
    """Open a bundled world, a world file or a plain map. Keywords override its rules.

    The result is a World unless it is car rental or rock-paper-scissors, which are other BaseWorlds.
    """
    world = load_draft(source).with_rules(**rules)
    with within(source):
        world.check()
    return world


def load_draft(source: PathName) -> BaseWorld:
    """Like `load`, but a world that is still being painted opens too, so that it can be finished."""
    if source in BUNDLED:
        return parse_world(_bundled_text(str(source)))
    path = Path(source)
    with within(source):
        try:
            text = read_text(path)
        except InputError:
            _refuse_if_missing(path)
            raise
        is_world = (is_world_path(path) and text.strip()) or is_world_text(text)
        world = parse_world(text) if is_world else plain_map_world(text)
    return with_policy_file(world, path.absolute().parent.joinpath)


def is_world_text(text: str) -> bool:
    """A world file that is pasted, or has a name such as lake.gridlab.txt, must not lose its rules."""
    return bool(_WORLD_FILE_LINE.search(f"\n{text}"))


def plain_map_world(text: str) -> World:
    """The map in `text`, with FrozenLake's rules."""
    return World.draft(read_rows(text, (tile.symbol for tile in BUILT_IN))).with_rules(**FROZEN_LAKE)


@cache
def bundled_titles() -> dict[str, str]:
    return {name: read_toml(_bundled_text(name))["title"] for name in BUNDLED}


def _bundled_text(name: str) -> str:
    return (files("gridlab.resources") / "worlds" / f"{name}{SUFFIX}").read_text(encoding="utf-8")


def _refuse_if_missing(path: Path) -> None:
    try:
        path.stat()
    except FileNotFoundError:
        names = [*BUNDLED, *(other.name for other in path.parent.glob(f"*{SUFFIX}"))]
        wanted = path.name.lower()
        close = [name for name in names if len(wanted) > 3 and wanted in name.lower()]
        close += get_close_matches(wanted, names)
        hint = f"did you mean {close[0]!r}?" if close else "`gridlab list` names the bundled worlds"
        raise InputError(f"there is no such file or bundled world; {hint}") from None
    except OSError:
        return
