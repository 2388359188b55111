"""Reading TOML that may hold maps of millions of cells, within limits.

TOML parsers take a string one character at a time, so long strings are set aside while they work.
"""

import re
import tomllib
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, Self

from gridlab.errors import InputError

Table = dict[str, Any]

MAX_NESTING = 16
MAX_TEXT = 500_000
"""The most characters in a file, apart from those in long strings."""

_LONG = 200
STRING_OR_COMMENT = re.compile(
    r'''  \#[^\n]*
        | """ (?: [^"\\]+ | \\. | "(?!"") )*+ "{0,5}
        | \'\'\' (?: [^']+ | '(?!'') )*+ '{0,5}
        | " (?: [^"\\\n]+ | \\. )*+ "?
        | ' [^'\n]* '?''',
    re.VERBOSE | re.DOTALL,
)
_MARK = "\ue000set aside "
_HINTS = {
    r"\\\(": "text that holds TeX goes between three single quotes, '''",
    r"=\s*[\d.]+\s*/": 'write a fraction in quotes, as "1/3"',
    r"=\s*-?\d+,\d": "write decimals with a point",
    r"\xa0": "replace its no-break spaces with plain ones",
    r"[“”‘’]": "use straight quotes",
    r"=\s*(True|False)": "write true and false in lower case",
    r"=\s*[A-Za-z]": "put text in quotes",
    r"^[^=\[]*$": 'the rows of a map go between a line map = """ and a line """',
}


class ListedTable(dict[str, Any]):
    """A table that was read from a list, such as a step. Saving finds its comments by its `origin`."""

    origin: int
    """Its index in the file's list."""

    @classmethod
    def at(cls, origin: int, keys: Mapping[str, Any]) -> Self:
        table = cls(keys)
        table.origin = origin
        return table

    def __or__(self, keys: Any) -> Any:
        return self.at(self.origin, {**self, **keys})


def edited(table: Mapping[str, Any], keys: Table) -> Table:
    """The table with these keys in place of its own. It keeps its comments, wherever it is moved."""
    return ListedTable.at(table.origin, keys) if isinstance(table, ListedTable) else keys


class LongStrings:
    """Strings as they are written, quotes included, each replaced for now by a short mark."""

    def __init__(self) -> None:
        self._written: dict[str, str] = {}

    def set_aside(self, written: str) -> str:
        mark = f"{_MARK}{len(self._written)}"
        self._written[mark] = written
        return mark

    def shorten(self, text: str) -> str:
        """The text with its long strings set aside. Raises InputError if it is still too long."""
        parts, position, size = [], 0, 0
        for token in STRING_OR_COMMENT.finditer(text):
            if token.end() - token.start() > _LONG and text[token.start()] != "#":
                parts += [text[position : token.start()], f'"{self.set_aside(token[0])}"']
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
            items = enumerate(map(self.fill, value))
            return [ListedTable.at(index, item) if isinstance(item, dict) else item for index, item in items]
        if isinstance(value, int) and value.bit_length() > 64:
            raise InputError("a whole number is too large")
        return _unquote(self._written[value]) if isinstance(value, str) and value in self._written else value


def read_toml(text: str) -> Table:
    strings = LongStrings()
    short = strings.shorten(text)
    _check_nesting(STRING_OR_COMMENT.sub("text", short))
    try:
        table: Table = strings.fill(tomllib.loads(short))
    except tomllib.TOMLDecodeError:
        raise _syntax_error(text) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a whole number is too large") from None
    return table


def table_in(parent: Mapping[str, Any], key: str) -> Table:
    """The table under `key`, or an empty one."""
    if not isinstance(table := parent.get(key, {}), dict):
        raise InputError(f"{key} must be a table, not {table!r:.60}")
    return table


def _check_nesting(bare: str) -> None:
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", bare))
    if max(depths, default=0) > MAX_NESTING or re.search(rf"(\.[ \t]*[\w-]+[ \t]*){{{MAX_NESTING}}}", bare):
        raise InputError(f"tables and lists are nested too deeply: the limit is {MAX_NESTING} levels")


def _syntax_error(text: str) -> InputError:
    """The error for invalid TOML, from parsing the whole text, so that its line is the one the user sees."""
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
