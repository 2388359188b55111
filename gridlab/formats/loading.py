"""Opening a world by its path or its bundled name."""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from gridlab.errors import InputError, UnknownSymbolsError, within
from gridlab.formats.disk import PathName, bundled_text, read_text, with_plain_newlines
from gridlab.formats.paths import folder_of, with_paths
from gridlab.formats.plain_map import plain_map_world
from gridlab.formats.table_keys import csv_world
from gridlab.formats.toml_text import read_toml
from gridlab.formats.transition_text import has_headings
from gridlab.formats.world_file import SUFFIX, is_world_path, parse_world
from gridlab.worlds.alphabet import Meanings
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

BUNDLED = (
    "frozenlake-4x4",
    "frozenlake-8x8",
    "small-gridworld",
    "portals-5x5",
    "russell-norvig-4x3",
    "bridge-grid",
    "discount-grid",
    "random-walk-5",
    "random-walk-19",
    "cliff-walking",
    "windy-gridworld",
    "dyna-maze",
    "short-corridor",
    "aliased-gridworld",
    "jacks-car-rental",
    "rock-paper-scissors",
    "recycling-robot",
    "student-mdp",
    "forest",
    "gamblers-problem",
    "one-step-mdp",
    "maximization-bias",
)

_WORLD_FILE_LINE = re.compile(
    r"[\r\n][ \t]*(?:format[ \t]*=[ \t]*\d|\[(?:rules|run|table|gambler|car_rental)\]|\[tiles\.)"
)


def load(source: PathName, /, tiles: Meanings | None = None, **rules: object) -> World | Any:
    """Open a bundled world, a world file, a plain map or a CSV of transitions. Keywords override its rules.

    `tiles` says what a plain map's foreign symbols stand for, as {"w": "#"} does.
    The result is a World if it is painted, and otherwise another BaseWorld, such as a TableWorld.
    """
    world = load_draft(source, tiles).with_rules(**rules)
    with within(source):
        world.check()
    return world


def load_draft(source: PathName, tiles: Meanings | None = None) -> BaseWorld:
    """Like `load`, but a world that is still being painted opens too, so that it can be finished."""
    path, is_bundled = Path(source), source in BUNDLED
    with within(source):
        text = bundled_text("worlds", str(source)) if is_bundled else _file_text(path)
        if (is_world_path(path) and text.strip()) or is_world_text(text):
            if tiles:
                raise InputError("--tiles is for plain maps, and this world defines its own tiles")
            return with_paths(parse_world(text), folder_of(path).joinpath)
        if has_headings(with_plain_newlines(text[:100_000])):
            return csv_world(text)
        try:
            return plain_map_world(text, tiles)
        except UnknownSymbolsError as error:
            example = ",".join(f"{symbol}={tile}" for symbol, tile in zip(error.symbols, ".#", strict=False))
            advice = f'say what each symbol stands for, as in --tiles "{example:.50}", or remove the line'
            raise UnknownSymbolsError(f"{error}; {advice}", error.symbols) from None


def is_world_text(text: str) -> bool:
    """Whether the text is a world file's, though it is pasted or has a name such as lake.gridlab.txt."""
    return bool(_WORLD_FILE_LINE.search(f"\n{text}"))


@cache
def bundled_titles() -> dict[str, str]:
    return {name: read_toml(bundled_text("worlds", name))["title"] for name in BUNDLED}


def _file_text(path: Path) -> str:
    """The text of a file. The error for a missing one suggests a bundled world or a file with a like name."""
    try:
        path.stat()
    except FileNotFoundError:
        names = [*BUNDLED, *(other.name for other in path.parent.glob(f"*{SUFFIX}"))]
        wanted = path.name.lower()
        close = [name for name in names if len(wanted) > 3 and wanted in name.lower()]
        close += get_close_matches(wanted, names)
        hint = f"did you mean {close[0]!r}?" if close else "`gridlab list` names the bundled worlds"
        raise InputError(f"there is no such file or bundled world; {hint}") from None
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from None
    except ValueError:
        raise InputError("no file can have this name") from None
    return read_text(path)
