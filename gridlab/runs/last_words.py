"""A learner's result beside the truth, and what held it back if it falls well short."""

from collections.abc import Iterator

import numpy as np

from gridlab.algorithms.learning.environment import LONGEST_EPISODE
from gridlab.algorithms.learning.learner import Learner
from gridlab.exact.objectives import objective_of
from gridlab.mdp import ACTING, GOAL, Bools
from gridlab.numerals import counted, number
from gridlab.runs.referee import Referee
from gridlab.runs.report import Report, largest_error

WELL_SHORT = 0.02
"""The share of the optimum by which a policy may miss it, with no cause named."""
WELL_OFF = 0.05
"""The error that estimates may have with no cause named, as a share of the largest true value."""
RUNAWAY = 100
"""Estimates of this many times the largest true value are said to run away."""


def last_words(learner: Learner, report: Report, referee: Referee[Learner]) -> str:
    if learner.climbs == "average-reward":
        score = number(objective_of(referee.solver, learner.climbs, learner.whole_policy()))
        return f"Its policy earns {score} a step in the long run, which is what it climbs."
    result, needed = (_estimates if learner.evaluates_only else _earnings)(learner, report, referee)
    causes = [] if needed is None else list(_causes(learner, needed, referee)) or [_no_cause(learner)]
    cuts, limit = int(learner.agent["cuts"]), learner.env.limit
    if cuts and limit >= LONGEST_EPISODE:
        causes.append(f"{counted(cuts, 'episode')} had not ended after {limit:,} steps.")
    return " ".join([result, *causes])


def _estimates(learner: Learner, report: Report, referee: Referee[Learner]) -> tuple[str, Bools | None]:
    """The estimates in words, and if they are well off, [state]: whether the policy can reach it."""
    solver, live, truth = referee.solver, learner.mdp.live, referee.truth(learner).values
    reachable = solver.reachable(learner.whole_policy())
    states = live[reachable[live]]
    estimate, worth = (number(solver.start_value(values)) for values in (report.values, truth))
    start = f"It estimates the start at {estimate}; the true value is {worth}."
    if np.isinf(truth[states]).any():
        return f"{start} No estimate can reach an infinite value.", None
    error = largest_error(report.values[states], truth[states])
    where = "" if len(states) == len(live) else f", in the {learner.mdp.noun}s that the policy can reach,"
    scale = np.abs(truth[states]).max() or learner.mdp.reward_scale
    sentences = f"{start} Its largest error{where} is {number(error, 3)}."
    return sentences, reachable if error > WELL_OFF * scale else None


def _earnings(learner: Learner, report: Report, referee: Referee[Learner]) -> tuple[str, Bools | None]:
    """What the policy earns in words, and if it falls well short, [state]: whether a best route passes it."""
    solver, mdp, optimum = referee.solver, learner.mdp, referee.solver.optimum
    everywhere = np.arange(mdp.states)
    policy = report.greedy(everywhere) if referee.spec.epsilon_greedy else learner.whole_policy()
    earned, best = solver.start_value(referee.evaluate(policy).values), solver.start_value(optimum.values)
    subject = "Its greedy policy" if referee.spec.epsilon_greedy else "Its policy"
    unaliased = f" for an agent that can tell all {mdp.noun}s apart" if mdp.alias is not None else ""
    sentence = f"{subject} earns {number(earned)}; the optimum is {number(best)}{unaliased}."
    if earned == best:
        return sentence, None
    if best == np.inf:
        return f"{sentence} That takes a policy that stays in a paying loop for ever.", None
    largest = np.abs(optimum.values).max(initial=0, where=np.isfinite(optimum.values))
    if best == -np.inf or earned >= best - WELL_SHORT * (abs(best) or largest or mdp.reward_scale):
        return sentence, None
    return sentence, solver.reachable(optimum.policy(everywhere))


