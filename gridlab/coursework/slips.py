"""The usual slips. Each is made on purpose, to see whether it reproduces an answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from gridlab.coursework.marking import Key, Kind
from gridlab.mdp import EXIT, MDP, Floats, make_model
from gridlab.numerals import counted, number
from gridlab.runs.frame import Frame
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.number_tables import CellTable
from gridlab.worlds.world import World

_USUAL_ORDERS = [
    tuple(order.split())
    for order in ("up right down left", "up down left right", "left right up down", "up down right left")
]
_MOST_SWEEPS = 3000
_MOST_BACKUPS = 20_000_000
_RUNS = 9


class Slip(NamedTuple):
    name: str
    message: str


class Suspects:
    """The search for a slip that turns the right answer at `frame` into `table`."""

    def __init__(
        self, frame: Frame, table: CellTable, kind: Kind, progress: Callable[[float], None] | None
    ) -> None:
        self._frame, self._table, self._kind = frame, table, kind
        self._key = Key(frame.algorithm)
        self._options = dict(frame.algorithm.setting.options)
        self._progress = progress
        self._runs = 0

    def find(self) -> Slip | None:
        """The likeliest slip that fits."""
        searches = [self._terminal_cells, self._layouts, self._action_orders]
        if "sweep" in self._frame.entry.units:  # a learner's numbers depend on its random draws
            searches += [self._other_order, self._one_sweep_off, self._other_worlds, self._any_sweep]
        return next((slip for search in searches for slip in search()), None)

    # The right numbers in the wrong places

    def _terminal_cells(self) -> Iterator[Slip]:
        if not (self._key.wrong(self._table, self._kind) & self._key.acting).any():
            worth = "their reward" if self._frame.world.rules.terminal_reward == "exit" else "0"
            message = (
                f"Only terminal cells differ. By this world's terminal convention they are worth {worth}."
            )
            yield Slip("terminal-convention", message)

    def _layouts(self) -> Iterator[Slip]:
        rows, columns = self._key.mdp.shape
        width = self._table.numbers.shape[1]
        layouts: list[tuple[str, str, Callable[[Floats], Floats]]] = [
            (
                "transposed",
                "rows and columns are swapped. A state's number is row × columns + column",
                lambda table: table.reshape(columns, rows, width).swapaxes(0, 1),
            ),
            ("upside-down", "row 0 is the top row", lambda table: table.reshape(rows, columns, width)[::-1]),
            (
                "mirrored",
                "column 0 is on the left",
                lambda table: table.reshape(rows, columns, width)[:, ::-1],
            ),
            (
                "transposed",
                "it has a row for each action, not each state",
                lambda table: table.reshape(width, -1).T,
            ),
        ]
        for name, remark, rearrange in layouts:
            if self._fits_rearranged(rearrange):
                yield Slip(name, f"Your table is {name.replace('-', ' ')}: {remark}.")

    def _action_orders(self) -> Iterator[Slip]:
        actions, table = self._key.mdp.actions, self._table
        if self._kind == "values" or table.named:
            return
        orders = list(permutations(actions)) if len(actions) <= 4 else [actions[::-1]]
        for order in [*(usual for usual in _USUAL_ORDERS if usual in orders), *orders]:
            if table.numbers.shape[1] > 1:
                fits = self._fits_rearranged(lambda numbers: numbers[:, [*map(order.index, actions)]])  # noqa: B023
            elif (chosen := table.as_policy(self._key.mdp)) is not None:
                fits = self._fits(
                    self._key, replace(table, numbers=chosen[:, [*map(order.index, actions)]], named=True)
                )
            else:
                return
            if fits:
                orders_in_words = f"{', '.join(order)}. Here the order is {', '.join(actions)}"
                yield Slip("action-order", f"Your actions are in another order: {orders_in_words}.")

    def _fits_rearranged(self, rearrange: Callable[[Floats], Floats]) -> bool:
        table = self._table
        numbers, slack = (rearrange(part).reshape(part.shape) for part in (table.numbers, table.slack))
        return self._fits(self._key, replace(table, numbers=numbers, slack=slack))

    # The numbers of another run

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
        sweeps, ending = self._frame.algorithm.counts.get("sweeps", 0), self._frame.algorithm.ending
        if "sweeps" not in self._options or (ending and ending.final):
            return
        for count, name in ((sweeps - 1, "too-few-sweeps"), (sweeps + 1, "too-many-sweeps")):
            if count >= 0:
                run = self._start(self._frame.world, sweeps=count)
                run.finish()
                if self._fits(Key(run.algorithm), self._table):
                    how = "few" if count < sweeps else "many"
                    yield Slip(
                        name,
                        f"A sweep too {how}: this is the answer after {counted(count, 'sweep')}, not {sweeps:,}.",
                    )

    def _any_sweep(self) -> Iterator[Slip]:
        """Any count of sweeps, in either order. Not for a policy, which too many counts would fit."""
        if self._kind == "policy":
            return
        algorithm = self._frame.algorithm
        settled = bool(algorithm.ending and algorithm.ending.final)
        own_order = self._options.get("order", "synchronous")
        for order in dict.fromkeys([own_order, "synchronous", "in-place"]):
            name = self._frame.entry.name if self._options else "value-iteration"
            run = self._start(self._frame.world, name, order=order, sweeps=None, theta=None, episodes=None)
            for _ in range(min(_MOST_SWEEPS, _MOST_BACKUPS // algorithm.mdp.model.successor.size)):
                if self._fits(Key(run.algorithm), self._table):
                    count = run.counts["sweeps"]
                    manner = "" if order == own_order or count == 0 else f" in {order} order"
                    found = f"this is the answer after {counted(count, 'sweep')}{manner}"
                    wanted = algorithm.counts["sweeps"]
                    early = settled or count < wanted
                    but = "before the values have settled" if settled else f"not {wanted:,}"
                    how = "few" if early else "many"
                    yield Slip(f"too-{how}-sweeps", f"Too {how} sweeps: {found}, {but}.")
                if run.algorithm.ending:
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
        ways = {
            "enter": "pay on landing, and are worth 0",
            "exit": "pay on one more step, and are worth their reward",
        }
        own = world.rules.terminal_reward
        (other,) = ways.keys() - {own}
        if self._fits_run(world.with_rules(terminal_reward=other)):
            message = f"You used the other terminal convention: your terminal cells {ways[other]}. Here they {ways[own]}."
            yield Slip("terminal-convention", message)

        # A terminal cell's value may be filled in by the first sweep, or be there from the start.
        by_sweep = _PaysTwice(**{field.name: getattr(world, field.name) for field in fields(world)})
        tiles = tuple(
            replace(
                tile,
                reward=(1 + world.rules.gamma)
                * (world.rules.step_reward if tile.reward is None else tile.reward),
            )
            if tile.kind in ("goal", "hole")
            else tile
            for tile in world.tiles
        )
        from_the_start = replace(world, tiles=tiles).with_rules(terminal_reward="enter")
        if any(self._fits_run(twice, terminal_cells=False) for twice in (by_sweep, from_the_start)):
            message = (
                "The terminal reward is counted twice: on landing, and again as the terminal cell's value."
            )
            yield Slip("reward-twice", message)

    def _start(self, world: BaseWorld, algorithm: str | None = None, **options: object) -> Run:
        self._runs += 1
        self._report(0)
        settings = self._options | options
        return Run(
            replace(world, run={}), algorithm or self._frame.entry.name, progress=self._report, **settings
        )

    def _fits_run(self, world: BaseWorld, terminal_cells: bool = True, **options: object) -> bool:
        run = self._start(world, None, **options | ({"episodes": None} if "order" in options else {}))
        run.go_to(self._frame.place)
        return self._fits(Key(run.algorithm), self._table, terminal_cells)

    def _fits(self, key: Key, table: CellTable, terminal_cells: bool = True) -> bool:
        self._report(0)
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
