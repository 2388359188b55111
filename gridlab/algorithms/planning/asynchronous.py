"""The orders that pick one state at a time (Sutton & Barto, 4.5, 8.4 and 8.7).

Each order has the same three methods, and a kernel is compiled for one order only. A `policy` here is
[state, action], or None where backups take the best action.
"""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.planning.prioritized import Prioritized
from gridlab.algorithms.planning.stopping import StopRule, all_settled
from gridlab.algorithms.planning.trajectories import Trajectories
from gridlab.kernels.bellman import Lookahead, Places
from gridlab.kernels.jit import inline, method, unsigned
from gridlab.kernels.moves import moves_from
from gridlab.kernels.sampling import Random, seeded, uniform
from gridlab.mdp import MDP, Bools, Floats, Model, States


class AtRandom(NamedTuple):
    random: Random

    @classmethod
    def of(cls, mdp: MDP, seed: int) -> "AtRandom":
        return cls(seeded(seed))

    @method
    def choose_state(self, model: Model, policy: Floats | None, V: Floats, states: Places, place: int) -> int:
        """The state to back up. `place` counts this sweep's backups so far."""
        return unsigned(states[int(uniform(self.random) * len(states))])

    @method
    def follow_backup(self, model: Model, policy: Floats | None, V: Floats, s: int, change: float) -> bool:
        """Take note of a backup's change. Returns whether to go on."""
        return True

    @method
    def has_settled(
        self, ahead: Lookahead, policy: Floats | None, V: Floats, states: Places, rule: StopRule
    ) -> bool:
        """Whether no backup that the order could make would change a value by much."""
        return all_settled(rule, ahead, policy, V, states)


Order = AtRandom | Prioritized | Trajectories
ASYNCHRONOUS: dict[str, type[Order]] = {
    "random": AtRandom,
    "prioritized": Prioritized,
    "trajectory": Trajectories,
}


class Picker(NamedTuple):
    """An asynchronous order, and what the inspector shows of its backups."""

    order: Order
    picked: Places  # [1]
    visits: States
    previous: Floats  # [state]: its value before its latest backup
    read: Floats  # for each of its moves, the value which that backup read
    fresh: Bools  # [state]: whether that backup followed the present policy

    @classmethod
    def of(cls, mdp: MDP, order: str, seed: int) -> "Picker":
        return cls(
            ASYNCHRONOUS[order].of(mdp, seed),
            picked=np.zeros(1, np.uint32),
            visits=np.zeros(mdp.states, np.int64),
            previous=np.zeros(mdp.states),
            read=np.zeros(mdp.model.successor.shape),
            fresh=np.zeros(mdp.states, np.bool_),
        )


@inline
def pick(picker: Picker, model: Model, policy: Floats | None, V: Floats, states: Places, place: int) -> None:
    """Put the next state to back up into `picker.picked`."""
    s = picker.order.choose_state(model, policy, V, states, place)
    picker.picked[0], picker.previous[s], picker.fresh[s] = s, V[s], True
    picker.visits[s] += 1
    for move in moves_from(model, s):
        picker.read.flat[unsigned(move)] = V[model.successor.flat[unsigned(move)]]
