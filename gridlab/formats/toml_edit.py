"""Changing what a TOML text means, while its layout and comments stay as they were typed."""

import json
from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Item

from gridlab.errors import InputError
from gridlab.formats.toml_comments import TableComments, comments_in
from gridlab.formats.toml_text import ListedTable, LongStrings, Table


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
        if key in old and is_unchanged(old[key], value):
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
    """For each table of `new` that is one of `old`, its index there: it was read from it, or is its equal."""
    origins: dict[int, int] = {}
    spare = list(range(len(old)))
    for index, table in sorted(enumerate(new), key=lambda pair: not isinstance(pair[1], ListedTable)):
        found = [table.origin] if isinstance(table, ListedTable) else [at for at in spare if old[at] == table]
        if found and found[0] in spare:
            origins[index] = found[0]
            spare.remove(found[0])
    return origins


def is_unchanged(old: object, new: object) -> bool:
    """Whether two values are equal, and no two equal tables in a list have changed places."""
    if isinstance(new, list):
        return old == new and all(getattr(item, "origin", at) == at for at, item in enumerate(new))
    return old == new and (
        not isinstance(new, dict) or all(is_unchanged(item, item) for item in new.values())
    )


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
    if "\\" in text and text.isprintable() and "'''" not in text:  # TeX stays readable
        return f"'''{text}'''"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
