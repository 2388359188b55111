"""What a frame says about the cells in view. Nothing here costs more than those cells."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from gridlab.mdp import ACTING, DIRECTIONS, EXIT, Bools, Floats
from gridlab.render.grid.cells import LEVELS, TURN
from gridlab.render.grid.colour_scales import Pixels, is_dark
from gridlab.render.grid.geometry import DETAILED, NUMBERED
from gridlab.render.grid.layout import GridPane
from gridlab.render.grid.scene import Scene, action_kind
from gridlab.render.grid.tiles import SOLID, tile_colour
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_PLAIN = (Tile("."),)


class VisibleCells:
    """The numbers, colours and marks of a pane's visible cells. Arrays are [row, column] unless they say."""

    def __init__(self, scene: Scene, pane: GridPane) -> None:
        self.scene, self.pane, self.grid = scene, pane, pane.grid
        self.world, self.frame, self.view, _ = pane.content
        self.is_own = self.world is scene.world and self.frame in (scene.frame, None)
        if isinstance(self.world, World):
            self.tiles, self.cells = self.world.tiles, self.world.cells[self.grid.visible]
        else:
            self.tiles, self.cells = _PLAIN, np.zeros(self.world.shape, np.uint8)[self.grid.visible]
        self.solid = self._where(lambda tile: tile.kind in SOLID)
        self.moves = action_kind(self.world) == "moves"
        self.quartered = bool(self.frame) and self.view == "q" and self.moves and self.grid.size >= 12
        self.numbered = scene.show_numbers and self.grid.size >= (
            2 * NUMBERED - 8 if self.quartered else NUMBERED
        )

    def _where(self, holds: Callable[[Tile], bool]) -> Bools:
        table = bytes(map(holds, self.tiles)).ljust(256, b"\0")
        return np.frombuffer(self.cells.tobytes().translate(table), np.bool_).reshape(self.cells.shape)

    def in_view(self, by_state: NDArray[Any]) -> NDArray[Any]:
        rows, columns = self.grid.shape
        return by_state[: rows * columns].reshape(rows, columns)[self.grid.visible]

    @cached_property
    def acting(self) -> Bools:
        """Where an action is chosen, both in the frame and in the world as it now is."""
        if not self.frame:
            return np.zeros_like(self.solid)
        acting: Bools = (self.in_view(self.frame.mdp.model.role) == ACTING) & ~self.solid
        return acting

    @cached_property
    def exits(self) -> Bools:
        """Goals and holes that pay on leaving, and so have values."""
        if not self.frame or self.numbers is None:
            return np.zeros_like(self.solid)
        exits: Bools = (self.in_view(self.frame.mdp.model.role) == EXIT) & self.solid
        return exits

    @cached_property
    def states(self) -> NDArray[np.int64]:
        """The acting states in view, as a flat list."""
        return self.grid.states[self.acting]

    @cached_property
    def numbers(self) -> Floats | None:
        """The number that colours each cell."""
        if not self.frame:
            return None
        if self.view == "visits":
            visits = self.frame.algorithm.visits
            return None if visits is None else self.in_view(visits).astype(np.float64)
        if self.view == "amounts":
            amounts = np.array([int(action) for action in self.frame.mdp.actions])
            chances = self.chances / self.chances.sum(axis=1, keepdims=True)
            return self.spread_out(np.round(chances @ amounts, 9))
        values = self.in_view(self.frame.values)
        if self.view != "error":
            return values
        if self.frame.truth is None:
            return None
        truth = self.in_view(self.frame.truth)
        errors = np.zeros(values.shape)
        np.subtract(values, truth, out=errors, where=values != truth)
        return errors

    @cached_property
    def chances(self) -> Floats:
        """[acting state, action]: the policy as it is drawn."""
        assert self.frame
        if self.frame.algorithm.evaluates_only and self.scene.greedy_arrows:
            return self.frame.best(self.states).astype(np.float64)
        return self.frame.arrows(self.states)

    @cached_property
    def q(self) -> Floats:
        """[row, column, direction]: action values, with nan where there is no such action."""
        assert self.frame
        return self.spread_out(self._by_direction(self.frame.q(self.states), np.nan), np.nan)

    @cached_property
    def fills(self) -> Pixels:
        colours, small = self.scene.colours, self.grid.size < DETAILED
        own = [tile_colour(tile, colours).rgb() for tile in self.tiles]
        for index, tile in enumerate(self.tiles):
            if small and tile.kind == "hole" and not tile.colour:
                own[index] = QColor(colours.pit).rgb()
        fills = np.array(own, np.uint32).take(self.cells)
        if self.numbers is not None:
            np.copyto(fills, self.shade(self.numbers), where=self.acting)
        if small and self.marked is not None:
            np.copyto(fills, QColor(colours.danger).rgb(), where=self.marked)
        return fills

    @cached_property
    def quarters(self) -> Pixels:
        """[row, column, direction]: the colours of the Q view."""
        blank = np.where(self.acting, np.uint32(QColor(self.scene.colours.floor).rgb()), self.fills)
        return np.where(np.isnan(self.q), blank[..., None], self.shade(self.q))

    @cached_property
    def blamed(self) -> Bools | None:
        """The cells that the run's ending names."""
        ending = self.frame.ending if self.frame else None
        return None if not ending or ending.marked is None else self._flags(ending.marked)

    @cached_property
    def marked(self) -> Bools | None:
        if not (self.is_own and self.scene.marked):
            return self.blamed
        flags = self._flags(np.fromiter(self.scene.marked, np.int64))
        return flags if self.blamed is None else flags | self.blamed

    def _flags(self, states: NDArray[np.int64]) -> Bools:
        flags = np.zeros(math.prod(self.grid.shape), np.bool_)
        flags[states[states < len(flags)]] = True
        return self.in_view(flags)

    def shade(self, numbers: Floats) -> Pixels:
        assert self.pane.scale
        pixels = self.pane.scale.pixels(numbers)
        if (endless := np.isinf(numbers)).any():
            colours = self.scene.colours
            pixels[endless] = np.where(
                numbers[endless] < 0, QColor(colours.cliff).rgb(), QColor(colours.portal).rgb()
            )
        return pixels

    def spread_out(self, by_acting_state: NDArray[Any], blank: float = 0) -> NDArray[Any]:
        grid = np.full(self.cells.shape + by_acting_state.shape[1:], blank, by_acting_state.dtype)
        grid[self.acting] = by_acting_state
        return grid

    def looks(self) -> dict[str, NDArray[Any]]:
        """The fields of each cell's CellLook."""
        valued = self.acting | self.exits & self.numbered
        looks = {"tile": self.cells, "on_dark": is_dark(self.fills), "valued": valued}
        if self.marked is not None:
            looks["marked"] = self.marked
        if self.quartered:
            looks["quartered"] = self.acting
        if self.frame and (traces := self.frame.algorithm.eligibility(self.states)) is not None:
            looks["eligibility"] = self.spread_out(self._levels(traces))
        if self.is_own and self.scene.painted_arrows and isinstance(self.world, World):
            if self.world.arrows is not None:
                painted = self.world.arrows[self.grid.visible]
                looks |= {
                    name: np.where((painted == index) & ~self.solid, LEVELS, 0)
                    for index, name in enumerate(DIRECTIONS)
                }
        elif self.frame and self.scene.show_arrows and len(self.states):
            looks |= {name: self.spread_out(each) for name, each in self._policy_looks().items()}
        return looks

    def _policy_looks(self) -> dict[str, NDArray[Any]]:
        assert self.frame
        algorithm = self.frame.algorithm
        looks: dict[str, Any] = {}
        if not self.moves:
            if self.view == "amounts":
                looks["changed"] = algorithm.changed(self.states)
            elif self.view == "error" and self.frame.optimum:
                looks["marked"] = (self._not_optimal() & (self.chances > 0)).any(axis=1)
            return looks
        looks["changed"] = algorithm.changed(self.states)
        if (headings := algorithm.headings(self.states)) is not None:
            grain = 1 if self.grid.size >= NUMBERED else 6
            steps = np.rint(np.nan_to_num(headings) * TURN / math.tau / grain) * grain
            looks["heading"] = (steps[:, 0] % TURN).astype(np.int64)
            looks["spread"] = steps[:, 1].clip(1, TURN // 2).astype(np.int64)
            return looks
        chances = self._by_direction(self.chances, 0.0)
        largest = np.maximum(
            np.maximum(chances[:, 0], chances[:, 1]), np.maximum(chances[:, 2], chances[:, 3])
        )
        levels = self._levels(np.sqrt(chances / np.maximum(largest, 1e-300)[:, None]))
        looks |= dict(zip(DIRECTIONS, levels.T, strict=True))
        if self.view == "error" and self.frame.optimum:
            looks["wrong"] = (self._by_direction(self._not_optimal(), False) & (levels > 0)) @ (
                1 << np.arange(4)
            )
        return looks

    def _not_optimal(self) -> Bools:
        assert self.frame and self.frame.optimum
        return ~self.frame.optimum.best(self.states)

    def _levels(self, shares: Floats) -> NDArray[np.int64]:
        """Shares as levels. Small cells get fewer: nobody could tell more apart, and each costs a drawing."""
        steps = LEVELS if self.grid.size >= NUMBERED else 2
        return np.asarray(np.rint(np.nan_to_num(shares).clip(0, 1) * steps) * (LEVELS / steps), np.int64)

    def _by_direction(self, by_action: NDArray[Any], blank: float) -> NDArray[Any]:
        assert self.frame
        if self.frame.mdp.actions == DIRECTIONS:
            return by_action
        table = np.full((len(by_action), len(DIRECTIONS)), blank, by_action.dtype)
        table[:, [DIRECTIONS.index(action) for action in self.frame.mdp.actions]] = by_action
        return table
