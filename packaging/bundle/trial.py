"""A user's script, which a new bundle must be able to run and find right as Q-learning."""

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

env = gym.make("FrozenLake-v1")
Q = np.zeros((env.observation_space.n, env.action_space.n))
for _ in range(500):
    s, _ = env.reset()
    terminated = truncated = False
    while not (terminated or truncated):
        a = env.action_space.sample()
        s_next, r, terminated, truncated, _ = env.step(a)
        Q[s, a] += 0.1 * (r + 0.99 * Q[s_next].max() - Q[s, a])
        s = s_next
plt.plot(Q.max(axis=1))
plt.show()
