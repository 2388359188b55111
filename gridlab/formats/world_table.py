"""A world as the keys of its file, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, UnknownSymbolsError, unknown, within
from gridlab.formats.disk import bundled_text
from gridlab.formats.table_keys import parse_places, places_keys, table_keys, table_world
from gridlab.formats.toml_text import Table, edited, read_toml, table_in
from gridlab.options import Option
from gridlab.worlds.alphabet import Alphabet
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.gambler import Gambler
from gridlab.worlds.parameters import BY_PARAMETERS
from gridlab.worlds.rows import ARROW_SYMBOLS, SymbolRow, check_shape, is_rectangle, lines_of, write_rows
from gridlab.worlds.rules import Rules, refuse_stray_rule
from gridlab.worlds.spacing import typed_rows
from gridlab.worlds.table import TableWorld
from gridlab.worlds.tiles import BUILT_IN, TILE_OPTIONS, Tile
from gridlab.worlds.world import NO_ARROW, World

FORMAT = 2
"""The newest. A file is written in format 1 unless it needs what that lacks."""
MAX_STEPS = 500

_LATER_PARAMETERS = ("free_moves", "parking_cost", "free_parking")
"""Written only where they are used, so that any other car rental is still in format 1."""
_FORMAT_2_KEYS = {"experiment", "check", "table", "gambler", "form", "panels", *_LATER_PARAMETERS}
_UNPAINTED = ("table", *BY_PARAMETERS, "rock_paper_scissors")
_PAINTED_KEYS = ("map", "policy", "tiles")
_KEYS = (
    "format",
    "title",
    "notes",
    *_PAINTED_KEYS,
    *_UNPAINTED,
    "rules",
    "run",
    "check",
    "experiment",
    "steps",
)
_ARROW_SETS = (ARROW_SYMBOLS, "←↓→↑", "LDRU", "ldru")
_ARROW_CODES = {
    **{ord(sign): index for signs in _ARROW_SETS for index, sign in enumerate(signs)},
    ord("V"): 1,
    **dict.fromkeys(map(ord, ".#GHgh"), NO_ARROW % 256),
}


def world_from_table(table: Mapping[str, Any]) -> BaseWorld:
    """A world from a file's keys."""
    _check_keys(table)
    world = _painted_world(table) if "map" in table else _unpainted_world(table)
    with within("[rules]"):
        world = world.with_rules(**table_in(table, "rules"))
    steps = table.get("steps", [])
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise InputError("each step must be a table that begins with [[steps]]")
    if len(steps) > MAX_STEPS:
        raise InputError(f"a lesson can have at most {MAX_STEPS} steps, not {len(steps):,}")
    title, notes = (Option(key, "", "text", "", "").parse(table.get(key, "")) for key in ("title", "notes"))
    run, check = table_in(table, "run"), table_in(table, "check")
    saved: Table = {"run": run, "check_options": check, "experiment": table_in(table, "experiment")}
    return replace(world, title=title, notes=notes, steps=tuple(steps), **saved)


def _check_keys(table: Mapping[str, Any]) -> None:
    version = Option("format", "", "integer", FORMAT, "", low=1).parse(table.get("format", FORMAT))
    if version > FORMAT:
        raise InputError(
            f"the file is in format {version}, from a newer gridlab; this one reads up to {FORMAT}"
        )
    for key in table:
        refuse_stray_rule(key)
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    kinds = [key for key in ("map", *_UNPAINTED) if key in table]
    if not kinds:
        raise InputError('there is no map: write map = """, its rows and """ at the top, or a [table]')
    others = [key for key in (*_PAINTED_KEYS, *kinds) if key in table and key != kinds[-1]]
    if kinds != ["map"] and others:
        raise InputError(f"a world with [{kinds[-1]}] can't also have {others[0]}")


def _unpainted_world(table: Mapping[str, Any]) -> BaseWorld:
    key = next(key for key in _UNPAINTED if key in table)
    with within(f"[{key}]"):
        keys = table_in(table, key)
        if key == "table":
            return table_world(keys)
        if key == "gambler":
            gambler = Gambler(places=parse_places(table_in(keys, "places")))
            return gambler.with_parameters(**{name: keys[name] for name in keys if name != "places"})
        if key in BY_PARAMETERS:
            return BY_PARAMETERS[key]().with_parameters(**keys)
        game = read_toml(bundled_text("worlds", "rock-paper-scissors"))["table"]
        return table_world(game).with_parameters(**keys)


def _painted_world(table: Mapping[str, Any]) -> World:
    alphabet = Alphabet(table_in(table, "tiles"))
    try:
        cells = alphabet.encode(_map_rows(table["map"], alphabet))
    except UnknownSymbolsError as error:  # here the file itself must say what they are
        raise InputError(f"{error}; define others in tables such as [tiles.X]") from None
    with within("policy"):
        arrows = _arrows(table["policy"], cells.shape) if "policy" in table else None
    return World(cells=cells, tiles=alphabet.tiles, arrows=arrows)


