"""The labels on a map's rows and columns, and the remarks beside it."""

import re
from collections.abc import Sequence

from gridlab.formats.map_text import BORDER_SIGNS, SEPARATORS, Alphabet

_REMARK = re.compile(
    r"""  (?:^|\s) (?: \( | <- | ← | // | \w \s?[:=]\s [A-Za-z][a-z] )
        | (?<=\S) \s+ (?: --\s | \w[:=][A-Za-z][a-z] | \#\s+[^\W\d_]{2} )""",
    re.VERBOSE,
)
_MARKED_LABEL = re.compile(
    r"""[\s|│]*+ (?: (?i:row|line|r|y) [ _=]? \d+ (?: \s?[:=)] | (?=[\s,;|│]) )
                   | [a-zA-Z]{0,5} \d+ [:)]
                   | [a-zA-Z] [:)] (?=\s) )""",
    re.VERBOSE,
)
_BARE_LABEL = re.compile(r'[\s|│]*+"?(\d+|[A-Z])"?\.?(?=[\s,;|│])')
_WORD = re.compile(r"""[^\s,;|│"']+""")


def without_labels(lines: list[str], alphabet: Alphabet) -> list[str]:
    """The lines without their remarks and labels: 'Row 0:', '1)', or a first column that counts the rows."""
    marked = {}
    for index, line in enumerate(lines):
        label = _MARKED_LABEL.match(line) if alphabet.spare(":)") == ":)" else None
        if label and not alphabet.has_words(_without_remark(line[label.end() :], alphabet)):
            marked[index] = label.end()
    lines = [_without_remark(line, alphabet) for line in _cut(lines, marked)]
    return lines if marked else _cut(lines, _counting_column(lines, alphabet))


def is_counting(labels: Sequence[str]) -> bool:
    """Whether the labels are 0 1 2, 1 2 3, c1 c2 c3 or A B C, forwards or backwards."""
    return len(labels) > 1 and (_counts_up(labels) or _counts_up(labels[::-1]))


def _counts_up(labels: Sequence[str]) -> bool:
    if labels[0] == "A":
        return all(label == chr(ord("A") + index) for index, label in enumerate(labels))
    first = re.fullmatch(r"(\D*)([01])", labels[0])
    return bool(
        first and all(label == f"{first[1]}{int(first[2]) + index}" for index, label in enumerate(labels))
    )


def _without_remark(line: str, alphabet: Alphabet) -> str:
    """The line without a legend or a comment at its end, such as '(S: start)'."""
    remark = _REMARK.search(line) if alphabet.share(line) < 1 else None
    if remark and any(map(str.isalnum, alphabet.spare(set(line[remark.start() :])))):
        return line[: remark.start()].rstrip()
    return line


def _counting_column(lines: list[str], alphabet: Alphabet) -> dict[int, int]:
    """Where each line's label ends, if the first column counts the rows. All of a heading is a label.

    Such a column might also be cells, so it needs a heading that counts the other columns, or else to be
    the only digits in the map.
    """
    top, *others = [
        index
        for index, line in enumerate(lines)
        if line.strip(f" {SEPARATORS}{BORDER_SIGNS}") and not alphabet.has_words(line)
    ] or [0]
    headings = _WORD.findall(lines[top])
    headings = list(headings[0]) if len(headings) == 1 else headings
    for rows in ([others] if is_counting(headings) else []) + [[top, *others]]:
        labels = {index: label for index in rows if (label := _BARE_LABEL.match(lines[index]))}
        names = [label[1] for label in labels.values()]
        if len(labels) < len(rows) or not (is_counting(names) or (rows is others and names == ["0"])):
            continue
        ends = {index: label.end() for index, label in labels.items()}
        cells = [lines[index][end:] for index, end in ends.items()]
        has_digits = re.search(r"\d", "".join(cells))
        if rows is others and (not has_digits or len(headings) == len(_WORD.findall(cells[0]))):
            return ends | {top: len(lines[top])}
        if rows is not others and not has_digits and names[0].isdigit() and alphabet.share(names) < 1:
            return ends
    return {}


def _cut(lines: list[str], ends: dict[int, int]) -> list[str]:
    """The lines without their labels. Labels that are padded to one width lose their padding too."""
    widths = {index: end for index, end in ends.items() if end < len(lines[index])}
    widest = max(widths.values(), default=0)
    if all(lines[index][end : widest + 1].isspace() for index, end in widths.items()):
        ends = ends | dict.fromkeys(widths, widest)
    return [line[ends.get(index, 0) :] for index, line in enumerate(lines)]
