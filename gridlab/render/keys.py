"""Keys as each system has them and names them. No Qt."""

import re
import sys

SECOND_KEYS = {
    "Home": "Ctrl+Left",
    "End": "Ctrl+Right",
    "PgUp": "Ctrl+Up",
    "PgDown": "Ctrl+Down",
    "Ctrl+Shift+PgUp": "Ctrl+Shift+Up",
    "Ctrl+Shift+PgDown": "Ctrl+Shift+Down",
    "Delete": "Ctrl+Backspace",
    "F1": "Ctrl+Shift+H",
    "F2": "Ctrl+I",
    "F5": "Ctrl+Return",
    "Ctrl+M": "Ctrl+Shift+M",
}
"""Another key for each that a Mac's keyboard lacks, or that a Mac keeps for itself."""

_MAC_MODIFIERS = {"Alt": "⌥", "Shift": "⇧", "Ctrl": "⌘"}
_MAC_KEYS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "Return": "↩", "Enter": "↩", "Backspace": "⌫"}
_KEY_IN_TEXT = re.compile(
    r"""\b (?:(?:Ctrl|Alt|Shift)\+)* (?:Page\ Up|Page\ Down|Backspace) \b
    | \b (?:(?:Ctrl|Alt|Shift)\+)+ (?:\w+|[-+=./←→↑↓])
    | \b (?:[Tt]he\ )? (?:Home|End|Delete|F[125])\ key \b  # alone, these could be words or names""",
    re.VERBOSE,
)


def is_mac() -> bool:
    return sys.platform == "darwin"


def with_second_key(key: str) -> list[str]:
    """A key and its second, if it has one. The one that suits this system is first."""
    keys = [key, SECOND_KEYS[key]] if key in SECOND_KEYS else [key]
    return keys[::-1] if is_mac() else keys


def native_keys(text: str) -> str:
    """Text with its keys named as this system does. On a Mac, "Ctrl+Z" is ⌘Z, and "the End key" ⌘→."""
    return _KEY_IN_TEXT.sub(_mac_name, text) if is_mac() else text


def _mac_name(written: re.Match[str]) -> str:
    name = re.sub(r"^[Tt]he | key$", "", written[0]).replace("Page ", "Pg")
    *modifiers, key = re.split(r"(?<=\w)\+", SECOND_KEYS.get(name, name))
    signs = "".join(sign for modifier, sign in _MAC_MODIFIERS.items() if modifier in modifiers)
    return signs + _MAC_KEYS.get(key, key if len(key) == 1 else f" {key}")
