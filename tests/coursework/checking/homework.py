"""Right programs in the styles of several courses, and a way to mutate them."""

import ast
import copy
from pathlib import Path
from typing import NamedTuple

from gridlab.programs.program import Program


class Homework(NamedTuple):
    algorithm: str
    function: str | None
    source: str

    def program(self, old="", new=""):
        assert old in self.source
        return Program(Path("homework.py").absolute(), self.function, self.source.replace(old, new))

    def line(self, text):
        return self.source[: self.source.index(text)].count("\n") + 1


def _learner(table, before, update, signature="env, gamma, alpha=0.5, epsilon=0.3, episodes=60"):
    return f"""
import numpy as np
def learn({signature}):
    Q, N = {table}, np.zeros((env.nS, env.nA))
    def act(s):
        return np.random.randint(env.nA) if np.random.rand() < epsilon else int(np.argmax(Q[s]))
    for episode in range(episodes):
        {before}
        s, _ = env.reset()
        a, done = act(s), False
        while not done:
            t, r, terminated, truncated, _ = env.step(a)
            b, done = act(t), terminated or truncated
            N[s, a] += 1
            {update}
            s, a = t, b
    return Q
"""


_ZEROS = "np.zeros((env.nS, env.nA))"
RIGHT = {
    "in place": Homework("value-iteration", "solve", """
import numpy as np
def solve(env, gamma, theta=1e-9):
    V = np.zeros(env.nS)
    while True:
        delta = 0
        for s in range(env.nS):
            q = np.zeros(env.nA)
            for a in range(env.nA):
                for p, t, r, done in env.P[s][a]:
                    q[a] += p * (r + gamma * V[t])
            delta = max(delta, abs(max(q) - V[s]))
            V[s] = max(q)
        if delta < theta:
            break
    policy = [np.argmax([sum(p * (r + gamma * V[t]) for p, t, r, _ in env.P[s][a]) for a in range(env.nA)])
              for s in range(env.nS)]
    return V, policy
"""),
    "dictionaries in an object": Homework("value-iteration", None, """
import gym
class Planner:
    def __init__(self, env, discount):
        self.P, self.discount = env.env.P, discount
        self.values = {s: 0.0 for s in self.P}
    def q(self, s, a):
        return sum(p * (r + self.discount * self.values[t]) for p, t, r, _ in self.P[s][a])
    def run(self):
        for _ in range(150):
            self.values = {s: max(self.q(s, a) for a in self.P[s]) for s in self.P}
def main():
    Planner(gym.make("FrozenLake-v0"), 0.9).run()
if __name__ == "__main__":
    main()
"""),
    "Q-values, backwards, coarse": Homework("value-iteration", "solve", """
import numpy as np
def solve(P, nS, nA, gamma=0.5, tol=0.01):
    Q = np.zeros((nS, nA), dtype=np.float32)
    while True:
        old = Q.copy()
        for s in reversed(range(nS)):
            for a in range(nA):
                Q[s, a] = sum(p * (r + gamma * old[t].max()) for p, t, r, _ in P[s][a])
        if np.abs(Q - old).max() < tol:
            return Q
"""),
    "random first values": Homework("value-iteration", "solve", """
import random
def solve(env, discount_factor, epsilon=1e-7):
    U = [0] * env.nS
    for s in range(env.nS):
        U[s] = random.random()
    while True:
        change = 0
        for s in random.sample(range(env.nS), env.nS):
            best = max(sum(p * (r + discount_factor * U[t] * (1 - end)) for p, t, r, end in ways)
                       for ways in env.P[s].values())
            change, U[s] = max(change, abs(best - U[s])), best
        if change < epsilon:
            return U
"""),
    "running sums": Homework("policy-evaluation", "evaluate", """
import numpy as np
def evaluate(policy, env, gamma=1.0):
    V = np.zeros(env.nS)
    for sweep in range(200):
        new_V = np.zeros(env.nS)
        for s in range(env.nS):
            for a, share in enumerate(policy[s]):
                for p, t, r, _ in env.P[s][a]:
                    new_V[s] += share * p * (r + gamma * V[t])
        V = new_V
    return V.reshape(env.nrow, env.ncol)
"""),
    "one action a state": Homework("policy-evaluation", "evaluate", """
import numpy as np
def evaluate(P, nS, nA, policy, gamma=0.9):
    T, R = np.zeros((nS, nS)), np.zeros(nS)
    for s in range(nS):
        for p, t, r, _ in P[s][policy[s]]:
            T[s, t] += p
            R[s] += p * r
    return np.linalg.solve(np.eye(nS) - gamma * T, R)
"""),
    "evaluate and improve": Homework("policy-iteration", "iterate", """
import numpy as np
def q(env, V, s, a, gamma):
    return sum(p * (r + gamma * V[t]) for p, t, r, _ in env.P[s][a])
def evaluate(env, policy, gamma):
    V = np.zeros(env.nS)
    for _ in range(120):
        for s in range(env.nS):
            V[s] = q(env, V, s, policy[s], gamma)
    return V
def iterate(env, gamma):
    policy = np.ones(env.nS, dtype=int)
    for _ in range(6):
        V = evaluate(env, policy, gamma)
        for s in range(env.nS):
            policy[s] = np.argmax([q(env, V, s, a, gamma) for a in range(env.nA)])
    return policy, V
"""),
    "TD with a policy to call": Homework("td", "td", """
from collections import defaultdict
def td(env, policy, gamma, num_episodes=80, step_size=0.2):
    V = defaultdict(float)
    for _ in range(num_episodes):
        s, _ = env.reset()
        for _ in range(30):
            t, r, terminated, truncated, _ = env.step(policy(s))
            V[s] += step_size * (r + gamma * V[t] - V[s])
            if terminated or truncated:
                break
            s = t
    return V
"""),
    "Q-learning": Homework("q-learning", "learn", _learner(
        _ZEROS, "pass", "Q[s, a] += alpha * (r + gamma * Q[t].max() * (not terminated) - Q[s, a])")),
    "optimistic, by counts": Homework("q-learning", "learn", _learner(
        "np.ones((env.nS, env.nA))", "pass",
        "Q[s, a] += (r + (0 if terminated else gamma * Q[t].max()) - Q[s, a]) / N[s, a] ** 0.7")),
    "SARSA, α by episode": Homework("sarsa", "learn", _learner(
        "[[0.0] * env.nA for _ in range(env.nS)]", "alpha *= 0.98",
        "Q[s][a] = (1 - alpha) * Q[s][a] + alpha * (r + gamma * Q[t][b])")),
    "Expected SARSA": Homework("expected-sarsa", "learn", _learner(
        _ZEROS, "epsilon *= 0.99",
        "Q[s, a] += alpha * (r + gamma * ((1 - epsilon) * Q[t].max() + epsilon * Q[t].mean()) - Q[s, a])")),
    "dictionary with random defaults": Homework("q-learning", "learn", _learner(
        "__import__('collections').defaultdict(lambda: np.random.rand(env.nA))", "pass",
        "Q[s][a] += alpha * (r + gamma * max(Q[t]) * (not terminated) - Q[s][a])")),
    "old gym, pairs, two runs": Homework("q-learning", None, """
import random, time
import gym
import matplotlib.pyplot as plt
env = gym.make("FrozenLake-v0", is_slippery=False)
env.seed(3)
for lr in (0.3, 0.8):
    Q = {(s, a): 0.0 for s in range(env.nS) for a in range(env.nA)}
    for episode in range(40):
        s, done = env.reset(), False
        while not done:
            a = env.action_space.sample()
            t, r, done, info = env.step(a)
            Q[s, a] += lr * (r + 0.9 * max(Q[t, b] for b in range(4)) * (not done) - Q[s, a])
            s = t
input("Press Enter to watch")
s, done = env.reset(), False
while not done:
    s, r, done, info = env.step(max(range(4), key=lambda a: Q[s, a]))
    env.render()
    time.sleep(1)
figure, (left, right) = plt.subplots(1, 2)
left.plot([1, 2])
plt.show()
"""),
}  # fmt: skip

_SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult}
_NAMES = {"max": "min", "argmax": "argmin", "sum": "max", "t": "s", "gamma": "1", "p": "1", "r": "0"}


def mutants(homework, lines=None):
    """Each program that differs in one operator or name, on these lines or any. Yields (line, program)."""
    tree = ast.parse(homework.source)
    for place, original in enumerate(ast.walk(tree)):
        if (mutated := _mutated(original)) and (lines is None or original.lineno in lines):
            changed = copy.deepcopy(tree)
            node = list(ast.walk(changed))[place]
            node.__class__, node.__dict__ = type(mutated), vars(mutated)
            source = ast.unparse(ast.fix_missing_locations(changed))
            yield original.lineno, homework._replace(source=source).program()


def _mutated(node):
    node = copy.deepcopy(node)
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in _SWAPS:
        node.op = _SWAPS[type(node.op)]()
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in _NAMES:
        node.id = _NAMES[node.id]
    elif isinstance(node, ast.Attribute) and node.attr in ("max", "argmax"):
        node.attr = _NAMES[node.attr]
    else:
        return None
    return node
