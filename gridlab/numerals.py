"""Numbers as people read them."""

import math

_FRACTIONS = {1 / 2: "½", 1 / 3: "⅓", 2 / 3: "⅔", 1 / 4: "¼", 3 / 4: "¾"}


def number(value: float, digits: int = 4) -> str:
    """`digits` significant digits, with a real minus sign. Tiny values keep theirs: 6.484e−20."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits - 0.5 <= abs(value) < 1e7:
        text = f"{value:.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−")


def chance(value: float) -> str:
    """A probability, as a fraction where it is a familiar one."""
    return next((sign for exact, sign in _FRACTIONS.items() if abs(value - exact) < 1e-12), number(value, 3))


def counted(count: int, noun: str) -> str:
    """'1 sweep', '1,200 sweeps'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
