"""A planner's values beside the truth: whether they are right, are running away, or will never get there."""

from functools import cached_property

import numpy as np

from gridlab.algorithms.planning.planner import Planner
from gridlab.exact.chain import Chain
from gridlab.exact.optimum import Optimum
from gridlab.exact.solver import ExactSolver
from gridlab.exact.values import ValueFunction
from gridlab.kernels.bellman import TIE, expected, q_table
from gridlab.mdp import Floats, States
from gridlab.numerals import counted, number, told_apart
from gridlab.runs.report import ACCURACY, Ending, Report, agrees, distances, runaway_reason

_FREE_LOOP = "At γ = 1, a loop that never ends lets the Bellman equation hold for wrong values too."
_SWINGING = "At γ = 1, values can swing for ever round a loop that never ends."


class Diagnosis:
    """`truth` is the optimum, or the values of the policy that is being evaluated."""

    def __init__(self, planner: Planner, solver: ExactSolver, truth: ValueFunction) -> None:
        self.planner, self.solver, self.truth, self.mdp = planner, solver, truth, planner.mdp
        self.on_trajectories = planner.order == "trajectory" and not planner.exact
        live = self.mdp.live
        self.states = live[solver.reachable(planner.whole_policy())[live]] if self.on_trajectories else live
        """The states that the run answers for."""
        self.is_finite = np.isfinite(truth.values[self.states])
        self.finite, self.endless = self.states[self.is_finite], self.states[~self.is_finite]
        self.error = distances(planner.V, truth.values)
        self.sizes = planner.rule.sizes(np.nan_to_num(planner.V, posinf=0, neginf=0))
        largest = np.maximum(np.abs(truth.values), np.minimum(self.sizes, ACCURACY * planner.rule.peak))
        self.margin = ACCURACY * float(largest[self.finite].max(initial=0))
        self.wrong = self.finite[self.error[self.finite] > self.margin]

    @cached_property
    def residual(self) -> Floats:
        """[len(states)]: how much a backup towards the truth would change each value."""
        q = q_table(self.mdp, self.planner.V, self.states)
        target = (
            q.max(axis=1) if isinstance(self.truth, Optimum) else expected(self.planner.pi[self.states], q)
        )
        return distances(target, self.planner.V[self.states])

    @cached_property
    def unsettled(self) -> States:
        """The states with a finite true value that a backup or an improvement would still change."""
        allowed = self.planner.rule.theta or 2 * TIE * self.sizes[self.finite]
        return self.finite[self.residual[self.is_finite] > allowed]

    @cached_property
    def distances(self) -> tuple[float, ...]:
        """Measures of the way still to go. While a run gets anywhere, one of them keeps falling."""
        return float(self.error[self.finite].sum()), float(self.residual.sum()), len(self.unsettled)

    # Endings

    def label(self, reason: str) -> Ending:
        """The ending of a run that has stopped for this reason."""
        if self.on_trajectories and (neglected := self._neglected()):
            return neglected
        if self._held_by_a_loop():
            return self._stuck(_FREE_LOOP)
        if self.on_trajectories:
            reason += f" That holds for the {self.mdp.noun}s that the policy can reach."
        return self._settled(reason)

    def cannot_end(self, stalled: bool) -> Ending | None:
        """The ending for a run that its own rule will never stop. A stalled one has long made no progress."""
        ended = f"Ended after {counted(self.planner.now.sweeps, 'sweep')}"
        if len(self.endless) and not len(self.unsettled) and self._runs_away(stalled):
            return self.label(f"{ended}, since the values run away.")
        if not stalled:
            return None
        swinging = np.isin(self._chains[0].free_loops, self.wrong).any()
        if len(self.endless) and not self._runs_away(stalled):
            self.wrong = np.union1d(self.wrong, self.endless)
        if not len(self.wrong):
            return self._settled(f"{ended}: the values are right, and no longer come any nearer.")
        if self.on_trajectories:
            return Ending(
                "stopped", f"{ended} with no progress. {self._gap()} {self._why_trajectories_stall()}"
            )
        return self._stuck(_SWINGING) if swinging else None

    def final_answer(self, ending: Ending) -> Report:
        """The planner's answer with its runaway values marked, and where it is right, its true ties."""
        values = self.planner.V.copy()
        if ending.status == "stuck":
            return Report(self.planner, values, ending)
        values[self.endless] = self.truth.values[self.endless]
        if (
            isinstance(self.truth, Optimum)
            and not self.on_trajectories
            and agrees(values, self.truth, self.states).all()
        ):
            return Report(self.planner, values, ending, self.truth, self.truth)
        return Report(self.planner, values, ending, self.truth)

    def _settled(self, reason: str) -> Ending:
        if len(self.wrong):
            reason += f" {self._gap()}"
        if len(self.endless):
            return Ending(
                "diverged",
                f"{runaway_reason(self.truth.values[self.endless], self.mdp.noun)} {reason}",
                self.endless,
            )
        return Ending("converged", reason)

    def _stuck(self, cause: str, wrong: States | None = None) -> Ending:
        wrong = self.wrong if wrong is None else wrong
        worst = self._beside_the_truth(wrong[self.error[wrong].argmax()])
        cells = counted(len(wrong), self.mdp.noun) + (
            " that the policy can reach" if self.on_trajectories else ""
        )
        return Ending("stuck", f"The values miss the true ones in {cells}: {worst}. {cause}", wrong)

    def _gap(self) -> str:
        worst = self.wrong[self.error[self.wrong].argmax()]
        return f"That leaves a gap of {number(self.error[worst])}: {self._beside_the_truth(worst)}."

    def _beside_the_truth(self, state: int) -> str:
        has, worth = told_apart(self.planner.V[state], self.truth.values[state])
        return f"{self.mdp.place_name(state)} has {has}, but is worth {worth}"

    # Causes

    def _runs_away(self, stalled: bool) -> bool:
        """Whether the planner's own policy is worth ±∞ wherever the truth is.

        Until it stalls, it must also have found the best reward per step, and that must keep Δ above θ.
        """
        own, best, endless = self._chains[0], self._chains[-1], self.endless
        if not np.array_equal(own.values[endless], self.truth.values[endless]):
            return False
        gain = own.gain[endless]
        found = np.allclose(gain, best.gain[endless], rtol=ACCURACY, atol=0)
        return stalled or (found and np.abs(gain).max() >= self.planner.rule.theta)

    @cached_property
    def _chains(self) -> list[Chain]:
        """The Markov chain of the planner's policy and, if it aims at the optimum, of the optimal one."""
        policies = [self.planner.whole_policy()]
        if isinstance(self.truth, Optimum):
            policies.append(self.truth.policy(np.arange(self.mdp.states)))
        return [self.solver.chain(policy) for policy in policies]

    def _held_by_a_loop(self) -> bool:
        """Whether an error is there for good. More sweeps remove all but its average in the long run."""
        if self.mdp.gamma < 1 or not len(self.wrong):
            return False
        signed = np.zeros(self.mdp.states)
        signed[self.finite] = np.nan_to_num(self.planner.V[self.finite] - self.truth.values[self.finite])
        return any((np.abs(chain.average(signed))[self.wrong] > self.margin).any() for chain in self._chains)

    def _why_trajectories_stall(self) -> str:
        now, noun, state = self.planner.now, self.mdp.noun, self.states[self.residual.argmax()]
        if self.planner.alternates and now.changes:
            return f"The policy keeps changing, since an evaluation backs up only the {noun}s that it passes."
        backups = self.planner.visits[state]
        rarely = "only " if backups < now.sweeps / 10 else ""
        had = f"{rarely}{counted(backups, 'backup')}" if backups else "no backup"
        return f"The least settled {noun}, {self.mdp.place_name(state)}, has had {had}."

    def _neglected(self) -> Ending | None:
        """The ending `stuck`, if a better route passes a cell that the policy avoids and undervalues."""
        if not isinstance(self.truth, Optimum):
            return None
        by_theta = self.residual[self.is_finite].max(initial=0) / max(1 - self.mdp.gamma, 1e-4)
        # A value that is on its way to a true ∞ is not too low.
        values = np.where(np.isinf(self.truth.values), self._chains[0].values, self.planner.V)
        wrong = self.states[(self.truth.values > values + self.margin + by_theta)[self.states]]
        sources, targets = self.mdp.model.edges(self._chains[1].chance > 0)
        beyond = np.setdiff1d(targets[np.isin(sources, wrong)], self.states)
        beyond = beyond[(self.truth.values - self.planner.V)[beyond] > self.margin]
        if not len(beyond):
            return None
        worst, noun = self._beside_the_truth(beyond[self.error[beyond].argmax()]), self.mdp.noun
        cause = f"A better route passes a {noun} that the policy avoids, so it is never put right: {worst}."
        return self._stuck(cause, wrong)
