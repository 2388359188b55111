"""What a Run and the views need from any algorithm. Importing this loads no numba."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.mdp import MDP, Bools, Floats, States
from gridlab.options import Option

if TYPE_CHECKING:
    from gridlab.exact.solver import ExactSolver

Rows = NDArray[np.void]
"""History: a structured array of float columns, a row for each sweep, improvement or batch of episodes.

Every algorithm has `position`, in its finest unit. Plots follow the other columns that they find:

- `phase` (counted from 0), `kind` (EVALUATION, IMPROVEMENT or BOTH) and `in_phase` (1 for a phase's first
  row, 0 for the run's opening row), with `evaluation_gap` (e), `greedy_gap` (g) and `changed`: the GPI trace
- `sweeps`, `backups`, `delta`: a planner's progress
- `episodes`, `return` (the mean since the row before), `objective`: a learner's
- `error`: the largest distance of the values from the truth; nan unless the run is measured
"""

EVALUATION, IMPROVEMENT, BOTH = 0, 1, 2


class Ending(NamedTuple):
    status: Literal["converged", "stopped", "diverged", "stuck"]
    reason: str
    marked: States | None = None
    """The cells that are to blame."""

    @property
    def final(self) -> bool:
        """Stepping goes on past a count that was reached, and past nothing else."""
        return self.status != "stopped"


class HandStep(NamedTuple):
    """An evaluation or improvement that the user asked for, of one state or of all."""

    kind: int
    state: int | None = None


@dataclass
class Script:
    """What the user did during a run. A replay reads it again, and so comes out the same."""

    hand_steps: dict[int, HandStep] = field(default_factory=dict)
    """By the number of sweeps, improvements included, that came before."""
    patience: float = np.inf
    """After this many sweeps, values that are running away may be called infinite."""


@dataclass(frozen=True, eq=False)
class RunConfig:
    """All that decides how a run goes."""

    mdp: MDP
    solver: "ExactSolver"
    options: Mapping[str, Any]
    """Every declared option, checked."""
    first_policy: Floats | None = None
    """[state, action], from the `policy` option; None for uniform."""
    first_values: Floats | None = None
    """[state], when continuing from another run; None for zeros."""
    measured: bool = False
    """Whether to fill in the history's columns that need the solver. It never changes the run."""
    script: Script = field(default_factory=Script)


class Algorithm(ABC):
    """An algorithm at one moment of a run. A copy serves as a checkpoint, and as a frame for the views.

    Only the arrays of `state`, a named tuple, are changed in place. Other attributes are replaced, never
    changed, so copies share them. What is read for a few `states` costs no more than those states, and
    reading changes nothing.
    """

    state: Any
    ending: Ending | None = None

    def __init__(self, config: RunConfig) -> None:
        self.config = config
        self.mdp = config.mdp

    @abstractmethod
    def advance(self, unit: str, target: float, work: int) -> Rows:
        """Go on until `clock[unit]` reaches `target` or there is an ending, by at most `work` finest units.

        It may return sooner, but never without progress. How a run is cut into calls changes nothing.
        """

    @abstractmethod
    def opening(self) -> Rows:
        """The history before any step."""

    @property
    @abstractmethod
    def clock(self) -> dict[str, float]:
        """How many of each unit are complete, plus a half if the next is under way."""

    @property
    @abstractmethod
    def counts(self) -> dict[str, int]: ...

    @property
    @abstractmethod
    def values(self) -> Floats:
        """[state]; 0 where the state is not live."""

    @abstractmethod
    def q(self, states: States) -> Floats:
        """[state, action]; -inf where the action is barred."""

    @abstractmethod
    def best(self, states: States) -> Bools:
        """[state, action]: whether the action is tied for best."""

    @abstractmethod
    def policy(self, states: States) -> Floats:
        """[state, action]: the chances that the agent follows."""

    @abstractmethod
    def describe(self) -> str:
        """Where the run is, in a few words."""

    @abstractmethod
    def explain(self, state: int) -> Explanation:
        """The latest update of a state."""

    @property
    @abstractmethod
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        """The algorithm's lines, and the index of the current one."""

    # What follows is optional: a view draws what it finds.

    @property
    def evaluates_only(self) -> bool:
        """Whether the policy is fixed, so that the greedy arrows are the ones to show first."""
        return False

    @property
    def tolerance(self) -> float:
        """The θ that scales the GPI trace."""
        return 1e-6

    @property
    def progress(self) -> float | None:
        """The share of the way to the end, if it can be guessed."""
        return None

    @property
    def focus(self) -> int | None:
        """The state that was just updated, or where the agent stands."""
        return None

    @property
    def trail(self) -> States:
        """The agent's latest states in this episode, oldest first."""
        return np.empty(0, np.int64)

    @property
    def visits(self) -> NDArray[Any] | None:
        """[state]: how often each was updated."""
        return None

    def arrows(self, states: States) -> Floats:
        """[state, action]: the policy as it is drawn, where that shows ties that `policy` breaks."""
        return self.policy(states)

    def changed(self, states: States) -> Bools:
        """[state]: whether the last improvement changed its policy."""
        return np.zeros(len(states), np.bool_)

    def eligibility(self, states: States) -> Floats | None:
        """[state]: the strength of its eligibility trace, from 0 to 1."""
        return None

    def headings(self, states: States) -> Floats | None:
        """[state, (mean, spread)] of a Gaussian policy, in radians anticlockwise from right."""
        return None

    def whole_policy(self) -> Floats:
        """`policy` of every state."""
        return self.policy(np.arange(self.mdp.states))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.state = type(self.state)(*(array.copy() for array in self.state))
        return twin

    @property
    def nbytes(self) -> int:
        """What a copy costs to keep."""
        return sum(array.nbytes for array in self.state)


@dataclass(frozen=True)
class AlgorithmSpec:
    """An algorithm as the catalogue lists it."""

    name: str
    label: str
    summary: str
    options: tuple[Option, ...]
    home: str
    """'module:class' below gridlab.algorithms, which is imported only when a run starts."""
    units: tuple[str, ...]
    """What it steps by, finest first. The second is the usual one."""
    learns: bool = False
    """Whether it learns from experience. Otherwise it plans with the model."""
    takes_steps: bool = True
    takes_hand_steps: bool = False
    on_policy: bool = False
    """Whether it learns the values of the ε-greedy policy that it follows, as SARSA does."""
    has_gradient: bool = False
    """Whether it adjusts a policy's parameters."""

    def start(self, config: RunConfig) -> Algorithm:
        module, name = self.home.split(":")
        algorithm: Algorithm = getattr(import_module(f"gridlab.algorithms.{module}"), name)(config)
        return algorithm
