"""Values and messages as the window and figures write them. No Qt."""

import math
from fractions import Fraction

from gridlab.mdp import MDP
from gridlab.numerals import number, typeset


def typed(value: object) -> str:
    """A value as a person would type it: 1/3, and not 0.3333333333333333."""
    if value is None:
        return ""
    if isinstance(value, tuple | list):
        return ", ".join(map(typed, value))
    if not isinstance(value, int | float):
        return str(value)
    if isinstance(value, int):
        return str(value).replace("-", "−")
    short = f"{value + 0.0:.10g}".replace("e-0", "e-")
    fraction = Fraction(value).limit_denominator(100)
    return (str(fraction) if float(short) != value == float(fraction) else short).replace("-", "−")


def cell_text(value: float, digits: int = 3) -> str:
    """A number of nearly even width, in which tiny values can still be told apart."""
    size = abs(value)
    if 1e-3 <= size < 1e5:
        rounded = size / (1 - 0.5 * 10**-digits)  # reaches a power of ten just when rounding would
        decimals = (
            digits + 1 if rounded < 0.01 else digits if rounded < 1 else digits - len(str(int(rounded)))
        )
        return f"{'−' if value < 0 else ''}{size:.{decimals if decimals > 0 else 0}f}"
    if size != size:
        return ""
    return number(value) if size in (0, math.inf) else typeset(f"{value:.{digits - 2}e}")


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)


def state_heading(mdp: MDP, state: int) -> str:
    """'Cell (2, 3)', or 'State high'."""
    return f"{mdp.noun.capitalize()} {one_line(mdp.place_name(state))[:40]}"


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def one_line(text: str) -> str:
    return " ".join(text[:300].split())
