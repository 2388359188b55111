"""How episodes turn out, exactly: from the expected visits to each state before the time limit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.exact import linear
from gridlab.exact.chain import FOR_EVER, Chain, unless_cancelled
from gridlab.mdp import END, GOAL, HOLE, Floats, States

Complexes = NDArray[np.complex128]

_STEPPING = 1e8  # states × steps to follow one by one, before looking for a short cut
_DENSE = 1000  # states
_PATTERNS = 60
_MOST_GOALS = 12  # different rewards to tell apart, each at the cost of a solve
_PROJECTING = 3000  # steps that cost as much as following the patterns


class Outcomes(NamedTuple):
    goal: float
    hole: float
    unfinished: float
    steps: float
    reward: float
    """Undiscounted. This and `steps` are expectations."""

    @property
    def end(self) -> float:
        """The chance of an end that is neither a goal nor a hole."""
        rest = 1 - self.goal - self.hole - self.unfinished
        return rest if rest > 1e-12 else 0.0


def outcomes(chain: Chain) -> Outcomes:
    """For a chain with no discount."""
    mdp, paid = chain.mdp, _paid(chain)
    if mdp.time_limit:
        goal, hole, steps, reward, end, _ = _within(chain, paid, mdp.time_limit)
    else:
        goal, hole, steps, reward, end, reward_size = chain.from_start(paid)
        looping = chain.loops_in_reach
        if reward_size > FOR_EVER or chain.reward_size[looping].any():
            reward = mdp.start_value(chain.values)
        else:
            reward = unless_cancelled(reward, reward_size)
        steps = np.inf if steps > FOR_EVER or len(looping) else steps
    goal, hole, end = np.clip([goal, hole, end], 0, 1)
    unfinished = 1 - goal - hole - end if mdp.time_limit or steps == np.inf else 0
    return Outcomes(*map(float, (goal, hole, unfinished if unfinished > 1e-14 else 0, steps, reward)))


def goal_chances(chain: Chain) -> dict[float, float]:
    """For a chain with no discount: the chance of ending at a goal, by what the goal pays, most first.

    It is empty unless goals pay differently.
    """
    model = chain.mdp.model
    role, pays = model.role[model.successor], model.move_rewards()
    arrives = (role == GOAL) & model.at_source(chain.live)
    rewards = np.unique(pays[arrives])[::-1]
    if not 1 < len(rewards) <= _MOST_GOALS:
        return {}
    paid = np.array([chain.step_mean(arrives & (pays == each)) for each in rewards])
    if limit := chain.mdp.time_limit:
        totals = _within(chain, np.concatenate([_paid(chain), paid]), limit)[-len(paid) :]
    else:
        totals = chain.from_start(paid)
    return dict(zip(rewards.tolist(), totals.clip(0, 1).tolist(), strict=True))


def _paid(chain: Chain) -> Floats:
    """[(goal, hole, steps, reward, end, unsigned reward), state]: what a step adds to each, on average."""
    role = chain.mdp.model.role[chain.mdp.model.successor]
    goal, hole, end = (chain.step_mean(role == each) for each in (GOAL, HOLE, END))
    return np.array([goal, hole, chain.live, chain.reward, end, chain.reward_size])


def _within(chain: Chain, paid: Floats, limit: int) -> Floats:
    """The expected total of each row of `paid` in the first `limit` steps. `_paid`'s rows come first."""
    if linear.is_small(chain.mdp):
        moves = linear.dense(chain.mdp, chain.chance)[np.ix_(chain.live, chain.live)]
        return _by_doubling(chain, np.flatnonzero(chain.live), moves, paid, limit)

    near = np.flatnonzero(chain.live & (chain.steps_from_start < limit))
    inward = linear.sparse(chain.mdp, chain.chance)[near][:, near].T.tocsr()
    here, visits = chain.start[near], np.zeros(len(near))
    patience = 1 + int(_STEPPING / (len(near) + 3000))
    for step in range(limit):
        if step % (1 + patience // 20) == 0:
            chain.progress(step / limit)
            if here.sum() * limit < 1e-15:
                break
        if step == patience and limit > max(10 * patience, _PROJECTING):
            if len(near) <= _DENSE and limit > len(near):
                return _by_doubling(chain, near, inward.T.toarray(), paid, limit)
            if (projected := _projected(chain, paid, limit)) is not None:
                return projected
        visits += here
        here = inward @ here
    return paid[:, near] @ visits


def _by_doubling(chain: Chain, states: States, moves: Floats, paid: Floats, limit: int) -> Floats:
    """By repeated squaring of `moves`, which is between `states`: all that an episode can visit."""
    moves = np.pad(moves, (0, 1))
    moves[:, -1] = np.append(paid[[0, 1, 4]].sum(axis=0)[states], 1)  # the end, so that rows sum to 1
    visits, block = np.zeros(len(moves)), np.append(chain.start[states], 0)
    for bit in range(limit.bit_length()):  # `moves` makes 2^bit steps, and `block` holds their visits
        chain.progress(bit / limit.bit_length())
        if limit >> bit & 1:
            visits = block + visits @ moves
        block, moves = block + block @ moves, moves @ moves
        moves /= moves.sum(axis=1, keepdims=True)
    return paid[:, states] @ visits[:-1]


def _projected(chain: Chain, paid: Floats, limit: int) -> Floats | None:
    """For long limits in large worlds: from the few patterns of visits that last (shift-and-invert Arnoldi).

    None if the totals don't settle, as when nearly all episodes end within moments of the limit.
    """
    gamma = 1 - min(max(10 / limit, 1e-5), 0.5)
    solver, length = chain.solver(gamma), np.linalg.norm(chain.start)
    basis, small = np.empty((_PATTERNS + 1, chain.mdp.states)), np.zeros((_PATTERNS + 1, _PATTERNS))
    basis[0], seen = chain.start / length, []
    estimates: list[Floats] = []
    for size in range(1, _PATTERNS + 1):
        chain.progress(size / _PATTERNS)
        new = solver.solve(basis[size - 1], transposed=True) * chain.live
        seen.append(paid @ new)  # `basis` has rounding errors that a long limit would multiply
        for _ in range(2):
            shares = basis[:size] @ new
            small[:size, size - 1] += shares
            new -= shares @ basis[:size]
        small[size, size - 1] = np.linalg.norm(new)
        estimates.append(length * _visits_in_basis(small[:size, :size], gamma, limit) @ seen)
        steps, reward = np.abs(estimates[-1][2:4])
        scale = np.ones(len(paid))
        scale[[2, 3, 5]] = steps, reward + 1e-3 * steps * np.abs(paid[3]).max(), np.inf
        if size > 4 and (np.ptp(estimates[-4:], axis=0) <= 1e-8 * scale).all():
            return estimates[-1]
        if small[size, size - 1] < 1e-14 * small[0, 0]:
            return estimates[-1]
        basis[size] = new / small[size, size - 1]
    return None


def _visits_in_basis(discounted: Floats, gamma: float, limit: int) -> Floats:
    """(1 + P + … + P^(limit − 1)) (1 − γP) times the first basis vector, given (1 − γP)⁻¹.

    It works in Schur's triangular form, since a chain of sure moves has too few eigenvectors. The projection
    can make a pattern grow, as no true one does. Those are split off, and count as over by the limit.
    """
    from scipy.linalg import schur

    def grows(life: complex) -> bool:
        return bool(abs(life - 1) > abs(life) * gamma * (1 + 1 / limit))

    lives, axes, count = schur(discounted, "complex", sort=grows)  # type: ignore[call-overload]
    inverse, growing, rest = np.linalg.inv(lives), slice(count), slice(count, None)
    decay = np.asarray(inverse - (1 - gamma) * np.eye(len(lives)), np.complex128) / gamma  # 1 − P
    start = inverse @ axes[0].conj()
    link = _sylvester(decay[growing, growing], decay[rest, rest], decay[growing, rest])
    lasting = _geometric_sum(decay[rest, rest], start[rest], limit)
    over = np.linalg.solve(decay[growing, growing], start[growing] - link @ start[rest])
    visits: Floats = (axes @ np.append(over + link @ lasting, lasting)).real
    return visits


def _sylvester(a: Complexes, b: Complexes, c: Complexes) -> Complexes:
    """The x for which xb − ax = c, where b is triangular. Any of them may be empty."""
    x = np.zeros_like(c)
    for column, own in enumerate(b.diagonal()):
        x[:, column] = np.linalg.solve(own * np.eye(len(a)) - a, c[:, column] - x @ b[:, column])
    return x


def _geometric_sum(decay: Complexes, block: Complexes, terms: int) -> Complexes:
    """(1 + P + … + P^(terms − 1)) `block`, by doubling. As `decay`, 1 − P keeps its digits near 0."""
    total = np.zeros_like(block)
    for bit in range(terms.bit_length()):
        if terms >> bit & 1:
            total = block + total - decay @ total
        block, decay = 2 * block - decay @ block, 2 * decay - decay @ decay
    return total
