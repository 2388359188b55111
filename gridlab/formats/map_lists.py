"""Maps in Python's or numpy's lists of quoted strings. They are matched as text, and never executed."""

import re
from collections.abc import Callable
from typing import NamedTuple

from gridlab.errors import InputError

MAX_LINES = 100_000
ABBREVIATED = "the map is abbreviated with '...'; print all of it, as with print(desc.tolist())"
SECOND_MAP = "a second map begins here; keep only one"

_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""
_STRING_OR_COMMENT = re.compile(rf"({_QUOTED})|#.*")
_INNERMOST_LIST = re.compile(rf"""\[(?:[^][#'"]+|{_QUOTED}|#.*)*+\]""")
_INNERMOST_TUPLE = re.compile(rf"""\((?:[^()#'"]+|{_QUOTED}|#.*)*+\)""")


class _List(NamedTuple):
    line: int
    source: str
    strings: list[str]


def rows_in_lists(text: str, share_known: Callable[[str], float]) -> list[tuple[int, list[str]]]:
    """Each row's line and strings, or nothing if the text has no such lists.

    `share_known` says how much of a string is tiles.
    """
    if not re.search(r"""[\[(]\s*(?:#.*\s*)?b?['"]""", text):
        return []
    lists = _lists_of_tiles(_INNERMOST_LIST, text, share_known)
    lists = lists or [
        each for each in _lists_of_tiles(_INNERMOST_TUPLE, text, share_known) if each.strings[1:]
    ]
    if not lists:
        return []
    around = _bare(_INNERMOST_LIST.sub("", text))
    between = around[around.find("[") : around.rfind("]")]
    if "..." in between or any("..." in each.source and "..." in _bare(each.source) for each in lists):
        raise InputError(f"line {lists[0].line}: {ABBREVIATED}")
    if around.count("[") != around.count("]"):
        raise InputError(f"line {lists[-1].line}: the brackets don't match; is part of the map missing?")
    each_is_a_row = all(len(each.strings) == 1 or max(map(len, each.strings)) <= 1 for each in lists)
    if each_is_a_row and (len(lists) > 1 or "[" in around):
        return [(each.line, each.strings) for each in lists]
    if len(lists) > 1:
        raise InputError(f"line {lists[1].line}: {SECOND_MAP}")
    return _rows_of(lists[0])


def _rows_of(flat: _List) -> list[tuple[int, list[str]]]:
    line, source, strings = flat
    if len(strings) > 1 and max(map(len, strings)) == 1:
        raise InputError(f"line {line}: one flat list of cells doesn't say where the rows end")
    if len(strings) > MAX_LINES:
        raise InputError(f"a plain map can have at most {MAX_LINES:,} rows")
    first = line + source.count("\n", 0, source.find(strings[0]))
    a_line_each = source.count("\n") >= len(strings) - 1
    return [(first + row * a_line_each, [string]) for row, string in enumerate(strings)]


def _lists_of_tiles(pattern: re.Pattern[str], text: str, share_known: Callable[[str], float]) -> list[_List]:
    lists, line, position = [], 1, 0
    for count, found in enumerate(pattern.finditer(text)):
        if count > MAX_LINES:
            raise InputError(f"a plain map can have at most {MAX_LINES:,} rows")
        line, position = line + text.count("\n", position, found.start()), found.start()
        strings = [string[1:-1] for string in _STRING_OR_COMMENT.findall(found[0]) if string]
        is_subscript = len(strings) == 1 and text[position - 1 : position].isalnum()
        if strings and not is_subscript:
            lists.append(_List(line, found[0], strings))
    return lists if any(share_known("".join(each.strings)) >= 0.5 for each in lists) else []


def _bare(code: str) -> str:
    return _STRING_OR_COMMENT.sub("", code)
