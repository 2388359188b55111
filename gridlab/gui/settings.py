"""What the app remembers between launches."""

from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

Value = TypeVar("Value")


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "gridlab", "gridlab")


def recall(key: str, default: Value) -> Value:
    """What was remembered, or `default` if that is missing or damaged. Keep to text and bytes."""
    value = _store().value(key)
    return value if isinstance(value, type(default)) else default


def remember(key: str, value: object) -> None:
    _store().setValue(key, value)


def folder() -> Path:
    """Where the settings are kept."""
    return Path(_store().fileName()).parent
