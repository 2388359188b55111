"""Settings declared once: the forms, the flags, the files and the validation all come from an Option."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from gridlab.errors import InputError, unknown

Kind = Literal["number", "integer", "switch", "choice", "subset", "pair", "text"]
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    kind: Kind
    default: Any
    help: str
    low: float = -1e12
    high: float = 1e12
    choices: tuple[str, ...] = ()
    """The values of a choice or subset; for text, the usual ones."""
    unset: str = "none"
    """What a default of None means, in a word or two."""
    words: Mapping[Any, str] = field(default_factory=dict, hash=False)
    """What a form calls those values that are not plain in themselves, such as "none" for a limit of 0."""
    phrase: str = ""
    """For an option that a summary always names: its phrase there, with {} for the value."""
    excludes: str = ""
    """The option that a form clears when this one is set."""
    needs: tuple[str, Any] | None = None
    """Another option and the value that it must have for this one to have any effect."""

    def parse(self, given: object) -> Any:
        """The checked value, from a value or from text as it is typed, such as '1/3'."""
        if self.default is None and (given is None or (self.kind != "text" and given == "none")):
            return None
        match self.kind:
            case "number":
                return self._number(given)
            case "integer":
                return self._integer(given)
            case "switch":
                if str(given).lower() not in _SWITCH_WORDS:
                    raise self._refusal("true or false", given)
                return _SWITCH_WORDS[str(given).lower()]
            case "choice":
                return self._choice(given)
            case "subset":
                chosen = {self._choice(item) for item in self._items(given)}
                if not chosen:
                    raise self._refusal(f"one or more of {', '.join(self.choices)}", given)
                return tuple(choice for choice in self.choices if choice in chosen)
            case "pair":
                if len(items := self._items(given)) != 2:
                    raise self._refusal("two whole numbers, [row, column]", given)
                return tuple(self._integer(item) for item in items)
            case "text":
                if isinstance(given, list | dict) or given is None:
                    raise self._refusal("text", given)
                return str(given)

    def _number(self, given: object) -> float:
        if isinstance(given, bool) or not isinstance(given, str | Real):
            raise self._refusal("a number", given)
        above, slash, below = self._with_point(str(given).strip().replace("−", "-")).partition("/")
        try:
            value = float(above) / (float(below) if slash else 1)
        except (ValueError, ZeroDivisionError):
            wanted = "a number, such as 0.5 or 1/3" if self.kind == "number" else "a whole number"
            raise self._refusal(wanted, given) from None
        if not math.isfinite(value):
            raise self._refusal("a finite number", given)
        if not self.low <= value <= self.high:
            form = "g" if self.kind == "number" else ",.0f"
            raise self._refusal(f"from {self.low:{form}} to {self.high:{form}}", given)
        return value

    def _with_point(self, text: str) -> str:
        """A comma is a decimal point, or sets thousands apart. One that could be either is refused."""
        if not _THOUSANDS.fullmatch(text):
            return text.replace(",", ".")
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        if self.kind == "number" and decimal.count(".") == 1:
            raise self._ambiguity(plain, decimal, text)
        return plain

    def _integer(self, given: object) -> int:
        if isinstance(given, str) and re.fullmatch(r"[1-9]\d{0,2}\.000", given):
            raise self._ambiguity(given.replace(".", ""), given.removesuffix(".000"), given)
        if not (value := self._number(given)).is_integer():
            raise self._refusal("a whole number", given)
        return int(value)

    def _choice(self, given: object) -> str:
        word = str(given).strip().lower().replace("_", "-")
        if word not in self.choices:
            raise unknown(self.name, given, self.choices)
        return word

    def _items(self, given: object) -> list[object]:
        if isinstance(given, str):
            return list(given.replace(",", " ").split())
        if not isinstance(given, list | tuple):
            raise self._refusal("a list", given)
        return list(given)

    def _ambiguity(self, grouped: str, decimal: str, text: str) -> InputError:
        return InputError(f"{self.name} could be {grouped} or {decimal}: write one of those, not {text!r}")

    def _refusal(self, wanted: str, given: object) -> InputError:
        return InputError(f"{self.name} must be {wanted}, not {given!r:.60}")


def parse_options(options: Iterable[Option], given: Mapping[str, object], what: str) -> dict[str, Any]:
    """Check each given value against its option. `lambda_` and `step-reward` are spellings too."""
    declared = {option.name: option for option in options}
    parsed = {}
    for key, value in given.items():
        name = key.replace("-", "_").rstrip("_")
        if name not in declared:
            raise unknown(what, key, declared)
        parsed[name] = declared[name].parse(value)
    return parsed


def defaults(options: Iterable[Option]) -> dict[str, Any]:
    return {option.name: option.default for option in options}


def listed(text: str) -> list[str]:
    """The values in a text, set apart by commas, or by semicolons if it has any."""
    return [item.strip() for item in text.split(";" if ";" in text else ",") if item.strip()]
