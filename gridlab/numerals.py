"""Numbers as people read them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FRACTIONS = {1 / 2: "½", 1 / 3: "⅓", 2 / 3: "⅔", 1 / 4: "¼", 3 / 4: "¾"}


def number(value: float, digits: int = 4) -> str:
    """`digits` significant digits, with a real minus sign. Tiny values keep theirs: 6.484e−20."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    in_full = 10**digits - 0.5 <= abs(value) < 1e7
    return typeset(f"{value:.0f}" if in_full else f"{value + 0.0:.{digits}g}")


def told_apart(first: float, second: float, most_digits: int = 17) -> tuple[str, str]:
    """Two numbers with enough digits to differ, or with four if they agree to `most_digits`."""
    pairs = [(number(first, digits), number(second, digits)) for digits in range(4, most_digits + 1)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def typeset(text: str) -> str:
    """A formatted number with a real minus sign and a short exponent."""
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next((factor * power for factor in (1, 2, 5) if factor * power >= least), 10 * power)


def chance(value: float) -> str:
    """A probability, as a fraction where it is a familiar one."""
    return next((sign for exact, sign in _FRACTIONS.items() if abs(value - exact) < 1e-12), number(value, 3))


def counted(count: int, noun: str) -> str:
    """'1 sweep', '1,200 sweeps'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """'about 3 hours', to two digits at most."""
    units = ("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60)
    noun, size = next((each for each in units if seconds >= 1.5 * each[1]), ("second", 1))
    return f"about {counted(round(float(f'{seconds / size:.2g}')), noun)}"


def plain(numbers: NDArray[np.float64]) -> Any:
    """Numbers as JSON holds them, with None for nan and text for ±∞."""
    if np.isfinite(numbers).all():
        return numbers.tolist()
    mixed = numbers.astype(object)
    mixed[np.isnan(numbers)], mixed[numbers == np.inf], mixed[numbers == -np.inf] = None, "inf", "-inf"
    return mixed.tolist()
