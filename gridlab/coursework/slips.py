"""The usual slips. Each is made on purpose, to see whether it reproduces an answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from itertools import chain, permutations
from typing import Any, NamedTuple

import numpy as np

from gridlab.coursework.marking import Key, Kind, cannot_be_optimal
from gridlab.formats.number_tables import CellTable
from gridlab.mdp import EXIT, MDP, States, make_model
from gridlab.numerals import counted, number
from gridlab.runs.frame import Frame
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

_USUAL_ORDERS = [
    tuple(order.split())
    for order in ("up right down left", "up down left right", "left right up down", "up down right left")
]
_MOST_SWEEPS = 3000
_MOST_BACKUPS = 20_000_000
_RUNS = 10
_CONVENTIONS = {
    "enter": "pay on landing, and are worth 0",
    "exit": "pay on one more step, and are worth their reward",
}


class Slip(NamedTuple):
    name: str
    message: str


def find_slip(
    frame: Frame, table: CellTable, kind: Kind, progress: Callable[[float], None] | None
) -> Slip | None:
    """The likeliest slip that turns the right answer at `frame` into `table`."""
    key = Key(frame.algorithm)
    if not (key.wrong(table, kind) & key.acting).any():
        convention = _CONVENTIONS[frame.world.rules.terminal_reward]
        message = f"Only terminal cells differ. By this world's terminal convention they {convention}."
        return Slip("terminal-convention", message)
    for slip, mended in chain(_other_layouts(table, key.mdp), _other_action_orders(table, kind, key.mdp)):
        if progress:
            progress(0)
        if not key.wrong(mended, kind).any():
            return slip
    # A learner's numbers depend on its random draws, so no other run can reproduce them.
    return (
        next(_OtherRuns(frame, table, kind, progress).slips(), None) if "sweep" in frame.spec.units else None
    )


def _rearranged(table: CellTable, order: States) -> CellTable:
    """`order` holds the flat index that each number comes from."""
    numbers, slack = (part.ravel()[order].reshape(part.shape) for part in (table.numbers, table.slack))
    return replace(table, numbers=numbers, slack=slack)


def _other_layouts(table: CellTable, mdp: MDP) -> Iterator[tuple[Slip, CellTable]]:
    """Each slip, and the table as it would be without it."""
    (rows, columns), places = mdp.shape, np.arange(table.numbers.size)
    grid, turned = places.reshape(rows, columns, -1), places.reshape(columns, rows, -1)
    for name, remark, order in (
        ("transposed", "rows and columns are swapped", turned.swapaxes(0, 1)),
        ("upside-down", "row 0 should be the top row", grid[::-1]),
        ("mirrored", "column 0 should be on the left", grid[:, ::-1]),
        ("transposed", "it has a row for each action, not for each state", places.reshape(-1, mdp.cells).T),
    ):
        yield Slip(name, f"Your table is {name.replace('-', ' ')}: {remark}."), _rearranged(table, order)


def _other_action_orders(table: CellTable, kind: Kind, mdp: MDP) -> Iterator[tuple[Slip, CellTable]]:
    if kind == "values" or table.named:
        return
    if kind == "policy" and (chances := table.as_policy(mdp)) is not None:
        table = replace(table, numbers=chances, slack=np.zeros_like(chances), named=True)
    actions, places = mdp.actions, np.arange(table.numbers.size).reshape(table.numbers.shape)
    orders = list(permutations(actions)) if len(actions) <= 4 else [actions[::-1]]
    for order in dict.fromkeys(order for order in (*_USUAL_ORDERS, *orders) if order in orders):
        message = f"Your actions are in another order: {', '.join(order)}. Here it is {', '.join(actions)}."
        yield Slip("action-order", message), _rearranged(table, places[:, [*map(order.index, actions)]])


class _OtherRuns:
    """The slips that give the numbers of another run."""

    def __init__(
        self, frame: Frame, table: CellTable, kind: Kind, progress: Callable[[float], None] | None
    ) -> None:
        self._frame, self._table, self._kind = frame, table, kind
        self._key = Key(frame.algorithm)
        self._options = dict(frame.algorithm.config.options)
        self._progress = progress
        self._runs = 0

    def slips(self) -> Iterator[Slip]:
        return chain(self._other_order(), self._one_sweep_off(), self._other_worlds(), self._any_sweep())

    def _other_order(self) -> Iterator[Slip]:
        order = self._options.get("order")
        if order not in (None, "in-place") and self._fits_run(self._frame.world, order="in-place"):
            message = (
                "You updated in place, row by row, so later cells read values from the same sweep. "
                f"Here the order is {order}."
            )
            yield Slip("in-place", message)
        if order not in (None, "synchronous") and self._fits_run(self._frame.world, order="synchronous"):
            message = f"You updated every cell from the old values, not in place. Here the order is {order}."
            yield Slip("not-in-place", message)

    def _one_sweep_off(self) -> Iterator[Slip]:
        sweeps, ending = self._frame.algorithm.counts.get("sweeps", 0), self._frame.ending
        if "sweeps" not in self._options or (ending and ending.final):
            return
        for count, how in ((sweeps - 1, "few"), (sweeps + 1, "many")):
            if count >= 0:
                run = self._start(self._frame.world, sweeps=count)
                run.finish()
                if self._fits(run):
                    found = f"this is the answer after {counted(count, 'sweep')}"
                    yield Slip(f"too-{how}-sweeps", f"A sweep too {how}: {found}, not {sweeps:,}.")

    def _any_sweep(self) -> Iterator[Slip]:
        """Any count of sweeps, in either order. Not for a policy, which too many counts would fit."""
        if self._kind == "policy":
            return
        algorithm = self._frame.algorithm
        settled = bool(algorithm.ending and algorithm.ending.final)
        own_order = self._options.get("order", "synchronous")
        for order in dict.fromkeys([own_order, "synchronous", "in-place"]):
            name = self._frame.spec.name if self._options else "value-iteration"
            run = self._start(self._frame.world, name, order=order, sweeps=None, theta=None, episodes=None)
            for _ in range(min(_MOST_SWEEPS, _MOST_BACKUPS // algorithm.mdp.model.successor.size)):
                if self._fits(run):
                    count = run.counts["sweeps"]
                    manner = "" if order == own_order or count == 0 else f" in {order} order"
                    found = f"this is the answer after {counted(count, 'sweep')}{manner}"
                    wanted = algorithm.counts["sweeps"]
                    early = settled or count < wanted
                    but = "before the values have settled" if settled else f"not {wanted:,}"
                    how = "few" if early else "many"
                    yield Slip(f"too-{how}-sweeps", f"Too {how} sweeps: {found}, {but}.")
                if run.ending:
                    break
                run.step("sweep")

    def _other_worlds(self) -> Iterator[Slip]:
        world = self._frame.world
        if isinstance(world, World):
            yield from self._terminal_rewards(world)
        if world.rules.gamma < 1 and self._fits_run(world.with_rules(gamma=1)):
            message = f"γ is left out: this is the answer with γ = 1, not {number(world.rules.gamma, 6)}."
            yield Slip("no-discount", message)
        if isinstance(world, World) and not np.isin(world.mdp.model.chance, (0, 1)).all():
            tiles = tuple(replace(tile, success=None) for tile in world.tiles)
            if self._fits_run(replace(world, tiles=tiles).with_rules(success=1)):
                yield Slip("no-slipping", "Slipping is left out: this is the answer if every move succeeds.")

    def _terminal_rewards(self, world: World) -> Iterator[Slip]:
        if not self._key.terminal.any():
            return
        own = world.rules.terminal_reward
        (other,) = _CONVENTIONS.keys() - {own}
        if self._fits_run(world.with_rules(terminal_reward=other)):
            ways = f"your terminal cells {_CONVENTIONS[other]}. Here they {_CONVENTIONS[own]}"
            yield Slip("terminal-convention", f"You used the other terminal convention: {ways}.")
        if any(self._fits_run(twice, terminal_cells=False) for twice in _paying_twice(world)):
            message = "The terminal reward is counted twice: on landing, and again as that cell's value."
            yield Slip("reward-twice", message)

    def _start(self, world: BaseWorld, algorithm: str | None = None, **options: Any) -> Run:
        self._runs += 1
        self._report(0)
        settings = self._options | options
        return Run(world, algorithm or self._frame.spec.name, progress=self._report, **settings)

    def _fits_run(self, world: BaseWorld, terminal_cells: bool = True, **options: Any) -> bool:
        is_optimum = self._frame.spec.name == "optimum" and self._kind == "values"
        if is_optimum and cannot_be_optimal(self._table, world.mdp):
            return False
        run = self._start(world, None, **options | ({"episodes": None} if "order" in options else {}))
        run.go_to(self._frame.place)
        return self._fits(run, terminal_cells)

    def _fits(self, run: Run, terminal_cells: bool = True) -> bool:
        self._report(0)
        key, table = Key(run.algorithm), self._table
        if (key.wrong(table, self._kind) & (key.acting | terminal_cells)).any():
            return False
        if self._kind != "policy" or key.best.sum() <= 1.25 * self._key.best.sum():
            return True
        # Where nearly all actions tie, any policy would fit: ask for the one that argmax gives.
        chances = table.as_policy(key.mdp)
        return chances is not None and np.array_equal(
            chances.argmax(axis=1)[key.acting], key.best.argmax(axis=1)[key.acting]
        )

    def _report(self, share: float) -> None:
        if self._progress:
            self._progress(min((self._runs + share) / (_RUNS + 1), 1))


def _paying_twice(world: World) -> Iterator[World]:
    """A terminal cell's value may be filled in by the first sweep, or be there from the start."""
    yield _PaysTwice(**{field.name: getattr(world, field.name) for field in fields(world)})
    tiles = []
    for tile in world.tiles:
        twice = (1 + world.rules.gamma) * (world.rules.step_reward if tile.reward is None else tile.reward)
        tiles.append(replace(tile, reward=twice) if tile.kind in ("goal", "hole") else tile)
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
        parts = (model.successor, model.table, model.chance, model.action_reward, rewards, model.role)
        return replace(leaving, model=make_model(*parts, model.gamma))
