"""Typesetting a formula of TeX, with ziamath. That takes a while to load, so the window does it in a job."""

import re
from functools import lru_cache
from threading import Lock
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

_EM = 100
_MOST_CHARACTERS = 500
_MOST_LAYOUTS = 4000
_LARGEST = 100, 8
"""A formula's greatest width and height, in ems."""
_ESCAPED = re.compile(r"\\[\\{}%]")
_UNWANTED = re.compile(r"%|\\(def|newcommand|newenvironment)")
"""A comment would drop the rest of "50% of", and a macro can grow without bound."""
_UNKNOWN_COMMAND = re.compile(r"\\[a-zA-Z]")
_VAST_LENGTH = re.compile(r"[-+\s]*(\d{3}|[\d.]+[eE]\+?\d)")
_OPERATORS = {"arg", "max", "min", "sup", "inf", "lim", "log", "ln", "exp", "∑", "∏"}
_ONE_AT_A_TIME = Lock()
"""ziamath reads its font through one shared file position."""


class Formula(NamedTuple):
    """A typeset formula. Its measures are in ems."""

    svg: str
    width: float
    ascent: float
    descent: float

    def draw(self, painter: QPainter, x: float, baseline: float, size: float, colour: str) -> None:
        box = QRectF(x, baseline - self.ascent * size, self.width * size, (self.ascent + self.descent) * size)
        QSvgRenderer(self.svg.replace('"black"', f'"{colour}"').encode()).render(painter, box)


@lru_cache(maxsize=4096)
def typeset_tex(source: str) -> Formula | None:
    """The formula, or None if its TeX is wrong, or too large to set quickly."""
    bare = _ESCAPED.sub("", source)
    if len(source) > _MOST_CHARACTERS or bare.count("{") != bare.count("}") or _UNWANTED.search(bare):
        return None
    from ziamath.config import config
    from ziamath.tex import tex2mml
    from ziamath.zmath import Math

    config.svg2 = False  # Qt can't draw its <symbol> elements
    try:
        with _ONE_AT_A_TIME:
            if not _is_sound(tree := fromstring(tex2mml(source, inline=True))):
                return None
            _space_operators(tree)
            math = Math(tree, size=_EM, margin=0)
            if not all(math.font.glyphindex(letter) for letter in "".join(tree.itertext())):
                return None
            (width, height), descent, svg = math.getsize(), -math.getyofst(), math.svg()
    except Exception:  # wrong TeX raises errors of many kinds, with no common base
        return None
    if not (0 < width <= _LARGEST[0] * _EM and 0 < height <= _LARGEST[1] * _EM):
        return None
    return Formula(svg, width / _EM, (height - descent) / _EM, descent / _EM)


def _space_operators(mathml: Element) -> None:
    """Put TeX's thin space between an operator such as max or log and the symbols beside it."""
    for row in [each for each in mathml.iter() if each.tag.endswith("mrow")]:
        for place in range(len(row) - 1, 0, -1):
            pair = [_base(each) for each in row[place - 1 : place + 1]]
            is_operator = [each.text in _OPERATORS for each in pair]
            is_symbol = [each.text in _OPERATORS or each.tag.endswith(("mi", "mn")) for each in pair]
            if any(is_operator) and all(is_symbol):
                row.insert(place, Element("mspace", width="0.167em"))


def _base(element: Element) -> Element:
    """An element without its subscript and superscript."""
    return element[0] if element.tag.endswith(("msub", "msup", "msubsup")) else element


def _is_sound(mathml: Element) -> bool:
    """Whether all of a formula's commands were understood, and it is quick to lay out."""
    lengths = (value for element in mathml.iter() for value in element.attrib.values())
    return not (
        any(map(_UNKNOWN_COMMAND.search, mathml.itertext()))
        or any(map(_VAST_LENGTH.match, lengths))
        or _layouts(mathml) > _MOST_LAYOUTS
    )


def _layouts(element: Element) -> int:
    """A bound on the nodes that ziamath lays out: it does each row twice, to size its brackets."""
    return 1 + (2 if element.tag.endswith("mrow") else 1) * sum(map(_layouts, element))
