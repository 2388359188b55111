"""What the spaces in a map's rows mean: the gaps between cells, margins, or floor."""

import re
from collections.abc import Sequence

_CELL_WORD = re.compile(r"\S|[-+−]?(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+")


def split_cells(lines: Sequence[str], quoted: bool = False) -> dict[int, Sequence[str]]:
    """The cells of each line that is a row, by the line's index. A cell that is a space is floor.

    Spaces set cells apart if all rows have their symbols in the same, evenly spaced columns. Otherwise they
    are floor, apart from the margins of rows that are not `quoted`. The rows may differ in length.
    """
    lines = [line if line.isprintable() else re.sub(r"\s", " ", line) for line in lines]
    filled = {index: line for index, line in enumerate(lines) if line.strip()}
    unspaced: dict[int, Sequence[str]] = {index: line.replace(" ", "") for index, line in filled.items()}
    if not filled or not any(" " in line for line in lines):
        return unspaced
    lined_up = _are_lined_up(list(filled.values()))
    if lined_up and _are_as_long(unspaced):
        return unspaced
    if not lined_up and are_numbers(list(filled.values())):
        return {index: line.split() for index, line in filled.items()}

    with_floor = _with_floor(lines, quoted)
    # A map that writes its floor has other uses for spaces, unless they fill it out exactly.
    is_untidy = writes_floor(lines) and all(
        len(line.split()) in (1, len(unspaced[index])) for index, line in filled.items()
    )
    is_exact = len(set(map(len, filled.values()))) == 1 and (quoted or not _have_one_layout(filled))
    if (is_untidy and not is_exact) or (lined_up and not _are_as_long(with_floor)):
        return unspaced
    return with_floor


def rows_on_one_line(text: str) -> list[str]:
    """The rows of a map such as 'SFF FHF FFG', or none if the text is not of that kind."""
    if re.search(r"[\r\n]|\s\s", text.strip()):
        return []
    words = text.split()
    lengths = set(map(len, words))
    spaces_may_be_floor = not writes_floor([text]) and ("#" in text or len(lengths) > 1)
    return words if len(words) > 1 and min(lengths) > 1 and not spaces_may_be_floor else []


def writes_floor(lines: Sequence[str]) -> bool:
    """Whether the map has a visible symbol for floor, and so has no need of spaces for it."""
    return any(symbol in line for line in lines for symbol in ".Ff")


def _are_as_long(rows: dict[int, Sequence[str]]) -> bool:
    return len(set(map(len, rows.values()))) == 1


def _are_lined_up(lines: list[str]) -> bool:
    """Whether the symbols stand apart in the same, evenly spaced columns. Some rows may end early."""
    first_two = re.match(r"( *)(\S +)\S", max(lines, key=lambda line: len(line.rstrip())))
    if not first_two:
        return False
    indent, step = len(first_two[1]), len(first_two[2])
    return all(line[indent::step].rstrip() == line.replace(" ", "") for line in lines)


def are_numbers(lines: list[str]) -> bool:
    """Whether the cells are set apart and some are numbers of several characters, such as -1 or 10."""
    words: set[str] = set()
    for line in lines:
        if len(own := line.split()) < 2:
            return False
        words.update(own)
    return all(map(_CELL_WORD.fullmatch, words)) and max(map(len, words)) > 1


def _have_one_layout(lines: dict[int, str]) -> bool:
    return len({re.sub(r"\S", "x", line) for line in lines.values()}) == 1


def _with_floor(lines: list[str], quoted: bool) -> dict[int, Sequence[str]]:
    """The rows if each space is floor. Outside quotes, indentation and uneven line ends are left off."""
    if quoted:
        return {index: line for index, line in enumerate(lines) if line}
    filled = {index: line for index, line in enumerate(lines) if line.strip()}
    left = min(len(line) - len(line.lstrip()) for line in filled.values())
    ends, lengths = {len(line.rstrip()) for line in filled.values()}, set(map(len, filled.values()))
    right = max(lengths) if len(lengths) == 1 < len(ends) else max(ends)
    is_open = len(ends) > 1 or any(line[left] == " " for line in filled.values())
    first, last = min(filled), max(filled)
    return {
        index: line[left:right]
        for index, line in enumerate(lines)
        # Where floor reaches the edge, an empty line may be a row whose spaces an editor took away.
        if index in filled or len(line) == right or (is_open and first < index < last)
    }
