"""The learners as the catalogue lists them. Importing this loads no numba."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gridlab.algorithms.protocol import AlgorithmSpec, Home
from gridlab.algorithms.shared_options import EPISODES, INITIAL_VALUE, POLICY, SEED
from gridlab.errors import InputError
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
PERTURBATIONS = 0.001, 0.25
"""The automatic ε of finite differences: for an exact J, and for one from episodes."""

STEPS = Option("steps", "Steps", "integer", None, "Stop after this many moves.", 0, unset="automatic")
OBJECTIVE = Option(
    "objective",
    "Objective",
    "choice",
    "start-value",
    "The exact measure of the policy that is plotted. Finite differences also climbs it, "
    "and the actor-critic with a TD error climbs the average reward.",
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
    None,
    f"How far a parameter is nudged: by default {PERTURBATIONS[0]}, or with rollouts {PERTURBATIONS[1]}.",
    1e-8,
    10,
    unset="automatic",
)
ROLLOUTS = Option(
    "rollouts",
    "Rollouts",
    "integer",
    None,
    "Estimate the objective from this many episodes, with and without each nudge. Unless set, it is exact.",
    1,
    100_000,
    unset="none: exact",
)
EPSILON_DECAY = Option(
    "epsilon_decay", "Decay of ε", "number", 1.0, "ε is multiplied by this after each episode.", 0, 1
)
EPSILON_MIN = Option("epsilon_min", "Least ε", "number", 0.0, "ε decays no further than this.", 0, 1)
VISITS = Option(
    "visits",
    "Visits",
    "choice",
    "first",
    "Learn from an episode's first visit to a state, or from every one.",
    choices=("first", "every"),
    phrase="{} visit",
)
N_STEPS = Option(
    "n_steps",
    "Return's steps n",
    "integer",
    1,
    "How many rewards a target takes, before an estimate stands for the rest.",
    1,
    1024,
    phrase="n = {}",
    excludes="lambda",
)
TRACES = Option(
    "traces",
    "Traces",
    "choice",
    "accumulating",
    "With λ above 0: whether a visit adds 1 to a trace, or sets it to 1.",
    choices=("accumulating", "replacing"),
)
PLANNING_STEPS = Option(
    "planning_steps",
    "Planning steps n",
    "integer",
    5,
    "The updates from the model after each real step.",
    0,
    1000,
    phrase="n = {}",
)
KAPPA = Option(
    "kappa",
    "Bonus κ",
    "number",
    0.0,
    "Above 0 it is Dyna-Q+: in planning, an action that has gone untried for τ steps pays κ √τ more.",
    0,
    1e6,
    phrase="κ = {}",
)
FEATURES = Option(
    "features",
    "Features",
    "text",
    "table",
    "What estimates are linear in: table; blocks:K, a weight for each K×K block; tiles:K, offset layers of "
    "blocks; coordinates; or walls, which sides are blocked.",
    choices=("table", "blocks:2", "blocks:3", "blocks:5", "tiles:2", "tiles:4", "coordinates", "walls"),
)

_VALUES = (ALPHA, ALPHA_DECAY, INITIAL_VALUE)
_CONTROL = (*_VALUES, EPSILON, EPSILON_DECAY, EPSILON_MIN)
_LOOKING_BACK = (replace(LAMBDA, default=0.0, excludes="n_steps"), TRACES, N_STEPS)
_ACTOR = (POLICY, POLICY_CLASS, ALPHA, ALPHA_DECAY)
_CRITIC = (CRITIC_ALPHA, INITIAL_VALUE)


def _learner(
    name: str,
    label: str,
    summary: str,
    home: Home,
    *options: Option,
    units: tuple[str, ...] = ("step", "episode"),
    **abilities: Any,
) -> AlgorithmSpec:
    options = (*options, FEATURES, OBJECTIVE, EPISODES, STEPS, SEED)
    return AlgorithmSpec(name, label, summary, options, home, units, learns=True, **abilities)


def _by_return(one_step: str, n_steps: str, traces: str) -> Home:
    """The home of a TD method, which depends on the return that it learns from."""

    def home(options: Mapping[str, Any]) -> str:
        if options["lambda"] and options["n_steps"] > 1:
            raise InputError("n_steps and lambda are two ways to look further ahead; set only one of them")
        return traces if options["lambda"] else n_steps if options["n_steps"] > 1 else one_step

    return home


def _actor_critic(options: Mapping[str, Any]) -> str:
    if (options["critic"], options["objective"]) == ("td-error", "average-reward"):
        return "learning.average_reward_actor_critic:AverageRewardActorCritic"
    return CRITICS[options["critic"]]


def _finite_differences(options: Mapping[str, Any]) -> str:
    if options["rollouts"] is None:
        return "learning.finite_differences:FiniteDifferences"
    return "learning.sampled_differences:SampledDifferences"


LEARNERS: tuple[AlgorithmSpec, ...] = (
    _learner(
        "monte-carlo",
        "Monte Carlo evaluation",
        "Estimates a policy's values by averaging the returns that follow visits.",
        "learning.monte_carlo:MonteCarlo",
        POLICY,
        replace(ALPHA, unset="averages"),
        ALPHA_DECAY,
        INITIAL_VALUE,
        VISITS,
    ),
    _learner(
        "td",
        "TD(λ) evaluation",
        "Estimates a policy's values from each reward and the next estimate.",
        _by_return(
            "learning.td:TemporalDifference", "learning.n_step_td:NStepTd", "learning.td_lambda:TdLambda"
        ),
        POLICY,
        *_VALUES,
        *_LOOKING_BACK,
    ),
    _learner(
        "monte-carlo-control",
        "Monte Carlo control",
        "Learns action values from whole returns, and acts ε-greedily on them.",
        "learning.monte_carlo_control:MonteCarloControl",
        *_CONTROL,
        VISITS,
        epsilon_greedy=True,
        on_policy=True,
    ),
    _learner(
        "sarsa",
        "SARSA",
        "Learns the action values of the ε-greedy policy that it follows.",
        _by_return(
            "learning.sarsa:Sarsa", "learning.n_step_sarsa:NStepSarsa", "learning.sarsa_lambda:SarsaLambda"
        ),
        *_CONTROL,
        *_LOOKING_BACK,
        epsilon_greedy=True,
        on_policy=True,
    ),
    _learner(
        "expected-sarsa",
        "Expected SARSA",
        "SARSA with less noise: it averages over the next action instead of drawing one.",
        "learning.expected_sarsa:ExpectedSarsa",
        *_CONTROL,
        epsilon_greedy=True,
        on_policy=True,
    ),
    _learner(
        "q-learning",
        "Q-learning",
        "Learns the optimal action values while it explores.",
        "learning.q_learning:QLearning",
        *_CONTROL,
        epsilon_greedy=True,
    ),
    _learner(
        "double-q-learning",
        "Double Q-learning",
        "Q-learning with two tables, so that a lucky estimate is not taken for the best.",
        "learning.double_q_learning:DoubleQLearning",
        *_CONTROL,
        epsilon_greedy=True,
    ),
    _learner(
        "dyna-q",
        "Dyna-Q",
        "Q-learning that also learns a model, and replays it between real steps.",
        "learning.dyna_q:DynaQ",
        PLANNING_STEPS,
        KAPPA,
        *_CONTROL,
        epsilon_greedy=True,
        units=("backup", "episode", "step"),
    ),
    _learner(
        "finite-differences",
        "Finite differences",
        "Nudges one parameter at a time. Its objective is exact, from the model, or sampled in rollouts.",
        _finite_differences,
        *_ACTOR,
        PERTURBATION,
        ROLLOUTS,
        has_gradient=True,
    ),
    _learner(
        "reinforce",
        "REINFORCE",
        "Makes each action likelier in proportion to the return that followed it.",
        "learning.reinforce:Reinforce",
        *_ACTOR,
        BASELINE,
        *_CRITIC,
        has_gradient=True,
    ),
    _learner(
        "actor-critic",
        "Actor-critic",
        "Improves the policy at every step, by the judgement of a learned critic.",
        _actor_critic,
        *_ACTOR,
        CRITIC,
        LAMBDA,
        *_CRITIC,
        has_gradient=True,
    ),
    _learner(
        "natural-actor-critic",
        "Natural actor-critic",
        "Steps along the weights of a compatible critic, which are the natural gradient.",
        "learning.natural_actor_critic:NaturalActorCritic",
        *_ACTOR,
        LAMBDA,
        *_CRITIC,
        has_gradient=True,
    ),
)
