"""What the learners that adjust a policy's parameters θ share."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation, LastLine, Term, Working
from gridlab.algorithms.learning import policies, workings
from gridlab.algorithms.learning.environment import POLICY_DIVERGED, Env, inspected, page
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.linear import Estimates, active, feature, fitted, weights
from gridlab.algorithms.learning.policies import Distribution, confine, distribution, fill_score, sample
from gridlab.algorithms.learning.softmax import Memos
from gridlab.algorithms.learning.step_sizes import ActorStepSize, actor_step_size, automatic
from gridlab.algorithms.learning.traces import Traces, add_to_trace, add_traces, fade
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.protocol import Record, RunConfig
from gridlab.errors import InputError
from gridlab.kernels.jit import inline
from gridlab.mdp import EXIT, Floats, States
from gridlab.numerals import number, told_apart

LARGEST_LEAP = 700.0
"""The change in a parameter that counts as diverging: it takes a chance to 0, where no gradient is left."""
BEFORE, SCORE, DIRECTION = range(3)


class Actor(NamedTuple):
    theta: Estimates  # [observation, parameter]
    nearest: States  # the policy class: see policies.py
    alpha: ActorStepSize
    score: Floats  # [parameter]: ∇ log π of the last action that was chosen or rescored
    direction: Floats  # [parameter]: room for the direction of a step
    noted: Floats  # [page, (BEFORE, SCORE, DIRECTION), parameter], beside `Env.notes`
    memos: Memos


@inline
def _pi(actor: Actor, s: int) -> Distribution:
    return distribution(actor.nearest, actor.theta[s], actor.memos, page(s))


@inline
def draw_action(env: Env, actor: Actor, s: int) -> tuple[int, float]:
    """An action from π(· | s, θ), with its heading if the policy is Gaussian."""
    return sample(actor.nearest, _pi(actor, s), env.random)


@inline
def choose(env: Env, actor: Actor, s: int) -> tuple[int, float]:
    """Draw an action, and set `actor.score` for it."""
    pi = _pi(actor, s)
    a, heading = sample(actor.nearest, pi, env.random)
    fill_score(actor.nearest, pi, a, heading, actor.score)
    return a, heading


@inline
def rescore(actor: Actor, s: int, a: int, heading: float) -> None:
    """Set `actor.score` for an action that was chosen earlier."""
    fill_score(actor.nearest, _pi(actor, s), a, heading, actor.score)


@inline
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@inline
def note_ascent(
    env: Env,
    actor: Actor,
    s: int,
    heading: float,
    alpha: float,
    discount: float,
    signal: float,
    direction: Floats,
) -> None:
    """Note for the inspector that θ(s) moves by α × discount × signal × direction. A leap ends the run."""
    longest = 0.0
    for k in range(len(direction)):
        longest = max(longest, abs(direction[k]))
    if abs(alpha * discount * signal) * longest > LARGEST_LEAP:
        env.agent[0]["diverged"] = POLICY_DIVERGED
    if not inspected(env):
        return
    note, noted = env.notes[page(s)], actor.noted[page(s)]
    note["heading"], note["alpha"], note["discount"], note["signal"] = heading, alpha, discount, signal
    for k in range(len(direction)):
        noted[BEFORE, k], noted[SCORE, k] = actor.theta[s, k], actor.score[k]
        noted[DIRECTION, k] = direction[k]


@inline
def ascend(env: Env, actor: Actor, s: int, step: float, direction: Floats) -> None:
    """θ(s) ← θ(s) + step × direction, or with features θ ← θ + step × direction × φ(s)."""
    for index in range(active(env.features)):
        row, x = feature(env.features, s, index)
        theta = weights(actor.theta)[row]
        for k in range(len(direction)):
            theta[k] += step * direction[k] * x
        confine(actor.nearest, theta)


@inline
def follow_score(
    env: Env, actor: Actor, s: int, heading: float, gamma_t: float, signal: float, trace_decay: float
) -> None:
    """θ ← θ + α γᵗ × signal × ∇ log π, where `trace_decay` is the γλ of the critic that gave the signal."""
    push = abs(gamma_t * signal) * math.sqrt(dot(actor.score, actor.score)) if automatic(actor.alpha) else 0.0
    alpha = actor_step_size(env, actor.alpha, push**2, push, trace_decay)
    note_ascent(env, actor, s, heading, alpha, gamma_t, signal, actor.score)
    ascend(env, actor, s, alpha * gamma_t * signal, actor.score)


@inline
def follow_traces(
    env: Env, actor: Actor, traces: Traces, s: int, heading: float, gamma_t: float, delta: float
) -> None:
    """z ← γλ z + γᵗ ∇ log π, and θ ← θ + α δ z."""
    score, z, push = actor.score, actor.direction, gamma_t * delta
    fade(env, traces)
    for k in range(len(score)):
        z[k] = add_to_trace(env, traces, s, k, gamma_t * score[k])
    energy = push**2 * dot(score, score) if automatic(actor.alpha) else 0.0
    alpha = actor_step_size(env, actor.alpha, energy, push, traces.decay)
    note_ascent(env, actor, s, heading, alpha, 1.0, delta, z)
    add_traces(actor.theta, alpha * delta, traces)
    if len(actor.nearest):  # a Gaussian's σ is clipped
        for place in range(traces.size[0]):
            confine(actor.nearest, weights(actor.theta)[traces.listed[place] // traces.columns])


class PolicyLearner(Learner):
    needs_episodes = True
    chooses_by_score = True
    """Whether an update follows from the action that was drawn in its cell."""
    pace: float
    """How far an episode's automatic updates move θ, at first."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        mdp, options, first = self.mdp, self.options, self.first_policy()
        self.gaussian = options["policy_class"] == "gaussian"
        if self.gaussian and self.env.features is not None:
            raise InputError("policy_class gaussian keeps a table; with features, use softmax")
        allowed = mdp.allowed()
        self.softened = bool(((first == 0) & allowed)[mdp.model.role <= EXIT].any())
        policy = policies.softened(self.pooled(first), self.pooled(allowed.astype(float)))
        if self.gaussian:  # its score has no bound, so it goes more slowly
            nearest, pace = policies.nearest_actions(mdp), self.pace / 2
            theta = policies.gaussian_parameters(mdp, policy, options["seed"])
        else:
            nearest, pace, theta = policies.SOFTMAX, self.pace, policies.softmax_parameters(policy)
        parameters, size = fitted(self.env.features, theta), theta.shape[1]
        alpha = ActorStepSize.of(options["alpha"], options["alpha_decay"], pace, mdp, parameters)
        noted, memos = np.zeros((len(self.env.notes), 3, size)), Memos.of(len(self.env.notes), size)
        self.actor = Actor(parameters, nearest, alpha, np.zeros(size), np.zeros(size), noted, memos)

    @property
    def tables(self) -> tuple[Estimates, ...]:
        return (self.actor.theta,)

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        return {"θ(s, a)": (self.actor.theta, note["action"])}

    def usual_counts(self) -> tuple[int | None, int]:
        """Three times a TD learner's budget, since a sampled gradient is noisier than a TD error."""
        return None, 3 * super().usual_counts()[1]

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return ("μ", "log σ") if self.gaussian else tuple(f"θ({action})" for action in self.mdp.actions)

    def policy(self, states: States) -> Floats:
        return policies.policy_of(self.actor.nearest, self.actor.theta[self.mdp.observation[states]])

    def headings(self, states: States) -> Floats | None:
        return policies.headings_of(self.actor.theta[self.mdp.observation[states]]) if self.gaussian else None

    def actor_lines(self) -> list[str]:
        """The pseudocode's remarks on θ."""
        lines = self.step_size_lines("α", "alpha", "a falling pace, over the size of recent gradients")
        if self.softened:
            lines.append("The first policy is softened: the actions that it leaves out share a tenth")
        if self.gaussian:
            lines.append("θ is a heading μ and log σ, and σ is clipped to between 0.2 and 2.5")
        return lines

    def explain_score(self, state: int, note: Record) -> Working:
        """∇ log π of the noted action, as it was then."""
        theta, score, _ = self.actor.noted[self.page(state)]
        action, heading = note["action"], note["heading"]
        taken = self.mdp.action_title(action)
        if self.gaussian:
            deviation = math.copysign(math.sqrt(score[1] + 1), score[0])
            sigma = deviation / score[0] if deviation else math.exp(theta[1])
            offset, spread = number(deviation * sigma), number(sigma)
            sums = [f"{offset} / {spread}²", f"({offset} / {spread})² − 1"]
            taken = f"a heading of {math.degrees(heading) % 360:.0f}°, so {taken}"
        else:
            chances = np.eye(len(score))[action] - score
            sums = [f"{int(other == action)} − {number(chance)}" for other, chance in enumerate(chances)]
        terms = tuple(map(Term, self.parameter_names, sums, score.tolist()))
        return Working("Score", f"∇ log π, for {taken}", "length", math.hypot(*score), terms)

    def explain_ascent(
        self, state: int, note: Record, reasons: list[Working], factors: dict[str, str], value: float | None
    ) -> Explanation:
        """End an explanation with each parameter's step, and what those did to the chances.

        `factors` names the step's factors after α, as {symbol: field of the note}. The last is the direction.
        """
        before, _, direction = self.actor.noted[self.page(state)]
        scales = [float(note[field]) for field in ("alpha", *factors.values()) if field]
        *symbols, along = factors
        if self.env.features is not None and along == "score":
            scales.append(self.reach(state))
            symbols.append("|φ|²")
        after = before + math.prod(scales) * direction
        moved, shown = [], scales
        if len(scales) > 3:  # more than a row has room for
            shown = [math.prod(scales)]
            moved.append(Term(" ".join(["α", *symbols]), product(*scales), shown[0]))
        moved += [
            Term(name, f"{number(old)} + {product(*shown, part)}", float(new))
            for name, old, part, new in zip(self.parameter_names, before, direction, after, strict=True)
            if old > -np.inf
        ]
        if self.gaussian and not policies.NARROWEST <= after[1] <= policies.WIDEST:
            after[1] = np.clip(after[1], policies.NARROWEST, policies.WIDEST)
            moved.append(Term("log σ, clipped", f"log {number(math.exp(after[1]))}", float(after[1])))
        old, new = policies.policy_of(self.actor.nearest, np.array([before, after]))
        chances = tuple(
            Term(self.mdp.action_title(action), f"{number(was)} + {factor(now - was)}", float(now))
            for action, (was, now) in enumerate(zip(old, new, strict=True))
        )
        action, automatic = note["action"], workings.automatic_remark("α", self.options["alpha"])
        name, rule = f"π({self.mdp.actions[action]})", " ".join(["θ + α", *symbols, along])
        steps = Working(
            "Parameters", ", ".join(filter(None, [rule, automatic])), "α", scales[0], tuple(moved)
        )
        effect = Working("Probabilities", "before, and after", name, float(new[action]), chances)
        conclusion = workings.change(note, name, old[action], new[action])
        now, since = self.policy(np.array([state]))[0], ""
        if not np.allclose(now, new, rtol=1e-9, atol=0):
            cause = "Its trace has" if self.env.features is None else "Updates elsewhere have"
            since = f"{cause} since made that {number(now[action])}"
            conclusion += f". {since}"
        was, became = told_apart(old[action], new[action], 7)
        when = f"Step {note['step']:,} · was {was}"
        line = LastLine(chances[action].arithmetic, when, name, became, float(new[action]), since)
        choice = workings.sampling(self.mdp, action, old) if self.chooses_by_score else ""
        return Explanation(self.equation, (*reasons, steps, effect), conclusion, value, line, choice)
