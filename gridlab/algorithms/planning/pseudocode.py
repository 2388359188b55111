"""The lines of pseudocode that planners share."""

from gridlab.algorithms.planning.planner import Planner
from gridlab.algorithms.planning.prioritized import FAIR_AFTER
from gridlab.algorithms.protocol import IMPROVEMENT, Pseudocode
from gridlab.numerals import number

EVALUATING = "v(s) ← the average of q(s, a) under π"
IMPROVING = "π(s) ← the actions with the largest q"
_VISITING = {
    "synchronous": "for each cell s, from the old values:",
    "in-place": "for each cell s, row by row, in place:",
    "random": "for cells s picked at random:",
    "prioritized": "for the cell s with the largest error:",
    "trajectory": "for each cell s that the agent visits:",
}


def first_line(planner: Planner) -> str:
    continued = planner.config.first_values is not None
    return "v ← the earlier values" if continued else f"v ← {number(planner.options['initial_value'])}"


def sweep_lines(planner: Planner, backup: str, until: str = "") -> tuple[str, ...]:
    """The loop of sweeps, with its backup third. By default it ends by the planner's own rule."""
    lines = ["repeat:", f"  {_VISITING[planner.order]}", f"    {backup}", until or f"until {planner.rule}"]
    if planner.sweeps.picker and not until:
        where = "on π's routes" if planner.order == "trajectory" else "anywhere"
        lines.append(f"  even by one more backup {where}")
    return tuple(lines)


def remarks(planner: Planner) -> tuple[str, ...]:
    if planner.order == "prioritized" and planner.mdp.gamma == 1 and not planner.exact:
        return (f"After {FAIR_AFTER} sweeps, every other goes row by row, in case some values run away",)
    return ()


def evaluation_lines(planner: Planner, until: str = "") -> tuple[str, ...]:
    if planner.exact:
        return ("solve v = r + γ P v for π, all at once",)
    return sweep_lines(planner, EVALUATING, until)


def line_in_loop(planner: Planner, first: int) -> int:
    """The line that just acted, in a loop that begins at `first`: its backup, or the test that ends it."""
    if planner.now.position == 0:
        return 0
    if planner.exact:
        return first
    now = planner.now
    ended = planner.stopped or (planner.alternates and now.in_phase == 0)
    return first + (3 if ended and now.place == 0 else 2)


def marked(planner: Planner, lines: tuple[str, ...], current: int) -> Pseudocode:
    """The pseudocode with its current line marked. A hand step is no part of the loop, and gets its own."""
    if planner.now.by_hand:
        lines += (f"by hand: {IMPROVING if planner.now.kind == IMPROVEMENT else EVALUATING}",)
        current = len(lines) - 1
    worded = planner.mdp.worded
    return Pseudocode(tuple(map(worded, lines)), current, tuple(map(worded, remarks(planner))))
