"""The truth that every algorithm is measured against: the optimum, and any policy's exact values."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridlab.kernels import best_table, q_table
from gridlab.mdp import EXIT, GOAL, HOLE, MDP, Bools, Floats, States


class Outcomes(NamedTuple):
    goal: float
    hole: float
    unfinished: float
    steps: float
    reward: float


class Optimum:
    def __init__(self, mdp: MDP, values: Floats, policy: Floats) -> None:
        self._mdp, self.values, self._policy = mdp, values, policy

    def best(self, states: States) -> Bools:
        return best_table(self._mdp, self.values, states)

    def policy(self, states: States) -> Floats:
        best = self.best(states)
        return best / best.sum(1, keepdims=True)


class Yardstick:
    def __init__(
        self, mdp: MDP, earlier: "Yardstick | None" = None, progress: Callable[[float], None] | None = None
    ) -> None:
        self.mdp, self.progress = mdp, progress

    def _chain(self, policy: Floats) -> tuple[Floats, Floats]:
        model = self.mdp.model
        policy = np.where((model.role <= EXIT)[:, None], policy, 0)
        reward = np.where(np.isfinite(model.reward), model.reward, 0)[model.table]
        return np.einsum("sa,sao->so", policy, model.chance[model.table]), (policy * reward).sum(1)

    def _solve(self, chance: Floats, gamma: float, b: Floats, transpose: bool = False) -> Any:
        n, gamma = self.mdp.states, min(gamma, 1 - 1e-13)
        rows, columns = np.repeat(np.arange(n), chance.shape[1]), self.mdp.model.successor.ravel()
        if transpose:
            rows, columns = columns, rows
        if n <= 500:
            dense = np.bincount(rows * n + columns, chance.ravel(), n * n).reshape(n, n)
            return np.linalg.solve(np.eye(n) - gamma * dense, b)
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import spsolve

        return spsolve(
            (eye_array(n) - gamma * csc_array((chance.ravel(), (rows, columns)), (n, n))).tocsc(), b
        )

    def values_of(self, policy: Floats) -> Floats:
        chance, reward = self._chain(policy)
        values = self._solve(chance, self.mdp.gamma, reward)
        return np.where(np.abs(values) > 1e10, np.copysign(np.inf, values), values)

    @cached_property
    def optimum(self) -> Optimum:
        mdp = self.mdp
        states = np.arange(mdp.states)
        policy = mdp.allowed() / mdp.allowed().sum(1, keepdims=True)
        for _ in range(500):
            chance, reward = self._chain(policy)
            values = self._solve(chance, mdp.gamma, reward)
            change = ((policy > 0) & ~best_table(mdp, values, states, 1e-11)).any(1)
            if not change.any():
                break
            policy[change] = np.eye(len(mdp.actions))[q_table(mdp, values, states).argmax(1)][change]
        return Optimum(mdp, self.values_of(policy), policy)

    def start_value(self, values: Floats) -> float:
        return float(values[self.mdp.starts].mean())

    def _start(self) -> Floats:
        return np.bincount(self.mdp.starts, minlength=self.mdp.states) / len(self.mdp.starts)

    def occupancy(self, policy: Floats, gamma: float) -> Floats:
        visits = self._solve(self._chain(policy)[0], gamma, self._start(), True)
        return np.where(self.mdp.model.role <= EXIT, visits, 0)

    def reachable(self, policy: Floats) -> Bools:
        chance, seen = self._chain(policy)[0], self._start() > 0
        front = self.mdp.starts
        while len(front):
            ahead = np.unique(self.mdp.model.successor[front][chance[front] > 0])
            front = ahead[~seen[ahead]]
            seen[front] = True
        return seen

    def outcomes(self, policy: Floats) -> Outcomes:
        model = self.mdp.model
        chance, reward = self._chain(policy)
        live = model.role <= EXIT
        if self.mdp.time_limit:
            here, visits = self._start(), np.zeros(self.mdp.states)
            for _ in range(min(self.mdp.time_limit, 100_000)):
                visits += here
                here = np.bincount(model.successor.ravel(), (chance * here[:, None]).ravel(), len(here))
        else:
            visits = self._solve(chance, 1, self._start(), True)
        goal, hole = (
            float(visits @ (chance * (model.role[model.successor] == end)).sum(1)) for end in (GOAL, HOLE)
        )
        return Outcomes(
            goal, hole, max(0.0, 1 - goal - hole), float(visits[live].sum()), float(visits @ reward)
        )
