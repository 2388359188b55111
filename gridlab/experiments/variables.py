"""What an experiment can vary, and the ways to write the values."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gridlab.algorithms.catalogue import OPTIONS, spec_named
from gridlab.errors import InputError, unknown
from gridlab.options import Option, listed
from gridlab.runs.naming import RULES, option_of
from gridlab.worlds.base import BaseWorld

VARIABLES = ("algorithm", "world", *RULES, *OPTIONS)
MOST_SETTINGS = 10_000
_USUAL_COUNT = 11
_COUNT = Option("the count of a range's values", "", "integer", 2, "", 2, MOST_SETTINGS)
Grid = Mapping[str, Any]
"""Variables and their values, as they were given. It stands for every combination."""


class Span(NamedTuple):
    """All the values of a rule between two ends."""

    rule: str
    low: float
    high: float


def variable_named(given: object) -> str:
    name = str(given).strip().replace("-", "_").rstrip("_")
    if name not in VARIABLES:
        raise unknown("setting", given, VARIABLES)
    return name


def variables_in(grids: Iterable[Grid]) -> list[str]:
    return list(dict.fromkeys(name for grid in grids for name in grid))


def values_of(name: str, given: object) -> list[Any]:
    """A variable's checked values, from a list, or from text such as '0.1, 0.5', '2^-13' or '0..1:21'.

    Values that have commas of their own are set apart by semicolons.
    """
    if isinstance(given, str):
        items: list[Any] = listed(given)
    elif isinstance(given, np.ndarray):
        items = given.ravel().tolist()
    elif isinstance(given, range) and given[MOST_SETTINGS:]:
        raise InputError(f"{name} can take at most {MOST_SETTINGS:,} values")
    else:
        items = list(given) if isinstance(given, Iterable) and not isinstance(given, dict) else [given]
    if not items:
        raise InputError(f"give {name} some values to take, as in {name}={example_of(name)}")
    if name == "algorithm":
        return [spec_named(item).name for item in items]
    if name == "world":
        return [item if isinstance(item, BaseWorld) else str(item) for item in items]
    return [value for item in items for value in _expanded(option_of(name), item)]


def span_of(name: str, given: object) -> Span | None:
    """The span that `given` is, if it is one rule's 'A..B' with no count."""
    if isinstance(given, list | tuple) and len(given) == 1:
        (given,) = given
    ends = re.fullmatch(r"([^,;:]+?)\.\.([^,;:]+)", given) if isinstance(given, str) else None
    if not (ends and name in RULES and RULES[name].kind == "number"):
        return None
    low, high = sorted(_number(RULES[name], end) for end in ends.groups())
    if low == high:
        raise InputError(f"the two ends of {name}'s range must differ")
    return Span(name, low, high)


def as_value(value: object) -> object:
    """A rule's value as a grid holds it, which a file and the form can too."""
    return "none" if value is None else " ".join(value) if isinstance(value, tuple) else value


def example_of(name: str) -> str:
    """Some values, as they might be typed."""
    if name in ("algorithm", "world"):
        return "sarsa,q-learning" if name == "algorithm" else "cliff-walking,windy-gridworld"
    option = option_of(name)
    kinds = {"switch": "false,true", "integer": "1,4,16", "subset": "left right;left right up"}
    return kinds.get(option.kind) or ",".join(option.choices[:3]) or "0.1,0.5"


def _expanded(option: Option, item: object) -> list[Any]:
    if option.kind not in ("number", "integer") or not isinstance(item, str) or item == "none":
        return [option.parse(item)]
    if ".." not in item:
        return [_number(option, item)]
    ends, colon, given = item.partition(":")
    first, last = (_number(option, end) for end in ends.split("..", 1))
    is_short = option.kind == "integer" and abs(last - first) <= 100
    count = _COUNT.parse(given) if colon else abs(last - first) + 1 if is_short else _USUAL_COUNT
    values = np.linspace(first, last, int(count))
    if option.kind == "integer":
        return [round(value) for value in values]
    size = max(abs(first), abs(last))
    return [0.0 if abs(value) < 1e-14 * size else float(f"{value:.12g}") for value in values]


def _number(option: Option, text: str) -> Any:
    power = re.fullmatch(r"\s*(2|10)\^([-+]?\d{1,2})\s*", text.replace("−", "-"))
    if (value := option.parse(float(power[1]) ** int(power[2]) if power else text)) is None:
        raise InputError(f"a range of {option.name} must have a number at each end")
    return value