def _map_rows(block: object, alphabet: Alphabet) -> Sequence[SymbolRow]:
    """The rows of a file's map. In format 1, spaces are layout if it is a rectangle without them."""
    rows = _unspaced_rows(block)
    if not is_rectangle(rows):
        return typed_rows(block, alphabet)
    if alphabet.is_maze(rows) and is_rectangle(floored := typed_rows(block, alphabet)):
        layouts = {tuple(cell == " " for cell in row) for row in floored if set(row) != {" "}}
        if len(layouts) > 1:
            raise InputError("the map's spaces may be floor or layout; write . for floor, or remove them")
    return rows


def _unspaced_rows(block: object) -> list[str]:
    """A block's rows without their spaces, or none unless each is one word or has all of its cells apart."""

    def text_of(item: Any) -> str:
        return " ".join(map(text_of, item)) if isinstance(item, list) else item

    try:
        lines = lines_of(block) if isinstance(block, str) else block if isinstance(block, list) else []
        rows = [words for line in lines if (words := str.split(text_of(line)))]
    except TypeError:  # it holds something other than text
        return []
    if isinstance(block, str) and len(rows) == 1 and min(map(len, rows[0])) > 1:
        return rows[0]
    is_tidy = all(len(words) == 1 or max(map(len, words)) == 1 for words in rows)
    return ["".join(words) for words in rows] if is_tidy else []


def _arrows(block: object, shape: tuple[int, ...]) -> NDArray[np.int8]:
    if not (rows := _unspaced_rows(block)):
        raise InputError("it must be rows of arrows, with a space between all of them or none")
    check_shape(rows)
    text = "".join(rows)
    if foreign := text.translate(dict.fromkeys(_ARROW_CODES)):
        row, column = divmod(text.index(foreign[0]), len(rows[0]))
        arrows = " ".join(ARROW_SYMBOLS)
        raise InputError(f"unknown arrow {foreign[0]!r} at row {row}, column {column}; use {arrows} or .")
    if (len(rows), len(rows[0])) != shape:
        raise InputError(f"it has {len(rows)}×{len(rows[0])} cells, but the map has {shape[0]}×{shape[1]}")
    return np.frombuffer(text.translate(_ARROW_CODES).encode("latin-1"), np.int8).reshape(shape)


def world_table(world: BaseWorld, typed: Mapping[str, Any] | None = None) -> Table:
    """A world as a file's keys. What is as usual is left out, unless the `typed` file spells it out."""
    typed = typed or {}
    table: Table = {"title": world.title, "notes": world.notes}
    rules = _differences(world.rules, Rules(), world.rule_options, typed.get("rules", {}))
    if isinstance(world, World):
        table["map"] = "\n".join([*world.rows, ""])
        if world.arrows is not None:
            table["policy"] = "\n".join([*write_rows(world.arrows + 1, "." + ARROW_SYMBOLS), ""])
        table |= {"rules": rules, "tiles": _tile_tables(world.tiles, typed.get("tiles", {}))}
    elif key := next((key for key, kind in BY_PARAMETERS.items() if isinstance(world, kind)), None):
        spelled = dict.fromkeys(name for name in world.parameters if name not in _LATER_PARAMETERS)
        parameters = _differences(world, type(world), world.parameter_options, spelled | typed.get(key, {}))
        if isinstance(world, Gambler) and world.places:
            parameters["places"] = places_keys(world)
        table |= {key: parameters, "rules": rules}
    elif isinstance(world, TableWorld):
        table |= {"table": table_keys(world, typed.get("table", {})), "rules": rules}
    table |= {"run": world.run, "check": world.check_options}
    table |= {"experiment": world.experiment, "steps": world.steps}
    table = {key: _plain(value) for key, value in table.items() if value}
    return {"format": 2 if _needs_format_2(table) else 1, **table}


def _needs_format_2(keys: object) -> bool:
    """Whether the file has a key that format 1 lacks, be it in a step or in a step's pin."""
    if isinstance(keys, dict):
        return not _FORMAT_2_KEYS.isdisjoint(keys) or any(map(_needs_format_2, keys.values()))
    return isinstance(keys, list) and any(map(_needs_format_2, keys))


def _tile_tables(tiles: tuple[Tile, ...], typed: Mapping[str, Any]) -> Table:
    built_in = {tile.symbol: tile for tile in BUILT_IN}
    typed = {symbol: keys for symbol, keys in typed.items() if isinstance(keys, Mapping)}
    return {
        tile.symbol: _differences(
            tile, built_in.get(tile.symbol, Tile(tile.symbol)), TILE_OPTIONS, typed.get(tile.symbol, {})
        )
        for tile in tiles
        if tile not in BUILT_IN or tile.symbol in typed
    }


def _differences(
    given: object, usual: object, options: tuple[Option, ...], typed: Mapping[str, Any]
) -> Table:
    """The options in which `given` is not as `usual`, and those that `typed` has, spelled as it does."""
    spelling = {key.replace("-", "_"): key for key in typed}
    table = {}
    for name in (option.name for option in options):
        value = getattr(given, name)
        if value != getattr(usual, name) or (name in spelling and value is not None):
            whole = isinstance(value, float) and value.is_integer()
            table[spelling.get(name, name)] = "none" if value is None else int(value) if whole else value
    return table


def _plain(value: Any) -> Any:
    """The value in the types that TOML holds, which are those that reading it back gives."""
    if isinstance(value, Mapping):
        return edited(value, {str(key): _plain(item) for key, item in value.items() if item is not None})
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
