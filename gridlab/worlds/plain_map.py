"""Maps as people bring them: typed, printed by Python, or saved by a spreadsheet. Nothing is executed."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from gridlab.errors import InputError
from gridlab.worlds.rows import MAX_CELLS, encode_rows, write_rows

MAX_LINES = 100_000

_BLANK = "\0"  # an empty cell of a table
_STRAIGHTENED = {"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "\ufeff": "", "\u200b": "", "\0": "�"}
_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\033|␛|\^\[)?\[\d\d?(?:;\d\d?)*m")
_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""
_LISTS = [
    re.compile(rf"""\{left}(?:[^\{left}\{right}'"#]+|{_QUOTED}|#.*)*+\{right}""")
    for left, right in ("[]", "()")
]
_REMARK = re.compile(r"(?:^|\s)(?:\(|<-|←|//|--\s|[A-Z]\s?[:=]\s?[a-z]{2})|(?<=\S)\s+#\s+[^\W\d_]{2}")
_LABEL = re.compile(r"""\s*(?:(?i:row)\s*\d+\s*[:=]|\w+\s*=\s*(?=["']))""")
_ROW_NUMBER = re.compile(r"""\s*\|?\s*"?\d+"?[:.)]?(?=[\s,;|])""")
_RULER = "+-=_:|`" + "".join(map(chr, range(0x2500, 0x2580)))
_ABBREVIATED = "the map is abbreviated with '...'; print all of it, as with print(desc.tolist())"


class _Line(NamedTuple):
    number: int
    cells: str
    prose: bool = False
    """Whether it is made of words, where a row is one word or single characters."""


def read_rows(text: str, symbols: Iterable[str]) -> list[str]:
    """The rows of the map in `text`, written in `symbols`. What is broken or ambiguous is refused."""
    reader = _Reader(symbols)
    text = reader.tidy(text)
    if not text.strip():
        raise InputError("the map is empty")
    if text.count("\n") > MAX_LINES:
        raise InputError(f"a plain map can have at most {MAX_LINES:,} lines")
    if sum(map(text.count, reader.symbols)) > 2 * MAX_CELLS:
        raise InputError(f"the map has too many cells; the limit is {MAX_CELLS:,} cells")
    lines = _without_margins(reader.rows_of_lists(text) or reader.rows_of_lines(text))
    codes = {symbol: code for code, symbol in enumerate(reader.symbols)}
    cells = encode_rows(
        [line.cells for line in lines], codes, place=lambda row: f"line {lines[row].number}: "
    )
    return write_rows(cells, reader.symbols)


class _Reader:
    """Punctuation counts as such only where it is not one of the world's symbols."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(symbols)
        self._known = "".join(self.symbols) + "".join(self.symbols).lower()
        self._drop_known = dict.fromkeys(map(ord, self._known))

    def _spare(self, punctuation: Iterable[str]) -> list[str]:
        return [sign for sign in punctuation if sign not in self._known]

    def _share_known(self, cells: str) -> float:
        filled = cells.replace(_BLANK, "")
        return 1 - len(filled.translate(self._drop_known)) / len(filled) if filled else 0.0

    def tidy(self, text: str) -> str:
        for sign in self._spare(_STRAIGHTENED):
            text = text.replace(sign, _STRAIGHTENED[sign])
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if self._spare("\\"):
            text = text.replace("\\n", "\n")
        return _COLOUR.sub("", text) if "[" in text and self._spare("m") else text

    def rows_of_lists(self, text: str) -> list[_Line]:
        """The rows in Python's or numpy's lists of quoted strings; none if there are no such lists."""
        if not self._spare("'\"") or not re.search(r"""[\[(]\s*(?:#.*\s*)?b?['"]""", text):
            return []
        found = next(filter(None, (self._lists(pattern, text) for pattern in _LISTS)), [])
        if not found:
            return []
        bare = re.sub(rf"{_QUOTED}|#.*", "", _LISTS[0].sub(lambda each: "..." * _has_gap(each[0]), text))
        if re.search(r"\.\.\.", bare[bare.find("[") : bare.rfind("]")]) or any(
            _has_gap(source) for _, source, _ in found
        ):
            raise InputError(f"line {found[0][0]}: {_ABBREVIATED}")
        if bare.count("[") != bare.count("]"):
            raise InputError(f"line {found[-1][0]}: the brackets don't match; is part of the map missing?")
        if len(found) > 1 or bare.count("["):
            if all(len(strings) == 1 or max(map(len, strings)) <= 1 for _, _, strings in found):
                return [_Line(number, self._joined(strings)) for number, _, strings in found]
            if len(found) > 1:
                raise InputError(f"line {found[1][0]}: a second map begins here; keep only one")
        number, source, strings = found[0]
        if len(strings) > 1 and max(map(len, strings)) == 1:
            raise InputError(f"line {number}: one flat list of cells doesn't say where the rows end")
        first = number + source[: source.find(strings[0])].count("\n")
        step = source.count("\n") >= len(strings) - 1
        return [self._split(first + row * step, string) for row, string in enumerate(strings)]

    def _joined(self, strings: list[str]) -> str:
        if len(strings) == 1:
            return self._split(0, strings[0]).cells
        return "".join(string.strip() or _BLANK for string in strings)

    def _lists(self, pattern: re.Pattern[str], text: str) -> list[tuple[int, str, list[str]]]:
        """The innermost lists that hold tiles: the line, the text and the strings of each."""
        found, number, position = [], 1, 0
        for count, each in enumerate(pattern.finditer(text)):
            if count > MAX_LINES:
                raise InputError(f"a plain map can have at most {MAX_LINES:,} rows")
            number, position = number + text.count("\n", position, each.start()), each.start()
            strings = [string[1:-1] for string in re.findall(rf"({_QUOTED})|#.*", each[0]) if string]
            is_subscript = len(strings) == 1 and re.match(r"\w", text[max(position - 1, 0)])
            if strings and not (is_subscript and self._share_known(strings[0]) < 1):
                found.append((number, each[0], strings))
        return found if any(self._share_known("".join(strings)) >= 0.5 for _, _, strings in found) else []

    def rows_of_lines(self, text: str) -> list[_Line]:
        """The rows among lines of text, without the titles above them and the notes below."""
        ruler = "".join(self._spare(_RULER)) + " \t"
        lines = [
            self._split(number, self._without_remarks(part))
            for number, line in enumerate(text.split("\n"), 1)
            for part in (line.split("]", MAX_LINES) if self._spare("]") else [line])
            if part.strip(ruler)
        ]
        lines = [line for line in lines if line.cells.strip(_BLANK)]
        rows = [index for index, line in enumerate(lines) if self._is_row(line)]
        if not rows:
            return self._run_together(text, lines)
        first, last = rows[0], rows[-1]
        width = len(lines[first].cells.strip(_BLANK))
        gap = lines[first + 1].number - lines[first].number if last > first else 1
        for index, line in enumerate(lines):
            apart = max(lines[first].number - line.number, line.number - lines[last].number)
            if (index < first or index > last) and self._is_mistyped_row(line, width, apart <= gap):
                first, last = min(first, index), max(last, index)
        return self._one_map(lines[first : last + 1], gap)

    def _is_row(self, line: _Line) -> bool:
        return not line.prose and self._share_known(line.cells) == 1

    def _without_remarks(self, line: str) -> str:
        if self._share_known(line) == 1:
            return line
        if label := _LABEL.match(line) or (
            not any(map(str.isdigit, self.symbols)) and _ROW_NUMBER.match(line)
        ):
            line = line[label.end() :]
        remark = _REMARK.search(line)
        is_tiles = remark and self._share_known("".join(line[remark.start() :].split())) == 1
        return line[: remark.start()] if remark and not is_tiles else line

    def _split(self, number: int, line: str) -> _Line:
        for sign in self._spare("\"'[]`"):
            line = line.replace(sign, " ")
        separators = [sign for sign in self._spare("|│;,&") if sign in line] or ["\t"] * (
            "\t" in line.strip()
        )
        if separators:
            words = [word.strip() or _BLANK for word in line.split(separators[0])]
        else:
            words = line.split()
        filled = [word for word in words if word != _BLANK]
        if len(filled) == 1:
            return _Line(
                number, "".join(filled[0].split()), len(filled[0].split()) not in _spacings(filled[0])
            )
        if "..." in filled and sum(len(word) == 1 for word in filled) == len(filled) - 1 > 1:
            raise InputError(f"line {number}: {_ABBREVIATED}")
        cells = "".join(words)
        return _Line(number, cells, len(cells) > len(words))

    def _is_mistyped_row(self, line: _Line, width: int, adjoins: bool) -> bool:
        """Whether a line outside the map is more like one of its rows than like a title or a note."""
        cells = line.cells.strip(_BLANK)
        share = self._share_known(cells)
        is_word = line.prose or cells.istitle()
        if cells.isdigit() and share < 0.5:
            return False
        if len(cells) == width:
            return share >= 0.5 or (adjoins and not is_word)
        tail = cells[-width:]
        is_labelled = width > 2 and tail.isupper() and self._share_known(tail) == 1 and adjoins
        return is_labelled or share > (0.8 if is_word else 0.5)

    def _run_together(self, text: str, lines: list[_Line]) -> list[_Line]:
        """With no line that is a row: all rows on one line, or else the lines that come nearest."""
        near = [line for line in lines if self._share_known(line.cells.replace("/", "")) >= 0.5]
        if not near:
            raise InputError(f"found no map: rows are made of the tiles {' '.join(self.symbols)}")
        if len(near) > 1:
            return self._one_map(near, 1)
        words = re.findall(r"""[^\s,;/|"'\[\]]+""", text.split("\n")[near[0].number - 1].split("=")[-1])
        return [_Line(near[0].number, word) for word in words] if min(map(len, words)) > 1 else near

    def _one_map(self, lines: list[_Line], gap: int) -> list[_Line]:
        for line in lines:
            if line.prose:
                raise InputError(
                    f"line {line.number} is not a row of the map: a row is one word, or single tiles "
                    f"set apart, and the tiles are {' '.join(self.symbols)}"
                )
        breaks = [row for row in range(1, len(lines)) if lines[row].number - lines[row - 1].number > gap]
        blocks = [lines[start:end] for start, end in pairwise([0, *breaks, len(lines)])]
        maps = [
            block for block in blocks if len(block) > 1 and any("S" in row.cells.upper() for row in block)
        ]
        if len(maps) > 1:
            raise InputError(f"line {maps[1][0].number}: a second map begins here; keep only one")
        return lines


def _spacings(row: str) -> tuple[int, int]:
    """How many words a row has, when its cells are run together and when they are spaced."""
    return 1, len("".join(row.split()))


def _has_gap(source: str) -> bool:
    return "..." in source and "..." in re.sub(rf"{_QUOTED}|#.*", "", source)


def _without_margins(lines: list[_Line]) -> list[_Line]:
    """Drop the empty columns around a table. An empty cell inside it could mean anything."""
    left = min(len(line.cells) - len(line.cells.lstrip(_BLANK)) for line in lines)
    lines = [line._replace(cells=line.cells[left:].rstrip(_BLANK)) for line in lines]
    for row, line in enumerate(lines):
        if (column := line.cells.find(_BLANK)) >= 0:
            raise InputError(f"line {line.number}: row {row}, column {column} is empty; write . for floor")
    return lines
