"""Filling a function's parameters by the names that courses give them."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from gridlab.errors import InputError
from gridlab.programs.protocol import ProgramJob

_SPELLINGS = {
    "env": "env environment mdp world",
    "P": "p transitions model dynamics",
    "nS": "ns nstates numstates states statesize statecount",
    "nA": "na nactions numactions actions actionsize actioncount",
    "policy": "policy pi π pol",
    "gamma": "gamma γ discount discountfactor discountrate df",
    "theta": "theta θ tol tolerance threshold thresh convergencethreshold",
    "alpha": "alpha α lr learningrate stepsize rate eta",
    "epsilon": "epsilon ε eps explorationrate explore",
    "episodes": "episodes nepisodes numepisodes numberofepisodes maxepisodes totalepisodes episodecount "
    "neps numeps nepisode numepisode ntrainingepisodes trainepisodes",
    "steps": "maxsteps maxstepsperepisode maxepisodesteps maxt horizon",
    "iterations": "iterations maxiterations maxiteration maxiter maxiters "
    "niter niterations numiterations numiters",
    "seed": "seed randomseed",
    "rng": "rng",
    "V": "v values valuefunction",
    "Q": "q qtable qvalues",
}
_MEANINGS = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_FALLBACKS = {
    "theta": 1e-8,
    "alpha": 0.1,
    "epsilon": 0.1,
    "episodes": 500,
    "steps": 100,
    "iterations": 10_000,
}
_CHOSEN = ("theta", "alpha", "epsilon", "episodes")


class UnknownParameterError(InputError):
    """A function has a parameter that gridlab can't fill."""


@cache
def meaning_of(name: str) -> str | None:
    """The usual name for a spelling, such as 'gamma' for 'discount_factor'."""
    return _MEANINGS.get(name.lower().replace("_", ""))


def arguments_for(
    function: Callable[..., Any], job: ProgramJob, env: Any
) -> tuple[inspect.BoundArguments, bool]:
    """The arguments of a call, and whether they include the policy."""
    signature = inspect.signature(function)
    meanings = {name: meaning_of(name) for name in signature.parameters}
    if ".step(" not in job.all_source and not {"theta", "alpha", "episodes"} & set(meanings.values()):
        # A planner's epsilon is its θ.
        meanings = {name: "theta" if each == "epsilon" else each for name, each in meanings.items()}
    given = {"env": env, "P": env.P, "nS": env.nS, "nA": env.nA, "gamma": job.world.mdp.gamma}
    given |= {"policy": _policy(job)} | {
        name: job.options[name] for name in _CHOSEN if job.options[name] is not None
    }
    fallbacks = _FALLBACKS | {
        "seed": job.options["seed"],
        "rng": np.random.default_rng(),
        "V": np.zeros(env.nS),
        "Q": np.zeros((env.nS, env.nA)),
    }
    arguments, outer = signature.bind_partial(), getattr(function, "__globals__", {})
    for name, parameter in signature.parameters.items():
        meaning = meanings[name]
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if meaning in given:
            arguments.arguments[name] = given[meaning]
        elif parameter.default is not parameter.empty:
            arguments.arguments[name] = parameter.default
        elif name in outer and meaning not in ("V", "Q"):  # those may be learned already
            arguments.arguments[name] = outer[name]
        elif meaning in fallbacks:
            arguments.arguments[name] = fallbacks[meaning]
        else:
            usual = "env, P, nS, nA, policy, gamma, theta, alpha, epsilon or episodes"
            raise UnknownParameterError(f"give the parameter {name!r} a default, or a usual name: {usual}")
    return arguments, "policy" in meanings.values()


def _policy(job: ProgramJob) -> object:
    chances = np.array(job.policy)
    if job.policy_form == "function":
        return lambda state: int(np.random.choice(chances.shape[1], p=chances[state]))
    return chances.argmax(axis=1) if job.policy_form == "actions" else chances
