"""Maps in a program's lists: strings that are rows, or lists of cells. They are matched, never executed."""

import re
from collections.abc import Iterator
from functools import partial

from gridlab.errors import InputError
from gridlab.formats.map_lines import ABBREVIATED, RULER, SECOND_MAP, MapRow, check_lines, has_words
from gridlab.worlds.alphabet import NUMBER, Alphabet
from gridlab.worlds.rows import Symbol, row_of
from gridlab.worlds.spacing import split_cells

_STRING = r"""b?'[^'\n]*'|b?"[^"\n]*\""""
_ITEM = rf"""{_STRING}|[^\s,;'"]+"""
_OPENING = r"(?:(?<!\w)\[|[({](?=[^(){}]*?,))"  # but not of a subscript, or of a word in parentheses
_FLAT = rf"""{_OPENING}(?:[^][(){{}}'"]++|{_STRING})++[\])}}]"""  # a list that holds no other
_RUN = rf"{_FLAT}(?:[\s,;]*+{_FLAT})*+"  # such lists side by side
# A run, perhaps in a list of its own, with any + or * beside it, which shows that it is worked out.
_LIST = rf"(?:\+ *)?(?:[\[({{]\s*+{_RUN}[\s,;]*+[\])}}]|{_RUN})(?: *[*+])?"
# The opening of a list that holds strings.
_OF_STRINGS = r"""(?<!\w)\[\s*+(?:#.{0,200}+\s*+)?(?:[-+\d.]++,\s*+)*+b?['"]"""
_COMPUTED = "the list is worked out by code, which is never run; paste what printing it gives"


def rows_in_lists(text: str, alphabet: Alphabet) -> list[MapRow]:
    """The rows of the map that the text holds as a list, or none if its map is not in a list."""
    if not any(bracket in text for bracket in "[({") or len(alphabet.unknown("[]'\"")) < 4:
        return []
    code = _plain_code(text)
    lists = list(_matches(_LIST, code, 1))
    around = re.sub(rf"{_LIST}|{_STRING}", lambda found: "=" + "\n=" * found[0].count("\n"), code)
    around = re.sub(r"(?<=\w)\[[\w=]*\](?:\[\])*", "", around)  # subscripts
    if _are_only_notes(text, around, alphabet):
        return []

    grids = [(line, source) for line, source in lists if _is_grid(source)]
    maps = [(line, source) for line, source in grids if _is_mostly_tiles(source, alphabet)]
    line, source = max(maps or grids, key=lambda grid: len(grid[1]), default=(0, ""))
    stray = around.count("\n", 0, around.find("[" if "[" in around else "]")) + 1
    if (lists or re.search(_OF_STRINGS, code)) and around.count("[") != around.count("]"):
        raise InputError(f"line {stray}: the brackets don't match; is part of the map missing?")
    is_whole = re.match(rf".\s*[\[({{]|{_FLAT}$", source)
    if source.strip("*+") != source or (lists and "[" in around and not is_whole):
        raise InputError(f"line {line or stray}: {ABBREVIATED if '...' in around else _COMPUTED}")
    if len(maps) > 1:
        raise InputError(f"line {maps[1][0]}: {SECOND_MAP}")
    if not grids and len(lists) == 1 and re.match(r"\[\s*(?:b?['\"].['\"][\s,]*){2}", lists[0][1]):
        raise InputError(f"line {lists[0][0]}: one flat list doesn't say where the rows end")
    return _rows_of(line, source, alphabet) if grids else []


def _plain_code(text: str) -> str:
    """The text without comments, and without calls such as np.str_('S') and list('SFF')."""
    code = re.sub(rf"(?:np\.\w+|list|tuple)\(({_STRING}|[-\d.]+)\)|\.split\(\)", r"\1", text)
    comment = "#.*" if re.search(_OF_STRINGS, code) else r"# +\w\w.*"
    return re.sub(rf"({_STRING})|{comment}", r"\1", code) if re.search("#[^'\"]", code) else code


def _are_only_notes(text: str, around: str, alphabet: Alphabet) -> bool:
    """Whether bare rows stand beside the lists. `around` is the text with = for each list and string."""
    pairs = zip(text.split("\n"), around.split("\n"), strict=True)
    plain = (line for line, rest in pairs if line.strip(f" #,{RULER}") and not re.search("[][(){}=]", rest))
    return sum(not has_words(line, alphabet) for line in plain) > 1


def _matches(pattern: str, text: str, line: int) -> Iterator[tuple[int, str]]:
    """Each match with its line, where the text begins on `line`."""
    position = 0
    for count, found in enumerate(re.finditer(pattern, text), 1):
        check_lines(count)
        line, position = line + text.count("\n", position, found.start()), found.start()
        yield line, found[0]


def _is_grid(source: str) -> bool:
    """Whether this is a list of lists or of rows, and not a pair, a call's arguments or a single row."""
    if re.search(rf"""^[+ ]*.\s*[\[({{]|\][ ,]*\[|['"]\s*[\])][\s,]*[\[(]|\][\s,]*{_OF_STRINGS}""", source):
        return True
    items = re.findall(_ITEM, source.strip("+* ")[1:-1])
    rows = sum(item != _unquoted(item) and len(_unquoted(item)) > 1 for item in items)
    return 2 * rows > len(items) > 1 and ":" not in items


def _is_mostly_tiles(source: str, alphabet: Alphabet) -> bool:
    sample = "".join(map(_unquoted, re.findall(_ITEM, re.sub(r"[][(){}]", " ", source[:1000]))))
    return alphabet.share(sample) >= 0.5 or "'S'" in source or '"S"' in source


def _rows_of(line: int, source: str, alphabet: Alphabet) -> list[MapRow]:
    flats = [(at, flat[1:-1]) for at, flat in _matches(_FLAT, source, line)]
    if "..." in source and "..." in re.sub(_STRING, "", source).replace(",", " ").split():
        raise InputError(f"line {line}: {ABBREVIATED}")
    is_column = all(re.fullmatch(rf"\s*(?:{_STRING}|[A-Z.#]+)[\s,]*", flat) for _, flat in flats)
    if not is_column and (flats[1:] or not _is_grid(f"[{flats[0][1]}]")):
        symbol_of = partial(_symbol, among_strings="'" in source or '"' in source)
        return [MapRow(at, row_of(re.findall(_ITEM, flat), symbol_of)) for at, flat in flats]
    items = [found for at, flat in flats for found in _matches(_ITEM, flat, at)]
    if not is_column and (names := [at for at, item in items if item == _unquoted(item)]):
        raise InputError(f"line {names[0]}: {_COMPUTED}")
    rows = split_cells([_unquoted(item).removesuffix("\\n") for _, item in items], alphabet, quoted=True)
    return [MapRow(items[index][0], cells) for index, cells in rows.items()]


def _symbol(item: str, among_strings: bool) -> Symbol:
    """An item as a cell. Only among strings is a bare number a number, and not just another symbol."""
    return float(item.replace("−", "-")) if among_strings and NUMBER.fullmatch(item) else _unquoted(item)


def _unquoted(item: str) -> str:
    return item.removeprefix("b")[1:-1] if item[-1] in "'\"" else item
