"""How far a planner has come, in numbers and in words."""

from dataclasses import dataclass

from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT
from gridlab.mdp import MDP
from gridlab.numerals import number


@dataclass
class PlannerClock:
    """A planner's counts. A pass goes once over its states: a sweep, an improvement or a linear solve."""

    kind: int
    """The kind of the pass that is under way, or else of the last. The next five fields describe it too."""
    size: int
    """Its number of states."""
    only: int | None = None
    """Its state, if it is a hand step of one."""
    by_hand: bool = False
    solved: bool = False
    """Whether it is a linear solve."""
    place: int = 0
    """How many of its states are done; 0 between passes."""
    position: int = 0
    backups: int = 0
    sweeps: int = 0
    passes: int = 0
    phases: int = 0
    in_phase: int = 0
    """The passes of the phase that is under way."""
    last_phase: int = 0
    """The passes of the one before."""
    rounds: int = 0
    """Improvements, whether or not they changed the policy."""
    improvements: int = 0
    changes: int = 0
    """The states that the last improvement changed."""

    def count_backups(self, backups: int) -> None:
        self.position += backups
        self.backups += backups
        self.place = (self.place + backups) % self.size

    def count_passes(self, passes: int) -> None:
        self.passes += passes
        if self.kind == BOTH:  # each sweep is an evaluation and an improvement
            self.phases += passes
        else:
            self.in_phase += passes
        if self.kind == IMPROVEMENT:
            self.rounds += 1
            self.improvements += self.changes > 0
        elif not self.solved and self.only is None:
            self.sweeps += passes

    def close_phase(self) -> None:
        if self.in_phase:
            self.phases, self.last_phase, self.in_phase = self.phases + 1, self.in_phase, 0

    def describe(self, mdp: MDP, delta: float, in_rounds: bool = False) -> str:
        place = f"{self.place:,} of {self.size:,}"
        if self.kind == IMPROVEMENT:
            doing = f"improving, {mdp.noun} {place}" if self.place else f"improved, {self.changes:,} changed"
        elif self.solved:
            doing = "evaluated by a linear solve"
        else:
            state = f"backup {place}" if self.place else f"Δ = {number(delta, 3)}"
            doing = f"{self._sweep_name(mdp, in_rounds and not self.by_hand)} · {state}"
        if self.by_hand:
            return f"By hand · {doing}"
        if in_rounds:
            return f"Round {self.rounds + (self.kind == EVALUATION or self.place > 0):,} · {doing}"
        return doing[0].upper() + doing[1:]

    def _sweep_name(self, mdp: MDP, in_rounds: bool) -> str:
        if self.only is not None:
            return f"backed up {mdp.place_name(self.only)}"
        if in_rounds:
            return (
                f"evaluating, sweep {self.in_phase + 1 if self.place else self.in_phase or self.last_phase:,}"
            )
        return f"sweep {self.sweeps + (self.place > 0):,}"
