"""Maps with a line for each row: bare, in a box or in a spreadsheet's cells, among titles and notes."""

import re
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from gridlab.errors import InputError
from gridlab.worlds.alphabet import Alphabet
from gridlab.worlds.rows import SymbolRow, row_of
from gridlab.worlds.spacing import rows_on_one_line, split_cells, symbols_of

MAX_LINES = 100_000
ABBREVIATED = "the map is abbreviated with '...'; print all of it, as with print(desc.tolist())"
SECOND_MAP = "a second map begins here; keep only one"
SEPARATORS = "|│;,/\t"
RULER = "+-=_:|`" + "".join(map(chr, range(0x2500, 0x2580)))

# What surrounds a map in a program or a post: 'map =', a fence, triple quotes, a spreadsheet's 'sep=;'.
_CODE = re.compile(r"""^\s*+(?:\w[\w.]*+\s*+[=:]\s*+(?=["'\[])|```\w*\s*$|sep=.$)|(?:\"{3}|'{3})\\?""")
# A row's name: 'Row 0:', 'y=1' or '2)'. A bare number is an index, if the others count on from it.
_LABEL = re.compile(r"[\s|│]*+(?:(?i:row|line|r|y)[ _=]?\d+(?:\s?[:=)]|(?=[\s,;|│]))|\d+[:)])")
_INDEX = re.compile(r'[\s|│]*+"?(\d{1,9})"?\.?(?=[\s,;|│]\D*$)')
# A note after a row: '(start)', '<- here', '// top', 'S: start', '-- top' or '# top'.
_REMARK = re.compile(
    r"(?:^|\s)(?:\(|<-|←|//|[A-Z]\s?[:=]\s?[A-Za-z][a-z])|(?<=\S)\s+(?:--\s|#\s+[^\W\d_]{2})"
)
# A whole row between quotes, bars or brackets: '"SFFF",' or '|S  #|'.
_FRAMED = re.compile(r"""\s*+(["'|│\[])([^"'|│\[\],;\t]*+)["'|│\]][\s,;+\\]*""")
_LAST_NEWLINE = re.compile(r"""\\n(?=["'][\s,;+\\]*$)""")  # of a string that ends its line
_WALL_WITH_A_DOOR = re.compile(r"^(?=.*\+)(?=.*\S +\S)[-+| ]+$", re.MULTILINE)


class MapRow(NamedTuple):
    line: int
    cells: SymbolRow


class _Line:
    """A line's `text`, perhaps in a `frame`, or its `cells` in a table, after a `margin` of empty ones."""

    def __init__(self, number: int, text: str, signs: str) -> None:
        self.number, self.text, self.frame, self.margin = number, "", "", 0
        self.cells: SymbolRow = ""
        if (framed := _FRAMED.fullmatch(text)) and framed[1] in signs:
            self.frame, self.text = framed.groups()
        else:
            self._split(text, signs)
        filled = self.cells.replace(" ", "") if isinstance(self.cells, str) else self.cells
        self.symbols: SymbolRow = filled or symbols_of(self.text)

    def _split(self, text: str, signs: str) -> None:
        for quote in (sign for sign in "\"'`[]" if sign in signs and sign in text):
            text = re.sub(r"""("[^"]*"|'[^']*') +(?=["'])""", r"\1,", text).replace(quote, "")
        for sign in (sign for sign in SEPARATORS if sign in signs and sign in text.strip()):
            if sign not in "|│" and re.search(f"{sign} [^{sign}]", text):  # spaces only pad the cells
                text = re.sub(f" *{sign} *", sign, text)
            cells = (text.strip(" ") if sign in "|│" else text).rstrip(sign).split(sign)
            margin = next((index for index, cell in enumerate(cells) if cell), 0)
            if cells[margin + 1 :] or len(cells[margin].strip()) == 1:
                self.margin, self.cells = margin, row_of(cells[margin:], str)
                return
            text = cells[margin]  # a whole row, or a title, in one cell
        self.text = text

    def is_rule(self, alphabet: Alphabet) -> bool:
        """Whether the line is blank, or has only the signs that borders are drawn with."""
        return not any(str(each).strip(RULER) for each in self.symbols) and alphabet.share(self.symbols) < 1


def check_lines(count: int) -> None:
    if count > MAX_LINES:
        raise InputError(f"a plain map can have at most {MAX_LINES:,} lines")


