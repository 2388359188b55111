"""The world as a learner meets it: `observe` and `step`, which keep the books of its episodes.

A learner sees observations, not states: cells that look alike share a number, and so share all weights.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.batch import Batch, keep_going
from gridlab.algorithms.learning.features import Features
from gridlab.algorithms.protocol import Record, record
from gridlab.kernels.jit import inline, unsigned
from gridlab.kernels.moves import draw_start, draw_step
from gridlab.kernels.sampling import Random, draw, seeded
from gridlab.mdp import EXIT, GOAL, MDP, Bools, Floats, Model, States, frozen
from gridlab.models import Guide

BETWEEN, UNDER_WAY, ENDED, CUT, WALKING_ON = range(5)
"""The agent's `outcome`: before its first episode, in one, or after one."""
VALUES_DIVERGED, POLICY_DIVERGED = 1, 2
NO_ACTION = -1

LONGEST_EPISODE = 100_000
"""With no time limit, the steps after which an episode is given up."""
NEVER = 2**62
_LONGEST_STRETCH = 1000
_TRAIL = 256
_NOTES = 4096
"""The latest update of this many observations is kept, which on a small world is all of them."""

_AGENT = record(
    # The last step took `action` from `left` to `state`. `length` counts this episode's steps, and `walked`
    # those since the agent was last put on a start. `next_action` and `heading` are chosen ahead.
    # `explored` is whether `action` was a random one, and `exploring` the same of the latest to be chosen.
    # `unplanned` counts the planning updates that the last step still owes.
    "steps episodes length walked outcome left action state next_action unplanned"
    " explored exploring goals last_goal cuts rewards falls diverged",
    # `discount` is γᵗ, and `returns` the sum of all episodes' returns.
    "reward heading discount episode_reward episode_return returns",
)
_NOTE = record(
    # A return took `wait` rewards. Double Q notes its `table`, and Dyna the number of its `plan`.
    "step episodes state action successor next_action outcome wait parameter explored table plan",
    # An estimate moved from `before` by `rate` × `error`, where the error looked `ahead` to another estimate.
    # `travel` adds up the sizes of all such moves on this page.
    "reward bonus average before ahead error rate travel"
    # A policy's parameters moved by `alpha` × `discount` × `signal`, and a second critic's by `fit_…`.
    " heading alpha discount signal fit_rate fit_trace",
)


class Env(NamedTuple):
    model: Model
    guide: Guide
    observation: States
    features: Features | None  # None for a table
    starts: States
    start_chances: Floats
    falls: Bools  # by outcome
    gamma: float
    limit: int  # the steps of the longest episode
    unbroken: bool  # whether the agent then walks on from where it stands
    error_limit: float  # an error of this size has diverged
    agent: NDArray[np.void]  # [1]
    random: Random
    trail: States  # a ring of the latest states
    visits: States  # [state]
    notes: NDArray[np.void]  # for the inspector, by `page`
    batch: Batch  # an experiment's further seeds
    last_step: int = NEVER
    last_episode: int = NEVER
    last_backup: int = NEVER

    def latest_states(self) -> States:
        """The latest states of this episode, oldest first."""
        length = int(self.agent[0]["length"])
        return self.trail[np.arange(max(length + 1 - _TRAIL, 0), length + 1) % _TRAIL]


def horizon(gamma: float) -> int:
    """The steps after which γᵗ is below a millionth."""
    if gamma in (0, 1):
        return LONGEST_EPISODE if gamma else 1
    return min(math.floor(math.log(1e-6, gamma) + 1e-9) + 1, LONGEST_EPISODE)


def make_env(mdp: MDP, seed: int, needs_episodes: bool, features: Features | None = None) -> Env:
    """A learner's environment. Where nothing is terminal the walk is unbroken, unless `needs_episodes`."""
    limit, unbroken = mdp.time_limit or LONGEST_EPISODE, False
    if needs_episodes:
        limit = min(limit, LONGEST_EPISODE if mdp.has_end else horizon(mdp.gamma))
    elif not (mdp.time_limit or mdp.has_end):
        limit, unbroken = min(horizon(mdp.gamma), _LONGEST_STRETCH), True
    return Env(
        mdp.model,
        mdp.guide,
        frozen(mdp.observation),
        features,
        frozen(mdp.starts, np.int64),
        mdp.start_chances,
        frozen(np.zeros(mdp.model.outcome_reward.shape, np.bool_) if mdp.falls is None else mdp.falls),
        mdp.gamma,
        limit,
        unbroken,
        1e15 * mdp.reward_scale,
        np.zeros(1, _AGENT),
        seeded(seed),
        np.zeros(_TRAIL, np.int64),
        np.zeros(mdp.states, np.int64),
        np.zeros(min(mdp.observations, _NOTES), _NOTE),
        Batch.none(),
    )


