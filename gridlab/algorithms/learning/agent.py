"""An agent's moves through the world, and its episodes."""

import math

import numpy as np

from gridlab.algorithms.learning.memory import TRAIL, Memory, Record, Task
from gridlab.kernels import draw, inline, uniform
from gridlab.mdp import EXIT, GOAL, MDP, States

BETWEEN, UNDER_WAY, ENDED, CUT = 0, 1, 2, 3
"""The agent's `outcome`: before its first episode, in one, or after one."""

NO_STATES: States = np.empty(0, np.int64)
LEAST_DISCOUNT = 1e-6
LONGEST = 100_000
"""The steps of an episode that neither a discount nor a time limit would cut."""


def make_task(mdp: MDP, nearest: States, time_limit: int) -> Task:
    limits = [time_limit] if time_limit else []
    if mdp.gamma < 1:
        limits.append(math.floor(math.log(LEAST_DISCOUNT, mdp.gamma) + 1e-9) + 1 if mdp.gamma else 1)
    starts = np.array(mdp.starts, np.int64)
    return Task(mdp.model, mdp.observation, starts, min(limits, default=LONGEST), nearest)


@inline
def going(agent: Record, steps: int, episodes: int) -> bool:
    return bool(agent["steps"] < steps and agent["episodes"] < episodes and not agent["diverged"])


@inline
def stand(task: Task, memory: Memory) -> int:
    """The agent's state. Between episodes, it begins the next."""
    agent = memory.agent[0]
    if agent["outcome"] != UNDER_WAY:
        agent["state"] = memory.trail[0] = task.starts[int(uniform(memory.random) * len(task.starts))]
        agent["outcome"], agent["length"], agent["action"] = UNDER_WAY, 0, -1
        agent["discount"], agent["episode_return"] = 1.0, 0.0
    state: int = agent["state"]
    return state


@inline
def move(task: Task, memory: Memory, state: int, action: int) -> tuple[int, float]:
    """Take an action, and return the next state and the reward."""
    model, agent = task.model, memory.agent[0]
    table = model.table[state]
    outcome = draw(memory.random, model.chance[table, action])
    successor = np.int64(model.successor[state, outcome])
    reward = model.action_reward[table, action] + model.outcome_reward[table, outcome]
    memory.visits[state] += 1
    agent["steps"] += 1
    agent["length"] += 1
    agent["rewards"] += reward != 0
    agent["episode_return"] += agent["discount"] * reward
    agent["discount"] *= model.gamma
    agent["state"] = memory.trail[agent["length"] & (TRAIL - 1)] = successor
    if model.role[successor] > EXIT or agent["length"] >= task.limit:
        agent["outcome"] = ENDED if model.role[successor] > EXIT else CUT
        agent["episodes"] += 1
        agent["cuts"] += agent["outcome"] == CUT
        agent["returns"] += agent["episode_return"]
        if model.role[successor] == GOAL:
            agent["goals"] += 1
            agent["last_goal"] = agent["steps"]
    return successor, reward  # type: ignore[return-value]


@inline
def note_step(note: Record, agent: Record, state: int, action: int, reward: float, ahead: float) -> None:
    note["step"], note["successor"], note["outcome"] = agent["steps"], agent["state"], agent["outcome"]
    note["state"], note["action"], note["reward"], note["ahead"] = state, action, reward, ahead
