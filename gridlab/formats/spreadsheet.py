"""Writing a CSV that a spreadsheet shows as it was meant."""

import csv
import re
from collections.abc import Iterable

from gridlab.formats.disk import PathName, replacing

_FORMULA = re.compile(r"(?!-\d+\Z)(?:[\t\r]|\s*[=+@-])")


def write_csv(path: PathName, rows: Iterable[Iterable[object]], marked: bool = True) -> None:
    """Excel misreads UTF-8 that is not `marked` with a byte-order mark, but numpy.loadtxt fails on one."""
    encoding = "utf-8-sig" if marked else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file).writerows(rows)


def as_text(text: str) -> str:
    """Text with an apostrophe in front, if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text
