"""Policy iteration with exact evaluation, which is right for any MDP and any γ.

With γ = 1 it is Veinott's method. An action is better if it leads to a higher gain; failing that, to a higher
bias; failing that, if it puts costs off, which is how a free loop is found to beat a costly end.

Over a long episode, advantages too small to show in a float add up. So the last rounds carry each value as
the sum of two floats, and compare actions by the differences between neighbours' values.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from gridlab.exact.chain import Chain
from gridlab.exact.graph import Progress
from gridlab.exact.relaxation import toll
from gridlab.exact.values import ValueFunction
from gridlab.kernels.bellman import certain
from gridlab.mdp import MDP, Bools, Floats, States

_ROUNDING = 2e-14  # of the size of the terms in a sum
_TIE = 1e-12


class _Test(NamedTuple):
    """A way to compare actions."""

    worth: Floats  # of each move
    size: Floats  # of the terms behind each worth
    rewarded: bool = False  # whether the step's reward counts too


def policy_iteration(mdp: MDP, choice: States, progress: Progress) -> tuple[ValueFunction, States]:
    """From any first choice of actions, to the optimal values and a choice that earns them."""
    fine = mdp.gamma < 1 or toll(mdp) > 0  # otherwise free loops are looked for first
    ceiling = ceiling_of(mdp)
    best_gain, record = np.full((2, mdp.states), -np.inf)
    rounding, tried = _ROUNDING, set[int]()
    paying = np.full(mdp.states, -1)  # where a choice has had a positive gain, its action
    for done in count():

        def report(share: float, done: int = done) -> None:
            progress(1 - 0.9 ** (done + share))

        report(0)
        chain = Chain(mdp, certain(choice, len(mdp.actions)), mdp.gamma, report)
        if (pays := chain.gain > 0)[paying >= 0].all():
            paying = np.where(pays, choice, -1)
        record[chain.gain - _TIE * chain.gain_size > best_gain] = -np.inf  # a new gain has a new bias
        if not (chain.bias - _TIE * chain.bias_size > record).any():
            # So that changes made by rounding alone come to an end, and soon if they go in a circle.
            rounding *= 100 if (mark := hash(choice.tobytes())) in tried else 2
            tried.add(mark)
        best_gain, record = np.maximum(best_gain, chain.gain), np.maximum(record, chain.bias)
        better = _improved(chain, choice, ceiling, rounding, fine)
        if better is None and not fine:
            rounding, fine = _ROUNDING, True
            better = _improved(chain, choice, ceiling, rounding, fine)
        if better is None:
            break
        choice = better
    if not pays[paying >= 0].all():  # a tie in gain hid a rare way out of a loop that pays
        choice = np.where(paying >= 0, paying, choice)
        chain = Chain(mdp, certain(choice, len(mdp.actions)), mdp.gamma, report)
    return chain.value_function(), choice


def ceiling_of(mdp: MDP) -> float:
    """No value is above this."""
    model = mdp.model
    return np.inf if toll(mdp) < 0 else max(0, model.action_reward.max() + model.outcome_reward.max())


def at_ceiling(values: Floats, ceiling: float) -> Bools:
    return values >= ceiling * (1 - 10 * _TIE)


def _improved(chain: Chain, choice: States, ceiling: float, rounding: float, fine: bool) -> States | None:
    """A better choice, if there is one."""
    open_to = chain.mdp.allowed() & chain.live[:, None]
    if ceiling < np.inf and not np.isneginf(chain.values).any():
        open_to[at_ceiling(chain.values, ceiling)] = False
    for test in _tests(chain, fine):
        lead, size = _leads(chain, choice, test)
        wins = open_to & (lead > rounding * size)
        if wins.any():
            return np.where(wins.any(axis=1), np.where(wins, lead, -1).argmax(axis=1), choice)
        open_to &= lead >= -_TIE * size
    return None


def _tests(chain: Chain, fine: bool) -> Iterator[_Test]:
    """Each test is for the actions that tied in the one before."""
    successor, bias, size = chain.mdp.model.successor, chain.bias, chain.bias_size
    if chain.gain.any():
        yield _Test(chain.gain[successor], 10 * chain.gain_size[successor])
    yield (fine and _fine_test(chain)) or _Test(bias[successor], size[successor], rewarded=True)
    if not fine and (chain.values < 0).any():
        delay = -chain.excess(bias)
        yield _Test(delay[successor], (chain.total(size) + np.abs(delay))[successor])


def _fine_test(chain: Chain) -> _Test | None:
    """Solve again for what rounding left out. None if episodes are so long that this is no finer."""
    model, successor, bias = chain.mdp.model, chain.mdp.model.successor, chain.bias
    rise = bias[successor] - model.at_source(bias)
    ahead = chain.gamma * chain.step_mean(rise) - (1 - chain.gamma) * bias
    residual = chain.reward - chain.gain + ahead
    blur = chain.total(np.abs(residual))
    if (blur > chain.bias_size).any():
        return None
    rest = chain.total(residual)
    rise += rest[successor] - model.at_source(rest)
    blur += 1e-12 * chain.bias_size + chain.average(chain.bias_size)
    return _Test(rise, np.abs(rise) + blur[successor], rewarded=True)


def _leads(chain: Chain, choice: States, test: _Test) -> tuple[Floats, Floats]:
    """[state, action]: by how much an action beats the chosen one, and the size of the terms behind that."""
    model, chosen = chain.mdp.model, (np.arange(len(choice)), choice)
    q = np.where(np.isfinite(model.reward) & test.rewarded, model.reward, 0.0).take(model.table, axis=0)
    size = np.abs(q) + 1e-290
    for total, amounts in ((q, test.worth), (size, test.size)):
        chain.progress(1)
        total += model.gamma * model.action_means(amounts)
    return q - q[chosen][:, None], size + size[chosen][:, None]
