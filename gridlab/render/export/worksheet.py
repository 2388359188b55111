"""The Layout view as a worksheet: the world, with a key to its tiles and its rules below."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.numerals import chance, number
from gridlab.render.export.figure import Figure
from gridlab.render.grid.legend import KEY, MarkLabel, draw_legend
from gridlab.render.grid.scene import Scene
from gridlab.render.grid.tiles import draw_swatch, is_plain, tile_name
from gridlab.render.shapes import moved, point
from gridlab.render.wording import one_line, signed, typed
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_LEAST_WIDTH = 420
_LINE = 19
_SWATCH = 15


def worksheet(layout: Figure, scene: Scene) -> Figure:
    """A figure of a world's layout, above all else that is needed to work out its values by hand."""
    world, colours, px = scene.world, scene.colours, 1.1 * layout.type_scale

    def draw_key(tile: Tile, painter: QPainter) -> None:
        with moved(painter, point(complex(KEY - _SWATCH, (KEY - _SWATCH) / 2)), _SWATCH / 24):
            draw_swatch(painter, tile, 24, colours)

    tiles = [MarkLabel(_tile_words(tile), partial(draw_key, tile)) for tile in _tiles_in_use(world)]
    rules = [MarkLabel(words) for words in _rule_words(world)]
    width, height = max(layout.bounds.width(), _LEAST_WIDTH * px), _LINE * px * (len(tiles) + len(rules) + 1)
    room = QRectF(layout.bounds.center().x() - width / 2, layout.bounds.bottom(), width, height)
    room.adjust(20 * px, 4 * px, 0, 0)

    def paint(painter: QPainter, vector: bool) -> None:
        layout.paint(painter, vector)
        bottom = draw_legend(painter, room, room.left(), tiles, colours, px) if tiles else room.top()
        below = room.adjusted(0, bottom - room.top() + 4 * px, 0, 0)
        draw_legend(painter, below, room.left(), rules, colours, px)

    bounds = QRectF(layout.bounds.united(room.adjusted(-KEY * px, 0, 0, 0)).toAlignedRect())
    return replace(layout, bounds=bounds, paint=paint).cropped()


def _tiles_in_use(world: BaseWorld) -> list[Tile]:
    if not isinstance(world, World):
        return []
    tiles = (world.tiles[index] for index in np.flatnonzero(np.bincount(world.cells.ravel())))
    return [tile for tile in tiles if not is_plain(tile)]


def _tile_words(tile: Tile) -> str:
    """A tile's name and all that it does."""
    effects = []
    if tile.reward is not None:
        effects.append(f"pays {signed(tile.reward)}")
    if tile.kind in ("goal", "hole"):
        effects.append("ends the episode")
    elif tile.to:
        effects.append("leads to ({}, {})".format(*tile.to))
    elif tile.kind == "cliff":
        effects.append("leads back to the start")
    if tile.wind and any(tile.wind):
        ways = zip(tile.wind, ("↑↓", "←→"), strict=True)
        effects.append("blows " + " ".join(f"{abs(cells)} {way[cells > 0]}" for cells, way in ways if cells))
    if tile.reversed:
        effects.append("moves go the opposite way")
    if tile.success is not None:
        effects.append(f"moves succeed with chance {chance(tile.success)}")
    return ": ".join(filter(None, (one_line(tile_name(tile)), ", ".join(effects))))


def _rule_words(world: BaseWorld) -> list[str]:
    rules = world.rules
    words = [f"γ = {typed(rules.gamma)}."]
    words += [f"{option.label}: {typed(getattr(world, option.name))}." for option in world.parameter_options]
    if isinstance(world, World):
        words.append(f"Any other step pays {signed(rules.step_reward)}.")
        if rules.bump_reward is not None:
            words.append(f"A bump pays {signed(rules.bump_reward)}.")
        if rules.success != 1:
            words.append(
                f"A move succeeds with chance {chance(rules.success)}, and otherwise slips sideways."
            )
        if rules.terminal_reward == "exit":
            words.append("Goals and holes pay on leaving.")
        if len(rules.actions) < 4:
            words.append(f"Moves: {typed(rules.actions)}.")
    if rules.time_limit:
        words.append(f"An episode is cut off after {number(rules.time_limit)} steps.")
    return words
