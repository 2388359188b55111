"""How episodes turn out, exactly: from the expected visits to each state before the time limit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlab.exact import linear
from gridlab.exact.chain import FOR_EVER, Chain
from gridlab.mdp import GOAL, HOLE, MDP, Floats

_STEPPING = 3e8  # states × steps, up to which stepping beats projecting
_DIRECTIONS = 60


class Outcomes(NamedTuple):
    goal: float
    hole: float
    unfinished: float
    steps: float
    reward: float
    """Undiscounted. This and `steps` are expectations."""


def start_value(mdp: MDP, values: Floats) -> float:
    """The mean over the starts. Where some are worth ∞ and others −∞, each of the one cancels one of the other."""
    values = values[mdp.starts]
    infinite = np.isinf(values)
    if balance := np.sign(values[infinite]).sum():
        return float(np.copysign(np.inf, balance))
    return float(values[~infinite].sum() / len(values))


def outcomes(chain: Chain) -> Outcomes:
    """For a chain with no discount."""
    mdp = chain.mdp
    role = mdp.model.role[mdp.model.successor]
    ends = [np.einsum("so,so->s", chain.chance, role == end) for end in (GOAL, HOLE)]
    paid = np.array([*ends, chain.live, chain.reward])
    if mdp.time_limit:
        goal, hole, steps, reward = _within(chain, paid, mdp.time_limit)
    else:
        goal, hole, steps = (chain.start @ chain.total(each) for each in paid[:3])
        steps = np.inf if steps > FOR_EVER or len(chain.loops_in_reach) else steps
        reward = start_value(mdp, chain.values)
    goal, hole = np.clip([goal, hole], 0, 1)
    unfinished = 1 - goal - hole if mdp.time_limit or steps == np.inf else 0
    return Outcomes(*map(float, (goal, hole, unfinished * (unfinished > 1e-14), steps, reward)))


def _within(chain: Chain, paid: Floats, limit: int) -> Floats:
    """The expected total of each row of `paid` in the first `limit` steps."""
    if linear.is_small(chain.mdp):
        moves = linear.dense(chain.mdp, chain.chance) + np.diag(~chain.live)
        return paid @ _visits_by_doubling(chain.start, moves, limit, lambda m: m / m.sum(axis=1)[:, None])

    near = np.flatnonzero(chain.live & (chain.steps_from_start < limit))
    inward = linear.sparse(chain.mdp, chain.chance)[near][:, near].T.tocsr()
    here, visits = chain.start[near], np.zeros(len(near))
    patience = int(_STEPPING / (len(near) + 3000))
    for step in range(limit):
        if step % (1 + patience // 100) == 0:
            chain.progress(step / limit)
            if here.sum() * limit < 1e-15:
                break
        if (
            step == patience // 4
            and limit > patience
            and (found := _projected(chain, paid, limit)) is not None
        ):
            return found
        visits += here
        here = inward @ here
    return paid[:, near] @ visits


def _visits_by_doubling(start: Floats, moves: Floats, steps: int, mend: Callable[[Floats], Floats]) -> Floats:
    """start × (1 + moves + … + moves^(steps − 1)). `mend` takes the rounding out of each power."""
    visits, block = np.zeros(len(start)), start
    while steps:  # `block` holds the visits in the first 2^k steps, and `moves` makes that many
        if steps & 1:
            visits = block + visits @ moves
        block, moves, steps = block + block @ moves, mend(moves @ moves), steps >> 1
    return visits


def _projected(chain: Chain, paid: Floats, limit: int) -> Floats | None:
    """For long limits in large worlds: doubling, in the few directions that last (shift-and-invert Arnoldi).

    None if the totals don't settle, as when nearly all episodes end within moments of the limit.
    """
    gamma = 1 - 10 / max(limit, 20)
    solver, length = chain.solver(gamma), np.linalg.norm(chain.start)
    basis, small = np.empty((_DIRECTIONS + 1, chain.mdp.states)), np.zeros((_DIRECTIONS + 1, _DIRECTIONS))
    basis[0], seen, estimates = chain.start / length, [], []
    for size in range(1, _DIRECTIONS + 1):
        chain.progress(size / _DIRECTIONS)
        seen.append(paid @ basis[size - 1])
        new = solver.solve(basis[size - 1], transposed=True) * chain.live
        for _ in range(2):
            shares = basis[:size] @ new
            small[:size, size - 1] += shares
            new -= shares @ basis[:size]
        small[size, size - 1] = np.linalg.norm(new)
        with np.errstate(all="ignore"):
            moves = (np.eye(size) - np.linalg.inv(small[:size, :size]).T) / gamma
            estimates.append(length * _visits_by_doubling(np.eye(size)[0], moves, limit, lambda m: m) @ seen)
            scale = np.abs(estimates[-1]) + [1, 1, 0, 1e-3 * estimates[-1][2] * np.abs(paid[3]).max()]
            settled = size > 4 and (np.ptp(estimates[-4:], axis=0) <= (1e-9 + 1e-15 * limit) * scale).all()
        if settled or small[size, size - 1] < 1e-14 * small[0, 0]:
            return estimates[-1] if np.isfinite(estimates[-1]).all() else None
        basis[size] = new / small[size, size - 1]
    return None
