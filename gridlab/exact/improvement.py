"""Policy iteration with exact evaluation, which is right for any MDP and any γ.

With γ = 1 it is Veinott's method. An action is better if it leads to a higher gain; failing that, to a higher
bias; failing that, if it puts costs off, which is how a free loop is found to beat a costly end.

Over a long episode, advantages too small to show in a float add up. So the last rounds carry each value as the
sum of two floats, and compare actions by the differences between neighbours' values.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from gridlab.exact.chain import FOR_EVER, Chain
from gridlab.exact.graph import Progress
from gridlab.exact.relaxation import toll
from gridlab.mdp import MDP, Floats, States

_ROUNDING = 2e-14  # of the size of the terms in a sum
_TIE = 1e-12


class _Lead(NamedTuple):
    """[state, action]: by how much an action beats the chosen one, and the size of the terms behind that."""

    by: Floats
    size: Floats


def policy_iteration(mdp: MDP, choice: States, progress: Progress) -> tuple[Floats, States]:
    """From any first choice of actions, to the optimal values and a choice that earns them."""
    may_stall = mdp.gamma == 1 and toll(mdp) <= 0
    rounding, fine, before = _ROUNDING, not may_stall, None
    for done in count():

        def report(share: float, done: int = done) -> None:
            progress(1 - 0.9 ** (done + share))

        report(0)
        now = _Evaluation(mdp, choice, report)
        if (
            before is not None
            and not (now.values > before + _TIE * np.abs(now.values).clip(max=FOR_EVER)).any()
        ):
            rounding *= 2  # so that changes made by rounding alone come to an end
        before = now.values
        better = now.improved(rounding, fine)
        if better is None and not fine:
            rounding, fine = _ROUNDING, True
            better = now.improved(rounding, fine)
        if better is None:
            break
        choice = better
        del now  # its factors are large
    return before, choice


class _Evaluation:
    def __init__(self, mdp: MDP, choice: States, progress: Progress) -> None:
        self._mdp, self._choice = mdp, choice
        self._chain = chain = Chain(mdp, np.eye(len(mdp.actions))[choice], progress)
        if mdp.gamma < 1:
            self._total, self._gain = chain.solver(mdp.gamma).solve, np.zeros(mdp.states)
            self.values = self._finite = self._total(chain.reward)
        else:
            self._total, self._gain = chain.total, chain.gain
            self._finite = chain.bias(chain.reward - chain.gain)
            self.values = chain.limit(self._finite)

    def improved(self, rounding: float, fine: bool) -> States | None:
        """A better choice, if there is one."""
        open_to = self._mdp.allowed() & self._chain.live[:, None]
        if not np.isneginf(self.values).any():
            open_to[np.isposinf(self.values)] = False
        for lead in self._leads(fine):
            wins = open_to & (lead.by > rounding * lead.size)
            if wins.any():
                return np.where(wins.any(axis=1), np.where(wins, lead.by, -1).argmax(axis=1), self._choice)
            open_to &= lead.by >= -_TIE * lead.size
        return None

    def _leads(self, fine: bool) -> Iterator[_Lead]:
        """The tests that an action is put to, each for those that tied in the one before."""
        chain, model, values = self._chain, self._mdp.model, self._finite
        if self._gain.any():
            yield self._lead(self._gain[model.successor], 50 * chain.gain_size[model.successor])
        size = self._total(chain.reward_size + np.abs(self._gain)) + np.abs(values)
        rewards = np.where(np.isfinite(model.reward), model.reward, 0.0)[model.table]
        if fine:
            rise = values[model.successor] - values[:, None]
            ahead = model.gamma * np.vecdot(chain.chance, rise) - (1 - model.gamma) * values
            residual = np.where(chain.live, chain.reward - self._gain + ahead, 0.0)
            blur = self._total(np.abs(residual))
            if (blur <= size).all():
                rest = self._total(residual)
                rise += rest[model.successor] - rest[:, None]
                yield self._lead(rise, np.abs(rise) + (blur + 1e-12 * size)[model.successor], rewards)
                return
        yield self._lead(values[model.successor], size[model.successor], rewards)
        if not fine and (self.values < 0).any():
            delay = -chain.bias(values)
            yield self._lead(delay[model.successor], (self._total(size) + np.abs(delay))[model.successor])

    def _lead(self, ahead: Floats, size: Floats, rewards: Floats | None = None) -> _Lead:
        """`ahead` is what each outcome is worth."""
        model, chosen = self._mdp.model, (np.arange(self._mdp.states), self._choice)
        q = np.zeros((self._mdp.states, len(self._mdp.actions))) if rewards is None else rewards.copy()
        sizes = np.abs(q)
        for action in range(q.shape[1]):
            chance = model.gamma * model.chance[:, action][model.table]
            q[:, action] += np.vecdot(chance, ahead)
            sizes[:, action] += np.vecdot(chance, size)
        return _Lead(q - q[chosen][:, None], sizes + sizes[chosen][:, None] + 1e-290)