@inline
def unfinished(env: Env) -> bool:
    """Whether this run is short of its counts, and has not diverged."""
    agent = env.agent[0]
    return bool(
        agent["steps"] < env.last_step and agent["episodes"] < env.last_episode and not agent["diverged"]
    )


@inline
def running(env: Env) -> bool:
    agent, going = env.agent[0], unfinished(env)
    if len(env.batch.streams) and (agent["outcome"] != UNDER_WAY or not going):
        return keep_going(env.batch, agent, env.random, going)
    return going


@inline
def observe(env: Env) -> int:
    """What the agent sees. Between episodes, this begins the next."""
    agent = env.agent[0]
    if agent["outcome"] != UNDER_WAY:
        if agent["outcome"] != WALKING_ON:
            agent["state"] = draw_start(env.random, env.starts, env.start_chances)
            agent["walked"], agent["next_action"] = 0, NO_ACTION
        agent["outcome"], agent["length"], env.trail[0] = UNDER_WAY, 0, agent["state"]
        agent["discount"], agent["episode_reward"], agent["episode_return"] = 1.0, 0.0, 0.0
    s: int = env.observation[unsigned(agent["state"])]
    return s


@inline
def step(env: Env, action: int) -> tuple[float, int]:
    """Take an action. Returns the reward, and the next observation."""
    model, agent = env.model, env.agent[0]
    state = unsigned(agent["state"])
    successor, reward, outcome = draw_step(env.random, model, env.guide, state, unsigned(action))

    agent["left"], agent["reward"], agent["state"] = state, reward, successor
    agent["steps"] += 1
    agent["length"] += 1
    agent["walked"] += 1
    agent["episode_reward"] += reward
    agent["episode_return"] += agent["discount"] * reward
    agent["discount"] = agent["discount"] * env.gamma if agent["discount"] > 1e-300 else 0.0
    role = model.role[unsigned(successor)]
    if role > EXIT or agent["length"] >= env.limit:
        agent["outcome"] = ENDED if role > EXIT else WALKING_ON if env.unbroken else CUT
        agent["episodes"] += 1
        agent["cuts"] += agent["outcome"] == CUT
    if inspected(env):
        _note_step(env, action, outcome)
    return reward, env.observation[unsigned(successor)]


@inline
def _note_step(env: Env, action: int, outcome: Any) -> None:
    """Note the last step for the canvas and for a run's summary. No learning rule reads any of this."""
    agent = env.agent[0]
    env.visits[agent["left"]] += 1
    env.trail[agent["length"] & (_TRAIL - 1)] = agent["state"]
    agent["action"], agent["explored"] = action, agent["exploring"]
    agent["rewards"] += agent["reward"] != 0
    agent["falls"] += env.falls[outcome]
    if episode_over(env):
        agent["returns"] += agent["episode_return"]
    if env.model.role[agent["state"]] == GOAL:
        agent["goals"], agent["last_goal"] = agent["goals"] + 1, agent["steps"]


@inline
def follow(env: Env, policy: Floats) -> int:
    """An action by a fixed policy, [state, action]."""
    return draw(env.random, policy[unsigned(env.agent[0]["state"])])


@inline
def episode_over(env: Env) -> bool:
    return bool(env.agent[0]["outcome"] != UNDER_WAY)


@inline
def discount(env: Env) -> float:
    """γᵗ, for the step that is about to be taken."""
    return float(env.agent[0]["discount"])


@inline
def commit(env: Env, action: int, heading: float) -> None:
    """Keep the action that was chosen for the next step."""
    env.agent[0]["next_action"], env.agent[0]["heading"] = action, heading


@inline
def committed(env: Env) -> tuple[int, float]:
    """The action that was kept and its heading; NO_ACTION at the start of an episode."""
    return env.agent[0]["next_action"], env.agent[0]["heading"]


@inline
def inspected(env: Env) -> bool:
    """Whether anyone may read the notes. An experiment's seeds have no inspector."""
    return not len(env.batch.streams)


@inline
def page(s: int) -> int:
    """Where an observation's latest update is noted: `s` modulo the number of notes."""
    return s & (_NOTES - 1)


@inline
def note_update(env: Env, s: int, before: float, ahead: float, error: float, rate: float) -> Record:
    """Note the last step's update for the inspector. A huge error ends the run while all is still finite."""
    agent, note = env.agent[0], env.notes[page(s)]
    if abs(error) > env.error_limit:
        agent["diverged"] = VALUES_DIVERGED
    if not inspected(env):
        return note
    note["step"], note["outcome"], note["reward"] = agent["steps"], agent["outcome"], agent["reward"]
    note["state"], note["action"] = agent["left"], agent["action"]
    note["successor"], note["next_action"] = agent["state"], agent["next_action"]
    note["before"], note["ahead"], note["error"], note["rate"] = before, ahead, error, rate
    note["explored"], note["episodes"] = agent["explored"], agent["episodes"]
    note["travel"] += abs(before + rate * error - before)  # as it is stored, which may round to no move
    return note
