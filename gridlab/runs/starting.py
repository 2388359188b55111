"""Starting an algorithm beside the referee of its kind. A kind's modules load when it is first run."""

from typing import cast

from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec, RunConfig
from gridlab.exact.solver import ExactSolver
from gridlab.runs.live_optimum import LiveOptimum, OptimumReferee
from gridlab.runs.referee import AnyReferee


def start(
    spec: AlgorithmSpec, config: RunConfig, solver: ExactSolver, measured: bool
) -> tuple[Algorithm, AnyReferee]:
    if not spec.takes_steps:
        return LiveOptimum(config, solver.optimum), OptimumReferee(spec, solver, measured)
    if spec.tape:
        from gridlab.algorithms.recorded import Recorded
        from gridlab.runs.recorded_referee import RecordedReferee

        return Recorded(config, spec.tape), RecordedReferee(spec, solver, measured)
    algorithm = spec.start(config)
    if spec.learns:
        from gridlab.algorithms.learning.learner import Learner
        from gridlab.runs.learner_referee import LearnerReferee

        return algorithm, LearnerReferee(spec, solver, measured, cast(Learner, algorithm))
    from gridlab.runs.planner_referee import PlannerReferee

    return algorithm, PlannerReferee(spec, solver, measured)
