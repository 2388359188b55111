"""The truth that every algorithm is measured against: the optimum, and any policy's exact values."""

from functools import cached_property

from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.exact.graph import Progress
from gridlab.exact.optimum import HeadStart, Optimum
from gridlab.mdp import MDP


class ExactSolver(PolicyEvaluator):
    def __init__(
        self, mdp: MDP, earlier: "ExactSolver | None" = None, progress: Progress | None = None
    ) -> None:
        """`earlier` is the solver of the world before an edit."""
        super().__init__(mdp, progress)
        self._head: HeadStart = earlier._head if earlier and earlier.mdp.shape == mdp.shape else HeadStart()

    @cached_property
    def optimum(self) -> Optimum:
        optimum = Optimum(self.mdp, self.report, self._head)
        self._head = optimum.head
        return optimum
