"""A learner's result beside the truth, and what held it back if it falls well short."""

from collections.abc import Iterator

import numpy as np

from gridlab.algorithms.learning.environment import LONGEST
from gridlab.algorithms.learning.learner import Learner
from gridlab.exact.objectives import objective_of
from gridlab.mdp import ACTING, GOAL, States
from gridlab.numerals import counted, number
from gridlab.runs.referee import Referee
from gridlab.runs.report import Report, distances

WELL_SHORT = 0.02
"""The share of the optimum by which a policy may miss it, with no cause named."""
WELL_OFF = 0.05
"""Likewise for estimates, as a share of the largest true value."""


def last_words(learner: Learner, report: Report, referee: Referee[Learner]) -> str:
    result, needed = (_estimates if learner.evaluates_only else _earnings)(learner, report, referee)
    causes = [] if needed is None else list(_causes(learner, needed, referee)) or [_unfinished(learner)]
    cuts, limit = int(learner.agent["cuts"]), learner.env.limit
    if cuts and limit >= LONGEST:
        causes.append(f"{counted(cuts, 'episode')} had not ended after {limit:,} steps.")
    return " ".join([result, *causes])


def _estimates(learner: Learner, report: Report, referee: Referee[Learner]) -> tuple[str, States | None]:
    """A sentence, and the states that need visiting if the estimates are well off."""
    solver, live, truth = referee.solver, learner.mdp.live, referee.truth(learner).values
    states = live[solver.reachable(learner.whole_policy())[live]]
    estimate, worth = (number(solver.start_value(values)) for values in (report.values, truth))
    error = distances(report.values, truth)[states].max()
    sentence = (
        f"It puts the start at {estimate}, which is worth {worth}; its largest error is {number(error, 3)}."
    )
    return sentence, None if np.isfinite(error) and error <= WELL_OFF * np.abs(
        truth[states]
    ).max() else states


def _earnings(learner: Learner, report: Report, referee: Referee[Learner]) -> tuple[str, States | None]:
    """A sentence, and the states of the best routes if the policy falls well short."""
    solver, mdp, optimum = referee.solver, learner.mdp, referee.solver.optimum
    everywhere = np.arange(mdp.states)
    policy = report.greedy(everywhere) if referee.spec.epsilon_greedy else learner.whole_policy()
    earned, best = solver.start_value(referee.evaluate(policy).values), solver.start_value(optimum.values)
    subject = "Its greedy policy" if referee.spec.epsilon_greedy else "Its policy"
    blind = " for an agent that can tell all cells apart" if mdp.alias is not None else ""
    sentence = f"{subject} earns {number(earned)}; the optimum is {number(best)}{blind}."
    scale = (
        abs(best)
        or np.abs(optimum.values).max(initial=0, where=np.isfinite(optimum.values))
        or mdp.reward_scale
    )
    if earned == best or (np.isfinite(best) and earned >= best - WELL_SHORT * scale):
        return sentence, None
    return sentence, mdp.live[solver.reachable(optimum.policy(everywhere))[mdp.live]]


def _causes(learner: Learner, needed: States, referee: Referee[Learner]) -> Iterator[str]:
    mdp, agent, options = learner.mdp, learner.agent, learner.options
    if mdp.observations < mdp.states:
        yield "Some cells look alike, and it must treat them alike."
    if drawback := learner.drawback():
        yield drawback
    if not learner.learns_from_moves:
        if options["objective"] != "start-value":
            score = number(objective_of(referee.solver, options["objective"], learner.whole_policy()))
            yield f"It climbs the {options['objective'].replace('-', ' ')} instead, which is {score}."
        return
    if agent["rewards"] == 0:
        yield "No step paid anything, so there was nothing to learn from."
    if (mdp.model.role == GOAL).any():
        if agent["goals"] == 0:
            yield "The goal was never reached."
        elif agent["goals"] < min(20, agent["episodes"] / 100):
            yield f"The goal was reached only {counted(agent['goals'], 'time')}."
        elif agent["last_goal"] < agent["steps"] / 2:
            yield "The goal was not reached in the second half of the run."
    needed = needed[mdp.model.role[needed] == ACTING]
    visits, where = (
        learner.visits[needed],
        "that the policy can reach" if learner.evaluates_only else "on the best routes",
    )
    rarest = mdp.cell(needed[visits.argmin()]) if len(needed) else None
    if never := int((visits == 0).sum()):
        yield f"It never visited {counted(never, 'cell')} {where}, such as {rarest}."
    elif len(visits) and visits.min() < 100 and 100 * visits.min() < visits.max():
        yield f"It visited {rarest}, a cell {where}, only {counted(visits.min(), 'time')}."
    if options.get("epsilon") == 0:
        yield "With ε = 0 it never explores."
    elif referee.spec.on_policy:
        yield "It learns what is best for an agent that keeps exploring, which may be a safer route."


def _unfinished(learner: Learner) -> str:
    """What to say where nothing stands out."""
    if learner.options["alpha"] is None:
        return "No one cause stands out: it may need more episodes."
    return "No one cause stands out: it may need more episodes, or another step size."
