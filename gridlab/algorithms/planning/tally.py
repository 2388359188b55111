"""How far a planner has come: its clock, its counts and its ending, in numbers and in words."""

import math
from abc import ABC
from functools import cached_property

import numpy as np

from gridlab.algorithms.planning import sweeps
from gridlab.algorithms.planning.judge import ACCURACY
from gridlab.algorithms.planning.sweeps import TRAJECTORY
from gridlab.algorithms.planning.tableau import Tableau
from gridlab.algorithms.protocol import IMPROVEMENT, Ending, RunConfig
from gridlab.numerals import counted, number


class Tally(Tableau, ABC):
    def __init__(self, config: RunConfig, kind: int) -> None:
        super().__init__(config, kind)
        options = config.options
        self.theta: float = options["theta"] or 0.0
        # The Bellman error bounds the true error only with a real discount, and only if no cell is left out.
        self.needs_truth = self.mdp.gamma > 0.9999 or self.order == TRAJECTORY
        self.by_hand = False
        self.position = self.backups = self.sweeps = self.improvements = self.rounds = 0
        self.phases = self.in_phase = self.changes = 0
        self.peak = 0.0
        """A millionth of the values' early size: the scale to judge them by if they fade to 0."""
        self.verdict: Ending | None = None
        self.at_episode_limit = options["episodes"] == 0

    @property
    def clock(self) -> dict[str, float]:
        midway = 0.5 * (self.cursor > 0)
        phases = self.phases + (midway or (self.in_phase > 0) * (1 if self._hand_step_waits else 0.5))
        return {"backup": self.position, "sweep": self.passes + midway, "phase": phases}

    @property
    def counts(self) -> dict[str, int]:
        counts = {"backups": self.backups, "sweeps": self.sweeps}
        if self.rounds or "evaluation_sweeps" in self.config.options:
            counts["improvements"] = self.improvements
        return counts | ({"episodes": self.episodes} if self.order == TRAJECTORY else {})

    @property
    def _hand_step_waits(self) -> bool:
        return self.cursor == 0 and self.passes in self.config.script.hand_steps

    @cached_property
    def _sweep_limit(self) -> int:
        """The user's count, or else one so large that only a run that would seem to hang reaches it."""
        given: int | None = self.config.options["sweeps"]
        work = self.mdp.model.successor.size * len(self.mdp.actions) * (10 if self.asynchronous else 1)
        most = 20_000 * min(self.config.options.get("evaluation_sweeps") or 100, 100)  # a round costs more
        return given if given is not None else int(np.clip(round(2e10 / work, -4), 20_000, most))

    @property
    def ending(self) -> Ending | None:  # type: ignore[override]
        if self._hand_step_waits:
            return None
        if self.verdict:
            return self.verdict
        if self.at_episode_limit:
            return Ending("stopped", f"Stopped after {counted(self.episodes, 'episode')}.")
        limit = self._sweep_limit
        just_swept = self.cursor == 0 and self.kind != IMPROVEMENT and self.sweeps > 0
        if self.position == limit == 0 or (limit and just_swept and self.sweeps % limit == 0):
            asked = self.config.options["sweeps"] is not None
            why = "" if asked else " The values are still changing, too slowly to wait for."
            return Ending("stopped", f"Stopped after {counted(self.sweeps, 'sweep')}.{why}")
        return None

    @property
    def tolerance(self) -> float:
        return self.theta or self.peak * (1 if self.needs_truth else 1 - self.mdp.gamma) or ACCURACY

    @property
    def progress(self) -> float:
        """By the count that was asked for, or else by the digits that the Bellman error has lost."""
        for count in ("sweeps", "episodes"):
            if asked := self.config.options[count]:
                return float(min(1, self.counts[count] / asked))
        first, measures = self.peak / ACCURACY, self.state.measures
        error = measures[sweeps.EVALUATION_GAP] + measures[sweeps.GREEDY_GAP] * (not self.evaluates_only)
        if not self.tolerance < error < first:
            return float(self.position > 0 and error <= self.tolerance)
        return math.log(first / error) / math.log(first / self.tolerance)

    def describe(self) -> str:
        if self.position == 0:
            return "Ready" if self.config.first_values is None else "Ready to go on from the earlier values"
        place = f"{self.cursor:,} of {len(self.pending):,}"
        if self.kind == IMPROVEMENT:
            doing = f"improving, cell {place}" if self.cursor else f"improved, {self.changes:,} changed"
        elif self.solved:
            doing = "evaluated by a linear solve"
        else:
            delta = f"Δ = {number(self.state.measures[sweeps.DELTA], 3)}"
            doing = f"{self._sweep_name()} · {f'backup {place}' if self.cursor else delta}"
        text = f"By hand · {doing}" if self.by_hand else self._round_name() + doing
        return text[0].upper() + text[1:]

    def _sweep_name(self) -> str:
        if len(self.pending) < len(self.mdp.live):
            return f"backed up {self.mdp.cell(self.pending[0])}"
        return f"sweep {self.sweeps + (self.cursor > 0):,}"

    def _round_name(self) -> str:
        return ""