def rows_in_lines(text: str, alphabet: Alphabet) -> list[MapRow]:
    """The rows of the map among the lines of the text. Punctuation is such only if it is not a tile."""
    signs = str(alphabet.unknown(f"{SEPARATORS}\"'`[]\\+"))
    if "+" in signs and "+" in text and (door := _WALL_WITH_A_DOOR.search(text)):
        line_number = text.count("\n", 0, door.start()) + 1
        raise InputError(f'line {line_number}: a wall must fill a cell; try --tiles "+=#,-=#,|=#"')
    numbered = _bare_lines(text, signs, alphabet)
    lines = _lines_of_the_map([_Line(number, line, signs) for number, line in numbered], alphabet)
    line, *others = (line for line in lines if line.symbols)
    rows = [] if others else rows_on_one_line(line.text, alphabet) or list(map(str, line.cells))
    if 1 < len(rows) <= MAX_LINES and all(row[1:] and alphabet.unknown([row]) for row in rows):
        lines = [_Line(line.number, row, signs) for row in rows]  # as in 'SFF/FHF/FFG'
    return _rows_of(lines, alphabet)


def has_words(text: str, alphabet: Alphabet) -> bool:
    """Whether some run of letters reads as language, as 'Lake' does and 'SFQF' and 'xoox' don't."""
    runs = re.findall(r"[^\W\d_]{2,}", text) if alphabet.unknown(text) else []
    foreign = (run.lower() for run in runs if len(set(alphabet.unknown(run))) > 1 and alphabet.unknown([run]))
    return any(not run.isascii() or (len(set(run)) > 2 and re.search("[aeiouy]", run)) for run in foreign)


def _bare_lines(text: str, signs: str, alphabet: Alphabet) -> list[tuple[int, str]]:
    """Each line with its number, less its notes and its label. A typed \\n ends a line too."""
    numbered = [
        (number, _without_notes(part, alphabet))
        for number, line in enumerate(text.split("\n"), 1)
        for part in (_LAST_NEWLINE.sub("", line).split("\\n") if "\\" in signs else [line])
    ]
    # A first column that counts the rows is no part of the map, unless there are other digits.
    labels = {at: label for at, (_, line) in enumerate(numbered) if (label := _INDEX.match(line))}
    labels = {at: label for at, label in labels.items() if not has_words(label.string, alphabet)}
    if _counts(names := [label[1] for label in labels.values()]) and alphabet.unknown(names):
        for at, label in labels.items():
            numbered[at] = numbered[at][0], label.string[label.end() :]
    return numbered


def _without_notes(line: str, alphabet: Alphabet) -> str:
    """The line without code such as 'map =', a label such as 'Row 0:', or a remark such as '(S: start)'."""
    if not str(alphabet.unknown(line)).strip(SEPARATORS):
        return line
    line = _CODE.sub("", line)
    if (remark := _REMARK.search(line)) and re.search(r"\w", str(alphabet.unknown(line[remark.start() :]))):
        line = line[: remark.start()].rstrip()
    label = _LABEL.match(line)
    return line[label.end() :] if label and not has_words(line[label.end() :], alphabet) else line


def _counts(labels: SymbolRow) -> bool:
    """Whether the labels are such as 0 1 2, 3 2 1 or 0 4 8."""
    numbers = [int(label) for label in labels if re.fullmatch(r"\d{1,9}", str(label))]
    steps = {abs(after - before) for before, after in pairwise(numbers)}
    return len(set(numbers)) == len(labels) and len(steps) == 1 and (steps == {1} or 0 in numbers)


