"""Names for runs, by what sets each apart from the others. Importing this loads no numba."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from gridlab.algorithms.catalogue import CATALOGUE, OPTIONS
from gridlab.numerals import chance, number
from gridlab.options import Option
from gridlab.runs.settings import COUNTS
from gridlab.worlds.parameters import PARAMETER_OPTIONS
from gridlab.worlds.rules import RULE_OPTIONS

RULES = {option.name: option for option in (*RULE_OPTIONS, *PARAMETER_OPTIONS)}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_TEXT = 32


def value_text(option: Option, value: Any) -> str:
    """A value in a name: 'automatic', '0.05', '⅓' or '2⁻¹³'."""
    if value is None:
        return option.unset
    if option.kind == "switch":
        return "on" if value else "off"
    if option.kind == "subset":
        return " ".join(value)
    if not isinstance(value, str | int | float):
        return "a table"
    if value in option.words:
        return option.words[value]
    if isinstance(value, str):
        text = value.replace("-", " ") if value in option.choices else value
        return text if len(text) <= _LONGEST_TEXT else f"…{text[-_LONGEST_TEXT:]}"
    if option.kind == "integer":
        return f"{value:,}"
    if 0 < value < 0.01 and math.log2(value).is_integer():
        return "2" + str(round(math.log2(value))).translate(_SUPERSCRIPTS)
    return chance(value) if value in (1 / 3, 2 / 3) else number(value, 8)


def phrase(option: Option, value: Any) -> str:
    """An option with its value: 'γ = 0.9', 'step reward = −1', 'in place updates' or 'no baseline'."""
    text, label = value_text(option, value), option.label[:1].lower() + option.label[1:]
    if option.phrase:
        return option.phrase.format(text)
    if option.kind == "switch":
        return label if value else f"no {label}"
    if option.kind not in ("number", "integer"):
        return f"{label}: {text}"
    *words, symbol = label.split()
    return f"{symbol if len(symbol) == 1 and 'of' not in words else label} = {text}"


def names_by_difference(runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """For each run, the settings in which the runs differ; empty if they don't.

    A run is its `algorithm`, the title of its `world`, and options and rules. Where the algorithms differ,
    their names stand for the usual choices, and only numbers and unusual choices are added.
    """
    keys = dict.fromkeys(key for run in runs for key in run)
    differing = [key for key in keys if _differs(key, runs)]

    def part(run: Mapping[str, Any], key: str) -> str:
        if key in ("algorithm", "world"):
            return CATALOGUE[run[key]].label if key == "algorithm" else str(run[key])
        if key in COUNTS and run[key] is None and any(map(run.get, COUNTS)):  # the other ends the run
            return ""
        option = option_of(key, run.get("algorithm"))
        is_usual = repr(run[key]) == repr(option.default) and not isinstance(run[key], float)
        is_implied = "algorithm" in differing and is_usual and (option.kind != "integer" or run[key] is None)
        return "" if is_implied else phrase(option, run[key])

    return [", ".join(filter(None, (part(run, key) for key in differing if key in run))) for run in runs]


def _differs(key: str, runs: Sequence[Mapping[str, Any]]) -> bool:
    """Whether it has several values. Among learners, an option that one lacks counts as at its default."""
    values = {repr(run[key]) for run in runs if key in run}
    if key in OPTIONS and len(values) == 1 and not all(key in run for run in runs):
        algorithms = {run.get("algorithm") for run in runs}
        if all(name and CATALOGUE[name].learns for name in algorithms):
            return any(run[key] != option_of(key, run["algorithm"]).default for run in runs if key in run)
    return len(values) > 1


def option_of(name: str, algorithm: str | None = None) -> Option:
    """A rule or an option, as this algorithm declares it if it does."""
    own = CATALOGUE[algorithm].options if algorithm else ()
    return next((option for option in own if option.name == name), None) or RULES.get(name) or OPTIONS[name]
