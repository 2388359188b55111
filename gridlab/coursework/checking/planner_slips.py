"""The usual slips in a planner. Each is made on purpose, to see whether it reproduces an answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from gridlab.coursework.checking.answer_key import AnswerKey, exact_key, largest, state_values
from gridlab.coursework.checking.backups import (
    Backup,
    last_outcome_only,
    reward_discounted,
    reward_unweighted,
    with_gamma,
)
from gridlab.coursework.checking.marks import Marks, Slip
from gridlab.coursework.checking.search import TableSearch, most_sweeps, ordinary_theta, residual
from gridlab.formats.number_tables.policies import policy_by_state
from gridlab.formats.number_tables.precision import precision_of
from gridlab.kernels.bellman import q_table
from gridlab.mdp import EXIT, MDP, Floats, States
from gridlab.numerals import counted, number
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

_CONVENTIONS = {
    "enter": "pay on landing, and are worth 0",
    "exit": "pay on one more step, and are worth their reward",
}
_LAST_OUTCOME_ONLY = Slip(
    "last-outcome-only", "Only the last outcome of each action counts, as when a sum has = for +=."
)
_REWARD_UNWEIGHTED = Slip(
    "reward-unweighted", "The reward is outside the chance: you have r + p γ v(s′) for p [ r + γ v(s′) ]."
)
_REWARD_DISCOUNTED = Slip(
    "reward-discounted", "The reward is discounted too: you have γ [ r + v(s′) ] for r + γ v(s′)."
)
_MAX_FOR_SUM = Slip("max-for-sum", "You took the largest of the terms π(a|s) q(s, a), in place of their sum.")

_USUAL_GAMMAS = (0.9, 0.99, 0.95, 0.8, 0.5)
_MOST_SAMPLED = 2000
_MOST_SINGLE_BACKUPS = 20_000


class Variant(NamedTuple):
    """The problem that a program with a slip really solves."""

    slip: Slip
    backup: Backup
    answer_key: Callable[[], AnswerKey | None]
    """Works out what that program hands in, which may be slow."""


class SlipSearch(TableSearch):
    """Looks for the slip that turns a planner's answer at `frame` into `table`."""

    def other_sweeps(self) -> Slip | None:
        """The other order of updates. For a policy, which many counts would fit, also one sweep off."""
        world, order = self._frame.world, self._options.get("order")
        if self._truth or order is None:
            return None
        for other, name, habit in (
            ("in-place", "in-place", "in place, row by row, so later cells read values from the same sweep"),
            ("synchronous", "not-in-place", "every cell from the old values, not in place"),
        ):
            if other != order and self._gives(self._run(world, order=other, episodes=None)):
                return Slip(name, f"You updated {habit}. Here the order is {order}.")
        sweeps = self._frame.algorithm.counts["sweeps"]
        for count, how in ((sweeps - 1, "few"), (sweeps + 1, "many")) if self._kind == "policy" else ():
            run = Run(world, self._frame.spec.name, **{**self._options, "sweeps": max(count, 0)})
            run.finish()
            if run.counts["sweeps"] == count and self._gives(AnswerKey.of(run.frame())):
                found = f"this is the answer after {counted(count, 'sweep')}"
                return Slip(f"too-{how}-sweeps", f"A sweep too {how}: {found}, not {sweeps:,}.")
        return None

    def other_problem(self) -> Slip | None:
        """A slip in the model or the backup."""
        table, kind, size = self._table, self._kind, largest(self._table.numbers)
        allowed = 2 * float(table.precision.slack(np.array(size))) + 1e-4 * size
        for tried, variant in enumerate(self.variants(gamma_decimals=6)):
            self._progress(tried / (tried + 8))
            # One backup rules out most variants, without solving them.
            if self._truth and kind != "policy" and self._residual(variant.backup) > allowed:
                continue
            if self._gives(variant.answer_key()):
                return variant.slip
        return None

    def other_problem_stopped_early(self) -> Slip | None:
        """The same, in a program that also stopped at an ordinary θ. The best fit is named."""
        theta = ordinary_theta(self._truth) if self._truth else 0
        if not theta or self._residual(self._key.backup) < 2 * theta:
            return None
        residuals = [(self._residual(each.backup), each) for each in self.variants(gamma_decimals=2)]
        gap = min(100 * theta, largest(self._table.numbers) / 10)
        for change, variant in sorted(residuals, key=lambda pair: pair[0]):
            if change < theta and (key := variant.answer_key()) and self._gives(replace(key, tolerance=gap)):
                return variant.slip
        return None

    def _residual(self, backup: Backup) -> float:
        self._progress(0)
        return residual(self._table, self._kind, backup, self._sample)

    @cached_property
    def _sample(self) -> States:
        """Acting cells enough to rule a variant out: some from all over, and some of the wrong ones."""
        acting = self._key.acting
        groups = map(np.flatnonzero, (acting, acting & self._key.wrong(self._table, self._kind)))
        return np.concatenate([cells[:: 1 + len(cells) // _MOST_SAMPLED] for cells in groups])

    def _gives(self, key: AnswerKey | None) -> bool:
        self._progress(0)
        if key is None or not key.fits(self._table, self._kind):
            return False
        if self._kind != "policy" or key.best.sum() <= 1.25 * self._key.best.sum():
            return True
        # Where nearly all actions tie, any policy would fit: ask for the one that argmax gives.
        chances = self._table.as_policy(key.mdp)
        return chances is not None and np.array_equal(
            chances.argmax(axis=1)[key.acting], key.best.argmax(axis=1)[key.acting]
        )

    def variants(self, gamma_decimals: int) -> Iterator[Variant]:
        """The likelier first. Another γ comes late, since some γ fits many a short table."""
        return chain(
            self._terminal_rewards(),
            self.other_gammas([1]),
            self._no_slipping(),
            self._other_backups(),
            self.other_gammas(self._likely_gammas(gamma_decimals)),
            self._fixed_policies(),
        )

    def _of_world(self, slip: Slip, world: BaseWorld, keeps_terminals: bool = True) -> Variant:
        """Without `keeps_terminals`, the slip leaves open what the terminal cells hold."""
        unjudged = None if keeps_terminals else self._key.terminal
        return Variant(
            slip, self._key.backup.on(world.mdp), lambda: replace(self._run(world), unjudged=unjudged)
        )

    def _run(self, world: BaseWorld, **changes: Any) -> AnswerKey:
        """The key to the same moment of the same algorithm, on this world."""
        if self._truth:
            return exact_key(self._key.backup.on(world.mdp), self._progress)
        options = {**self._options, **changes}
        run = Run(world, self._frame.spec.name, progress=lambda _: self._progress(0), **options)
        run.go_to(self._frame.place)
        return AnswerKey.of(run.frame())

    def _terminal_rewards(self) -> Iterator[Variant]:
        world = self._frame.world
        if not isinstance(world, World) or not self._key.terminal.any():
            return
        own = world.rules.terminal_reward
        (other,) = _CONVENTIONS.keys() - {own}
        ways = f"your terminal cells {_CONVENTIONS[other]}. Here they {_CONVENTIONS[own]}"
        slip = Slip("terminal-convention", f"You used the other terminal convention: {ways}.")
        yield self._of_world(slip, world.with_rules(terminal_reward=other))
        if self._key.wrong(self._table, self._kind)[self._key.acting].any():
            message = "The terminal reward is counted twice: on landing, and again as that cell's value."
            for twice in _paying_twice(world):
                yield self._of_world(Slip("reward-twice", message), twice, keeps_terminals=False)

    def _no_slipping(self) -> Iterator[Variant]:
        world = self._frame.world
        if isinstance(world, World) and not np.isin(world.mdp.model.chance, (0, 1)).all():
            tiles = tuple(replace(tile, success=None) for tile in world.tiles)
            slip = Slip("no-slipping", "Slipping is left out: this is the answer if every move succeeds.")
            yield self._of_world(slip, replace(world, tiles=tiles).with_rules(success=1))

    def other_gammas(self, gammas: list[float]) -> Iterator[Variant]:
        """Never 0, whose values are simply those of the first sweep."""
        world, own = self._frame.world, self._frame.mdp.gamma
        for gamma in dict.fromkeys(gamma for gamma in gammas if gamma != own and 0 < gamma <= 1):
            found = f"this is the answer with γ = {number(gamma, 6)}, not {number(own, 6)}."
            if gamma == 1:
                slip = Slip("no-discount", f"γ is left out: {found}")
            else:
                slip = Slip("other-gamma", f"You used another discount: {found}")
            backup = self._key.backup.on(with_gamma(self._frame.mdp, gamma))
            yield Variant(slip, backup, partial(self._run, world.with_rules(gamma=gamma)))

    def _likely_gammas(self, most_decimals: int) -> list[float]:
        """The usual ones, and for settled numbers the γ that fits them best, the shortest spellings first."""
        if not self._truth or self._kind == "policy":
            return list(_USUAL_GAMMAS)
        shown = min(self._table.precision.digits - 1, precision_of(self._table.numbers).digits)
        decimals = range(1, min(most_decimals, shown) + 1)
        return [*_USUAL_GAMMAS, *(round(self._fitted_gamma, count) for count in decimals)]

    @cached_property
    def _fitted_gamma(self) -> float:
        """By least squares on v = r + γ · (the value ahead), for the actions that the last fit favours."""
        backup, mdp, acting = self._key.backup, self._key.mdp, np.flatnonzero(self._key.acting)
        values, gamma = state_values(self._table, backup), mdp.gamma
        rewards, undiscounted = (q_table(with_gamma(mdp, each), values, acting) for each in (0, 1))
        with np.errstate(all="ignore"):
            ahead = undiscounted - rewards
            for _ in range(4):
                if backup.policy is None:
                    taken = np.nan_to_num(rewards + gamma * ahead, nan=-np.inf).argmax(axis=1)[:, None]
                    r, later = (np.take_along_axis(part, taken, 1)[:, 0] for part in (rewards, ahead))
                else:
                    r, later = (backup.values_from(part, acting) for part in (rewards, ahead))
                gamma = float(np.nansum((values[acting] - r) * later) / np.nansum(later * later))
        return gamma if np.isfinite(gamma) else mdp.gamma

    def _other_backups(self) -> Iterator[Variant]:
        right, variants = self._key.backup, []
        if not np.isin(right.mdp.model.chance, (0, 1)).all():
            variants += [(_LAST_OUTCOME_ONLY, right.on(mdp)) for mdp in last_outcome_only(right.mdp)]
            variants += [(_REWARD_UNWEIGHTED, right.on(mdp)) for mdp in reward_unweighted(right.mdp)]
        if 0 < right.mdp.gamma < 1 and self._kind != "policy":
            variants.append((_REWARD_DISCOUNTED, right.on(reward_discounted(right.mdp))))
        if right.policy is not None:
            variants.append((_MAX_FOR_SUM, replace(right, max_for_sum=True)))
        for slip, backup in variants:
            yield Variant(slip, backup, partial(self._swept, backup))

    def _swept(self, backup: Backup) -> AnswerKey | None:
        """The key to as many sweeps of this backup as the run made, or to their end. None if out of reach."""
        most, order = most_sweeps(self._key), self._options.get("order")
        if self._truth:
            earlier = np.zeros(backup.mdp.states)
            for values in islice(backup.sweeps(), most):
                if np.allclose(values, earlier, rtol=1e-9, atol=1e-15 * largest(values)):
                    return AnswerKey(backup, values)
                earlier = values
            return None
        count, in_place = self._frame.algorithm.counts["sweeps"], order == "in-place"
        most = _MOST_SINGLE_BACKUPS // len(backup.mdp.live) if in_place else most
        if order not in ("synchronous", "in-place") or not 0 < count <= most:
            return None
        return AnswerKey(backup, next(islice(backup.sweeps(in_place), count - 1, None)))

    def _fixed_policies(self) -> Iterator[Variant]:
        """The uniform policy, and the one whose action in each cell is worth the table's value there."""
        if not self._key.optimal or self._kind == "policy":
            return
        mdp, cells = self._key.mdp, np.arange(self._key.mdp.cells)
        policies = {"the uniform random policy": np.ones((mdp.cells, len(mdp.actions)))}
        if self._kind == "values":
            values = state_values(self._table, self._key.backup)
            with np.errstate(invalid="ignore"):
                distances = np.nan_to_num(abs(q_table(mdp, values, cells) - values[cells, None]), nan=np.inf)
            policies["a fixed policy"] = np.eye(len(mdp.actions))[distances.argmin(axis=1)]
        for name, weights in policies.items():
            slip = Slip("not-optimised", f"These are the values of {name}, and not the best that can be had.")
            backup = Backup(mdp, policy_by_state(weights, mdp))
            yield Variant(slip, backup, partial(exact_key, backup, self._progress))


def terminal_slip(marks: Marks, world: BaseWorld) -> Slip | None:
    """If only terminal cells differ, and they hold what the other convention gives them."""
    if marks.wrong[marks.key.acting].any() or not isinstance(world, World):
        return None
    own, given = world.rules.terminal_reward, marks.table.numbers[marks.wrong]
    other = _pays(world)[world.cells.ravel()[marks.wrong], None] if own == "enter" else np.zeros(1)
    if (abs(given - other) > marks.table.precision.slack(other) + 1e-6 * abs(other)).any():
        return None
    message = f"Only terminal cells differ. By this world's terminal convention they {_CONVENTIONS[own]}."
    return Slip("terminal-convention", message)


def _pays(world: World) -> Floats:
    """[tile]: its reward."""
    return np.array([world.rules.step_reward if tile.reward is None else tile.reward for tile in world.tiles])


def _paying_twice(world: World) -> Iterator[World]:
    """A terminal cell's value may be filled in by the first sweep, or be there from the start."""
    yield _PaysTwice(**{field.name: getattr(world, field.name) for field in fields(world)})
    tiles = (
        replace(tile, reward=(1 + world.rules.gamma) * float(pay)) if tile.kind in ("goal", "hole") else tile
        for tile, pay in zip(world.tiles, _pays(world), strict=True)
    )
    yield replace(world, tiles=tuple(tiles)).with_rules(terminal_reward="enter")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _PaysTwice(World):
    """Terminal cells pay on landing, and then again on leaving."""

    def _build_mdp(self) -> MDP:
        landing, leaving = (
            World._build_mdp(self.with_rules(terminal_reward=way)) for way in ("enter", "exit")
        )
        model = leaving.model
        cell = np.empty(len(model.chance), np.int64)  # one that uses each table
        cell[model.table[: leaving.cells]] = np.arange(leaving.cells)
        on_landing = landing.model.outcome_reward[landing.model.table[cell]]
        rewards = np.where((model.role[cell] == EXIT)[:, None], model.outcome_reward, on_landing)
        return replace(leaving, model=model.with_rewards(model.action_reward, rewards))
