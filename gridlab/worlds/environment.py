"""A world as a Gymnasium environment, for students' own agents."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache, partial
from pkgutil import resolve_name
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from gridlab.errors import InputError, unknown
from gridlab.mdp import MDP, Floats
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

Outcome = tuple[float, int, float, bool]

_RENDER_MODES = ["ansi", "rgb_array"]


class _Transitions(Mapping[int, dict[int, list[Outcome]]]):
    """`P[state][action]`, worked out for a state when it is first asked for."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp
        self._known: dict[int, dict[int, list[Outcome]]] = {}

    def __getitem__(self, state: int) -> dict[int, list[Outcome]]:
        if state not in self._known:
            if state not in range(self._mdp.states):
                raise KeyError(state)
            # Gymnasium bars no action, so a barred one acts as the nearest allowed.
            self._known[state] = {
                action: [(*transition,) for transition in self._mdp.transitions(state, taken)]
                for action, taken in enumerate(self._mdp.stand_ins(slice(state, state + 1))[0].tolist())
            }
        return self._known[state]

    def __iter__(self) -> Iterator[int]:
        return iter(range(self._mdp.states))

    def __len__(self) -> int:
        return self._mdp.states


class WorldEnv(gymnasium.Env[int, int]):
    """Observations are state numbers, and an action is an index into `world.actions`.

    `max_episode_steps` replaces the world's time limit. As in `gymnasium.make`, −1 is none.
    """

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(
        self, world: BaseWorld, render_mode: str | None = None, max_episode_steps: int | None = None
    ) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise unknown("render mode", render_mode, _RENDER_MODES)
        limit = world.rules.time_limit if max_episode_steps is None else max_episode_steps
        if not isinstance(limit, int | np.integer) or limit < -1:
            raise InputError(f"max_episode_steps must be a whole number, or -1 for no limit, not {limit!r}")
        self.world, self.render_mode, self._limit = world, render_mode, max(int(limit), 0)
        self.nrow, self.ncol = world.shape
        self.nS, self.nA = world.mdp.states, len(world.actions)
        self.P = _Transitions(world.mdp)
        self.observation_space: Any = gymnasium.spaces.Discrete(self.nS)
        self.action_space: Any = gymnasium.spaces.Discrete(self.nA)
        self.spec = environment_spec("gridlab/World-v0", world)
        self.spec.max_episode_steps = self._limit or None
        self.s: int | None = None
        self.lastaction: int | None = None
        self._steps = 0

    @cached_property
    def initial_state_distrib(self) -> Floats:
        """[state]: the chance that an episode starts there."""
        return self.world.mdp.start

    @property
    def desc(self) -> np.ndarray[Any, Any]:
        """[row, column]: the map's symbols as bytes, as FrozenLake keeps them."""
        return np.char.encode([list(row) for row in self._rows()], "utf-8")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s, self.lastaction, self._steps = int(self.world.mdp.draw_starts(self.np_random, 1)[0]), None, 0
        return self.s, self._info(self.s, 1)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self.s is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        if action not in range(len(self.world.actions)):
            raise ValueError(f"the action must be from 0 to {len(self.world.actions) - 1}, not {action!r}")
        left = self.np_random.random()
        for outcome in self.P[self.s][int(action)]:
            left -= outcome[0]
            if left < 0:
                break
        chance, self.s, reward, ends = outcome
        self.lastaction, self._steps = int(action), self._steps + 1
        return self.s, reward, ends, 0 < self._limit <= self._steps, self._info(self.s, chance)

    def _info(self, state: int, chance: float) -> dict[str, Any]:
        """A world that is not painted may bar actions, so it says which are on offer, as Taxi does."""
        if isinstance(self.world, World):
            return {"prob": chance}
        return {"prob": chance, "action_mask": self.world.mdp.allowed(np.array([state]))[0].astype(np.int8)}

    def render(self) -> Any:
        """Pixels, or as text the last action and the state: its name, or the map with its cell in red."""
        if self.render_mode is None:
            return None
        if self.render_mode == "rgb_array":
            return _pixels(self.world, self.s).copy()
        rows = self._rows()
        if self.world.mdp.names:
            rows = [] if self.s is None else [self.world.mdp.place_name(self.s)]
        elif self.s is not None and self.s < self.world.mdp.cells:
            row, column = self.world.mdp.cell(self.s)
            rows[row] = f"{rows[row][:column]}\x1b[41m{rows[row][column]}\x1b[0m{rows[row][column + 1 :]}"
        heading = "" if self.lastaction is None else f"  ({self.world.actions[self.lastaction].capitalize()})"
        return "\n".join([heading, *rows, ""])

    def _rows(self) -> list[str]:
        return self.world.rows if isinstance(self.world, World) else ["." * self.ncol] * self.nrow


def environment_spec(name: str, world: BaseWorld) -> EnvSpec:
    """How `gymnasium.make` makes a world. The time limit is left to its wrapper, so that it can be raised."""
    entry_point = partial(WorldEnv, world, max_episode_steps=-1)
    vars(entry_point)["metadata"] = WorldEnv.metadata  # from which `make` offers "rgb_array_list"
    return EnvSpec(name, entry_point, max_episode_steps=world.rules.time_limit or None)


@lru_cache(maxsize=64)
def _pixels(world: BaseWorld, state: int | None) -> NDArray[np.uint8]:
    with resolve_name("gridlab.render.headless:drawing_briefly")():
        pixels: NDArray[np.uint8] = resolve_name("gridlab.render.notebook:agent_pixels")(world, state)
    return pixels
