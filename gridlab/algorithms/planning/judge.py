"""Deciding when sweeps are over: the values are right, are running away, or will never get there."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.protocol import Ending
from gridlab.kernels import best_sets
from gridlab.mdp import MDP, Bools, Floats, States
from gridlab.numerals import counted, number

ACCURACY = 1e-6
"""Values are right when they are within this share of the largest."""
RUNAWAY_SWEEPS = 100
"""How long values are left to run away before they are called infinite."""


class Evidence(NamedTuple):
    mdp: MDP
    states: States  # those that the run answers for
    values: Floats
    target: Floats  # what one more backup would give
    truth: Floats
    peak: float
    theta: float
    settled: bool  # by the kernel's own test


class Finding(NamedTuple):
    runaway: States
    wrong: States


@dataclass(frozen=True)
class Judge:
    """Remembers how near the values have come. Times are numbers of sweeps, improvements included."""

    began: int
    next_look: float
    """When to look, even though the values haven't settled."""
    headway: float
    """The share of a record that counts as a new one."""
    quiet_until: int = 0
    """Looking costs several sweeps, so settled values aren't looked at after every one."""
    records: tuple[float, ...] = (math.inf, math.inf, math.inf)
    last_record: int = 0

    def put_off(self, now: int) -> "Judge":
        age = now - self.began
        next_look = now + max(5, age // 20) if self.next_look < math.inf else math.inf
        return replace(self, next_look=next_look, quiet_until=now + age // 20)

    def stalled(self, now: int) -> bool:
        return now - self.last_record > max(1000, self.last_record - self.began)

    def review(self, now: int, evidence: Evidence) -> tuple["Judge", Finding | None]:
        """The judge to ask next time, and the finding if there is nothing to wait for."""
        finite = np.isfinite(evidence.truth[evidence.states])
        states, runaway = evidence.states[finite], evidence.states[~finite]
        values, truth = evidence.values[states], evidence.truth[states]
        error = np.abs(values - truth)
        with np.errstate(invalid="ignore"):
            residual = np.nan_to_num(np.abs(evidence.target[states] - values), nan=0, posinf=0)
        scale = max(float(np.abs(truth).max(initial=0)), evidence.peak)
        largest_residual = float(residual.max(initial=0))

        near = bool((error <= ACCURACY * scale).all())
        arrows = (
            int((~agrees(evidence.mdp, evidence.values, evidence.truth, states)).sum()) if near else math.inf
        )
        marks = (0.0, 0.0, arrows) if near else (float(error.sum()), largest_residual, arrows)
        judge = self.put_off(now)
        if any(mark < record * self.headway for mark, record in zip(marks, self.records, strict=True)):
            judge = replace(judge, records=tuple(map(min, marks, self.records)), last_record=now)
        stalled = judge.stalled(now)

        slack = ACCURACY * scale
        if evidence.theta and not stalled:
            over = evidence.settled or (self.next_look < math.inf and largest_residual < evidence.theta)
            # The book's rule leaves an error of its own: at most the residual, once for each step to come.
            slack += largest_residual * min(1 / max(1 - evidence.mdp.gamma, 1e-300), 1e4 + len(states) ** 2)
        else:
            over = arrows == 0 or stalled or bool((residual <= 1e-13 * np.abs(values)).all())
        return judge, Finding(runaway, states[error > slack]) if over else None


def agrees(mdp: MDP, values: Floats, truth: Floats, states: States) -> Bools:
    """[state]: whether every action that looks best under `values` is as good as best under `truth`."""
    looks_best, is_best = best_sets(mdp, values, states), best_sets(mdp, truth, states, ACCURACY)
    return np.asarray(looks_best & ~is_best == 0)


def verdict(evidence: Evidence, finding: Finding, success: str, on_trajectories: bool) -> Ending:
    """The finding in words. `success` is the reason to give if all is well."""
    mdp, truth = evidence.mdp, evidence.truth
    if len(finding.wrong):
        worst = finding.wrong[np.abs(evidence.values[finding.wrong] - truth[finding.wrong]).argmax()]
        if on_trajectories:
            cause = "Its trajectories rarely or never pass the cells that would put that right."
        elif mdp.gamma < 1:
            cause = "With γ this near 1, a backup changes too little to be told from rounding."
        else:
            cause = "At γ = 1, a loop that never ends lets the Bellman equation hold for wrong values too."
        return Ending(
            "stuck",
            f"The values stopped short of the true ones in {counted(len(finding.wrong), 'cell')}: "
            f"{mdp.cell(worst)} has {number(evidence.values[worst])}, but is worth {number(truth[worst])}. "
            + cause,
            finding.wrong,
        )
    if len(finding.runaway):
        return Ending("diverged", runaway_reason(truth[finding.runaway]), finding.runaway)
    return Ending("converged", success)


def solved_reason(optimum: Floats) -> str:
    return f"Solved exactly. {runaway_reason(optimum[np.isinf(optimum)])}".strip()


def runaway_reason(infinities: Floats) -> str:
    sentences = [
        f"From {counted(count, 'cell')} the episode can go on for ever {what}, so the value is {sign}."
        for count, what, sign in [
            (int((infinities < 0).sum()), "at a cost", "−∞"),
            (int((infinities > 0).sum()), "and keep paying", "∞"),
        ]
        if count
    ]
    return " ".join(sentences)
