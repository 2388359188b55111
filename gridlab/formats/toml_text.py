"""TOML that holds maps of millions of cells: read within limits, and changed without losing its layout.

TOML parsers take a string one character at a time, so long strings are set aside while they work.
"""

import json
import re
import tomllib
from collections.abc import Mapping, MutableMapping
from itertools import accumulate
from typing import Any

from gridlab.errors import InputError

Table = dict[str, Any]

MAX_NESTING = 16
MAX_TEXT = 500_000
"""Characters, apart from those in long strings."""

_LONG = 200
_STRING_OR_COMMENT = re.compile(
    r'''  \#[^\n]*
        | """ (?: [^"\\]+ | \\. | "(?!"") )*+ "{0,5}
        | \'\'\' (?: [^']+ | '(?!'') )*+ '{0,5}
        | " (?: [^"\\\n]+ | \\. )*+ "?
        | ' [^'\n]* '?''',
    re.VERBOSE | re.DOTALL,
)
_MARK = "\ue000set aside "
_HINTS = {
    r"=\s*[\d.]+\s*/": 'write a fraction in quotes, as "1/3"',
    r"=\s*-?\d+,\d": "write decimals with a point",
    r"\xa0": "replace its no-break spaces with plain ones",
    r"[“”‘’]": "use straight quotes",
    r"=\s*(True|False)": "write true and false in lower case",
    r"=\s*[A-Za-z]": "put text in quotes",
    r"^[^=\[]*$": 'the rows of a map go between a line map = """ and a line """',
}


class _Shelf:
    """Strings as they are written, quotes included, each replaced for now by a short mark."""

    def __init__(self) -> None:
        self._written: dict[str, str] = {}

    def put(self, written: str) -> str:
        mark = f"{_MARK}{len(self._written)}"
        self._written[mark] = written
        return mark

    def shorten(self, text: str) -> str:
        parts, position, size = [], 0, 0
        for token in _STRING_OR_COMMENT.finditer(text):
            if token.end() - token.start() > _LONG and text[token.start()] != "#":
                parts += [text[position : token.start()], f'"{self.put(token[0])}"']
                position, size = token.end(), size + len(parts[-2]) + len(parts[-1])
            if size + token.end() - position > MAX_TEXT:
                break
        if size + len(text) - position > MAX_TEXT:
            raise InputError(f"too much text apart from the maps: the limit is {MAX_TEXT:,} characters")
        return "".join([*parts, text[position:]])

    def restore(self, text: str) -> str:
        return re.sub(rf'"({_MARK}\d+)"', lambda found: self._written.get(found[1], found[0]), text)

    def fill(self, value: Any) -> Any:
        """Parsed values, with each mark replaced by the string that it stands for."""
        if isinstance(value, dict):
            return {self.fill(key): self.fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, int) and value.bit_length() > 64:
            raise InputError("a whole number is too large")
        return _unquote(self._written[value]) if isinstance(value, str) and value in self._written else value


def read_toml(text: str) -> Table:
    shelf = _Shelf()
    short = shelf.shorten(text)
    _check_nesting(_STRING_OR_COMMENT.sub("text", short))
    try:
        table: Table = shelf.fill(tomllib.loads(short))
    except tomllib.TOMLDecodeError:
        raise _syntax_error(text) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a whole number is too large") from None
    return table


def _check_nesting(bare: str) -> None:
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", bare))
    if max(depths, default=0) > MAX_NESTING or re.search(rf"(\.[ \t]*[\w-]+[ \t]*){{{MAX_NESTING}}}", bare):
        raise InputError(f"tables and lists are nested too deeply: the limit is {MAX_NESTING} levels")


def _syntax_error(text: str) -> InputError:
    """Parse the whole text, so that the line is the one that the user sees."""
    try:
        tomllib.loads(text)
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = text.rstrip().split("\n")
        number = min(int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(lines), len(lines))
        line = lines[number - 1].strip()[:80]
        hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, line)]
        return InputError("; ".join([f"line {number}, {line!r}, is not valid TOML: {cause}", *hints[:1]]))
    return InputError("a key is too long")


def _unquote(written: str) -> str:
    quotes = written[:3]
    if quotes in ('"""', "'''") and written.endswith(quotes) and (quotes == "'''" or "\\" not in written):
        return written[3:-3].removeprefix("\n")
    if written[0] == written[-1] and "\\" not in written and "\n" not in written:
        return written[1:-1]
    return str(tomllib.loads(f"text = {written}")["text"])


def _quote(text: str) -> str:
    """Text of several lines stays in lines."""
    if "\n" in text and text.replace("\n", "").isprintable():
        if "\\" not in text and '"' * 3 not in text:
            return f'"""\n{text}"""'
        if "'" * 3 not in text:
            return f"'''\n{text}'''"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def comments_in(text: str) -> str:
    """A line for each."""
    return "".join(f"{token}\n" for token in _STRING_OR_COMMENT.findall(text) if token.startswith("#"))


def rewrite_toml(text: str, before: Table, after: Table) -> str:
    """Change `text`, which means `before`, to mean `after`. What is the same in both stays as typed."""
    import tomlkit

    shelf = _Shelf()

    def item(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item(part) for key, part in value.items()}
        if isinstance(value, list):
            return [item(part) for part in value]
        return shelf.put(_quote(value)) if isinstance(value, str) else value

    def merge(typed: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        for key in old.keys() - new.keys():
            typed.pop(key, None)
        for key, value in new.items():
            if key in old and old[key] == value:
                continue
            if key in typed and isinstance(value, dict) and isinstance(old.get(key, {}), dict):
                merge(typed[key], old.get(key, {}), value)
            elif isinstance(typed.get(key), tomlkit.items.AoT) and _are_tables(value):
                typed[key] = tomlkit.items.AoT(merge_tables(list(typed[key]), old[key], value))
            else:
                typed[key] = item(value)

    def merge_tables(typed: list[Any], old: list[Table], new: list[Table]) -> list[Any]:
        """A table that moved takes its comments along, and one that changed in its place keeps them."""
        spare, merged = dict(enumerate(old)), []
        for index, table in enumerate(new):
            origin = next((place for place, other in spare.items() if other == table), None)
            if origin is None and index in spare and spare[index] not in new:
                origin = index
            if origin is None:
                merged.append(tomlkit.item(item(table)))
            else:
                merge(typed[origin], spare.pop(origin), table)
                merged.append(typed[origin])
        return merged

    try:
        document = tomlkit.parse(shelf.shorten(text if not text or text.endswith("\n") else text + "\n"))
        merge(document, before, after)
        return shelf.restore(document.as_string())
    except (tomlkit.exceptions.TOMLKitError, ValueError) as error:
        raise InputError(f"can't be written as TOML: {error}") from None


def _are_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
