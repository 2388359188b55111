"""What the app remembers between launches."""

from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

Value = TypeVar("Value")
_MOST_RECENT = 10


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "gridlab", "gridlab")


def recall(key: str, default: Value) -> Value:
    """What was remembered, or `default` if that is missing or damaged. Keep to text and bytes."""
    value = _store().value(key)
    return value if isinstance(value, type(default)) else default


def recall_number(key: str, low: float, high: float) -> float | None:
    """A number that was remembered as text, or None if it is missing, damaged or out of range."""
    try:
        number = float(recall(key, ""))
    except ValueError:
        return None
    return number if low <= number <= high else None


def remember(key: str, value: object) -> None:
    _store().setValue(key, value)


def folder() -> Path:
    """Where the settings are kept."""
    return Path(_store().fileName()).parent


def recent_paths() -> list[Path]:
    return [Path(line) for line in recall("recent", "").split("\n") if line]


def note_recent(path: Path | None) -> None:
    """Put a file first among the recent ones. None forgets them all."""
    paths = list(dict.fromkeys([path, *recent_paths()])) if path else []
    remember("recent", "\n".join(map(str, paths[:_MOST_RECENT])))
