"""The keys of a world file's [table]."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gridlab.errors import InputError, unknown, within
from gridlab.formats.disk import with_plain_newlines
from gridlab.formats.toml_text import Table, table_in
from gridlab.formats.transition_text import read_rows, rows_text
from gridlab.options import Option
from gridlab.worlds.rules import refuse_stray_rule
from gridlab.worlds.table import TableWorld, parse_names, parse_start

_LISTS = {
    "terminal": "terminal",
    "goals": "goals",
    "holes": "holes",
    "states": "state_order",
    "actions": "action_order",
}
"""The keys that are lists of names, and their fields."""
TABLE_KEYS = ("start", *_LISTS, "alike", "transitions", "places")
_COORDINATE = Option("a place", "", "number", 0, "", -1e6, 1e6)


def csv_world(text: str) -> TableWorld:
    typed = read_rows(with_plain_newlines(text))
    return TableWorld(rows=tuple(each.row for each in typed), lines=[each.line for each in typed])


def table_world(keys: Mapping[str, Any]) -> TableWorld:
    for key in keys:
        if key not in TABLE_KEYS:
            refuse_stray_rule(key)
            raise unknown("key", key, TABLE_KEYS)
    if not isinstance(text := keys.get("transitions"), str):
        raise InputError('write transitions = """, a line of headings, the rows, and """')
    fields: dict[str, Any] = {"rows": tuple(each.row for each in read_rows(text, "row {row}"))}
    for key, name in _LISTS.items():
        with within(key):
            fields[name] = parse_names(keys.get(key, []))
    with within("start"):
        fields["start"] = parse_start(keys.get("start", []))
    groups = keys.get("alike", [])
    if not isinstance(groups, list) or not all(isinstance(group, list) for group in groups):
        raise InputError('alike must be a list of lists of states, such as [["a", "b"]]')
    return TableWorld(
        **fields, alike=tuple(map(parse_names, groups)), places=parse_places(table_in(keys, "places"))
    )


def parse_places(given: Mapping[str, Any]) -> dict[str, tuple[float, float]]:
    for name, place in given.items():
        if not isinstance(place, list) or len(place) != 2:
            raise InputError(f"the place of {name!r} must be two numbers, [x, y], not {place!r:.60}")
    return {name: (_COORDINATE.parse(x), _COORDINATE.parse(y)) for name, (x, y) in given.items()}


def places_keys(world: TableWorld) -> Table:
    return {name: [int(at) if at == int(at) else at for at in place] for name, place in world.places.items()}


def table_keys(world: TableWorld, typed: Mapping[str, Any]) -> Table:
    """What is as usual is left out, unless the `typed` table spells it out."""
    keys: Table = {
        "start": _start(world.start),
        **{key: getattr(world, name) for key, name in _LISTS.items()},
    }
    if world.state_order or world.action_order:
        usual = replace(world, state_order=(), action_order=())
        for key in ("states", "actions"):
            if key not in typed and getattr(usual, key) == getattr(world, key) and not world.problems:
                del keys[key]
    keys |= {
        "alike": world.alike,
        "transitions": rows_text(world.rows, typed.get("transitions", "")),
        "places": places_keys(world),
    }
    return {key: value for key, value in keys.items() if value}


def _start(chances: Mapping[str, float]) -> object:
    if any(chance != 1 / len(chances) for chance in chances.values()):
        return dict(chances)
    return next(iter(chances)) if len(chances) == 1 else list(chances)
