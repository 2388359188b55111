"""Runs that are kept for comparison."""

from typing import NamedTuple

from gridlab.gui.widgets.fields import typed
from gridlab.runs.frame import Frame
from gridlab.runs.repeat import Repeats


class Pin(NamedTuple):
    label: str
    frame: Frame
    ink: int = 0
    """Its place in the series of colours."""
    repeats: Repeats | None = None

    def label_beside(self, frame: Frame | None) -> str:
        stale = frame is not None and not frame.world.behaves_like(self.frame.world)
        return self.label + " (another world)" * stale


def run_label(frame: Frame) -> str:
    """The algorithm, and the options that are not its defaults."""
    given, parts = frame.algorithm.config.options, [frame.spec.label]
    for option in frame.spec.options:
        if (value := given[option.name]) != option.default:
            name = option.label.split()[-1] if not option.label.isascii() else option.label.lower()
            words = {"choice": typed(value).replace("-", " "), "switch": name}
            parts.append(words.get(option.kind, f"{name} {typed(value)}"))
    config = frame.algorithm.config
    if config.script.hand_steps:
        parts.append("by hand")
    if config.first_values is not None:
        parts.append("continued")
    return ", ".join(parts)
