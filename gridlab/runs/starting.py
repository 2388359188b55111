"""Starting an algorithm beside the referee of its kind."""

from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec, RunConfig
from gridlab.exact.solver import ExactSolver
from gridlab.runs.learner_referee import LearnerReferee
from gridlab.runs.live_optimum import LiveOptimum, OptimumReferee
from gridlab.runs.planner_referee import PlannerReferee
from gridlab.runs.referee import AnyReferee


def start(
    spec: AlgorithmSpec, config: RunConfig, solver: ExactSolver, measured: bool
) -> tuple[Algorithm, AnyReferee]:
    if not spec.takes_steps:
        return LiveOptimum(config, solver.optimum), OptimumReferee(spec, solver, measured)
    algorithm = spec.start(config)
    if isinstance(algorithm, Learner):
        return algorithm, LearnerReferee(spec, solver, measured, algorithm)
    return algorithm, PlannerReferee(spec, solver, measured)
