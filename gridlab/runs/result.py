"""An answer as grids: what `solve` returns, and what the command line prints."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.algorithms.planning.judge import solved_reason
from gridlab.collector import uncollected
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import ACTING, ARROWS, Bools, Floats, States
from gridlab.numerals import number
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

_MOST_PRINTED = 30


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Each part is worked out when it is first read."""

    world: BaseWorld
    status: str
    reason: str
    counts: dict[str, int]
    _solver: ExactSolver
    _values: Floats
    _best: Callable[[States], Bools]
    _policy: Callable[[States], Floats]
    _earned: Floats | None = None
    """The policy's exact values, where they are known already."""

    @property
    def actions(self) -> tuple[str, ...]:
        return self.world.actions

    @cached_property
    def values(self) -> Floats:
        """[row, column]; nan on walls and cliffs."""
        return self.world.mdp.value_grid(self._values)

    @cached_property
    def _state_policy(self) -> Floats:
        return self._policy(np.arange(self.world.mdp.states))

    @cached_property
    def policy(self) -> Floats:
        """[row, column, action]: the chances that the agent follows; nan where no action is taken."""
        return self.world.mdp.action_grid(self._state_policy)

    @cached_property
    def best(self) -> Bools:
        """[row, column, action]: whether the action is tied for best."""
        return self.world.mdp.action_grid(self._best(np.arange(self.world.mdp.states)), False)

    @cached_property
    @uncollected()
    def best_actions(self) -> list[list[list[str]]]:
        """[row][column]: the names of the actions that are tied for best."""
        bits = (self.best @ (1 << np.arange(len(self.actions)))).tolist()
        names = {
            code: [name for index, name in enumerate(self.actions) if code >> index & 1]
            for code in set().union(*bits)
        }
        return [[names[code].copy() for code in row] for row in bits]

    @cached_property
    def start_value(self) -> float:
        """The exact value of `policy` from the start."""
        earned = self._solver.values_of(self._state_policy) if self._earned is None else self._earned
        return self._solver.start_value(earned)

    @cached_property
    def outcomes(self) -> dict[str, float]:
        """The exact chances under `policy`, within the time limit."""
        chances = self._solver.outcomes(self._state_policy)
        return {"goal": chances.goal, "hole": chances.hole, "unfinished": chances.unfinished}

    @uncollected()
    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers, with None for nan and text for ±∞."""
        # The exact parts come first, so that their memory is free again for the lists.
        mdp, start_value, outcomes = self.world.mdp, self.start_value, self.outcomes
        policy = self.policy.tolist()
        for state in np.flatnonzero(mdp.model.role[: mdp.cells] != ACTING).tolist():
            policy[state // mdp.shape[1]][state % mdp.shape[1]] = None
        return {
            "actions": list(self.actions),
            "values": _plain(self.values),
            "best_actions": self.best_actions,
            "policy": policy,
            "start_value": _plain(np.array(start_value)),
            "outcomes": outcomes,
            "status": self.status,
            "reason": self.reason,
            "counts": self.counts,
        }

    def __str__(self) -> str:
        rows, columns = (min(size, _MOST_PRINTED) for size in self.world.shape)
        cells = [[(row, column) for column in range(columns)] for row in range(rows)]
        corner = "" if (rows, columns) == self.world.shape else f" (the top left {rows}×{columns} cells)"
        values = [
            [self._symbol(at) if np.isnan(self.values[at]) else number(self.values[at]) for at in row]
            for row in cells
        ]
        lines = [f"Values{corner}", *_aligned(values), "", f"Best actions{corner}"]
        lines += _aligned([[self._arrows(at) for at in row] for row in cells])
        chances = " · ".join(f"{name} {chance:.2%}" for name, chance in self.outcomes.items())
        lines += ["", f"From the start, the policy earns {number(self.start_value, 6)}: {chances}"]
        lines.append(self.reason)
        lines.append(" · ".join([self.status, *(f"{name} {count:,}" for name, count in self.counts.items())]))
        return "\n".join(lines)

    __repr__ = __str__

    def _symbol(self, cell: tuple[int, int]) -> str:
        return self.world.tile_at(cell).symbol if isinstance(self.world, World) else "·"

    def _arrows(self, cell: tuple[int, int]) -> str:
        names = [name for name, best in zip(self.actions, self.best[cell], strict=True) if best]
        joint = "" if self.actions[0] in ARROWS else ","
        return joint.join(ARROWS.get(name, name) for name in names) or self._symbol(cell)


def _aligned(grid: list[list[str]]) -> list[str]:
    width = max(len(text) for row in grid for text in row)
    return ["  ".join(text.rjust(width) for text in row) for row in grid]


def _plain(numbers: Floats) -> Any:
    plain = numbers.astype(object)
    plain[np.isnan(numbers)], plain[numbers == np.inf], plain[numbers == -np.inf] = None, "inf", "-inf"
    return plain.tolist()


def solve(world: BaseWorld, *, progress: Callable[[float], None] | None = None) -> Result:
    """The optimum, by the fastest method. Each value is right to six digits of its own."""
    solver = ExactSolver(world.mdp, progress=progress)
    optimum = solver.optimum
    values = optimum.values
    reason = solved_reason(values)
    return Result(world, "converged", reason, {}, solver, values, optimum.best, optimum.policy, values)
