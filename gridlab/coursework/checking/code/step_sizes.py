"""Whether some step size, of the kinds that right programs use, turns given targets into the updates seen."""

from functools import cached_property

import numpy as np

from gridlab.coursework.checking.code.targets import Steps
from gridlab.mdp import Bools, Floats

_TELLING = 1000  # times the slack: an error large enough to show α to three digits


class StepSizeFit:
    """α may be constant, follow the program's own variable, or shrink in any way for each entry."""

    def __init__(self, steps: Steps, targets: Floats) -> None:
        self._steps, self.errors = steps, targets - steps.old[:, None]
        agree = np.ptp(self.errors, axis=1) <= steps.slack
        self.telling = np.flatnonzero(agree & (abs(self.errors[:, 0]) > _TELLING * steps.slack))
        self.implied = steps.change[self.telling] / self.errors[self.telling, 0]
        """The α of each telling step."""

    @cached_property
    def constant(self) -> float:
        """The α of the first updates."""
        first, own = self.implied[self.implied != 0][:5], self._steps.recording.settings.get("alpha", 0)
        if not len(first) or np.isclose(first, own, rtol=1e-3).any():
            return own or 0.1
        return float(np.sort(first)[(len(first) - 1) // 2])

    @cached_property
    def by_episode(self) -> Floats:
        """[step]: the α of the first update of its episode, if that is no more than the first of all."""
        episodes = self._steps.moves["episode"]
        told, firsts = np.unique(episodes[self.telling], return_index=True)
        alphas = np.full(episodes.max() + 1, self.constant)
        alphas[told] = self.implied[firsts]
        is_usual = (alphas > 0) & (alphas <= max(alphas[episodes[0]], self.constant))
        return np.where(is_usual[episodes], alphas[episodes], self.constant)

    def misses(self, alpha: Floats | float) -> Bools:
        """[step]: whether no target gives the update with this α."""
        steps, moves = self._steps, np.reshape(alpha, (-1, 1)) * self.errors
        return np.asarray(~(abs(moves - steps.change[:, None]) <= steps.slack[:, None]).any(axis=1))

    @cached_property
    def off_constant(self) -> Bools:
        is_near = np.isclose(self.implied, self.constant, rtol=1e-2)
        sizes = np.where(is_near, abs(self.errors[self.telling, 0]) / self._steps.slack[self.telling], 0)
        sharpest = float(self.implied[sizes.argmax()]) if is_near.any() else self.constant
        misses = self.misses(self.constant) & self.misses(sharpest)
        return misses if 0 < self.constant <= 1 + 1e-6 else misses | (self._steps.change != 0)

    @cached_property
    def off_own(self) -> Bools:
        """By the program's variable, as it was just before or just after the update."""
        own, places = self._steps.recording.transitions["alpha"], self._steps.places
        return self.misses(own[places]) & self.misses(own[np.maximum(places - 1, 0)])

    @cached_property
    def off_any(self) -> Bools:
        """[step]: whether the update is not between the old number and a target."""
        steps, change = self._steps, self._steps.change[:, None]
        low, high = np.minimum(self.errors, 0), np.maximum(self.errors, 0)
        between = (low - steps.slack[:, None] <= change) & (change <= high + steps.slack[:, None])
        is_due = (abs(self.errors) > _TELLING * steps.slack[:, None]).all(axis=1)
        return np.asarray(~between.any(axis=1) | (is_due & (steps.change == 0)))

    @cached_property
    def off_shrinking(self) -> Bools:
        """As `off_any`, or α has grown since the entry's last update."""
        order = np.argsort(self._steps.entries[self.telling], kind="stable")
        steps, alphas = self.telling[order], self.implied[order]
        grows = (np.diff(self._steps.entries[steps]) == 0) & (
            np.diff(alphas) > 2 / _TELLING * alphas[1:] + 1e-5
        )
        off = self.off_any.copy()
        off[steps[1:][grows]] = True
        return off

    @property
    def is_exact(self) -> bool:
        """Whether a known α gives each update."""
        return not self.off_constant.any() or not self.off_own.any()
