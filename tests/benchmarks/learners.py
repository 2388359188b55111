"""A learner's step through Run, against the usual TD(0) loop over Gymnasium's FrozenLake."""

import time

import gymnasium
import numpy as np

import gridlab
from gridlab.algorithms.learning.specs import CRITICS
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.workloads import lake, maze

VARIANTS = [
    ("td", {}),
    ("td", {"lambda": 0.9}),
    ("monte-carlo", {}),
    ("sarsa", {}),
    ("sarsa", {"lambda": 0.9}),
    ("sarsa", {"n_steps": 4}),
    ("expected-sarsa", {}),
    ("q-learning", {}),
    ("q-learning", {"features": "tiles:2"}),
    ("double-q-learning", {}),
    ("monte-carlo-control", {}),
    ("dyna-q", {}),
    ("reinforce", {}),
    ("reinforce", {"baseline": True}),
    ("reinforce", {"policy_class": "gaussian"}),
    *[("actor-critic", {"critic": critic}) for critic in CRITICS],
    ("actor-critic", {"policy_class": "gaussian"}),
    ("natural-actor-critic", {}),
    ("finite-differences", {}),
]


def gymnasium_step(steps=100_000):
    env, values = gymnasium.make("FrozenLake-v1"), np.zeros(16)

    def loop():
        state, _ = env.reset(seed=0)
        for _ in range(steps):
            successor, reward, ended, cut, _ = env.step(env.action_space.sample())
            values[state] += 0.1 * (reward + 0.99 * values[successor] * (not ended) - values[state])
            state = env.reset()[0] if ended or cut else successor

    return timed(loop, 3, time.thread_time)[0] / steps


def our_step(world, name, options, steps):
    gridlab.Run(world, name, **options).step("step", 10)  # compiles
    run = gridlab.Run(world, name, **options)
    return timed(lambda: run.step("step", steps), 1, time.thread_time)[0] / steps


def measure(sizes):
    theirs, small = gymnasium_step(), gridlab.load("frozenlake-4x4")
    for name, options in VARIANTS:
        label = " ".join([name, *(f"{key}={value}" for key, value in options.items())])
        target = 200 if label == "td" else 50
        yield Row(f"{label}, 4×4", our_step(small, name, options, 10_000_000), theirs, target)
    for side in sizes:
        for build in (lake, maze):
            world = build(side)
            for name in ("td", "monte-carlo", "q-learning", "reinforce", "actor-critic"):
                ours = our_step(world, name, {}, 10_000_000)
                yield Row(f"{name}, {build.__name__} {side}²", ours, theirs, 200 if name == "td" else 50)
