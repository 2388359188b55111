"""The GPI trace in words: its caption, and the read-out of a point."""

from typing import TYPE_CHECKING, cast

from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT
from gridlab.numerals import counted, number
from gridlab.runs.frame import Frame
from gridlab.runs.gpi_trace import Trace

if TYPE_CHECKING:
    from gridlab.algorithms.learning.learner import Learner
    from gridlab.algorithms.planning.planner import Planner

_ENDINGS = {
    "diverged": "Diverged: the run can't settle.",
    "stuck": "Stuck: the run ends short of the optimum.",
}
_MIDDLE = 0.25
"""A path within this share of the way to a wall leans to neither."""
_CLOSED = 0.3
"""Below this height of the walls, the two gaps add up to less than the tolerance."""


def read_trace(trace: Trace, learns: bool, heading: str, index: int) -> str:
    row = trace.rows[index]
    when = counted(int(row["episodes"]), "episode") if learns else counted(int(row["sweeps"]), "sweep")
    remark = ", smoothed" if learns else ", improved" if row["kind"] == IMPROVEMENT else ""
    e, g = (number(max(row[gap], 0), 3) for gap in ("evaluation_gap", "greedy_gap"))
    return f"{heading}after {when}{remark}\na sweep would move v by {e}\na greedy step would gain {g}"


def trace_caption(frame: Frame, trace: Trace) -> str:
    """What the run is doing at the dot."""
    if frame.spec.tape:
        return "How far v is from π's values, and π from greedy."
    if (ending := frame.ending) and ending.status == "converged":
        fixed = frame.algorithm.evaluates_only
        return "v has reached the values of π." if fixed else "v and π agree: the run has converged."
    if ending and ending.final:
        return _ENDINGS[ending.status]
    if frame.position == 0:
        return "The start: nothing has been updated."
    if frame.spec.learns:
        if not (episodes := frame.algorithm.counts["episodes"]):
            return "The first episode is under way."
        return f"After {counted(episodes, 'episode')}, {_learner_state(frame, trace)}."
    return _planner_caption(cast("Planner", frame.algorithm), trace)


def _learner_state(frame: Frame, trace: Trace) -> str:
    past = trace.rows["position"] <= frame.position
    if frame.algorithm.evaluates_only or not past.any():
        return "v is learning π's values"
    path, wall = trace.path[past][-1], trace.wall[past][-1]
    if wall < _CLOSED:
        return "v and π agree where π goes"
    if abs(path) > _MIDDLE * wall:
        return "π lags behind v" if path > 0 else "v lags behind π"
    on_policy = frame.spec.epsilon_greedy and not cast("Learner", frame.algorithm).estimates_optimum
    explores = on_policy and frame.algorithm.options["epsilon"] > 0
    return "π still explores" if explores else "v and π keep pace"


def _planner_caption(planner: "Planner", trace: Trace) -> str:
    now = planner.now
    if now.kind == EVALUATION:
        if planner.clock["phase"] % 1 == 0 and len(
            last := trace.rows[trace.rows["position"] == now.position]
        ):
            settled = last["evaluation_gap"][0] <= planner.tolerance
            return "Evaluated: v has the values of π." if settled else "Evaluation stops short of π's values."
        return "Evaluating: v moves toward the values of π."
    if now.kind == IMPROVEMENT:
        if now.place:
            return f"Improving: π turns greedy, {planner.mdp.noun} by {planner.mdp.noun}."
        return f"Improved: π changed in {counted(now.changes, planner.mdp.noun)}."
    if now.place:
        return f"Sweep {now.sweeps + 1:,} evaluates the greedy π, once."
    gaps = trace.rows["swept_greedy_gap"][trace.rows["position"] == now.position]
    if len(gaps) and gaps[0] <= 1e-6 * planner.delta:
        return f"Sweep {now.sweeps:,} moved v, and π is still greedy."
    return f"Sweep {now.sweeps:,} moved v, then π turned greedy."
