"""The natural actor-critic (David Silver's course, lecture 7): a compatible w is the natural gradient."""

import math

from gridlab.algorithms.learning.actor import Actor, choose, dot, note_ascent
from gridlab.algorithms.learning.compatible_actor_critic import CompatibleActorCritic, fit_advantage
from gridlab.algorithms.learning.critic import Critic, td_update
from gridlab.algorithms.learning.environment import Env, discount, observe, running, step
from gridlab.algorithms.learning.linear import active, feature, weights
from gridlab.algorithms.learning.policies import confine
from gridlab.algorithms.learning.step_sizes import actor_step_size, automatic
from gridlab.algorithms.protocol import RunConfig
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def natural_actor_critic(
    env: Env, actor: Actor, critic: Critic, fit: Critic, fading: float, noted: Floats
) -> None:
    V, w, theta = critic.table, fit.table, weights(actor.theta)
    while running(env):
        s = observe(env)
        gamma_t = discount(env)
        a, heading = choose(env, actor, s)
        r, s_next = step(env, a)
        delta = r + env.gamma * V[s_next] - V[s]
        td_update(env, critic, s, 0, V[s], V[s_next], delta)

        push = gamma_t * math.sqrt(dot(w[s], w[s])) if automatic(actor.alpha) else 0.0
        noise = gamma_t * delta  # w is an average already, so its noise shows only in the errors behind it
        alpha = actor_step_size(env, actor.alpha, push**2 + noise**2, push, critic.traces.decay)
        note_ascent(env, actor, s, heading, alpha, gamma_t, 1.0, w[s])
        for k in range(active(env.features)):  # θ ← θ + α γᵗ w, for the weights that s uses
            row, _ = feature(env.features, s, k)
            for column in range(len(actor.score)):
                theta[row, column] += alpha * gamma_t * weights(w)[row, column]
            confine(actor.nearest, theta[row])
        fit_advantage(env, fit, s, actor.score, gamma_t, delta, fading, noted)


class NaturalActorCritic(CompatibleActorCritic):
    equation = "θ(s) ← θ(s) + α γᵗ w(s)"

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.fading = 0.002 if self.options["critic_alpha"] is None else 0.0

    def learn(self, env: Env) -> None:
        natural_actor_critic(env, self.actor, self.critic, self.fit, self.fading, self.noted)

    @property
    def factors(self) -> dict[str, str]:
        return {"γᵗ": "discount", "w": ""}
