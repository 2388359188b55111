"""Changing what a TOML text means, while its layout and comments stay as they were typed."""

import json
from collections import Counter
from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Item

from gridlab.errors import InputError
from gridlab.formats.toml_comments import TableComments, comments_in
from gridlab.formats.toml_text import LongStrings, Table

_WORDS = ("title", "text")
_ALIKE = 1 / 3
"""Two tables that share more than this much of one key are one table, edited."""


def rewrite_toml(text: str, before: Table, after: Table) -> str:
    """Change `text`, which means `before`, to mean `after`. What is the same in both stays as typed."""
    strings = LongStrings()
    comments = TableComments(strings.shorten(text if not text or text.endswith("\n") else text + "\n"))
    try:
        document = tomlkit.parse(comments.marked)
        _merge(document, before, after, strings)
        return strings.restore(comments.restore(document.as_string()))
    except (TOMLKitError, ValueError) as error:
        raise InputError(f"can't be written as TOML: {error}") from None


def _merge(typed: MutableMapping[str, Any], old: Table, new: Table, strings: LongStrings) -> None:
    """Change a parsed table, which means `old`, to mean `new`."""
    for key in old:
        if key in typed and key not in new:
            _keep_comments(typed, key, removed=True)
            del typed[key]
    for key, value in new.items():
        if key in old and old[key] == value:
            continue
        if key in typed and isinstance(value, dict) and isinstance(old.get(key, {}), dict):
            _merge(typed[key], old.get(key, {}), value, strings)
        elif isinstance(typed.get(key), AoT) and _are_tables(value):
            typed[key] = _merged_list(typed[key], old[key], value, strings)
        else:
            _keep_comments(typed, key, removed=False)
            typed[key] = _writable(value, strings)


def _merged_list(typed: AoT, old: list[Table], new: list[Table], strings: LongStrings) -> AoT:
    origins, merged = _origins(old, new), []
    for index, table in enumerate(new):
        if index in origins:
            merged.append(typed[origins[index]])
            _merge(merged[-1], old[origins[index]], table, strings)
        else:
            merged.append(tomlkit.item(_writable(table, strings)))
    return AoT(merged)


def _keep_comments(typed: MutableMapping[str, Any], key: str, removed: bool) -> None:
    """Give a line of the table to each comment that would be lost with this key's value."""
    if key not in typed or not isinstance(typed, tomlkit.items.Table | tomlkit.TOMLDocument):
        return
    value = typed.item(key) if isinstance(typed, tomlkit.TOMLDocument) else typed.value.item(key)
    if isinstance(value, Item) and not (value.is_table() or value.is_aot()):
        for comment in comments_in(value.as_string() + (value.trivia.comment if removed else "")):
            typed.add(tomlkit.comment(comment.removeprefix("#").strip()))


def _origins(old: list[Table], new: list[Table]) -> dict[int, int]:
    """For each table of `new` that is one of `old`, moved or edited, its index there.

    Equal tables are paired first, then the most alike, and then those that differ only in their words. Of the
    rest, a table that stands where an old one stood, after the same neighbour, is that one rewritten.
    """
    traits, new_traits = list(map(_traits, old)), list(map(_traits, new))
    shared_by = Counter(trait for each in traits for trait in each)

    def likeness(index: int, origin: int) -> float:
        """How many keys' worth the two tables share. A trait that several old tables have says less."""
        own, other = traits[origin], new_traits[index]
        return sum(min(own[trait], other[trait]) / shared_by[trait] for trait in own.keys() & other.keys())

    origins: dict[int, int] = {}
    spare = list(range(len(old)))

    def pair(index: int, origin: int) -> None:
        if index not in origins and origin in spare:
            origins[index] = origin
            spare.remove(origin)

    def pair_equals(ignored: tuple[str, ...]) -> None:
        blank = dict.fromkeys(ignored)
        for index, table in enumerate(new):
            pair(index, next((origin for origin in spare if old[origin] | blank == table | blank), -1))

    pair_equals(ignored=())
    edited = [index for index in range(len(new)) if index not in origins]
    for alike, index, origin in sorted((-likeness(i, j), i, j) for i in edited for j in spare):
        if -alike > _ALIKE:
            pair(index, origin)
    pair_equals(ignored=_WORDS)
    for index in edited:
        pair(index, max((origin for at, origin in origins.items() if at < index), default=-1) + 1)
    return origins


def _traits(table: Table) -> dict[tuple[str, str], float]:
    """Each key with its value or, for text, with each of its words. The weights of one key add up to 1."""
    traits: dict[tuple[str, str], float] = {}
    for key, value in table.items():
        parts = set(value.split()) if isinstance(value, str) else {repr(value)}
        traits |= {(key, part): 1 / len(parts) for part in parts}
    return traits


def _are_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _writable(value: Any, strings: LongStrings) -> Any:
    """The value with its strings set aside, quoted as they will be written."""
    if isinstance(value, Mapping):
        return {key: _writable(part, strings) for key, part in value.items()}
    if isinstance(value, list):
        return [_writable(part, strings) for part in value]
    return strings.set_aside(_quoted(value)) if isinstance(value, str) else value


def _quoted(text: str) -> str:
    """Text as a TOML string. Text of several lines stays in lines."""
    if "\n" in text and text.replace("\n", "").isprintable():
        if "\\" not in text and '"""' not in text:
            return f'"""\n{text}"""'
        if "'''" not in text:
            return f"'''\n{text}'''"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
