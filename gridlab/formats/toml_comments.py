"""Comments between TOML's tables, held apart while the tables are moved, added and deleted.

tomlkit files the comments above a header under the table before it. Here, a comment that touches a table is
that table's, and goes where it goes. One between blank lines, such as a heading, keeps its place in the file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from gridlab.formats.toml_text import STRING_OR_COMMENT

_MARK = " #\ue000table "
_BLANK_LINE = re.compile(r"^[ \t]*\n", re.MULTILINE)


def comments_in(text: str) -> list[str]:
    return [token for token in STRING_OR_COMMENT.findall(text) if token.startswith("#")]


class TableComments:
    """The comments around a text's headers. `marked` is the text with a number on each header instead."""

    def __init__(self, text: str) -> None:
        self._headers: list[str] = []  # as typed, each below its own comments
        self._gaps: list[str] = []  # what stands free above each header, and then at the end of the file
        self.marked = ""
        nested: tuple[str, ...] = ()  # how the names of the tables inside a step begin
        for body, between, header in _sections(text):
            name = _name(header)
            blanks = list(_BLANK_LINE.finditer(between))
            gap_start, gap_end = (blanks[0].start(), blanks[-1].end()) if blanks else (0, 0)
            if not header:
                gap_start, gap_end = gap_start if blanks else len(between), len(between)
            elif name.lstrip("[").startswith(nested):  # all that is inside a step is the step's
                gap_end = gap_start
            elif name.startswith("[["):
                nested = (name.strip("[]") + ".",)
            self.marked += body + between[:gap_start]
            self._gaps.append(between[gap_start:gap_end])
            if header:
                self.marked += f"{name}{_MARK}{len(self._headers)}\n"
                self._headers.append(between[gap_end:] + header)

    def restore(self, text: str) -> str:
        """The edited text with the comments back, less those of the tables that it no longer has."""
        sections = list(_sections(text))
        gaps, restored = self._gaps_above([header for *_, header in sections[:-1]]), ""
        for (body, between, header), gap in zip(sections, gaps, strict=True):
            number = _number(header)
            restored += body + re.sub(r"(?m)^\s*\Z", "", between)
            restored += gap if restored or number is not None else ""
            restored += header if number is None else self._headers[number]
        return restored

    def _gaps_above(self, headers: list[str]) -> list[str]:
        """What stands free above each of these headers, and then at the end of the file.

        Tables of one name, such as steps, take the gaps of that name in turn. A deleted table's is passed on.
        """
        kept = {_number(header): _name(header) for header in headers}
        by_name: dict[str, list[str]] = defaultdict(list)
        passed_on = ""
        for number, gap in enumerate(self._gaps[:-1]):
            if number in kept:
                by_name[kept[number]].append(passed_on + gap)
                passed_on = ""
            elif gap.strip():
                passed_on += gap.rstrip() + "\n"
        gaps, seen = [], set()
        for header in headers:
            waiting = by_name[_name(header)]
            if _number(header) is not None:
                gaps.append(waiting.pop(0))
            elif waiting and waiting[0].strip() and _name(header) not in seen:  # a new first step's heading
                gaps.append(waiting[0])
                waiting[0] = "\n"
            else:
                gaps.append("\n")
            seen.add(_name(header))
        return [*gaps, passed_on + self._gaps[-1]]


def _sections(text: str) -> Iterator[tuple[str, str, str]]:
    """Runs of keys, each with the comments and blank lines after it, and the next header or, last, ""."""
    masked = STRING_OR_COMMENT.sub(lambda token: token[0][0] * len(token[0]), text)
    body_start = body_end = depth = 0
    for line in re.finditer(r".*\n", masked):
        code = line[0].strip().rstrip("#")
        if code.startswith("[") and not depth:
            yield text[body_start:body_end], text[body_end : line.start()], text[line.start() : line.end()]
            body_start = body_end = line.end()
        elif code:
            depth += sum(map(code.count, "[{")) - sum(map(code.count, "]}"))
            body_end = line.end()
    yield text[body_start:body_end], text[body_end:], ""


def _name(header: str) -> str:
    return STRING_OR_COMMENT.sub(lambda token: "" if token[0][0] == "#" else token[0], header).strip()


def _number(header: str) -> int | None:
    """The number that a header was marked with, or None for a new table."""
    _, mark, number = header.partition(_MARK)
    return int(number) if mark else None
