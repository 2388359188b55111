"""Maps with a line for each row: bare, in a box or in a spreadsheet's cells, among titles and notes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import mode

from gridlab.errors import InputError
from gridlab.formats.map_labels import is_counting, without_labels
from gridlab.formats.map_text import ABBREVIATED, BORDER_SIGNS, MAX_LINES, SEPARATORS, Alphabet, MapRow
from gridlab.worlds.rows import trimmed
from gridlab.worlds.spacing import are_numbers, rows_on_one_line, split_cells, writes_floor

_CODE = re.compile(r"""^\s*+(?:\w[\w.]*+\s*+=\s*+(?=["'\[])|```\w*\s*$|sep=.$)|(?:\"{3}|'{3})\\?""")
_LAST_NEWLINE = re.compile(r"""\\n(?=["'][\s,;+\\]*$)""")  # of a row that is a string on a line of its own
_FRAMED = re.compile(r"""\s*+(["'|│\[])([^"'|│\[\],;\t]*+)["'|│\]][\s,;+\\]*""")
_TITLE_WORD = re.compile(r"[A-Z][a-z]+[\d:]*")
_WALL_WITH_A_DOOR = re.compile(r"^(?=.*\+)(?=.*\S +\S)[-+| ]+$", re.MULTILINE)


class _Line:
    """A line of the text, as a row if it turns out to be one."""

    def __init__(self, number: int, text: str, alphabet: Alphabet) -> None:
        self.number = number
        framed = _FRAMED.fullmatch(text)
        self.frame = alphabet.spare(framed[1]) if framed else ""
        """The quote or bar that encloses the whole row, if one does."""
        self.body = framed[2] if framed and self.frame else _separated(text, alphabet)
        """Its text, or its cells if separators set them apart."""
        if isinstance(self.body, str):
            self.words = self.body.split()
            self.symbols = self.words if are_numbers([self.body]) else "".join(self.words)
            self.length = len(self.body if self.frame else self.body.strip())
        else:
            self.words = self.symbols = [cell for cell in self.body if cell.strip()]
            self.length = len(self.body) - self.body.count("")
        is_table_row = isinstance(self.body, list) and len(set(self.words)) < len(self.words)
        self.is_text = not is_table_row and alphabet.has_words(" ".join(self.words))
        is_all_signs = bool(self.words) and not "".join(self.words).strip(BORDER_SIGNS)
        self.is_border = is_all_signs and alphabet.share(self.symbols) < 1

    def has_single_cells(self, at_least: int) -> bool:
        return len(self.words) >= at_least and max(map(len, self.words)) == 1


def rows_in_lines(text: str, alphabet: Alphabet) -> list[MapRow]:
    """The rows of the map among the lines of the text."""
    if alphabet.spare("+") and _WALL_WITH_A_DOOR.search(text):  # a maze drawn in lines is not a table
        alphabet = alphabet.with_symbols("+-|")
    numbered = [
        (number, _CODE.sub("", part) if alphabet.spare('"') else part)
        for number, line in enumerate(text.split("\n"), 1)
        for part in (_LAST_NEWLINE.sub("", line).split("\\n") if alphabet.spare("\\") else [line])
    ]
    texts = without_labels([part for _, part in numbered], alphabet)
    lines = [_Line(number, text, alphabet) for (number, _), text in zip(numbered, texts, strict=True)]
    lines = _lines_of_the_map(lines, alphabet)
    for line in lines:
        if line.is_text and isinstance(line.body, str) and len(line.words) > 1:
            tiles = " ".join(alphabet.symbols)
            raise InputError(f"line {line.number} is not a row of the map, whose tiles are {tiles}")
        if "..." in line.words and sum(len(word) == 1 for word in line.words) == len(line.words) - 1 > 3:
            raise InputError(f"line {line.number}: {ABBREVIATED}")
    _check_blank_rows(lines)
    return _rows_of(_unfolded(lines, alphabet))


def _separated(text: str, alphabet: Alphabet) -> str | list[str]:
    """A line's cells, with " " for floor and "" for an empty one, or its text if it has no separators."""
    quotes = alphabet.spare("\"'`]")
    if re.fullmatch(r"""\s*(?:(["'])[^"']*\1 +)++(["'])[^"']*\2\s*""", text):
        text = ",".join(re.findall(r"""["'][^"']*["']""", text))
    if "]" in quotes and "[" in text:  # brackets around each cell are as bars between them
        text = re.sub(r"\] ?\[|[][]", "|", text) if re.search(r"\] ?\[", text) else text.replace("[", " ")
    unquoted = dict.fromkeys(map(ord, quotes))
    separator = next((sign for sign in alphabet.spare(SEPARATORS) if sign in text.strip()), None)
    if not separator:
        return text.translate(unquoted)
    pieces = text.split(separator)
    if separator in "|│":
        pieces[0], pieces[-1] = pieces[0].strip(), pieces[-1].strip()
    elif any(piece.strip() not in ("", piece) for piece in set(pieces)):  # spaces only pad the cells
        pieces = [piece.strip() for piece in pieces]
    bare = {piece: piece.translate(unquoted) for piece in set(pieces)}
    cells = {piece: trimmed(text) for piece, text in bare.items()}
    filled = [piece for piece in pieces if cells[piece]]
    if len(filled) == 1 and len(cells[filled[0]]) > 1:  # a whole row, or a title, in one cell
        return bare[filled[0]]
    return [cells[piece] for piece in pieces]


def _lines_of_the_map(lines: list[_Line], alphabet: Alphabet) -> list[_Line]:
    """The lines from the map's first row to its last, with any blank ones beside them, but no borders."""
    filled = [index for index, line in enumerate(lines) if line.words]
    sure = [index for index in filled if alphabet.share(lines[index].symbols) == 1]
    sure = sure or _likeliest_rows(lines, alphabet)
    model = lines[sure[0]]
    width = mode(len(row.cells) for row in _rows_of(lines[index] for index in sure))
    spacing = min((below - above for above, below in pairwise(sure)), default=1)
    for line in lines[sure[0] : sure[-1] + 1]:
        if not (line.is_text or line.is_border):
            alphabet = alphabet.with_symbols(line.symbols)

    ends = []
    for end, step in ((sure[0], -1), (sure[-1], 1)):
        for index in (index for index in filled[::step] if (index - end) * step > 0):
            if _is_row(lines[index], model, width, abs(index - end) <= spacing, alphabet):
                end, alphabet = index, alphabet.with_symbols(lines[index].symbols)
        while 0 <= end + step < len(lines) and (lines[end + step].is_border or not lines[end + step].words):
            end += step
        ends.append(end)
    return [
        line
        for line in lines[ends[0] : ends[1] + 1]
        if not line.is_border or _is_row(line, model, width, True, alphabet)
    ]


def _likeliest_rows(lines: list[_Line], alphabet: Alphabet) -> list[int]:
    """Where no line is all tiles: the lines of one length that hold the most symbols, words aside."""
    by_length = defaultdict(list)
    for index, line in enumerate(lines):
        if line.words and not line.is_border and (not line.is_text or alphabet.share(line.symbols) >= 0.5):
            by_length[0 if is_counting(line.symbols) else line.length].append(index)
    if not by_length:
        raise InputError(f"found no map: rows are made of the tiles {' '.join(alphabet.symbols)}")
    return by_length[max(by_length, key=lambda length: length * len(by_length[length]))]


def _is_row(line: _Line, model: _Line, width: int, adjoins: bool, alphabet: Alphabet) -> bool:
    """Whether a line with unknown symbols is more like a row than a title, a note or a border.

    A doubtful line counts as a row, since that gives a message, while the opposite would lose it in silence.
    """
    share, is_as_wide = alphabet.share(line.symbols), width in (len(line.symbols), line.length)
    if share == 0 and is_counting(line.symbols):  # the columns' numbers
        return False
    if line.is_border:
        is_like_model = (
            isinstance(line.body, str) and isinstance(model.body, str) and line.frame == model.frame
        )
        return share == 1 or line.has_single_cells(2) or (is_as_wide and is_like_model)
    if not line.is_text:
        has_digits = any(map(str.isdigit, "".join(line.words)))  # a size, a date or a figure's number
        return is_as_wide or share > 0.5 or (adjoins and (not has_digits or line.has_single_cells(3)))
    tiles = [len(word) for word in line.words if alphabet.share(word) == 1]
    holds_a_row = (adjoins and width in tiles) or 2 * tiles.count(1) > max(width, len(line.words))
    is_one_odd_word = adjoins and len(line.words) == 1 and not _TITLE_WORD.fullmatch(line.words[0])
    return holds_a_row or share > 0.8 or (len(line.symbols) == width and (share >= 0.5 or is_one_odd_word))


def _check_blank_rows(lines: list[_Line]) -> None:
    """Refuse a table's blank line if it is not spaced as the rows are: it may be padding, or a heading."""
    rows = [line for line in lines if isinstance(line.body, list) and line.length]
    blank = [line for line in rows if not line.words]
    if blank and len({below.number - above.number for above, below in pairwise(rows)}) > 1:
        raise InputError(f"line {blank[0].number} is blank; remove it, or write . in its cells for floor")


def _unfolded(lines: list[_Line], alphabet: Alphabet) -> list[_Line]:
    """The lines, or one for each row if all of the rows are on one line, as in 'SFF/FHF/FFG'."""
    line, *others = (line for line in lines if line.words)
    rows = [] if others else rows_on_one_line(line.body) if isinstance(line.body, str) else line.words
    if not 1 < len(rows) <= MAX_LINES or any(len(row) == 1 or row in alphabet.symbols for row in rows):
        return lines
    return [_Line(line.number, row, alphabet) for row in rows]


def _rows_of(lines: Iterable[_Line]) -> list[MapRow]:
    """Each row's cells, less the spaces that only set them apart and the empty columns around a table."""
    lines = list(lines)
    frames = {line.frame for line in lines if line.words}
    texts = [line.body if isinstance(line.body, str) else "" for line in lines]
    quoted = "" not in frames and (frames <= set("\"'") or not writes_floor(texts))
    if quoted or not any(text.strip() for text in texts):
        texts = [text if line.frame else "" for line, text in zip(lines, texts, strict=True)]
    rows = split_cells(texts, quoted)

    table = {
        index: line.body
        for index, line in enumerate(lines)
        if isinstance(line.body, list) and (line.words or (line.length and "" not in line.body[1:-1]))
    }
    left = min(map(_margin, table.values()), default=0)
    rows |= {index: cells[left : len(cells) - _margin(reversed(cells))] for index, cells in table.items()}
    return [MapRow(lines[index].number, rows[index]) for index in sorted(rows)]


def _margin(cells: Iterable[str]) -> int:
    """How many empty cells come before the first that is not."""
    return next(index for index, cell in enumerate(cells) if cell)
