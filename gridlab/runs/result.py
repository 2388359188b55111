"""An answer as grids: what `solve` returns, and what the command line prints."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.algorithms.protocol import Algorithm, RunConfig
from gridlab.collector import uncollected
from gridlab.drawable import Drawable
from gridlab.exact.episodes import Outcomes
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import ACTING, Bools, Floats, States
from gridlab.models import END_KINDS
from gridlab.numerals import number, plain
from gridlab.printing import printable
from gridlab.runs.arguments import WorldSource, as_world
from gridlab.runs.frame import END, Frame
from gridlab.runs.history import blank_rows
from gridlab.runs.referee import AnyReferee
from gridlab.runs.report import Report, largest_error
from gridlab.runs.result_text import answer_lines
from gridlab.runs.starting import start
from gridlab.runs.value_range import ValueRange
from gridlab.worlds.base import BaseWorld


class _Earnings:
    """What a policy earns from the start, exactly. `values` are its own, where they are known already."""

    def __init__(self, solver: ExactSolver, policy: Floats, values: Floats | None = None) -> None:
        self.solver, self.policy, self.values = solver, policy, values

    @cached_property
    def value(self) -> float:
        return self.solver.start_value(
            self.solver.values_of(self.policy) if self.values is None else self.values
        )

    @property
    def _ends(self) -> list[str]:
        """The kinds of terminal state that the world has."""
        return [name for role, name in END_KINDS.items() if role in self.solver.mdp.model.role]

    @cached_property
    def outcomes(self) -> dict[str, float]:
        mdp = self.solver.mdp
        exact = self.solver.outcomes(self.policy) if mdp.has_end else Outcomes(0.0, 0.0, 1.0, np.inf, np.nan)
        plain_end = {"end": exact.end} if "end" in self._ends else {}
        return {"goal": exact.goal, "hole": exact.hole, **plain_end, "unfinished": exact.unfinished}

    def __str__(self) -> str:
        mdp = self.solver.mdp
        if mdp.names and not mdp.has_end:
            return number(self.value, 6)
        shown = [*self._ends, "unfinished"] if mdp.names else self.outcomes
        parts = [f"{name} {self.outcomes[name]:.2%}" for name in shown]
        if goals := self.solver.goal_chances(self.policy):
            parts[0] += (
                f" ({', '.join(f'{chance:.2%} paying {number(pay)}' for pay, chance in goals.items())})"
            )
        return f"{number(self.value, 6)}: {' · '.join(parts)}"


@dataclass(frozen=True, eq=False, repr=False)
class Result(Drawable):
    """Each part is worked out when it is first read."""

    drawn_by = "gridlab.render.notebook:draw_result"

    world: BaseWorld
    counts: dict[str, int]
    _algorithm: Algorithm
    _referee: AnyReferee

    @cached_property
    def _report(self) -> Report:
        return self._referee.report(self._algorithm)

    @cached_property
    def _states(self) -> States:
        return np.arange(self.world.mdp.states)

    @property
    def status(self) -> str:
        return self._report.ending.status if self._report.ending else "running"

    @property
    def reason(self) -> str:
        return self._report.ending.reason if self._report.ending else self._algorithm.describe()

    @property
    def actions(self) -> tuple[str, ...]:
        return self.world.actions

    @property
    def states(self) -> tuple[str, ...] | None:
        """In a table world, the states' names in order."""
        return self.world.mdp.names or None

    @cached_property
    def values(self) -> Floats:
        """[row, column]; nan on walls and cliffs."""
        return self.world.mdp.value_grid(self._report.values)

    @cached_property
    def q(self) -> Floats:
        """[row, column, action]; nan where no action is taken, and where this one is barred."""
        mdp = self.world.mdp
        return mdp.action_grid(np.where(mdp.allowed(), self._report.q(self._states), np.nan))

    @cached_property
    def error(self) -> float:
        """The largest distance of `values` from the true ones."""
        return largest_error(self._report.values, self._referee.truth(self._algorithm).values)

    @cached_property
    def policy(self) -> Floats:
        """[row, column, action]: the chances that the agent follows; nan where no action is taken."""
        return self.world.mdp.action_grid(self._followed.policy)

    @cached_property
    def best(self) -> Bools:
        """[row, column, action]: whether the action is tied for best."""
        return self.world.mdp.action_grid(self._report.best(self._states), False)

    @cached_property
    @uncollected()
    def best_actions(self) -> list[list[list[str]]]:
        """[row][column]: the names of the actions that are tied for best."""
        packed = np.packbits(self.best, axis=2)  # so that each set of actions is named only once
        codes = (packed if packed.shape[2] == 1 else packed.view(f"V{packed.shape[2]}"))[..., 0].tolist()

        names = {code: _members(self.actions, code) for code in set().union(*codes)}
        return [[names[code].copy() for code in row] for row in codes]

    @cached_property
    def _followed(self) -> _Earnings:
        optimum = self._report.optimum
        return _Earnings(
            self._referee.solver, self._report.whole_policy(), optimum.values if optimum else None
        )

    @cached_property
    def _greedy(self) -> _Earnings:
        greedy, live = self._report.greedy(self._states), self.world.mdp.live
        same = np.array_equal(greedy[live], self._followed.policy[live])
        return self._followed if same else _Earnings(self._referee.solver, greedy)

    @property
    def start_value(self) -> float:
        """The exact value of `policy` from the start."""
        return self._followed.value

    @property
    def outcomes(self) -> dict[str, float]:
        """The exact chances under `policy`, within the time limit."""
        return self._followed.outcomes

    @property
    def greedy_value(self) -> float:
        """As `start_value`, for taking a best action with no exploring, and ties split evenly."""
        return self._greedy.value

    @property
    def greedy_outcomes(self) -> dict[str, float]:
        return self._greedy.outcomes

    def frame(self) -> Frame:
        """The answer as a frame with no history, for drawing."""
        referee, report = self._referee, self._report
        rows, scale = blank_rows(0, "position"), ValueRange().covering(report.values, None)
        return Frame(self.world, referee.spec, report, referee.solver, rows, 0, 0, END, 0, None, None, scale)

    @uncollected()
    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers, with None for nan and text for ±∞."""
        # The exact parts come first, so that their memory is free again for the lists.
        exact = {
            "start_value": plain(np.array(self.start_value)),
            "outcomes": self.outcomes,
            "greedy_value": plain(np.array(self.greedy_value)),
            "greedy_outcomes": self.greedy_outcomes,
            "error": plain(np.array(self.error)),
        }
        return {
            **({"states": list(self.states)} if self.states else {}),
            "actions": list(self.actions),
            "values": plain(self.values),
            "q": self._by_cell(self.q),
            "best_actions": self.best_actions,
            "policy": self._by_cell(self.policy),
            **exact,
            "status": self.status,
            "reason": self.reason,
            "counts": self.counts,
        }

    def _by_cell(self, table: Floats) -> Any:
        """Lists of each action's number, with one None for a cell where no action is taken."""
        mdp = self.world.mdp
        idle = (mdp.model.role[: mdp.cells] != ACTING).reshape(mdp.shape)
        cells = plain(np.where(idle[..., None], 0, table))
        for row, column in np.argwhere(idle).tolist():
            cells[row][column] = None
        return cells

    @printable
    def __str__(self) -> str:
        return "\n".join([*answer_lines(self.world, self.values, self.best), "", self._caption()])

    __repr__ = __str__

    def _caption(self) -> str:
        """What the policy earns, and how the run ended."""
        if self._referee.spec.epsilon_greedy:
            lines = [f"From the start, the greedy policy earns {self._greedy}"]
            epsilon = number(self._algorithm.epsilon)
            lines.append(f"While it explores with ε = {epsilon}, it earns {self._followed}")
        else:
            lines = [f"From the start, the policy earns {self._followed}"]
        lines.append(self.reason)
        lines.append(" · ".join([self.status, *(f"{name} {count:,}" for name, count in self.counts.items())]))
        return "\n".join(lines)


def _members(actions: tuple[str, ...], packed: int | bytes) -> list[str]:
    """The actions whose bits are set."""
    bits = np.unpackbits(np.array([packed] if isinstance(packed, int) else list(packed), np.uint8))
    return list(compress(actions, bits))


def solve(world: WorldSource, *, progress: Callable[[float], None] | None = None) -> Result:
    """The optimum of a world, a bundled name or a path. Each value is right to six digits of its own."""
    world = as_world(world)
    solver = ExactSolver(world.mdp, progress=progress)
    return Result(world, {}, *start(CATALOGUE["optimum"], RunConfig(world.mdp, {}), solver, measured=False))
