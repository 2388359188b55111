"""Maps as people bring them: typed, printed by a program, or saved by a spreadsheet."""

import re
from collections.abc import Iterable
from itertools import pairwise

from gridlab.errors import InputError
from gridlab.formats.disk import with_plain_newlines
from gridlab.formats.map_lists import ABBREVIATED, MAX_LINES, SECOND_MAP, rows_in_lists
from gridlab.worlds.rows import MAX_CELLS, TOO_MANY_CELLS, encode_rows, write_rows

_BLANK = "\0"  # an empty cell of a table
_STRAIGHTENED = {"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "\u200b": "", _BLANK: "�"}
_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\033|␛|\^\[)?\[\d\d?(?:;\d\d?)*m")
_REMARK = re.compile(r"(?:^|\s)(?:\(|<-|←|//|--\s|[A-Z]\s?[:=]\s?[a-z]{2})|(?<=\S)\s+#\s+[^\W\d_]{2}")
_LABEL = re.compile(r"""\s*(?:(?i:row)\s*\d+\s*[:=]|\w+\s*=\s*(?=["'])|```\w*\s*$|sep=.$)""")
_ROW_NUMBER = re.compile(r"""[\s|]*"?\d+"?[:.)]?(?=[\s,;|])""")
_SEPARATORS = "|│;,/\t"
_RULER = "+-=_:|`" + "".join(map(chr, range(0x2500, 0x2580)))


class _Line:
    """A row is one word, or single characters set apart. Anything else is prose."""

    def __init__(self, number: int, words: list[str]) -> None:
        filled = [word for word in words if word != _BLANK]
        self.number = number
        self.words = filled[0].split() if len(filled) == 1 and len(filled[0]) > 1 else words
        self.cells = "".join(self.words)
        self.is_prose = 1 < len(self.words) < len(self.cells)


def read_rows(text: str, symbols: Iterable[str]) -> list[str]:
    """The rows of the map in `text`, written in `symbols`. What is broken or ambiguous is refused."""
    symbols = list(symbols)
    lines = _without_margins(_Reader("".join(symbols)).rows(text))
    codes = {symbol: code for code, symbol in enumerate(symbols)}
    cells = encode_rows(list(lines.values()), codes, place=lambda row: f"line {list(lines)[row].number}: ")
    return write_rows(cells, symbols)


class _Reader:
    """Punctuation counts as such only where it is not one of the world's symbols."""

    def __init__(self, symbols: str) -> None:
        self._symbols = symbols
        self._known = dict.fromkeys(map(ord, symbols + symbols.lower()))

    def rows(self, text: str) -> list[_Line]:
        if not text.strip():
            raise InputError("the map is empty")
        text = self._tidied(text)
        if max(text.count("\n"), text.count("]") - 1) > MAX_LINES:
            raise InputError(f"a plain map can have at most {MAX_LINES:,} lines")
        longest = max(text.split("\n"), key=len)
        if max(sum(map(text.count, self._symbols)) // 2, *map(longest.count, " " + _SEPARATORS)) > MAX_CELLS:
            raise InputError(TOO_MANY_CELLS)
        if self._spare("'\"") and (rows := rows_in_lists(text, self._share_known)):
            return [_Line(number, [word.strip() or _BLANK for word in strings]) for number, strings in rows]
        lines = self._lines(text)
        rows_found = self._between_titles_and_notes(lines) or self._nearest_to_rows(lines)
        self._check_one_map(rows_found)
        return rows_found

    def _spare(self, punctuation: Iterable[str]) -> str:
        return "".join(sign for sign in punctuation if ord(sign) not in self._known)

    def _share_known(self, cells: str) -> float:
        filled = cells.replace(_BLANK, "")
        return 1 - len(filled.translate(self._known)) / len(filled) if filled else 0.0

    def _tidied(self, text: str) -> str:
        text = with_plain_newlines(text)
        for sign in self._spare(_STRAIGHTENED):
            text = text.replace(sign, _STRAIGHTENED[sign])
        if self._spare("\\"):
            text = text.replace("\\n", "\n")
        return _COLOUR.sub("", text) if "[" in text and self._spare("m") else text

    def _lines(self, text: str) -> list[_Line]:
        """Without blank lines and the rules of a box. A closing bracket ends a row too."""
        ruler = self._spare(_RULER) + " \t"
        lines = (
            _Line(number, self._words(self._without_remarks(part)))
            for number, line in enumerate(text.split("\n"), 1)
            for part in (re.split(r"\],?", line) if self._spare("]") else [line])
            if part.strip(ruler)
        )
        return [line for line in lines if line.cells.strip(_BLANK)]

    def _without_remarks(self, line: str) -> str:
        if self._share_known(line) == 1:
            return line
        digits_are_tiles = any(map(str.isdigit, self._symbols))
        if label := _LABEL.match(line) or (not digits_are_tiles and _ROW_NUMBER.match(line)):
            line = line[label.end() :]
        remark = _REMARK.search(line)
        if remark and self._share_known(line[remark.start() :].replace(" ", "")) < 1:
            return line[: remark.start()]
        return line

    def _words(self, line: str) -> list[str]:
        for sign in self._spare("\"'[]`"):
            line = line.replace(sign, " ")
        separator = next((sign for sign in self._spare(_SEPARATORS) if sign in line.strip()), None)
        return [word.strip() or _BLANK for word in line.split(separator)] if separator else line.split()

    def _between_titles_and_notes(self, lines: list[_Line]) -> list[_Line]:
        clean = [
            at for at, line in enumerate(lines) if not line.is_prose and self._share_known(line.cells) == 1
        ]
        if not clean:
            return []
        top, bottom = lines[clean[0]], lines[clean[-1]]
        width, spacing = len(top.cells.strip(_BLANK)), _spacing(lines[clean[0] : clean[-1] + 1])
        mistyped = [
            at
            for at, line in enumerate(lines)
            if not clean[0] <= at <= clean[-1]
            and self._is_mistyped_row(
                line, width, top.number - spacing <= line.number <= bottom.number + spacing
            )
        ]
        return lines[min(clean + mistyped) : max(clean + mistyped) + 1]

    def _is_mistyped_row(self, line: _Line, width: int, adjoins: bool) -> bool:
        """Whether a line outside the map is more like one of its rows than like a title or a note."""
        cells = line.cells.strip(_BLANK)
        share, is_text = self._share_known(cells), line.is_prose or cells.istitle()
        if cells.isdigit() and share < 0.5:  # the columns' numbers
            return False
        if line.is_prose:
            lengths = [len(word) for word in line.words if self._share_known(word) == 1]
            if (adjoins and width in lengths) or lengths.count(1) > max(width / 2, len(line.words) / 2):
                return True
        if len(cells) == width:
            return share >= 0.5 or (adjoins and not is_text)
        return share > (0.8 if is_text else 0.5)

    def _nearest_to_rows(self, lines: list[_Line]) -> list[_Line]:
        """With no clean row: all of the rows on one line, or else the lines whose faults to name."""
        near = [line for line in lines if self._share_known(line.cells) >= 0.5]
        if not near:
            raise InputError(f"found no map: rows are made of the tiles {' '.join(self._symbols)}")
        words = [word for word in near[0].words if word != _BLANK]
        if len(near) == 1 and min(map(len, words)) > 1 and len(words) <= MAX_LINES:
            return [_Line(near[0].number, [word]) for word in words]
        return near

    def _check_one_map(self, rows: list[_Line]) -> None:
        for row in rows:
            if row.is_prose and "..." in row.words:
                raise InputError(f"line {row.number}: {ABBREVIATED}")
            if row.is_prose:
                raise InputError(
                    f"line {row.number} is not a row of the map: a row is one word, or single tiles "
                    f"set apart, and the tiles are {' '.join(self._symbols)}"
                )
        spacing = _spacing(rows)
        breaks = [at for at in range(1, len(rows)) if rows[at].number - rows[at - 1].number > spacing]
        blocks = [rows[start:end] for start, end in pairwise([0, *breaks, len(rows)]) if end - start > 1]
        maps = [block for block in blocks if any("S" in row.cells.upper() for row in block)]
        if len(maps) > 1:
            raise InputError(f"line {maps[1][0].number}: {SECOND_MAP}")


def _spacing(rows: list[_Line]) -> int:
    """How many lines apart the rows are written."""
    return max(1, min((below.number - above.number for above, below in pairwise(rows)), default=1))


def _without_margins(lines: list[_Line]) -> dict[_Line, str]:
    """Each line's cells, less the empty columns around a table. An empty cell inside could mean anything."""
    left = min(len(line.cells) - len(line.cells.lstrip(_BLANK)) for line in lines)
    rows = {line: line.cells[left:].rstrip(_BLANK) for line in lines}
    for row, (line, cells) in enumerate(rows.items()):
        if _BLANK in cells:
            place = f"line {line.number}: row {row}, column {cells.index(_BLANK)}"
            raise InputError(f"{place} is empty; write . for floor")
    return rows
