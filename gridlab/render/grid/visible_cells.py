"""What a frame says about the cells in view. Nothing here costs more than those cells."""

import math
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from gridlab.mdp import ACTING, ARROWS, DIRECTIONS, EXIT, GOAL, HOLE, Bools, Floats
from gridlab.render.grid.colour_scales import Pixels, is_dark
from gridlab.render.grid.geometry import ANNOTATED, DETAILED, NUMBERED
from gridlab.render.grid.layout import GridPane
from gridlab.render.grid.scene import AgentMark, Scene, action_kind
from gridlab.render.grid.tiles import SOLID, disc_radius, tile_colour
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_PLAIN = (Tile("."),)
_LONGEST_TRAIL = 60
_ROUNDING = 1e-14
"""An error below this share of the true value is only floating point's rounding."""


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
        self.agent_is_disc = self.moves and not self.quartered
        """Where a cell's middle holds more than a number, the agent is an outline instead."""
        least = 2 * NUMBERED - 8 if self.quartered else NUMBERED
        self.numbered = scene.show_numbers and self.grid.size >= least and self.numbers is not None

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
    def terminal(self) -> Bools:
        """Goals and holes in which the episode has ended, if their values are written."""
        if not (self.frame and self.numbered) or self.view == "visits":
            return np.zeros_like(self.solid)
        role = self.in_view(self.frame.mdp.model.role)
        ends = self._where(lambda tile: tile.kind in ("goal", "hole"))
        terminal: Bools = ((role == GOAL) | (role == HOLE)) & ends
        return terminal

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
        errors[abs(errors) < _ROUNDING * abs(truth)] = 0
        return errors

    @cached_property
    def chances(self) -> Floats:
        """[acting state, action]: the policy as it is drawn."""
        return self.chances_in(self.states)

    def chances_in(self, states: NDArray[np.int64]) -> Floats:
        assert self.frame
        return self.frame.best(states).astype(np.float64) if self.shows_greedy else self.frame.arrows(states)

    @property
    def shows_greedy(self) -> bool:
        return self.frame is not None and self.frame.algorithm.evaluates_only and self.scene.greedy_arrows

    @cached_property
    def q(self) -> Floats:
        """[row, column, direction]: action values, with nan where there is no such action."""
        assert self.frame
        return self.spread_out(self.by_direction(self.frame.q(self.states), np.nan), np.nan)

    @cached_property
    def fills(self) -> Pixels:
        colours, small = self.scene.colours, self.grid.size < DETAILED
        own = [tile_colour(tile, colours).rgb() for tile in self.tiles]
        for index, tile in enumerate(self.tiles):
            if small and tile.kind in ("hole", "cliff") and not tile.colour:
                own[index] = QColor(colours.pit if tile.kind == "hole" else colours.cliff_mark).rgb()
        palette = np.array(own, np.uint32)
        if self.numbers is None:
            fills = palette.take(self.cells)
        else:
            fills, unshaded = self.shade(self.numbers), np.flatnonzero(~self.acting)
            fills.put(unshaded, palette.take(self.cells.take(unshaded)))
        if small and self.marked is not None:
            np.copyto(fills, QColor(colours.danger).rgb(), where=self.marked)
        return fills

    @cached_property
    def dark(self) -> Bools:
        return is_dark(self.fills)

    @cached_property
    def quarters(self) -> Pixels:
        """[row, column, direction]: the colours of the Q view."""
        blank = np.where(self.acting, np.uint32(QColor(self.scene.colours.floor).rgb()), self.fills)
        return np.where(np.isnan(self.q), blank[..., None], self.shade(self.q))

    @cached_property
    def blamed(self) -> Bools | None:
        """The cells that the run's ending names."""
        ending = self.frame.ending if self.frame else None
        return None if not ending or ending.marked is None else self.flags(ending.marked)

    @cached_property
    def corrections(self) -> dict[int, str]:
        """The cell that a program has just got wrong, if any, with words such as 'not 0.333'."""
        correction = self.frame.algorithm.correction if self.frame else None
        return dict([correction]) if correction and correction[0] < math.prod(self.grid.shape) else {}

    @cached_property
    def marked(self) -> Bools | None:
        wrong = {*(self.scene.marked if self.is_own else ()), *self.corrections}
        if not wrong:
            return self.blamed
        flags = self.flags(wrong)
        return flags if self.blamed is None else flags | self.blamed

    @cached_property
    def agent(self) -> AgentMark | None:
        """The agent that is watched or driven, or else the algorithm's. Its trail ends where it stands."""
        algorithm = self.frame.algorithm if self.frame else None
        if self.is_own and self.scene.agent:
            agent = self.scene.agent
        elif algorithm and algorithm.focus is not None and len(algorithm.trail):
            walked, action = tuple(algorithm.trail[-_LONGEST_TRAIL:].tolist()), algorithm.last_action
            step = (walked[-2], action) if len(walked) > 1 and action is not None else None
            agent = AgentMark(algorithm.focus, walked, step=step)
        else:
            return None
        trail = agent.trail[-_LONGEST_TRAIL:]
        trail = trail if trail[-1:] == (agent.state,) else (*trail, agent.state)
        on_map = tuple(state for state in trail if state < math.prod(self.grid.shape))
        return agent._replace(state=on_map[-1], trail=on_map) if on_map else None

    @cached_property
    def occupied(self) -> Bools:
        """The cell whose middle the agent covers."""
        return self.flags([self.agent.state] if self.agent and self.agent_is_disc else [])

    @property
    def agent_radius(self) -> float:
        """The radius of the agent's disc, which keeps clear of its cell's other marks."""
        size = self.grid.size
        if size < NUMBERED or not self.occupied.any():
            return max(4.0, 0.3 * size)
        radius = disc_radius(self.tiles[self.cells[self.occupied][0]], size)
        return min(radius, size / 2 - 12) if self.tagged[self.occupied][0] else radius

    @property
    def selected(self) -> int | None:
        cell = self.scene.selected
        return cell[0] * self.grid.shape[1] + cell[1] if cell and self.grid.holds(cell) else None

    @cached_property
    def backed_up(self) -> int | None:
        """The state that a planner has just backed up."""
        algorithm = self.frame.algorithm if self.frame else None
        return algorithm.focus if algorithm and not len(algorithm.trail) else None

    @cached_property
    def read(self) -> set[int]:
        """The states whose values that backup read."""
        state = self.backed_up
        if state is None or not self.frame or self.frame.mdp.model.role[state] != ACTING:
            return set()
        if action_kind(self.world) == "amounts":  # it reads every cell
            return set()
        return self.frame.explain(state).successors

    @cached_property
    def earlier(self) -> Floats | None:
        """The values from before a synchronous sweep, where it has changed them, and nan elsewhere.

        Between sweeps only those remain that the inspector quotes for the selected cell.
        """
        if not (self.frame and self.numbered) or self.view != "values":
            return None
        algorithm, states = self.frame.algorithm, self.grid.states.ravel()
        shown = (self.acting | self.exits) & ~self.occupied
        earlier, ending = algorithm.earlier_values(states), self.frame.ending
        if earlier is None and self.is_own and self.selected is not None and not (ending and ending.final):
            earlier = algorithm.earlier_values(states, finished=True)
            shown &= self.flags(self.scene.highlighted | {self.selected})
        if earlier is None:
            return None
        earlier = earlier.reshape(self.cells.shape)
        return np.where(shown & (earlier != self.numbers), earlier, np.nan)

    @cached_property
    def earlier_read(self) -> Bools:
        """Where the selected cell's backup, or else the latest, read an earlier value."""
        if self.earlier is None:
            return np.zeros_like(self.solid)
        states = self.scene.highlighted if self.is_own and self.scene.highlighted else self.read
        read: Bools = self.flags(states) & ~np.isnan(self.earlier) & ~self.flags(self.slip)
        return read

    @cached_property
    def slip(self) -> dict[int, str]:
        """The state that the agent has just slipped in, if any, with the words for its tag."""
        if not self.agent or self.agent.intended is None:
            return {}
        return {self.agent.trail[-2:][0]: f"{ARROWS[DIRECTIONS[self.agent.intended]]} slip"}

    @cached_property
    def tagged(self) -> Bools:
        """The cells with a tag at the foot: a slip, or an earlier value that has no room on a second line."""
        slipped = self.flags(self.slip)
        return slipped | self.earlier_read if self.grid.size < ANNOTATED else slipped

    def flags(self, states: Collection[int] | NDArray[np.int64]) -> Bools:
        """Whether each visible cell is one of these states."""
        if not len(states):
            return np.zeros_like(self.solid)
        listed = states if isinstance(states, np.ndarray) else np.fromiter(states, np.int64)
        flags = np.zeros(math.prod(self.grid.shape), np.bool_)
        flags[listed[listed < len(flags)]] = True
        return self.in_view(flags)

    def shade(self, numbers: Floats) -> Pixels:
        assert self.pane.scale
        pixels = self.pane.scale.pixels(numbers)
        if (endless := np.isinf(numbers)).any():
            cost, *_, gain = (QColor(stop).rgb() for stop in self.scene.colours.values)
            pixels[endless] = np.where(numbers[endless] < 0, cost, gain)
        return pixels

    def spread_out(self, by_acting_state: NDArray[Any], blank: float = 0) -> NDArray[Any]:
        grid = np.full(self.cells.shape + by_acting_state.shape[1:], blank, by_acting_state.dtype)
        grid[self.acting] = by_acting_state
        return grid

    def by_direction(self, by_action: NDArray[Any], blank: float) -> NDArray[Any]:
        assert self.frame
        if self.frame.mdp.actions == DIRECTIONS:
            return by_action
        table = np.full((len(by_action), len(DIRECTIONS)), blank, by_action.dtype)
        table[:, [DIRECTIONS.index(action) for action in self.frame.mdp.actions]] = by_action
        return table
