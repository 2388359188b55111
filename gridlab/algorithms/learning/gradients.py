"""Sampled estimates of the policy gradient beside the exact one: `compare_gradients`.

An estimate is one episode's Σ γᵗ × judgement × ∇ log π. Baselines and critics stand where their learning
would settle if the policy held still, so a bias is the method's own. Episodes are sampled without the
time limit, which values ignore too.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.learning.actor import Actor, PolicyLearner, choose
from gridlab.algorithms.learning.environment import (
    LONGEST_EPISODE,
    Env,
    discount,
    episode_over,
    make_env,
    observe,
    step,
)
from gridlab.algorithms.learning.exact_gradient import ExactPolicy, summed
from gridlab.algorithms.learning.nudges import Nudges
from gridlab.algorithms.learning.settled_critics import SettledCritic
from gridlab.algorithms.learning.specs import PERTURBATIONS
from gridlab.algorithms.protocol import Algorithm
from gridlab.errors import InputError
from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.kernels.jit import copy_into, kernel
from gridlab.mdp import MDP, Floats, States
from gridlab.numerals import number
from gridlab.printing import printable

MOST_STEPS = 4_000_000
MOST_NUDGED = 100_000
"""The most parameters × states for a row of finite differences, whose mean takes a solve for each."""
_BATCH = 20_000
_ROUNDING = 1e-9

ESTIMATORS = (
    ("REINFORCE", "return", 1.0),
    ("REINFORCE with a baseline", "td-error", 1.0),  # TD errors sum to G − V
    ("Action-value critic, λ = 0", "action-value", 0.0),
    ("Advantage critic, λ = 0", "advantage", 0.0),
    ("TD-error critic, λ = 0", "td-error", 0.0),
    ("TD-error critic, λ = 0.9", "td-error", 0.9),
    ("Compatible critic, λ = 0", "compatible", 0.0),
    ("Compatible critic, λ = 1", "compatible", 1.0),
)
"""Label, judgement and λ."""


@dataclass(frozen=True)
class Estimator:
    """One way to estimate the gradient. Its vectors are [weight, parameter]."""

    label: str
    samples: Floats
    """[episode, (along, across)]: each estimate's parts along the exact gradient and across it."""
    centre: tuple[float, float]
    """Where `expected` lies in that plane. Without bias, it is at (the exact gradient's length, 0)."""
    mean: Floats
    """The mean of the samples."""
    expected: Floats
    """What the mean tends to, worked out exactly."""
    bias: float
    """The distance from `expected` to the exact gradient; exactly 0 if there is only rounding."""
    variance: float
    """The variance of one episode's estimate, summed over all parameters."""

    @property
    def wrong_way(self) -> bool:
        """Whether following it lowers the objective."""
        return self.centre[0] < 0 < self.bias

    @printable
    def __str__(self) -> str:
        wrong_way = ", and it points the wrong way" if self.wrong_way else ""
        return f"{self.label}: bias {number(self.bias)}, variance {number(self.variance)}{wrong_way}"


@dataclass(frozen=True)
class GradientComparison:
    exact: Floats
    """[weight, parameter]. Without features, a state's row is `mdp.observation[state]`."""
    length: float
    """The length of the exact gradient, which therefore lies at (length, 0) among the samples."""
    parameter_names: tuple[str, ...]
    estimators: tuple[Estimator, ...]
    """All from the same episodes, but for finite differences, which on a small world comes last."""
    episodes: int
    """How many were sampled: fewer than were asked for, if those would take more than MOST_STEPS."""
    cut: int
    """How many had not ended after 100,000 steps. If any, the samples' means are off by what was left."""
    flat: bool
    """Whether the gradient has only one direction, as on the short corridor, so that `across` is all 0."""


class _Steps(NamedTuple):
    """Whole episodes, one after another."""

    episode: States
    state: States
    action: States
    successor: States
    reward: Floats
    discount: Floats
    score: Floats  # [step, parameter]


