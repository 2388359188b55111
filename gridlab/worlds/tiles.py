"""What a character of the map stands for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase, digits
from typing import NamedTuple, Self

from gridlab.errors import InputError, within
from gridlab.mdp import DIRECTIONS, MOVES, Cell
from gridlab.options import Option, parse_options

KINDS = ("floor", "start", "wall", "goal", "hole", "cliff", "portal")
MAX_TILES = 250
MAX_WIND = 100


@dataclass(frozen=True)
class Tile:
    symbol: str
    kind: str = "floor"
    reward: float | None = None
    to: Cell | None = None
    success: float | None = None
    wind: tuple[int, int] | None = None
    reversed: bool = False
    alias: str | None = None
    name: str | None = None
    colour: str | None = None

    def __post_init__(self) -> None:
        if len(self.symbol) != 1 or self.symbol.isspace() or not self.symbol.isprintable():
            raise InputError(f"a tile's symbol must be one visible character, not {self.symbol!r}")
        if self.colour is not None and not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}|[A-Za-z]+", self.colour):
            raise InputError(f"colour must be a name or look like '#56b4e9', not {self.colour!r}")
        if self.to is not None and self.kind not in ("portal", "cliff"):
            raise InputError(f"only a portal or a cliff leads somewhere, but this {self.kind} has `to`")

    def changed(self, keys: Mapping[str, object]) -> "Tile":
        """This tile with the given keys checked and replaced."""
        return replace(self, **parse_options(TILE_OPTIONS, keys, "tile key"))


class Wind(NamedTuple):
    """A wind as a direction and a strength. A slanting one also blows `crosswind` cells to its own right."""

    toward: str
    strength: int
    crosswind: int = 0

    @classmethod
    def of(cls, vector: tuple[int, int] | None) -> Self:
        rows, columns = vector or (0, 0)
        ways = (
            cls(name, rows * down + columns * across, rows * across - columns * down)
            for name, (down, across) in zip(DIRECTIONS, MOVES, strict=True)
        )
        return max(ways, key=lambda wind: wind.strength)

    @property
    def vector(self) -> tuple[int, int] | None:
        """The rows and columns that it adds to a move, or None for a calm."""
        down, across = MOVES[DIRECTIONS.index(self.toward)]
        vector = (
            self.strength * down + self.crosswind * across,
            self.strength * across - self.crosswind * down,
        )
        return vector if any(vector) else None


TILE_OPTIONS = (
    Option("name", "Name", "text", None, "What the palette calls it."),
    Option("kind", "Kind", "choice", "floor", "Goals and holes end the episode.", choices=KINDS),
    Option(
        "reward", "Reward", "number", None, "Paid on landing; by a portal, on the jump.", unset="step reward"
    ),
    Option("to", "Leads to", "pair", None, "Where a portal or a cliff puts the agent.", 0, 1e7),
    Option(
        "success", "Move succeeds", "number", None, "For moves that leave it.", 0, 1, unset="as elsewhere"
    ),
    Option("wind", "Wind", "pair", None, "Rows and columns added to moves from it.", -MAX_WIND, MAX_WIND),
    Option("reversed", "Reversed", "switch", False, "Every action taken here moves the opposite way."),
    Option("alias", "Alias", "text", None, "Cells with the same alias look alike to learners."),
    Option("colour", "Colour", "text", None, "A name, or a code such as #56b4e9."),
)

BUILT_IN = (
    Tile("."),
    Tile("#", "wall"),
    Tile("S", "start"),
    Tile("G", "goal", reward=1.0),
    Tile("H", "hole"),
    Tile("C", "cliff", reward=-100.0),
    Tile("F"),
)

STOCK = (Tile("W", wind=(-1, 0)), Tile("P", "portal"), Tile("$", reward=0.1, name="Coin"))
"""Tiles that the palette offers to a world with none of their family. Painting one adds it."""


def family(tile: Tile) -> int:
    """The index in STOCK of the tile that this one is like: a wind, a portal or a coin. Otherwise -1."""
    floor = tile.kind == "floor"
    traits = [floor and any(tile.wind or ()), tile.kind == "portal", floor and (tile.reward or 0) > 0]
    return traits.index(True) if any(traits) else -1


def define_tiles(tables: Mapping[str, Mapping[str, object]]) -> tuple[Tile, ...]:
    """The built-in tiles, changed or added to by a world file's tables."""
    defined = {tile.symbol: tile for tile in BUILT_IN}
    for symbol, keys in tables.items():
        with within(f"tile {symbol!r:.20}"):
            defined[symbol] = defined.get(symbol, Tile(symbol)).changed(keys)
    return tuple(defined.values())


def unused_symbol(tiles: Iterable[Tile], preferred: str = "") -> str:
    taken = {tile.symbol for tile in tiles}
    candidates = [*preferred, *ascii_uppercase, *digits, *map(chr, range(0x100, 0x200))]
    return next(symbol for symbol in candidates if symbol not in taken)
