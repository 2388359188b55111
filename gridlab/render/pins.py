"""Runs that are kept for comparison."""

from typing import NamedTuple

from gridlab.numerals import counted
from gridlab.render.wording import typed
from gridlab.runs.frame import Frame
from gridlab.runs.repeat import Repeats

MOST_PINS = 12


class Pin(NamedTuple):
    label: str
    frame: Frame
    ink: int = 0
    """An index into `Colours.series`."""
    repeats: Repeats | None = None
    of_step: bool = False
    """Whether a lesson's step made it, and not the user."""

    @classmethod
    def of(cls, run: Frame | Repeats) -> "Pin":
        if isinstance(run, Frame):
            return cls(run_label(run), run)
        return cls(f"{run_label(run.first)}, {counted(run.seeds, 'seed')}", run.first, repeats=run)

    def label_beside(self, frame: Frame | None) -> str:
        stale = frame is not None and not frame.world.behaves_like(self.frame.world)
        return f"{self.label} (another world)" if stale else self.label


def run_label(frame: Frame) -> str:
    """A name for a run: its algorithm, and the options that are not the defaults."""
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