def compare_gradients(
    learner: Algorithm,
    episodes: int = 2000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> GradientComparison:
    """Sample estimates of the start value's gradient at the learner's current parameters.

    It leaves the learner as it was, and is not for the GUI thread. `progress` hears the share done, and may
    raise to cancel. Raises InputError if there is no gradient.
    """
    if not isinstance(learner, PolicyLearner):
        raise InputError("only a policy learner, such as REINFORCE, has a gradient to estimate")
    report, mdp, actor = progress or (lambda _: None), learner.mdp, learner.copy().actor
    truth = ExactPolicy(PolicyEvaluator(mdp), actor.nearest, actor.theta)
    if not truth.finite:
        raise InputError("with γ = 1 this policy has episodes that never end, so it has no gradient")
    exact, critics = truth.gradient(), {}
    for lambda_ in {lambda_ for _, _, lambda_ in ESTIMATORS}:
        report(0.0)
        critics[lambda_] = SettledCritic.of(truth, lambda_)
    rounding = _ROUNDING * float(
        truth.visits @ np.abs(truth.q(truth.values) * truth.policy[truth.states]).sum(1)
    )
    plane = _plane(truth, [exact, critics[0].expected["td-error"] - exact], rounding)

    unlimited = replace(mdp, time_limit=0)
    sums, done, cut = [_SampleSums(plane) for _ in ESTIMATORS], 0, 0
    for steps, share in _episodes(make_env(unlimited, seed, True), actor, max(episodes, 2)):
        sources, rows, scores = truth.by_weight(mdp.observation[steps.state], steps.score)
        visits, visit = np.unique(steps.episode[sources] * truth.shape[0] + rows, return_inverse=True)
        for kept, (_, judgement, lambda_) in zip(sums, ESTIMATORS, strict=True):
            signals = steps.discount * _judge(critics[lambda_], judgement, lambda_, mdp, steps)
            kept.add(
                *np.divmod(visits, truth.shape[0]),
                summed(visit, signals[sources, None] * scores, len(visits)),
            )
        lengths = np.bincount(steps.episode)
        done, cut = done + len(lengths), cut + int((lengths >= LONGEST_EPISODE).sum())
        report(0.8 * share)
    estimators = tuple(
        kept.estimator(label, critics[lambda_].expected[judgement], exact, rounding)
        for kept, (label, judgement, lambda_) in zip(sums, ESTIMATORS, strict=True)
    )
    epsilon = learner.options.get("perturbation") or PERTURBATIONS[1]
    nudges, kept = Nudges(truth, actor, epsilon), _SampleSums(plane)
    if 0 < nudges.parameters * mdp.states <= MOST_NUDGED:
        kept.add(np.arange(done), *nudges.samples(make_env(unlimited, seed, True), done))
        label = f"Finite differences, ε = {number(epsilon)}"
        estimators += (kept.estimator(label, nudges.expected(lambda: report(0.9)), exact, rounding),)
    report(1.0)
    length = float(np.linalg.norm(exact))
    return GradientComparison(
        exact, length, learner.parameter_names, estimators, done, cut, not plane[1].any()
    )


def _judge(critic: SettledCritic, judgement: str, lambda_: float, mdp: MDP, steps: _Steps) -> Floats:
    """[step]: what multiplies its score."""
    seen = mdp.observation[steps.state]
    if judgement == "compatible":
        return np.asarray((critic.weights[seen] * steps.score).sum(1))
    if judgement == "action-value":
        return np.asarray(critic.sarsa_q[seen, steps.action])
    if judgement == "advantage":
        return np.asarray(critic.q[seen, steps.action] - critic.values[seen])
    sums = steps.reward.copy()
    if judgement == "td-error":
        sums += mdp.gamma * critic.values[mdp.observation[steps.successor]] - critic.values[seen]
    _sum_ahead(sums, steps.episode, mdp.gamma * lambda_)
    return sums


class _SampleSums:
    """What is kept of one estimator's samples, which on a large world would not fit in memory whole."""

    def __init__(self, plane: Floats) -> None:
        self.plane, self.total, self.squares = plane, np.zeros(plane.shape[1:]), 0.0
        self.samples: list[Floats] = []

    def add(self, episode: States, seen: States, rows: Floats) -> None:
        np.add.at(self.total, seen, rows)
        self.squares += float((rows**2).sum())
        self.samples.append(summed(episode, (self.plane[:, seen] * rows).sum(2).T, int(episode[-1]) + 1))

    def estimator(self, label: str, expected: Floats, exact: Floats, rounding: float) -> Estimator:
        samples = np.concatenate(self.samples)
        count, bias = len(samples), float(np.linalg.norm(expected - exact))
        mean, (along, across) = self.total / count, (self.plane * expected).sum((1, 2)).tolist()
        variance = max(self.squares - count * float((mean**2).sum()), 0.0) / (count - 1)
        bias = bias if bias > rounding else 0.0
        return Estimator(label, samples, (along, across), mean, expected, bias, variance)


def _plane(truth: ExactPolicy, preferred: list[Floats], rounding: float) -> Floats:
    """Two perpendicular unit vectors: the gradient's and the bias's, or else any that scores span."""
    random, axes = np.random.default_rng(0), list[Floats]()
    spare = [truth.gradient(random.normal(size=truth.slopes.shape[:2])) for _ in range(2)]
    for vector, least in [(vector, rounding) for vector in preferred] + [(vector, 0.0) for vector in spare]:
        rest = vector - sum((vector * axis).sum() * axis for axis in axes)
        if np.linalg.norm(rest) > max(least, 1e-6 * float(np.linalg.norm(vector))):
            axes.append(rest / np.linalg.norm(rest))
    return np.array([*axes, *np.zeros((2, *truth.shape))][:2])


def _episodes(env: Env, actor: Actor, episodes: int) -> Iterator[tuple[_Steps, float]]:
    """Batches of episodes, and the share of the work that is then done."""
    room, agent, share = _BATCH + env.limit, env.agent[0], 0.0
    scores = np.empty((room, len(actor.score)))
    steps = _Steps._make([*np.empty((4, room), np.int64), *np.empty((2, room)), scores])
    while share < 1:
        count = _sample(env, actor, steps, episodes)
        share = min(float(max(agent["episodes"] / episodes, agent["steps"] / MOST_STEPS)), 1.0)
        yield _Steps._make(column[:count] for column in steps), share


@kernel
def _sample(env: Env, actor: Actor, steps: _Steps, episodes: int) -> int:
    agent, count = env.agent[0], 0
    first = agent["episodes"]
    while not episode_over(env) or (count < _BATCH and agent["episodes"] < episodes):
        a, _ = choose(env, actor, observe(env))
        copy_into(steps.score[count], actor.score)
        steps.episode[count], steps.discount[count] = agent["episodes"] - first, discount(env)
        steps.reward[count], _ = step(env, a)
        steps.state[count], steps.action[count], steps.successor[count] = agent["left"], a, agent["state"]
        count += 1
    return count


@kernel
def _sum_ahead(terms: Floats, episode: States, decay: float) -> None:
    for t in range(len(terms) - 2, -1, -1):
        if episode[t] == episode[t + 1]:
            terms[t] += decay * terms[t + 1]
