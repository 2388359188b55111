"""Where along each rule's slider the best policy of a small world changes."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from gridlab.errors import InputError
from gridlab.experiments.variables import Span
from gridlab.gui.model.document import Document
from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.model.playback import Playback
from gridlab.worlds.base import BaseWorld

SLIDER_SPANS = {
    span.rule: span for span in (Span("gamma", 0, 1), Span("success", 0, 1), Span("step_reward", -2, 1))
}
_MOST_CELLS = 120
_RESTING_MILLISECONDS = 500
_SAMPLES, _HALVINGS = 20, 5


class RuleBreaks(QObject):
    """They are found once the world and the run have stood still for a moment, to about a pixel."""

    changed = Signal()

    def __init__(self, document: Document, playback: Playback) -> None:
        super().__init__()
        self._document, self._playback = document, playback
        self._found: dict[str, tuple[BaseWorld, list[float]]] = {}
        """By rule: a world, and the breaks that hold for it at any value of that rule."""
        self._job: Job[list[float]] | None = None
        self._timer = QTimer(self, interval=_RESTING_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._find_next)
        for signal in (document.changed, document.opened):
            signal.connect(self._follow_world)
        playback.state_changed.connect(self._follow_playback)

    def of(self, rule: str) -> list[float]:
        return self._found[rule][1] if rule in self._found else []

    def _follow_world(self) -> None:
        world = self._document.world
        self._found = {
            rule: (old, breaks)
            for rule, (old, breaks) in self._found.items()
            if old.with_rules(**{rule: getattr(world.rules, rule)}).behaves_like(world)
        }
        self._give_way()
        self.changed.emit()

    def _follow_playback(self) -> None:
        if not self._playback.idle:
            self._give_way()
        elif not self._job:
            self._timer.start()

    def _give_way(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.stop()
        self._job = None

    def _find_next(self) -> None:
        world, self._job = self._document.world, None
        rules = [each.name for each in world.rule_options if each.name in SLIDER_SPANS.keys() - self._found]
        if rules and self._playback.frame and world.shape[0] * world.shape[1] <= _MOST_CELLS:
            self._job = self._playback.start_job(
                partial(_find, world, rules[0]), partial(self._take, world, rules[0])
            )

    def _take(self, world: BaseWorld, rule: str, breaks: list[float]) -> None:
        self._found[rule] = world, breaks
        self.changed.emit()
        self._find_next()


def _find(world: BaseWorld, rule: str, progress: OnProgress) -> list[float]:
    from gridlab.experiments.breaks import find_breaks  # loads numba

    with suppress(InputError):  # too many to mark
        return find_breaks(world, SLIDER_SPANS[rule], progress, _SAMPLES, _HALVINGS)
    return []