def _causes(learner: Learner, needed: Bools, referee: Referee[Learner]) -> Iterator[str]:
    """Sentences on what held the learner back. `needed` is [state]: whether it had to be visited."""
    mdp, objective = learner.mdp, learner.climbs
    if learner.env.features is not None:
        yield _features_cause(learner, referee)
    if mdp.observations < mdp.states:
        yield f"Some {mdp.noun}s look alike, and it must treat them alike."
    if drawback := learner.drawback():
        yield drawback
    if not learner.learns_from_moves:
        if objective != "start-value":
            score = number(objective_of(referee.solver, objective, learner.whole_policy()))
            yield f"It climbs the {objective.replace('-', ' ')} instead, which is {score}."
    elif referee.spec.on_policy and (safer := _safer_route(learner, referee)):
        yield safer
    else:
        yield from _missing_rewards(learner, needed)
        yield from _missing_visits(learner, needed)


def _features_cause(learner: Learner, referee: Referee[Learner]) -> str:
    values, truth = learner.values, referee.truth(learner).values
    scale = np.abs(truth).max(initial=learner.mdp.reward_scale)
    if values is not None and np.abs(values).max() > RUNAWAY * scale:
        return "Its estimates are far beyond any true value, and may be diverging."
    return learner.mdp.worded("Cells share weights, so its features may be unable to hold the answer.")


def _safer_route(learner: Learner, referee: Referee[Learner]) -> str:
    """A sentence, if the learner's ε-greedy policy earns more than the optimum would with the same ε."""
    solver, mdp, epsilon = referee.solver, learner.mdp, learner.epsilon
    optimal = (1 - epsilon) * solver.optimum.policy(np.arange(mdp.states)) + epsilon * mdp.uniform_policy()
    own, other = (solver.start_value(solver.values_of(each)) for each in (learner.whole_policy(), optimal))
    if not own > other or number(own) == number(other):
        return ""
    return (
        "It learns what is best for an agent that keeps exploring: "
        f"that earns {number(own)} on its route, and {number(other)} on the optimum's."
    )


def _missing_rewards(learner: Learner, needed: Bools) -> Iterator[str]:
    mdp, agent = learner.mdp, learner.agent
    if agent["rewards"] == 0:
        yield "No step paid anything, so there was nothing to learn from."
    if (mdp.model.role[needed] == GOAL).any():
        if agent["goals"] == 0:
            yield "The goal was never reached."
        elif agent["goals"] < min(20, agent["episodes"] / 100):
            yield f"The goal was reached only {_times(agent['goals'])}."
        elif agent["last_goal"] < agent["steps"] / 2:
            yield "The goal was not reached in the second half of the run."
    if learner.env.limit == mdp.time_limit and mdp.has_end and agent["cuts"] > agent["episodes"] / 2:
        yield f"The time limit cut {agent['cuts']:,} of its {counted(agent['episodes'], 'episode')}."


def _missing_visits(learner: Learner, needed: Bools) -> Iterator[str]:
    states = np.flatnonzero(needed & (learner.mdp.model.role == ACTING))
    if len(states):
        visits = learner.visits[states]
        noun, rarest = learner.mdp.noun, learner.mdp.place_name(states[visits.argmin()])
        where = "that the policy can reach" if learner.evaluates_only else "on the best routes"
        if never := int((visits == 0).sum()):
            yield f"It never visited {counted(never, noun)} {where}, such as {rarest}."
        elif visits.min() < min(100, visits.max() / 100):
            yield f"It visited {rarest}, a {noun} {where}, only {_times(visits.min())}."
    if learner.options.get("epsilon") == 0:
        yield "With ε = 0 it never explores."
    elif learner.epsilon < learner.options.get("epsilon", 0) / 100:
        yield f"ε has decayed to {number(learner.epsilon, 2)}, so it hardly explores any more."


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _no_cause(learner: Learner) -> str:
    if learner.options["alpha"] is None:
        return "No one cause stands out: it may need more episodes."
    return "No one cause stands out: it may need more episodes, or another step size."