def _lines_of_the_map(lines: list[_Line], alphabet: Alphabet) -> list[_Line]:
    """The lines from the map's first row to its last, with any blank ones beside them, but no borders."""
    sure = [at for at, line in enumerate(lines) if alphabet.share(line.symbols) == 1]
    if not sure:  # then the longest of the lines that are not words shows what a row is like
        likely = [at for at, line in enumerate(lines) if not line.is_rule(alphabet)]
        likely = [at for at in likely if not has_words(lines[at].text, alphabet)]
        if not likely:
            raise InputError(f"found no map: rows are made of the tiles {alphabet.symbols}")
        sure = [max(reversed(likely), key=lambda at: len(lines[at].symbols))]
    model = max((lines[at] for at in sure), key=lambda line: len(line.symbols))
    has_floor = alphabet.shows("floor", [lines[at].symbols for at in sure])
    may_be_row = partial(_may_be_row, model=model, has_floor=has_floor, alphabet=alphabet)
    spacing = min((below - above for above, below in pairwise(sure)), default=1)
    ends = []
    for end, beyond in ((sure[0], range(sure[0] - 1, -1, -1)), (sure[-1], range(sure[-1] + 1, len(lines)))):
        for at in beyond:
            if lines[at].symbols and may_be_row(lines[at], abs(at - end) <= spacing):
                end = at
        while end + beyond.step in beyond and lines[end + beyond.step].is_rule(alphabet):
            end += beyond.step
        ends.append(end)
    inside = lines[ends[0] : ends[1] + 1]
    return [
        line for line in inside if not (line.symbols and line.is_rule(alphabet)) or may_be_row(line, True)
    ]


def _may_be_row(line: _Line, adjoins: bool, model: _Line, has_floor: bool, alphabet: Alphabet) -> bool:
    """Whether a line with unknown symbols is more like the `model` row than a title, a note or a border.

    A doubtful line counts as a row, since that gives a message, while the opposite would lose it in silence.
    """
    text = line.text.strip() or " ".join(map(str, line.cells))
    words, width = text.split(), len(model.symbols)
    share = max(alphabet.share(line.symbols), alphabet.share("".join(words)))
    is_near = abs(len(line.symbols) - width) <= 1
    if line.is_rule(alphabet):  # its sign may be the floor
        is_alike = line.frame == model.frame and bool(line.cells) == bool(model.cells)
        return is_alike and is_near and isinstance(line.symbols, str) and ("_" in text or not has_floor)
    if share == 0 and _counts(line.symbols[:9]):  # the columns' numbers
        return False
    is_prose = has_words(text, alphabet)
    is_apart = (text[0].isupper() and text.istitle()) or bool(line.cells and not model.cells)
    is_text = 1 < len(words) != len(line.symbols) or (is_prose and is_apart)
    tiles = [len(word) for word in words if alphabet.share(word) == 1]
    if is_text and ((adjoins and width in tiles) or 2 * tiles.count(1) > max(width, len(words))):
        return True
    is_size = re.fullmatch(r"[1-9]\d* ?[ x×] ?[1-9]\d*", text)
    repeats = len(set(line.symbols)) < min(3, len(line.symbols)) and not is_size
    may_be_ragged = not has_floor or (is_near and repeats and text[0].isalpha())
    if adjoins and may_be_ragged and not (is_prose or is_size):
        return True
    if len(line.symbols) == width:
        return share >= 0.5 or (not is_text and (adjoins or repeats))
    return share > (0.8 if is_text or is_prose else 0.5)


def _rows_of(lines: list[_Line], alphabet: Alphabet) -> list[MapRow]:
    """Each row's cells, less the spaces that only set them apart and the empty columns around a table."""
    for line in lines:
        if " ... " in line.text and len(line.symbols) == len(line.text.split()) + 2 > 6:
            raise InputError(f"line {line.number}: {ABBREVIATED}")
        if alphabet.share(line.symbols) < 0.5 and has_words(line.text, alphabet) and line.text.split()[1:]:
            raise InputError(f"line {line.number} is not a row of tiles, which are {alphabet.symbols}")
    has_floor = alphabet.shows("floor", [line.symbols for line in lines])
    frames = {line.frame for line in lines if line.symbols}
    quoted = "" not in frames and (frames <= set("\"'") or not has_floor)
    rows = split_cells([line.text if line.frame or not quoted else "" for line in lines], alphabet, quoted)

    blanks_are_floor = not has_floor or any(line.symbols and " " in line.cells for line in lines)
    table = {at: line for at, line in enumerate(lines) if line.cells and (line.symbols or blanks_are_floor)}
    blank = [line.number for line in table.values() if not line.symbols]
    if blank and len({below.number - above.number for above, below in pairwise(table.values())}) > 1:
        raise InputError(f"line {blank[0]} is blank; remove it, or write . in its cells for floor")
    left = min((line.margin for line in table.values()), default=0)
    for at, line in table.items():
        rows[at] = [*[""] * (line.margin - left), *line.cells] if line.margin > left else line.cells
    return [MapRow(lines[at].number, rows[at]) for at in sorted(rows)]
