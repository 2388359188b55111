"""Dyna's model of the world: what followed each action that it has tried (Sutton & Barto, 8.2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.environment import Env
from gridlab.algorithms.learning.epsilon_greedy import any_from
from gridlab.algorithms.protocol import Record, record
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import inline, unsigned
from gridlab.kernels.sampling import uniform
from gridlab.mdp import MDP, Bools, Floats, States, frozen

_OUTCOME = np.dtype([("successor", "i4"), ("next", "i4"), ("count", "f8"), ("reward", "f8")])
_SIZES = record("visited outcomes")
DOUBT = 4
"""For each action of the world, the tries after which the counts of an action's outcomes are half trusted."""


class DynaModel(NamedTuple):
    """Each action's outcomes form a linked list, oldest and so likeliest first. Outcome 0 is none."""

    slippery: Bools  # [observation]: whether it keeps counts there, and not only the last outcome
    first: NDArray[np.int32]  # [observation, action]: its first outcome
    tries: Floats  # [observation, action]: the sum of its outcomes' counts; -inf where it is barred
    last_tried: States  # [observation, action]: a step
    outcomes: NDArray[np.void]
    visited: States  # a state for each observation that it has acted in
    sizes: NDArray[np.void]  # [1]: how many of those two are in use

    @property
    def scratch(self) -> tuple[str, ...]:
        return "outcomes", "visited"

    @classmethod
    def of(cls, mdp: MDP, barred: Bools, spare: int = 0) -> "DynaModel":
        """An empty model, with room for all that can happen. `barred` is [observation, action]."""
        ways, tables, seen = mdp.model.outcome_counts(), mdp.model.table[mdp.live], mdp.observation
        slippery = np.bincount(seen) > 1
        slippery[seen[mdp.live]] |= (ways.max(1) > 1)[tables]
        return cls(
            frozen(slippery),
            np.zeros(barred.shape, np.int32),
            np.where(barred, -np.inf, 0.0),
            np.zeros(barred.shape, np.int64),
            np.zeros(1 + int(ways.sum(1)[tables].sum()) + spare, _OUTCOME),
            np.zeros(mdp.observations, np.int64),
            np.zeros(1, _SIZES),
        )

    def carried_to(self, mdp: MDP, steps: int) -> "DynaModel":
        """The model after `steps`, for an edited world. It forgets only the cells where episodes now end."""
        visited, used = self.sizes[0].tolist()
        model = DynaModel.of(mdp, self.tries == -np.inf, used)
        states = self.visited[:visited]
        states = states[~mdp.terminal[states]]
        seen = mdp.observation[states]
        model.first[seen], model.tries[seen] = self.first[seen], self.tries[seen]
        model.last_tried[:], model.outcomes[: used + 1] = self.last_tried - steps, self.outcomes[: used + 1]
        model.visited[: len(states)], model.sizes[0] = states, (len(states), used)
        return model


@inline
def _new_outcome(model: DynaModel, agent: Record) -> int:
    """The place of a new outcome for the last step, which has not been counted yet."""
    at = model.sizes[0]["outcomes"] = model.sizes[0]["outcomes"] + 1
    outcome = model.outcomes[at]
    outcome["successor"], outcome["reward"] = agent["state"], agent["reward"]
    outcome["next"], outcome["count"] = 0, 0
    return int(at)


@inline
def learn_model(env: Env, model: DynaModel, s: int, a: int) -> None:
    """Model(s, a) ← the reward and next state of the step that was just taken."""
    agent, sizes, at = env.agent[0], model.sizes[0], model.first[s, a]
    if at == 0 and largest(model.tries[s]) == 0:
        model.visited[sizes["visited"]] = agent["left"]
        sizes["visited"] += 1
    if at == 0:
        at = model.first[s, a] = _new_outcome(model, agent)
    while model.slippery[s] and (
        model.outcomes[at]["successor"] != agent["state"] or model.outcomes[at]["reward"] != agent["reward"]
    ):
        if model.outcomes[at]["next"] == 0:
            model.outcomes[at]["next"] = _new_outcome(model, agent)
        at = model.outcomes[at]["next"]
    outcome = model.outcomes[at]
    if not model.slippery[s]:
        outcome["next"], outcome["count"], model.tries[s, a] = 0, 0, 0
    outcome["successor"], outcome["reward"] = agent["state"], agent["reward"]
    outcome["count"] += 1
    model.tries[s, a] += 1
    model.last_tried[s, a] = agent["steps"]


@inline
def trust(model: DynaModel, s: int, a: int) -> float:
    """The share of an automatic step size that a planning update takes.

    Of many actions with a few outcomes each, some look far too good. Planning would carry that luck through
    max Q to every state, faster than real steps could put it right.
    """
    tries = model.tries[s, a] + 1
    return tries / (tries + DOUBT * model.tries.shape[1]) if model.slippery[s] else 1.0


@inline
def imagine(env: Env, model: DynaModel, untried_too: bool) -> tuple[int, int, float, int]:
    """A random visited state, a random action tried there, and a reward and next state from the model.

    An action that was never tried is taken to stay in place and pay nothing.
    """
    state = model.visited[unsigned(int(uniform(env.random) * model.sizes[0]["visited"]))]
    s = unsigned(env.observation[unsigned(state)])
    a = any_from(env.random, model.tries[s], 0.0 if untried_too else 1.0)
    first = unsigned(model.first[s, unsigned(a)])
    if first == 0:
        return state, a, 0.0, state
    outcome = model.outcomes[first]
    if outcome["next"]:
        left = int(uniform(env.random) * model.tries[s, a]) - outcome["count"]
        while left >= 0:
            outcome = model.outcomes[outcome["next"]]
            left -= outcome["count"]
    return state, a, outcome["reward"], int(outcome["successor"])
