"""Experiments that ran to their end, kept so that a lesson's step need not run its own again."""

from heapq import nlargest
from typing import TYPE_CHECKING

from gridlab.experiments.design import Design
from gridlab.experiments.saved import same_runs
from gridlab.formats.paths import paths_in
from gridlab.gui.model.document import disk_stamp

if TYPE_CHECKING:
    from gridlab.experiments.running import Experiment

Stamps = list[str | None]
_MOST_KEPT = 8


def stamps_of(design: Design) -> Stamps:
    """Texts that change when a file that the design reads does."""
    return [*map(disk_stamp, paths_in(design.to_table()))]


class FinishedExperiments:
    """The slowest few."""

    def __init__(self) -> None:
        self._stamps: dict[Experiment, Stamps] = {}

    def add(self, experiment: "Experiment", stamps: Stamps) -> None:
        """`stamps` are from before it began."""
        others = [each for each in self._stamps if not same_runs(each.design, experiment.design)]
        slowest = nlargest(_MOST_KEPT, [experiment, *others], lambda each: each.seconds)
        self._stamps = {each: self._stamps.get(each, stamps) for each in slowest}

    def find(self, design: Design) -> "Experiment | None":
        """The one that found what this design would."""
        alike = (each for each in self._stamps if same_runs(each.design, design))
        return next((each for each in alike if self._stamps[each] == stamps_of(each.design)), None)
