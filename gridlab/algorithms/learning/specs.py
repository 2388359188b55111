"""The learners as the catalogue lists them. Importing this loads no numba."""

from dataclasses import replace

from gridlab.algorithms.protocol import AlgorithmSpec, Home
from gridlab.algorithms.shared_options import EPISODES, POLICY, SEED
from gridlab.options import Option

OBJECTIVES = {
    "start-value": "Start value",
    "average-value": "Average value",
    "average-reward": "Average reward per step",
}
CRITICS = {
    "td-error": "learning.actor_critic:ActorCritic",
    "action-value": "learning.q_actor_critic:QActorCritic",
    "advantage": "learning.advantage_actor_critic:AdvantageActorCritic",
    "compatible": "learning.compatible_actor_critic:CompatibleActorCritic",
}

STEPS = Option("steps", "Steps", "integer", None, "Stop after this many moves.", 0, unset="automatic")
OBJECTIVE = Option(
    "objective",
    "Objective",
    "choice",
    "start-value",
    "The exact measure of the policy that is plotted. Finite differences also climbs it.",
    choices=tuple(OBJECTIVES),
)
ALPHA = Option(
    "alpha",
    "Step size α",
    "number",
    None,
    "How far an update moves a value, or for a policy learner the policy. "
    "Unless set, it is automatic, and shrinks with experience.",
    0,
    1e9,
    unset="automatic",
    phrase="α = {}",
)
ALPHA_DECAY = Option(
    "alpha_decay", "Decay of α", "number", 1.0, "The step size is multiplied by this after each move.", 0, 1
)
LAMBDA = Option(
    "lambda",
    "Trace decay λ",
    "number",
    0.9,
    "How far back an error reaches: 0 is one step, and 1 the whole episode.",
    0,
    1,
    phrase="λ = {}",
)
EPSILON = Option(
    "epsilon", "Exploration ε", "number", 0.1, "The chance of a random action.", 0, 1, phrase="ε = {}"
)
POLICY_CLASS = Option(
    "policy_class",
    "Policy class",
    "choice",
    "softmax",
    "A preference for each action, or a normal distribution of headings.",
    choices=("softmax", "gaussian"),
)
BASELINE = Option("baseline", "Baseline", "switch", False, "Subtract a learned value from each return.")
CRITIC = Option(
    "critic",
    "Critic",
    "choice",
    "td-error",
    "What judges an action.",
    choices=tuple(CRITICS),
    words={"td-error": "TD error"},
    phrase="{} critic",
)
CRITIC_ALPHA = replace(
    ALPHA,
    name="critic_alpha",
    label="Critic's step size β",
    help="The step size of the critic or baseline.",
    phrase="",
)
PERTURBATION = Option(
    "perturbation",
    "Perturbation ε",
    "number",
    0.001,
    "How far finite differences nudges a parameter, between two exact solves.",
    1e-8,
    10,
)

_ACTOR = (POLICY, POLICY_CLASS, ALPHA, ALPHA_DECAY)


def _learner(
    name: str, label: str, summary: str, home: Home, *options: Option, **abilities: bool
) -> AlgorithmSpec:
    options = (*options, OBJECTIVE, EPISODES, STEPS, SEED)
    return AlgorithmSpec(name, label, summary, options, home, ("step", "episode"), learns=True, **abilities)


LEARNERS: tuple[AlgorithmSpec, ...] = (
    _learner(
        "monte-carlo",
        "Monte Carlo evaluation",
        "Estimates a policy's values by averaging the returns that follow first visits.",
        "learning.monte_carlo:MonteCarlo",
        POLICY,
        replace(ALPHA, unset="averages"),
        ALPHA_DECAY,
    ),
    _learner(
        "td",
        "TD(λ) evaluation",
        "Estimates a policy's values from each reward and the next estimate.",
        "learning.td:TemporalDifference",
        POLICY,
        ALPHA,
        ALPHA_DECAY,
        replace(LAMBDA, default=0.0),
    ),
    _learner(
        "sarsa",
        "SARSA",
        "Learns the action values of the ε-greedy policy that it follows.",
        "learning.sarsa:Sarsa",
        ALPHA,
        ALPHA_DECAY,
        EPSILON,
        epsilon_greedy=True,
        on_policy=True,
    ),
    _learner(
        "q-learning",
        "Q-learning",
        "Learns the optimal action values while it explores.",
        "learning.q_learning:QLearning",
        ALPHA,
        ALPHA_DECAY,
        EPSILON,
        epsilon_greedy=True,
    ),
    _learner(
        "finite-differences",
        "Finite differences",
        "Nudges one parameter after each episode. Its objective is exact, from the model, and not sampled.",
        "learning.finite_differences:FiniteDifferences",
        *_ACTOR,
        PERTURBATION,
        has_gradient=True,
    ),
    _learner(
        "reinforce",
        "REINFORCE",
        "Makes each action likelier in proportion to the return that followed it.",
        "learning.reinforce:Reinforce",
        *_ACTOR,
        BASELINE,
        CRITIC_ALPHA,
        has_gradient=True,
    ),
    _learner(
        "actor-critic",
        "Actor-critic",
        "Improves the policy at every step, by the judgement of a learned critic.",
        lambda options: CRITICS[options["critic"]],
        *_ACTOR,
        CRITIC,
        LAMBDA,
        CRITIC_ALPHA,
        has_gradient=True,
    ),
    _learner(
        "natural-actor-critic",
        "Natural actor-critic",
        "Steps along the weights of a compatible critic, which are the natural gradient.",
        "learning.natural_actor_critic:NaturalActorCritic",
        *_ACTOR,
        LAMBDA,
        CRITIC_ALPHA,
        has_gradient=True,
    ),
)
