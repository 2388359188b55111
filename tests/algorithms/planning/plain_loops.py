"""Chapter 4 of Sutton & Barto as plain loops over the reference's transitions."""

import numpy as np

from tests import reference


class PlainPlanner:
    def __init__(self, world, values=None):
        self.world, self.sweeps = world, 0
        cells = reference.cells_of(world, "floor", "start", "portal", "goal", "hole")
        self.P = {
            cell: [
                [(float(p), to, float(r)) for p, to, r in reference.transitions(world, cell, a)]
                for a in world.actions
            ]
            for cell in cells
        }
        self.V = {cell: 0.0 if values is None else values[cell] for cell in cells}

    def grid(self):
        grid = np.full(self.world.shape, np.nan)
        for cell, value in self.V.items():
            grid[cell] = value
        return grid

    def q(self, cell, V):
        gamma = self.world.rules.gamma
        return np.array([sum(p * (r + gamma * V.get(to, 0)) for p, to, r in ways) for ways in self.P[cell]])

    def sweep(self, policy, in_place):
        """By a policy, [row, column, action], or with None by the best action. Returns Δ."""
        old, delta = self.V if in_place else dict(self.V), 0
        for cell in self.V:
            q = self.q(cell, old)
            chances = None if policy is None or np.isnan(policy[cell]).any() else policy[cell]
            new = q.max() if chances is None else chances[chances > 0] @ q[chances > 0]
            delta, self.V[cell] = max(delta, abs(new - self.V[cell])), new
        self.sweeps += 1
        return delta

    def improve(self, policy):
        """Change the cells that use an action which is not among the best. Returns whether any did."""
        changed = False
        for cell in self.V:
            q = self.q(cell, self.V)
            size = max(
                sum(p * (abs(r) + abs(self.V.get(to, 0))) for p, to, r in ways) for ways in self.P[cell]
            )
            best = q >= q.max() - 1e-9 * size
            if policy[cell][~best].any():
                policy[cell], changed = best / best.sum(), True
        return changed

    def passes(self, algorithm, theta, in_place):
        """Yields after each sweep and each improvement, until the book's loop ends."""
        actions = len(self.world.actions)
        policy = (
            None if algorithm == "value-iteration" else np.full((*self.world.shape, actions), 1 / actions)
        )
        while True:
            delta = self.sweep(policy, in_place)
            yield
            if delta < theta:
                if algorithm != "policy-iteration":
                    return
                changed = self.improve(policy)
                yield
                if not changed:
                    return
